//! The broad phase: which of many boxes overlap. It uses a bounding volume hierarchy (BVH), so neither rows, clumps nor
//! a mix of sizes make it quadratic.
//!
//! Most boxes move little in a tick, so the BVH is kept and only refitted. Newcomers get a second one, and both are
//! rebuilt once that would have been cheaper. None of this changes which pairs are found. Nodes know which groups are
//! below them, so a heap of actors that cannot touch each other is passed over whole.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use glam::DVec2;

use crate::{Bounds, GroupId, Row};

/// The most boxes in a leaf of the BVH.
const LEAF: usize = 8;

/// Which pairs are of interest, as bits for groups. That of a node of the BVH is the union of all below it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Filter {
    is: u64,
    wants: u64,
}

impl Filter {
    /// The bit of an actor that has a handler for touches. Each pair of interest has one.
    const LISTENS: u64 = 1 << 63;
    /// The bit of an actor whose handler is not known to do nothing.
    const ACTS: u64 = 1 << 62;
    const GROUPS: u64 = Self::ACTS - 1;

    /// Past the first 61 groups, several share a bit.
    #[inline]
    fn bit(group: Option<GroupId>) -> u64 {
        1 << group.map_or(61, |it| it.0 % 61)
    }

    /// Whether filters alone can tell which pairs are wanted, in a game that has so many groups.
    pub fn is_exact(groups: usize) -> bool {
        groups <= 61
    }

    /// The filter of an actor that touches only the `wanted` groups, if there is a list of them.
    #[inline]
    pub fn new(group: Option<GroupId>, wanted: Option<&[u64]>, listens: bool, acts: bool) -> Self {
        let bits = |list: &[u64]| list.iter().fold(0, |bits, &it| bits | Self::bit(Some(GroupId(it as u32))));
        let is = Self::bit(group) | (u64::from(listens) * Self::LISTENS) | (u64::from(acts) * Self::ACTS);
        Self { is, wants: wanted.map_or(Self::GROUPS, bits) }
    }

    #[inline]
    fn admits(self, other: Self) -> bool {
        (self.is & other.wants != 0) & (other.is & self.wants != 0) & ((self.is | other.is) & Self::LISTENS != 0)
    }

    /// Whether anything would come of a touch between two actors.
    #[inline]
    pub(crate) fn acts_with(self, other: Self) -> bool {
        (self.is | other.is) & Self::ACTS != 0
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { is: self.is | other.is, wants: self.wants | other.wants }
    }
}

/// An actor's bounding box in the BVH.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    /// The box, which must be finite.
    pub(crate) bounds: Bounds,
    pub(crate) filter: Filter,
    pub(crate) row: Row,
    /// A number whose meaning is up to the caller.
    pub(crate) note: u32,
}

impl Item {
    fn is_present(&self) -> bool {
        self.bounds.min.x.is_finite()
    }
}

/// A node of the BVH, which covers a range of the items. Its first child is the node after it.
#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    filter: Filter,
    start: u32,
    len: u32,
    /// The index of the second child, or 0 in a leaf.
    second: u32,
}

/// A bounding volume hierarchy, with the memory that searching it takes.
#[derive(Default)]
pub(crate) struct Bvh {
    /// The items of the last rebuild, present or not, and then the newcomers. `nodes` is in the same order.
    items: Vec<Item>,
    nodes: Vec<Node>,
    settled: usize,
    /// For each row that has a settled item, the index of that.
    places: Vec<u32>,
    /// How many of the settled items have been put back.
    returned: usize,
    /// The steps that a search took just after the last rebuild, and all the extra work since.
    usual_steps: usize,
    waste: usize,
}

/// The boxes have moved too far for their BVH. The search must begin again, and will then go to its end.
pub(crate) struct Outgrown;

/// Moves the items that pass a test to the front, and counts them. No branch depends on the test.
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    (0..items.len()).fold(0, |count, at| {
        let has_passed = passes(&items[at]);
        items.swap(count, at);
        count + usize::from(has_passed)
    })
}

/// Partitions the items between two child nodes, and gives the index of the split.
fn split(items: &mut [Item]) -> usize {
    const SAMPLES: usize = 8;
    let samples = || items.iter().step_by(items.len() / SAMPLES).take(SAMPLES).map(|item| item.bounds);
    // The axis is the one on which the corners are spread over the most box lengths, so that planks are split across
    // their length, and a heap of them is no more work than a row of crates.
    let corners = samples().map(|it| Bounds { min: it.min, max: it.min }).reduce(Bounds::union).unwrap_or_default();
    let spread = corners.max - corners.min;
    let lengths = samples().map(|it| it.max - it.min).sum::<DVec2>();
    let axis = usize::from(spread.y * lengths.x > spread.x * lengths.y);
    let middle = corners.min[axis] / 2.0 + corners.max[axis] / 2.0;
    let count = if axis == 0 {
        partition(items, |it| it.bounds.min.x < middle)
    } else {
        partition(items, |it| it.bounds.min.y < middle)
    };
    if count.min(items.len() - count) >= items.len().div_ceil(8) {
        return count;
    }
    items.select_nth_unstable_by(items.len() / 2, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
    items.len() / 2
}

/// Moves the items of a common filter that cannot touch each other to the front, and counts them if there are others.
/// In a subtree of their own they are never tested against each other, however the rest lie among them.
fn split_off_crowd(items: &mut [Item]) -> Option<usize> {
    let crowd = Some(items[items.len() / 2].filter).filter(|it| !it.admits(*it))?;
    Some(partition(items, |it| it.filter == crowd))
        .filter(|count| (items.len().div_ceil(4)..items.len()).contains(count))
}

impl Bvh {
    /// Takes every box out.
    pub(crate) fn clear(&mut self) {
        self.items.truncate(self.settled);
        for item in &mut self.items {
            (item.bounds, item.filter) = (Bounds::NONE, Filter::default());
        }
        self.returned = 0;
    }

    /// Adds the box of a row that has none.
    #[inline]
    pub(crate) fn put(&mut self, item: Item) {
        let place = self.places.get(item.row.index()).and_then(|&at| self.items.get_mut(at as usize));
        match place {
            Some(former) => (*former, self.returned) = (item, self.returned + 1),
            None => self.items.push(item),
        }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_present())
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(&Item) -> bool) {
        self.items.retain(|item| item.is_present() && keeps(item));
        self.places.clear();
        (self.settled, self.returned) = (0, 0);
    }

    /// Visits each pair of overlapping boxes once, until `visit` breaks.
    pub(crate) fn each_pair(&mut self, visit: impl FnMut(&Item, &Item) -> ControlFlow<()>) -> Result<(), Outgrown> {
        // Building takes about two steps for each box.
        let count = self.items.len();
        self.waste += 2 * (count - self.settled) + (self.settled - self.returned);
        let is_new = self.waste >= 2 * count;
        let roots = if is_new { self.build_anew() } else { self.refit() };
        let limit = if is_new { usize::MAX } else { 2 * self.usual_steps + count };
        let mut search = Search { items: &self.items, nodes: &self.nodes, steps_left: limit, visit };
        _ = search.halves(roots);
        let steps = limit - search.steps_left;
        if is_new {
            self.usual_steps = steps;
        }
        let is_outgrown = steps == limit;
        self.waste += if is_outgrown { 2 * count } else { steps.saturating_sub(self.usual_steps) };
        if is_outgrown { Err(Outgrown) } else { Ok(()) }
    }

    /// Rebuilds the BVH, and gives the roots of the settled items and of the newcomers.
    fn build_anew(&mut self) -> [usize; 2] {
        self.items.retain(Item::is_present);
        self.settled = self.items.len();
        self.returned = self.items.len();
        self.waste = 0;
        self.nodes.clear();
        let roots = [self.build(0, self.settled, true), self.build(self.settled, 0, false)];
        self.places.clear();
        self.places.resize(self.items.iter().map(|item| item.row.index() + 1).max().unwrap_or(0), u32::MAX);
        (0..).zip(&self.items).for_each(|(at, item)| self.places[item.row.index()] = at);
        roots
    }

    /// Refits the settled items' BVH to their boxes and builds the newcomers'. Gives both roots.
    fn refit(&mut self) -> [usize; 2] {
        self.nodes.truncate(self.nodes.partition_point(|node| (node.start as usize) < self.settled));
        (0..self.nodes.len()).rev().for_each(|at| self.fit(at));
        [0, self.build(self.settled, self.items.len() - self.settled, true)]
    }

    /// Builds the subtree of some items, and gives its root. `is_mixed` tells whether they may hold a crowd to split off.
    fn build(&mut self, start: usize, len: usize, is_mixed: bool) -> usize {
        let at = self.nodes.len();
        self.nodes.push(Node {
            bounds: Bounds::NONE,
            filter: Filter::default(),
            start: start as u32,
            len: len as u32,
            second: 0,
        });
        if len > LEAF {
            let items = &mut self.items[start..][..len];
            let crowd = is_mixed.then(|| split_off_crowd(items)).flatten();
            let count = crowd.unwrap_or_else(|| split(items));
            self.build(start, count, false);
            self.nodes[at].second = self.build(start + count, len - count, crowd.is_some()) as u32;
        }
        self.fit(at);
        at
    }

    #[inline]
    fn fit(&mut self, at: usize) {
        (self.nodes[at].bounds, self.nodes[at].filter) = match &self.nodes[at] {
            leaf @ Node { second: 0, .. } => {
                let union =
                    |(bounds, filter): (Bounds, Filter), it: &Item| (bounds.union(it.bounds), filter.union(it.filter));
                leaf.of(&self.items).iter().fold((Bounds::NONE, Filter::default()), union)
            }
            node => {
                let [a, b] = [at + 1, node.second as usize].map(|it| &self.nodes[it]);
                (a.bounds.union(b.bounds), a.filter.union(b.filter))
            }
        };
    }
}

impl Node {
    #[inline]
    fn of<'a>(&self, items: &'a [Item]) -> &'a [Item] {
        &items[self.start as usize..][..self.len as usize]
    }
}

struct Search<'a, Visit> {
    items: &'a [Item],
    nodes: &'a [Node],
    /// The steps that the search may still take. Each step is a node that overlaps another, or an item.
    steps_left: usize,
    visit: Visit,
}

impl<Visit: FnMut(&Item, &Item) -> ControlFlow<()>> Search<'_, Visit> {
    fn halves(&mut self, [a, b]: [usize; 2]) -> ControlFlow<()> {
        for at in [a, b] {
            match &self.nodes[at] {
                node if !node.filter.admits(node.filter) => {}
                leaf @ Node { second: 0, .. } => {
                    let items = leaf.of(self.items);
                    (1..items.len()).try_for_each(|at| self.against(&items[at], &items[..at]))?;
                }
                node => self.halves([at + 1, node.second as usize])?,
            }
        }
        self.between(a, b)
    }

    #[inline(always)]
    fn between(&mut self, a: usize, b: usize) -> ControlFlow<()> {
        let [one, other] = [&self.nodes[a], &self.nodes[b]];
        if one.bounds.overlaps(&other.bounds) && one.filter.admits(other.filter) {
            self.descend(a, b)
        } else {
            ControlFlow::Continue(())
        }
    }

    #[inline(always)]
    fn step(&mut self) -> ControlFlow<()> {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return ControlFlow::Break(()) };
        self.steps_left = steps_left;
        ControlFlow::Continue(())
    }

    /// Splits the wider of two nodes, so that a few scattered shots go into a dense crowd one by one.
    fn descend(&mut self, a: usize, b: usize) -> ControlFlow<()> {
        self.step()?;
        let (items, nodes) = (self.items, self.nodes);
        let span = |at: usize| (nodes[at].bounds.max - nodes[at].bounds.min).element_sum();
        let (wide, narrow) = select_unpredictable(span(a) >= span(b), (a, b), (b, a));
        let (node, other) = (&nodes[wide], &nodes[narrow]);
        if node.second == 0 {
            return each_meeting(node.of(items), (&other.bounds, other.filter), |item| self.drop_into(item, narrow));
        }
        self.between(wide + 1, narrow)?;
        self.between(node.second as usize, narrow)
    }

    /// Tests an item against all that are below a node.
    #[inline(always)]
    fn drop_into(&mut self, item: &Item, at: usize) -> ControlFlow<()> {
        match &self.nodes[at] {
            leaf @ Node { second: 0, .. } => self.against(item, leaf.of(self.items)),
            node => self.drop_into_children(item, [at + 1, node.second as usize]),
        }
    }

    fn drop_into_children(&mut self, item: &Item, children: [usize; 2]) -> ControlFlow<()> {
        self.step()?;
        for at in children {
            if self.nodes[at].bounds.overlaps(&item.bounds) && self.nodes[at].filter.admits(item.filter) {
                self.drop_into(item, at)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn against(&mut self, item: &Item, others: &[Item]) -> ControlFlow<()> {
        each_meeting(others, (&item.bounds, item.filter), |other| (self.visit)(item, other))
    }
}

/// Visits the items of a leaf that overlap a box. All are tested first, as a branch on each would be mispredicted.
#[inline(always)]
fn each_meeting(
    items: &[Item],
    (bounds, filter): (&Bounds, Filter),
    mut visit: impl FnMut(&Item) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut meeting = items.iter().rfold(0u32, |bits, item| bits << 1 | u32::from(item.bounds.overlaps(bounds)));
    while meeting != 0 {
        let item = &items[meeting.trailing_zeros() as usize];
        if item.filter.admits(filter) {
            visit(item)?;
        }
        meeting &= meeting - 1;
    }
    ControlFlow::Continue(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    fn item(row: usize, min: DVec2, size: DVec2) -> Item {
        // A third touch only the group of another third, and half of all have no handler.
        let wanted = (row % 3 == 2).then_some(&[1][..]);
        let filter = Filter::new(Some(GroupId(row as u32 % 3)), wanted, row.is_multiple_of(2), true);
        Item { bounds: Bounds { min, max: min + size }, filter, row: Row(row as u32), note: 0 }
    }

    /// The overlapping pairs, and how often the search began again.
    fn search(bvh: &mut Bvh, items: &[Item]) -> (Vec<(Row, Row)>, usize) {
        bvh.clear();
        for &item in items {
            bvh.put(item);
        }
        let attempt = |again| {
            let mut found = Vec::new();
            let visit = |a: &Item, b: &Item| {
                found.push((a.row.min(b.row), a.row.max(b.row)));
                ControlFlow::Continue(())
            };
            bvh.each_pair(visit).ok()?;
            found.sort_unstable();
            Some((found, again))
        };
        (0..2).find_map(attempt).unwrap()
    }

    #[test]
    fn long_thin_boxes_are_parted_across_their_length() {
        let mut rng = Rng::new(1);
        let mut bvh = Bvh::default();
        let plank = |row| item(row, DVec2::new(rng.below(10_000) as f64, row as f64), DVec2::new(100_000.0, 1.0));
        search(&mut bvh, &Vec::from_iter((0..96).map(plank)));
        let mut halves = bvh.nodes.iter().zip(&bvh.nodes[1..]).filter(|(node, _)| node.second != 0);
        assert!(halves.all(|(node, first)| !first.bounds.overlaps(&bvh.nodes[node.second as usize].bounds)));
    }

    #[test]
    fn finds_what_trying_every_pair_finds_as_boxes_move_come_and_go() {
        let mut refits = 0;
        for seed in 0..150 {
            let mut rng = Rng::new(seed);
            let mut bvh = Bvh::default();
            // Whole numbers make many shared edges.
            let mut point = |limit| DVec2::new(rng.below(limit) as f64, rng.below(limit) as f64);
            let mut all =
                Vec::from_iter((0..seed).map(|id| (point(60), point(if id % 20 == 0 { 50 } else { 6 }) + 1.0)));
            for tick in 0..12 {
                for it in &mut all {
                    it.0 = if tick == 7 { point(60) } else { it.0 + point(3) };
                }
                let present = all.iter().enumerate().filter(|_| point(10).x > 0.0 && tick != 9);
                let items = Vec::from_iter(present.map(|(row, &(min, size))| item(row, min, size)));
                let pairs = items.iter().enumerate().flat_map(|(at, a)| items[at + 1..].iter().map(move |b| (a, b)));
                let expected = pairs
                    .filter(|(a, b)| a.bounds.overlaps(&b.bounds) && a.filter.admits(b.filter))
                    .map(|(a, b)| (a.row, b.row));
                assert_eq!(search(&mut bvh, &items).0, Vec::from_iter(expected), "seed {seed}, tick {tick}");
                refits += usize::from(bvh.waste > 0);
            }
        }
        assert!(refits > 900, "{refits}");
    }

    #[test]
    fn a_tree_is_kept_until_its_boxes_are_shuffled() {
        let cell = |at: usize| DVec2::new((at % 50) as f64, (at / 50 % 50) as f64) * 2.0;
        let grid = |stride| Vec::from_iter((0..2500).map(|row| item(row, cell(row * stride), DVec2::ONE)));
        let mut bvh = Bvh::default();
        assert_eq!([1, 1, 1031, 1031].map(|stride| search(&mut bvh, &grid(stride)).1), [0, 0, 1, 0]);
    }
}
