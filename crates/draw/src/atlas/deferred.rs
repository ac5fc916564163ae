//! Images whose pixels are only made when something needs them, and are let go when nothing does.
//!
//! Such an image has a page to itself, which holds one clear texel in its stead. An image with a side that a GPU may not
//! take is always of this kind, and is drawn from the pages that follow its own, each of which has a piece of it.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::{Atlas, AtlasId, Page, Texels};
use crate::color::CLEAR;
use crate::{MAX_SIDE, Pixmap};

type Recipe = dyn Fn(&Atlas) -> Result<Pixmap, String> + Send + Sync;

pub(super) struct Deferred {
    size: [u32; 2],
    make: Box<Recipe>,
    /// The pixels, for as long as anything holds them.
    made: Mutex<Weak<Pixmap>>,
    /// Set once making the pixels has failed.
    failed: OnceLock<()>,
}

/// What the clones of an atlas share of making pixels.
#[derive(Default)]
pub(super) struct DecodeCache {
    /// The two images that were last asked for: often a sheet, and a frame that is cut from it.
    recent: Mutex<VecDeque<Arc<Pixmap>>>,
    failures: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The top left and the size of each piece that an image is drawn from, row by row.
fn pieces(size: [u32; 2]) -> impl Iterator<Item = [[u32; 2]; 2]> {
    let starts = move |axis: usize| (0..size[axis]).step_by(MAX_SIDE as usize);
    let corners = starts(1).flat_map(move |y| starts(0).map(move |x| [x, y]));
    corners.map(move |corner| [corner, [0, 1].map(|axis| (size[axis] - corner[axis]).min(MAX_SIDE))])
}

impl Atlas {
    /// Adds an image that `make` gives when it is first drawn. `stamp` must differ between images that do.
    pub fn defer(
        &mut self,
        size: [u32; 2],
        stamp: u64,
        make: impl Fn(&Self) -> Result<Pixmap, String> + Send + Sync + 'static,
    ) -> AtlasId {
        let page = self.pages.len() as u32;
        self.pages.push(Page::deferred(size, stamp, Box::new(make)));
        if self.is_in_pieces(page) {
            for [corner, size] in pieces(size) {
                let cut = move |atlas: &Self| Ok(atlas.texels(page).part(corner, size));
                self.pages.push(Page::deferred(size, (stamp, corner), Box::new(cut)));
            }
        }
        self.name(Texels { page, corner: [0; 2], size: size.map(|side| side as u16) })
    }

    /// Makes each deferred image in turn, and keeps none. Gives the errors.
    pub fn try_deferred(&self) -> Vec<String> {
        (0..self.pages.len() as u32).for_each(|page| _ = self.texels(page));
        self.take_failures()
    }

    /// The error of each deferred image that has failed since this was last called. Such an image is clear.
    pub fn take_failures(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.decode_cache.failures))
    }

    /// The texels of a page, which are made now if it is deferred.
    pub(crate) fn texels(&self, page: u32) -> Arc<Pixmap> {
        let page = &self.pages[page as usize];
        let Some(Deferred { size, make, made, failed }) = page.deferred.as_deref() else { return page.pixmap.clone() };
        let held = lock(made).upgrade();
        let pixmap = held.unwrap_or_else(|| {
            let attempt = failed.get().is_none().then(|| make(self)).and_then(|it| {
                it.map_err(|error| (failed.set(()), lock(&self.decode_cache.failures).push(error))).ok()
            });
            // The file may have been replaced since its size was read.
            Arc::new(attempt.filter(|it| it.size() == *size).unwrap_or_else(|| Pixmap::filled(*size, CLEAR)))
        });
        *lock(made) = Arc::downgrade(&pixmap);
        let mut recent = lock(&self.decode_cache.recent);
        recent.retain(|it| !Arc::ptr_eq(it, &pixmap));
        recent.truncate(1);
        recent.push_front(pixmap.clone());
        pixmap
    }

    /// A deferred page with its texels in place.
    pub(crate) fn load(&self, page: u32) -> Page {
        let mut history = self.pages[page as usize].history.clone();
        "loaded".hash(&mut history);
        Page { pixmap: self.texels(page), room: None, history, deferred: None }
    }

    /// How many texels a page has once it is loaded, if it is deferred.
    pub(crate) fn deferred_texels(&self, page: u32) -> Option<usize> {
        let [width, height] = self.pages.get(page as usize)?.deferred.as_ref()?.size;
        Some(width as usize * height as usize)
    }

    /// Whether a page is too long for a GPU, and is drawn from its [`pieces`](Self::pieces).
    #[inline]
    pub(crate) fn is_in_pieces(&self, page: u32) -> bool {
        let deferred = self.pages.get(page as usize).and_then(|it| it.deferred.as_ref());
        deferred.is_some_and(|it| it.size.iter().any(|&side| side > MAX_SIDE))
    }

    /// The parts that some texels of a long page have in its pieces, each with its offset from those texels' corner.
    pub(crate) fn pieces(&self, source: Texels) -> impl Iterator<Item = (Texels, [u16; 2])> + use<> {
        let size = self.pages[source.page as usize].deferred.as_ref().map_or([0; 2], |it| it.size);
        pieces(size).zip(source.page + 1..).filter_map(move |(piece, page)| {
            let [corner, size] = piece.map(|it| it.map(|it| it as u16));
            let min = [0, 1].map(|axis| source.corner[axis].max(corner[axis]));
            let max = [0, 1].map(|axis| (source.corner[axis] + source.size[axis]).min(corner[axis] + size[axis]));
            let from = |point: [u16; 2], origin: [u16; 2]| [0, 1].map(|axis| point[axis] - origin[axis]);
            (min[0] < max[0] && min[1] < max[1])
                .then(|| (Texels { page, corner: from(min, corner), size: from(max, min) }, from(min, source.corner)))
        })
    }
}

impl Page {
    fn deferred(size: [u32; 2], stamp: impl Hash, make: Box<Recipe>) -> Self {
        let mut history = DefaultHasher::new();
        (size, stamp).hash(&mut history);
        let deferred = Deferred { size, make, made: Mutex::default(), failed: OnceLock::new() };
        Self { pixmap: Pixmap::filled([1, 1], CLEAR).into(), room: None, history, deferred: Some(deferred.into()) }
    }
}
