//! Shapes. Any two overlap by one rule, which only asks each for its furthest point in a direction, so a new shape
//! needs to know nothing of the others.

use std::f64::consts::PI;

use glam::DVec2;
use runewheel_vm::CompactSort;

use crate::Bounds;

/// The most iterations of GJK. Curves that only just touch never converge, and count as not overlapping.
const MOST_STEPS: usize = 48;

/// A region of the plane around the point (0, 0), which is where its actor is.
///
/// A convex shape needs only [`area`](Self::area) and [`furthest`](Self::furthest). One with a hole or a dent also
/// overrides [`contains`](Self::contains) and [`overlaps`](Self::overlaps): two shapes touch only if both say so.
/// Rays, and colliders that are `fast`, see it as convex all the same.
pub trait Shape {
    /// The area that the shape covers.
    fn area(&self) -> f64;

    /// The support function: a furthest point of the shape in a direction, which has any length but zero.
    fn furthest(&self, direction: DVec2) -> DVec2;

    /// The shape's smallest bounding box.
    fn bounds(&self) -> Bounds {
        let reach = |sign: f64| DVec2::new(self.furthest(DVec2::X * sign).x, self.furthest(DVec2::Y * sign).y);
        Bounds { min: reach(-1.0), max: reach(1.0) }
    }

    /// Whether a point is inside the shape, and not just on its edge.
    fn contains(&self, point: DVec2) -> bool {
        surrounds_origin(|direction| self.furthest(direction) - point)
    }

    /// Whether the shape shares more than an edge with `other`, whose (0, 0) lies at `offset`.
    fn overlaps(&self, other: &dyn Shape, offset: DVec2) -> bool {
        surrounds_origin(|direction| self.furthest(direction) - other.furthest(-direction) - offset)
    }
}

/// Whether the origin is strictly inside a convex region, by the method of Gilbert, Johnson and Keerthi: a chord of the
/// region is moved towards the origin until a triangle surrounds that, or nothing of the region lies beyond it.
fn surrounds_origin(furthest: impl Fn(DVec2) -> DVec2) -> bool {
    let beyond = |direction: DVec2| Some(furthest(direction)).filter(|point| point.dot(direction) > 0.0);
    let search = || {
        let mut a = beyond(DVec2::X)?;
        let mut b = beyond(-a)?;
        for _ in 0..MOST_STEPS {
            let (normal, turn) = ((b - a).perp(), a.perp_dot(b));
            if turn == 0.0 {
                return beyond(normal).and(beyond(-normal));
            }
            let c = beyond(normal * turn.signum())?;
            match [b.perp_dot(c), c.perp_dot(a)].map(|side| side * turn.signum() > 0.0) {
                [true, true] => return Some(c),
                [false, _] => a = c,
                [_, false] => b = c,
            }
        }
        None
    };
    search().is_some()
}

/// The corners of a convex shape, clockwise as the screen shows them. A circle gets 32.
pub fn outline(shape: &dyn Shape) -> Vec<DVec2> {
    fn fill(shape: &dyn Shape, [from, to]: [DVec2; 2], depth: u32, corners: &mut Vec<DVec2>) {
        let bulge = (from - to).perp().try_normalize().map(|way| (shape.furthest(way), way));
        match bulge.filter(|&(it, way)| depth > 0 && (it - from).dot(way) > from.distance(to) / 32.0) {
            Some((middle, _)) => {
                [[from, middle], [middle, to]].into_iter().for_each(|it| fill(shape, it, depth - 1, corners))
            }
            None => corners.extend((from != to).then_some(from)),
        }
    }
    let ends = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| shape.furthest(way));
    let mut corners = Vec::new();
    (0..4).for_each(|at| fill(shape, [ends[at], ends[(at + 1) % 4]], 5, &mut corners));
    corners
}

/// A rectangle, centred on (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    /// The width and height.
    pub size: DVec2,
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        self.size.element_product()
    }

    fn furthest(&self, direction: DVec2) -> DVec2 {
        (self.size / 2.0).copysign(direction)
    }
}

/// A circle, centred on (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// Half of the circle's width.
    pub radius: f64,
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        PI * self.radius * self.radius
    }

    fn furthest(&self, direction: DVec2) -> DVec2 {
        direction / direction.length() * self.radius
    }

    fn contains(&self, point: DVec2) -> bool {
        point.length_squared() < self.radius * self.radius
    }
}

/// A convex polygon.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    corners: Vec<DVec2>,
}

impl Polygon {
    /// The convex hull of some points, which may come in any order. A point that is not finite is left out.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        // Adding zero turns -0.0, which would sort apart, into 0.0.
        let mut points: Vec<_> = points.into_iter().filter(|it| it.is_finite()).map(|it| it + 0.0).collect();
        points.compact_sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let mut corners = Vec::new();
        // The upper edge from left to right, and then the lower from right to left.
        for _ in 0..2 {
            let start = corners.len();
            for &point in &points {
                while matches!(corners[start..], [.., a, b] if DVec2::perp_dot(b - a, point - b) <= 0.0) {
                    corners.pop();
                }
                corners.push(point);
            }
            corners.pop();
            points.reverse();
        }
        Self { corners }
    }

    /// The polygon's corners, clockwise as the screen shows them.
    pub fn corners(&self) -> &[DVec2] {
        &self.corners
    }
}

impl Shape for Polygon {
    fn area(&self) -> f64 {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(next).map(|(a, &b)| a.perp_dot(b)).sum::<f64>() / 2.0
    }

    fn furthest(&self, direction: DVec2) -> DVec2 {
        let further = |a: DVec2, b: DVec2| if b.dot(direction) > a.dot(direction) { b } else { a };
        self.corners.iter().copied().reduce(further).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::Rng;

    /// A random point on a small grid, so that shared edges and corners are common and all arithmetic is exact.
    fn point(rng: &mut Rng) -> DVec2 {
        DVec2::from_array([(); 2].map(|()| rng.below(9) as f64 - 4.0))
    }

    #[test]
    fn polygons_overlap_unless_an_edge_of_one_separates_them() {
        let (mut rng, mut overlaps) = (Rng::new(1), 0);
        for _ in 0..20_000 {
            let [a, b] = [(); 2].map(|()| Polygon::around((0..5).map(|_| point(&mut rng))));
            let offset = point(&mut rng) * 1.5;
            let separates = |edges: &Polygon, other: &Polygon, offset: DVec2| {
                let mut edges = edges.corners.iter().zip(edges.corners.iter().cycle().skip(1));
                edges
                    .any(|(&from, &to)| other.corners.iter().all(|&it| (to - from).perp_dot(it + offset - from) <= 0.0))
            };
            if a.area() > 0.0 && b.area() > 0.0 {
                let expected = !separates(&a, &b, offset) && !separates(&b, &a, -offset);
                assert_eq!(a.overlaps(&b, offset), expected, "{a:?} {b:?} {offset}");
                overlaps += usize::from(expected);
            }
        }
        assert!((5000..15_000).contains(&overlaps), "{overlaps}");
    }

    #[test]
    fn circles_and_rectangles_overlap_as_their_formulas_say() {
        let mut rng = Rng::new(2);
        for _ in 0..20_000 {
            let [radius, width, height, x, y] = [(); 5].map(|()| 0.1 + rng.fraction() * 5.0);
            let circle = Circle { radius };
            let size = dvec2(width, height);
            let offset = dvec2(x, -y);
            assert_eq!(circle.overlaps(&Circle { radius: width }, offset), offset.length() < radius + width);
            let gap = (offset.abs() - size / 2.0).max(DVec2::ZERO).length();
            assert_eq!(Rectangle { size }.overlaps(&circle, offset), gap < radius);
        }
        assert!(!Circle { radius: 2.0 }.overlaps(&Circle { radius: 3.0 }, dvec2(0.0, 5.0)));
    }

    #[test]
    fn areas_bounds_and_points() {
        let wedge = Polygon::around([dvec2(0.0, 3.0), dvec2(1.0, 1.0), dvec2(4.0, 0.0), dvec2(0.0, 0.0)]);
        assert_eq!(wedge.corners(), [dvec2(0.0, 0.0), dvec2(4.0, 0.0), dvec2(0.0, 3.0)]);
        assert_eq!((wedge.area(), wedge.bounds()), (6.0, Bounds { min: DVec2::ZERO, max: dvec2(4.0, 3.0) }));
        assert_eq!(
            [dvec2(1.0, 1.0), dvec2(2.0, 1.5), dvec2(3.0, 2.0)].map(|it| wedge.contains(it)),
            [true, false, false]
        );
        assert_eq!(
            Polygon::around([dvec2(-0.0, 5.0), dvec2(0.0, 0.0), dvec2(0.0, 10.0), dvec2(10.0, 5.0)]).area(),
            50.0
        );
        let card = Rectangle { size: dvec2(4.0, 2.0) };
        assert_eq!((card.area(), card.contains(dvec2(-1.9, 0.9)), card.contains(dvec2(2.0, 0.0))), (8.0, true, false));
        assert_eq!(Circle { radius: 2.0 }.bounds().min, dvec2(-2.0, -2.0));
    }
}
