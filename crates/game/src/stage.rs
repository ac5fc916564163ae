//! The host that scripts run in: the world, and what a game keeps beside it.

use std::collections::BTreeSet;
use std::rc::Rc;

use runewheel_content::{Breed, Limits};
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, FunctionId, Host, Program, Scalar, Span, Tracer};
use runewheel_world::{ActorId, BreedId, GroupId, Input, Keeper, Phase, Row, World};

use crate::Cartridge;
use crate::budget::Ledger;
use crate::handlers::{self, Cx};
use crate::picture::Canvas;
use crate::templates::{Template, Templates};

/// Something that a game has to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// A line from `print`.
    Print(String),
    /// A script's fault, with its place and its trace.
    Fault(String),
}

pub(crate) struct Stage {
    pub(crate) world: World,
    /// The components that are off on every actor.
    pub(crate) banned: BTreeSet<ComponentId>,
    /// The bytes that may be reachable. It rises a little past the limit each time that has stopped a component.
    pub(crate) memory_ceiling: u64,
    pub(crate) is_quitting: bool,

    // The rest is not state: it is fixed, or lasts for one tick, or only concerns what the player is told.
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) limits: Limits,
    pub(crate) templates: Rc<Templates>,
    /// Whose script is running.
    pub(crate) keeper: Keeper,
    pub(crate) ledger: Ledger,
    /// The input of the next tick, while a test runs.
    pub(crate) test_input: Option<Input>,
    /// What `draw` handlers add to, while they run.
    pub(crate) canvas: Option<Canvas>,
    pub(crate) listener: Box<dyn FnMut(Report)>,
    /// The places of the faults so far.
    pub(crate) faults: BTreeSet<Option<Span>>,
}

impl Stage {
    pub(crate) fn new(cartridge: Rc<Cartridge>, seed: u64, listener: Box<dyn FnMut(Report)>) -> Self {
        let (types, limits) = (cartridge.program.types(), cartridge.manifest.limits);
        let widths =
            types.components.iter().map(|record| types.fields(record, false).map(|(_, slots)| slots.len()).sum());
        Self {
            world: World::new(seed, cartridge.program.names(GroupId::KIND).map_or(0, |names| names.len()), widths),
            banned: BTreeSet::new(),
            memory_ceiling: limits.memory,
            is_quitting: false,
            limits,
            templates: Rc::default(),
            keeper: Keeper::Game,
            ledger: Ledger::new(types.components.len()),
            test_input: None,
            canvas: None,
            listener,
            faults: BTreeSet::new(),
            cartridge,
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
            Some(breed) => self.templates.readable(breed, component),
            None => {
                let actor = &self.world[self.world.row(owner)?];
                Some(&self.templates[actor.parts()[actor.find(component)?].template])
            }
        }
    }

    /// Switches off the component that had a fault, and reports that.
    #[cold]
    pub(crate) fn fail(&mut self, keeper: Keeper, fault: &Fault) {
        if let Keeper::Part(row, part) = keeper {
            self.world.set_phase(row, part, Phase::Off);
        }
        self.report_fault(keeper, fault, "is switched off");
    }

    pub(crate) fn report_fault(&mut self, keeper: Keeper, fault: &Fault, fate: &str) {
        if self.faults.contains(&fault.span()) {
            return;
        }
        let (program, component) = (&self.cartridge.program, self.account(keeper));
        let consequence = match keeper {
            Keeper::Part(row, _) if !self.banned.contains(&component) => {
                let (name, actor) = (&program.types().components[component.index()].name, self.world[row].id.to_slot());
                Some(format!("{name} {fate} on {}", self.describe(program, actor)))
            }
            _ => None,
        };
        self.report(Diagnostic::from_fault(fault, program.module()), consequence);
    }

    /// Tells the listener of a fault. The same code fails on many actors, so each place is reported once.
    pub(crate) fn report(&mut self, mut error: Diagnostic, consequence: Option<String>) {
        self.faults.insert(error.span);
        error.notes.extend(consequence.map(|consequence| format!("in tick {}; {consequence}", self.world.tick())));
        (self.listener)(Report::Fault(error.render(&self.cartridge.sources)));
    }
}

impl Host for Stage {
    type Data = Self;

    #[inline]
    fn data(&mut self) -> &mut Self {
        self
    }

    #[inline]
    fn fields(&self, component: ComponentId, owner: u64) -> Option<&[u64]> {
        match self.world.row(ActorId::from_slot(owner)) {
            Some(row) => self.world.fields(row, component),
            None => self.template(component, ActorId::from_slot(owner)).map(|template| &template.fields[..]),
        }
    }

    #[inline]
    fn fields_mut(&mut self, component: ComponentId, owner: u64) -> Option<&mut [u64]> {
        self.world.fields_mut(self.world.row(ActorId::from_slot(owner))?, component)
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
        let (id, name) = (ActorId::from_slot(owner), |breed: BreedId| program.name(BreedId::KIND, breed.to_slot()));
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
        self.templates.trace(program.types(), tracer);
    }
}
