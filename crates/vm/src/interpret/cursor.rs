//! The interpreter's position in the code. It is always on an instruction, since no function runs past its end.
//!
//! Every arm of the dispatch loop moves it for itself, under a `name` of its own, which keeps LLVM from merging those
//! moves. It then copies the jump of the `match` into each arm as well. With one jump for all, scripts run a third
//! slower whenever the linker happens to lay that across two lines of the cache.

use crate::code::{Instr, Pc};

pub(super) struct Cursor<'a> {
    code: &'a [Instr],
    /// The running instruction, and all that lie after it.
    ahead: &'a [Instr],
    /// The first instruction of `ahead`, kept apart so that it can be read without a check.
    pub(super) instr: &'a Instr,
}

// Not `inline(always)`: an unoptimised build would give every copy its own room on the stack, and runs can nest.
impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn new(code: &'a [Instr], at: Pc) -> Self {
        let ahead = &code[at as usize..];
        Self { code, ahead, instr: &ahead[0] }
    }

    /// The position after the running instruction.
    #[inline]
    pub(super) fn next_pc(&self) -> Pc {
        (self.code.len() - self.ahead.len() + 1) as Pc
    }

    #[inline]
    pub(super) fn step(&mut self, name: &'static str) {
        self.go(self.ahead.get(1..), name);
    }

    #[inline]
    pub(super) fn jump(&mut self, to: Pc, name: &'static str) {
        self.go(self.code.get(to as usize..), name);
    }

    #[inline]
    fn go(&mut self, ahead: Option<&'a [Instr]>, name: &'static str) {
        let Some(ahead @ [instr, ..]) = ahead else { off_the_end(name) };
        (self.ahead, self.instr) = (ahead, instr);
    }
}

#[cold]
#[inline(never)]
fn off_the_end(name: &str) -> ! {
    unreachable!("`{name}` ran past the end of the code")
}
