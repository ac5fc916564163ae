//! Patterns, as they follow `let` and `for` and start the arms of a `match`.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{ExprKind, Pattern, PatternKind};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.nested(Self::single_pattern)?;
        if !self.is("|") {
            return Ok(first);
        }
        let (start, mut choices) = (first.span, vec![first]);
        while self.eat("|") {
            choices.push(self.nested(Self::single_pattern)?);
        }
        Ok(Pattern { kind: PatternKind::Either(choices), span: self.since(start) })
    }

    pub(super) fn single_pattern(&mut self) -> Parsed<Pattern> {
        let token = self.peek();
        let kind = match token.kind {
            _ if self.eat("_") => PatternKind::Any,
            _ if self.eat("none") => PatternKind::None,
            _ if self.eat("(") => <[Pattern; 1]>::try_from(self.list(")", Self::pattern)?)
                .map_or_else(PatternKind::Tuple, |[only]| only.kind),
            Kind::Int | Kind::Float | Kind::Quote => self.literal_pattern()?,
            _ if matches!(token.text, "-" | "true" | "false") => self.literal_pattern()?,
            _ => {
                let first = self.name("a name or a pattern")?;
                let (owner, name) = if self.eat(".") { (Some(first), self.name("a variant")?) } else { (None, first) };
                match (owner, self.eat("(")) {
                    (None, false) => self.former_locals(&name).map(|()| PatternKind::Name(name))?,
                    (owner, false) => PatternKind::Variant(owner, name, Vec::new()),
                    (owner, true) => PatternKind::Variant(owner, name, self.list(")", Self::value_pattern)?),
                }
            }
        };
        Ok(Pattern { kind, span: self.since(token.span) })
    }

    /// The pattern for one of a variant's values, which may follow its name.
    fn value_pattern(&mut self) -> Parsed<Pattern> {
        let Some(name) = self.label() else { return self.pattern() };
        let (start, kind) = (name.span, PatternKind::Named(name, Box::new(self.pattern()?)));
        Ok(Pattern { kind, span: self.since(start) })
    }

    fn literal_pattern(&mut self) -> Parsed<PatternKind> {
        let first = self.primary()?;
        if !self.is("..") && !self.is("..=") {
            return Ok(PatternKind::Literal(first));
        }
        let excluded = self.next().text == "..";
        let last = self.primary()?;
        match (first.kind, last.kind) {
            (ExprKind::Int(first), ExprKind::Int(last)) if first < last || (first == last && !excluded) => {
                Ok(PatternKind::Range(first, last - i64::from(excluded)))
            }
            _ => Err(self.error(Diagnostic::new(
                self.since(first.span),
                "a range in a pattern goes up from one int to another",
            ))),
        }
    }
}
