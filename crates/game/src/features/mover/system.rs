//! Moves every mover once in a tick, in an order that lets stacks ride and crates be pushed.

use glam::DVec3;
use runewheel_vm::{CompactSort, Fault};
use runewheel_world::{ActorId, ComponentStatus, FiberOwner, InputEvent, Perspective, Row, World};

use super::Mover;
use crate::bind::{Context, View};
use crate::features::solids::Solid;
use crate::features::tilemap::Tilemap;
use crate::sim::{Cx, System, guarded};

/// The most crates in a row that one mover pushes.
const LONGEST_ROW: usize = 8;

#[derive(Default)]
pub(super) struct MoverSystem {
    /// Where each level was when movers last moved. Between ticks its `Tilemap` has that, if it is not there still.
    levels: Vec<(ActorId, DVec3)>,
}

impl MoverSystem {
    fn note_levels(&mut self, cx: &Cx<'_>, place: impl Fn(&[u64]) -> Option<DVec3>) {
        let world = &cx.host.world;
        let levels = world.instances_of(cx.host.cartridge.id::<Tilemap>());
        self.levels.clear();
        self.levels.extend(
            levels.map(|(row, it)| (world[row].id, place(world.instance_fields(it)).unwrap_or(world.at(row).place()))),
        );
        self.levels.compact_sort_by_key(|it| it.0);
    }

    /// Each level that has moved since movers last did, with where it was then.
    fn moved_levels(&self, world: &World) -> impl Iterator<Item = (Row, DVec3)> {
        let levels = self.levels.iter().filter_map(|&(id, last)| Some((world.row(id)?, last)));
        levels.filter(|&(row, last)| world.at(row).place() != last && (world.at(row).place() - last).is_finite())
    }
}

impl System for MoverSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        self.note_levels(cx, |slots| Tilemap::LAST.get(slots));
    }

    /// Moves each mover, in spawn order. Those that are solid or own a solid come first, each after what it stands on.
    fn move_actors(&mut self, cx: &mut Cx<'_>) {
        let (mover, solid) = (cx.host.cartridge.id::<Mover>(), cx.host.cartridge.id::<Solid>());
        let (mut rows, solids) = (cx.host.world.having(mover), cx.host.world.having(solid));
        if !rows.is_empty() {
            if solids.iter().any(|&row| cx.host.world.fields(row, solid).is_some_and(|it| Solid::PUSHABLE.get(it))) {
                push_crates(cx, &rows);
            }
            let world = &cx.host.world;
            // Each solid, after each mover that moves it.
            let owners = solids.iter().flat_map(|&row| world.with_owners(row).map(move |it| (it, world[row].id)));
            let mut moved =
                Vec::from_iter(owners.filter(|(it, _)| it.find(mover).is_some()).map(|(it, id)| (it.id, id)));
            moved.sort_unstable();
            let own = |id| {
                let first = moved.partition_point(|it| it.0 < id);
                let end = moved.partition_point(|it| it.0 <= id);
                moved[first..end].iter().map(|it| it.1)
            };
            let ground = |&row: &Row| world.row(Mover::GROUND.get(world.fields(row, mover)?)?.0);
            let mut carriers = Vec::from_iter(rows.extract_if(.., |row| own(world[*row].id).len() > 0));
            carriers.sort_by_cached_key(|&row| std::iter::successors(Some(row), ground).take(64).count());
            for rows in [carriers, rows].into_iter().filter(|rows| !rows.is_empty()) {
                cx.host.world.follow();
                let (world, projection) = (&cx.host.world, cx.host.cartridge.manifest.projection());
                let levels =
                    self.moved_levels(world).map(|(row, last)| (row, projection.upright(world.at(row).place() - last)));
                let levels = Vec::from_iter(levels);
                rows.into_iter().for_each(|row| run(cx, row, |context| context.advance(own(context.me), &levels)));
            }
        }
        let world = &mut cx.host.world;
        world.follow();
        for row in solids {
            let place = Some(world.at(row).place());
            if world.fields(row, solid).is_some_and(|it| Solid::LAST.get(it) != place) {
                world.fields_mut(row, solid).into_iter().for_each(|mut it| it.set_field(Solid::LAST, place));
            }
        }
        self.note_levels(cx, |_| None);
    }

    fn finish(&mut self, cx: &mut Cx<'_>) {
        let (world, tilemap) = (&mut cx.host.world, cx.host.cartridge.id::<Tilemap>());
        let has_movers = world.instances_of(cx.host.cartridge.id::<Mover>()).next().is_some();
        for &(id, last) in &self.levels {
            let Some(row) = world.row(id) else { continue };
            let last = Some(last).filter(|&it| has_movers && it.is_finite() && it != world.at(row).place());
            if world.fields(row, tilemap).is_some_and(|it| Tilemap::LAST.get(it) != last) {
                world.fields_mut(row, tilemap).into_iter().for_each(|mut it| it.set_field(Tilemap::LAST, last));
            }
        }
    }
}

/// A crate, an axis, how far a mover wants the crate to give way along that, and that mover.
type Push = (Row, usize, f64, Row);

/// Pushes the crates that are in the way of the steps that movers are about to make. Of several pushes the same way the
/// longest counts, and opposite ones cancel.
fn push_crates(cx: &mut Cx<'_>, movers: &[Row]) {
    let mut pushes = Vec::new();
    movers.iter().for_each(|&row| run(cx, row, |context| context.find_pushes(&mut pushes)));
    pushes.compact_sort_by_key(|&(row, axis, ..)| (row, axis));
    for pushes in pushes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let ((row, axis, _, mover), lengths) = (pushes[0], pushes.iter().map(|it| it.2));
        let length = lengths.clone().fold(0.0, f64::max) + lengths.fold(0.0, f64::min);
        run(cx, mover, |context| context.push(row, axis, length, LONGEST_ROW));
    }
}

/// Does something for a mover, on its fuel, if it takes part in this tick.
fn run(cx: &mut Cx<'_>, row: Row, deed: impl FnOnce(&mut Context<'_>) -> Option<()>) {
    let world = &cx.host.world;
    let actor = cx.host.world.at(row);
    let takes_part = |&at: &usize| {
        actor.instances()[at].status != ComponentStatus::New
            && !actor.instances()[at].is_resting
            && actor.is_alive()
            && !world.is_paused(row)
    };
    let (id, Some(instance)) = (actor.id, actor.find(cx.host.cartridge.id::<Mover>()).filter(takes_part)) else {
        return;
    };
    guarded(cx, FiberOwner::Component(row, instance), |cx| {
        let mut context = Context::new(View::new(cx, id, None));
        deed(&mut context);
        context.finish(Ok(())).map_err(Fault::without_caller)?;
        context.view.cx.machine.fuel.burn(context.view.fuel_due.get())
    });
}

impl Context<'_> {
    /// Adds the pushes of the step that the context's mover is about to make.
    fn find_pushes(&self, pushes: &mut Vec<Push>) -> Option<()> {
        let (row, projection) = (self.row(self.me())?, self.projection());
        let way = self.get::<Mover>(self.me())?.plan(projection, 1.0 / f64::from(self.tick_rate())) * projection.unit();
        let axes = if projection.perspective == Perspective::Side { 0..1 } else { 0..2 };
        for axis in axes.filter(|&axis| way[axis] != 0.0 && way.is_finite()) {
            pushes.extend(self.crate_ahead(row, axis, way[axis])?.1.map(|(other, length)| (other, axis, length, row)));
        }
        Some(())
    }

    /// Where an actor would end a step along an axis, with the crate that stops it and how far that should give way.
    fn crate_ahead(&self, row: Row, axis: usize, length: f64) -> Option<(DVec3, Option<(Row, f64)>)> {
        let (world, mover) = (self.world(), self.get::<Mover>(self.actor(row)));
        // A lift that has moved has yet to carry the actor, and may be in it.
        let has_moved = |id: &ActorId| {
            let lift = world
                .row(*id)
                .and_then(|row| Some((row, Solid::LAST.get(world.fields(row, self.cartridge().id::<Solid>())?)?)));
            lift.is_some_and(|(row, last)| world.at(row).place() != last)
        };
        let lift = mover.as_ref().and_then(|it| Some(it.ground?.0)).filter(has_moved);
        let (place, (contact, gone)) = self.walk(&self.solids(), row, mover.as_ref(), |controller| {
            let start = controller.place[axis];
            controller.ignored.extend(lift);
            controller.land(0.0);
            (controller.travel(DVec3::AXES[axis] * length)[axis], controller.place[axis] - start)
        })?;
        let is_pushable =
            |&row: &Row| world.fields(row, self.cartridge().id::<Solid>()).is_some_and(|it| Solid::PUSHABLE.get(it));
        let ahead = contact.and_then(|it| world.row(it.owner?)).filter(is_pushable).filter(|&it| !world.is_paused(it));
        Some((place, ahead.map(|row| (row, length - gone))))
    }

    /// Pushes a crate along an axis, no faster than its own mover walks, and up to `count` in a row with it.
    fn push(&mut self, row: Row, axis: usize, length: f64, count: usize) -> Option<()> {
        let pace = self.projection().unit() / f64::from(self.tick_rate());
        let longest = self.get::<Mover>(self.actor(row)).map_or(f64::MAX, |it| it.speed.abs() * pace);
        let length = length.abs().min(longest).copysign(length);
        let (mut place, ahead) = self.crate_ahead(row, axis, length)?;
        if let Some((other, rest)) = ahead.filter(|_| count > 1) {
            self.push(other, axis, rest, count - 1);
            place = self.crate_ahead(row, axis, length)?.0;
        }
        self.world_mut().set_place(row, place);
        Some(())
    }
}
