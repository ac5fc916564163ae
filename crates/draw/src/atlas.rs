//! Packs images onto a few large pages, so that a GPU can draw thousands of sprites in one call.
//!
//! Images touch, with no gutter. They cannot bleed, because renderers filter by hand and only inside a [`Texels`].

mod deferred;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use etagere::{AtlasAllocator, size2};
use runewheel_vm::inserted;

use self::deferred::{DecodeCache, Deferred};
use crate::color::{self, CLEAR, Rgba, WHITE};
use crate::text::{Fonts, built_in};
use crate::{MAX_SIDE, Pixmap};

/// The side of a shared page. An image that is larger gets a page to itself.
const PAGE_SIDE: u32 = 1024;

/// Names an image in the [`Atlas`] that returned it, and means nothing to any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtlasId(u32);

/// Where an image lies in the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texels {
    /// An index into [`Atlas::pages`].
    pub page: u32,
    /// The top left texel.
    pub corner: [u16; 2],
    /// The width and height, in texels.
    pub size: [u16; 2],
}

impl Texels {
    pub(crate) fn copied_from(self, page: &Pixmap) -> Pixmap {
        page.part(self.corner.map(u32::from), self.size.map(u32::from))
    }
}

/// Every image that draw lists can show. The atlas opens new pages as needed, and a clone shares the existing ones.
#[derive(Clone)]
pub struct Atlas {
    pages: Vec<Page>,
    images: Vec<AtlasImage>,
    pub(crate) fonts: Fonts,
    /// The most common letters of the built-in font. The rest are derived images.
    pub(crate) latin: BTreeMap<char, Texels>,
    decode_cache: Arc<DecodeCache>,
}

#[derive(Clone)]
struct AtlasImage {
    region: Texels,
    color: OnceLock<Rgba>,
    has_solid_side: OnceLock<bool>,
}

impl Atlas {
    /// One white texel, which a tint turns into any solid colour.
    pub const WHITE: AtlasId = AtlasId(0);

    /// An atlas that holds only the built-in font and [`WHITE`](Self::WHITE).
    pub fn new() -> Self {
        let mut atlas = Self {
            pages: Vec::new(),
            images: Vec::new(),
            fonts: Fonts::default(),
            latin: Default::default(),
            decode_cache: Arc::default(),
        };
        atlas.add(&Pixmap::filled([1, 1], WHITE));
        atlas.latin =
            inserted(built_in::common_letters().map(|(letter, image)| (letter, pack(&mut atlas.pages, &image))));
        atlas
    }

    /// Copies an image in.
    pub fn add(&mut self, image: &Pixmap) -> AtlasId {
        if image.size().iter().any(|&side| side > MAX_SIDE) {
            let (image, mut stamp) = (image.clone(), DefaultHasher::new());
            image.pixels().as_flattened().hash(&mut stamp);
            return self.defer(image.size(), stamp.finish(), move |_| Ok(image.clone()));
        }
        let region = pack(&mut self.pages, image);
        self.name(region)
    }

    /// A box of an image as an image of its own, with no copy. `None` if it is empty or reaches outside.
    pub fn add_part(&mut self, image: AtlasId, corner: [u32; 2], size: [u32; 2]) -> Option<AtlasId> {
        let whole = self.region_of(image);
        let fits = |axis: usize| size[axis] > 0 && corner[axis].saturating_add(size[axis]) <= whole.size[axis].into();
        (fits(0) && fits(1)).then(|| {
            let corner = [0, 1].map(|axis| whole.corner[axis] + corner[axis] as u16);
            self.name(Texels { corner, size: size.map(|side| side as u16), ..whole })
        })
    }

    fn name(&mut self, region: Texels) -> AtlasId {
        self.images.push(AtlasImage { region, color: OnceLock::new(), has_solid_side: OnceLock::new() });
        AtlasId(self.images.len() as u32 - 1)
    }

    /// The image's width and height.
    #[inline]
    pub fn size_of(&self, image: AtlasId) -> [u32; 2] {
        self.region_of(image).size.map(u32::from)
    }

    /// The one opaque colour that best stands for the image.
    pub fn color_of(&self, image: AtlasId) -> Rgba {
        *self.images[image.0 as usize].color.get_or_init(|| color::dominant(self.pixels_of(image).pixels()))
    }

    /// Whether the image shows all along one of its sides, as a block does that others adjoin.
    pub(crate) fn has_solid_side(&self, image: AtlasId) -> bool {
        *self.images[image.0 as usize].has_solid_side.get_or_init(|| {
            let Texels { page, corner, size } = self.region_of(image);
            let [[left, top], [width, height]] = [corner, size].map(|it| it.map(u32::from));
            let page = self.texels(page);
            let shows = |x: u32, y: u32| page.row(top + y)[(left + x) as usize][3] > 0;
            [0, height - 1].into_iter().any(|y| (0..width).all(|x| shows(x, y)))
                || [0, width - 1].into_iter().any(|x| (0..height).all(|y| shows(x, y)))
        })
    }

    /// A copy of the image.
    pub fn pixels_of(&self, image: AtlasId) -> Pixmap {
        let region = self.region_of(image);
        region.copied_from(&self.texels(region.page))
    }

    /// The pages that [`Texels`] point into.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    #[inline]
    pub(crate) fn region_of(&self, image: AtlasId) -> Texels {
        self.images[image.0 as usize].region
    }
}

/// Copies an image onto the first page that has room, or onto a new one.
pub(crate) fn pack(pages: &mut Vec<Page>, image: &Pixmap) -> Texels {
    let found = pages.iter_mut().enumerate().find_map(|(index, page)| Some((index, page.insert(image)?)));
    let (page, corner) = found.unwrap_or_else(|| {
        let mut page = Page::shared();
        let corner = page.insert(image);
        pages.push(if corner.is_some() { page } else { Page::private(image) });
        (pages.len() - 1, corner.unwrap_or([0, 0]))
    });
    Texels { page: page as u32, corner: corner.map(|n| n as u16), size: image.size().map(|n| n as u16) }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new()
    }
}

/// One texture's worth of images.
#[derive(Clone)]
pub struct Page {
    pixmap: Arc<Pixmap>,
    /// The room that is left, on a page that is shared.
    room: Option<AtlasAllocator>,
    history: DefaultHasher,
    deferred: Option<Arc<Deferred>>,
}

impl Page {
    /// The page's texels. One that is deferred has a single clear texel.
    pub fn pixmap(&self) -> &Pixmap {
        &self.pixmap
    }

    /// A hash that changes whenever the texels do, even between atlases, so that a GPU knows when to upload them again.
    pub fn fingerprint(&self) -> u64 {
        self.history.finish()
    }

    fn shared() -> Self {
        let room = AtlasAllocator::new(size2(PAGE_SIDE as i32, PAGE_SIDE as i32));
        Self {
            pixmap: Pixmap::filled([PAGE_SIDE; 2], CLEAR).into(),
            room: Some(room),
            history: DefaultHasher::new(),
            deferred: None,
        }
    }

    /// A page that holds just this image.
    pub fn private(image: &Pixmap) -> Self {
        let mut page = Self {
            pixmap: Pixmap::filled(image.size(), CLEAR).into(),
            room: None,
            history: DefaultHasher::new(),
            deferred: None,
        };
        page.paste(image, [0, 0]);
        page
    }

    /// Copies the image in and returns its corner, if there is room.
    fn insert(&mut self, image: &Pixmap) -> Option<[u32; 2]> {
        let [width, height] = image.size().map(|side| side as i32);
        let corner = self.room.as_mut()?.allocate(size2(width, height))?.rectangle.min.to_u32().to_array();
        self.paste(image, corner);
        Some(corner)
    }

    fn paste(&mut self, image: &Pixmap, corner: [u32; 2]) {
        Arc::make_mut(&mut self.pixmap).paste(image, corner);
        (corner, image.size(), image.pixels().as_flattened()).hash(&mut self.history);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_art_than_one_page_holds_comes_back_whole() {
        let mut atlas = Atlas::new();
        let sizes = (0..40).map(|n| [37 + n * 11, 400 - n * 9]).chain([[PAGE_SIDE; 2], [PAGE_SIDE + 1, 3], [1, 1]]);
        let images: Vec<_> = sizes.zip(1..).map(|(size, n)| Pixmap::filled(size, [n, 0, 0, 255])).collect();
        let ids: Vec<_> = images.iter().map(|image| atlas.add(image)).collect();

        assert!(atlas.pages().len() > 3);
        for (image, id) in images.iter().zip(ids) {
            let Texels { page, corner: [left, top], size: [width, height] } = atlas.region_of(id);
            let page = atlas.pages()[page as usize].pixmap();
            let texels = (top..top + height).flat_map(|y| &page.row(y.into())[left.into()..][..width.into()]);
            assert!(texels.eq(image.pixels()));
            assert_eq!(atlas.size_of(id), image.size());
        }
    }

    #[test]
    fn a_fingerprint_follows_the_texels() {
        let fingerprint = |art| {
            let mut atlas = Atlas::new();
            atlas.add(&Pixmap::from_ascii(art));
            atlas.pages()[0].fingerprint()
        };
        assert_eq!(fingerprint("rg"), fingerprint("rg"));
        assert_ne!(fingerprint("rg"), fingerprint("gr"));
        assert_ne!(fingerprint("rg"), fingerprint("r\ng"));
    }
}
