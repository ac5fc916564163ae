//! The `Collider` component, and the touches between colliders. Each has its shape from its own fields, or from a
//! sibling that is a shape written in Rust.

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, Record};
use runewheel_world::{
    BreedId, Circle, ColliderShape, ComponentInstance, ComponentStatus, Crowd, FiberOwner, InputEvent, Perspective,
    PlacedCollider, Polygon, Rectangle, Row, Scope, Touches,
};

use crate::bind::{Component, Declaration, Group, Registry};
use crate::sim::{Cx, GameHost, Lifecycle, System, fail, notify};

/// The most points of a collider's polygon, and groups that it lists. With the limit on pairs, they bound the work.
const MOST_POINTS: usize = 32;
const MOST_GROUPS: usize = 64;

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
    /// Up to 32 points of a polygon, from the actor. The shape is the smallest convex one around them.
    pub polygon: Option<Vec<DVec2>>,
    /// The offset from the actor to the shape.
    pub offset: DVec2,
    /// How far up from its actor the collider reaches. With 0 it touches at any height.
    pub height: f64,
    /// The only groups that the collider touches. Without a list it touches all.
    pub touches: Option<Vec<Group>>,
    /// Whether the collider also touches what it passes through between two ticks.
    pub fast: bool,
}

impl Component for Collider {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// Places an actor's collider that has these slots, unless it has no shape. If it has several, the last counts.
fn place_collider(cx: &Cx<'_>, row: Row, slots: &[u64]) -> Result<Option<PlacedCollider>, Fault> {
    let (height, groups) = (Collider::HEIGHT.get(slots), Collider::TOUCHES.get(slots));
    let place = cx.host.world.at(row).place();
    let heap = &cx.machine.memory.heap;
    let shapes = (Collider::POLYGON.get(slots), Collider::CIRCLE.get(slots), Collider::RECT.get(slots));
    let geometry = match (cx.host.cartridge.rust.shape_of(cx, row), shapes) {
        (Some(own), _) => ColliderShape::Other(own?),
        (_, (Some(points), ..)) => ColliderShape::Other(Box::new(polygon(heap.slots(points))?)),
        (_, (_, Some(radius), _)) => ColliderShape::Circle(Circle { radius }),
        (_, (.., Some(size))) => ColliderShape::Rectangle(Rectangle { size }),
        _ => return Ok(None),
    };
    let has_height = height > 0.0 && cx.host.cartridge.manifest.projection().perspective != Perspective::Side;
    let heights = if has_height { [place.z, place.z + height] } else { [f64::NEG_INFINITY, f64::INFINITY] };

    if groups.is_some_and(|list| heap.slots(list).len() > MOST_GROUPS) {
        return Err(Fault::new(format_args!("a collider can list at most {MOST_GROUPS} groups")));
    }
    let center = place.truncate() + Collider::OFFSET.get(slots);
    let is_new = cx.host.world.is_newcomer(row);
    Ok(Some(PlacedCollider { row, geometry, center, heights, step: DVec2::ZERO, is_new, groups }))
}

/// How far a collider reaches from its centre, if [`place_collider`] is sure to give a rectangle or a circle. With that
/// comes whether it is plain, as [`Touches::add_box`] means it.
#[inline(always)]
fn simple_reach(cx: &Cx<'_>, row: Row, slots: &[u64; Collider::SLOTS]) -> Option<(DVec2, bool)> {
    let (circle, groups) = (Collider::CIRCLE.get(slots), Collider::TOUCHES.get(slots));
    let is_sound = groups.is_none_or(|list| cx.machine.memory.heap.slots(list).len() <= MOST_GROUPS);
    let reach = circle.map(DVec2::splat).or(Collider::RECT.get(slots).map(|size| size / 2.0));
    let is_simple =
        || is_sound && Collider::POLYGON.get(slots).is_none() && !cx.host.cartridge.rust.has_shape(&cx.host.world, row);
    let is_plain = circle.is_none() && groups.is_none() && Collider::HEIGHT.get(slots) <= 0.0;
    reach.filter(|_| is_simple()).map(|reach| (reach, is_plain))
}

/// Any actor's placed collider. An actor whose collider rests or is faulty has none.
pub(crate) fn collider_of(cx: &Cx<'_>, row: Row) -> Option<PlacedCollider> {
    let world = &cx.host.world;
    let instance = Some(&world.at(row).instances()[world.at(row).find(cx.host.cartridge.id::<Collider>())?])
        .filter(|it| !it.is_resting)?;
    place_collider(cx, row, world.instance_fields(instance)).ok()?
}

fn polygon(slots: &[u64]) -> Result<Polygon, Fault> {
    match slots.as_chunks().0 {
        points if points.len() > MOST_POINTS => {
            Err(Fault::new(format_args!("a polygon has at most {MOST_POINTS} points")))
        }
        points => Ok(Polygon::around(points.iter().map(|point| DVec2::from(point.map(f64::from_bits))))),
    }
}

/// Finds the colliders that overlap, and sends them `touch`. Its lists are kept for their memory.
#[derive(Default)]
struct TouchSystem {
    /// Where each fast collider was before the tick.
    starts: Vec<(Row, DVec2)>,
    touches: Touches,
}

impl System for TouchSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        let world = &cx.host.world;
        let fast = world
            .instances_of(cx.host.cartridge.id::<Collider>())
            .filter(|(_, instance)| Collider::FAST.get(world.instance_fields(instance)));
        self.starts.clear();
        self.starts.extend(fast.map(|(row, _)| (row, world.at(row).pos())));
        self.starts.sort_unstable_by_key(|&(row, _)| row);
    }

    fn collide(&mut self, cx: &mut Cx<'_>) {
        let Self { starts, touches } = self;
        loop {
            let world = &cx.host.world;
            let owners = &cx.host.cartridge.owners;
            let faults = gather(cx, starts, touches);
            let rooms = (owners.count, cx.host.limits.tick_touches);
            let payer = |it: BreedId| owners.breeds[it.index()];
            let found = world.find_touches(|row| collider_of(cx, row), &cx.machine.memory.heap, rooms, payer, touches);
            for (row, fault) in faults {
                let collider = cx.host.world.at(row).find(cx.host.cartridge.id::<Collider>());
                if let Some(instance) = collider {
                    fail(cx, FiberOwner::Component(row, instance), &fault);
                }
            }
            let Err(crowd) = found else { break };
            disperse(cx.host, &crowd);
        }
        for &(_, older, younger) in &touches.pairs {
            if cx.host.world[older].is_alive() && cx.host.world[younger].is_alive() {
                touch(cx, older, younger);
                touch(cx, younger, older);
            }
        }
    }
}

/// Adds every collider that takes part to `touches`, and gives the faults of those that have no proper shape.
#[inline(never)]
fn gather(cx: &Cx<'_>, starts: &[(Row, DVec2)], touches: &mut Touches) -> Vec<(Row, Fault)> {
    let (world, mut faults) = (&cx.host.world, Vec::new());
    touches.clear();
    for (row, slots) in world.colliders(cx.host.cartridge.id::<Collider>()) {
        let slots = slots.first_chunk().expect("they are a collider's");
        let pos = world.at(row).pos();
        let start = starts.binary_search_by_key(&row, |&(row, _)| row).ok().map(|at| starts[at].1);
        if let (None, Some((reach, is_plain))) = (start, simple_reach(cx, row, slots)) {
            touches.add_box(row, pos + Collider::OFFSET.get(slots), reach, is_plain);
            continue;
        }
        let step = start.map(|start| pos - start).filter(|it| it.is_finite()).unwrap_or_default();
        match place_collider(cx, row, slots) {
            Ok(Some(collider)) => touches.add(PlacedCollider { step, ..collider }),
            Ok(None) => {}
            Err(fault) => faults.push((row, fault)),
        }
    }
    faults
}

fn touch(cx: &mut Cx<'_>, row: Row, other: Row) {
    for instance in 0..cx.host.world.at(row).instances().len() {
        let ComponentInstance { status, component, .. } = cx.host.world.at(row).instances()[instance];
        if cx.host.cartridge.handlers[component.index()].of(Lifecycle::Touch).is_some()
            && status != ComponentStatus::New
        {
            notify(cx, row, instance, Lifecycle::Touch, Some(cx.host.world[other].id));
        }
    }
}

/// Makes the colliders of one breed rest. Those of the others are innocent, and go on touching.
#[cold]
fn disperse(host: &mut GameHost, &Crowd(id): &Crowd) {
    let seconds = host.world.rest(host.cartridge.id::<Collider>(), Scope::Breed(id), host.cartridge.manifest.tick_rate);
    let breed = &host.cartridge.breeds[id.index()];
    let consequence =
        format!("in tick {}; Collider rests on every `{}` for {seconds} s", host.world.tick(), breed.name);
    let error = Diagnostic::new(breed.span, "too many colliders overlap in one tick (limits.tick_touches)");
    host.report(error.note(consequence));
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Collider>();
    registry.system::<TouchSystem>();
}
