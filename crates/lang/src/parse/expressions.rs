//! Operators, calls and the other expressions.

use super::{Parsed, Parser, Place, Spacing, name_of};
use crate::Diagnostic;
use crate::ast::{BLOCK_ARGUMENT, Expr, ExprKind, Lambda, Name, Operator, Pattern, Statement, Type};
use crate::lex::Kind;
use crate::wait_map::closure_text;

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
                    let is_generic = operator == Operator::Gt && ["{", "(", "."].contains(&this.ahead(1).text);
                    let generic = "type arguments are inferred; if they cannot be, state the variable's type";
                    return Err(this.error(error.help(if is_generic { generic } else { "write `a < b and b < c`" })));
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
        let value = self.primary()?;
        self.suffixes(value)
    }

    /// Parses the members, calls and indices that follow a value.
    fn suffixes(&mut self, mut value: Expr) -> Parsed<Expr> {
        while self.is("?.") || self.is(".") || self.is_on_line("(") || self.is_on_line("[") {
            self.deepen(1)?;
            let (start, inner) = (value.span, Box::new(value));
            let kind = match self.next().text {
                "(" => {
                    let arguments = self.arguments(&inner)?;
                    ExprKind::Call(inner, arguments)
                }
                "?." => {
                    let member = self.member(Box::new(Expr { kind: ExprKind::Unwrapped, span: start }))?;
                    let rest = self.nested(|this| this.suffixes(Expr { kind: member, span: this.since(start) }))?;
                    ExprKind::Chain(inner, Box::new(rest))
                }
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

    /// `name:`, if that is next.
    pub(super) fn label(&mut self) -> Option<Name> {
        (self.peek().kind == Kind::Name && self.ahead(1).text == ":").then(|| (name_of(self.next()), self.next()).0)
    }

    /// Parses what follows the `(` of a call, with any block after its `)`.
    fn arguments(&mut self, callee: &Expr) -> Parsed<Vec<Expr>> {
        let mut arguments = self.list(")", Self::argument)?;
        // `elif (a) {` and `switch (a) {` are other languages' statements, and get their own errors.
        let is_foreign =
            || matches!(&callee.kind, ExprKind::Name(name) if crate::habits::help_for_keyword(&name.text).is_some());
        if self.place != Place::Condition && self.is_on_line("{") && !is_foreign() {
            let name = Name { text: BLOCK_ARGUMENT.into(), span: self.peek().span };
            let kind = ExprKind::Lambda(self.lambda(self.at, Vec::new(), None, Self::block_expression)?);
            let span = self.since(name.span);
            arguments.push(Expr { kind: ExprKind::Named(name, Box::new(Expr { kind, span })), span });
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Parsed<Expr> {
        let Some(name) = self.label() else { return self.expression() };
        let (start, kind) = (name.span, ExprKind::Named(name, Box::new(self.expression()?)));
        Ok(Expr { kind, span: self.since(start) })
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
            Kind::Name
                if token.text == "fork"
                    && after.text == "{"
                    && !after.starts_line
                    && self.place != Place::Condition =>
            {
                self.next();
                ExprKind::ForkBlock(self.lambda(self.at - 1, Vec::new(), None, Self::block_expression)?)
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
            _ if self.is("{") && !self.is_at_map() => {
                let (open, block) = (self.at, self.bare_block()?);
                // This may be a set of one.
                if let ([Statement::Expr(_)], Some(spacing)) = (&block.statements[..], self.spacings.get_mut(open)) {
                    *spacing = Spacing::Opening;
                    self.space(Spacing::Closing);
                }
                ExprKind::Braced(block)
            }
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
        match token.text {
            "-" | "|" | "{" => self.space(Spacing::Opening),
            "||" => self.space(Spacing::Bars),
            _ => {}
        }
        Ok(match if token.kind == Kind::Symbol { token.text } else { "" } {
            "true" | "false" => ExprKind::Bool(token.text == "true"),
            "none" => ExprKind::None,
            "-" if matches!(self.peek().kind, Kind::Int | Kind::Float) => self.number("-")?,
            "-" => ExprKind::Negate(Box::new(self.nested(Self::postfix)?)),
            "not" => ExprKind::Not(Box::new(self.binary(Operator::COMPARISON)?)),
            "(" => <[Expr; 1]>::try_from(self.list(")", Self::expression)?)
                .map_or_else(ExprKind::Tuple, |[only]| only.kind),
            "[" => self.list_literal()?,
            "{" => self.map_or_set()?,
            "|" | "||" => self.closure(token.text == "|")?,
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
            "break" | "continue" => {
                let label = (self.peek().kind == Kind::Name && !self.peek().starts_line).then(|| name_of(self.next()));
                if token.text == "break" { ExprKind::Break(label) } else { ExprKind::Continue(label) }
            }
            "return" if self.peek().starts_line || [";", "}", ",", ")"].iter().any(|end| self.is(end)) => {
                ExprKind::Return(None)
            }
            "return" => ExprKind::Return(Some(Box::new(self.expression()?))),
            other => {
                self.at -= usize::from(token.kind != Kind::End);
                let help = match other {
                    "." => Some("a float needs a digit before its point: `0.5`"),
                    "fn" => Some("a closure is written `|x| x + 1`"),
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

    /// Whether the `{` that is next opens a map or a set, and not a block. Only those have a `:` or a `,` at the start.
    pub(super) fn is_at_map(&self) -> bool {
        let mut open = 0;
        for (position, token) in self.tokens[self.at + 1..].iter().enumerate() {
            match if token.kind == Kind::Symbol { token.text } else { "" } {
                _ if open == 0 && position > 0 && token.starts_line => break,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" if open > 0 => open -= 1,
                _ if open > 0 => {}
                ":" | "," => return !["for", "while", "loop"].contains(&self.ahead(position + 2).text),
                "}" => return position == 0,
                "let" | "var" | "for" | "|" | ";" => break,
                _ => {}
            }
        }
        false
    }

    fn map_or_set(&mut self) -> Parsed<ExprKind> {
        let mut is_set = None;
        let entries = self.list("}", |this| {
            let key = this.expression()?;
            if *is_set.get_or_insert(!this.is(":")) {
                return Ok((key, None));
            } else if !this.eat(":") {
                return Err(this.unexpected("`:`", Some("a map is written `{key: value}`, and a list `[a, b]`")));
            }
            Ok((key, Some(this.expression()?)))
        })?;
        self.space(Spacing::Closing);
        Ok(match is_set {
            Some(true) => ExprKind::Set(entries.into_iter().map(|(member, _)| member).collect()),
            _ => ExprKind::Map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()),
        })
    }

    /// Parses what follows the `|` or the `||` that starts a lambda.
    fn closure(&mut self, has_params: bool) -> Parsed<ExprKind> {
        let start = self.at - 1;
        let param = |this: &mut Self| Ok((this.nested(Self::single_pattern)?, this.annotation()?));
        let params =
            if has_params { self.list("|", param).inspect(|_| self.space(Spacing::Closing))? } else { Vec::new() };
        let result = self.eat("->").then(|| self.ty()).transpose()?;
        let is_block = result.is_some() || (self.is("{") && (self.ahead(1).text == "}" || !self.is_at_map()));
        self.lambda(start, params, result, if is_block { Self::block_expression } else { Self::assignment })
            .map(ExprKind::Lambda)
    }

    /// Parses the `body` of a lambda whose first token is at `start`.
    fn lambda(
        &mut self,
        start: usize,
        params: Vec<(Pattern, Option<Type>)>,
        result: Option<Type>,
        body: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Box<Lambda>> {
        self.lambdas += 1;
        let (number, body) = (self.lambdas, self.nested(body)?);
        Ok(Box::new(Lambda { params, result, body, number, text: closure_text(&self.tokens, start..self.at) }))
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
