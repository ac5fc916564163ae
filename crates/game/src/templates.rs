//! Breeds as slots that are ready to be copied, so that spawning costs the same however deep the family tree is.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;
use runewheel_content::{Breed, Defaults};
use runewheel_vm::{ComponentId, Fault, Field, Heap, Severity, Span, TypeId, Types, Value};
use runewheel_world::{BreedId, Row};
use smallvec::SmallVec;

use crate::budget::Resource;
use crate::handlers::Cx;

/// What spawning costs for the actor and for each component, besides the fuel for their slots.
const FUEL_PER_PART: usize = 16;
/// What a component counts as allocating, besides its slots.
pub(crate) const BYTES_PER_PART: usize = 16;

/// The first values of one component. All that they refer to is frozen.
pub(crate) struct Template {
    pub(crate) component: ComponentId,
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
            if !field.constant && !types.is_key(field.ty) && *value != Value::Optional(None) {
                template.copies.push((start..slots.len(), field.ty, value.clone()));
            }
        }
        Ok(template)
    }

    /// Whether it gives one of its component's fields a value.
    pub(crate) fn has_value(&self, types: &Types, field: &Field) -> bool {
        self.unset.iter().all(|&at| types.components[self.component.index()].fields[at].name != field.name)
    }

    /// Appends to `out` an actor's own copy of the field that has these slots.
    pub(crate) fn copy_field(
        &self,
        at: Range<usize>,
        types: &Types,
        heap: &mut Heap,
        out: &mut Vec<u64>,
    ) -> Result<(), Fault> {
        match self.copies.iter().find(|(slots, ..)| *slots == at) {
            Some((_, ty, value)) => heap.write(types, *ty, value, out),
            None => {
                out.extend(&self.fields[at]);
                Ok(())
            }
        }
    }
}

impl Templates {
    /// If the heap's allowance runs out, the error is the place of the breed at hand.
    pub(crate) fn new(
        types: &Types,
        defaults: &Defaults,
        breeds: &[Breed],
        heap: &mut Heap,
    ) -> Result<Self, Option<Span>> {
        let mut templates = Self::default();
        for (id, defaults) in defaults.components.iter().enumerate() {
            templates.all.push(Template::new(ComponentId::at(id), defaults, types, heap).map_err(|_| None)?);
        }
        for breed in breeds {
            let start = templates.all.len() as u32;
            for component in &breed.components {
                templates
                    .all
                    .push(Template::new(component.id, &component.fields, types, heap).map_err(|_| breed.span)?);
            }
            templates.breeds.push(start..templates.all.len() as u32);
        }
        Ok(templates)
    }

    /// A component's defaults, and their id.
    pub(crate) fn defaults(&self, component: ComponentId) -> Option<(u32, &Template)> {
        Some((component.0, self.all.get(component.index())?))
    }

    /// A breed's components in their order, each with its id.
    pub(crate) fn of(&self, breed: BreedId) -> impl Iterator<Item = (u32, &Template)> + Clone {
        self.breeds.get(breed.index()).cloned().unwrap_or_default().map(|id| (id, &self[id]))
    }

    /// A breed's component, if it has that with a value for every field.
    pub(crate) fn readable(&self, breed: BreedId, component: ComponentId) -> Option<&Template> {
        let mut templates = self.of(breed).map(|(_, template)| template);
        templates.find(|template| template.component == component && template.unset.is_empty())
    }

    /// Every value that can refer to the heap, with a name such as `troll.Loot.drops`.
    pub(crate) fn values<'a>(
        &'a self,
        types: &'a Types,
        breeds: &'a [Breed],
    ) -> impl Iterator<Item = (String, TypeId, &'a [u64])> {
        let defaults = self.all[..types.components.len()].iter().map(|template| ("", template));
        let inherited =
            (0..).zip(breeds).flat_map(|(id, breed)| self.of(BreedId(id)).map(|(_, it)| (&*breed.name, it)));
        defaults.chain(inherited).flat_map(move |(breed, template)| {
            let record = &types.components[template.component.index()];
            let own = types.fields(record, false).map(|(field, at)| (field, &template.fields[at]));
            let shared = types.fields(record, true).map(|(field, at)| (field, &template.constants[at]));
            let fields = own.chain(shared).filter(|(field, _)| types.holds_references(field.ty));
            fields.map(move |(field, slots)| (format!("{breed}.{}.{}", record.name, field.name), field.ty, slots))
        })
    }
}

/// The fields for one actor. This is all that can fail, so a fault never leaves half an actor behind.
fn copy(cx: &mut Cx<'_>, template: &Template, out: &mut SmallVec<[u64; 32]>) -> Result<(), Fault> {
    let start = out.len();
    let before = cx.machine.memory.heap.size();
    cx.machine.memory.heap.spend(size_of_val(&template.fields[..]) + BYTES_PER_PART)?;
    out.extend_from_slice(&template.fields);
    for (at, ty, value) in &template.copies {
        let mut slots = Vec::new();
        cx.machine.memory.heap.write(cx.program.types(), *ty, value, &mut slots)?;
        out[start..][at.clone()].copy_from_slice(&slots);
    }
    cx.machine.fuel.burn(FUEL_PER_PART + template.fields.len() + (cx.machine.memory.heap.size() - before) / 4)
}

/// Gives an actor a component that it does not have.
pub(crate) fn add(cx: &mut Cx<'_>, row: Row, id: u32, template: &Template) -> Result<(), Fault> {
    let mut fields = SmallVec::new();
    copy(cx, template, &mut fields).map(|()| cx.host.world.add(row, template.component, id, true, &fields))
}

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
    let parts = cartridge.templates.of(id);
    cx.host.spend(Resource::Spawns, 1)?;
    cx.machine.fuel.burn(FUEL_PER_PART)?;
    parts.clone().try_for_each(|(_, template)| copy(cx, template, &mut fields))?;

    let row = cx.host.world.spawn(id, group, pos);
    let mut rest = &fields[..];
    for (id, template) in parts {
        let (own, others) = rest.split_at(template.fields.len());
        cx.host.world.add(row, template.component, id, false, own);
        rest = others;
    }
    Ok(row)
}
