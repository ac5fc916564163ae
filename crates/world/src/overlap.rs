//! The broad phase: which of many boxes overlap. It splits them into a tree, so neither rows, clumps nor a mix of
//! sizes make it quadratic.

use std::ops::ControlFlow;

use glam::DVec2;

use crate::Bounds;

/// A leaf of the tree has at most this many boxes.
const LEAF: usize = 6;

impl Bounds {
    /// A shared edge is no overlap.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

type Item<T> = (Bounds, T);

/// A stretch of the items. Its halves are the nodes `2 * index` and `2 * index + 1`.
struct Node<'a, T> {
    index: usize,
    items: &'a [Item<T>],
}

impl<T> Node<'_, T> {
    fn halves(&self) -> [Self; 2] {
        let (left, right) = self.items.split_at(self.items.len() / 2);
        [Node { index: 2 * self.index, items: left }, Node { index: 2 * self.index + 1, items: right }]
    }
}

/// Visits each pair of overlapping boxes once, until `visit` breaks. It reorders `items`, which must be finite.
pub(crate) fn each_pair<T>(
    items: &mut [Item<T>],
    visit: &mut impl FnMut(&T, &T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut bounds = vec![Bounds::default(); 2 * items.len().div_ceil(LEAF).next_power_of_two()];
    build(1, items, &mut bounds);
    within(&Node { index: 1, items }, &bounds, visit)
}

fn build<T>(index: usize, items: &mut [Item<T>], bounds: &mut [Bounds]) {
    bounds[index] = items.iter().map(|item| item.0).reduce(Bounds::union).unwrap_or_default();
    if items.len() > LEAF {
        // Split along the side on which the corners are spread over the most boxes' lengths, so that planks are
        // parted across their length, and a heap of them is no more work than a row of crates.
        let corners = items.iter().map(|item| Bounds { min: item.0.min, max: item.0.min });
        let spread = corners.reduce(Bounds::union).map_or(DVec2::ZERO, |all| all.max - all.min);
        let lengths: DVec2 = items.iter().map(|item| item.0.max - item.0.min).sum();
        let (axis, middle) = (usize::from(spread.y * lengths.x > spread.x * lengths.y), items.len() / 2);
        items.select_nth_unstable_by(middle, |a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
        let (left, right) = items.split_at_mut(middle);
        build(2 * index, left, bounds);
        build(2 * index + 1, right, bounds);
    }
}

fn within<T>(
    node: &Node<'_, T>,
    bounds: &[Bounds],
    visit: &mut impl FnMut(&T, &T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if node.items.len() <= LEAF {
        return (1..node.items.len()).try_for_each(|at| against(&node.items[at], &node.items[..at], visit));
    }
    let [left, right] = node.halves();
    within(&left, bounds, visit)?;
    within(&right, bounds, visit)?;
    between(&left, &right, bounds, visit)
}

fn between<T>(
    a: &Node<'_, T>,
    b: &Node<'_, T>,
    bounds: &[Bounds],
    visit: &mut impl FnMut(&T, &T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (larger, smaller) = if a.items.len() >= b.items.len() { (a, b) } else { (b, a) };
    if !bounds[a.index].overlaps(&bounds[b.index]) {
        ControlFlow::Continue(())
    } else if larger.items.len() <= LEAF {
        a.items.iter().try_for_each(|item| against(item, b.items, visit))
    } else {
        larger.halves().iter().try_for_each(|half| between(half, smaller, bounds, visit))
    }
}

fn against<T>(
    item: &Item<T>,
    others: &[Item<T>],
    visit: &mut impl FnMut(&T, &T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    others.iter().filter(|other| item.0.overlaps(&other.0)).try_for_each(|other| visit(&item.1, &other.1))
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
        let (mut items, mut bounds) = ((0..96).map(plank).collect::<Vec<_>>(), [Bounds::default(); 32]);
        build(1, &mut items, &mut bounds);
        assert!((1..16).all(|node| !bounds[2 * node].overlaps(&bounds[2 * node + 1])));
    }

    #[test]
    fn finds_what_trying_every_pair_finds() {
        for seed in 0..200 {
            let mut chance = Chance::new(seed);
            // Whole numbers make many shared edges.
            let mut point = |limit| DVec2::new(chance.below(limit) as f64, chance.below(limit) as f64);
            let mut items: Vec<_> = (0..seed as usize)
                .map(|id| {
                    let min = point(60);
                    (Bounds { min, max: min + point(if id % 20 == 0 { 50 } else { 6 }) + 1.0 }, id)
                })
                .collect();
            let pairs = (0..items.len()).flat_map(|a| (a + 1..items.len()).map(move |b| (a, b)));
            let expected: Vec<_> = pairs.filter(|&(a, b)| items[a].0.overlaps(&items[b].0)).collect();

            let mut found = Vec::new();
            let _ = each_pair(&mut items, &mut |&a, &b| {
                found.push((a.min(b), a.max(b)));
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
