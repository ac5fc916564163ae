//! Names for the objects that are part of a program, which do not depend on where those lie.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Origin;
use crate::heap::references;
use crate::{Edits, Heap, Kind, Memory, Program, StateHasher, Type, TypeId};

/// An index of the [fixed](Heap::fix) objects and strings of a heap, by names that do not depend on addresses.
#[derive(Default)]
pub struct ConstantIndex {
    pub(super) roots: IndexSet<String>,
    /// The origin of each map (`true`) or other object. Its `root` is a position in `roots`.
    origins: HashMap<(bool, u32), Origin>,
    objects: HashMap<Origin, (TypeId, u64)>,
    /// The fixed strings, by the hash of their text.
    strings: HashMap<u64, u64>,
}

impl ConstantIndex {
    /// Indexes some `parts` of constants, the constants, and then the host's own values. An object belongs to the first that holds it.
    pub fn new<'a>(
        program: &'a Program,
        memory: &'a Memory,
        parts: Vec<(String, TypeId, &'a [u64])>,
        hosts: impl Iterator<Item = (String, TypeId, &'a [u64])>,
    ) -> Self {
        let heap = &memory.heap;
        let types = program.types();
        let strings = heap.fixed_strings().map(|string| (xxh3_64(heap.string(string).as_bytes()), string)).collect();
        let mut this = Self { strings, ..Self::default() };
        let constants = program.globals(memory).map(|(global, slots)| (global.name.clone(), global.ty, slots));
        let mut hasher = StateHasher::new(program, heap);
        let mut met = HashSet::new();
        for (name, ty, slots) in parts.into_iter().chain(constants).chain(hosts) {
            let root = this.roots.insert_full(name).0 as u32;
            let mut duplicate_index = HashMap::new();
            let mut pending = Vec::new();
            let is_object = matches!(types[ty], Type::List(_) | Type::Map(..) | Type::Struct(_));
            references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot, false)));
            // An object comes up twice: to put its parts above it, and again once those have their hashes.
            while let Some((ty, reference, has_parts_done)) = pending.pop() {
                let key = (matches!(types[ty], Type::Map(..)), reference as u32);
                if has_parts_done {
                    let content_hash = hasher.content_hash(ty, reference);
                    hasher.know_as(ty, reference, content_hash);
                    let content_hash = if is_object && pending.is_empty() { 0 } else { content_hash };
                    let duplicate_index = *duplicate_index.entry(content_hash).and_modify(|it| *it += 1).or_insert(0);
                    let origin = Origin { root, content_hash, duplicate_index };
                    this.origins.insert(key, origin);
                    this.objects.insert(origin, (if key.0 { ty } else { heap.layout(reference) }, key.1.into()));
                } else if ty != TypeId::STRING && met.insert(key) {
                    hasher.know_as(ty, reference, 0);
                    pending.push((ty, reference, true));
                    heap.contents(types, ty, reference, |ty, slots| {
                        references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot, false)))
                    });
                }
            }
        }
        this
    }

    pub(super) fn origin(&self, is_map: bool, reference: u64) -> Option<Origin> {
        self.origins.get(&(is_map, reference as u32)).copied()
    }

    /// The object of this layout that has this origin in the root that had this name. A part of a constant
    /// is named as in `CARDS[Strike]`.
    pub(super) fn object(&self, root: &str, origin: Origin, layout: TypeId, edits: &dyn Edits) -> Option<u64> {
        let renamed = || {
            let (constant, part) = root.split_at(root.find('[').unwrap_or(root.len()));
            let present = edits.find(&Kind::Variable.named(constant), &|name| self.roots.contains(name)).ok()?;
            self.roots.get_index_of(&(present.path + part))
        };
        let root = self.roots.get_index_of(root).or_else(renamed)? as u32;
        let &(found, reference) = self.objects.get(&Origin { root, ..origin })?;
        (found == layout).then_some(reference)
    }

    pub(super) fn string(&self, heap: &Heap, text: &str) -> Option<u64> {
        self.strings.get(&xxh3_64(text.as_bytes())).copied().filter(|&string| heap.string(string) == text)
    }
}
