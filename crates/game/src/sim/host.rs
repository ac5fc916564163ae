//! The host that scripts run in: the world, and what a game keeps beside it.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use runewheel_content::{Breed, Limits};
use runewheel_ui::UiFrame;
use runewheel_vm::{ComponentId, Fault, Focus, FunctionId, Host, Probe, Program, Scalar, Severity, Span, Tracer};
use runewheel_world::{ActorId, Body, BreedId, FiberOwner, GroupId, Row, World};

use super::handlers::start;
use super::thumbnails::Thumbnails;
use super::{
    Cx, DrawContext, FaultSite, GAME, Ledger, Local, Observation, Output, Report, SharedObserver, fail, observe,
};
use crate::cartridge::{Cartridge, Template};

/// What each call of `old` gives, by its place and the actor that it is asked of.
pub(crate) type OldValues = HashMap<(Span, Option<ActorId>), Vec<u64>>;

/// What the game's code pays for calling a mod's function.
const FUEL_PER_GUEST: usize = 30;

/// Whether the game is to begin again at the end of this tick.
#[derive(Clone, Copy)]
pub(crate) enum Restart {
    /// No tick is running.
    Impossible,
    Unwanted,
    /// The game begins again, with this seed if there is one.
    Wanted(Option<u64>),
}

pub(crate) struct GameHost {
    pub(crate) world: World,

    // The rest is not state: it is fixed, or lasts for one tick, one frame or one load.
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) limits: Limits,
    /// The owner of the script that is running.
    pub(crate) fiber_owner: FiberOwner,
    /// How many handlers in Rust are running, each inside an event that the one before has sent.
    pub(crate) nesting: u32,
    pub(crate) ledger: Ledger,
    /// Whether a mod's function is running for the game's code, on the mod's fuel.
    is_in_guest: bool,
    pub(crate) restart: Restart,
    /// All that has been put out since it was last taken.
    pub(crate) output: Output,
    /// The site of each fault in the output.
    pub(crate) fault_sites: HashSet<FaultSite>,
    /// Takes each print and fault at once, in place of the output. A lone script may run for ever within one tick.
    pub(crate) stream: Option<Box<dyn FnMut(Report)>>,
    /// Whether a test is in charge of the run, and so may give input.
    pub(crate) is_testing: bool,
    /// What `old` gives, while migrations run.
    pub(crate) old_values: OldValues,
    pub(crate) thumbnails: Thumbnails,
    /// What only this machine knows.
    pub(crate) local: Local,
    /// The interface that is being declared in this tick.
    pub(crate) ui: UiFrame,
    /// What `draw` handlers add to, while they run.
    pub(crate) draw_context: Option<DrawContext>,
    /// The tool that follows the game, if one does.
    pub(crate) observer: Option<SharedObserver>,
}

impl GameHost {
    pub(crate) fn new(cartridge: Rc<Cartridge>) -> Self {
        Self {
            world: Self::empty_world(&cartridge.program),
            limits: cartridge.manifest.limits,
            fiber_owner: FiberOwner::Game,
            nesting: 0,
            restart: Restart::Impossible,
            ledger: Ledger::new(&cartridge),
            is_in_guest: false,
            output: Output::default(),
            fault_sites: HashSet::new(),
            stream: None,
            is_testing: false,
            old_values: OldValues::new(),
            thumbnails: Thumbnails::default(),
            local: Local::default(),
            ui: UiFrame::default(),
            draw_context: None,
            observer: None,
            cartridge,
        }
    }

    pub(crate) fn put_out(&mut self, report: Report) {
        match self.stream.as_mut().filter(|_| self.draw_context.is_none()) {
            Some(stream) => stream(report),
            None => self.output.reports.push(report),
        }
    }

    /// The seconds by which text moves, in a frame that is some way from the tick before last to the last.
    pub(crate) fn seconds(&self, alpha: f64) -> f32 {
        // Single precision is too coarse for more than about an hour.
        ((self.world.tick() as f64 + alpha) / f64::from(self.cartridge.manifest.tick_rate) % 3600.0) as f32
    }

    pub(crate) fn take_output(&mut self) -> Output {
        self.fault_sites.clear();
        std::mem::take(&mut self.output)
    }

    pub(crate) fn empty_world(program: &Program) -> World {
        let types = program.types();
        let widths =
            types.components.iter().map(|record| types.fields(record, false).map(|(_, slots)| slots.len()).sum());
        World::new(0, program.names(GroupId::KIND).map_or(0, |names| names.len()), widths)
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
                Some(&self.cartridge.templates[actor.instances()[actor.find(component)?].template])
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

impl Host for GameHost {
    type Data = Self;
    type NativeCode = runewheel_jit::Jit<Self>;

    const GUARDED_SLOT: Option<usize> = Some(Body::ACTIVE.slot);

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

    #[inline(always)]
    fn focus(&mut self) -> Option<Focus<'_>> {
        self.world.focus()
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
        self.report_fault(self.fiber_owner, fault, None);
    }

    fn wants_locals(&self, program: &Program, fault: &Fault) -> bool {
        /// The most faults in one tick whose traces show locals.
        const MOST: usize = 16;
        let span = runewheel_lang::Diagnostic::place_of(fault, program.module());
        self.fault_sites.len() < MOST && self.fault_sites.iter().all(|site| site.span != span)
    }

    fn probe(cx: &mut Cx<'_>, probe: Probe) {
        observe(cx, Observation::Probe(probe));
    }

    fn fork(cx: &mut Cx<'_>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let ticket = cx.host.world.fork_ticket(cx.host.fiber_owner);
        match start(cx, ticket, function, arguments) {
            // A fiber is a call of its own, before its first wait as after it. Only its limits are the forker's.
            Err(fault) if fault.severity() == Severity::Error => fail(cx, cx.host.fiber_owner, &fault),
            started => started?,
        }
        Ok(ticket.fork)
    }

    fn is_guest(&self) -> bool {
        !self.is_in_guest && self.draw_context.is_none() && self.budget_of(self.account(self.fiber_owner)) == GAME
    }

    fn call_guest(cx: &mut Cx<'_>, function: FunctionId, arguments: &[u64]) -> Result<(), Fault> {
        cx.machine.fuel.burn(FUEL_PER_GUEST)?;
        let budget = cx.host.cartridge.owners.functions[function.index()];
        let grant = cx.host.guest_grant(budget);
        let own = std::mem::replace(&mut cx.machine.fuel.0, grant);
        cx.host.is_in_guest = true;
        let result = cx.call(function, arguments).map(drop);
        cx.host.is_in_guest = false;
        let left = std::mem::replace(&mut cx.machine.fuel.0, own);
        cx.host.book_guest(budget, grant.abs_diff(left.max(0)));
        // The caller still has its own fuel, so to it this is a mistake like any other, which `try` can catch.
        result.map_err(|fault| if left < 0 { fault.with_severity(Severity::Error) } else { fault })
    }

    fn is_done(&self, fiber: u64) -> bool {
        self.world.is_done(fiber)
    }

    fn cancel(&mut self, fiber: u64) {
        self.world.cancel(fiber);
    }

    fn trace(&self, _: &Program, tracer: &mut Tracer<'_>) {
        self.world.trace(tracer);
    }
}
