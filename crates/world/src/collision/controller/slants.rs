//! What a character controller does at sides that lie along no axis: it walks up them, or slides along them.

use glam::{DVec2, DVec3, dvec3};

use super::{CharacterController, SKIN, Stop, Surface};
use crate::SolidBox;

/// The rise of the steepest side of a profile that a body with no limit of its own stands on: 65 degrees.
const STEEPEST: f64 = 2.1445;
/// How near the second side of a cleft must be for the body to rest in it.
const CLEFT: f64 = 0.05;

impl CharacterController<'_> {
    pub(super) fn steepest_profile(&self) -> f64 {
        if self.is_flying { 0.0 } else { self.steepest.unwrap_or(STEEPEST) }
    }

    /// A solid as this body has to treat it, if it is round or has a steepest slope of its own.
    pub(super) fn fitted(&self, solid: SolidBox) -> SolidBox {
        let is_steep = self.steepest.is_some_and(|most| solid.slope.length() > most + 1e-9);
        // From above, the floor and the ramps are tested against the body's box.
        let stays_square = solid.owner.is_none() || (!self.is_side() && solid.slope != DVec2::ZERO);
        match () {
            _ if is_steep && !self.is_side() => SolidBox { slope: DVec2::ZERO, ..solid },
            _ if is_steep || (self.rounding > 0.0 && !stays_square) => solid.sectioned(self.projection, self.rounding),
            _ => solid,
        }
    }

    /// How far the body can go along an axis until it meets a solid that has a section, if that is within about `length`.
    pub(super) fn sweep(&self, solid: &SolidBox, way: DVec3, length: f64) -> Option<(f64, Stop)> {
        let body @ [min, max] = self.region();
        let reach = way * (length + SKIN);
        let section = solid.section.as_ref().filter(|_| solid.meets([min.min(min + reach), max.max(max + reach)]))?;
        let (gap, mut normal) = section.sweep(body, way)?;
        let steepest = self.steepest_profile();
        let mut is_ground = section.is_profile && normal.z > 0.0 && normal.x.abs() <= normal.z * steepest + 1e-6;
        // A round body rolls over the corner of a low step.
        let is_low = section.is_block && solid.region[1].z <= min.z + self.step_height && !self.is_flying;
        if !is_ground && is_low && normal.z > 0.05 {
            (normal, is_ground) = (dvec3(steepest.max(1.0).copysign(normal.x), 0.0, 1.0).normalize(), true);
        }
        let surface = if is_ground { Surface::Ramp } else { Surface::Slant };
        let stops = !solid.is_one_way || (is_ground && section.separation(body) >= -SKIN);
        stops.then_some((gap, Stop { normal, owner: solid.owner, surface }))
    }

    /// What the body rests on if it goes down by `gap`, to a side that is too steep: that side, unless ground is there
    /// too, or another side that leans the other way.
    pub(super) fn support(&self, gap: f64, steep: Stop) -> Stop {
        let body = self.region();
        let below = |it: &SolidBox| match it.profile() {
            Some(_) => self.sweep(it, DVec3::NEG_Z, gap + CLEFT),
            None => it.is_in_line(body).then(|| (body[0].z - it.top_under(body), Stop::square(it, DVec3::Z))),
        };
        let mut others = self.boxes().filter_map(below).filter(|it| (-SKIN..gap + CLEFT).contains(&it.0));
        let holds = others.find(|(_, it)| it.surface != Surface::Slant || it.normal.x * steep.normal.x < 0.0);
        holds.map_or(steep, |(_, it)| Stop { normal: DVec3::Z, surface: Surface::Ramp, ..it })
    }

    /// Makes the part of a move along an axis that lies along a side. The step away from the side comes first.
    fn deflect(&mut self, axis: usize, length: f64, normal: DVec3) {
        let step = DVec3::AXES[axis] * length;
        let along = step - normal * normal.dot(step);
        for next in [(axis + 1) % 3, (axis + 2) % 3, axis].into_iter().filter(|&it| along[it].abs() > 1e-9) {
            let start = self.place;
            let met = if next == 2 { self.climb(along.z) } else { self.push_on(next, along[next]).1 };
            // In a cleft it goes on from the middle, or it would swing from side to side and never reach the end.
            if next != axis && met.is_some_and(|it| it.surface == Surface::Slant) {
                let back = (start[next] - self.place[next]) / 2.0;
                _ = if next == 2 { self.climb(back) } else { self.push_on(next, back).1 };
            }
        }
    }

    /// Moves the body up or down, sliding along what is too steep to stop it. Gives the first thing that it met.
    pub(super) fn rise(&mut self, length: f64) -> Option<Stop> {
        let height = self.place.z;
        let stop = self.climb(length)?;
        if stop.surface == Surface::Slant {
            self.deflect(2, length - (self.place.z - height), stop.normal);
        }
        Some(stop)
    }

    /// Goes on with a move along the ground that has met a slant: over it if it is low, or else along it. Gives what has
    /// stopped the move, if anything has.
    pub(super) fn pass(&mut self, axis: usize, length: f64, slant: Stop) -> Option<Stop> {
        let (start, ground) = (self.place, self.ground);
        if !self.is_side() || self.is_flying || (ground.is_none() && slant.normal.z < 0.0) {
            self.deflect(axis, length, slant.normal);
        } else if ground.is_some() && self.step_height > 0.0 {
            // A round body rolls over the last part of a step by itself.
            let rolled = self.rounding * (1.0 - DVec2::new(1.0, self.steepest_profile()).length_recip());
            let height = self.step_height;
            self.climb((height - rolled).max(0.0));
            self.step_height -= self.place.z - start.z;
            let (gone, met) = self.push_on(axis, length);
            self.land(height);
            self.step_height = height;
            if gone > 0.0 && self.ground.is_some() && self.place.z > start.z + SKIN {
                return met;
            }
            (self.place, self.ground) = (start, ground);
        }
        Some(slant)
    }
}
