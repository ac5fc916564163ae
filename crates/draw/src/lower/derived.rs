//! Images that are made of others when a frame first needs them: letters, mipmaps, palette swaps and outlines.

use std::collections::HashMap;

use glam::DVec2;

use super::Lowering;
use crate::atlas::pack;
use crate::color::CLEAR;
use crate::text::Picture;
use crate::{Font, MAX_SIDE, Page, Pixmap, Texels};

/// The most texels of derived images. Past half as many, all are thrown away and made again as they are needed.
const MOST_TEXELS: usize = 64 << 20;
const MOST_IMAGES: usize = 200_000;
/// The work of making and packing one texel.
const TEXEL_WORK: i64 = 30;

/// What is made of an image or a font.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Derivation {
    /// A font's glyph, by its id, at a size.
    Glyph(u32, u16),
    /// The image at a smaller size.
    Reduced([u16; 2]),
    /// The image with each colour of a palette's top row replaced by the one below it in another row.
    Recolored { palette: Texels, row: u16 },
    /// A white line of some width around all that shows of the image.
    Outline(u8),
}

/// What an image is known by: the fingerprints of what it is made of, the box of its source, and how it is made.
type Key = ([u64; 2], [[u16; 2]; 2], Derivation);

#[derive(Default)]
pub(super) struct DerivedImages {
    pages: Vec<Page>,
    /// Each image with its offset. Its page is counted among these pages alone.
    images: HashMap<Key, Option<(Texels, [i16; 2])>>,
}

impl DerivedImages {
    pub(super) fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// Whether the images take more than one in so many parts of their room.
    fn fills(&self, parts: usize) -> bool {
        let texels: usize = self.pages.iter().map(|page| page.pixmap().pixels().len()).sum();
        texels > MOST_TEXELS / parts || self.images.len() > MOST_IMAGES / parts
    }

    /// Sees to it, between two frames, that the next has room.
    pub(super) fn make_room(&mut self) {
        if self.fills(2) {
            *self = Self::default();
        }
    }
}

impl Lowering<'_> {
    /// An image that is derived from some texels, if there is room and work left for it.
    pub(super) fn derive(&mut self, source: Texels, derivation: Derivation) -> Option<Texels> {
        let atlas = self.atlas;
        let (palette, passes) = match derivation {
            Derivation::Recolored { palette, .. } => (atlas.pages()[palette.page as usize].fingerprint(), 1),
            Derivation::Outline(width) => (0, 1 + i64::from(width).pow(2) / 4),
            _ => (0, 1),
        };
        // A derived page changes as it fills, but what is on it stays until all is thrown away.
        let page = atlas.pages().get(source.page as usize);
        let derived_page = (source.page as usize).saturating_sub(atlas.pages().len());
        let key =
            ([page.map_or(derived_page as u64, Page::fingerprint), palette], [source.corner, source.size], derivation);
        let work = passes * (source.extent() + 32.0).element_product() as i64;
        let make = |pages: &[Page]| {
            let image = match page {
                Some(_) => source.copied_from(&atlas.texels(source.page)),
                None => source.copied_from(pages[derived_page].pixmap()),
            };
            let image = match derivation {
                Derivation::Reduced(size) => image.resampled(size.map(u32::from), image.size()),
                Derivation::Recolored { palette, row } => {
                    recolored(image, &palette.copied_from(&atlas.texels(palette.page)), row.into())
                }
                Derivation::Outline(width) => outline(&image, width.into())?,
                Derivation::Glyph(..) => return None,
            };
            image.size().iter().all(|&side| side <= MAX_SIDE).then_some((image, [0; 2]))
        };
        self.cached(key, work, make).map(|(texels, _)| texels)
    }

    /// A glyph's texels and their offset, if it has any and there is room and work left for them.
    pub(super) fn derive_glyph(&mut self, font: Font, id: u32) -> Option<(Texels, DVec2)> {
        let atlas = self.atlas;
        let key = ([atlas.fingerprint(font), 0], [[0; 2]; 2], Derivation::Glyph(id, font.size));
        let work = (i64::from(font.size) + 32).pow(2);
        let (texels, offset) = self.cached(key, work, |_| atlas.typeface(font).picture(id, font.size))?;
        Some((texels, offset.map(f64::from).into()))
    }

    fn cached(
        &mut self,
        key: Key,
        texels: i64,
        make: impl FnOnce(&[Page]) -> Option<Picture>,
    ) -> Option<(Texels, [i16; 2])> {
        let derived = &mut *self.derived;
        let (texels, offset) = match derived.images.get(&key) {
            Some(&image) => image?,
            None if derived.fills(1) || !self.out.afford(texels * TEXEL_WORK) => return None,
            None => {
                let image = make(&derived.pages).map(|(image, offset)| (pack(&mut derived.pages, &image), offset));
                *derived.images.entry(key).or_insert(image).as_ref()?
            }
        };
        Some((Texels { page: texels.page + self.atlas.pages().len() as u32, ..texels }, offset))
    }
}

fn recolored(mut image: Pixmap, palette: &Pixmap, row: u32) -> Pixmap {
    let pairs = palette.row(0).iter().zip(palette.row(row % palette.size()[1])).filter(|(from, _)| from[3] > 0);
    let swaps: HashMap<_, _> = pairs.map(|(&[r, g, b, _], &to)| ([r, g, b], to)).rev().collect();
    for pixel in image.pixels_mut().iter_mut().filter(|pixel| pixel[3] > 0) {
        let [r, g, b, alpha] = *pixel;
        *pixel = swaps.get(&[r, g, b]).map_or(*pixel, |&to| crate::tint(to, [255, 255, 255, alpha]));
    }
    image
}

/// What has to lie under an image for the two together to cover all within `width` of it.
fn outline(image: &Pixmap, width: u32) -> Option<Pixmap> {
    let size = Some(image.size().map(|side| side + 2 * width)).filter(|size| size.iter().all(|&it| it <= MAX_SIDE))?;
    let index = |x: u32, y: u32| (y * size[0] + x) as usize;
    let mut own = vec![0; index(0, size[1])];
    for y in 0..image.size()[1] {
        own[index(width, y + width)..].iter_mut().zip(image.row(y)).for_each(|(alpha, pixel)| *alpha = pixel[3]);
    }
    // The margin keeps every offset within the picture, so each is one shift of all its rows.
    let (mut spread, first) = (own.clone(), index(width, width));
    for (x, y) in (0..=2 * width).flat_map(|y| (0..=2 * width).map(move |x| (x, y))) {
        if x.abs_diff(width).pow(2) + y.abs_diff(width).pow(2) < width * (width + 1) {
            spread[index(x, y)..].iter_mut().zip(&own[first..]).for_each(|(most, &alpha)| *most = alpha.max(*most));
        }
    }
    let mut outline = Pixmap::filled(size, CLEAR);
    for (pixel, (own, spread)) in outline.pixels_mut().iter_mut().zip(own.into_iter().zip(spread)) {
        *pixel = [255, 255, 255, (u32::from(spread - own) * 255 / u32::from(255 - own).max(1)) as u8];
    }
    Some(outline)
}
