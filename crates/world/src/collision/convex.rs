//! Convex pieces, of which solids and concave colliders of any shape are made.

use glam::{DAffine2, DMat2, DVec2, dvec2};

use crate::collision::shape::outline;
use crate::collision::solid_box::SKIN;
use crate::{Polygon, Shape};

/// The distance at which a sweep has arrived.
const ARRIVED: f64 = 1e-9;
/// The most steps of a sweep. One that meets a flat side takes a step for each side at most, and a round one about five.
const MOST_STEPS: usize = 32;

/// All within a radius of a convex polygon that has up to four corners. With one it is a circle, and with two a capsule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convex {
    /// The corners in order, with the last repeated.
    corners: [DVec2; 4],
    len: u8,
    /// How far the piece reaches beyond its polygon.
    pub radius: f64,
}

/// The factor by which a matrix scales every length, unless it scales some more than others.
pub(crate) fn uniform_scale(matrix: DMat2) -> Option<f64> {
    let [x, y] = [matrix.x_axis.length(), matrix.y_axis.length()];
    ((x - y).abs() <= 1e-9 * x && matrix.x_axis.dot(matrix.y_axis).abs() <= 1e-9 * x * y).then_some(x)
}

fn area(points: &[DVec2]) -> f64 {
    points.windows(2).map(|it| (it[0] - points[0]).perp_dot(it[1] - points[0])).sum::<f64>().abs() / 2.0
}

impl Convex {
    /// A piece with one to four corners, in order.
    pub fn new(corners: &[DVec2], radius: f64) -> Self {
        Self { corners: std::array::from_fn(|at| corners[at.min(corners.len() - 1)]), len: corners.len() as u8, radius }
    }

    /// A rectangle from one corner to the opposite one.
    pub fn rectangle([min, max]: [DVec2; 2]) -> Self {
        Self::new(&[min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)], 0.0)
    }

    /// The capsule that fills a box around (0, 0), or the circle if that is square.
    pub fn capsule(size: DVec2) -> Self {
        let radius = size.min_element() / 2.0;
        Self::new(&[radius - size / 2.0, size / 2.0 - radius], radius)
    }

    /// The pieces of a convex polygon.
    pub fn fan(corners: &[DVec2]) -> impl Iterator<Item = Self> {
        let last = corners.len().saturating_sub(1);
        (1..last).step_by(2).map(move |at| Self::new(&[0, at, at + 1, last.min(at + 2)].map(|it| corners[it]), 0.0))
    }

    /// The pieces of a polygon, which may be concave. One whose sides cross is taken for its convex hull.
    pub fn polygon(points: &[DVec2]) -> Vec<Self> {
        let (hull, own) = (Polygon::around(points.iter().copied()), area(points));
        let mut indices = Vec::<u32>::new();
        if own < hull.area() * (1.0 - 1e-9) {
            earcut::Earcut::new().earcut(points.iter().map(DVec2::to_array), &[], &mut indices);
        }
        let triangles = indices.as_chunks::<3>().0.iter().map(|it| Self::new(&it.map(|at| points[at as usize]), 0.0));
        let covered: f64 = triangles.clone().map(|it| it.area()).sum();
        if own > 0.0 && (covered - own).abs() <= own * 1e-6 {
            triangles.collect()
        } else {
            Self::fan(hull.corners()).collect()
        }
    }

    /// The pieces of a line through some points.
    pub fn polyline(points: &[DVec2]) -> Vec<Self> {
        let ends = points.windows(2).filter(|it| it[0] != it[1] && (it[0] - it[1]).is_finite());
        ends.map(|ends| Self::new(ends, 0.0)).collect()
    }

    /// The piece moved by a step.
    pub fn moved(self, step: DVec2) -> Self {
        Self { corners: self.corners.map(|it| it + step), ..self }
    }

    /// Gives the piece as a transform leaves it. A round one that is squeezed becomes a polygon, of several pieces.
    pub fn transform(&self, transform: DAffine2, mut give: impl FnMut(Self)) {
        match if self.radius == 0.0 { Some(1.0) } else { uniform_scale(transform.matrix2) } {
            Some(scale) => {
                let corners = self.corners.map(|it| transform.transform_point2(it));
                give(Self { corners, radius: self.radius * scale, ..*self })
            }
            None => {
                let corners = Vec::from_iter(outline(self).into_iter().map(|it| transform.transform_point2(it)));
                Self::fan(&corners).for_each(give)
            }
        }
    }

    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let count = if self.len > 2 { 4 } else { 1 };
        (0..count).map(|at| (self.corners[at], self.corners[(at + 1) % 4])).filter(|(from, to)| from != to)
    }

    /// The signed distance to a box that reaches `half` from `center`, and the way in which that grows fastest. Between
    /// two sharp corners it is less than the true distance, and still positive.
    pub(crate) fn separation(&self, center: DVec2, half: DVec2) -> (f64, DVec2) {
        let corners = self.corners.map(|it| it - center);
        let mut best = (f64::MIN, DVec2::Y);
        for axis in [DVec2::Y, DVec2::X].into_iter().chain(self.sides().map(|(a, b)| (b - a).perp().normalize())) {
            let [a, b, c, d] = corners.map(|it| it.dot(axis));
            let reach = half.dot(axis.abs());
            for side in [(-a.max(b).max(c).max(d) - reach, axis), (a.min(b).min(c).min(d) - reach, -axis)] {
                best = if side.0 > best.0 { side } else { best };
            }
        }
        if self.radius > 0.0 && best.0 > ARRIVED {
            let from_corners = corners.map(|it| it.max(-half).min(half) - it);
            let from_sides = self.sides().flat_map(|(a, b)| {
                let away = (center - a).perp_dot(b - a).signum() * (b - a).perp();
                let corner = center + half.copysign(away) - a;
                let share = corner.dot(b - a) / (b - a).length_squared();
                (0.0..=1.0).contains(&share).then(|| corner - (b - a) * share)
            });
            let gaps = from_corners.into_iter().chain(from_sides).filter(|it| it.length_squared() >= best.0 * best.0);
            let gap = gaps.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            best = gap.filter(|_| !self.faces(center, half, best.1)).map_or(best, |it| (it.length(), it.normalize()));
        }
        (best.0 - self.radius, best.1)
    }

    /// Whether the parts of the polygon and of a box that are nearest along a normal are straight across from each other.
    fn faces(&self, center: DVec2, half: DVec2, normal: DVec2) -> bool {
        let stretch = |corners: [DVec2; 4], way: DVec2| {
            let front = corners.iter().map(|it| it.dot(way)).fold(f64::MIN, f64::max);
            let along = corners.into_iter().filter(|it| it.dot(way) >= front - ARRIVED).map(|it| it.perp_dot(normal));
            along.fold((f64::MAX, f64::MIN), |(first, last), it| (first.min(it), last.max(it)))
        };
        let ours = stretch(self.corners.map(|it| it - center), normal);
        let theirs = stretch(Self::rectangle([-half, half]).corners, -normal);
        ours.0 <= theirs.1 && theirs.0 <= ours.1
    }

    /// How far a box goes along a unit vector until its separation is `level`, and the normal there. Separation is a
    /// convex function of the place, so Newton's method never goes too far.
    fn advance(&self, center: DVec2, half: DVec2, way: DVec2, level: f64) -> Option<(f64, DVec2)> {
        let mut met = None;
        let mut gone = 0.0;
        for _ in 0..MOST_STEPS {
            let (distance, normal) = self.separation(center + way * gone, half);
            let nearing = -normal.dot(way);
            if distance <= level + ARRIVED {
                return if nearing > ARRIVED { Some((gone, normal)) } else { met };
            }
            gone += (nearing > ARRIVED).then(|| (distance - level) / nearing)?;
            met = Some((gone, normal));
        }
        met
    }

    /// How far a box can go along a unit vector, and the normal of what stops it. What it only grazes does not.
    pub(crate) fn sweep(&self, center: DVec2, half: DVec2, way: DVec2) -> Option<(f64, DVec2)> {
        let (_, normal) = self.advance(center, half, way, -SKIN / 2.0)?;
        Some((self.advance(center, half, way, 0.0).map_or(0.0, |(gone, _)| gone), normal))
    }

    /// The fraction of a ray at which it enters the piece from outside, and the normal there.
    pub(crate) fn ray(&self, from: DVec2, step: DVec2) -> Option<(f64, DVec2)> {
        let way = step.try_normalize().filter(|_| self.separation(from, DVec2::ZERO).0 >= -ARRIVED)?;
        let (gone, normal) = self.advance(from, DVec2::ZERO, way, 0.0)?;
        Some((gone / step.length(), normal)).filter(|it| it.0 <= 1.0)
    }
}

impl Shape for Convex {
    fn area(&self) -> f64 {
        let around: f64 = (0..4).map(|at| self.corners[at].distance(self.corners[(at + 1) % 4])).sum();
        area(&self.corners) + self.radius * (around + std::f64::consts::PI * self.radius)
    }

    fn furthest(&self, direction: DVec2) -> DVec2 {
        let further = |a: DVec2, b: DVec2| if b.dot(direction) > a.dot(direction) { b } else { a };
        let corner = self.corners.into_iter().fold(self.corners[0], further);
        if self.radius == 0.0 { corner } else { corner + direction / direction.length() * self.radius }
    }

    fn bounds(&self) -> crate::Bounds {
        let crate::Bounds { min, max } = crate::Bounds::around(self.corners);
        crate::Bounds { min: min - self.radius, max: max + self.radius }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Circle, Rng};

    #[test]
    fn a_piece_is_as_far_from_a_point_as_the_largest_circle_there_that_misses_it() {
        let rng = &mut Rng::new(1);
        for _ in 0..5000 {
            let mut point = || dvec2(rng.between(-9.0..9.0), rng.between(-9.0..9.0));
            let (corners, center) = ([point(), point(), point()], point() * 2.0);
            let piece = Convex::new(&corners[..1 + rng.below(3) as usize], rng.between(0.1..3.0));
            let (distance, _) = piece.separation(center, DVec2::ZERO);
            let overlaps = |radius| piece.overlaps(&Circle { radius }, center);
            assert!(overlaps(distance.max(0.0) + 0.01) && (distance < 0.02 || !overlaps(distance - 0.01)), "{piece:?}");
        }
    }

    #[test]
    fn a_polygon_keeps_its_dents_unless_its_sides_cross() {
        let covered = |points: &[[f64; 2]]| {
            Convex::polygon(&Vec::from_iter(points.iter().map(|&it| it.into()))).iter().map(Shape::area).sum::<f64>()
        };
        assert_eq!(covered(&[[0.0, 0.0], [2.0, 2.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]]), 12.0);
        assert_eq!(covered(&[[0.0, 0.0], [4.0, 4.0], [4.0, 0.0], [0.0, 4.0]]), 16.0);
        assert_eq!(covered(&[[0.0, 0.0], [f64::NAN, 1.0], [4.0, 0.0], [0.0, 4.0]]), 8.0);
    }
}
