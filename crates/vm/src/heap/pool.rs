//! Items whose positions serve as references, and are reused once they are freed.

use super::{HEADER, LEAST_INTERVAL};

#[derive(Clone, Debug)]
pub(super) struct Pool<T> {
    pub(super) items: Vec<T>,
    free: Vec<u32>,
    /// The last of the items that belong to the program, and are neither freed nor counted.
    pub(super) fixed: usize,
}

impl<T: Default> Pool<T> {
    /// A pool whose first items are these, for good. They start at 1.
    pub(super) fn new(items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<_> = [T::default()].into_iter().chain(items).collect();
        Self { fixed: items.len() - 1, items, free: Vec::new() }
    }

    /// Keeps every item that is in use for good.
    pub(super) fn fix(&mut self) {
        self.free.sort_unstable();
        while self.free.pop_if(|&mut last| last as usize == self.items.len() - 1).is_some() {
            self.items.pop();
        }
        self.fixed = self.items.len() - 1;
        self.free = Vec::new();
    }

    /// Adds an item, and gives its reference.
    #[inline]
    pub(super) fn add(&mut self, item: T) -> u64 {
        match self.free.pop() {
            Some(at) => {
                self.items[at as usize] = item;
                at.into()
            }
            None => {
                self.items.push(item);
                self.items.len() as u64 - 1
            }
        }
    }

    /// Frees the unmarked items. `keep` is shown each of the rest and gives its logical size, and the sum is returned.
    pub(super) fn sweep(&mut self, marks: &[bool], mut keep: impl FnMut(&mut T) -> usize) -> usize {
        let last = marks.iter().rposition(|&marked| marked).unwrap_or(0);
        self.items.truncate(last + 1);
        // A pool that was once huge does not stay so.
        self.items.shrink_to(4 * last + 2 * LEAST_INTERVAL / HEADER);
        self.free.clear();
        let mut survivors = 0;
        for (at, item) in self.items.iter_mut().enumerate().skip(self.fixed + 1).rev() {
            if marks[at] {
                survivors += keep(item);
            } else {
                *item = T::default();
                self.free.push(at as u32);
            }
        }
        survivors
    }
}
