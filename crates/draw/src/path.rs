//! The corners of curved and stroked shapes. Each is one closed polygon, to be filled by the non-zero rule.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec2;

use crate::Area;

/// How far, in pixels, a chord may lie from its arc. It is small, because a window may enlarge the screen.
const TOLERANCE: f64 = 0.02;
const MOST_CHORDS: f64 = 512.0;

/// Points along a circle, from one angle through a sweep. `scale` is how much the shape will be enlarged.
fn along_circle(center: DVec2, radius: f64, from: f64, sweep: f64, scale: f64) -> impl Iterator<Item = DVec2> {
    let chords = (sweep.abs() * (radius * scale / (8.0 * TOLERANCE)).sqrt()).min(MOST_CHORDS) as u32 + 1;
    (0..=chords).map(move |at| center + DVec2::from_angle(from + sweep * f64::from(at) / f64::from(chords)) * radius)
}

/// A part of a ring between two angles, so thick inwards from its radius. As thick as the radius, it is a sector.
pub fn arc(center: DVec2, radius: f64, thickness: f64, [from, to]: [f64; 2], scale: f64) -> Vec<DVec2> {
    if !(radius > 0.0 && thickness > 0.0) {
        return Vec::new();
    }
    let sweep = (to - from).clamp(-TAU, TAU);
    let inner = along_circle(center, (radius - thickness).max(0.0), from + sweep, -sweep, scale);
    along_circle(center, radius, from, sweep, scale).chain(inner).collect()
}

/// A rectangle with round corners, so thick inwards from its edge. Half as thick as its shorter side, it is filled.
pub fn rounded_rect(area: Area, radius: f64, thickness: f64, scale: f64) -> Vec<DVec2> {
    let contour = |area: Area, radius: f64| {
        let radius = radius.min(area.size().min_element() / 2.0).max(0.0);
        let centers = area.grown(-radius).corners().into_iter().zip([PI, -FRAC_PI_2, 0.0, FRAC_PI_2]);
        let mut corners =
            Vec::from_iter(centers.flat_map(|(center, from)| along_circle(center, radius, from, FRAC_PI_2, scale)));
        corners.push(corners[0]);
        if area.is_empty() { Vec::new() } else { corners }
    };
    let hole = contour(area.grown(-thickness.max(0.0)), radius - thickness);
    contour(area, radius).into_iter().chain(hole.into_iter().rev()).collect()
}

/// A line of some width through points, with round joints and ends.
pub fn stroke(points: &[DVec2], width: f64, scale: f64) -> Vec<DVec2> {
    let mut points = points.to_vec();
    points.dedup();
    let radius = width / 2.0;
    match points[..] {
        _ if width <= 0.0 => return Vec::new(),
        [point] => return along_circle(point, radius, 0.0, TAU, scale).collect(),
        _ => {}
    }
    // The outline goes up one side of the line and back down the other, so each end is a joint that turns right round.
    let back = Vec::from_iter(points.iter().copied().skip(1).rev().skip(1));
    points.extend(back);
    let mut corners = Vec::new();
    for (at, &point) in points.iter().enumerate() {
        let (before, after) = (points[(at + points.len() - 1) % points.len()], points[(at + 1) % points.len()]);
        let [inward, onward] = [point - before, after - point].map(|it| -it.normalize().perp());
        match if before == after { PI } else { inward.angle_to(onward) } {
            turn @ 0.0.. => corners.extend(along_circle(point, radius, inward.to_angle(), turn, scale)),
            _ => corners.extend([point + inward * radius, point, point + onward * radius]),
        }
    }
    corners
}
