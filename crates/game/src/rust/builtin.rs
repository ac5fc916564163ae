//! The engine's own types, as Rust sees them. The fields of each component are in the order of the world's.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use glam::{DVec2, DVec3};
use runewheel_derive::Data;
use runewheel_draw::Align;
use runewheel_vm::{Color, Fault, Program, Scalar, Shape, TypeId};
use runewheel_world::builtin::{self, FontId, ImageId, MapId, SoundId};
use runewheel_world::{ActionId, ActorId, BreedId, GroupId};

use super::values::data;
use super::view::unknown;
use super::{Component, Data, Schema, Sink, Source};

/// The id of an actor. It is safe to keep: once the actor has gone, it never means another.
///
/// Ids sort in an order that means nothing, and is the same in every run and release.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Actor(pub(super) ActorId);

impl fmt::Debug for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

data!(Actor, 1, ActorId::SHAPE, |slots, _| Ok(Self(ActorId::from_slot(slots[0]))), |actor, _| slots[0] =
    actor.0.to_slot());

/// The value that a name of some kind has in scripts.
pub(super) fn look_up(program: &Program, kind: &str, name: &str) -> Result<u32, Fault> {
    let names = program.names(kind);
    let found = names.and_then(|names| names.get_index_of(name));
    found.map(|at| at as u32).ok_or_else(|| unknown(&kind.to_lowercase(), name, names.into_iter().flatten()))
}

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $id:ty) => {
        $(#[$doc])*
        ///
        /// Make one with `.into()`. A name that the game does not have is a fault when it is used or stored.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(Cow<'static, str>);

        impl From<&'static str> for $name {
            fn from(name: &'static str) -> Self {
                Self(name.into())
            }
        }

        impl From<String> for $name {
            fn from(name: String) -> Self {
                Self(name.into())
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        data!(
            $name,
            1,
            <$id>::SHAPE,
            |slots, source| Ok(source.program.name(<$id>::KIND, slots[0]).to_owned().into()),
            |name, sink| slots[0] = look_up(sink.program, <$id>::KIND, name)?.into()
        );
    };
}

name! {
    /// The name of a breed, as a field. Breed files and scripts that set one are checked before the game runs.
    Breed, BreedId
}

name! {
    /// The name of a group.
    Group, GroupId
}

name! {
    /// The path of an image under `sprites/`.
    Image, ImageId
}

name! {
    /// The path of a sound under `sounds/`.
    Sound, SoundId
}

name! {
    /// The path of a map under `maps/`.
    Map, MapId
}

name! {
    /// The path of a font under `fonts/`.
    Font, FontId
}

name! {
    /// The name of an action in the manifest's `[input]`.
    Action, ActionId
}

runewheel_world::name_id! {
    /// Which part of a text its position stands for.
    AlignId, "Align"
}

pub(crate) const ALIGNS: [(&str, Align); 3] =
    [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

data!(
    Align,
    1,
    AlignId::SHAPE,
    |slots, _| Ok(ALIGNS.get(slots[0] as usize).map_or(Align::Left, |it| it.1)),
    |align, _| slots[0] = ALIGNS.iter().position(|it| it.1 == *align).unwrap_or(0) as u64
);

/// Where an actor is and how it is turned. Every actor has one, and scripts see its fields on `Actor`.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// In logical pixels: x right, y down.
    pub pos: DVec2,
    /// Height above the ground, unless the game is seen from the side.
    pub z: f64,
    /// In radians, clockwise.
    pub rotation: f64,
    /// Stretches the sprite.
    pub scale: DVec2,
    /// Without it the actor is paused, hidden and unlisted.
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

/// An image that is drawn on its actor.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(default)]
#[non_exhaustive]
pub struct Sprite {
    /// Without one, nothing is drawn.
    pub image: Option<Image>,
    /// Lowest is drawn first. It is 100 by default.
    pub order: i64,
    /// What a small terminal shows.
    pub glyph: String,
    /// Multiplies the image's colours and opacity.
    pub tint: Color,
    /// Mirrors it from left to right.
    pub flip_x: bool,
    /// Mirrors it from top to bottom.
    pub flip_y: bool,
    /// Whether it is drawn.
    pub visible: bool,
    /// Which of the image's frames it shows. Their numbers go round.
    pub frame: i64,
    /// From its actor to its middle. It is flipped, scaled and turned with the image.
    pub offset: DVec2,
    /// Whether its actor's position is in the picture, whatever the camera does.
    pub on_screen: bool,
    /// Into how many ways of facing its frames are divided. With 1 it is mirrored to face left.
    pub facings: i64,
    /// The radius of a shadow on the ground below it.
    pub shadow: f64,
}

impl Sprite {
    /// One that shows this image.
    pub fn new(image: impl Into<Image>) -> Self {
        Self { image: Some(image.into()), ..Self::default() }
    }
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            image: None,
            order: builtin::Sprite::DEFAULT_ORDER,
            glyph: String::new(),
            tint: Color::WHITE,
            flip_x: false,
            flip_y: false,
            visible: true,
            frame: 0,
            offset: DVec2::ZERO,
            on_screen: false,
            facings: 0,
            shadow: 0.0,
        }
    }
}

/// What makes an actor touch others. If it has several shapes, the last counts, and a sibling that is a
/// [`Shape`](runewheel_world::Shape) comes before them all.
#[derive(Clone, Debug, Default, Data, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// A width and a height.
    pub rect: Option<DVec2>,
    /// A radius.
    pub circle: Option<f64>,
    /// Up to 32 points, from the actor. The shape is the smallest convex one around them.
    pub polygon: Option<Vec<DVec2>>,
    /// From its actor to its shape.
    pub offset: DVec2,
    /// How far up from its actor it reaches. With 0 it touches at any height.
    pub height: f64,
    /// The only groups that it touches. Without a list it touches all.
    pub touches: Option<Vec<Group>>,
    /// Whether it also touches what it passes through between two ticks.
    pub fast: bool,
}

impl Component for Body {}
impl Component for Sprite {}
impl Component for Collider {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::Record;

    #[test]
    fn each_has_the_fields_of_the_worlds() {
        let mut schema = Schema::default();
        schema.component::<Body>(&[]);
        schema.component::<Sprite>(&[]);
        schema.component::<Collider>(&[]);
        let declared = builtin::components().into_iter().zip([Body::NAME, Sprite::NAME, Collider::NAME]).map(
            |((_, fields), name)| {
                let fields: String = fields.iter().map(|(name, shape, _)| format!("    {name}: {shape}\n")).collect();
                format!("component {name} {{\n{fields}}}\n")
            },
        );
        assert_eq!(schema.source, declared.collect::<String>());
    }
}
