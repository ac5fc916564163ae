//! The broad phase: which of many boxes overlap. It splits them into a tree, so neither rows, clumps nor a mix of
//! sizes make it quadratic.

use std::ops::ControlFlow;

use glam::DVec2;

use crate::Bounds;

/// A leaf of the tree has at most this many boxes.
const LEAF: usize = 8;

impl Bounds {
    /// A shared edge is no overlap.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.x < other.max.x)
            & (self.min.y < other.max.y)
            & (other.min.x < self.max.x)
            & (other.min.y < self.max.y)
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

type Item = (Bounds, u32);

/// A stretch of the items. Its first half is the node after it.
#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    start: u32,
    len: u32,
    /// Its other half, unless it is a leaf.
    second: u32,
}

/// Boxes, each with a number, and the memory that searching them takes.
#[derive(Default)]
pub(crate) struct Tree {
    /// They must be finite.
    pub(crate) items: Vec<Item>,
    nodes: Vec<Node>,
}

/// Moves the items that pass a test to the front, and counts them. No branch depends on the test.
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    (0..items.len()).fold(0, |count, at| {
        let has_passed = passes(&items[at]);
        items.swap(count, at);
        count + usize::from(has_passed)
    })
}

/// Where to part some items, which are put on either side of that.
fn split(items: &mut [Item]) -> usize {
    const SAMPLES: usize = 8;
    let samples = || items.iter().step_by(items.len() / SAMPLES).take(SAMPLES).map(|item| item.0);
    // It is along the side on which the corners are spread over the most boxes' lengths, so that planks are parted across
    // their length, and a heap of them is no more work than a row of crates.
    let corners = samples().map(|it| Bounds { min: it.min, max: it.min }).reduce(Bounds::union).unwrap_or_default();
    let (spread, lengths) = (corners.max - corners.min, samples().map(|it| it.max - it.min).sum::<DVec2>());
    let axis = usize::from(spread.y * lengths.x > spread.x * lengths.y);
    let middle = corners.min[axis] / 2.0 + corners.max[axis] / 2.0;
    let count =
        if axis == 0 { partition(items, |it| it.0.min.x < middle) } else { partition(items, |it| it.0.min.y < middle) };
    if count.min(items.len() - count) >= items.len().div_ceil(8) {
        return count;
    }
    items.select_nth_unstable_by(items.len() / 2, |a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
    items.len() / 2
}

impl Tree {
    /// Visits each pair of overlapping boxes once, until `visit` breaks. It reorders the items.
    pub(crate) fn each_pair(&mut self, visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        self.nodes.clear();
        self.build(0, self.items.len());
        self.within(0, visit)
    }

    fn build(&mut self, start: usize, len: usize) -> Bounds {
        let (items, index) = (&mut self.items[start..][..len], self.nodes.len());
        self.nodes.push(Node { bounds: Bounds::default(), start: start as u32, len: len as u32, second: 0 });
        self.nodes[index].bounds = if len <= LEAF {
            items.iter().map(|item| item.0).reduce(Bounds::union).unwrap_or_default()
        } else {
            let count = split(items);
            let first = self.build(start, count);
            self.nodes[index].second = self.nodes.len() as u32;
            first.union(self.build(start + count, len - count))
        };
        self.nodes[index].bounds
    }

    fn leaf(&self, node: &Node) -> &[Item] {
        &self.items[node.start as usize..][..node.len as usize]
    }

    fn within(&self, at: usize, visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let node = &self.nodes[at];
        if node.second == 0 {
            let items = self.leaf(node);
            return (1..items.len()).try_for_each(|at| against(&items[at], &items[..at], visit));
        }
        self.within(at + 1, visit)?;
        self.within(node.second as usize, visit)?;
        self.between(at + 1, node.second as usize, visit)
    }

    #[inline]
    fn between(&self, a: usize, b: usize, visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        if self.nodes[a].bounds.overlaps(&self.nodes[b].bounds) {
            self.descend(a, b, visit)
        } else {
            ControlFlow::Continue(())
        }
    }

    fn descend(&self, a: usize, b: usize, visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let (larger, smaller) = if self.nodes[a].len >= self.nodes[b].len { (a, b) } else { (b, a) };
        let (node, other) = (&self.nodes[larger], &self.nodes[smaller]);
        if node.second == 0 {
            return each_meeting(self.leaf(node), &other.bounds, |item| against(item, self.leaf(other), visit));
        }
        self.between(larger + 1, smaller, visit)?;
        self.between(node.second as usize, smaller, visit)
    }
}

/// Visits those of a leaf's items that overlap a box. All are tested first, as a branch on each would be a guess.
#[inline]
fn each_meeting(items: &[Item], bounds: &Bounds, mut visit: impl FnMut(&Item) -> ControlFlow<()>) -> ControlFlow<()> {
    let mut meeting = (0..).zip(items).fold(0u32, |bits, (at, item)| bits | u32::from(item.0.overlaps(bounds)) << at);
    while meeting != 0 {
        visit(&items[meeting.trailing_zeros() as usize])?;
        meeting &= meeting - 1;
    }
    ControlFlow::Continue(())
}

#[inline]
fn against(item: &Item, others: &[Item], visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
    each_meeting(others, &item.0, |other| visit(item.1, other.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Chance;

    #[test]
    fn long_thin_boxes_are_parted_across_their_length() {
        let mut chance = Chance::new(1);
        let plank = |row: u32| {
            let min = DVec2::new(chance.below(10_000) as f64, row.into());
            (Bounds { min, max: min + DVec2::new(100_000.0, 1.0) }, row)
        };
        let mut tree = Tree { items: (0..96).map(plank).collect(), nodes: Vec::new() };
        tree.build(0, 96);
        let mut halves = tree.nodes.iter().zip(&tree.nodes[1..]).filter(|(node, _)| node.second != 0);
        assert!(halves.all(|(node, first)| !first.bounds.overlaps(&tree.nodes[node.second as usize].bounds)));
    }

    #[test]
    fn finds_what_trying_every_pair_finds() {
        for seed in 0..200 {
            let mut chance = Chance::new(seed);
            // Whole numbers make many shared edges.
            let mut point = |limit| DVec2::new(chance.below(limit) as f64, chance.below(limit) as f64);
            let items: Vec<_> = (0..seed as u32)
                .map(|id| {
                    let min = point(60);
                    (Bounds { min, max: min + point(if id % 20 == 0 { 50 } else { 6 }) + 1.0 }, id)
                })
                .collect();
            let pairs = (0..items.len()).flat_map(|a| (a + 1..items.len()).map(move |b| (a, b)));
            let expected: Vec<_> = pairs.filter(|&(a, b)| items[a].0.overlaps(&items[b].0)).collect();

            let mut found = Vec::new();
            let _ = Tree { items, nodes: Vec::new() }.each_pair(&mut |a, b| {
                found.push((a.min(b) as usize, a.max(b) as usize));
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
