//! A running game, as the outside sees it.

mod driver;
mod inspect;
mod presentation;
mod restart;
mod tools;

use std::collections::BTreeMap;
use std::mem::swap;
use std::rc::Rc;

use glam::DVec2;
use runewheel_draw::{Atlas, DrawList, Pixmap};
use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, FunctionId, Machine, Memory, Program, StateHasher, TypeId, Value};
use runewheel_world::{DataChange, DataKey, Environment, FiberOwner, InputEvent, PlayerData, Rng, World};

use crate::render::SceneRenderer;
use crate::sim::{
    Cx, GameHost, Ledger, Observation, Output, Phase, Pipeline, Restart, Snapshot, excess_memory, metered, observe,
    spawn,
};
use crate::{Cartridge, Report};

/// The state of one run of a [`Cartridge`].
pub struct RunningGame {
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) machine: Machine,
    pub(crate) host: GameHost,
    /// The number of the fiber that is in charge of the run, such as a test's, or 0. It is no part of a save.
    pub(crate) driver: u64,
    /// The program that a tool has the game run on, in place of the cartridge's own.
    instrumented: Option<Rc<Program>>,
    /// Whether the interpreter runs every script, even one that has native code.
    pub is_interpreted: bool,
    pipeline: Pipeline,
    renderer: SceneRenderer,
}

/// One frame of a game. It can be drawn over before it is shown.
pub struct Drawn<'a> {
    /// The frame's draw list, sorted.
    pub frame: &'a mut DrawList,
    /// The pixels that the draw list refers to.
    pub atlas: &'a Atlas,
    /// What `draw` handlers have printed, and their faults.
    pub reports: Vec<Report>,
}

impl RunningGame {
    /// The game before tick 1, with no player's data. The error is the report of a fault that leaves no game to run.
    pub fn new(cartridge: Rc<Cartridge>, seed: u64) -> Result<Self, String> {
        let mut game = Self::blank(cartridge);
        game.begin(seed, PlayerData::default(), BTreeMap::new()).map(|()| game)
    }

    /// A game in which nothing has run, to be begun or loaded.
    pub fn blank(cartridge: Rc<Cartridge>) -> Self {
        let mut machine = Machine::new(&cartridge.program);
        machine.memory.clone_from(&cartridge.memory);
        let (host, renderer) = (GameHost::new(Rc::clone(&cartridge)), SceneRenderer::new(&cartridge.manifest));
        let pipeline = Pipeline::new(cartridge.rust.registry.new_systems());
        Self { cartridge, machine, host, driver: 0, instrumented: None, is_interpreted: false, pipeline, renderer }
    }

    /// Brings a blank game to where tick 1 can run: its variables are initialised, and its `start` breeds spawned.
    ///
    /// `flags` are the values that have been given to the game's own. The error is the report of a fault.
    pub fn begin(&mut self, seed: u64, data: PlayerData, flags: BTreeMap<String, String>) -> Result<(), String> {
        let world = &mut self.host.world;
        (world.rng, world.data, world.flags) = (Rng::new(seed), data, flags);
        for flag in &self.cartridge.rust.registry.flags {
            world.flags.entry(flag.name.clone()).or_insert_with(|| flag.default.clone());
        }
        self.populate().map_err(|fault| self.render(&fault))
    }

    /// Initialises the variables, and spawns the `start` breeds.
    fn populate(&mut self) -> Result<(), Fault> {
        self.initialise(self.cartridge.program.module().globals.len())?;
        self.spawn_start(|_| true)
    }

    /// Sets the clock of a game that is yet to be begun, and whether it is online. Later changes arrive as input.
    pub fn set_environment(&mut self, environment: Environment) {
        self.host.world.environment = environment;
    }

    /// Gives player 1 of a game that is yet to be begun a language or settings. Later changes arrive as input.
    pub fn prepare(&mut self, event: &InputEvent) {
        self.host.world.players[runewheel_world::PlayerId::FIRST].input.apply(event);
    }

    /// How many ticks are to be played in a second of real time.
    pub fn pace(&self) -> u32 {
        self.host.world.tempo.pace(self.cartridge.manifest.tick_rate)
    }

    /// Spawns the `start` breeds of the game, which is `None`, and of the mods that are new.
    pub(crate) fn spawn_start(&mut self, is_new: impl Fn(Option<&str>) -> bool) -> Result<(), Fault> {
        let cartridge = Rc::clone(&self.cartridge);
        let cx = &mut self.context();
        let mut start =
            cartridge.start.iter().filter(|(_, span)| is_new(cartridge.sources.namespace(span.file).owner()));
        start.try_for_each(|&(breed, _)| metered(cx, FiberOwner::Game, |cx| spawn(cx, breed, DVec2::ZERO)).map(drop))
    }

    pub(crate) fn render(&self, fault: &Fault) -> String {
        Diagnostic::from_fault(fault, self.cartridge.program.module()).render(&self.cartridge.sources)
    }

    pub(crate) fn context(&mut self) -> Cx<'_> {
        self.split().0
    }

    fn split(&mut self) -> (Cx<'_>, &mut Pipeline, &mut SceneRenderer) {
        let Self { cartridge, machine, host, instrumented, is_interpreted, pipeline, renderer, .. } = self;
        let native_code = cartridge.native_code.as_ref().filter(|_| instrumented.is_none() && !*is_interpreted);
        let program = instrumented.as_deref().unwrap_or(&cartridge.program);
        (Cx { program, natives: &cartridge.natives, native_code, machine, host }, pipeline, renderer)
    }

    /// Initialises the first `count` globals. Each has its own fuel, and all together are held to a tick's limits.
    pub(crate) fn initialise(&mut self, count: usize) -> Result<(), Fault> {
        let cx = &mut self.context();
        for (at, global) in cx.program.module().globals[..count].iter().enumerate() {
            metered(cx, FiberOwner::Game, |cx| cx.initialise(at + 1))?;
            let mut fault = if cx.host.ledger.total_fuel() > cx.host.limits.tick_fuel {
                Fault::new("out of fuel: the globals take too long to work out (limits.tick_fuel)")
            } else if excess_memory(cx).is_some() {
                Fault::new("out of memory: the globals hold too much (limits.memory)")
            } else {
                continue;
            };
            fault.pass_through(global.init, cx.program.span(global.init));
            return Err(fault);
        }
        Ok(())
    }

    /// The result of a function that takes nothing.
    pub(crate) fn evaluate(&mut self, function: FunctionId, ty: TypeId) -> Result<Value, Fault> {
        metered(&mut self.context(), FiberOwner::Game, |cx| {
            let slots = cx.evaluate(function)?;
            cx.machine.memory.heap.read(cx.program, ty, &slots).map_err(|mut fault| {
                fault.pass_through(function, cx.program.span(function));
                fault
            })
        })
    }

    /// The game's globals, and only what they refer to.
    pub(crate) fn into_memory(mut self) -> Memory {
        self.context().collect();
        self.machine.memory
    }

    /// The cartridge that the game runs.
    pub fn cartridge(&self) -> &Rc<Cartridge> {
        &self.cartridge
    }

    /// Runs the next tick, and gives all that has been put out since that was last taken.
    pub fn step(&mut self, input: &[InputEvent]) -> Output {
        let (mut cx, pipeline, renderer) = self.split();
        renderer.remember(&mut cx.host.world);
        cx.host.restart = Restart::Unwanted;
        pipeline.tick(&mut cx, input);
        if let Restart::Wanted(seed) = std::mem::replace(&mut cx.host.restart, Restart::Impossible)
            && let Err(fault) = self.restart(seed)
        {
            self.host.report_fault(FiberOwner::Game, &fault, Some("the game goes on without restarting"));
        }
        observe(&mut self.context(), Observation::Phase(Phase::Idle));
        self.take_output()
    }

    /// All that has been put out since that was last taken, as by beginning or loading the game.
    pub fn take_output(&mut self) -> Output {
        self.host.take_output()
    }

    /// Changes the game's copy of the player's data between two ticks, as a load that was recorded did.
    pub fn apply_data(&mut self, change: &DataChange) {
        self.host.world.data.apply(change);
    }

    /// Draws the screen, interpolated between the tick before last (`alpha` 0) and the last (`alpha` 1).
    pub fn draw(&mut self, alpha: f32) -> Drawn<'_> {
        let (mut cx, _, renderer) = self.split();
        observe(&mut cx, Observation::Phase(Phase::Draw));
        let (frame, atlas) = renderer.paint(&mut cx, alpha.into());
        observe(&mut cx, Observation::Phase(Phase::Idle));
        cx.host.fault_sites.clear();
        Drawn { frame, atlas, reports: std::mem::take(&mut cx.host.output.reports) }
    }

    /// Gives a save slot the thumbnail that `draw_thumbnail` shows of it, or none.
    pub fn set_thumbnail(&mut self, slot: DataKey, picture: Option<Pixmap>) {
        self.host.thumbnails.set(slot, picture);
    }

    /// The game's actors, and all the rest of its state but the scripts' globals and heap.
    pub fn world(&self) -> &World {
        &self.host.world
    }

    /// The last tick that has run, or 0.
    pub fn tick(&self) -> u64 {
        self.host.world.tick()
    }

    /// A copy of the state, to come back to in this process. To keep one for longer, [`save`](Self::save) it.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.machine, &self.host)
    }

    /// Takes on another state, with the cartridge that it belongs to, and returns the one that it had.
    pub fn restore(&mut self, mut state: Snapshot) -> Snapshot {
        if !Rc::ptr_eq(&self.cartridge, &state.cartridge) {
            let host = &mut self.host;
            let cartridge = &state.cartridge;
            (host.cartridge, host.limits) = (Rc::clone(cartridge), cartridge.manifest.limits);
            host.ledger = Ledger::new(cartridge);
            (self.renderer, self.instrumented) = (SceneRenderer::new(&cartridge.manifest), None);
            host.thumbnails.forget_atlas();
            host.local.labels.clear();
        }
        self.renderer.rests.clear();

        swap(&mut self.cartridge, &mut state.cartridge);
        swap(&mut self.machine.memory, &mut state.memory);
        swap(&mut self.host.world, &mut state.world);

        state
    }

    /// The hash of the whole state. It is the same on every platform, whether or not the game has been drawn.
    pub fn hash(&self) -> u64 {
        self.digest(None).finish()
    }

    /// The first part of the state in which another game differs, such as "the field `Health.points` of troll #3.1".
    pub fn difference(&self, other: &Self) -> Option<String> {
        (self.hash() != other.hash()).then(|| {
            let [ours, theirs] = [self, other].map(|game| game.digest(Some(Vec::new())).trail.unwrap_or_default());
            let differing = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours);
            let surplus = ours.get(theirs.len()).or(theirs.get(ours.len()));
            differing.or(surplus).map_or("the state".into(), |(name, _)| name.clone())
        })
    }

    fn digest(&self, trail: Option<Vec<(String, u64)>>) -> StateHasher<'_> {
        let cartridge = &*self.cartridge;
        let memory = &self.machine.memory;
        let mut hasher = StateHasher::new(&cartridge.program, &memory.heap);
        hasher.trail = trail;
        hasher.variables(memory);
        self.host.world.digest(&cartridge.program, &mut hasher, |component| &cartridge.templates[component.0].fields);
        hasher
    }
}
