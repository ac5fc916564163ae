//! Finds overlapping colliders. Pairs come out in spawn order, after those of fast ones, because replays depend on it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use glam::DVec2;
use runewheel_vm::{CompactSort, ComponentId, Heap};
use smallvec::SmallVec;

use crate::collision::broad_phase::{Bvh, Item};
use crate::{Bounds, BreedId, ComponentStatus, Extent, Filter, Form, PlacedCollider, Row, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

/// The pairs that touch, with the memory that finding them takes.
#[derive(Default)]
pub struct Touches {
    /// Each pair: when in the tick it met, as a fraction of `u32::MAX`, and then the older and the younger actor.
    pub pairs: Vec<(u32, Row, Row)>,
    bvh: Bvh,
    /// The colliders that are costly to make again. An item's note is an index here, or `PLAIN`, `ROUND` or `UNKEPT`.
    kept: Vec<Kept>,
    /// The pairs whose shapes are yet to be tested, each actor with its note.
    unsure: Vec<[(Row, u32); 2]>,
}

struct Kept {
    /// How many points the collider's shape has.
    points: u64,
    /// How far the collider has moved in this tick, if it is fast.
    step: DVec2,
    /// The collider, once it has come near another.
    placed: OnceCell<Option<PlacedCollider>>,
}

/// The note of an item whose bounding box is its whole collider.
const PLAIN: u32 = u32::MAX;
/// The note of an item whose collider is the circle that fills its box, at any height.
const ROUND: u32 = u32::MAX - 1;
/// The note of an item whose collider is read again from its fields, if it comes near another.
const UNKEPT: u32 = u32::MAX - 2;

/// How many pairs of circles could be tested in the time that a pair of colliders with these notes takes.
#[inline]
fn weight(kept: &[Kept], notes: [u32; 2]) -> u64 {
    let [(a, is_fast), (b, is_other_fast)] =
        notes.map(|note| kept.get(note as usize).map_or((0, false), |it| (it.points, it.step != DVec2::ZERO)));
    (1 + (a + b) / 16 + a * b / 512) * if is_fast || is_other_fast { 16 } else { 1 }
}

impl Touches {
    /// Takes every collider out.
    pub fn clear(&mut self) {
        self.bvh.clear();
        self.kept.clear();
    }

    /// Adds a collider of any kind, whose shape has so many points. It has ended a step within `end`.
    pub fn add(&mut self, row: Row, filter: Filter, end: Bounds, points: usize, step: DVec2) {
        let [min, max] = [end.min, end.max].map(|it| (it - step).clamp(DVec2::MIN, DVec2::MAX));
        self.bvh.put(Item { bounds: end.union(Bounds { min, max }), filter, row, note: self.kept.len() as u32 });
        self.kept.push(Kept { points: points as u64, step, placed: OnceCell::new() });
    }

    /// Adds a rectangle or a circle that is not fast. It is plain if it touches at any height, and every group that its
    /// filter admits.
    #[inline(always)]
    pub fn add_extent(&mut self, row: Row, filter: Filter, Extent { center, reach, form }: Extent, is_plain: bool) {
        let note = match form {
            Form::Rectangle if is_plain => PLAIN,
            Form::Circle if is_plain => ROUND,
            _ => UNKEPT,
        };
        if let Some(bounds) = (Bounds { min: -reach, max: reach }).moved_to(center) {
            self.bvh.put(Item { bounds, filter, row, note });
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
    /// Each account may have as many pairs whose boxes overlap as its limit says, where a pair of costly shapes counts
    /// for several. A pair goes to the later of its breeds' accounts.
    pub fn find_touches(
        &self,
        extent_of: impl Fn(Row) -> Option<Extent>,
        collider_of: impl Fn(Row) -> Option<PlacedCollider>,
        heap: &Heap,
        limits: &[u64],
        account: impl Fn(BreedId) -> usize,
        touches: &mut Touches,
    ) -> Result<(), Crowd> {
        self.find_near_pairs(limits, account, touches)?;
        let Touches { pairs, kept, unsure, .. } = touches;
        let is_open_to = |collider: &PlacedCollider, other: Row| {
            collider
                .groups
                .is_none_or(|groups| self[other].group().is_some_and(|it| heap.slots(groups).contains(&it.0.into())))
        };
        pairs.extend(unsure.iter().filter_map(|&pair| {
            if let [(older, ROUND..), (younger, ROUND..)] = pair {
                return extent_of(older)?.overlaps(&extent_of(younger)?)?.then_some((u32::MAX, older, younger));
            }
            let read = pair.map(|(row, note)| if note < UNKEPT { None } else { collider_of(row) });
            let [older, younger] = [0, 1].map(|at| {
                let (row, note) = pair[at];
                let Some(Kept { placed, step, .. }) = kept.get(note as usize) else { return read[at].as_ref() };
                placed.get_or_init(|| collider_of(row).map(|it| PlacedCollider { step: *step, ..it })).as_ref()
            });
            let (older, younger) = (older?, younger?);
            let share = (is_open_to(older, younger.row) && is_open_to(younger, older.row))
                .then(|| older.meeting(younger))??;
            Some(((share * f64::from(u32::MAX)) as u32, older.row, younger.row))
        }));
        pairs.sort_unstable_by_key(|&(time, a, b)| u128::from(time) << 64 | u128::from(a.0) << 32 | u128::from(b.0));
        Ok(())
    }

    /// Runs the broad phase, which leaves each pair whose boxes overlap in `pairs` or in `unsure`.
    fn find_near_pairs(
        &self,
        limits: &[u64],
        account: impl Fn(BreedId) -> usize,
        Touches { pairs, bvh, kept, unsure }: &mut Touches,
    ) -> Result<(), Crowd> {
        let mut crowd = None;
        // Which account runs out first depends on the search's order, so it goes on among those before that one.
        loop {
            pairs.clear();
            unsure.clear();
            let (rooms, mut overdrawn) = (&mut SmallVec::<[u64; 8]>::from_slice(limits)[..], None);
            let searched = bvh.each_pair(|one, other| {
                let (a, b) = (one.row.min(other.row), one.row.max(other.row));
                let is_plain = one.note == PLAIN && other.note == PLAIN;
                match one.filter.acts_with(other.filter) {
                    true if is_plain => pairs.push((u32::MAX, a, b)),
                    true => {
                        unsure.push(if one.row == a { [one, other] } else { [other, one] }.map(|it| (it.row, it.note)))
                    }
                    false => {}
                }
                let payer = if limits.len() == 1 { 0 } else { account(self[a].breed).max(account(self[b].breed)) };
                let cost = if is_plain { 1 } else { weight(kept, [one.note, other.note]) };
                let Some(room) = rooms[payer].checked_sub(cost) else {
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
                None if searched.is_ok() => return crowd.map_or(Ok(()), Err),
                None => {}
            }
        }
    }

    /// Picks the breed to blame for too many pairs. The pairs found so far depend on the search's order, and the blame
    /// must not. So each breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, mut items: Vec<&Item>) -> Crowd {
        let mut breeds = BTreeMap::new();
        items.compact_sort_by_key(|it| it.row);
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
