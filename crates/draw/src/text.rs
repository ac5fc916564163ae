//! Laying out, measuring and wrapping text. It depends on the fonts alone, so a game's state may depend on it.

use ab_glyph::ScaleFont;

use crate::Atlas;
use crate::font::{LINE_HEIGHT, advance};

/// The largest size of a font, in pixels to the em.
const LARGEST: i64 = 256;

/// One of an atlas's faces, at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Font {
    pub(crate) face: u16,
    pub(crate) size: u16,
    pub(crate) line_height: u16,
}

impl Atlas {
    /// A face, by its position among those that have been added, at a size from 1 to 256.
    pub fn font(&self, face: usize, size: i64) -> Option<Font> {
        let size = size.clamp(1, LARGEST) as u16;
        let sized = self.faces.get(face)?.sized(size);
        Some(Font {
            face: face.try_into().ok()?,
            size,
            line_height: (sized.height() + sized.line_gap()).round() as u16,
        })
    }

    /// Each letter of a line, with where it starts and ends.
    pub(crate) fn lay_out(&self, line: &str, font: Option<Font>) -> impl Iterator<Item = (char, [f64; 2])> {
        let sized = font.map(|font| self.faces[usize::from(font.face)].sized(font.size));
        line.chars().scan((0.0, None), move |(x, last), letter| {
            let (kerning, advance) = sized.map_or((0.0, advance(letter) as f32), |font| {
                let id = font.glyph_id(letter);
                (last.replace(id).map_or(0.0, |last| font.kern(last, id)), font.h_advance(id))
            });
            let start = *x + f64::from(kerning);
            *x = start + f64::from(advance);
            Some((letter, [start, *x]))
        })
    }

    /// The width of a text's longest line and the height of all, in whole pixels at scale 1.
    pub fn measure(&self, text: &str, font: Option<Font>) -> [f64; 2] {
        let width = |line| self.lay_out(line, font).last().map_or(0.0, |(_, [_, end])| end.round());
        let line_height = font.map_or(LINE_HEIGHT, |font| font.line_height.into());
        [text.lines().map(width).fold(0.0, f64::max), text.lines().count() as f64 * f64::from(line_height)]
    }

    /// A text with its lines broken to fit a width: at a space or after a hyphen, or else wherever they must be.
    pub fn wrap(&self, text: &str, width: f64, font: Option<Font>) -> String {
        let mut lines = Vec::new();
        for mut rest in text.split('\n') {
            loop {
                let mut letters = rest.char_indices().zip(self.lay_out(rest, font));
                let overflow = letters.find(|&((at, it), (_, [_, end]))| at > 0 && it != ' ' && end.round() > width);
                let Some(((end, _), _)) = overflow else { break };
                let indent = rest.len() - rest.trim_start_matches(' ').len();
                // A hyphen that follows no letter is a sign.
                let is_gap = |&(at, it): &(usize, &str)| it == " " || rest[..at].ends_with(char::is_alphanumeric);
                let gap = rest[..end].rmatch_indices([' ', '-']).find(is_gap).filter(|&(at, _)| at > indent);
                let cut = gap.map_or(end, |(at, _)| at + 1);
                lines.push(rest[..cut].trim_end_matches(' '));
                rest = &rest[cut..];
            }
            lines.push(rest);
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_otherwise_where_they_must() {
        let wrap = |text, letters: f64| Atlas::new().wrap(text, letters * 6.0, None).replace('\n', "|");
        assert_eq!(wrap("take -5 HP", 6.0), "take|-5 HP");
        assert_eq!(wrap("one two   three\n\nwell-known", 7.0), "one two|three||well-|known");
        assert_eq!(wrap("unbreakable it", 4.0), "unbr|eaka|ble|it");
        assert_eq!(wrap("안녕 하세요", 5.0), "안녕|하세요");
        assert_eq!([wrap("ab", 0.0), wrap("ab", f64::NAN)], ["a|b", "ab"]);
    }

    #[test]
    fn hangul_is_wider() {
        assert_eq!(Atlas::new().measure("a글\nb", None), [16.0, 20.0]);
    }
}
