//! A running game, as the outside sees it.

use std::mem::swap;
use std::rc::Rc;

use glam::DVec2;
use runewheel_draw::{Atlas, Frame, rasterize};
use runewheel_lang::Diagnostic;
use runewheel_vm::{Context, Digest, Fault, FunctionId, Machine, Memory, TypeId, Value};
use runewheel_world::{Input, Keeper, Music, PlayerData, World};

use crate::budget::Ledger;
use crate::handlers::{Cx, metered};
use crate::picture::Painter;
use crate::stage::{SoundCue, Stage};
use crate::templates::spawn;
use crate::tick::{Scratch, excess_memory, tick};
use crate::{Cartridge, Report};

/// The state of one run of a [`Cartridge`].
pub struct Game {
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) machine: Machine,
    pub(crate) stage: Stage,
    /// The number of the fiber that is in charge of the run, such as a test's, or 0. It is no part of a save.
    pub(crate) driver: u64,
    scratch: Scratch,
    painter: Painter,
}

/// The whole state of a game between two ticks, as it lies in memory.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) memory: Memory,
    pub(crate) world: World,
    pub(crate) is_quitting: bool,
}

impl Snapshot {
    /// Roughly the bytes that it takes.
    pub(crate) fn footprint(&self) -> usize {
        self.memory.heap.footprint() + self.cartridge.memory.heap.footprint() + self.world.footprint()
    }
}

impl Game {
    /// The game before tick 1: its variables are initialised, and its `start` breeds spawned.
    ///
    /// `listener` is told what it prints and its faults. The error is the report of one that leaves no game to go on with.
    pub fn new(cartridge: Rc<Cartridge>, seed: u64, listener: impl FnMut(Report) + 'static) -> Result<Self, String> {
        let mut game = Self::blank(cartridge, seed, Box::new(listener));
        game.begin(PlayerData::default()).map(|()| game)
    }

    /// A game in which nothing has run.
    pub(crate) fn blank(cartridge: Rc<Cartridge>, seed: u64, listener: Box<dyn FnMut(Report)>) -> Self {
        let mut machine = Machine::new(&cartridge.program);
        let painter = Painter::new(&cartridge.manifest);
        machine.memory.clone_from(&cartridge.memory);
        let stage = Stage::new(Rc::clone(&cartridge), seed, listener);
        Self { cartridge, machine, stage, driver: 0, scratch: Scratch::default(), painter }
    }

    /// Brings a blank game to where tick 1 can run.
    pub(crate) fn begin(&mut self, data: PlayerData) -> Result<(), String> {
        self.stage.world.data = data;
        let begun =
            self.initialise(self.cartridge.program.module().globals.len()).and_then(|()| self.spawn_start(|_| true));
        begun.map_err(|fault| self.render(&fault))
    }

    /// Spawns the `start` breeds of the game, which is `None`, and of the mods that are new.
    pub(crate) fn spawn_start(&mut self, is_new: impl Fn(Option<&str>) -> bool) -> Result<(), Fault> {
        let cartridge = Rc::clone(&self.cartridge);
        let cx = &mut self.parts().0;
        let mut start =
            cartridge.start.iter().filter(|(_, span)| is_new(cartridge.sources.namespace(span.file).owner()));
        start.try_for_each(|&(breed, _)| metered(cx, Keeper::Game, |cx| spawn(cx, breed, DVec2::ZERO)).map(drop))
    }

    pub(crate) fn render(&self, fault: &Fault) -> String {
        Diagnostic::from_fault(fault, self.cartridge.program.module()).render(&self.cartridge.sources)
    }

    pub(crate) fn parts(&mut self) -> (Cx<'_>, &mut Scratch, &mut Painter) {
        let Self { cartridge, machine, stage, scratch, painter, .. } = self;
        (Context { program: &cartridge.program, natives: &cartridge.natives, machine, host: stage }, scratch, painter)
    }

    /// Initialises the first `count` globals. Each has its own fuel, and all together are held to a tick's limits.
    pub(crate) fn initialise(&mut self, count: usize) -> Result<(), Fault> {
        let cx = &mut self.parts().0;
        for (at, global) in cx.program.module().globals[..count].iter().enumerate() {
            metered(cx, Keeper::Game, |cx| cx.initialise(at + 1))?;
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
        metered(&mut self.parts().0, Keeper::Game, |cx| {
            let slots = cx.call(function, &[])?.to_vec();
            cx.machine.memory.heap.read(cx.program, ty, &slots).map_err(|mut fault| {
                fault.pass_through(function, cx.program.span(function));
                fault
            })
        })
    }

    /// Its globals, and only what they refer to.
    pub(crate) fn into_memory(mut self) -> Memory {
        self.parts().0.collect();
        self.machine.memory
    }

    /// What it runs.
    pub fn cartridge(&self) -> &Rc<Cartridge> {
        &self.cartridge
    }

    /// Runs the next tick.
    pub fn step(&mut self, input: &Input) {
        let (mut cx, scratch, painter) = self.parts();
        painter.remember(&mut cx.host.world);
        tick(&mut cx, input, scratch);
    }

    /// The picture of a moment between the tick before last (`alpha` 0) and the last (`alpha` 1).
    pub fn draw(&mut self, alpha: f32) -> &Frame {
        self.picture(alpha).0
    }

    /// The last picture, as a PNG file.
    pub fn screenshot(&mut self) -> Vec<u8> {
        let (frame, atlas) = self.picture(1.0);
        rasterize(frame, atlas).to_png()
    }

    /// A picture to be drawn over, with the pixels that it refers to.
    pub(crate) fn picture(&mut self, alpha: f32) -> (&mut Frame, &mut Atlas) {
        let Self { cartridge, machine, stage, painter, .. } = self;
        let mut cx = Context { program: &cartridge.program, natives: &cartridge.natives, machine, host: stage };
        painter.paint(&mut cx, alpha.into())
    }

    /// The sounds that the last tick has asked for, and the music that is playing.
    pub fn soundtrack(&self) -> (&[SoundCue], Music) {
        (&self.stage.sounds, self.stage.world.effects.music)
    }

    /// The last tick that has run, or 0.
    pub fn tick(&self) -> u64 {
        self.stage.world.tick()
    }

    /// Whether a script has called `quit()`, so that no more ticks should run.
    pub fn has_quit(&self) -> bool {
        self.stage.is_quitting
    }

    /// Whether a fault has been reported.
    pub fn has_faulted(&self) -> bool {
        self.stage.has_faulted
    }

    /// A copy of the state, to come back to in this process. To keep one for longer, [`save`](Self::save) it.
    pub fn snapshot(&self) -> Snapshot {
        let memory = self.machine.memory.clone();
        let world = self.stage.world.clone();
        Snapshot { cartridge: Rc::clone(&self.cartridge), memory, world, is_quitting: self.stage.is_quitting }
    }

    /// Takes on another state, with the cartridge that it belongs to, and returns the one that it had.
    pub fn restore(&mut self, mut state: Snapshot) -> Snapshot {
        if !Rc::ptr_eq(&self.cartridge, &state.cartridge) {
            let stage = &mut self.stage;
            let cartridge = &state.cartridge;
            (stage.cartridge, stage.limits) = (Rc::clone(cartridge), cartridge.manifest.limits);
            stage.ledger = Ledger::new(cartridge);
            self.painter = Painter::new(&cartridge.manifest);
            stage.faults.clear();
            stage.thumbnails.forget_atlas();
        }
        self.painter.rests.clear();
        self.stage.sounds.clear();
        swap(&mut self.cartridge, &mut state.cartridge);
        swap(&mut self.machine.memory, &mut state.memory);
        swap(&mut self.stage.world, &mut state.world);
        swap(&mut self.stage.is_quitting, &mut state.is_quitting);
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

    fn digest(&self, trail: Option<Vec<(String, u64)>>) -> Digest<'_> {
        let cartridge = &*self.cartridge;
        let memory = &self.machine.memory;
        let mut digest = Digest::new(&cartridge.program, &memory.heap);
        digest.trail = trail;
        digest.variables(memory);
        self.stage.world.digest(&cartridge.program, &mut digest, |component| &cartridge.templates[component.0].fields);
        digest
    }
}
