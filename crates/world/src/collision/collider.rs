//! The narrow phase: a collider placed in the world, and its tests against another collider or a ray.

use glam::{DVec2, DVec3};

use crate::{Bounds, Circle, Rectangle, Row, Shape, SolidBox};

/// A collider's shape. Rectangles and circles have their own variants, since their pairs have quick formulas.
#[expect(missing_docs, reason = "each variant is its shape")]
pub enum ColliderShape {
    Rectangle(Rectangle),
    Circle(Circle),
    Other(Box<dyn Shape>),
}

impl ColliderShape {
    /// The shape as a trait object, whichever variant it is.
    pub fn shape(&self) -> &dyn Shape {
        match self {
            Self::Rectangle(shape) => shape,
            Self::Circle(shape) => shape,
            Self::Other(shape) => &**shape,
        }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let around = |reach: DVec2| Bounds { min: -reach, max: reach };
        match self {
            Self::Rectangle(Rectangle { size }) => around(size / 2.0),
            Self::Circle(Circle { radius }) => around(DVec2::splat(*radius)),
            Self::Other(shape) => shape.bounds(),
        }
    }

    /// Whether this shape overlaps `other`, which is `offset` away and whose bounds are known to overlap its own.
    fn overlaps(&self, other: &Self, offset: DVec2) -> bool {
        match (self, other) {
            (Self::Rectangle(_), Self::Rectangle(_)) => true,
            (Self::Circle(a), Self::Circle(b)) => Circle { radius: a.radius + b.radius }.contains(offset),
            (Self::Rectangle(Rectangle { size }), Self::Circle(circle))
            | (Self::Circle(circle), Self::Rectangle(Rectangle { size })) => {
                circle.contains((offset.abs() - size / 2.0).max(DVec2::ZERO))
            }
            _ => self.shape().overlaps(other.shape(), offset) && other.shape().overlaps(self.shape(), -offset),
        }
    }
}

/// The area that a shape sweeps in a straight step.
struct Swept<'a>(&'a dyn Shape, DVec2);

impl Shape for Swept<'_> {
    fn area(&self) -> f64 {
        let across = self.1.perp();
        self.0.area() + (self.0.furthest(across) - self.0.furthest(-across)).dot(across)
    }

    fn furthest(&self, direction: DVec2) -> DVec2 {
        self.0.furthest(direction) + if direction.dot(self.1) > 0.0 { self.1 } else { DVec2::ZERO }
    }
}

/// The fraction of a step at which a shape first overlaps `other`, which is `offset` away, to within 2^-`halvings`.
fn first_overlap(shape: &dyn Shape, step: DVec2, (other, offset): (&dyn Shape, DVec2), halvings: u32) -> Option<f64> {
    let has_met = |share: f64| Swept(shape, step * share).overlaps(other, offset);
    let halve = |[before, after]: [f64; 2], _| match (before + after) / 2.0 {
        middle if has_met(middle) => [before, middle],
        middle => [middle, after],
    };
    has_met(1.0).then(|| (0..halvings).fold([0.0, 1.0], halve)[0])
}

/// A collider at its position in the world.
pub struct PlacedCollider {
    /// The row of the collider's actor.
    pub row: Row,
    /// The collider's shape.
    pub geometry: ColliderShape,
    /// The position of the shape's origin in the world.
    pub center: DVec2,
    /// The heights of the collider's bottom and top.
    pub heights: [f64; 2],
    /// How far the collider has moved in this tick, if it is fast.
    pub step: DVec2,
    /// Whether this is the first tick in which the collider can touch.
    pub is_new: bool,
    /// A reference to the list of the only groups that the collider touches, if it has such a filter.
    pub groups: Option<u64>,
}

impl PlacedCollider {
    /// The collider's bounding box, unless that is empty or not finite.
    #[inline]
    pub fn bounds(&self) -> Option<Bounds> {
        self.geometry.bounds().moved_to(self.center)
    }

    fn is_level_with(&self, other: &Self) -> bool {
        self.heights[0] < other.heights[1] && other.heights[0] < self.heights[1]
    }

    /// Whether two colliders overlap at their current positions.
    pub fn overlaps(&self, other: &Self) -> bool {
        let are_near = self.bounds().zip(other.bounds()).is_some_and(|(a, b)| a.overlaps(&b));
        are_near && self.is_level_with(other) && self.geometry.overlaps(&other.geometry, other.center - self.center)
    }

    /// The fraction of the tick at which two colliders met, or 1 if neither is fast. Their swept bounds must overlap.
    #[inline]
    pub(crate) fn meeting(&self, other: &Self) -> Option<f64> {
        let offset = other.center - self.center;
        let step = self.step - other.step;
        match self.is_level_with(other) {
            false => None,
            true if self.step == DVec2::ZERO && other.step == DVec2::ZERO => {
                self.geometry.overlaps(&other.geometry, offset).then_some(1.0)
            }
            true => {
                let shape = self.geometry.shape();
                let theirs = other.geometry.shape();
                // Two colliders that are only separating were reported in the last tick.
                let is_parting = !self.is_new
                    && !other.is_new
                    && shape.overlaps(theirs, offset + step)
                    && !shape.overlaps(theirs, offset);
                first_overlap(shape, step, (theirs, offset + step), 16).filter(|_| !is_parting)
            }
        }
    }

    /// The fraction of a ray at which it enters the collider from outside, and the normal there.
    pub fn ray(&self, from: DVec3, step: DVec3) -> Option<(f64, DVec3)> {
        let to_lid = (self.heights[usize::from(step.z < 0.0)] - from.z) / step.z;
        if (0.0..=1.0).contains(&to_lid)
            && self.geometry.shape().contains((from + step * to_lid).truncate() - self.center)
        {
            return Some((to_lid, DVec3::Z * -step.z.signum()));
        }
        let start = from.truncate();
        let way = step.truncate();
        let bounds = self.bounds()?;
        let boxed = SolidBox::new([bounds.min.extend(-1.0), bounds.max.extend(1.0)], None);
        let (share, normal) = match &self.geometry {
            ColliderShape::Rectangle(_) => {
                boxed.ray(start.extend(0.0), way.extend(0.0)).map(|it| (it.share, it.normal.truncate()))?
            }
            ColliderShape::Circle(Circle { radius }) => {
                let away = start - self.center;
                let squared = way.length_squared();
                let inside = squared * radius * radius - away.perp_dot(way) * away.perp_dot(way);
                let share = Some((-away.dot(way) - inside.sqrt()) / squared)
                    .filter(|it| inside > 0.0 && (0.0..=1.0).contains(it))?;
                (share, (away + way * share) / *radius)
            }
            ColliderShape::Other(shape) => {
                // The edge there runs through the point where a ray just beside this one hits.
                let dot = Rectangle { size: DVec2::ZERO };
                let aside = way.perp().normalize_or_zero() / 1024.0;
                let end = |start: DVec2| first_overlap(&dot, way, (&**shape, self.center - start), 48);
                let share = end(start).filter(|_| !shape.contains(start - self.center))?;
                let edge = end(start + aside).map_or(aside, |other| aside + way * (other - share));
                (share, edge.perp().normalize_or_zero())
            }
        };
        (self.heights[0]..self.heights[1]).contains(&(from.z + step.z * share)).then_some((share, normal.extend(0.0)))
    }
}
