//! A function's source with all but its statements left out. A save keeps one to find a wait again after an edit.
//!
//! Wait maps are stored for ever, so the way in which a line is written must not change. They are also read from
//! untrusted files, so nothing here relies on depths, texts or sites making sense.

mod align;
mod closures;
mod counterpart;
mod reads;
mod sides;

use runewheel_vm::Span;
use serde::{Deserialize, Serialize};

pub(crate) use self::closures::closure_text;
use crate::Diagnostics;
use crate::lex::{Kind, Token};
use crate::parse::{name_of, split_lines};

/// A function's statements, and which of them wait. Comments, spacing and the function's place do not change it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaitMap {
    lines: Vec<Line>,
    /// The line of each wait site.
    sites: Vec<u32>,
}

/// A line of a wait map: how many blocks and arms are around it in its function, and its tokens separated by spaces.
///
/// A statement's line ends where its first block opens. What follows that block, as in `} else`, is a line of its own.
/// Commas and semicolons are left out, and each word of a string's text starts with `'`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Line(u32, String);

impl WaitMap {
    /// The wait map of a function with these wait `sites`. `body` is its block's place and text.
    pub(crate) fn new(body: Option<(Span, &str)>, sites: &[Span]) -> Self {
        let mut errors = Diagnostics::default();
        let (tokens, breaks) = body.map(|(start, text)| split_lines(start, text, &mut errors)).unwrap_or_default();
        let (mut lines, mut starts) = (Vec::new(), Vec::new());
        // The last break is before the body's own closing brace.
        for [start, end] in breaks.array_windows() {
            let text = text_of(&tokens[start.token..end.token.max(start.token)]);
            if text != "}" {
                lines.push(Line(start.nesting.saturating_sub(1), text));
                starts.push(tokens[start.token].span);
            }
        }
        let line_of = |site: &Span| starts.partition_point(|it| (it.line, it.column) <= (site.line, site.column));
        Self { sites: sites.iter().map(|site| line_of(site).saturating_sub(1) as u32).collect(), lines }
    }

    /// This wait map with some of its words replaced. A word of a string's text starts with `'`.
    pub fn reworded<'a>(&self, reword: impl Fn(&str) -> Option<&'a str>) -> Self {
        let line =
            |line: &Line| Line(line.0, Vec::from_iter(line.words().map(|it| reword(it).unwrap_or(it))).join(" "));
        Self { lines: self.lines.iter().map(line).collect(), sites: self.sites.clone() }
    }

    /// Each statement, indented by two spaces for each block that it is in.
    pub fn statements(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|line| "  ".repeat(line.depth() as usize) + line.text())
    }

    /// The position among the statements of each wait site.
    pub fn site_statements(&self) -> &[u32] {
        &self.sites
    }

    /// The wait map that gave these [statements](Self::statements) and [sites](Self::site_statements).
    pub fn from_statements(statements: &[String], sites: Vec<u32>) -> Self {
        let line = |text: &String| Line(((text.len() - text.trim_start().len()) / 2) as u32, text.trim_start().into());
        Self { lines: statements.iter().map(line).collect(), sites }
    }

    /// How many wait sites the function has.
    pub fn sites(&self) -> usize {
        self.sites.len()
    }

    fn line_of(&self, site: usize) -> Option<usize> {
        Some(*self.sites.get(site)? as usize).filter(|&line| line < self.lines.len())
    }

    /// For each line, the one whose block it is in.
    fn parents(&self) -> Vec<Option<usize>> {
        let mut open = Vec::<usize>::new();
        let parent = |(at, line): (usize, &Line)| {
            while open.pop_if(|last| self.lines[*last].depth() >= line.depth()).is_some() {}
            let parent = open.last().copied();
            open.push(at);
            parent
        };
        self.lines.iter().enumerate().map(parent).collect()
    }
}

impl Line {
    fn depth(&self) -> u32 {
        self.0
    }

    fn text(&self) -> &str {
        &self.1
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.1.split(' ')
    }

    /// Whether the line continues the statement of an earlier line.
    fn continues(&self) -> bool {
        self.1.starts_with('}')
    }
}

fn text_of(tokens: &[Token<'_>]) -> String {
    let word = |token: &Token<'_>| match token.kind {
        Kind::Symbol if matches!(token.text, "," | ";") => None,
        Kind::Name => Some(name_of(*token).text),
        Kind::Text | Kind::Format => Some(format!("'{}", token.text.replace(' ', " '"))),
        Kind::LineEnd => Some("'\\n".into()),
        _ => Some(token.text.into()),
    };
    let mut words = Vec::from_iter(tokens.iter().filter_map(word));
    words.pop_if(|last| last == "{");
    words.join(" ")
}
