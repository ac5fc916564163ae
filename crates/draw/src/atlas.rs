//! Packs images onto a few large pages, so that a GPU can draw thousands of sprites in one call.
//!
//! Images touch, with no gutter. They cannot bleed, because renderers read whole texels and only inside a [`Region`].

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use etagere::{AtlasAllocator, size2};

use crate::color::{self, CLEAR, Rgba, WHITE};
use crate::font;
use crate::pixmap::Pixmap;

/// The side of a shared page. An image that is larger gets a page to itself.
const PAGE_SIDE: u32 = 1024;

/// Names an image in the [`Atlas`] that returned it, and means nothing to any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ImageId(u32);

/// Where an image lies in the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// An index into [`Atlas::pages`].
    pub page: u32,
    /// The top left texel.
    pub corner: [u16; 2],
    /// Width and height.
    pub size: [u16; 2],
}

/// Every image that frames can show. It opens new pages as it needs them, so only memory limits it.
#[derive(Clone)]
pub struct Atlas {
    pages: Vec<Page>,
    images: Vec<Image>,
    letters: BTreeMap<char, Region>,
}

#[derive(Clone)]
struct Image {
    region: Region,
    color: Rgba,
}

impl Atlas {
    /// One white texel, which a tint turns into any solid colour.
    pub const WHITE: ImageId = ImageId(0);

    /// An atlas that holds only the built-in font and [`WHITE`](Self::WHITE).
    pub fn new() -> Self {
        let mut atlas = Self { pages: Vec::new(), images: Vec::new(), letters: BTreeMap::new() };
        atlas.add(&Pixmap::filled([1, 1], WHITE));
        atlas.letters = font::letters().map(|(letter, image)| (letter, atlas.pack(&image))).collect();
        atlas
    }

    /// Copies an image in.
    pub fn add(&mut self, image: &Pixmap) -> ImageId {
        let region = self.pack(image);
        self.images.push(Image { region, color: color::dominant(image.pixels()) });
        ImageId(self.images.len() as u32 - 1)
    }

    /// The image's width and height.
    pub fn size_of(&self, image: ImageId) -> [u32; 2] {
        self.region_of(image).size.map(u32::from)
    }

    /// The one opaque colour that best stands for the image.
    pub fn color_of(&self, image: ImageId) -> Rgba {
        self.images[image.0 as usize].color
    }

    /// The pages that regions point into.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    pub(crate) fn region_of(&self, image: ImageId) -> Region {
        self.images[image.0 as usize].region
    }

    /// The font's picture of `letter`, or a box if it has none.
    pub(crate) fn letter(&self, letter: char) -> Region {
        *self.letters.get(&letter).unwrap_or_else(|| &self.letters[&font::MISSING])
    }

    fn pack(&mut self, image: &Pixmap) -> Region {
        let found = self.pages.iter_mut().enumerate().find_map(|(index, page)| Some((index, page.insert(image)?)));
        let (page, corner) = found.unwrap_or_else(|| {
            let mut page = Page::shared();
            let corner = page.insert(image);
            self.pages.push(if corner.is_some() { page } else { Page::private(image) });
            (self.pages.len() - 1, corner.unwrap_or([0, 0]))
        });
        Region { page: page as u32, corner: corner.map(|n| n as u16), size: image.size().map(|n| n as u16) }
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new()
    }
}

/// One texture's worth of images.
#[derive(Clone)]
pub struct Page {
    pixmap: Pixmap,
    /// The room that is left, on a page that is shared.
    room: Option<AtlasAllocator>,
    history: DefaultHasher,
}

impl Page {
    /// The texels.
    pub fn pixmap(&self) -> &Pixmap {
        &self.pixmap
    }

    /// Changes whenever the texels do, even from one atlas to another, so that a GPU knows when to upload them again.
    pub fn fingerprint(&self) -> u64 {
        self.history.finish()
    }

    fn shared() -> Self {
        let room = AtlasAllocator::new(size2(PAGE_SIDE as i32, PAGE_SIDE as i32));
        Self { pixmap: Pixmap::filled([PAGE_SIDE; 2], CLEAR), room: Some(room), history: DefaultHasher::new() }
    }

    fn private(image: &Pixmap) -> Self {
        let mut page = Self { pixmap: Pixmap::filled(image.size(), CLEAR), room: None, history: DefaultHasher::new() };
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
        self.pixmap.paste(image, corner);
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
            let Region { page, corner: [left, top], size: [width, height] } = atlas.region_of(id);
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
