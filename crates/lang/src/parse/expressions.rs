//! Operators, calls and the other expressions.

use super::{Parsed, Parser, Place};
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Name, Operator};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn binary(&mut self, least: u8) -> Parsed<Expr> {
        self.within(self.place, |this| {
            let (mut lhs, mut last) = (this.postfix()?, 0);
            while let Some((operator, power)) = this.operator().filter(|&(_, power)| power >= least) {
                if power == Operator::COMPARISON && last == power {
                    let error = Diagnostic::new(this.peek().span, "comparisons cannot be chained");
                    return Err(this.error(error.help("write `a < b and b < c`")));
                }
                this.next();
                // A chain makes the tree as deep as it is long.
                this.descend()?;
                let rhs = this.binary(power + u8::from(operator != Operator::Otherwise))?;
                let span = this.since(lhs.span);
                (lhs, last) = (Expr { kind: ExprKind::Binary(Box::new(lhs), operator, Box::new(rhs)), span }, power);
            }
            Ok(lhs)
        })
    }

    fn operator(&self) -> Option<(Operator, u8)> {
        let token = self.peek();
        // Any operator may start a line that continues the one before, but for `-`, which could start a new one.
        let starts_anew = token.starts_line && token.text == "-" && self.place == Place::Statement;
        let found = Operator::ALL.iter().find(|it| token.kind == Kind::Symbol && it.1 == token.text && !starts_anew);
        found.map(|&(operator, _, power)| (operator, power))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (mut value, depth) = (self.primary()?, self.depth);
        while self.is(".") || self.is_on_line("(") || self.is_on_line("[") {
            self.descend()?;
            let (start, inner) = (value.span, Box::new(value));
            let kind = match self.next().text {
                "(" => ExprKind::Call(inner, self.list(")", Self::expression)?),
                "[" => {
                    let index = self.within(Place::Brackets, Self::expression)?;
                    self.expect("]")?;
                    ExprKind::Index(inner, Box::new(index))
                }
                _ if self.peek().kind == Kind::Int => {
                    let position = self.next();
                    ExprKind::Member(inner, Name { text: position.text.into(), span: position.span })
                }
                _ if matches!(inner.kind, ExprKind::Int(_))
                    && (self.peek().kind != Kind::Name || self.peek().starts_line) =>
                {
                    return Err(self.error(
                        Diagnostic::new(self.since(start), "a float needs a digit after its point").help("write `1.0`"),
                    ));
                }
                _ => ExprKind::Member(inner, self.name("a field or a method")?),
            };
            value = Expr { kind, span: self.since(start) };
        }
        self.depth = depth;
        Ok(value)
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let (token, after) = (self.peek(), self.ahead(1));
        let kind = match token.kind {
            Kind::Int | Kind::Float => self.number("")?,
            Kind::Quote => self.string()?,
            Kind::Name if token.text == "fork" && after.kind == Kind::Name && !after.starts_line => {
                self.next();
                ExprKind::Fork(Box::new(self.within(self.place, Self::postfix)?))
            }
            Kind::Name => self.name_or_record()?,
            _ => self.after_symbol()?,
        };
        Ok(Expr { kind, span: self.since(token.span) })
    }

    fn name_or_record(&mut self) -> Parsed<ExprKind> {
        let name = self.name("a name")?;
        if self.place == Place::Condition || !self.is_on_line("{") {
            return Ok(ExprKind::Name(name));
        }
        self.next();
        let fields = self.list("}", |this| {
            let field = this.name("a field")?;
            if this.is("=") {
                return Err(this.unexpected("`:`", Some("a field is given as `name: value`")));
            }
            let same = || Expr { kind: ExprKind::Name(field.clone()), span: field.span };
            let value = if this.eat(":") { this.expression()? } else { same() };
            Ok((field, value))
        })?;
        Ok(ExprKind::Record(name, fields))
    }

    /// An expression that starts with a keyword or with punctuation.
    fn after_symbol(&mut self) -> Parsed<ExprKind> {
        let token = self.next();
        Ok(match if token.kind == Kind::Symbol { token.text } else { "" } {
            "true" | "false" => ExprKind::Bool(token.text == "true"),
            "none" => ExprKind::None,
            "-" if matches!(self.peek().kind, Kind::Int | Kind::Float) => self.number("-")?,
            "-" => ExprKind::Negate(Box::new(self.within(self.place, Self::postfix)?)),
            "not" => ExprKind::Not(Box::new(self.binary(Operator::COMPARISON)?)),
            "(" => <[Expr; 1]>::try_from(self.list(")", Self::expression)?)
                .map_or_else(ExprKind::Tuple, |[only]| only.kind),
            "[" => self.list_literal()?,
            "{" => ExprKind::Map(self.list("}", |this| {
                let key = this.expression()?;
                if !this.eat(":") {
                    return Err(this.unexpected("`:`", Some("a map is written `{key: value}`, and a list `[a, b]`")));
                }
                Ok((key, this.expression()?))
            })?),
            "|" => {
                let param = self.single_pattern()?;
                if !self.eat("|") {
                    return Err(
                        self.unexpected("`|`", Some("a lambda takes one element: `list.sort_by(|item| item.price)`"))
                    );
                }
                let span = self.peek().span;
                let body =
                    if self.is("{") { Expr { kind: ExprKind::Block(self.block()?), span } } else { self.expression()? };
                ExprKind::Lambda(Box::new(param), Box::new(body))
            }
            "let" if self.place == Place::Condition => {
                let pattern = self.pattern()?;
                self.expect("=")?;
                ExprKind::Is(Box::new(pattern), Box::new(self.binary(Operator::COMPARISON)?))
            }
            "if" => self.conditional()?,
            "match" => self.matching()?,
            "while" => self.while_loop()?,
            "loop" => ExprKind::Loop(None, self.block()?),
            "for" => self.for_loop()?,
            "break" => ExprKind::Break,
            "continue" => ExprKind::Continue,
            "return" if self.peek().starts_line || [";", "}", ",", ")"].iter().any(|end| self.is(end)) => {
                ExprKind::Return(None)
            }
            "return" => ExprKind::Return(Some(Box::new(self.expression()?))),
            other => {
                self.at -= usize::from(token.kind != Kind::End);
                let help = match other {
                    "." => Some("a float needs a digit before its point: `0.5`"),
                    "fn" => Some("declare the function outside, and give its name here"),
                    _ => (token.kind == Kind::Unhole)
                        .then_some("name the value inside the braces, or write `{{}}` for braces that are text"),
                };
                return Err(self.unexpected("a value", help));
            }
        })
    }

    fn list_literal(&mut self) -> Parsed<ExprKind> {
        if self.eat("]") {
            return Ok(ExprKind::List(Vec::new()));
        }
        let first = self.within(Place::Brackets, Self::expression)?;
        if self.eat(";") {
            let count = self.within(Place::Brackets, Self::expression)?;
            return self.expect("]").map(|()| ExprKind::Repeat(Box::new(first), Box::new(count)));
        } else if !self.eat(",") && !self.is("]") {
            return Err(self.unexpected("`,` or `]`", None));
        }
        Ok(ExprKind::List([first].into_iter().chain(self.list("]", Self::expression)?).collect()))
    }
}
