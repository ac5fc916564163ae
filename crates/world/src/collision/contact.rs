//! Where two convex shapes touch, by the expanding polytope algorithm.

use glam::DVec2;

use crate::Shape;

const MOST_CORNERS: usize = 40;

/// How two colliders touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The middle of where they overlap.
    pub point: DVec2,
    /// The way out of the other collider, in which the first has least far to go.
    pub normal: DVec2,
    /// How far the first collider has to go along `normal` to be clear of the other.
    pub depth: f64,
}

/// How a shape at (0, 0) overlaps another at `offset`. They must overlap, or nearly.
pub(crate) fn overlap(shape: &dyn Shape, other: &dyn Shape, offset: DVec2) -> Overlap {
    let furthest = |way: DVec2| other.furthest(way) + offset - shape.furthest(-way);
    let mut corners = Vec::from([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(furthest));
    let mut best = (f64::MAX, DVec2::X);
    while corners.len() < MOST_CORNERS {
        let sides = (0..corners.len()).filter_map(|at| {
            let normal = (corners[at] - corners[(at + 1) % corners.len()]).perp().try_normalize()?;
            Some((corners[at].dot(normal), normal, at))
        });
        let Some((inner, normal, at)) = sides.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        let corner = furthest(normal);
        best = if corner.dot(normal) < best.0 { (corner.dot(normal), normal) } else { best };
        if corner.dot(normal) - inner < 1e-12 {
            break;
        }
        corners.insert(at + 1, corner);
    }

    // Where two flat sides meet, the point is in the middle of the stretch that they share.
    let (depth, normal) = best;
    let along = normal.perp();
    let ends = |shape: &dyn Shape, way: DVec2| [-1e-6, 1e-6].map(|tilt| shape.furthest(way + along * tilt).dot(along));
    let (ours, theirs) = (ends(shape, -normal), ends(other, normal).map(|it| it + offset.dot(along)));
    let across = if ours[1] - ours[0] < theirs[1] - theirs[0] { [ours, theirs] } else { [theirs, ours] };
    let middle = across[1].map(|it| it.max(across[0][0]).min(across[0][1])).iter().sum::<f64>() / 2.0;
    let point = along * middle + normal * (shape.furthest(-normal).dot(normal) + depth / 2.0);
    Overlap { point, normal: normal + 0.0, depth: depth.max(0.0) }
}
