//! Boxes around things.

use glam::DVec2;

/// A box whose sides are level and upright.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// Its top left corner.
    pub min: DVec2,
    /// Its bottom right corner.
    pub max: DVec2,
}

impl Bounds {
    /// It overlaps nothing, and adds nothing to a union.
    pub(crate) const NONE: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    /// A shared edge is no overlap.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.x < other.max.x)
            & (self.min.y < other.max.y)
            & (other.min.x < self.max.x)
            & (other.min.y < self.max.y)
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// A shape's box when that is somewhere, unless it is empty or has no end.
    #[inline(always)]
    pub(crate) fn moved_to(self, center: DVec2) -> Option<Self> {
        let Self { min, max } = self;
        Some(Self { min: center + min, max: center + max })
            .filter(|it| it.min.is_finite() && it.max.is_finite() && min.cmplt(max).all())
    }
}
