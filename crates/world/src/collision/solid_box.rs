//! Solids, as boxes whose tops may slope. Everything here is on [upright](crate::Projection::upright) axes.

use glam::{DVec2, DVec3};

use crate::ActorId;

/// Things that overlap by less than this many pixels only touch. It is far more than any rounding error.
pub(crate) const SKIN: f64 = 1.0 / 4096.0;

/// The most work that a character controller or a ray cast does before it stops where it is.
pub(crate) const MOST_WORK: usize = 20_000_000;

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
    /// How far the solid has moved since movers last did, if it is an actor's.
    pub moved: Option<DVec3>,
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
}

impl SolidBox {
    /// The coordinate that stands for infinity.
    pub const FAR: f64 = 1e12;

    /// A solid box that has a level top and stands still.
    pub fn new(region: Region, owner: Option<ActorId>) -> Self {
        Self { region, slope: DVec2::ZERO, is_one_way: false, owner, moved: None }
    }

    /// The floor: all that is below a height of 0.
    pub fn floor() -> Self {
        Self::new([DVec3::splat(-Self::FAR), DVec3::splat(Self::FAR).with_z(0.0)], None)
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

    /// Whether the solid is above or below a box, or in it.
    pub(crate) fn is_in_line(&self, body: Region) -> bool {
        self.spans(body, 0) && self.spans(body, 1)
    }

    /// Whether a body penetrates the solid, as none may.
    pub fn holds(&self, body: Region) -> bool {
        let is_level = || self.top_under(body) > body[0].z + SKIN && self.region[0].z < body[1].z - SKIN;
        !self.is_one_way && self.is_in_line(body) && is_level()
    }

    /// Whether a point is inside the solid. A point on its top is not.
    pub fn contains(&self, point: DVec3) -> bool {
        self.meets([point; 2]) && self.top_under([point; 2]) > point.z
    }

    /// Where a ray enters the solid from outside. A ray along the seam of two solid boxes is in one of them.
    pub fn ray(&self, from: DVec3, step: DVec3) -> Option<Contact> {
        let [min, max] = self.region;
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
    const MOST_PIECES: u32 = 2048;
    let pieces = (step.length() / unit / 2.0).ceil();
    let mut boxes = Vec::new();
    let mut work = 0;
    for piece in 0..MOST_PIECES.min(pieces as u32) {
        let [start, end] = [piece, piece + 1].map(|it| f64::from(it) / pieces);
        let [a, b] = [start, end].map(|share| from + step * share);
        boxes.clear();
        work += terrain.gather([a.min(b) - SKIN, a.max(b) + SKIN], &mut boxes);
        boxes.retain(&counts);
        let mut contacts = Vec::from_iter(boxes.iter().filter_map(|it| it.ray(from, step)));
        contacts.sort_by(|a, b| a.share.total_cmp(&b.share));
        // The seam between two solid boxes is no face.
        let is_face = |contact: &Contact| {
            let before = from + step * contact.share + contact.normal * SKIN / 2.0;
            work += boxes.len();
            work > MOST_WORK || !boxes.iter().any(|it| !it.is_one_way && it.contains(before))
        };
        let first = contacts.into_iter().take_while(|it| it.share <= end).find(is_face);
        if first.is_some() || work > MOST_WORK {
            return (first, work);
        }
    }
    (None, work)
}
