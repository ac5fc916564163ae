//! Sorting that compiles to little code. The standard library's takes some kilobytes for each type and closure, also to
//! collect a `BTreeMap`, and browsers have to download that. What a tick or a frame spends its time in uses those anyway.

use std::cmp::Ordering;

/// Stable sorts that all share one copy of the algorithm, and take about twice as long.
pub trait CompactSort<T> {
    /// Sorts by a comparison.
    fn compact_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Sorts by a key, which is worked out for each comparison.
    fn compact_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.compact_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts in ascending order.
    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(at, other)| self.swap(at, other));
    }
}

/// For each position in turn, the one to swap it with so that so many items end up sorted.
#[inline(never)]
fn sorting_swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&a, &b| compare(a, b));
    for at in 0..count {
        // An item from an earlier position has been swapped away.
        while order[at] < at {
            order[at] = order[order[at]];
        }
    }
    order
}

/// Collects a map or a set by inserting each item, which needs no sort.
pub fn inserted<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut all = C::default();
    all.extend(items);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut rng = crate::Rng::new(1);
        for count in 0..200 {
            let mut ours = Vec::from_iter((0..count).map(|at| (rng.below(20), at)));
            let mut theirs = ours.clone();
            ours.compact_sort_by_key(|it| it.0);
            theirs.sort_by_key(|it| it.0);
            assert_eq!(ours, theirs);
        }
    }
}
