//! What solid boxes do to a character controller: they carry it, push it, and appear on top of it.

use glam::DVec3;

use super::{CharacterController, FURTHEST_ESCAPE, MOST_WORK, SKIN};
use crate::{ActorId, SolidBox, SolidIndex};

/// The longest push, in tiles. A solid box that moves further in one tick has teleported, and pushes nothing.
const LONGEST_PUSH: f64 = 16.0;

/// What moving solid boxes have done to a character controller.
#[derive(Default)]
pub struct Shove {
    /// Whether the body was pressed against something, and so is inside a solid box.
    pub is_crushed: bool,
    /// How far the one-way platform that the body has dropped through has risen.
    pub dropped_with: f64,
}

impl CharacterController<'_> {
    /// Carries and pushes the body with the solid boxes that have moved since it last did. It stood on `ground`.
    pub fn be_shoved(&mut self, boxes: &SolidIndex, ground: Option<ActorId>) -> Shove {
        let start = self.place;
        let body = self.region();
        let own = self.ignored.len();
        let boxes = boxes.near([body[0] - LONGEST_PUSH * self.unit, body[1] + LONGEST_PUSH * self.unit]);
        self.work += boxes.len();
        // Each moving box at its previous position, with its step.
        let moving = boxes.filter(|it| it.owner.is_some_and(|it| !self.ignored.contains(&it))).filter_map(|it| {
            let moved = it.moved.filter(|&it| it != DVec3::ZERO)?;
            Some((SolidBox { region: it.region.map(|corner| corner - moved), ..*it }, moved))
        });
        let depth = |solid_box: &SolidBox| solid_box.region[1].z - body[0].z;
        let carries = |(solid_box, _): &(SolidBox, DVec3)| {
            let deepest = if solid_box.owner == ground { self.unit / 4.0 } else { SKIN };
            solid_box.is_in_line(body) && (-SKIN..=deepest).contains(&depth(solid_box))
        };
        let carrier = moving.clone().filter(carries).max_by_key(|(solid_box, _)| solid_box.owner == ground);
        let carried = carrier.map_or(DVec3::ZERO, |(_, moved)| moved);
        let is_near = |(solid_box, moved): &(SolidBox, DVec3)| {
            let reach = (carried - moved).abs() + SKIN;
            reach.max_element() < LONGEST_PUSH * self.unit && solid_box.meets([body[0] - reach, body[1] + reach])
        };
        let near: Vec<_> = moving.filter(is_near).collect();
        if near.is_empty() {
            return Shove::default();
        }

        self.ignored.extend(near.iter().filter_map(|(solid_box, _)| solid_box.owner));
        self.travel(carried);
        let mut pushers = Vec::from_iter(carrier);
        for &(solid_box, moved) in &near {
            // Relative to the solid box, the body is a point that comes at a box grown by the body's size.
            let grown = [solid_box.region[0] - self.body[1] + SKIN, solid_box.region[1] - self.body[0] - SKIN];
            if let Some(contact) = (SolidBox { region: grown, ..solid_box }).ray(start, self.place - start - moved) {
                let face = usize::from(contact.normal.max_element() > 0.0);
                let overlap = (solid_box.region[face] + moved - self.region()[1 - face]).dot(contact.normal);
                self.travel(contact.normal * overlap);
                pushers.push((solid_box, moved));
            }
        }
        self.ignored.truncate(own);
        // The body must not land on a sinking platform that it was under.
        let is_passed =
            |solid_box: &SolidBox| solid_box.is_one_way && depth(solid_box) > SKIN && solid_box.is_in_line(body);
        self.ignored.extend(near.iter().filter(|it| is_passed(&it.0)).filter_map(|it| it.0.owner));
        let holds = |(solid_box, moved): &(SolidBox, DVec3)| {
            !solid_box.holds(body) && solid_box.holds(self.region().map(|corner| corner - moved))
        };
        let dropped = carrier.filter(|(solid_box, _)| is_passed(solid_box));
        Shove { is_crushed: pushers.iter().any(holds), dropped_with: dropped.map_or(0.0, |(_, moved)| moved.z) }
    }

    /// Moves the body out of any solid that it is inside of, and tells whether it is free.
    pub fn escape(&mut self) -> bool {
        self.cover(DVec3::ZERO);
        let holders: Vec<_> = self.boxes().filter(|solid_box| solid_box.holds(self.region())).copied().collect();
        holders.is_empty() || if holders.iter().all(|it| it.moved.is_some()) { self.slip(&holders) } else { self.dig() }
    }

    /// Moves the body out of solid actors, by the shortest straight way that passes through nothing else.
    fn slip(&mut self, holders: &[SolidBox]) -> bool {
        let start = self.place;
        let body = self.region();
        let own = self.ignored.len();
        let [min, max] =
            holders.iter().fold(holders[0].region, |[min, max], it| [min.min(it.region[0]), max.max(it.region[1])]);
        let mut exits = Vec::from_iter(
            [max - body[0], min - body[1]].into_iter().flat_map(|far| [2, 0, 1].map(|axis| DVec3::AXES[axis] * far)),
        );
        exits.retain(|exit| exit.length() < FURTHEST_ESCAPE * self.unit);
        exits.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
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
                let far_side = solid_box.region[1].with_z(solid_box.top_under(body));
                let exits = (0..3).rev().filter(|&axis| signs[axis] != 0).map(|axis| {
                    DVec3::AXES[axis] * if signs[axis] > 0 { far_side - body[0] } else { solid_box.region[0] - body[1] }
                });
                let Some(exit) = exits.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else { break };
                self.place += exit;
            }
        }
        self.place = best.unwrap_or(start);
        best.is_some()
    }
}
