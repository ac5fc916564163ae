//! Mark and sweep. No reference moves, so a collection changes no slot, and no script can tell that one happened.

use super::{Heap, LEAST_INTERVAL};
use crate::{ComponentId, Fiber, Program, Type, TypeId, Types};

/// The pool that a reference leads into.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Object,
    String,
    Map,
}

/// Which slots of a type hold references. It is worked out when linking, so that marking never looks at a type.
#[derive(Debug, Default)]
pub(crate) struct Pointers {
    /// The references in a value of the type.
    own: Vec<(u16, Kind)>,
    /// The references in each `stride` slots of an object that has the type as its layout.
    held: Vec<(u16, Kind)>,
    stride: usize,
}

impl Pointers {
    /// The pointers of every type, by [`TypeId`].
    pub(crate) fn table(types: &Types) -> Vec<Self> {
        let mut table: Vec<Self> = Vec::new();
        for (id, ty) in types.iter() {
            let own = match ty {
                Type::String => vec![(0, Kind::String)],
                Type::Map(..) => vec![(0, Kind::Map)],
                Type::List(_) | Type::Struct(_) | Type::Enum(_) | Type::Function(..) => vec![(0, Kind::Object)],
                // The slots of `none` are zeros, which refer to nothing.
                Type::Optional(payload) => table[payload.index()].own.clone(),
                _ => Self::side_by_side(types, &table, &mut types.members(id).unwrap_or_default().iter().copied()),
            };
            table.push(Self { own, ..Self::default() });
        }
        // A second pass, because a struct's fields may be of later types.
        for (id, ty) in types.iter() {
            let parts = match *ty {
                Type::List(element) => vec![element],
                Type::Struct(id) => types.structs[id.index()].fields.iter().map(|field| field.ty).collect(),
                Type::Tuple(_) => vec![id],
                _ => continue,
            };
            table[id.index()].held = Self::side_by_side(types, &table, &mut parts.iter().copied());
            table[id.index()].stride = parts.iter().map(|&part| types.width(part)).sum();
        }
        table
    }

    /// The pointers of every component's fields, by [`ComponentId`]. `table` has those of the types.
    pub(crate) fn of_components(types: &Types, table: &[Self]) -> Vec<Self> {
        let fields = |record| Self::side_by_side(types, table, &mut types.fields(record, false).map(|it| it.0.ty));
        types.components.iter().map(|record| Self { own: fields(record), ..Self::default() }).collect()
    }

    /// The references in values of some types that lie side by side.
    fn side_by_side(types: &Types, table: &[Self], members: &mut dyn Iterator<Item = TypeId>) -> Vec<(u16, Kind)> {
        let moved = |(ty, at): (TypeId, std::ops::Range<usize>)| {
            table[ty.index()].own.iter().map(move |&(slot, kind)| (at.start as u16 + slot, kind))
        };
        types.side_by_side(members).flat_map(moved).collect()
    }
}

/// Finds everything that is reachable from the values that it is shown.
pub struct Tracer<'a> {
    program: &'a Program,
    heap: &'a Heap,
    marks: Marks,
    /// Marked objects and maps whose contents have not been looked at yet.
    objects: Vec<u64>,
    maps: Vec<u64>,
}

pub(crate) struct Marks {
    objects: Vec<bool>,
    strings: Vec<bool>,
    maps: Vec<bool>,
}

/// Marks an item, and tells whether it is one that was not marked before.
#[inline]
fn mark(marks: &mut [bool], at: u64) -> bool {
    marks.get_mut(at as u32 as usize).is_some_and(|mark| !std::mem::replace(mark, true))
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(program: &'a Program, heap: &'a Heap) -> Self {
        // The fixed items are marked already, so that nothing looks into those.
        let marks = |len, fixed| {
            let mut marks = vec![false; len];
            marks[..=fixed].fill(true);
            marks
        };
        let marks = Marks {
            objects: marks(heap.objects.headers.len(), heap.objects.fixed),
            strings: marks(heap.strings.pool.items.len(), heap.strings.pool.fixed),
            maps: marks(heap.maps.items.len(), heap.maps.fixed),
        };
        Self { program, heap, marks, objects: Vec::new(), maps: Vec::new() }
    }

    /// Keeps what a value refers to.
    #[inline]
    pub fn value(&mut self, ty: TypeId, slots: &[u64]) {
        self.follow(&self.program.pointers[ty.index()].own, slots);
    }

    /// Keeps what a component's fields refer to.
    #[inline]
    pub fn fields(&mut self, component: ComponentId, slots: &[u64]) {
        self.follow(&self.program.field_pointers[component.index()].own, slots);
    }

    /// Keeps what a waiting fiber's locals refer to.
    pub fn fiber(&mut self, fiber: &Fiber) {
        for (site, slots) in fiber.sites(self.program) {
            site.locals(self.program, slots).for_each(|(local, slots)| self.value(local.ty, slots));
        }
    }

    /// Keeps whatever a register could refer to. The registers of running code have no recorded types.
    pub(crate) fn guess(&mut self, slot: u64) {
        let is_object = self.heap.objects.headers.get(slot as u32 as usize).is_some_and(|it| !it.is_free);
        let kinds = [(0, Kind::Object), (0, Kind::String), (0, Kind::Map)];
        self.follow(&kinds[usize::from(!is_object)..], &[slot & u64::from(u32::MAX)]);
    }

    #[inline]
    fn follow(&mut self, pointers: &[(u16, Kind)], slots: &[u64]) {
        for &(at, kind) in pointers {
            let reference = slots[usize::from(at)];
            match kind {
                Kind::Object if mark(&mut self.marks.objects, reference) => self.objects.push(reference),
                Kind::Map if mark(&mut self.marks.maps, reference) => self.maps.push(reference),
                Kind::String => _ = mark(&mut self.marks.strings, reference),
                _ => {}
            }
        }
    }

    pub(crate) fn finish(mut self) -> Marks {
        let (heap, program) = (self.heap, self.program);
        loop {
            while let Some(object) = self.objects.pop() {
                let Pointers { held, stride, .. } = &program.pointers[heap.layout(object).index()];
                let mut slots = if held.is_empty() { &[] } else { heap.slots(object) };
                while !slots.is_empty() {
                    self.follow(held, slots);
                    slots = &slots[*stride..];
                }
            }
            let Some(map) = self.maps.pop().map(|map| heap.map(map)) else { return self.marks };
            // A map that is free, which only a guess can lead to, has no such type.
            if let Type::Map(key, value) = program.types()[map.layout]
                && (program.types().holds_references(key) || program.types().holds_references(value))
            {
                for entry in map.entries() {
                    self.value(key, entry.0);
                    self.value(value, entry.1);
                }
            }
        }
    }
}

impl Heap {
    pub(crate) fn sweep(&mut self, marks: &Marks) {
        let survivors = self.objects.sweep(&marks.objects)
            + self.strings.sweep(&marks.strings)
            + self.maps.sweep(&marks.maps, |map| map.size());
        self.meter.survivors = survivors;
        self.meter.fresh = 0;
        self.meter.interval = if self.meter.is_stressed {
            0
        } else {
            survivors.clamp(LEAST_INTERVAL, 8 * LEAST_INTERVAL).max(survivors / 2)
        };
    }
}
