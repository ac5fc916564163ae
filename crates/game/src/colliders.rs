//! The world's colliders. Each has its shape from its own fields, or from a sibling that is a shape written in Rust.

use glam::DVec2;
use runewheel_vm::Fault;
use runewheel_world::builtin::Collider;
use runewheel_world::{Circle, Contour, Figure, Perspective, Polygon, Rectangle, Row};

use crate::handlers::Cx;

/// The most points of a collider's polygon, and groups that it lists. With the limit on pairs, they bound a tick's work.
const MOST_POINTS: usize = 32;
const MOST_GROUPS: usize = 64;

/// An actor's collider with these slots, unless it has no shape. If it has several, the last counts.
pub(crate) fn figure(cx: &Cx<'_>, row: Row, slots: &[u64]) -> Result<Option<Figure>, Fault> {
    let collider = Collider::read(slots);
    let place = cx.host.world.at(row).place();
    let heap = &cx.machine.memory.heap;
    let contour = match (cx.host.cartridge.rust.shape_of(cx, row), &collider) {
        (Some(own), _) => Contour::Other(own?),
        (_, &Collider { polygon: Some(points), .. }) => Contour::Other(Box::new(polygon(heap.slots(points))?)),
        (_, &Collider { circle: Some(radius), .. }) => Contour::Circle(Circle { radius }),
        (_, &Collider { rect: Some(size), .. }) => Contour::Rectangle(Rectangle { size }),
        _ => return Ok(None),
    };
    let has_height = collider.height > 0.0 && cx.host.cartridge.manifest.space().perspective != Perspective::Side;
    let heights = if has_height { [place.z, place.z + collider.height] } else { [f64::NEG_INFINITY, f64::INFINITY] };
    let groups = collider.touches;
    if groups.is_some_and(|list| heap.slots(list).len() > MOST_GROUPS) {
        return Err(Fault::new(format_args!("a collider can list at most {MOST_GROUPS} groups")));
    }
    let center = place.truncate() + collider.offset;
    let is_new = cx.host.world.is_newcomer(row);
    Ok(Some(Figure { row, contour, center, heights, step: DVec2::ZERO, is_new, groups }))
}

/// How far a collider reaches from its centre, if its [`figure`] is sure to be a rectangle or a circle. With that comes
/// whether it is plain, as [`Touches::add_box`](runewheel_world::Touches::add_box) means it.
#[inline(always)]
pub(crate) fn simple_reach(cx: &Cx<'_>, row: Row, collider: &Collider) -> Option<(DVec2, bool)> {
    let is_sound = collider.touches.is_none_or(|list| cx.machine.memory.heap.slots(list).len() <= MOST_GROUPS);
    let reach = collider.circle.map(DVec2::splat).or(collider.rect.map(|size| size / 2.0));
    let is_simple = || is_sound && collider.polygon.is_none() && !cx.host.cartridge.rust.has_shape(&cx.host.world, row);
    let is_plain = collider.circle.is_none() && collider.touches.is_none() && collider.height <= 0.0;
    reach.filter(|_| is_simple()).map(|reach| (reach, is_plain))
}

/// The [`figure`] of any actor. One whose collider rests or is faulty has none.
pub(crate) fn figure_of(cx: &Cx<'_>, row: Row) -> Option<Figure> {
    let world = &cx.host.world;
    let part =
        Some(&world.at(row).parts()[world.at(row).find(cx.host.cartridge.collider)?]).filter(|it| !it.is_resting)?;
    figure(cx, row, world.part_fields(part)).ok()?
}

fn polygon(slots: &[u64]) -> Result<Polygon, Fault> {
    match slots.as_chunks().0 {
        points if points.len() > MOST_POINTS => {
            Err(Fault::new(format_args!("a polygon has at most {MOST_POINTS} points")))
        }
        points => Ok(Polygon::around(points.iter().map(|point| DVec2::from(point.map(f64::from_bits))))),
    }
}
