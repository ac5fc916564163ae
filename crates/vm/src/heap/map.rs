//! Maps. Entries lie in insertion order, and a hash table of positions finds them.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Access, HEADER, Heap, SLOT};
use crate::arithmetic::canonical_bits;
use crate::{BYTES_PER_FUEL, Fault, Fuel, Type, TypeId, Types};

const MAP_HEADER: usize = 4 * HEADER;
/// The fuel that looking for a key costs, besides reading its text.
const SEARCH_FUEL: usize = 8;
/// Stands in place of the hash of an entry that was removed. No hash has its lowest bit set.
const REMOVED: u64 = 1;
/// How many more removed entries than live ones a map may have.
const TOLERATED_GAPS: usize = 8;

/// The numbers and strings of a key.
type Parts<'a> = SmallVec<[(u64, &'a str); 4]>;

/// What is done with a map's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryOp {
    /// Gives the value. A missing key costs nothing, since the native that words the fault looks for it again.
    Index,
    /// Gives the value, if there is one.
    Get,
    /// Gives something if the map has the key.
    Contains,
    /// Sets the value.
    Set,
    /// Removes the entry, and gives the value that it had.
    Remove,
}

/// How keys are compared.
#[derive(Clone, Copy, Debug)]
enum Keys {
    Bits,
    Text,
    /// Keys are compared by their [`Parts`].
    Parts,
    /// Keys are compared by their [`Parts`], and have structs in them, of which the map keeps frozen copies.
    Records,
}

#[derive(Clone, Debug)]
pub(crate) struct Map {
    /// For each entry its hash, its key and its value.
    slots: Vec<u64>,
    /// Where in `slots` each key starts.
    index: HashTable<NonZeroU32>,
    /// The map's own type.
    pub(super) layout: TypeId,
    key: TypeId,
    keys: Keys,
    key_width: usize,
    stride: usize,
    pub(crate) access: Access,
}

impl Default for Map {
    fn default() -> Self {
        let layout = TypeId::UNIT;
        let key = TypeId::UNIT;
        let index = HashTable::new();
        Self { slots: Vec::new(), index, layout, key, keys: Keys::Bits, key_width: 0, stride: 1, access: Access::Open }
    }
}

/// The outcome of looking for a key. It fits in two registers.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    hash: u64,
    /// Where the entry's key starts in the map's slots, which is after its hash and so never at 0.
    key: Option<NonZeroU32>,
    fuel: u32,
}

impl Search {
    #[inline]
    pub(crate) fn is_found(self) -> bool {
        self.key.is_some()
    }

    /// The fuel that the search cost.
    #[inline]
    pub(crate) fn fuel(self) -> usize {
        self.fuel as usize
    }

    #[inline]
    fn key(self) -> Option<usize> {
        self.key.map(|at| at.get() as usize)
    }
}

impl Map {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    pub(super) fn size(&self) -> usize {
        MAP_HEADER + self.len() * self.entry_size()
    }

    /// Roughly the real bytes that the entries take.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.slots[..]) + self.index.allocation_size()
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
        search.key().map(|at| &self.slots[at + self.key_width..at - 1 + self.stride])
    }

    /// Looks among the entries with this hash, after `bytes` of key were read. `is_key` is told where a key starts.
    #[inline(always)]
    fn find(&self, hash: u64, bytes: usize, is_key: impl Fn(usize) -> bool) -> Search {
        let hash = hash & !REMOVED;
        let fuel = u32::try_from(SEARCH_FUEL + bytes / BYTES_PER_FUEL).unwrap_or(u32::MAX);
        Search { hash, key: self.index.find(hash, |at| is_key(at.get() as usize)).copied(), fuel }
    }

    /// Adds the entry that starts at `at` to the index.
    #[inline]
    fn index_entry(&mut self, at: usize) {
        let key = NonZeroU32::MIN.saturating_add(at as u32);
        self.index.insert_unique(self.slots[at], key, |other| self.slots[other.get() as usize - 1]);
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, search: &Search) {
        if let Some(key) = search.key {
            self.remove_entry(search.hash, key);
        }
    }

    fn remove_entry(&mut self, hash: u64, key: NonZeroU32) {
        if let Ok(entry) = self.index.find_entry(hash, |&other| other == key) {
            entry.remove();
        }
        self.slots[key.get() as usize - 1] = REMOVED;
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
        self.slots = Vec::new();
        self.index = HashTable::new();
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
            _ if types.is_immutable(key) => Keys::Parts,
            _ => Keys::Records,
        };
        let key_width = types.width(key);
        let stride = 1 + types.width(key) + types.width(value);
        Ok(self.maps.add(Map { layout, key, keys, key_width, stride, access: self.new_access, ..Map::default() }))
    }

    /// A new map of these keys and values, which lie side by side.
    pub fn map_of(&mut self, types: &Types, layout: TypeId, slots: &[u64]) -> Result<u64, Fault> {
        let map = self.new_map(types, layout)?;
        let Map { key_width, stride, .. } = *self.map(map);
        for (key, value) in slots.chunks_exact((stride - 1).max(1)).map(|entry| entry[..stride - 1].split_at(key_width))
        {
            self.store(types, map, key, value)?;
        }
        Ok(map)
    }

    /// The slots of each key of a map and of its value, in order.
    pub fn entries(&self, map: u64) -> impl Iterator<Item = (&[u64], &[u64])> {
        self.map(map).entries()
    }

    /// The slots of a key's value.
    pub fn look_up(&self, types: &Types, map: u64, key: &[u64]) -> Option<&[u64]> {
        self.map(map).found(&self.search(types, map, key))
    }

    /// Sets the value of a key in a map.
    pub fn store(&mut self, types: &Types, map: u64, key: &[u64], value: &[u64]) -> Result<(), Fault> {
        self.insert_any(types, map, &self.search(types, map, key), key, value)
    }

    /// [Inserts](Self::insert) a key of any type. A struct could be changed later, so a new one is copied.
    #[inline(always)]
    pub(crate) fn insert_any(
        &mut self,
        types: &Types,
        map: u64,
        search: &Search,
        key: &[u64],
        value: &[u64],
    ) -> Result<(), Fault> {
        let Map { keys: Keys::Records, key: ty, key_width, .. } = *self.map(map) else {
            return self.insert(map, search, key, value);
        };
        let mut key = key[..key_width].to_vec();
        if !search.is_found() {
            self.copy_frozen(types, ty, &mut key)?;
        }
        self.insert(map, search, &key, value)
    }

    /// Replaces each object in a key by a frozen copy, unless it is frozen already.
    fn copy_frozen(&mut self, types: &Types, ty: TypeId, key: &mut [u64]) -> Result<(), Fault> {
        let each = |this: &mut Self, members: Vec<TypeId>, slots: &mut [u64]| {
            types.side_by_side(members).try_for_each(|(member, at)| this.copy_frozen(types, member, &mut slots[at]))
        };
        let members = |ty| types.members(ty).unwrap_or_default().to_vec();
        let parts = match types[ty] {
            Type::Optional(payload) => return self.copy_frozen(types, payload, key),
            Type::Struct(_) | Type::Enum(_) if key[0] as u32 == 0 || self.is_frozen(types, ty, key[0]) => {
                return Ok(());
            }
            Type::Struct(id) => types.structs[id.index()].fields.iter().map(|field| field.ty).collect(),
            Type::Enum(id) => members(types.variant(id, key[0]).1),
            _ => return each(self, members(ty), key),
        };
        let (mut slots, layout) = (self.slots(key[0]).to_vec(), self.layout(key[0]));
        each(self, parts, &mut slots)?;
        let copy = self.new_object(layout, &slots)?;
        self.set_access(types, layout, copy, Access::Frozen);
        key[0] = key[0] >> 32 << 32 | copy;
        Ok(())
    }

    /// A copy of a map, with the same entries. It is not frozen.
    pub(crate) fn copy_map(&mut self, map: u64) -> Result<u64, Fault> {
        self.meter.charge(0, self.map(map).size())?;
        let copy = Map { access: self.new_access, ..self.map(map).clone() };
        Ok(self.maps.add(copy))
    }

    #[inline]
    pub(crate) fn map(&self, map: u64) -> &Map {
        &self.maps.items[map as usize]
    }

    #[inline]
    pub(crate) fn map_mut(&mut self, map: u64) -> Result<&mut Map, Fault> {
        let map = &mut self.maps.items[map as usize];
        map.access.change(self.new_access).map(|()| map)
    }

    /// Looks for the key at the start of `key`.
    #[inline]
    pub(crate) fn search(&self, types: &Types, map: u64, key: &[u64]) -> Search {
        let map = self.map(map);
        match (map.keys, &key[..map.key_width]) {
            (Keys::Bits, &[bits]) => self.search_bits(map, bits),
            (Keys::Bits, &[first, second]) => self.search_pair(map, [first, second]),
            (Keys::Text, &[string]) => self.search_text(map, string, self.hash_text(string)),
            (_, key) => self.search_compound(types, map, key),
        }
    }

    /// Does something with an entry of a *narrow* map: its key is a string or at most two plain slots, and its value at
    /// most one slot. Nothing but the fuel has changed when this faults.
    #[inline(always)]
    pub(crate) fn entry(
        &mut self,
        op: EntryOp,
        map: u64,
        key: [u64; 2],
        value: u64,
        fuel: &mut Fuel,
    ) -> Result<Option<u64>, Fault> {
        let held = &self.maps.items[map as usize];
        let search = match (held.keys, held.key_width) {
            (Keys::Text, _) => {
                if self.strings.pool.items[key[0] as usize].hash == 0 {
                    self.strings.pool.items[key[0] as usize].hash = self.hash_text(key[0]);
                }
                self.search_text(held, key[0], self.strings.pool.items[key[0] as usize].hash)
            }
            (_, 1) => self.search_bits(held, key[0]),
            _ => self.search_pair(held, key),
        };
        // An entry ends with its value.
        let found = search.key().map(|at| held.slots[at + held.stride - 2]);
        if op != EntryOp::Index || found.is_some() {
            fuel.0 -= i64::from(search.fuel);
            if fuel.0 < 0 {
                return Err(Fault::out_of_fuel());
            }
        }
        match op {
            EntryOp::Set => self.insert(map, &search, &key, &[value])?,
            EntryOp::Remove => self.map_mut(map)?.remove(&search),
            _ => {}
        }
        Ok(found)
    }

    fn hash_text(&self, string: u64) -> u64 {
        self.hasher.hash_one(self.string(string))
    }

    #[inline(always)]
    fn search_bits(&self, map: &Map, bits: u64) -> Search {
        map.find(self.hasher.hash_one(bits), 0, |at| map.slots[at] == bits)
    }

    #[inline(always)]
    fn search_pair(&self, map: &Map, [first, second]: [u64; 2]) -> Search {
        map.find(self.hasher.hash_one((first, second)), 0, |at| map.slots[at..at + 2] == [first, second])
    }

    #[inline(always)]
    fn search_text(&self, map: &Map, string: u64, hash: u64) -> Search {
        let text = self.strings.bytes(string);
        map.find(hash, text.len(), |at| map.slots[at] == string || self.strings.bytes(map.slots[at]) == text)
    }

    fn search_compound(&self, types: &Types, map: &Map, key: &[u64]) -> Search {
        let key_at = |at: usize| &map.slots[at..][..map.key_width];
        if let Keys::Bits = map.keys {
            let mut hasher = self.hasher.build_hasher();
            for &slot in key {
                hasher.write_u64(slot);
            }
            return map.find(hasher.finish(), 0, |at| key_at(at).iter().eq(key));
        }
        let flatten = |key: &[u64]| {
            let mut parts = Parts::new();
            self.flatten(types, map.key, key, &mut parts);
            parts
        };
        let parts = flatten(key);
        let bytes = parts.iter().map(|(_, text)| 8 * SLOT + text.len()).sum();
        let hash = self.hasher.hash_one(&parts) & !REMOVED;
        map.find(hash, bytes, |at| map.slots[at - 1] == hash && flatten(key_at(at)) == parts)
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
            (Type::Struct(_), _) if key[0] == 0 => {}
            (Type::Struct(id), _) => {
                for (field, at) in types.fields(&types.structs[id.index()], false) {
                    self.flatten(types, field.ty, &self.slots(key[0])[at], parts);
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
    #[inline(always)]
    pub(crate) fn insert(&mut self, map: u64, search: &Search, key: &[u64], value: &[u64]) -> Result<(), Fault> {
        let found = self.map_mut(map)?;
        let Some(at) = search.key() else { return self.append_entry(map, search.hash, key, value) };
        crate::copy_slots(&mut found.slots[at + found.key_width..], value);
        Ok(())
    }

    fn append_entry(&mut self, map: u64, hash: u64, key: &[u64], value: &[u64]) -> Result<(), Fault> {
        let map = &mut self.maps.items[map as usize];
        self.meter.charge(map.size(), map.entry_size())?;
        let at = map.slots.len();
        map.slots.push(hash);
        key[..map.key_width].iter().chain(value).for_each(|&slot| map.slots.push(slot));
        map.index_entry(at);
        Ok(())
    }
}
