//! Breeds as slots that are ready to be copied, so that spawning costs the same however deep the family tree is.

use std::ops::Range;

use runewheel_content::{Breed, Defaults};
use runewheel_vm::{ComponentId, Fault, Field, Heap, Span, TypeId, Types, Value};
use runewheel_world::BreedId;

/// The first values of one component. All that they refer to is frozen.
pub(crate) struct Template {
    pub(crate) component: ComponentId,
    pub(crate) fields: Vec<u64>,
    pub(crate) constants: Vec<u64>,
    /// The fields that can be changed inside, of which each actor needs its own.
    pub(crate) copies: Vec<(Range<usize>, TypeId, Value)>,
    /// The positions of the fields that have no value.
    pub(crate) unset: Vec<usize>,
}

/// All templates: first each component's defaults, by [`ComponentId`], and then the components of each breed in turn.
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

    /// Whether the template gives one of its component's fields a value.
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
    /// Makes all templates. If the heap's allowance runs out, the error is the place of the breed at hand.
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
