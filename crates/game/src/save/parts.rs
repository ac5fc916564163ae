//! Saved actors as actors of today's breeds. Each has its breed's components, in that order, less those that it had
//! lost, and then those that it was given.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;
use runewheel_vm::{ComponentId, FieldSource, Heap, ImageReader, Loss, Revived, TypeId};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{BreedId, Keeper, Row, World};

use super::{Save, SavedActor, SavedPart, SavedTask};
use crate::Cartridge;
use crate::templates::{BYTES_PER_PART, Template};

const MISSING: Loss = Loss::Invalid("it refers to something it lacks");

/// What one of the save's types of component is now.
struct Counterpart {
    id: ComponentId,
    /// Of its saved fields.
    width: usize,
    /// For each of its own fields.
    sources: Vec<Option<FieldSource>>,
}

/// A field that still had its breed's value when it was saved.
pub(super) struct Inherited {
    row: Row,
    template: u32,
    ty: TypeId,
    at: Range<usize>,
}

pub(super) struct Builder<'a> {
    pub(super) reader: ImageReader<'a>,
    cartridge: &'a Cartridge,
    save: &'a Save,
    world: &'a mut World,
    /// By the save's [`ComponentId`]. The inner `None` is for one that is gone.
    counterparts: Vec<Option<Option<Rc<Counterpart>>>>,
    /// By the save's breeds.
    given: BTreeMap<u32, BTreeSet<ComponentId>>,
    inherited: Vec<Inherited>,
    fields: Vec<u64>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(cartridge: &'a Cartridge, save: &'a Save, reader: ImageReader<'a>, world: &'a mut World) -> Self {
        let counterparts = vec![None; reader.saved.components.len()];
        Self {
            reader,
            cartridge,
            save,
            world,
            counterparts,
            given: BTreeMap::new(),
            inherited: Vec::new(),
            fields: Vec::new(),
        }
    }

    fn counterpart(&mut self, saved: ComponentId) -> Result<Option<Rc<Counterpart>>, Loss> {
        let reader = &mut self.reader;
        let records = &self.cartridge.program.types().components;
        let find = || {
            let types = Rc::clone(&reader.saved);
            let saved = &types.components[saved.index()];
            let id = records.iter().position(|record| record.name == saved.name && record.hosted == saved.hosted)?;
            let width = types.fields(saved, false).map(|(_, at)| at.len()).sum();
            Some(Rc::new(Counterpart { id: ComponentId::at(id), width, sources: reader.sources(saved, &records[id]) }))
        };
        Ok(self.counterparts.get_mut(saved.index()).ok_or(MISSING)?.get_or_insert_with(find).clone())
    }

    /// Adds the next actor. `breeds` has today's id of each of the save's.
    pub(super) fn actor(&mut self, saved: &SavedActor, breeds: &[BreedId]) -> Result<(), Loss> {
        let cartridge = self.cartridge;
        let &breed = breeds.get(saved.breed as usize).ok_or(MISSING)?;
        let row = self.world.spawn(breed, cartridge.breeds.get(breed.index()).ok_or(MISSING)?.group, DVec2::ZERO);
        self.world.reinstate(row, saved.life, saved.attachment).map_err(Loss::Invalid)?;
        let body = self.counterpart(ACTOR)?.filter(|body| body.id == ACTOR).ok_or(MISSING)?;
        self.convert(&cartridge.templates[ACTOR.0], Some((&saved.body, &body)))?;
        self.world.fields_mut(row, ACTOR).ok_or(MISSING)?.copy_from_slice(&self.fields);

        let mut parts = smallvec::SmallVec::<[_; 8]>::new();
        for part in &saved.parts {
            match self.counterpart(part.component)? {
                Some(counterpart) => parts.push((part, counterpart)),
                None => {
                    let name = &self.reader.saved.components[part.component.index()].name;
                    self.reader.warnings.insert(format!("the component {name} is gone, so actors lose it"));
                }
            }
        }
        for (id, template) in cartridge.templates.of(breed) {
            match parts.iter().find(|(_, counterpart)| counterpart.id == template.component) {
                Some((part, _)) if part.is_added => {}
                Some((part, counterpart)) => self.part(row, id, Some((part, counterpart)))?,
                None if self.was_given(saved, template.component)? => {}
                None => self.part(row, id, None)?,
            }
        }
        for (part, counterpart) in parts.iter().filter(|(part, _)| part.is_added) {
            if self.world.fields(row, counterpart.id).is_some() {
                return Err(Loss::Invalid("an actor has a component twice"));
            }
            self.part(row, counterpart.id.0, Some((part, counterpart)))?;
        }
        Ok(())
    }

    /// Whether an actor's breed had a component when it was saved.
    fn was_given(&mut self, actor: &SavedActor, component: ComponentId) -> Result<bool, Loss> {
        if !self.given.contains_key(&actor.breed) {
            let saved = self.save.breeds[actor.breed as usize].components.iter();
            let given = saved.filter_map(|&saved| self.counterpart(saved).transpose()).map(|it| it.map(|it| it.id));
            let given = given.collect::<Result<_, _>>()?;
            self.given.insert(actor.breed, given);
        }
        Ok(self.given[&actor.breed].contains(&component))
    }

    /// Gives an actor a component: a saved one, or a new one.
    fn part(&mut self, row: Row, id: u32, saved: Option<(&SavedPart, &Counterpart)>) -> Result<(), Loss> {
        let cartridge = self.cartridge;
        let template = &self.cartridge.templates[id];
        let types = cartridge.program.types();
        let record = &cartridge.program.types().components[template.component.index()];
        if let Some(field) = template.unset.iter().map(|&at| &record.fields[at]).find(|field| field.constant) {
            return Err(Loss::Refused(format!(
                "it has no value for `{}.{}`; give that a default",
                record.name, field.name
            )));
        }
        self.convert(template, saved.map(|(part, counterpart)| (&part.fields[..], counterpart)))?;
        self.reader.heap.spend(size_of_val(&self.fields[..]) + BYTES_PER_PART)?;
        self.world.add(row, template.component, id, saved.is_some_and(|(part, _)| part.is_added), &self.fields);
        let Some((part, counterpart)) = saved else { return Ok(()) };

        let position = self.world.at(row).parts().len() - 1;
        self.world.set_phase(row, position, part.phase);
        self.world.set_leaving(row, position, part.is_leaving);
        if part.is_off && cartridge.is_unmended(template.component, self.save.digests) {
            self.world.switch_off(row, position);
        }
        if self.save.digests.all != cartridge.digests.all {
            for ((field, at), source) in types.fields(record, false).zip(&counterpart.sources) {
                let is_own = source.as_ref().is_none_or(|source| part.changed.contains(&(source.position as u8)));
                if !is_own && template.has_value(types, field) {
                    self.inherited.push(Inherited { row, template: id, ty: field.ty, at });
                }
            }
        }
        requeue(&mut self.reader, self.world, Keeper::Part(row, position), &part.tasks)
    }

    /// Makes `self.fields` a component's: each field has its saved value if that fits, and otherwise the template's.
    fn convert(&mut self, template: &Template, saved: Option<(&[u64], &Counterpart)>) -> Result<(), Loss> {
        let types = self.cartridge.program.types();
        let reader = &mut self.reader;
        let out = &mut self.fields;
        let record = &types.components[template.component.index()];
        if saved.is_some_and(|(slots, counterpart)| slots.len() != counterpart.width) {
            return Err(Loss::Invalid("a component has the wrong size"));
        }
        out.clear();
        for (position, (field, at)) in types.fields(record, false).enumerate() {
            let name = || format!("{}.{}", record.name, field.name);
            if let Some((slots, counterpart)) = saved
                && let Some(FieldSource { ty, slots: from, .. }) = counterpart.sources[position].clone()
                && reader.try_value(ty, &slots[from], field.ty, out, || format!("`{}` starts afresh", name()))?
            {
                continue;
            } else if template.has_value(types, field) {
                template.copy_field(at, types, reader.heap, out)?;
            } else {
                reader.stand_in(field.ty, out, &name())?;
            }
        }
        Ok(())
    }

    /// Adds what belongs to no actor, and gives the warnings and the fields that are to follow their breeds.
    pub(super) fn finish(mut self) -> Result<(Vec<String>, Vec<Inherited>), Loss> {
        self.world.check_owners().map_err(Loss::Invalid)?;
        requeue(&mut self.reader, self.world, Keeper::Game, &self.save.tasks)?;
        self.world.blanks = std::mem::take(&mut self.reader.blanks);
        Ok((self.reader.finish()?, self.inherited))
    }
}

/// Gives a keeper its saved fibers. One that must start again does so in the next tick.
pub(super) fn requeue(
    reader: &mut ImageReader<'_>,
    world: &mut World,
    keeper: Keeper,
    tasks: &[SavedTask],
) -> Result<(), Loss> {
    for task in tasks {
        let (fiber, due) = match reader.fiber(&task.calls)? {
            Revived::Waiting(fiber) => (fiber, task.due),
            Revived::Restarted(fiber) => (fiber, world.tick() + 1),
            Revived::Ended => continue,
        };
        reader.heap.spend(fiber.size())?;
        world.requeue(keeper, fiber, due, task.fork).map_err(Loss::Invalid)?;
    }
    Ok(())
}

/// Gives each field its breed's value, if that has changed. Otherwise it keeps its own copy, which others may share.
pub(super) fn follow_breeds(
    cartridge: &Cartridge,
    fields: Vec<Inherited>,
    heap: &mut Heap,
    world: &mut World,
) -> Result<(), Loss> {
    let types = cartridge.program.types();
    let mut value = Vec::new();
    for Inherited { row, template, ty, at } in fields {
        let template = &cartridge.templates[template];
        let own = &mut world.fields_mut(row, template.component).ok_or(MISSING)?[at.clone()];
        if !heap.equal(types, ty, own, &template.fields[at.clone()]) {
            value.clear();
            template.copy_field(at, types, heap, &mut value)?;
            own.copy_from_slice(&value);
        }
    }
    Ok(())
}
