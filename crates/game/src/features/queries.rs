//! Spatial queries. Each answer is about the world as it is now, and the living, active actors.

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_world::{
    Circle, ColliderShape, Contact, Perspective, PlacedCollider, Rectangle, Shape, SolidBox, Terrain, cast,
};

use crate::bind::{Actor, AsName, Group, Id, Registry, View};
use crate::features::collision::collider_of;
use crate::features::mover::Mover;
use crate::features::solids::{Hit, Solids};
use crate::features::sprite::{Depths, Sprite};
use crate::features::tilemap::Tiles;

impl View<'_> {
    #[track_caller]
    fn colliders(&self, group: impl AsName<Group>) -> impl Iterator<Item = PlacedCollider> {
        let colliders = self.members(group, 20).filter_map(|row| collider_of(&self.cx, row));
        colliders.inspect(|it| self.charge_fuel(if let ColliderShape::Other(_) = it.geometry { 2000 } else { 0 }))
    }

    /// The actors of a group whose colliders overlap a shape at a position, at any height, in spawn order.
    #[track_caller]
    pub fn overlapping(&self, group: impl AsName<Group>, shape: &dyn Shape, pos: DVec2) -> Vec<Actor> {
        let bounds = shape.bounds();
        let is_near = |it: &PlacedCollider| {
            it.bounds().is_some_and(|it| it.min.cmplt(bounds.max + pos).all() && it.max.cmpgt(bounds.min + pos).all())
        };
        let overlaps = |it: &PlacedCollider| {
            self.charge_fuel(200);
            shape.overlaps(it.geometry.shape(), it.center - pos) && it.geometry.shape().overlaps(shape, pos - it.center)
        };
        self.colliders(group).filter(is_near).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// The other actors of a group whose colliders overlap an actor's, in spawn order.
    #[track_caller]
    pub fn touching(&self, actor: Actor, group: impl AsName<Group>) -> Vec<Actor> {
        let own = self.row(actor).and_then(|row| collider_of(&self.cx, row));
        let Some(group) = self.id(group).map(Id) else { return Vec::new() };
        let overlaps = |it: &PlacedCollider| own.as_ref().is_some_and(|own| own.row != it.row && own.overlaps(it));
        self.charge_fuel(if let Some(PlacedCollider { geometry: ColliderShape::Other(_), .. }) = own {
            20 * self.members(group, 0).count()
        } else {
            0
        });
        self.colliders(group).filter(overlaps).map(|it| self.actor(it.row)).collect()
    }

    /// The actor of a group whose position is nearest to a point, other than `but`. Of two that are as near, the older.
    #[track_caller]
    pub fn nearest(&self, group: impl AsName<Group>, pos: DVec2, but: Option<Actor>) -> Option<Actor> {
        let others = self.members(group, 4).filter(|&row| Some(self.actor(row)) != but);
        let distances =
            others.map(|row| (self.world().at(row).pos().distance_squared(pos), row)).filter(|it| !it.0.is_nan());
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| self.actor(row))
    }

    /// The first solid on a line, or the first collider of a group. The ray passes out of what it starts in.
    #[track_caller]
    pub fn raycast(&self, from: DVec3, to: DVec3, group: Option<&str>) -> Option<Hit> {
        self.cast_ray(from, to, group)
    }

    /// The first solid or collider on a line along the lowest ground at `from`. Colliders count at any height.
    #[track_caller]
    pub fn raycast_flat(&self, from: DVec2, to: DVec2, group: Option<&str>) -> Option<Hit> {
        self.cast_flat_ray(from, to, group)
    }

    #[track_caller]
    fn cast_ray(&self, from: DVec3, to: DVec3, group: Option<impl AsName<Group>>) -> Option<Hit> {
        self.cast(from, to, group.into_iter().flat_map(|group| self.colliders(group)))
    }

    #[track_caller]
    fn cast_flat_ray(&self, from: DVec2, to: DVec2, group: Option<impl AsName<Group>>) -> Option<Hit> {
        let mut boxes = Vec::new();
        if self.projection().perspective != Perspective::Side {
            self.charge_fuel(
                Solids(&self.cx, &self.solid_set()).gather([from.extend(0.0), from.extend(SolidBox::FAR)], &mut boxes),
            );
        }
        boxes.retain(|it| it.region[1].z < SolidBox::FAR);
        boxes.sort_by(|a, b| a.region[0].z.total_cmp(&b.region[0].z));
        let rise =
            |z: f64, it: &SolidBox| if it.contains(from.extend(z)) { it.top_under([from.extend(z); 2]) } else { z };
        let z = boxes.iter().filter(|it| !it.is_one_way).fold(0.0, rise);
        let colliders = group.into_iter().flat_map(|group| self.colliders(group));
        self.cast(
            from.extend(z),
            to.extend(z),
            colliders.map(|it| PlacedCollider { heights: [f64::MIN, f64::MAX], ..it }),
        )
    }

    fn cast(&self, from: DVec3, to: DVec3, colliders: impl Iterator<Item = PlacedCollider>) -> Option<Hit> {
        let projection = self.projection();
        let step = Some(to - from).filter(|it| it.is_finite())?;
        let line = (projection.upright(from), projection.upright(step));
        let (solid, work) =
            cast(&Solids(&self.cx, &self.solid_set()), line, projection.unit(), |it| it.owner.is_some());
        self.charge_fuel(work);
        let colliders = colliders.filter_map(|collider| {
            let (share, normal) = collider.ray(from, step)?;
            Some(Contact { share, normal: projection.upright(normal), owner: Some(self.actor(collider.row).0) })
        });
        let first = solid.into_iter().chain(colliders).min_by(|a, b| a.share.total_cmp(&b.share))?;
        Hit::new(from + step * first.share, first, projection)
    }

    /// The level or the actor that is solid at a place, if any is.
    pub fn solid_at(&self, place: DVec3) -> Option<Actor> {
        let point = self.projection().upright(place);
        let mut boxes = Vec::new();
        self.charge_fuel(Solids(&self.cx, &self.solid_set()).gather([point; 2], &mut boxes));
        boxes.iter().filter(|it| it.contains(point)).find_map(|it| it.owner).map(Actor)
    }

    /// The height of the ground at a position, in pixels. Walls that have no top do not count.
    pub fn ground_height(&self, pos: DVec2) -> f64 {
        let is_from_above = self.projection().perspective != Perspective::Side;
        let under = is_from_above.then(|| Solids(&self.cx, &self.solid_set()).height_under(pos.extend(SolidBox::FAR)));
        under.inspect(|&(_, work)| self.charge_fuel(work)).map_or(0.0, |(height, _)| height)
    }

    /// The points that an actor could walk through to a position, which is the last of them. `None` if there is no way.
    #[track_caller]
    pub fn path(&self, actor: Actor, to: DVec2) -> Option<Vec<DVec2>> {
        let row = self.row(actor)?;
        let projection = self.projection();
        let solid_set = self.solid_set().indexed(projection);
        let mover = self.get::<Mover>(actor);
        let ends = [self.pos(actor), to];
        let cells = |origin: DVec2, size: DVec2| ends.map(|it| ((it - origin) / size).floor().as_ivec2().as_i64vec2());
        let on_level = solid_set.levels.iter().find_map(|&level| {
            let Tiles { map, extent, .. } = Tiles::of(&self.cx, level)?;
            let origin = self.world().at(level).pos();
            let [start, _] = cells(origin, map.ground?);
            let [first, end] = extent;
            (start.cmpge(first) & start.cmplt(end)).all().then_some((origin, map.ground?, extent))
        });
        let (origin, size, [first, end]) = on_level.unwrap_or_else(|| {
            const MARGIN: i64 = 32;
            let [a, b] = cells(DVec2::ZERO, DVec2::splat(projection.unit()));
            (DVec2::ZERO, DVec2::splat(projection.unit()), [a.min(b) - MARGIN, a.max(b) + MARGIN])
        });
        let place = |pos: DVec2, near: DVec3| projection.upright(pos.extend(near.z));
        let middle = |cell: I64Vec2, near| {
            (cell.cmpge(first) & cell.cmplt(end)).all().then(|| place(origin + (cell.as_dvec2() + 0.5) * size, near))
        };
        let falls = projection.perspective != Perspective::Side && mover.as_ref().is_some_and(|it| it.gravity < 0.0);
        let (_, places) = self.walk(&solid_set, row, mover.map_or(0.0, |it| it.step_height), |controller| {
            to.is_finite().then(|| controller.path(cells(origin, size), falls, middle, |near| place(to, near)))
        })?;
        Some(places??.into_iter().map(|it| projection.from_upright(it).truncate()).chain([to]).collect())
    }

    /// The place on the ground, or on a solid that has a top, that a point of the screen shows.
    pub fn ground_at(&self, point: DVec2) -> DVec3 {
        let projection = self.projection();
        let floor = self.to_world(point).extend(0.0);
        // The line of sight, from high above.
        let step = -projection.unproject(DVec2::Y).extend(1.0) * 32.0 * projection.unit();
        let has_top = |it: &SolidBox| it.region[1].z < SolidBox::FAR && projection.perspective != Perspective::Side;
        let (contact, work) =
            cast(&Solids(&self.cx, &self.solid_set()), (floor - step, step), projection.unit(), has_top);
        self.charge_fuel(work);
        contact.map_or(floor, |it| floor - step * (1.0 - it.share))
    }

    /// The actor of a group that is foremost at a point of the screen, going by the box of its sprite.
    #[track_caller]
    pub fn actor_at(&self, group: impl AsName<Group>, point: DVec2) -> Option<Actor> {
        let host = &*self.cx.host;
        let depths = Depths::new(&self.cx);
        self.charge_fuel(100 * depths.len());
        let shown = self.members(group, 20).filter_map(|row| {
            let actor = host.world.at(row);
            let slots = host.world.fields(row, host.cartridge.id::<Sprite>())?;
            let (order, offset) = (Sprite::ORDER.get(slots), Sprite::OFFSET.get(slots));
            let image = host.cartridge.assets.first_frame(Sprite::shown_image(slots)?)?;
            let size = DVec2::from(host.cartridge.atlas().size_of(image).map(f64::from));
            let away = if Sprite::ON_SCREEN.get(slots) {
                point - actor.pos()
            } else {
                DVec2::from_angle(self.camera_rotation()).rotate(point - self.to_screen(actor.place())) / self.zoom()
            };
            let inside = DVec2::from_angle(-actor.rotation()).rotate(away) / actor.scale();
            let depth =
                if host.cartridge.manifest.deep_orders().contains(&order) { depths.of(&self.cx, row) } else { 0.0 };
            let offset = DVec2::select([Sprite::FLIP_X.get(slots), Sprite::FLIP_Y.get(slots)].into(), -offset, offset);
            (inside - offset).abs().cmple(size / 2.0).all().then_some((order, depth, row))
        });
        shown.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., row)| self.actor(row))
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Queries");
    registry.native("overlapping(group, center, radius)", "The actors of a group whose colliders overlap a circle, at any height.",
        |it: &View, group: Id<Group>, center, radius| it.overlapping(group, &Circle { radius }, center));
    registry.native("overlapping(group, center, size)", "The actors of a group whose colliders overlap a rectangle, at any height.",
        |it: &View, group: Id<Group>, center, size| it.overlapping(group, &Rectangle { size }, center));
    registry.native("actor.touching(group)", "The other actors of a group whose colliders overlap this actor's now.",
        |it: &View, actor, group: Id<Group>| it.touching(actor, group));
    registry.native("nearest(group, pos)", "The actor of a group that is nearest to a point.", |it: &View, group: Id<Group>, pos| it.nearest(group, pos, None));
    registry.native("actor.nearest(group)", "The other actor of a group that is nearest to this one.", |it: &View, actor, group: Id<Group>| it.nearest(group, it.pos(actor), Some(actor)));
    registry.native("raycast(from, to)", "Where a line first meets a solid, the normal there, and its owner.",
        |it: &View, from, to| it.raycast_flat(from, to, None).map(Hit::flat));
    registry.native("raycast(from, to)", "Where a line between two points that have heights first meets a solid, the normal there, and its owner.", |it: &View, from, to| it.raycast(from, to, None).map(Hit::whole));
    registry.native("raycast(from, to, group)", "Where a line first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, from, to, group: Id<Group>| it.cast_flat_ray(from, to, Some(group)).map(Hit::flat));
    registry.native("raycast(from, to, group)", "Where a line between two points that have heights first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, from, to, group: Id<Group>| it.cast_ray(from, to, Some(group)).map(Hit::whole));
    registry.native("solid_at(pos)", "The level or the actor that is solid at a position, even if only one way.", |it: &View, pos: DVec2| it.solid_at(pos.extend(0.0)));
    registry.native("solid_at(place)", "The level or the actor that is solid at a point that has a height, even if only one way.", |it: &View, place| it.solid_at(place));
    registry.native("ground_height(pos)", "The `z` of the highest ground at a position.", |it: &View, pos| it.ground_height(pos));
    registry.native("actor.path(to)", "The points that the actor could walk through to get to `to`, which is the last of them.", |it: &View, actor, to| it.path(actor, to));
    registry.native("ground_at(point)", "The place on the ground, or on a solid that has a top, that a point of the screen shows.", |it: &View, point| it.ground_at(point));
    registry.native("actor_at(group, point)", "The actor of a group whose sprite is foremost at a point of the screen.",
        |it: &View, group: Id<Group>, point| it.actor_at(group, point));
}
