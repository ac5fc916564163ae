//! The host of an embedded script: the user's data, and one queue of fibers.

use runewheel_vm::{Fault, Fiber, FunctionId, Host, Outcome, Program, Tracer, VmContext};

/// The `due` of a fiber that will not resume.
const NEVER: u64 = u64::MAX;
/// The `due` of a fiber during its run, when its slots are on the stack.
const RUNNING: u64 = NEVER - 1;

struct Waiting {
    number: u64,
    /// The tick in which the fiber resumes.
    due: u64,
    fiber: Fiber,
}

/// The host of an embedded script. It is public only so that a native's closure can be checked against it.
pub struct Embedder<T> {
    pub(super) data: T,
    /// The most fibers that there may be.
    pub(super) most: usize,
    tick: u64,
    /// The fibers, oldest first, which is by rising number. Those that have ended stay until the next sweep.
    fibers: Vec<Waiting>,
    ended: usize,
    /// The logical bytes of the fibers that wait.
    size: usize,
    started: u64,
}

impl<T: 'static> Embedder<T> {
    pub(super) fn new(data: T) -> Self {
        Self { data, most: 0, tick: 0, fibers: Vec::new(), ended: 0, size: 0, started: 0 }
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// How many fibers have not ended.
    pub(super) fn waiting(&self) -> usize {
        self.fibers.len() - self.ended
    }

    /// Starts the next tick, and gives the indices of the fibers that may be due in it.
    pub(super) fn advance(&mut self) -> std::ops::Range<usize> {
        self.sweep();
        self.tick += 1;
        0..self.fibers.len()
    }

    #[inline]
    pub(super) fn is_due(&self, index: usize) -> bool {
        self.fibers[index].due <= self.tick
    }

    #[inline]
    pub(super) fn resume(cx: &mut VmContext<'_, Self>, index: usize) -> Result<(), Fault> {
        let waiting = &mut cx.host.fibers[index];
        cx.host.size -= waiting.fiber.size();
        waiting.due = RUNNING;
        let outcome = cx.resume(|host| &mut host.fibers[index].fiber);
        cx.host.settle(index, outcome)
    }

    /// Notes how the fiber at `index` came out of a run. It may have been cancelled during it.
    #[inline]
    fn settle(&mut self, index: usize, outcome: Result<Outcome, Fault>) -> Result<(), Fault> {
        let waiting = &mut self.fibers[index];
        match outcome {
            Ok(Outcome::Waits(ticks)) if waiting.due == RUNNING => {
                waiting.due = self.tick + ticks;
                self.size += waiting.fiber.size();
            }
            _ => self.end(index),
        }
        outcome.map(drop)
    }

    fn end(&mut self, index: usize) {
        let waiting = &mut self.fibers[index];
        let size = std::mem::take(&mut waiting.fiber).size();
        match std::mem::replace(&mut waiting.due, NEVER) {
            NEVER => {}
            RUNNING => self.ended += 1,
            _ => (self.ended, self.size) = (self.ended + 1, self.size - size),
        }
    }

    /// Forgets the fibers that have ended, once they are a good part of all. None may be running.
    #[inline]
    pub(super) fn sweep(&mut self) {
        if self.ended * 4 > self.fibers.len() {
            self.fibers.retain(|waiting| waiting.due != NEVER);
            self.ended = 0;
        }
    }

    fn find(&self, number: u64) -> Option<usize> {
        self.fibers.binary_search_by_key(&number, |waiting| waiting.number).ok()
    }
}

impl<T: 'static> Host for Embedder<T> {
    type Data = T;
    type NativeCode = runewheel_jit::Jit<Self>;

    #[inline]
    fn data(&mut self) -> &mut T {
        &mut self.data
    }

    fn fork(cx: &mut VmContext<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let index = cx.host.fibers.len();
        let number = cx.host.started;
        let mut fiber = Fiber::default();
        if cx.host.waiting() >= cx.host.most {
            return Err(Fault::new(format_args!("there cannot be more than {} fibers", cx.host.most)));
        }
        cx.host.started += 1;
        // Growing by a quarter, where a vector would double, keeps the spare room small beside many small fibers.
        if index == cx.host.fibers.capacity() {
            cx.host.fibers.reserve_exact(index / 4 + 4);
        }
        cx.host.fibers.push(Waiting { number, due: RUNNING, fiber: Fiber::default() });
        let outcome = cx.start(function, arguments, &mut fiber);
        cx.host.fibers[index].fiber = fiber;
        let result = cx.host.settle(index, outcome);
        if cx.host.fibers.pop_if(|last| last.number == number && last.due == NEVER).is_some() {
            cx.host.ended -= 1;
        }
        result.map(|()| number)
    }

    fn is_done(&self, fiber: u64) -> bool {
        self.find(fiber).is_none_or(|index| self.fibers[index].due == NEVER)
    }

    fn cancel(&mut self, fiber: u64) {
        if let Some(index) = self.find(fiber) {
            self.end(index);
        }
    }

    fn trace(&self, _: &Program, tracer: &mut Tracer<'_>) {
        self.fibers.iter().filter(|waiting| waiting.due < RUNNING).for_each(|waiting| tracer.fiber(&waiting.fiber));
    }
}
