//! A running game, as the outside sees it.

use std::rc::Rc;

use glam::DVec2;
use runewheel_draw::Frame;
use runewheel_vm::{Context, Digest, Fault, FunctionId, Machine, TypeId, Value};
use runewheel_world::{Input, Keeper};

use crate::handlers::{Cx, metered};
use crate::picture::Painter;
use crate::stage::Stage;
use crate::templates::{Templates, spawn};
use crate::tick::{Scratch, tick};
use crate::{Cartridge, Report};

/// The state of one run of a [`Cartridge`].
pub struct Game {
    cartridge: Rc<Cartridge>,
    machine: Machine,
    pub(crate) stage: Stage,
    scratch: Scratch,
    painter: Painter,
}

impl Game {
    /// The game before tick 1: its variables are initialised, and its `start` breeds spawned.
    ///
    /// `listener` is told what it prints and its faults. `None` after a fault that leaves no game to go on with.
    pub fn new(cartridge: Rc<Cartridge>, seed: u64, listener: impl FnMut(Report) + 'static) -> Option<Self> {
        let mut game = Self::blank(cartridge, seed, Box::new(listener));
        match game.begin() {
            Ok(()) => Some(game),
            Err(fault) => {
                game.stage.fail(Keeper::Game, &fault);
                None
            }
        }
    }

    /// A game in which nothing has run.
    pub(crate) fn blank(cartridge: Rc<Cartridge>, seed: u64, listener: Box<dyn FnMut(Report)>) -> Self {
        let (machine, painter) = (Machine::new(&cartridge.program), Painter::new(&cartridge.manifest));
        Self {
            stage: Stage::new(Rc::clone(&cartridge), seed, listener),
            cartridge,
            machine,
            scratch: Scratch::default(),
            painter,
        }
    }

    fn begin(&mut self) -> Result<(), Fault> {
        self.stage.templates = Rc::new(Templates::new(&self.cartridge, &mut self.machine.memory.heap)?);
        self.initialise(false)?;
        for breed in self.cartridge.start.clone() {
            metered(&mut self.parts().0, Keeper::Game, |cx| spawn(cx, breed, DVec2::ZERO))?;
        }
        Ok(())
    }

    pub(crate) fn parts(&mut self) -> (Cx<'_>, &mut Scratch, &mut Painter) {
        let Self { cartridge, machine, stage, scratch, painter } = self;
        (Context { program: &cartridge.program, natives: &cartridge.natives, machine, host: stage }, scratch, painter)
    }

    /// Initialises the globals, each with its own fuel.
    pub(crate) fn initialise(&mut self, only_constants: bool) -> Result<(), Fault> {
        let cx = &mut self.parts().0;
        let count = cx.program.module().globals.iter().take_while(|global| global.constant || !only_constants).count();
        (1..=count).try_for_each(|count| metered(cx, Keeper::Game, |cx| cx.initialise(count)))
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

    /// What it was started from.
    pub fn cartridge(&self) -> &Cartridge {
        &self.cartridge
    }

    /// Runs the next tick.
    pub fn step(&mut self, input: &Input) {
        let (mut cx, scratch, painter) = self.parts();
        painter.remember(&cx.host.world);
        tick(&mut cx, input, scratch);
    }

    /// The picture of a moment between the tick before last (`alpha` 0) and the last (`alpha` 1).
    pub fn draw(&mut self, alpha: f32) -> &Frame {
        let (mut cx, _, painter) = self.parts();
        painter.paint(&mut cx, alpha.into())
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
        !self.stage.faults.is_empty()
    }

    /// The hash of the whole state. It is the same on every platform, whether or not the game has been drawn.
    pub fn hash(&self) -> u64 {
        let (stage, program, heap) = (&self.stage, &self.cartridge.program, &self.machine.memory.heap);
        let mut digest = Digest::new(program, &self.machine.memory);
        stage.world.digest(program, &mut digest, |component, field, slots| {
            let ty = program.types().components[component.index()].fields[field].ty;
            heap.read(program, ty, slots).ok() == self.cartridge.defaults.components[component.index()][field]
        });
        let mut banned: Vec<_> = stage.banned.iter().map(|id| &program.types().components[id.index()].name).collect();
        banned.sort();
        banned.into_iter().for_each(|name| digest.text(name));
        digest.number(stage.memory_ceiling - stage.limits.memory);
        digest.finish()
    }
}
