//! Making actors, and giving them components, by copying templates.

use std::rc::Rc;

use glam::DVec2;
use runewheel_vm::{ComponentId, Fault, Severity};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{BreedId, Row};
use smallvec::SmallVec;

use super::{Cx, Resource};
use crate::cartridge::Template;

/// What spawning costs for the actor and for each component, besides the fuel for their slots.
const FUEL_PER_INSTANCE: usize = 16;

/// What a component counts as allocating, besides its slots.
pub(crate) const BYTES_PER_INSTANCE: usize = 16;

/// Adds an actor of a breed to the world.
pub(crate) fn spawn(cx: &mut Cx<'_>, id: BreedId, pos: DVec2) -> Result<Row, Fault> {
    let breed = cx.host.breed(id)?;
    if breed.is_abstract {
        return Err(Fault::new(format_args!("`{}` is abstract, so it cannot be spawned", breed.name)));
    } else if cx.host.world.population() as u64 >= cx.host.limits.actors {
        let problem = format_args!("there cannot be more than {} actors (limits.actors)", cx.host.limits.actors);
        return Err(Fault::of(Severity::Limit, problem));
    }
    let group = breed.group;
    let cartridge = Rc::clone(&cx.host.cartridge);
    let mut fields = SmallVec::new();
    let instances = cartridge.templates.of(id);
    cx.host.spend(Resource::Spawns, 1)?;
    cx.machine.fuel.burn(FUEL_PER_INSTANCE)?;
    instances.clone().try_for_each(|(_, template)| copy(cx, template, &mut fields))?;

    let row = cx.host.world.spawn(id, group, pos);
    let mut rest = &fields[..];
    for (id, template) in instances {
        let (own, others) = rest.split_at(template.fields.len());
        cx.host.world.add(row, template.component, id, false, own);
        rest = others;
    }
    Ok(row)
}

/// Sees to it that an actor has a component, and keeps it. The caller goes on to set the fields that `is_given`.
pub(crate) fn give_component(
    cx: &mut Cx<'_>,
    row: Row,
    component: ComponentId,
    is_given: impl Fn(usize) -> bool,
) -> Result<(), Fault> {
    if let Some(instance) = cx.host.world.at(row).find(component) {
        cx.host.world.set_leaving(row, instance, false);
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
        let mut fields = SmallVec::new();
        copy(cx, template, &mut fields).map(|()| cx.host.world.add(row, component, id, true, &fields))
    }
}

/// Copies a template's fields for one actor. This is all that can fail, so a fault never leaves half an actor behind.
fn copy(cx: &mut Cx<'_>, template: &Template, out: &mut SmallVec<[u64; 64]>) -> Result<(), Fault> {
    let start = out.len();
    let before = cx.machine.memory.heap.size();
    cx.machine.memory.heap.spend(size_of_val(&template.fields[..]) + BYTES_PER_INSTANCE)?;
    out.extend_from_slice(&template.fields);
    for (at, ty, value) in &template.copies {
        let mut slots = Vec::new();
        cx.machine.memory.heap.write(cx.program.types(), *ty, value, &mut slots)?;
        out[start..][at.clone()].copy_from_slice(&slots);
    }
    cx.machine.fuel.burn(FUEL_PER_INSTANCE + template.fields.len() + (cx.machine.memory.heap.size() - before) / 4)
}
