//! Components in Rust, and how their handlers are run.

use std::any;

use runewheel_jit::Jit;
use runewheel_vm::{ComponentId, Fault, Machine, Natives, Program, Record, Scalar, Sink, Source, default_slots};
use runewheel_world::{ActorId, Body, ComponentStatus, FiberOwner, FieldsMut, Row};

use super::context::Outbox;
use super::registry::{Registered, Trigger, host_fields};
use super::{Action, Actor, Canvas, Context, Registry, View};
use crate::sim::{Cx, GameHost, Lifecycle, close, open};

/// A component written in Rust: some fields of an actor, and their handlers.
///
/// Breeds fill its fields, starting from its `Default`. Scripts can read and write them, and they are saved, replayed
/// and rewound. So keep all that changes in fields, and nothing in statics.
#[expect(unused_variables, reason = "the names are for the documentation")]
pub trait Component: Record + Default {
    /// Declares the siblings that the component needs, and the events and actions that it handles.
    fn declare(this: &mut Declaration<'_, Self>) {}

    /// Runs in the component's first update.
    fn start(&mut self, cx: &mut Context<'_>) {}

    /// Runs in each update.
    fn tick(&mut self, cx: &mut Context<'_>) {}

    /// Runs in each tick in which the actor's collider overlaps another's.
    fn touch(&mut self, cx: &mut Context<'_>, other: Actor) {
        cx.cartridge().rust.note_default_touch(any::TypeId::of::<Self>());
    }

    /// Runs at the end of the tick in which the actor was destroyed.
    fn destroy(&mut self, cx: &mut Context<'_>) {}

    /// Runs for each frame.
    fn draw(&self, canvas: &mut Canvas<'_>) {}
}

/// An action, whether to react to its press or else its release, and the handler.
type Reaction<T> = (&'static str, bool, fn(&mut T, &mut Context<'_>));

/// What a [`Component`] needs and handles. It holds for as long as an actor has the component, so nothing is ever
/// unsubscribed.
pub struct Declaration<'a, T> {
    registry: &'a mut Registry,
    /// The component's position among the registry's components.
    index: usize,
    needs: Vec<&'static str>,
    reactions: Vec<Reaction<T>>,
    has_handlers: bool,
}

impl<T: Component> Declaration<'_, T> {
    /// Requires a sibling, and registers it too. A breed that has this component and lacks the sibling does not load.
    pub fn needs<Sibling: Component>(&mut self) -> &mut Self {
        let index = self.registry.component::<Sibling>();
        self.needs.push(self.registry.components[index].name);
        self
    }

    /// Handles an event that Rust or a script sends. The event is registered too.
    pub fn on<Event: Record>(&mut self, handler: fn(&mut T, &mut Context<'_>, Event)) -> &mut Self {
        let event = self.registry.event::<Event>();
        if self.registry.handlers.iter().any(|it| it.0 == self.index && it.1 == Trigger::Event(event)) {
            let message = format!("{} has two handlers for {}", T::NAME, Event::NAME);
            self.registry.mistakes.push((message, "join them into one"));
        }
        self.handle(Trigger::Event(event), move |cx, row, id, arguments| {
            let event = read(cx.program, cx.machine, arguments)?;
            run(cx, row, id, |this, cx| handler(this, cx, event))
        })
    }

    /// Runs a handler just before `tick`, in each tick in which this action went down.
    pub fn on_press(&mut self, action: &'static str, handler: fn(&mut T, &mut Context<'_>)) -> &mut Self {
        self.reactions.push((action, true, handler));
        self
    }

    /// Runs a handler just before `tick`, in each tick in which this action came up.
    pub fn on_release(&mut self, action: &'static str, handler: fn(&mut T, &mut Context<'_>)) -> &mut Self {
        self.reactions.push((action, false, handler));
        self
    }

    /// Declares that the component has no handlers, so that it is not copied for any.
    pub(crate) fn is_only_data(&mut self) -> &mut Self {
        self.has_handlers = false;
        self
    }

    fn handle(
        &mut self,
        trigger: Trigger,
        handler: impl Fn(&mut Cx<'_>, Row, ComponentId, &[u64]) -> Result<(), Fault> + 'static,
    ) -> &mut Self {
        self.registry.handlers.push((self.index, trigger, Box::new(handler)));
        self
    }
}

impl Component for Body {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// Adds a component under a name, with its declaration and its handlers, and gives its position.
pub(super) fn register<T: Component>(registry: &mut Registry, name: &'static str) -> usize {
    let index = registry.components.len();
    registry.components.push(Registered {
        rust: any::TypeId::of::<T>(),
        name,
        is_built_in: registry.is_built_in,
        actions: Vec::new(),
        needs: Vec::new(),
        default: |fields, sink| default_slots(&T::default(), fields, sink),
        check: |slots, source| T::read_fields(slots, source).map(drop),
        shape: None,
        tick_run: None,
        has_default_touch: false.into(),
    });
    let mut this = Declaration::<T> { registry, index, needs: vec![], reactions: vec![], has_handlers: true };
    T::declare(&mut this);
    match this.registry.is_built_in {
        true => this.registry.host_components.push((name, host_fields::<T>())),
        false => this.registry.source.component::<T>(&this.needs),
    }
    this.registry.components[index].needs = std::mem::take(&mut this.needs);
    let reactions = std::mem::take(&mut this.reactions);
    this.registry.components[index].actions = reactions.iter().map(|&(action, ..)| action).collect();
    if this.has_handlers {
        add_handlers(&mut this, reactions);
    }
    index
}

fn add_handlers<T: Component>(this: &mut Declaration<'_, T>, reactions: Vec<Reaction<T>>) {
    this.handle(Trigger::Lifecycle(Lifecycle::Start), |cx, row, id, _| {
        let instance = cx.host.world.at(row).find(id);
        run(cx, row, id, T::start).inspect_err(|_| {
            _ = instance.map(|instance| cx.host.world.set_status(row, instance, ComponentStatus::CutShort))
        })
    });
    this.handle(Trigger::Lifecycle(Lifecycle::Destroy), |cx, row, id, _| run(cx, row, id, T::destroy));
    let index = this.index;
    this.handle(Trigger::Lifecycle(Lifecycle::Touch), move |cx, row, id, arguments| {
        let (fuel, me) = (cx.machine.fuel, cx.host.world[row].id);
        let mut this: T = read_own(cx, row, id)?;
        let mut context = Context::new(View::new(cx, me, Some(id)));
        this.touch(&mut context, Actor(ActorId::from_slot(arguments[0])));
        // The call that shows the handler to be the default one must leave no trace, as no later one is made.
        if context.cartridge().rust.registry.components[index].has_default_touch.get() {
            context.view.cx.machine.fuel = fuel;
            return Ok(());
        }
        let written = write(&mut context.view.cx, row, id, &this);
        context.finish(written)
    });
    let own = reactions.clone();
    this.registry.components[this.index].tick_run = Some(Box::new(move |cx, id, from| {
        if own.is_empty() && !cx.host.cartridge.rust.is_shape(id) {
            return tick_run(cx, id, from, T::tick);
        }
        tick_run(cx, id, from, |this, cx| {
            tick(this, cx, &own);
            // The fields are about to be written back, and may be those of a shape.
            cx.my_row.into_iter().for_each(|row| cx.world_mut().note_write(row, id));
        })
    }));
    this.handle(Trigger::Lifecycle(Lifecycle::Tick), move |cx, row, id, _| {
        run(cx, row, id, |this, cx| tick(this, cx, &reactions))
    });
    this.handle(Trigger::Lifecycle(Lifecycle::Draw), |cx, row, id, _| {
        let this: T = read_own(cx, row, id)?;
        let me = cx.host.world[row].id;
        let mut canvas = Canvas(View::new(cx, me, None));
        this.draw(&mut canvas);
        canvas.0.finish()
    });
}

#[inline(always)]
fn tick<T: Component>(this: &mut T, cx: &mut Context<'_>, reactions: &[Reaction<T>]) {
    // When an action has both gone down and come up, the change that leaves it as it is now came last.
    for is_last in [false, true] {
        for &(action, is_press, reaction) in reactions {
            let state = cx.id::<Action>(action).map(|id| cx.world().players.action(id)).unwrap_or_default();
            if (if is_press { state.pressed } else { state.released }) && is_last == (is_press == state.held) {
                reaction(this, cx);
            }
        }
    }
    this.tick(cx);
}

/// Does what [`run`] would for each schedule entry, from `at` on, that has only this component's `tick` to do. They
/// share a grant, until one has used it or left something else to see to. Gives the position of the next entry.
fn tick_run<T: Component>(
    cx: &mut Cx<'_>,
    id: ComponentId,
    from: (usize, usize),
    tick: impl Fn(&mut T, &mut Context<'_>),
) -> usize {
    let grant = open(cx, FiberOwner::Game, id);
    let (at, ticked) = tick_entries((cx.program, cx.natives, cx.native_code), cx.machine, cx.host, id, from, tick);
    let (fiber_owner, is_hosted) = (cx.host.fiber_owner, cx.program.types().components[id.index()].hosted);
    let result = ticked.and_then(|outbox| outbox.post(cx));
    close(cx, fiber_owner, id, grant, result.map_err(|it| if is_hosted { it.without_caller() } else { it }));
    at
}

/// The loop of [`tick_run`]. It takes the context in pieces and passes none of them on, so the compiler knows that a
/// handler which only moves its actor changes none, and keeps them in registers.
#[inline(never)]
fn tick_entries<T: Component>(
    (program, natives, native_code): (&Program, &Natives<GameHost>, Option<&Jit<GameHost>>),
    machine: &mut Machine,
    host: &mut GameHost,
    id: ComponentId,
    (schedule, mut at): (usize, usize),
    tick: impl Fn(&mut T, &mut Context<'_>),
) -> (usize, Result<Outbox, Fault>) {
    let (record, grant) = (&program.types().components[id.index()], (machine.fuel.0, *machine.allowance()));
    let mut cx = Cx { program, natives, native_code, machine, host };
    let context = Context::new(View::new(&mut cx, ActorId::NOBODY, Some(id)));
    let outbox = context.run_to_end(
        #[inline(always)]
        |context| {
            while let Some(entry) = context.cx.host.world.ticking(schedule, at, id) {
                let View { cx: Cx { machine, host, .. }, me, my_row, .. } = &mut context.view;
                *me = entry.id;
                *my_row = Some(entry.row);
                host.fiber_owner = entry.fiber_owner();
                at += 1;
                let ticked =
                    read(program, machine, host.world.entry_fields(entry, T::SLOTS).slots).and_then(|mut this: T| {
                        tick(&mut this, context);
                        let Cx { machine, host, .. } = &mut context.view.cx;
                        write_slots(program, machine, record, host.world.entry_fields(entry, T::SLOTS), &this)
                    });
                let Cx { machine, host, .. } = &mut context.view.cx;
                let has_spent = (machine.fuel.0, *machine.allowance()) != grant
                    || host.ledger.is_overdrawn
                    || host.ui.last_player.is_some();
                if ticked.is_err() || has_spent || context.has_news() {
                    return ticked;
                }
            }
            Ok(())
        },
    );
    (at, outbox)
}

/// Reads a record from its slots, and pays the fuel for that.
#[inline]
fn read<T: Record>(program: &Program, machine: &mut Machine, slots: &[u64]) -> Result<T, Fault> {
    let mut source = Source::new(program, &machine.memory.heap, machine.fuel);
    let value = T::read_fields(slots, &mut source);
    machine.fuel = source.fuel;
    value.map_err(in_record::<T>)
}

#[inline]
fn read_own<T: Record>(cx: &mut Cx<'_>, row: Row, id: ComponentId) -> Result<T, Fault> {
    read(cx.program, cx.machine, cx.host.world.fields(row, id).unwrap_or_default())
}

#[cold]
pub(crate) fn in_record<T: Record>(fault: Fault) -> Fault {
    fault.within(T::NAME)
}

/// Sets all the fields of a component that an actor has or, on a fault, none.
#[inline]
pub(crate) fn write<T: Record>(cx: &mut Cx<'_>, row: Row, id: ComponentId, value: &T) -> Result<(), Fault> {
    let Some(own) = cx.host.world.fields_mut(row, id) else { return Ok(()) };
    write_slots(cx.program, cx.machine, &cx.program.types().components[id.index()], own, value)
}

#[inline(always)]
fn write_slots<T: Record>(
    program: &Program,
    machine: &mut Machine,
    record: &runewheel_vm::RecordType,
    mut own: FieldsMut<'_>,
    value: &T,
) -> Result<(), Fault> {
    let mut few = [0; 32];
    let mut many = Vec::new();
    let slots = few.get_mut(..T::SLOTS).unwrap_or_else(|| {
        many.resize(T::SLOTS, 0);
        &mut many
    });
    slots.copy_from_slice(&own.slots[..T::SLOTS]);
    let mut sink = Sink { program, heap: &mut machine.memory.heap };
    value.write_fields(|at| record.fields[at].ty, slots, &mut sink).map_err(in_record::<T>)?;
    own.update(slots);
    Ok(())
}

/// Runs a handler on a copy of its component, and then writes that back and delivers what it has sent.
#[inline]
fn run<T: Component>(
    cx: &mut Cx<'_>,
    row: Row,
    id: ComponentId,
    handler: impl FnOnce(&mut T, &mut Context<'_>),
) -> Result<(), Fault> {
    let mut this = read_own(cx, row, id)?;
    let me = cx.host.world[row].id;
    let mut context = Context::new(View::new(cx, me, Some(id)));
    context.view.my_row = Some(row);
    handler(&mut this, &mut context);
    let written = write(&mut context.view.cx, row, id, &this);
    context.finish(written)
}
