//! Places as the protocol has them, with lines from 0 and columns in UTF-16, and as the compiler has them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use runewheel_lang::Sources;
use runewheel_vm::{FileId, Span};
use serde_json::{Value, json};
use url::Url;

pub(crate) fn path_of(uri: &Value) -> Option<PathBuf> {
    Url::parse(uri.as_str()?).ok()?.to_file_path().ok()
}

/// A file's address. The prelude and a program's declarations have none.
pub(crate) fn uri_of(path: impl AsRef<Path>) -> Option<String> {
    Url::from_file_path(path).ok().map(String::from)
}

/// A text with its lines ending as the compiler's do.
pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Where a position is in a text. One past the end of its line, or of the text, is at that end.
pub(crate) fn offset(text: &str, position: &Value) -> usize {
    let [line, mut units] = ["line", "character"].map(|it| position[it].as_u64().unwrap_or(0) as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let rest = text[start..].split('\n').next().unwrap_or_default();
    let is_reached = |(_, it): &(usize, char)| units.checked_sub(it.len_utf16()).map(|left| units = left).is_none();
    start + rest.char_indices().find(is_reached).map_or(rest.len(), |(at, _)| at)
}

/// The position of an offset in a text.
pub(crate) fn position(text: &str, offset: usize) -> Value {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    json!({ "line": text[..start].matches('\n').count(), "character": text[start..offset].encode_utf16().count() })
}

pub(crate) fn range_of_bytes(text: &str, bytes: Range<usize>) -> Value {
    json!({ "start": position(text, bytes.start), "end": position(text, bytes.end) })
}

/// The range from the start of `first` to the end of `last`.
pub(crate) fn range_between(sources: &Sources, first: Span, last: Span) -> Value {
    let position = |Span { file, line, .. }: Span, column| {
        let before = &sources.text(file)[sources.offset(file, line, 1)..sources.offset(file, line, column)];
        json!({ "line": line.saturating_sub(1), "character": before.encode_utf16().count() })
    };
    json!({ "start": position(first, first.column), "end": position(last, last.column + last.len) })
}

pub(crate) fn range(sources: &Sources, span: Span) -> Value {
    range_between(sources, span, span)
}

pub(crate) fn location(sources: &Sources, span: Span) -> Option<Value> {
    Some(json!({ "uri": uri_of(sources.name(span.file))?, "range": range(sources, span) }))
}

pub(crate) fn file_at(sources: &Sources, path: &Path) -> Option<FileId> {
    sources.names().position(|name| Path::new(name) == path).map(FileId::at)
}

/// The text that a span covers.
pub(crate) fn text_of(sources: &Sources, span: Span) -> &str {
    &sources.text(span.file)[sources.bytes(span)]
}

/// A span without any quotes around it.
pub(crate) fn unquoted(sources: &Sources, span: Span) -> Span {
    let text = text_of(sources, span);
    let is_quoted = span.len >= 2 && ['"', '\''].iter().any(|&quote| text.starts_with(quote) && text.ends_with(quote));
    if is_quoted { Span { column: span.column + 1, len: span.len - 2, ..span } } else { span }
}

/// Each place in a text at which a word stands, and not as a part of a longer one. Case does not count.
pub(crate) fn find_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_of_word = |it: char| it.is_alphanumeric() || it == '_';
    let starts = text
        .char_indices()
        .map(|(at, _)| at..at + word.len())
        .filter(move |it| !text[..it.start].ends_with(is_of_word));
    starts.filter(move |it| {
        text.get(it.clone())
            .is_some_and(|own| own.eq_ignore_ascii_case(word) && !text[it.end..].starts_with(is_of_word))
    })
}

/// Each place within a span at which a word stands.
pub(crate) fn words_in(sources: &Sources, span: Span, word: &str) -> Vec<Span> {
    let start = sources.bytes(span).start;
    find_word(text_of(sources, span), word)
        .map(|it| sources.span(span.file, start + it.start..start + it.end))
        .collect()
}
