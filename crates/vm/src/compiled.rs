//! What a compiler to native code needs of the machine, and how the two take turns at a run.
//!
//! Native code has no way to fail of its own. Before an instruction that would fault, or that it has no quick way to
//! do, it puts its registers on the stack and hands its calls over to the interpreter. So faults, traces and waiting
//! fibers are the interpreter's alone. The interpreter hands the run back at the next call or loop that is *hot*.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::code::{Instr, Pc};
pub use crate::frames::{CallFrame, MAX_DEPTH};
pub use crate::heap::{EntryOp, ROOMS, SLACK, first_size_class};
use crate::heap::{LARGEST, SLOT};
use crate::interpret::Stop;
pub use crate::lower::MAX_FRAME;
pub use crate::machine::{STACK, WINDOW};
use crate::native::NativeBody;
use crate::{Batch, ComponentId, Fault, Fuel, FunctionId, Handover, Host, Machine, Program, VmContext};

/// The fuel after which a place in the code is hot.
pub const HOT: u32 = 1 << 12;

/// The most runs, each inside a native that the one before has called, that native code takes part in.
pub const MAX_NATIVE_NESTING: u32 = 4;

/// For each instruction, the fuel that has been burnt by calls and loops that lead to it, up to [`HOT`].
pub struct Heat(Box<[AtomicU32]>);

impl Heat {
    /// The heat of a program that has not run.
    pub fn new(program: &Program) -> Self {
        Self(program.code.iter().map(|_| AtomicU32::new(0)).collect())
    }

    /// Makes a place hot, or cold again.
    pub fn set(&self, pc: Pc, is_hot: bool) {
        self.0[pc as usize].store(if is_hot { HOT } else { 0 }, Relaxed);
    }

    /// Adds to the heat of a place, and tells whether that is hot.
    #[inline(always)]
    pub fn add(&self, pc: Pc, fuel: u32) -> bool {
        let Some(heat) = self.0.get(pc as usize) else { return false };
        let sum = heat.load(Relaxed).saturating_add(fuel).min(HOT);
        heat.store(sum, Relaxed);
        sum == HOT
    }
}

/// When functions are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Each when it is hot, on another thread, so that no frame waits.
    Background,
    /// Each when it is hot, while the script waits. That takes the least work in all.
    Blocking,
    /// All at once, so that a test leaves nothing to the interpreter.
    Eager,
}

/// How native code ended its turn.
pub enum Exit {
    /// The interpreter is to go on.
    Interpret,
    /// The call that was entered has returned.
    Returned,
    /// The instruction before has begun a wait.
    Waits {
        /// The length of the wait, at least 1.
        ticks: u64,
        /// The instruction's wait site.
        site: u32,
    },
    /// The native that the instruction before called has faulted.
    Faulted(Fault),
}

/// The native code of one program, and the compiler that adds to it.
pub trait NativeCode<H: Host> {
    /// Whether this build can have any. Where it cannot, the interpreter is smaller and quicker for knowing that.
    const EXISTS: bool;

    /// Which places are hot.
    fn heat(&self) -> &Heat;

    /// Runs native code from a place that has cost some fuel to reach, if there is any yet. Tells where it stopped.
    fn run(&self, cx: &mut VmContext<'_, H>, at: CallFrame, fuel: u32) -> (Exit, CallFrame);

    /// Runs a batch's jobs for as long as each has native code and needs nothing else. Gives the first that does.
    fn run_batch(&self, cx: &mut VmContext<'_, H>, batch: &mut impl Batch<H>) -> Option<Handover>;

    /// Whether a function has native code by now.
    fn has(&self, function: FunctionId) -> bool;
}

/// The fields of the running component and of its owner, which native code reaches without asking the host each time.
pub struct Focus<'a> {
    /// The owner of both.
    pub owner: u64,
    /// The fields of the owner's component 0.
    pub first: &'a mut [u64],
    /// The running component.
    pub component: ComponentId,
    /// Whether the running component's fields can be set in place.
    pub is_writable: bool,
    /// A word in which setting a field also sets the bit of its first slot, and then the running component's fields.
    pub marked: &'a mut [u64],
}

/// Where the machine's arrays are, until the machine is next used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Addresses {
    /// The machine itself, at the offsets that [`layout`] gives.
    pub machine: *mut u8,
    /// The headers of objects. The slots of each are inside the arena, and so are [`SLACK`] from its start.
    pub headers: *mut u8,
    /// How many headers there are.
    pub header_count: usize,
    /// The arena of the objects' slots.
    pub arena: *mut u64,
    /// How many slots the arena has.
    pub arena_len: usize,
    /// The slots of the globals.
    pub globals: *mut u64,
    /// How many slots of the globals are initialised.
    pub globals_len: usize,
    /// The [`STACK`] slots of the stack, and a [`WINDOW`] more.
    pub stack: *mut u64,
    /// [`MAX_DEPTH`] frames, each with its `pc` in the low half and its `base` in the high.
    pub frames: *mut u64,
}

/// The offsets of what native code reads and writes in place.
#[expect(missing_docs, reason = "each is the offset of the field with its name")]
pub mod layout {
    use std::mem::offset_of;

    use crate::Machine;
    use crate::heap::Header;

    pub const ALLOWANCE: usize = offset_of!(Machine, memory.heap.meter.allowance);
    pub const FRESH: usize = offset_of!(Machine, memory.heap.meter.fresh);
    pub const INTERVAL: usize = offset_of!(Machine, memory.heap.meter.interval);
    pub const NEW_ACCESS: usize = offset_of!(Machine, memory.heap.new_access);
    pub const TOP: usize = offset_of!(Machine, memory.heap.objects.top);
    pub const FREE: usize = offset_of!(Machine, memory.heap.objects.free);

    pub const START: usize = offset_of!(Header, start);
    pub const LEN: usize = offset_of!(Header, len);
    pub const LAYOUT: usize = offset_of!(Header, layout);
    /// A header's last four bytes: its access, whether it is watched, its size class, and whether it is free.
    pub const ACCESS: usize = offset_of!(Header, access);
    pub const SIZE_CLASS: usize = offset_of!(Header, size_class);
    /// The real bytes of a header.
    pub const HEADER_SIZE: usize = size_of::<Header>();
    /// The logical bytes of an object without slots.
    pub const LOGICAL_HEADER: usize = crate::heap::HEADER;
}

impl Machine {
    /// Where the machine's arrays are.
    #[inline]
    pub fn addresses(&mut self) -> Addresses {
        let objects = &mut self.memory.heap.objects;
        Addresses {
            headers: objects.headers.as_mut_ptr().cast(),
            header_count: objects.headers.len(),
            arena: objects.arena.as_mut_ptr(),
            arena_len: objects.arena.len(),
            globals: self.memory.globals.as_mut_ptr(),
            globals_len: self.memory.globals.len(),
            stack: (&raw mut *self.stack).cast(),
            frames: (&raw mut *self.frames.packed).cast(),
            machine: std::ptr::from_mut(self).cast(),
        }
    }

    /// How many calls are running.
    #[inline]
    pub fn depth(&mut self) -> &mut usize {
        &mut self.frames.len
    }

    /// Some slots of the stack.
    #[inline]
    pub fn registers(&mut self, first: usize, count: usize) -> &mut [u64] {
        &mut self.stack[first..][..count]
    }

    /// How many runs are in progress, each inside a native that the one before has called.
    #[inline]
    pub fn nesting(&self) -> u32 {
        self.nesting
    }

    /// Gives a list room for `more` slots, and tells whether it may have those. No script can tell.
    pub fn reserve(&mut self, list: u64, more: usize) -> bool {
        let heap = &mut self.memory.heap;
        (heap.len(list) + more) * SLOT <= LARGEST && heap.objects.reserve(list, more).is_ok()
    }

    /// Does the work of [`Instr::Entry`]. Nothing but the fuel has changed when this faults.
    #[inline(always)]
    pub fn entry(
        &mut self,
        op: EntryOp,
        map: u64,
        key: [u64; 2],
        value: u64,
        fuel: &mut Fuel,
    ) -> Result<Option<u64>, Fault> {
        self.memory.heap.entry(op, map, key, value, fuel)
    }
}

impl Program {
    /// The positions of a function's instructions.
    pub fn code_of(&self, function: FunctionId) -> Range<Pc> {
        let end = self.entries.get(function.index() + 1).map_or(self.code.len() as Pc, |next| next.pc);
        self.entries[function.index()].pc..end
    }

    /// The function that an instruction is in.
    pub fn function_at(&self, pc: Pc) -> FunctionId {
        self.origin(pc).0
    }

    /// The fuel that calling a function costs.
    pub fn fuel_of(&self, function: FunctionId) -> u32 {
        self.entries[function.index()].fuel
    }

    /// How many slots a function's arguments take.
    pub fn params_width(&self, function: FunctionId) -> u16 {
        self.entries[function.index()].params_width
    }

    /// The instruction at a position. It is never a shortcut.
    pub fn instruction(&self, pc: Pc) -> Instr {
        crate::lower::first_of_shortcut(self.code[pc as usize])
    }

    /// Where a waiting call of a function goes on.
    pub fn resumptions(&self, function: FunctionId) -> impl Iterator<Item = Pc> {
        self.sites[self.sites_of(function)][1..].iter().map(|site| site.resume)
    }

    /// How many of its call's registers a fault in an instruction may use: those of the locals, which its trace shows,
    /// and inside a `try` those of the operands too.
    pub fn kept_registers(&self, pc: Pc) -> usize {
        let is_guarded = self.catches.handler(pc).is_some();
        let entries = std::iter::successors(self.layouts[pc as usize], |&id| self.locals[id as usize].below);
        let kept = entries.map(|id| self.locals[id as usize]).skip_while(|it| it.name.is_none() && !is_guarded);
        kept.map(|it| self.types().width(it.ty)).sum()
    }
}

impl<'a, H: Host> VmContext<'a, H> {
    /// The native code that scripts may run in.
    #[inline(always)]
    pub(crate) fn native_code(&self) -> Option<&'a H::NativeCode> {
        self.native_code.filter(|_| H::NativeCode::EXISTS && self.machine.nesting <= MAX_NATIVE_NESTING)
    }

    /// Runs from a place, in native code wherever there is some.
    pub(crate) fn run(&mut self, at: CallFrame) -> (Result<Stop, Fault>, CallFrame) {
        match self.native_code() {
            Some(code) => self.take_turns(code, Exit::Interpret, at),
            None => self.interpret(at),
        }
    }

    /// Goes on with a run after native code has had a turn.
    #[inline(never)]
    pub(crate) fn take_turns(
        &mut self,
        code: &H::NativeCode,
        mut exit: Exit,
        mut at: CallFrame,
    ) -> (Result<Stop, Fault>, CallFrame) {
        loop {
            let next = match exit {
                Exit::Waits { ticks, site } => return (Ok(Stop::Waits { ticks, site }), at),
                Exit::Faulted(fault) => return (Err(fault), at),
                Exit::Returned => match self.machine.frames.pop() {
                    CallFrame { pc: 0, .. } => return (Ok(Stop::Returned), at),
                    caller => caller,
                },
                Exit::Interpret => match self.interpret(at) {
                    (Ok(Stop::Hot), next) => CallFrame { pc: next.pc - 1, ..next },
                    stopped => return stopped,
                },
            };
            (exit, at) = code.run(self, next, 0);
        }
    }

    /// Runs the `CallNative`, `Fork` or `NewMap` that lies before a place. Its registers must be on the stack.
    #[inline(always)]
    pub fn run_outside(&mut self, next: CallFrame) -> Result<(), Fault> {
        self.outside(&self.program.code[next.pc as usize - 1], next)
    }

    /// Calls a native that is passed its slots by value.
    #[inline(always)]
    pub fn call_direct(&mut self, native: u32, [a, b, c, d]: [u64; 4]) -> Result<u64, Fault> {
        let NativeBody::Direct(body) = &self.natives.bodies[native as usize] else { unreachable!("linked as such") };
        body(self.host, a, b, c, d)
    }

    /// Puts the captures of a function value behind its arguments, which start at `base` on the stack. Gives the
    /// function's position and its fuel, unless the call may be more than a jump there.
    #[inline]
    pub fn prepare_call(&mut self, value: u64, base: usize) -> Option<(Pc, u32)> {
        let entry = self.program.entries[FunctionId::of_value(value).index()];
        let Machine { stack, forbidden, memory, .. } = &mut *self.machine;
        if entry.effects.meets(*forbidden) || entry.is_guest {
            return None;
        }
        let captures = memory.heap.slots(value);
        crate::copy_slots(&mut stack[base + usize::from(entry.params_width) - captures.len()..], captures);
        Some((entry.pc, entry.fuel))
    }
}
