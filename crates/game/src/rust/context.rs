//! What Rust code can do to a game. It is the only way in.

use std::ops::{Deref, Range};

use glam::DVec2;
use runewheel_vm::{Fault, MAX_NESTING, Scalar, TypeId};
use runewheel_world::{ActorId, BreedId, Chance, GroupId, Life, Row};

use super::component::{within, write};
use super::view::NOBODY;
use super::{Actor, Component, Record, Sink, View};
use crate::handlers::{Arguments, Cx, deliver};
use crate::natives::give_component;
use crate::stage::Stage;
use crate::templates;

/// An event on its way.
struct Letter {
    /// Those that were alive when it was sent.
    rows: Vec<Row>,
    event: TypeId,
    /// Each handler gets its own copy, as the collector would not know of one that was kept for the next.
    append: Box<Append>,
}

type Append = dyn Fn(&mut Cx<'_>, &mut Arguments) -> Result<(), Fault>;

/// What a handler acts through. It also has the methods of a [`View`], which says what becomes of a mistake.
pub struct Context<'a> {
    pub(super) view: View<'a>,
    outbox: Vec<Letter>,
}

impl<'a> Deref for Context<'a> {
    type Target = View<'a>;

    #[inline]
    fn deref(&self) -> &View<'a> {
        &self.view
    }
}

impl<'a> Context<'a> {
    #[inline]
    pub(super) fn new(view: View<'a>) -> Self {
        Self { view, outbox: Vec::new() }
    }

    /// Delivers what has been sent, unless there was a fault in the handler or in what came after it.
    #[inline(always)]
    pub(super) fn finish(mut self, after: Result<(), Fault>) -> Result<(), Fault> {
        self.view.take_fault().and(after)?;
        if self.outbox.is_empty() { Ok(()) } else { self.post() }
    }

    /// Whether there is anything for [`finish`](Self::finish) to do.
    #[inline]
    pub(super) fn has_news(&self) -> bool {
        !self.outbox.is_empty() | self.view.has_fault()
    }

    fn post(self) -> Result<(), Fault> {
        let Self { view: View { mut cx, .. }, outbox } = self;
        if cx.host.nesting >= MAX_NESTING {
            return Err(Fault::too_deep());
        }
        cx.host.nesting += 1;
        // One that the handler has destroyed since sending still gets the event, as it would have from a script.
        let receivers = outbox.iter().flat_map(|letter| letter.rows.iter().copied());
        let mut late = Vec::from_iter(receivers.filter(|&row| !cx.host.world[row].is_alive()));
        late.sort_unstable();
        let is_reached = |stage: &Stage, row: Row| stage.world[row].is_alive() || late.binary_search(&row).is_ok();
        let delivered = outbox
            .into_iter()
            .try_for_each(|it| deliver(&mut cx, it.rows.into_iter(), is_reached, it.event, it.append));
        cx.host.nesting -= 1;
        delivered
    }

    /// Does something that may be a fault.
    #[track_caller]
    pub(super) fn attempt<T, E: Into<Fault>>(&mut self, deed: impl FnOnce(&mut Cx<'_>) -> Result<T, E>) -> Option<T> {
        let result = deed(&mut self.view.cx).map_err(Into::into);
        self.keep(result)
    }

    /// Puts an actor somewhere.
    #[inline]
    #[track_caller]
    pub fn set_pos(&mut self, actor: Actor, pos: DVec2) {
        if let Some(row) = self.row(actor) {
            self.view.cx.host.world.set_pos(row, pos);
        }
    }

    /// Moves it by a step.
    #[inline]
    #[track_caller]
    pub fn move_by(&mut self, actor: Actor, step: DVec2) {
        self.set_pos(actor, self.pos(actor) + step);
    }

    /// Changes its component of this type, and gives the result of that. `None` if it has no such component.
    #[track_caller]
    pub fn edit<T: Component, R>(&mut self, actor: Actor, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        let row = self.row(actor)?;
        let mut value = self.get(actor)?;
        let id = self.component::<T>()?;
        let result = change(&mut value);
        self.attempt(|cx| write(cx, row, id, &value)).map(|()| result)
    }

    /// Gives it a component, which starts in the next tick. If it has one already, that gets these fields.
    #[track_caller]
    pub fn add<T: Component>(&mut self, actor: Actor, component: T) {
        if let (Some(row), Some(id)) = (self.row(actor), self.free_component::<T>(actor)) {
            self.attempt(|cx| {
                give_component(cx, row, id, |_| true)?;
                cx.host
                    .world
                    .fields_mut(row, id)
                    .into_iter()
                    .for_each(|mut it| (0..T::SLOTS).for_each(|at| it.mark(at)));
                write(cx, row, id, &component)
            });
        }
    }

    /// Takes its component of this type away at the tick's end, if it has one.
    #[track_caller]
    pub fn remove<T: Component>(&mut self, actor: Actor) {
        if let (Some(row), Some(id)) = (self.row(actor), self.component::<T>()) {
            let world = &mut self.view.cx.host.world;
            if let Some(part) = world.at(row).find(id) {
                world.set_leaving(row, part, true);
            }
        }
    }

    /// A new actor of a breed. It is listed and drawn at once, and updated from the next tick.
    #[track_caller]
    pub fn spawn(&mut self, breed: &str, pos: DVec2) -> Actor {
        let nobody = Actor(ActorId::from_slot(NOBODY));
        let Some(breed) = self.name(BreedId::KIND, breed) else { return nobody };
        self.attempt(|cx| templates::spawn(cx, BreedId(breed), pos).map(|row| Actor(cx.host.world[row].id)))
            .unwrap_or(nobody)
    }

    /// Marks an actor, and all that it owns, to go at the tick's end. It is harmless if it has gone already.
    pub fn destroy(&mut self, actor: Actor) {
        let world = &mut self.view.cx.host.world;
        if let Some(row) = world.row(actor.0) {
            world.doom(row, Life::Destroyed);
        }
    }

    /// From now on `child` follows, pauses, hides and dies with `owner`.
    #[track_caller]
    pub fn attach(&mut self, child: Actor, owner: Actor) {
        if let (Some(child), Some(owner)) = (self.row(child), self.row(owner)) {
            self.attempt(|cx| cx.host.world.attach(child, owner));
        }
    }

    /// Stops a group's updates, touches and waits, or lets them go on.
    #[track_caller]
    pub fn set_paused(&mut self, group: &str, is_paused: bool) {
        if let Some(id) = self.name(GroupId::KIND, group) {
            self.view.cx.host.world.set_paused(GroupId(id), is_paused);
        }
    }

    /// Sends an event to an actor's components, in Rust and in Spell. They get it as soon as this handler returns.
    #[track_caller]
    pub fn send<Event: Record>(&mut self, actor: Actor, event: Event) {
        if let Some(row) = self.row(actor) {
            self.address(event, std::iter::once(row));
        }
    }

    /// The same, to every actor in spawn order.
    #[track_caller]
    pub fn broadcast<Event: Record>(&mut self, event: Event) {
        self.address(event, self.cx.host.world.rows());
    }

    #[track_caller]
    fn address<Event: Record>(&mut self, event: Event, rows: impl Iterator<Item = Row> + 'static) {
        let problem =
            || Fault::new(format_args!("{0} is not registered; add `.event::<{0}>()` to the `Game`", Event::NAME));
        let Some(ty) = self.keep(self.cx.host.cartridge.rust.event::<Event>().ok_or_else(problem)) else { return };
        let append = move |cx: &mut Cx<'_>, arguments: &mut Arguments| {
            let members = cx.program.types().members(ty).unwrap_or_default();
            let start = arguments.len();
            let mut sink = Sink { program: cx.program, heap: &mut cx.machine.memory.heap };
            arguments.resize(start + Event::SLOTS, 0);
            event.write_fields(|at| members[at], &mut arguments[start..], &mut sink).map_err(within::<Event>)
        };
        let rows = rows.filter(|&row| self.cx.host.world[row].is_alive()).collect();
        self.outbox.push(Letter { rows, event: ty, append: Box::new(append) });
    }

    /// One of a range of integers or floats, from the game's seeded generator. An empty range of integers is a fault.
    #[track_caller]
    pub fn random<T: Random>(&mut self, range: Range<T>) -> T {
        let start = range.start;
        self.attempt(|cx| T::draw(range, &mut cx.host.world.chance).ok_or("this range is empty")).unwrap_or(start)
    }

    /// True with this probability, from 0.0 to 1.0.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.view.cx.host.world.chance.fraction() < probability
    }

    /// Writes a line. Unlike `println!`, it keeps out of a terminal's picture, and is not repeated by rewinding.
    #[track_caller]
    pub fn print(&mut self, line: impl std::fmt::Display) {
        self.attempt(|cx| cx.host.print(line.to_string()));
    }

    /// Ends the run when this tick is over.
    pub fn quit(&mut self) {
        self.view.cx.host.is_quitting = true;
    }
}

/// A number that [`Context::random`] can give: any integer up to 64 bits, or `f64`.
pub trait Random: Copy {
    #[doc(hidden)]
    fn draw(range: Range<Self>, chance: &mut Chance) -> Option<Self>;
}

impl Random for f64 {
    fn draw(range: Range<Self>, chance: &mut Chance) -> Option<Self> {
        Some(chance.between(range))
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Random for $ty {
            fn draw(range: Range<Self>, chance: &mut Chance) -> Option<Self> {
                let count = (!range.is_empty()).then(|| range.end.abs_diff(range.start))?;
                Some(range.start.wrapping_add(chance.below(count as u64) as Self))
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
