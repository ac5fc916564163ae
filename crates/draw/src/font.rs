//! Fonts: the built-in one, whose text can be measured without an atlas, and the faces of TTF and OTF files.
//!
//! `latin.txt` is in blocks: a line that names some letters, then their bitmaps side by side. `hangul.png` has the
//! letters that stand alone and then every syllable, in Unicode's order.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use ab_glyph::{Font, FontArc, PxScaleFont, ScaleFont};

use crate::color::CLEAR;
use crate::pixmap::Pixmap;

/// Pixels from one line of text to the next, at scale 1: one for accents, seven for capitals and two for descenders.
pub const LINE_HEIGHT: u32 = 10;

/// Pixels from one letter to the next, of which the last is blank.
const ADVANCE: u32 = 6;
const HANGUL_SIDE: u32 = 9;
/// The longest side, in pixels, of a letter that is drawn from a font file.
const LARGEST_LETTER: f32 = 1024.0;

/// The letter that stands in for any that the built-in font lacks.
pub(crate) const MISSING: char = '□';

const SHEET: &str = include_str!("../fonts/latin.txt");

/// A letter's bitmap, white on clear, with the offset of its top left from the letter's.
pub(crate) type Picture = (Pixmap, [i16; 2]);

/// A letter's position in `hangul.png`.
fn hangul_index(letter: char) -> Option<u32> {
    match letter {
        'ㄱ'..='ㅣ' => Some(letter as u32 - 'ㄱ' as u32),
        '가'..='힣' => Some(letter as u32 - '가' as u32 + 51),
        _ => None,
    }
}

pub(crate) fn hangul(letter: char) -> Option<Picture> {
    static SHEET: LazyLock<Pixmap> =
        LazyLock::new(|| Pixmap::from_png(include_bytes!("../fonts/hangul.png")).expect("it is the crate's own"));
    let index = hangul_index(letter)?;
    let columns = SHEET.size()[0] / HANGUL_SIDE;
    let mut picture = SHEET.part([index % columns, index / columns].map(|it| it * HANGUL_SIDE), [HANGUL_SIDE; 2]);
    picture.make_clear([0; 3]);
    Some((picture, [0; 2]))
}

pub(crate) fn advance(letter: char) -> u32 {
    hangul_index(letter).map_or(ADVANCE, |_| HANGUL_SIDE + 1)
}

/// The width in pixels of the text's longest line, in the built-in font at scale 1.
pub fn text_width(text: &str) -> u32 {
    text.lines().map(|line| line.chars().map(advance).fold(0, u32::saturating_add)).max().unwrap_or(0)
}

/// The font in a file.
#[derive(Clone)]
pub struct Face {
    font: FontArc,
    /// A hash of the file, by which the letters that have been drawn from it are known.
    pub(crate) fingerprint: u64,
}

impl Face {
    /// Reads a TTF or an OTF file.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes);
        FontArc::try_from_vec(bytes)
            .ok()
            .filter(|font| font.height_unscaled() > 0.0)
            .map(|font| Self { font, fingerprint })
    }

    /// The face at `size` pixels to the em, which is what other programs call a font's size.
    pub(crate) fn sized(&self, size: u16) -> PxScaleFont<&FontArc> {
        let em = self.font.units_per_em().unwrap_or(self.font.height_unscaled());
        self.font.as_scaled(f32::from(size) * self.font.height_unscaled() / em)
    }

    /// The whole pixels from the top of a line to its baseline.
    pub(crate) fn ascent(&self, size: u16) -> f64 {
        self.sized(size).ascent().round().into()
    }

    pub(crate) fn picture(&self, letter: char, size: u16) -> Option<Picture> {
        let font = self.sized(size);
        let glyph = font.glyph_id(letter).with_scale_and_position(font.scale, [0.0, self.ascent(size) as f32]);
        let outline = font.outline_glyph(glyph)?;
        let bounds = outline.px_bounds();
        let fits = |side: &f32| (1.0..=LARGEST_LETTER).contains(side);
        let size = Some([bounds.width(), bounds.height()]).filter(|size| size.iter().all(fits))?.map(|it| it as u32);
        let mut picture = Pixmap::filled(size, CLEAR);
        outline.draw(|x, y, share| {
            picture.pixels_mut()[(y * size[0] + x) as usize] = [255, 255, 255, (share * 255.0).round() as u8]
        });
        Some((picture, [bounds.min.x as i16, bounds.min.y as i16]))
    }
}

/// Each letter of `latin.txt` with its bitmap, white on clear.
pub(crate) fn letters() -> impl Iterator<Item = (char, Pixmap)> {
    let lines: Vec<&str> = SHEET.lines().filter(|line| !line.is_empty()).collect();
    let mut letters = Vec::new();
    for block in lines.chunks(1 + LINE_HEIGHT as usize) {
        let (names, rows) = (block[0], &block[1..]);
        for (column, letter) in names.chars().enumerate().step_by(ADVANCE as usize) {
            let art: Vec<&str> = rows.iter().map(|row| &row[column..][..ADVANCE as usize - 1]).collect();
            letters.push((letter, Pixmap::from_ascii(&art.join("\n"))));
        }
    }
    letters.into_iter()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_font_covers_ascii_latin_1_letters_and_arrows() {
        let font: BTreeMap<_, _> = letters().collect();
        let wanted = ('!'..='~').chain('À'..='ÿ').chain("←↑→↓".chars()).chain([MISSING]);
        assert_eq!(wanted.filter(|letter| !font.contains_key(letter)).collect::<String>(), "");
    }

    #[test]
    fn no_two_letters_look_alike() {
        let mut seen = BTreeMap::new();
        for (letter, image) in letters() {
            assert_eq!(image.size(), [ADVANCE - 1, LINE_HEIGHT]);
            assert_eq!(seen.insert(image.to_ascii(), letter), None, "looks like {letter}");
        }
    }

    #[test]
    fn width_is_that_of_the_longest_line() {
        assert_eq!(text_width(""), 0);
        assert_eq!(text_width("é\r\nfour\nab"), 4 * ADVANCE);
    }
}
