//! One tick. Its order is a promise to every game and every replay, and wins over any faster one.

use glam::DVec2;
use runewheel_lang::Diagnostic;
use runewheel_vm::Fault;
use runewheel_world::builtin::{ACTOR, Collider};
use runewheel_world::{BreedId, Crowd, Figure, Input, Keeper, Life, Part, Phase, Row, Scope, Touches};

use crate::budget::{GAME, Resource};
use crate::colliders::{figure, figure_of, simple_reach};
use crate::faults::fail;
use crate::handlers::{Cx, Moment, announce, notify, resume_due};
use crate::levels;
use crate::rust::kit::move_all;
use crate::stage::Stage;
use crate::update::update;

/// Lists that are only needed during a tick, kept for their memory.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Where each fast collider was before it.
    starts: Vec<(Row, DVec2)>,
    touches: Touches,
    doomed: Vec<Row>,
}

pub(crate) fn tick(cx: &mut Cx<'_>, input: &Input, scratch: &mut Scratch) {
    cx.host.ledger.start_tick();
    cx.host.clear_requests();
    // Those from before the first tick are heard with it.
    if cx.host.world.tick() > 0 {
        cx.host.sounds.clear();
    }
    cx.host.world.begin_tick(input);
    cx.host.world.end_rests(cx.host.cartridge.manifest.tick_rate);
    let world = &cx.host.world;
    let fast =
        world.parts_of(cx.host.cartridge.collider).filter(|(_, part)| Collider::read(world.part_fields(part)).fast);
    scratch.starts.clear();
    scratch.starts.extend(fast.map(|(row, _)| (row, world.at(row).pos())));
    scratch.starts.sort_unstable_by_key(|&(row, _)| row);
    input.data.iter().for_each(|change| announce(cx, change));
    update(cx);
    move_all(cx);
    collide(cx, scratch);
    release(cx, &mut scratch.doomed);
    cx.host.world.aim(cx.host.cartridge.manifest.space(), cx.host.cartridge.manifest.size.map(f64::from).into(), false);
    // Tests, and all else that belongs to no component, run between ticks.
    resume_due(cx, Keeper::Game, |stage| Some(stage.world.is_resting(ACTOR, Scope::Everyone)));
    limit_memory(cx);
}

#[inline(never)]
fn collide(cx: &mut Cx<'_>, Scratch { starts, touches, .. }: &mut Scratch) {
    loop {
        let world = &cx.host.world;
        let owners = &cx.host.cartridge.owners;
        let faults = gather(cx, starts, touches);
        let rooms = (owners.count, cx.host.limits.tick_touches);
        let payer = |it: BreedId| owners.breeds[it.index()];
        let found = world.find_touches(|row| figure_of(cx, row), &cx.machine.memory.heap, rooms, payer, touches);
        for (row, fault) in faults {
            let collider = cx.host.world.at(row).find(cx.host.cartridge.collider);
            if let Some(part) = collider {
                fail(cx, Keeper::Part(row, part), &fault);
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

/// Hands over every collider that takes part, and gives the faults of those that have no proper shape.
#[inline(never)]
fn gather(cx: &Cx<'_>, starts: &[(Row, DVec2)], touches: &mut Touches) -> Vec<(Row, Fault)> {
    let (world, mut faults) = (&cx.host.world, Vec::new());
    touches.clear();
    for (row, slots) in world.colliders(cx.host.cartridge.collider) {
        let collider = Collider::read(slots);
        let pos = world.at(row).pos();
        let start = starts.binary_search_by_key(&row, |&(row, _)| row).ok().map(|at| starts[at].1);
        if let (None, Some((reach, is_plain))) = (start, simple_reach(cx, row, &collider)) {
            touches.add_box(row, pos + collider.offset, reach, is_plain);
            continue;
        }
        let step = start.map(|start| pos - start).filter(|it| it.is_finite()).unwrap_or_default();
        match figure(cx, row, slots) {
            Ok(Some(figure)) => touches.add(Figure { step, ..figure }),
            Ok(None) => {}
            Err(fault) => faults.push((row, fault)),
        }
    }
    faults
}

fn touch(cx: &mut Cx<'_>, row: Row, other: Row) {
    for part in 0..cx.host.world.at(row).parts().len() {
        let Part { phase, component, .. } = cx.host.world.at(row).parts()[part];
        if cx.host.cartridge.handlers[component.index()].of(Moment::Touch).is_some() && phase != Phase::New {
            notify(cx, row, part, Moment::Touch, Some(cx.host.world[other].id));
        }
    }
}

/// Makes the colliders of one breed rest. Those of the others are innocent, and go on touching.
#[cold]
fn disperse(stage: &mut Stage, &Crowd(id): &Crowd) {
    let seconds = stage.world.rest(stage.cartridge.collider, Scope::Breed(id), stage.cartridge.manifest.tick_rate);
    let breed = &stage.cartridge.breeds[id.index()];
    let consequence =
        format!("in tick {}; Collider rests on every `{}` for {seconds} s", stage.world.tick(), breed.name);
    let error = Diagnostic::new(breed.span, "too many colliders overlap in one tick (limits.tick_touches)");
    stage.report(error.note(consequence));
}

fn release(cx: &mut Cx<'_>, doomed: &mut Vec<Row>) {
    cx.host.world.take_doomed(doomed);
    for &row in doomed.iter() {
        if cx.host.world[row].life() == Life::Destroyed {
            (0..cx.host.world.at(row).parts().len()).for_each(|part| notify(cx, row, part, Moment::Destroy, None));
        }
    }
    if !cx.host.world.levels.is_empty() {
        doomed.iter().for_each(|&row| levels::close(cx.host, row));
    }
    cx.host.world.release(doomed);
}

/// The bytes that are reachable, if those are more than is allowed.
///
/// Between collections the heap's size is an upper bound, so one is only forced when that passes the ceiling. The answer
/// then depends on what is reachable alone, and not on when garbage was last collected.
pub(crate) fn excess_memory(cx: &mut Cx<'_>) -> Option<u64> {
    let size = |cx: &Cx<'_>| (cx.machine.memory.heap.size() + cx.host.world.size()) as u64;
    let ceiling = cx.host.limits.memory + cx.host.world.memory_excess;
    if cx.machine.memory.heap.wants_collection() || size(cx) > ceiling {
        cx.collect();
    }
    Some(size(cx)).filter(|&size| size > ceiling)
}

fn limit_memory(cx: &mut Cx<'_>) {
    let world = &cx.host.world;
    if world.memory_excess > 0 && world.tick().is_multiple_of(cx.host.cartridge.manifest.tick_rate.into()) {
        cx.collect();
        if (cx.machine.memory.heap.size() + cx.host.world.size()) as u64 <= cx.host.limits.memory {
            cx.host.world.memory_excess = 0;
            cx.host.world.hoarders.clear();
        }
    }
    if excess_memory(cx).is_some()
        && let Some(costliest) = cx.host.ledger.costliest(Resource::Allocation, GAME)
    {
        cx.host.stop_and_report(costliest, "out of memory: scripts hold too much", "memory");
        cx.host.world.hoarders.insert(costliest);
        // Its data stays reachable. Without some room above that, the next to allocate anything would be blamed too.
        let limit = cx.host.limits.memory;
        let size = excess_memory(cx).unwrap_or(0);
        cx.host.world.memory_excess = (size.saturating_sub(limit) + limit / 16).min(limit);
    }
}
