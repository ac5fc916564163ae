//! Finding, adding and removing components.

use std::rc::Rc;

use runewheel_vm::{Call, ComponentId, Effect, Fault, Host, Natives, Program, Scalar, Shape, Type, TypeId, Variable};
use runewheel_world::builtin::{ACTOR, alternatives};
use runewheel_world::{ActorId, BreedId, Row};

use super::UNIT;
use super::actors::give_present;
use crate::handlers::Cx;
use crate::stage::Stage;
use crate::templates;

/// `Health { points: 3 }`
pub(super) const SETTINGS: Shape = Shape::Settings(Variable::T, true);
/// `Health`
const COMPONENT: Shape = Shape::Settings(Variable::T, false);

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Components");
    let first = natives.signatures().len();
    let doc = "Its component of this type. `none` if it has none, or has been released.";
    natives.add_raw("actor.get(component)", doc, [ActorId::SHAPE, COMPONENT], Shape::T.optional(), |cx, call| {
        get(cx, call, cx.get(call, 0))
    });
    natives.add_raw(
        "actor.has(component)",
        "Whether `get` would give one.",
        [ActorId::SHAPE, COMPONENT],
        bool::SHAPE,
        |cx, call| cx.give(call, &[cx.host.fields(named(cx, call), cx.slot(call, 0)).is_some().into()]),
    );
    let doc = "The values that the breed's actors start with, to be read.";
    natives.add_raw("breed.get(component)", doc, [BreedId::SHAPE, COMPONENT], Shape::T.optional(), |cx, call| {
        get(cx, call, ActorId::of_breed(cx.get(call, 0)))
    });
    natives.add_raw(
        "every(component)",
        "That component of every living, active actor, in spawn order.",
        [COMPONENT],
        Shape::T.list(),
        |cx, call| {
            let (world, component) = (&cx.host.world, named(cx, call));
            give_present(cx, call, if component == ACTOR { world.rows().collect() } else { world.having(component) })
        },
    );
    natives.mark_from(first, Effect::Reads);

    let first = natives.signatures().len();
    let doc = "Gives it a component, which starts in the next tick. If it has one already, even one that is being removed, sets those fields and keeps it.";
    natives.add_raw("actor.add(settings)", doc, [ActorId::SHAPE, SETTINGS], Shape::T, add);
    natives.add_raw(
        "actor.remove(component)",
        "Takes the component away at the tick's end, if it has it.",
        [ActorId::SHAPE, COMPONENT],
        UNIT,
        |cx, call| {
            let row = cx.host.row(cx.get(call, 0))?;
            if let Some(part) = cx.host.world.at(row).find(named(cx, call)) {
                cx.host.world.set_leaving(row, part, true);
            }
            Ok(())
        },
    );
    natives.mark_from(first, Effect::Changes);
}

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

/// The result is the actor's own id, which is already in its place.
fn add(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let row = cx.host.row(cx.get(call, 0))?;
    let (component, given, _) = settings(cx.program, call).next().expect("its signature has one");
    give_component(cx, row, component, |at| given.iter().any(|&(field, _)| field as usize == at))?;
    apply_settings(cx, call, row);
    Ok(())
}

/// Sees to it that an actor has a component, and keeps it. The caller goes on to set the fields that `is_given`.
pub(crate) fn give_component(
    cx: &mut Cx<'_>,
    row: Row,
    component: ComponentId,
    is_given: impl Fn(usize) -> bool,
) -> Result<(), Fault> {
    if let Some(part) = cx.host.world.at(row).find(component) {
        cx.host.world.set_leaving(row, part, false);
        return Ok(());
    } else if component == ACTOR {
        return Ok(());
    }
    let cartridge = Rc::clone(&cx.host.cartridge);
    let records = &cx.program.types().components;
    let (id, template) =
        cartridge.templates.defaults(component).ok_or_else(|| Fault::new("the game has not started yet"))?;
    let record = &records[component.index()];
    let needs = &cartridge.handlers[component.index()].needs;
    if let Some(sibling) = needs.iter().find(|&&it| it != component && cx.host.world.fields(row, it).is_none()) {
        let sibling = &records[sibling.index()].name;
        Err(Fault::new(format_args!("{} needs {sibling}, which this actor does not have", record.name)))
    } else if let Some(&unset) = template.unset.iter().find(|&&at| !is_given(at)) {
        Err(Fault::new(format_args!(
            "`{}.{}` has no default, so it must be given",
            record.name, record.fields[unset].name
        )))
    } else {
        templates::add(cx, row, id, template)
    }
}
