//! The pixels of a game and its mods, held to one limit as they are added.
//!
//! Once a game has many, each further image that is large is deferred: it is decoded when it is drawn, and not counted.

use runewheel_draw::{Atlas, AtlasId, Pixmap};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use crate::image_file::ImageFile;

/// The most pixels in all images that are decoded at once, those that are replaced included.
const MOST_PIXELS: usize = 1 << 27;
/// The pixels from which on large images are deferred.
const EAGER_PIXELS: usize = 1 << 23;
/// The most pixels in an image that is not large.
const SMALL: usize = 1 << 15;
/// The most texels in the atlas's pages, which images of an awkward size leave mostly empty.
const MOST_TEXELS: usize = 160 << 20;
/// What a tile or a frame of a sheet counts as, for the memory that naming it takes.
pub(crate) const PIXELS_PER_PART: usize = 64;

/// The atlas while it is being filled.
#[derive(Default)]
pub struct AtlasBuilder {
    /// The images that have been added.
    pub atlas: Atlas,
    pixels: usize,
    /// A hash that changes with any edit to a deferred image, as `hasher` may not.
    pub(crate) edition: u64,
    /// A number for each deferred image that no other image has.
    stamps: u64,
    /// A hash of all that has been added, however it was encoded.
    pub(crate) hasher: Xxh3Default,
}

impl AtlasBuilder {
    pub(crate) fn charge(&mut self, pixels: usize) -> Result<(), String> {
        self.pixels = self.pixels.saturating_add(pixels);
        let message = || format!("the images of a game and its mods cannot have more than {MOST_PIXELS} pixels");
        (self.pixels <= MOST_PIXELS).then_some(()).ok_or_else(message)
    }

    fn defers(&self, [width, height]: [u32; 2]) -> bool {
        let pixels = width as usize * height as usize;
        pixels > SMALL && self.pixels + pixels > EAGER_PIXELS
    }

    /// Decodes an image, unless that would pass the limit.
    pub(crate) fn decode(&mut self, file: &ImageFile) -> Result<Pixmap, String> {
        let pixels = file.size[0] as usize * file.size[1] as usize;
        self.charge(pixels)?;
        let image = file.decode()?;
        self.pixels -= pixels;
        Ok(image)
    }

    /// Adds an image, or an animation's first frame. `shown` is what an error calls the file, should one come later.
    pub(crate) fn add_file(&mut self, file: ImageFile, shown: String) -> Result<AtlasId, String> {
        if !self.defers(file.size) {
            return self.decode(&file).and_then(|image| self.add(&image));
        }
        let hash = file.blob.sampled_hash().map_err(|error| error.to_string())?;
        self.hasher.update(&hash.to_le_bytes());
        self.edition = xxh3_64_with_seed(format!("{:?}", file.blob.modified()).as_bytes(), self.edition);
        self.stamps = xxh3_64_with_seed(&file.blob.stamp().to_le_bytes(), hash ^ self.stamps);
        self.charge(PIXELS_PER_PART)?;
        let size = file.size;
        let decode = move |_: &_| file.decode().map_err(|cause| format!("cannot read the image `{shown}`: {cause}"));
        Ok(self.atlas.defer(size, self.stamps, decode))
    }

    /// Adds an image that is made of those that are there. `recipe` tells it from others that could be made of them.
    pub(crate) fn derive(
        &mut self,
        size: [u32; 2],
        recipe: &str,
        make: impl Fn(&Atlas) -> Pixmap + Send + Sync + 'static,
    ) -> Result<AtlasId, String> {
        if !self.defers(size) {
            return self.add(&make(&self.atlas));
        }
        self.hasher.update(recipe.as_bytes());
        self.stamps = xxh3_64_with_seed(recipe.as_bytes(), self.hasher.digest() ^ self.stamps);
        // Each has a page, which costs every frame a little.
        self.charge(SMALL / 4)?;
        Ok(self.atlas.defer(size, self.stamps, move |atlas| Ok(make(atlas))))
    }

    /// A box of an image as an image of its own, unless it is empty or reaches outside.
    pub(crate) fn part(&mut self, image: AtlasId, corner: [u32; 2], size: [u32; 2]) -> Result<Option<AtlasId>, String> {
        self.charge(PIXELS_PER_PART).map(|()| self.atlas.add_part(image, corner, size))
    }

    pub(crate) fn add(&mut self, image: &Pixmap) -> Result<AtlasId, String> {
        self.charge(image.pixels().len().max(PIXELS_PER_PART))?;
        self.hasher.update(&image.size()[0].to_le_bytes());
        self.hasher.update(image.pixels().as_flattened());
        let (pages, id) = (self.atlas.pages().len(), self.atlas.add(image));
        let texels = || self.atlas.pages().iter().map(|page| page.pixmap().pixels().len()).sum::<usize>();
        let is_full = self.atlas.pages().len() > pages && texels() > MOST_TEXELS;
        self.charge(if is_full { MOST_PIXELS } else { 0 }).map(|()| id)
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
