//! The images under `sprites/`.

use indexmap::IndexSet;
use runewheel_draw::{Atlas, ImageId, Pixmap};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Reader;

/// A game's images.
pub struct Images {
    /// Each one's path under `sprites/`, in sorted order.
    pub names: IndexSet<String>,
    /// Each one's place in the atlas, in the same order.
    pub ids: Vec<ImageId>,
    /// Their pixels.
    pub atlas: Atlas,
    /// A hash of each one's size and pixels, which does not depend on how they are packed.
    pub digests: Vec<u64>,
}

impl Default for Images {
    fn default() -> Self {
        Self { names: IndexSet::new(), ids: Vec::new(), atlas: Atlas::new(), digests: Vec::new() }
    }
}

impl Images {
    /// Reads every PNG. One that is damaged keeps its name, so that using it is not a second error.
    pub fn read(reader: &mut Reader<'_>) -> Self {
        const FOLDER: &str = "sprites";
        let mut images = Self::default();
        for path in reader.list(FOLDER, "png") {
            let pixels = reader.bytes(&path).and_then(|bytes| {
                Pixmap::from_png(&bytes)
                    .map_err(|error| reader.refuse(&path, format!("cannot read this image: {error}")))
            });
            images.names.insert(path[FOLDER.len() + 1..].into());
            images
                .digests
                .extend(pixels.iter().map(|it| xxh3_64_with_seed(it.pixels().as_flattened(), it.size()[0].into())));
            images.ids.push(pixels.map_or(Atlas::WHITE, |pixels| images.atlas.add(&pixels)));
        }
        images
    }
}
