//! The character controller: moves a box among solid boxes, on [upright](crate::Projection::upright) axes. The box
//! never ends inside a solid and never passes through one.
//!
//! A move is cut into strides of a quarter of a tile, and each goes along one axis at a time, right up to any obstacle.
//! So the box slides along walls, and cannot catch on the seam between two tiles. A slanted side turns what is left of
//! a stride into another along each axis.

mod flow;
mod path;
mod shove;
mod slants;
#[cfg(test)]
mod tests;

use glam::DVec3;
use smallvec::SmallVec;

pub use self::flow::FlowCell;
use crate::collision::solid_box::{MOST_WORK, SKIN, weight};
use crate::{ActorId, Contact, Perspective, Projection, Region, SolidBox, Terrain};

/// The longest move, in tiles.
const LONGEST_WAY: f64 = 256.0;
const FURTHEST_ESCAPE: f64 = 64.0;

/// What a body can do with the side of a solid that it has met.
#[derive(Clone, Copy, PartialEq)]
enum Surface {
    /// The side of a box, which the body stops at or stands on.
    Square,
    /// A side of a profile that the body stands on and walks up.
    Ramp,
    /// A side that the body slides along.
    Slant,
}

/// What has stopped a move along one axis.
#[derive(Clone, Copy)]
pub struct Stop {
    normal: DVec3,
    /// The actor or the level that the solid belongs to. The floor has none.
    pub owner: Option<ActorId>,
    surface: Surface,
}

impl Stop {
    fn square(solid: &SolidBox, normal: DVec3) -> Self {
        Self { normal, owner: solid.owner, surface: Surface::Square }
    }
}

/// Moves one actor's box among the solids.
pub struct CharacterController<'a> {
    terrain: &'a dyn Terrain,
    /// The actor's position.
    pub place: DVec3,
    /// The moving box, relative to `place`.
    body: Region,
    /// Pixels per tile.
    unit: f64,
    projection: Projection,
    /// The radius of the body's corners.
    rounding: f64,
    /// The rise, for each pixel along, of the steepest side that the body stands on, if it has a limit of its own.
    pub steepest: Option<f64>,
    /// Whether the body slides along all slanted sides of profiles, and stands on none.
    pub is_flying: bool,
    /// The highest edge that the body steps up or down.
    pub step_height: f64,
    /// The actors whose solid boxes the body passes through.
    pub ignored: SmallVec<[ActorId; 4]>,
    /// What the body stands on.
    pub ground: Option<Stop>,
    /// The work done so far, which is charged as fuel.
    pub work: usize,
    /// The solid boxes that meet `covered`.
    near: Vec<SolidBox>,
    covered: Region,
    /// The work of testing all of `near` once.
    weight: usize,
}

impl<'a> CharacterController<'a> {
    /// The largest body, in tiles along each axis.
    pub const LARGEST_BODY: f64 = 256.0;

    /// A controller that stands on nothing yet.
    pub fn new(terrain: &'a dyn Terrain, place: DVec3, [min, max]: Region, projection: Projection) -> Self {
        // A body with no width would slip between two tiles.
        let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let half = half.max(DVec3::splat(16.0 * SKIN));
        let body = [(middle - half).with_z(min.z), (middle + half).with_z(min.z + 2.0 * half.z)];
        Self {
            terrain,
            place,
            body,
            unit: projection.unit(),
            projection,
            rounding: 0.0,
            steepest: None,
            is_flying: false,
            weight: 0,
            step_height: 0.0,
            ignored: Default::default(),
            ground: None,
            work: 0,
            near: Default::default(),
            covered: [DVec3::MAX; 2],
        }
    }

    /// Makes the body the circle or the capsule that fills its box.
    pub fn round_off(&mut self) {
        let size = self.body[1] - self.body[0];
        self.rounding = size.x.min(if self.is_side() { size.z } else { size.y }) / 2.0;
    }

    fn is_side(&self) -> bool {
        self.projection.perspective == Perspective::Side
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
            if self.rounding > 0.0 || self.steepest.is_some() {
                (0..self.near.len()).for_each(|at| self.near[at] = self.fitted(self.near[at]));
            }
            self.weight = weight(&self.near);
        }
        self.work += 8 + 3 * self.weight + self.near.len() * (self.ignored.len() / 8);
    }

    fn boxes(&self) -> impl Iterator<Item = &SolidBox> + Clone {
        self.near.iter().filter(|solid_box| solid_box.owner.is_none_or(|owner| !self.ignored.contains(&owner)))
    }

    fn holder(&self) -> Option<SolidBox> {
        self.boxes().find(|solid_box| solid_box.holds(self.region())).copied()
    }

    /// Moves the body up or down as far as it can go, and gives what stopped it.
    fn climb(&mut self, rise: f64) -> Option<Stop> {
        self.cover(DVec3::Z * rise.abs());
        let body = self.region();
        let gap = |it: &SolidBox| match it.profile() {
            Some(_) => self.sweep(it, if rise > 0.0 { DVec3::Z } else { DVec3::NEG_Z }, rise.abs()),
            None if !it.is_in_line(body) => None,
            None if rise > 0.0 => (!it.is_one_way).then(|| (it.region[0].z - body[1].z, Stop::square(it, -DVec3::Z))),
            None => Some((body[0].z - it.top_under(body), Stop::square(it, (-it.slope).extend(1.0)))),
        };
        let gaps = self.boxes().filter_map(gap);
        // Of boxes that are level with each other the last counts, so a platform carries the body off a ledge.
        let within = gaps.filter(|&(gap, _)| (-SKIN..=rise.abs() + SKIN).contains(&gap));
        let mut nearest = within.reduce(|a, b| if b.0 <= a.0 + SKIN / 2.0 { (a.0.min(b.0), b.1) } else { a });
        if let Some((gap, stop)) = nearest.as_mut().filter(|it| it.1.surface == Surface::Slant && rise <= 0.0) {
            *stop = self.support(*gap, *stop);
        }
        self.place.z += nearest.map_or(rise, |(gap, _)| if rise > 0.0 { gap } else { -gap });
        nearest.map(|(_, stop)| stop)
    }

    /// Drops the body onto ground that is at most `within` below it, if there is any.
    pub fn land(&mut self, within: f64) {
        let place = self.place;
        self.ground = self.climb(-within).filter(|it| it.surface != Surface::Slant);
        self.place = if self.ground.is_some() { self.place } else { place };
    }

    /// Moves along one axis of the ground, stepping up low edges. Gives the distance moved, and what stopped it.
    fn push_on(&mut self, axis: usize, length: f64) -> (f64, Option<Stop>) {
        let allowance = SKIN + if self.ground.is_some() { self.step_height } else { 0.0 };
        self.cover(DVec3::splat(length.abs() + allowance));
        let start = self.place;
        let body = self.region();
        let way = DVec3::AXES[axis] * length.signum();
        let walls = self.boxes().filter_map(|it| {
            let [min, max] = it.region;
            let is_high = |gap: f64| {
                min.z < body[1].z - SKIN && it.top_under(body.map(|it| it + way * gap)) > body[0].z + allowance
            };
            match &it.section {
                Some(section) if !section.is_profile && (it.is_one_way || !is_high(0.0)) => None,
                Some(_) => self.sweep(it, way, length.abs()).filter(|(gap, _)| *gap < length.abs() - 1e-9),
                None if it.is_one_way || !it.spans(body, 1 - axis) => None,
                None => {
                    let gap = if length > 0.0 { min[axis] - body[1][axis] } else { body[0][axis] - max[axis] };
                    ((-SKIN..length.abs()).contains(&gap) && is_high(gap)).then(|| (gap, Stop::square(it, -way)))
                }
            }
        });
        let wall = walls.min_by(|a, b| a.0.total_cmp(&b.0));
        let gone = wall.map_or(length.abs(), |(gap, _)| gap);
        self.place += way * gone;

        let now = self.region();
        let is_mounted = |it: &&SolidBox| {
            it.holds(now) || (it.is_one_way && it.is_in_line(now) && it.top_under(body) <= body[0].z + allowance)
        };
        let top = self
            .boxes()
            .filter(|it| it.profile().is_none())
            .filter(is_mounted)
            .map(|it| it.top_under(now))
            .fold(now[0].z, f64::max);
        let ceiling =
            |this: &mut Self| this.climb(top - now[0].z).map(|it| it.owner).or_else(|| Some(this.holder()?.owner));
        match (top > now[0].z).then(|| ceiling(self)).flatten() {
            Some(owner) if self.region()[0].z < top - SKIN || self.holder().is_some() => {
                let ceiling = Stop { normal: -way, owner, surface: Surface::Square };
                // The body would be wedged, so bisection finds how far it can go.
                self.place = start;
                if length.abs() < 0.01 || self.work > MOST_WORK {
                    return (0.0, Some(ceiling));
                }
                let (first, met) = self.push_on(axis, length / 2.0);
                (first + if met.is_none() { self.push_on(axis, length / 2.0).0 } else { 0.0 }, Some(ceiling))
            }
            _ => (gone, wall.map(|(_, stop)| stop)),
        }
    }

    /// Repeats `push_on` until the move is done or really blocked. A body that is on the ground stays on it.
    fn stride(&mut self, axis: usize, length: f64) -> Option<Stop> {
        let (mut left, mut wall) = (length.abs(), None);
        // What is a wall from the foot of a slope may be none from its top.
        for _ in 0..4 {
            let height = self.place.z;
            let (gone, met) = self.push_on(axis, left.copysign(length));
            (left, wall) = (left - gone, met);
            match met {
                Some(Stop { surface: Surface::Ramp, normal, .. }) => {
                    // Where it is wedged under something, that is what stops it.
                    let above = self.climb(left * normal.x.abs() / normal.z);
                    wall = above.filter(|_| self.place.z == height).map(|it| Stop { normal: normal.with_z(0.0), ..it });
                }
                Some(stop @ Stop { surface: Surface::Slant, .. }) => {
                    wall = self.pass(axis, left.copysign(length), stop);
                    break;
                }
                _ => {}
            }
            if met.is_none() || self.place.z == height {
                break;
            }
        }
        if self.ground.is_some() {
            let slope = |it: &SolidBox| it.profile().map_or(it.slope[axis].abs(), |_| self.steepest_profile());
            let steepest = self.boxes().map(slope).fold(0.0, f64::max);
            self.land(self.step_height + length.abs() * steepest.min(8.0));
        }
        wall
    }

    /// The fraction of a step at which the body clears a wall that it is pressed against, as at a doorway.
    fn until_past_wall(&self, step: DVec3) -> Option<f64> {
        let body = self.region();
        let passes = self.boxes().filter(|it| !it.is_one_way && it.section.is_none()).flat_map(|solid_box| {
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
                let met = if axis < 2 { self.stride(axis, length) } else { self.rise(length) };
                if axis == 2 && length < 0.0 {
                    self.ground = met.filter(|it| it.surface != Surface::Slant);
                }
                let contact =
                    met.map(|it| Contact { share: done / strides, normal: it.normal.normalize(), owner: it.owner });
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
