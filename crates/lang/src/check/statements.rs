//! Functions' bodies, blocks, and the statements in them.

use runewheel_vm::{Effect, FunctionId, HOST_SECTION, Op, Span, Type, TypeId};

use super::guesses::Unguessed;
use super::scope::Origin;
use super::{Checked, Checker, all};
use crate::Reported;
use crate::ast::{self, ExprKind, Operator, PatternKind, Statement};
use crate::flow::Source;
use crate::tree::{Expr, Node};

/// What becomes of the last expression of a block or a branch.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Dropped,
    /// The expression is the value, probably of this type.
    Value(Option<TypeId>),
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, id: FunctionId, function: &'a ast::Function, this: Option<TypeId>) -> Checked {
        let declared = &self.module.functions[id.index()];
        let params = declared.params.clone();
        let result = declared.result;
        let mut names = function.params.iter().map(|it| &it.name);
        for (at, (_, ty)) in params.into_iter().enumerate() {
            let local = match at {
                0 if this.is_some() => self.declare_unwritten("self", ty, Origin::This),
                _ if let Some(name) = names.next() => self.declare_local(name, ty, Origin::Var),
                _ => self.declare_unwritten("_", ty, Origin::Let),
            };
            self.scope.variables[local.0].source = Source::Param { at, is_part: false };
        }
        self.scope.this = this;
        self.scope.result = Some(result);
        self.scope.may_wait = true;
        let body = function.body.as_ref().ok_or(Reported)?;
        if result == TypeId::UNIT {
            return self.block(body, Use::Dropped, body.end);
        }
        let value = self.block(body, Use::Value(Some(result)), body.end)?;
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
            let last = last.map(|(last, hint)| this.whole(last, hint).map(|it| it.stopping_at(last))).transpose()?;
            let ty = last.as_ref().map_or(TypeId::UNIT, |last| last.ty);
            let statements = statements?;
            this.note_unreachable(&statements, last.as_ref());
            Ok(Expr::new(Node::Block(statements, last.map(Box::new)), ty, span))
        })
    }

    fn statement(&mut self, statement: &'a Statement) -> Checked {
        match statement {
            Statement::Let(binding) => Ok(Expr { statement: Some(binding.pattern.span), ..self.binding(binding)? }),
            Statement::Assign { target, operator, value } => {
                Ok(Expr { statement: Some(target.span), ..self.assign(target, *operator, value)? })
            }
            Statement::Broken(name) => {
                self.abandon_name(name);
                Err(Reported)
            }
            Statement::Expr(expr) => Ok(self.used(expr, Use::Dropped)?.stopping_at(expr)),
        }
    }

    pub(super) fn used(&mut self, expr: &'a ast::Expr, usage: Use) -> Checked {
        match (&expr.kind, usage) {
            (_, Use::Value(hint)) => self.whole(expr, hint),
            (ExprKind::Block(block) | ExprKind::Braced(block), _) => self.block(block, usage, expr.span),
            // The parser cannot tell an empty block from an empty map.
            (ExprKind::Map(entries), _) if entries.is_empty() => {
                Ok(Expr::statement(Node::Block(vec![], None), expr.span))
            }
            (ExprKind::If(..) | ExprKind::Match(..), _) => self.branching(expr, usage),
            _ => self.whole(expr, None).and_then(|value| self.check_dropped(expr, &value).map(|()| value)),
        }
    }

    /// Checks that an expression whose value is dropped has a reason to be there.
    fn check_dropped(&mut self, expr: &ast::Expr, value: &Expr) -> Checked<()> {
        let help = match (&expr.kind, &value.outcome().node) {
            (_, Node::Op(Op::Pack(ty), _)) if matches!(self.kind(*ty), Type::Event(..)) => {
                let help = "write `actor.send(…)` or `broadcast(…)`";
                return Err(self.error_with(expr.span, "this event is not sent", help));
            }
            _ if value.ty == TypeId::UNIT => return Ok(()),
            (ExprKind::Call(..), Node::Op(Op::CallNative(id), _)) if self.is_idle(&self.imports[id.index()].name) => {
                "the call changes nothing; keep its result with `let` or `=`"
            }
            (ExprKind::Call(..), Node::Op(Op::Variant(..), _)) => "keep it with `let` or `=`",
            (ExprKind::Call(..) | ExprKind::Fork(_) | ExprKind::ForkBlock(_) | ExprKind::Try(_), _) => return Ok(()),
            (ExprKind::Chain(_, rest), _) if ends_in_call(rest) => return Ok(()),
            // In `find() ?? return` the point is to leave.
            (ExprKind::Binary(_, Operator::Otherwise, _), Node::If(_, Some(last))) if last.diverges => return Ok(()),
            (ExprKind::Binary(_, Operator::Eq, _), _) => "set a variable with `=`",
            (ExprKind::Negate(_) | ExprKind::Int(..0), _) => "to go on with the line above, put the `-` at its end",
            _ if matches!(self.kind(value.ty), Type::Function(..)) => "call it with `()`",
            _ => "keep it with `let`, or declare the function's result with `->`",
        };
        Err(self.error_with(expr.span, "this value is not used", help))
    }

    /// Whether a native does nothing but give its result. Nothing is known of a host's own.
    fn is_idle(&self, native: &str) -> bool {
        native != ".unwrap"
            && self.natives[native].iter().all(|it| it.effect == Effect::Pure && it.section != HOST_SECTION)
    }

    fn binding(&mut self, binding: &'a ast::Let) -> Checked {
        let pattern = &binding.pattern;
        let origin = if binding.mutable { Origin::Var } else { Origin::Let };
        let stated = binding.ty.as_ref().map(|ty| self.ty(ty));
        let value = match stated {
            Some(ty) if self.is_unknown(ty) && !self.is_indexing() => Err(Reported),
            Some(ty) => self.whole(&binding.value, Some(ty)).and_then(|value| self.coerce(value, ty)),
            None => self.storable(&binding.value),
        };
        let otherwise = binding.otherwise.as_ref().map(|block| self.diverging(block));
        let value = value.inspect_err(|_| match (&pattern.kind, stated) {
            (PatternKind::Name(name), Some(ty)) if otherwise.is_none() => _ = self.declare_local(name, ty, origin),
            _ => {
                self.abandon(pattern);
                if let ExprKind::Lambda(lambda) = &binding.value.kind {
                    self.await_guess(pattern, Unguessed::Closure(lambda));
                }
            }
        })?;
        let span = value.span;
        if let (PatternKind::Name(name), None) = (&pattern.kind, &otherwise) {
            let local = self.declare_local(name, value.ty, origin);
            let source = self.source_of(&value);
            let variable = &mut self.scope.variables[local.0];
            (variable.source, variable.unused) = (source, Some(name.span));
            self.note_store(&self.scope.load(local, span), Some(&value));
            return Ok(Expr::bind(local, value));
        }
        let condition = match otherwise {
            Some(_) => self.test_pattern(pattern, value, origin)?,
            None => Expr::condition(Node::All(self.destructure(pattern, value, origin)?), span),
        };
        Ok(Expr::guard(condition, otherwise.unwrap_or(Ok(Expr::trap(span)))?))
    }

    fn diverging(&mut self, block: &'a ast::Block) -> Checked {
        let checked = self.block(block, Use::Dropped, block.end)?;
        if !checked.diverges {
            let help = "leave it with `return`, `break` or `continue`";
            return Err(self.error_with(block.end, "the `else` of a `let` must not reach its end", help));
        }
        Ok(checked)
    }

    pub(super) fn leave_function(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Checked {
        if self.scope.result.is_none() && !self.scope.infers_result {
            return Err(self.error_with(span, "`return` cannot stand here", "the last expression is the value"));
        }
        let value = match value {
            Some(value) => self.whole(value, self.scope.result)?,
            None => Expr::op(Op::Pack(TypeId::UNIT), [], TypeId::UNIT, span),
        };
        if self.scope.result.is_none() && self.has_bare_none(value.ty) {
            return Err(self.error_with(
                value.span,
                "the type of this `none` is not known",
                "state the result: `|x| -> int? { … }`",
            ));
        }
        let result = *self.scope.result.get_or_insert(value.ty);
        self.scope.gives(self.source_of(&value));
        if result == TypeId::UNIT && !self.fits(&value, result) {
            let found = self.describe(value.ty);
            let help = format!("a function that gives a value declares it: `-> {found}`");
            return Err(self.error_with(value.span, format!("expected nothing, found {found}"), help));
        }
        Ok(Expr::op(Op::Return, [self.coerce(value, result)?], TypeId::UNIT, span))
    }
}

/// Whether the last statement of a block is its value. An `if` without `else` never is.
fn gives_value(last: &ast::Expr) -> bool {
    !matches!(last.kind, ExprKind::If(_, None))
}

fn ends_in_call(chain: &ast::Expr) -> bool {
    match &chain.kind {
        ExprKind::Chain(_, rest) => ends_in_call(rest),
        kind => matches!(kind, ExprKind::Call(..)),
    }
}
