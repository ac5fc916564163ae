//! The pixels of a game and its mods, held to one limit as they are added.

use runewheel_draw::{Atlas, AtlasId, Pixmap};
use xxhash_rust::xxh3::Xxh3Default;

/// The most pixels in all images together, those that are replaced included.
const MOST_PIXELS: usize = 1 << 27;
/// What a tile or a frame of a sheet counts as, for the memory that naming it takes.
pub(crate) const PIXELS_PER_PART: usize = 64;

/// The atlas while it is being filled.
#[derive(Default)]
pub struct Art {
    /// The images that have been added.
    pub atlas: Atlas,
    pixels: usize,
    /// A hash of all that has been added, however it was encoded.
    pub(crate) hasher: Xxh3Default,
}

impl Art {
    pub(crate) fn charge(&mut self, pixels: usize) -> Result<(), String> {
        self.pixels = self.pixels.saturating_add(pixels);
        let message = || format!("the images of a game and its mods cannot have more than {MOST_PIXELS} pixels");
        (self.pixels <= MOST_PIXELS).then_some(()).ok_or_else(message)
    }

    /// Decodes a PNG, unless the limit on pixels has been passed already.
    pub(crate) fn decode(&mut self, png: &[u8]) -> Result<Pixmap, String> {
        self.charge(0).and_then(|()| Pixmap::from_png(png).map_err(|error| error.to_string()))
    }

    pub(crate) fn add(&mut self, image: &Pixmap) -> Result<AtlasId, String> {
        self.charge(image.pixels().len().max(PIXELS_PER_PART))?;
        self.hasher.update(&image.size()[0].to_le_bytes());
        self.hasher.update(image.pixels().as_flattened());
        Ok(self.atlas.add(image))
    }

    /// The cells of a grid on an image, row by row.
    pub(crate) fn cut(
        &mut self,
        image: AtlasId,
        cell: [u32; 2],
        margin: u32,
        spacing: u32,
    ) -> Result<Vec<AtlasId>, String> {
        let stride = cell.map(|side| side.saturating_add(spacing).max(1));
        let [columns, rows] = self.grid(image, cell, margin, spacing);
        self.charge((columns * rows) as usize * PIXELS_PER_PART)?;
        let corners =
            (0..rows).flat_map(|y| (0..columns).map(move |x| [margin + x * stride[0], margin + y * stride[1]]));
        Ok(corners.filter_map(|corner| self.atlas.add_part(image, corner, cell)).collect())
    }

    /// How many columns and rows [`cut`](Self::cut) makes.
    pub(crate) fn grid(&self, image: AtlasId, cell: [u32; 2], margin: u32, spacing: u32) -> [u32; 2] {
        let size = self.atlas.size_of(image);
        let stride = cell.map(|side| side.saturating_add(spacing).max(1));
        [0, 1].map(|axis| size[axis].saturating_add(spacing).saturating_sub(margin) / stride[axis])
    }
}
