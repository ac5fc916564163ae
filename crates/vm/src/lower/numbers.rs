//! Arithmetic and comparisons. A constant operand becomes an immediate, and a comparison joins the jump after it.

use std::num::NonZeroU32;

use super::{Lowering, Source, Verified};
use crate::code::{Instr, Reg};
use crate::{Label, Op, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Op) -> Verified {
        let [lhs, rhs] = &self.pop_detached(2)?[..] else { unreachable!("two were popped") };
        let is_vector = |ty| matches!(ty, TypeId::VEC2 | TypeId::VEC3);
        let ty = match (lhs.ty, rhs.ty, op) {
            (TypeId::INT, TypeId::INT, _) | (TypeId::FLOAT, TypeId::FLOAT, _) => lhs.ty,
            (vector, TypeId::FLOAT, Op::Mul | Op::Div) | (TypeId::FLOAT, vector, Op::Mul | Op::Div)
                if is_vector(vector) =>
            {
                vector
            }
            (a, b, _) if a == b && is_vector(a) && op != Op::Rem => a,
            (a, b, _) => return Err(format!("{op:?} does not take {} and {}", self.types.name(a), self.types.name(b))),
        };
        let (home, width) = (self.top(), self.types.width(ty));
        let spare = home + (lhs.sources.len() + rhs.sources.len()) as Reg;
        let mut left = lhs.sources.clone();
        if width > 1 && left[..] == [Source::Reg(home)] {
            // The first member of the result would overwrite the factor.
            self.transfer(spare + 2, left[0], home);
            left[0] = Source::Reg(spare + 2);
        }
        for (dst, member) in (home..).zip(0..width) {
            let a = left[member % left.len()];
            let b = rhs.sources[member % rhs.sources.len()];
            // Adding and multiplying commute, and an immediate stands on the right.
            let (a, b) = if matches!((op, a), (Op::Add | Op::Mul, Source::Const(_))) { (b, a) } else { (a, b) };
            let lhs = self.in_reg(a, spare);
            let immediate = match b {
                Source::Const(bits) if ty == TypeId::INT => with_int(op, dst, lhs, bits as i64),
                Source::Const(bits) => with_float(op, dst, lhs, f64::from_bits(bits)),
                Source::Reg(_) => None,
            };
            let instr = immediate.unwrap_or_else(|| with_reg(op, ty, dst, lhs, self.in_reg(b, spare + 1)));
            self.emit(instr);
        }
        self.push_result(ty)
    }

    pub(super) fn negate(&mut self) -> Verified {
        let (operand, home) = (self.pop()?, self.top());
        if !matches!(operand.ty, TypeId::INT | TypeId::FLOAT | TypeId::VEC2 | TypeId::VEC3) {
            return self.mismatch("a number or a vector", operand.ty);
        }
        for (dst, &source) in (home..).zip(&operand.sources) {
            let src = self.in_reg(source, dst);
            self.emit(match operand.ty {
                TypeId::INT => Instr::MulIntImm { dst, lhs: src, rhs: -1 },
                _ => Instr::NegFloat { dst, src },
            });
        }
        self.push_result(operand.ty)
    }

    pub(super) fn not(&mut self) -> Verified {
        let src = self.pop_reg(TypeId::BOOL)?;
        self.compute(TypeId::BOOL, |dst| Instr::Not { dst, src })
    }

    pub(super) fn compare(&mut self, op: Op) -> Verified {
        let ty = self.peek(0)?;
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let has_bits = is_equality && self.types.width(ty) == 1 && self.types.is_plain(ty);
        if !has_bits && !matches!(ty, TypeId::INT | TypeId::FLOAT) {
            return Err(format!("{op:?} does not take {}", self.types.name(ty)));
        }
        let rhs = self.pop_scalar(ty)?;
        let lhs = self.pop_scalar(ty)?;
        let jump = |next| match next {
            Op::JumpIf(label) => Some((true, label)),
            Op::JumpUnless(label) => Some((false, label)),
            _ => None,
        };
        // Floats are seldom tested for equality, so that has no jump of its own.
        if !(is_equality && ty == TypeId::FLOAT)
            && let Some((when, label)) = self.fuse(jump)
        {
            return self.compare_and_jump(op, ty, [lhs, rhs], when, label);
        }

        let (dst, spare) = (self.top(), self.top() + 2);
        let a = self.in_reg(lhs, spare);
        let b = self.in_reg(rhs, spare + 1);
        let (lhs, rhs) = if matches!(op, Op::Gt | Op::Ge) { (b, a) } else { (a, b) };
        self.emit(match (op, ty) {
            (Op::Lt | Op::Gt, TypeId::FLOAT) => Instr::LessFloat { dst, lhs, rhs },
            (Op::Le | Op::Ge, TypeId::FLOAT) => Instr::AtMostFloat { dst, lhs, rhs },
            (_, TypeId::FLOAT) => Instr::EqualFloat { dst, lhs, rhs },
            (Op::Lt | Op::Gt, _) => Instr::LessInt { dst, lhs, rhs },
            (Op::Le | Op::Ge, _) => Instr::AtMostInt { dst, lhs, rhs },
            _ => Instr::Equal { dst, lhs, rhs },
        });
        if op == Op::Ne {
            self.emit(Instr::Not { dst, src: dst });
        }
        self.push_result(TypeId::BOOL)
    }

    fn compare_and_jump(&mut self, op: Op, ty: TypeId, [a, b]: [Source; 2], when: bool, label: Label) -> Verified {
        let (spare, to) = (self.top() + 2, 0);
        let lhs = self.in_reg(a, spare);
        if ty == TypeId::FLOAT {
            if let Source::Const(bits) = b
                && let rhs = f64::from_bits(bits)
                && rhs.is_finite()
            {
                // To be at most one float is to be less than the next.
                return self.branch(
                    label,
                    match op {
                        Op::Lt => Instr::JumpLessFloatImm { lhs, rhs, when, to },
                        Op::Le => Instr::JumpLessFloatImm { lhs, rhs: rhs.next_up(), when, to },
                        Op::Gt => Instr::JumpGreaterFloatImm { lhs, rhs, when, to },
                        _ => Instr::JumpGreaterFloatImm { lhs, rhs: rhs.next_down(), when, to },
                    },
                );
            }
            let rhs = self.in_reg(b, spare + 1);
            let (lhs, rhs) = if matches!(op, Op::Gt | Op::Ge) { (rhs, lhs) } else { (lhs, rhs) };
            return self.branch(
                label,
                match op {
                    Op::Lt | Op::Gt => Instr::JumpLessFloat { lhs, rhs, when, to },
                    _ => Instr::JumpAtMostFloat { lhs, rhs, when, to },
                },
            );
        }
        let op = match op {
            _ if when => op,
            Op::Eq => Op::Ne,
            Op::Ne => Op::Eq,
            Op::Lt => Op::Ge,
            Op::Le => Op::Gt,
            Op::Gt => Op::Le,
            _ => Op::Lt,
        };
        self.branch(
            label,
            match (op, b) {
                (Op::Eq, Source::Reg(rhs)) => Instr::JumpEqual { lhs, rhs, to },
                (Op::Ne, Source::Reg(rhs)) => Instr::JumpUnequal { lhs, rhs, to },
                (Op::Lt, Source::Reg(rhs)) => Instr::JumpLess { lhs, rhs, to },
                (Op::Le, Source::Reg(rhs)) => Instr::JumpAtMost { lhs, rhs, to },
                (Op::Gt, Source::Reg(rhs)) => Instr::JumpLess { lhs: rhs, rhs: lhs, to },
                (_, Source::Reg(rhs)) => Instr::JumpAtMost { lhs: rhs, rhs: lhs, to },
                (Op::Eq, Source::Const(bits)) => Instr::JumpEqualImm { lhs, rhs: bits as i64, to },
                (Op::Ne, Source::Const(bits)) => Instr::JumpUnequalImm { lhs, rhs: bits as i64, to },
                (Op::Lt, Source::Const(bits)) => Instr::JumpLessImm { lhs, rhs: bits as i64, to },
                (Op::Le, Source::Const(bits)) => Instr::JumpAtMostImm { lhs, rhs: bits as i64, to },
                (Op::Gt, Source::Const(bits)) => Instr::JumpGreaterImm { lhs, rhs: bits as i64, to },
                (_, Source::Const(bits)) => Instr::JumpAtLeastImm { lhs, rhs: bits as i64, to },
            },
        )
    }
}

fn with_int(op: Op, dst: Reg, lhs: Reg, rhs: i64) -> Option<Instr> {
    let is_power_of_two = rhs > 0 && rhs.count_ones() == 1;
    let divisor = || NonZeroU32::new(rhs.try_into().ok()?);
    Some(match op {
        Op::Add => Instr::AddIntImm { dst, lhs, rhs },
        Op::Sub => Instr::AddIntImm { dst, lhs, rhs: rhs.checked_neg()? },
        Op::Mul => Instr::MulIntImm { dst, lhs, rhs },
        Op::Div if is_power_of_two => Instr::ShiftRight { dst, lhs, bits: rhs.ilog2() },
        Op::Div => Instr::DivIntImm { dst, lhs, rhs: divisor()? },
        _ if is_power_of_two => Instr::Mask { dst, lhs, mask: rhs as u64 - 1 },
        _ => Instr::RemIntImm { dst, lhs, rhs: divisor()? },
    })
}

fn with_float(op: Op, dst: Reg, lhs: Reg, rhs: f64) -> Option<Instr> {
    match op {
        Op::Add => Some(Instr::AddFloatImm { dst, lhs, rhs }),
        Op::Sub => Some(Instr::AddFloatImm { dst, lhs, rhs: -rhs }),
        Op::Mul => Some(Instr::MulFloatImm { dst, lhs, rhs }),
        Op::Div if rhs != 0.0 => Some(Instr::DivFloatImm { dst, lhs, rhs }),
        _ => None,
    }
}

fn with_reg(op: Op, ty: TypeId, dst: Reg, lhs: Reg, rhs: Reg) -> Instr {
    match (op, ty) {
        (Op::Add, TypeId::INT) => Instr::AddInt { dst, lhs, rhs },
        (Op::Sub, TypeId::INT) => Instr::SubInt { dst, lhs, rhs },
        (Op::Mul, TypeId::INT) => Instr::MulInt { dst, lhs, rhs },
        (Op::Div, TypeId::INT) => Instr::DivInt { dst, lhs, rhs },
        (_, TypeId::INT) => Instr::RemInt { dst, lhs, rhs },
        (Op::Add, _) => Instr::AddFloat { dst, lhs, rhs },
        (Op::Sub, _) => Instr::SubFloat { dst, lhs, rhs },
        (Op::Mul, _) => Instr::MulFloat { dst, lhs, rhs },
        (Op::Div, _) => Instr::DivFloat { dst, lhs, rhs },
        _ => Instr::RemFloat { dst, lhs, rhs },
    }
}
