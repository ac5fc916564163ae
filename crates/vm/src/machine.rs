//! The state of running scripts, and the host's ways to start and resume them.

use std::ops::Range;

use crate::compiled::Exit;
use crate::fiber::Pause;
use crate::frames::{CallFrame, Frames, MAX_DEPTH};
use crate::interpret::Stop;
use crate::{
    Call, ComponentId, Data, Effects, Fault, Fiber, Focus, FunctionId, Heap, NativeCode, Natives, Probe, Program,
    Scalar, Source, Tracer,
};

/// How many registers an instruction can name.
pub const WINDOW: usize = 1 << 16;
/// The slots of all running calls together. The system only provides the pages that are touched.
pub const STACK: usize = 1 << 20;
/// The most times that a native may run a script inside another, since those use the processor's stack.
pub const MAX_NESTING: u32 = 200;

/// What resuming a fiber adds to the heat of its wait site.
const HEAT_OF_WAKING: u32 = 64;

/// The registers of all running calls. Each call sees a whole window, however near the end it starts.
pub(crate) type Stack = [u64; STACK + WINDOW];

/// The program that runs scripts. It keeps the fibers that wait and, if it has any, the components.
pub trait Host: Sized + 'static {
    /// The host's data, which natives are given.
    type Data;

    /// What compiles this host's scripts.
    type NativeCode: NativeCode<Self>;

    /// The slot of component 0, if any, that only [`fields_mut`](Self::fields_mut) may set.
    const GUARDED_SLOT: Option<usize> = None;

    /// Borrows the host's data for a native.
    fn data(&mut self) -> &mut Self::Data;

    /// The slots of a component's own fields. Others may follow them.
    fn fields(&self, _component: ComponentId, _owner: u64) -> Option<&[u64]> {
        None
    }

    /// The slots of a component's own fields, for changing the value that starts at the slot `_at`.
    fn fields_mut(&mut self, _component: ComponentId, _owner: u64, _at: usize) -> Option<&mut [u64]> {
        None
    }

    /// The fields that the running script is likeliest to use. They are what [`fields`](Self::fields) would give.
    fn focus(&mut self) -> Option<Focus<'_>> {
        None
    }

    /// The slots of a component's `const` fields.
    fn constants(&self, _component: ComponentId, _owner: u64) -> Option<&[u64]> {
        None
    }

    /// The fault that says why the host gave no fields for a component.
    fn no_fields(&self, _program: &Program, _component: ComponentId, _owner: u64) -> Fault {
        Fault::new("there are no components outside a game")
    }

    /// How the owner of a component is printed.
    fn describe(&self, _program: &Program, owner: u64) -> String {
        owner.to_string()
    }

    /// Tells the host of a fault that `try` has caught.
    fn caught(&mut self, _fault: &Fault) {}

    /// Whether the trace of a fault is to show its calls' locals. Writing those takes time that no fuel pays for.
    fn wants_locals(&self, _program: &Program, _fault: &Fault) -> bool {
        false
    }

    /// Called at each of a program's probes, if it has any.
    fn probe(_cx: &mut VmContext<'_, Self>, _probe: Probe) {}

    /// Runs `function` as a new fiber, keeps that if it waits, and returns a number for it.
    fn fork(cx: &mut VmContext<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault>;

    /// Whether the host makes the call, if a function value that is [marked as a guest](Program::set_guests) is called now.
    fn is_guest(&self) -> bool {
        false
    }

    /// Makes such a call with [`VmContext::call`], whose result it leaves where it is.
    fn call_guest(cx: &mut VmContext<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<(), Fault> {
        cx.call(function, arguments).map(drop)
    }

    /// Whether the fiber with this number has ended, or will never resume.
    fn is_done(&self, fiber: u64) -> bool;

    /// Cancels the fiber with this number, so that it never resumes.
    fn cancel(&mut self, fiber: u64);

    /// Shows the collector every value and fiber that the host keeps.
    fn trace(&self, program: &Program, tracer: &mut Tracer<'_>);
}

/// What scripts keep from one run to the next. With the host's data and its fibers, this is their whole state.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The heap of strings, lists, structs and maps.
    pub heap: Heap,
    /// The globals that have been initialised, side by side.
    pub(crate) globals: Vec<u64>,
}

impl Memory {
    /// The memory of a program in which nothing has run.
    pub fn new(program: &Program) -> Self {
        Self { heap: Heap::new(&program.module().strings), globals: Vec::new() }
    }

    /// Initialises the next global with this value, which must be of its type.
    pub fn push_global(&mut self, value: &[u64]) {
        // A global without slots takes one, so that the length tells which are initialised.
        self.globals.extend(value.iter().chain(value.is_empty().then_some(&0)));
    }
}

/// How much more the running script may do.
#[derive(Clone, Copy, Debug)]
pub struct Fuel(pub i64);

impl Fuel {
    /// Pays for work before it is done.
    #[inline]
    pub fn burn(&mut self, amount: usize) -> Result<(), Fault> {
        if amount > 0 {
            self.0 = self.0.saturating_sub_unsigned(amount as u64).max(-1);
            if self.0 < 0 {
                return Err(Fault::out_of_fuel());
            }
        }
        Ok(())
    }
}

/// [`Memory`], and the space in which scripts run.
pub struct Machine {
    /// The heap and the globals, which persist between runs.
    pub memory: Memory,
    /// The fuel that is left for the running script. The host sets it before each run.
    pub fuel: Fuel,
    /// What a function value may not do now. The checker cannot know every function that a value may be.
    pub forbidden: Effects,
    pub(crate) stack: Box<Stack>,
    pub(crate) frames: Frames,
    /// Where the call at each depth was at its last probe.
    pub(crate) positions: Vec<CallFrame>,
    /// The first slot that no running call uses.
    pub(crate) top: usize,
    pub(crate) nesting: u32,
    /// A buffer for text that is being put together.
    pub(crate) text: String,
}

impl Machine {
    /// A machine without limits, whose globals are not initialised yet.
    pub fn new(program: &Program) -> Self {
        Self {
            memory: Memory::new(program),
            fuel: Fuel(i64::MAX),
            forbidden: Effects::DRAWING,
            stack: vec![0; STACK + WINDOW].try_into().expect("the lengths are the same"),
            frames: Frames::default(),
            positions: Vec::new(),
            top: 0,
            nesting: 0,
            text: String::new(),
        }
    }

    /// The logical bytes that the running script may still allocate. The host sets them before each run.
    #[inline]
    pub fn allowance(&mut self) -> &mut usize {
        self.memory.heap.allowance()
    }
}

/// How a run of a fiber ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The fiber returned.
    Done,
    /// The fiber waits for this many ticks, at least 1.
    Waits(u64),
}

/// Everything that running a script needs. Natives are given it too, so they can run scripts in turn.
pub struct VmContext<'a, H: Host> {
    /// The program that runs.
    pub program: &'a Program,
    /// The natives that the program was linked against.
    pub natives: &'a Natives<H>,
    /// The program's native code, unless only the interpreter is to run it.
    pub native_code: Option<&'a H::NativeCode>,
    /// The state of the running scripts.
    pub machine: &'a mut Machine,
    /// The host.
    pub host: &'a mut H,
}

impl<H: Host> VmContext<'_, H> {
    /// A context of the same parts, for a shorter time.
    #[inline(always)]
    pub fn reborrow(&mut self) -> VmContext<'_, H> {
        VmContext { machine: self.machine, host: self.host, ..*self }
    }

    /// Initialises the globals in order, up to the `count`th, unless they are already.
    pub fn initialise(&mut self, count: usize) -> Result<(), Fault> {
        let program = self.program;
        let done = program.global_slots.partition_point(|&at| (at as usize) < self.machine.memory.globals.len());
        for global in program.module().globals.iter().take(count).skip(done) {
            let value =
                if global.constant { self.evaluate(global.init)? } else { self.call(global.init, &[])?.to_vec() };
            if global.constant {
                self.machine.memory.heap.freeze(program.types(), global.ty, &value);
            }
            self.machine.memory.push_global(&value);
        }
        Ok(())
    }

    /// Runs the function that gives a constant or a default, and returns the slots of its result.
    pub fn evaluate(&mut self, function: FunctionId) -> Result<Vec<u64>, Fault> {
        let before = std::mem::replace(&mut self.machine.forbidden, Effects::IMPURE);
        let value = self.call(function, &[]).map(<[_]>::to_vec);
        self.machine.forbidden = before;
        value
    }

    /// Runs a function that does not wait, and returns the slots of its result.
    #[inline(always)]
    pub fn call(&mut self, function: FunctionId, arguments: &[u64]) -> Result<&[u64], Fault> {
        self.begin(function, arguments, |_, _| Err(Fault::cannot_wait()))?;
        let width = self.program.entries[function.index()].result_width;
        Ok(&self.machine.stack[self.machine.top..][..width.into()])
    }

    /// What [`call`](Self::call) has just returned, as a Rust value. Reading it costs fuel, as it may be huge.
    #[inline]
    pub fn result<R: Data>(&mut self) -> Result<R, Fault> {
        let Machine { memory, fuel, stack, top, .. } = &mut *self.machine;
        let mut source = Source::new(self.program, &memory.heap, *fuel);
        let result = R::read_slots(&stack[*top..], &mut source);
        *fuel = source.fuel;
        result
    }

    /// Runs a function to its end or its first wait. If it waits, `fiber` holds it afterwards.
    #[inline]
    pub fn start(&mut self, function: FunctionId, arguments: &[u64], fiber: &mut Fiber) -> Result<Outcome, Fault> {
        fiber.0.clear();
        self.begin(function, arguments, |cx, pause| cx.machine.suspend(cx.program, pause, fiber))
    }

    #[inline(always)]
    fn begin(
        &mut self,
        function: FunctionId,
        arguments: &[u64],
        suspend: impl FnOnce(&mut Self, Pause) -> Result<(), Fault>,
    ) -> Result<Outcome, Fault> {
        let entry = self.program.entries[function.index()];
        let machine = &mut *self.machine;
        let (base, floor) = (machine.top, machine.frames.len);
        machine.fuel.0 -= i64::from(entry.fuel);
        if machine.fuel.0 < 0 || machine.nesting >= MAX_NESTING || floor >= MAX_DEPTH || base >= STACK {
            let mut fault = if machine.fuel.0 < 0 { Fault::out_of_fuel() } else { Fault::too_deep() };
            fault.pass_through(function, self.program.span(function));
            return Err(fault);
        }
        crate::copy_slots(&mut machine.stack[base..], arguments);
        machine.frames.push(CallFrame { pc: 0, base: base as u32 });
        self.enter(floor, CallFrame { pc: entry.pc, base: base as u32 }, entry.fuel, suspend)
    }

    /// Runs a waiting fiber to its end or its next wait. No other script may be running.
    /// The fiber stays with the host: `find` is called before the run, and again if it waits.
    #[inline(always)]
    pub fn resume(&mut self, find: impl Fn(&mut H) -> &mut Fiber) -> Result<Outcome, Fault> {
        let start = self.machine.wake(self.program, find(self.host));
        self.enter(
            0,
            start,
            HEAT_OF_WAKING,
            #[inline(always)]
            |cx, pause| cx.machine.suspend(cx.program, pause, find(cx.host)),
        )
    }

    /// Runs from `start` until the calls above `floor` have returned or are suspended.
    #[inline(always)]
    fn enter(
        &mut self,
        floor: usize,
        start: CallFrame,
        heat: u32,
        suspend: impl FnOnce(&mut Self, Pause) -> Result<(), Fault>,
    ) -> Result<Outcome, Fault> {
        let top = self.machine.top;
        self.machine.nesting += 1;
        // Each quick way ends by itself. A result that they shared would pass through memory, and stall the processor.
        let outcome = match self.native_code() {
            _ if self.machine.fuel.0 < 0 => {
                // A fault is blamed on the instruction before its place, and a call that has not begun has none.
                let is_unstarted = self.program.entries.binary_search_by_key(&start.pc, |it| it.pc).is_ok();
                self.fail(
                    Fault::out_of_fuel(),
                    floor,
                    CallFrame { pc: start.pc + u32::from(is_unstarted), ..start },
                    suspend,
                )
            }
            None => {
                let stopped = self.interpret(start);
                self.conclude(stopped, floor, suspend)
            }
            Some(code) => match code.run(self, start, heat) {
                (Exit::Returned, _) if self.machine.frames.len == floor + 1 => Ok(Outcome::Done),
                (Exit::Waits { ticks, site }, at) => {
                    self.conclude((Ok(Stop::Waits { ticks, site }), at), floor, suspend)
                }
                (exit, at) => {
                    let stopped = self.take_turns(code, exit, at);
                    self.conclude(stopped, floor, suspend)
                }
            },
        };
        let machine = &mut *self.machine;
        machine.frames.len = floor;
        machine.nesting -= 1;
        machine.top = top;
        outcome
    }

    /// Takes a job of a batch, in which native code has had a turn, to its end or its next wait.
    #[inline(never)]
    pub(crate) fn take_over(
        &mut self,
        exit: Exit,
        at: CallFrame,
        suspend: impl FnOnce(&mut Self, Pause) -> Result<(), Fault>,
    ) -> Result<Outcome, Fault> {
        let stopped = self.take_turns(self.native_code().expect("it has had a turn"), exit, at);
        let outcome = self.conclude(stopped, 0, suspend);
        self.machine.set_in_batch(false);
        outcome
    }

    /// The outcome of a run that has stopped at some place.
    #[inline(always)]
    fn conclude(
        &mut self,
        (stop, at): (Result<Stop, Fault>, CallFrame),
        floor: usize,
        suspend: impl FnOnce(&mut Self, Pause) -> Result<(), Fault>,
    ) -> Result<Outcome, Fault> {
        match stop {
            Ok(Stop::Returned) => Ok(Outcome::Done),
            Ok(Stop::Waits { ticks, site }) => match suspend(self, Pause { floor, base: at.base, site }) {
                Ok(()) => Ok(Outcome::Waits(ticks)),
                Err(fault) => Err(self.locate(fault, floor, at)),
            },
            Ok(Stop::Hot) => unreachable!("native code has had its turn"),
            Err(fault) => self.fail(fault, floor, at, suspend),
        }
    }

    /// The outcome of a run that has had a fault, which a `try` may catch.
    #[cold]
    #[inline(never)]
    fn fail(
        &mut self,
        fault: Fault,
        floor: usize,
        at: CallFrame,
        suspend: impl FnOnce(&mut Self, Pause) -> Result<(), Fault>,
    ) -> Result<Outcome, Fault> {
        match self.recover(fault, floor, at) {
            (Err(fault), at) => Err(self.locate(fault, floor, at)),
            stopped => self.conclude(stopped, floor, suspend),
        }
    }

    /// Frees what nothing refers to. While no script runs, exactly what is reachable is left.
    pub fn collect(&mut self) {
        let (program, machine) = (self.program, &*self.machine);
        let mut tracer = Tracer::new(program, &machine.memory.heap);
        for (global, slots) in program.globals(&machine.memory) {
            tracer.value(global.ty, slots);
        }
        if machine.nesting > 0 {
            for &slot in &machine.stack[..machine.top] {
                tracer.guess(slot);
            }
        }
        self.host.trace(program, &mut tracer);
        let marks = tracer.finish();
        self.machine.memory.heap.sweep(&marks);
    }

    /// Some slots of a native's arguments.
    #[inline]
    pub fn slots(&self, call: Call<'_>, range: Range<usize>) -> &[u64] {
        &self.machine.stack[call.at + range.start..call.at + range.end]
    }

    /// The argument of a native that lies `offset` slots after the start of the first.
    #[inline]
    pub fn get<T: Scalar>(&self, call: Call<'_>, offset: usize) -> T {
        T::from_slot(self.slot(call, offset))
    }

    /// One slot of a native's arguments.
    #[inline]
    pub fn slot(&self, call: Call<'_>, offset: usize) -> u64 {
        self.machine.stack[call.at + offset]
    }

    /// Sets a native's result.
    #[inline]
    pub fn give(&mut self, call: Call<'_>, result: &[u64]) -> Result<(), Fault> {
        crate::copy_slots(&mut self.machine.stack[call.at..], result);
        Ok(())
    }

    /// Sets a native's result, which is an optional.
    #[inline]
    pub fn give_optional(&mut self, call: Call<'_>, result: Option<&[u64]>) -> Result<(), Fault> {
        let width = self.program.types().width(call.import.result);
        write_optional(&mut self.machine.stack[call.at..][..width], result);
        Ok(())
    }
}

/// Fills all of `slots` with an optional.
#[inline(always)]
pub(crate) fn write_optional(slots: &mut [u64], payload: Option<&[u64]>) {
    match payload {
        Some(payload) => {
            crate::copy_slots(slots, payload);
            slots[payload.len()] = 1;
        }
        None => slots.fill(0),
    }
}
