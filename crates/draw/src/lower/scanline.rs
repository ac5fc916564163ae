//! Circles and polygons as spans along rows. Without anti-aliasing, a cell belongs to a shape if its middle does.

use glam::DVec2;

use super::recorder::Recorder;
use super::snapped::{LEAN, snap};
use crate::{Area, Circle, FillRule};

/// The work of finding where a side of a shape crosses a line, and of all that follows from that.
const CROSSING_WORK: i64 = 250;

/// A stretch of a line across a row of cells that lies inside a shape.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The line's number, from the top of the row 0.
    line: i32,
    edges: [f64; 2],
}

impl Span {
    /// The cells whose middles the span covers, where each row has one line.
    pub(super) fn cells(self) -> Area {
        let ([left, right], row) = (self.edges.map(|it| snap(it - 2.0 * LEAN)), f64::from(self.line));
        Area { min: DVec2::new(left, row), max: DVec2::new(right, row + 1.0) }
    }
}

/// The lines within some bounds that lie between two heights, where each row has so many.
fn lines([top, bottom]: [f64; 2], bounds: Area, samples: u32) -> std::ops::Range<i32> {
    let samples = f64::from(samples);
    let line = |edge: f64| (edge * samples - 0.5 - LEAN).ceil().clamp(bounds.min.y * samples, bounds.max.y * samples);
    line(top) as i32..line(bottom) as i32
}

fn height_of(line: i32, samples: u32) -> f64 {
    (f64::from(line) + 0.5 + LEAN) / f64::from(samples)
}

/// The spans of a circle of pixel art, if there is work left to find them.
pub(super) fn circle(circle: &Circle, bounds: Area, out: &mut Recorder) -> Option<Vec<Span>> {
    // Like a sprite it is snapped by its corner, so that it keeps its pattern as it moves.
    let outer = f64::from(circle.radius);
    let squash = f64::from(circle.squash);
    let snap = |center: f32, half: f64| (f64::from(center) - half + 0.5).floor() + half;
    let x = snap(circle.center[0], outer);
    let y = snap(circle.center[1], outer * squash);
    let inner = (outer - f64::from(circle.thickness)).max(0.0);
    let lines = lines([y - outer * squash, y + outer * squash], bounds, 1);
    out.afford(lines.len() as i64 * CROSSING_WORK).then_some(())?;
    let mut spans = Vec::with_capacity(2 * lines.len());
    for line in lines {
        let down = (height_of(line, 1) - y) / squash;
        match [outer, inner].map(|radius| (radius * radius - down * down).max(0.0).sqrt()) {
            [outer, 0.0] => spans.push(Span { line, edges: [x - outer, x + outer] }),
            [outer, inner] => {
                spans.extend([[x - outer, x - inner], [x + inner, x + outer]].map(|edges| Span { line, edges }));
            }
        }
    }
    Some(spans)
}

/// The spans of a polygon from the top down, with so many lines to a row, if there is work left to find them.
pub(super) fn polygon(
    corners: &[DVec2],
    rule: FillRule,
    bounds: Area,
    samples: u32,
    out: &mut Recorder,
) -> Option<Vec<Span>> {
    if Area::around(corners.iter().copied()).within(bounds).is_empty() {
        return Some(Vec::new());
    }
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let sides = sides.map(|(a, b)| (a, b, lines([a.y.min(b.y), a.y.max(b.y)], bounds, samples)));
    let count: usize = sides.clone().map(|(.., lines)| lines.len()).sum();
    out.afford((count + corners.len()) as i64 * CROSSING_WORK).then_some(())?;

    let mut crossings = Vec::with_capacity(count);
    for (a, b, lines) in sides {
        // Two shapes that share a side must find the same crossings, though they go along it opposite ways.
        let (top, bottom, turn) = if a.y < b.y { (a, b, 1) } else { (b, a, -1) };
        let x = |line| top.x + (height_of(line, samples) - top.y) * (bottom.x - top.x) / (bottom.y - top.y);
        crossings.extend(lines.map(|line| (line, turn, x(line))));
    }
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.total_cmp(&b.2)));

    let is_inside = |winding: i32| if rule == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 };
    let (mut spans, mut winding, mut left) = (Vec::new(), 0, 0.0);
    for (line, turn, x) in crossings {
        match (is_inside(winding), is_inside(winding + turn)) {
            (false, true) => left = x,
            (true, false) => spans.push(Span { line, edges: [left, x] }),
            _ => {}
        }
        winding += turn;
    }
    Some(spans)
}

/// The runs of cells that some spans cover alike, each with the share that is covered.
pub(super) fn coverage(spans: &[Span], samples: u32, bounds: Area) -> Vec<(Area, f64)> {
    // Coverage is counted in whole parts of a line across a cell, so that it sums to nothing outside the shape.
    const PARTS: i32 = 256;
    let row_of = |span: &Span| span.line.div_euclid(samples as i32);
    let (mut runs, mut steps) = (Vec::new(), Vec::new());
    for spans in spans.chunk_by(|a, b| row_of(a) == row_of(b)) {
        steps.clear();
        for (edge, sign) in spans.iter().flat_map(|span| span.edges.into_iter().zip([1, -1])) {
            let parts = (edge.clamp(bounds.min.x, bounds.max.x) * f64::from(PARTS)) as i32;
            let (cell, past) = (parts.div_euclid(PARTS), parts.rem_euclid(PARTS));
            steps.extend([(cell, sign * (PARTS - past)), (cell + 1, sign * past)]);
        }
        steps.sort_unstable_by_key(|&(cell, _)| cell);
        let (row, mut covered) = (f64::from(row_of(&spans[0])), 0);
        for &[(from, step), (to, _)] in steps.array_windows() {
            covered += step;
            if from < to && covered > 0 {
                let cells = Area { min: DVec2::new(from.into(), row), max: DVec2::new(to.into(), row + 1.0) };
                runs.push((cells, f64::from(covered) / f64::from(PARTS * samples as i32)));
            }
        }
    }
    runs
}
