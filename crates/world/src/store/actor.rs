//! One actor, and the ways to name one.

use std::num::NonZeroU64;
use std::ops::{Deref, Range};

use glam::{DVec2, DVec3};
use runewheel_vm::{ComponentId, Scalar, TypePattern};

use crate::World;
use crate::builtin::{Body, BodySlots};
use crate::store::tasks::Queue;

/// Names an actor for good: once that is released, the id names nothing, even after its slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(pub(crate) u64);

/// The generation of a slot that has no actor. No id has it.
pub(crate) const VACANT: u32 = u32::MAX;

impl ActorId {
    /// An id that no actor ever has.
    pub const NOBODY: Self = Self(u64::MAX);

    /// Whether some actor could have this id.
    #[inline]
    pub fn is_possible(self) -> bool {
        (1..VACANT).contains(&self.generation())
    }

    /// The id of the next actor in the same slot.
    pub fn successor(self) -> Self {
        Self::new(self.0 as u32, self.generation() % (VACANT - 1) + 1)
    }

    /// The id for a slot and a generation. Generations count from 1, so generation 0 is free to stand for breeds.
    pub(crate) fn new(slot: u32, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | u64::from(slot))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub(crate) fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The owner of a breed's own components, which can be read like an actor's.
    pub fn of_breed(breed: BreedId) -> Self {
        Self::new(breed.0, 0)
    }

    /// The breed that this id stands for, if it is no actor's.
    pub fn breed(self) -> Option<BreedId> {
        (self.generation() == 0).then_some(BreedId(self.0 as u32))
    }
}

impl std::fmt::Display for ActorId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}.{}", self.index(), self.generation())
    }
}

impl Scalar for ActorId {
    const PATTERN: TypePattern = TypePattern::Component("Actor");

    #[inline]
    fn from_slot(slot: u64) -> Self {
        Self(slot)
    }

    #[inline]
    fn to_slot(self) -> u64 {
        self.0
    }
}

/// Declares an id that scripts write as a name, such as `"troll"`.
#[macro_export]
macro_rules! name_id {
    ($(#[$doc:meta])* $id:ident, $kind:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            /// The name of the id's type in Spell.
            pub const KIND: &str = $kind;

            /// The id's position among the names of its type.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl runewheel_vm::Data for $id {}

        impl runewheel_vm::Scalar for $id {
            const PATTERN: runewheel_vm::TypePattern = runewheel_vm::TypePattern::Name($kind);

            #[inline]
            fn from_slot(slot: u64) -> Self {
                Self(slot as u32)
            }

            fn to_slot(self) -> u64 {
                self.0.into()
            }
        }
    };
}

name_id! {
    /// A breed.
    BreedId, "Breed"
}

name_id! {
    /// A group. Groups are numbered in the order in which they are updated.
    GroupId, "Group"
}

/// Where an actor is in the world's table. Rows are in spawn order, and hold until the next release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row(pub(crate) u32);

impl Row {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Whether an actor is alive, or how far its removal has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// The actor has not been destroyed.
    Alive,
    /// The actor gets `destroy` and goes at the next release.
    Destroyed,
    /// The actor goes at the next release, without `destroy`.
    Unloaded,
    /// The actor is gone, and its row waits to be closed.
    Released,
}

/// Where a component is in its lifecycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentStatus {
    /// The component was added in this tick, and takes part from the next.
    New,
    /// The component starts at its next update.
    Ready,
    /// The component has started.
    Running,
    /// The component has started, and a fault ended its `start`. An edit can make `start` run again.
    CutShort,
}

impl ComponentStatus {
    /// Whether the component has had its first update.
    #[inline]
    pub fn has_started(self) -> bool {
        matches!(self, Self::Running | Self::CutShort)
    }
}

/// One component of one actor.
#[derive(Clone, Copy, Debug)]
pub struct ComponentInstance {
    /// The component's type.
    pub component: ComponentId,
    /// The template that the component was copied from, which holds its `const` fields. The caller numbers them.
    pub template: u32,
    /// Where the component is in its lifecycle.
    pub status: ComponentStatus,
    /// Whether one of the world's rests covers the component.
    pub is_resting: bool,
    /// Whether the component was added by a script, and not by the actor's breed.
    pub is_added: bool,
    /// Whether the component is removed at the next release.
    pub is_leaving: bool,
    /// Where the component's fields start in the world's store. Other components may share them.
    pub at: u32,
    pub(crate) tasks: Queue,
}

/// An actor's tie to its owner.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// The actor's owner.
    pub owner: ActorId,
    /// Where the owner was when it was last followed.
    pub anchor: [f64; 3],
}

pub(crate) const NO_GROUP: u32 = u32::MAX;

/// What the table holds of one actor. [`World::at`](crate::World::at) gives the rest with it.
#[derive(Clone, Debug)]
pub struct ActorEntry {
    /// The actor's permanent id.
    pub id: ActorId,
    /// The breed that the actor was spawned from.
    pub breed: BreedId,
    /// The actor's group, or [`NO_GROUP`]. An `Option` would make each actor 8 bytes larger.
    pub(crate) group: u32,
    /// The tick of the actor's spawn or, once it has had its first turn, the tick before that turn. This only matters
    /// until the next tick ends, and between ticks its components' statuses tell the same, so it is not saved.
    pub(crate) born: u64,
    pub(crate) life: Life,
    /// The range of the actor's components in the world's `instances`.
    pub(crate) instances: Range<u32>,
    /// The actor's position in its group's schedule.
    pub(crate) entry: u32,
    /// The id of the actor's owner. No actor's id is 0.
    pub(crate) owner: Option<NonZeroU64>,
}

impl ActorEntry {
    /// The actor's group, if it has one.
    #[inline]
    pub fn group(&self) -> Option<GroupId> {
        (self.group != NO_GROUP).then_some(GroupId(self.group))
    }

    /// Whether the actor is alive, or how far its removal has come.
    #[inline]
    pub fn life(&self) -> Life {
        self.life
    }

    /// Whether the actor has not been destroyed.
    #[inline]
    pub fn is_alive(&self) -> bool {
        self.life == Life::Alive
    }

    /// The actor that this one is attached to.
    #[inline]
    pub fn owner(&self) -> Option<ActorId> {
        self.owner.map(|id| ActorId(id.get()))
    }

    #[inline]
    pub(crate) fn instance_range(&self) -> Range<usize> {
        self.instances.start as usize..self.instances.end as usize
    }
}

/// An actor with its body and its components. Each is only looked up when it is asked for.
#[derive(Clone, Copy)]
pub struct ActorRef<'a>(pub(crate) &'a World, pub(crate) Row);

impl Deref for ActorRef<'_> {
    type Target = ActorEntry;

    #[inline]
    fn deref(&self) -> &ActorEntry {
        &self.0[self.1]
    }
}

impl<'a> ActorRef<'a> {
    /// The actor's components, in the order in which they are updated.
    #[inline]
    pub fn instances(self) -> &'a [ComponentInstance] {
        &self.0.instances[self.instance_range()]
    }

    /// The position of a component among the actor's.
    #[inline]
    pub fn find(self, component: ComponentId) -> Option<usize> {
        self.instances().iter().position(|instance| instance.component == component)
    }

    /// The actor's tie to its owner.
    pub fn attachment(self) -> Option<Attachment> {
        self.owner()
            .and_then(|owner| Some(Attachment { owner, anchor: self.0.owned.get(&(owner, self.id))?.to_array() }))
    }

    #[inline]
    pub(crate) fn body(self) -> &'a BodySlots {
        &self.0.bodies[self.1.index()]
    }

    /// The actor's position on the ground.
    #[inline]
    pub fn pos(self) -> DVec2 {
        self.place().truncate()
    }

    /// The actor's position and height.
    #[inline]
    pub fn place(self) -> DVec3 {
        Body::place_in(self.body())
    }

    /// The actor's rotation, in radians, clockwise on the screen.
    #[inline]
    pub fn rotation(self) -> f64 {
        Body::ROTATION.get(self.body())
    }

    /// How much the actor's sprite is stretched.
    #[inline]
    pub fn scale(self) -> DVec2 {
        Body::SCALE.get(self.body())
    }

    /// The bits of the actor's rotation and scale.
    #[inline]
    pub fn pose(self) -> [u64; 3] {
        [self.rotation(), self.scale().x, self.scale().y].map(f64::to_bits)
    }

    #[inline]
    pub(crate) fn is_active(self) -> bool {
        Body::ACTIVE.get(self.body())
    }
}
