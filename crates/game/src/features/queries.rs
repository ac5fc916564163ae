//! Spatial queries. Each answer is about the world as it is now, and the living, active actors.

mod casts;
mod navigation;
mod picking;

use glam::{DVec2, DVec3};
use runewheel_vm::{Call, Effect, Fault, Scalar, TypeId, TypePattern};
use runewheel_world::{
    Basis, Bounds, Extent, Form, GroupId, IndexLayer, Overlap, Perspective, PlacedCollider, Row, Rows, Search, Shape,
    SolidBox, Terrain,
};

pub use self::navigation::FlowField;
use crate::bind::{Actor, AsName, Group, Id, Registry, View, with_view};
use crate::features::collision::{collider_of, extent_of};
use crate::features::solids::swept_extent_of;
use crate::sim::Cx;

/// The work of a search that finds nothing, and of each actor that it finds.
const SEARCH_WORK: usize = 40;
const FOUND_WORK: usize = 16;

const VEC2: TypePattern = TypePattern::Basic(TypeId::VEC2);

/// Searches a layer of the spatial index. `look` gives the work that it has done, and this all the work.
#[inline(always)]
pub(crate) fn search(cx: &Cx<'_>, layer: IndexLayer, look: impl FnOnce(Search<'_>) -> usize) -> usize {
    let extent = |layer, row| match layer {
        IndexLayer::Positions(_) => {
            let center = Some(cx.host.world.at(row).pos()).filter(|it| !it.is_nan());
            (
                center.map(|center| Extent { center, reach: DVec2::ZERO, form: Form::Other }),
                Basis::Offset(DVec2::ZERO, None),
            )
        }
        IndexLayer::Colliders(_) => extent_of(cx, row),
        IndexLayer::Solids(_) => swept_extent_of(cx, row),
    };
    // Solids are seldom smaller than a tile. Points have no size to go by, and the nearest is seldom within half of one.
    let tiles = if let IndexLayer::Colliders(_) = layer { 0.5 } else { 1.0 };
    let unit = cx.host.cartridge.manifest.projection().unit() * tiles;
    let (work, owed) = cx.host.world.search(layer, unit, &cx.machine.memory.heap, &extent, look);
    SEARCH_WORK + work + owed
}

impl View<'_> {
    /// Lists the present actors of a group whose colliders' boxes are near some bounds and pass a test, in spawn order.
    #[inline(always)]
    fn list_near(&self, group: GroupId, bounds: Bounds, rows: &mut Rows, passes: impl Fn(Row, &Extent) -> bool + Copy) {
        let work = search(
            &self.cx,
            IndexLayer::Colliders(group),
            #[inline(always)]
            |index| index.list(bounds, rows, passes),
        );
        self.charge_fuel(work + FOUND_WORK * rows.len());
        if self.world().has_attachments() {
            rows.retain(|row| self.check_presence(*row));
        }
    }

    /// The present actors of a group whose colliders' boxes meet some bounds, in spawn order.
    fn near(&self, group: GroupId, bounds: Bounds) -> Rows {
        let mut rows = Rows::new();
        self.list_near(group, bounds, &mut rows, move |_, it| it.meets(&bounds));
        rows
    }

    /// Whether an actor that the index has found is present, for the fuel of asking its owners.
    #[inline]
    fn check_presence(&self, row: Row) -> bool {
        !self.world().has_attachments() || {
            self.charge_fuel(self.presence_work(row));
            self.world().is_present(row)
        }
    }

    /// Whether a query is to go on. Only a script's is cut short, when it is sure to run out of fuel and so to fault.
    fn may_go_on(&self) -> bool {
        self.built_in_fuel(self.fuel_due.get()) as i64 <= self.cx.host.grant().0
    }

    /// An actor's collider, for the fuel of testing it once.
    fn collider(&self, row: Row) -> Option<PlacedCollider> {
        let collider = self.may_go_on().then(|| collider_of(&self.cx, row))?;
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
        let rows = self.id(group).map(|group| self.near(group, bounds)).unwrap_or_default();
        rows.into_iter().filter_map(|row| self.collider(row)).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// Whether an actor's collider overlaps a circle or a rectangle, where the index cannot tell.
    #[cold]
    #[inline(never)]
    fn overlaps_extent(&self, row: Row, own: Extent) -> bool {
        self.collider(row).zip(own.shape()).is_some_and(|(it, shape)| {
            it.bounds().is_some_and(|it| it.overlaps(&own.bounds()))
                && shape.overlaps(&it.geometry, it.center - own.center)
        })
    }

    /// The other actors of a group whose colliders overlap an actor's, in spawn order.
    #[track_caller]
    pub fn touching(&self, actor: Actor, group: impl AsName<Group>) -> Vec<Actor> {
        let own = self.row(actor).and_then(|row| self.collider(row)).and_then(|it| Some((it.bounds()?, it)));
        let (Some(group), Some((bounds, own))) = (self.id(group), own) else { return Vec::new() };
        let others =
            self.near(group, bounds).into_iter().filter(|&row| row != own.row).filter_map(|row| self.collider(row));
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
                let weigh = |row, it: &Extent| {
                    let distance = it.center.distance_squared(pos);
                    let is_better = best.map_or(!distance.is_nan(), |best| (distance, row) < best);
                    if self.check_presence(row) & is_better & (Some(row) != but) {
                        best = Some((distance, row));
                    }
                };
                work += SEARCH_WORK / 2 + index.each(bounds, |_, _| true, weigh);
                // One that is farther than the square's sides may have a nearer one just outside them.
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

/// The native `overlapping`. Every actor of a crowd may call it, so what it finds goes straight into the script's list.
#[inline(always)]
fn overlapping(cx: &mut Cx<'_>, call: Call<'_>, reach: DVec2, form: Form) -> Result<(), Fault> {
    let (group, center, mut rows) = (cx.get(call, 0), DVec2::new(cx.get(call, 1), cx.get(call, 2)), Rows::new());
    let own = Extent { center, reach, form };
    with_view(
        cx,
        call,
        #[inline(always)]
        |view| {
            let overlaps =
                move |row, other: &Extent| own.overlaps(other).unwrap_or_else(|| view.overlaps_extent(row, own));
            if reach.x >= 0.0 {
                view.list_near(group, own.bounds(), &mut rows, overlaps);
            }
        },
    )?;
    let actors = rows.iter().map(|&row| cx.host.world[row].id.to_slot());
    let list = cx.machine.memory.heap.collect_list(call.import.result, actors)?;
    cx.give(call, &[list])
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Queries");
    let types = |size| ([GroupId::PATTERN, VEC2, size], Actor::PATTERN.list(), Effect::Reads);
    registry.generic("overlapping(group, center, radius)", "The actors of a group whose colliders overlap a circle, at any height.",
        types(f64::PATTERN), |cx, call| overlapping(cx, call, DVec2::splat(cx.get(call, 3)), Form::Circle));
    registry.generic("overlapping(group, center, size)", "The actors of a group whose colliders overlap a rectangle, at any height.",
        types(VEC2), |cx, call| overlapping(cx, call, DVec2::new(cx.get(call, 3), cx.get(call, 4)) / 2.0, Form::Rectangle));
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
