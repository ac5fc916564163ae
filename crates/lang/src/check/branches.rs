//! Conditions, `if` and `match`.

use runewheel_vm::{Span, TypeId};

use super::coverage::{Covers, missing};
use super::scope::Origin;
use super::statements::Use;
use super::{Checked, Checker, all};
use crate::ast::{self, ExprKind, Operator};
use crate::tree::{Expr, Node};

/// The conditions of a choice, and its values. One more value is for when no condition holds.
type Branches = (Vec<Expr>, Vec<Expr>);

impl<'a> Checker<'a> {
    /// Checks a condition. What its `let`s bind stays in scope.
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

    /// Checks an `if` or a `match`.
    pub(super) fn branching(&mut self, expr: &'a ast::Expr, usage: Use) -> Checked {
        let (mut steps, span) = (Vec::new(), expr.span);
        let (conditions, mut values) = match &expr.kind {
            ExprKind::Match(value, arms) => self.arms(value, arms, usage, &mut steps, span)?,
            ExprKind::If(_, None) if matches!(usage, Use::Value(_)) => {
                let message = "this `if` gives no value when its condition is false";
                return Err(self.error_with(span, message, "add an `else`"));
            }
            ExprKind::If(branches, last) => self.conditional(branches, last.as_deref(), usage)?,
            _ => unreachable!("only `if` and `match` branch"),
        };
        let mut ty = TypeId::UNIT;
        if let Use::Value(hint) = usage {
            let is_statement = values.iter().all(|value| value.ty == TypeId::UNIT || value.diverges);
            (values, ty) = self.join(values, hint.filter(|_| !is_statement), false)?;
        }
        let last = values.split_off(conditions.len()).pop().map(Box::new);
        Ok(Expr::new(Node::If(conditions.into_iter().zip(values).collect(), last), ty, span).after(steps))
    }

    /// Checks the value of one branch. The first that has a type becomes the hint for those after it.
    fn outcome(&mut self, value: &'a ast::Expr, usage: &mut Use) -> Checked {
        let value = self.used(value, *usage);
        match (&value, usage) {
            (Ok(value), Use::Value(hint @ None)) if !value.diverges => *hint = Some(value.ty),
            (Err(_), Use::Value(hint @ None)) => *hint = Some(self.unknown()),
            _ => {}
        }
        value
    }

    fn conditional(
        &mut self,
        branches: &'a [(ast::Expr, ast::Expr)],
        last: Option<&'a ast::Expr>,
        mut usage: Use,
    ) -> Checked<Branches> {
        let branches = all(branches.iter().map(|(condition, then)| {
            self.scoped(|this| {
                let condition = this.condition(condition);
                let then = this.outcome(then, &mut usage);
                Ok((condition?, then?))
            })
        }));
        let last = last.map(|last| self.outcome(last, &mut usage)).transpose()?;
        let (conditions, mut values): Branches = branches?.into_iter().unzip();
        values.extend(last);
        Ok((conditions, values))
    }

    fn arms(
        &mut self,
        value: &'a ast::Expr,
        arms: &'a [ast::Arm],
        mut usage: Use,
        steps: &mut Vec<Expr>,
        span: Span,
    ) -> Checked<Branches> {
        // The arms have errors of their own to find, whatever became of the value.
        let value = self.infer(value, None).map(|value| self.keep(value, Some("#match"), steps));
        let subject = value.clone().unwrap_or_else(|_| Expr { ty: self.unknown(), ..Expr::trap(span) });
        let mut rows = Vec::new();
        let branches = all(arms.iter().map(|arm| self.scoped(|this| this.arm(arm, &subject, &mut usage, &mut rows))))?;
        if let Some(example) = missing(&self.module.types, &rows, value?.ty) {
            let message = format!("this `match` has no arm for `{example}`");
            return Err(self.error_with(span, message, "add one, or `_ => …` for all the rest"));
        }
        let (conditions, mut values): Branches = branches.into_iter().unzip();
        values.push(Expr::trap(span));
        Ok((conditions, values))
    }

    /// An arm's condition and value. What it is sure to match is added to `rows`.
    fn arm(
        &mut self,
        arm: &'a ast::Arm,
        subject: &Expr,
        usage: &mut Use,
        rows: &mut Vec<Covers>,
    ) -> Checked<(Expr, Expr)> {
        let laid_out = self.lay_out(&arm.pattern, subject.clone(), Origin::Let, true);
        let guard = arm.guard.as_ref().map(|guard| self.condition(guard)).transpose();
        let value = self.outcome(&arm.value, usage)?.stopping_at(&arm.value);
        let (mut tests, covers) = laid_out?;
        let guard = guard?;
        if matches!(rows.last(), Some(Covers::Any)) {
            let help = "an earlier arm matches everything; a name that is no variant or constant binds the value";
            return Err(self.error_with(arm.pattern.span, "this arm is never reached", help));
        }
        rows.extend(guard.is_none().then_some(covers));
        tests.extend(guard);
        Ok((Expr::condition(Node::All(tests), arm.pattern.span), value))
    }
}
