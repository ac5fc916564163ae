//! Blocks, statements, the expressions that have blocks, and patterns.

use runewheel_vm::Span;

use super::{Parsed, Parser, Place};
use crate::ast::{Arm, Block, Expr, ExprKind, For, Let, Operator, Pattern, PatternKind, Statement};
use crate::lex::Kind;
use crate::{Diagnostic, Reported};

impl Parser<'_> {
    pub(super) fn unclosed(&mut self, open: Span) -> Reported {
        // Only the innermost is reported: the one missing brace leaves all around it open too.
        if self.is_broken {
            return Reported;
        }
        let help =
            format!("add a `}}` before line {}", self.peek().span.line + u32::from(self.peek().kind == Kind::End));
        self.error(Diagnostic::new(open, "this `{` is not closed").help(help))
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        let open = self.peek().span;
        if !self.eat("{") {
            let help = match self.peek().text {
                "=" => "compare with `==`",
                ":" => "a block starts with `{` and ends with `}`, and a function's result follows `->`",
                _ => "a block needs braces, even around one statement",
            };
            return Err(self.unexpected("`{`", Some(help)));
        }
        self.within(Place::Statement, |this| {
            let mut statements = Vec::new();
            while !this.is("}") {
                let start = this.at;
                if this.is_at_item() {
                    return Err(this.unclosed(open));
                } else if !this.eat(";") {
                    match this.statement().and_then(|statement| this.end_of_statement().map(|()| statement)) {
                        Ok(statement) => statements.push(statement),
                        Err(_) => this.recover(start),
                    }
                }
            }
            Ok(Block { statements, end: this.next().span })
        })
    }

    fn end_of_statement(&mut self) -> Parsed<()> {
        let follows_block = self.tokens[self.at - 1].text == "}" && self.peek().text.starts_with(char::is_alphabetic);
        if follows_block && crate::habits::help_for(self.peek().text).is_none() { Ok(()) } else { self.end_of_line() }
    }

    fn block_expression(&mut self) -> Parsed<Expr> {
        let span = self.peek().span;
        Ok(Expr { kind: ExprKind::Block(self.block()?), span })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        match self.peek().text {
            "let" | "var" => return self.binding(),
            "{" => return self.block_expression().map(Statement::Expr),
            "const" => return Err(self.unexpected("a statement", Some("inside a function, write `let`"))),
            "fn" | "struct" | "enum" => {
                return Err(self.unexpected("a statement", Some("declare it outside the function")));
            }
            // A statement that starts with a block ends with it, so that a `(` or `-` after it starts the next.
            "if" | "match" | "while" | "loop" | "for" => return self.primary().map(Statement::Expr),
            _ => {}
        }
        let target = self.expression()?;
        let symbol = self.peek().text.strip_suffix('=').filter(|_| self.peek().kind == Kind::Symbol);
        let operator = match symbol.map(|symbol| (symbol, Operator::ALL.iter().find(|it| it.1 == symbol))) {
            Some(("", _)) => None,
            Some((_, Some(&(operator, ..)))) => Some(operator),
            _ => return Ok(Statement::Expr(target)),
        };
        self.next();
        Ok(Statement::Assign { target, operator, value: self.expression()? })
    }

    fn binding(&mut self) -> Parsed<Statement> {
        let mutable = self.next().text == "var";
        if self.is("mut") && self.ahead(1).kind == Kind::Name {
            return Err(self.unexpected("a name", None));
        }
        let (pattern, ty) = (self.pattern()?, self.annotation()?);
        self.expect_value()?;
        let value = self.expression()?;
        let otherwise = self.eat("else").then(|| self.block()).transpose()?;
        Ok(Statement::Let(Box::new(Let { pattern, mutable, ty, value, otherwise })))
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.within(Place::Condition, Self::expression)
    }

    pub(super) fn conditional(&mut self) -> Parsed<ExprKind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.condition()?, self.block_expression()?));
            if !self.eat("else") {
                return Ok(ExprKind::If(branches, None));
            } else if !self.eat("if") {
                return Ok(ExprKind::If(branches, Some(Box::new(self.block_expression()?))));
            }
        }
    }

    pub(super) fn while_loop(&mut self) -> Parsed<ExprKind> {
        Ok(ExprKind::Loop(Some(Box::new(self.condition()?)), self.block()?))
    }

    pub(super) fn for_loop(&mut self) -> Parsed<ExprKind> {
        const HELP: &str = "write `for i in 0..count` or `for item in list`";
        if self.is("(") && (1..4).any(|count| self.ahead(count).text == "=") {
            return Err(self.unexpected("a name", Some(HELP)));
        }
        let first = self.pattern()?;
        let (key, item) = if self.eat(",") { (Some(first), self.pattern()?) } else { (None, first) };
        if !self.eat("in") {
            return Err(self.unexpected("`in`", Some(HELP)));
        }
        Ok(ExprKind::For(Box::new(For { key, item, over: self.condition()?, body: self.block()? })))
    }

    pub(super) fn matching(&mut self) -> Parsed<ExprKind> {
        let value = self.condition()?;
        self.expect("{")?;
        let arms = self.list("}", |this| {
            let pattern = this.pattern()?;
            let guard = this.eat("if").then(|| this.expression()).transpose()?;
            this.expect("=>")?;
            let span = this.peek().span;
            let value = match this.statement()? {
                Statement::Expr(value) => value,
                other => Expr { kind: ExprKind::Block(Block { statements: vec![other], end: span }), span },
            };
            Ok(Arm { pattern, guard, value })
        })?;
        Ok(ExprKind::Match(Box::new(value), arms))
    }

    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.single_pattern()?;
        if !self.is("|") {
            return Ok(first);
        }
        let (start, mut choices) = (first.span, vec![first]);
        while self.eat("|") {
            choices.push(self.single_pattern()?);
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
                    (None, false) => PatternKind::Name(name),
                    (owner, false) => PatternKind::Variant(owner, name, Vec::new()),
                    (owner, true) => PatternKind::Variant(owner, name, self.list(")", Self::pattern)?),
                }
            }
        };
        Ok(Pattern { kind, span: self.since(token.span) })
    }

    fn literal_pattern(&mut self) -> Parsed<PatternKind> {
        let first = self.primary()?;
        if !self.is("..") && !self.is("..=") {
            return Ok(PatternKind::Literal(first));
        }
        let (excluded, last) = (self.next().text == "..", self.primary()?);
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
