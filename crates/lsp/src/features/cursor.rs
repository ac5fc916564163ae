//! What surrounds the cursor in a text that is half typed, and that text made whole enough for the checker.

use std::ops::Range;

use runewheel_lang::{CURSOR, Sources, syntax_errors};

use super::Question;
use crate::analysis::Analysis;

/// A bracket or a quote that is open at the cursor.
pub(super) struct Open {
    pub(super) symbol: char,
    pub(super) at: usize,
    /// Where each of the items in it starts.
    pub(super) items: Vec<usize>,
}

/// What is open at an offset, outermost first. It is `None` in a comment.
pub(super) fn open_at(text: &str, offset: usize, comment: &str) -> Option<Vec<Open>> {
    let (mut open, mut letters) = (Vec::<Open>::new(), text[..offset].char_indices());
    while let Some((at, letter)) = letters.next() {
        let (rest, is_in_string) = (&text[at..offset], open.last().is_some_and(|it| it.symbol == '"'));
        match letter {
            // A string of one line, and all in it, ends with that.
            '\n' => open.truncate(
                open.iter()
                    .position(|it| it.symbol == '"' && !text[it.at..].starts_with("\"\"\""))
                    .unwrap_or(open.len()),
            ),
            '\\' if is_in_string => _ = letters.next(),
            '{' if is_in_string && comment == "#" => {}
            '{' if is_in_string && rest.starts_with("{{") => _ = letters.next(),
            '"' if rest.starts_with("\"\"\"") => {
                letters.nth(1);
                if is_in_string { _ = open.pop() } else { open.push(Open { symbol: '"', at, items: Vec::new() }) }
            }
            '"' if is_in_string => _ = open.pop_if(|it| !text[it.at..].starts_with("\"\"\"")),
            '{' => open.push(Open { symbol: letter, at, items: vec![at + 1] }),
            _ if is_in_string => {}
            _ if rest.starts_with(comment) => _ = letters.find(|it| it.1 == '\n')?,
            '/' if rest.starts_with("/*") => _ = letters.nth(rest[..rest[2..].find("*/")? + 2].chars().count()),
            '(' | '[' | '"' => open.push(Open { symbol: letter, at, items: vec![at + 1] }),
            ')' | ']' | '}' => _ = open.pop(),
            ',' => open.last_mut().into_iter().for_each(|it| it.items.push(at + 1)),
            _ => {}
        }
    }
    Some(open)
}

fn is_of_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The name that an offset is in or just after. It may be empty.
pub(super) fn word_at(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end_matches(is_of_name).len()..text.len() - text[offset..].trim_start_matches(is_of_name).len()
}

/// The text of the string that the cursor is in, if it is in one. A string that is not closed ends at the cursor.
pub(super) fn string_at(text: &str, offset: usize, open: &[Open]) -> Option<Range<usize>> {
    let rest = text[offset..].split('\n').next().unwrap_or_default();
    let end = rest.find('"').filter(|_| rest.matches('"').count() % 2 == 1).unwrap_or(0);
    open.last().filter(|it| it.symbol == '"').map(|it| it.at + 1..offset + end)
}

/// The key of the text that the cursor is in, as in `tr("coins")`.
pub(super) fn text_key_at(text: &str, offset: usize) -> Option<Range<usize>> {
    first_argument_at(text, offset, "tr")
}

/// The string that the cursor is in, if that is the first argument of some function.
pub(super) fn first_argument_at(text: &str, offset: usize, function: &str) -> Option<Range<usize>> {
    let open = open_at(text, offset, "//")?;
    let [.., call, _] = &open[..] else { return None };
    string_at(text, offset, &open)
        .filter(|_| call.symbol == '(' && call.items.len() == 1 && &text[word_at(text, call.at)] == function)
}

/// A script with the cursor's mark in it. What is open on that line is closed, if that leaves fewer syntax errors.
fn mended(text: &str, offset: usize, open: &[Open]) -> String {
    let (before, after) = text.split_at(offset);
    let (line_start, line_end) = (before.rfind('\n').map_or(0, |at| at + 1), after.find('\n').unwrap_or(after.len()));
    let closer = |it: &Open| match it.symbol {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote => quote,
    };
    let closers =
        String::from_iter(open.iter().rev().take_while(|it| it.at >= line_start || it.symbol != '{').map(closer));
    let (rest, later) = after.split_at(line_end);
    let prefixes = (0..=closers.len().min(4)).map(|count| &closers[..count]);
    let fillers = prefixes.flat_map(|some| ["", " {}", " => 0", " = 0"].map(|filler| format!("{some}{filler}")));
    let endings = fillers
        .flat_map(|it| [format!("{it}{rest}"), format!("{rest}{it}")])
        .chain([closers.clone(), format!("{closers} {{}}")]);
    // Only the cursor's own declaration is tried, which reaches from a line that is not indented to the next such.
    let starts_item = |text: &str, at: &usize| text[*at..].starts_with(char::is_alphabetic);
    let outermost = open.first().map_or(offset, |it| it.at);
    let start =
        before[..outermost].rmatch_indices('\n').map(|it| it.0 + 1).find(|at| starts_item(before, at)).unwrap_or(0);
    let end = later.match_indices('\n').map(|it| it.0 + 1).find(|at| starts_item(later, at)).unwrap_or(later.len());
    let line = 1 + before[start..].matches('\n').count() as u32;
    let errors = |ending: &String| {
        let mut sources = Sources::default();
        let file = sources.add("", &[&before[start..], CURSOR, ending, &later[..end]].concat());
        // An error on the cursor's line loses its statement.
        syntax_errors(&sources, file)
            .iter()
            .map(|it| if it.span.is_some_and(|it| it.line == line) { 1000 } else { 1 })
            .sum::<usize>()
    };
    [before, CURSOR, &endings.min_by_key(errors).unwrap_or_default(), later].concat()
}

impl Question<'_> {
    /// What is open at the cursor, unless that is in a comment.
    pub(super) fn open(&self) -> Option<Vec<Open>> {
        open_at(&self.text, self.offset, if self.is_of_script() { "//" } else { "#" })
    }

    /// The analysis of the function or the breed file that the cursor is in, with the cursor's mark.
    pub(super) fn analysis_at_cursor(&self, open: &[Open]) -> Analysis {
        let (before, after) = self.text.split_at(self.offset);
        let text =
            if self.is_of_script() { mended(&self.text, self.offset, open) } else { [before, CURSOR, after].concat() };
        Analysis::around(&self.project, &self.with_text(&text), self.registry, (&self.path, self.offset))
    }
}
