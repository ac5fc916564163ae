//! The `Solid` component, and all that is solid at one time: the floor, the tiles of levels, and the solid actors.

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_content::maps::Content;
use runewheel_derive::Data;
use runewheel_world::{Bounds, Contact, Perspective, Projection, Region, Row, SolidBox, SolidIndex, Terrain};

use crate::bind::{Actor, Component, Declaration, Registry, View};
use crate::features::collision::{Collider, collider_of};
use crate::features::tilemap::{Tilemap, Tiles};
use crate::sim::Cx;

/// Makes the box around its actor's [`Collider`] stop movers and rays. When it moves, it carries and pushes them.
#[derive(Clone, Debug, Data, Default, PartialEq)]
#[data(offsets)]
pub struct Solid {
    /// Whether the solid only stops what comes from above.
    pub one_way: bool,
    /// Where the solid was when movers last moved.
    _last: Option<DVec3>,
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

/// The solids that take a search of the world to find: the levels, and the boxes of the floor and of solid actors.
pub(crate) struct SolidSet {
    pub(crate) levels: Vec<Row>,
    pub(crate) boxes: SolidIndex,
}

/// The box around an actor's collider, on upright axes. Seen from above, one with no height is `tall`.
pub(crate) fn region_of(cx: &Cx<'_>, row: Row, tall: [f64; 2]) -> Option<Region> {
    let collider = collider_of(cx, row)?;
    let Bounds { min, max } = collider.bounds()?;
    let [foot, top] = if collider.heights[0].is_finite() { collider.heights } else { tall };
    Some(match cx.host.cartridge.manifest.projection().perspective {
        Perspective::Side => [DVec3::new(min.x, -1.0, -max.y), DVec3::new(max.x, 1.0, -min.y)],
        _ => [min.extend(foot), max.extend(top)],
    })
}

impl SolidSet {
    pub(crate) fn new(cx: &Cx<'_>) -> Self {
        let world = &cx.host.world;
        let cartridge = &cx.host.cartridge;
        let present = |component| world.having(component).into_iter().filter(|&row| world.is_present(row));
        let floor = (cartridge.manifest.projection().perspective != Perspective::Side).then(SolidBox::floor);
        let boxes =
            floor.into_iter().chain(present(cartridge.id::<Solid>()).filter_map(|row| Self::solid_box(cx, row)));
        Self { levels: present(cartridge.id::<Tilemap>()).collect(), boxes: SolidIndex::new(boxes.collect()) }
    }

    /// Indexes the solid set, for many searches.
    pub(crate) fn indexed(self, projection: Projection) -> Self {
        Self { boxes: self.boxes.indexed(projection), ..self }
    }

    /// The solid box of an actor, if it is solid.
    pub(crate) fn solid_box(cx: &Cx<'_>, row: Row) -> Option<SolidBox> {
        let actor = cx.host.world.at(row);
        let cartridge = &cx.host.cartridge;
        let slots = cx.host.world.fields(row, cartridge.id::<Solid>())?;
        let (is_one_way, last) = (Solid::ONE_WAY.get(slots), Solid::LAST.get(slots));
        let moved =
            last.map(|last| cartridge.manifest.projection().upright(actor.place() - last)).filter(|it| it.is_finite());
        let mut region = region_of(cx, row, [-SolidBox::FAR, SolidBox::FAR])?;
        if cartridge.manifest.projection().perspective == Perspective::Side {
            (region[0].y, region[1].y) = (-SolidBox::FAR, SolidBox::FAR);
        }
        Some(SolidBox { is_one_way, moved: Some(moved.unwrap_or_default()), ..SolidBox::new(region, Some(actor.id)) })
    }
}

/// All that is solid: a [`SolidSet`], with the context that the tiles of its levels are read from.
pub(crate) struct Solids<'a>(pub(crate) &'a Cx<'a>, pub(crate) &'a SolidSet);

impl Solids<'_> {
    /// Adds the boxes of a level's tiles that meet a region, and gives the work done.
    pub(crate) fn gather_tiles(
        &self,
        level: Row,
        region: Region,
        projection: Projection,
        boxes: &mut Vec<SolidBox>,
    ) -> Option<usize> {
        let actor = self.0.host.world.at(level);
        let tiles = Tiles::of(self.0, level)?;
        let [a, b] = region.map(|it| projection.from_upright(it).truncate());
        let size = tiles.map.ground?;
        let mut work = 0;
        let layers = tiles
            .map
            .layers
            .iter()
            .filter(|it| matches!(it.content, Content::Tiles(_)) && it.style.is_solid != Some(false));
        for layer in layers {
            let origin = actor.place() + layer.style.place;
            let cells = tiles.cells(layer);
            let cell_at = |point: DVec2| ((point - origin.truncate()) / size).floor().as_ivec2().as_i64vec2();
            let mut first = cell_at(a.min(b));
            let mut last = cell_at(a.max(b));
            if !tiles.map.is_infinite {
                first = first.max(tiles.extent[0]);
                last = last.min(tiles.extent[1] - 1);
            }
            // Only a region far beyond any that is asked for in earnest has more cells than this.
            let span = (last - first + 1).max(I64Vec2::ZERO);
            let span =
                if span.min_element() == 0 || span.x.saturating_mul(span.y) > 1 << 20 { I64Vec2::ZERO } else { span };
            work += 8 * (1 + span.element_product() as usize);
            for at in (0..span.y).flat_map(|y| (0..span.x).map(move |x| first + I64Vec2::new(x, y))) {
                let cell = cells(at);
                let corner = origin + (at.as_dvec2() * size).extend(0.0);
                let Some(tile) = tiles.map.tile(cell) else { continue };
                let own = layer
                    .style
                    .colliders(tile)
                    .iter()
                    .map(|collider| collider.solid_box(tile, cell, projection, (corner, size)));
                boxes.extend(own.filter(|it| it.meets(region)).map(|it| SolidBox { owner: Some(actor.id), ..it }));
            }
        }
        Some(work)
    }

    /// The height of the highest top under a point that is not above it.
    pub(crate) fn height_under(&self, place: DVec3) -> (f64, usize) {
        let mut boxes = Vec::new();
        let work = self.gather([place.with_z(0.0), place], &mut boxes);
        let tops =
            boxes.iter().map(|it| it.top_under([place; 2])).filter(|&top| top <= place.z + 0.01 && top < SolidBox::FAR);
        (tops.fold(0.0, f64::max), work)
    }
}

impl Terrain for Solids<'_> {
    fn gather(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize {
        let SolidSet { levels, boxes: others } = self.1;
        let projection = self.0.host.cartridge.manifest.projection();
        let work: usize =
            levels.iter().map(|&level| self.gather_tiles(level, region, projection, boxes).unwrap_or(1)).sum();
        let others = others.near(region);
        let looked_at = others.len();
        boxes.extend(others.filter(|it| it.meets(region)));
        work + looked_at
    }
}

impl View<'_> {
    pub(crate) fn solid_set(&self) -> SolidSet {
        let solid_set = SolidSet::new(&self.cx);
        self.charge_fuel(50 + 50 * (solid_set.boxes.count() + solid_set.levels.len()));
        solid_set
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Solid>();
}
