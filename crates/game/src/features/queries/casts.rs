//! Ray casts and shape casts.

use glam::{DVec2, DVec3};
use runewheel_vm::CompactSort;
use runewheel_world::{
    Bounds, Contact, Extent, GroupId, IndexLayer, Perspective, PlacedCollider, Projection, Row, SolidBox, Terrain,
    cast, cast_shape,
};

use super::search;
use crate::bind::{AsName, Group, Id, Registry, View};
use crate::features::solids::Hit;

/// The work of each collider that is in a cast's way, besides that of its shape.
const MEET_WORK: usize = 40;

/// Tells at what fraction of a step a cast meets an actor's collider, and the normal there.
type Meet<'a> = &'a dyn Fn(Row, &Extent) -> Option<(f64, DVec3)>;

impl View<'_> {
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
        self.cast(from, to, group.and_then(|group| self.id(group)), |view, row, _| view.collider(row))
    }

    #[track_caller]
    fn cast_flat_ray(&self, from: DVec2, to: DVec2, group: Option<impl AsName<Group>>) -> Option<Hit> {
        let (z, group) = (self.lowest_ground(from), group.and_then(|group| self.id(group)));
        self.cast(from.extend(z), to.extend(z), group, Self::flat_collider)
    }

    /// An actor's collider at every height. The index tells most shapes, which spares reading the actor's fields.
    fn flat_collider(&self, row: Row, extent: &Extent) -> Option<PlacedCollider> {
        let (geometry, center) = match extent.shape() {
            Some(shape) => (shape, extent.center),
            None => self.collider(row).map(|it| (it.geometry, it.center))?,
        };
        let heights = [f64::MIN, f64::MAX];
        Some(PlacedCollider { row, geometry, center, heights, step: DVec2::ZERO, is_new: false, groups: None })
    }

    /// The height of the lowest ground at a position that has room above it. A pit does not count.
    pub(super) fn lowest_ground(&self, pos: DVec2) -> f64 {
        let mut boxes = Vec::new();
        if self.projection().perspective != Perspective::Side {
            self.charge_fuel(
                self.solids().gather([pos.extend(0.0), pos.extend(SolidBox::FAR)], &mut boxes) + 30 * boxes.len(),
            );
        }
        boxes.retain(|it| it.region[1].z < SolidBox::FAR);
        boxes.compact_sort_by(|a, b| a.region[0].z.total_cmp(&b.region[0].z));
        let rise =
            |z: f64, it: &SolidBox| if it.contains(pos.extend(z)) { it.top_under([pos.extend(z); 2]) } else { z };
        boxes.iter().filter(|it| !it.is_one_way).fold(0.0, rise)
    }

    /// The first of `solid` and of a group's colliders that a box meets on a step.
    ///
    /// The step is searched in stretches that double, so a long one that soon meets something costs little.
    fn first_contact(
        &self,
        (from, step, reach): (DVec2, DVec2, DVec2),
        solid: Option<Contact>,
        group: Option<GroupId>,
        meet: Meet<'_>,
    ) -> Option<Contact> {
        let Some(group) = group else { return solid };
        let (unit, mut start, mut best) = (self.projection().unit(), 0.0, solid.map(|it| (it, None)));
        while start < 1.0 && best.is_none_or(|(it, _)| it.share >= start) {
            let end = f64::min(1.0, (2.0 * start + 4.0 * unit / step.length()).max(1e-6));
            let bounds = Bounds::around([start, end].map(|share| from + step * share)).grown(reach + 1e-6);
            let across = step.perp();
            let is_in_the_way = move |_, it: &Extent| {
                it.meets(&bounds)
                    & ((it.center - from).dot(across).abs() <= (it.reach + reach + 1e-6).dot(across.abs()))
            };
            let weigh = |row, extent: &Extent| {
                self.charge_fuel(MEET_WORK);
                if let Some((share, normal)) =
                    (self.may_go_on() && self.check_presence(row)).then(|| meet(row, extent)).flatten()
                    && best.is_none_or(|(it, other)| (share, Some(row)) < (it.share, other))
                {
                    best = Some((Contact { share, normal, owner: None }, Some(row)));
                }
            };
            self.charge_fuel(search(&self.cx, IndexLayer::Colliders(group), |index| {
                index.each(bounds, is_in_the_way, weigh)
            }));
            start = end;
        }
        best.map(|(contact, row)| Contact { owner: row.map(|row| self.actor(row).0).or(contact.owner), ..contact })
    }

    fn cast(
        &self,
        from: DVec3,
        to: DVec3,
        group: Option<GroupId>,
        collider: fn(&Self, Row, &Extent) -> Option<PlacedCollider>,
    ) -> Option<Hit> {
        let projection = self.projection();
        let step = Some(to - from).filter(|it| it.is_finite())?;
        let line = (projection.upright(from), projection.upright(step));
        let (solid, work) = cast(&self.solids(), line, projection.unit(), |it| it.owner.is_some());
        self.charge_fuel(work);
        let meet = |row, extent: &Extent| {
            let collider = collider(self, row, extent)?;
            self.charge_fuel(collider.geometry.ray_work());
            collider.ray(from, step).map(|(share, normal)| (share, projection.upright(normal)))
        };
        let first = self.first_contact((from.truncate(), step.truncate(), DVec2::ZERO), solid, group, &meet)?;
        Hit::new(from + step * first.share, first, projection)
    }

    /// The first solid, or collider of a group, that a box meets in going along the lowest ground at `from`. The box has
    /// corners of a radius, so it can be a circle or a capsule. It passes out of what it starts in, and the place of
    /// the hit is where its middle then is.
    #[track_caller]
    pub fn shape_cast(&self, size: DVec2, radius: f64, from: DVec2, to: DVec2, group: Option<&str>) -> Option<Hit> {
        self.cast_box(size, radius, [from, to], group.and_then(|group| self.id::<Group>(group)))
    }

    fn cast_box(&self, size: DVec2, radius: f64, [from, to]: [DVec2; 2], group: Option<GroupId>) -> Option<Hit> {
        let (projection, solids, z) = (self.projection(), self.solids(), self.lowest_ground(from));
        let step = Some(to - from).filter(|it| it.is_finite() && size.is_finite() && *it != DVec2::ZERO)?;
        // A box with no width would slip between two tiles.
        let reach = (size / 2.0).max(DVec2::splat(0.004));
        let (bounds, radius) =
            (Bounds { min: from - reach, max: from + reach }, radius.max(0.0).min(reach.min_element()));
        let body = |projection| SolidBox::region_of(bounds, projection, [z + 0.01; 2]);
        let (solid, work) =
            cast_shape(&solids, (body(projection), radius), projection.upright(step.extend(0.0)), projection);
        self.charge_fuel(work);
        let meet = |row, extent: &Extent| {
            let collider = self.flat_collider(row, extent)?;
            let (flat, mut contacts) = (Projection::default(), Vec::new());
            collider.geometry.pieces(|piece| {
                let piece = SolidBox::shaped(piece.moved(collider.center), flat, [0.0; 2]);
                contacts.push(piece.met_by((body(flat), radius), step.extend(0.0), flat));
            });
            self.charge_fuel(300 * contacts.len());
            let first = contacts.into_iter().flatten().min_by(|a, b| a.share.total_cmp(&b.share))?;
            Some((first.share, projection.upright(first.normal)))
        };
        let first = self.first_contact((from, step, reach), solid, group, &meet)?;
        Hit::new((from + step * first.share).extend(z), first, projection)
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("raycast(from, to)", "Where a line first meets a solid, the normal there, and its owner.",
        |it: &View, from, to| it.raycast_flat(from, to, None).map(Hit::flat));
    registry.native("raycast(from, to)", "Where a line between two points that have heights first meets a solid, the normal there, and its owner.", |it: &View, from, to| it.raycast(from, to, None).map(Hit::whole));
    registry.native("raycast(from, to, group)", "Where a line first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, from, to, group: Id<Group>| it.cast_flat_ray(from, to, Some(group)).map(Hit::flat));
    registry.native("raycast(from, to, group)", "Where a line between two points that have heights first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, from, to, group: Id<Group>| it.cast_ray(from, to, Some(group)).map(Hit::whole));
    registry.native("shape_cast(radius, from, to)", "Where a moving circle is when it first meets a solid, the normal there, and its owner.",
        |it: &View, radius: f64, from, to| it.cast_box(DVec2::splat(2.0 * radius), radius, [from, to], None).map(Hit::flat));
    registry.native("shape_cast(size, from, to)", "Where a moving rectangle is when it first meets a solid, the normal there, and its owner.",
        |it: &View, size, from, to| it.cast_box(size, 0.0, [from, to], None).map(Hit::flat));
    registry.native("shape_cast(radius, from, to, group)", "Where a moving circle is when it first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, radius: f64, from, to, group: Id<Group>| it.cast_box(DVec2::splat(2.0 * radius), radius, [from, to], Some(group.0)).map(Hit::flat));
    registry.native("shape_cast(size, from, to, group)", "Where a moving rectangle is when it first meets a solid or a collider of the group, the normal there, and its owner.",
        |it: &View, size, from, to, group: Id<Group>| it.cast_box(size, 0.0, [from, to], Some(group.0)).map(Hit::flat));
}
