//! Maps. Entries lie in insertion order, and a hash table of positions finds them.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{HEADER, Heap, SLOT};
use crate::arithmetic::canonical_bits;
use crate::{Fault, Type, TypeId, Types};

const MAP_HEADER: usize = 4 * HEADER;
/// In place of a hash, this marks an entry that was removed. No hash has its lowest bit set.
const REMOVED: u64 = 1;
/// A small map may have this many removed entries more than live ones.
const TOLERATED_GAPS: usize = 8;

/// The numbers and strings of a key.
type Parts<'a> = SmallVec<[(u64, &'a str); 4]>;

/// How keys are compared.
#[derive(Clone, Copy, Debug)]
enum Keys {
    Bits,
    Text,
    /// By their [`Parts`].
    Parts,
}

#[derive(Clone, Debug)]
pub(crate) struct Map {
    /// For each entry its hash, its key and its value.
    slots: Vec<u64>,
    /// Where in `slots` each entry starts.
    index: HashTable<u32>,
    /// The map's own type.
    pub(super) layout: TypeId,
    key: TypeId,
    keys: Keys,
    key_width: usize,
    stride: usize,
    frozen: bool,
}

impl Default for Map {
    fn default() -> Self {
        let (layout, key, index) = (TypeId::UNIT, TypeId::UNIT, HashTable::new());
        Self { slots: Vec::new(), index, layout, key, keys: Keys::Bits, key_width: 0, stride: 1, frozen: false }
    }
}

/// The outcome of looking for a key.
pub(crate) struct Search {
    hash: u64,
    entry: Option<usize>,
    /// How many bytes of key were read, to charge for.
    pub(crate) work: usize,
}

impl Map {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    pub(super) fn size(&self) -> usize {
        MAP_HEADER + self.len() * self.entry_size()
    }

    fn entry_size(&self) -> usize {
        (self.stride + 1) * SLOT
    }

    /// Keys and values, oldest first.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&[u64], &[u64])> {
        let entries = self.slots.chunks_exact(self.stride).filter(|entry| entry[0] != REMOVED);
        entries.map(|entry| entry[1..].split_at(self.key_width))
    }

    /// The value that `search` found.
    #[inline]
    pub(crate) fn found(&self, search: &Search) -> Option<&[u64]> {
        search.entry.map(|at| &self.slots[at + 1 + self.key_width..at + self.stride])
    }

    #[inline]
    fn key_at(&self, at: u32) -> &[u64] {
        &self.slots[at as usize + 1..][..self.key_width]
    }

    #[inline(always)]
    fn find(&self, hash: u64, work: usize, is_key: impl Fn(u32) -> bool) -> Search {
        let hash = hash & !REMOVED;
        Search { hash, entry: self.index.find(hash, |&at| is_key(at)).map(|&at| at as usize), work }
    }

    #[inline]
    fn index_entry(&mut self, at: usize) {
        self.index.insert_unique(self.slots[at], at as u32, |&other| self.slots[other as usize]);
    }

    pub(crate) fn remove(&mut self, search: &Search) {
        let Some(at) = search.entry else { return };
        if let Ok(entry) = self.index.find_entry(search.hash, |&other| other as usize == at) {
            entry.remove();
        }
        self.slots[at] = REMOVED;
        // Closing the gaps once they are half of the map keeps both removing and listing linear.
        if self.slots.len() > (2 * self.len() + TOLERATED_GAPS) * self.stride {
            self.close_gaps();
        }
    }

    fn close_gaps(&mut self) {
        let mut end = 0;
        for at in (0..self.slots.len()).step_by(self.stride) {
            if self.slots[at] != REMOVED {
                self.slots.copy_within(at..at + self.stride, end);
                end += self.stride;
            }
        }
        self.slots.truncate(end);
        self.slots.shrink_to(4 * end + TOLERATED_GAPS * self.stride);
        let room = 2 * self.len() + TOLERATED_GAPS;
        self.index.clear();
        self.index.shrink_to(room, |_| unreachable!("the table is empty"));
        (0..end).step_by(self.stride).for_each(|at| self.index_entry(at));
    }

    pub(crate) fn clear(&mut self) {
        (self.slots, self.index) = (Vec::new(), HashTable::new());
    }
}

impl Heap {
    /// A new, empty map.
    pub(crate) fn new_map(&mut self, types: &Types, layout: TypeId) -> Result<u64, Fault> {
        let Type::Map(key, value) = types[layout] else { unreachable!("verified to be a map") };
        self.meter.charge(0, MAP_HEADER)?;
        let keys = match key {
            TypeId::STRING => Keys::Text,
            _ if types.is_plain(key) => Keys::Bits,
            _ => Keys::Parts,
        };
        let (key_width, stride) = (types.width(key), 1 + types.width(key) + types.width(value));
        let (reference, map) = self.maps.take();
        *map = Map { layout, key, keys, key_width, stride, ..Map::default() };
        Ok(reference)
    }

    /// A map with the same entries, which is not frozen.
    pub(crate) fn copy_map(&mut self, map: u64) -> Result<u64, Fault> {
        self.meter.charge(0, self.map(map).size())?;
        let copy = Map { frozen: false, ..self.map(map).clone() };
        let (reference, place) = self.maps.take();
        *place = copy;
        Ok(reference)
    }

    #[inline]
    pub(crate) fn map(&self, map: u64) -> &Map {
        &self.maps.items[map as usize]
    }

    #[inline]
    pub(crate) fn map_mut(&mut self, map: u64) -> Result<&mut Map, Fault> {
        let map = &mut self.maps.items[map as usize];
        if map.frozen { Err(Fault::frozen()) } else { Ok(map) }
    }

    /// Looks for the key at the start of `key`.
    #[inline(always)]
    pub(crate) fn search(&self, types: &Types, map: u64, key: &[u64]) -> Search {
        let map = self.map(map);
        match (map.keys, &key[..map.key_width]) {
            (Keys::Bits, &[bits]) => map.find(self.hasher.hash_one(bits), 0, |at| map.slots[at as usize + 1] == bits),
            (Keys::Text, &[string]) => {
                let text = self.string(string);
                let is_key = |other| other == string || self.string(other) == text;
                let mut hasher = self.hasher.build_hasher();
                hasher.write(text.as_bytes());
                map.find(hasher.finish(), text.len(), |at| is_key(map.slots[at as usize + 1]))
            }
            (_, key) => {
                // Taken apart, so that the quick cases keep their results in registers.
                let Search { hash, entry, work } = self.search_compound(types, map, key);
                Search { hash, entry, work }
            }
        }
    }

    fn search_compound(&self, types: &Types, map: &Map, key: &[u64]) -> Search {
        if let Keys::Bits = map.keys {
            let mut hasher = self.hasher.build_hasher();
            key.iter().for_each(|&slot| hasher.write_u64(slot));
            return map.find(hasher.finish(), 0, |at| map.key_at(at).iter().eq(key));
        }
        let flatten = |key: &[u64]| {
            let mut parts = Parts::new();
            self.flatten(types, map.key, key, &mut parts);
            parts
        };
        let parts = flatten(key);
        let work = parts.iter().map(|(_, text)| 8 * SLOT + text.len()).sum();
        let hash = self.hasher.hash_one(&parts) & !REMOVED;
        map.find(hash, work, |at| map.slots[at as usize] == hash && flatten(map.key_at(at)) == parts)
    }

    /// Lists a key's numbers and strings, so that equal keys give equal lists. As a key, NaN equals itself.
    fn flatten<'a>(&'a self, types: &Types, ty: TypeId, key: &[u64], parts: &mut Parts<'a>) {
        match (&types[ty], types.members(ty)) {
            (Type::String, _) => parts.push((0, self.string(key[0]))),
            (Type::Float, _) => parts.push((canonical_bits(f64::from_bits(key[0]) + 0.0), "")),
            (&Type::Optional(payload), _) => {
                parts.push((key[types.width(payload)], ""));
                self.flatten(types, payload, key, parts);
            }
            (Type::Enum(id), _) => {
                let tag = key[0] >> 32;
                parts.push((tag, ""));
                // Under `none` the slot is zero, which has the first tag and no payload.
                if key[0] as u32 != 0 {
                    self.flatten(types, types.enums[id.index()].variants[tag as usize].1, self.slots(key[0]), parts);
                }
            }
            (_, Some(members)) => {
                for (member, at) in types.side_by_side(members.iter().copied()) {
                    self.flatten(types, member, &key[at], parts);
                }
            }
            (_, None) => parts.push((key[0], "")),
        }
    }

    /// Sets the value of the key that was searched for. A new key goes last.
    #[inline]
    pub(crate) fn insert(&mut self, map: u64, search: &Search, key: &[u64], value: &[u64]) -> Result<(), Fault> {
        self.map_mut(map)?;
        let map = &mut self.maps.items[map as usize];
        if let Some(at) = search.entry {
            crate::copy_slots(&mut map.slots[at + 1 + map.key_width..at + map.stride], value);
            return Ok(());
        }
        self.meter.charge(map.size(), map.entry_size())?;
        let at = map.slots.len();
        map.slots.push(search.hash);
        key[..map.key_width].iter().chain(value).for_each(|&slot| map.slots.push(slot));
        map.index_entry(at);
        Ok(())
    }

    pub(crate) fn map_frozen(&mut self, map: u64) -> &mut bool {
        &mut self.maps.items[map as usize].frozen
    }
}
