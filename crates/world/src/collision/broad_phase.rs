//! The broad phase: which of many boxes overlap. It uses a bounding volume hierarchy (BVH), so neither rows, clumps nor
//! a mix of sizes make it quadratic.
//!
//! Most boxes move little in a tick, so the BVH is kept and only refitted. Newcomers get a second one, and both are
//! rebuilt once that would have been cheaper. None of this changes which pairs are found.

use std::ops::ControlFlow;

use glam::DVec2;

use crate::{Bounds, Row};

/// The most boxes in a leaf of the BVH.
const LEAF: usize = 8;

/// An actor's bounding box in the BVH.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    /// The box, which must be finite.
    pub(crate) bounds: Bounds,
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
    /// For each row, the index at which its item may be.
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

impl Bvh {
    /// Takes every box out.
    pub(crate) fn clear(&mut self) {
        self.items.truncate(self.settled);
        for item in &mut self.items {
            item.bounds = Bounds::NONE;
        }
        self.returned = 0;
    }

    /// Adds the box of a row that has none.
    #[inline]
    pub(crate) fn put(&mut self, item: Item) {
        let place = self.places.get(item.row.index()).and_then(|&at| self.items.get_mut(at as usize));
        match place {
            Some(former) if former.row == item.row => (*former, self.returned) = (item, self.returned + 1),
            _ => self.items.push(item),
        }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_present())
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(&Item) -> bool) {
        self.items.retain(|item| item.is_present() && keeps(item));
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
        let roots = [self.build(0, self.settled), self.build(self.settled, 0)];
        self.places.resize(self.items.iter().map(|item| item.row.index() + 1).max().unwrap_or(0), 0);
        (0..).zip(&self.items).for_each(|(at, item)| self.places[item.row.index()] = at);
        roots
    }

    /// Refits the settled items' BVH to their boxes and builds the newcomers'. Gives both roots.
    fn refit(&mut self) -> [usize; 2] {
        self.nodes.truncate(self.nodes.partition_point(|node| (node.start as usize) < self.settled));
        (0..self.nodes.len()).rev().for_each(|at| self.fit(at));
        [0, self.build(self.settled, self.items.len() - self.settled)]
    }

    fn build(&mut self, start: usize, len: usize) -> usize {
        let at = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::NONE, start: start as u32, len: len as u32, second: 0 });
        if len > LEAF {
            let count = split(&mut self.items[start..][..len]);
            self.build(start, count);
            self.nodes[at].second = self.build(start + count, len - count) as u32;
        }
        self.fit(at);
        at
    }

    #[inline]
    fn fit(&mut self, at: usize) {
        self.nodes[at].bounds = match &self.nodes[at] {
            leaf @ Node { second: 0, .. } => {
                leaf.of(&self.items).iter().fold(Bounds::NONE, |all, it| all.union(it.bounds))
            }
            node => self.nodes[at + 1].bounds.union(self.nodes[node.second as usize].bounds),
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
    /// The steps that the search may still take. Each step is a pair of nodes that overlap.
    steps_left: usize,
    visit: Visit,
}

impl<Visit: FnMut(&Item, &Item) -> ControlFlow<()>> Search<'_, Visit> {
    fn halves(&mut self, [a, b]: [usize; 2]) -> ControlFlow<()> {
        for at in [a, b] {
            match &self.nodes[at] {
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
        if self.nodes[a].bounds.overlaps(&self.nodes[b].bounds) {
            self.descend(a, b)
        } else {
            ControlFlow::Continue(())
        }
    }

    fn descend(&mut self, a: usize, b: usize) -> ControlFlow<()> {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return ControlFlow::Break(()) };
        self.steps_left = steps_left;
        let (larger, smaller) = if self.nodes[a].len >= self.nodes[b].len { (a, b) } else { (b, a) };
        let node = &self.nodes[larger];
        let other = &self.nodes[smaller];
        let items = self.items;
        if node.second == 0 {
            return each_meeting(node.of(items), &other.bounds, |item| self.against(item, other.of(items)));
        }
        self.between(larger + 1, smaller)?;
        self.between(node.second as usize, smaller)
    }

    #[inline(always)]
    fn against(&mut self, item: &Item, others: &[Item]) -> ControlFlow<()> {
        each_meeting(others, &item.bounds, |other| (self.visit)(item, other))
    }
}

/// Visits the items of a leaf that overlap a box. All are tested first, as a branch on each would be mispredicted.
#[inline(always)]
fn each_meeting(items: &[Item], bounds: &Bounds, mut visit: impl FnMut(&Item) -> ControlFlow<()>) -> ControlFlow<()> {
    let mut meeting = items.iter().rfold(0u32, |bits, item| bits << 1 | u32::from(item.bounds.overlaps(bounds)));
    while meeting != 0 {
        visit(&items[meeting.trailing_zeros() as usize])?;
        meeting &= meeting - 1;
    }
    ControlFlow::Continue(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    fn item(row: usize, min: DVec2, size: DVec2) -> Item {
        Item { bounds: Bounds { min, max: min + size }, row: Row(row as u32), note: 0 }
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
                let expected = pairs.filter(|(a, b)| a.bounds.overlaps(&b.bounds)).map(|(a, b)| (a.row, b.row));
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
