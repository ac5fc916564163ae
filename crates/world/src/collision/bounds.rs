//! Axis-aligned bounding boxes.

use glam::DVec2;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The top left corner.
    pub min: DVec2,
    /// The bottom right corner.
    pub max: DVec2,
}

impl Bounds {
    /// The empty box, which overlaps nothing and adds nothing to a union.
    pub(crate) const NONE: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    /// Whether two boxes overlap. A shared edge is no overlap.
    #[inline]
    #[doc(hidden)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.x < other.max.x)
            & (self.min.y < other.max.y)
            & (other.min.x < self.max.x)
            & (other.min.y < self.max.y)
    }

    /// Whether two boxes have any point in common.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.x <= self.max.x)
            & (other.min.y <= self.max.y)
    }

    /// The smallest box around some points.
    #[inline]
    #[doc(hidden)]
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        points.into_iter().fold(Self::NONE, |all, it| all.union(Self { min: it, max: it }))
    }

    /// The box with a margin on every side.
    #[inline]
    #[doc(hidden)]
    pub fn grown(self, margin: DVec2) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    #[doc(hidden)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// A shape's bounds with its origin moved to `center`, unless they are empty or not finite.
    #[inline(always)]
    #[doc(hidden)]
    pub fn moved_to(self, center: DVec2) -> Option<Self> {
        let Self { min, max } = self;
        Some(Self { min: center + min, max: center + max })
            .filter(|it| it.min.is_finite() && it.max.is_finite() && min.cmplt(max).all())
    }
}
