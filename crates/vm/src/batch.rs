//! Many short runs in a row, such as the `tick` of each actor in a crowd. The machine is entered once for them all.

use crate::code::Pc;
use crate::compiled::Exit;
use crate::frames::CallFrame;
use crate::{Fault, Fiber, FunctionId, Host, Machine, NativeCode, Outcome, Program, VmContext};

/// One run of a [`Batch`].
#[derive(Clone, Copy)]
pub struct Job {
    /// The function to call, which does not wait, with its one slot of arguments. Without it the batch's fiber is resumed.
    pub call: Option<(FunctionId, u64)>,
    /// The fuel that the run starts with.
    pub fuel: i64,
    /// The logical bytes that it may allocate.
    pub allowance: usize,
}

/// A host's source of jobs. It never sees the machine, so that can stay as it is from one job to the next.
pub trait Batch<H> {
    /// Readies the next job, if there is one.
    fn next(&mut self, host: &mut H) -> Option<Job>;

    /// The fiber of a job that is not a call.
    fn fiber<'a>(&self, host: &'a mut H) -> &'a mut Fiber;

    /// Ends the job, which has left some fuel and some bytes. It has no outcome if it has faulted.
    fn finish(&mut self, host: &mut H, job: Job, left: (i64, usize), outcome: Option<Outcome>);
}

/// A job that native code leaves to the machine. If that has begun it, this has how and where its turn ended.
pub type Handover = (Job, Option<(Exit, CallFrame)>);

impl<H: Host> VmContext<'_, H> {
    /// Runs a batch's jobs, up to the first that faults. No other script may be running.
    #[inline(always)]
    pub fn run_batch(&mut self, batch: &mut impl Batch<H>) -> Result<(), Fault> {
        assert!(self.machine.nesting == 0, "a batch was run inside another script");
        loop {
            let next = match self.native_code() {
                Some(code) => code.run_batch(self, batch),
                None => batch.next(self.host).map(|job| (job, None)),
            };
            let Some((job, turn)) = next else { return Ok(()) };
            let outcome = match (turn, job.call) {
                (Some((exit, at)), None) => {
                    self.take_over(exit, at, |cx, pause| cx.machine.suspend(cx.program, pause, batch.fiber(cx.host)))
                }
                (Some((exit, at)), Some(_)) => self.take_over(exit, at, |_, _| Err(Fault::cannot_wait())),
                (None, call) => {
                    (self.machine.fuel.0, *self.machine.allowance()) = (job.fuel, job.allowance);
                    match call {
                        Some((function, argument)) => self.call(function, &[argument]).map(|_| Outcome::Done),
                        None => self.resume(|host| batch.fiber(host)),
                    }
                }
            };
            batch.finish(
                self.host,
                job,
                (self.machine.fuel.0, *self.machine.allowance()),
                outcome.as_ref().ok().copied(),
            );
            outcome?;
        }
    }
}

/// The steps by which native code runs the plain jobs of a batch by itself. None moves any of the machine's arrays.
impl Machine {
    /// Begins the run that all jobs share, or ends it.
    #[inline(always)]
    pub fn set_in_batch(&mut self, is_in_batch: bool) {
        (self.frames.len, self.nesting, self.top) = (0, is_in_batch.into(), 0);
        if is_in_batch {
            self.frames.push(CallFrame { pc: 0, base: 0 });
        }
    }

    /// Puts a job's one call at the bottom of the stack, and gives its position and its fuel.
    #[inline(always)]
    pub fn load_job<H>(
        &mut self,
        program: &Program,
        job: Job,
        batch: &impl Batch<H>,
        host: &mut H,
    ) -> Option<(Pc, u32)> {
        *self.allowance() = job.allowance;
        let Some((function, argument)) = job.call else {
            return self.wake_one(program, batch.fiber(host)).map(|site| (site.resume, site.fuel));
        };
        self.stack[0] = argument;
        program.entries.get(function.index()).map(|entry| (entry.pc, entry.fuel))
    }
}
