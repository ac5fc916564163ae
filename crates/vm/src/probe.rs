//! Looking into scripts while they run. A program can be lowered with *probes*, at each of which the host is called.
//!
//! Probes burn no fuel and change no wait site. So a program with them and one without run alike, and share their states.

use crate::code::{Instr, Pc};
use crate::frames::CallFrame;
use crate::{Fault, FunctionId, Host, Program, Span, TypeId, VmContext};

/// A moment in a script's run at which the host is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// A function has been entered.
    Enter,
    /// A function is about to return.
    Leave,
    /// A fiber is about to wait.
    Wait,
    /// A fiber's wait is over.
    Resume,
    /// A statement is about to run.
    Statement,
    /// A function or a native has just returned to its caller.
    Returned,
    /// The innermost call has had a fault.
    Fault,
}

/// The position among a function's instructions at which each of its statements starts, with the statement's place.
pub type Statements = Vec<(u32, Span)>;

/// Which probes a program has.
#[derive(Clone, Copy, Default)]
pub enum Probes<'a> {
    /// None, as a game is played.
    #[default]
    None,
    /// The probes at which a call begins, ends, waits and resumes.
    Calls,
    /// Every probe. This has the statements of each function, by [`FunctionId`].
    Statements(&'a [Statements]),
}

/// An instruction of a program with probes. Functions that are added to the program do not move it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(Pc);

/// A local's name, type and value.
pub type LocalValue<'a> = (&'a str, TypeId, &'a [u64]);

/// One of the calls that are running.
pub struct RunningCall<'a> {
    /// The function that was called.
    pub function: FunctionId,
    /// The instruction that the call is at.
    pub address: Address,
    /// The source of that instruction.
    pub span: Span,
    /// The locals that the source can name there, outermost first.
    pub locals: Vec<LocalValue<'a>>,
}

impl Program {
    /// The probe of each statement, with its function and its place.
    pub fn statements(&self) -> impl Iterator<Item = (Address, FunctionId, Span)> {
        let probes = (0..).zip(&self.code).filter(|(_, it)| matches!(it, Instr::Probe { probe: Probe::Statement }));
        probes.map(|(pc, _)| (Address(pc), self.origin(pc).0, self.origin(pc).1))
    }

    /// The locals that the source can name at an instruction, outermost first, each with its first register.
    pub fn locals_at(&self, Address(pc): Address) -> Vec<(&str, TypeId, usize)> {
        let chain = std::iter::successors(self.layouts[pc as usize], |&id| self.locals[id as usize].below);
        let entries = Vec::from_iter(chain.map(|id| self.locals[id as usize]));
        let mut end: usize = entries.iter().map(|it| self.types().width(it.ty)).sum();
        let mut locals = Vec::<(&str, _, _)>::new();
        for entry in entries {
            end -= self.types().width(entry.ty);
            let name = entry.name.map_or("_", |name| &self.module().strings[name.index()]);
            if name != "_" && !name.starts_with('#') && locals.iter().all(|inner| inner.0 != name) {
                locals.push((name, entry.ty, end));
            }
        }
        locals.reverse();
        locals
    }
}

impl<H: Host> VmContext<'_, H> {
    /// Notes where the innermost call is, which its frame only says once it calls a script directly.
    #[cold]
    pub(crate) fn note_position(&mut self, at: CallFrame) {
        let machine = &mut *self.machine;
        machine.positions.resize(machine.frames.len, at);
        machine.positions.last_mut().into_iter().for_each(|position| *position = at);
    }

    /// Calls the host, which may run scripts above all the registers that are in use.
    #[cold]
    pub(crate) fn probe(&mut self, probe: Probe, at: CallFrame) {
        self.note_position(at);
        let top = std::mem::replace(&mut self.machine.top, at.base as usize + self.program.largest_frame);
        H::probe(self, probe);
        self.machine.top = top;
    }

    /// How many calls are running.
    pub fn depth(&self) -> usize {
        self.machine.frames.len
    }

    /// How many of the running calls belong to fibers outside the innermost, which have sent it an event or forked it.
    pub fn outer_depth(&self) -> usize {
        self.machine.frames.from(0).rposition(|frame| frame.pc == 0).unwrap_or(0)
    }

    /// Where the running call that has `outer` others around it is. This is only known at a probe.
    fn position(&self, outer: usize) -> CallFrame {
        let callee = self.machine.frames.from(0).nth(outer + 1).filter(|frame| frame.pc != 0);
        callee.unwrap_or_else(|| self.machine.positions[outer])
    }

    /// At a probe, the instruction of the running call that has `outer` others around it.
    pub fn address(&self, outer: usize) -> Address {
        Address(self.position(outer).pc - 1)
    }

    /// At a probe, the function of the running call that has `outer` others around it.
    pub fn function(&self, outer: usize) -> FunctionId {
        self.program.origin(self.address(outer).0).0
    }

    /// At one of [all probes](Probes::Statements), the running call that has `outer` others around it.
    pub fn running_call(&self, outer: usize) -> RunningCall<'_> {
        let (frame, address) = (self.position(outer), self.address(outer));
        let (function, span) = self.program.origin(address.0);
        RunningCall { function, address, span, locals: self.locals_of(frame) }
    }

    fn locals_of(&self, CallFrame { pc, base }: CallFrame) -> Vec<LocalValue<'_>> {
        let (registers, types) = (&self.machine.stack[base as usize..], self.program.types());
        let locals = self.program.locals_at(Address(pc - 1)).into_iter();
        locals.map(|(name, ty, at)| (name, ty, &registers[at..][..types.width(ty)])).collect()
    }

    /// Adds the calls above `floor` to the trace of a fault that has happened `at` some place.
    #[cold]
    pub(crate) fn locate(&mut self, mut fault: Fault, floor: usize, at: CallFrame) -> Fault {
        if self.program.has_probes && fault.span().is_none() {
            self.probe(Probe::Fault, at);
        }
        let known = fault.spans().count();
        let frames = self.machine.frames.from(floor + 1).chain([at]).rev();
        for frame in frames.clone() {
            let (function, span) = self.program.origin(frame.pc - 1);
            fault.pass_through(function, span);
        }
        if self.host.wants_locals(self.program, &fault) {
            fault.add_locals(known, frames.map(|frame| self.summary(&self.locals_of(frame))));
        }
        fault
    }

    /// The innermost few of some locals on one short line, as in `hits = 3, name = "Ada"`.
    fn summary(&self, locals: &[LocalValue<'_>]) -> String {
        const MOST: usize = 8;
        const LONGEST: usize = 60;
        // A component's `self` only names its actor, as the host's report does.
        let is_owner = |&&(name, ty, _): &&LocalValue<'_>| {
            name == "self" && matches!(self.program.types()[ty], crate::Type::Component(_))
        };
        let locals = Vec::from_iter(locals.iter().filter(|it| !is_owner(it)));
        let shown = locals[locals.len().saturating_sub(MOST)..].iter().map(|&&(name, ty, slots)| {
            let text = self.glimpse(ty, slots);
            let end = text.floor_char_boundary(LONGEST);
            format!("{name} = {}{}", &text[..end], if end < text.len() { "..." } else { "" })
        });
        Vec::from_iter(shown).join(", ")
    }
}
