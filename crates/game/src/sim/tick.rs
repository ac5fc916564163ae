//! One tick. Its order is a promise to every game and every replay, and wins over any faster one.

use runewheel_world::builtin::ACTOR;
use runewheel_world::{FiberOwner, InputEvent, Life, Row, Scope};

use super::handlers::resume_due;
use super::memory::limit_memory;
use super::update::update;
use super::{Cx, Lifecycle, Observation, Phase, notify, observe};

/// A feature's work in each tick. The methods are its phases, in order. What a system keeps is no part of the state.
#[expect(unused_variables, reason = "the names are for the documentation")]
pub(crate) trait System {
    /// Runs first of all, once the players who leave in this tick are out.
    fn before_input(&mut self, cx: &mut Cx<'_>) {}

    /// Runs once the tick's input has been taken in, before any update.
    fn begin_tick(&mut self, cx: &mut Cx<'_>, input: &[InputEvent]) {}

    /// Runs just before the first update. This and the phases up to `end_tick` are left out of a frozen tick, but for `release`.
    fn before_update(&mut self, cx: &mut Cx<'_>) {}

    /// Runs after every actor's update.
    fn move_actors(&mut self, cx: &mut Cx<'_>) {}

    /// Runs once all has moved.
    fn collide(&mut self, cx: &mut Cx<'_>) {}

    /// Runs after the `destroy` handlers, while the actors that are to go can still be read.
    fn release(&mut self, cx: &mut Cx<'_>, doomed: &[Row]) {}

    /// Runs once the released actors have gone.
    fn end_tick(&mut self, cx: &mut Cx<'_>) {}

    /// Runs last of all, even in a frozen tick.
    fn finish(&mut self, cx: &mut Cx<'_>) {}
}

/// What runs a game's ticks.
pub(crate) struct Pipeline {
    systems: Vec<Box<dyn System>>,
    /// The actors that go in this tick. The list is kept for its memory.
    doomed: Vec<Row>,
}

impl Pipeline {
    pub(crate) fn new(systems: Vec<Box<dyn System>>) -> Self {
        Self { systems, doomed: Vec::new() }
    }

    pub(crate) fn tick(&mut self, cx: &mut Cx<'_>, input: &[InputEvent]) {
        observe(cx, Observation::Phase(Phase::Input));
        cx.host.ledger.start_tick();
        let is_frozen = cx.host.world.begin_tick(input);
        cx.host.output.is_frozen = is_frozen;
        cx.host.world.forget_disturbed(&cx.machine.memory.heap);
        cx.host.world.end_rests(cx.host.cartridge.manifest.tick_rate);
        self.systems.iter_mut().for_each(|system| system.before_input(cx));
        cx.host.world.take_input(input, is_frozen);
        self.systems.iter_mut().for_each(|system| system.begin_tick(cx, input));
        if !is_frozen {
            observe(cx, Observation::Phase(Phase::Update));
            self.systems.iter_mut().for_each(|system| system.before_update(cx));
            update(cx);
            observe(cx, Observation::Phase(Phase::Movement));
            self.systems.iter_mut().for_each(|system| system.move_actors(cx));
            observe(cx, Observation::Phase(Phase::Collision));
            self.systems.iter_mut().for_each(|system| system.collide(cx));
        }
        observe(cx, Observation::Phase(Phase::Release));
        self.release(cx);
        observe(cx, Observation::Phase(Phase::End));
        if !is_frozen {
            self.systems.iter_mut().for_each(|system| system.end_tick(cx));
        }
        // Tests, and all else that belongs to no component, run between ticks.
        resume_due(cx, FiberOwner::Game, |host| Some(host.world.is_resting(ACTOR, Scope::Everyone)));
        self.systems.iter_mut().for_each(|system| system.finish(cx));
        // What a frozen tick has declared is dropped.
        let backlog = std::mem::take(&mut cx.host.ui).backlog;
        if !is_frozen {
            cx.host.world.players.forget_queues(backlog);
        }
        limit_memory(cx);
    }

    fn release(&mut self, cx: &mut Cx<'_>) {
        cx.host.world.take_doomed(&mut self.doomed);
        for &row in &self.doomed {
            if cx.host.world[row].life() == Life::Destroyed {
                (0..cx.host.world.at(row).instances().len())
                    .for_each(|instance| notify(cx, row, instance, Lifecycle::Destroy, None));
            }
        }
        self.systems.iter_mut().for_each(|system| system.release(cx, &self.doomed));
        cx.host.world.release(&self.doomed);
    }
}
