//! Finding, adding and removing components. Rust names one by its type, and a script by a settings argument.

use runewheel_vm::{
    Call, ComponentId, Effect, Fault, Fuel, Host, Program, Scalar, Source, Type, TypeId, TypePattern, Variable,
};
use runewheel_world::builtin::{ACTOR, alternatives};
use runewheel_world::{ActorId, BreedId, Life, Row};

use crate::bind::{Actor, AsName, Breed, Component, Context, Registry, View, in_record, with_context, write};
use crate::sim::{Cx, give_component};

impl View<'_> {
    /// A copy of an actor's component of this type. `None` if it has none, or has been released.
    #[inline]
    #[track_caller]
    pub fn get<T: Component>(&self, actor: Actor) -> Option<T> {
        let id = self.free_component::<T>(actor)?;
        self.read(self.world().fields(self.world().row(actor.0)?, id)?)
    }

    /// The values that a breed's actors start with in their component of this type. `None` if they have none.
    #[track_caller]
    pub fn get_of_breed<T: Component>(&self, breed: impl AsName<Breed>) -> Option<T> {
        self.read(&self.cartridge().templates.readable(self.id(breed)?, self.component::<T>()?)?.fields)
    }

    #[inline]
    #[track_caller]
    fn read<T: Component>(&self, slots: &[u64]) -> Option<T> {
        let cx = &self.cx;
        let mut source = Source::new(cx.program, &cx.machine.memory.heap, Fuel(cx.host.grant().0));
        let value = T::read_fields(slots, &mut source).map_err(in_record::<T>);
        // That is enough for writing it back too.
        self.charge_fuel(self.built_in_fuel(20 + 2 * (T::SLOTS + cx.host.grant().0.abs_diff(source.fuel.0) as usize)));
        self.or_fault(value)
    }

    /// Whether an actor has a component of this type, and has not been released.
    #[track_caller]
    pub fn has<T: Component>(&self, actor: Actor) -> bool {
        self.component::<T>().is_some_and(|id| self.cx.host.fields(id, actor.to_slot()).is_some())
    }

    /// Every living, active actor that has a component of this type, in spawn order.
    #[track_caller]
    pub fn every<T: Component>(&self) -> Vec<Actor> {
        self.component::<T>().map_or(Vec::new(), |id| self.having(id))
    }

    fn having(&self, component: ComponentId) -> Vec<Actor> {
        let world = self.world();
        let mut rows = if component == ACTOR { world.rows().collect() } else { world.having(component) };
        rows.retain(|&row| world[row].life() != Life::Released);
        self.charge_fuel(self.built_in_fuel(rows.iter().map(|&row| 8 + self.presence_work(row)).sum()));
        rows.into_iter().filter(|&row| world.is_present(row)).map(|row| self.actor(row)).collect()
    }
}

impl Context<'_> {
    /// Changes an actor's component of this type, and gives the result of that. `None` if it has no such component.
    #[track_caller]
    pub fn edit<T: Component, R>(&mut self, actor: Actor, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        let row = self.row(actor)?;
        let mut value = self.get(actor)?;
        let id = self.component::<T>()?;
        let result = change(&mut value);
        self.attempt(|cx| write(cx, row, id, &value)).map(|()| result)
    }

    /// Gives an actor a component, which starts in the next tick. If it has one already, that gets these fields.
    #[track_caller]
    pub fn add<T: Component>(&mut self, actor: Actor, component: T) {
        if let (Some(row), Some(id)) = (self.row(actor), self.free_component::<T>(actor)) {
            self.attempt(|cx| {
                give_component(cx, row, id, |_| true)?;
                cx.host
                    .world
                    .fields_mut(row, id)
                    .into_iter()
                    .for_each(|mut it| (0..T::SLOTS).for_each(|at| it.mark(at)));
                write(cx, row, id, &component)
            });
        }
    }

    /// Takes an actor's component of this type away at the tick's end, if it has one.
    #[track_caller]
    pub fn remove<T: Component>(&mut self, actor: Actor) {
        if let Some(id) = self.component::<T>() {
            self.remove_by_id(actor, id);
        }
    }

    #[track_caller]
    fn remove_by_id(&mut self, actor: Actor, component: ComponentId) {
        if let Some(row) = self.row(actor)
            && let Some(instance) = self.world().at(row).find(component)
        {
            self.world_mut().set_leaving(row, instance, true);
        }
    }
}

/// A parameter that names a component and sets fields, as in `Health { points: 3 }`.
pub(super) const SETTINGS: TypePattern = TypePattern::Settings(Variable::T, true);

/// A parameter that only names a component, as in `Health`.
const COMPONENT: TypePattern = TypePattern::Settings(Variable::T, false);

/// The arguments that are settings: each one's component, its fields, and where their values start.
pub(super) fn settings<'a>(
    program: &'a Program,
    call: Call<'a>,
) -> impl Iterator<Item = (ComponentId, &'a [(u32, TypeId)], usize)> {
    let types = program.types();
    types.side_by_side(call.import.params.iter().copied()).filter_map(|(ty, slots)| match &types[ty] {
        Type::Settings(component, fields) => Some((*component, &fields[..], slots.start)),
        _ => None,
    })
}

/// The component that a call names.
fn named(cx: &Cx<'_>, call: Call<'_>) -> ComponentId {
    settings(cx.program, call).next().expect("its signature has one").0
}

/// Writes a call's settings to an actor that has those components.
pub(super) fn apply_settings(cx: &mut Cx<'_>, call: Call<'_>, row: Row) {
    let types = cx.program.types();
    for (component, given, mut offset) in settings(cx.program, call) {
        let record = &types.components[component.index()];
        for &(field, ty) in given {
            let value = smallvec::SmallVec::<[u64; 4]>::from_slice(cx.slots(call, offset..offset + types.width(ty)));
            let Some(mut fields) = cx.host.world.fields_mut(row, component) else { continue };
            for other in alternatives(record, field as usize).filter(|_| value.last() == Some(&1)) {
                let slots = types.slots(record, other);
                fields.set(slots.start, &[0; 4][..slots.len()]);
            }
            fields.set(types.slots(record, field as usize).start, &value);
            offset += value.len();
        }
    }
}

fn get(cx: &mut Cx<'_>, call: Call<'_>, owner: ActorId) -> Result<(), Fault> {
    let has = cx.host.fields(named(cx, call), owner.to_slot()).is_some();
    cx.give_optional(call, has.then_some(&[owner.to_slot()]))
}

/// The native `actor.add`. Its result is the actor's own id, which is already in its place.
fn add(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let row = cx.host.row(cx.get(call, 0))?;
    let (component, given, _) = settings(cx.program, call).next().expect("its signature has one");
    give_component(cx, row, component, |at| given.iter().any(|&(field, _)| field as usize == at))?;
    apply_settings(cx, call, row);
    cx.machine.fuel.burn(10 + 20 * given.len())
}

fn every(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let component = named(cx, call);
    // A reference to a component is its actor's id.
    let actors = with_context(cx, call, |cx| cx.having(component))?;
    cx.give_value(call, &actors)
}

fn remove(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let (actor, component) = (cx.get(call, 0), named(cx, call));
    with_context(cx, call, |cx| cx.remove_by_id(actor, component))
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Components");
    registry.generic("actor.get(component)", "The actor's component of this type. `none` if it has none, or has been released.",
        ([Actor::PATTERN, COMPONENT], TypePattern::T.optional(), Effect::Reads), |cx, call| get(cx, call, cx.get(call, 0)));
    registry.generic("actor.has(component)", "Whether the actor has a component of this type, and has not been released.",
        ([Actor::PATTERN, COMPONENT], bool::PATTERN, Effect::Reads),
        |cx, call| cx.give(call, &[cx.host.fields(named(cx, call), cx.slot(call, 0)).is_some().into()]));
    registry.generic("breed.get(component)", "The values that the breed's actors start with in this component, to be read.",
        ([BreedId::PATTERN, COMPONENT], TypePattern::T.optional(), Effect::Reads), |cx, call| get(cx, call, ActorId::of_breed(cx.get(call, 0))));
    registry.generic("every(component)", "This component of every living, active actor that has it, in spawn order.",
        ([COMPONENT], TypePattern::T.list(), Effect::Reads), every);
    registry.generic("actor.add(settings)", "Gives the actor a component, which starts in the next tick. If it has one already, even one that is being removed, sets those fields and keeps it.",
        ([Actor::PATTERN, SETTINGS], TypePattern::T, Effect::Changes), add);
    registry.generic("actor.remove(component)", "Takes the component away at the tick's end, if the actor has it.",
        ([Actor::PATTERN, COMPONENT], TypePattern::UNIT, Effect::Changes), remove);
}
