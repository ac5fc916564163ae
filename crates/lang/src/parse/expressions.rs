//! Operators, calls and the other expressions.

use super::{Parsed, Parser, Place, name_of};
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Operator};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn binary(&mut self, least: u8) -> Parsed<Expr> {
        self.nested(|this| {
            let (mut lhs, mut last) = (this.postfix()?, 0);
            while let Some((operator, power)) = this.operator().filter(|&(_, power)| power >= least) {
                if power == Operator::COMPARISON && last == power {
                    let error = Diagnostic::new(this.peek().span, "comparisons cannot be chained");
                    return Err(this.error(error.help("write `a < b and b < c`")));
                }
                this.next();
                this.deepen(1)?;
                let is_sum =
                    matches!(this.peek().kind, Kind::Int | Kind::Float) && ["+", "-"].contains(&this.ahead(1).text);
                if operator == Operator::Otherwise && is_sum {
                    let error = Diagnostic::new(this.ahead(1).span, "this is only worked out when there is no value");
                    return Err(this.error(error.help("say which is meant: `(a ?? 0) + 1` or `a ?? (0 + 1)`")));
                }
                let rhs = this.binary(power + u8::from(operator != Operator::Otherwise))?;
                let span = this.since(lhs.span);
                lhs = Expr { kind: ExprKind::Binary(Box::new(lhs), operator, Box::new(rhs)), span };
                last = power;
            }
            let (token, after) = (this.peek(), this.ahead(1));
            if least == 0 && token.starts_line && token.text == "-" && after.span.column > token.span.column + 1 {
                let error =
                    Diagnostic::new(token.span, "a line that starts with `-` does not go on from the one before");
                return Err(
                    this.error(error.help("to subtract, end that line with the `-`; to negate, leave out the space"))
                );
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

    pub(super) fn postfix(&mut self) -> Parsed<Expr> {
        let mut value = self.primary()?;
        while self.is(".") || self.is_on_line("(") || self.is_on_line("[") {
            self.deepen(1)?;
            let (start, inner) = (value.span, Box::new(value));
            let kind = match self.next().text {
                "(" => ExprKind::Call(inner, self.list(")", Self::expression)?),
                "[" => {
                    let index = self.within(Place::Brackets, Self::expression)?;
                    if !self.eat("]") {
                        let help = "take a part with `.slice(a..b)`, and a grid's cell with `[y][x]`";
                        return Err(self.unexpected("`]`", (self.is(":") || self.is(",")).then_some(help)));
                    }
                    ExprKind::Index(inner, Box::new(index))
                }
                _ => self.member(inner)?,
            };
            value = Expr { kind, span: self.since(start) };
        }
        Ok(value)
    }

    /// Parses the field or the method that follows a dot.
    fn member(&mut self, owner: Box<Expr>) -> Parsed<ExprKind> {
        let token = self.peek();
        if matches!(owner.kind, ExprKind::Int(_)) && (token.kind != Kind::Name || token.starts_line) {
            let error = Diagnostic::new(self.since(owner.span), "a float needs a digit after its point");
            return Err(self.error(error.help("write it like `1.0`")));
        }
        let name = if token.kind == Kind::Int { name_of(self.next()) } else { self.name("a field or a method")? };
        Ok(ExprKind::Member(owner, name))
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let (token, after) = (self.peek(), self.ahead(1));
        let kind = match token.kind {
            Kind::Int | Kind::Float => self.number("")?,
            Kind::Quote => self.string()?,
            Kind::Name if token.text == "fork" && after.kind == Kind::Name && !after.starts_line => {
                self.next();
                ExprKind::Fork(Box::new(self.nested(Self::postfix)?))
            }
            Kind::Name if token.text == "try" && after.kind == Kind::Name && !after.starts_line => {
                self.next();
                ExprKind::Try(Box::new(self.nested(Self::postfix)?))
            }
            Kind::Name if token.text == "f" && after.kind == Kind::Quote && !after.starts_line => {
                let error = Diagnostic::new(token.span, "a string has no prefix");
                return Err(self.error(error.help("every string can hold values: \"score: {score}\"")));
            }
            Kind::Name => self.name_or_record()?,
            _ if self.is("{") && !self.is_at_map() => ExprKind::Block(self.block()?),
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
            "-" => ExprKind::Negate(Box::new(self.nested(Self::postfix)?)),
            "not" => ExprKind::Not(Box::new(self.binary(Operator::COMPARISON)?)),
            "(" => <[Expr; 1]>::try_from(self.list(")", Self::expression)?)
                .map_or_else(ExprKind::Tuple, |[only]| only.kind),
            "[" => self.list_literal()?,
            "{" => ExprKind::Map(self.list("}", Self::entry)?),
            "|" => self.lambda()?,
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
                    "else" => Some("`else` follows the `}` of an `if`"),
                    _ if matches!(token.kind, Kind::Unhole | Kind::Format) => {
                        Some("name the value inside the braces, or write `{{}}` for braces that are text")
                    }
                    _ => None,
                };
                return Err(self.unexpected("a value", help));
            }
        })
    }

    /// Whether the `{` that is next opens a map, and not a block. Only a map has a `:` or a `,` at the start.
    pub(super) fn is_at_map(&self) -> bool {
        let mut open = 0;
        for (position, token) in self.tokens[self.at + 1..].iter().enumerate() {
            match if token.kind == Kind::Symbol { token.text } else { "" } {
                _ if open == 0 && position > 0 && token.starts_line => break,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" if open > 0 => open -= 1,
                _ if open > 0 => {}
                ":" | "," => return true,
                "}" => return position == 0,
                "let" | "var" | "for" | ";" => break,
                _ => {}
            }
        }
        false
    }

    fn entry(&mut self) -> Parsed<(Expr, Expr)> {
        let key = self.expression()?;
        if !self.eat(":") {
            return Err(self.unexpected("`:`", Some("a map is written `{key: value}`, and a list `[a, b]`")));
        }
        Ok((key, self.expression()?))
    }

    fn lambda(&mut self) -> Parsed<ExprKind> {
        let param = self.single_pattern()?;
        if !self.eat("|") {
            return Err(self.unexpected("`|`", Some("a lambda takes one element: `list.sort_by(|item| item.price)`")));
        }
        Ok(ExprKind::Lambda(Box::new(param), Box::new(self.expression()?)))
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
