//! Solids, as boxes whose tops may slope, or convex pieces within such boxes. Everything here is on [upright](crate::Projection::upright) axes.

use glam::{DVec2, DVec3, dvec2, dvec3};
use runewheel_vm::CompactSort;

use crate::{ActorId, Bounds, Convex, Perspective, Projection, Shape};

/// Things that overlap by less than this many pixels only touch. It is far more than any rounding error.
pub(crate) const SKIN: f64 = 1.0 / 4096.0;

/// The most work that a character controller or a ray cast does before it stops where it is.
pub(crate) const MOST_WORK: usize = 20_000_000;

/// The work of testing a ray or a moving shape against one box.
const RAY_WORK: usize = 20;
/// The most pieces of two tiles that a ray is tested in.
const MOST_PIECES: u32 = 2048;

/// How many plain boxes could be tested in the time that some solids take.
pub(crate) fn weight(boxes: &[SolidBox]) -> usize {
    boxes.iter().map(|it| if it.section.is_some() { 16 } else { 1 }).sum()
}

/// A box, from its least corner to its greatest.
pub type Region = [DVec3; 2];

/// A solid tile, a solid actor or the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolidBox {
    /// The solid's bounding box.
    pub region: Region,
    /// How much the top rises for each pixel along the ground. Its highest edge is the top of `region`.
    pub slope: DVec2,
    /// Whether the solid only stops what comes from above.
    pub is_one_way: bool,
    /// The actor or the level that the solid belongs to. The floor has none.
    pub owner: Option<ActorId>,
    /// How far the solid has moved since movers last did.
    pub moved: DVec3,
    /// Whether the solid is an actor's, and no part of a level or the floor.
    pub is_actor: bool,
    /// Whether the solid falls, and so rides on what is under it.
    pub is_loose: bool,
    /// The solid's shape, unless it fills its box.
    pub section: Option<Section>,
}

/// The cross section of a solid: from the side that is its profile, and otherwise its footprint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// The section, in the world's x and y.
    pub convex: Convex,
    pub(crate) is_profile: bool,
    /// The radius of the corners of the body that the section is tested against.
    pub(crate) rounding: f64,
    /// Whether the section is that of a box with a level top.
    pub(crate) is_block: bool,
}

impl Section {
    fn flat(&self, it: DVec3) -> DVec2 {
        if self.is_profile { dvec2(it.x, -it.z) } else { it.truncate() }
    }

    fn raised(&self, it: DVec2) -> DVec3 {
        if self.is_profile { dvec3(it.x, 0.0, -it.y) } else { it.extend(0.0) }
    }

    /// The section grown by a body's rounding, with the centre and the reach of the box that is left of the body.
    fn against(&self, [min, max]: Region) -> (Convex, DVec2, DVec2) {
        let mut grown = self.convex;
        grown.radius += self.rounding;
        (grown, self.flat(min + max) / 2.0, (self.flat(max - min).abs() / 2.0 - self.rounding).max(DVec2::ZERO))
    }

    /// The signed distance to a body, within the section's plane.
    pub(crate) fn separation(&self, body: Region) -> f64 {
        let (convex, center, half) = self.against(body);
        convex.separation(center, half).0
    }

    /// How far a body can go along a unit vector of the section's plane, and the normal of what stops it.
    pub(crate) fn sweep(&self, body: Region, way: DVec3) -> Option<(f64, DVec3)> {
        let (convex, center, half) = self.against(body);
        convex.sweep(center, half, self.flat(way)).map(|(gone, normal)| (gone, self.raised(normal)))
    }
}

/// Where something met a solid or a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The fraction of the move or the ray at which the contact happened.
    pub share: f64,
    /// The normal of the face that was hit.
    pub normal: DVec3,
    /// The actor or the level that was hit. The floor has none.
    pub owner: Option<ActorId>,
}

/// The source of all solid boxes.
pub trait Terrain {
    /// Adds the solid boxes that meet a region, in an order that depends on the state alone. Gives the work done.
    fn gather(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize;

    /// Adds the solid boxes that have moved, and have met a region on their way. Gives the work done.
    fn gather_moved(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize;
}

impl SolidBox {
    /// The coordinate that stands for infinity.
    pub const FAR: f64 = 1e12;

    /// A solid box that has a level top and stands still.
    pub fn new(region: Region, owner: Option<ActorId>) -> Self {
        let (slope, moved, is_one_way, is_actor, is_loose, section) = Default::default();
        Self { region, slope, is_one_way, owner, moved, is_actor, is_loose, section }
    }

    /// The box that some bounds in the world's x and y stand for. Seen from above, it is between two heights.
    pub fn region_of(Bounds { min, max }: Bounds, projection: Projection, [bottom, top]: [f64; 2]) -> Region {
        match projection.perspective {
            Perspective::Side => [dvec3(min.x, -Self::FAR, -max.y), dvec3(max.x, Self::FAR, -min.y)],
            _ => [min.extend(bottom), max.extend(top)],
        }
    }

    /// A solid that has the shape of a piece in the world's x and y. Seen from above, it is between two heights.
    pub fn shaped(convex: Convex, projection: Projection, heights: [f64; 2]) -> Self {
        let is_profile = projection.perspective == Perspective::Side;
        let section = Some(Section { convex, is_profile, rounding: 0.0, is_block: false });
        Self { section, ..Self::new(Self::region_of(convex.bounds(), projection, heights), None) }
    }

    /// The solid with a section, which a box has not, for tests against a body whose corners have a radius.
    pub fn sectioned(self, projection: Projection, rounding: f64) -> Self {
        let section = self.section.unwrap_or_else(|| {
            let (is_profile, [min, max]) = (projection.perspective == Perspective::Side, self.region);
            let [left, right] = self.region.map(|corner| dvec2(corner.x, -self.top_under([corner; 2])));
            let convex = match is_profile {
                true => Convex::new(&[left, right, dvec2(max.x, -min.z), dvec2(min.x, -min.z)], 0.0),
                false => Convex::rectangle([min.truncate(), max.truncate()]),
            };
            Section { convex, is_profile, rounding, is_block: self.slope == DVec2::ZERO }
        });
        Self { section: Some(Section { rounding, ..section }), slope: DVec2::ZERO, ..self }
    }

    /// Where a body whose corners have a radius comes from outside to the solid, on a step in the plane of sections.
    pub fn met_by(&self, (body, rounding): (Region, f64), step: DVec3, projection: Projection) -> Option<Contact> {
        let section = self.sectioned(projection, rounding).section.filter(|it| it.separation(body) >= -SKIN)?;
        let (gone, normal) = section.sweep(body, step.normalize()).filter(|it| !self.is_one_way || it.1.z > 0.0)?;
        Some(Contact { share: gone / step.length(), normal, owner: self.owner }).filter(|it| it.share <= 1.0)
    }

    /// The solid, a step further on.
    pub fn shifted(self, step: DVec3) -> Self {
        let section = self.section.map(|it| Section { convex: it.convex.moved(it.flat(step)), ..it });
        Self { region: self.region.map(|corner| corner + step), section, ..self }
    }

    /// The solid's section, if that is seen from the side. Such a solid has no one top or bottom.
    #[inline]
    pub(crate) fn profile(&self) -> Option<&Section> {
        self.section.as_ref().filter(|it| it.is_profile)
    }

    /// Whether a point is in the solid's section, or on its edge. A box has no section to be outside of.
    pub fn covers(&self, point: DVec3) -> bool {
        self.section.as_ref().is_none_or(|it| it.separation([point; 2]) <= 0.0)
    }

    /// How far a body that is in the solid has to go along an axis, forwards or back, to be out of it.
    pub(crate) fn exit(&self, body: Region, axis: usize, is_forwards: bool) -> f64 {
        let far = if is_forwards { self.region[1] - body[0] } else { self.region[0] - body[1] }[axis];
        let section = self.section.filter(|it| axis != if it.is_profile { 1 } else { 2 });
        let way = DVec3::AXES[axis] * if is_forwards { 1.0 } else { -1.0 };
        let back = section.and_then(|it| it.sweep(body.map(|corner| corner + DVec3::AXES[axis] * far), -way));
        back.map_or(far, |(gap, _)| far - gap * way[axis])
    }

    /// The floor: all that is below a height of 0.
    pub fn floor() -> Self {
        Self::new([DVec3::splat(-Self::FAR), DVec3::splat(Self::FAR).with_z(0.0)], None)
    }

    /// Whether a part of a level that is seen from above stands for a hole in the floor.
    pub fn is_pit(&self) -> bool {
        self.region[0].z < 0.0 && self.region[1].z == 0.0
    }

    /// Whether the solid's bounding box has any point in common with a region.
    pub fn meets(&self, [min, max]: Region) -> bool {
        self.region[0].cmple(max).all() && min.cmple(self.region[1]).all()
    }

    /// The height of the top's highest point under a box or, if none is under it, of the nearest point.
    pub fn top_under(&self, [min, max]: Region) -> f64 {
        let is_rising = self.slope.cmpgt(DVec2::ZERO);
        let [first, last] = self.region.map(DVec3::truncate);
        let reached = DVec2::select(is_rising, max.truncate(), min.truncate()).max(first).min(last);
        self.region[1].z - (DVec2::select(is_rising, last, first) - reached).dot(self.slope)
    }

    /// Whether the solid overlaps a box when both are projected onto one axis.
    pub(crate) fn spans(&self, [min, max]: Region, axis: usize) -> bool {
        self.region[0][axis] < max[axis] - SKIN && min[axis] < self.region[1][axis] - SKIN
    }

    /// Whether the solid is above or below a box, or in it. One that has a profile is only in line with a box in it.
    #[inline]
    pub(crate) fn is_in_line(&self, body: Region) -> bool {
        self.spans(body, 0) && self.spans(body, 1) && self.section.as_ref().is_none_or(|it| it.separation(body) < -SKIN)
    }

    /// Whether a body penetrates the solid, as none may.
    pub fn holds(&self, body: Region) -> bool {
        let is_level = || self.top_under(body) > body[0].z + SKIN && self.region[0].z < body[1].z - SKIN;
        !self.is_one_way && self.is_in_line(body) && is_level()
    }

    /// Whether a point is inside the solid. A point on its top is not.
    pub fn contains(&self, point: DVec3) -> bool {
        self.meets([point; 2]) && self.top_under([point; 2]) > point.z && self.covers(point)
    }

    /// Where a ray enters the solid from outside. A ray along the seam of two solid boxes is in one of them.
    pub fn ray(&self, from: DVec3, step: DVec3) -> Option<Contact> {
        let [min, max] = self.region;
        if let Some(section) = &self.section {
            let to_lid = (self.region[usize::from(step.z < 0.0)].z - from.z) / step.z;
            let is_lid = !section.is_profile && (0.0..=1.0).contains(&to_lid) && self.covers(from + step * to_lid);
            let is_level =
                |&(share, _): &(f64, DVec2)| section.is_profile || (min.z..max.z).contains(&(from + step * share).z);
            let side = || section.convex.ray(section.flat(from), section.flat(step)).filter(is_level);
            let (share, normal) = match is_lid {
                true => (to_lid, DVec3::Z * -step.z.signum()),
                false => side().map(|(share, normal)| (share, section.raised(normal)))?,
            };
            return (!self.is_one_way || normal.z > 0.0).then_some(Contact { share, normal, owner: self.owner });
        }
        let top = ((-self.slope).extend(1.0), from.z - self.top_under([from; 2]));
        let beside = from.truncate() - from.truncate().max(min.truncate()).min(max.truncate());
        let sides = DVec3::AXES.into_iter().map(|axis| (-axis, (min - from).dot(axis)));
        let sides = sides.chain([(DVec3::X, from.x - max.x), (DVec3::Y, from.y - max.y)]);
        let (mut entry, mut exit) = (None::<(f64, DVec3)>, 1.0f64);
        for (normal, outside) in [(top.0, top.1 - beside.dot(self.slope))].into_iter().chain(sides) {
            let nearing = -step.dot(normal);
            if nearing == 0.0 {
                (outside < 0.0 || (outside == 0.0 && normal.max_element() <= 0.0)).then_some(())?;
            } else if nearing < 0.0 {
                exit = exit.min(outside / nearing);
            } else if entry.is_none_or(|(share, _)| outside / nearing > share) {
                entry = Some((outside / nearing, normal));
            }
        }
        let is_met = |&(share, normal): &(f64, DVec3)| {
            exit > 0.0 && (0.0..=exit).contains(&share) && (!self.is_one_way || normal.z > 0.0)
        };
        entry.filter(is_met).map(|(share, normal)| Contact { share, normal: normal.normalize(), owner: self.owner })
    }
}

/// Casts a ray: where it first comes from the open into a solid box that passes `counts`, and the work done.
///
/// The ray is tested in pieces of two tiles, so a long one costs by its length, and no further than 4,096 tiles.
pub fn cast(
    terrain: &dyn Terrain,
    (from, step): (DVec3, DVec3),
    unit: f64,
    counts: impl Fn(&SolidBox) -> bool,
) -> (Option<Contact>, usize) {
    let pieces = (step.length() / unit / 2.0).ceil();
    let mut boxes = Vec::new();
    let mut work = 0;
    for piece in 0..MOST_PIECES.min(pieces as u32) {
        let [start, end] = [piece, piece + 1].map(|it| f64::from(it) / pieces);
        let [a, b] = [start, end].map(|share| from + step * share);
        boxes.clear();
        work += terrain.gather([a.min(b) - SKIN, a.max(b) + SKIN], &mut boxes);
        boxes.retain(&counts);
        work += RAY_WORK * weight(&boxes) + 60;
        let mut contacts = Vec::from_iter(boxes.iter().filter_map(|it| it.ray(from, step)));
        contacts.compact_sort_by(|a, b| a.share.total_cmp(&b.share));
        // The seam between two solid boxes is no face.
        let is_face = |contact: &Contact| {
            let before = from + step * contact.share + contact.normal * SKIN / 2.0;
            work += weight(&boxes);
            work > MOST_WORK || !boxes.iter().any(|it| !it.is_one_way && it.contains(before))
        };
        let first = contacts.into_iter().take_while(|it| it.share <= end).find(is_face);
        if first.is_some() || work > MOST_WORK {
            return (first, work);
        }
    }
    (None, work)
}

/// Casts a shape, which is a box with round corners, along the ground or the screen: where it first meets a solid that
/// it did not start in, and the work done.
pub fn cast_shape(
    terrain: &dyn Terrain,
    (body, rounding): (Region, f64),
    step: DVec3,
    projection: Projection,
) -> (Option<Contact>, usize) {
    let (length, mut boxes, mut work) = (step.length(), Vec::new(), 0);
    let pieces = (length / (2.0 * projection.unit()).max(body[1].x - body[0].x)).ceil();
    for piece in 0..MOST_PIECES.min(pieces as u32) {
        let [start, end] = [piece, piece + 1].map(|it| f64::from(it) / pieces);
        let [a, b] = [step * start, step * end];
        boxes.clear();
        work += terrain.gather([body[0] + a.min(b), body[1] + a.max(b)], &mut boxes);
        work += 60 + 16 * RAY_WORK * boxes.len();
        let contacts =
            boxes.iter().filter(|it| it.owner.is_some()).filter_map(|it| it.met_by((body, rounding), step, projection));
        let first = contacts.filter(|it| it.share <= end).min_by(|a, b| a.share.total_cmp(&b.share));
        if first.is_some() || work > MOST_WORK {
            return (first, work);
        }
    }
    (None, work)
}
