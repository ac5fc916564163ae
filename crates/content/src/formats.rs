//! The formats that most games do without: font files, and images other than PNG and Aseprite's. With the feature
//! `few-formats` the linker leaves their decoders out, which makes the smaller of the two engines for browsers.

use image::ImageFormat;

use crate::{Assets, Blob, Pack, has_extension};

/// Fails in an engine that has only the common formats.
#[inline(always)]
pub(crate) fn require_all_formats() -> Result<(), String> {
    if cfg!(feature = "few-formats") { Err("this engine was built without its format".into()) } else { Ok(()) }
}

impl Pack {
    /// Whether any file is of a format that the smaller engine for browsers lacks.
    pub fn needs_all_formats(&self) -> bool {
        let is_rare_image = |blob: &Blob| {
            let format = blob.part(0..64).read().ok().and_then(|start| image::guess_format(&start).ok());
            format.is_some_and(|it| it != ImageFormat::Png)
        };
        let mut files = self.mods.iter().chain([&self.game]).flatten();
        files.any(|(path, blob)| has_extension(path, &Assets::FONTS) || is_rare_image(blob))
    }
}
