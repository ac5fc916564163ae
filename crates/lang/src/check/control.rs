//! Functions, blocks, branches and loops.

use runewheel_vm::{FunctionId, Op, Span, Type, TypeId};

use super::operators::arithmetic;
use super::scope::Origin;
use super::{Checked, Checker, all};
use crate::ast::{self, ExprKind, Operator, PatternKind, Statement};
use crate::habits::help_for;
use crate::tree::{Expr, Local, Node, Over};
use crate::{Diagnostic, Reported};

/// What becomes of the last expression of a block or a branch.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Dropped,
    /// It is the value, probably of this type.
    Value(Option<TypeId>),
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, id: FunctionId, function: &'a ast::Function, this: Option<TypeId>) -> Checked {
        let (params, result) =
            (self.module.functions[id.index()].params.clone(), self.module.functions[id.index()].result);
        let mut names = this.map(|_| "self").into_iter().chain(function.params.iter().map(|it| &*it.name.text));
        for (_, ty) in params {
            self.declare_local(names.next().unwrap_or("_"), ty, Origin::Parameter);
        }
        (self.scope.this, self.scope.result, self.scope.may_wait) = (this, Some(result), true);
        let body = function.body.as_ref().ok_or(Reported)?;
        if result == TypeId::UNIT {
            return self.block(body, Use::Dropped, body.end);
        }
        let value = self.block(body, Use::Value(Some(result).filter(|&ty| !self.is_unknown(ty))), body.end)?;
        if value.ty == TypeId::UNIT && !value.diverges && !self.is_unknown(result) {
            let message = format!("`{}` can end here without giving {}", function.name.text, self.describe(result));
            return Err(self.error_with(body.end, message, "add a `return`"));
        }
        self.coerce(value, result)
    }

    pub(super) fn block(&mut self, block: &'a ast::Block, usage: Use, span: Span) -> Checked {
        let (statements, last) = match (block.statements.split_last(), usage) {
            (Some((Statement::Expr(last), statements)), Use::Value(hint)) if gives_value(last) => {
                (statements, Some((last, hint)))
            }
            _ => (&block.statements[..], None),
        };
        self.scoped(|this| {
            let statements = all(statements.iter().map(|statement| this.statement(statement)));
            let last = last.map(|(last, hint)| this.whole(last, hint)).transpose()?;
            let ty = last.as_ref().map_or(TypeId::UNIT, |last| last.ty);
            Ok(Expr::new(Node::Block(statements?, last.map(Box::new)), ty, span))
        })
    }

    fn statement(&mut self, statement: &'a Statement) -> Checked {
        match statement {
            Statement::Let(binding) => self.binding(binding),
            Statement::Assign { target, operator, value } => self.assign(target, *operator, value),
            Statement::Expr(expr) => self.used(expr, Use::Dropped),
        }
    }

    pub(super) fn used(&mut self, expr: &'a ast::Expr, usage: Use) -> Checked {
        let help = match (&expr.kind, usage) {
            (_, Use::Value(hint)) => return self.whole(expr, hint),
            (ExprKind::Block(block), _) => return self.block(block, usage, expr.span),
            (ExprKind::If(..) | ExprKind::Match(..), _) => return self.branching(expr, usage),
            (ExprKind::Binary(_, Operator::Eq, _), _) => "set a variable with `=`",
            (ExprKind::Negate(_) | ExprKind::Int(..0), _) => "to go on with the line above, put the `-` at its end",
            (ExprKind::Name(name), _) => help_for(&name.text).unwrap_or("call a function with `()`"),
            _ => "keep it with `let`, or give it back with `return`",
        };
        let value = self.whole(expr, None)?;
        let is_idle = match &value.node {
            Node::Op(Op::CallNative(id), _) => self.is_idle(&self.imports[id.index()].name),
            Node::Op(Op::Pack(ty), _) if matches!(self.kind(*ty), Type::Event(..)) => {
                return Err(self.error_with(
                    expr.span,
                    "this event is not sent",
                    "write `actor.send(…)` or `broadcast(…)`",
                ));
            }
            _ => !matches!(expr.kind, ExprKind::Call(..) | ExprKind::Fork(_)),
        };
        if is_idle && value.ty != TypeId::UNIT {
            Err(self.error_with(expr.span, "this value is not used", help))
        } else {
            Ok(value)
        }
    }

    /// Whether a native does nothing but give its result.
    fn is_idle(&self, native: &str) -> bool {
        native != ".unwrap"
            && self.natives[native]
                .iter()
                .all(|it| it.effect == runewheel_vm::Effect::Pure && it.section != runewheel_vm::HOST_SECTION)
    }

    fn binding(&mut self, binding: &'a ast::Let) -> Checked {
        let (pattern, origin) = (&binding.pattern, if binding.mutable { Origin::Var } else { Origin::Let });
        let stated = binding.ty.as_ref().map(|ty| self.ty(ty));
        let value = match stated {
            Some(ty) if self.is_unknown(ty) => Err(Reported),
            Some(ty) => self.whole(&binding.value, Some(ty)).and_then(|value| self.coerce(value, ty)),
            None => self.storable(&binding.value),
        };
        let otherwise = binding.otherwise.as_ref().map(|block| self.diverging(block));
        let value = value.inspect_err(|_| match (&pattern.kind, stated) {
            (PatternKind::Name(name), Some(ty)) if otherwise.is_none() => {
                _ = self.declare_local(&name.text, ty, origin)
            }
            _ => self.abandon(pattern),
        })?;
        let span = value.span;
        if let (PatternKind::Name(name), None) = (&pattern.kind, &otherwise) {
            let local = self.declare_local(&name.text, value.ty, origin);
            self.scope.variables[local.0].is_fresh = self.is_fresh(&value);
            return Ok(Expr::statement(Node::Bind(local, Box::new(value)), span));
        }
        let condition = match otherwise {
            Some(_) => self.test_pattern(pattern, value, origin)?,
            None => Expr::condition(Node::All(self.destructure(pattern, value, origin)?), span),
        };
        let otherwise = otherwise.unwrap_or(Ok(Expr::op(Op::Trap, [], TypeId::UNIT, span)))?;
        Ok(Expr::statement(Node::Guard(Box::new(condition), Box::new(otherwise)), span))
    }

    fn diverging(&mut self, block: &'a ast::Block) -> Checked {
        let checked = self.block(block, Use::Dropped, block.end)?;
        if !checked.diverges {
            return Err(self.error_with(
                block.end,
                "the `else` of a `let` must not reach its end",
                "leave it with `return`, `break` or `continue`",
            ));
        }
        Ok(checked)
    }

    /// A condition. What its `let`s bind stays in scope.
    pub(super) fn condition(&mut self, condition: &'a ast::Expr) -> Checked {
        match &condition.kind {
            ExprKind::Binary(lhs, Operator::And, rhs) => {
                let both = all([lhs, rhs].into_iter().map(|side| self.condition(side)))?;
                Ok(Expr::condition(Node::All(both), condition.span))
            }
            ExprKind::Is(pattern, value) => {
                let value = self.infer(value, None).inspect_err(|_| self.abandon(pattern))?;
                self.test_pattern(pattern, value, Origin::Let)
            }
            _ => self.expect(condition, TypeId::BOOL),
        }
    }

    /// An `if` or a `match`.
    pub(super) fn branching(&mut self, expr: &'a ast::Expr, mut usage: Use) -> Checked {
        let hint = usage;
        let mut outcome = |this: &mut Self, value: &'a ast::Expr| {
            // A branch that has a type is a hint for those after it.
            this.used(value, usage).inspect(|value| match &mut usage {
                Use::Value(hint @ None) if !value.diverges => *hint = Some(value.ty),
                _ => {}
            })
        };
        let (mut steps, span) = (Vec::new(), expr.span);
        let (conditions, mut values) = match &expr.kind {
            ExprKind::Match(value, arms) => self.arms(value, arms, &mut steps, outcome, span)?,
            ExprKind::If(_, None) if matches!(hint, Use::Value(_)) => {
                return Err(self.error_with(
                    span,
                    "this `if` gives no value when its condition is false",
                    "add an `else`",
                ));
            }
            ExprKind::If(branches, last) => {
                let branches = all(branches.iter().map(|(condition, then)| {
                    self.scoped(|this| {
                        let (condition, then) = (this.condition(condition), outcome(this, then));
                        Ok((condition?, then?))
                    })
                }));
                let last = last.as_ref().map(|last| outcome(self, last)).transpose()?;
                let (conditions, mut values): (Vec<_>, Vec<_>) = branches?.into_iter().unzip();
                values.extend(last);
                (conditions, values)
            }
            _ => unreachable!("only `if` and `match` branch"),
        };
        let mut ty = TypeId::UNIT;
        if let Use::Value(hint) = hint {
            let is_statement = values.iter().all(|value| value.ty == TypeId::UNIT || value.diverges);
            (values, ty) = self.join(values, hint.filter(|_| !is_statement))?;
        }
        let last = values.split_off(conditions.len()).pop().map(Box::new);
        Ok(Expr::new(Node::If(conditions.into_iter().zip(values).collect(), last), ty, span).after(steps))
    }

    /// Checks a loop's body, after `before`, and tells whether it has a `break`.
    fn loop_body(
        &mut self,
        before: Checked<Vec<Expr>>,
        body: &'a ast::Block,
        span: Span,
    ) -> Checked<(Box<Expr>, bool)> {
        self.scope.loops.push(false);
        let body = self.block(body, Use::Dropped, span);
        let breaks = self.scope.loops.pop() == Some(true);
        Ok((Box::new(body?.after(before?)), breaks))
    }

    pub(super) fn while_loop(&mut self, condition: Option<&'a ast::Expr>, body: &'a ast::Block, span: Span) -> Checked {
        let condition = condition.filter(|it| !matches!(it.kind, ExprKind::Bool(true)));
        self.scoped(|this| {
            let loops = std::mem::take(&mut this.scope.loops);
            let guard = condition.map(|it| this.condition(it)).transpose();
            this.scope.loops = loops;
            let leave = || Box::new(Expr::statement(Node::Break, span));
            let guard = guard.map(|guard| {
                guard.into_iter().map(|it| Expr::statement(Node::Guard(Box::new(it), leave()), span)).collect()
            });
            let (body, breaks) = this.loop_body(guard, body, span)?;
            Ok(Expr {
                diverges: condition.is_none() && !breaks,
                ..Expr::statement(Node::Loop(Box::new(Over::Ever), body), span)
            })
        })
    }

    pub(super) fn for_loop(&mut self, parts: &'a ast::For, span: Span) -> Checked {
        self.scoped(|this| {
            let mut steps = Vec::new();
            let head = this.infer(&parts.over, None).and_then(|value| this.loop_head(parts, value, &mut steps));
            if head.is_err() {
                parts.key.iter().chain([&parts.item]).for_each(|pattern| this.abandon(pattern));
            }
            let (over, bindings) = head.map_or((Over::Ever, Err(Reported)), |(over, bindings)| (over, Ok(bindings)));
            let (body, _) = this.loop_body(bindings, &parts.body, span)?;
            Ok(Expr::statement(Node::Loop(Box::new(over), body), span).after(steps))
        })
    }

    /// What a `for` runs over, and the bindings that start each round.
    fn loop_head(&mut self, parts: &'a ast::For, value: Expr, steps: &mut Vec<Expr>) -> Checked<(Over, Vec<Expr>)> {
        let (span, is_map) = (value.span, matches!(self.kind(value.ty), Type::Map(..)));
        let value = match (self.kind(value.ty), &parts.key) {
            (Type::Range(TypeId::INT), None) => {
                let [start, end] = match value.node {
                    Node::Op(Op::Pack(_), bounds) if let Ok(bounds) = <[Expr; 2]>::try_from(bounds.clone()) => bounds,
                    node => {
                        let range = self.keep(Expr { node, ..value }, Some("#range"), steps);
                        [0, 1].map(|at| Expr::op(Op::Member(at), [range.clone()], TypeId::INT, span))
                    }
                };
                let (counter, bindings) = self.bind_item(&parts.item, TypeId::INT, Origin::Loop)?;
                return Ok((
                    Over::Range { counter, start, limit: self.hidden(Some("#end"), TypeId::INT), end },
                    bindings,
                ));
            }
            (Type::List(_), _) => value,
            (Type::Map(..), key) => self.operator(if key.is_some() { ".entries" } else { ".keys" }, [value], span),
            (other, _) => {
                let help = match *other {
                    Type::Range(TypeId::INT) => "a range gives one int at a time: `for i in 0..count`".into(),
                    Type::Range(_) | Type::Int | Type::Float => "count with ints: `for i in 0..count`".into(),
                    Type::String => "write `text.chars()`".into(),
                    Type::Optional(payload) => self.conversion(value.ty, payload).unwrap_or_default(),
                    _ => "it takes a range, a list or a map".into(),
                };
                return Err(self.errors.push(
                    Diagnostic::new(span, format!("`for` cannot run like this over {}", self.describe(value.ty)))
                        .help(help),
                ));
            }
        };
        let Type::List(ty) = *self.kind(value.ty) else { unreachable!("it was made a list") };
        let (list, cursor) = (self.hidden(Some("#list"), value.ty), self.hidden(Some("#cursor"), TypeId::INT));
        let (element, bindings) = match &parts.key {
            None => self.bind_item(&parts.item, ty, Origin::Loop)?,
            Some(key) if is_map => self.bind_entry(key, &parts.item, ty, span)?,
            Some(key) => {
                let (element, mut bindings) = self.bind_item(&parts.item, ty, Origin::Loop)?;
                let index =
                    arithmetic(self.scope.load(cursor, span), Operator::Sub, Expr::int(1, span), TypeId::INT, span);
                bindings.extend(self.destructure(key, index, Origin::Loop)?);
                (element, bindings)
            }
        };
        Ok((Over::List { list, value, cursor, element }, bindings))
    }

    fn bind_entry(
        &mut self,
        key: &'a ast::Pattern,
        item: &'a ast::Pattern,
        ty: TypeId,
        span: Span,
    ) -> Checked<(Local, Vec<Expr>)> {
        let (entry, mut bindings) = (self.hidden(Some("#item"), ty), Vec::new());
        for ((at, pattern), ty) in
            (0..).zip([key, item]).zip(self.module.types.members(ty).unwrap_or_default().to_vec())
        {
            bindings.extend(self.destructure(
                pattern,
                Expr::op(Op::Member(at), [self.scope.load(entry, span)], ty, span),
                Origin::Loop,
            )?);
        }
        Ok((entry, bindings))
    }

    pub(super) fn leave_loop(&mut self, is_break: bool, span: Span) -> Checked {
        let Some(breaks) = self.scope.loops.last_mut() else {
            return Err(self.error(
                span,
                format!("`{}` can only stand in the body of a loop", if is_break { "break" } else { "continue" }),
            ));
        };
        *breaks |= is_break;
        Ok(Expr::statement(if is_break { Node::Break } else { Node::Continue }, span))
    }

    pub(super) fn leave_function(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Checked {
        let Some(result) = self.scope.result else {
            return Err(self.error_with(span, "`return` cannot stand here", "the last expression is the value"));
        };
        let value = match value {
            Some(value) => self.whole(value, Some(result))?,
            None => Expr::op(Op::Pack(TypeId::UNIT), [], TypeId::UNIT, span),
        };
        if result == TypeId::UNIT && !self.fits(&value, result) {
            let found = self.describe(value.ty);
            return Err(self.error_with(
                value.span,
                format!("expected nothing, found {found}"),
                format!("a function that gives a value declares it: `-> {found}`"),
            ));
        }
        Ok(Expr::op(Op::Return, [self.coerce(value, result)?], TypeId::UNIT, span))
    }
}

/// Whether the last statement of a block is its value. An `if` without `else` never is.
fn gives_value(last: &ast::Expr) -> bool {
    !matches!(last.kind, ExprKind::If(_, None))
}
