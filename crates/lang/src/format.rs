//! Lays out Spell source in the one style. It never changes a token, and only moves a line's end where that means nothing.
//!
//! The author says where a line ends, as in Go. The style settles indentation, spaces, braces, blank lines and comments.

use std::ops::Range;

use crate::Diagnostics;
use crate::lex::{Kind, Token, punctuation_len};
use crate::parse::{Spacing, read_layout};

const INDENT: &str = "    ";
/// The most by which two lines in a row differ in length, if their comments are lined up.
const MOST_PADDING: usize = 24;

/// The text of a script in the one style, or `None` if it has a syntax error. Its lines must end in `\n`.
pub fn format(text: &str) -> Option<String> {
    let errors = &mut Diagnostics::default();
    let (tokens, spacings, statements) = read_layout(text, errors)?;
    let formatted = Printer::default().print(&words(text, &tokens, &spacings));
    // Whatever the rules below may have missed, the parser must find the same tokens in the same statements.
    let is_same = read_layout(&formatted, errors).is_some_and(|(new, _, own)| {
        own == statements && new.iter().map(|it| it.text).eq(tokens.iter().map(|it| it.text))
    });
    Some(if is_same { formatted } else { text.into() })
}

/// A token or a whole string, with what stands before it. The last is empty.
struct Word<'a> {
    text: &'a str,
    is_symbol: bool,
    spacing: Spacing,
    /// The comments since the word before, each with the number of lines that end just before it.
    comments: Vec<(usize, &'a str)>,
    /// How many lines end just before the word.
    line_ends: usize,
}

impl Word<'_> {
    fn is(&self, symbols: &[&str]) -> bool {
        self.is_symbol && symbols.contains(&self.text)
    }

    fn opens(&self) -> bool {
        self.is(&["(", "[", "{"])
    }

    fn closes(&self) -> bool {
        self.is(&[")", "]", "}"])
    }

    /// Whether the word stands between two parts of one statement or item, so that a line's end beside it continues that.
    fn is_infix(&self) -> bool {
        let is_operator =
            self.is(&["and", "or", "in"]) || (self.is_symbol && !self.text.starts_with(char::is_alphabetic));
        is_operator && !self.opens() && !self.closes() && !self.is(&[",", ";", "?"]) && self.spacing == Spacing::Usual
    }

    fn spans_lines(&self) -> bool {
        self.line_ends > 0 || self.comments.iter().any(|&(line_ends, text)| line_ends > 0 || text.contains('\n'))
    }
}

fn words<'a>(text: &'a str, tokens: &[Token<'a>], spacings: &[Spacing]) -> Vec<Word<'a>> {
    let bytes = |token: &Token<'_>| -> Range<usize> {
        let start =
            if token.kind == Kind::End { text.len() } else { token.text.as_ptr().addr() - text.as_ptr().addr() };
        start..start + token.text.len()
    };
    let (mut words, mut end, mut start, mut strings) = (Vec::new(), 0, 0, 0);
    for (token, &spacing) in tokens.iter().zip(spacings) {
        start = if strings == 0 { bytes(token).start } else { start };
        strings = strings + usize::from(token.kind == Kind::Quote) - usize::from(token.kind == Kind::Unquote);
        if strings == 0 {
            let (comments, line_ends) = comments(&text[end..start]);
            end = bytes(token).end;
            words.push(Word {
                text: &text[start..end],
                is_symbol: token.kind == Kind::Symbol,
                spacing,
                comments,
                line_ends,
            });
        }
    }
    place_braces(&mut words);
    words
}

/// The comments in the space between two tokens, and how many lines end after the last.
fn comments(mut space: &str) -> (Vec<(usize, &str)>, usize) {
    let mut comments = Vec::new();
    loop {
        let rest = space.trim_start();
        let line_ends = space[..space.len() - rest.len()].matches('\n').count();
        let len = match rest.strip_prefix("/*") {
            _ if rest.is_empty() => return (comments, line_ends),
            Some(inside) => inside.find("*/").map_or(rest.len(), |at| at + 4),
            None => rest.find('\n').unwrap_or(rest.len()),
        };
        comments.push((line_ends, rest[..len].trim_end()));
        space = &rest[len..];
    }
}

/// Keeps `{` and `else` on the line before, and gives the braces around several lines their own.
fn place_braces(words: &mut [Word<'_>]) {
    // Each open bracket, and whether a line has ended since.
    let mut open = Vec::<(usize, bool)>::new();
    for at in 1..words.len() {
        let is_empty = words[at - 1].opens() && words[at].closes();
        let follows = words[at].spacing == Spacing::Body || words[at].is(&["else"]);
        if (is_empty || follows || words[at].is(&[","])) && words[at].comments.is_empty() {
            words[at].line_ends = 0;
        }
        open.last_mut().into_iter().for_each(|it| it.1 |= words[at].spans_lines());
        if words[at].opens() {
            open.push((at, false));
        } else if words[at].closes()
            && let Some((start, true)) = open.pop()
        {
            open.last_mut().into_iter().for_each(|it| it.1 = true);
            for word in [start + 1, at].into_iter().filter(|_| words[start].is(&["{"])).collect::<Vec<_>>() {
                let starts_line = words[word].comments.iter().any(|it| it.0 > 0) && word != at;
                words[word].line_ends = words[word].line_ends.max((!starts_line).into());
            }
        }
    }
}

fn has_space_between(before: &Word<'_>, after: &Word<'_>) -> bool {
    let is_value = (!before.is_symbol && before.text != "was")
        || before.is(&[")", "]", "fn"])
        || before.spacing == Spacing::Closing;
    let is_tight = before.is(&["(", "[", ".", "?.", "..", "..=", "@"])
        || after.is(&[")", "]", ",", ";", ":", ".", "?.", "?", "..", "..=", "@"])
        || matches!(before.spacing, Spacing::Opening | Spacing::Angle)
        || matches!(after.spacing, Spacing::Closing | Spacing::Angle)
        || (after.is(&["(", "["]) && is_value && !before.is(&["|"]))
        || (before.is(&["{"]) && after.is(&["}"]));
    let would_join =
        before.is_symbol && punctuation_len([before.text, after.text].concat().as_bytes()) > Some(before.text.len());
    !is_tight || would_join
}

/// A line of the result.
#[derive(Default)]
struct Line {
    code: String,
    /// A `//` comment after code.
    comment: Option<String>,
}

#[derive(Default)]
struct Printer {
    lines: Vec<Line>,
    /// For each open bracket, the indentation of the line that closes it, and that of its statement.
    open: Vec<[usize; 2]>,
    /// The indentation that a bracket which is opened now is closed at.
    indent: usize,
    /// The indentation of the first line of the present statement or item.
    statement_indent: usize,
}

impl Printer {
    fn print(mut self, words: &[Word<'_>]) -> String {
        for (at, word) in words.iter().enumerate() {
            let before = at.checked_sub(1).map(|at| &words[at]);
            let inside = self.open.last().map_or(0, |it| it[0] + 1);
            let is_continued = !word.closes()
                && before.is_some_and(|it| !it.opens() && (word.is_infix() || it.is_infix() || it.is(&["|"])));
            let indent = inside + usize::from(is_continued);
            // No blank line starts or ends a file, or what is in brackets.
            let mut may_be_blank = before.is_some_and(|it| !it.opens());
            for &(line_ends, comment) in &word.comments {
                self.comment(comment, line_ends, indent, may_be_blank);
                may_be_blank |= line_ends > 0 || before.is_none();
            }
            let closed = self.open.pop_if(|_| word.closes());
            let is_spaced = match word.comments[..] {
                [] => before.is_some_and(|it| has_space_between(it, word)),
                _ => !word.is(&[")", "]", ",", ";"]),
            };
            if word.text.is_empty() {
                break;
            } else if word.line_ends > 0 || self.lines.is_empty() {
                (self.indent, self.statement_indent) = (closed.map_or(indent, |it| it[0]), inside);
                self.start_line(self.indent, word.line_ends > 1 && may_be_blank && closed.is_none());
            } else if is_spaced {
                self.line().code.push(' ');
            }
            self.line().code += word.text;
            closed.into_iter().for_each(|it| [self.indent, self.statement_indent] = it);
            if word.is(&["if", "match", "while", "for", "loop"]) && before.is_some_and(|it| !it.is(&["else"])) {
                self.statement_indent = self.indent;
            } else if word.opens() {
                // The body of an `if` lines up with that, however many lines its condition takes.
                let is_body = word.spacing == Spacing::Body && before.is_some_and(|it| !it.is(&["|", "||"]));
                let indent = if is_body && !self.is_in_chain() { self.statement_indent } else { self.indent };
                self.open.push([indent, self.statement_indent]);
            }
        }
        self.finish()
    }

    fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line has been started")
    }

    fn is_in_chain(&mut self) -> bool {
        self.line().code.trim_start().starts_with(['.', '?'])
    }

    fn start_line(&mut self, indent: usize, is_after_blank: bool) {
        self.lines.extend(is_after_blank.then(Line::default));
        self.lines.push(Line { code: INDENT.repeat(indent), comment: None });
    }

    fn comment(&mut self, text: &str, line_ends: usize, indent: usize, may_be_blank: bool) {
        if line_ends > 0 || self.lines.is_empty() {
            self.start_line(indent, line_ends > 1 && may_be_blank);
            (self.indent, self.statement_indent) = (indent, indent);
            // The stars down the side of a comment stay under its first.
            let starred = |line: &str| {
                line.trim_start().starts_with('*').then(|| format!("{} {}", INDENT.repeat(indent), line.trim_start()))
            };
            self.line().code +=
                &Vec::from_iter(text.split('\n').map(|line| starred(line).unwrap_or(line.into()))).join("\n");
        } else if text.starts_with("//") {
            self.line().comment = Some(text.into());
        } else {
            let code = &mut self.line().code;
            *code += &format!("{}{text}", if code.ends_with(['(', '[']) { "" } else { " " });
        }
    }

    /// Joins the lines. The comments at the ends of lines in a row are lined up, unless those differ much in length.
    fn finish(self) -> String {
        let width = |line: &Line| line.code.rsplit('\n').next().unwrap_or_default().chars().count();
        let mut text = String::new();
        for run in self
            .lines
            .chunk_by(|a, b| a.comment.is_some() && b.comment.is_some() && width(a).abs_diff(width(b)) <= MOST_PADDING)
        {
            let column = run.iter().map(width).max().unwrap_or(0) + 1;
            for line in run {
                text += &line.code;
                text.extend(line.comment.iter().map(|comment| " ".repeat(column - width(line)) + comment));
                text.push('\n');
            }
        }
        text
    }
}
