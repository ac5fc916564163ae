//! Rectangles. One is a tuple of its top left and its size, as the engine's natives take and give them.

use glam::DVec2;

use crate::arithmetic::{max_float, min_float};
use crate::{Host, Natives};

type Rect = (DVec2, DVec2);

fn min(a: DVec2, b: DVec2) -> DVec2 {
    DVec2::new(min_float(a.x, b.x), min_float(a.y, b.y))
}

fn max(a: DVec2, b: DVec2) -> DVec2 {
    DVec2::new(max_float(a.x, b.x), max_float(a.y, b.y))
}

/// A rectangle's top left and its bottom right, even if its size is negative.
fn corners((corner, size): Rect) -> (DVec2, DVec2) {
    (min(corner, corner + size), max(corner, corner + size))
}

fn intersection(a: Rect, b: Rect) -> Option<Rect> {
    let (a, b) = (corners(a), corners(b));
    let (start, end) = (max(a.0, b.0), min(a.1, b.1));
    start.cmplt(end).all().then_some((start, end - start))
}

#[rustfmt::skip]
pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Rectangles");
    natives.add("rect(x, y, width, height)", "A rectangle, which is the tuple `(top_left, size)`.",
        |x: f64, y: f64, width: f64, height: f64| (DVec2::new(x, y), DVec2::new(width, height)));
    natives.add("rect_around(center, size)", "The rectangle that has this middle.", |center: DVec2, size: DVec2| (center - size / 2.0, size));
    natives.add("rect.center()", "The rectangle's middle.", |(corner, size): Rect| corner + size / 2.0);
    natives.add("rect.contains(point)", "Whether the point is inside, or on the top or the left edge.", |rect: Rect, point: DVec2| {
        let (start, end) = corners(rect);
        start.cmple(point).all() && point.cmplt(end).all()
    });
    natives.add("rect.overlaps(other)", "Whether two rectangles share more than an edge.", |a: Rect, b: Rect| intersection(a, b).is_some());
    natives.add("rect.intersection(other)", "The part that two rectangles share, if they overlap.", intersection);
    natives.add("rect.union(other)", "The smallest rectangle around both.", |a: Rect, b: Rect| {
        let (a, b) = (corners(a), corners(b));
        (min(a.0, b.0), max(a.1, b.1) - min(a.0, b.0))
    });
    natives.add("rect.grown(margin)", "The rectangle with each edge moved outwards. A negative margin shrinks it, at most to its middle.", |rect: Rect, margin: f64| {
        let (start, end) = corners(rect);
        let size = max(end - start + 2.0 * margin, DVec2::ZERO);
        ((start + end - size) / 2.0, size)
    });
    natives.add("rect.closest(point)", "The point of the rectangle that is nearest to `point`.", |rect: Rect, point: DVec2| {
        let (start, end) = corners(rect);
        min(max(point, start), end)
    });
}
