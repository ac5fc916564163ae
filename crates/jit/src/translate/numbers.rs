//! Arithmetic and comparisons. Cranelift never fuses or reorders operations on floats, so the results are the interpreter's.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use runewheel_vm::code::{Instr, Reg};

use super::Translator;

impl Translator<'_, '_> {
    pub(super) fn compare_ints(&mut self, comparison: IntCC, lhs: Reg, rhs: Reg) -> Value {
        let (lhs, rhs) = (self.read_int(lhs), self.read_int(rhs));
        self.ins().icmp(comparison, lhs, rhs)
    }

    pub(super) fn compare_floats(&mut self, comparison: FloatCC, lhs: Reg, rhs: Reg) -> Value {
        let (lhs, rhs) = (self.read_float(lhs), self.read_float(rhs));
        self.ins().fcmp(comparison, lhs, rhs)
    }

    /// A condition as a bool's slot.
    pub(super) fn bool(&mut self, condition: Value) -> Value {
        self.ins().uextend(I64, condition)
    }

    /// The result of an operation that also tells whether it has overflowed.
    fn checked(&mut self, (result, overflows): (Value, Value)) -> Value {
        self.exit_if(overflows);
        result
    }

    /// `lhs / divisor`, where `lhs` is not negative. A multiplication takes the place of the division.
    pub(super) fn divide_natural(&mut self, lhs: Value, divisor: u64) -> Value {
        if divisor.is_power_of_two() {
            return if divisor == 1 { lhs } else { self.ins().ushr_imm_s(lhs, i64::from(divisor.ilog2())) };
        }
        // With 63 bits to divide, this factor fits a word and is exact (Granlund and Montgomery, 1994).
        let factor = self.int(((1u128 << (64 + divisor.ilog2())) / u128::from(divisor) + 1) as i64);
        let high = self.ins().umulhi(lhs, factor);
        self.ins().ushr_imm_s(high, i64::from(divisor.ilog2()))
    }

    /// `lhs / rhs`, rounding down.
    fn divide(&mut self, lhs: Value, rhs: Value) -> Value {
        if let Some(divisor @ 1..) = self.constant(rhs) {
            // Inverting a negative number's bits, before and after, makes the division round down.
            let sign = self.ins().sshr_imm_s(lhs, 63);
            let natural = self.ins().bxor(lhs, sign);
            let quotient = self.divide_natural(natural, divisor as u64);
            return self.ins().bxor(quotient, sign);
        }
        self.exit_if_imm(IntCC::Equal, rhs, 0);
        self.exit_if_imm(IntCC::Equal, lhs, i64::MIN);
        let quotient = self.ins().sdiv(lhs, rhs);
        let (whole, signs) = (self.ins().imul(quotient, rhs), self.ins().bxor(lhs, rhs));
        let (is_inexact, is_negative) =
            (self.ins().icmp(IntCC::NotEqual, whole, lhs), self.ins().ushr_imm_s(signs, 63));
        let is_inexact = self.bool(is_inexact);
        let excess = self.ins().band(is_inexact, is_negative);
        self.ins().isub(quotient, excess)
    }

    fn remainder(&mut self, lhs: Value, rhs: Value) -> Value {
        if let Some(divisor) = self.constant(rhs).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) {
            return self.ins().band_imm_s(lhs, divisor - 1);
        }
        let quotient = self.divide(lhs, rhs);
        let whole = self.ins().imul(quotient, rhs);
        self.ins().isub(lhs, whole)
    }

    /// Exits if a float is zero, and else gives it.
    fn divisor(&mut self, rhs: Value) -> Value {
        let zero = self.ins().f64const(0.0);
        let is_zero = self.ins().fcmp(FloatCC::Equal, rhs, zero);
        self.exit_if(is_zero);
        rhs
    }

    fn truncate(&mut self, value: Value) -> Value {
        let (size, limit) = (self.ins().fabs(value), self.ins().f64const(-(i64::MIN as f64)));
        let is_too_large = self.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, size, limit);
        self.exit_if(is_too_large);
        self.ins().fcvt_to_sint(I64, value)
    }

    /// `rhs` if `first` is less than `second`, and else `lhs`.
    fn choose(&mut self, [first, second]: [Value; 2], lhs: Value, rhs: Value) -> Value {
        let is_less = self.ins().fcmp(FloatCC::LessThan, first, second);
        self.ins().select(is_less, rhs, lhs)
    }

    /// The result of [`Instr::Normalize`].
    fn normalize(&mut self, member: Value, length: Value) -> Value {
        let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|it| self.ins().f64const(it));
        let scale = self.ins().fdiv(one, length);
        let scaled = self.ins().fmul(member, scale);
        let if_finite = self.choose([scale, infinity], zero, scaled);
        self.choose([zero, scale], zero, if_finite)
    }

    /// Translates an operation on numbers, and tells whether the instruction is one.
    pub(super) fn number(&mut self, mut instr: Instr) -> bool {
        let Some(&mut dst) = instr.dst_mut() else { return false };
        let Some(result) = self.on_ints(instr).or_else(|| self.on_floats(instr)) else { return false };
        let result = if self.type_of(result).bits() < 64 { self.bool(result) } else { result };
        self.write(dst, result);
        true
    }

    #[rustfmt::skip]
    fn on_ints(&mut self, instr: Instr) -> Option<Value> {
        use Instr::*;
        let (a, b) = match instr {
            AddInt { lhs, rhs, .. } | SubInt { lhs, rhs, .. } | MulInt { lhs, rhs, .. } | DivInt { lhs, rhs, .. }
            | RemInt { lhs, rhs, .. } | MinInt { lhs, rhs, .. } | MaxInt { lhs, rhs, .. } | BitAnd { lhs, rhs, .. }
            | BitOr { lhs, rhs, .. } | BitXor { lhs, rhs, .. } | Equal { lhs, rhs, .. } | LessInt { lhs, rhs, .. }
            | AtMostInt { lhs, rhs, .. } => (self.read_int(lhs), self.read_int(rhs)),
            AddIntImm { lhs, rhs, .. } | MulIntImm { lhs, rhs, .. } => (self.read_int(lhs), self.int(rhs)),
            DivIntImm { lhs, rhs, .. } | RemIntImm { lhs, rhs, .. } => (self.read_int(lhs), self.int(rhs.get().into())),
            ShiftLeft { lhs, bits, .. } | ShiftRight { lhs, bits, .. } => (self.read_int(lhs), self.int(bits.into())),
            Mask { lhs, mask, .. } => (self.read_int(lhs), self.int(mask as i64)),
            Not { src, .. } => (self.read_int(src), self.int(1)),
            AbsInt { src, .. } | ToFloat { src, .. } => (self.read_int(src), self.int(i64::MIN)),
            _ => return None,
        };
        Some(match instr {
            AddInt { .. } | AddIntImm { .. } => { let sum = self.ins().sadd_overflow(a, b); self.checked(sum) }
            SubInt { .. } => { let difference = self.ins().ssub_overflow(a, b); self.checked(difference) }
            MulInt { .. } | MulIntImm { .. } => { let product = self.ins().smul_overflow(a, b); self.checked(product) }
            DivInt { .. } | DivIntImm { .. } => self.divide(a, b),
            RemInt { .. } | RemIntImm { .. } => self.remainder(a, b),
            AbsInt { .. } => { self.exit_if_ints(IntCC::Equal, a, b); self.ins().iabs(a) }
            MinInt { .. } => self.ins().smin(a, b),
            MaxInt { .. } => self.ins().smax(a, b),
            ShiftLeft { .. } => self.ins().ishl(a, b),
            ShiftRight { .. } => self.ins().sshr(a, b),
            BitAnd { .. } | Mask { .. } => self.ins().band(a, b),
            BitOr { .. } => self.ins().bor(a, b),
            BitXor { .. } | Not { .. } => self.ins().bxor(a, b),
            Equal { .. } => self.ins().icmp(IntCC::Equal, a, b),
            LessInt { .. } => self.ins().icmp(IntCC::SignedLessThan, a, b),
            AtMostInt { .. } => self.ins().icmp(IntCC::SignedLessThanOrEqual, a, b),
            _ => self.ins().fcvt_from_sint(F64, a),
        })
    }

    #[rustfmt::skip]
    fn on_floats(&mut self, instr: Instr) -> Option<Value> {
        use Instr::*;
        let (a, b) = match instr {
            AddFloat { lhs, rhs, .. } | SubFloat { lhs, rhs, .. } | MulFloat { lhs, rhs, .. }
            | DivFloat { lhs, rhs, .. } | RemFloat { lhs, rhs, .. } | MinFloat { lhs, rhs, .. }
            | MaxFloat { lhs, rhs, .. } | EqualFloat { lhs, rhs, .. } | LessFloat { lhs, rhs, .. }
            | AtMostFloat { lhs, rhs, .. } | Normalize { lhs, rhs, .. } => (self.read_float(lhs), self.read_float(rhs)),
            AddFloatImm { lhs, rhs, .. } | MulFloatImm { lhs, rhs, .. } | DivFloatImm { lhs, rhs, .. } => {
                (self.read_float(lhs), self.ins().f64const(rhs))
            }
            NegFloat { src, .. } | AbsFloat { src, .. } | Sqrt { src, .. } | Floor { src, .. } | ToInt { src, .. } => {
                (self.read_float(src), self.read_float(src))
            }
            _ => return None,
        };
        Some(match instr {
            AddFloat { .. } | AddFloatImm { .. } => self.ins().fadd(a, b),
            SubFloat { .. } => self.ins().fsub(a, b),
            MulFloat { .. } | MulFloatImm { .. } => self.ins().fmul(a, b),
            DivFloatImm { .. } => self.ins().fdiv(a, b),
            DivFloat { .. } => { let b = self.divisor(b); self.ins().fdiv(a, b) }
            RemFloat { .. } => {
                let bits = [a, self.divisor(b)].map(|it| self.cast(it, I64));
                self.call_helper(self.links.helpers.remainder, &bits)
            }
            MinFloat { .. } => self.choose([b, a], a, b),
            MaxFloat { .. } => self.choose([a, b], a, b),
            Normalize { .. } => self.normalize(a, b),
            NegFloat { .. } => self.ins().fneg(a),
            AbsFloat { .. } => self.ins().fabs(a),
            Sqrt { .. } => self.ins().sqrt(a),
            Floor { .. } => self.ins().floor(a),
            EqualFloat { .. } => self.ins().fcmp(FloatCC::Equal, a, b),
            LessFloat { .. } => self.ins().fcmp(FloatCC::LessThan, a, b),
            AtMostFloat { .. } => self.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
            _ => self.truncate(a),
        })
    }
}
