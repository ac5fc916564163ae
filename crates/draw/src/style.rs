//! The settings that any primitive is drawn with.

use glam::{DAffine2, DVec2};
use runewheel_vm::named_enum;

use crate::LightingId;
use crate::color::Rgba;

named_enum! {
    /// How a colour is combined with what lies under it.
    Blend {
        /// Covers what is under it, by its opacity.
        #[default]
        Normal = "normal",
        /// Adds to what is under it, as light does.
        Add = "add",
        /// Darkens what is under it. White changes nothing.
        Multiply = "multiply",
        /// Lightens what is under it, more gently than adding. Black changes nothing.
        Screen = "screen",
    }
}

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The top left corner.
    pub min: DVec2,
    /// The bottom right corner.
    pub max: DVec2,
}

impl Area {
    /// The box with this top left corner and this size.
    pub fn new(top_left: DVec2, size: DVec2) -> Self {
        Self { min: top_left, max: top_left + size }
    }

    /// The smallest box that holds some points.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let nothing = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points.into_iter().fold(nothing, |area, it| Self { min: area.min.min(it), max: area.max.max(it) })
    }

    /// The box's width and height.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// Whether the box holds no point, as one with a NaN does not.
    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    /// The part of the box that lies in another.
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The box with a margin on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The corners, clockwise from the top left.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.max.with_x(self.min.x)]
    }

    /// The smallest box that holds this one after a transform.
    pub fn transformed(self, transform: DAffine2) -> Self {
        Self::around(self.corners().map(|it| transform.transform_point2(it)))
    }
}

/// How primitives are drawn, whatever their kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    /// How colours are combined with what lies under them.
    pub blend: Blend,
    /// A colour that replaces the primitive's by its own opacity.
    pub flash: Rgba,
    /// The part of the screen outside which nothing is drawn.
    pub clip: Option<Area>,
    /// What brings the primitive's coordinates onto the screen, if they are not the screen's already.
    pub transform: Option<DAffine2>,
    /// How far pixel art lies off the screen's grid of pixels. Only a larger window shows that.
    pub shift: [f32; 2],
    /// The lighting that falls on the primitive. Without one, it is drawn as it is.
    pub lighting: Option<LightingId>,
    /// Whether primitives are left out.
    pub is_hidden: bool,
}

impl Style {
    /// The most that a [`shift`](Self::shift) can be, and so how far past the screen's edges things may be seen.
    pub const MARGIN: f64 = 2.0;
}
