//! The fields of actors and of their components.
//!
//! Those of components lie in one array, close to spawn order, so a tick reads it from end to end. Until one is first
//! changed it shares the fields of the others from its template, as most sprites and colliders do for good.

use glam::{DVec2, DVec3};
use runewheel_vm::ComponentId;

use crate::builtin::{ACTOR, body};
use crate::{ActorId, Part, Row, World};

/// The slots of all components.
#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    pub(crate) slots: Vec<u64>,
    /// By template, where the fields are that its components can share.
    pub(crate) shared: Vec<Option<u32>>,
}

impl Store {
    #[inline]
    pub(crate) fn push(&mut self, fields: &[u64]) -> u32 {
        self.slots.extend_from_slice(fields);
        (self.slots.len() - fields.len()) as u32
    }

    /// Whether a component's fields are still those that others of its template have too.
    #[inline]
    pub(crate) fn is_shared(&self, part: &Part) -> bool {
        self.shared.get(part.template as usize) == Some(&Some(part.at))
    }

    /// Where the fields of a template are, if they are these. The first that it is given are its own.
    #[inline]
    pub(crate) fn share(&mut self, template: u32, fields: &[u64]) -> Option<u32> {
        self.shared.resize(self.shared.len().max(template as usize + 1), None);
        let at = self.shared[template as usize].unwrap_or_else(|| self.push(fields));
        self.shared[template as usize] = Some(at);
        (self.slots[at as usize..][..fields.len()] == *fields).then_some(at)
    }
}

/// Where the fields of the running component are, which spares nearly every search. It holds until the next release.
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
    /// No script can hold this id.
    pub(crate) const NONE: Self =
        Self { id: ActorId(u64::MAX - 1), row: Row(0), readable: ACTOR, writable: ACTOR, at: 0 };
}

impl World {
    /// Readies the fields of a component that is about to run.
    #[inline]
    pub fn focus_on(&mut self, row: Row, part: usize) -> ComponentId {
        let part @ &Part { component, at, .. } = &self.at(row).parts()[part];
        self.focus = Focus {
            id: self[row].id,
            row,
            readable: component,
            writable: if self.store.is_shared(part) { ACTOR } else { component },
            at,
        };
        component
    }

    /// The slots from the start of the fields of the running component or of its actor, if it is those.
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
        owner == self.focus.id && if component == ACTOR { at != body::ACTIVE } else { component == self.focus.writable }
    }

    /// Those, to be changed.
    #[inline]
    pub fn near_fields_mut(&mut self, component: ComponentId) -> &mut [u64] {
        if component == ACTOR {
            &mut self.bodies[self.focus.row.index()]
        } else {
            &mut self.store.slots[self.focus.at as usize..]
        }
    }

    /// The slots of a component's own fields.
    #[inline]
    pub fn part_fields(&self, part: &Part) -> &[u64] {
        &self.store.slots[part.at as usize..][..self.kinds[part.component.index()].width]
    }

    /// The slots of the own fields of an actor's component, if it has that.
    #[inline]
    pub fn fields(&self, row: Row, component: ComponentId) -> Option<&[u64]> {
        let actor = self.at(row);
        if component == ACTOR {
            Some(actor.body())
        } else {
            actor.parts().iter().find(|part| part.component == component).map(|part| self.part_fields(part))
        }
    }

    /// The same, for any of them to be changed.
    #[inline]
    pub fn fields_mut(&mut self, row: Row, component: ComponentId) -> Option<&mut [u64]> {
        self.field_mut(row, component, body::ACTIVE)
    }

    /// The same, for the one that starts at this slot to be changed.
    #[inline]
    pub fn field_mut(&mut self, row: Row, component: ComponentId, at: usize) -> Option<&mut [u64]> {
        if component != ACTOR {
            let at = self.own(row, self.at(row).find(component)?);
            return Some(&mut self.store.slots[at as usize..][..self.kinds[component.index()].width]);
        } else if at == body::ACTIVE && self.at(row).is_active() {
            self.rouse_with_children(row);
        }
        Some(&mut self.bodies[row.index()])
    }

    /// Gives a component fields of its own, unless it has those, and tells where they are.
    #[inline]
    pub(crate) fn own(&mut self, row: Row, part: usize) -> u32 {
        let part = &mut self.parts[self.actors[row.index()].part_range()][part];
        if self.store.is_shared(part) {
            let start = std::mem::replace(&mut part.at, self.store.slots.len() as u32) as usize;
            self.store.slots.extend_from_within(start..start + self.kinds[part.component.index()].width);
            if (self.focus.row, self.focus.readable) == (row, part.component) {
                self.focus.at = part.at;
                self.focus.writable = part.component;
            }
        }
        part.at
    }

    /// Moves an actor along the ground.
    #[inline]
    pub fn set_pos(&mut self, row: Row, pos: DVec2) {
        self.bodies[row.index()][body::POS..body::Z].copy_from_slice(&pos.to_array().map(f64::to_bits));
    }

    /// Moves it anywhere.
    #[inline]
    pub fn set_place(&mut self, row: Row, place: DVec3) {
        body::set_place(&mut self.bodies[row.index()], place);
    }
}
