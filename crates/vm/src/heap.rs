//! Where strings, lists, structs and maps live. A reference is a position in one of three pools, and 0 is never used.
//!
//! Memory is counted in fixed logical sizes, so a limit strikes at the same place on every platform.

mod collect;
mod map;
mod walk;
mod watch;

use hashbrown::DefaultHashBuilder;

pub(crate) use collect::Pointers;
pub use collect::Tracer;
pub(crate) use map::{Map, Search};
pub(crate) use walk::references;

use self::watch::{Disturbed, Flag};
use crate::{Fault, TypeId};

/// The logical bytes of a slot, and of what every object has besides its slots.
const SLOT: usize = 8;
const HEADER: usize = 32;
/// The most logical bytes in one value, whatever the host allows in all.
const LARGEST: usize = 1 << 30;
/// The fewest logical bytes between collections, since collecting a small heap often is not worth the time.
const LEAST_INTERVAL: usize = 1 << 20;

/// Whether an object or a map has been changed, and whether it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Open,
    /// The object is as the host's data gave it, until a change makes it [`Open`](Self::Open). No script can tell.
    Untouched,
    Frozen,
    /// The object was made while the heap was [sealed](Heap::set_sealed), so nothing older refers to it.
    Scratch,
}

impl Access {
    /// Notes a change, or refuses it. `new` is the access of the objects that are made now.
    #[inline]
    pub(crate) fn change(&mut self, new: Self) -> Result<(), Fault> {
        if *self != new {
            std::hint::cold_path();
            if *self == Self::Frozen {
                return Err(Fault::frozen());
            } else if new == Self::Scratch {
                return Err(Fault::sealed());
            }
            *self = Self::Open;
        }
        Ok(())
    }
}

/// A list, a struct, an enum's payload or a closure's captures.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) slots: Vec<u64>,
    /// The list's or the struct's type, or the tuple of the payload or the captures.
    pub(crate) layout: TypeId,
    pub(crate) access: Access,
    /// Whether the host is to be told of the next change.
    is_watched: Flag,
}

impl Default for Object {
    fn default() -> Self {
        Self { slots: Vec::new(), layout: TypeId::UNIT, access: Access::Open, is_watched: Flag::default() }
    }
}

#[derive(Clone, Debug, Default)]
struct Text {
    text: String,
    /// The string's hash as a map's key, or 0 until it has been one.
    hash: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool<T> {
    pub(crate) items: Vec<T>,
    free: Vec<u32>,
    /// The last of the items that belong to the program, and are neither freed nor counted.
    fixed: usize,
}

impl<T: Default> Pool<T> {
    /// A pool whose first items are these, for good.
    fn new(items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<_> = [T::default()].into_iter().chain(items).collect();
        Self { fixed: items.len() - 1, items, free: Vec::new() }
    }

    /// Keeps every item that is in use for good.
    fn fix(&mut self) {
        self.free.sort_unstable();
        while self.free.pop_if(|&mut last| last as usize == self.items.len() - 1).is_some() {
            self.items.pop();
        }
        self.fixed = self.items.len() - 1;
        self.free = Vec::new();
    }

    /// An empty item, which may still have the buffer of an earlier one.
    #[inline]
    fn take(&mut self) -> (u64, &mut T) {
        let at = self.free.pop().unwrap_or_else(|| {
            self.items.push(T::default());
            self.items.len() as u32 - 1
        });
        (at.into(), &mut self.items[at as usize])
    }
}

/// How much more may be allocated, and when to collect.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    /// Logical bytes that the running script may still allocate.
    pub(crate) allowance: usize,
    /// Logical bytes that survived the last collection.
    survivors: usize,
    /// Logical bytes allocated since the last collection.
    fresh: usize,
    /// The value of `fresh` at which a collection is due.
    interval: usize,
}

impl Meter {
    const NEW: Self = Self { allowance: usize::MAX, survivors: 0, fresh: 0, interval: LEAST_INTERVAL };

    /// Faults unless `bytes` more would be allowed in a value that has `held` already.
    #[inline]
    fn check(&self, held: usize, bytes: usize) -> Result<(), Fault> {
        if bytes > self.allowance || held + bytes > LARGEST {
            return Err(Fault::out_of_memory());
        }
        Ok(())
    }

    /// Pays for memory outside the heap.
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.check(0, bytes).map(|()| self.allowance -= bytes)
    }

    #[inline]
    fn charge(&mut self, held: usize, bytes: usize) -> Result<(), Fault> {
        self.check(held, bytes)?;
        self.allowance -= bytes;
        self.fresh += bytes;
        Ok(())
    }
}

/// All of the data that scripts refer to.
#[derive(Clone, Debug)]
pub struct Heap {
    pub(crate) objects: Pool<Object>,
    strings: Pool<Text>,
    maps: Pool<Map>,
    pub(crate) meter: Meter,
    /// The access of the objects that are made now.
    pub(crate) new_access: Access,
    /// The objects that were watched, and have been changed since the host last asked.
    disturbed: Disturbed,
    /// Hashes map keys. It is seeded from addresses, so keys that collide are hard to choose, except in a browser.
    /// Nothing is ever listed in hash order.
    hasher: DefaultHashBuilder,
}

impl Heap {
    /// A heap in which the reference to `literals[i]` is `i + 1`.
    pub fn new(literals: &[String]) -> Self {
        Self {
            objects: Pool::new([]),
            strings: Pool::new(literals.iter().map(|text| Text { text: text.clone(), hash: 0 })),
            maps: Pool::new([]),
            meter: Meter::NEW,
            new_access: Access::Open,
            disturbed: Disturbed::default(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Makes the heap's contents a part of the program, like the literals. None may change or refer to later data.
    pub fn fix(&mut self) {
        self.objects.fix();
        self.strings.fix();
        self.maps.fix();
        self.meter = Meter::NEW;
    }

    /// While the heap is sealed, only what has been made under a seal can be changed.
    pub fn set_sealed(&mut self, is_sealed: bool) {
        self.new_access = if is_sealed { Access::Scratch } else { Access::Open };
    }

    /// The strings that are part of the program.
    pub(crate) fn fixed_strings(&self) -> std::ops::RangeInclusive<u64> {
        0..=self.strings.fixed as u64
    }

    /// The logical bytes that may still be allocated.
    #[inline]
    pub fn allowance(&mut self) -> &mut usize {
        &mut self.meter.allowance
    }

    /// Takes bytes that lie outside the heap from the allowance.
    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.meter.spend(bytes)
    }

    /// Keeps scripts from collecting until the host does, so that it may hold values that it does not trace.
    pub fn postpone_collection(&mut self) {
        self.meter.interval = usize::MAX;
    }

    /// Roughly the real bytes that a clone of the heap takes.
    pub fn footprint(&self) -> usize {
        let pools = size_of_val(&self.objects.items[..]) + size_of_val(&self.strings.items[..]);
        pools + size_of_val(&self.maps.items[..]) + self.size()
    }

    /// Logical bytes in use. Right after a collection that is what is reachable; later it is an upper bound.
    pub fn size(&self) -> usize {
        self.meter.survivors + self.meter.fresh
    }

    /// Whether enough has been allocated to make a collection worth its time.
    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.meter.fresh >= self.meter.interval
    }

    /// Faults unless `count` things of `bytes` each could be allocated. It charges nothing.
    pub fn check_room(&self, count: u64, bytes: usize) -> Result<(), Fault> {
        self.meter.check(0, count.saturating_mul(bytes as u64).min(LARGEST as u64 + 1) as usize)
    }

    /// The text that `string` refers to.
    #[inline]
    pub fn string(&self, string: u64) -> &str {
        &self.strings.items[string as usize].text
    }

    /// A new string.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Result<u64, Fault> {
        self.meter.charge(0, HEADER + text.len())?;
        let (reference, string) = self.strings.take();
        string.text.push_str(text);
        Ok(reference)
    }

    /// A new string whose first bytes are a copy of an older one. Text that is built with `+=` is copied at each step, and
    /// each copy is garbage at once. So those bytes count a quarter against the allowance, while the text is short.
    #[inline]
    pub(crate) fn new_longer_string(&mut self, text: &str, copied: usize) -> Result<u64, Fault> {
        let string = self.new_string(text)?;
        self.meter.allowance += if copied <= 1 << 16 { copied / 4 * 3 } else { 0 };
        Ok(string)
    }

    #[inline]
    pub(crate) fn object(&self, object: u64) -> &Object {
        // The cast drops an enum's tag.
        &self.objects.items[object as u32 as usize]
    }

    /// The slots of a list, a struct or a payload.
    #[inline]
    pub fn slots(&self, object: u64) -> &[u64] {
        &self.object(object).slots
    }

    /// The slots of a list or a struct, to be changed in place.
    #[inline]
    pub fn slots_mut(&mut self, object: u64) -> Result<&mut [u64], Fault> {
        self.grow(object, 0).map(Vec::as_mut_slice)
    }

    /// The slots of a list, after paying for `more` that the caller will add.
    #[inline]
    pub(crate) fn grow(&mut self, list: u64, more: usize) -> Result<&mut Vec<u64>, Fault> {
        let object = &mut self.objects.items[list as u32 as usize];
        object.access.change(self.new_access)?;
        if object.is_watched.get() {
            std::hint::cold_path();
            object.is_watched = Flag::default();
            self.disturbed.push(list);
        }
        if more > 0 {
            self.meter.charge(object.slots.len() * SLOT, more * SLOT)?;
        }
        Ok(&mut object.slots)
    }

    /// A new list, struct or payload.
    #[inline]
    pub fn new_object(&mut self, layout: TypeId, slots: &[u64]) -> Result<u64, Fault> {
        self.meter.charge(0, HEADER + slots.len() * SLOT)?;
        let (reference, object) = self.objects.take();
        (object.layout, object.access, object.is_watched) = (layout, self.new_access, Flag::default());
        object.slots.reserve(slots.len());
        // One by one, for the reason that `copy_slots` gives.
        for &slot in slots {
            object.slots.push(slot);
        }
        Ok(reference)
    }
}
