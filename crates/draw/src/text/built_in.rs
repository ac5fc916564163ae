//! The built-in pixel font.
//!
//! Each `.txt` sheet is in blocks: a line that names some letters, then their bitmaps side by side. `hangul.png` has the
//! letters that stand alone and then every syllable, in Unicode's order.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::face::{Picture, Shaped, Typeface, in_visual_order};
use super::layout::has_no_width;
use crate::pixmap::Pixmap;

/// Pixels from one line of text to the next, at scale 1: one for accents, seven for capitals and two for descenders.
pub const LINE_HEIGHT: u32 = 10;
/// Pixels from the top of a line to its baseline.
pub(crate) const ASCENT: u32 = 8;

/// Pixels from one letter to the next, of which the last is blank.
const ADVANCE: u32 = 6;
const HANGUL_SIDE: u32 = 9;

/// The letter that stands in for any that no font has.
const MISSING: char = '□';

/// The letters that most games use, which every atlas has from the start.
const LATIN: &str = include_str!("../../fonts/latin.txt");
const LATIN_EXTENDED: &str = include_str!("../../fonts/latin-extended.txt");
const GREEK: &str = include_str!("../../fonts/greek.txt");
const CYRILLIC: &str = include_str!("../../fonts/cyrillic.txt");

/// The rows of a letter's bitmap, as they stand in its sheet.
type Rows = [&'static str; LINE_HEIGHT as usize];

static LETTERS: LazyLock<BTreeMap<char, Rows>> =
    LazyLock::new(|| [LATIN, LATIN_EXTENDED, GREEK, CYRILLIC].into_iter().flat_map(letters_of).collect());

fn letters_of(sheet: &'static str) -> Vec<(char, Rows)> {
    let lines = Vec::from_iter(sheet.lines().filter(|line| !line.is_empty()));
    let blocks = lines.chunks(1 + LINE_HEIGHT as usize).flat_map(|block| {
        let rows = move |column| std::array::from_fn(|row| &block[1 + row][column..][..ADVANCE as usize - 1]);
        block[0].chars().enumerate().step_by(ADVANCE as usize).map(move |(column, letter)| (letter, rows(column)))
    });
    blocks.collect()
}

fn bitmap(rows: &Rows) -> Pixmap {
    Pixmap::from_ascii(&rows.join("\n"))
}

/// Each letter of `latin.txt` with its bitmap, white on clear.
pub(crate) fn common_letters() -> impl Iterator<Item = (char, Pixmap)> {
    letters_of(LATIN).into_iter().map(|(letter, rows)| (letter, bitmap(&rows)))
}

/// A letter's position in `hangul.png`.
fn hangul_index(letter: char) -> Option<u32> {
    match letter {
        'ㄱ'..='ㅣ' => Some(letter as u32 - 'ㄱ' as u32),
        '가'..='힣' => Some(letter as u32 - '가' as u32 + 51),
        _ => None,
    }
}

fn hangul(letter: char) -> Option<Pixmap> {
    static SHEET: LazyLock<Pixmap> =
        LazyLock::new(|| Pixmap::from_png(include_bytes!("../../fonts/hangul.png")).expect("it is the crate's own"));
    let index = hangul_index(letter)?;
    let columns = SHEET.size()[0] / HANGUL_SIDE;
    let mut picture = SHEET.part([index % columns, index / columns].map(|it| it * HANGUL_SIDE), [HANGUL_SIDE; 2]);
    picture.make_clear([0; 3]);
    Some(picture)
}

fn advance(letter: char) -> u32 {
    match hangul_index(letter) {
        Some(_) => HANGUL_SIDE + 1,
        None if has_no_width(letter) => 0,
        None => ADVANCE,
    }
}

/// The width in pixels of a plain text's longest line, in the built-in font alone at scale 1.
pub fn text_width(text: &str) -> u32 {
    text.lines().map(|line| line.chars().map(advance).fold(0, u32::saturating_add)).max().unwrap_or(0)
}

/// How many times the built-in font is enlarged, where it fills in for a font of some size.
pub(crate) fn scale(size: u16) -> u32 {
    ((u32::from(size) + LINE_HEIGHT / 3) / LINE_HEIGHT).max(1)
}

/// The built-in font. A glyph's id is its character, and its picture is always at scale 1.
pub(super) struct BuiltIn;

impl Typeface for BuiltIn {
    fn ascent(&self, size: u16) -> f64 {
        (ASCENT * scale(size)).into()
    }

    fn line_height(&self, size: u16) -> u16 {
        (LINE_HEIGHT * scale(size)) as u16
    }

    #[inline]
    fn has(&self, letter: char) -> bool {
        matches!(letter, ' '..='~') || hangul_index(letter).is_some() || LETTERS.contains_key(&letter)
    }

    fn shape(&self, run: &str, is_right_to_left: bool, size: u16, each: &mut dyn FnMut(Shaped)) {
        for (cluster, letter) in in_visual_order(run, is_right_to_left) {
            let id = match letter {
                _ if self.has(letter) => letter,
                _ if letter.is_whitespace() || has_no_width(letter) => ' ',
                _ => MISSING,
            };
            each(Shaped { id: id.into(), cluster, advance: (advance(letter) * scale(size)).into(), offset: [0.0; 2] });
        }
    }

    fn picture(&self, glyph: u32, _: u16) -> Option<Picture> {
        let letter = char::from_u32(glyph)?;
        Some((hangul(letter).or_else(|| LETTERS.get(&letter).map(bitmap))?, [0, -(ASCENT as i16)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_font_covers_latin_greek_cyrillic_and_arrows() {
        let latin = ('!'..='~').chain('À'..='ſ').chain('Ạ'..='ỹ').chain("ȘșȚțƠơƯư".chars());
        let others = ('Α'..='Ρ').chain('Σ'..='ώ').chain('Ѐ'..='џ').chain("Ґґ←↑→↓".chars()).chain([MISSING]);
        assert_eq!(String::from_iter(latin.chain(others).filter(|letter| !LETTERS.contains_key(letter))), "");
    }

    #[test]
    fn no_two_letters_of_one_alphabet_look_alike() {
        for sheets in [&[LATIN, LATIN_EXTENDED][..], &[GREEK], &[CYRILLIC]] {
            let mut seen = BTreeMap::new();
            let is_own = |letter: char| sheets[0] == LATIN && LATIN.contains(letter);
            let letters = sheets.iter().copied().flat_map(letters_of);
            // Unicode has two characters for the one shape of Ð.
            for (letter, rows) in
                letters.filter(|&(it, _)| is_own(it) || (it.to_uppercase().ne(it.to_lowercase()) && it != 'Đ'))
            {
                assert_eq!(bitmap(&rows).size(), [ADVANCE - 1, LINE_HEIGHT]);
                assert_eq!(seen.insert(rows, letter), None, "looks like {letter}");
            }
        }
    }

    #[test]
    fn width_is_that_of_the_longest_line() {
        assert_eq!(text_width(""), 0);
        assert_eq!(text_width("é\r\nfour\nab"), 4 * ADVANCE);
    }
}
