//! Lines of glyphs from text: Unicode's bidirectional order, a font for each letter, and then shaping.

use std::ops::Range;

use runewheel_vm::CompactSort;
use unicode_bidi::{Direction, Level, ParagraphBidiInfo, get_base_direction_full};
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::Font;
use super::markup::RichText;
use crate::{Atlas, AtlasId};

/// What a glyph shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Symbol {
    /// A font's glyph, by its id.
    Letter(Font, u32),
    /// An image, and the times that it is enlarged.
    Icon(AtlasId, f64),
}

/// A glyph in its line. Its lengths are in pixels at scale 1.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub(crate) symbol: Symbol,
    /// The offset among the text's letters of those that the glyph is a part of.
    pub(crate) cluster: usize,
    /// The pen's distance from the line's left edge.
    pub(crate) x: f64,
    pub(crate) advance: f64,
    /// How far right of the pen and below the baseline the glyph is drawn.
    pub(crate) offset: [f64; 2],
    is_right_to_left: bool,
}

/// A line of glyphs, from left to right.
pub(crate) struct Line {
    pub(crate) glyphs: Vec<Glyph>,
    pub(crate) width: f64,
    /// The distance from the line's top to its baseline.
    pub(crate) ascent: f64,
    pub(crate) height: f64,
}

/// Whether a character only steers shaping, line breaks or direction: Unicode's `Default_Ignorable_Code_Point`.
fn is_ignorable(letter: char) -> bool {
    matches!(u32::from(letter), 0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
        | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xfdd0..=0xfdef | 0xfe00..=0xfe0f | 0xfeff
        | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}

/// Whether a character takes no room of its own in a font that is not shaped.
#[inline]
pub(super) fn has_no_width(letter: char) -> bool {
    !letter.is_ascii() && (is_ignorable(letter) || is_combining_mark(letter))
}

/// Whether a character needs no glyph.
pub(super) fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || is_ignorable(letter)
}

/// Whether the first letter of a text that has a direction is written from right to left.
pub fn is_right_to_left(text: &str) -> bool {
    !text.is_ascii() && get_base_direction_full(text) == Direction::Rtl
}

/// The runs of one direction in a line, from left to right, each with whether it is right to left.
fn directional_runs(line: &str, is_right_to_left: bool) -> Vec<(Range<usize>, bool)> {
    // No script before Hebrew's block is right to left.
    if line.is_empty() || (!is_right_to_left && line.chars().all(|letter| letter < '\u{590}')) {
        return vec![(0..line.len(), false)];
    }
    let base = if is_right_to_left { Level::rtl() } else { Level::ltr() };
    let (levels, runs) = ParagraphBidiInfo::new(line, Some(base)).visual_runs(0..line.len());
    runs.into_iter().map(|run| (run.clone(), levels[run.start].is_rtl())).collect()
}

/// What a run of letters is set in.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Font(Font),
    Icon(AtlasId, Option<u16>),
}

impl Atlas {
    /// The lines of a text. All have the direction of its first letter that has one.
    pub(crate) fn lay_out(&self, text: &RichText<'_>, font: Option<Font>) -> impl Iterator<Item = Line> {
        let is_right_to_left = is_right_to_left(&text.letters);
        text.lines().map(move |line| self.lay_out_line(text, line, font, is_right_to_left))
    }

    pub(super) fn lay_out_line(
        &self,
        text: &RichText<'_>,
        range: Range<usize>,
        font: Option<Font>,
        is_rtl: bool,
    ) -> Line {
        let (letters, base) = (&text.letters[range.clone()], font.unwrap_or(Font::BUILT_IN));
        let (ascent, height) = (self.typeface(base).ascent(base.size), Font::line_height(font));
        let mut line = Line { glyphs: Vec::with_capacity(letters.len()), width: 0.0, ascent, height };
        if !is_rtl && !text.has_styles() && Self::is_simple(letters, font) {
            self.add_run(&mut line, (letters, range.start), base, false);
            return line;
        }
        let mut descent = height - ascent;
        for (run, is_rtl) in directional_runs(letters, is_rtl) {
            let mut runs: Vec<(Range<usize>, Source)> = Vec::new();
            for (at, cluster) in letters[run.clone()].grapheme_indices(true) {
                let (at, style) = (range.start + run.start + at, text.style_at(range.start + run.start + at));
                let size = |size: Option<u16>| size.unwrap_or(base.size).into();
                let own = style.font.and_then(|(name, own)| self.named_font(name, size(own)));
                if let Some(own) = own {
                    let ascent = self.typeface(own).ascent(own.size);
                    (line.ascent, descent) =
                        (line.ascent.max(ascent), descent.max(f64::from(own.line_height) - ascent));
                }
                let icon = style.icon.and_then(|(name, height)| Some(Source::Icon(self.icon(name)?, height)));
                match (
                    icon.unwrap_or_else(|| Source::Font(self.font_for(cluster, own.unwrap_or(base)))),
                    runs.last_mut(),
                ) {
                    (source, Some((run, last))) if icon.is_none() && source == *last => run.end += cluster.len(),
                    (source, _) => runs.push((at..at + cluster.len(), source)),
                }
            }
            if is_rtl {
                runs.reverse();
            }
            for (run, source) in runs {
                match source {
                    Source::Font(font) => {
                        self.add_run(&mut line, (&text.letters[run.clone()], run.start), font, is_rtl)
                    }
                    Source::Icon(icon, given) => {
                        // An icon has the middle of the font's line, and a pixel of space after it.
                        let size = self.size_of(icon).map(f64::from);
                        let scale =
                            given.map_or(1.0, |it| f64::from(it.clamp(1, super::LARGEST as u16)) / size[1].max(1.0));
                        let [width, tall] = size.map(|it| (it * scale).round());
                        let top = ((height - tall) / 2.0).floor() - ascent;
                        (line.ascent, descent) = (line.ascent.max(-top), descent.max(top + tall));
                        line.push(Symbol::Icon(icon, scale), run.start, width + 1.0, [0.0, top], is_rtl);
                    }
                }
            }
        }
        Line { height: line.ascent + descent, ..line }
    }

    /// The first font that has a letter with its marks, or else the letter alone: its own, a fallback or the built-in one.
    fn font_for(&self, cluster: &str, own: Font) -> Font {
        let fallbacks = self.fonts.fallbacks.iter().copied().chain([Font::BUILT_IN.face]);
        let mut fonts = [own].into_iter().chain(fallbacks.map(|face| Font { face, ..own }));
        let letters = cluster.chars().filter(|&letter| !is_blank(letter));
        let whole = fonts.clone().find(|&font| letters.clone().all(|letter| self.typeface(font).has(letter)));
        whole
            .or_else(|| fonts.find(|&font| letters.clone().take(1).all(|it| self.typeface(font).has(it))))
            .unwrap_or(own)
    }

    fn add_run(&self, line: &mut Line, (run, start): (&str, usize), font: Font, is_right_to_left: bool) {
        // A font would draw its glyph for missing letters in place of a tab.
        let run = if run.contains('\t') { &run.replace('\t', " ") } else { run };
        self.typeface(font).shape(run, is_right_to_left, font.size, &mut |it| {
            line.push(Symbol::Letter(font, it.id), start + it.cluster, it.advance, it.offset, is_right_to_left);
        });
    }

    /// Each offset of a plain line at which a caret can stand, with its distance from the line's left edge.
    pub fn carets(&self, line: &str, font: Option<Font>) -> Vec<(usize, f64)> {
        let text = RichText::parse(line);
        let mut glyphs = self.lay_out_line(&text, 0..text.letters.len(), font, is_right_to_left(line)).glyphs;
        glyphs.compact_sort_by_key(|it| it.cluster);
        let mut carets = Vec::new();
        let mut end = 0.0;
        let mut clusters = glyphs.chunk_by(|a, b| a.cluster == b.cluster).peekable();
        for (at, _) in text.letters.grapheme_indices(true) {
            let mut start = end;
            while let Some(all @ [first, ..]) = clusters.next_if(|it| it[0].cluster <= at) {
                let right = first.x + all.iter().map(|it| it.advance).sum::<f64>();
                [start, end] = if first.is_right_to_left { [right, first.x] } else { [first.x, right] };
            }
            carets.push((at, start.round()));
        }
        carets.push((line.len(), end.round()));
        carets
    }
}

impl Line {
    fn push(&mut self, symbol: Symbol, cluster: usize, advance: f64, offset: [f64; 2], is_right_to_left: bool) {
        self.glyphs.push(Glyph { symbol, cluster, x: self.width, advance, offset, is_right_to_left });
        self.width += advance;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line's letters in the order in which they are drawn.
    fn drawn(text: &str) -> Vec<String> {
        let (atlas, rich) = (Atlas::new(), RichText::parse(text));
        let letters = |line: Line| line.glyphs.iter().filter_map(|it| text[it.cluster..].chars().next()).collect();
        atlas.lay_out(&rich, None).map(letters).collect()
    }

    #[test]
    fn lines_are_in_visual_order_and_share_a_direction() {
        assert_eq!(drawn("a אבג 12 d"), ["a 12 גבא d"]);
        assert_eq!(drawn("אב!\nab אב!"), ["!בא", "!בא ab"]);
    }

    #[test]
    fn joiners_selectors_and_soft_hyphens_have_no_width() {
        for unseen in ['\u{200b}', '\u{ad}', '\u{fe0f}', '\u{200d}', '\u{301}'] {
            assert_eq!(Atlas::new().measure(&format!("x{unseen}b"), None), [12.0, 10.0]);
        }
        assert_eq!(Atlas::new().measure("a글\nb", None), [16.0, 20.0]);
    }

    #[test]
    fn a_caret_stands_before_its_letter_in_reading_order() {
        assert_eq!(Atlas::new().carets("a한", None), [(0, 0.0), (1, 6.0), (4, 16.0)]);
        assert_eq!(Atlas::new().carets("אב", None), [(0, 12.0), (2, 6.0), (4, 0.0)]);
    }
}
