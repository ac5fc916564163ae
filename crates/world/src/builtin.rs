//! What the crates below the game know of the engine's own components and assets.

use glam::{DVec2, DVec3};
use runewheel_derive::Data;
use runewheel_vm::{ComponentId, Record, RecordType};

crate::name_id! {
    /// An image under `sprites/`.
    ImageId, "Image"
}

crate::name_id! {
    /// A sound under `sounds/`.
    SoundId, "Sound"
}

crate::name_id! {
    /// A map under `maps/`.
    MapId, "Map"
}

crate::name_id! {
    /// A font under `fonts/`.
    FontId, "Font"
}

/// The component that every actor has. The compiler takes the host's first component for it.
pub const ACTOR: ComponentId = ComponentId(0);

/// The draw order of whatever does not state one.
pub const DEFAULT_ORDER: i64 = 100;

/// The fields of `Collider` that each give it a shape.
pub const COLLIDER_SHAPES: [&str; 5] = ["rect", "circle", "polygon", "capsule", "polyline"];

/// The most points of a collider's polygon or polyline.
pub const COLLIDER_POINTS: usize = 1024;

/// The optional fields that become `none` when `field` is given a value: a collider has only one shape.
pub fn alternatives(component: &RecordType, field: usize) -> impl Iterator<Item = usize> + use<> {
    let is_shape =
        component.hosted && component.name == "Collider" && COLLIDER_SHAPES.contains(&&*component.fields[field].name);
    let shapes = COLLIDER_SHAPES.map(|name| is_shape.then(|| component.position(name)).flatten());
    shapes.into_iter().flatten().filter(move |&other| other != field)
}

/// A [`Body`] as the world stores it.
pub(crate) type BodySlots = [u64; Body::SLOTS];

/// Where an actor is and how it is turned. Every actor has one, and scripts see its fields on `Actor`.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct Body {
    /// The position, in logical pixels: x right, y down.
    pub pos: DVec2,
    /// The height above the ground, unless the game is seen from the side.
    pub z: f64,
    /// The rotation, in radians, clockwise.
    pub rotation: f64,
    /// The factors that stretch the actor's sprite.
    pub scale: DVec2,
    /// Whether the actor is active. An inactive actor is paused, hidden and unlisted.
    pub active: bool,
}

impl From<DVec2> for Body {
    fn from(pos: DVec2) -> Self {
        Self { pos, z: 0.0, rotation: 0.0, scale: DVec2::ONE, active: true }
    }
}

impl From<DVec3> for Body {
    fn from(place: DVec3) -> Self {
        Self { z: place.z, ..place.truncate().into() }
    }
}

impl Default for Body {
    fn default() -> Self {
        DVec2::ZERO.into()
    }
}

impl Body {
    /// The position and the height in a body's slots.
    #[doc(hidden)]
    #[inline]
    pub fn place_in(slots: &[u64]) -> DVec3 {
        Self::POS.get(slots).extend(Self::Z.get(slots))
    }

    /// Sets the position and the height in a body's slots.
    #[doc(hidden)]
    #[inline]
    pub fn set_place_in(slots: &mut [u64], place: DVec3) {
        Self::POS.set(slots, place.truncate());
        Self::Z.set(slots, place.z);
    }

    #[inline]
    pub(crate) fn to_slots(self) -> BodySlots {
        let (Self { pos, z, rotation, scale, active }, mut slots) = (self, [0; _]);
        Self::set_place_in(&mut slots, pos.extend(z));
        Self::ROTATION.set(&mut slots, rotation);
        Self::SCALE.set(&mut slots, scale);
        Self::ACTIVE.set(&mut slots, active);
        slots
    }
}
