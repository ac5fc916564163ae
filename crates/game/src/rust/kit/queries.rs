//! Asking what is where. Each answer is about this moment, and the living, active actors.

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_vm::Natives;
use runewheel_world::builtin::Sprite;
use runewheel_world::{
    Block, Circle, Contact, Contour, Figure, GroupId, Life, Perspective, Rectangle, Row, Shape, Space, Terrain, cast,
};

use super::{Mover, Tiles, add};
use crate::colliders::figure_of;
use crate::picture::Depths;
use crate::rust::{Actor, Group, View};
use crate::scenery::{Scenery, Solids};
use crate::stage::Stage;

/// What was in the way of a ray or a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Where that ended.
    pub place: DVec3,
    /// Straight out of the face that it met.
    pub normal: DVec3,
    /// Whose that is. A tile is its level's.
    pub actor: Actor,
}

impl Hit {
    pub(super) fn new(place: DVec3, contact: Contact, space: Space) -> Option<Self> {
        Some(Self { place, normal: space.from_upright(contact.normal), actor: Actor(contact.owner?) })
    }

    pub(super) fn whole(self) -> (DVec3, DVec3, Actor) {
        (self.place, self.normal, self.actor)
    }

    pub(super) fn flat(self) -> (DVec2, DVec2, Actor) {
        (self.place.truncate(), self.normal.truncate(), self.actor)
    }
}

impl View<'_> {
    pub(super) fn space(&self) -> Space {
        self.cx.host.cartridge.manifest.space()
    }

    pub(super) fn scenery(&self) -> Scenery {
        let scenery = Scenery::new(&self.cx);
        self.owe(50 + 50 * (scenery.blocks.count() + scenery.levels.len()));
        scenery
    }

    /// A group's rows, for some fuel each.
    #[track_caller]
    fn members(&self, group: &str, fuel: usize) -> impl Iterator<Item = Row> {
        let world = &self.cx.host.world;
        let members = self.name(GroupId::KIND, group).map(|id| world.members(Some(GroupId(id))));
        let members = members.into_iter().flatten().filter(|&row| world[row].life() != Life::Released);
        members.inspect(move |_| self.owe(fuel)).filter(|&row| world.is_present(row))
    }

    #[track_caller]
    fn figures(&self, group: &str) -> impl Iterator<Item = Figure> {
        let figures = self.members(group, 20).filter_map(|row| figure_of(&self.cx, row));
        figures.inspect(|it| self.owe(if let Contour::Other(_) = it.contour { 2000 } else { 0 }))
    }

    fn actor(&self, row: Row) -> Actor {
        Actor(self.cx.host.world[row].id)
    }

    /// An actor's position with its height.
    #[track_caller]
    pub fn place(&self, actor: Actor) -> DVec3 {
        self.row(actor).map_or(DVec3::ZERO, |row| self.cx.host.world.at(row).place())
    }

    /// Those of a group whose colliders overlap a shape at a position, at any height, in spawn order.
    #[track_caller]
    pub fn overlapping(&self, group: &str, shape: &dyn Shape, pos: DVec2) -> Vec<Actor> {
        let bounds = shape.bounds();
        let is_near = |it: &Figure| {
            it.bounds().is_some_and(|it| it.min.cmplt(bounds.max + pos).all() && it.max.cmpgt(bounds.min + pos).all())
        };
        let overlaps = |it: &Figure| {
            self.owe(200);
            shape.overlaps(it.contour.shape(), it.center - pos) && it.contour.shape().overlaps(shape, pos - it.center)
        };
        self.figures(group).filter(is_near).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// The others of a group whose colliders overlap an actor's, in spawn order.
    #[track_caller]
    pub fn touching(&self, actor: Actor, group: &str) -> Vec<Actor> {
        let own = self.row(actor).and_then(|row| figure_of(&self.cx, row));
        let overlaps = |it: &Figure| own.as_ref().is_some_and(|own| own.row != it.row && own.overlaps(it));
        self.owe(if let Some(Figure { contour: Contour::Other(_), .. }) = own {
            20 * self.members(group, 0).count()
        } else {
            0
        });
        self.figures(group).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// The one of a group whose position is nearest to a point, other than `but`. Of two that are as near, the older.
    #[track_caller]
    pub fn nearest(&self, group: &str, pos: DVec2, but: Option<Actor>) -> Option<Actor> {
        let others = self.members(group, 4).filter(|&row| Some(self.actor(row)) != but);
        let distances =
            others.map(|row| (self.cx.host.world.at(row).pos().distance_squared(pos), row)).filter(|it| !it.0.is_nan());
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| self.actor(row))
    }

    /// The first solid on a line, or the first collider of a group. It passes out of what it starts in.
    #[track_caller]
    pub fn raycast(&self, from: DVec3, to: DVec3, group: Option<&str>) -> Option<Hit> {
        self.cast(from, to, group.into_iter().flat_map(|group| self.figures(group)))
    }

    /// The same along the lowest ground at `from`, and with colliders at any height.
    #[track_caller]
    fn raycast_level(&self, from: DVec2, to: DVec2, group: Option<&str>) -> Option<Hit> {
        let mut blocks = Vec::new();
        if self.space().perspective != Perspective::Side {
            self.owe(
                Solids(&self.cx, &self.scenery()).gather([from.extend(0.0), from.extend(Block::FAR)], &mut blocks),
            );
        }
        blocks.retain(|it| it.region[1].z < Block::FAR);
        blocks.sort_by(|a, b| a.region[0].z.total_cmp(&b.region[0].z));
        let rise = |z: f64, it: &Block| if it.contains(from.extend(z)) { it.top_under([from.extend(z); 2]) } else { z };
        let z = blocks.iter().filter(|it| !it.is_one_way).fold(0.0, rise);
        let figures = group.into_iter().flat_map(|group| self.figures(group));
        self.cast(from.extend(z), to.extend(z), figures.map(|it| Figure { heights: [f64::MIN, f64::MAX], ..it }))
    }

    fn cast(&self, from: DVec3, to: DVec3, figures: impl Iterator<Item = Figure>) -> Option<Hit> {
        let space = self.space();
        let step = Some(to - from).filter(|it| it.is_finite())?;
        let line = (space.upright(from), space.upright(step));
        let (solid, work) = cast(&Solids(&self.cx, &self.scenery()), line, space.unit(), |it| it.owner.is_some());
        self.owe(work);
        let colliders = figures.filter_map(|figure| {
            let (share, normal) = figure.ray(from, step)?;
            Some(Contact { share, normal: space.upright(normal), owner: Some(self.actor(figure.row).0) })
        });
        let first = solid.into_iter().chain(colliders).min_by(|a, b| a.share.total_cmp(&b.share))?;
        Hit::new(from + step * first.share, first, space)
    }

    /// The level or the actor that is solid at a place, if any is.
    pub fn solid_at(&self, place: DVec3) -> Option<Actor> {
        let point = self.space().upright(place);
        let mut blocks = Vec::new();
        self.owe(Solids(&self.cx, &self.scenery()).gather([point; 2], &mut blocks));
        blocks.iter().filter(|it| it.contains(point)).find_map(|it| it.owner).map(Actor)
    }

    /// The height of the ground at a position, in pixels. Walls that have no top do not count.
    pub fn ground_height(&self, pos: DVec2) -> f64 {
        let is_from_above = self.space().perspective != Perspective::Side;
        let under = is_from_above.then(|| Solids(&self.cx, &self.scenery()).height_under(pos.extend(Block::FAR)));
        under.inspect(|&(_, work)| self.owe(work)).map_or(0.0, |(height, _)| height)
    }

    /// The points that an actor could walk through to a position, which is the last of them. `None` if there is no way.
    #[track_caller]
    pub fn path(&self, actor: Actor, to: DVec2) -> Option<Vec<DVec2>> {
        let row = self.row(actor)?;
        let space = self.space();
        let scenery = self.scenery().indexed(space);
        let mover = self.get::<Mover>(actor);
        let ends = [self.pos(actor), to];
        let cells = |origin: DVec2, size: DVec2| ends.map(|it| ((it - origin) / size).floor().as_ivec2().as_i64vec2());
        let on_level = scenery.levels.iter().find_map(|&level| {
            let map = Tiles::of(&self.cx, level)?.map;
            let origin = self.cx.host.world.at(level).pos();
            let [start, _] = cells(origin, map.ground?);
            let [first, end] = map.extent;
            (start.cmpge(first) & start.cmplt(end)).all().then_some((origin, map.ground?, map.extent))
        });
        let (origin, size, [first, end]) = on_level.unwrap_or_else(|| {
            const MARGIN: i64 = 32;
            let [a, b] = cells(DVec2::ZERO, DVec2::splat(space.unit()));
            (DVec2::ZERO, DVec2::splat(space.unit()), [a.min(b) - MARGIN, a.max(b) + MARGIN])
        });
        let place = |pos: DVec2, near: DVec3| space.upright(pos.extend(near.z));
        let middle = |cell: I64Vec2, near| {
            (cell.cmpge(first) & cell.cmplt(end)).all().then(|| place(origin + (cell.as_dvec2() + 0.5) * size, near))
        };
        let falls = space.perspective != Perspective::Side && mover.as_ref().is_some_and(|it| it.gravity < 0.0);
        let (_, places) = self.walk(&scenery, row, mover.map_or(0.0, |it| it.step_height), |walker| {
            to.is_finite().then(|| walker.path(cells(origin, size), falls, middle, |near| place(to, near)))
        })?;
        Some(places??.into_iter().map(|it| space.from_upright(it).truncate()).chain([to]).collect())
    }

    /// The place on the ground, or on a solid that has a top, that a point of the picture shows.
    pub fn ground_at(&self, point: DVec2) -> DVec3 {
        let space = self.space();
        let floor = self.to_world(point).extend(0.0);
        // The line of sight, from high above.
        let step = -space.unproject(DVec2::Y).extend(1.0) * 32.0 * space.unit();
        let has_top = |it: &Block| it.region[1].z < Block::FAR && space.perspective != Perspective::Side;
        let (contact, work) = cast(&Solids(&self.cx, &self.scenery()), (floor - step, step), space.unit(), has_top);
        self.owe(work);
        contact.map_or(floor, |it| floor - step * (1.0 - it.share))
    }

    /// The one of a group that is foremost at a point of the picture, going by the box of its sprite.
    #[track_caller]
    pub fn actor_at(&self, group: &str, point: DVec2) -> Option<Actor> {
        let stage = &*self.cx.host;
        let depths = Depths::new(&self.cx);
        self.owe(100 * depths.len());
        let shown = self.members(group, 20).filter_map(|row| {
            let actor = stage.world.at(row);
            let sprite = Sprite::read(stage.world.fields(row, stage.cartridge.sprite)?)?;
            let image = stage.cartridge.assets.images.items.get(sprite.image.index())?.frame(0)?;
            let size = DVec2::from(stage.cartridge.atlas().size_of(image).map(f64::from));
            let away = if sprite.on_screen {
                point - actor.pos()
            } else {
                (point - self.to_screen(actor.place())) / self.zoom()
            };
            let inside = DVec2::from_angle(-actor.rotation()).rotate(away) / actor.scale();
            let depth = if stage.cartridge.manifest.deep_orders().contains(&sprite.order) {
                depths.of(&self.cx, row)
            } else {
                0.0
            };
            let offset = DVec2::select(sprite.flip.into(), -sprite.offset, sprite.offset);
            (inside - offset).abs().cmple(size / 2.0).all().then_some((sprite.order, depth, row))
        });
        shown.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., row)| self.actor(row))
    }
}

#[rustfmt::skip]
pub(super) fn add_to(all: &mut Natives<Stage>) {
    all.section("Queries");
    add(all, "actor.place", "Its `pos` with its `z`.", |it: &View, actor| it.place(actor));
    add(all, "overlapping(group, center, radius)", "Those of a group whose colliders overlap a circle, at any height.",
        |it: &View, group: Group, center, radius| it.overlapping(&group, &Circle { radius }, center));
    add(all, "overlapping(group, center, size)", "The same for a rectangle.",
        |it: &View, group: Group, center, size| it.overlapping(&group, &Rectangle { size }, center));
    add(all, "actor.touching(group)", "The others of a group whose colliders overlap its own now.",
        |it: &View, actor, group: Group| it.touching(actor, &group));
    add(all, "nearest(group, pos)", "The one of a group that is nearest to a point.", |it: &View, group: Group, pos| it.nearest(&group, pos, None));
    add(all, "actor.nearest(group)", "The nearest other one.", |it: &View, actor, group: Group| it.nearest(&group, it.pos(actor), Some(actor)));
    add(all, "raycast(from, to)", "Where a line first meets a solid, the normal there, and its owner.",
        |it: &View, from, to| it.raycast_level(from, to, None).map(Hit::flat));
    add(all, "raycast(from, to)", "The same with height.", |it: &View, from, to| it.raycast(from, to, None).map(Hit::whole));
    add(all, "raycast(from, to, group)", "It also stops at the colliders of a group.",
        |it: &View, from, to, group: Group| it.raycast_level(from, to, Some(&group)).map(Hit::flat));
    add(all, "raycast(from, to, group)", "The same with height.",
        |it: &View, from, to, group: Group| it.raycast(from, to, Some(&group)).map(Hit::whole));
    add(all, "solid_at(pos)", "The level or the actor that is solid there, even if only one way.", |it: &View, pos: DVec2| it.solid_at(pos.extend(0.0)));
    add(all, "solid_at(place)", "The same with height.", |it: &View, place| it.solid_at(place));
    add(all, "ground_height(pos)", "The `z` of the highest ground there.", |it: &View, pos| it.ground_height(pos));
    add(all, "actor.path(to)", "The points that it could walk through to get there, ending with `to`.", |it: &View, actor, to| it.path(actor, to));
    add(all, "ground_at(point)", "The place on the ground, or on a solid that has a top, that a point of the picture shows.", |it: &View, point| it.ground_at(point));
    add(all, "actor_at(group, point)", "The one of a group whose sprite is foremost at a point of the picture.",
        |it: &View, group: Group, point| it.actor_at(&group, point));
}
