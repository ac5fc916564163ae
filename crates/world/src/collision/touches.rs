//! Finds overlapping colliders. Pairs come out in spawn order, after those of fast ones, because replays depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use glam::DVec2;
use runewheel_vm::{ComponentId, Heap};
use smallvec::SmallVec;

use crate::collision::broad_phase::{Bvh, Item};
use crate::{Bounds, BreedId, ComponentStatus, PlacedCollider, Row, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

/// The pairs that touch, with the memory that finding them takes.
#[derive(Default)]
pub struct Touches {
    /// Each pair: when in the tick it met, as a fraction of `u32::MAX`, and then the older and the younger actor.
    pub pairs: Vec<(u32, Row, Row)>,
    bvh: Bvh,
    /// The colliders that are costly to make again. An item's note is an index here, or `PLAIN` or `UNKEPT`.
    kept: Vec<PlacedCollider>,
}

/// The note of an item whose bounding box is its whole collider.
const PLAIN: u32 = u32::MAX;
/// The note of an item whose collider is read again from its fields, if it comes near another.
const UNKEPT: u32 = u32::MAX - 1;

impl Touches {
    /// Takes every collider out.
    pub fn clear(&mut self) {
        self.bvh.clear();
        self.kept.clear();
    }

    /// Adds a collider of any kind.
    pub fn add(&mut self, collider: PlacedCollider) {
        let Some(end) = collider.bounds() else { return };
        let [min, max] = [end.min, end.max].map(|it| (it - collider.step).clamp(DVec2::MIN, DVec2::MAX));
        self.bvh.put(Item { bounds: end.union(Bounds { min, max }), row: collider.row, note: self.kept.len() as u32 });
        self.kept.push(collider);
    }

    /// Adds a collider that is not fast by its bounding box alone, which extends `reach` from its centre. It is plain
    /// if it fills that box, at any height and for every group.
    #[inline(always)]
    pub fn add_box(&mut self, row: Row, center: DVec2, reach: DVec2, is_plain: bool) {
        if let Some(bounds) = (Bounds { min: -reach, max: reach }).moved_to(center) {
            self.bvh.put(Item { bounds, row, note: if is_plain { PLAIN } else { UNKEPT } });
        }
    }
}

impl World {
    /// Every collider that takes part, with its fields.
    #[inline]
    pub fn colliders(&self, collider: ComponentId) -> impl Iterator<Item = (Row, &[u64])> {
        self.instances_of(collider).filter_map(move |(row, instance)| {
            let takes_part = self[row].is_alive()
                && instance.status != ComponentStatus::New
                && !instance.is_resting
                && !self.is_paused(row);
            takes_part.then(|| (row, self.instance_fields(instance)))
        })
    }

    /// Lists the touching pairs among the added colliders, in the order in which they are reported.
    ///
    /// Each of the `accounts` may have `limit` pairs whose boxes overlap. A pair goes to the later of its breeds'.
    pub fn find_touches(
        &self,
        collider_of: impl Fn(Row) -> Option<PlacedCollider>,
        heap: &Heap,
        (accounts, limit): (usize, u64),
        account: impl Fn(BreedId) -> usize,
        Touches { pairs, bvh, kept }: &mut Touches,
    ) -> Result<(), Crowd> {
        let is_open_to = |collider: &PlacedCollider, other: Row| {
            collider
                .groups
                .is_none_or(|groups| self[other].group().is_some_and(|it| heap.slots(groups).contains(&it.0.into())))
        };
        let meeting = |items: [&Item; 2]| {
            // A collider that was added by its box alone has a note past the end of `kept`, and is read now.
            let read = items.map(|it| if it.note < UNKEPT { None } else { collider_of(it.row) });
            let [older, younger] = [0, 1].map(|at| read[at].as_ref().or(kept.get(items[at].note as usize)));
            let (older, younger) = (older?, younger?);
            (is_open_to(older, younger.row) && is_open_to(younger, older.row)).then(|| older.meeting(younger))?
        };
        let mut rooms = SmallVec::<[u64; 8]>::new();
        let mut crowd = None;
        // Which account runs out first depends on the search's order, so it goes on among those before that one.
        loop {
            pairs.clear();
            rooms.clear();
            rooms.resize(accounts, limit);
            let (rooms, mut overdrawn) = (&mut rooms[..], None);
            let searched = bvh.each_pair(|one, other| {
                let a = one.row.min(other.row);
                let b = one.row.max(other.row);
                if one.note == PLAIN && other.note == PLAIN {
                    pairs.push((u32::MAX, a, b));
                } else if let Some(share) = meeting(if one.row == a { [one, other] } else { [other, one] }) {
                    pairs.push(((share * f64::from(u32::MAX)) as u32, a, b));
                }
                let payer = if accounts == 1 { 0 } else { account(self[a].breed).max(account(self[b].breed)) };
                let Some(room) = rooms[payer].checked_sub(1) else {
                    overdrawn = Some(payer);
                    return ControlFlow::Break(());
                };
                rooms[payer] = room;
                ControlFlow::Continue(())
            });
            match overdrawn {
                Some(overdrawn) => {
                    let payer = |item: &Item| account(self[item.row].breed);
                    crowd = Some(self.crowd(bvh.items().filter(|it| payer(it) == overdrawn).collect()));
                    bvh.retain(|it| payer(it) < overdrawn);
                }
                None if searched.is_ok() => break,
                None => {}
            }
        }
        pairs.sort_unstable_by_key(|&(time, a, b)| u128::from(time) << 64 | u128::from(a.0) << 32 | u128::from(b.0));
        crowd.map_or(Ok(()), Err)
    }

    /// Picks the breed to blame for too many pairs. The pairs found so far depend on the search's order, and the blame
    /// must not. So each breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, mut items: Vec<&Item>) -> Crowd {
        let mut breeds = BTreeMap::new();
        items.sort_unstable_by_key(|it| it.row);
        for &Item { bounds, row, .. } in items {
            let (count, area, all) = breeds.entry(self[row].breed).or_insert((0.0, 0.0, bounds));
            *count += 1.0;
            *area += (bounds.max - bounds.min).element_product();
            *all = all.union(bounds);
        }
        let blame =
            |&(count, area, all): &(f64, f64, Bounds)| count * (area / (all.max - all.min).element_product()).max(1.0);
        Crowd(breeds.iter().max_by(|a, b| blame(a.1).total_cmp(&blame(b.1))).map_or(BreedId(0), |(&breed, _)| breed))
    }
}
