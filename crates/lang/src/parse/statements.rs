//! Blocks, statements, and the expressions that have blocks.

use runewheel_vm::Span;

use super::{Parsed, Parser, Place, Spacing};
use crate::ast::{Arm, Block, Expr, ExprKind, For, Let, Operator, Statement};
use crate::habits::help_for_keyword;
use crate::lex::Kind;
use crate::{Diagnostic, Reported};

impl Parser<'_> {
    pub(super) fn unclosed(&mut self, open: Span) -> Reported {
        // Only the innermost is reported: the one missing brace leaves all around it open too.
        if self.trouble.is_broken {
            return Reported;
        }
        let (open, next) = self.trouble.misaligned.unwrap_or((open, self.peek().span));
        let help = match self.peek().kind {
            Kind::End if self.trouble.misaligned.is_none() => "add a `}` at the end".into(),
            _ => format!("add a `}}` before line {}", next.line),
        };
        self.error(Diagnostic::new(open, "this `{` is not closed").help(help))
    }

    /// Parses the body of a function, a branch or a loop.
    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.spacings.get_mut(self.at).into_iter().for_each(|it| *it = Spacing::Body);
        self.bare_block()
    }

    pub(super) fn bare_block(&mut self) -> Parsed<Block> {
        let open = self.peek().span;
        let owner = self.tokens[self.start];
        if !self.eat("{") {
            let help = match self.peek().text {
                "=" => "compare with `==`",
                "in" => "write `collection.contains(item)`",
                ":" => "a block starts with `{` and ends with `}`, and a function's result follows `->`",
                _ => "a block needs braces, even around one statement",
            };
            return Err(self.unexpected("`{`", Some(help)));
        }
        let statements =
            self.within(Place::Statement, |this| this.nested(|this| this.indented(|this| this.statements(open))))?;
        self.break_before(self.at);
        // A tolerant parser ends a block that is not closed at the next declaration.
        let close = if self.is("}") { self.next() } else { self.peek() };
        if owner.starts_line && close.starts_line && close.span.column < owner.span.column {
            self.trouble.misaligned.get_or_insert((open, close.span));
        }
        Ok(Block { statements, start: open, end: close.span })
    }

    /// Parses statements up to the brace that closes `open`.
    fn statements(&mut self, open: Span) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.is("}") {
            self.start = self.at;
            if self.is_at_item() {
                let reported = self.unclosed(open);
                return if self.is_tolerant { Ok(statements) } else { Err(reported) };
            } else if !self.eat(";") {
                self.break_before(self.at);
                match self.statement().and_then(|statement| self.end_of_statement().map(|()| statement)) {
                    Ok(statement) => statements.push(statement),
                    Err(_) => {
                        let name =
                            self.tokens.get(self.start + 1).filter(|it| it.kind == Kind::Name && self.is_tolerant);
                        let name = name.filter(|_| ["let", "var"].contains(&self.tokens[self.start].text));
                        statements.extend(name.map(|&it| Statement::Broken(super::name_of(it))));
                        self.recover(self.start);
                    }
                }
            }
        }
        Ok(statements)
    }

    /// Checks that a statement ends here. After a closing brace, the next may follow on the same line.
    fn end_of_statement(&mut self) -> Parsed<()> {
        let next = self.peek();
        let is_word = next.is_keyword() || (next.kind == Kind::Name && help_for_keyword(next.text).is_none());
        if self.tokens[self.at - 1].text == "}" && is_word {
            return Ok(());
        } else if self.is_on_line(",") {
            return Err(self.unexpected("the end of the line", Some("several values make a tuple: `(a, b)`")));
        }
        self.end_of_line()
    }

    pub(super) fn block_expression(&mut self) -> Parsed<Expr> {
        let span = self.peek().span;
        Ok(Expr { kind: ExprKind::Block(self.block()?), span })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        match self.peek().text {
            "let" | "var" => return self.binding(),
            "{" if !self.is_at_map() => {
                let span = self.peek().span;
                return Ok(Statement::Expr(Expr { kind: ExprKind::Block(self.bare_block()?), span }));
            }
            "do" if self.ahead(1).text == "{" => {
                let error = Diagnostic::new(self.peek().span, "Spell has no `do`");
                return Err(self.error(error.help("write `loop { … if condition { break } }`")));
            }
            "const" => return Err(self.unexpected("a statement", Some("inside a function, write `let`"))),
            "fn" | "struct" | "enum" => {
                return Err(self.unexpected("a statement", Some("declare it outside the function")));
            }
            // A statement that starts with a block ends with it, so that a `(` or `-` after it starts the next.
            "if" | "match" | "while" | "loop" | "for" => return self.primary().map(Statement::Expr),
            _ if self.ahead(1).text == ":"
                && ["for", "while", "loop"].contains(&self.ahead(2).text)
                && let Some(label) = self.label() =>
            {
                let body = self.primary()?;
                return Ok(Statement::Expr(Expr { span: body.span, kind: ExprKind::Labelled(label, Box::new(body)) }));
            }
            _ => {}
        }
        self.plain_statement()
    }

    /// An expression or an assignment, as an expression.
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        let span = self.peek().span;
        self.plain_statement().map(|statement| as_expression(statement, span))
    }

    fn plain_statement(&mut self) -> Parsed<Statement> {
        let target = self.expression()?;
        let operator = match self.peek().text {
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Sub),
            "*=" => Some(Operator::Mul),
            "/=" => Some(Operator::Div),
            "%=" => Some(Operator::Rem),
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
        if self.is(",") {
            return Err(self.unexpected("`=`", Some("several names take a tuple: `let (a, b) = (1, 2)`")));
        }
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
        if self.is("(") && (1..4).any(|count| ["=", ";", ":", "in", "of"].contains(&self.ahead(count).text)) {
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
        self.space(Spacing::Body);
        let arms = self.indented(|this| this.list("}", |this| this.nested(Self::arm)))?;
        self.break_before(self.at - 1);
        Ok(ExprKind::Match(Box::new(value), arms))
    }

    fn arm(&mut self) -> Parsed<Arm> {
        self.break_before(self.at);
        let pattern = self.pattern()?;
        let guard = self.eat("if").then(|| self.expression()).transpose()?;
        self.expect("=>")?;
        let span = self.peek().span;
        // An arm's statement is laid out alike with braces around it and without.
        let statement = if self.is("{") && !self.is_at_map() {
            self.statement()
        } else {
            self.indented(|this| {
                this.break_before(this.at);
                this.statement()
            })
        };
        Ok(Arm { pattern, guard, value: as_expression(statement?, span) })
    }
}

fn as_expression(statement: Statement, span: Span) -> Expr {
    match statement {
        Statement::Expr(value) => value,
        other => Expr { kind: ExprKind::Block(Block { statements: vec![other], start: span, end: span }), span },
    }
}
