//! Where strings, lists, structs and maps live. A reference is a position in one of three pools, and 0 is never used.
//!
//! Memory is counted in fixed logical sizes, so a limit strikes at the same place on every platform.

mod collect;
mod map;
mod objects;
mod pool;
mod strings;
mod walk;
mod watch;

use hashbrown::DefaultHashBuilder;

pub(crate) use collect::Pointers;
pub use collect::Tracer;
pub use map::EntryOp;
pub(crate) use map::{Map, Search};
pub(crate) use objects::Header;
pub use objects::{ROOMS, SLACK, first_size_class};
pub(crate) use walk::references;

use self::objects::Objects;
use self::pool::Pool;
use self::strings::Strings;
use self::watch::Disturbed;
use crate::{Fault, TypeId};

/// The logical bytes of a slot, and of what every object has besides its slots.
pub(crate) const SLOT: usize = 8;
pub(crate) const HEADER: usize = 32;
/// The most logical bytes in one value, whatever the host allows in all.
pub(crate) const LARGEST: usize = 1 << 30;
/// The fewest logical bytes between collections, since collecting a small heap often is not worth the time.
const LEAST_INTERVAL: usize = 1 << 20;

/// Whether an object or a map has been changed, and whether it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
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

/// How much more may be allocated, and when to collect.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    /// Logical bytes that the running script may still allocate.
    pub(crate) allowance: usize,
    /// Logical bytes that survived the last collection.
    survivors: usize,
    /// Logical bytes allocated since the last collection.
    pub(crate) fresh: usize,
    /// The value of `fresh` at which a collection is due.
    pub(crate) interval: usize,
    /// Whether a collection is always due.
    is_stressed: bool,
}

impl Meter {
    const NEW: Self =
        Self { allowance: usize::MAX, survivors: 0, fresh: 0, interval: LEAST_INTERVAL, is_stressed: false };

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
    pub(crate) objects: Objects,
    strings: Strings,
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
            objects: Objects::default(),
            strings: Strings::new(literals),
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
        0..=self.strings.pool.fixed as u64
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

    /// Has scripts collect wherever they can, which soon shows a value that is held and not traced.
    pub fn collect_always(&mut self) {
        (self.meter.is_stressed, self.meter.interval) = (true, 0);
    }

    /// Roughly the real bytes that a clone of the heap takes.
    pub fn footprint(&self) -> usize {
        let maps = self.maps.items.iter().map(|map| size_of::<Map>() + map.footprint());
        self.objects.footprint() + self.strings.footprint() + maps.sum::<usize>()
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
        self.strings.get(string)
    }

    /// Whether two strings have the same text, and the fuel that finding that out costs.
    #[inline]
    pub fn equal_strings(&self, a: u64, b: u64) -> (bool, usize) {
        let (a, b) = (self.strings.bytes(a), self.strings.bytes(b));
        (a == b, crate::compare::FUEL_PER_PART + a.len().min(b.len()) / crate::BYTES_PER_FUEL)
    }

    /// A new string.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Result<u64, Fault> {
        self.meter.charge(0, HEADER + text.len()).map(|()| self.strings.add(text))
    }

    /// A new string whose first bytes are a copy of an older one. Text that is built with `+=` is copied at each step, and
    /// each copy is garbage at once. So those bytes count a quarter against the allowance, while the text is short.
    #[inline]
    pub(crate) fn new_longer_string(&mut self, text: &str, copied: usize) -> Result<u64, Fault> {
        let string = self.new_string(text)?;
        self.meter.allowance += if copied <= 1 << 16 { copied / 4 * 3 } else { 0 };
        Ok(string)
    }

    /// The list's or the struct's type, or the tuple of a payload or of captures.
    #[inline]
    pub(crate) fn layout(&self, object: u64) -> TypeId {
        self.objects.header(object).layout
    }

    /// The slots of a list, a struct or a payload.
    #[inline]
    pub fn slots(&self, object: u64) -> &[u64] {
        self.objects.slots(object)
    }

    /// How many slots a list has.
    #[inline]
    pub(crate) fn len(&self, list: u64) -> usize {
        self.objects.header(list).len as usize
    }

    /// One slot of an object that is known to have it.
    #[inline]
    pub(crate) fn slot(&self, object: u64, at: usize) -> u64 {
        self.objects.arena[self.objects.header(object).start as usize + at]
    }

    /// Sets one slot of an object that is known to have it, after the [change](Self::change) has been allowed.
    #[inline]
    pub(crate) fn set_slot(&mut self, object: u64, at: usize, slot: u64) {
        let start = self.objects.header(object).start as usize;
        self.objects.arena[start + at] = slot;
    }

    /// Notes that a list or a struct is about to change, or refuses that.
    #[inline]
    pub(crate) fn change(&mut self, object: u64) -> Result<(), Fault> {
        let header = self.objects.header(object);
        if header.access != self.new_access || header.is_watched.get() { self.disturb(object) } else { Ok(()) }
    }

    #[cold]
    fn disturb(&mut self, object: u64) -> Result<(), Fault> {
        let header = self.objects.header_mut(object);
        header.access.change(self.new_access)?;
        if std::mem::take(&mut header.is_watched).get() {
            self.disturbed.push(object);
        }
        Ok(())
    }

    /// The slots of a list or a struct, to be changed in place.
    #[inline]
    pub fn slots_mut(&mut self, object: u64) -> Result<&mut [u64], Fault> {
        self.change(object).map(|()| self.objects.slots_mut(object))
    }

    /// Adds slots at the end of a list.
    #[inline]
    pub(crate) fn extend(&mut self, list: u64, slots: &[u64]) -> Result<(), Fault> {
        self.change(list)?;
        self.meter.charge(self.len(list) * SLOT, slots.len() * SLOT)?;
        self.objects.extend(list, slots)
    }

    /// Drops the slots of a list from `len` on.
    #[inline]
    pub(crate) fn truncate(&mut self, list: u64, len: usize) -> Result<(), Fault> {
        self.change(list)?;
        let header = self.objects.header_mut(list);
        header.len = header.len.min(len as u32);
        Ok(())
    }

    /// Removes and returns the last slot of a list.
    #[inline]
    pub(crate) fn pop(&mut self, list: u64) -> Result<Option<u64>, Fault> {
        let last = self.len(list).checked_sub(1);
        self.truncate(list, last.unwrap_or(0))?;
        Ok(last.map(|last| self.slot(list, last)))
    }

    /// A new list, struct or payload.
    #[inline]
    pub fn new_object(&mut self, layout: TypeId, slots: &[u64]) -> Result<u64, Fault> {
        self.meter.charge(0, HEADER + slots.len() * SLOT)?;
        self.objects.add(layout, self.new_access, slots, 0)
    }

    /// A new list of some slots.
    #[inline]
    pub fn collect_list(&mut self, layout: TypeId, slots: impl ExactSizeIterator<Item = u64>) -> Result<u64, Fault> {
        self.meter.charge(0, HEADER + slots.len() * SLOT)?;
        let (list, room) = self.objects.add_blank(layout, self.new_access, slots.len(), 0)?;
        room.iter_mut().zip(slots).for_each(|(place, slot)| *place = slot);
        Ok(list)
    }

    /// A new, empty list, which expects to be given `len` elements of `width` slots.
    pub(crate) fn new_list(&mut self, layout: TypeId, len: i64, width: u16) -> Result<u64, Fault> {
        let len = u64::try_from(len).map_err(|_| Fault::new(format_args!("a list cannot have {len} elements")))?;
        self.check_room(len, SLOT)?;
        self.meter.charge(0, HEADER)?;
        self.objects.add(layout, self.new_access, &[], first_size_class(len * u64::from(width)))
    }
}
