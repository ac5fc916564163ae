//! The second step of a tick: each actor's components, in their order.
//!
//! [`in_full`] is what an update means. The world's schedules let it be left out for an actor that sleeps, and cut
//! short for one that has one thing to do.

use runewheel_vm::{Batch, ComponentId, Fiber, FunctionId, Job, Outcome, Scalar};
use runewheel_world::{ComponentStatus, FiberOwner, Row, ScheduleEntry, UpdateKind, World};

use super::handlers::resume_due;
use super::{Cx, GameHost, Handler, Handlers, Lifecycle, fail, notify};
use crate::bind::Linked;

#[inline(never)]
pub(crate) fn update(cx: &mut Cx<'_>) {
    let cartridge = std::rc::Rc::clone(&cx.host.cartridge);
    let ticker = |component: ComponentId| cartridge.handlers[component.index()].of(Lifecycle::Tick);
    for schedule in 0..=cx.host.world.schedule_of(None) {
        let mut next = 0;
        while let Some((at, entry)) = cx.host.world.next_awake(schedule, next) {
            next = at + 1;
            match entry.update_kind() {
                UpdateKind::All => {
                    in_full(cx, entry.row);
                    cx.host.world.plan(schedule, at, |component| ticker(component).is_some());
                }
                UpdateKind::Busy => in_full(cx, entry.row),
                UpdateKind::Tick(component) => match ticker(component) {
                    Some(Handler::Script(_)) => next = run(cx, Ticks(&cartridge.handlers), (schedule, at), entry),
                    _ => next = Linked::tick_run(cx, &cartridge, component, (schedule, at)),
                },
                UpdateKind::Resume => next = run(cx, Fibers { size: 0 }, (schedule, at), entry),
            }
        }
    }
}

/// The one thing that each of some consecutive schedule entries has to do.
trait Work {
    /// The entry at a position, if this is all that it has to do now, and what it calls.
    fn find(&mut self, world: &mut World, schedule: usize, at: usize) -> Option<(ScheduleEntry, Option<FunctionId>)>;

    /// Notes how an entry's work has ended.
    fn finish(&self, _world: &mut World, _entry: ScheduleEntry, _place: (usize, usize), _outcome: Outcome) {}
}

/// Any component's `tick` that is a script. This has the handlers of each component.
struct Ticks<'a>(&'a [Handlers]);

impl Work for Ticks<'_> {
    #[inline(always)]
    fn find(&mut self, world: &mut World, schedule: usize, at: usize) -> Option<(ScheduleEntry, Option<FunctionId>)> {
        let entry = world.entry(schedule, at)?;
        let UpdateKind::Tick(component) = entry.update_kind() else { return None };
        Some((entry, Some(self.0[component.index()].of(Lifecycle::Tick)?.script()?)))
    }
}

/// Resuming a fiber, which has some size until then.
struct Fibers {
    size: usize,
}

impl Work for Fibers {
    #[inline(always)]
    fn find(&mut self, world: &mut World, schedule: usize, at: usize) -> Option<(ScheduleEntry, Option<FunctionId>)> {
        let entry = world.resuming(schedule, at)?;
        self.size = world.fiber(&entry.cursor()).size();
        Some((entry, None))
    }

    #[inline(always)]
    fn finish(&self, world: &mut World, entry: ScheduleEntry, (schedule, at): (usize, usize), outcome: Outcome) {
        let due = world.pass(&mut entry.cursor(), self.size, outcome);
        world.sleep(schedule, at, due);
    }
}

/// Consecutive schedule entries as a batch for the machine. Each is opened and closed as a handler of its own is.
struct Entries<W> {
    work: W,
    schedule: usize,
    /// The position of the entry that runs or is to run next, and the entry that has last been begun.
    at: usize,
    entry: ScheduleEntry,
}

impl<W: Work> Batch<GameHost> for Entries<W> {
    #[inline(always)]
    fn next(&mut self, host: &mut GameHost) -> Option<Job> {
        let (entry, function) = self.work.find(&mut host.world, self.schedule, self.at)?;
        self.entry = entry;
        host.world.focus_on_entry(entry);
        let (fuel, allowance) = host.open(entry.fiber_owner(), entry.component());
        Some(Job { call: function.map(|function| (function, entry.id.to_slot())), fuel, allowance })
    }

    #[inline(always)]
    fn fiber<'a>(&self, host: &'a mut GameHost) -> &'a mut Fiber {
        host.world.fiber(&self.entry.cursor())
    }

    #[inline(always)]
    fn finish(&mut self, host: &mut GameHost, job: Job, left: (i64, usize), outcome: Option<Outcome>) {
        self.work.finish(&mut host.world, self.entry, (self.schedule, self.at), outcome.unwrap_or(Outcome::Done));
        self.at += 1;
        host.settle(self.entry.component(), (job.fuel, job.allowance), left);
        host.ui.end_handler();
        if outcome.is_some() {
            host.enforce_budget();
        }
    }
}

/// Does the work of each schedule entry, from this one on, that has only that to do. Gives the position of the next.
#[inline(never)]
fn run(cx: &mut Cx<'_>, work: impl Work, (schedule, at): (usize, usize), entry: ScheduleEntry) -> usize {
    let mut entries = Entries { work, schedule, at, entry };
    if let Err(fault) = cx.run_batch(&mut entries) {
        fail(cx, entries.entry.fiber_owner(), &fault);
        cx.host.enforce_budget();
    }
    entries.at
}

#[inline(never)]
fn in_full(cx: &mut Cx<'_>, row: Row) {
    for instance in 0..cx.host.world.at(row).instances().len() {
        // Whether the component is paused or rests, or `None` if its actor is destroyed. Each handler may change that.
        let state = |GameHost { world, .. }: &GameHost| {
            world[row].is_alive().then(|| world.is_paused(row) || world.at(row).instances()[instance].is_resting)
        };
        let now = cx.host.world.at(row).instances()[instance];
        match now.status {
            ComponentStatus::New => continue,
            ComponentStatus::Ready if state(cx.host) == Some(false) => {
                cx.host.world.start_instance(row, instance);
                notify(cx, row, instance, Lifecycle::Start, None);
            }
            _ => {}
        }
        resume_due(cx, FiberOwner::Component(row, instance), state);
        if cx.host.cartridge.handlers[now.component.index()].of(Lifecycle::Tick).is_some()
            && state(cx.host) == Some(false)
        {
            notify(cx, row, instance, Lifecycle::Tick, None);
        }
    }
}
