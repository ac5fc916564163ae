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

    /// Generations count from 1, so the ids below the first are free to stand for breeds.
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

    /// The breed that this stands for, if it is no actor's id.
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
            /// The name of its type in Spell.
            pub const KIND: &str = $kind;

            /// Its position among the names of that type.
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
    /// A group. They are numbered in the order in which they are updated.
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

/// How far an actor is on its way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// It has not been destroyed.
    Alive,
    /// It gets `destroy` and goes at the next release.
    Destroyed,
    /// It goes at the next release, without `destroy`.
    Unloaded,
    /// Its row waits to be closed.
    Released,
}

/// How far a component has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentStatus {
    /// It came in this tick, and takes part from the next.
    New,
    /// It starts at its next update.
    Ready,
    /// It has started.
    Running,
    /// It has started, and a fault ended its `start`. An edit can make that run again.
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
    /// Its type.
    pub component: ComponentId,
    /// What it was copied from, which holds its `const` fields. The number is the caller's.
    pub template: u32,
    /// How far it has come.
    pub status: ComponentStatus,
    /// Whether one of the world's rests covers it.
    pub is_resting: bool,
    /// Whether a script gave it to the actor, and not its breed.
    pub is_added: bool,
    /// Whether it goes at the next release.
    pub is_leaving: bool,
    /// Where its fields start in the world's store. Others may share them.
    pub at: u32,
    pub(crate) tasks: Queue,
}

/// An actor's tie to its owner.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// The owner.
    pub owner: ActorId,
    /// Where the owner was when it was last followed.
    pub anchor: [f64; 3],
}

pub(crate) const NO_GROUP: u32 = u32::MAX;

/// What the table holds of one actor. [`World::at`](crate::World::at) gives the rest with it.
#[derive(Clone, Debug)]
pub struct ActorEntry {
    /// Its name for good.
    pub id: ActorId,
    /// What it was spawned from.
    pub breed: BreedId,
    /// [`NO_GROUP`] stands for none, which an `Option` would make each actor 8 bytes larger to say.
    pub(crate) group: u32,
    /// The tick in which it was spawned or, once it has had its first turn, the one before that. It only matters until
    /// the end of the tick after, and between ticks the phases of its components tell the same, so it is not saved.
    pub(crate) born: u64,
    pub(crate) life: Life,
    /// Its components, among the world's.
    pub(crate) instances: Range<u32>,
    /// Its position in its group's agenda.
    pub(crate) entry: u32,
    /// Its owner's id. No actor's is 0.
    pub(crate) owner: Option<NonZeroU64>,
}

impl ActorEntry {
    /// Its group, if it has one.
    #[inline]
    pub fn group(&self) -> Option<GroupId> {
        (self.group != NO_GROUP).then_some(GroupId(self.group))
    }

    /// How far it is on its way out.
    #[inline]
    pub fn life(&self) -> Life {
        self.life
    }

    /// Whether it has not been destroyed.
    #[inline]
    pub fn is_alive(&self) -> bool {
        self.life == Life::Alive
    }

    /// The actor that it is attached to.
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
    /// Its components, in the order in which they are updated.
    #[inline]
    pub fn instances(self) -> &'a [ComponentInstance] {
        &self.0.instances[self.instance_range()]
    }

    /// Where one of its components is among them.
    #[inline]
    pub fn find(self, component: ComponentId) -> Option<usize> {
        self.instances().iter().position(|instance| instance.component == component)
    }

    /// Its tie to its owner.
    pub fn attachment(self) -> Option<Attachment> {
        self.owner()
            .and_then(|owner| Some(Attachment { owner, anchor: self.0.owned.get(&(owner, self.id))?.to_array() }))
    }

    #[inline]
    pub(crate) fn body(self) -> &'a BodySlots {
        &self.0.bodies[self.1.index()]
    }

    /// Its position on the ground.
    #[inline]
    pub fn pos(self) -> DVec2 {
        self.place().truncate()
    }

    /// Its position and its height.
    #[inline]
    pub fn place(self) -> DVec3 {
        Body::place_in(self.body())
    }

    /// In radians, clockwise on the screen.
    #[inline]
    pub fn rotation(self) -> f64 {
        Body::ROTATION.get(self.body())
    }

    /// How much its sprite is stretched.
    #[inline]
    pub fn scale(self) -> DVec2 {
        Body::SCALE.get(self.body())
    }

    /// The bits of its rotation and its scale.
    #[inline]
    pub fn pose(self) -> [u64; 3] {
        [self.rotation(), self.scale().x, self.scale().y].map(f64::to_bits)
    }

    #[inline]
    pub(crate) fn is_active(self) -> bool {
        Body::ACTIVE.get(self.body())
    }
}
