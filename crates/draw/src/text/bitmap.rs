//! Bitmap fonts, whose glyphs are pictures that keep their own colours.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::face::{Face, LARGEST_GLYPH, Picture, Shaped, Typeface, in_visual_order};
use super::layout::has_no_width;
use crate::Pixmap;

/// A font of pictures. Its lengths are in pixels at its own size.
pub struct BitmapFont {
    /// The size at which the pictures are shown as they are.
    pub size: u16,
    /// The distance from one line to the next.
    pub line_height: u16,
    /// The distance from the top of a line to its baseline.
    pub ascent: u16,
    /// The glyph of each character.
    pub glyphs: BTreeMap<char, BitmapGlyph>,
    /// What is added to the advance between two characters.
    pub kerning: BTreeMap<[char; 2], i16>,
}

/// One character of a [`BitmapFont`].
pub struct BitmapGlyph {
    /// The image that the glyph is a part of.
    pub page: Arc<Pixmap>,
    /// The top left and the size of that part, which must lie within the image. A blank glyph has none.
    pub part: Option<[[u32; 2]; 2]>,
    /// The offset of the part's top left from the pen at the top of the line.
    pub offset: [i16; 2],
    /// How far the pen moves after the glyph.
    pub advance: i16,
}

impl Face {
    /// A bitmap font, with a hash of the files that it has come from.
    pub fn from_bitmaps(font: BitmapFont, hash: u64) -> Self {
        Self::new(hash, font)
    }
}

impl BitmapFont {
    fn scaled(&self, length: impl Into<f64>, size: u16) -> f64 {
        length.into() * f64::from(size) / f64::from(self.size.max(1))
    }
}

impl Typeface for BitmapFont {
    fn ascent(&self, size: u16) -> f64 {
        self.scaled(self.ascent, size).round()
    }

    fn line_height(&self, size: u16) -> u16 {
        self.scaled(self.line_height, size).round() as u16
    }

    fn has(&self, letter: char) -> bool {
        self.glyphs.contains_key(&letter)
    }

    fn shape(&self, run: &str, is_right_to_left: bool, size: u16, each: &mut dyn FnMut(Shaped)) {
        let shown = |&(_, letter): &(usize, char)| self.has(letter) || !has_no_width(letter);
        let mut letters = in_visual_order(run, is_right_to_left).filter(shown).peekable();
        while let Some((cluster, letter)) = letters.next() {
            let kerning = letters.peek().and_then(|&(_, next)| self.kerning.get(&[letter, next]));
            let advance = self.glyphs.get(&letter).map_or(f64::from(self.size / 2), |it| it.advance.into());
            let advance = self.scaled(advance + kerning.map_or(0.0, |&it| it.into()), size);
            each(Shaped { id: letter.into(), cluster, advance, offset: [0.0; 2] });
        }
    }

    fn picture(&self, glyph: u32, size: u16) -> Option<Picture> {
        let BitmapGlyph { page, part, offset, .. } = self.glyphs.get(&char::from_u32(glyph)?)?;
        let [corner, own_size] = (*part)?;
        let scaled = own_size.map(|side| self.scaled(side, size).round().max(1.0) as u32);
        let picture =
            scaled.iter().chain(&own_size).all(|&it| it <= LARGEST_GLYPH).then(|| page.part(corner, own_size))?;
        let offset = [self.scaled(offset[0], size).round(), self.scaled(offset[1], size).round() - self.ascent(size)];
        Some((picture.resampled(scaled, own_size), offset.map(|it| it as i16)))
    }
}
