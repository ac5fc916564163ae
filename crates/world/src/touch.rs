//! Finds overlapping colliders. Pairs come out in spawn order, because replays depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use glam::DVec2;
use runewheel_vm::ComponentId;

use crate::builtin::Collider;
use crate::overlap::{Bounds, each_pair};
use crate::{BreedId, Phase, Row, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

impl World {
    /// Lists each overlapping pair as (older, younger). `limit` is on the pairs whose boxes overlap.
    pub fn find_touches(&self, collider: ComponentId, limit: usize, pairs: &mut Vec<(Row, Row)>) -> Result<(), Crowd> {
        let mut items: Vec<_> = self.rows().filter_map(|row| self.collider(row, collider)).collect();
        let mut room = limit;
        pairs.clear();
        let search = each_pair(&mut items, &mut |&(a, shape_a), &(b, shape_b)| {
            if shape_a.overlaps(shape_b, self[b].pos() - self[a].pos()) {
                pairs.push((a.min(b), a.max(b)));
            }
            room.checked_sub(1).map_or(ControlFlow::Break(()), |left| {
                room = left;
                ControlFlow::Continue(())
            })
        });
        if search.is_break() {
            return Err(self.crowd(&items));
        }
        pairs.sort_unstable();
        Ok(())
    }

    /// The centre and the shape of every collider that takes part.
    pub fn colliders(&self, collider: ComponentId) -> impl Iterator<Item = (DVec2, Collider)> {
        self.rows()
            .filter_map(move |row| self.collider(row, collider))
            .map(|(_, (row, shape))| (self[row].pos(), shape))
    }

    fn collider(&self, row: Row, collider: ComponentId) -> Option<(Bounds, (Row, Collider))> {
        let actor = &self[row];
        let part = &actor.parts[actor.find(collider)?];
        let shape = Collider::read(self.part_fields(part))?;
        let bounds = Bounds { min: actor.pos() - shape.reach(), max: actor.pos() + shape.reach() };
        let has_area = bounds.min.is_finite() && bounds.max.is_finite() && shape.reach().cmpgt(DVec2::ZERO).all();
        let takes_part = actor.is_alive() && part.phase != Phase::New && !part.is_off && !self.is_paused(row);
        (has_area && takes_part).then_some((bounds, (row, shape)))
    }

    /// The pairs that were found before the search gave up depend on its order, and whom to blame must not. So each
    /// breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, items: &[(Bounds, (Row, Collider))]) -> Crowd {
        let mut breeds = BTreeMap::new();
        let mut sorted: Vec<_> = items.iter().collect();
        sorted.sort_unstable_by_key(|(_, (row, _))| *row);
        for &(bounds, (row, _)) in sorted {
            let (count, area, all) = breeds.entry(self[row].breed).or_insert((0.0, 0.0, bounds));
            (*count, *area) = (*count + 1.0, *area + (bounds.max - bounds.min).element_product());
            *all = Bounds { min: all.min.min(bounds.min), max: all.max.max(bounds.max) };
        }
        let blame =
            |&(count, area, all): &(f64, f64, Bounds)| count * (area / (all.max - all.min).element_product()).max(1.0);
        Crowd(breeds.iter().max_by(|a, b| blame(a.1).total_cmp(&blame(b.1))).map_or(BreedId(0), |(&breed, _)| breed))
    }
}
