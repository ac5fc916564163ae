//! The spatial index, which serves every query and the character controller. It is no part of the state.
//!
//! It has a layer for each set of actors that has lately been searched. Whatever may move or reshape an actor notes its
//! row in a journal, and the next search reads those rows again. So a search is right at any moment of a tick, an actor
//! that stands still costs nothing, and neither does a game that asks nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use runewheel_vm::{ComponentId, Heap};

use crate::collision::outlines::Outlines;
use crate::{Bounds, Extent, GroupId, HashGrid, Row, World};

/// How many ticks a layer is kept after its last search.
const KEPT: u64 = 120;
/// The work of reading a polygon again after its points have changed, for each point.
const POINT_WORK: usize = 400;

/// How many actors a search usually finds, at most.
const FEW: usize = 32;

/// The actors that a search has found.
pub type Rows = smallvec::SmallVec<[Row; FEW]>;

/// A set of actors that can be searched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IndexLayer {
    /// The positions of a group's actors.
    Positions(GroupId),
    /// The colliders of a group's actors.
    Colliders(GroupId),
    /// The actors that have this component, which makes them solid.
    Solids(ComponentId),
}

/// Gives an actor's box in a layer, if it has one, with the list of points that its shape has, if it has one.
type ExtentOf<'a> = &'a dyn Fn(IndexLayer, Row) -> (Option<Extent>, Option<u64>);

/// The actors that are to be read again, as a list that is linked through their rows. Noting one allocates nothing and
/// calls nothing, so a loop that moves actors keeps the world's arrays in registers.
#[derive(Debug)]
struct Journal {
    /// For each row: [`IGNORED`], [`TRACKED`] or, once it is noted, the row that was noted before it or [`END`].
    links: Vec<u32>,
    last: u32,
}

/// The link of an actor that is in no layer's set.
const IGNORED: u32 = u32::MAX;
/// The link of an actor that a layer has read, and that has not changed since.
const TRACKED: u32 = u32::MAX - 1;
const END: u32 = u32::MAX - 2;

impl Default for Journal {
    fn default() -> Self {
        Self { links: Vec::new(), last: END }
    }
}

impl Journal {
    #[inline(always)]
    fn note_if_tracked(&mut self, row: Row) {
        if let Some(link @ &mut TRACKED) = self.links.get_mut(row.index()) {
            *link = std::mem::replace(&mut self.last, row.0);
        }
    }

    #[inline(never)]
    fn note(&mut self, row: Row) {
        self.links.resize(self.links.len().max(row.index() + 1), IGNORED);
        self.links[row.index()] = self.links[row.index()].min(TRACKED);
        self.note_if_tracked(row);
    }

    /// Empties the journal. `read` tells whether an actor is to be tracked from now on.
    #[inline]
    fn drain(&mut self, mut read: impl FnMut(Row) -> bool) {
        while let Some(link) = self.links.get_mut(self.last as usize) {
            self.last = std::mem::replace(link, if read(Row(self.last)) { TRACKED } else { IGNORED });
        }
    }
}

#[derive(Debug)]
struct Layer {
    of: IndexLayer,
    grid: HashGrid,
    /// The tick of the last search.
    used: u64,
    /// The list of points of each actor that has one, and the same pairs the other way round.
    lists: BTreeMap<Row, u64>,
    users: BTreeSet<(u64, Row)>,
    /// The lists whose points have changed since the last search.
    stale: BTreeSet<u64>,
}

#[derive(Debug, Default)]
struct Layers {
    all: Vec<Layer>,
    journal: Journal,
}

/// What is kept to make searches quick. A clone starts empty.
#[derive(Debug, Default)]
pub(crate) struct SpatialIndex {
    layers: RefCell<Layers>,
    pub(crate) outlines: Outlines,
}

impl Clone for SpatialIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SpatialIndex {
    /// Notes that an actor's fields may be about to change.
    #[inline(always)]
    pub(crate) fn note_write(&mut self, row: Row) {
        self.layers.get_mut().journal.note_if_tracked(row);
    }

    /// Notes that an actor has come or gone, or that its components have.
    #[inline]
    pub(crate) fn note_change(&mut self, row: Row) {
        if !self.is_empty() {
            self.layers.get_mut().journal.note(row);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&mut self) -> bool {
        self.layers.get_mut().all.is_empty()
    }

    /// Forgets every actor, as their rows are about to move.
    pub(crate) fn clear(&mut self) {
        self.layers.take();
    }

    /// Drops the layers that nobody searches any more.
    pub(crate) fn age(&mut self, tick: u64) {
        self.layers.get_mut().all.retain(|it| it.used + KEPT > tick);
        if self.is_empty() {
            self.clear();
        }
        self.outlines.age(tick);
    }
}

impl Layer {
    /// Reads an actor again, and tells whether it belongs to the layer's set.
    #[inline]
    fn read(&mut self, world: &World, row: Row, extent_of: ExtentOf<'_>) -> bool {
        let actor = world.at(row);
        let belongs = match self.of {
            IndexLayer::Positions(group) | IndexLayer::Colliders(group) if actor.group() != Some(group) => {
                return false;
            }
            IndexLayer::Solids(solid) => actor.find(solid).is_some(),
            _ => true,
        };
        let is_listed = belongs && actor.is_alive() && actor.is_active();
        let (extent, list) = if is_listed { extent_of(self.of, row) } else { (None, None) };
        self.grid.set(row.0, extent);
        if self.lists.get(&row).copied() != list {
            self.lists.remove(&row).into_iter().for_each(|old| _ = self.users.remove(&(old, row)));
            self.lists.extend(list.map(|list| (row, list)));
            self.users.extend(list.map(|list| (list, row)));
        }
        belongs
    }
}

/// One layer of the index, as it is now.
#[derive(Clone, Copy)]
pub struct Search<'a>(&'a HashGrid);

impl Search<'_> {
    /// Visits, in any order, each living, active actor whose box meets `bounds`. Its owner may be inactive. Gives the
    /// work done.
    #[inline]
    pub fn each(self, bounds: Bounds, mut visit: impl FnMut(Row, &Extent)) -> usize {
        self.0.search(bounds, |id, extent| visit(Row(id), extent))
    }

    /// Lists the actors that [`each`](Self::each) visits and that pass a test, in spawn order. Gives the work done, and
    /// how many were tested.
    #[inline]
    pub fn list(self, bounds: Bounds, rows: &mut Rows, mut passes: impl FnMut(Row, &Extent) -> bool) -> (usize, usize) {
        // The first few are kept and sorted with no branch on any of them, since each would be mispredicted.
        let (mut few, mut count, mut tested) = ([u32::MAX; FEW], 0, 0);
        let work = self.each(bounds, |row, extent| {
            tested += 1;
            let has_passed = passes(row, extent);
            if let Some(next) = few.get_mut(count) {
                (*next, count) = (if has_passed { row.0 } else { u32::MAX }, count + usize::from(has_passed));
            } else if has_passed {
                rows.push(row);
            }
        });
        if rows.is_empty() {
            let mut sorted = [Row(0); FEW];
            few[..count].iter().for_each(|&row| {
                sorted[few.iter().map(|&it| u32::from(it < row)).sum::<u32>() as usize % FEW] = Row(row)
            });
            *rows = Rows::from_buf_and_len(sorted, count);
        } else {
            rows.extend(few.map(Row));
            rows.sort_unstable();
        }
        (work, tested)
    }

    /// How many actors the layer has.
    pub fn count(self) -> usize {
        self.0.count()
    }
}

impl World {
    /// Brings a layer of the index up to date and searches it, in a way that must not use the index again. With the
    /// result comes the work that scripts owe for having reshaped polygons since this tick's last search of the layer.
    #[inline]
    pub fn search<T>(
        &self,
        (layer, unit): (IndexLayer, f64),
        heap: &Heap,
        extent_of: ExtentOf<'_>,
        search: impl FnOnce(Search<'_>) -> T,
    ) -> (T, usize) {
        let layers = &mut *self.index.layers.borrow_mut();
        let (at, work) = self.refresh(layers, (layer, unit), heap, extent_of);
        (search(Search(&layers.all[at].grid)), work)
    }

    fn refresh(
        &self,
        Layers { all, journal }: &mut Layers,
        (of, unit): (IndexLayer, f64),
        heap: &Heap,
        extent_of: ExtentOf<'_>,
    ) -> (usize, usize) {
        for &list in heap.take_disturbed() {
            all.iter_mut().filter(|it| !it.users.is_empty()).for_each(|it| _ = it.stale.insert(list));
        }
        journal.drain(|row| all.iter_mut().fold(false, |any, layer| layer.read(self, row, extent_of) | any));
        let at = all.iter().position(|it| it.of == of).unwrap_or_else(|| {
            let (lists, users, stale) = Default::default();
            let mut layer = Layer { of, grid: HashGrid::new(unit), used: self.tick, lists, users, stale };
            journal.links.resize(self.actors.len(), IGNORED);
            let rows = match of {
                IndexLayer::Positions(group) | IndexLayer::Colliders(group) => self.members(Some(group)).collect(),
                IndexLayer::Solids(solid) => self.having(solid),
            };
            for row in rows {
                layer.read(self, row, extent_of);
                journal.links[row.index()] = TRACKED;
            }
            all.push(layer);
            all.len() - 1
        });
        let (layer, mut work) = (&mut all[at], 0);
        while let Some(list) = layer.stale.pop_first() {
            let users = layer.users.range((list, Row(0))..=(list, Row(u32::MAX)));
            for row in Vec::from_iter(users.map(|it| it.1)) {
                layer.read(self, row, extent_of);
                work += POINT_WORK * (1 + heap.slots(list).len() / 2);
            }
        }
        // The running component writes its own fields and its actor's without a note.
        if self.focus.id != crate::store::fields::Focus::NONE.id {
            journal.note_if_tracked(self.focus.row);
        }
        // What a tick's first search has to do depends on how long the game has run in this process, so it is free.
        (at, if std::mem::replace(&mut layer.used, self.tick) == self.tick { work } else { 0 })
    }

    /// Lets the heap forget which lists have changed, if there is no layer to tell.
    pub fn forget_disturbed(&mut self, heap: &Heap) {
        if self.index.is_empty() {
            heap.take_disturbed();
        }
    }

    /// Notes that the fields of an actor's component have been set through its schedule entry.
    #[inline]
    pub fn note_write(&mut self, row: Row) {
        self.index.note_write(row);
    }
}
