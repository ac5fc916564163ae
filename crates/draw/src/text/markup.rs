//! Rich text: a string with tags in it.
//!
//! An author writes a tag in brackets, and [`parse_markup`] puts it between two noncharacters instead. Nobody can type
//! those, so text from anywhere else can be joined to rich text and stay text.

use std::borrow::Cow;
use std::ops::Range;

use runewheel_vm::{Color, TAG_MARKS};
use unicode_segmentation::UnicodeSegmentation;

use crate::Rgba;

const OPEN: char = TAG_MARKS[0];
const CLOSE: char = TAG_MARKS[1];
/// What stands for an icon among the letters.
pub const ICON: char = '\u{fffc}';
/// The most bytes in a tag.
const LONGEST_TAG: usize = 512;
/// The tag after which [`typewriter`] hides all. It cannot be written in markup.
const HIDDEN: &str = "hidden";

/// The names of the tags that can be written.
pub const TAG_NAMES: [&str; 6] = ["color", "outline", "font", "icon", "wave", "shake"];

/// One tag of rich text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag<'a> {
    /// `[color=#f80]`
    Color(Rgba),
    /// `[outline=#000]`, or `[outline]` for black.
    Outline(Rgba),
    /// `[font=serif.ttf]`, or `[font=serif.ttf 16]` with a size.
    Font(&'a str, Option<u16>),
    /// `[icon=coin.png]`, or `[icon=coin.png 16]` with a height. It has no end.
    Icon(&'a str, Option<u16>),
    /// `[wave]`
    Wave,
    /// `[shake]`
    Shake,
    /// `[/color]` and the like, or `[/]`. It ends the last tag that is open.
    End,
}

impl<'a> Tag<'a> {
    /// Reads what stands between a tag's brackets.
    pub fn parse(text: &'a str) -> Option<Self> {
        let color = |text: &str| text.parse().ok().map(|Color(it)| it);
        Some(match text.split_once('=').map_or((text, ""), |(name, value)| (name.trim(), value.trim())) {
            ("color", value) => Self::Color(color(value)?),
            ("outline", "") => Self::Outline([0, 0, 0, 255]),
            ("outline", value) => Self::Outline(color(value)?),
            ("font" | "icon", "") => return None,
            (tag @ ("font" | "icon"), value) => {
                let sized =
                    value.rsplit_once(' ').and_then(|(name, size)| Some((name.trim(), Some(size.parse().ok()?))));
                let (name, size) = sized.unwrap_or((value, None));
                if tag == "font" { Self::Font(name, size) } else { Self::Icon(name, size) }
            }
            ("wave", "") => Self::Wave,
            ("shake", "") => Self::Shake,
            (name, "") if name.strip_prefix('/').is_some_and(|it| it.is_empty() || TAG_NAMES.contains(&it)) => {
                Self::End
            }
            _ => return None,
        })
    }
}

/// A part of a text.
pub enum Piece<'a> {
    /// Letters.
    Letters(&'a str),
    /// What stands inside a tag, or inside a pair of brackets that may be one.
    Tag(&'a str),
}

/// Splits a text at what stands between `open` and `close`. Two opening brackets are one as a letter.
fn split(mut text: &str, [open, close]: [char; 2]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, rest) = match text.strip_prefix(open) {
            Some(inside) => match inside[..inside.floor_char_boundary(LONGEST_TAG)].find([open, close]) {
                Some(end) if inside[end..].starts_with(close) => {
                    (Piece::Tag(&inside[..end]), &inside[end + close.len_utf8()..])
                }
                _ => (
                    Piece::Letters(&text[..open.len_utf8()]),
                    inside.strip_prefix('[').filter(|_| open == '[').unwrap_or(inside),
                ),
            },
            None if text.is_empty() => return None,
            None => {
                let (letters, rest) = text.split_at(text.find(open).unwrap_or(text.len()));
                (Piece::Letters(letters), rest)
            }
        };
        text = rest;
        Some(piece)
    })
}

/// The letters of markup, and all that stands in brackets.
pub fn markup_pieces(markup: &str) -> impl Iterator<Item = Piece<'_>> {
    split(markup, ['[', ']'])
}

fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    split(text, [OPEN, CLOSE])
}

/// A tag as it stands in rich text.
pub fn tag(inside: &str) -> String {
    format!("{OPEN}{inside}{CLOSE}")
}

/// Makes rich text from markup. Brackets that hold no tag stay as they are, and `[[` is one bracket.
pub fn parse_markup(markup: &str) -> Cow<'_, str> {
    if !markup.contains('[') {
        return markup.into();
    }
    let converted = markup_pieces(markup).map(|piece| match piece {
        Piece::Letters(letters) => Cow::from(letters),
        Piece::Tag(inside) if Tag::parse(inside).is_some() => tag(inside).into(),
        Piece::Tag(inside) => format!("[{inside}]").into(),
    });
    String::from_iter(converted).into()
}

/// A text without its tags and icons.
pub fn plain(text: &str) -> Cow<'_, str> {
    let letters = || pieces(text).filter_map(|it| if let Piece::Letters(letters) = it { Some(letters) } else { None });
    if text.contains(OPEN) { String::from_iter(letters()).into() } else { text.into() }
}

/// How many letters and icons a reader sees in a text. A letter with its marks counts as one.
pub fn letter_count(text: &str) -> usize {
    RichText::parse(text).letters.graphemes(true).count()
}

/// A text of which only the first `count` letters are drawn. The rest still take their room.
pub fn typewriter(text: &str, count: usize) -> String {
    let end = RichText::parse(text).letters.grapheme_indices(true).nth(count).map(|(at, _)| at);
    let hidden = tag(HIDDEN);
    splice(text, end.map(|at| (at..at, &*hidden)))
}

/// Replaces ranges of a text's [letters](RichText::letters), which are in order, and keeps its tags.
pub(super) fn splice<'a>(text: &str, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut edits, mut spliced) = (edits.into_iter().peekable(), String::with_capacity(text.len()));
    // The offset among the letters, and that up to which an edit has removed them.
    let (mut at, mut removed) = (0, 0);
    let mut put = |written: &str, length: usize| {
        while let Some((range, replacement)) = edits.next_if(|(range, _)| length > 0 && range.start <= at) {
            spliced.push_str(replacement);
            removed = range.end;
        }
        spliced.push_str(if length == 0 || at >= removed { written } else { "" });
        at += length;
    };
    for piece in pieces(text) {
        match piece {
            Piece::Letters(letters) => letters.split_inclusive(|_| true).for_each(|it| put(it, it.len())),
            Piece::Tag(inside) => {
                put(&tag(inside), if matches!(Tag::parse(inside), Some(Tag::Icon(..))) { ICON.len_utf8() } else { 0 })
            }
        }
    }
    spliced
}

/// Cuts a text into pages of so many lines. Each begins with the tags that were open at the end of the last.
pub fn pages(text: &str, lines: usize) -> Vec<String> {
    let mut open = Vec::<String>::new();
    let all = Vec::from_iter(text.lines());
    let page = |lines: &[&str]| {
        let page = [open.concat(), lines.join("\n")].concat();
        for piece in lines.iter().flat_map(|line| pieces(line)) {
            match piece {
                Piece::Tag(inside) if Tag::parse(inside) == Some(Tag::End) => _ = open.pop(),
                Piece::Tag(inside) if open.len() < 16 && !inside.starts_with("icon") => open.push(tag(inside)),
                _ => {}
            }
        }
        page
    };
    all.chunks(lines.max(1)).map(page).collect()
}

/// How some letters of rich text look.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TextStyle<'a> {
    /// The colour that takes the place of the text's own.
    pub color: Option<Rgba>,
    /// The colour of a line around each letter.
    pub outline: Option<Rgba>,
    /// The name of the font that takes the place of the text's own, and maybe its size.
    pub font: Option<(&'a str, Option<u16>)>,
    /// The name of the image that is drawn in place of the letter [`ICON`], and maybe its height.
    pub icon: Option<(&'a str, Option<u16>)>,
    /// Whether the letters rise and fall.
    pub waves: bool,
    /// Whether the letters tremble.
    pub shakes: bool,
    /// Whether the letters only take their room.
    pub is_hidden: bool,
}

impl TextStyle<'_> {
    /// The colour of the letters, in a text of some colour. That text's opacity holds for all of it.
    pub fn color_in(&self, text: Rgba) -> Rgba {
        self.color.map_or(text, |own| crate::tint(own, [255, 255, 255, text[3]]))
    }
}

/// A text with its tags taken out.
pub struct RichText<'a> {
    /// The letters, with [`ICON`] for each icon.
    pub letters: Cow<'a, str>,
    /// Each style with the offset in `letters` from which it holds. Before the first there is the default one.
    spans: Vec<(usize, TextStyle<'a>)>,
}

impl<'a> RichText<'a> {
    /// Takes the tags out of a text.
    pub fn parse(text: &'a str) -> Self {
        if !text.contains(OPEN) {
            return Self { letters: text.into(), spans: Vec::new() };
        }
        let (mut letters, mut spans, mut outer, mut style) =
            (String::new(), Vec::new(), Vec::new(), TextStyle::default());
        for piece in pieces(text) {
            match piece {
                Piece::Letters(more) => letters.push_str(more),
                Piece::Tag(inside) => {
                    let before = style;
                    let tag = Tag::parse(inside);
                    match tag {
                        None => style.is_hidden |= inside == HIDDEN,
                        Some(Tag::End) => {
                            style = TextStyle { is_hidden: style.is_hidden, ..outer.pop().unwrap_or(style) }
                        }
                        Some(Tag::Icon(name, height)) => {
                            spans.push((letters.len(), TextStyle { icon: Some((name, height)), ..style }));
                            letters.push(ICON);
                        }
                        Some(Tag::Color(color)) => style.color = Some(color),
                        Some(Tag::Outline(color)) => style.outline = Some(color),
                        Some(Tag::Font(name, size)) => style.font = Some((name, size)),
                        Some(Tag::Wave) => style.waves = true,
                        Some(Tag::Shake) => style.shakes = true,
                    }
                    outer.extend((!matches!(tag, None | Some(Tag::End | Tag::Icon(..)))).then_some(before));
                    spans.push((letters.len(), style));
                }
            }
        }
        Self { letters: letters.into(), spans }
    }

    /// The style of the letter at an offset.
    pub fn style_at(&self, at: usize) -> TextStyle<'a> {
        self.spans[..self.spans.partition_point(|it| it.0 <= at)].last().map(|it| it.1).unwrap_or_default()
    }

    /// A range of the letters in runs of one style.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (&str, TextStyle<'a>)> {
        let first = self.spans.partition_point(|it| it.0 <= range.start);
        let ends = self.spans[first..].iter().map(|it| it.0).take_while(move |&it| it < range.end).chain([range.end]);
        ends.scan(range.start, |start, end| Some(std::mem::replace(start, end)..end))
            .map(|run| (&self.letters[run.clone()], self.style_at(run.start)))
    }

    /// Whether any letter has a style of its own.
    pub(super) fn has_styles(&self) -> bool {
        !self.spans.is_empty()
    }

    /// Where each line is among the letters, without its end.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let start_of = |line: &str| line.as_ptr().addr() - self.letters.as_ptr().addr();
        self.letters.lines().map(move |line| start_of(line)..start_of(line) + line.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_tags_are_taken_from_markup() {
        let rich = parse_markup("[A] [[wave] [color=#f00]red [icon=a b.png][/color] [color=pink] [");
        assert_eq!(RichText::parse(&rich).letters, "[A] [wave] red \u{fffc} [color=pink] [");
        assert_eq!(plain(&rich), "[A] [wave] red  [color=pink] [");
    }

    #[test]
    fn tags_nest_and_an_end_too_many_does_nothing() {
        let rich = parse_markup("a[color=#f00]b[wave]c[/wave]d[/][/]e");
        let text = RichText::parse(&rich);
        let styles = Vec::from_iter((0..5).map(|at| text.style_at(at)).map(|it| (it.color.is_some(), it.waves)));
        assert_eq!(styles, [(false, false), (true, false), (true, true), (true, false), (false, false)]);
    }

    #[test]
    fn a_typewriter_counts_what_a_reader_sees() {
        let rich = parse_markup("e\u{301}[wave][icon=x]한[/wave]z");
        assert_eq!(letter_count(&rich), 4);
        for count in 0..6 {
            let typed = typewriter(&rich, count);
            let text = RichText::parse(&typed);
            let shown = text.letters.grapheme_indices(true).filter(|&(at, _)| !text.style_at(at).is_hidden);
            assert_eq!((shown.count(), &text.letters), (count.min(4), &RichText::parse(&rich).letters));
        }
    }

    #[test]
    fn a_style_goes_on_to_the_next_page() {
        let pages = pages(&parse_markup("a[wave]b\nc[/wave]\nd"), 1);
        assert_eq!(Vec::from_iter(pages.iter().map(|it| RichText::parse(it).style_at(0).waves)), [false, true, false]);
    }
}
