//! Makes an image. Strings and objects are numbered by first visit, so equal states give equal images.

use indexmap::IndexSet;

use super::{Image, Landmarks, Object, Origin, SavedSite, Slots};
use crate::file::TypeTable;
use crate::{Fiber, FunctionId, Heap, Memory, Program, Type, TypeId};

/// Collects all that the values which it is shown refer to.
pub struct ImageWriter<'a> {
    program: &'a Program,
    heap: &'a Heap,
    landmarks: &'a Landmarks,
    names: IndexSet<&'a str>,
    strings: Numbering<u64>,
    /// Objects and maps lie in pools of their own, so the lowest bit of a key tells which it is.
    objects: Numbering<(TypeId, u64)>,
    sites: Numbering<usize>,
    variables: Vec<(String, TypeId, Slots)>,
}

/// Things in the order in which they were first met.
struct Numbering<T> {
    met: Vec<T>,
    /// By key: a position plus 1, or 0.
    numbers: Vec<u32>,
}

impl<T> Numbering<T> {
    const EMPTY: Self = Self { met: Vec::new(), numbers: Vec::new() };

    /// Counts from 1.
    fn number(&mut self, key: usize, thing: T) -> u64 {
        self.numbers.resize(self.numbers.len().max(key + 1), 0);
        if self.numbers[key] == 0 {
            self.met.push(thing);
            self.numbers[key] = self.met.len() as u32;
        }
        self.numbers[key].into()
    }
}

impl<'a> ImageWriter<'a> {
    /// A writer that has been shown nothing.
    pub fn new(program: &'a Program, heap: &'a Heap, landmarks: &'a Landmarks) -> Self {
        let strings = Numbering::EMPTY;
        let objects = Numbering::EMPTY;
        let sites = Numbering::EMPTY;
        Self { program, heap, landmarks, names: IndexSet::new(), strings, objects, sites, variables: Vec::new() }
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
            Type::Vec2 | Type::Vec3 => return out.extend(&slots[..types.width(ty)]),
            Type::String => self.string(slots[0]),
            Type::Name(kind) => self.name(program.name(kind, slots[0])),
            Type::Component(_) if let Some(name) = program.named_owner(slots[0]) => self.name(name),
            Type::Function(..) => self.name(&program.module().functions[slots[0] as usize].name),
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

    /// The program may hold a text many times over, and reading cannot tell which was meant, so they all count as one.
    fn string(&mut self, string: u64) -> u64 {
        let fixed = self.heap.fixed_strings().contains(&string).then(|| self.heap.string(string));
        let string = fixed.and_then(|text| self.landmarks.string(self.heap, text)).unwrap_or(string);
        self.strings.number(string as usize, string)
    }

    fn object(&mut self, layout: TypeId, reference: u64) -> u64 {
        let is_map = matches!(self.program.types()[layout], Type::Map(..));
        self.objects.number((reference as usize) << 1 | usize::from(is_map), (layout, reference))
    }

    /// A waiting script.
    pub fn fiber(&mut self, fiber: &Fiber) -> Slots {
        let program = self.program;
        let mut out = Slots::with_capacity(fiber.0.len());
        for (site, slots) in fiber.sites(program) {
            let id = fiber.0[out.len()] as usize;
            out.push(self.sites.number(id, id) - 1);
            let locals: smallvec::SmallVec<[_; 8]> = site.locals(program, slots).collect();
            locals.iter().rev().for_each(|(local, slots)| self.value(local.ty, slots, &mut out));
        }
        out
    }

    fn contents(&mut self, ty: TypeId, reference: u64) -> Object {
        let heap = self.heap;
        let types = self.program.types();
        let landmarks = self.landmarks;
        let mut slots = Slots::new();
        heap.contents(types, ty, reference, |ty, part| self.value(ty, part, &mut slots));
        // An element or an entry without slots takes one, so that the slots tell the length.
        match types[ty] {
            Type::List(_) if slots.is_empty() => slots.resize(heap.slots(reference).len(), 0),
            Type::Map(..) if slots.is_empty() => slots.resize(heap.map(reference).len(), 0),
            _ => {}
        }
        let is_frozen = heap.is_frozen(types, ty, reference);
        let origin = is_frozen.then(|| landmarks.origin(matches!(types[ty], Type::Map(..)), reference)).flatten();
        let origin = origin.map(|it| Origin { root: self.name(&landmarks.roots[it.root as usize]) as u32, ..it });
        Object { ty, is_frozen, origin, slots }
    }

    /// The image, and the functions in which its scripts wait.
    pub fn finish(mut self) -> (Image, Vec<FunctionId>) {
        let program = self.program;
        let heap = self.heap;
        let mut objects = Vec::new();
        while let Some(&(ty, reference)) = self.objects.met.get(objects.len()) {
            objects.push(self.contents(ty, reference));
        }
        let sites = self.sites.met.iter().map(|&site| &program.sites[site]);
        let places = sites.clone().map(|site| SavedSite {
            function: program.module().functions[site.function.index()].name.clone(),
            site: site.ordinal,
            params: program.module().functions[site.function.index()].params.len() as u32,
            locals: site.declarations(program).into_iter().map(|(name, ty)| (name.into(), ty)).collect(),
        });
        let strings = self.strings.met.iter().map(|it| (heap.string(*it).into(), heap.fixed_strings().contains(it)));
        let image = Image {
            types: TypeTable::new(program.types()).without_defaults(),
            names: self.names.into_iter().map(String::from).collect(),
            strings: strings.collect(),
            objects,
            places: places.collect(),
            variables: self.variables,
        };
        (image, sites.map(|site| site.function).collect::<IndexSet<_>>().into_iter().collect())
    }
}
