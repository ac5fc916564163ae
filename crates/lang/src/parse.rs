//! Tokens to syntax trees, by recursive descent. After an error it skips to the next statement or declaration.

mod expressions;
mod foreign;
mod items;
mod literals;
mod patterns;
mod renames;
mod statements;
mod types;

use std::ops::Range;

use runewheel_vm::{FileId, Span};

use crate::ast::{Block, Former, Name, Scripts};
use crate::habits::help_for;
use crate::lex::{Kind, Token, lex};
use crate::{Diagnostic, Diagnostics, Reported, Sources};

/// How deep a syntax tree may be. Every pass recurses over it, and fits a stack of 2 MB even when not optimised.
const MAX_DEPTH: u32 = 230;
/// What nesting adds to the depth. A link of a chain such as `a + b + c` takes less stack, and adds 1.
const LEVEL: u32 = 2;

type Parsed<T> = Result<T, Reported>;

/// What surrounds an expression.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// A statement, in which the end of the line ends the expression.
    Statement,
    /// Brackets, in which the expression can go on over lines.
    Brackets,
    /// A condition, after which a `{` opens a block.
    Condition,
}

/// What has gone wrong in the current declaration.
#[derive(Default)]
struct Trouble {
    /// Whether there has been an error since the start of the declaration, or of the last function in it.
    is_broken: bool,
    is_too_deep: bool,
    /// The first `{` whose `}` is indented less than it should be, and that `}`.
    misaligned: Option<(Span, Span)>,
}

/// Where a line would start if each statement, each arm and each block's closing brace started one.
#[derive(Clone, Copy)]
pub(crate) struct Break {
    pub(crate) token: usize,
    pub(crate) nesting: u32,
}

/// How a token stands to its neighbours, where its text does not tell.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Spacing {
    #[default]
    Usual,
    /// The token belongs to the next: a sign, the first bar of a closure, or the brace that opens a map or a set.
    Opening,
    /// The token belongs to the one before: it closes a closure's parameters, type arguments, a map or a set.
    Closing,
    /// The token opens type arguments.
    Angle,
    /// The token is the `||` of a closure.
    Bars,
    /// The token is the brace that opens the body of what stands before it.
    Body,
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    /// The first token of the current statement or declaration.
    start: usize,
    place: Place,
    /// The depth of the innermost construct that is open.
    depth: u32,
    /// The depth of the open construct's deepest part. In `a + b + c` it grows, as each operator takes `a` deeper.
    reach: u32,
    trouble: Trouble,
    /// Whether a declaration that has an error is kept, with all of it that can be read.
    is_tolerant: bool,
    /// Whether the bodies of functions are passed over.
    skips_bodies: bool,
    /// How many blocks and arms are open.
    nesting: u32,
    breaks: Vec<Break>,
    /// The spacing of each token, if that is asked for.
    spacings: Vec<Spacing>,
    /// Each `was` of a local so far in the current function. `rename_tokens` has the tokens of all of those.
    former_locals: Vec<(Name, Former)>,
    rename_tokens: Vec<Range<usize>>,
    /// How many lambdas the current declaration has had.
    lambdas: u32,
    errors: &'a mut Diagnostics,
}

pub(crate) fn parse_all<'a>(
    sources: &Sources,
    files: impl Iterator<Item = &'a FileId>,
    errors: &mut Diagnostics,
) -> Scripts {
    let mut scripts = Scripts::default();
    files.for_each(|&file| Parser::new(Span::start_of(file), sources.text(file), errors).items(&mut scripts));
    scripts
}

/// Parses files that are being typed. With a `focus`, only that file's functions have bodies.
///
/// Without `errors`, as much of each declaration is kept as can be read.
pub(crate) fn parse_for_editor<'a>(
    sources: &Sources,
    files: impl Iterator<Item = &'a FileId>,
    focus: Option<FileId>,
    errors: Option<&mut Diagnostics>,
) -> Scripts {
    let (mut scripts, is_tolerant, ignored) = (Scripts::default(), errors.is_none(), &mut Diagnostics::ignored());
    let errors = errors.unwrap_or(ignored);
    for &file in files {
        let skips_bodies = focus.is_some_and(|it| it != file);
        Parser { is_tolerant, skips_bodies, ..Parser::new(Span::start_of(file), sources.text(file), errors) }
            .items(&mut scripts);
    }
    scripts
}

/// Parses a file that is one block.
pub(crate) fn parse_block(file: FileId, text: &str, errors: &mut Diagnostics) -> Option<Block> {
    let mut parser = Parser::new(Span::start_of(file), text, errors);
    let block = parser.block().ok()?;
    if parser.peek().kind != Kind::End {
        parser.error(Diagnostic::new(block.end, "this `}` closes nothing"));
    }
    Some(block)
}

/// The tokens of a block that starts at `start`, and how they fall into lines. A local's `was` is left out.
pub(crate) fn split_lines<'a>(start: Span, text: &'a str, errors: &'a mut Diagnostics) -> (Vec<Token<'a>>, Vec<Break>) {
    let mut parser = Parser::new(start, text, errors);
    _ = parser.block();
    let Parser { mut tokens, mut breaks, rename_tokens, .. } = parser;
    let mut is_kept = vec![true; tokens.len()];
    rename_tokens.into_iter().for_each(|range| is_kept[range].fill(false));
    let positions =
        Vec::from_iter(is_kept.iter().scan(0, |at, &it| Some(std::mem::replace(at, *at + usize::from(it)))));
    breaks.iter_mut().for_each(|it| it.token = positions[it.token]);
    let mut is_kept = is_kept.into_iter();
    tokens.retain(|_| is_kept.next() == Some(true));
    (tokens, breaks)
}

/// The tokens of a file that has no syntax error, with the spacing of each, and those at which its statements start.
pub(crate) fn read_layout<'a>(
    text: &'a str,
    errors: &mut Diagnostics,
) -> Option<(Vec<Token<'a>>, Vec<Spacing>, Vec<usize>)> {
    let start = Span::start_of(FileId(0));
    let mut parser = Parser::new(start, text, errors);
    parser.spacings = vec![Spacing::Usual; parser.tokens.len()];
    parser.items(&mut Scripts::default());
    let Parser { spacings, breaks, .. } = parser;
    // The parser has cut the tokens that close type arguments.
    errors.is_empty().then(|| (lex(start, text), spacings, breaks.iter().map(|it| it.token).collect()))
}

pub(crate) fn name_of(Token { text, span, .. }: Token<'_>) -> Name {
    // Systems differ in how they store an accent or a Hangul syllable.
    Name { text: crate::composed(text).into(), span }
}

impl<'a> Parser<'a> {
    fn new(start: Span, text: &'a str, errors: &'a mut Diagnostics) -> Self {
        Self {
            tokens: lex(start, text),
            at: 0,
            start: 0,
            place: Place::Statement,
            depth: 0,
            reach: 0,
            trouble: Trouble::default(),
            is_tolerant: false,
            skips_bodies: false,
            nesting: 0,
            breaks: Vec::new(),
            spacings: Vec::new(),
            former_locals: Vec::new(),
            rename_tokens: Vec::new(),
            lambdas: 0,
            errors,
        }
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    /// Notes the spacing of the token that was last taken.
    fn space(&mut self, spacing: Spacing) {
        self.spacings.get_mut(self.at - 1).into_iter().for_each(|it| *it = spacing);
    }

    /// The span from `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    /// Whether the next token is this keyword, punctuation or word.
    fn is(&self, text: &str) -> bool {
        let token = &self.tokens[self.at];
        token.text == text && matches!(token.kind, Kind::Symbol | Kind::Name)
    }

    fn is_on_line(&self, text: &str) -> bool {
        self.is(text) && !self.peek().starts_line
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"), None)) }
    }

    fn error(&mut self, error: Diagnostic) -> Reported {
        self.trouble.is_broken = true;
        self.errors.push(error)
    }

    /// Reports that the next token is not `expected`. The help for a habit from another language beats `help`.
    fn unexpected(&mut self, expected: &str, help: Option<&str>) -> Reported {
        let token = self.peek();
        let found = match token.kind {
            _ if let Some(error) = self.foreign_statement() => return self.error(error),
            Kind::Mistake(&(message, help)) => return self.error(Diagnostic::new(token.span, message).help(help)),
            Kind::End => "the end of the file".into(),
            // What is missing is missing from the line before, and the next is probably right.
            _ if token.starts_line && self.at > self.start && help_for(token.text).is_none() => {
                let last = self.tokens[self.at - 1].span;
                let span = Span { column: last.column + last.len, len: 0, ..last };
                let error = Diagnostic::new(span, format!("expected {expected}, found the end of the line"));
                return self.error(error.or_help(help));
            }
            Kind::Quote => "a string".into(),
            _ => format!("`{}`", token.text),
        };
        let error = Diagnostic::new(token.span, format!("expected {expected}, found {found}"));
        self.error(error.or_help(self.foreign_construct(expected)).or_help(help_for(token.text)).or_help(help))
    }

    fn name(&mut self, expected: &str) -> Parsed<Name> {
        let token = self.peek();
        if token.kind != Kind::Name {
            let help = token.is_keyword() && !token.starts_line;
            return Err(self.unexpected(expected, help.then_some("that is a keyword; choose another name")));
        }
        Ok(name_of(self.next()))
    }

    /// Adds to the depth of the tree that has been parsed so far, and fails if that is too deep.
    fn deepen(&mut self, by: u32) -> Parsed<()> {
        self.reach += by;
        if self.reach <= MAX_DEPTH {
            return Ok(());
        } else if std::mem::replace(&mut self.trouble.is_too_deep, true) {
            self.trouble.is_broken = true;
            return Err(Reported);
        }
        let error = Diagnostic::new(self.peek().span, "this is nested too deeply, or is too long a chain");
        Err(self.error(error.help("split it with `let` or into functions")))
    }

    /// Parses a construct inside the current one. Every recursion passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.start;
        let depth = self.depth;
        let reach = self.reach;
        (self.depth, self.reach) = (depth + LEVEL, depth);
        let parsed = self.deepen(LEVEL).and_then(|()| parse(self));
        (self.start, self.depth) = (start, depth);
        self.reach = if parsed.is_ok() { reach.max(self.reach) } else { reach };
        parsed
    }

    fn break_before(&mut self, token: usize) {
        self.breaks.push(Break { token, nesting: self.nesting });
    }

    fn indented<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn within<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.place, place);
        let parsed = parse(self);
        self.place = outer;
        parsed
    }

    /// Items with commas between them, up to and including `close`. Within braces a line's end does for a comma.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.within(if close == "}" { Place::Statement } else { Place::Brackets }, |this| {
            let mut items = Vec::new();
            while !this.eat(close) {
                items.push(item(this)?);
                if !(this.eat(",") || this.is(close) || (close == "}" && this.peek().starts_line)) {
                    return Err(this.unexpected(&format!("`,` or `{close}`"), None));
                }
            }
            Ok(items)
        })
    }

    /// Checks that a statement or a declaration ends here.
    fn end_of_line(&mut self) -> Parsed<()> {
        if self.eat(";") || self.is("}") || self.peek().starts_line {
            return Ok(());
        }
        Err(self.unexpected("the end of the line", None))
    }

    /// Whether the next token can only be the start of a declaration, so that a brace before it must be missing.
    fn is_at_item(&self) -> bool {
        let (token, after) = (self.peek(), self.ahead(1));
        let is_named = matches!(after.kind, Kind::Name | Kind::Quote) && !after.starts_line;
        let is_item = ["fn", "struct", "enum", "component", "event", "test"].contains(&token.text) && is_named;
        token.kind == Kind::End || (is_item && token.span.column == 1)
    }

    /// Skips the statement or declaration that starts at `start`, in which an error was found at the next token.
    fn recover(&mut self, start: usize) {
        let error = self.at.max(start + 1);
        let indent = self.tokens[start].span.column;
        let mut braces = 0u32;
        self.at = start;
        loop {
            let token = self.peek();
            let goes_on = token.span.column > indent || matches!(token.text, ")" | "]" | "else" | "end" | "{");
            let is_next = braces == 0 && (self.is("}") || (token.starts_line && !goes_on));
            if token.kind == Kind::End || (self.at >= error && (is_next || self.is_at_item())) {
                return;
            }
            braces = (braces + u32::from(self.is("{"))).saturating_sub(self.is("}").into());
            self.next();
        }
    }
}
