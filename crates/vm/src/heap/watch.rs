//! Tells the host when a script changes a list of which the host has cached something. None of this is state.
//!
//! The host only reads the heap as it asks. Atomics let it, and keep a heap `Sync`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Heap;

/// Whether an object is watched. A clone is not.
#[derive(Debug, Default)]
#[repr(transparent)]
pub(super) struct Flag(AtomicBool);

impl Clone for Flag {
    #[inline]
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Flag {
    #[inline]
    pub(super) fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The watched lists that have been changed, of which the host has `taken` the first. A clone is empty.
#[derive(Debug, Default)]
pub(super) struct Disturbed {
    lists: Vec<u64>,
    taken: AtomicUsize,
}

impl Clone for Disturbed {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Disturbed {
    pub(super) fn push(&mut self, list: u64) {
        if std::mem::take(self.taken.get_mut()) > 0 {
            self.lists.clear();
        }
        self.lists.push(list);
    }
}

impl Heap {
    /// Has the next change of a list noted for [`take_disturbed`](Self::take_disturbed), and tells whether the list is
    /// still as it was when this was last called for it.
    #[inline]
    pub fn watch(&self, list: u64) -> bool {
        let flag = &self.objects.header(list).is_watched;
        let was_watched = flag.get();
        flag.0.store(true, Relaxed);
        was_watched
    }

    /// The watched lists that have been changed since this was last called.
    #[inline]
    pub fn take_disturbed(&self) -> &[u64] {
        let Disturbed { lists, taken } = &self.disturbed;
        let fresh = &lists[taken.load(Relaxed)..];
        taken.store(lists.len(), Relaxed);
        fresh
    }
}
