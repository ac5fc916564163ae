//! The host of an embedded script: the user's data, and one queue of fibers.

use runewheel_vm::{Context, Fault, Fiber, FunctionId, Host, Outcome, Program, Tracer};

/// The `due` of a fiber that will not resume.
const NEVER: u64 = u64::MAX;

pub(super) struct Waiting {
    number: u64,
    /// The tick in which it resumes.
    pub(super) due: u64,
    pub(super) fiber: Fiber,
}

/// The host of an embedded script. It is public only so that a native's closure can be checked against it.
pub struct Embedder<T> {
    pub(super) data: T,
    pub(super) tick: u64,
    /// Oldest first, which is by rising number.
    pub(super) fibers: Vec<Waiting>,
    /// The logical bytes of the waiting fibers.
    pub(super) size: usize,
    pub(super) most: usize,
    started: u64,
}

impl<T> Embedder<T> {
    pub(super) fn new(data: T, most: usize) -> Self {
        Self { data, tick: 0, fibers: Vec::new(), size: 0, most, started: 0 }
    }

    /// Takes the fiber at `index` out, to run it.
    #[inline]
    pub(super) fn take(&mut self, index: usize) -> Fiber {
        let fiber = std::mem::take(&mut self.fibers[index].fiber);
        self.size -= fiber.size();
        fiber
    }

    /// Puts the fiber at `index` back after it has run.
    #[inline]
    pub(super) fn settle(&mut self, index: usize, fiber: Fiber, outcome: Option<Outcome>) {
        let waiting = &mut self.fibers[index];
        match outcome {
            Some(Outcome::Waits(ticks)) if waiting.due != NEVER => {
                self.size += fiber.size();
                (waiting.due, waiting.fiber) = (self.tick + ticks, fiber);
            }
            _ => waiting.due = NEVER,
        }
    }

    /// Forgets the fibers that have ended. None may be running.
    pub(super) fn sweep(&mut self) {
        self.fibers.retain(|waiting| waiting.due != NEVER);
    }

    fn find(&self, number: u64) -> Option<usize> {
        self.fibers.binary_search_by_key(&number, |waiting| waiting.number).ok()
    }
}

impl<T: 'static> Host for Embedder<T> {
    type Data = T;

    #[inline]
    fn data(&mut self) -> &mut T {
        &mut self.data
    }

    fn fork(cx: &mut Context<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let (index, number, mut fiber) = (cx.host.fibers.len(), cx.host.started, Fiber::default());
        if index >= cx.host.most {
            return Err(Fault::new(format_args!("there cannot be more than {} fibers", cx.host.most)));
        }
        cx.host.started += 1;
        cx.host.fibers.push(Waiting { number, due: 0, fiber: Fiber::default() });
        let outcome = cx.start(function, arguments, &mut fiber);
        cx.host.settle(index, fiber, outcome.as_ref().ok().copied());
        cx.host.fibers.pop_if(|last| last.number == number && last.due == NEVER);
        outcome.map(|_| number)
    }

    fn is_done(&self, fiber: u64) -> bool {
        self.find(fiber).is_none_or(|index| self.fibers[index].due == NEVER)
    }

    fn cancel(&mut self, fiber: u64) {
        if let Some(index) = self.find(fiber) {
            self.take(index);
            self.fibers[index].due = NEVER;
        }
    }

    fn trace(&self, _: &Program, tracer: &mut Tracer<'_>) {
        self.fibers.iter().for_each(|waiting| tracer.fiber(&waiting.fiber));
    }
}
