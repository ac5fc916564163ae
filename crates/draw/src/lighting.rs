//! The lights of one view of the world, and what stands in their way.

use glam::{DAffine2, DVec2};

use crate::color::Rgba;
use crate::{Area, AtlasId};

/// Names a [`Lighting`] in the draw list that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightingId(pub(crate) u16);

/// The light that falls on each pixel: the ambient colour plus every lamp's, up to white.
#[derive(Clone, Debug)]
pub struct Lighting {
    /// The light where no lamp shines.
    pub ambient: Rgba,
    /// The part of the screen that the view takes.
    pub area: Area,
    /// The lamps that reach into the view.
    pub lamps: Vec<Lamp>,
    /// The outlines of all that casts shadows.
    pub occluders: Vec<Occluder>,
}

/// One light. In its own coordinates it fills the unit circle, and points along x.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// From the lamp's coordinates to the screen's.
    pub to_screen: DAffine2,
    /// From the lamp's coordinates to those of the occluders, if it casts shadows. It must not mirror.
    pub to_ground: Option<DAffine2>,
    /// The height at which occluders stop the light.
    pub height: f32,
    /// The number of the occluders that the lamp is fixed to, which do not stop it, or 0.
    pub owner: u32,
    /// The light's colour.
    pub color: Rgba,
    /// The factor on the colour.
    pub intensity: f32,
    /// The share of the radius over which the light fades.
    pub softness: f32,
    /// The angle of the cone, in radians. A whole turn shines all round.
    pub spread: f32,
    /// An image that gives the light's shape in place of the circle. Its longer side spans the diameter.
    pub image: Option<AtlasId>,
}

/// A side of a solid, going clockwise around it. Light enters a solid, and stops where it would leave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occluder {
    /// Where the side starts and ends.
    pub ends: [DVec2; 2],
    /// The heights of the solid's foot and top.
    pub heights: [f32; 2],
    /// What the lamps that are fixed to the solid know it by, or 0.
    pub owner: u32,
}
