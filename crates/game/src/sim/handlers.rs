//! Running a component's handlers and fibers. A fault ends here, and the game goes on.

use runewheel_vm::{
    ComponentId, Fault, Fiber, FunctionId, HostEvent, Module, Outcome, Program, Rights, Scalar, Severity, Type, TypeId,
    TypePattern, Types, VmContext,
};
use runewheel_world::{ActorId, Cursor, FiberOwner, Row, Ticket};
use smallvec::SmallVec;

use super::{GameHost, Resource, fail};
use crate::bind::Linked;

pub(crate) type Cx<'a> = VmContext<'a, GameHost>;

/// What a fiber counts as allocating when it first waits, besides its locals.
const BYTES_PER_FIBER: usize = 96;

/// The lifecycle events, which the engine sends to components.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lifecycle {
    Start,
    Tick,
    Touch,
    Draw,
    Destroy,
}

/// The events that the core sends: those of [`Lifecycle`] in its order, and last `fault`.
pub(crate) fn core_events() -> [HostEvent; 6] {
    let event = |name, params: &[_], rights| HostEvent { name, params: params.to_vec(), rights, is_reserved: true };
    [
        event("start", &[], Rights::Waits),
        event("tick", &[], Rights::Acts),
        event("touch", &[("other", ActorId::PATTERN)], Rights::Waits),
        event("draw", &[], Rights::Draws),
        event("destroy", &[], Rights::Acts),
        HostEvent {
            is_reserved: false,
            ..event("fault", &[("message", TypePattern::Basic(TypeId::STRING))], Rights::Waits)
        },
    ]
}

/// The type of each of the engine's events. Those that no script handles are added.
pub(crate) fn event_types(events: &[HostEvent], types: &mut Types) -> Vec<TypeId> {
    let events = events.iter().map(|event| {
        let params = event.params.iter().filter_map(|(_, pattern)| pattern.resolve(types, &[None; 2])).collect();
        types.intern(Type::Event(runewheel_lang::host_event(event.name), params))
    });
    events.collect()
}

/// A component's handler, in a script or in Rust.
#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Script(FunctionId),
    /// A handler in Rust, by its position in the game's [`Registry`](crate::bind::Registry).
    Rust(u32),
}

impl Handler {
    pub(crate) fn script(self) -> Option<FunctionId> {
        if let Self::Script(function) = self { Some(function) } else { None }
    }

    /// Runs the handler for the component that is the fiber owner. The first argument is that component's actor.
    #[inline]
    pub(crate) fn run(self, cx: &mut Cx<'_>, row: Row, instance: usize, arguments: &[u64]) -> Result<(), Fault> {
        match self {
            Self::Script(function) => {
                let ticket = cx.host.world.ticket(FiberOwner::Component(row, instance));
                start(cx, ticket, function, arguments)
            }
            Self::Rust(handler) => Linked::run(cx, handler, row, instance, &arguments[1..]),
        }
    }
}

/// The handlers of one type of component, and the siblings that it needs.
#[derive(Clone, Default)]
pub(crate) struct Handlers {
    /// The handler of each lifecycle event, by [`Lifecycle`].
    pub(crate) lifecycle: [Option<Handler>; 5],
    /// Every handler, with its event.
    pub(crate) events: Vec<(TypeId, Handler)>,
    pub(crate) needs: Vec<ComponentId>,
}

impl Handlers {
    /// The handlers of every component, by its id. `lifecycle` is from [`event_types`].
    pub(crate) fn of_all(module: &Module, lifecycle: &[TypeId]) -> Vec<Self> {
        let mut all = vec![Self::default(); module.types.components.len()];
        for behaviour in &module.behaviours {
            let handlers = &mut all[behaviour.component.index()];
            let events = behaviour.handlers.iter().map(|&(event, function)| (event, Handler::Script(function)));
            handlers.events = events.collect();
            handlers.needs = behaviour.needs.clone();
            handlers.lifecycle = std::array::from_fn(|at| handlers.of_event(lifecycle[at]));
        }
        all
    }

    #[inline]
    pub(crate) fn of(&self, lifecycle: Lifecycle) -> Option<Handler> {
        self.lifecycle[lifecycle as usize]
    }

    pub(crate) fn of_event(&self, event: TypeId) -> Option<Handler> {
        self.events.iter().find(|&&(handled, _)| handled == event).map(|&(_, handler)| handler)
    }

    /// The handler to point at when the component as a whole is to blame.
    pub(crate) fn foremost(&self) -> Option<FunctionId> {
        self.of(Lifecycle::Tick).or(self.events.first().map(|&(_, handler)| handler))?.script()
    }
}

/// Runs something for `fiber_owner` while no script is running, with fresh fuel, and books what it cost.
#[inline]
pub(crate) fn metered<T>(
    cx: &mut Cx<'_>,
    fiber_owner: FiberOwner,
    run: impl FnOnce(&mut Cx<'_>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let account = cx.host.focus_on(fiber_owner);
    let grant = open(cx, fiber_owner, account);
    let result = run(cx);
    settle(cx, account, grant);
    result
}

/// Runs something as [`metered`] does, and then deals with a fault and with the tick's budget.
#[inline]
pub(crate) fn guarded(cx: &mut Cx<'_>, fiber_owner: FiberOwner, run: impl FnOnce(&mut Cx<'_>) -> Result<(), Fault>) {
    let account = cx.host.focus_on(fiber_owner);
    let grant = open(cx, fiber_owner, account);
    let result = run(cx);
    close(cx, fiber_owner, account, grant, result);
}

/// Begins a run, and gives the fuel and the bytes that it starts with.
#[inline(always)]
pub(crate) fn open(cx: &mut Cx<'_>, fiber_owner: FiberOwner, account: ComponentId) -> (i64, usize) {
    let grant = cx.host.open(fiber_owner, account);
    (cx.machine.fuel.0, *cx.machine.allowance()) = grant;
    grant
}

#[inline(always)]
fn settle(cx: &mut Cx<'_>, account: ComponentId, grant: (i64, usize)) {
    cx.host.settle(account, grant, (cx.machine.fuel.0, *cx.machine.allowance()));
}

/// Ends a run that [`open`] began: books its cost, and deals with a fault and with the tick's budget.
#[inline(always)]
pub(crate) fn close(
    cx: &mut Cx<'_>,
    fiber_owner: FiberOwner,
    account: ComponentId,
    grant: (i64, usize),
    result: Result<(), Fault>,
) {
    settle(cx, account, grant);
    cx.host.ui.end_handler();
    if let Err(fault) = result {
        fail(cx, fiber_owner, &fault);
    }
    cx.host.enforce_budget();
}

/// Runs a component's handler for a lifecycle event, if it has one and does not rest.
#[inline]
pub(crate) fn notify(cx: &mut Cx<'_>, row: Row, instance: usize, lifecycle: Lifecycle, other: Option<ActorId>) {
    let actor = cx.host.world.at(row);
    let (id, state) = (actor.id.to_slot(), actor.instances()[instance]);
    if let Some(handler) = cx.host.cartridge.handlers[state.component.index()].of(lifecycle)
        && !state.is_resting
    {
        let arguments = [id, other.map_or(0, Scalar::to_slot)];
        let arguments = &arguments[..1 + usize::from(other.is_some())];
        guarded(cx, FiberOwner::Component(row, instance), |cx| handler.run(cx, row, instance, arguments));
    }
}

/// Runs a function as a new fiber, and keeps that if it waits.
#[inline]
pub(crate) fn start(cx: &mut Cx<'_>, ticket: Ticket, function: FunctionId, arguments: &[u64]) -> Result<(), Fault> {
    let mut fiber = Fiber::default();
    let outcome = cx.start(function, arguments, &mut fiber).and_then(|outcome| match outcome {
        Outcome::Waits(_) if cx.host.world.waiting() as u64 >= cx.host.limits.fibers => {
            // Otherwise a component that forks without end would keep every other from waiting.
            cx.host.world.cancel_forks(cx.host.fiber_owner);
            let problem = format_args!("more than {} fibers are waiting", cx.host.limits.fibers);
            Err(at_wait(cx.program, &fiber, Fault::of(Severity::Limit, problem)))
        }
        Outcome::Waits(_) => {
            let paid = cx.machine.memory.heap.spend(BYTES_PER_FIBER + fiber.size());
            paid.map(|()| outcome).map_err(|fault| at_wait(cx.program, &fiber, fault))
        }
        Outcome::Done => Ok(outcome),
    });
    cx.host.world.redeem(ticket, fiber, *outcome.as_ref().unwrap_or(&Outcome::Done));
    outcome.map(drop)
}

/// Resumes the fibers of `fiber_owner` that are due, oldest first, for as long as `state` gives whether it is paused.
#[inline]
pub(crate) fn resume_due(cx: &mut Cx<'_>, fiber_owner: FiberOwner, state: impl Fn(&GameHost) -> Option<bool>) {
    let Some(mut cursor) = cx.host.world.walk(fiber_owner) else { return };
    while state(cx.host).and_then(|is_paused| cx.host.world.next_due(&mut cursor, is_paused)).is_some() {
        guarded(cx, fiber_owner, |cx| resume(cx, &mut cursor));
    }
}

/// Resumes the fiber that a walk stands on.
#[inline(always)]
fn resume(cx: &mut Cx<'_>, cursor: &mut Cursor) -> Result<(), Fault> {
    let size = cx.host.world.fiber(cursor).size();
    let outcome = cx.resume(|host| host.world.fiber(cursor));
    cx.host.world.pass(cursor, size, *outcome.as_ref().unwrap_or(&Outcome::Done));
    outcome.map(drop)
}

/// Places a fault where a fiber waits.
#[cold]
pub(crate) fn at_wait(program: &Program, fiber: &Fiber, mut fault: Fault) -> Fault {
    let calls: Vec<_> = fiber.calls(program).collect();
    calls.iter().rev().for_each(|call| fault.pass_through(call.function, call.span));
    fault
}

/// The slots that a handler is called with.
pub(crate) type Arguments = SmallVec<[u64; 8]>;

/// Runs the handlers of some actors for an event, inside the handler that sends it, for as long as each `is_reached`.
/// `append` adds its arguments.
pub(crate) fn deliver(
    cx: &mut Cx<'_>,
    rows: impl Iterator<Item = Row>,
    is_reached: impl Fn(&GameHost, Row) -> bool,
    event: TypeId,
    append: impl Fn(&mut Cx<'_>, &mut Arguments) -> Result<(), Fault>,
) -> Result<(), Fault> {
    for row in rows {
        if is_reached(cx.host, row) {
            cx.machine.fuel.burn(4 + 2 * cx.host.world.at(row).instances().len())?;
            send(cx, row, &is_reached, event, &append)?;
        }
    }
    Ok(())
}

fn send(
    cx: &mut Cx<'_>,
    row: Row,
    is_reached: impl Fn(&GameHost, Row) -> bool,
    event: TypeId,
    append: impl Fn(&mut Cx<'_>, &mut Arguments) -> Result<(), Fault>,
) -> Result<(), Fault> {
    for instance in 0..cx.host.world.at(row).instances().len() {
        let actor = cx.host.world.at(row);
        let state = actor.instances()[instance];
        let Some(handler) = cx.host.cartridge.handlers[state.component.index()].of_event(event) else { continue };
        if !is_reached(cx.host, row) || state.is_resting {
            continue;
        }
        let mut arguments = Arguments::from_slice(&[actor.id.to_slot()]);
        append(cx, &mut arguments)?;
        let receiver = FiberOwner::Component(row, instance);
        let fuel = cx.machine.fuel.0;
        let sender = std::mem::replace(&mut cx.host.fiber_owner, receiver);
        let result = handler.run(cx, row, instance, &arguments);
        cx.host.fiber_owner = sender;
        let Err(fault) = result else { continue };
        let left = cx.machine.fuel.0;
        if left < 0 {
            // The two share their fuel, so running out is the fault of the one that used more. If that is the
            // receiver, it pays, and the sender goes on.
            if fuel < cx.host.grant().0 / 2 {
                return Err(fault);
            }
            cx.host.book(state.component, Resource::Fuel, fuel.unsigned_abs());
            let budgets = [state.component, cx.host.account(sender)].map(|it| cx.host.budget_of(it));
            // At a ceiling the sender is not repaid, or it could send to one endless handler after another.
            cx.machine.fuel.0 = if budgets.into_iter().all(|it| cx.host.headroom(it) >= fuel) { fuel } else { 0 };
        }
        fail(cx, receiver, &fault);
        cx.host.enforce_budget();
        // Otherwise each level of a component that sends to itself would get its fuel back.
        if matches!(sender, FiberOwner::Component(row, instance) if cx.host.world.at(row).instances()[instance].is_resting)
        {
            cx.machine.fuel.0 = cx.machine.fuel.0.min(left.max(0));
        }
    }
    Ok(())
}

/// Sends one of the engine's events to every component that listens and that `hears` accepts, between updates. Each
/// handler has its own fuel. `append` adds the event's arguments.
pub(crate) fn announce(
    cx: &mut Cx<'_>,
    event: Option<TypeId>,
    hears: impl Fn(ComponentId) -> bool,
    append: impl Fn(&mut Cx<'_>, &mut Arguments) -> Result<(), Fault>,
) {
    let cartridge = std::rc::Rc::clone(&cx.host.cartridge);
    let handler_of = |it: ComponentId| cartridge.handlers[it.index()].of_event(event?).filter(|_| hears(it));
    let listeners = (0..cartridge.handlers.len()).map(ComponentId::at).filter(|&it| handler_of(it).is_some());
    let mut rows = Vec::from_iter(listeners.flat_map(|it| cx.host.world.having(it)));
    rows.sort_unstable();
    rows.dedup();
    for row in rows {
        for instance in 0..cx.host.world.at(row).instances().len() {
            let (actor, state) = (cx.host.world.at(row), cx.host.world.at(row).instances()[instance]);
            let Some(handler) = handler_of(state.component).filter(|_| actor.is_alive() && !state.is_resting) else {
                continue;
            };
            let mut arguments = Arguments::from_slice(&[actor.id.to_slot()]);
            guarded(cx, FiberOwner::Component(row, instance), |cx| {
                append(cx, &mut arguments).and_then(|()| handler.run(cx, row, instance, &arguments))
            });
        }
    }
}
