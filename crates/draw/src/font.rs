//! The built-in font. Every letter has the same advance, so text can be measured without an atlas.
//!
//! `font.txt` is the font itself, in blocks: a line that names some letters, then their pictures side by side.

use crate::pixmap::Pixmap;

/// Pixels from one line of text to the next, at scale 1: one for accents, seven for capitals and two for descenders.
pub const LINE_HEIGHT: u32 = 10;

/// Pixels from one letter to the next, of which the last is blank.
pub(crate) const ADVANCE: u32 = 6;

/// The letter that stands in for those that the font lacks.
pub(crate) const MISSING: char = '□';

const SHEET: &str = include_str!("font.txt");

/// The width in pixels of the text's longest line, at scale 1.
pub fn text_width(text: &str) -> u32 {
    let letters = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    u32::try_from(letters).unwrap_or(u32::MAX).saturating_mul(ADVANCE)
}

/// Each letter with its picture, white on clear.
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
