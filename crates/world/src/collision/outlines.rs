//! A cache of what takes long to work out from a list of points. The heap tells when a script has changed the list.

use std::cell::RefCell;
use std::rc::Rc;

use glam::DVec2;
use hashbrown::HashMap;
use runewheel_vm::Heap;

use crate::{Bounds, Convex, World};

/// The ticks between two sweeps of the cache. What has not been used since the last one goes.
const SWEEPS: u64 = 128;

#[derive(Debug)]
struct Known {
    bounds: Bounds,
    pieces: Option<Rc<[Convex]>>,
    is_used: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Outlines(RefCell<HashMap<u64, Known>>);

/// The points of a list of `vec2`.
pub fn points_of(heap: &Heap, list: u64) -> impl Iterator<Item = DVec2> {
    heap.slots(list).as_chunks().0.iter().map(|point| DVec2::from(point.map(f64::from_bits)))
}

impl Outlines {
    pub(crate) fn age(&mut self, tick: u64) {
        if tick.is_multiple_of(SWEEPS) {
            self.0.get_mut().retain(|_, it| std::mem::take(&mut it.is_used));
        }
    }

    fn with<T>(&self, heap: &Heap, list: u64, read: impl FnOnce(&mut Known) -> T) -> T {
        let all = &mut *self.0.borrow_mut();
        if !heap.watch(list) {
            all.remove(&list);
        }
        let bounds = || Bounds::around(points_of(heap, list).filter(|it| it.is_finite()));
        let known = all.entry(list).or_insert_with(|| Known { bounds: bounds(), pieces: None, is_used: true });
        known.is_used = true;
        read(known)
    }
}

impl World {
    /// The box around a list of points.
    pub fn bounds_of_points(&self, heap: &Heap, list: u64) -> Bounds {
        self.index.outlines.with(heap, list, |it| it.bounds)
    }

    /// The convex pieces of the polygon that a list of points makes.
    pub fn pieces_of_polygon(&self, heap: &Heap, list: u64) -> Rc<[Convex]> {
        let cut = || Convex::polygon(&Vec::from_iter(points_of(heap, list))).into();
        self.index.outlines.with(heap, list, |it| Rc::clone(it.pieces.get_or_insert_with(cut)))
    }
}
