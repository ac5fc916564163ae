//! The character controller: moves a box among solid boxes, on [upright](crate::Projection::upright) axes. The box
//! never ends inside a solid and never passes through one.
//!
//! A move is cut into strides of a quarter of a tile, and each goes along one axis at a time, right up to any obstacle.
//! So the box slides along walls, and cannot catch on the seam between two tiles.

mod path;
mod shove;
#[cfg(test)]
mod tests;

use glam::DVec3;
use smallvec::SmallVec;

use crate::collision::solid_box::{MOST_WORK, SKIN};
use crate::{ActorId, Contact, Region, SolidBox, Terrain};

/// The longest move, in tiles.
const LONGEST_WAY: f64 = 256.0;
const FURTHEST_ESCAPE: f64 = 64.0;

/// Moves one actor's box among the solids.
pub struct CharacterController<'a> {
    terrain: &'a dyn Terrain,
    /// The actor's position.
    pub place: DVec3,
    /// The moving box, relative to `place`.
    body: Region,
    /// Pixels per tile.
    unit: f64,
    /// The highest edge that the body steps up or down.
    pub step_height: f64,
    /// The actors whose solid boxes the body passes through.
    pub ignored: SmallVec<[ActorId; 4]>,
    /// The solid box that the body stands on.
    pub ground: Option<SolidBox>,
    /// The work done so far, which is charged as fuel.
    pub work: usize,
    /// The solid boxes that meet `covered`.
    near: Vec<SolidBox>,
    covered: Region,
}

impl<'a> CharacterController<'a> {
    /// The largest body, in tiles along each axis.
    pub const LARGEST_BODY: f64 = 256.0;

    /// A controller that stands on nothing yet.
    pub fn new(terrain: &'a dyn Terrain, place: DVec3, [min, max]: Region, unit: f64) -> Self {
        // A body with no width would slip between two tiles.
        let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let half = half.max(DVec3::splat(16.0 * SKIN));
        let body = [(middle - half).with_z(min.z), (middle + half).with_z(min.z + 2.0 * half.z)];
        Self {
            terrain,
            place,
            body,
            unit,
            step_height: 0.0,
            ignored: Default::default(),
            ground: None,
            work: 0,
            near: Default::default(),
            covered: [DVec3::MAX; 2],
        }
    }

    /// The body's box at its current position.
    pub fn region(&self) -> Region {
        self.body.map(|corner| corner + self.place)
    }

    /// Makes sure that `near` has every solid box within `reach` of the body along each axis.
    fn cover(&mut self, reach: DVec3) {
        let [min, max] = self.region();
        let [min, max] = [min - reach - SKIN, max + reach + SKIN];
        if !(self.covered[0].cmple(min).all() && max.cmple(self.covered[1]).all()) {
            self.covered = [min - self.unit / 2.0, max + self.unit / 2.0];
            self.near.clear();
            self.work += self.terrain.gather(self.covered, &mut self.near);
        }
        self.work += 1 + self.near.len() * (1 + self.ignored.len() / 8);
    }

    fn boxes(&self) -> impl Iterator<Item = &SolidBox> + Clone {
        self.near.iter().filter(|solid_box| solid_box.owner.is_none_or(|owner| !self.ignored.contains(&owner)))
    }

    fn holder(&self) -> Option<SolidBox> {
        self.boxes().find(|solid_box| solid_box.holds(self.region())).copied()
    }

    /// Moves the body up or down as far as it can go, and gives the solid box that stopped it.
    fn climb(&mut self, rise: f64) -> Option<SolidBox> {
        self.cover(DVec3::Z * rise.abs());
        let body = self.region();
        let gap = |solid_box: &SolidBox| match rise > 0.0 {
            true => (!solid_box.is_one_way).then_some(solid_box.region[0].z - body[1].z),
            false => Some(body[0].z - solid_box.top_under(body)),
        };
        let gaps = self.boxes().filter(|it| it.is_in_line(body)).filter_map(|it| Some((gap(it)?, *it)));
        // Of boxes that are level with each other the last counts, so a platform carries the body off a ledge.
        let gaps = gaps.filter(|&(gap, _)| (-SKIN..=rise.abs() + SKIN).contains(&gap));
        let nearest = gaps.reduce(|a, b| if b.0 <= a.0 + SKIN / 2.0 { (a.0.min(b.0), b.1) } else { a });
        self.place.z += nearest.map_or(rise, |(gap, _)| if rise > 0.0 { gap } else { -gap });
        nearest.map(|(_, solid_box)| solid_box)
    }

    /// Drops the body onto a solid that is at most `within` below it, if there is one.
    pub fn land(&mut self, within: f64) {
        let place = self.place;
        self.ground = self.climb(-within);
        self.place = if self.ground.is_some() { self.place } else { place };
    }

    /// Moves along one axis of the ground, stepping up low edges. Gives the distance moved, and what stopped it.
    fn push_on(&mut self, axis: usize, length: f64) -> (f64, Option<SolidBox>) {
        let allowance = SKIN + if self.ground.is_some() { self.step_height } else { 0.0 };
        self.cover(DVec3::splat(length.abs() + allowance));
        let start = self.place;
        let body = self.region();
        let way = DVec3::AXES[axis] * length.signum();
        let walls = self.boxes().filter(|it| !it.is_one_way && it.spans(body, 1 - axis)).filter_map(|solid_box| {
            let [min, max] = solid_box.region;
            let gap = if length > 0.0 { min[axis] - body[1][axis] } else { body[0][axis] - max[axis] };
            let is_high = || solid_box.top_under(body.map(|it| it + way * gap)) > body[0].z + allowance;
            ((-SKIN..length.abs()).contains(&gap) && min.z < body[1].z - SKIN && is_high()).then_some((gap, *solid_box))
        });
        let wall = walls.min_by(|a, b| a.0.total_cmp(&b.0));
        let gone = wall.map_or(length.abs(), |(gap, _)| gap);
        self.place += way * gone;

        let now = self.region();
        let is_mounted = |it: &&SolidBox| {
            it.holds(now) || (it.is_one_way && it.is_in_line(now) && it.top_under(body) <= body[0].z + allowance)
        };
        let top = self.boxes().filter(is_mounted).map(|it| it.top_under(now)).fold(now[0].z, f64::max);
        match (top > now[0].z).then(|| self.climb(top - now[0].z).or_else(|| self.holder())).flatten() {
            Some(ceiling) if self.region()[0].z < top - SKIN || self.holder().is_some() => {
                // The body would be wedged, so bisection finds how far it can go.
                self.place = start;
                if length.abs() < 0.01 || self.work > MOST_WORK {
                    return (0.0, Some(ceiling));
                }
                let (first, met) = self.push_on(axis, length / 2.0);
                (first + if met.is_none() { self.push_on(axis, length / 2.0).0 } else { 0.0 }, Some(ceiling))
            }
            _ => (gone, wall.map(|(_, solid_box)| solid_box)),
        }
    }

    /// Repeats `push_on` until the move is done or really blocked. A body that is on the ground stays on it.
    fn stride(&mut self, axis: usize, length: f64) -> Option<SolidBox> {
        let (mut left, mut wall) = (length.abs(), None);
        // What is a wall from the foot of a slope may be none from its top.
        for _ in 0..4 {
            let height = self.place.z;
            let (gone, met) = self.push_on(axis, left.copysign(length));
            (left, wall) = (left - gone, met);
            if wall.is_none() || self.place.z == height {
                break;
            }
        }
        if self.ground.is_some() {
            let steepest = self.boxes().map(|it| it.slope[axis].abs()).fold(0.0, f64::max);
            self.land(self.step_height + length.abs() * steepest.min(8.0));
        }
        wall
    }

    /// The fraction of a step at which the body clears a wall that it is pressed against, as at a doorway.
    fn until_past_wall(&self, step: DVec3) -> Option<f64> {
        let body = self.region();
        let passes = self.boxes().filter(|it| !it.is_one_way).flat_map(|solid_box| {
            let [min, max] = solid_box.region;
            let [gaps, rests] = [[min - body[1], body[0] - max], [max - body[0], body[1] - min]]
                .map(|[forth, back]| DVec3::select(step.cmpgt(DVec3::ZERO), forth, back));
            let is_pressed = move |&(across, _): &(usize, usize)| {
                step[across] != 0.0
                    && gaps[across].abs() <= SKIN
                    && solid_box.spans(body, 1 - across)
                    && solid_box.spans(body, 2)
            };
            let pairs = [(0, 1), (0, 2), (1, 0), (1, 2)].into_iter().filter(is_pressed);
            pairs.map(move |(_, along)| rests[along] / step[along].abs())
        });
        passes.filter(|&share| share < 1.0).reduce(f64::min)
    }

    /// Moves the body as far along `way` as it can go. Gives the first contact along each axis.
    pub fn travel(&mut self, way: DVec3) -> [Option<Contact>; 3] {
        let way = way / (way.abs().max_element() / (LONGEST_WAY * self.unit)).max(1.0);
        let strides = (way.abs().max_element() * 4.0 / self.unit).ceil();
        // Progress counts in strides. Some are cut short, but not for ever if the body is stuck beside a wall.
        let mut done = 0.0;
        let mut cuts = 2.0 * strides;
        let mut contacts = [None; 3];
        self.ground = self.ground.filter(|_| way.z <= 0.0);
        while done < strides && self.work < MOST_WORK {
            self.cover(DVec3::ZERO);
            let cut = self.until_past_wall(way / strides).filter(|&it| cuts > 0.0 && it < strides - done);
            let start = self.place;
            let portion = cut.unwrap_or((strides - done).min(1.0));
            for (axis, length) in (way / strides * portion).to_array().into_iter().enumerate().filter(|it| it.1 != 0.0)
            {
                let met = if axis < 2 { self.stride(axis, length) } else { self.climb(length) };
                let mut normal = -DVec3::AXES[axis] * length.signum();
                if axis == 2 && length < 0.0 {
                    self.ground = met;
                    normal = met.map_or(normal, |solid_box| (-solid_box.slope).extend(1.0).normalize());
                }
                let contact = met.map(|solid_box| Contact { share: done / strides, normal, owner: solid_box.owner });
                contacts[axis] = contacts[axis].or(contact);
            }
            if self.place == start {
                break;
            }
            done += portion;
            cuts -= f64::from(u8::from(cut.is_some()));
        }
        contacts
    }
}
