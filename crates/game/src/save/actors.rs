//! Saved actors as actors of today's breeds. Each has its breed's components, in that order, less those that it had
//! lost, and then those that it was given.
//!
//! A field that is the actor's own keeps its value, and losing that is a harm. Any other follows the breed or the map.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use runewheel_vm::{
    Cause, Change, ComponentId, Edits, Harm, HeapReader, Kind, Loss, Op, Revived, Scalar, Subject, TypeId,
};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{
    ActorId, ActorState, Attachment, BreedId, ComponentStatus, FiberOwner, InstanceState, Life, Row, World,
};
use smallvec::SmallVec;

use super::Save;
use super::migrations::Due;
use super::objects::Placed;
use crate::Cartridge;
use crate::cartridge::Changes;
use crate::sim::{BYTES_PER_INSTANCE, Handler, Lifecycle};
use crate::wire::{SavedActor, SavedComponent, SavedLife, SavedStatus, SavedTask};

pub(super) const MISSING: Loss = Loss::Invalid("it refers to something it lacks");

/// What one of the save's types of component is now.
struct Counterpart {
    name: String,
    is_hosted: bool,
    /// The component's id now, with whether it is a replacement.
    id: Result<(ComponentId, bool), Loss>,
    /// The number of slots of the component's saved fields.
    width: usize,
    fields: Vec<SavedField>,
}

struct SavedField {
    subject: Subject,
    ty: TypeId,
    slots: Range<usize>,
    /// The field's component now, and its position among that one's own fields.
    target: Result<(ComponentId, usize), Loss>,
    /// Whether a migration reads the field.
    is_taken: bool,
}

/// An own field of one of the game's components.
struct Field {
    subject: Subject,
    ty: TypeId,
    slots: Range<usize>,
    /// Whether the field's value can be changed inside, so that what else refers to it must go on doing so.
    is_shareable: bool,
}

/// A component of the actor at hand.
struct NewComponent<'a> {
    component: ComponentId,
    template: u32,
    /// The saved component, with whether it is of a type which this one replaces.
    saved: Option<(&'a SavedComponent, bool)>,
    slots: SmallVec<[u64; 16]>,
    /// The state of each field.
    states: SmallVec<[State; 16]>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Empty,
    Inherited,
    Own,
}

/// A saved value that is only kept if it fits, which is tried when all others have been read.
struct Deferred<'a> {
    row: Row,
    template: u32,
    field: usize,
    saved: (TypeId, &'a [u64]),
    is_own: bool,
    /// Whether a map gives the field a value, which it is compared with later.
    is_given: bool,
}

pub(super) struct Builder<'a, 'b> {
    pub(super) reader: &'b mut HeapReader<'a>,
    pub(super) world: &'b mut World,
    changes: &'a Changes<'a>,
    save: &'a Save,
    due: &'b Due,
    /// Whether the save's actors only stand for those that saves could hold.
    is_audit: bool,
    /// Each component's own fields, by the game's [`ComponentId`].
    fields: Rc<[Vec<Field>]>,
    /// What each saved component is now, by the save's [`ComponentId`].
    counterparts: Vec<Option<Rc<Counterpart>>>,
    /// The components that each of the save's breeds gave its actors.
    given: HashMap<u32, HashSet<ComponentId>>,
    deferred: Vec<Deferred<'a>>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub(super) fn new(
        (save, changes, due): (&'a Save, &'a Changes<'a>, &'b Due),
        reader: &'b mut HeapReader<'a>,
        world: &'b mut World,
        is_audit: bool,
    ) -> Self {
        let types = changes.cartridge.program.types();
        let fields = types.components.iter().map(|record| {
            let field = |(it, slots): (&runewheel_vm::Field, _)| Field {
                subject: Kind::Field.inside(&record.name, &it.name),
                ty: it.ty,
                slots,
                is_shareable: !types.is_key(it.ty),
            };
            types.fields(record, false).map(field).collect()
        });
        let (fields, counterparts) = (fields.collect(), vec![None; reader.saved.components.len()]);
        Self {
            reader,
            world,
            changes,
            save,
            due,
            is_audit,
            fields,
            counterparts,
            given: [].into(),
            deferred: Vec::new(),
        }
    }

    fn counterpart(&mut self, saved: ComponentId) -> Result<Rc<Counterpart>, Loss> {
        if let Some(known) = self.counterparts.get(saved.index()).ok_or(MISSING)? {
            return Ok(Rc::clone(known));
        }
        let (types, records) = (&self.reader.saved, &self.changes.cartridge.program.types().components);
        let record = &types.components[saved.index()];
        // A script's component may have the name of one of the engine's.
        let position = |name: &str| records.iter().position(|it| it.name == name && it.hosted == record.hosted);
        let id = self.changes.find(&Kind::Component.named(&record.name), &|name| position(name).is_some());
        let id = id.map(|it| (ComponentId::at(position(&it.path).unwrap_or_default()), it.is_replacement));
        let place = |path: &str| {
            let component = position(path.split_once('.')?.0)?;
            Some((ComponentId::at(component), self.fields[component].iter().position(|it| it.subject.path == path)?))
        };
        let field = |(field, slots): (&runewheel_vm::Field, _)| {
            let subject = Kind::Field.inside(&record.name, &field.name);
            let target = self.changes.find(&subject, &|path| place(path).is_some());
            let target = target.and_then(|found| place(&found.path).ok_or(MISSING));
            SavedField { is_taken: self.due.taken.contains(&subject), subject, ty: field.ty, slots, target }
        };
        let fields = Vec::from_iter(types.fields(record, false).map(field));
        let width = fields.last().map_or(0, |last| last.slots.end);
        let counterpart = Counterpart { name: record.name.clone(), is_hosted: record.hosted, id, width, fields };
        Ok(Rc::clone(self.counterparts[saved.index()].insert(Rc::new(counterpart))))
    }

    /// Adds the next actor, with whether its breed is a replacement. `has_owner` tells whether an owner is still there.
    pub(super) fn actor(
        &mut self,
        saved: &'a SavedActor,
        (breed, is_replacement): (BreedId, bool),
        has_owner: impl Fn(u64) -> bool,
        placed: Option<&Placed<'_>>,
    ) -> Result<(), Loss> {
        let life = match saved.life {
            SavedLife::Alive => Life::Alive,
            SavedLife::Destroyed => Life::Destroyed,
            SavedLife::Unloaded => Life::Unloaded,
        };
        let attachment = saved.attachment.filter(|&(owner, _)| has_owner(owner));
        let attachment = attachment.map(|(owner, anchor)| Attachment { owner: ActorId::from_slot(owner), anchor });
        let group = self.changes.cartridge.breeds.get(breed.index()).ok_or(MISSING)?.group;
        let actor_state = ActorState { id: ActorId::from_slot(saved.id), breed, life, attachment };
        let row = self.world.restore_actor(actor_state, group).map_err(Loss::Invalid)?;
        self.body(row, &saved.body)?;

        let mut instances = self.lay_out(saved, breed)?;
        for instance in &saved.instances {
            let counterpart = self.counterpart(instance.component)?;
            let has_lost_value = self.keep_fields(row, (instance, &counterpart), &mut instances, placed)?;
            let is_kept = instances.iter().any(|it| it.saved.is_some_and(|(it, _)| std::ptr::eq(it, instance)));
            let holds_progress = has_lost_value || !instance.tasks.is_empty() || instance.is_added;
            if !is_kept && holds_progress && !counterpart.is_hosted && !is_replacement {
                self.note_lost(&counterpart, breed)?;
            }
        }
        instances.into_iter().try_for_each(|instance| self.add(row, instance))
    }

    fn body(&mut self, row: Row, saved: &[u64]) -> Result<(), Loss> {
        let body = Some(self.counterpart(ACTOR)?).filter(|it| it.width == saved.len()).ok_or(MISSING)?;
        let mut value = Vec::new();
        for field in &body.fields {
            let Ok((ACTOR, position)) = field.target else { return Err(MISSING) };
            let Field { subject, ty, slots, .. } = &self.fields[ACTOR.index()][position];
            value.clear();
            if self.reader.keep((field.ty, &saved[field.slots.clone()]), *ty, subject, &mut value)? {
                self.world.fields_mut(row, ACTOR).ok_or(MISSING)?.set(slots.start, &value);
            }
        }
        Ok(())
    }

    /// The components that an actor has now, with their breed's values so far.
    fn lay_out(&mut self, actor: &'a SavedActor, breed: BreedId) -> Result<SmallVec<[NewComponent<'a>; 4]>, Loss> {
        let mut saved = SmallVec::<[_; 8]>::new();
        for instance in &actor.instances {
            saved.extend(
                self.counterpart(instance.component)?.id.as_ref().ok().map(|&(id, replaces)| (id, instance, replaces)),
            );
        }
        // A component that the actor has already stays as it is when it also replaces another.
        for at in (0..saved.len()).rev() {
            match saved.iter().enumerate().find(|&(other, it)| other != at && it.0 == saved[at].0) {
                Some(_) if saved[at].2 => _ = saved.remove(at),
                Some((_, &(.., false))) => return Err(Loss::Invalid("an actor has a component twice")),
                _ => {}
            }
        }
        let (templates, fields) = (&self.changes.cartridge.templates, Rc::clone(&self.fields));
        let new = |template: u32, saved| {
            let component = templates[template].component;
            let states = SmallVec::from_elem(State::Empty, fields[component.index()].len());
            NewComponent { component, template, saved, slots: templates[template].fields[..].into(), states }
        };
        let mut instances = SmallVec::new();
        for (id, template) in templates.of(breed) {
            match saved.iter().find(|(component, ..)| *component == template.component) {
                Some((_, instance, _)) if instance.is_added => {}
                Some(&(_, instance, replaces)) => instances.push(new(id, Some((instance, replaces)))),
                None if self.was_given(actor, template.component)? => {}
                None => instances.push(new(id, None)),
            }
        }
        let added = saved.iter().filter(|&&(component, instance, _)| instance.is_added && component != ACTOR);
        instances.extend(added.map(|&(component, instance, replaces)| new(component.0, Some((instance, replaces)))));
        Ok(instances)
    }

    /// Whether an actor's breed had a component when it was saved.
    fn was_given(&mut self, actor: &SavedActor, component: ComponentId) -> Result<bool, Loss> {
        if !self.given.contains_key(&actor.breed) {
            let mut given = HashSet::new();
            for &saved in &self.save.core.breeds[actor.breed as usize].components {
                given.extend(self.counterpart(saved)?.id.as_ref().ok().map(|&(id, _)| id));
            }
            self.given.insert(actor.breed, given);
        }
        Ok(self.given[&actor.breed].contains(&component))
    }

    /// Moves a saved component's values to their fields. Tells whether one that was the actor's own is lost with it.
    fn keep_fields(
        &mut self,
        row: Row,
        (saved, counterpart): (&'a SavedComponent, &Counterpart),
        instances: &mut [NewComponent<'a>],
        placed: Option<&Placed<'_>>,
    ) -> Result<bool, Loss> {
        if saved.fields.len() != counterpart.width {
            return Err(Loss::Invalid("a component has the wrong size"));
        }
        let (fields, mut value, mut has_lost_value) = (Rc::clone(&self.fields), Vec::new(), false);
        let present = counterpart.id.as_ref().ok().map(|&(id, _)| id);
        let is_kept = instances.iter().any(|it| Some(it.component) == present);
        for (position, field) in counterpart.fields.iter().enumerate() {
            let is_mapped = placed.is_some_and(|it| it.was_given(saved.component, field.slots.start));
            let is_own = saved.own.contains(&(position as u8)) && !is_mapped;
            let target = field
                .target
                .as_ref()
                .ok()
                .and_then(|&(id, at)| Some((instances.iter_mut().find(|it| it.component == id)?, at)));
            let Some((instance, at)) = target else {
                match &field.target {
                    _ if !is_own || field.is_taken => {}
                    Err(Loss::Misfit(cause)) if is_kept => {
                        self.reader.harm(Harm::new(cause, None, "a value is lost"))?
                    }
                    Ok((id, at)) if Some(*id) != present => {
                        let text =
                            format!("an actor has no {} for it to move to", fields[id.index()][*at].subject.path);
                        let cause = Cause::new(Some(field.subject.clone()), Change::Moved, text);
                        self.reader.harm(Harm::new(&cause, None, format!("`{}` is lost", field.subject.path)))?;
                    }
                    Err(Loss::Dropped) => {}
                    _ => has_lost_value = true,
                }
                continue;
            };
            let Field { subject, ty, slots, is_shareable } = &fields[instance.component.index()][at];
            let source = (field.ty, &saved.fields[field.slots.clone()]);
            let is_home = instance.saved.is_some_and(|(it, replaces)| std::ptr::eq(it, saved) && !replaces);
            value.clear();
            if instance.states[at] != State::Empty && !(is_own && (is_home || instance.states[at] == State::Inherited))
            {
                continue;
            } else if is_own && !field.is_taken {
                if self.reader.keep(source, *ty, subject, &mut value)? {
                    instance.slots[slots.clone()].copy_from_slice(&value);
                    instance.states[at] = State::Own;
                }
            } else if (is_own || (*is_shareable && is_home)) && !self.is_audit {
                let is_given = placed.is_some_and(|it| it.gives(instance.component, slots.start));
                self.deferred.push(Deferred {
                    row,
                    template: instance.template,
                    field: at,
                    saved: source,
                    is_own,
                    is_given,
                });
                instance.states[at] = if is_own { State::Own } else { State::Inherited };
            } else if is_own {
                instance.states[at] = State::Own;
            }
        }
        Ok(has_lost_value)
    }

    fn note_lost(&mut self, counterpart: &Counterpart, breed: BreedId) -> Result<(), Loss> {
        let (cartridge, name) = (self.changes.cartridge, &counterpart.name);
        let cause = match &counterpart.id {
            Err(Loss::Misfit(cause)) => Cause::clone(cause),
            Ok((id, false)) => {
                let (breed, name) =
                    (&cartridge.breeds[breed.index()].name, &cartridge.program.types().components[id.index()].name);
                let subject = Kind::Component.inside(breed, name);
                let Err(Loss::Misfit(_)) = self.changes.find(&subject, &|_| false) else { return Ok(()) };
                Cause::new(Some(subject), Change::Gone, format!("the breed `{breed}` no longer has {name}"))
            }
            _ => return Ok(()),
        };
        self.reader.harm(Harm::new(&cause, None, format!("actors lose their {name}")))
    }

    /// Gives an actor one of its components, with the breed's value in each field that has no other.
    fn add(&mut self, row: Row, mut instance: NewComponent<'a>) -> Result<(), Loss> {
        let (cartridge, fields) = (self.changes.cartridge, Rc::clone(&self.fields));
        let (template, types) = (&cartridge.templates[instance.template], cartridge.program.types());
        let record = &types.components[instance.component.index()];
        for field in template.unset.iter().map(|&at| &record.fields[at]).filter(|field| field.constant) {
            let subject = Kind::Field.inside(&record.name, &field.name);
            let text = format!("it has no value for `{}`", subject.path);
            self.reader.harm(Harm::new(
                &Cause { refuses: true, ..Cause::new(Some(subject), Change::Added, text) },
                None,
                "",
            ))?;
        }
        let fields = &fields[instance.component.index()];
        for (at, state) in instance.states.iter_mut().enumerate().filter(|(_, state)| **state == State::Empty) {
            // The others have the breed's value already.
            if fields[at].is_shareable || !template.unset.is_empty() {
                let value;
                (value, *state) = self.fresh(instance.template, at)?;
                instance.slots[fields[at].slots.clone()].copy_from_slice(&value);
            }
        }
        self.reader.heap.spend(size_of_val(&instance.slots[..]) + BYTES_PER_INSTANCE)?;
        let state = instance.saved.map_or(
            InstanceState { status: ComponentStatus::New, is_added: false, is_leaving: false },
            |(it, replaces)| {
                let status = match it.status {
                    SavedStatus::New => ComponentStatus::New,
                    // Switching a component off ended its fibers, and only its `start` can bring those back.
                    _ if it.is_off && starts_fibers(cartridge, instance.component) => ComponentStatus::Ready,
                    SavedStatus::Running if !replaces => ComponentStatus::Running,
                    SavedStatus::CutShort if !replaces => ComponentStatus::CutShort,
                    _ => ComponentStatus::Ready,
                };
                InstanceState { status, is_added: it.is_added, is_leaving: it.is_leaving }
            },
        );
        let position =
            self.world.restore_instance(row, (instance.component, instance.template), state, &instance.slots);
        for (field, _) in fields.iter().zip(&instance.states).filter(|(_, state)| **state == State::Own) {
            self.world.field_mut(row, instance.component, field.slots.start);
        }
        let tasks = instance.saved.filter(|(_, replaces)| !replaces).map_or(&[][..], |(it, _)| &it.tasks);
        requeue(self.reader, self.world, FiberOwner::Component(row, position), tasks)
    }

    /// The value with which a field starts afresh: its template's or, if that has none, one made up for the actor.
    fn fresh(&mut self, template: u32, field: usize) -> Result<(Vec<u64>, State), Loss> {
        let (cartridge, mut value) = (self.changes.cartridge, Vec::new());
        let (template, types) = (&cartridge.templates[template], cartridge.program.types());
        let Field { subject, ty, slots, .. } = &self.fields[template.component.index()][field];
        let declared = types.fields(&types.components[template.component.index()], false).nth(field);
        if declared.is_some_and(|(field, _)| template.has_value(types, field)) {
            template.copy_field(slots.clone(), types, self.reader.heap, &mut value)?;
            return Ok((value, State::Inherited));
        }
        self.reader.invent(*ty, subject, &mut value).map(|()| (value, State::Own))
    }

    /// Gives the deferred fields their values, once the reader has been filled.
    ///
    /// A value that is like the breed's is kept in place of a new copy of that, since scripts may share it.
    pub(super) fn finish(&mut self) -> Result<(), Loss> {
        let (cartridge, fields) = (self.changes.cartridge, Rc::clone(&self.fields));
        let types = cartridge.program.types();
        for Deferred { row, template: id, field, saved, is_own, is_given } in std::mem::take(&mut self.deferred) {
            let template = &cartridge.templates[id];
            let Field { ty, slots, .. } = &fields[template.component.index()][field];
            let actor = self.world.at(row);
            let instance = &actor.instances()[actor.find(template.component).ok_or(MISSING)?];
            if !is_own && self.world.is_marked(instance, slots.clone()) {
                continue;
            }
            let salvaged = self.reader.salvage(saved, *ty)?;
            let declared = types.fields(&types.components[template.component.index()], false).nth(field);
            let has_value = declared.is_some_and(|(field, _)| template.has_value(types, field));
            let (heap, inherited) = (&mut *self.reader.heap, &template.fields[slots.clone()]);
            let (value, state) = match salvaged {
                Some(value) if is_own => (value, State::Own),
                Some(value) if is_given => (value, State::Inherited),
                Some(value) if has_value && heap.equal(types, *ty, &value, inherited) => {
                    heap.mark_untouched(types, *ty, &value);
                    (value, State::Inherited)
                }
                _ => self.fresh(id, field)?,
            };
            if value != self.world.fields(row, template.component).ok_or(MISSING)?[slots.clone()] || state == State::Own
            {
                let mut own = self.world.fields_mut(row, template.component).ok_or(MISSING)?;
                own.slots[slots.clone()].copy_from_slice(&value);
                (state == State::Own).then(|| own.mark(slots.start));
            }
        }
        Ok(())
    }
}

/// Whether a component's `start` handler waits or forks.
fn starts_fibers(cartridge: &Cartridge, component: ComponentId) -> bool {
    let program = &cartridge.program;
    cartridge.handlers[component.index()].of(Lifecycle::Start).and_then(Handler::script).is_some_and(|start| {
        let mut code = program.module().functions[start.index()].code.iter();
        program.can_wait(start) || code.any(|(op, _)| matches!(op, Op::Fork(_)))
    })
}

/// Gives a fiber owner its saved fibers. One that must start again does so in the next tick.
pub(super) fn requeue(
    reader: &mut HeapReader<'_>,
    world: &mut World,
    fiber_owner: FiberOwner,
    tasks: &[SavedTask],
) -> Result<(), Loss> {
    for task in tasks {
        let (fiber, due) = match reader.fiber(&task.calls)? {
            Revived::Waiting(fiber) => (fiber, task.due),
            Revived::Restarted(fiber) => (fiber, world.tick() + 1),
            Revived::Ended => continue,
        };
        reader.heap.spend(fiber.size())?;
        world.requeue(fiber_owner, fiber, due, task.fork).map_err(Loss::Invalid)?;
    }
    Ok(())
}
