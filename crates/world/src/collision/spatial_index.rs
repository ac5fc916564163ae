//! The spatial index, which serves every query and the character controller. It is no part of the state.
//!
//! It has a layer for each set of actors that has lately been searched. Whatever may move or reshape an actor notes its
//! row in a journal, and the next search reads those rows again. So a search is right at any moment of a tick, an actor
//! that stands still costs nothing, and neither does a game that asks nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use runewheel_vm::{ComponentId, Heap};

use crate::collision::journal::{Components, Journal};
use crate::collision::outlines::Outlines;
use crate::{Bounds, Extent, GroupId, HashGrid, Row, World};

/// How many ticks a layer is kept after its last search.
const KEPT: u64 = 120;
/// The work of reading a polygon again after its points have changed, for each point.
const POINT_WORK: usize = 400;
/// The work of moving a box to other cells.
const REFILE_WORK: usize = 300;

/// A box whose middle and reach are less than this has finite corners.
const FARTHEST: f64 = f64::MAX / 4.0;

/// The actors that a search has found.
pub type Rows = smallvec::SmallVec<[Row; 64]>;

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

/// What an actor's box is worked out from.
#[derive(Clone, Copy, Debug)]
pub enum Basis {
    /// Any of the actor's fields.
    Fields,
    /// Any of the actor's fields, and this list of points.
    Points(u64),
    /// The actor's position plus an offset. Only the fields of this component, if any, decide the offset and the shape.
    Offset(DVec2, Option<ComponentId>),
}

/// Gives an actor's box in a layer, if it has one.
type ExtentOf<'a> = &'a dyn Fn(IndexLayer, Row) -> (Option<Extent>, Basis);

#[derive(Debug)]
struct Layer {
    of: IndexLayer,
    grid: HashGrid,
    /// The tick of the last search.
    used: u64,
    /// How many more boxes may change their cells in this tick before that is charged for.
    free_refiles: usize,
    /// By row, the offset from an actor to its box if the box only follows the actor, and else NaN.
    offsets: Vec<DVec2>,
    /// The components that decide `offsets`. After a write to one of these, an actor is read in full.
    shapers: Components,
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
    /// Notes that an actor's own fields, and those of one of its components, may be about to change.
    #[inline(always)]
    pub(crate) fn note_write(&mut self, row: Row, component: ComponentId) {
        self.layers.get_mut().journal.note_if_tracked(row, Components::of(component));
    }

    /// Notes that an actor or its components have come, gone, or begun or ended a rest.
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
        let layers = &mut self.layers.get_mut().all;
        layers.retain(|it| it.used + KEPT > tick);
        layers.iter_mut().for_each(Layer::renew_free_refiles);
        if self.is_empty() {
            self.clear();
        }
        self.outlines.age(tick);
    }
}

impl Layer {
    /// Lets each box change its cells once for nothing, as a crowd that moves once in a tick may.
    fn renew_free_refiles(&mut self) {
        self.grid.take_refiled();
        self.free_refiles = self.grid.count() + 1000;
    }

    /// Reads the actors whose lists of points have changed, and gives the work done.
    #[cold]
    fn reshape(&mut self, world: &World, heap: &Heap, extent_of: ExtentOf<'_>) -> usize {
        let mut work = 0;
        while let Some(list) = self.stale.pop_first() {
            let users = self.users.range((list, Row(0))..=(list, Row(u32::MAX)));
            for row in Vec::from_iter(users.map(|it| it.1)) {
                self.read(world, row, extent_of);
                work += POINT_WORK * (1 + heap.slots(list).len() / 2);
            }
        }
        work
    }

    /// Moves an actor's box, if that only follows the actor, and tells whether it has.
    #[inline(always)]
    fn follow(&mut self, world: &World, row: Row, written: Components) -> bool {
        let Some(&offset) = self.offsets.get(row.index()).filter(|_| !written.meets(self.shapers)) else {
            return false;
        };
        let (actor, center) = (world.at(row), world.at(row).pos() + offset);
        let follows = actor.is_active() && center.abs().cmplt(DVec2::splat(FARTHEST)).all();
        if follows {
            self.grid.move_to(row.0, center);
        }
        follows
    }

    /// Reads an actor again, and tells whether it belongs to the layer's set.
    #[inline(never)]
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
        let (extent, basis) = if is_listed { extent_of(self.of, row) } else { (None, Basis::Fields) };
        self.grid.set(row.0, extent);
        if let Basis::Offset(offset, shaper) = basis
            && extent.is_some_and(|it| it.reach.max_element() < FARTHEST)
        {
            self.offsets.resize(self.offsets.len().max(row.index() + 1), DVec2::NAN);
            self.offsets[row.index()] = offset;
            self.shapers.extend(shaper.map(Components::of).unwrap_or_default());
        } else if let Some(offset) = self.offsets.get_mut(row.index()) {
            *offset = DVec2::NAN;
        }
        let list = if let Basis::Points(list) = basis { Some(list) } else { None };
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
    /// Visits, in any order, the living, active actors that pass a test. Their owners may be inactive. It tests all whose
    /// boxes meet `bounds`, and some that are near. Gives the work done.
    #[inline(always)]
    pub fn each(
        self,
        bounds: Bounds,
        passes: impl Fn(Row, &Extent) -> bool + Copy,
        mut visit: impl FnMut(Row, &Extent),
    ) -> usize {
        self.0.search(
            bounds,
            move |id, extent| passes(Row(id), extent),
            #[inline(always)]
            |id| visit(Row(id), self.0.extent(id)),
        )
    }

    /// Lists the actors that [`each`](Self::each) visits, in spawn order. Gives the work done.
    #[inline(always)]
    pub fn list(self, bounds: Bounds, rows: &mut Rows, passes: impl Fn(Row, &Extent) -> bool + Copy) -> usize {
        let work = self.0.search(bounds, move |id, extent| passes(Row(id), extent), |id| rows.push(Row(id)));
        rows.sort_unstable();
        work
    }

    /// How many actors the layer has.
    pub fn count(self) -> usize {
        self.0.count()
    }
}

impl World {
    /// Brings a layer of the index up to date and searches it, in a way that must not use the index again. With the
    /// result comes the work that scripts owe for reshaping polygons and for moving actors to and fro since the last search.
    #[inline(always)]
    pub fn search<T>(
        &self,
        layer: IndexLayer,
        unit: f64,
        heap: &Heap,
        extent_of: ExtentOf<'_>,
        search: impl FnOnce(Search<'_>) -> T,
    ) -> (T, usize) {
        let layers = &mut *self.index.layers.borrow_mut();
        let (at, work) = self.refresh(layers, layer, unit, heap, extent_of);
        (search(Search(&layers.all[at].grid)), work)
    }

    fn refresh(
        &self,
        Layers { all, journal }: &mut Layers,
        of: IndexLayer,
        unit: f64,
        heap: &Heap,
        extent_of: ExtentOf<'_>,
    ) -> (usize, usize) {
        for &list in heap.take_disturbed() {
            all.iter_mut().filter(|it| !it.users.is_empty()).for_each(|it| _ = it.stale.insert(list));
        }
        journal.drain(|row, written| {
            let read = |layer: &mut Layer| layer.follow(self, row, written) || layer.read(self, row, extent_of);
            all.iter_mut().map(read).fold(false, |any, belongs| any | belongs)
        });
        // What a layer has to do before its first search in a tick depends on how long the game has run in this process,
        // so it is free. Where that is more than building the layer would be, the layer is dropped.
        let mut work = 0;
        all.retain_mut(|layer| {
            let is_in_use = layer.used == self.tick;
            let has_to_reshape = !layer.stale.is_empty() && (is_in_use || layer.of == of);
            let reshaping = if has_to_reshape { layer.reshape(self, heap, extent_of) } else { 0 };
            let refiled = layer.grid.take_refiled();
            let excess = refiled.saturating_sub(layer.free_refiles);
            layer.free_refiles -= refiled - excess;
            work += if is_in_use { reshaping + REFILE_WORK * excess } else { 0 };
            is_in_use || excess == 0
        });
        let at = all.iter().position(|it| it.of == of).unwrap_or_else(|| {
            all.push(self.new_layer(of, unit, journal, extent_of));
            all.len() - 1
        });
        if std::mem::replace(&mut all[at].used, self.tick) != self.tick {
            all[at].renew_free_refiles();
        }
        // The running component writes its own fields and its actor's without a note.
        if self.focus.id != crate::store::fields::Focus::NONE.id {
            journal.note_if_tracked(self.focus.row, Components::of(self.focus.readable));
        }
        (at, work)
    }

    #[cold]
    fn new_layer(&self, of: IndexLayer, unit: f64, journal: &mut Journal, extent_of: ExtentOf<'_>) -> Layer {
        let (free_refiles, offsets, shapers, lists, users, stale) = Default::default();
        let mut layer = Layer {
            of,
            grid: HashGrid::new(unit),
            used: self.tick,
            free_refiles,
            offsets,
            shapers,
            lists,
            users,
            stale,
        };
        let rows = match of {
            IndexLayer::Positions(group) | IndexLayer::Colliders(group) => self.members(Some(group)).collect(),
            IndexLayer::Solids(solid) => self.having(solid),
        };
        for row in rows {
            layer.read(self, row, extent_of);
            journal.track(row);
        }
        layer.renew_free_refiles();
        layer
    }

    /// Lets the heap forget which lists have changed, if there is no layer to tell.
    pub fn forget_disturbed(&mut self, heap: &Heap) {
        if self.index.is_empty() {
            heap.take_disturbed();
        }
    }

    /// Notes that the fields of an actor's component have been set through its schedule entry.
    #[inline]
    pub fn note_write(&mut self, row: Row, component: ComponentId) {
        self.index.note_write(row, component);
    }
}
