//! A running script: its globals, its fibers and the host's data.

use std::sync::Arc;

use runewheel_vm::{Arguments, Context, Fault, FromSlots, Host, Machine};

use super::fibers::Embedder;
use super::{Error, Function, Limits, Program};

/// A [`Program`] that is running. A fault ends one call or one fiber; the script can go on after it.
pub struct Script<T: 'static> {
    program: Program<T>,
    machine: Machine,
    host: Embedder<T>,
    arguments: Vec<u64>,
    /// Its limits from here on. The one for operands has been applied already.
    pub limits: Limits,
}

impl<T> Script<T> {
    pub(super) fn new(program: Program<T>, data: T) -> Result<Self, Error> {
        let (machine, limits) = (Machine::new(&program.0.code), program.0.limits);
        let mut script = Self { program, machine, host: Embedder::new(data, limits.fibers), arguments: vec![], limits };
        script.run(|cx, _| cx.initialise(usize::MAX))?;
        Ok(script)
    }

    /// What the natives work on.
    pub fn data(&self) -> &T {
        &self.host.data
    }

    /// What the natives work on, to be changed.
    pub fn data_mut(&mut self) -> &mut T {
        &mut self.host.data
    }

    /// Runs a function to its end. It faults if the function waits.
    ///
    /// # Panics
    /// If `function` is from another program.
    #[inline]
    pub fn call<A: Arguments, R>(&mut self, function: &Function<A, R>, arguments: A) -> Result<R, Error>
    where
        R: for<'a> FromSlots<Item<'a> = R>,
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

    /// Lets one tick pass, and resumes the fibers that are then due, oldest first. All run, whichever fault.
    pub fn tick(&mut self) -> Result<(), Error> {
        self.host.tick += 1;
        let mut result = Ok(());
        for index in 0..self.host.fibers.len() {
            if self.host.fibers[index].due <= self.host.tick {
                let resumed = self.run(|cx, _| {
                    let mut fiber = cx.host.take(index);
                    let outcome = cx.resume(&mut fiber);
                    cx.host.settle(index, fiber, outcome.as_ref().ok().copied());
                    outcome
                });
                if let (Err(error), Ok(())) = (resumed, &result) {
                    result = Err(error);
                }
            }
        }
        self.host.sweep();
        result
    }

    /// Whether some fiber is waiting.
    pub fn is_waiting(&self) -> bool {
        self.host.fibers.iter().any(|waiting| waiting.fiber.size() > 0)
    }

    /// The fuel that the last call, or the last fiber to run, used.
    pub fn fuel_used(&self) -> u64 {
        self.fuel().abs_diff(self.machine.fuel.0.max(0))
    }

    fn fuel(&self) -> i64 {
        self.limits.fuel.try_into().unwrap_or(i64::MAX)
    }

    #[inline]
    fn invoke<A: Arguments, R, Out>(
        &mut self,
        function: &Function<A, R>,
        arguments: A,
        call: impl FnOnce(&mut Context<'_, Embedder<T>>, &[u64]) -> Result<Out, Fault>,
    ) -> Result<Out, Error> {
        assert!(
            std::ptr::addr_eq(Arc::as_ptr(&function.program), Arc::as_ptr(&self.program.0)),
            "the function is from another program"
        );
        self.run(|cx, slots| {
            slots.resize(A::WIDTH, 0);
            arguments.write_each(&function.params, slots, cx.program.types(), &mut cx.machine.memory.heap)?;
            call(cx, slots)
        })
    }

    /// Runs something within the limits. It is lent a buffer for arguments.
    #[inline]
    fn run<R>(
        &mut self,
        run: impl FnOnce(&mut Context<'_, Embedder<T>>, &mut Vec<u64>) -> Result<R, Fault>,
    ) -> Result<R, Error> {
        (self.machine.fuel.0, self.host.most) = (self.fuel(), self.limits.fibers);
        let (linked, Limits { allocation, memory, .. }) = (&*self.program.0, self.limits);
        let mut cx = Context {
            program: &linked.code,
            natives: &linked.natives,
            machine: &mut self.machine,
            host: &mut self.host,
        };
        let is_over = |cx: &Context<'_, Embedder<T>>| cx.machine.memory.heap.size() + cx.host.size > memory;
        if is_over(&cx) || cx.machine.memory.heap.wants_collection() {
            cx.collect();
        }
        *cx.machine.allowance() = if is_over(&cx) { 0 } else { allocation };
        run(&mut cx, &mut self.arguments).map_err(|fault| self.program.report(&fault))
    }
}
