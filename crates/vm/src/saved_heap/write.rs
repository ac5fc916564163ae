//! Makes a saved heap. Strings and objects are numbered by first visit, so equal states give equal saved heaps.

use indexmap::IndexSet;

use super::{ConstantIndex, Object, Origin, SavedHeap, SavedSite, Slots};
use crate::arithmetic::canonical_bits;
use crate::{Enum, EnumId, Fiber, Field, FunctionId, Heap, Memory, Program, RecordType, StructId, Type, TypeId, Types};

/// Things in the order in which they were first met.
type Numbering<T> = IndexSet<T, hashbrown::DefaultHashBuilder>;

/// Makes a saved heap of the values that are added to it, and of all that they refer to.
pub struct HeapWriter<'a> {
    program: &'a Program,
    heap: &'a Heap,
    constant_index: &'a ConstantIndex,
    names: IndexSet<&'a str>,
    strings: Numbering<u64>,
    /// Each object with its layout, which tells the pool that it is in.
    objects: Numbering<(TypeId, u64)>,
    sites: Numbering<usize>,
    values: Numbering<FunctionId>,
    variables: Vec<(String, TypeId, Slots)>,
}

/// The functions that a saved heap names.
pub struct UsedFunctions {
    /// The functions in which fibers wait, and the closures that have captured something.
    pub waiting: Vec<FunctionId>,
    /// The functions that are held as values.
    pub values: Vec<FunctionId>,
}

impl SavedHeap {
    /// A saved heap of one value, as its only variable. The type must be [data](Types::is_data).
    ///
    /// The result has only the types that the value needs and nothing frozen, so equal values give equal saved heaps.
    pub fn of_value(program: &Program, heap: &Heap, ty: TypeId, slots: &[u64]) -> Self {
        let constant_index = ConstantIndex::default();
        let (mut writer, mut value) = (HeapWriter::new(program, heap, &constant_index), Slots::new());
        writer.value(ty, slots, &mut value);
        let mut objects = writer.objects();
        let mut copier =
            TypeCopier { from: program.types(), to: Types::default(), structs: [].into(), enums: [].into() };
        let ty = copier.copy_all(ty);
        for object in &mut objects {
            (object.ty, object.is_frozen) = (copier.copy(object.ty), false);
        }
        Self {
            names: writer.names.into_iter().map(String::from).collect(),
            strings: writer.strings.iter().map(|&it| (heap.string(it).into(), false)).collect(),
            objects,
            variables: vec![(String::new(), ty, value)],
            ..Self::of_types(&copier.to)
        }
    }
}

/// Copies some of the types of one table to a new table.
struct TypeCopier<'a> {
    from: &'a Types,
    to: Types,
    /// The structs and the enums that have been met, as `from` has them.
    structs: IndexSet<StructId>,
    enums: IndexSet<EnumId>,
}

impl TypeCopier<'_> {
    /// Copies a type, but not the declarations in it.
    fn copy(&mut self, ty: TypeId) -> TypeId {
        let from = self.from;
        let copy = match &from[ty] {
            &Type::Struct(id) => Type::Struct(StructId::at(self.structs.insert_full(id).0)),
            &Type::Enum(id) => Type::Enum(EnumId::at(self.enums.insert_full(id).0)),
            other => other.map_parts(|part| self.copy(part)),
        };
        self.to.intern(copy)
    }

    /// Copies a type with all that it can hold.
    fn copy_all(&mut self, ty: TypeId) -> TypeId {
        let (from, copy) = (self.from, self.copy(ty));
        loop {
            if let Some(id) = self.structs.get_index(self.to.structs.len()) {
                let record = &from.structs[id.index()];
                let fields = record.fields.iter().map(|it| Field { ty: self.copy(it.ty), ..it.clone() }).collect();
                self.to.structs.push(RecordType { fields, ..record.clone() });
            } else if let Some(id) = self.enums.get_index(self.to.enums.len()) {
                let declaration = &from.enums[id.index()];
                let variants = declaration.variants.iter().map(|(name, ty)| (name.clone(), self.copy(*ty))).collect();
                self.to.enums.push(Enum { variants, ..declaration.clone() });
            } else {
                return copy;
            }
        }
    }
}

impl<'a> HeapWriter<'a> {
    /// A writer to which nothing has been added.
    pub fn new(program: &'a Program, heap: &'a Heap, constant_index: &'a ConstantIndex) -> Self {
        let (strings, objects, sites, values) = Default::default();
        Self {
            program,
            heap,
            constant_index,
            names: IndexSet::new(),
            strings,
            objects,
            sites,
            values,
            variables: Vec::new(),
        }
    }

    /// Adds the variables.
    pub fn variables(&mut self, memory: &Memory) {
        for (global, slots) in self.program.globals(memory).filter(|(global, _)| !global.constant) {
            let mut saved = Slots::new();
            self.value(global.ty, slots, &mut saved);
            self.variables.push((global.name.clone(), global.ty, saved));
        }
    }

    /// Appends to `out` the value of type `ty` at the start of `slots`.
    pub fn value(&mut self, ty: TypeId, slots: &[u64], out: &mut Slots) {
        let (program, types) = (self.program, self.program.types());
        let slot = match &types[ty] {
            // Processors differ in the bits of a NaN.
            Type::Float | Type::Vec2 | Type::Vec3 => {
                return out.extend(slots[..types.width(ty)].iter().map(|&bits| canonical_bits(f64::from_bits(bits))));
            }
            Type::String => self.string(slots[0]),
            Type::Name(kind) => self.name(program.name(kind, slots[0])),
            Type::Component(_) if let Some(name) = program.named_owner(slots[0]) => self.name(name),
            Type::Function(..) => self.function(slots[0]),
            &Type::Optional(payload) if slots[types.width(payload)] == 0 => {
                return out.resize(out.len() + types.width(ty), 0);
            }
            &Type::Optional(payload) => {
                self.value(payload, slots, out);
                1
            }
            Type::List(_) | Type::Struct(_) | Type::Map(..) => self.object(ty, slots[0]),
            Type::Enum(id) => match types.variant(*id, slots[0]).1 {
                TypeId::UNIT => slots[0] >> 32 << 32,
                payload => slots[0] >> 32 << 32 | self.object(payload, (slots[0] as u32).into()),
            },
            _ if let Some(members) = types.members(ty) => {
                let members = types.side_by_side(members.iter().copied());
                return members.for_each(|(ty, at)| self.value(ty, &slots[at], out));
            }
            _ => slots[0],
        };
        out.push(slot);
    }

    fn name(&mut self, name: &'a str) -> u64 {
        self.names.insert_full(name).0 as u64
    }

    fn function(&mut self, slot: u64) -> u64 {
        let (function, captures) = (FunctionId::of_value(slot), u64::from(slot as u32));
        self.values.insert(function);
        if captures == 0 {
            return self.name(&self.program.module().functions[function.index()].name);
        }
        let start = self.sites.insert_full(self.program.sites_of(function).start).0 as u64;
        self.object(self.heap.layout(captures), captures) << 32 | start
    }

    /// Numbers a string. A text that the program holds many times counts as one, as reading cannot tell them apart.
    fn string(&mut self, string: u64) -> u64 {
        let fixed = self.heap.fixed_strings().contains(&string).then(|| self.heap.string(string));
        let string = fixed.and_then(|text| self.constant_index.string(self.heap, text)).unwrap_or(string);
        self.strings.insert_full(string).0 as u64 + 1
    }

    fn object(&mut self, layout: TypeId, reference: u64) -> u64 {
        self.objects.insert_full((layout, reference)).0 as u64 + 1
    }

    /// Adds a waiting fiber, and returns its saved slots.
    pub fn fiber(&mut self, fiber: &Fiber) -> Slots {
        let program = self.program;
        let mut out = Slots::with_capacity(fiber.0.len());
        for (site, slots) in fiber.sites(program) {
            let id = fiber.0[out.len()] as usize;
            out.push(self.sites.insert_full(id).0 as u64);
            let locals: smallvec::SmallVec<[_; 8]> = site.locals(program, slots).collect();
            locals.iter().rev().for_each(|(local, slots)| self.value(local.ty, slots, &mut out));
        }
        out
    }

    fn contents(&mut self, ty: TypeId, reference: u64) -> Object {
        let heap = self.heap;
        let types = self.program.types();
        let constant_index = self.constant_index;
        let mut slots = Slots::new();
        heap.contents(types, ty, reference, |ty, part| self.value(ty, part, &mut slots));
        // An element or an entry without slots takes one, so that the slots tell the length.
        match types[ty] {
            Type::List(_) if slots.is_empty() => slots.resize(heap.slots(reference).len(), 0),
            Type::Map(..) if slots.is_empty() => slots.resize(heap.map(reference).len(), 0),
            _ => {}
        }
        let is_frozen = heap.is_frozen(types, ty, reference);
        let origin = is_frozen.then(|| constant_index.origin(matches!(types[ty], Type::Map(..)), reference)).flatten();
        let origin = origin.map(|it| Origin { root: self.name(&constant_index.roots[it.root as usize]) as u32, ..it });
        Object { ty, is_frozen, origin, slots }
    }

    /// Every object that has been met, and all that those lead to.
    fn objects(&mut self) -> Vec<Object> {
        let mut objects = Vec::new();
        while let Some(&(ty, reference)) = self.objects.get_index(objects.len()) {
            objects.push(self.contents(ty, reference));
        }
        objects
    }

    /// The saved heap, and the functions that it names.
    pub fn finish(mut self) -> (SavedHeap, UsedFunctions) {
        let program = self.program;
        let heap = self.heap;
        let objects = self.objects();
        let sites = self.sites.iter().map(|&site| &program.sites[site]);
        let places = sites.clone().map(|site| SavedSite {
            function: program.module().functions[site.function.index()].name.clone(),
            site: site.ordinal,
            params: program.module().functions[site.function.index()].params.len() as u32,
            locals: site.declarations(program).into_iter().map(|(name, ty)| (name.into(), ty)).collect(),
        });
        let strings = self.strings.iter().map(|it| (heap.string(*it).into(), heap.fixed_strings().contains(it)));
        let saved_heap = SavedHeap {
            names: self.names.into_iter().map(String::from).collect(),
            strings: strings.collect(),
            objects,
            places: places.collect(),
            variables: self.variables,
            ..SavedHeap::of_types(program.types())
        };
        let waiting = sites.map(|site| site.function).collect::<IndexSet<_>>().into_iter().collect();
        (saved_heap, UsedFunctions { waiting, values: self.values.into_iter().collect() })
    }
}
