//! What is solid, as boxes whose tops may slope. All of it is on [upright](crate::Space::upright) axes.

use glam::{DVec2, DVec3};

use crate::ActorId;

/// Things that overlap by less than this many pixels only touch. It is far more than any rounding error.
pub(crate) const SKIN: f64 = 1.0 / 4096.0;

/// Past this much work, a walker or a ray stops where it is.
pub(crate) const MOST_WORK: usize = 20_000_000;

/// A box, from its least corner to its greatest.
pub type Region = [DVec3; 2];

/// A solid tile, a solid actor or the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolidBox {
    /// The box around it.
    pub region: Region,
    /// How much its top rises for each pixel along the ground. Its highest edge is the box's top.
    pub slope: DVec2,
    /// Whether it only stops what comes from above.
    pub is_one_way: bool,
    /// Its actor or its level. The floor has none.
    pub owner: Option<ActorId>,
    /// If it is an actor's: how far it has moved since movers last did.
    pub moved: Option<DVec3>,
}

/// Where something met a solid or a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// How much of its way it had gone.
    pub share: f64,
    /// Straight out of the face that it met.
    pub normal: DVec3,
    /// As a block's.
    pub owner: Option<ActorId>,
}

/// All the blocks that there are.
pub trait Terrain {
    /// Adds those that meet a region, in an order that depends on the state alone, and gives the work that this took.
    fn gather(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize;
}

impl SolidBox {
    /// What stands for no end.
    pub const FAR: f64 = 1e12;

    /// One that is level and stands still.
    pub fn new(region: Region, owner: Option<ActorId>) -> Self {
        Self { region, slope: DVec2::ZERO, is_one_way: false, owner, moved: None }
    }

    /// All that is below a height of 0.
    pub fn floor() -> Self {
        Self::new([DVec3::splat(-Self::FAR), DVec3::splat(Self::FAR).with_z(0.0)], None)
    }

    /// Whether its box has any point in common with another.
    pub fn meets(&self, [min, max]: Region) -> bool {
        self.region[0].cmple(max).all() && min.cmple(self.region[1]).all()
    }

    /// The height of its top's highest point under a box or, if none is under that, of the nearest.
    pub fn top_under(&self, [min, max]: Region) -> f64 {
        let is_rising = self.slope.cmpgt(DVec2::ZERO);
        let [first, last] = self.region.map(DVec3::truncate);
        let reached = DVec2::select(is_rising, max.truncate(), min.truncate()).max(first).min(last);
        self.region[1].z - (DVec2::select(is_rising, last, first) - reached).dot(self.slope)
    }

    /// Whether it overlaps a box as seen along all other axes than this one.
    pub(crate) fn spans(&self, [min, max]: Region, axis: usize) -> bool {
        self.region[0][axis] < max[axis] - SKIN && min[axis] < self.region[1][axis] - SKIN
    }

    /// Whether it is above or below a box, or in it.
    pub(crate) fn is_in_line(&self, body: Region) -> bool {
        self.spans(body, 0) && self.spans(body, 1)
    }

    /// Whether a box is inside it, as none may be.
    pub fn holds(&self, body: Region) -> bool {
        let is_level = || self.top_under(body) > body[0].z + SKIN && self.region[0].z < body[1].z - SKIN;
        !self.is_one_way && self.is_in_line(body) && is_level()
    }

    /// Whether a point is inside it. One on its top is not.
    pub fn contains(&self, point: DVec3) -> bool {
        self.meets([point; 2]) && self.top_under([point; 2]) > point.z
    }

    /// Where a line comes into it from outside. One along the join of two blocks is in one of them.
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

/// Where a line first comes from the open into one of the blocks that pass a test, and the work that this took.
///
/// It looks at pieces of two tiles each, so that a long one costs by its length, and no further than 4,096 tiles.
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
        // The join of two blocks is no face.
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
