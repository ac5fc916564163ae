//! The stack as lowering sees it. Every slot has a home register, but a value is only put there when it has to be:
//! until then the slot remembers a constant or another register, which the instruction that uses it reads directly.
//!
//! Invariant: a delayed slot only ever refers to a slot of a lower entry, and that slot is at home.

use smallvec::SmallVec;

use super::{Lowering, Verified, look_up};
use crate::code::{Instr, Reg};
use crate::fiber::{Local, LocalId};
use crate::{StringId, TypeId};

/// The most entries, and the most slots, in one function's stack.
pub const MAX_FRAME: usize = 4096;

/// Where the value of a slot is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Reg(Reg),
    Const(u64),
}

/// A value that is not on the stack.
#[derive(Clone)]
pub(super) struct Operand {
    pub(super) ty: TypeId,
    pub(super) sources: SmallVec<[Source; 3]>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The id of this entry with all below it, so two stacks are alike exactly when their top ids are equal.
    id: LocalId,
    ty: TypeId,
    /// The entry's first slot.
    at: usize,
    /// How many of the entries up to and including this one have no name.
    operands: usize,
}

#[derive(Default)]
pub(super) struct Stack {
    entries: Vec<Entry>,
    slots: Vec<Source>,
    /// How many slots, from the bottom, are known to be at home.
    settled: usize,
    /// Whether every path to here passes through the last instruction, so that it can be changed.
    straight: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn emit(&mut self, instr: Instr) {
        self.out.code.push(instr);
        self.out.spans.push(self.span);
        self.out.layouts.push(self.layout());
        self.out.effort -= 1;
        self.stack.straight = true;
    }

    /// The first register above the stack.
    pub(super) fn top(&self) -> Reg {
        self.stack.slots.len() as Reg
    }

    /// The types and names of the whole stack.
    pub(super) fn layout(&self) -> Option<LocalId> {
        self.stack.entries.last().map(|entry| entry.id)
    }

    pub(super) fn entries(&self) -> usize {
        self.stack.entries.len()
    }

    pub(super) fn operands(&self) -> usize {
        self.stack.entries.last().map_or(0, |entry| entry.operands)
    }

    /// The type of the entry that has `above` entries over it.
    pub(super) fn peek(&self, above: usize) -> Verified<TypeId> {
        Ok(self.under(above)?.ty)
    }

    /// The slot that has `above` slots over it, if that is a constant.
    pub(super) fn constant_under(&self, above: usize) -> Option<u64> {
        if let Some(&Source::Const(bits)) = self.stack.slots.iter().nth_back(above) { Some(bits) } else { None }
    }

    fn under(&self, above: usize) -> Verified<Entry> {
        self.stack.entries.iter().rev().nth(above).copied().ok_or_else(|| "the stack is empty".into())
    }

    /// Pushes an entry whose slots are at home.
    fn push_entry(&mut self, ty: TypeId, name: Option<StringId>) -> Verified {
        let at = self.stack.slots.len();
        let operands = self.operands() + usize::from(name.is_none());
        let end = at + self.types.width(ty);
        if operands > self.links.operands {
            return Err(format!("this needs more than {} operands at once; split it with `let`", self.links.operands));
        }
        if end.max(self.stack.entries.len()) >= MAX_FRAME {
            return Err("there are too many locals in scope; split the function".into());
        }
        let id = self.out.locals.insert_full(Local { below: self.layout(), ty, name }).0 as LocalId;
        self.out.effort -= 1;
        self.stack.entries.push(Entry { id, ty, at, operands });
        self.stack.slots.extend((at..end).map(|slot| Source::Reg(slot as Reg)));
        self.out.largest_frame = self.out.largest_frame.max(end + 1);
        Ok(())
    }

    /// Pushes a value that the code has left in the registers at the top.
    pub(super) fn push_result(&mut self, ty: TypeId) -> Verified {
        self.push_entry(ty, None)
    }

    /// Emits an instruction that writes the register at the top, and pushes its result.
    pub(super) fn compute(&mut self, ty: TypeId, instr: impl FnOnce(Reg) -> Instr) -> Verified {
        self.emit(instr(self.top()));
        self.push_result(ty)
    }

    /// Pushes a value. Those of its sources that lie above the stack must be at or above their new homes, in order.
    pub(super) fn push(&mut self, operand: Operand) -> Verified {
        let floor = self.top();
        self.push_result(operand.ty)?;
        for (home, source) in (floor..).zip(operand.sources) {
            match source {
                Source::Reg(reg) if reg >= floor => self.transfer(home, source, floor),
                _ => {
                    self.stack.slots[usize::from(home)] = source;
                    self.stack.settled = self.stack.settled.min(home.into());
                }
            }
        }
        Ok(())
    }

    pub(super) fn pop(&mut self) -> Verified<Operand> {
        let Entry { ty, at, .. } = self.under(0)?;
        if self.guards.last().is_some_and(|guard| guard.entries == self.entries()) {
            return Err("this pops an entry that a `try` needs".into());
        }
        self.stack.entries.pop();
        self.stack.settled = self.stack.settled.min(at);
        Ok(Operand { ty, sources: self.stack.slots.drain(at..).collect() })
    }

    /// Pops a value of one slot, which must be of type `ty`.
    pub(super) fn pop_scalar(&mut self, ty: TypeId) -> Verified<Source> {
        let operand = self.pop()?;
        self.expect(ty, operand.ty)?;
        Ok(operand.sources[0])
    }

    /// Pops a value of one slot into a register.
    pub(super) fn pop_reg(&mut self, ty: TypeId) -> Verified<Reg> {
        let source = self.pop_scalar(ty)?;
        Ok(self.in_reg(source, self.top()))
    }

    /// Pops a value into consecutive registers, and returns the first.
    pub(super) fn pop_run(&mut self, ty: TypeId) -> Verified<Reg> {
        let operand = self.pop()?;
        self.expect(ty, operand.ty)?;
        if let Some(&Source::Reg(first)) = operand.sources.first()
            && (first..).zip(&operand.sources).all(|(reg, &source)| source == Source::Reg(reg))
        {
            return Ok(first);
        }
        let home = self.top();
        (home..).zip(operand.sources).for_each(|(reg, source)| self.transfer(reg, source, Reg::MAX));
        Ok(home)
    }

    /// Pops values of these types, each into its home, and returns where they start.
    pub(super) fn pop_arguments(&mut self, types: impl DoubleEndedIterator<Item = TypeId>) -> Verified<Reg> {
        for ty in types.rev() {
            self.settle_from(self.under(0)?.at);
            let found = self.pop()?.ty;
            self.expect(ty, found)?;
        }
        Ok(self.top())
    }

    /// Pops `count` values that are about to be rearranged, none of which then refers to another.
    pub(super) fn pop_detached(&mut self, count: usize) -> Verified<Vec<Operand>> {
        if let Some(lowest) = count.checked_sub(1) {
            let floor = self.under(lowest)?.at;
            self.settle_aliases(floor, floor as Reg..Reg::MAX);
        }
        let mut operands = (0..count).map(|_| self.pop()).collect::<Verified<Vec<_>>>()?;
        operands.reverse();
        Ok(operands)
    }

    /// A register that holds `source`. A constant is put into `spare`.
    pub(super) fn in_reg(&mut self, source: Source, spare: Reg) -> Reg {
        match source {
            Source::Reg(reg) => reg,
            Source::Const(bits) => {
                self.emit(Instr::Const { dst: spare, bits });
                spare
            }
        }
    }

    /// Gives `dst` the value of `source`. Registers from `dead` up will not be read again.
    pub(super) fn transfer(&mut self, dst: Reg, source: Source, dead: Reg) {
        let src = match source {
            Source::Const(bits) => return self.emit(Instr::Const { dst, bits }),
            Source::Reg(src) if src == dst => return,
            Source::Reg(src) => src,
        };
        match self.out.code.last_mut().and_then(Instr::dst_mut) {
            // The instruction that has just computed the value can write it to the right place itself.
            Some(written) if self.stack.straight && *written == src && src >= dead => *written = dst,
            _ => self.emit(Instr::Move { dst, src }),
        }
    }

    fn settle(&mut self, slot: usize) {
        let source = std::mem::replace(&mut self.stack.slots[slot], Source::Reg(slot as Reg));
        self.transfer(slot as Reg, source, Reg::MAX);
    }

    /// Brings home the slots from `start` up.
    fn settle_from(&mut self, start: usize) {
        (start.max(self.stack.settled)..self.stack.slots.len()).for_each(|slot| self.settle(slot));
    }

    /// Brings home those slots from `start` up that refer to one of `registers`.
    fn settle_aliases(&mut self, start: usize, registers: std::ops::Range<Reg>) {
        for slot in start.max(self.stack.settled)..self.stack.slots.len() {
            if matches!(self.stack.slots[slot], Source::Reg(reg) if registers.contains(&reg)) {
                self.settle(slot);
            }
        }
    }

    /// Brings every slot home, as they must be wherever paths branch or merge.
    pub(super) fn settle_all(&mut self) {
        self.settle_from(0);
        self.stack.settled = self.stack.slots.len();
    }

    /// Continues at a label, where the stack has this layout.
    pub(super) fn restore(&mut self, layout: Option<LocalId>) -> Verified {
        // An entry is interned after those below it, so the greater id is never an ancestor of the other.
        let (mut wanted, mut missing) = (layout, Vec::new());
        while wanted != self.layout() {
            match wanted {
                Some(id) if wanted > self.layout() => {
                    let local = self.out.locals[id as usize];
                    missing.push(local);
                    wanted = local.below;
                }
                _ => _ = self.pop()?,
            }
        }
        missing.iter().rev().try_for_each(|local| self.push_entry(local.ty, local.name))?;
        for slot in self.stack.settled..self.stack.slots.len() {
            self.stack.slots[slot] = Source::Reg(slot as Reg);
        }
        self.stack.settled = self.stack.slots.len();
        self.stack.straight = false;
        Ok(())
    }

    pub(super) fn declare(&mut self, name: StringId) -> Verified {
        self.settle_from(self.under(0)?.at);
        let ty = self.pop()?.ty;
        self.push_entry(ty, Some(name))
    }

    pub(super) fn load(&mut self, entry: u32) -> Verified {
        let Entry { ty, at, .. } = *look_up(&self.stack.entries, entry, "entry")?;
        self.push(Operand { ty, sources: self.stack.slots[at..][..self.types.width(ty)].into() })
    }

    pub(super) fn store(&mut self, entry: u32) -> Verified {
        let Entry { ty, at, .. } = *look_up(&self.stack.entries, entry, "entry")?;
        let (value, width) = (self.under(0)?, self.types.width(ty));
        if entry as usize + 1 == self.stack.entries.len() {
            return Err("an entry cannot be stored in itself".into());
        }
        self.expect(ty, value.ty)?;

        // Whatever still reads the old value must do so now, unless it is a slot that is stored back where it was.
        let target = at as Reg..(at + width) as Reg;
        for slot in self.stack.settled.max(at + width)..self.stack.slots.len() {
            let Source::Reg(reg) = self.stack.slots[slot] else { continue };
            if target.contains(&reg) && slot != value.at + usize::from(reg - target.start) {
                self.settle(slot);
            }
        }
        let sources = self.pop()?.sources;
        for (dst, source) in target.zip(sources).rev() {
            self.stack.slots[usize::from(dst)] = Source::Reg(dst);
            self.transfer(dst, source, self.top());
        }
        Ok(())
    }

    pub(super) fn slide(&mut self, count: u32) -> Verified {
        let floor = self.under(count as usize)?.at;
        let value = self.under(0)?;
        // One slot can move down from anywhere. Several could overwrite each other's sources.
        if self.types.width(value.ty) > 1 {
            self.settle_aliases(value.at, floor as Reg..Reg::MAX);
        }
        let value = self.pop()?;
        (0..count).try_for_each(|_| self.pop().map(drop))?;
        self.push(value)
    }
}
