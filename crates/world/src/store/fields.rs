//! The fields of actors and of their components.
//!
//! Components' fields lie in one array, close to spawn order, so a tick reads it from end to end. They are
//! copy-on-write: a component shares its template's until one is changed, as most sprites and colliders do for good.
//!
//! Before a component's slots come its *marks*: a bit for each slot that has been set. A marked field is the actor's
//! own, and the others follow their breed when that is edited. No script can read a mark, so none is hashed.

use std::ops::Range;

use glam::{DVec2, DVec3};
use runewheel_vm::{ComponentId, FieldOffset, InPlace};

use crate::builtin::{ACTOR, Body};
use crate::{ActorId, ComponentInstance, Row, World};

/// The slots of all components.
#[derive(Clone, Debug, Default)]
pub(crate) struct FieldStore {
    pub(crate) slots: Vec<u64>,
    /// For each template, where the fields are that its components can share.
    pub(crate) shared: Vec<Option<u32>>,
}

/// How many words of marks come before some slots. They count backwards, so that finding one needs no width.
#[inline]
const fn mark_words(width: usize) -> usize {
    width / 64 + 1
}

/// The slots of one component, to be set.
pub struct FieldsMut<'a> {
    /// The marks of the slots. The fields of `Actor` have none.
    marks: &'a mut [u64],
    /// The slots themselves. What is written here directly is not marked as the actor's own.
    pub slots: &'a mut [u64],
}

impl FieldsMut<'_> {
    /// Marks the field that has this slot as the actor's own.
    #[inline]
    pub fn mark(&mut self, at: usize) {
        if let Some(word) = self.marks.iter_mut().nth_back(at / 64) {
            *word |= 1 << (at % 64);
        }
    }

    /// Sets the field that starts at a slot, which makes it the actor's own.
    #[inline]
    pub fn set(&mut self, at: usize, value: &[u64]) {
        self.slots[at..][..value.len()].copy_from_slice(value);
        self.mark(at);
    }

    /// Sets a field of one of the engine's components, which makes it the actor's own.
    #[inline]
    pub fn set_field<T: InPlace>(&mut self, field: FieldOffset<T>, raw: T::Raw) {
        self.mark(field.slot);
        field.set(self.slots, raw);
    }

    /// Sets the first slots. The fields that differ become the actor's own.
    #[inline(always)]
    pub fn update(&mut self, new: &[u64]) {
        let old = &mut self.slots[..new.len()];
        // A handler that only moves its actor changes no field, and then nothing need be written.
        if old.iter().zip(new).fold(0, |changes, (old, new)| changes | (old ^ new)) == 0 {
            return;
        }
        for ((word, old), new) in self.marks.iter_mut().rev().zip(old.chunks(64)).zip(new.chunks(64)) {
            *word |=
                (0..).zip(old.iter().zip(new)).fold(0, |bits, (at, (old, new))| bits | u64::from(old != new) << at);
        }
        old.copy_from_slice(new);
    }
}

impl FieldStore {
    /// Where the marks and the slots of the fields at `at` are.
    #[inline]
    pub(crate) fn extent(at: u32, width: usize) -> Range<usize> {
        at as usize - mark_words(width)..at as usize + width
    }

    #[inline]
    pub(crate) fn fields_mut(&mut self, at: u32, width: usize) -> FieldsMut<'_> {
        let (marks, slots) = self.slots[Self::extent(at, width)].split_at_mut(mark_words(width));
        FieldsMut { marks, slots }
    }

    /// Adds some fields that have no marks, and tells where they are.
    #[inline]
    pub(crate) fn push(&mut self, fields: &[u64]) -> u32 {
        self.slots.resize(self.slots.len() + mark_words(fields.len()), 0);
        self.slots.extend_from_slice(fields);
        (self.slots.len() - fields.len()) as u32
    }

    /// Whether a component's fields are still those that others of its template have too.
    #[inline]
    pub(crate) fn is_shared(&self, instance: &ComponentInstance) -> bool {
        self.shared.get(instance.template as usize) == Some(&Some(instance.at))
    }

    /// Where a template's shared fields are, if they equal `fields`. The first that are given become the shared ones.
    #[inline]
    pub(crate) fn share(&mut self, template: u32, fields: &[u64]) -> Option<u32> {
        self.shared.resize(self.shared.len().max(template as usize + 1), None);
        let at = self.shared[template as usize].unwrap_or_else(|| self.push(fields));
        self.shared[template as usize] = Some(at);
        (self.slots[at as usize..][..fields.len()] == *fields).then_some(at)
    }
}

/// A cache of where the running component's fields are, which spares nearly every search. A release clears it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Focus {
    pub(crate) id: ActorId,
    pub(crate) row: Row,
    /// The component whose fields are at `at`, to be read and to be changed, or else [`ACTOR`].
    pub(crate) readable: ComponentId,
    pub(crate) writable: ComponentId,
    pub(crate) at: u32,
}

impl Focus {
    /// The focus on nothing. No script can hold its id.
    pub(crate) const NONE: Self =
        Self { id: ActorId(u64::MAX - 1), row: Row(0), readable: ACTOR, writable: ACTOR, at: 0 };
}

impl World {
    /// Readies the fields of a component that is about to run.
    #[inline]
    pub fn focus_on(&mut self, row: Row, instance: usize) -> ComponentId {
        let instance @ &ComponentInstance { component, at, .. } = &self.at(row).instances()[instance];
        self.focus = Focus {
            id: self[row].id,
            row,
            readable: component,
            writable: if self.store.is_shared(instance) { ACTOR } else { component },
            at,
        };
        self.index.note_write(row, component);
        component
    }

    /// The fields that [`near_fields`](Self::near_fields) gives, all at once.
    #[inline(always)]
    pub fn focus(&mut self) -> Option<runewheel_vm::Focus<'_>> {
        let Focus { id, row, readable, writable, at } = self.focus;
        Some(runewheel_vm::Focus {
            owner: id.0,
            first: self.bodies.get_mut(row.index())?,
            component: readable,
            is_writable: writable == readable,
            marked: self.store.slots.get_mut((at as usize).wrapping_sub(1)..)?,
        })
    }

    /// The slots from the start of a component's fields, if it is the running component or that one's `Actor`.
    #[inline]
    pub fn near_fields(&self, owner: ActorId, component: ComponentId) -> Option<&[u64]> {
        match component {
            _ if owner != self.focus.id => None,
            ACTOR => self.bodies.get(self.focus.row.index()).map(|body| &body[..]),
            _ => self.store.slots.get(self.focus.at as usize..).filter(|_| component == self.focus.readable),
        }
    }

    /// Whether [`near_fields_mut`](Self::near_fields_mut) has the field that starts at this slot.
    #[inline]
    pub fn is_near(&self, owner: ActorId, component: ComponentId, at: usize) -> bool {
        owner == self.focus.id
            && if component == ACTOR { at != Body::ACTIVE.slot } else { component == self.focus.writable }
    }

    /// The slots that [`near_fields`](Self::near_fields) gives, for the field that starts at one of them to be set.
    #[inline]
    pub fn near_fields_mut(&mut self, component: ComponentId, at: usize) -> &mut [u64] {
        if component == ACTOR {
            &mut self.bodies[self.focus.row.index()]
        } else {
            self.store.slots[self.focus.at as usize - 1 - at / 64] |= 1 << (at % 64);
            &mut self.store.slots[self.focus.at as usize..]
        }
    }

    /// The slots of a component's own fields.
    #[inline]
    pub fn instance_fields(&self, instance: &ComponentInstance) -> &[u64] {
        &self.store.slots[instance.at as usize..][..self.kinds[instance.component.index()].width]
    }

    /// The slots of the own fields of an actor's component, if it has that.
    #[inline(always)]
    pub fn fields(&self, row: Row, component: ComponentId) -> Option<&[u64]> {
        let actor = self.at(row);
        if component == ACTOR {
            Some(actor.body())
        } else {
            actor
                .instances()
                .iter()
                .find(|instance| instance.component == component)
                .map(|instance| self.instance_fields(instance))
        }
    }

    /// Whether any of some slots of a component is marked as the actor's own.
    #[inline]
    pub fn is_marked(&self, instance: &ComponentInstance, mut slots: Range<usize>) -> bool {
        slots.any(|at| self.store.slots[instance.at as usize - 1 - at / 64] >> (at % 64) & 1 != 0)
    }

    /// The fields of an actor's component, if it has that, for any of them to be set.
    #[inline]
    pub fn fields_mut(&mut self, row: Row, component: ComponentId) -> Option<FieldsMut<'_>> {
        self.open_fields(row, component, Body::ACTIVE.slot)
    }

    /// The slots of an actor's component, if it has that, for the field that starts at one of them to be set.
    #[inline]
    pub fn field_mut(&mut self, row: Row, component: ComponentId, at: usize) -> Option<&mut [u64]> {
        let mut fields = self.open_fields(row, component, at)?;
        fields.mark(at);
        Some(fields.slots)
    }

    #[inline]
    fn open_fields(&mut self, row: Row, component: ComponentId, at: usize) -> Option<FieldsMut<'_>> {
        self.index.note_write(row, component);
        if component != ACTOR {
            let at = self.own(row, self.at(row).find(component)?);
            return Some(self.store.fields_mut(at, self.kinds[component.index()].width));
        } else if at == Body::ACTIVE.slot && self.at(row).is_active() {
            self.wake_with_children(row);
        }
        Some(FieldsMut { marks: &mut [], slots: &mut self.bodies[row.index()] })
    }

    /// Gives a component its own copy of its fields, unless it has one, and tells where they are.
    #[inline]
    pub(crate) fn own(&mut self, row: Row, instance: usize) -> u32 {
        let instance = &mut self.instances[self.actors[row.index()].instance_range()][instance];
        if self.store.is_shared(instance) {
            let width = self.kinds[instance.component.index()].width;
            self.store.slots.extend_from_within(FieldStore::extent(instance.at, width));
            instance.at = (self.store.slots.len() - width) as u32;
            if (self.focus.row, self.focus.readable) == (row, instance.component) {
                self.focus.at = instance.at;
                self.focus.writable = instance.component;
            }
        }
        instance.at
    }

    /// Moves an actor along the ground.
    #[inline]
    pub fn set_pos(&mut self, row: Row, pos: DVec2) {
        self.index.note_write(row, ACTOR);
        Body::POS.set(&mut self.bodies[row.index()], pos);
    }

    /// Sets an actor's position and height.
    #[inline]
    pub fn set_place(&mut self, row: Row, place: DVec3) {
        self.index.note_write(row, ACTOR);
        Body::set_place_in(&mut self.bodies[row.index()], place);
    }
}
