//! Circles and polygons as runs of pixels. A pixel belongs to one if its middle does.

use crate::primitive::Circle;
use crate::quad::LEAN;

/// The rows of a frame whose middles lie between two heights, each with that middle.
fn rows(top: f64, bottom: f64, height: f64) -> impl Iterator<Item = (f64, f64)> {
    let [first, end] = [top, bottom].map(|edge| (edge - 0.5 - LEAN).ceil().clamp(0.0, height) as u32);
    (first..end).map(|row| (f64::from(row), f64::from(row) + 0.5 + LEAN))
}

/// Hands `run` each row with the two edges of a run in it.
pub(crate) fn circle(circle: &Circle, height: f64, mut run: impl FnMut(f64, [f64; 2])) {
    // Like a sprite it is snapped by its corner, so that it keeps its pattern as it moves.
    let outer = f64::from(circle.radius);
    let squash = f64::from(circle.squash);
    let snap = |center: f32, half: f64| (f64::from(center) - half + 0.5).floor() + half;
    let x = snap(circle.center[0], outer);
    let y = snap(circle.center[1], outer * squash);
    let inner = (outer - f64::from(circle.thickness)).max(0.0);
    for (row, middle) in rows(y - outer * squash, y + outer * squash, height) {
        let down = (middle - y) / squash;
        match [outer, inner].map(|radius| (radius * radius - down * down).max(0.0).sqrt()) {
            [outer, 0.0] => run(row, [x - outer, x + outer]),
            [outer, inner] => [[x - outer, x - inner], [x + inner, x + outer]].into_iter().for_each(|it| run(row, it)),
        }
    }
}

/// Hands `run` each stretch of a row that is inside a polygon, by the even-odd rule.
pub(crate) fn polygon(corners: &[[f32; 2]], height: f64, mut run: impl FnMut(f64, [f64; 2])) {
    let corners = corners.iter().map(|corner| corner.map(f64::from));
    let (top, bottom) = corners.clone().fold((f64::MAX, f64::MIN), |(top, bottom), [_, y]| (top.min(y), bottom.max(y)));
    let mut crossings = Vec::new();
    for (row, y) in rows(top, bottom, height) {
        let edges = corners.clone().zip(corners.clone().cycle().skip(1)).filter(|(a, b)| (a[1] <= y) != (b[1] <= y));
        crossings.clear();
        crossings.extend(edges.map(|(a, b)| a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])));
        crossings.sort_by(f64::total_cmp);
        for &edges in crossings.as_chunks().0 {
            run(row, edges);
        }
    }
}
