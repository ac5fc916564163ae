//! What Rust code can see of a game.

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::panic::Location;

use runewheel_vm::{Call, ComponentId, Fault};
use runewheel_world::{ActorId, Projection, Row, World};

use super::names::Name;
use super::{Actor, AsName, Component};
use crate::cartridge::Cartridge;
use crate::sim::{Cx, GAME};

/// A read-only view of the game. A [`Context`](super::Context) and a [`Canvas`](super::Canvas) have all its methods.
///
/// A mistake, such as a misspelt name or the use of an actor that has gone, is a *fault*. The call then gives a blank
/// answer and the handler goes on to its end. The fault is reported with the line of the call, and the events that the
/// handler has sent are dropped.
pub struct View<'a> {
    pub(crate) cx: Cx<'a>,
    pub(crate) me: ActorId,
    /// The row of `me`, if known. The compiler can then tell that a handler's use of its own actor is no mistake.
    pub(crate) my_row: Option<Row>,
    /// The component of `me` whose handler has a copy of it.
    running: Option<ComponentId>,
    /// The script's call that the view serves, in one of the engine's own natives.
    pub(super) call: Option<Call<'a>>,
    pub(super) fault: Pending,
    /// The fuel for what has been done, if a script has asked for it.
    pub(crate) fuel_due: Cell<usize>,
}

/// The first fault of a handler, kept until the handler has ended.
#[derive(Default)]
pub(super) struct Pending(OnceCell<Fault>);

impl Pending {
    #[inline]
    pub(super) fn take(&mut self) -> Result<(), Fault> {
        self.0.take().map_or(Ok(()), Err)
    }
}

/// Prints the fault if its blank answer led to a panic, as in `get().unwrap()`, so that the cause is not lost.
impl Drop for Pending {
    #[inline]
    fn drop(&mut self) {
        if let Some(fault) = self.0.get().filter(|_| std::thread::panicking()) {
            let place = fault.caller().map_or(String::new(), |caller| format!(" at {caller}"));
            eprintln!("note: before that panic there was a fault{place}: {}", fault.message().escape_debug());
        }
    }
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn new(cx: &'a mut Cx<'_>, me: ActorId, running: Option<ComponentId>) -> Self {
        let cx = cx.reborrow();
        Self { cx, me, my_row: None, running, call: None, fault: Pending::default(), fuel_due: Cell::new(0) }
    }

    #[inline]
    pub(crate) fn finish(mut self) -> Result<(), Fault> {
        self.take_fault()
    }

    #[inline]
    pub(crate) fn take_fault(&mut self) -> Result<(), Fault> {
        self.fault.take()
    }

    #[inline]
    pub(crate) fn has_fault(&self) -> bool {
        self.fault.0.get().is_some()
    }

    #[inline]
    pub(crate) fn charge_fuel(&self, fuel: usize) {
        // The cap is one that a 32-bit system can count to as well.
        self.fuel_due.update(|fuel_due| fuel_due.saturating_add(fuel).min(i32::MAX as usize));
    }

    /// Charges fuel ahead of its work, and tells whether a script has that much left.
    pub(crate) fn affords(&self, fuel: usize) -> bool {
        self.charge_fuel(fuel);
        self.built_in_fuel(self.fuel_due.get()) as i64 <= self.cx.machine.fuel.0.max(0)
    }

    /// Burns fuel at once, or faults. A component in Rust pays in this way, as it is never asked for the fuel that is due.
    pub(crate) fn burn_fuel(&mut self, fuel: usize) -> Option<()> {
        let burnt = self.cx.machine.fuel.burn(fuel);
        self.or_fault(burnt)
    }

    /// Fuel that only the engine's own natives charge. A game's native lists actors and reads the player's data for free.
    #[inline]
    pub(crate) fn built_in_fuel(&self, fuel: usize) -> usize {
        if self.call.is_some() { fuel } else { 0 }
    }

    /// Gives a result's value, or else keeps the first fault for when the handler has ended.
    #[inline]
    #[track_caller]
    pub(crate) fn or_fault<T>(&self, result: Result<T, Fault>) -> Option<T> {
        let caller = Location::caller();
        result.map_err(|fault| self.fault.0.set(fault.called_at(caller))).ok()
    }

    /// Faults with a problem unless a condition holds.
    #[inline]
    #[track_caller]
    pub(crate) fn require(&self, holds: bool, problem: impl Display) -> Option<()> {
        self.or_fault(holds.then_some(()).ok_or_else(|| Fault::new(problem)))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn row(&self, actor: Actor) -> Option<Row> {
        if actor.0 == self.me && self.my_row.is_some() { self.my_row } else { self.find_row(actor) }
    }

    #[inline]
    #[track_caller]
    fn find_row(&self, actor: Actor) -> Option<Row> {
        match self.world().row(actor.0) {
            None => self.missing(actor),
            row => row,
        }
    }

    #[cold]
    #[track_caller]
    fn missing(&self, actor: Actor) -> Option<Row> {
        let problem = "this actor has been released; ask `is_alive` before using one that may be gone";
        let reword = |fault| if self.call.is_some() { fault } else { Fault::new(problem) };
        self.or_fault(self.cx.host.row(actor.0).map_err(reword))
    }

    /// The id of a name. A name that the game does not have is a fault.
    #[inline]
    #[track_caller]
    pub(crate) fn id<N: Name>(&self, name: impl AsName<N>) -> Option<N::Id> {
        self.or_fault(name.name_id(self))
    }

    #[inline]
    pub(crate) fn world(&self) -> &World {
        &self.cx.host.world
    }

    #[inline]
    pub(crate) fn cartridge(&self) -> &Cartridge {
        &self.cx.host.cartridge
    }

    pub(crate) fn projection(&self) -> Projection {
        self.cartridge().manifest.projection()
    }

    #[inline]
    pub(crate) fn actor(&self, row: Row) -> Actor {
        Actor(self.world()[row].id)
    }

    /// The name of the mod whose script is asking, if it is a mod's.
    pub(crate) fn calling_mod(&self) -> Option<&str> {
        self.cartridge().sources.namespace(self.call?.span(self.cx.program).file).owner()
    }

    /// The budget of the game or the mod whose script is asking. It decides whose save slots and values are meant.
    pub(crate) fn calling_budget(&self) -> usize {
        let Cartridge { manifest, sources, .. } = self.cartridge();
        self.call.map_or(GAME, |call| manifest.position(sources.namespace(call.span(self.cx.program).file)))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn component<T: Component>(&self) -> Option<ComponentId> {
        let problem =
            || Fault::new(format_args!("{0} is not registered; add `.component::<{0}>()` to the `Game`", T::NAME));
        self.or_fault(self.cx.host.cartridge.rust.component::<T>().ok_or_else(problem))
    }

    /// The id of a component. It is a fault if the running handler holds the copy of this actor's.
    #[inline]
    #[track_caller]
    pub(crate) fn free_component<T: Component>(&self, actor: Actor) -> Option<ComponentId> {
        let id = self.component::<T>()?;
        let problem = || Fault::new(format_args!("this is the {} whose handler is running; use `self`", T::NAME));
        self.or_fault(if (actor.0, Some(id)) == (self.me, self.running) { Err(problem()) } else { Ok(id) })
    }

    /// The actor whose handler is running. In a native it is the caller's, and outside any actor it is never alive.
    #[inline]
    pub fn me(&self) -> Actor {
        Actor(self.me)
    }
}
