//! What Rust code can see of a game.

use std::any::type_name;
use std::cell::{Cell, OnceCell};
use std::panic::Location;
use std::str::FromStr;

use glam::DVec2;
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, Fuel, Scalar};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{ActionId, ActorId, BreedId, GroupId, Row};

use super::builtin::look_up;
use super::component::within;
use super::{Actor, Breed, Component, Source};
use crate::Game;
use crate::handlers::Cx;

/// A look at the running game. A [`Context`](super::Context) and a [`Canvas`](super::Canvas) have all of its methods.
///
/// A mistake, such as a misspelt name or the use of an actor that has gone, is a *fault*. The call then gives a blank
/// answer and the handler goes on to its end. The fault is reported with the line of the call, and the events that the
/// handler has sent are dropped.
pub struct View<'a> {
    pub(super) cx: Cx<'a>,
    pub(super) me: ActorId,
    /// Where that is, if it is known. The compiler can then tell that a handler's use of its own actor is no mistake.
    pub(super) my_row: Option<Row>,
    /// The component of `me` whose handler has a copy of it.
    running: Option<ComponentId>,
    fault: Pending,
    /// The fuel for what has been done, if a script has asked for it.
    pub(super) owed: Cell<usize>,
}

/// The first fault of a handler, until that has ended.
#[derive(Default)]
struct Pending(OnceCell<Fault>);

/// A blank answer often leads to a panic, as in `get().unwrap()`. The cause must not be lost with the handler.
impl Drop for Pending {
    #[inline]
    fn drop(&mut self) {
        if let Some(fault) = self.0.get().filter(|_| std::thread::panicking()) {
            let place = fault.caller().map_or(String::new(), |caller| format!(" at {caller}"));
            eprintln!("note: before that panic there was a fault{place}: {}", fault.message().escape_debug());
        }
    }
}

/// No actor ever has this id.
pub(super) const NOBODY: u64 = u64::MAX;

#[cold]
pub(super) fn unknown<T: AsRef<str>>(kind: &str, name: &str, known: impl IntoIterator<Item = T> + Clone) -> Fault {
    let help = Diagnostic::new(None, "").suggest_or_list(name, known).help;
    Fault::new(format_args!("there is no {kind} `{name}`{}", help.map_or(String::new(), |help| format!("; {help}"))))
}

impl Game {
    /// Looks at the game from outside. The error is the report of a fault.
    pub fn look<T>(&mut self, look: impl FnOnce(&View<'_>) -> T) -> Result<T, String> {
        let cx = &mut self.parts().0;
        let view = View::new(cx, ActorId::from_slot(NOBODY), None);
        let seen = look(&view);
        view.finish().map(|()| seen).map_err(|fault| self.render(&fault))
    }
}

impl<'a> View<'a> {
    #[inline]
    pub(super) fn new(cx: &'a mut Cx<'_>, me: ActorId, running: Option<ComponentId>) -> Self {
        let cx = Cx { program: cx.program, natives: cx.natives, machine: cx.machine, host: cx.host };
        Self { cx, me, my_row: None, running, fault: Pending::default(), owed: Cell::new(0) }
    }

    #[inline]
    pub(super) fn finish(mut self) -> Result<(), Fault> {
        self.take_fault()
    }

    #[inline]
    pub(super) fn take_fault(&mut self) -> Result<(), Fault> {
        self.fault.0.take().map_or(Ok(()), Err)
    }

    #[inline]
    pub(super) fn has_fault(&self) -> bool {
        self.fault.0.get().is_some()
    }

    #[inline]
    pub(super) fn owe(&self, fuel: usize) {
        // The cap is one that a 32-bit system can count to as well.
        self.owed.update(|owed| owed.saturating_add(fuel).min(i32::MAX as usize));
    }

    /// Keeps the first fault for when the handler has ended.
    #[inline]
    #[track_caller]
    pub(super) fn keep<T>(&self, result: Result<T, Fault>) -> Option<T> {
        let caller = Location::caller();
        result.map_err(|fault| self.fault.0.set(fault.called_at(caller))).ok()
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn row(&self, actor: Actor) -> Option<Row> {
        if actor.0 == self.me && self.my_row.is_some() { self.my_row } else { self.find_row(actor) }
    }

    #[inline(never)]
    #[track_caller]
    fn find_row(&self, actor: Actor) -> Option<Row> {
        let problem = "this actor has been released; ask `is_alive` before using one that may be gone";
        self.keep(self.cx.host.world.row(actor.0).ok_or_else(|| Fault::new(problem)))
    }

    #[track_caller]
    pub(super) fn name(&self, kind: &str, name: &str) -> Option<u32> {
        self.keep(look_up(self.cx.program, kind, name))
    }

    #[inline]
    #[track_caller]
    pub(super) fn component<T: Component>(&self) -> Option<ComponentId> {
        let problem =
            || Fault::new(format_args!("{0} is not registered; add `.component::<{0}>()` to the `Game`", T::NAME));
        self.keep(self.cx.host.cartridge.rust.component::<T>().ok_or_else(problem))
    }

    /// The same, unless that actor's is the copy in the handler's hands.
    #[inline]
    #[track_caller]
    pub(super) fn free_component<T: Component>(&self, actor: Actor) -> Option<ComponentId> {
        let id = self.component::<T>()?;
        let problem = || Fault::new(format_args!("this is the {} whose handler is running; use `self`", T::NAME));
        self.keep(if (actor.0, Some(id)) == (self.me, self.running) { Err(problem()) } else { Ok(id) })
    }

    /// The actor whose handler is running. In a native it is the caller's, and outside any actor it is never alive.
    #[inline]
    pub fn me(&self) -> Actor {
        Actor(self.me)
    }

    /// The number of this tick, counting from 1.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.cx.host.world.tick()
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.cx.host.cartridge.manifest.tick_rate
    }

    /// The picture's size, in logical pixels.
    pub fn screen_size(&self) -> DVec2 {
        self.cx.host.cartridge.manifest.size.map(f64::from).into()
    }

    /// Whether an action is down.
    #[track_caller]
    pub fn held(&self, action: &str) -> bool {
        self.name(ActionId::KIND, action).is_some_and(|id| self.cx.host.world.actions.held(ActionId(id)))
    }

    /// Whether it went down since the last tick, even if it is up again.
    #[track_caller]
    pub fn pressed(&self, action: &str) -> bool {
        self.name(ActionId::KIND, action).is_some_and(|id| self.cx.host.world.actions.pressed(ActionId(id)))
    }

    /// Whether it came up since the last tick.
    #[track_caller]
    pub fn released(&self, action: &str) -> bool {
        self.name(ActionId::KIND, action).is_some_and(|id| self.cx.host.world.actions.released(ActionId(id)))
    }

    /// From 0.0 to 1.0: a key is either, and a stick anything between. A tap within one tick counts for that tick.
    #[track_caller]
    pub fn strength(&self, action: &str) -> f64 {
        self.name(ActionId::KIND, action).map_or(0.0, |id| self.cx.host.world.actions.strength(ActionId(id)))
    }

    /// Where the mouse is in the picture.
    pub fn mouse(&self) -> DVec2 {
        self.cx.host.world.actions.pointer.map(f64::from).into()
    }

    /// One strength less another, from -1.0 to 1.0.
    #[track_caller]
    pub fn axis(&self, negative: &str, positive: &str) -> f64 {
        let ids = self.name(ActionId::KIND, negative).zip(self.name(ActionId::KIND, positive));
        ids.map_or(0.0, |(negative, positive)| self.cx.host.world.actions.axis(ActionId(negative), ActionId(positive)))
    }

    /// Whether an actor has not been destroyed.
    #[inline]
    pub fn is_alive(&self, actor: Actor) -> bool {
        self.cx.host.world.row(actor.0).is_some_and(|row| self.cx.host.world[row].is_alive())
    }

    /// Where it is. Its [`Body`](super::Body) has more.
    #[inline]
    #[track_caller]
    pub fn pos(&self, actor: Actor) -> DVec2 {
        self.row(actor).map_or(DVec2::ZERO, |row| self.cx.host.world.at(row).pos())
    }

    /// Whether it is of this breed or of a descendant.
    #[track_caller]
    pub fn is(&self, actor: Actor, breed: &str) -> bool {
        let (Some(row), Some(breed)) = (self.row(actor), self.name(BreedId::KIND, breed)) else { return false };
        self.cx.host.breed(self.cx.host.world[row].breed).is_ok_and(|own| own.lineage.contains(&BreedId(breed)))
    }

    /// What it was spawned from.
    #[track_caller]
    pub fn breed(&self, actor: Actor) -> Breed {
        let id = self.row(actor).map(|row| self.cx.host.world[row].breed);
        id.map_or(String::new(), |id| self.cx.host.cartridge.breeds[id.index()].name.clone()).into()
    }

    /// The descendants of a breed that can be spawned, mods' too, in the order in which they load.
    #[track_caller]
    pub fn descendants(&self, breed: &str) -> Vec<Breed> {
        let breeds = &self.cx.host.cartridge.breeds;
        let ids = self.name(BreedId::KIND, breed).into_iter().flat_map(|id| &breeds[id as usize].descendants);
        ids.map(|id| breeds[id.index()].name.clone().into()).collect()
    }

    /// A copy of its component of this type. `None` if it has none, or has been released.
    #[inline]
    #[track_caller]
    pub fn get<T: Component>(&self, actor: Actor) -> Option<T> {
        let (id, cx) = (self.free_component::<T>(actor)?, &self.cx);
        let slots = cx.host.world.fields(cx.host.world.row(actor.0)?, id)?;
        let mut source = Source::new(cx.program, &cx.machine.memory.heap, Fuel(cx.host.grant().0));
        self.keep(T::read_fields(slots, &mut source).map_err(within::<T>))
    }

    /// Every living, active actor that has a component of this type, in spawn order.
    #[track_caller]
    pub fn every<T: Component>(&self) -> Vec<Actor> {
        let world = &self.cx.host.world;
        let rows = self.component::<T>().map(|id| if id == ACTOR { world.rows().collect() } else { world.having(id) });
        self.listed(rows.into_iter().flatten())
    }

    /// The living, active actors of a group, in spawn order.
    #[track_caller]
    pub fn group(&self, name: &str) -> Vec<Actor> {
        let members = self.name(GroupId::KIND, name).map(|id| self.cx.host.world.members(Some(GroupId(id))));
        self.listed(members.into_iter().flatten())
    }

    fn listed(&self, rows: impl Iterator<Item = Row>) -> Vec<Actor> {
        let world = &self.cx.host.world;
        rows.filter(|&row| world.is_present(row)).map(|row| Actor(world[row].id)).collect()
    }

    /// The value of a flag of the game's own, by its name without the dashes. After a load it is the save's.
    #[track_caller]
    pub fn flag<T: FromStr + Default>(&self, name: &str) -> T {
        let flags = &self.cx.host.cartridge.rust.extension.flags;
        let declared = flags.iter().find(|flag| flag.name == name);
        let declared = declared.ok_or_else(|| unknown("flag", name, flags.iter().map(|flag| &flag.name)));
        let text = declared.map(|flag| self.cx.host.world.flags.get(name).unwrap_or(&flag.default));
        let misfit = |_| Fault::new(format_args!("the flag `{name}` is not a `{}`", type_name::<T>()));
        self.keep(text.and_then(|text| text.parse().map_err(misfit))).unwrap_or_default()
    }
}
