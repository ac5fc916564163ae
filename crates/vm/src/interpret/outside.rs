//! The instructions that need the whole context, because they may run other scripts or collect garbage.

use smallvec::SmallVec;

use crate::code::{Instr, Reg};
use crate::frames::CallFrame;
use crate::native::NativeBody;
use crate::{Call, Fault, Host, ImportId, VmContext};

impl<H: Host> VmContext<'_, H> {
    /// Runs such an instruction, which lies before the place `next`.
    #[inline(always)]
    pub(crate) fn outside(&mut self, instr: &Instr, next: CallFrame) -> Result<(), Fault> {
        match *instr {
            Instr::CallNative { base, end, import, native } => self.call_native(next, base..end, import, native)?,
            _ => self.fork_or_new_map(instr, next.base as usize)?,
        }
        self.safe_point(next.base as usize);
        Ok(())
    }

    /// Calls a native whose arguments and result have some registers. Those above are free for the calls that it makes.
    #[inline(always)]
    pub(super) fn call_native(
        &mut self,
        CallFrame { pc, base }: CallFrame,
        registers: std::ops::Range<Reg>,
        import: ImportId,
        native: u32,
    ) -> Result<(), Fault> {
        let NativeBody::Full(body) = &self.natives.bodies[native as usize] else { unreachable!("linked as such") };
        let import = &self.program.module().imports[import.index()];
        self.machine.top = base as usize + usize::from(registers.end);
        body(self, Call { at: base as usize + usize::from(registers.start), pc, import })
    }

    #[inline(never)]
    fn fork_or_new_map(&mut self, instr: &Instr, base: usize) -> Result<(), Fault> {
        let (dst, result) = match *instr {
            Instr::Fork { base: first, end, function } => {
                let start = base + usize::from(first);
                self.machine.top = base + usize::from(end);
                let arguments = SmallVec::<[u64; 8]>::from_slice(&self.machine.stack[start..self.machine.top]);
                (first, H::fork(self, function, &arguments)?)
            }
            Instr::NewMap { dst, layout } => (dst, self.machine.memory.heap.new_map(self.program.types(), layout)?),
            _ => unreachable!("{instr:?} does not need the whole context"),
        };
        self.machine.stack[base + usize::from(dst)] = result;
        Ok(())
    }

    /// Collections happen only here, after an instruction is complete, when every live value is in a register.
    #[inline(always)]
    pub(super) fn safe_point(&mut self, base: usize) {
        if self.machine.memory.heap.wants_collection() {
            std::hint::cold_path();
            self.machine.top = base + self.program.largest_frame;
            self.collect();
        }
    }
}
