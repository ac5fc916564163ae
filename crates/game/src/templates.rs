//! Breeds as slots that are ready to be copied, so that spawning costs the same however deep the family tree is.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;
use runewheel_vm::{ComponentId, Fault, Heap, Tracer, TypeId, Types, Value};
use runewheel_world::{BreedId, Phase, Row};
use smallvec::SmallVec;

use crate::Cartridge;
use crate::budget::Resource;
use crate::handlers::{Cx, allocate};

/// What spawning costs for the actor and for each component, besides the fuel for their slots.
const FUEL_PER_PART: usize = 16;

/// The first values of one component. All that they refer to is frozen.
pub(crate) struct Template {
    component: ComponentId,
    pub(crate) fields: Vec<u64>,
    pub(crate) constants: Vec<u64>,
    /// The fields that can be changed inside, of which each actor needs its own.
    copies: Vec<(Range<usize>, TypeId, Value)>,
    /// The positions of the fields that have no value.
    pub(crate) unset: Vec<usize>,
}

/// First each component's defaults, by [`ComponentId`], and then the components of each breed in turn.
#[derive(Default)]
pub(crate) struct Templates {
    all: Vec<Template>,
    breeds: Vec<Range<u32>>,
}

impl std::ops::Index<u32> for Templates {
    type Output = Template;

    fn index(&self, id: u32) -> &Template {
        &self.all[id as usize]
    }
}

impl Template {
    fn new(component: ComponentId, values: &[Option<Value>], types: &Types, heap: &mut Heap) -> Result<Self, Fault> {
        let mut template = Self { component, fields: vec![], constants: vec![], copies: vec![], unset: vec![] };
        for (position, (field, value)) in types.components[component.index()].fields.iter().zip(values).enumerate() {
            let slots = if field.constant { &mut template.constants } else { &mut template.fields };
            let start = slots.len();
            let Some(value) = value else {
                slots.resize(start + types.width(field.ty), 0);
                template.unset.push(position);
                continue;
            };
            heap.write(types, field.ty, value, slots)?;
            heap.freeze(types, field.ty, &slots[start..]);
            // What could be a map's key has nothing in it that can change.
            if !field.constant && !types.is_key(field.ty) {
                template.copies.push((start..slots.len(), field.ty, value.clone()));
            }
        }
        Ok(template)
    }
}

impl Templates {
    pub(crate) fn new(cartridge: &Cartridge, heap: &mut Heap) -> Result<Self, Fault> {
        let (types, mut templates) = (cartridge.program.types(), Self::default());
        for (id, defaults) in cartridge.defaults.components.iter().enumerate() {
            templates.all.push(Template::new(ComponentId::at(id), defaults, types, heap)?);
        }
        for breed in &cartridge.breeds {
            let start = templates.all.len() as u32;
            for component in &breed.components {
                templates.all.push(Template::new(component.id, &component.fields, types, heap)?);
            }
            templates.breeds.push(start..templates.all.len() as u32);
        }
        Ok(templates)
    }

    /// A component's defaults, and their id.
    pub(crate) fn defaults(&self, component: ComponentId) -> Option<(u32, &Template)> {
        Some((component.0, self.all.get(component.index())?))
    }

    /// A breed's component, if it has that with a value for every field.
    pub(crate) fn readable(&self, breed: BreedId, component: ComponentId) -> Option<&Template> {
        let mut templates = self.breeds.get(breed.index())?.clone().map(|id| &self[id]);
        templates.find(|template| template.component == component && template.unset.is_empty())
    }

    pub(crate) fn trace(&self, types: &Types, tracer: &mut Tracer<'_>) {
        for template in &self.all {
            for (slots, constant) in [(&template.fields, false), (&template.constants, true)] {
                let fields = types.fields(&types.components[template.component.index()], constant);
                fields.for_each(|(field, at)| tracer.value(field.ty, &slots[at]));
            }
        }
    }
}

/// The fields for one actor. This is all that can fail, so a fault never leaves half an actor behind.
fn copy(cx: &mut Cx<'_>, template: &Template, out: &mut SmallVec<[u64; 32]>) -> Result<(), Fault> {
    let (start, before) = (out.len(), cx.machine.memory.heap.size());
    allocate(cx, size_of_val(&template.fields[..]) + FUEL_PER_PART)?;
    out.extend_from_slice(&template.fields);
    for (at, ty, value) in &template.copies {
        let mut slots = Vec::new();
        cx.machine.memory.heap.write(cx.program.types(), *ty, value, &mut slots)?;
        out[start..][at.clone()].copy_from_slice(&slots);
    }
    cx.machine.fuel.burn(FUEL_PER_PART + template.fields.len() + (cx.machine.memory.heap.size() - before) / 4)
}

fn install(cx: &mut Cx<'_>, row: Row, id: u32, template: &Template, fields: &[u64]) {
    let world = &mut cx.host.world;
    world.add(row, template.component, id, fields);
    if cx.host.banned.contains(&template.component) {
        world.set_phase(row, world[row].parts().len() - 1, Phase::Off);
    }
}

/// Gives an actor a component that it does not have.
pub(crate) fn add(cx: &mut Cx<'_>, row: Row, id: u32, template: &Template) -> Result<(), Fault> {
    let mut fields = SmallVec::new();
    copy(cx, template, &mut fields).map(|()| install(cx, row, id, template, &fields))
}

/// Adds an actor of a breed to the world.
pub(crate) fn spawn(cx: &mut Cx<'_>, id: BreedId, pos: DVec2) -> Result<Row, Fault> {
    let breed = cx.host.breed(id)?;
    if breed.is_abstract {
        return Err(Fault::new(format_args!("`{}` is abstract, so it cannot be spawned", breed.name)));
    } else if cx.host.world.population() as u64 >= cx.host.limits.actors {
        return Err(Fault::new(format_args!(
            "there cannot be more than {} actors (limits.actors)",
            cx.host.limits.actors
        )));
    }
    let (group, templates, mut fields) = (breed.group, Rc::clone(&cx.host.templates), SmallVec::new());
    let parts = templates.breeds[id.index()].clone().map(|id| (id, &templates[id]));
    cx.host.spend(Resource::Spawns, 1)?;
    cx.machine.fuel.burn(FUEL_PER_PART)?;
    parts.clone().try_for_each(|(_, template)| copy(cx, template, &mut fields))?;

    let (row, mut rest) = (cx.host.world.spawn(id, group, pos), &fields[..]);
    for (id, template) in parts {
        let (own, others) = rest.split_at(template.fields.len());
        install(cx, row, id, template, own);
        rest = others;
    }
    Ok(row)
}
