//! Unary and binary operators. Arithmetic on literals is done here, so that constants become immediates.

use runewheel_vm::arithmetic::{div_float, div_int, rem_float, rem_int};
use runewheel_vm::{Op, Span, Type, TypeId};

use super::{Checked, Checker, all};
use crate::ast::{self, ExprKind, Operator};
use crate::tree::{Expr, Node};
use crate::{Diagnostic, Reported};

fn instruction(operator: Operator) -> Op {
    match operator {
        Operator::Eq => Op::Eq,
        Operator::Ne => Op::Ne,
        Operator::Lt => Op::Lt,
        Operator::Le => Op::Le,
        Operator::Gt => Op::Gt,
        Operator::Ge => Op::Ge,
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::Div => Op::Div,
        Operator::Rem => Op::Rem,
        _ => unreachable!("`{}` is no single instruction", operator.symbol()),
    }
}

/// Folds arithmetic on two ints. It is `None` where the operation would fault, which is left for when it runs.
fn fold_ints(operator: Operator, a: i64, b: i64) -> Option<i64> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mul => a.checked_mul(b),
        Operator::Div => div_int(a, b).ok(),
        _ => rem_int(a, b).ok(),
    }
}

fn fold_floats(operator: Operator, a: f64, b: f64) -> Option<f64> {
    let result = match operator {
        Operator::Add => Some(a + b),
        Operator::Sub => Some(a - b),
        Operator::Mul => Some(a * b),
        Operator::Div => div_float(a, b).ok(),
        _ => rem_float(a, b).ok(),
    };
    // Processors differ in the bits of a NaN, and bytecode must not.
    result.filter(|result| !result.is_nan())
}

fn is_vector(ty: TypeId) -> bool {
    matches!(ty, TypeId::VEC2 | TypeId::VEC3)
}

impl<'a> Checker<'a> {
    pub(super) fn negate(&mut self, operand: &'a ast::Expr, span: Span) -> Checked {
        let operand = self.infer(operand, None)?;
        let ty = operand.ty;
        let (as_float, quotient) = (operand.as_float.map(|value| -value), operand.quotient);
        match operand.literal() {
            Some(Op::Int(value)) if value != i64::MIN => Ok(Expr { as_float, quotient, ..Expr::int(-value, span) }),
            Some(Op::Float(value)) => Ok(Expr::float(-value, span)),
            _ if matches!(ty, TypeId::INT | TypeId::FLOAT) || is_vector(ty) => {
                Ok(Expr { quotient, ..Expr::op(Op::Neg, [operand], ty, span) })
            }
            _ => Err(self.error(span, format!("`-` does not take {}", self.describe(ty)))),
        }
    }

    pub(super) fn not(&mut self, operand: &'a ast::Expr, span: Span) -> Checked {
        Ok(Expr::condition(Node::Not(Box::new(self.expect(operand, TypeId::BOOL)?)), span))
    }

    pub(super) fn binary(
        &mut self,
        lhs: &'a ast::Expr,
        operator: Operator,
        rhs: &'a ast::Expr,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        if let Operator::And | Operator::Or = operator {
            let lhs = self.infer(lhs, Some(TypeId::BOOL));
            if let (Ok(lhs), Operator::Or) = (&lhs, operator)
                && matches!(self.kind(lhs.ty), Type::Optional(_))
            {
                let message = format!("expected bool, found {}", self.describe(lhs.ty));
                return Err(self.error_with(lhs.span, message, "write `optional ?? default`, or compare with `none`"));
            }
            let lhs = lhs.and_then(|lhs| self.coerce(lhs, TypeId::BOOL));
            let rhs = self.expect(rhs, TypeId::BOOL);
            let join = if operator == Operator::And { Node::All } else { Node::Any };
            return Ok(Expr::condition(join(vec![lhs?, rhs?]), span));
        }
        let (lhs, rhs) = self.operands(lhs, operator, rhs, hint)?;
        self.apply(lhs, operator, rhs, span)
    }

    pub(super) fn operands(
        &mut self,
        lhs: &'a ast::Expr,
        operator: Operator,
        rhs: &'a ast::Expr,
        hint: Option<TypeId>,
    ) -> Checked<(Expr, Expr)> {
        // In `[] + names` the list takes its type from the place that the sum goes to.
        let (written, lhs) = (lhs, self.infer(lhs, hint.filter(|_| matches!(lhs.kind, ExprKind::List(_)))));
        let hint = match &lhs {
            Ok(lhs) => self.operand_hint(lhs.ty, operator),
            Err(_) => self.unknown(),
        };
        let rhs = self.infer(rhs, Some(hint))?;
        Ok((lhs.inspect_err(|_| self.note_operand(written, rhs.ty))?, rhs))
    }

    /// The likely type of the right operand.
    pub(super) fn operand_hint(&self, lhs: TypeId, operator: Operator) -> TypeId {
        match (self.kind(lhs), operator) {
            (&Type::Optional(payload), Operator::Otherwise) => payload,
            (_, Operator::Mul | Operator::Div) if is_vector(lhs) => TypeId::FLOAT,
            _ => lhs,
        }
    }

    /// Converts both sides to types that `operator` takes.
    pub(super) fn fit_operands(
        &mut self,
        lhs: Expr,
        operator: Operator,
        rhs: Expr,
        span: Span,
    ) -> Checked<(Expr, Expr)> {
        let Some((left, right)) = self.operand_types(&lhs, operator, &rhs) else {
            return Err(self.unfit(&lhs, operator, &rhs, span));
        };
        let ty = if is_vector(right) { right } else { left };
        let is_number = matches!(ty, TypeId::INT | TypeId::FLOAT);
        let takes = match operator {
            Operator::Eq | Operator::Ne => ty != TypeId::UNIT,
            Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge => self.module.types.is_ordered(ty),
            Operator::Add if matches!(self.kind(ty), Type::String | Type::List(_)) => true,
            Operator::Range | Operator::Rem => is_number,
            Operator::RangeInclusive => ty == TypeId::INT,
            _ => is_number || is_vector(ty),
        };
        if !takes {
            return Err(self.unfit(&lhs, operator, &rhs, span));
        }
        Ok((self.coerce(lhs, left)?, self.coerce(rhs, right)?))
    }

    pub(super) fn apply(&mut self, lhs: Expr, operator: Operator, rhs: Expr, span: Span) -> Checked {
        if operator == Operator::Otherwise {
            return self.otherwise(lhs, rhs, span);
        } else if matches!(operator, Operator::Add | Operator::Sub)
            && self.numbers_in(lhs.ty).is_some_and(|it| Some(it) == self.numbers_in(rhs.ty))
        {
            return self.member_by_member(lhs, operator, rhs, span);
        }
        let (lhs, rhs) = self.fit_operands(lhs, operator, rhs, span)?;
        let ty = if is_vector(rhs.ty) { rhs.ty } else { lhs.ty };
        let is_number = matches!(ty, TypeId::INT | TypeId::FLOAT);
        Ok(match operator {
            Operator::Eq => self.equal(lhs, rhs, span),
            Operator::Ne => Expr::condition(Node::Not(Box::new(self.equal(lhs, rhs, span))), span),
            Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge => {
                let operands = if is_number {
                    [lhs, rhs]
                } else {
                    [self.operator("#order", [lhs, rhs], span), Expr::int(0, span)]
                };
                Expr::op(instruction(operator), operands, TypeId::BOOL, span)
            }
            Operator::Range | Operator::RangeInclusive => {
                let end = if operator == Operator::Range {
                    rhs
                } else {
                    arithmetic(rhs, Operator::Add, Expr::int(1, span), ty, span)
                };
                let ty = self.intern(Type::Range(ty));
                Expr::op(Op::Pack(ty), [lhs, end], ty, span)
            }
            _ if ty == TypeId::STRING => self.text(vec![lhs, rhs], span),
            _ if is_number || is_vector(ty) => arithmetic(lhs, operator, rhs, ty, span),
            _ => self.operator("#concat", [lhs, rhs], span),
        })
    }

    /// How many members a tuple of numbers has.
    fn numbers_in(&self, ty: TypeId) -> Option<usize> {
        let Type::Tuple(members) = self.kind(ty) else { return None };
        (ty != TypeId::UNIT && members.iter().all(|&it| it == TypeId::INT || it == TypeId::FLOAT))
            .then_some(members.len())
    }

    /// `+` or `-` of two tuples of numbers.
    fn member_by_member(&mut self, lhs: Expr, operator: Operator, rhs: Expr, span: Span) -> Checked {
        let mut steps = Vec::new();
        let [lhs, rhs] = [lhs, rhs].map(|tuple| {
            let quotients = Vec::from_iter(
                tuple.parts().iter().filter(|_| matches!(tuple.node, Node::Op(Op::Pack(_), _))).map(|it| it.quotient),
            );
            let tuple = self.keep(tuple, None, &mut steps);
            let members = self.member_types(tuple.ty).into_iter().enumerate();
            Vec::from_iter(members.map(|(at, ty)| Expr {
                quotient: quotients.get(at).copied().flatten(),
                ..Expr::op(Op::Member(at as u32), [tuple.clone()], ty, span)
            }))
        });
        let members = all(lhs.into_iter().zip(rhs).map(|(lhs, rhs)| self.apply(lhs, operator, rhs, span)))?;
        let ty = self.intern(Type::Tuple(members.iter().map(|it| it.ty).collect()));
        Ok(Expr::op(Op::Pack(ty), members, ty, span).after(steps))
    }

    /// What both sides are converted to: one type, or a vector and a float.
    fn operand_types(&self, lhs: &Expr, operator: Operator, rhs: &Expr) -> Option<(TypeId, TypeId)> {
        let is_scaling = matches!(operator, Operator::Mul | Operator::Div);
        let scaled = [(lhs.ty, TypeId::FLOAT), (TypeId::FLOAT, rhs.ty)];
        let scaled = scaled.into_iter().filter(|&(left, right)| is_scaling && (is_vector(left) || is_vector(right)));
        let mut tried = scaled.chain([(lhs.ty, lhs.ty), (rhs.ty, rhs.ty)]);
        tried.find(|&(left, right)| self.fits(lhs, left) && self.fits(rhs, right))
    }

    /// `lhs == rhs`, which are of one type.
    pub(super) fn equal(&mut self, lhs: Expr, rhs: Expr, span: Span) -> Expr {
        let (types, ty) = (&self.module.types, lhs.ty);
        match (&rhs.node, &types[ty]) {
            _ if ty == TypeId::FLOAT || (types.width(ty) == 1 && types.is_plain(ty)) => {
                Expr::op(Op::Eq, [lhs, rhs], TypeId::BOOL, span)
            }
            (&Node::Op(Op::Variant(_, tag), ref payload), _) if payload.is_empty() => is_variant(lhs, tag, span),
            (Node::Op(Op::None(_), _), &Type::Optional(payload)) => {
                let is_some = Expr::condition(Node::Unwrap(self.hidden(None, payload), Box::new(lhs)), span);
                Expr::condition(Node::Not(Box::new(is_some)), span)
            }
            _ => self.operator("#equal", [lhs, rhs], span),
        }
    }

    /// `optional ?? default`
    fn otherwise(&mut self, optional: Expr, default: Expr, span: Span) -> Checked {
        let Type::Optional(payload) = *self.kind(optional.ty) else {
            let message = format!("`??` takes an optional, and {} is never `none`", self.describe(optional.ty));
            return Err(self.error(optional.span, message));
        };
        let stays_optional = !self.fits(&default, payload) && self.fits(&default, optional.ty);
        let value = self.hidden(None, payload);
        self.scope.variables[value.0].source = self.source_of(&optional).part();
        let ty = match (payload, default.ty) {
            _ if stays_optional => optional.ty,
            (TypeId::INT, TypeId::FLOAT) => TypeId::FLOAT,
            _ => payload,
        };
        let then = self.coerce(self.scope.load(value, span), ty)?;
        let default = self.coerce(default, ty)?;
        let is_some = Expr::condition(Node::Unwrap(value, Box::new(optional)), span);
        Ok(Expr::new(Node::If(vec![(is_some, then)], Some(Box::new(default))), ty, span))
    }

    fn unfit(&mut self, lhs: &Expr, operator: Operator, rhs: &Expr, span: Span) -> Reported {
        let help = match (lhs.ty, rhs.ty) {
            (TypeId::STRING, _) | (_, TypeId::STRING)
                if matches!(operator, Operator::Add | Operator::Range | Operator::Rem) =>
            {
                Some("put values into text like this: \"score: {score}\"".into())
            }
            (TypeId::STRING, TypeId::INT) if operator == Operator::Mul => Some("write `text.repeat(times)`".into()),
            (list, TypeId::INT) if operator == Operator::Mul && matches!(self.kind(list), Type::List(_)) => {
                Some("write `[value; count]`".into())
            }

            (vector, TypeId::INT | TypeId::FLOAT)
                if is_vector(vector) && matches!(operator, Operator::Add | Operator::Sub) =>
            {
                Some("use another vector, or one member, such as `.x`".into())
            }
            (a, b) if matches!(self.kind(a), Type::Optional(_)) => self.conversion(a, b),
            (a, b) if matches!(self.kind(b), Type::Optional(_) | Type::Component(_)) => self.conversion(b, a),
            _ => None,
        };
        let message =
            format!("`{}` does not take {} and {}", operator.symbol(), self.describe(lhs.ty), self.describe(rhs.ty));
        self.errors.push(Diagnostic::new(span, message).or_help(help))
    }
}

pub(super) fn is_variant(value: Expr, tag: u32, span: Span) -> Expr {
    Expr::op(Op::Eq, [Expr::op(Op::Tag, [value], TypeId::INT, span), Expr::int(tag.into(), span)], TypeId::BOOL, span)
}

pub(super) fn arithmetic(lhs: Expr, operator: Operator, rhs: Expr, ty: TypeId, span: Span) -> Expr {
    let as_float = lhs.as_float.zip(rhs.as_float).and_then(|(a, b)| fold_floats(operator, a, b));
    let folded = match (lhs.literal(), rhs.literal()) {
        (Some(Op::Int(a)), Some(Op::Int(b))) => fold_ints(operator, a, b).map(|value| Expr::int(value, span)),
        (Some(Op::Float(a)), Some(Op::Float(b))) => fold_floats(operator, a, b).map(|value| Expr::float(value, span)),
        _ => None,
    };
    let is_exact =
        matches!((lhs.literal(), rhs.literal()), (Some(Op::Int(a)), Some(Op::Int(b))) if a.checked_rem(b) == Some(0));
    let quotient =
        lhs.quotient.or(rhs.quotient).or((operator == Operator::Div && ty == TypeId::INT && !is_exact).then_some(span));
    Expr { as_float, quotient, ..folded.unwrap_or_else(|| Expr::op(instruction(operator), [lhs, rhs], ty, span)) }
}
