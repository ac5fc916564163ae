//! Finds the colliders that overlap, and tells their actors: in each tick, and at the start and the end of a touch.

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_lang::Diagnostic;
use runewheel_vm::{CompactSort, ComponentId, Fault, Record, Scalar, TypeId};
use runewheel_world::{
    ActorId, BreedId, ComponentInstance, ComponentStatus, Crowd, FiberOwner, Filter, InputEvent, Row, Scope, Touches,
};

use super::{Collider, Slots, collider_of, rough_bounds, simple_extent, slots_of};
use crate::bind::{Actor, Context, Registry, View};
use crate::sim::{Cx, GAME, GameHost, Lifecycle, Resource, System, fail, guarded, notify};

/// The fuel for calling a handler, and for working out where a touch is.
const CALL_FUEL: u64 = 20;
const OVERLAP_FUEL: u64 = 2000;
/// The most groups that a collider lists.
const MOST_GROUPS: usize = 64;
/// The most breeds whose colliders are made to rest in one tick. If that is not enough, the tick has no touches.
const MOST_DISPERSED: usize = 8;

/// What a component has to do with touches, as bits: it has a handler for them, one that is not known to do nothing,
/// and one for their start or their end.
const LISTENS: u8 = 1;
const ACTS: u8 = 2;
const TRACKS: u8 = 4;

/// Sent to an actor in the first tick in which its collider overlaps another, before `touch`.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct TouchStart {
    /// The actor that is touched.
    pub other: Actor,
    /// Where the two colliders meet.
    pub point: DVec2,
    /// The way out of the other collider.
    pub normal: DVec2,
}

/// Sent to an actor in the first tick in which its collider no longer overlaps another.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct TouchEnd {
    /// The actor that was touched, which may have gone.
    pub other: Actor,
}

/// Finds each tick's touches. Its lists are only kept to reuse their allocations.
#[derive(Default)]
struct TouchSystem {
    /// Where each fast collider was before the tick.
    starts: Vec<(Row, DVec2)>,
    touches: Touches,
    /// The bits of each component.
    interests: Vec<u8>,
    /// The actors that handle the start or the end of a touch, and each of those with an actor that it touches now.
    trackers: Vec<Row>,
    touching: Vec<(Row, ActorId)>,
    /// The pairs that each budget may have.
    limits: Vec<u64>,
}

fn event<T: Record>(host: &GameHost) -> TypeId {
    host.cartridge.rust.event::<T>().expect("the event is registered")
}

impl System for TouchSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        let world = &cx.host.world;
        let fast = world
            .instances_of(cx.host.cartridge.id::<Collider>())
            .filter(|(_, instance)| Collider::FAST.get(world.instance_fields(instance)));
        self.starts.clear();
        self.starts.extend(fast.map(|(row, _)| (row, world.at(row).pos())));
        self.starts.compact_sort_by_key(|&(row, _)| row);
    }

    fn collide(&mut self, cx: &mut Cx<'_>) {
        if cx.host.world.instances_of(cx.host.cartridge.id::<Collider>()).next().is_none() {
            return;
        }
        self.find_interests(cx.host);
        if !(0..MOST_DISPERSED).any(|_| self.find_pairs(cx)) {
            return;
        }
        self.trackers.sort_unstable();
        self.touching.clear();
        for at in 0..self.touches.pairs.len() {
            let (time, older, younger) = self.touches.pairs[at];
            if cx.host.world[older].is_alive() && cx.host.world[younger].is_alive() {
                self.touch(cx, older, younger, time);
                self.touch(cx, younger, older, time);
            }
        }
        self.touching.sort_unstable();
        self.trackers.iter().for_each(|&row| self.end_touches(cx, row));
    }
}

impl TouchSystem {
    fn find_interests(&mut self, host: &GameHost) {
        let events = [event::<TouchStart>(host), event::<TouchEnd>(host)];
        let interests = host.cartridge.handlers.iter().map(|handlers| match handlers.of(Lifecycle::Touch) {
            _ if events.iter().any(|&it| handlers.of_event(it).is_some()) => LISTENS | ACTS | TRACKS,
            Some(handler) if host.cartridge.rust.does_nothing(handler) => LISTENS,
            Some(_) => LISTENS | ACTS,
            None => 0,
        });
        self.interests.clear();
        self.interests.extend(interests);
    }

    /// Looks for the touching pairs. If they are too many, it makes some colliders rest, and gives `false`.
    fn find_pairs(&mut self, cx: &mut Cx<'_>) -> bool {
        let faults = self.gather(cx);
        let (world, owners, limit) = (&cx.host.world, &cx.host.cartridge.owners, cx.host.limits.tick_touches);
        // The mods that have colliders share twice the limit.
        let mods = self.limits.iter().skip(1).sum::<u64>().max(2);
        self.limits.fill(limit.saturating_mul(2) / mods);
        self.limits[GAME] = limit;
        let (payer, heap) = (|it: BreedId| owners.breeds[it.index()], &cx.machine.memory.heap);
        let extent_of = |row| simple_extent(cx, row, slots_of(cx, row)?);
        let found =
            world.find_touches(extent_of, |row| collider_of(cx, row), heap, &self.limits, payer, &mut self.touches);
        for (row, fault) in faults {
            if let Some(instance) = cx.host.world.at(row).find(cx.host.cartridge.id::<Collider>()) {
                fail(cx, FiberOwner::Component(row, instance), &fault);
            }
        }
        found.map_err(|crowd| disperse(cx.host, &crowd)).is_ok()
    }

    /// Adds every collider that takes part to `touches`, and gives the faults of those that have no proper shape. It
    /// leaves a 1 in `limits` for each budget that has colliders.
    #[inline(never)]
    fn gather(&mut self, cx: &Cx<'_>) -> Vec<(Row, Fault)> {
        let (world, heap, owners, mut faults) =
            (&cx.host.world, &cx.machine.memory.heap, &cx.host.cartridge.owners, Vec::new());
        let is_exact = Filter::is_exact(world.schedule_of(None));
        self.touches.clear();
        self.trackers.clear();
        self.limits.clear();
        self.limits.resize(owners.count, 0);
        for (row, slots) in world.colliders(cx.host.cartridge.id::<Collider>()) {
            let (actor, slots): (_, &Slots) = (world.at(row), slots.first_chunk().expect("they are a collider's"));
            let interest = actor.instances().iter().fold(0, |bits, it| bits | self.interests[it.component.index()]);
            if interest & TRACKS != 0 {
                self.trackers.push(row);
            }
            if owners.count > 1 {
                self.limits[owners.breeds[actor.breed.index()]] = 1;
            }
            let groups = Collider::TOUCHES.get(slots).map(|list| heap.slots(list));
            if groups.is_some_and(|it| it.len() > MOST_GROUPS) {
                faults.push((row, Fault::new(format_args!("a collider can list at most {MOST_GROUPS} groups"))));
                continue;
            }
            let filter = || Filter::new(actor.group(), groups, interest & LISTENS != 0, interest & ACTS != 0);
            match (self.step_of(cx, row), simple_extent(cx, row, slots)) {
                (None, Some(it)) => {
                    let is_plain = (is_exact || groups.is_none()) && Collider::HEIGHT.get(slots) <= 0.0;
                    self.touches.add_extent(row, filter(), it, is_plain);
                }
                (step, _) => match rough_bounds(cx, row, slots) {
                    Ok(Some((bounds, list))) => {
                        let points = list.map_or(8, |list| heap.slots(list).len() / 2);
                        self.touches.add(row, filter(), bounds, points, step.unwrap_or_default());
                    }
                    Ok(None) => {}
                    Err(fault) => faults.push((row, fault)),
                },
            }
        }
        faults
    }

    /// How far a collider has moved in this tick, if it is fast.
    #[inline]
    fn step_of(&self, cx: &Cx<'_>, row: Row) -> Option<DVec2> {
        let (_, start) = self.starts[self.starts.binary_search_by_key(&row, |&(row, _)| row).ok()?];
        Some(cx.host.world.at(row).pos() - start).filter(|it| it.is_finite())
    }

    /// Tells an actor of a touch that began at `time`, which is a fraction of `u32::MAX` of the tick.
    fn touch(&mut self, cx: &mut Cx<'_>, row: Row, other: Row, time: u32) {
        let id = cx.host.world[other].id;
        if self.trackers.binary_search(&row).is_ok() {
            self.touching.push((row, id));
            if touched(cx, row).binary_search(&id.to_slot()).is_err() {
                self.start_touch(cx, row, other, 1.0 - f64::from(time) / f64::from(u32::MAX));
            }
        }
        for instance in 0..cx.host.world.at(row).instances().len() {
            let ComponentInstance { status, component, .. } = cx.host.world.at(row).instances()[instance];
            if self.interests[component.index()] & ACTS != 0 && status != ComponentStatus::New {
                notify(cx, row, instance, Lifecycle::Touch, Some(id));
                match cx.host.cartridge.handlers[component.index()].of(Lifecycle::Touch) {
                    Some(handler) if !cx.host.cartridge.rust.does_nothing(handler) => {
                        charge(cx.host, component, CALL_FUEL)
                    }
                    _ => {}
                }
            }
        }
    }

    /// Sends `touch_start` for two colliders as they were, a fraction of the tick ago.
    fn start_touch(&self, cx: &mut Cx<'_>, row: Row, other: Row, ago: f64) {
        let [ours, theirs] = [row, other].map(|row| {
            let mut collider = collider_of(cx, row)?;
            collider.center -= self.step_of(cx, row).unwrap_or_default() * (ago - 1e-4).max(0.0);
            Some(collider)
        });
        let overlap = ours.zip(theirs).and_then(|(ours, theirs)| ours.overlap(&theirs));
        // A handler of an earlier pair may have moved either of them away.
        let [here, there] = [row, other].map(|row| cx.host.world.at(row).pos());
        let (point, normal) =
            overlap.map_or((here.midpoint(there), (here - there).normalize_or_zero()), |it| (it.point, it.normal));
        let [x, y, across, down] = [point.x, point.y, normal.x, normal.y].map(f64::to_bits);
        let arguments = [cx.host.world[row].id.to_slot(), cx.host.world[other].id.to_slot(), x, y, across, down];
        send(cx, row, event::<TouchStart>(cx.host), &arguments, OVERLAP_FUEL);
    }

    /// Notes whom an actor touches now, and tells it of those that it no longer does.
    fn end_touches(&self, cx: &mut Cx<'_>, row: Row) {
        let [first, end] =
            [false, true].map(|is_past| self.touching.partition_point(|it| it.0 < row || (is_past && it.0 == row)));
        let now = self.touching[first..end].iter().map(|it| it.1);
        let (world, before) = (&cx.host.world, touched(cx, row));
        if before.iter().copied().eq(now.clone().map(Scalar::to_slot)) {
            return;
        }
        let mut now = Vec::from_iter(now);
        let gone = before.iter().map(|&it| ActorId::from_slot(it)).filter(|it| now.binary_search(it).is_err());
        // A touch lasts while the other's group is paused.
        let is_paused = |id: &ActorId| world.row(*id).is_some_and(|it| world.is_present(it) && world.is_paused(it));
        let (paused, ended): (Vec<_>, Vec<_>) = gone.partition(is_paused);
        now.extend(paused);
        now.compact_sort();
        let (id, Some(instance)) = (world[row].id, world.at(row).find(cx.host.cartridge.id::<Collider>())) else {
            return;
        };
        guarded(cx, FiberOwner::Component(row, instance), |cx| {
            let mut context = Context::new(View::new(cx, id, None));
            context.edit(Actor(id), |it: &mut Collider| {
                it._touching = (!now.is_empty()).then(|| now.into_iter().map(Actor).collect())
            });
            context.finish(Ok(())).map_err(Fault::without_caller)
        });
        for other in ended {
            send(cx, row, event::<TouchEnd>(cx.host), &[id.to_slot(), other.to_slot()], CALL_FUEL);
        }
    }
}

/// The ids of the actors that an actor has been told that it touches, in order.
fn touched<'a>(cx: &'a Cx<'_>, row: Row) -> &'a [u64] {
    let list = slots_of(cx, row).and_then(|slots| Collider::TOUCHING.get(slots));
    list.map_or(&[], |list| cx.machine.memory.heap.slots(list))
}

fn charge(host: &mut GameHost, component: ComponentId, fuel: u64) {
    host.book(component, Resource::Fuel, fuel);
    host.enforce_budget();
}

/// Runs each of an actor's handlers for an event, at the cost of some fuel besides its own.
fn send(cx: &mut Cx<'_>, row: Row, event: TypeId, arguments: &[u64], fuel: u64) {
    for instance in 0..cx.host.world.at(row).instances().len() {
        let ComponentInstance { status, component, is_resting, .. } = cx.host.world.at(row).instances()[instance];
        let handler = cx.host.cartridge.handlers[component.index()].of_event(event);
        if let Some(handler) = handler.filter(|_| status != ComponentStatus::New && !is_resting) {
            guarded(cx, FiberOwner::Component(row, instance), |cx| handler.run(cx, row, instance, arguments));
            charge(cx.host, component, fuel);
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
    registry.system::<TouchSystem>();
    registry.built_in_event::<TouchStart>("touch_start");
    registry.built_in_event::<TouchEnd>("touch_end");
}
