//! Whom a tick must update, so that an actor costs nothing while it sleeps, and little while it does one thing.
//!
//! After an actor has been updated in full, its seat notes what it will next have to do, and when. Whatever may change
//! that rouses it, and it is then updated in full again. So an agenda only spares work, and is no part of the state.

use runewheel_vm::ComponentId;

use crate::builtin::ACTOR;
use crate::fields::Focus;
use crate::tasks::Link;
use crate::{ActorId, Cursor, FieldsMut, GroupId, Keeper, Life, Row, World};

/// A group's actors in spawn order. Some may have been released.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    pub(crate) seats: Vec<Seat>,
    /// For each, the first tick in which it may have something to do.
    wakes: Vec<u32>,
    pub(crate) released: usize,
    pub(crate) is_paused: bool,
}

/// An actor's place in an agenda.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    /// The actor.
    pub id: ActorId,
    /// Where that is.
    pub row: Row,
    /// If it has only one thing to do: the component that does it, that one's position, and where its fields are.
    component: u16,
    part: u16,
    at: u32,
    /// The fiber to resume, unless it is a `tick` handler.
    task: Link,
}

/// What an actor has to do when it is awake.
pub enum Duty {
    /// Anything.
    All,
    /// It has several `tick` handlers, so it is updated in full, and needs no new plan until it is roused.
    Busy,
    /// It runs this component's `tick`.
    Tick(ComponentId),
    /// It resumes the one fiber of this component.
    Resume(ComponentId, Cursor),
}

/// Past 2³² ticks, nobody sleeps.
#[inline]
fn wake(tick: u64) -> u32 {
    tick.try_into().unwrap_or(u32::MAX)
}

impl Seat {
    fn new(id: ActorId, row: Row) -> Self {
        Self { id, row, component: 0, part: 0, at: 0, task: None }
    }

    /// What it notes.
    #[inline]
    pub fn duty(self) -> Duty {
        match (ComponentId(self.component.into()), self.task) {
            (ACTOR, _) if self.part == 0 => Duty::All,
            (ACTOR, _) => Duty::Busy,
            (component, None) => Duty::Tick(component),
            (component, task) => Duty::Resume(component, Cursor::at(self.keeper(), task)),
        }
    }

    /// The component that has its one thing to do.
    #[inline]
    pub fn keeper(self) -> Keeper {
        Keeper::Part(self.row, self.part.into())
    }
}

impl Agenda {
    /// Gives the new seat's position.
    pub(crate) fn push(&mut self, id: ActorId, row: Row, from: u64) -> u32 {
        self.seats.push(Seat::new(id, row));
        self.wakes.push(wake(from));
        self.seats.len() as u32 - 1
    }

    pub(crate) fn clear(&mut self) {
        self.seats.clear();
        self.wakes.clear();
        self.released = 0;
    }
}

impl World {
    /// The position of the agenda of a group, or of the actors that have none. They are updated in that order.
    #[inline]
    pub fn agenda_of(&self, group: Option<GroupId>) -> usize {
        group.map_or(self.agendas.len() - 1, GroupId::index)
    }

    /// A group's rows, in spawn order, whatever their state.
    #[inline]
    pub fn members(&self, group: Option<GroupId>) -> impl ExactSizeIterator<Item = Row> + Clone {
        self.agendas[self.agenda_of(group)].seats.iter().map(|seat| seat.row)
    }

    /// The first seat of an agenda from some position on that is awake, with its position.
    #[inline]
    pub fn next_awake(&self, agenda: usize, from: usize) -> Option<(usize, Seat)> {
        const STRIDE: usize = 32;
        let Agenda { seats, wakes, .. } = &self.agendas[agenda];
        let now = wake(self.tick);
        let mut at = from;
        if *wakes.get(at)? > now {
            // With no branch inside, a whole stride takes a few vector instructions.
            let is_asleep = |stride: &&[u32; STRIDE]| stride.iter().fold(true, |all, &wake| all & (wake > now));
            at += STRIDE * wakes[at..].as_chunks().0.iter().take_while(is_asleep).count();
            at += wakes[at..].iter().position(|&wake| wake <= now)?;
        }
        Some((at, seats[at]))
    }

    /// The seat at a position, if all that it has to do is this component's `tick`.
    #[inline]
    pub fn ticking(&self, agenda: usize, at: usize, component: ComponentId) -> Option<Seat> {
        let seat = self.agendas[agenda].seats.get(at);
        seat.filter(|seat| u32::from(seat.component) == component.0 && seat.task.is_none()).copied()
    }

    /// The fields of the component that has a seat's one thing to do, which take `width` slots.
    #[inline]
    pub fn seat_fields(&mut self, seat: Seat, width: usize) -> FieldsMut<'_> {
        self.store.fields_mut(seat.at, width)
    }

    /// Readies the fields of a seat that has one thing to do.
    #[inline]
    pub fn focus_on_seat(&mut self, Seat { id, row, component, at, .. }: Seat) {
        let component = ComponentId(component.into());
        self.focus = Focus { id, row, readable: component, writable: component, at };
    }

    /// Notes when the one fiber of a seat is next due, or else that it has ended.
    #[inline]
    pub fn sleep(&mut self, agenda: usize, at: usize, due: Option<u64>) {
        // It is awake now, and stays so.
        if due == Some(self.tick + 1) {
            return;
        }
        let Agenda { seats, wakes, .. } = &mut self.agendas[agenda];
        match due {
            Some(due) if seats[at].task.is_some() => wakes[at] = wake(due),
            _ => seats[at] = Seat::new(seats[at].id, seats[at].row),
        }
    }

    /// Sees to it that an actor is updated in full at its next turn.
    #[inline]
    pub(crate) fn rouse(&mut self, row: Row) {
        let actor = &self.actors[row.index()];
        let agenda = self.agenda_of(self[row].group());
        if actor.life != Life::Released {
            let Agenda { seats, wakes, .. } = &mut self.agendas[agenda];
            let at = actor.seat as usize;
            // One that is new has nothing to do before the next tick.
            (seats[at], wakes[at]) = (Seat::new(actor.id, row), wake(actor.born + 1).min(wakes[at]));
        }
    }

    /// The same with all that it owns, as they pause with it.
    pub(crate) fn rouse_with_children(&mut self, row: Row) {
        if self.patience > 1 {
            self.patience -= 1;
            self.rouse(row);
            self.each_child(row, Self::rouse_with_children);
        } else {
            self.rouse_all();
        }
    }

    /// Does without agendas for the rest of the tick. No fuel pays for rousing, and this bounds it.
    fn rouse_all(&mut self) {
        if std::mem::take(&mut self.patience) > 0 {
            for Agenda { seats, wakes, .. } in &mut self.agendas {
                for seat in seats.iter_mut() {
                    *seat = Seat::new(seat.id, seat.row);
                }
                wakes.fill(0);
            }
        }
    }

    /// Stops a group, or lets it go on.
    pub fn set_paused(&mut self, group: GroupId, is_paused: bool) {
        // Anyone may be owned by one of the group. Those that are paused never sleep, so going on needs nothing more.
        if !std::mem::replace(&mut self.agendas[group.index()].is_paused, is_paused) && is_paused {
            self.rouse_all();
        }
    }

    /// Fills the seat of an actor that has just been updated in full. `ticks` tells the components that have `tick`.
    #[inline]
    pub fn plan(&mut self, agenda: usize, at: usize, ticks: impl Fn(ComponentId) -> bool) {
        let mut seat = self.agendas[agenda].seats[at];
        let actor = self.at(seat.row);
        let mut due = u64::MAX;
        let mut handlers = 0;
        let mut fibers = 0;
        let mut last = (0, None);
        if self.patience == 0 || (actor.is_alive() && self.is_paused(seat.row)) {
            return;
        } else if actor.is_alive() {
            for (position, part) in actor.parts().iter().enumerate() {
                // The waits of a component that rests are put off in every tick.
                if part.is_resting || !part.phase.has_started() {
                    return;
                } else if ticks(part.component) {
                    handlers += 1;
                    due = 0;
                    last = (position, None);
                }
                for (link, task) in self.tasks.linked(part.tasks) {
                    fibers += 1;
                    due = due.min(task.next_look());
                    last = (position, link);
                }
            }
        }
        if handlers > 1 {
            seat.part = 1;
        } else if handlers + fibers == 1
            && (handlers == 1 || due != 0)
            && let (Ok(component), Ok(part)) = (actor.parts()[last.0].component.0.try_into(), last.0.try_into())
        {
            seat = Seat { component, part, at: self.own(seat.row, last.0), task: last.1, ..seat };
        }
        self.agendas[agenda].seats[at] = seat;
        self.agendas[agenda].wakes[at] = wake(due);
    }

    /// Drops the seats of those that have been released, once they are most. Listing a group costs fuel by the others.
    pub(crate) fn tidy_agendas(&mut self) {
        for agenda in self.agendas.iter_mut().filter(|it| it.released * 2 > it.seats.len()) {
            let mut kept = 0;
            for at in 0..agenda.seats.len() {
                let actor = &mut self.actors[agenda.seats[at].row.index()];
                if actor.life != Life::Released {
                    (agenda.seats[kept], agenda.wakes[kept], actor.seat) =
                        (agenda.seats[at], agenda.wakes[at], kept as u32);
                    kept += 1;
                }
            }
            agenda.seats.truncate(kept);
            agenda.wakes.truncate(kept);
            agenda.released = 0;
        }
    }
}
