//! Calls of natives. The commonest become instructions, which no script can tell from the calls.

use super::{Lowering, Operand, Verified, look_up};
use crate::code::{Instr, Reg};
use crate::heap::EntryOp;
use crate::native::DIRECT_SLOTS;
use crate::signature::Inline;
use crate::{Import, ImportId, Type, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn call_native(&mut self, id: ImportId) -> Verified {
        let import = look_up(self.imports, id.0, "native")?;
        let (native, signature) = self.links.natives[id.index()];
        // What is inlined goes by the types on the stack, so those must be the import's.
        for (above, &ty) in import.params.iter().rev().enumerate() {
            self.expect(ty, self.peek(above)?)?;
        }
        let gives_int = import.result == TypeId::INT;
        let instr = match signature.inline {
            Some(Inline::Pack) => return self.gather(&import.params, import.result, None),
            Some(Inline::Len) => return self.len(),
            Some(Inline::Unwrap) => return self.unwrap(import.result),
            Some(Inline::Push) => return self.append(false).and_then(|()| self.push_result(TypeId::UNIT)),
            Some(Inline::IsEmpty) => self.pop_slots(import).map(|(dst, [list])| Instr::IsEmpty { dst, list })?,
            Some(Inline::Pop) if self.types.width(import.result) == 2 => {
                self.pop_slots(import).map(|(dst, [list])| Instr::Pop { dst, list })?
            }
            Some(Inline::Abs) => {
                let (dst, [src]) = self.pop_slots(import)?;
                if gives_int { Instr::AbsInt { dst, src } } else { Instr::AbsFloat { dst, src } }
            }
            Some(Inline::Min) => {
                let (dst, [lhs, rhs]) = self.pop_slots(import)?;
                if gives_int { Instr::MinInt { dst, lhs, rhs } } else { Instr::MinFloat { dst, lhs, rhs } }
            }
            Some(Inline::Max) => {
                let (dst, [lhs, rhs]) = self.pop_slots(import)?;
                if gives_int { Instr::MaxInt { dst, lhs, rhs } } else { Instr::MaxFloat { dst, lhs, rhs } }
            }
            Some(Inline::ToFloat) => self.pop_slots(import).map(|(dst, [src])| Instr::ToFloat { dst, src })?,
            Some(Inline::ToInt) => self.pop_slots(import).map(|(dst, [src])| Instr::ToInt { dst, src })?,
            Some(Inline::Sqrt) => self.pop_slots(import).map(|(dst, [src])| Instr::Sqrt { dst, src })?,
            Some(Inline::Equal) if import.params[0] == TypeId::STRING => {
                self.pop_slots(import).map(|(dst, [lhs, rhs])| Instr::EqualString { dst, lhs, rhs })?
            }
            Some(Inline::Entry(EntryOp::Set)) if self.is_narrow_map(import.params[1], EntryOp::Set) => {
                let (_, [value, map, first, second]) = self.pop_slots(import)?;
                Instr::Entry { op: EntryOp::Set, value, map, key: [first, second], import: id }
            }
            Some(Inline::Entry(op)) if op != EntryOp::Set && self.is_narrow_map(import.params[0], op) => {
                let (value, [map, first, second]) = self.pop_slots(import)?;
                Instr::Entry { op, value, map, key: [first, second], import: id }
            }
            Some(Inline::BitAnd) => self.pop_slots(import).map(|(dst, [lhs, rhs])| Instr::BitAnd { dst, lhs, rhs })?,
            Some(Inline::BitOr) => self.pop_slots(import).map(|(dst, [lhs, rhs])| Instr::BitOr { dst, lhs, rhs })?,
            Some(Inline::BitXor) => self.pop_slots(import).map(|(dst, [lhs, rhs])| Instr::BitXor { dst, lhs, rhs })?,
            Some(shift @ (Inline::ShiftLeft | Inline::ShiftRight))
                if let Some(bits @ 0..64) = self.constant_under(0) =>
            {
                self.pop()?;
                let (lhs, dst, bits) = (self.pop_reg(TypeId::INT)?, self.top(), bits as u32);
                if shift == Inline::ShiftLeft {
                    Instr::ShiftLeft { dst, lhs, bits }
                } else {
                    Instr::ShiftRight { dst, lhs, bits }
                }
            }
            Some(Inline::Floor) => {
                let (first, members) = self.pop_slots::<3>(import)?;
                let members = (first..).zip(members).take(self.types.width(import.result));
                members.for_each(|(dst, src)| self.emit(Instr::Floor { dst, src }));
                return self.push_result(import.result);
            }
            Some(Inline::Clamp) if self.has_constant_bounds(self.types.width(import.result)) => {
                return self.clamp(import);
            }
            Some(kind @ (Inline::Dot | Inline::Length | Inline::Distance | Inline::Normalized)) => {
                return self.dot_product(kind, import);
            }
            Some(Inline::Direct | Inline::ShiftLeft | Inline::ShiftRight) => {
                let (dst, arguments) = self.pop_slots::<DIRECT_SLOTS>(import)?;
                Instr::CallDirect { dst, arguments, native }
            }
            _ => {
                let top = self.top();
                let base = self.pop_arguments(import.params.iter().copied())?;
                let end = top.max(base + self.types.width(import.result) as Reg);
                self.emit_outside(Instr::CallNative { base, end, import: id, native });
                return self.push_result(import.result);
            }
        };
        self.emit(instr);
        self.push_result(import.result)
    }

    /// Pops arguments of at most `N` slots. Gives the register for the result, and one that holds each slot.
    fn pop_slots<const N: usize>(&mut self, import: &Import) -> Verified<(Reg, [Reg; N])> {
        let (spare, mut sources) = (self.top(), Vec::new());
        for _ in &import.params {
            sources.extend(self.pop()?.sources.into_iter().rev());
        }
        let mut registers = [0; N];
        for ((register, source), spare) in registers.iter_mut().zip(sources.into_iter().rev()).zip(spare..) {
            *register = self.in_reg(source, spare);
        }
        Ok((self.top(), registers))
    }

    /// Whether `ty` is a map from a string or at most two plain slots to one slot. `Contains` needs no value.
    fn is_narrow_map(&self, ty: TypeId, op: EntryOp) -> bool {
        let Type::Map(key, value) = self.types[ty] else { return false };
        let is_narrow_key =
            key == TypeId::STRING || (matches!(self.types.width(key), 1 | 2) && self.types.is_plain(key));
        is_narrow_key && (self.types.width(value) == 1 || op == EntryOp::Contains)
    }

    /// Whether the stack ends in two constant vectors of some width, and no member of the first is the greater.
    fn has_constant_bounds(&self, width: usize) -> bool {
        let constant = |above| self.constant_under(above).map(f64::from_bits);
        (0..width).all(|at| constant(at + width).zip(constant(at)).is_some_and(|(low, high)| low <= high))
    }

    fn clamp(&mut self, import: &Import) -> Verified {
        let ((first, members), width) = (self.pop_slots::<9>(import)?, self.types.width(import.result));
        for (dst, at) in (first..).zip(0..width) {
            self.emit(Instr::MaxFloat { dst, lhs: members[at], rhs: members[at + width] });
            self.emit(Instr::MinFloat { dst, lhs: dst, rhs: members[at + 2 * width] });
        }
        self.push_result(import.result)
    }

    /// A dot product, or what is worked out from the root of one. The members are added in their order.
    fn dot_product(&mut self, kind: Inline, import: &Import) -> Verified {
        let (sum, width) = (self.top() + 6, self.types.width(import.params[0]));
        let (first, members) = self.pop_slots::<6>(import)?;
        let dst = if kind == Inline::Normalized { sum } else { first };
        for member in 0..width {
            let term = sum + Reg::from(member > 0);
            let (mut lhs, mut rhs) = (members[member], members[member + width * (import.params.len() - 1)]);
            if kind == Inline::Distance {
                self.emit(Instr::SubFloat { dst: term, lhs, rhs });
                (lhs, rhs) = (term, term);
            }
            self.emit(Instr::MulFloat { dst: term, lhs, rhs });
            if member > 0 {
                self.emit(Instr::AddFloat { dst: if member + 1 < width { sum } else { dst }, lhs: sum, rhs: term });
            }
        }
        if kind != Inline::Dot {
            self.emit(Instr::Sqrt { dst, src: dst });
        }
        if kind == Inline::Normalized {
            (first..).zip(&members[..width]).for_each(|(dst, &lhs)| self.emit(Instr::Normalize { dst, lhs, rhs: sum }));
        }
        self.push_result(import.result)
    }

    fn unwrap(&mut self, payload: TypeId) -> Verified {
        let mut sources = self.pop()?.sources;
        let last = sources.pop().expect("an optional has a slot for its tag");
        let tag = self.in_reg(last, self.top() + sources.len() as Reg);
        self.emit(Instr::Unwrap { tag });
        self.push(Operand { ty: payload, sources })
    }
}
