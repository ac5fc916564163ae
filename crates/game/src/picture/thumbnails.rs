//! The small pictures of the save slots. No script can read a pixel of one, so they are no part of the state.

use glam::DVec2;
use indexmap::IndexMap;
use runewheel_draw::{Atlas, AtlasId, Pixmap, Sprite, rasterize};
use runewheel_world::DataKey;

use super::single;
use crate::Game;
use crate::stage::Stage;

/// The most pixels along a thumbnail's longer side.
const LONGEST_SIDE: u32 = 160;
/// The least that the screen is shrunk by.
const LEAST_FACTOR: u32 = 4;

#[derive(Default)]
pub(crate) struct Thumbnails {
    pictures: IndexMap<DataKey, Pixmap>,
    /// Where each is in the atlas that frames are drawn with, unless that is out of date.
    ids: IndexMap<DataKey, AtlasId>,
    /// The game's atlas with the pictures added, until the painter takes it in place of its own.
    pub(super) atlas: Option<Atlas>,
}

impl Thumbnails {
    pub(crate) fn set(&mut self, slot: DataKey, picture: Option<Pixmap>) {
        self.pictures.swap_remove(&slot);
        self.pictures.extend(picture.map(|it| (slot, it)));
        self.forget_atlas();
    }

    pub(crate) fn forget_atlas(&mut self) {
        self.ids.clear();
    }

    /// A slot's picture and its size. The atlas only gets the pictures once one is drawn.
    fn find(&mut self, slot: &DataKey, art: &Atlas) -> Option<(AtlasId, [u32; 2])> {
        let size = self.pictures.get(slot)?.size();
        if self.ids.is_empty() {
            let atlas = self.atlas.insert(art.clone());
            self.ids = self.pictures.iter().map(|(slot, picture)| (slot.clone(), atlas.add(picture))).collect();
        }
        Some((self.ids[slot], size))
    }
}

impl Stage {
    pub(crate) fn draw_thumbnail(&mut self, author: usize, name: &str, top_left: DVec2, size: DVec2) {
        let slot = self.slot(author, name).map(|(key, _)| key.clone());
        let found = slot.and_then(|slot| self.thumbnails.find(&slot, self.cartridge.atlas()));
        if let (Some((image, pixels)), Some(easel)) = (found, &mut self.easel) {
            let lens = easel.pen.lens;
            let scale = single(size * lens.zoom.factor() / DVec2::from(pixels.map(f64::from)));
            let center = lens.show((top_left + size / 2.0).extend(0.0));
            easel.frame.sprite(easel.pen.order, Sprite { scale, ..Sprite::new(image, center) });
        }
    }
}

impl Game {
    /// The screen as it is now, made small. Whatever drawing it says has been said of the real frames.
    pub(crate) fn thumbnail(&mut self) -> Pixmap {
        let is_muted = std::mem::replace(&mut self.stage.is_muted, true);
        let (frame, atlas) = self.picture(1.0);
        let [width, height] = frame.size();
        let picture = rasterize(frame, atlas).shrunk(width.max(height).div_ceil(LONGEST_SIDE).max(LEAST_FACTOR));
        self.stage.is_muted = is_muted;
        picture
    }
}
