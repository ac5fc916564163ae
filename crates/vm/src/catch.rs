//! `try`. It costs nothing until there is a fault, when a table tells where each of the running calls would go on.

use crate::code::Pc;
use crate::frames::CallFrame;
use crate::interpret::Stop;
use crate::{Fault, Host, Severity, VmContext};

/// The fuel that catching a fault costs, besides one for each call that is running.
const FUEL_PER_CATCH: usize = 200;

/// Where a fault in each instruction of a program is caught.
#[derive(Debug, Default)]
pub(crate) struct Catches {
    /// Where each stretch of code starts, in order, with the position in `handlers` of its innermost `try`.
    pub(crate) stretches: Vec<(Pc, Option<usize>)>,
    /// Where each `try` goes on after a fault.
    pub(crate) handlers: Vec<Pc>,
}

impl Catches {
    pub(crate) fn handler(&self, pc: Pc) -> Option<Pc> {
        let stretch = self.stretches.partition_point(|&(start, _)| start <= pc).checked_sub(1)?;
        Some(self.handlers[self.stretches[stretch].1?])
    }
}

impl<H: Host> VmContext<'_, H> {
    /// Continues a run that faulted `at` some place, for as long as one of its calls above `floor` catches the faults.
    #[cold]
    pub(crate) fn recover(
        &mut self,
        mut fault: Fault,
        floor: usize,
        mut at: CallFrame,
    ) -> (Result<Stop, Fault>, CallFrame) {
        while fault.severity() < Severity::Exhausted {
            let callers = self.machine.frames.len - floor - 1;
            let calls = self.machine.frames.from(floor + 1).enumerate().chain([(callers, at)]);
            let catcher = |(depth, frame): (usize, CallFrame)| {
                Some((depth, CallFrame { pc: self.program.catches.handler(frame.pc - 1)?, ..frame }))
            };
            let Some((depth, handler)) = calls.rev().find_map(catcher) else { break };
            if let Err(exhausted) = self.machine.fuel.burn(FUEL_PER_CATCH + callers + fault.message().len() / 8) {
                return (Err(exhausted), at);
            }
            let caught = self.locate(fault, floor, at);
            self.host.caught(&caught);
            self.machine.frames.len = floor + 1 + depth;
            match self.run(handler) {
                (Err(next), place) => (fault, at) = (next, place),
                stopped => return stopped,
            }
        }
        (Err(fault), at)
    }
}
