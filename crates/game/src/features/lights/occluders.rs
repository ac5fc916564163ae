//! The outlines of the solids that cast shadows. Solids that touch are merged, so a wall is lit all through.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, dvec2};
use runewheel_draw::{Area, Occluder};
use runewheel_world::{ActorId, Perspective, SolidBox, Terrain, outline};

use crate::features::solids::Solids;
use crate::sim::Cx;

/// The parts of a pixel to which corners are rounded, so that those that meet are equal.
const PARTS: f64 = 16.0;
/// The bits of a coordinate in a [`Sides`] key.
const BITS: u32 = 23;
/// The side of the largest square of ground in which solids cast shadows.
const LARGEST: f64 = 8192.0;
const BOX_WORK: usize = 100;

/// The upright sides of boxes, to be merged.
struct Sides {
    /// The top left of the ground.
    origin: DVec2,
    /// The heights and the owner of each kind of solid. Only solids of one kind merge.
    kinds: Vec<([f32; 2], u32)>,
    /// Each end of a side: its kind, its axis, its line, its place along that, and whether the winding rises there.
    ends: Vec<u64>,
}

/// The occluders on some ground. `owners` numbers the actors that hold lamps, and `work` is what is left to spend.
pub(super) fn within(cx: &Cx<'_>, ground: Area, owners: &BTreeMap<ActorId, u32>, work: &mut usize) -> Vec<Occluder> {
    let ground = ground.within(Area::new(ground.min.midpoint(ground.max) - LARGEST / 2.0, DVec2::splat(LARGEST)));
    let ground = Area { min: ground.min.floor(), max: ground.max.ceil() };
    let projection = cx.host.cartridge.manifest.projection();
    let is_side = projection.perspective == Perspective::Side;
    let region = match is_side {
        true => [DVec3::new(ground.min.x, -1.0, -ground.max.y), DVec3::new(ground.max.x, 1.0, -ground.min.y)],
        false => [ground.min.extend(1e-9), ground.max.extend(SolidBox::FAR)],
    };
    let mut boxes = Vec::new();
    if *work > 0 {
        *work = work.saturating_sub(Solids::new(cx).gather(region, &mut boxes) / 2);
    }
    boxes.truncate(*work / BOX_WORK);
    *work -= boxes.len() * BOX_WORK;

    let mut sides = Sides { origin: ground.min, kinds: Vec::new(), ends: Vec::with_capacity(8 * boxes.len()) };
    let (mut kinds, mut slanted) = (BTreeMap::new(), BTreeMap::new());
    for solid in boxes.iter().filter(|it| !it.is_one_way) {
        let tops = solid.region.map(|corner| solid.top_under([corner; 2]));
        let [least, most] = solid.region;
        let (corners, heights) = match is_side {
            true => (
                [dvec2(least.x, -tops[0]), dvec2(most.x, -tops[1]), dvec2(most.x, -least.z), dvec2(least.x, -least.z)],
                [-1.0, 1.0],
            ),
            false => (Area { min: least.truncate(), max: most.truncate() }.corners(), [least.z, tops[0].min(tops[1])]),
        };
        let (heights, owner) =
            (heights.map(|it| it as f32), solid.owner.and_then(|id| owners.get(&id)).map_or(0, |&it| it));
        let kind = *kinds.entry((heights.map(f32::to_bits), owner)).or_insert_with(|| {
            sides.kinds.push((heights, owner));
            sides.kinds.len() - 1
        });
        let rounded = |it: DVec2| (it * PARTS).round() / PARTS;
        let is_on_ground = |it: &DVec2| it.cmpge(ground.min).all() && it.cmple(ground.max).all();
        let shaped = solid.section.map(|it| outline(&it.convex));
        let corners = corners.map(|it| it.max(ground.min).min(ground.max));
        let corners = shaped.as_deref().unwrap_or(&corners);
        for ends in (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]].map(rounded)) {
            if corners.len() == 2 || !ends.iter().all(is_on_ground) || !sides.add(ends, kind) {
                // The side that two pieces of one shape share is no side of it.
                let key = |ends: [DVec2; 2]| (kind, ends.map(|it| (it * PARTS).as_i64vec2().to_array()));
                if corners.len() == 2 || slanted.remove(&key([ends[1], ends[0]])).is_none() {
                    slanted.insert(key(ends), Occluder { ends, heights, owner });
                }
            }
        }
    }
    let mut occluders = Vec::from_iter(slanted.into_values());
    sides.merge(&mut occluders);
    occluders
}

impl Sides {
    /// Adds a side, unless it slopes or its kind is past the last that a key holds.
    fn add(&mut self, ends: [DVec2; 2], kind: usize) -> bool {
        let [from, to] = ends.map(|it| ((it - self.origin) * PARTS).to_array().map(|it| it as u64));
        let Some(along) = (0..2).find(|&axis| from[1 - axis] == to[1 - axis] && kind <= u16::MAX.into()) else {
            return false;
        };
        let line = ((kind as u64) << 1 | along as u64) << BITS | from[1 - along];
        self.ends.extend([(line << BITS | from[along]) << 1 | 1, (line << BITS | to[along]) << 1]);
        true
    }

    /// Adds the stretches of each line that have a solid on one side only.
    fn merge(mut self, occluders: &mut Vec<Occluder>) {
        self.ends.sort_unstable();
        let field = |key: u64, at: u32| key >> (1 + at * BITS) & ((1 << BITS) - 1);
        let (mut winding, mut start) = (0_i32, DVec2::ZERO);
        for ends in self.ends.chunk_by(|a, b| a >> 1 == b >> 1) {
            let [place, line, rest] = [0, 1, 2].map(|at| field(ends[0], at));
            let point = dvec2(place as f64, line as f64) / PARTS;
            let point = self.origin + if rest & 1 == 0 { point } else { dvec2(point.y, point.x) };
            let before = winding.signum();
            winding += ends.iter().map(|key| 2 * (key & 1) as i32 - 1).sum::<i32>();
            if winding.signum() != before {
                let ((heights, owner), from) = (self.kinds[rest as usize >> 1], std::mem::replace(&mut start, point));
                let ends = if before > 0 { [from, point] } else { [point, from] };
                occluders.extend((before != 0).then_some(Occluder { ends, heights, owner }));
            }
        }
    }
}
