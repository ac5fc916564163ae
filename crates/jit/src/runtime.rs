//! The way into native code, and back out of it.
//!
//! Native code reaches the machine and the host only through the addresses in a [`Runtime`]. A panic in a helper cannot
//! unwind through native code, so it is carried past.

#![expect(unsafe_code, reason = "native code and its helpers call each other")]

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Acquire;

use runewheel_vm::code::Pc;
use runewheel_vm::compiled::{Addresses, CallFrame, Exit, MAX_DEPTH, MAX_FRAME, STACK};
use runewheel_vm::{Batch, Fault, Handover, Host, Machine, Outcome, Program, VmContext};

use crate::unit::MAX_INLINE_DEPTH;

/// How many calls may lie on the processor's stack. A run may have half of them, and one that is nested in it half as many.
/// Deeper calls are handed over to the interpreter, which enters native code anew.
const NATIVE_DEPTH: usize = 128;

/// What native code and its helpers return in place of the fuel when the interpreter is to go on.
pub(crate) const EXITED: i64 = -1;

/// A compiled function. It is given its registers, the fuel, how many calls are running and where to start, and gives the
/// fuel that is left or [`EXITED`].
type Compiled = unsafe extern "C" fn(&mut Runtime, *mut u64, i64, usize, u64) -> i64;

/// The fields of a component that native code may use in place, if the owner is the [focus](Windows).
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Window {
    /// The component's id, or a number that is none.
    pub(crate) component: u64,
    /// All of its fields.
    pub(crate) fields: *mut u64,
}

/// The host's [`Focus`](runewheel_vm::Focus), as addresses.
#[repr(C)]
pub(crate) struct Windows {
    pub(crate) owner: u64,
    pub(crate) first: Window,
    pub(crate) readable: Window,
    /// The word of marks lies before these fields.
    pub(crate) writable: Window,
}

enum Failure {
    Fault(Fault),
    Panic(Box<dyn Any + Send>),
}

/// What one turn of native code works with.
#[repr(C)]
pub(crate) struct Runtime {
    pub(crate) addresses: Addresses,
    pub(crate) focus: Windows,
    /// The most calls that may be running when one begins in native code.
    pub(crate) depth_limit: usize,

    /// Where native code stopped: its fuel, how many calls are running, and the innermost's registers and instruction.
    pub(crate) fuel: i64,
    pub(crate) depth: usize,
    pub(crate) registers: *mut u64,
    pub(crate) pc: u64,
    /// The length and the site of the wait that stopped it. Otherwise the length is 0.
    pub(crate) ticks: u64,
    pub(crate) site: u64,

    /// What was found in a map, as an optional.
    pub(crate) found: [u64; 2],
    failure: Option<Box<Failure>>,
    /// The `VmContext`, and the width of each of its components.
    context: *mut (),
    widths: *const [usize],
}

/// The offset of a word that is not 0 once a helper has failed.
pub(crate) const FAILURE: usize = std::mem::offset_of!(Runtime, failure);

impl Windows {
    const NO_WINDOW: Window = Window { component: u64::MAX, fields: null_mut() };
    const NONE: Self = Self { owner: 0, first: Self::NO_WINDOW, readable: Self::NO_WINDOW, writable: Self::NO_WINDOW };

    /// Takes a host's focus, if that has all the fields of its components, which take `widths` slots.
    #[inline(always)]
    fn take(&mut self, host: &mut impl Host, widths: &[usize]) {
        let is_whole = |it: &runewheel_vm::Focus<'_>| {
            widths
                .get(it.component.index())
                .is_some_and(|&width| width < it.marked.len() && widths[0] <= it.first.len())
        };
        let Some(focus) = host.focus().filter(is_whole) else {
            std::hint::cold_path();
            return *self = Self::NONE;
        };
        self.owner = focus.owner;
        self.first = Window { component: 0, fields: focus.first.as_mut_ptr() };
        self.readable =
            Window { component: focus.component.0.into(), fields: focus.marked.as_mut_ptr().wrapping_add(1) };
        self.writable = if focus.is_writable { self.readable } else { Self::NO_WINDOW };
    }
}

/// The code of a program, to be entered.
pub(crate) struct Code<'a, H> {
    program: &'a Program,
    entries: &'a [AtomicPtr<u8>],
    widths: &'a [usize],
    host: PhantomData<fn(H)>,
}

impl<'a, H: Host> Code<'a, H> {
    /// # Safety
    /// Each of `entries` must be null, or code that was compiled from `program` with the helpers of `H` and that stays
    /// mapped for `'a`. `widths` must have the slots of each of the program's components.
    #[inline(always)]
    pub(crate) unsafe fn new(program: &'a Program, entries: &'a [AtomicPtr<u8>], widths: &'a [usize]) -> Self {
        Self { program, entries, widths, host: PhantomData }
    }

    /// The code that can be entered at an instruction.
    #[inline(always)]
    pub(crate) fn at(&self, pc: Pc) -> Option<Compiled> {
        // SAFETY: an entry is null or such a function, as `new` was promised.
        unsafe { std::mem::transmute::<*mut u8, Option<Compiled>>(self.entries[pc as usize].load(Acquire)) }
    }

    /// A runtime for turns that start where the machine's calls end, with registers from `base` on, if they have room.
    #[inline(always)]
    fn runtime(&self, cx: &mut VmContext<'_, H>, base: u32) -> Option<Runtime> {
        assert!(std::ptr::eq(cx.program, self.program), "the native code is another program's");
        // Each native call takes at most a frame of the stack, and may hold inlined calls, which check no depth.
        let (depth, frames_left) = (*cx.machine.depth(), STACK.saturating_sub(base as usize) / MAX_FRAME);
        let calls_left = NATIVE_DEPTH.unbounded_shr(cx.machine.nesting()).min(frames_left.saturating_sub(1));
        let depth_limit = (depth + calls_left).min(MAX_DEPTH - MAX_INLINE_DEPTH - 1);
        (depth < depth_limit).then(|| Runtime {
            addresses: cx.machine.addresses(),
            focus: Windows::NONE,
            depth_limit,
            fuel: 0,
            depth: 0,
            registers: null_mut(),
            pc: 0,
            ticks: 0,
            site: 0,
            found: [0; 2],
            failure: None,
            context: null_mut(),
            widths: self.widths,
        })
    }

    /// Runs native code from a place, if there is any, and tells where it stopped.
    #[inline(always)]
    pub(crate) fn run(&self, cx: &mut VmContext<'_, H>, at: CallFrame) -> (Exit, CallFrame) {
        let (fuel, depth) = (cx.machine.fuel.0, *cx.machine.depth());
        let Some(function) = self.at(at.pc).filter(|_| fuel >= 0) else { return (Exit::Interpret, at) };
        let Some(mut runtime) = self.runtime(cx, at.base) else { return (Exit::Interpret, at) };
        // SAFETY: the runtime has just been made for this place.
        match unsafe { runtime.enter(function, cx, at, fuel, depth) } {
            EXITED => runtime.hand_over(cx.machine),
            left => {
                (cx.machine.fuel.0, *cx.machine.depth()) = (left, depth);
                (Exit::Returned, at)
            }
        }
    }

    /// Runs a batch's jobs on one runtime, up to the first that does more than return, or wait as it did before.
    #[inline(always)]
    pub(crate) fn run_batch(&self, cx: &mut VmContext<'_, H>, batch: &mut impl Batch<H>) -> Option<Handover> {
        cx.machine.set_in_batch(true);
        let mut runtime = self.runtime(cx, 0).expect("an empty stack has room");
        let unstarted = loop {
            let Some(job) = batch.next(cx.host) else { break None };
            let Some((pc, cost)) = cx.machine.load_job(self.program, job, batch, cx.host) else { break Some(job) };
            let (Some(function), fuel @ 0..) = (self.at(pc), job.fuel - i64::from(cost)) else { break Some(job) };
            // SAFETY: the runtime was made for the bottom of the stack. Since then only helpers can have moved an array.
            let (left, outcome) = match unsafe { runtime.enter(function, cx, CallFrame { pc, base: 0 }, fuel, 1) } {
                EXITED
                    if runtime.ticks > 0
                        && runtime.depth == 1
                        && job.call.is_none()
                        && cx.machine.suspend_one(self.program, 0, runtime.site as u32, batch.fiber(cx.host)) =>
                {
                    (runtime.fuel, Outcome::Waits(std::mem::take(&mut runtime.ticks)))
                }
                EXITED => return Some((job, Some(runtime.hand_over(cx.machine)))),
                left => (left, Outcome::Done),
            };
            batch.finish(cx.host, job, (left, *cx.machine.allowance()), Some(outcome));
        };
        cx.machine.set_in_batch(false);
        unstarted.map(|job| (job, None))
    }
}

impl Failure {
    #[cold]
    #[expect(clippy::boxed_local, reason = "the box is freed out of line")]
    fn into_fault(self: Box<Self>) -> Fault {
        match *self {
            Self::Fault(fault) => fault,
            Self::Panic(payload) => resume_unwind(payload),
        }
    }
}

impl Runtime {
    /// Calls native code at a place, with `depth` calls running.
    ///
    /// # Safety
    /// A `Code<H>` must have given the function, and made the runtime for this context, this depth and the place's
    /// registers. The runtime's addresses must still hold.
    #[inline(always)]
    unsafe fn enter<H: Host>(
        &mut self,
        function: Compiled,
        cx: &mut VmContext<'_, H>,
        at: CallFrame,
        fuel: i64,
        depth: usize,
    ) -> i64 {
        self.refocus(cx.host);
        self.context = std::ptr::from_mut(cx).cast();
        let registers = self.addresses.stack.wrapping_add(at.base as usize);
        // SAFETY: the code only uses what the runtime leads to. Its limit on depth keeps the registers inside the stack,
        // and the frames among the machine's.
        unsafe { function(self, registers, fuel, depth, at.pc.into()) }
    }

    /// Gives the machine the state in which native code has exited, and tells why and where that was.
    #[inline(always)]
    fn hand_over(self, machine: &mut Machine) -> (Exit, CallFrame) {
        (machine.fuel.0, *machine.depth()) = (self.fuel, self.depth);
        let at = CallFrame { pc: self.pc as u32, base: self.position(self.registers) as u32 };
        match self.failure {
            None if self.ticks == 0 => (Exit::Interpret, at),
            None => (Exit::Waits { ticks: self.ticks, site: self.site as u32 }, at),
            Some(failure) => (Exit::Faulted(failure.into_fault()), at),
        }
    }

    /// Where on the stack a register is.
    #[inline(always)]
    pub(crate) fn position(&self, register: *mut u64) -> usize {
        (register.addr() - self.addresses.stack.addr()) / size_of::<u64>()
    }

    /// Does a helper's work. A fault or a panic is kept for the end of the turn, and native code is given [`EXITED`].
    #[inline(always)]
    pub(crate) fn help<H: Host>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut VmContext<'_, H>) -> Result<i64, Fault>,
    ) -> i64 {
        // SAFETY: only the helpers of `H` are given the runtime of an `enter::<H>`, which has lent them its context.
        let cx = unsafe { &mut *self.context.cast() };
        self.failure = Some(Box::new(match catch_unwind(AssertUnwindSafe(|| work(self, cx))) {
            Ok(Ok(result)) => return result,
            Ok(Err(fault)) => Failure::Fault(fault),
            Err(payload) => Failure::Panic(payload),
        }));
        EXITED
    }

    /// Takes the focus anew, after the host has been used.
    #[inline(always)]
    pub(crate) fn refocus(&mut self, host: &mut impl Host) {
        // SAFETY: the `Code` that made the runtime borrows the widths, and outlives it.
        self.focus.take(host, unsafe { &*self.widths });
    }
}
