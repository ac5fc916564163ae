//! The actors that the spatial index is to read again, as a list that is linked through their rows. Noting a write
//! allocates nothing and calls nothing, so a loop that moves actors keeps the world's arrays in registers.

use runewheel_vm::ComponentId;

use crate::Row;

/// A set of components that may seem to have more than were put in, since several share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Components(u32);

impl Components {
    /// What is written when an actor or a component comes, goes or rests. It meets even an empty set.
    pub(crate) const ALL: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn of(component: ComponentId) -> Self {
        Self(1 << (component.0 % u32::BITS))
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0 || self == Self::ALL
    }
}

#[derive(Clone, Copy, Debug)]
struct Link {
    /// [`IGNORED`], [`TRACKED`] or, once the row is noted, the row that was noted before it or [`END`].
    next: u32,
    /// The components whose fields may have changed since the row was read.
    written: Components,
}

/// The link of an actor that is in no layer's set.
const IGNORED: u32 = u32::MAX;
/// The link of an actor that a layer has read, and that has not changed since.
const TRACKED: u32 = u32::MAX - 1;
const END: u32 = u32::MAX - 2;

/// Which actors have been written since the index read them.
#[derive(Debug)]
pub(crate) struct Journal {
    /// By row.
    links: Vec<Link>,
    last: u32,
}

impl Default for Journal {
    fn default() -> Self {
        Self { links: Vec::new(), last: END }
    }
}

impl Journal {
    /// Has an actor's writes noted from now on.
    pub(crate) fn track(&mut self, row: Row) {
        let ignored = Link { next: IGNORED, written: Components::default() };
        self.links.resize(self.links.len().max(row.index() + 1), ignored);
        let next = &mut self.links[row.index()].next;
        *next = TRACKED.min(*next);
    }

    #[inline(always)]
    pub(crate) fn note_if_tracked(&mut self, row: Row, written: Components) {
        if let Some(link) = self.links.get_mut(row.index()) {
            link.written.extend(written);
            if link.next == TRACKED {
                link.next = std::mem::replace(&mut self.last, row.0);
            }
        }
    }

    #[inline(never)]
    pub(crate) fn note(&mut self, row: Row) {
        self.track(row);
        self.note_if_tracked(row, Components::ALL);
    }

    /// Empties the journal. `read` tells whether an actor is to be tracked from now on.
    #[inline]
    pub(crate) fn drain(&mut self, mut read: impl FnMut(Row, Components) -> bool) {
        while let Some(link) = self.links.get_mut(self.last as usize) {
            let is_tracked = read(Row(self.last), std::mem::take(&mut link.written));
            self.last = std::mem::replace(&mut link.next, if is_tracked { TRACKED } else { IGNORED });
        }
    }
}
