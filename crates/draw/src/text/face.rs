//! What each kind of font has to do: shape letters into glyphs, and draw those.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use crate::Pixmap;

/// The longest side, in pixels, of a glyph that is drawn from a font file.
pub(super) const LARGEST_GLYPH: u32 = 1024;

/// A glyph's bitmap, with the offset of its top left from the pen on the baseline.
pub(crate) type Picture = (Pixmap, [i16; 2]);

/// A glyph of a shaped run. Its lengths are in pixels.
#[derive(Clone, Copy)]
pub(crate) struct Shaped {
    pub(crate) id: u32,
    /// The offset in the run of the first byte of the letters that the glyph is a part of.
    pub(crate) cluster: usize,
    /// How far the pen moves after the glyph.
    pub(crate) advance: f64,
    /// How far right of the pen and below the baseline the glyph is drawn.
    pub(crate) offset: [f64; 2],
}

/// A kind of font. Each `size` is in pixels to the em, which is what other programs call a font's size.
pub(crate) trait Typeface: Send + Sync {
    /// The whole pixels from the top of a line to its baseline.
    fn ascent(&self, size: u16) -> f64;

    fn line_height(&self, size: u16) -> u16;

    fn has(&self, letter: char) -> bool;

    /// Gives the glyphs of a run of letters of one direction, from left to right.
    fn shape(&self, run: &str, is_right_to_left: bool, size: u16, each: &mut dyn FnMut(Shaped));

    /// A glyph's picture, unless it is blank or too large.
    fn picture(&self, glyph: u32, size: u16) -> Option<Picture>;
}

/// The font in a file.
#[derive(Clone)]
pub struct Face {
    pub(super) typeface: Arc<dyn Typeface>,
    pub(super) fingerprint: u64,
}

impl Face {
    /// A face that has been made from some `source`.
    pub(super) fn new(source: impl Hash, typeface: impl Typeface + 'static) -> Self {
        Self { fingerprint: BuildHasherDefault::<DefaultHasher>::new().hash_one(source), typeface: Arc::new(typeface) }
    }
}

/// A run's characters with their offsets, from left to right.
pub(super) fn in_visual_order(run: &str, is_right_to_left: bool) -> impl Iterator<Item = (usize, char)> {
    let mut letters = run.char_indices();
    std::iter::from_fn(move || if is_right_to_left { letters.next_back() } else { letters.next() })
}
