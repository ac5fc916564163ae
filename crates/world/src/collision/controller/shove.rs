//! What solid boxes do to a character controller: they carry it, push it, and appear on top of it.

use glam::{DVec2, DVec3};
use runewheel_vm::CompactSort;

use super::{CharacterController, FURTHEST_ESCAPE, MOST_WORK, SKIN};
use crate::collision::solid_box::weight;
use crate::{ActorId, SolidBox};

/// The longest push, in tiles. A solid box that moves further in one tick has teleported, and pushes nothing.
const LONGEST_PUSH: f64 = 16.0;

/// What moving solid boxes have done to a character controller.
#[derive(Default)]
pub struct Shove {
    /// Whether the body was pressed against something, and so is inside a solid box.
    pub is_crushed: bool,
    /// How far the one-way platform that the body has dropped through has risen.
    pub dropped_with: f64,
    /// How far what the body stood on has moved.
    pub carried: DVec3,
}

impl CharacterController<'_> {
    /// The solids that have come within some reach of the body on their last step, each where it was before that.
    fn moved_near(&mut self, reach: DVec3) -> Vec<SolidBox> {
        let ([min, max], mut moved) = (self.region(), Vec::new());
        self.work += self.terrain.gather_moved([min - reach, max + reach], &mut moved);
        self.work += 20 * weight(&moved);
        moved.retain(|it| it.owner.is_some_and(|it| !self.ignored.contains(&it)));
        moved.retain(|it| it.moved != DVec3::ZERO && it.moved.abs().max_element() < LONGEST_PUSH * self.unit);
        moved.into_iter().map(|it| self.fitted(it.shifted(-it.moved))).collect()
    }

    /// Carries and pushes the body with the solid boxes that have moved since it last did. It stood on `ground`. If it
    /// is solid itself, what rides on it is not in its way, as that will be carried in turn.
    pub fn be_shoved(&mut self, ground: Option<ActorId>, is_solid: bool) -> Shove {
        let start = self.place;
        let body = self.region();
        let mut near = self.moved_near(DVec3::splat(self.unit));
        let depth = |it: &SolidBox| it.top_under(body) - body[0].z;
        let carries = |it: &&SolidBox| {
            let deepest = if it.owner == ground { self.unit / 4.0 } else { SKIN };
            match it.profile() {
                Some(_) => self.sweep(it, DVec3::NEG_Z, 0.0).is_some_and(|(gap, _)| gap <= SKIN),
                None => it.is_in_line(body) && (-SKIN..=deepest).contains(&depth(it)),
            }
        };
        let carrier = near.iter().filter(carries).max_by_key(|it| it.owner == ground).copied();
        let carried = carrier.map_or(DVec3::ZERO, |it| it.moved);
        if carried.abs().max_element() > self.unit / 2.0 {
            near = self.moved_near(carried.abs() + self.unit);
        }
        near.retain(|it| {
            let reach = (carried - it.moved).abs() + SKIN;
            reach.max_element() < LONGEST_PUSH * self.unit && it.meets([body[0] - reach, body[1] + reach])
        });
        if near.is_empty() {
            return Shove::default();
        }

        if is_solid && carried.z > 0.0 {
            self.cover(carried.abs());
            let rides = |it: &&SolidBox| {
                it.is_loose && it.spans(body, 0) && it.spans(body, 1) && it.region[0].z > body[0].z + SKIN
            };
            let riders = Vec::from_iter(self.boxes().filter(rides).filter_map(|it| it.owner));
            self.ignored.extend(riders);
        }
        let own = self.ignored.len();
        self.ignored.extend(near.iter().filter_map(|it| it.owner));
        self.travel(carried);
        let mut pushers = Vec::from_iter(carrier);
        for solid in &near {
            if let Some(push) = self.push_of(solid, start).filter(|_| self.work < MOST_WORK) {
                self.travel(push);
                pushers.push(*solid);
            }
        }
        self.ignored.truncate(own);
        // The body must not land on a sinking platform that it was under.
        let is_passed = |it: &SolidBox| it.is_actor && it.is_one_way && depth(it) > SKIN && it.is_in_line(body);
        self.ignored.extend(near.iter().filter(|it| is_passed(it)).filter_map(|it| it.owner));
        let holds = |it: &SolidBox| !it.holds(body) && it.holds(self.region().map(|corner| corner - it.moved));
        let dropped_with = carrier.filter(is_passed).map_or(0.0, |it| it.moved.z);
        Shove { is_crushed: pushers.iter().any(holds), dropped_with, carried }
    }

    /// How far a solid pushes the body, which was at `start`, in making its step from where it is given.
    fn push_of(&self, solid: &SolidBox, start: DVec3) -> Option<DVec3> {
        let step = self.place - start - solid.moved;
        if let Some(section) = &solid.section {
            let body = self.body.map(|corner| corner + start);
            let step = if section.is_profile { step } else { step.with_z(0.0) };
            let (gap, normal) = section.sweep(body, step.try_normalize()?).filter(|it| it.0 < step.length())?;
            let is_level = section.is_profile || solid.spans(body, 2);
            let is_met = is_level && section.separation(body) >= -SKIN && (!solid.is_one_way || normal.z > 0.0);
            return is_met.then(|| normal * -normal.dot(step) * (1.0 - gap / step.length()));
        }
        // Relative to the solid box, the body is a point that comes at a box grown by the body's size.
        let grown = [solid.region[0] - self.body[1] + SKIN, solid.region[1] - self.body[0] - SKIN];
        let normal = (SolidBox { region: grown, slope: DVec2::ZERO, ..*solid }).ray(start, step)?.normal;
        let face = usize::from(normal.max_element() > 0.0);
        let is_met = solid.slope == DVec2::ZERO || solid.shifted(solid.moved).holds(self.region());
        is_met.then(|| normal * (solid.region[face] + solid.moved - self.region()[1 - face]).dot(normal))
    }

    /// Moves the body out of any solid that it is inside of, and tells whether it is free.
    pub fn escape(&mut self) -> bool {
        self.cover(DVec3::ZERO);
        let holders: Vec<_> = self.boxes().filter(|solid_box| solid_box.holds(self.region())).copied().collect();
        holders.is_empty() || if holders.iter().all(|it| it.is_actor) { self.slip(&holders) } else { self.dig() }
    }

    /// Moves the body out of solid actors, by the shortest straight way that passes through nothing else.
    fn slip(&mut self, holders: &[SolidBox]) -> bool {
        let start = self.place;
        let own = self.ignored.len();
        let ways = [true, false].into_iter().flat_map(|is_forwards| [2, 0, 1].map(|axis| (axis, is_forwards)));
        let mut exits = Vec::from_iter(ways.map(|way| self.way_out(holders, way)));
        exits.retain(|exit| exit.length() < FURTHEST_ESCAPE * self.unit);
        exits.compact_sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let is_free = exits.into_iter().any(|exit| {
            (self.place, self.ground) = (start, None);
            self.ignored.extend(holders.iter().filter_map(|it| it.owner));
            self.travel(exit);
            self.ignored.truncate(own);
            self.cover(DVec3::ZERO);
            self.holder().is_none()
        });
        self.place = if is_free { self.place } else { start };
        is_free
    }

    /// The step along an axis that takes the body out of some solids, and out of the other pieces of their actors.
    fn way_out(&mut self, holders: &[SolidBox], (axis, is_forwards): (usize, bool)) -> DVec3 {
        let (start, mut inside, mut exit) = (self.place, holders.to_vec(), DVec3::ZERO);
        while !inside.is_empty() && exit.length() < FURTHEST_ESCAPE * self.unit && self.work < MOST_WORK {
            let lengths = inside.iter().map(|it| it.exit(self.region(), axis, is_forwards));
            exit[axis] += lengths.fold(0.0, if is_forwards { f64::max } else { f64::min });
            inside.clear();
            if holders.iter().any(|it| it.section.is_some()) && exit.length() < FURTHEST_ESCAPE * self.unit {
                self.place = start + exit;
                self.cover(DVec3::ZERO);
                let is_same = |it: &&SolidBox| holders.iter().any(|holder| holder.owner == it.owner);
                inside.extend(self.boxes().filter(|it| it.holds(self.region())).filter(is_same));
            }
        }
        self.place = start;
        exit
    }

    /// Moves the body out of the level's solids, by the shortest way that never turns back.
    fn dig(&mut self) -> bool {
        let start = self.place;
        let mut best = None;
        let mut room = FURTHEST_ESCAPE * self.unit;
        for signs in (0..27).map(|it| [it % 3, it / 3 % 3, it / 9].map(|digit| [1, 0, -1][digit])) {
            self.place = start;
            while self.place.distance(start) < room - SKIN && self.work < MOST_WORK {
                self.cover(DVec3::ZERO);
                let body = self.region();
                let Some(solid_box) = self.holder() else {
                    best = Some(self.place);
                    room = self.place.distance(start);
                    break;
                };
                let exits = (0..3).rev().filter(|&axis| signs[axis] != 0).map(|axis| {
                    let is_top = axis == 2 && signs[axis] > 0 && solid_box.profile().is_none();
                    DVec3::AXES[axis]
                        * if is_top {
                            solid_box.top_under(body) - body[0].z
                        } else {
                            solid_box.exit(body, axis, signs[axis] > 0)
                        }
                });
                let Some(exit) = exits.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else { break };
                self.place += exit;
            }
        }
        self.place = best.unwrap_or(start);
        best.is_some()
    }
}
