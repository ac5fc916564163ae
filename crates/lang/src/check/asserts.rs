//! `assert` of comparisons. Both sides of each are kept, so that a failure can show them.

use runewheel_vm::{HOST_SECTION, Span, Type, TypeId};

use super::{Checked, Checker, all};
use crate::ast::{self, ExprKind, Operator};
use crate::tree::{Expr, Node};

impl<'a> Checker<'a> {
    /// Whether this is a call of the library's `assert` that has values to show.
    pub(super) fn asserts_comparison(&self, name: &str, arguments: &[ast::Expr]) -> bool {
        let ([condition] | [condition, _]) = arguments else { return false };
        name == "assert"
            && matches!(condition.kind, ExprKind::Binary(_, it, _) if it == Operator::And || it.compares())
            && self.natives.get(name).is_some_and(|natives| natives.iter().all(|it| it.section != HOST_SECTION))
    }

    pub(super) fn assertion(&mut self, arguments: &'a [ast::Expr], span: Span) -> Checked {
        let ty = self.intern(Type::Optional(TypeId::STRING));
        let mut claims = Vec::new();
        split_at_and(&arguments[0], &mut claims);
        let failures = all(claims.into_iter().map(|claim| {
            let (fails, shown) = self.failure(claim)?;
            Ok((fails, self.coerce(shown, ty)?))
        }));
        let message = match arguments.get(1) {
            Some(ast::Expr { kind: ExprKind::Named(name, message), .. }) if name.text == "message" => {
                self.expect(message, TypeId::STRING)?
            }
            Some(message) => self.expect(message, TypeId::STRING)?,
            None => self.string("", span),
        };
        let failure = Expr::new(Node::If(failures?, Some(Box::new(self.none(TypeId::STRING, span)))), ty, span);
        Ok(self.operator("#assert", [failure, message], span))
    }

    /// A condition that holds if `claim` is false, and the text to show then.
    fn failure(&mut self, claim: &'a ast::Expr) -> Checked<(Expr, Expr)> {
        let (span, mut steps) = (claim.span, Vec::new());
        let (holds, shown) = match &claim.kind {
            &ExprKind::Binary(ref lhs, operator, ref rhs) if operator.compares() => {
                let (lhs, rhs) = self.operands(lhs, operator, rhs, None)?;
                let (lhs, rhs) = self.fit_operands(lhs, operator, rhs, span)?;
                let lhs = self.keep(lhs, None, &mut steps);
                let rhs = self.keep(rhs, None, &mut steps);
                let symbol = self.string(operator.symbol(), span);
                let shown = self.operator("#compared", [lhs.clone(), symbol, rhs.clone()], span);
                (self.apply(lhs, operator, rhs, span)?, shown)
            }
            _ => (self.expect(claim, TypeId::BOOL)?, self.string("", span)),
        };
        steps.push(Expr::condition(Node::Not(Box::new(holds)), span));
        Ok((Expr::condition(Node::All(steps), span), shown))
    }
}

fn split_at_and<'a>(condition: &'a ast::Expr, claims: &mut Vec<&'a ast::Expr>) {
    match &condition.kind {
        ExprKind::Binary(lhs, Operator::And, rhs) => [lhs, rhs].iter().for_each(|side| split_at_and(side, claims)),
        _ => claims.push(condition),
    }
}
