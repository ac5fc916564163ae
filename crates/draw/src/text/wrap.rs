//! Breaks lines by Unicode's rules (UAX #14). Korean words are kept whole, as that standard allows.

use std::ops::Range;

use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;

use super::Font;
use super::layout::is_right_to_left;
use super::markup::{RichText, splice};
use crate::Atlas;

const SOFT_HYPHEN: char = '\u{ad}';

/// Whether an offset lies within a Korean word, which may hold digits and Latin letters.
fn is_in_korean_word(line: &str, at: usize) -> bool {
    let pair = [line[..at].chars().next_back(), line[at..].chars().next()].map(|it| it.unwrap_or(' '));
    let is_hangul = |letter: &char| matches!(letter, '가'..='힣' | 'ㄱ'..='ㅣ');
    is_hangul(&pair[1]) && (pair[0].is_alphanumeric() || ")%".contains(pair[0]))
        || is_hangul(&pair[0]) && (pair[1].is_alphanumeric() || pair[1] == '(')
}

impl Atlas {
    /// A text with its lines broken to fit a width: where Unicode allows it, or else between any two letters.
    pub fn wrap(&self, text: &str, width: f64, font: Option<Font>) -> String {
        let (rich, hyphen) = (RichText::parse(text), self.measure("-", font)[0]);
        let is_right_to_left = is_right_to_left(&rich.letters);
        let mut edits = Vec::new();
        for range in rich.lines() {
            // The width of the letters before each offset.
            let mut edges = vec![0.0; range.len() + 1];
            for glyph in self.lay_out_line(&rich, range.clone(), font, is_right_to_left).glyphs {
                edges[glyph.cluster - range.start + 1] += glyph.advance;
            }
            (1..edges.len()).for_each(|at| edges[at] += edges[at - 1]);
            let overflows =
                |part: Range<usize>, more: f64| (edges[part.end] - edges[part.start] + more).round() > width;
            let breaks = break_line(&rich.letters[range.clone()], overflows, hyphen);
            edits.extend(breaks.into_iter().map(|(gap, end)| (range.start + gap.start..range.start + gap.end, end)));
        }
        splice(text, edits)
    }
}

/// The gaps at which a line is broken, each with what replaces it. `overflows` tells whether a part of the line and some
/// more pixels are too wide.
fn break_line(
    line: &str,
    overflows: impl Fn(Range<usize>, f64) -> bool,
    hyphen: f64,
) -> Vec<(Range<usize>, &'static str)> {
    let mut breaks = Vec::new();
    // The start of the line that is being filled, and the gap after its last word.
    let (mut start, mut last_gap) = (0, None::<(Range<usize>, _)>);
    let mut word_start = 0;
    for (at, opportunity) in linebreaks(line).filter(|&(at, _)| !is_in_korean_word(line, at)) {
        let word = line[word_start..at].trim_end_matches([' ', '\u{3000}']);
        let (end, ending, more) = match word.strip_suffix(SOFT_HYPHEN).filter(|_| at < line.len()) {
            Some(stem) => (word_start + stem.len(), "-\n", hyphen),
            None => (word_start + word.len(), "\n", 0.0),
        };
        if let Some((gap, ending)) = last_gap.take_if(|_| end > word_start && overflows(start..end, more)) {
            start = gap.end;
            breaks.push((gap, ending));
        }
        if end > word_start && overflows(start..end, 0.0) {
            for (offset, letter) in line[word_start..end].grapheme_indices(true) {
                let offset = word_start + offset;
                if offset > start && overflows(start..offset + letter.len(), 0.0) {
                    breaks.push((offset..offset, "\n"));
                    start = offset;
                }
            }
        }
        // An indent is no word to break after.
        last_gap = if end > start && end > word_start { Some((end..at, ending)) } else { last_gap };
        if opportunity == BreakOpportunity::Mandatory && at < line.len() {
            breaks.push((line.floor_char_boundary(at - 1)..at, "\n"));
            (start, last_gap) = (at, None);
        }
        word_start = at;
    }
    breaks
}

#[cfg(test)]
mod tests {
    use super::super::markup::{parse_markup, plain};
    use super::*;

    fn wrap(text: &str, letters: f64) -> String {
        Atlas::new().wrap(text, letters * 6.0, None).replace('\n', "|")
    }

    #[test]
    fn lines_break_at_spaces_and_otherwise_where_they_must() {
        assert_eq!(wrap("take -5 HP", 6.0), "take|-5 HP");
        assert_eq!(wrap("one two   three\n\nwell-known", 7.0), "one two|three||well-|known");
        assert_eq!(wrap("unbreakable it", 4.0), "unbr|eaka|ble|it");
        assert_eq!(wrap("  indented", 6.0), "  inde|nted");
        assert_eq!([wrap("ab", 0.0), wrap("ab", f64::NAN)], ["a|b", "ab"]);
    }

    #[test]
    fn korean_breaks_between_words() {
        assert_eq!(wrap("안녕 하세요", 5.0), "안녕|하세요");
        assert_eq!(wrap("나는 3개를 샀다", 8.0), "나는|3개를|샀다");
    }

    #[test]
    fn japanese_breaks_between_letters_but_not_at_their_punctuation() {
        assert_eq!(wrap("塔がある。夜に「光」", 4.0), "塔があ|る。夜に|「光」");
        assert_eq!(wrap("HP 回復の薬", 5.0), "HP 回復|の薬");
    }

    #[test]
    fn invisible_characters_steer_the_breaks() {
        assert_eq!(wrap("north\u{200b}south", 7.0), "north\u{200b}|south");
        assert_eq!(
            [7.0, 9.0].map(|it| wrap("won\u{ad}der\u{ad}ful", it)),
            ["won\u{ad}der-|ful", "won\u{ad}der\u{ad}ful"]
        );
        assert_eq!(wrap("a 10\u{a0}kg", 5.0), "a|10\u{a0}kg");
    }

    #[test]
    fn tags_take_no_room_and_are_kept() {
        let wrapped = Atlas::new().wrap(&parse_markup("[wave]one [/wave]two [shake]six[/shake]"), 42.0, None);
        assert_eq!(plain(&wrapped), "one two\nsix");
        assert!(RichText::parse(&wrapped).style_at(8).shakes);
    }

    #[test]
    fn any_text_wraps_within_its_width_and_loses_only_gaps() {
        let (atlas, mut rng) = (Atlas::new(), runewheel_vm::Rng::new(23));
        let parts = [
            "a", "word", " ", "  ", "\n", "\r", "-", "한", "塔", "。", "א", "\u{301}", "\u{2028}", "[wave]", "[/]",
            "\u{fdd0}",
        ];
        for _ in 0..3000 {
            let mut pick = |count: usize| rng.below(count as u64) as usize;
            let text = parse_markup(&String::from_iter((0..pick(20)).map(|_| parts[pick(parts.len())]))).into_owned();
            let width = 10.0 + pick(60) as f64;
            let wrapped = atlas.wrap(&text, width, None);
            let letters = |text: &str| plain(text).replace(|it: char| it.is_whitespace() || it == '\u{fdd0}', "");
            assert_eq!(letters(&wrapped), letters(&text), "{text:?}");
            assert!(
                plain(&wrapped).lines().all(|it| atlas.measure(it.trim_end(), None)[0] <= width),
                "{wrapped:?} {width}"
            );
        }
    }
}
