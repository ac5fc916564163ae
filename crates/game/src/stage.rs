//! The host that scripts run in: the world, and what a game keeps beside it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashSet;
use runewheel_content::{Breed, Limits};
use runewheel_vm::{ComponentId, Fault, FunctionId, Host, Program, Scalar, Severity, Span, Tracer};
use runewheel_world::builtin::SoundId;
use runewheel_world::{ActorId, BreedId, DataKey, GroupId, Input, Keeper, Row, World};

use crate::Cartridge;
use crate::budget::Ledger;
use crate::faults::fail;
use crate::handlers::{self, Cx};
use crate::picture::{Easel, Thumbnails};
use crate::save::OldValues;
use crate::templates::Template;

/// Something that a game has to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// A line from `print`.
    Print(String),
    /// A script's fault, with its place and its trace.
    Fault(String),
    /// The report of a fault that `try` has caught. It fails no run.
    Caught(String),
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
    Save(DataKey),
    Load(DataKey),
    Delete(DataKey),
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
    /// The persistent values that have been set or dropped in this tick.
    pub(crate) changed_values: BTreeSet<DataKey>,
    /// Whether a persistent value has been recalled as a type that cannot hold all of it.
    pub(crate) has_misread: Cell<bool>,
    pub(crate) sounds: Vec<SoundCue>,
    /// What has been printed, if someone is comparing that.
    pub(crate) transcript: Option<Vec<String>>,
    /// What `old` gives, while migrations run.
    pub(crate) old_values: OldValues,
    pub(crate) thumbnails: Thumbnails,
    /// `quit()` ends a run and not the game, so a snapshot has this, and a save that is made then goes on.
    pub(crate) is_quitting: bool,
    /// The input of the next tick, while a test runs.
    pub(crate) test_input: Option<Input>,
    /// What `draw` handlers add to, while they run.
    pub(crate) easel: Option<Easel>,
    listener: Box<dyn FnMut(Report)>,
    /// Whether the ticks that are running have been run before, so that the listener has heard them.
    pub(crate) is_muted: bool,
    /// The places of the faults that have been reported of this cartridge, in a script or else in words, each with
    /// whether it was caught.
    pub(crate) faults: HashSet<(Option<Span>, String, bool)>,
    pub(crate) has_faulted: bool,
    /// Whether there has been a fault since the state was begun or loaded, so that a save of it may be a bad one.
    pub(crate) is_suspect: bool,
    /// Whether its maker is listening, and is to be told how to mend things.
    pub(crate) gives_advice: bool,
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
            changed_values: BTreeSet::new(),
            has_misread: Cell::new(false),
            sounds: Vec::new(),
            transcript: None,
            old_values: OldValues::new(),
            thumbnails: Thumbnails::default(),
            is_quitting: false,
            test_input: None,
            easel: None,
            listener,
            is_muted: false,
            faults: HashSet::new(),
            has_faulted: false,
            is_suspect: false,
            gives_advice: true,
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

    /// Forgets what scripts have asked to be done with the player's data.
    pub(crate) fn clear_requests(&mut self) {
        self.cues.clear();
        self.changed_values.clear();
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
            owner if self.world.is_near(owner, component, at) => Some(self.world.near_fields_mut(component, at)),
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

    fn caught(&mut self, fault: &Fault) {
        self.report_caught(fault);
    }

    fn fork(cx: &mut Cx<'_>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let ticket = cx.host.world.fork_ticket(cx.host.keeper);
        match handlers::start(cx, ticket, function, arguments) {
            // A fiber is a call of its own, before its first wait as after it. Only its limits are the forker's.
            Err(fault) if fault.severity() == Severity::Error => fail(cx, cx.host.keeper, &fault),
            started => started?,
        }
        Ok(ticket.fork)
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
