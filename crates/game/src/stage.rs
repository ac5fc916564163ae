//! The host that scripts run in: the world, and what a game keeps beside it.

use std::collections::BTreeSet;
use std::rc::Rc;

use runewheel_content::{Breed, Limits};
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, FunctionId, Host, Program, Scalar, Span, Tracer};
use runewheel_world::builtin::SoundId;
use runewheel_world::{ActorId, BreedId, GroupId, Input, Keeper, Phase, Row, Task, World};

use crate::Cartridge;
use crate::budget::Ledger;
use crate::handlers::{self, Cx, Handler, Moment};
use crate::picture::Easel;
use crate::templates::Template;

/// Something that a game has to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// A line from `print`.
    Print(String),
    /// A script's fault, with its place and its trace.
    Fault(String),
    /// Something that could not be done as asked, although the game goes on.
    Warning(String),
}

/// A sound that is to be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundCue {
    /// Among the game's.
    pub sound: SoundId,
    /// Multiplies its level.
    pub volume: f64,
    /// Multiplies its speed.
    pub pitch: f64,
    /// From -1, which is left, to 1.
    pub pan: f64,
}

/// What a script has asked to be done with a save slot, once the tick is over.
#[derive(PartialEq)]
pub(crate) enum SlotCue {
    Save(String),
    Load(String),
    Delete(String),
}

pub(crate) struct Stage {
    pub(crate) world: World,

    // The rest is not state: it is fixed, or lasts for one tick, or only concerns what the player is told.
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) limits: Limits,
    /// Whose script is running.
    pub(crate) keeper: Keeper,
    /// How many handlers in Rust are running, each inside an event that the one before has sent.
    pub(crate) nesting: u32,
    pub(crate) ledger: Ledger,
    pub(crate) cues: Vec<SlotCue>,
    pub(crate) sounds: Vec<SoundCue>,
    /// `quit()` ends a run and not the game, so a save that is made then goes on.
    pub(crate) is_quitting: bool,
    /// The input of the next tick, while a test runs.
    pub(crate) test_input: Option<Input>,
    /// What `draw` handlers add to, while they run.
    pub(crate) easel: Option<Easel>,
    listener: Box<dyn FnMut(Report)>,
    /// Whether the ticks that are running have been run before, so that the listener has heard them.
    pub(crate) is_muted: bool,
    /// The places of the faults that have been reported of this cartridge: in a script, or else in words.
    pub(crate) faults: BTreeSet<(Option<Span>, String)>,
    pub(crate) has_faulted: bool,
}

impl Stage {
    pub(crate) fn new(cartridge: Rc<Cartridge>, seed: u64, listener: Box<dyn FnMut(Report)>) -> Self {
        Self {
            world: Self::empty_world(&cartridge.program, seed),
            limits: cartridge.manifest.limits,
            keeper: Keeper::Game,
            nesting: 0,
            ledger: Ledger::new(&cartridge),
            cues: Vec::new(),
            sounds: Vec::new(),
            is_quitting: false,
            test_input: None,
            easel: None,
            listener,
            is_muted: false,
            faults: BTreeSet::new(),
            has_faulted: false,
            cartridge,
        }
    }

    pub(crate) fn empty_world(program: &Program, seed: u64) -> World {
        let types = program.types();
        let widths =
            types.components.iter().map(|record| types.fields(record, false).map(|(_, slots)| slots.len()).sum());
        World::new(seed, program.names(GroupId::KIND).map_or(0, |names| names.len()), widths)
    }

    pub(crate) fn tell(&mut self, report: Report) {
        if !self.is_muted {
            (self.listener)(report);
        }
    }

    /// Where an actor is, or the fault for using one that is gone.
    pub(crate) fn row(&self, id: ActorId) -> Result<Row, Fault> {
        self.world.row(id).ok_or_else(|| match id.breed() {
            Some(_) => Fault::new("this belongs to a breed and not to an actor, so it can only be read"),
            None => Fault::new("this actor has been released; ask `.alive()` before using one that may be gone"),
        })
    }

    /// A breed. Only a script that runs without a game can name one that does not exist.
    pub(crate) fn breed(&self, id: BreedId) -> Result<&Breed, Fault> {
        let name = || self.cartridge.program.name(BreedId::KIND, id.to_slot());
        self.cartridge.breeds.get(id.index()).ok_or_else(|| Fault::new(format_args!("there is no breed `{}`", name())))
    }

    /// What a component of an actor or of a breed was copied from.
    fn template(&self, component: ComponentId, owner: ActorId) -> Option<&Template> {
        match owner.breed() {
            Some(breed) => self.cartridge.templates.readable(breed, component),
            None => {
                let actor = self.world.at(self.world.row(owner)?);
                Some(&self.cartridge.templates[actor.parts()[actor.find(component)?].template])
            }
        }
    }

    /// The fields of any component but the running one. It is kept out of the interpreter's loop.
    #[inline(never)]
    fn far_fields(&self, component: ComponentId, owner: ActorId) -> Option<&[u64]> {
        match self.world.row(owner) {
            Some(row) => self.world.fields(row, component),
            None => self.template(component, owner).map(|template| &template.fields[..]),
        }
    }

    #[inline(never)]
    fn far_fields_mut(&mut self, component: ComponentId, owner: ActorId, at: usize) -> Option<&mut [u64]> {
        self.world.field_mut(self.world.row(owner)?, component, at)
    }

    /// Switches a component off, while it may be `running` a function. If that cuts its `start` short, it will start
    /// again once it is back on.
    #[cold]
    pub(crate) fn switch_off(&mut self, row: Row, part: usize, running: Option<FunctionId>) {
        let start = self.cartridge.handlers[self.account(Keeper::Part(row, part)).index()]
            .of(Moment::Start)
            .and_then(Handler::script);
        let is_start = |task: &Task| task.fiber.function(&self.cartridge.program) == start;
        if start.is_some() && (running == start || self.world.tasks(Keeper::Part(row, part)).any(is_start)) {
            self.world.set_phase(row, part, Phase::Ready);
        }
        self.world.switch_off(row, part);
    }

    /// Switches off the component that had a fault, and reports that.
    #[cold]
    pub(crate) fn fail(&mut self, keeper: Keeper, fault: &Fault) {
        if let Keeper::Part(row, part) = keeper {
            self.switch_off(row, part, fault.outermost());
        }
        self.report_fault(keeper, fault, "is switched off");
    }

    pub(crate) fn report_fault(&mut self, keeper: Keeper, fault: &Fault, fate: &str) {
        let words = || fault.caller().map_or_else(|| fault.message().into(), ToString::to_string);
        if self.is_muted || !self.faults.insert((fault.span(), fault.span().map_or_else(words, |_| String::new()))) {
            return;
        }
        let program = &self.cartridge.program;
        let component = self.account(keeper);
        let consequence = match keeper {
            Keeper::Part(row, _) if !self.world.banned.contains(&component) => {
                let name = self.cartridge.describe(component);
                let actor = self.world[row].id.to_slot();
                Some(format!("{name} {fate} on {}", self.describe(program, actor)))
            }
            _ => None,
        };
        let mut error = Diagnostic::from_fault(fault, program.module());
        if let Keeper::Part(row, _) = keeper {
            let authors = self.cartridge.authors(self.world[row].breed);
            error.notes.extend(authors.iter().take(10).map(|name| format!("the mod `{name}` has a hand in its breed")));
        }
        self.report(error, consequence);
    }

    /// Tells the listener of a fault. The same code fails on many actors, so each place is reported once.
    pub(crate) fn report(&mut self, mut error: Diagnostic, consequence: Option<String>) {
        if self.is_muted {
            return;
        }
        self.faults.insert((error.span, String::new()));
        self.has_faulted = true;
        error.notes.extend(consequence.map(|consequence| format!("in tick {}; {consequence}", self.world.tick())));
        self.tell(Report::Fault(error.render(&self.cartridge.sources)));
    }
}

impl Host for Stage {
    type Data = Self;

    #[inline]
    fn data(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    fn fields(&self, component: ComponentId, owner: u64) -> Option<&[u64]> {
        let owner = ActorId::from_slot(owner);
        self.world.near_fields(owner, component).or_else(|| self.far_fields(component, owner))
    }

    #[inline(always)]
    fn fields_mut(&mut self, component: ComponentId, owner: u64, at: usize) -> Option<&mut [u64]> {
        match ActorId::from_slot(owner) {
            owner if self.world.is_near(owner, component, at) => Some(self.world.near_fields_mut(component)),
            owner => self.far_fields_mut(component, owner, at),
        }
    }

    fn constants(&self, component: ComponentId, owner: u64) -> Option<&[u64]> {
        self.template(component, ActorId::from_slot(owner)).map(|template| &template.constants[..])
    }

    fn no_fields(&self, program: &Program, component: ComponentId, owner: u64) -> Fault {
        let name = &program.types().components[component.index()].name;
        let lacks = |_| Fault::new(format_args!("{} has no {name} any more", self.describe(program, owner)));
        self.row(ActorId::from_slot(owner)).map_or_else(|fault| fault, lacks)
    }

    fn describe(&self, program: &Program, owner: u64) -> String {
        let id = ActorId::from_slot(owner);
        let name = |breed: BreedId| program.name(BreedId::KIND, breed.to_slot());
        match (self.world.row(id), id.breed()) {
            (Some(row), _) => format!("{} {id}", name(self.world[row].breed)),
            (_, Some(breed)) => name(breed).into(),
            _ => format!("released {id}"),
        }
    }

    fn fork(cx: &mut Cx<'_>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let ticket = cx.host.world.fork_ticket(cx.host.keeper);
        handlers::start(cx, ticket, function, arguments).map(|()| ticket.fork)
    }

    fn is_done(&self, fiber: u64) -> bool {
        self.world.is_done(fiber)
    }

    fn cancel(&mut self, fiber: u64) {
        self.world.cancel(fiber);
    }

    fn trace(&self, program: &Program, tracer: &mut Tracer<'_>) {
        self.world.trace(program, tracer);
    }
}
