//! Schedules: which actors a tick must update. One costs nothing while it sleeps, and little while it does one thing.
//!
//! After an actor's full update, its schedule entry notes what it must do next, and when. Whatever may change that
//! wakes it, and it is then updated in full again. So a schedule only spares work, and is no part of the state.

use runewheel_vm::ComponentId;

use crate::builtin::ACTOR;
use crate::store::fields::Focus;
use crate::store::tasks::Link;
use crate::{ActorId, Cursor, FiberOwner, FieldsMut, GroupId, Life, Row, World};

/// A group's actors in spawn order. Some may have been released.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) entries: Vec<ScheduleEntry>,
    /// For each entry, the first tick in which it may have something to do.
    wakes: Vec<u32>,
    pub(crate) released: usize,
    pub(crate) is_paused: bool,
}

/// An actor's entry in a schedule.
#[derive(Clone, Copy, Debug)]
pub struct ScheduleEntry {
    /// The actor's id.
    pub id: ActorId,
    /// The actor's row.
    pub row: Row,
    /// If the actor has only one thing to do: the component that does it, its position, and where its fields are.
    component: u16,
    instance: u16,
    at: u32,
    /// The fiber to resume, unless the one thing to do is a `tick` handler.
    task: Link,
}

/// What an actor has to do when it is awake.
pub enum UpdateKind {
    /// The actor may have anything to do, so it is updated in full.
    All,
    /// The actor has several `tick` handlers, so it is updated in full, and needs no new plan until it is woken.
    Busy,
    /// The actor runs this component's `tick`.
    Tick(ComponentId),
    /// The actor resumes the one fiber of one component.
    Resume,
}

/// A tick as a 32-bit wake time. Past 2³² ticks, nobody sleeps.
#[inline]
fn wake_time(tick: u64) -> u32 {
    tick.try_into().unwrap_or(u32::MAX)
}

/// Whether a wake time tells exactly when a fiber is due. If not, only a full update can.
#[inline]
fn is_exact(due: u64) -> bool {
    due < u32::MAX.into()
}

impl ScheduleEntry {
    fn new(id: ActorId, row: Row) -> Self {
        Self { id, row, component: 0, instance: 0, at: 0, task: None }
    }

    /// The kind of update that the entry's actor needs.
    #[inline]
    pub fn update_kind(self) -> UpdateKind {
        match (self.component(), self.task) {
            (ACTOR, _) if self.instance == 0 => UpdateKind::All,
            (ACTOR, _) => UpdateKind::Busy,
            (component, None) => UpdateKind::Tick(component),
            _ => UpdateKind::Resume,
        }
    }

    /// The component that has the entry's one thing to do.
    #[inline]
    pub fn component(self) -> ComponentId {
        ComponentId(self.component.into())
    }

    /// A cursor on the entry's one fiber.
    #[inline]
    pub fn cursor(self) -> Cursor {
        Cursor::at(self.fiber_owner(), self.task)
    }

    /// The component that has the entry's one thing to do, as an owner of fibers.
    #[inline]
    pub fn fiber_owner(self) -> FiberOwner {
        FiberOwner::Component(self.row, self.instance.into())
    }
}

impl Schedule {
    /// Adds an entry that sleeps until the tick `from`, and gives its position.
    pub(crate) fn push(&mut self, id: ActorId, row: Row, from: u64) -> u32 {
        self.entries.push(ScheduleEntry::new(id, row));
        self.wakes.push(wake_time(from));
        self.entries.len() as u32 - 1
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.wakes.clear();
        self.released = 0;
    }
}

impl World {
    /// The index of a group's schedule, or of the one for actors with no group. Schedules run in that order.
    #[inline]
    pub fn schedule_of(&self, group: Option<GroupId>) -> usize {
        group.map_or(self.schedules.len() - 1, GroupId::index)
    }

    /// A group's rows, in spawn order, whatever their state.
    #[inline]
    pub fn members(&self, group: Option<GroupId>) -> impl ExactSizeIterator<Item = Row> + Clone {
        self.schedules[self.schedule_of(group)].entries.iter().map(|entry| entry.row)
    }

    /// A schedule's first entry at or after `from` that is awake, with its position.
    #[inline]
    pub fn next_awake(&self, schedule: usize, from: usize) -> Option<(usize, ScheduleEntry)> {
        const STRIDE: usize = 32;
        let Schedule { entries, wakes, .. } = &self.schedules[schedule];
        let now = wake_time(self.tick);
        let mut at = from;
        if *wakes.get(at)? > now {
            // With no branch inside, a whole stride takes a few vector instructions.
            let is_asleep = |stride: &&[u32; STRIDE]| stride.iter().fold(true, |all, &wake| all & (wake > now));
            at += STRIDE * wakes[at..].as_chunks().0.iter().take_while(is_asleep).count();
            at += wakes[at..].iter().position(|&wake| wake <= now)?;
        }
        Some((at, entries[at]))
    }

    /// The schedule entry at a position.
    #[inline]
    pub fn entry(&self, schedule: usize, at: usize) -> Option<ScheduleEntry> {
        self.schedules[schedule].entries.get(at).copied()
    }

    /// The schedule entry at a position, if all that it has to do is this component's `tick`.
    #[inline]
    pub fn ticking(&self, schedule: usize, at: usize, component: ComponentId) -> Option<ScheduleEntry> {
        let entry = self.schedules[schedule].entries.get(at);
        entry.filter(|entry| u32::from(entry.component) == component.0 && entry.task.is_none()).copied()
    }

    /// The schedule entry at a position, if it is awake and all that it has to do is to resume a fiber.
    #[inline]
    pub fn resuming(&self, schedule: usize, at: usize) -> Option<ScheduleEntry> {
        let Schedule { entries, wakes, .. } = &self.schedules[schedule];
        entries.get(at).filter(|entry| entry.task.is_some() && wakes[at] <= wake_time(self.tick)).copied()
    }

    /// The fields of the component that has a schedule entry's one thing to do, which take `width` slots.
    #[inline]
    pub fn entry_fields(&mut self, entry: ScheduleEntry, width: usize) -> FieldsMut<'_> {
        self.store.fields_mut(entry.at, width)
    }

    /// Readies the fields of a schedule entry that has one thing to do.
    #[inline]
    pub fn focus_on_entry(&mut self, ScheduleEntry { id, row, component, at, .. }: ScheduleEntry) {
        let component = ComponentId(component.into());
        self.index.note_write(row, component);
        self.focus = Focus { id, row, readable: component, writable: component, at };
    }

    /// Notes when the one fiber of a schedule entry is next due, or else that it has ended.
    #[inline]
    pub fn sleep(&mut self, schedule: usize, at: usize, due: Option<u64>) {
        // The entry is awake now, and stays so.
        if due == Some(self.tick + 1) {
            return;
        }
        let Schedule { entries, wakes, .. } = &mut self.schedules[schedule];
        match due {
            Some(due) if entries[at].task.is_some() && is_exact(due) => wakes[at] = wake_time(due),
            _ => entries[at] = ScheduleEntry::new(entries[at].id, entries[at].row),
        }
    }

    /// Sees to it that an actor is updated in full at its next turn, and read in full by the spatial index. That is
    /// how the index learns of a destruction or a rest.
    #[inline]
    pub(crate) fn wake(&mut self, row: Row) {
        self.index.note_change(row);
        let actor = &self.actors[row.index()];
        let schedule = self.schedule_of(self[row].group());
        if actor.life != Life::Released {
            let Schedule { entries, wakes, .. } = &mut self.schedules[schedule];
            let at = actor.entry as usize;
            // A new actor has nothing to do before the next tick.
            (entries[at], wakes[at]) = (ScheduleEntry::new(actor.id, row), wake_time(actor.born + 1).min(wakes[at]));
        }
    }

    /// Wakes an actor and all that it owns, as they pause with it.
    pub(crate) fn wake_with_children(&mut self, row: Row) {
        if self.wake_budget > 1 {
            self.wake_budget -= 1;
            self.wake(row);
            self.each_child(row, Self::wake_with_children);
        } else {
            self.wake_all();
        }
    }

    /// Wakes every actor for the rest of the tick. No fuel pays for waking, and this bounds its cost.
    pub(crate) fn wake_all(&mut self) {
        if std::mem::take(&mut self.wake_budget) > 0 {
            for Schedule { entries, wakes, .. } in &mut self.schedules {
                for entry in entries.iter_mut() {
                    *entry = ScheduleEntry::new(entry.id, entry.row);
                }
                wakes.fill(0);
            }
        }
    }

    /// Stops a group, or lets it go on.
    pub fn set_paused(&mut self, group: GroupId, is_paused: bool) {
        // Any actor may be owned by one of the group. Paused actors never sleep, so unpausing needs nothing more.
        if !std::mem::replace(&mut self.schedules[group.index()].is_paused, is_paused) && is_paused {
            self.wake_all();
        }
    }

    /// Fills the schedule entry of an actor after its full update. `ticks` tells which components have `tick`.
    #[inline]
    pub fn plan(&mut self, schedule: usize, at: usize, ticks: impl Fn(ComponentId) -> bool) {
        let mut entry = self.schedules[schedule].entries[at];
        let actor = self.at(entry.row);
        let mut due = u64::MAX;
        let mut handlers = 0;
        let mut fibers = 0;
        let mut last = (0, None);
        if self.wake_budget == 0 || (actor.is_alive() && self.is_paused(entry.row)) {
            return;
        } else if actor.is_alive() {
            for (position, instance) in actor.instances().iter().enumerate() {
                // The waits of a component that rests are put off in every tick.
                if instance.is_resting || !instance.status.has_started() {
                    return;
                } else if ticks(instance.component) {
                    handlers += 1;
                    due = 0;
                    last = (position, None);
                }
                for (link, task) in self.tasks.linked(instance.tasks) {
                    fibers += 1;
                    due = due.min(task.next_look());
                    last = (position, link);
                }
            }
        }
        if handlers > 1 {
            entry.instance = 1;
        } else if handlers + fibers == 1
            && (handlers == 1 || (due != 0 && is_exact(due)))
            && let (Ok(component), Ok(instance)) = (actor.instances()[last.0].component.0.try_into(), last.0.try_into())
        {
            entry = ScheduleEntry { component, instance, at: self.own(entry.row, last.0), task: last.1, ..entry };
        }
        self.schedules[schedule].entries[at] = entry;
        self.schedules[schedule].wakes[at] = wake_time(due);
    }

    /// Drops the entries of released actors once they are the majority, as listing a group only charges for the others.
    pub(crate) fn tidy_schedules(&mut self) {
        for schedule in self.schedules.iter_mut().filter(|it| it.released * 2 > it.entries.len()) {
            let mut kept = 0;
            for at in 0..schedule.entries.len() {
                let actor = &mut self.actors[schedule.entries[at].row.index()];
                if actor.life != Life::Released {
                    (schedule.entries[kept], schedule.wakes[kept], actor.entry) =
                        (schedule.entries[at], schedule.wakes[at], kept as u32);
                    kept += 1;
                }
            }
            schedule.entries.truncate(kept);
            schedule.wakes.truncate(kept);
            schedule.released = 0;
        }
    }
}
