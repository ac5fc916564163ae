//! Tokens to syntax trees, by recursive descent. After an error it skips to the next statement or declaration.

mod expressions;
mod items;
mod literals;
mod statements;

use runewheel_vm::{FileId, Span};
use unicode_normalization::UnicodeNormalization;

use crate::ast::{Item, Name};
use crate::habits::help_for;
use crate::lex::{Kind, Token, lex};
use crate::{Diagnostic, Diagnostics, Reported};

/// How deep source may be nested. Every later pass recurses over the tree, so this bounds their stacks too.
pub(crate) const MAX_NESTING: u32 = 250;

type Parsed<T> = Result<T, Reported>;

/// What surrounds an expression.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// A line's end ends it.
    Statement,
    /// It can go on over lines.
    Brackets,
    /// A `{` after it opens a block.
    Condition,
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    place: Place,
    depth: u32,
    /// Whether the function at hand has had an error.
    is_broken: bool,
    errors: &'a mut Diagnostics,
}

pub(crate) fn parse(file: FileId, text: &str, errors: &mut Diagnostics) -> Vec<Item> {
    Parser { tokens: lex(file, text), at: 0, place: Place::Statement, depth: 0, is_broken: false, errors }.items()
}

impl<'a> Parser<'a> {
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

    /// From `start` to the last token taken.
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
        self.is_broken = true;
        self.errors.push(error)
    }

    /// Reports that the next token is not `expected`. The help for a habit from another language beats `help`.
    fn unexpected(&mut self, expected: &str, help: Option<&str>) -> Reported {
        let (token, last) = (self.peek(), self.tokens[self.at.saturating_sub(1)]);
        let found = match token.kind {
            Kind::Mistake(&(message, help)) => return self.error(Diagnostic::new(token.span, message).help(help)),
            Kind::End => "the end of the file".into(),
            Kind::Quote => "a string".into(),
            _ => format!("`{}`", token.text),
        };
        // In `local x = 1`, the mistake shows one token after the habit.
        let earlier = help_for(last.text).filter(|_| last.kind == Kind::Name && last.starts_line && !token.starts_line);
        let (span, habit) = if earlier.is_some() { (last.span, earlier) } else { (token.span, help_for(token.text)) };
        let message = if earlier.is_some() {
            format!("Spell has no `{}`", last.text)
        } else {
            format!("expected {expected}, found {found}")
        };
        self.error(Diagnostic::new(span, message).or_help(habit).or_help(help))
    }

    fn name(&mut self, expected: &str) -> Parsed<Name> {
        let Token { kind, text, span, .. } = self.peek();
        if kind != Kind::Name {
            let is_keyword = kind == Kind::Symbol && text.starts_with(char::is_alphabetic);
            return Err(self.unexpected(expected, is_keyword.then_some("that is a keyword; choose another name")));
        }
        self.next();
        // Systems differ in how they store an accent or a Hangul syllable.
        Ok(Name { text: if text.is_ascii() { text.into() } else { text.nfc().collect() }, span })
    }

    /// Goes one level deeper. [`within`](Self::within) comes back up.
    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        let error = Diagnostic::new(self.peek().span, format!("this is nested more than {MAX_NESTING} deep"));
        Err(self.error(error.help("split it with `let` or into functions")))
    }

    fn within<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = (std::mem::replace(&mut self.place, place), self.depth);
        let parsed = self.descend().and_then(|()| parse(self));
        (self.place, self.depth) = outer;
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
        let (error, indent) = (self.at.max(start + 1), self.tokens[start].span.column);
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
