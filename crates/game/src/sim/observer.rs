//! Looking into a game from outside, between its ticks or in the middle of one. Tools stand on this.

use std::cell::RefCell;
use std::rc::Rc;

use runewheel_vm::{
    Address, ComponentId, Effects, Fault, Field, FunctionId, Global, Heap, Host, Probe, Program, RunningCall, Scalar,
    TypeId,
};
use runewheel_world::{ActorId, FiberOwner, World};

use super::{Cx, Report, Snapshot};
use crate::cartridge::Cartridge;

/// A part of the engine's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Taking in the tick's input.
    Input,
    /// Every actor's update.
    Update,
    /// Movers, cameras and all else that the engine moves.
    Movement,
    /// Finding touches, and sending them.
    Collision,
    /// Destroying actors.
    Release,
    /// The rest of the tick: animation, tests and the interface's layout.
    End,
    /// Making a frame's draw list.
    Draw,
    /// None of a game's work.
    Idle,
}

impl Phase {
    /// The phase's name, as tools show it.
    pub fn name(self) -> &'static str {
        ["input", "update", "movement", "collision", "release", "end of tick", "draw list", "idle"][self as usize]
    }
}

/// What an [`Observer`] is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    /// A phase begins, and so the one before has ended.
    Phase(Phase),
    /// A script has come to a probe.
    Probe(Probe),
}

/// What follows a game while it runs.
pub trait Observer {
    /// Called for each phase and each probe.
    fn observe(&mut self, observation: Observation, game: &mut Inspection<'_>);
}

/// An observer, which its owner can still reach while a game has it.
pub type SharedObserver = Rc<RefCell<dyn Observer>>;

/// Tells a game's observer of something, if it has one. It is not told of the scripts that it runs itself.
#[inline]
pub(crate) fn observe(cx: &mut Cx<'_>, observation: Observation) {
    if let Some(observer) = cx.host.observer.take() {
        observer.borrow_mut().observe(observation, &mut Inspection(cx.reborrow()));
        cx.host.observer = Some(observer);
    }
}

/// A game at some moment. Nothing here changes its state.
pub struct Inspection<'a>(pub(crate) Cx<'a>);

impl<'a> Inspection<'a> {
    /// The program that the game is running on.
    pub fn program(&self) -> &'a Program {
        self.0.program
    }

    /// The cartridge that the game runs.
    pub fn cartridge(&self) -> &Cartridge {
        &self.0.host.cartridge
    }

    /// The game's actors.
    pub fn world(&self) -> &World {
        &self.0.host.world
    }

    /// What the game's values refer to.
    pub fn heap(&self) -> &Heap {
        &self.0.machine.memory.heap
    }

    /// The globals that have a value, with that.
    pub fn globals(&self) -> impl Iterator<Item = (&Global, &[u64])> {
        self.0.program.globals(&self.0.machine.memory)
    }

    /// Each field of a component with its value, the `const` ones last. There are none if its owner has no such component.
    pub fn fields(&self, owner: ActorId, component: ComponentId) -> impl Iterator<Item = (&'a Field, &[u64])> {
        let (types, host, owner) = (self.0.program.types(), &*self.0.host, owner.to_slot());
        let kinds = [(false, host.fields(component, owner)), (true, host.constants(component, owner))];
        kinds.into_iter().flat_map(move |(is_constant, slots)| {
            let fields = types.fields(&types.components[component.index()], is_constant);
            fields.filter_map(move |(field, at)| Some((field, &slots?[at])))
        })
    }

    /// The start of a value's text.
    pub fn glimpse(&self, ty: TypeId, slots: &[u64]) -> String {
        self.0.glimpse(ty, slots)
    }

    /// An actor's breed and id, as in `frog #3.1`.
    pub fn describe(&self, actor: ActorId) -> String {
        self.0.host.describe(self.0.program, actor.to_slot())
    }

    /// How many calls are running.
    pub fn depth(&self) -> usize {
        self.0.depth()
    }

    /// How many of the running calls belong to fibers outside the innermost.
    pub fn outer_depth(&self) -> usize {
        self.0.outer_depth()
    }

    /// The function of the running call that has `outer` others around it.
    pub fn function(&self, outer: usize) -> FunctionId {
        self.0.function(outer)
    }

    /// The instruction of the running call that has `outer` others around it.
    pub fn address(&self, outer: usize) -> Address {
        self.0.address(outer)
    }

    /// The running call that has `outer` others around it.
    pub fn call(&self, outer: usize) -> RunningCall<'_> {
        self.0.running_call(outer)
    }

    /// The actor and the component that own the innermost running fiber, if any do.
    pub fn owner(&self) -> Option<(ActorId, ComponentId)> {
        let FiberOwner::Component(row, instance) = self.0.host.fiber_owner else { return None };
        Some((self.world()[row].id, self.world().at(row).instances()[instance].component))
    }

    /// What the game has had to say since its output was last taken.
    pub fn reports(&self) -> &[Report] {
        &self.0.host.output.reports
    }

    /// A copy of the state. One from the middle of a tick can be looked at, but not played on.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self.0.machine, self.0.host)
    }

    /// Calls a function that only reads, and gives the slots of its result. It has one call's limits, and costs the game nothing.
    pub fn evaluate(&mut self, function: FunctionId, arguments: &[u64]) -> Result<Vec<u64>, Fault> {
        let (machine, host) = (&mut *self.0.machine, &*self.0.host);
        let (fuel, allowance) = host.grant();
        let own = (machine.fuel.0, *machine.allowance(), machine.forbidden, host.output.reports.len());
        (machine.fuel.0, *machine.allowance(), machine.forbidden) = (fuel, allowance, Effects::NOT_READING);
        machine.memory.heap.set_sealed(true);
        let value = self.0.call(function, arguments).map(<[_]>::to_vec);
        let (machine, host) = (&mut *self.0.machine, &mut *self.0.host);
        machine.memory.heap.set_sealed(host.draw_context.is_some());
        (machine.fuel.0, *machine.allowance(), machine.forbidden) = (own.0, own.1, own.2);
        host.output.reports.truncate(own.3);
        value
    }
}
