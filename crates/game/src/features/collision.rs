//! The `Collider` component. It has its shape from its own fields, or from a sibling that is a shape written in Rust.

mod touch;

use glam::{DMat2, DVec2};
use runewheel_derive::Data;
use runewheel_vm::{Fault, Record};
use runewheel_world::builtin::COLLIDER_POINTS;
use runewheel_world::{
    ActorRef, Basis, Bounds, Circle, ColliderShape, Convex, Extent, Form, Perspective, PlacedCollider, Polygon,
    Rectangle, Row, points_of,
};

pub use self::touch::{TouchEnd, TouchStart};
use crate::bind::{Actor, Component, Declaration, Group, Registry};
use crate::features::solids::Solid;
use crate::sim::Cx;

/// What makes an actor touch others. If it has several shapes, the last counts, and a sibling that is a
/// [`Shape`](runewheel_world::Shape) comes before them all.
#[derive(Clone, Debug, Default, Data, PartialEq)]
#[data(offsets, struct_name = "ColliderFields")]
#[non_exhaustive]
pub struct Collider {
    /// The width and height of a rectangle.
    pub rect: Option<DVec2>,
    /// The radius of a circle.
    pub circle: Option<f64>,
    /// Up to 1,024 points of a polygon, from the actor. Unless the collider is `concave` or solid, the shape is their
    /// convex hull.
    pub polygon: Option<Vec<DVec2>>,
    /// The offset from the actor to the shape.
    pub offset: DVec2,
    /// How far up from its actor the collider reaches. With 0 it touches at any height.
    pub height: f64,
    /// The only groups that the collider touches. Without a list it touches all.
    pub touches: Option<Vec<Group>>,
    /// Whether the collider also touches what it passes through between two ticks.
    pub fast: bool,
    /// The width and height of a capsule, which is a rectangle whose two shorter sides are half circles.
    pub capsule: Option<DVec2>,
    /// Up to 1,024 points of a line, from the actor.
    pub polyline: Option<Vec<DVec2>>,
    /// Whether a polygon is taken as it is drawn, with its dents.
    pub concave: bool,
    /// Whether the collider turns with its actor's `rotation`.
    pub rotates: bool,
    /// Whether the collider is stretched by its actor's `scale`.
    pub scales: bool,
    /// The actors whose touch has started and not yet ended, by their ids, if the actor handles those events.
    _touching: Option<Vec<Actor>>,
}

impl Component for Collider {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

type Slots = [u64; Collider::SLOTS];

/// The fields of an actor's collider, unless it has none or that rests.
#[inline]
fn slots_of<'a>(cx: &'a Cx<'_>, row: Row) -> Option<&'a Slots> {
    let (world, collider) = (&cx.host.world, cx.host.cartridge.id::<Collider>());
    let instance = world.at(row).instances().iter().find(|it| it.component == collider && !it.is_resting)?;
    world.instance_fields(instance).first_chunk()
}

/// How a collider is turned and stretched with its actor, if it is.
#[inline]
fn pose(actor: ActorRef<'_>, slots: &Slots) -> Option<DMat2> {
    let angle = if Collider::ROTATES.get(slots) { actor.rotation() } else { 0.0 };
    let scale = if Collider::SCALES.get(slots) { actor.scale() } else { DVec2::ONE };
    (angle != 0.0 || scale != DVec2::ONE).then(|| DMat2::from_scale_angle(scale, angle))
}

/// The list of points that gives a collider its shape, if one does.
#[inline]
fn list_of(slots: &Slots) -> Option<u64> {
    Collider::POLYLINE.get(slots).or(Collider::POLYGON.get(slots).filter(|_| Collider::CAPSULE.get(slots).is_none()))
}

/// Faults if a collider has too many points.
#[inline]
fn check(cx: &Cx<'_>, slots: &Slots) -> Result<(), Fault> {
    match list_of(slots).is_some_and(|list| cx.machine.memory.heap.slots(list).len() > 2 * COLLIDER_POINTS) {
        true => Err(Fault::new(format_args!("a polygon or a polyline has at most {COLLIDER_POINTS} points"))),
        false => Ok(()),
    }
}

/// The shape that a collider's own fields give it. If they give several, the last counts.
fn own_shape(cx: &Cx<'_>, row: Row, slots: &Slots) -> Option<ColliderShape> {
    let (world, heap) = (&cx.host.world, &cx.machine.memory.heap);
    let is_exact = || Collider::CONCAVE.get(slots) || world.at(row).find(cx.host.cartridge.id::<Solid>()).is_some();
    Some(if let Some(list) = Collider::POLYLINE.get(slots) {
        ColliderShape::Pieces(Convex::polyline(&Vec::from_iter(points_of(heap, list))).into())
    } else if let Some(size) = Collider::CAPSULE.get(slots) {
        ColliderShape::Pieces([Convex::capsule(Some(size).filter(|it| it.min_element() > 0.0)?)].into())
    } else if let Some(list) = Collider::POLYGON.get(slots) {
        match is_exact() {
            true => ColliderShape::Pieces(world.pieces_of_polygon(heap, list)),
            false => ColliderShape::Polygon(Polygon::around(points_of(heap, list))),
        }
    } else if let Some(radius) = Collider::CIRCLE.get(slots) {
        ColliderShape::Circle(Circle { radius })
    } else {
        ColliderShape::Rectangle(Rectangle { size: Collider::RECT.get(slots)? })
    })
}

/// Places an actor's collider that has these slots, unless it has no shape.
fn place_collider(cx: &Cx<'_>, row: Row, slots: &Slots) -> Result<Option<PlacedCollider>, Fault> {
    check(cx, slots)?;
    let (actor, height, groups) = (cx.host.world.at(row), Collider::HEIGHT.get(slots), Collider::TOUCHES.get(slots));
    let in_rust = cx.host.cartridge.rust.shape_of(cx, row).transpose()?.map(ColliderShape::Other);
    let Some(geometry) = in_rust.or_else(|| own_shape(cx, row, slots)) else { return Ok(None) };
    let (geometry, offset) = match (pose(actor, slots), Collider::OFFSET.get(slots)) {
        (Some(pose), offset) => (geometry.posed(pose), pose * offset),
        (None, offset) => (geometry, offset),
    };
    let place = actor.place();
    let has_height = height > 0.0 && cx.host.cartridge.manifest.projection().perspective != Perspective::Side;
    let heights = if has_height { [place.z, place.z + height] } else { [f64::NEG_INFINITY, f64::INFINITY] };
    let (center, is_new) = (place.truncate() + offset, cx.host.world.is_newcomer(row));
    Ok(Some(PlacedCollider { row, geometry, center, heights, step: DVec2::ZERO, is_new, groups }))
}

/// Any actor's placed collider. An actor whose collider rests or is faulty has none.
pub(crate) fn collider_of(cx: &Cx<'_>, row: Row) -> Option<PlacedCollider> {
    place_collider(cx, row, slots_of(cx, row)?).ok()?
}

/// The box of a collider that is sure to be placed as a rectangle or a circle, just as its fields say.
#[inline(always)]
fn simple_extent(cx: &Cx<'_>, row: Row, slots: &Slots) -> Option<Extent> {
    let is_other = Collider::POLYGON.get(slots).is_some()
        | Collider::CAPSULE.get(slots).is_some()
        | Collider::POLYLINE.get(slots).is_some()
        | Collider::ROTATES.get(slots)
        | Collider::SCALES.get(slots);
    let circle = Collider::CIRCLE.get(slots).map(|radius| (DVec2::splat(radius), Form::Circle));
    let (reach, form) = circle.or(Collider::RECT.get(slots).map(|size| (size / 2.0, Form::Rectangle)))?;
    (!is_other && !cx.host.cartridge.rust.has_shape(&cx.host.world, row)).then(|| Extent {
        center: cx.host.world.at(row).pos() + Collider::OFFSET.get(slots),
        reach,
        form,
    })
}

/// A box that holds a collider of any shape, with the list of points that it has. A list's pieces are not worked out.
fn rough_bounds(cx: &Cx<'_>, row: Row, slots: &Slots) -> Result<Option<(Bounds, Option<u64>)>, Fault> {
    let (world, actor) = (&cx.host.world, cx.host.world.at(row));
    let Some(list) = list_of(slots).filter(|_| !cx.host.cartridge.rust.has_shape(world, row)) else {
        return Ok(place_collider(cx, row, slots)?.and_then(|it| Some((it.bounds()?, None))));
    };
    check(cx, slots)?;
    let Bounds { min, max } = world.bounds_of_points(&cx.machine.memory.heap, list);
    let corners = [min, min.with_x(max.x), max, max.with_x(min.x)].map(|it| it + Collider::OFFSET.get(slots));
    let pose = pose(actor, slots).unwrap_or(DMat2::IDENTITY);
    let bounds = Bounds::around(corners.map(|it| pose * it)).grown(DVec2::splat(1e-5)).moved_to(actor.pos());
    Ok(bounds.filter(|_| min.is_finite()).map(|it| (it, Some(list))))
}

/// The box of an actor's collider for the spatial index, if it has one.
pub(crate) fn extent_of(cx: &Cx<'_>, row: Row) -> (Option<Extent>, Basis) {
    let Some(slots) = slots_of(cx, row) else { return (None, Basis::Fields) };
    if let Some(it) = simple_extent(cx, row, slots) {
        let basis = Basis::Offset(Collider::OFFSET.get(slots), Some(cx.host.cartridge.id::<Collider>()));
        return ((Bounds { min: -it.reach, max: it.reach }).moved_to(it.center).map(|_| it), basis);
    }
    let list = list_of(slots).inspect(|&list| _ = cx.host.world.bounds_of_points(&cx.machine.memory.heap, list));
    let extent = rough_bounds(cx, row, slots).ok().flatten().map(|(it, _)| Extent::around(it));
    (extent, list.map_or(Basis::Fields, Basis::Points))
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Collider>();
    touch::register(registry);
}
