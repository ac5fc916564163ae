//! Finds overlapping colliders. Pairs come out in spawn order, after those of fast ones, because replays depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use runewheel_vm::ComponentId;
use smallvec::SmallVec;

use crate::overlap::each_pair;
use crate::{Bounds, BreedId, Figure, Phase, Row, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

/// Two actors that touch: when in the tick they met, as a share of `u32::MAX`, and then the older and the younger.
pub type Touch = (u32, Row, Row);

impl World {
    /// Every collider that takes part, with its fields.
    pub fn colliders(&self, collider: ComponentId) -> impl Iterator<Item = (Row, &[u64])> {
        self.rows().filter_map(move |row| {
            let part = &self[row].parts[self[row].find(collider)?];
            let takes_part = self[row].is_alive() && part.phase != Phase::New && !part.is_off && !self.is_paused(row);
            takes_part.then(|| (row, self.part_fields(part)))
        })
    }

    /// Lists the pairs that touch, in the order in which they are told.
    ///
    /// Each of the `accounts` may have `limit` pairs whose boxes overlap. A pair goes to the later of its breeds'.
    pub fn find_touches(
        &self,
        figures: &[Figure<'_>],
        (accounts, limit): (usize, u64),
        account: impl Fn(BreedId) -> usize,
        pairs: &mut Vec<Touch>,
    ) -> Result<(), Crowd> {
        let way = |it: &Figure<'_>| {
            it.bounds().map(|end| end.union(Bounds { min: end.min - it.step, max: end.max - it.step }))
        };
        let mut items: Vec<_> = figures.iter().filter_map(|figure| Some((way(figure)?, figure))).collect();
        let is_open_to = |figure: &Figure<'_>, other: Row| {
            figure.groups.is_none_or(|groups| self[other].group.is_some_and(|it| groups.contains(&it.0.into())))
        };
        let (mut rooms, mut crowd) = (SmallVec::<[u64; 8]>::new(), None);
        // Which account runs out first depends on the search's order, so it goes on among those before that one.
        loop {
            pairs.clear();
            rooms.clear();
            rooms.resize(accounts, limit);
            let mut overdrawn = None;
            _ = each_pair(&mut items, &mut |&one, &other| {
                let (older, younger) = if one.row < other.row { (one, other) } else { (other, one) };
                let (a, b) = (older.row, younger.row);
                if is_open_to(older, b) && is_open_to(younger, a) {
                    pairs.extend(older.meeting(younger).map(|share| ((share * f64::from(u32::MAX)) as u32, a, b)));
                }
                let payer = account(self[a].breed).max(account(self[b].breed));
                overdrawn = (rooms[payer] == 0).then_some(payer);
                rooms[payer] = rooms[payer].saturating_sub(1);
                if overdrawn.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let Some(overdrawn) = overdrawn else { break };
            let own: Vec<_> = items.extract_if(.., |(_, it)| account(self[it.row].breed) == overdrawn).collect();
            items.retain(|(_, it)| account(self[it.row].breed) < overdrawn);
            crowd = Some(self.crowd(&own));
        }
        pairs.sort_unstable();
        crowd.map_or(Ok(()), Err)
    }

    /// The pairs that were found before the search gave up depend on its order, and whom to blame must not. So each
    /// breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, items: &[(Bounds, &Figure<'_>)]) -> Crowd {
        let mut breeds = BTreeMap::new();
        let mut sorted: Vec<_> = items.iter().collect();
        sorted.sort_unstable_by_key(|(_, it)| it.row);
        for &(bounds, &Figure { row, .. }) in sorted {
            let (count, area, all) = breeds.entry(self[row].breed).or_insert((0.0, 0.0, bounds));
            (*count, *area) = (*count + 1.0, *area + (bounds.max - bounds.min).element_product());
            *all = Bounds { min: all.min.min(bounds.min), max: all.max.max(bounds.max) };
        }
        let blame =
            |&(count, area, all): &(f64, f64, Bounds)| count * (area / (all.max - all.min).element_product()).max(1.0);
        Crowd(breeds.iter().max_by(|a, b| blame(a.1).total_cmp(&blame(b.1))).map_or(BreedId(0), |(&breed, _)| breed))
    }
}
