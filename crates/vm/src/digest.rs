//! The hash of a state. It follows names and contents, and numbers objects by first visit, so it does not depend on
//! addresses, on garbage or on how the scripts were lowered.

use std::collections::VecDeque;

use hashbrown::HashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::arithmetic::canonical_bits;
use crate::{Fiber, Heap, Memory, Program, Type, TypeId};

/// Hashes the values that it is shown, in that order.
pub struct Digest<'a> {
    program: &'a Program,
    heap: &'a Heap,
    hasher: Xxh3,
    /// The number of each map (`true`) or other object that has been met.
    numbers: HashMap<(bool, u64), u64>,
    /// Those whose contents have not been hashed yet.
    pending: VecDeque<(TypeId, u64)>,
    /// Each string's own hash, since one long string can stand in many places.
    strings: HashMap<u64, u64>,
}

impl<'a> Digest<'a> {
    /// Starts with the variables, in the order of their names. Constants are part of the program.
    pub fn new(program: &'a Program, memory: &'a Memory) -> Self {
        let (numbers, pending, strings) = Default::default();
        let mut digest = Self { program, heap: &memory.heap, hasher: Xxh3::new(), numbers, pending, strings };
        let mut variables: Vec<_> = program.globals(memory).filter(|(global, _)| !global.constant).collect();
        variables.sort_by_key(|(global, _)| &global.name);
        for (global, slots) in variables {
            digest.text(&global.name);
            digest.value(global.ty, slots);
        }
        digest
    }

    /// Adds a number.
    pub fn number(&mut self, number: u64) {
        self.hasher.update(&number.to_le_bytes());
    }

    /// Adds a name.
    pub fn text(&mut self, text: &str) {
        self.number(xxh3_64(text.as_bytes()));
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
            Type::Function(..) => self.text(&program.module().functions[slots[0] as usize].name),
            &Type::Optional(payload) => {
                self.number(slots[types.width(payload)]);
                if slots[types.width(payload)] != 0 {
                    self.value(payload, slots);
                }
            }
            Type::List(_) | Type::Struct(_) | Type::Map(..) => self.reference(ty, slots[0]),
            Type::Enum(id) => {
                let (name, payload) = &types.enums[id.index()].variants[(slots[0] >> 32) as usize];
                self.text(name);
                if *payload != TypeId::UNIT {
                    self.reference(ty, slots[0]);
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

    /// Adds a waiting script.
    pub fn fiber(&mut self, fiber: &Fiber) {
        for call in fiber.calls(self.program) {
            self.text(&self.program.module().functions[call.function.index()].name);
            self.number(call.site.into());
            for (name, ty, slots) in call.locals {
                self.text(name);
                self.value(ty, slots);
            }
        }
    }

    /// The hash.
    pub fn finish(mut self) -> u64 {
        let (heap, types) = (self.heap, self.program.types());
        while let Some((ty, reference)) = self.pending.pop_front() {
            let mut count = 0;
            heap.contents(types, ty, reference, |ty, slots| {
                self.value(ty, slots);
                count += 1;
            });
            self.number(count);
        }
        self.hasher.digest()
    }
}
