//! A function's source with all but its statements left out. A save keeps one to find a wait again after an edit.
//!
//! Wait maps are stored for ever, so the way in which a line is written must not change. They are also read from
//! untrusted files, so nothing here relies on depths, texts or sites making sense.

mod align;
mod counterpart;
mod reads;
mod sides;

use runewheel_vm::Span;
use serde::{Deserialize, Serialize};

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

    /// The closures of one declaration, each with its number and its text, as if each were a statement that waits.
    pub fn of_closures(mut closures: Vec<(u32, &str)>) -> Self {
        closures.sort_unstable();
        let mut sites = vec![u32::MAX; closures.last().map_or(0, |&(number, _)| number as usize)];
        (0..).zip(&closures).for_each(|(line, &(number, _))| sites[number as usize - 1] = line);
        Self { lines: closures.iter().map(|&(_, text)| Line(0, text.into())).collect(), sites }
    }

    /// The text of each closure of a [list](Self::of_closures) by its number, or an empty one where there is none.
    pub fn closure_texts(&self) -> Vec<String> {
        (0..self.sites()).map(|site| self.line_of(site).map_or("", |line| self.lines[line].text()).into()).collect()
    }

    /// The closures of `new` that have the very text of the one at `site`, whatever they are given to.
    pub fn twins(&self, site: usize, new: &Self) -> Vec<usize> {
        let Some(line) = self.line_of(site).map(|line| &self.lines[line]) else { return Vec::new() };
        let is_twin = |other: usize| new.lines[other].words().skip(1).eq(line.words().skip(1));
        (0..new.sites()).filter(|&other| new.line_of(other).is_some_and(is_twin)).collect()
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

/// The line of the closure that takes up `tokens` from `start` on. It is written as a call of what the closure is given
/// to, as in `tween ( | t | fade = t )`, so that an edit to its body counts as one to a wait's arguments does.
pub(crate) fn closure_text(tokens: &[Token<'_>], start: usize) -> String {
    const FURTHEST: usize = 400;
    let symbol = |at: usize| if tokens[at].kind == Kind::Symbol { tokens[at].text } else { "" };
    let mut depth = 0;
    let mark = (start.saturating_sub(FURTHEST).max(1)..start).rev().find(|&at| {
        let is_outside = depth == 0;
        match symbol(at) {
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" if !is_outside => depth -= 1,
            "(" | "{" => return true,
            "=" | ":" => return is_outside && (at + 1 == start || symbol(at + 1) == "["),
            _ => {}
        }
        false
    });
    let taker = mark.filter(|&at| symbol(at) != "{" && tokens[at - 1].kind == Kind::Name);
    format!("{} ( {} )", taker.map_or("_".into(), |at| text_of(&tokens[at - 1..at])), text_of(&tokens[start..]))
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
