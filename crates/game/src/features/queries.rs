//! Spatial queries. Each answer is about the world as it is now, and the living, active actors.

mod casts;
mod navigation;
mod picking;

use glam::{DVec2, DVec3};
use runewheel_world::{
    Bounds, Circle, ColliderShape, Extent, Form, GroupId, IndexLayer, Overlap, Perspective, PlacedCollider, Rectangle,
    Row, Rows, Search, Shape, SolidBox, Terrain,
};
use smallvec::SmallVec;

pub use self::navigation::FlowField;
use crate::bind::{Actor, AsName, Group, Id, Registry, View};
use crate::features::collision::{collider_of, extent_of};
use crate::features::solids::swept_extent_of;
use crate::sim::Cx;

/// The work of a search that finds nothing, and of each actor that it finds.
const SEARCH_WORK: usize = 40;
const FOUND_WORK: usize = 12;

/// Searches a layer of the spatial index. `look` gives the work that it has done, and this all the work.
#[inline]
pub(crate) fn search(cx: &Cx<'_>, layer: IndexLayer, look: impl FnOnce(Search<'_>) -> usize) -> usize {
    let extent = |layer, row| match layer {
        IndexLayer::Positions(_) => {
            let center = Some(cx.host.world.at(row).pos()).filter(|it| !it.is_nan());
            (center.map(|center| Extent { center, reach: DVec2::ZERO, form: Form::Other }), None)
        }
        IndexLayer::Colliders(_) => extent_of(cx, row),
        IndexLayer::Solids(_) => swept_extent_of(cx, row),
    };
    // Points have no size to go by, and the nearest is seldom within half a tile.
    let unit =
        cx.host.cartridge.manifest.projection().unit() / if let IndexLayer::Positions(_) = layer { 1.0 } else { 2.0 };
    let (work, owed) = cx.host.world.search((layer, unit), &cx.machine.memory.heap, &extent, look);
    SEARCH_WORK + work + owed
}

impl View<'_> {
    /// The present actors of a group whose colliders' boxes meet some bounds and pass a test, in spawn order.
    #[inline]
    fn near(&self, group: GroupId, bounds: Bounds, passes: impl FnMut(Row, &Extent) -> bool) -> Rows {
        let mut rows = Rows::new();
        let work = search(&self.cx, IndexLayer::Colliders(group), |index| {
            let (work, tested) = index.list(bounds, &mut rows, passes);
            work + FOUND_WORK * tested
        });
        self.charge_fuel(work + FOUND_WORK * rows.len());
        if self.world().has_attachments() {
            self.charge_fuel(rows.iter().map(|&row| self.presence_work(row)).sum());
            rows.retain(|row| self.world().is_present(*row));
        }
        rows
    }

    /// An actor's collider, for the fuel of testing it once.
    fn collider(&self, row: Row) -> Option<PlacedCollider> {
        let collider = (self.fuel_due.get() as i64 <= self.cx.host.grant().0).then(|| collider_of(&self.cx, row))?;
        collider.inspect(|it| self.charge_fuel(it.geometry.work()))
    }

    /// The actors of a group whose colliders overlap a shape at a position, at any height, in spawn order.
    #[track_caller]
    pub fn overlapping(&self, group: impl AsName<Group>, shape: &dyn Shape, pos: DVec2) -> Vec<Actor> {
        let Bounds { min, max } = shape.bounds();
        let bounds = Bounds { min: min + pos, max: max + pos };
        let overlaps = |it: &PlacedCollider| {
            self.charge_fuel(200);
            let mut parts = it.geometry.parts();
            it.bounds().is_some_and(|it| it.overlaps(&bounds))
                && parts.any(|part| shape.overlaps(part, it.center - pos) && part.overlaps(shape, pos - it.center))
        };
        let rows = self.id(group).map(|group| self.near(group, bounds, |_, _| true)).unwrap_or_default();
        rows.into_iter().filter_map(|row| self.collider(row)).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// What [`overlapping`](Self::overlapping) gives for a circle or a rectangle. Most pairs of those have a formula.
    #[inline]
    fn overlapping_extent(&self, group: GroupId, own: Extent) -> SmallVec<[Actor; 32]> {
        let bounds = own.bounds();
        let rows = self.near(group, bounds, |row, other| match own.overlaps(other) {
            Some(overlaps) => overlaps,
            None => self.collider(row).is_some_and(|it| {
                let shape = match own.form {
                    Form::Circle => ColliderShape::Circle(Circle { radius: own.reach.x }),
                    _ => ColliderShape::Rectangle(Rectangle { size: own.reach * 2.0 }),
                };
                it.bounds().is_some_and(|it| it.overlaps(&bounds))
                    && shape.overlaps(&it.geometry, it.center - own.center)
            }),
        });
        rows.iter().map(|&row| self.actor(row)).collect()
    }

    /// The other actors of a group whose colliders overlap an actor's, in spawn order.
    #[track_caller]
    pub fn touching(&self, actor: Actor, group: impl AsName<Group>) -> Vec<Actor> {
        let own = self.row(actor).and_then(|row| self.collider(row)).and_then(|it| Some((it.bounds()?, it)));
        let (Some(group), Some((bounds, own))) = (self.id(group), own) else { return Vec::new() };
        let others = self.near(group, bounds, |row, _| row != own.row).into_iter().filter_map(|row| self.collider(row));
        let overlaps = |it: &PlacedCollider| {
            self.charge_fuel(own.geometry.work() * it.geometry.work() / 200);
            own.overlaps(it)
        };
        others.filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// How an actor's collider overlaps another's now, if it does.
    #[track_caller]
    pub fn overlap_with(&self, actor: Actor, other: Actor) -> Option<Overlap> {
        let (ours, theirs) = (self.collider(self.row(actor)?)?, self.collider(self.row(other)?)?);
        self.charge_fuel(ours.geometry.work() * theirs.geometry.work() / 100);
        let parts = ours.overlaps(&theirs).then(|| ours.geometry.parts().count() * theirs.geometry.parts().count())?;
        self.charge_fuel(3000 * parts.min(16));
        ours.overlap(&theirs)
    }

    /// The actor of a group whose position is nearest to a point, other than `but`. Of two that are as near, the older.
    #[track_caller]
    pub fn nearest(&self, group: impl AsName<Group>, pos: DVec2, but: Option<Actor>) -> Option<Actor> {
        let (world, mut best) = (self.world(), None::<(f64, Row)>);
        let but = but.and_then(|it| world.row(it.0));
        let work = search(&self.cx, IndexLayer::Positions(self.id(group)?), |index| {
            let (mut reach, mut work) = (self.projection().unit(), 0);
            loop {
                let is_last = work >= index.count();
                let bounds = match is_last {
                    true => Bounds { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY },
                    false => Bounds { min: pos - reach, max: pos + reach },
                };
                let mut found = 0;
                work += SEARCH_WORK / 2
                    + index.each(bounds, |row, it| {
                        let distance = it.center.distance_squared(pos);
                        found += 2 + self.presence_work(row);
                        let is_better = best.map_or(!distance.is_nan(), |best| (distance, row) < best);
                        best = if is_better && Some(row) != but && world.is_present(row) {
                            Some((distance, row))
                        } else {
                            best
                        };
                    })
                    + found;
                // One that is found in a corner of the square may have a nearer one just outside it.
                match best.map(|(distance, _)| distance.sqrt() * (1.0 + 1e-9) + pos.abs().max_element() * 1e-12) {
                    distance if is_last || distance.is_some_and(|it| it <= reach) => return work,
                    distance => reach = distance.unwrap_or(reach * 3.0),
                }
            }
        });
        self.charge_fuel(work);
        best.map(|(_, row)| self.actor(row))
    }

    /// The level or the actor that is solid at a place, if any is.
    pub fn solid_at(&self, place: DVec3) -> Option<Actor> {
        let point = self.projection().upright(place);
        let mut boxes = Vec::new();
        self.charge_fuel(self.solids().gather([point; 2], &mut boxes));
        boxes.iter().filter(|it| it.contains(point)).find_map(|it| it.owner).map(Actor)
    }

    /// The height of the ground at a position, in pixels. Walls that have no top do not count.
    pub fn ground_height(&self, pos: DVec2) -> f64 {
        let is_from_above = self.projection().perspective != Perspective::Side;
        let under = is_from_above.then(|| self.solids().height_under(pos.extend(SolidBox::FAR)));
        under.inspect(|&(_, work)| self.charge_fuel(work)).map_or(0.0, |(height, _)| height)
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Queries");
    registry.native("overlapping(group, center, radius)", "The actors of a group whose colliders overlap a circle, at any height.",
        |it: &View, group: Id<Group>, center, radius| it.overlapping_extent(group.0, Extent { center, reach: DVec2::splat(radius), form: Form::Circle }));
    registry.native("overlapping(group, center, size)", "The actors of a group whose colliders overlap a rectangle, at any height.",
        |it: &View, group: Id<Group>, center, size: DVec2| it.overlapping_extent(group.0, Extent { center, reach: size / 2.0, form: Form::Rectangle }));
    registry.native("actor.touching(group)", "The other actors of a group whose colliders overlap this actor's now.",
        |it: &View, actor, group: Id<Group>| it.touching(actor, group));
    registry.native("nearest(group, pos)", "The actor of a group that is nearest to a point.", |it: &View, group: Id<Group>, pos| it.nearest(group, pos, None));
    registry.native("actor.nearest(group)", "The other actor of a group that is nearest to this one.", |it: &View, actor, group: Id<Group>| it.nearest(group, it.pos(actor), Some(actor)));
    registry.native("actor.overlap_with(other)", "Where this actor's collider overlaps another's now, the way out of that, and how deep it is in.",
        |it: &View, actor, other| it.overlap_with(actor, other).map(|it| (it.point, it.normal, it.depth)));
    registry.native("solid_at(pos)", "The level or the actor that is solid at a position, even if only one way.", |it: &View, pos: DVec2| it.solid_at(pos.extend(0.0)));
    registry.native("solid_at(place)", "The level or the actor that is solid at a point that has a height, even if only one way.", |it: &View, place| it.solid_at(place));
    registry.native("ground_height(pos)", "The `z` of the highest ground at a position.", |it: &View, pos| it.ground_height(pos));
    casts::register(registry);
    picking::register(registry);
    navigation::register(registry);
}
