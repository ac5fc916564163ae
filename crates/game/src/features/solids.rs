//! The `Solid` component, and all that is solid at one time: the floor, the tiles of levels, and the solid actors.

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_content::maps::{Content, Layer};
use runewheel_derive::Data;
use runewheel_world::{
    Basis, Bounds, ColliderShape, Contact, Extent, IndexLayer, Perspective, Projection, Region, Row, Rows, Search,
    SolidBox, Terrain,
};
use smallvec::SmallVec;

use crate::bind::{Actor, Component, Declaration, Registry, View};
use crate::features::collision::{Collider, collider_of, extent_of};
use crate::features::mover::Mover;
use crate::features::queries::search;
use crate::features::tilemap::{Tilemap, Tiles};
use crate::sim::Cx;

/// The most work that one search of the solids does. Only a region far beyond any that is asked for in earnest takes it.
const MOST_WORK: usize = 1 << 24;
/// The work of looking at a cell, and of placing a solid.
const CELL_WORK: usize = 10;
const SOLID_WORK: usize = 30;
/// The step, in tiles, from which a solid has teleported.
const LONGEST_STEP: f64 = 16.0;

/// Makes its actor's [`Collider`] stop movers and rays. When it moves, it carries and pushes them.
#[derive(Clone, Debug, Data, Default, PartialEq)]
#[data(offsets)]
pub struct Solid {
    /// Whether the solid only stops what comes from above.
    pub one_way: bool,
    /// Where the solid was when movers last moved.
    _last: Option<DVec3>,
    /// Whether movers that walk into the solid push it along.
    pub pushable: bool,
}

impl Component for Solid {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.needs::<Collider>().is_only_data();
    }
}

/// What was in the way of a ray or a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Where the ray or the step ended.
    pub place: DVec3,
    /// The normal of the face that was hit.
    pub normal: DVec3,
    /// The actor that was hit. For a tile, that is its level.
    pub actor: Actor,
}

impl Hit {
    pub(crate) fn new(place: DVec3, contact: Contact, projection: Projection) -> Option<Self> {
        Some(Self { place, normal: projection.from_upright(contact.normal), actor: Actor(contact.owner?) })
    }

    pub(crate) fn whole(self) -> (DVec3, DVec3, Actor) {
        (self.place, self.normal, self.actor)
    }

    pub(crate) fn flat(self) -> (DVec2, DVec2, Actor) {
        (self.place.truncate(), self.normal.truncate(), self.actor)
    }
}

/// How far a solid actor has moved since movers last did, on upright axes.
fn step_of(cx: &Cx<'_>, row: Row, slots: &[u64]) -> DVec3 {
    let step = Solid::LAST.get(slots).map(|last| cx.host.world.at(row).place() - last).filter(|it| it.is_finite());
    step.map_or(DVec3::ZERO, |it| cx.host.cartridge.manifest.projection().upright(it))
}

/// What [`extent_of`] gives for a solid actor, along all of its last step.
pub(crate) fn swept_extent_of(cx: &Cx<'_>, row: Row) -> (Option<Extent>, Basis) {
    let ((extent, basis), projection) = (extent_of(cx, row), cx.host.cartridge.manifest.projection());
    let step = cx.host.world.fields(row, cx.host.cartridge.id::<Solid>()).map(|slots| step_of(cx, row, slots));
    let step = step.filter(|it| it.abs().max_element() < LONGEST_STEP * projection.unit());
    let step = projection.from_upright(step.unwrap_or_default()).truncate();
    let swept = |it: Extent| match step == DVec2::ZERO {
        true => it,
        false => Extent::around(it.bounds().union(Extent { center: it.center - step, ..it }.bounds())),
    };
    (extent.map(swept), if let Basis::Offset(..) = basis { Basis::Fields } else { basis })
}

/// All that is solid now.
pub(crate) struct Solids<'a> {
    cx: &'a Cx<'a>,
    projection: Projection,
    /// The levels that are present, in spawn order.
    pub(crate) levels: SmallVec<[Row; 2]>,
    /// The levels that have moved since movers last did, each with its upright step.
    pub(crate) moved_levels: &'a [(Row, DVec3)],
    /// The one of those that owns the mover in question, which has followed it already.
    pub(crate) followed: Option<(Row, DVec3)>,
    /// The work of finding the levels.
    pub(crate) work: usize,
}

impl<'a> Solids<'a> {
    pub(crate) fn new(cx: &'a Cx<'a>) -> Self {
        let world = &cx.host.world;
        let mut levels =
            SmallVec::<[Row; 2]>::from_iter(world.instances_of(cx.host.cartridge.id::<Tilemap>()).map(|it| it.0));
        let work = 30 + 30 * levels.len();
        levels.retain(|row| world.is_present(*row));
        levels.sort_unstable();
        Self {
            cx,
            projection: cx.host.cartridge.manifest.projection(),
            levels,
            moved_levels: &[],
            followed: None,
            work,
        }
    }

    /// Visits each cell of a layer whose solids may meet some bounds, unless those are far too many. Gives the work done.
    fn each_cell(&self, tiles: &Tiles<'_>, bounds: Bounds, origin: DVec2, mut visit: impl FnMut(I64Vec2)) -> usize {
        let (map, Bounds { min, max }) = (tiles.map, bounds);
        let [first, end] = if map.is_infinite { [I64Vec2::MIN / 4, I64Vec2::MAX / 4] } else { tiles.extent };
        let Some(size) = map.ground else {
            let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
            let seen =
                Bounds::around(corners.map(|it| self.projection.project((it - origin).extend(0.0)) + map.origin));
            let Bounds { min, max } = seen.grown(map.solid_reach() + 1.0);
            let mut work = 0;
            map.grid.each_in([min, max], |at| {
                (at.cmpge(first) & at.cmplt(end)).all().then(|| visit(at));
                work += 3 * CELL_WORK;
                (work < MOST_WORK).then_some(())
            });
            return work;
        };
        let reach = if self.projection.is_isometric() { DVec2::ZERO } else { map.solid_reach() };
        let cell_at = |point: DVec2| ((point - origin) / size).floor().as_ivec2().as_i64vec2();
        let (first, last) = (cell_at(min - reach).max(first), cell_at(max + reach).min(end - 1));
        let span = (last - first + 1).max(I64Vec2::ZERO);
        let count = Some(span.x.saturating_mul(span.y)).filter(|it| (1..=1 << 20).contains(it));
        count
            .into_iter()
            .flat_map(|_| 0..span.y)
            .for_each(|y| (0..span.x).for_each(|x| visit(first + I64Vec2::new(x, y))));
        CELL_WORK * count.unwrap_or(0) as usize
    }

    /// Adds the solids and the pits of a level that meet a region, and gives the work done.
    fn gather_level(&self, level: Row, region: Region, boxes: &mut Vec<SolidBox>) -> usize {
        let Some(tiles) = Tiles::of(self.cx, level).filter(|it| it.map.has_solids) else { return CELL_WORK };
        let (actor, bounds) = (self.cx.host.world.at(level), self.projection.bounds_of(region));
        let (mut work, placed) = (4 * tiles.map.layers.len(), std::cell::Cell::new(0));
        let mut add = |solid: SolidBox| {
            placed.update(|work| work + SOLID_WORK);
            if solid.meets(region) {
                boxes.push(SolidBox { owner: Some(actor.id), ..solid });
            }
        };
        let may_be_solid = |it: &&Layer| matches!(it.content, Content::Tiles(_)) && it.style.is_solid != Some(false);
        for layer in tiles.map.layers.iter().filter(may_be_solid) {
            let (origin, cells) = (actor.place() + layer.style.place, tiles.cells(layer));
            if work + placed.get() < MOST_WORK {
                work += CELL_WORK + tiles.search_work();
                work += self.each_cell(&tiles, bounds, origin.truncate(), |at| {
                    if placed.get() < MOST_WORK {
                        tiles.map.solids_of_cell(layer, (at, cells(at)), origin, self.projection, &mut add)
                    }
                });
            }
        }
        let own = Bounds { min: bounds.min - actor.pos(), max: bounds.max - actor.pos() };
        let shift = self.projection.upright(actor.place());
        work + tiles.map.solids_of_objects(own, self.projection, |it| add(it.shifted(shift))) + placed.get()
    }

    /// Visits the solid actors that are within some bounds or have been on their last step, in spawn order, each with
    /// the slots of its `Solid`. Gives the work done.
    fn each_actor(&self, bounds: Bounds, mut visit: impl FnMut(Row, &[u64]) -> usize) -> usize {
        let (world, solid) = (&self.cx.host.world, self.cx.host.cartridge.id::<Solid>());
        let mut rows = Rows::new();
        let list = |index: Search<'_>| index.list(bounds, &mut rows, |_, it| it.meets(&bounds));
        let mut work = search(self.cx, IndexLayer::Solids(solid), list);
        work += SOLID_WORK * rows.len();
        for &row in rows.iter().filter(|&&row| world.is_present(row)) {
            work += world.fields(row, solid).filter(|_| work < MOST_WORK).map_or(0, |slots| visit(row, slots));
        }
        work
    }

    /// Gives the solids of an actor whose `Solid` has these slots, and the work done.
    fn place_actor(&self, row: Row, slots: &[u64], mut give: impl FnMut(SolidBox)) -> usize {
        let Some((bounds, collider)) = collider_of(self.cx, row).and_then(|it| Some((it.bounds()?, it))) else {
            return 0;
        };
        let world = &self.cx.host.world;
        let heights = if collider.heights[0].is_finite() { collider.heights } else { [-SolidBox::FAR, SolidBox::FAR] };
        let whole = SolidBox {
            is_one_way: Solid::ONE_WAY.get(slots),
            moved: step_of(self.cx, row, slots),
            is_actor: true,
            is_loose: world
                .fields(row, self.cx.host.cartridge.id::<Mover>())
                .is_some_and(|it| Mover::GRAVITY.get(it) < 0.0),
            ..SolidBox::new(SolidBox::region_of(bounds, self.projection, heights), Some(world[row].id))
        };
        match collider.geometry {
            ColliderShape::Rectangle(_) => give(whole),
            _ => collider.geometry.pieces(|piece| {
                let SolidBox { region, section, .. } =
                    SolidBox::shaped(piece.moved(collider.center), self.projection, heights);
                give(SolidBox { region, section, ..whole })
            }),
        }
        SOLID_WORK + collider.geometry.work()
    }

    /// The height of the highest top under a point that is not above it, and the work done.
    pub(crate) fn height_under(&self, place: DVec3) -> (f64, usize) {
        let mut boxes = Vec::new();
        let work = self.gather([place.with_z(-SolidBox::FAR), place.with_z(place.z.max(0.0))], &mut boxes);
        let tops = boxes.iter().filter(|it| it.covers(place)).map(|it| it.top_under([place; 2]));
        let tops = tops.filter(|&top| top <= place.z + 0.01 && top < SolidBox::FAR);
        (tops.reduce(f64::max).unwrap_or(0.0), work + 20 * boxes.len())
    }
}

/// Adds the floor, as far as it meets a region, with holes for some pits. Gives the work done.
fn lay_floor(pits: &[SolidBox], region: Region, boxes: &mut Vec<SolidBox>) -> usize {
    let (first, mut work) = (boxes.len(), 0);
    boxes.extend(Some(SolidBox::floor()).filter(|it| it.meets(region)));
    for &SolidBox { region: [min, max], .. } in pits {
        work += 4 * (boxes.len() - first);
        let is_cut = |it: &mut SolidBox| work < MOST_WORK && (it.region[0].cmplt(max) & min.cmplt(it.region[1])).all();
        for mut rest in Vec::from_iter(boxes.extract_if(first.., is_cut)) {
            let mut keep = |part: SolidBox| {
                boxes.extend(Some(part).filter(|it| it.meets(region) && it.region[0].cmplt(it.region[1]).all()))
            };
            for axis in 0..2 {
                let [mut before, mut after] = [rest; 2];
                rest.region[0][axis] = rest.region[0][axis].max(min[axis]);
                rest.region[1][axis] = rest.region[1][axis].min(max[axis]);
                (before.region[1][axis], after.region[0][axis]) = (rest.region[0][axis], rest.region[1][axis]);
                [before, after].into_iter().for_each(&mut keep);
            }
            rest.region[1].z = min.z;
            keep(rest);
        }
    }
    work
}

impl Terrain for Solids<'_> {
    fn gather(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize {
        let (first, mut work) = (boxes.len(), 0);
        for &level in &self.levels {
            work += if work < MOST_WORK { self.gather_level(level, region, boxes) } else { 0 };
        }
        if self.projection.perspective != Perspective::Side {
            let pits = Vec::from_iter(boxes.extract_if(first.., |it| it.is_pit()));
            work += lay_floor(&pits, region, boxes);
        }
        let mut add = |it: SolidBox| boxes.extend(Some(it).filter(|it| it.meets(region)));
        work + self.each_actor(self.projection.bounds_of(region), |row, slots| self.place_actor(row, slots, &mut add))
    }

    fn gather_moved(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize {
        let mut work = 0;
        for &(level, moved) in
            self.moved_levels.iter().filter(|&&it| Some(it) != self.followed && self.levels.contains(&it.0))
        {
            let mut own = Vec::new();
            work += self.gather_level(
                level,
                [region[0].min(region[0] + moved), region[1].max(region[1] + moved)],
                &mut own,
            );
            let is_solid = |it: &SolidBox| self.projection.perspective == Perspective::Side || !it.is_pit();
            boxes.extend(own.into_iter().filter(is_solid).map(|it| SolidBox { moved, ..it }));
        }
        let world = &self.cx.host.world;
        work + self.each_actor(self.projection.bounds_of(region), |row, slots| {
            let shared = self.followed.filter(|&(level, _)| world.with_owners(row).any(|it| it.id == world[level].id));
            match step_of(self.cx, row, slots) - shared.map_or(DVec3::ZERO, |it| it.1) {
                moved if moved == DVec3::ZERO || (shared.is_some() && moved.abs().max_element() < 1e-9) => 0,
                moved => self.place_actor(row, slots, |it| boxes.push(SolidBox { moved, ..it })),
            }
        })
    }
}

impl View<'_> {
    pub(crate) fn solids(&self) -> Solids<'_> {
        let solids = Solids::new(&self.cx);
        self.charge_fuel(solids.work);
        solids
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Solid>();
}
