//! The formats that most games do without: font files, images other than PNG and Aseprite's, and sounds other than WAV and
//! Ogg Vorbis. With the feature `few-formats` the linker leaves their decoders out, which makes the smaller of the two engines for browsers.

use image::ImageFormat;

use crate::{Assets, Blob, Pack, has_extension};

/// Fails in an engine that has only the common formats. The result is a constant, so that the compiler drops what follows.
#[inline(always)]
pub(crate) const fn require_all_formats() -> Result<(), &'static str> {
    if cfg!(feature = "few-formats") { Err("this engine was built without its format") } else { Ok(()) }
}

impl Pack {
    /// Whether any file is of a format that the smaller engine for browsers lacks.
    pub fn needs_all_formats(&self) -> bool {
        let is_rare = |path: &str, blob: &Blob| {
            let start = blob.part(0..64).read().unwrap_or_default();
            let has = |at: usize, magic: &[u8]| start.get(at..).is_some_and(|it| it.starts_with(magic));
            let is_common_sound = has(8, b"WAVE") || has(28, b"\x01vorbis");
            has_extension(path, &Assets::FONTS)
                || (has_extension(path, &Assets::SOUNDS) && !is_common_sound)
                || image::guess_format(&start).is_ok_and(|it| it != ImageFormat::Png)
        };
        self.mods.iter().chain([&self.game]).flatten().any(|(path, blob)| is_rare(path, blob))
    }
}
