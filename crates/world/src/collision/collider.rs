//! The narrow phase: a collider placed in the world, and its tests against another collider or a ray.

use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2, DVec3};
use runewheel_vm::CompactSort;

use crate::collision::contact::overlap;
use crate::collision::convex::uniform_scale;
use crate::{Bounds, Circle, Convex, Overlap, Polygon, Rectangle, Row, Shape, SolidBox, outline};

/// The margin that gives a straight line a box.
const HAIR: DVec2 = DVec2::splat(1e-6);

/// A collider's shape. Rectangles and circles have their own variants, since their pairs have quick formulas.
#[expect(missing_docs, reason = "each variant is its shape")]
pub enum ColliderShape {
    Rectangle(Rectangle),
    Circle(Circle),
    Polygon(Polygon),
    Pieces(Rc<[Convex]>),
    Other(Box<dyn Shape>),
}

impl ColliderShape {
    /// The convex parts of the shape. One that is written in Rust is one part, even if it has dents.
    pub fn parts(&self) -> impl Iterator<Item = &dyn Shape> {
        let (whole, pieces): (Option<&dyn Shape>, &[Convex]) = match self {
            Self::Rectangle(shape) => (Some(shape), &[]),
            Self::Circle(shape) => (Some(shape), &[]),
            Self::Polygon(shape) => (Some(shape), &[]),
            Self::Other(shape) => (Some(&**shape), &[]),
            Self::Pieces(pieces) => (None, pieces),
        };
        whole.into_iter().chain(pieces.iter().map(|it| it as &dyn Shape))
    }

    /// Gives each of the shape's convex pieces.
    pub fn pieces(&self, mut give: impl FnMut(Convex)) {
        match self {
            Self::Rectangle(Rectangle { size }) => give(Convex::rectangle([-size / 2.0, size / 2.0])),
            Self::Circle(Circle { radius }) => give(Convex::new(&[DVec2::ZERO], *radius)),
            Self::Polygon(polygon) => Convex::fan(polygon.corners()).for_each(give),
            Self::Pieces(pieces) => pieces.iter().copied().for_each(give),
            Self::Other(shape) => Convex::fan(&outline(&**shape)).for_each(give),
        }
    }

    /// The shape turned and stretched by a matrix.
    pub fn posed(self, matrix: DMat2) -> Self {
        let polygon = |corners: &[DVec2]| Self::Polygon(Polygon::around(corners.iter().map(|&it| matrix * it)));
        match self {
            Self::Rectangle(Rectangle { size }) if matrix.x_axis.y == 0.0 && matrix.y_axis.x == 0.0 => {
                Self::Rectangle(Rectangle { size: matrix.abs() * size })
            }
            Self::Circle(Circle { radius }) if let Some(scale) = uniform_scale(matrix) => {
                Self::Circle(Circle { radius: radius * scale })
            }
            Self::Pieces(pieces) => {
                let mut posed = Vec::with_capacity(pieces.len());
                pieces.iter().for_each(|it| it.transform(DAffine2::from_mat2(matrix), |it| posed.push(it)));
                Self::Pieces(posed.into())
            }
            Self::Polygon(own) => polygon(own.corners()),
            _ => polygon(&Vec::from_iter(self.parts().flat_map(outline))),
        }
    }

    /// Roughly the nanoseconds that one test of the shape takes, which is the fuel that it costs.
    pub fn work(&self) -> usize {
        match self {
            Self::Rectangle(_) | Self::Circle(_) => 30,
            Self::Polygon(polygon) => 200 + 40 * polygon.corners().len(),
            Self::Pieces(pieces) => 200 + 40 * pieces.len(),
            Self::Other(_) => 2000,
        }
    }

    /// The fuel that a ray costs, besides [`work`](Self::work). It finds a polygon's side by bisection.
    pub fn ray_work(&self) -> usize {
        self.work() * if matches!(self, Self::Polygon(_) | Self::Other(_)) { 12 } else { 3 }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let around = |reach: DVec2| Bounds { min: -reach, max: reach };
        match self {
            Self::Rectangle(Rectangle { size }) => around(size / 2.0),
            Self::Circle(Circle { radius }) => around(DVec2::splat(*radius)),
            Self::Polygon(shape) => shape.bounds(),
            Self::Pieces(pieces) => pieces.iter().map(Shape::bounds).fold(Bounds::NONE, Bounds::union).grown(HAIR),
            Self::Other(shape) => shape.bounds(),
        }
    }

    /// Whether this shape overlaps `other`, which is `offset` away and whose bounds are known to overlap its own.
    #[inline]
    pub fn overlaps(&self, other: &Self, offset: DVec2) -> bool {
        match (self, other) {
            (Self::Rectangle(_), Self::Rectangle(_)) => true,
            (Self::Circle(a), Self::Circle(b)) => Circle { radius: a.radius + b.radius }.contains(offset),
            (Self::Rectangle(Rectangle { size }), Self::Circle(circle))
            | (Self::Circle(circle), Self::Rectangle(Rectangle { size })) => {
                circle.contains((offset.abs() - size / 2.0).max(DVec2::ZERO))
            }
            _ => self
                .near_parts(other, offset, DVec2::ZERO)
                .any(|(a, b)| a.overlaps(b, offset) && b.overlaps(a, -offset)),
        }
    }

    /// The pairs of parts that may have met, where `other` is `offset` away after this shape has made a step.
    fn near_parts<'a>(
        &'a self,
        other: &'a Self,
        offset: DVec2,
        step: DVec2,
    ) -> impl Iterator<Item = (&'a dyn Shape, &'a dyn Shape)> {
        let is_pieces = |it: &Self| matches!(it, Self::Pieces(_));
        let is_one_pair = !is_pieces(self) && !is_pieces(other);
        self.parts().flat_map(move |ours| {
            let swept = (!is_one_pair).then(|| ours.bounds()).map(|Bounds { min, max }| Bounds {
                min: min.min(min - step) - offset,
                max: max.max(max - step) - offset,
            });
            other
                .parts()
                .filter(move |it| swept.is_none_or(|swept| it.bounds().meets(&swept)))
                .map(move |it| (ours, it))
        })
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
            true if self.step == DVec2::ZERO && other.step == DVec2::ZERO => self.overlaps(other).then_some(1.0),
            true => {
                let parts = || self.geometry.near_parts(&other.geometry, offset, step);
                let overlap_at = |offset| parts().any(|(ours, theirs)| ours.overlaps(theirs, offset));
                // Two colliders that are only separating were reported in the last tick.
                let is_parting = !self.is_new && !other.is_new && overlap_at(offset + step) && !overlap_at(offset);
                let shares =
                    parts().filter_map(|(ours, theirs)| first_overlap(ours, step, (theirs, offset + step), 16));
                shares.reduce(f64::min).filter(|_| !is_parting)
            }
        }
    }

    /// How two colliders that overlap, or nearly, do so. Of several places it gives the deepest.
    pub fn overlap(&self, other: &Self) -> Option<Overlap> {
        const MOST_PAIRS: usize = 16;
        let offset = other.center - self.center;
        let near = || self.geometry.near_parts(&other.geometry, offset, DVec2::ZERO);
        let mut pairs = Vec::from_iter(near().filter(|(a, b)| a.overlaps(*b, offset)).take(MOST_PAIRS));
        if pairs.is_empty() {
            pairs.extend(near().take(1));
        }
        let deepest = pairs.into_iter().map(|(a, b)| overlap(a, b, offset)).max_by(|a, b| a.depth.total_cmp(&b.depth));
        deepest.map(|it| Overlap { point: it.point + self.center, ..it })
    }

    fn contains(&self, point: DVec2) -> bool {
        match &self.geometry {
            // A point on the seam between two pieces is inside.
            ColliderShape::Pieces(pieces) => {
                pieces.iter().any(|it| it.separation(point - self.center, DVec2::ZERO).0 <= 0.0)
            }
            whole => whole.parts().any(|it| it.contains(point - self.center)),
        }
    }

    /// The fraction of a ray at which it enters the collider from outside, and the normal there.
    pub fn ray(&self, from: DVec3, step: DVec3) -> Option<(f64, DVec3)> {
        let to_lid = (self.heights[usize::from(step.z < 0.0)] - from.z) / step.z;
        if (0.0..=1.0).contains(&to_lid) && self.contains((from + step * to_lid).truncate()) {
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
            ColliderShape::Pieces(pieces) => {
                let mut hits = Vec::from_iter(pieces.iter().filter_map(|it| it.ray(start - self.center, way)));
                hits.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
                // The seam between two pieces is no face.
                let is_face = |&(share, normal): &(f64, DVec2)| !self.contains(start + way * share + normal * HAIR);
                hits.into_iter().take(8).find(is_face)?
            }
            whole => {
                let shape = whole.parts().next()?;
                // The edge there runs through the point where a ray just beside this one hits.
                let dot = Rectangle { size: DVec2::ZERO };
                let aside = way.perp().normalize_or_zero() / 1024.0;
                let end = |start: DVec2| first_overlap(&dot, way, (shape, self.center - start), 48);
                let share = end(start).filter(|_| !shape.contains(start - self.center))?;
                let edge = end(start + aside).map_or(aside, |other| aside + way * (other - share));
                (share, edge.perp().normalize_or_zero())
            }
        };
        (self.heights[0]..self.heights[1]).contains(&(from.z + step.z * share)).then_some((share, normal.extend(0.0)))
    }
}
