//! Calls of natives. The commonest become instructions, which no script can tell from the calls.

use super::{Lowering, Operand, Verified, look_up};
use crate::code::{Instr, Reg};
use crate::native::DIRECT_SLOTS;
use crate::signature::{EntryOp, Inline};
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
            Some(Inline::Entry(EntryOp::Set)) if self.is_narrow_map(import.params[1]) => {
                self.pop_slots(import).map(|(_, [src, map, key])| Instr::MapSet { src, map, key })?
            }
            Some(Inline::Entry(op)) if op != EntryOp::Set && self.is_narrow_map(import.params[0]) => {
                let (dst, [map, key]) = self.pop_slots(import)?;
                match op {
                    EntryOp::Index => Instr::MapIndex { dst, map, key, import: id, native },
                    EntryOp::Get => Instr::MapGet { dst, map, key },
                    EntryOp::Remove => Instr::MapRemove { dst, map, key },
                    _ => Instr::MapContains { dst, map, key },
                }
            }
            Some(Inline::Direct) => {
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

    /// Whether `ty` is a map from a string or one plain slot to one slot.
    fn is_narrow_map(&self, ty: TypeId) -> bool {
        let Type::Map(key, value) = self.types[ty] else { return false };
        let is_narrow_key = key == TypeId::STRING || (self.types.width(key) == 1 && self.types.is_plain(key));
        is_narrow_key && self.types.width(value) == 1
    }

    fn unwrap(&mut self, payload: TypeId) -> Verified {
        let mut sources = self.pop()?.sources;
        let last = sources.pop().expect("an optional has a slot for its tag");
        let tag = self.in_reg(last, self.top() + sources.len() as Reg);
        self.emit(Instr::Unwrap { tag });
        self.push(Operand { ty: payload, sources })
    }
}
