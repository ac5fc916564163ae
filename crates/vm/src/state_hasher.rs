//! The hash of a state. It follows names and contents, and numbers objects by first visit, so it does not depend on
//! addresses, on garbage, on the order of declarations or on how the scripts were lowered.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::arithmetic::canonical_bits;
use crate::heap::references;
use crate::{CompactSort, Fiber, Field, FunctionId, Heap, Memory, Program, RecordType, StructId, Type, TypeId};

/// A record's own fields in the order of their names, each with its slots.
type Sorted<'a> = Rc<[(&'a Field, Range<usize>)]>;

/// The compiler's own locals that can be used after a wait. Which others it makes must not affect the hash.
const CURSORS: [&str; 3] = ["#list", "#cursor", "#end"];

/// Hashes a state from the values that are added to it, in that order.
pub struct StateHasher<'a> {
    program: &'a Program,
    heap: &'a Heap,
    hasher: Xxh3Default,
    /// The number of each map (`true`) or other object that has been met.
    numbers: HashMap<(bool, u64), u64>,
    /// The maps and objects whose contents have not been hashed yet.
    pending: VecDeque<(TypeId, u64)>,
    /// Each string's own hash, since one long string can stand in many places.
    strings: HashMap<u64, u64>,
    /// The hash of each variant's values. Those cannot change, so no script can tell which variants share them.
    payloads: HashMap<u64, u64>,
    structs: HashMap<StructId, Sorted<'a>>,
    /// Each part of the state with the hash up to its end, recorded if `Some`. Two trails show where states differ.
    pub trail: Option<Vec<(String, u64)>>,
}

impl<'a> StateHasher<'a> {
    /// A hasher to which nothing has been added.
    pub fn new(program: &'a Program, heap: &'a Heap) -> Self {
        Self {
            program,
            heap,
            hasher: Xxh3Default::new(),
            numbers: HashMap::new(),
            pending: VecDeque::new(),
            strings: HashMap::new(),
            payloads: HashMap::new(),
            structs: HashMap::new(),
            trail: None,
        }
    }

    /// Adds the variables, in the order of their names. Constants are part of the program.
    pub fn variables(&mut self, memory: &Memory) {
        let mut variables: Vec<_> = self.program.globals(memory).filter(|(global, _)| !global.constant).collect();
        variables.compact_sort_by_key(|(global, _)| &global.name);
        for (global, slots) in variables {
            self.text(&global.name);
            self.value(global.ty, slots);
            self.end(|| format!("the variable `{}`", global.name));
        }
    }

    /// Adds a number.
    pub fn number(&mut self, number: u64) {
        self.hasher.update(&number.to_le_bytes());
    }

    /// Adds a name.
    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Adds some bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(xxh3_64(bytes));
    }

    /// The order in which a record's fields are to be added.
    pub fn sorted(&self, record: &'a RecordType) -> Sorted<'a> {
        let mut fields: Vec<_> = self.program.types().fields(record, false).collect();
        fields.compact_sort_by_key(|(field, _)| &field.name);
        fields.into()
    }

    /// Whether two values have the same slots, or are strings with the same text.
    pub fn is_alike(&self, ty: TypeId, a: &[u64], b: &[u64]) -> bool {
        a == b || (ty == TypeId::STRING && self.heap.string(a[0]) == self.heap.string(b[0]))
    }

    /// Adds the value of type `ty` at the start of `slots`.
    pub fn value(&mut self, ty: TypeId, slots: &[u64]) {
        let (program, types) = (self.program, self.program.types());
        match &types[ty] {
            Type::Float => self.number(canonical_bits(f64::from_bits(slots[0]))),
            Type::String => {
                let hash =
                    *self.strings.entry(slots[0]).or_insert_with(|| xxh3_64(self.heap.string(slots[0]).as_bytes()));
                self.number(hash);
            }
            Type::Name(kind) => self.text(program.name(kind, slots[0])),
            Type::Component(_) if let Some(name) = program.named_owner(slots[0]) => self.text(name),
            Type::Function(..) => {
                self.text(&program.module().functions[FunctionId::of_value(slots[0]).index()].name);
                if slots[0] as u32 != 0 {
                    self.reference(ty, slots[0]);
                }
            }
            &Type::Optional(payload) => {
                self.number(slots[types.width(payload)]);
                if slots[types.width(payload)] != 0 {
                    self.value(payload, slots);
                }
            }
            Type::List(_) | Type::Struct(_) | Type::Map(..) => self.reference(ty, slots[0]),
            Type::Enum(id) => {
                let (name, payload) = types.variant(*id, slots[0]);
                self.text(name);
                if *payload != TypeId::UNIT {
                    let hash = self.payload(ty, slots[0]);
                    self.number(hash);
                }
            }
            _ => match types.members(ty) {
                Some(members) => {
                    types.side_by_side(members.iter().copied()).for_each(|(ty, at)| self.value(ty, &slots[at]))
                }
                None => self.number(slots[0]),
            },
        }
    }

    fn reference(&mut self, ty: TypeId, reference: u64) {
        let next = self.numbers.len() as u64;
        let number =
            *self.numbers.entry((matches!(self.program.types()[ty], Type::Map(..)), reference)).or_insert(next);
        if number == next {
            self.pending.push_back((ty, reference));
        }
        self.number(number);
    }

    /// The hash of a variant's values. Variants may be nested to any depth, so the inner ones are worked out first.
    fn payload(&mut self, ty: TypeId, variant: u64) -> u64 {
        let (heap, types) = (self.heap, self.program.types());
        let mut stack = SmallVec::<[_; 4]>::from_slice(&[(ty, variant, false)]);
        while let Some((ty, variant, has_parts_done)) = stack.pop() {
            if has_parts_done {
                let outer = std::mem::take(&mut self.hasher);
                heap.contents(types, ty, variant, |ty, slots| self.value(ty, slots));
                self.payloads.insert(variant, std::mem::replace(&mut self.hasher, outer).digest());
            } else if self.payloads.try_insert(variant, 0).is_ok() {
                stack.push((ty, variant, true));
                heap.contents(types, ty, variant, |ty, slots| {
                    references(types, ty, slots, &mut |ty, inner| {
                        stack.extend(matches!(types[ty], Type::Enum(_)).then_some((ty, inner, false)))
                    })
                });
            }
        }
        self.payloads[&variant]
    }

    /// Adds a waiting fiber.
    pub fn fiber(&mut self, fiber: &Fiber) {
        for mut call in fiber.calls(self.program) {
            self.text(&self.program.module().functions[call.function.index()].name);
            self.number(call.site.into());
            call.locals.retain(|(name, ..)| !name.starts_with('#') || CURSORS.contains(name));
            call.locals.compact_sort_by_key(|&(name, ..)| name);
            for (name, ty, slots) in call.locals {
                self.text(name);
                self.value(ty, slots);
            }
        }
    }

    fn contents(&mut self, ty: TypeId, reference: u64) {
        let heap = self.heap;
        let types = self.program.types();
        let mut count = 0;
        if let Type::Struct(id) = types[ty] {
            let fields = self.structs.get(&id).cloned().unwrap_or_else(|| self.sorted(&types.structs[id.index()]));
            for (field, at) in fields.iter() {
                self.value(field.ty, &heap.slots(reference)[at.clone()]);
            }
            self.structs.insert(id, fields);
        } else {
            heap.contents(types, ty, reference, |ty, slots| {
                self.value(ty, slots);
                count += 1;
            });
        }
        self.number(count << 1 | u64::from(heap.is_frozen(types, ty, reference)));
    }

    /// A hash of all that one object holds, in which the objects that it refers to count as what they are
    /// [known as](Self::know_as). The hasher forgets what else has been added.
    pub(crate) fn content_hash(&mut self, ty: TypeId, reference: u64) -> u64 {
        self.hasher.reset();
        self.value(ty, &[reference]);
        self.contents(ty, reference);
        self.hasher.digest()
    }

    /// Gives an object the number that references to it are hashed as.
    pub(crate) fn know_as(&mut self, ty: TypeId, reference: u64, number: u64) {
        self.numbers.insert((matches!(self.program.types()[ty], Type::Map(..)), reference), number);
    }

    /// Ends a part of the state, by adding all that it refers to.
    pub fn end(&mut self, name: impl FnOnce() -> String) {
        while let Some((ty, reference)) = self.pending.pop_front() {
            self.contents(ty, reference);
        }
        if let Some(trail) = &mut self.trail {
            trail.push((name(), self.hasher.digest()));
        }
    }

    /// Ends the state, and returns its hash.
    pub fn finish(&mut self) -> u64 {
        self.end(|| "the end of the state".into());
        self.hasher.digest()
    }
}
