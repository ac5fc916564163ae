//! A running script: its globals, its fibers and the host's data.

use std::fmt;
use std::sync::Arc;

use runewheel_vm::{Arguments, Data, Fault, Host, Machine, Sink, VmContext};

use super::fibers::Embedder;
use super::{Error, Function, Limits, Program};

/// A [`Program`] that is running. A fault ends one call or one fiber; the script can go on after it.
pub struct Script<T: 'static> {
    program: Program<T>,
    machine: Machine,
    host: Embedder<T>,
    arguments: Vec<u64>,
    /// The fuel that the last run started with.
    fuel_given: i64,
    /// Whether a collection in this tick or call has left too much. Another for each fiber would take quadratic time.
    is_full: bool,
    /// The script's limits from here on. The limit on operands has been applied already.
    pub limits: Limits,
}

impl<T> Script<T> {
    pub(super) fn new(program: Program<T>, data: T) -> Result<Self, Error> {
        let machine = Machine::new(&program.0.code);
        let limits = program.0.limits;
        let mut script = Self {
            program,
            machine,
            host: Embedder::new(data),
            arguments: vec![],
            fuel_given: 0,
            is_full: false,
            limits,
        };
        script.run(|cx, _| cx.initialise(usize::MAX)).map_err(|fault| script.program.report(&fault))?;
        Ok(script)
    }

    /// The data that the natives work on.
    pub fn data(&self) -> &T {
        &self.host.data
    }

    /// The data that the natives work on, to be changed.
    pub fn data_mut(&mut self) -> &mut T {
        &mut self.host.data
    }

    /// Ends the script, and gives back the data that the natives worked on.
    pub fn into_data(self) -> T {
        self.host.data
    }

    /// Runs a function to its end. It faults if the function waits.
    ///
    /// # Panics
    /// If `function` is from another program.
    #[inline]
    pub fn call<A: Arguments, R>(&mut self, function: &Function<A, R>, arguments: A) -> Result<R, Error>
    where
        R: Data,
    {
        self.invoke(function, arguments, |cx, slots| {
            cx.call(function.id, slots)?;
            cx.result()
        })
    }

    /// Runs a function up to its first wait, and leaves the rest to [`tick`](Self::tick).
    ///
    /// # Panics
    /// If `function` is from another program.
    pub fn fork<A: Arguments, R>(&mut self, function: &Function<A, R>, arguments: A) -> Result<(), Error> {
        self.invoke(function, arguments, |cx, slots| Embedder::fork(cx, function.id, slots).map(drop))
    }

    /// Lets one tick pass, and resumes the fibers that are then due, oldest first.
    ///
    /// A fault ends only its own fiber. The others still run, and the first fault is returned.
    pub fn tick(&mut self) -> Result<(), Error> {
        let mut first = None;
        self.is_full = false;
        for index in self.host.advance() {
            if self.host.is_due(index)
                && let Err(fault) = self.run(|cx, _| Embedder::resume(cx, index))
            {
                first.get_or_insert(fault);
            }
        }
        first.map_or(Ok(()), |fault| Err(self.program.report(&fault)))
    }

    /// Whether some fiber is waiting.
    pub fn is_waiting(&self) -> bool {
        self.host.waiting() > 0
    }

    /// The fuel that the last call, or the last fiber to run, used.
    pub fn fuel_used(&self) -> u64 {
        self.fuel_given.abs_diff(self.machine.fuel.0.max(0))
    }

    #[inline]
    fn invoke<A: Arguments, R, Out>(
        &mut self,
        function: &Function<A, R>,
        arguments: A,
        call: impl FnOnce(&mut VmContext<'_, Embedder<T>>, &[u64]) -> Result<Out, Fault>,
    ) -> Result<Out, Error> {
        assert!(
            std::ptr::addr_eq(Arc::as_ptr(&function.program), Arc::as_ptr(&self.program.0)),
            "the function is from another program"
        );
        self.host.sweep();
        self.is_full = false;
        let result = self.run(|cx, slots| {
            // A value is written over zeros, since what was there before may have been collected.
            slots.clear();
            slots.resize(A::WIDTH, 0);
            arguments.write_each(
                &function.params,
                slots,
                &mut Sink { program: cx.program, heap: &mut cx.machine.memory.heap },
            )?;
            call(cx, slots)
        });
        result.map_err(|fault| self.program.report(&fault))
    }

    /// Runs a closure within the limits, and lends it a buffer for arguments.
    #[inline]
    fn run<R>(
        &mut self,
        run: impl FnOnce(&mut VmContext<'_, Embedder<T>>, &mut Vec<u64>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let Self { program: Program(linked), machine, host, arguments, fuel_given, is_full, limits } = self;
        *fuel_given = limits.fuel.try_into().unwrap_or(i64::MAX);
        machine.fuel.0 = *fuel_given;
        *machine.allowance() = limits.allocation;
        host.most = limits.fibers;
        let mut cx = VmContext {
            program: &linked.code,
            natives: &linked.natives,
            native_code: linked.native_code.as_ref(),
            machine,
            host,
        };
        if is_over(&cx, limits) || cx.machine.memory.heap.wants_collection() {
            make_room(&mut cx, limits, is_full);
        }
        run(&mut cx, arguments)
    }
}

#[inline]
fn is_over<T: 'static>(cx: &VmContext<'_, Embedder<T>>, limits: &Limits) -> bool {
    cx.machine.memory.heap.size() + cx.host.size() > limits.memory
}

/// Collects garbage, and forbids the next run to allocate if what is reachable is still too much.
#[cold]
fn make_room<T: 'static>(cx: &mut VmContext<'_, Embedder<T>>, limits: &Limits, is_full: &mut bool) {
    if !*is_full {
        cx.collect();
        *is_full = is_over(cx, limits);
    }
    if *is_full {
        *cx.machine.allowance() = 0;
    }
}

impl<T: fmt::Debug> fmt::Debug for Script<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script").field("program", &self.program).field("data", self.data()).finish_non_exhaustive()
    }
}
