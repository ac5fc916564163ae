//! Finds overlapping colliders. Pairs come out in spawn order, after those of fast ones, because replays depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use runewheel_vm::{ComponentId, Heap};
use smallvec::SmallVec;

use crate::overlap::Tree;
use crate::{Bounds, BreedId, Figure, Phase, Row, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

/// The pairs that touch, with the memory that finding them takes.
#[derive(Default)]
pub struct Touches {
    /// When in the tick two met, as a share of `u32::MAX`, and then the older and the younger.
    pub pairs: Vec<(u32, Row, Row)>,
    tree: Tree,
}

impl World {
    /// Every collider that takes part, with its fields.
    pub fn colliders(&self, collider: ComponentId) -> impl Iterator<Item = (Row, &[u64])> {
        self.parts_of(collider).filter_map(move |(row, part)| {
            let takes_part = self[row].is_alive() && part.phase != Phase::New && !part.is_off && !self.is_paused(row);
            takes_part.then(|| (row, self.part_fields(part)))
        })
    }

    /// Lists the pairs that touch, in the order in which they are told.
    ///
    /// Each of the `accounts` may have `limit` pairs whose boxes overlap. A pair goes to the later of its breeds'.
    pub fn find_touches(
        &self,
        figures: &[Figure],
        heap: &Heap,
        (accounts, limit): (usize, u64),
        account: impl Fn(BreedId) -> usize,
        Touches { pairs, tree }: &mut Touches,
    ) -> Result<(), Crowd> {
        let way =
            |it: &Figure| it.bounds().map(|end| end.union(Bounds { min: end.min - it.step, max: end.max - it.step }));
        tree.items.clear();
        tree.items.extend((0..).zip(figures).filter_map(|(at, figure)| Some((way(figure)?, at))));
        let is_open_to = |figure: &Figure, other: Row| {
            figure
                .groups
                .is_none_or(|groups| self[other].group.is_some_and(|it| heap.slots(groups).contains(&it.0.into())))
        };
        let (mut rooms, mut crowd) = (SmallVec::<[u64; 8]>::new(), None);
        // Which account runs out first depends on the search's order, so it goes on among those before that one.
        loop {
            pairs.clear();
            rooms.clear();
            rooms.resize(accounts, limit);
            let mut overdrawn = None;
            _ = tree.each_pair(&mut |one, other| {
                let [one, other] = [one, other].map(|at| &figures[at as usize]);
                let (older, younger) = if one.row < other.row { (one, other) } else { (other, one) };
                let (a, b) = (older.row, younger.row);
                if is_open_to(older, b) && is_open_to(younger, a) {
                    pairs.extend(older.meeting(younger).map(|share| ((share * f64::from(u32::MAX)) as u32, a, b)));
                }
                let payer = if accounts == 1 { 0 } else { account(self[a].breed).max(account(self[b].breed)) };
                overdrawn = (rooms[payer] == 0).then_some(payer);
                rooms[payer] = rooms[payer].saturating_sub(1);
                if overdrawn.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let Some(overdrawn) = overdrawn else { break };
            let payer = |at: u32| account(self[figures[at as usize].row].breed);
            let own = tree
                .items
                .iter()
                .filter(|it| payer(it.1) == overdrawn)
                .map(|&(bounds, at)| (bounds, &figures[at as usize]));
            let own: Vec<_> = own.collect();
            tree.items.retain(|it| payer(it.1) < overdrawn);
            crowd = Some(self.crowd(&own));
        }
        pairs.sort_unstable();
        crowd.map_or(Ok(()), Err)
    }

    /// The pairs that were found before the search gave up depend on its order, and whom to blame must not. So each
    /// breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, items: &[(Bounds, &Figure)]) -> Crowd {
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
