//! Mark and sweep. Nothing moves, so a collection changes no slot, and no script can tell that one happened.

use super::{HEADER, Heap, LEAST_INTERVAL, Map, Object, Pool, SLOT};
use crate::value::references;
use crate::{Fiber, Program, Type, TypeId};

/// A freed buffer of up to this many bytes is kept for the next value.
const KEPT_BUFFER: usize = 128;

/// Finds everything that is reachable from the values that it is shown.
pub struct Tracer<'a> {
    program: &'a Program,
    heap: &'a Heap,
    marks: Marks,
    /// References whose contents have not been looked at yet.
    pending: Vec<(TypeId, u64)>,
}

pub(crate) struct Marks {
    objects: Vec<bool>,
    strings: Vec<bool>,
    maps: Vec<bool>,
}

/// Marks an item, and tells whether it is one that was not marked before.
fn mark(marks: &mut [bool], at: u64) -> bool {
    marks.get_mut(at as u32 as usize).is_some_and(|mark| !std::mem::replace(mark, true))
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(program: &'a Program, heap: &'a Heap) -> Self {
        let marks = Marks {
            objects: vec![false; heap.objects.items.len()],
            strings: vec![false; heap.strings.items.len()],
            maps: vec![false; heap.maps.items.len()],
        };
        Self { program, heap, marks, pending: Vec::new() }
    }

    /// Keeps what a value refers to.
    pub fn value(&mut self, ty: TypeId, slots: &[u64]) {
        let types = self.program.types();
        references(types, ty, slots, &mut |ty, reference| match types[ty] {
            Type::String => _ = mark(&mut self.marks.strings, reference),
            Type::Map(..) => self.map(reference),
            _ => self.object(reference),
        });
    }

    /// Keeps what a waiting fiber's locals refer to.
    pub fn fiber(&mut self, fiber: &Fiber) {
        for call in fiber.calls(self.program) {
            for (_, ty, slots) in call.locals {
                self.value(ty, slots);
            }
        }
    }

    /// Keeps whatever a register could refer to. The registers of running code have no recorded types.
    pub(crate) fn guess(&mut self, slot: u64) {
        self.object(slot);
        self.map(slot & u64::from(u32::MAX));
        mark(&mut self.marks.strings, slot);
    }

    fn object(&mut self, object: u64) {
        if mark(&mut self.marks.objects, object) {
            self.pending.push((self.heap.object(object).layout, object));
        }
    }

    fn map(&mut self, map: u64) {
        if mark(&mut self.marks.maps, map) {
            self.pending.push((self.heap.map(map).layout, map));
        }
    }

    pub(crate) fn finish(mut self) -> Marks {
        let (heap, types) = (self.heap, self.program.types());
        while let Some((layout, reference)) = self.pending.pop() {
            match types[layout] {
                // An item that is free, which only a guess can lead to.
                _ if layout == TypeId::UNIT => {}
                Type::List(element) if !types.holds_references(element) => {}
                _ => heap.contents(types, layout, reference, |ty, slots| self.value(ty, slots)),
            }
        }
        self.marks
    }
}

impl<T> Pool<T> {
    /// Frees the unmarked items after `permanent`, and returns the logical size of the rest.
    fn sweep(&mut self, marks: &[bool], permanent: usize, size: impl Fn(&T) -> usize, empty: impl Fn(&mut T)) -> usize {
        let last = marks.iter().rposition(|&marked| marked).unwrap_or(0).max(permanent);
        // Spare items keep their buffers for reuse, but a heap that was once huge does not stay so.
        self.items.truncate(last + 1 + LEAST_INTERVAL / HEADER);
        self.free.clear();
        let mut survivors = 0;
        for (at, item) in self.items.iter_mut().enumerate().skip(permanent + 1).rev() {
            if marks[at] {
                survivors += size(item);
            } else {
                empty(item);
                self.free.push(at as u32);
            }
        }
        survivors
    }
}

impl Heap {
    pub(crate) fn sweep(&mut self, marks: &Marks) {
        let empty_object = |object: &mut Object| {
            let mut slots = std::mem::take(&mut object.slots);
            slots.clear();
            *object = Object::default();
            if slots.capacity() * SLOT <= KEPT_BUFFER {
                object.slots = slots;
            }
        };
        let empty_string = |string: &mut String| {
            if string.capacity() <= KEPT_BUFFER { string.clear() } else { *string = String::new() }
        };
        let survivors =
            self.objects.sweep(&marks.objects, 0, |object| HEADER + object.slots.len() * SLOT, empty_object)
                + self.strings.sweep(&marks.strings, self.literals, |string| HEADER + string.len(), empty_string)
                + self.maps.sweep(&marks.maps, 0, Map::size, |map| *map = Map::default());
        self.meter.survivors = survivors;
        self.meter.fresh = 0;
        self.meter.interval = LEAST_INTERVAL.max(survivors / 2);
    }
}
