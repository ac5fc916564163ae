//! Lists, structs, payloads and captures. A reference is the position of a header, which says where in one arena the
//! slots are. So the slots can move while references stay, and a copy of all objects is a copy of two arrays.
//!
//! Invariant, which native code relies on: every header's [room](Header::room) lies below the arena's top, and the arena
//! goes on for at least [`SLACK`] slots above that.

use super::watch::Flag;
use super::{Access, HEADER, LEAST_INTERVAL, SLOT};
use crate::{Fault, TypeId, copy_slots};

/// So many slots from any object's start are inside the arena, and so native code need not check a field's position.
pub const SLACK: usize = 64;
/// Ends the list of free headers. It is never the position of one.
const NO_HEADER: u32 = u32::MAX;
/// How many headers, and how many slots, are added when there are too few.
const MORE_HEADERS: usize = 512;
const MORE_SLOTS: usize = 4096;

/// What an object is, and where its slots are.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Header {
    /// The object's first slot in the arena.
    pub(crate) start: u32,
    pub(crate) len: u32,
    /// The list's or the struct's type, or the tuple of the payload or the captures. A free header has the next here.
    pub(crate) layout: TypeId,
    pub(crate) access: Access,
    /// Whether the host is to be told of the next change.
    pub(super) is_watched: Flag,
    /// A list can grow to 2 to the power of this, halved, without moving.
    pub(crate) size_class: u8,
    pub(super) is_free: bool,
}

const _: () = assert!(size_of::<Header>() == 16);

impl Header {
    #[inline]
    fn new(start: usize, len: usize, layout: TypeId, access: Access) -> Self {
        let (start, len) = (start as u32, len as u32);
        Self { start, len, layout, access, is_watched: Flag::default(), size_class: 0, is_free: false }
    }

    fn free(next: u32) -> Self {
        Self { is_free: true, ..Self::new(0, 0, TypeId(next), Access::Open) }
    }

    /// How many slots of the arena belong to the object.
    #[inline]
    fn room(&self) -> usize {
        (self.len as usize).max(1 << self.size_class >> 1)
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The least size class of a list that has room for `slots`.
#[inline]
fn size_class(slots: usize) -> u8 {
    slots.max(4).next_power_of_two().ilog2() as u8 + 1
}

/// The size class of a new list that expects some slots. No fuel pays for that room, so it is small.
#[inline]
pub fn first_size_class(expected: u64) -> u8 {
    size_class(expected.min(16) as usize)
}

#[derive(Debug)]
pub(crate) struct Objects {
    pub(crate) headers: Vec<Header>,
    /// Every object's slots, and from `top` on those that the next objects take.
    pub(crate) arena: Vec<u64>,
    pub(crate) top: usize,
    /// The first free header.
    pub(crate) free: u32,
    /// The last of the headers that belong to the program, and are neither freed nor counted.
    pub(super) fixed: usize,
    /// The slots below this have survived a collection. They stay where they are until many of them are garbage.
    settled: usize,
    /// A buffer for the slots that a collection moves.
    moving: Vec<u64>,
}

impl Default for Objects {
    /// Only the empty object 0, which a variant without a payload refers to.
    fn default() -> Self {
        let headers = vec![Header::new(0, 0, TypeId::UNIT, Access::Open)];
        Self { headers, arena: vec![0; SLACK], top: 0, free: NO_HEADER, fixed: 0, settled: 0, moving: Vec::new() }
    }
}

impl Clone for Objects {
    fn clone(&self) -> Self {
        Self {
            headers: self.headers.clone(),
            arena: self.arena[..self.top + SLACK].to_vec(),
            moving: Vec::new(),
            ..*self
        }
    }
}

impl Objects {
    #[inline]
    pub(super) fn header(&self, object: u64) -> &Header {
        // The cast drops an enum's tag.
        &self.headers[object as u32 as usize]
    }

    #[inline]
    pub(super) fn header_mut(&mut self, object: u64) -> &mut Header {
        &mut self.headers[object as u32 as usize]
    }

    #[inline]
    pub(super) fn slots(&self, object: u64) -> &[u64] {
        &self.arena[self.header(object).range()]
    }

    #[inline]
    pub(super) fn slots_mut(&mut self, object: u64) -> &mut [u64] {
        let range = self.header(object).range();
        &mut self.arena[range]
    }

    /// The real bytes that a clone takes.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.headers[..]) + self.top * SLOT
    }

    /// A new object with these slots, and with the room of a size class if that is more.
    #[inline]
    pub(super) fn add(&mut self, layout: TypeId, access: Access, slots: &[u64], size_class: u8) -> Result<u64, Fault> {
        let header = Header { size_class, ..Header::new(self.top, slots.len(), layout, access) };
        if self.free == NO_HEADER {
            self.add_headers();
        }
        let start = self.claim(header.room())?;
        copy_slots(&mut self.arena[start..], slots);
        let object = self.free.into();
        self.free = std::mem::replace(self.header_mut(object), header).layout.0;
        Ok(object)
    }

    #[cold]
    fn add_headers(&mut self) {
        let first = self.headers.len();
        let end = first + first.min(MORE_HEADERS);
        self.headers.extend((first + 1..end).map(|next| next as u32).chain([NO_HEADER]).map(Header::free));
        self.free = first as u32;
    }

    /// Takes some slots at the top of the arena, and tells where they start.
    #[inline]
    fn claim(&mut self, slots: usize) -> Result<usize, Fault> {
        if self.top + slots + SLACK > self.arena.len() {
            self.enlarge(self.top + slots + SLACK)?;
        }
        self.top += slots;
        Ok(self.top - slots)
    }

    #[cold]
    fn enlarge(&mut self, least: usize) -> Result<(), Fault> {
        let len = least + least.min(MORE_SLOTS);
        if u32::try_from(len).is_err() {
            return Err(Fault::out_of_memory());
        } else if len > self.arena.capacity() {
            self.arena.reserve_exact(len + len / 2 - self.arena.len());
        }
        self.arena.resize(len, 0);
        Ok(())
    }

    /// Sees to it that a list has room for `more` slots.
    #[inline]
    pub(crate) fn reserve(&mut self, list: u64, more: usize) -> Result<(), Fault> {
        let header = self.header(list);
        let len = header.len as usize + more;
        if len > header.room() { self.make_room(list, size_class(len)) } else { Ok(()) }
    }

    /// Gives a list the room of a larger size class: where it is if it is the last, and else at the top.
    #[inline(never)]
    fn make_room(&mut self, list: u64, size_class: u8) -> Result<(), Fault> {
        let old = self.header(list).clone();
        let (mut start, room) = (old.start as usize, 1 << size_class >> 1);
        if start >= self.settled && start + old.room() == self.top {
            self.claim(room - old.room())?;
        } else {
            start = self.claim(room)?;
            self.arena.copy_within(old.range(), start);
        }
        let header = self.header_mut(list);
        (header.start, header.size_class) = (start as u32, size_class);
        Ok(())
    }

    /// Adds slots at the end of a list.
    #[inline]
    pub(super) fn extend(&mut self, list: u64, slots: &[u64]) -> Result<(), Fault> {
        self.reserve(list, slots.len())?;
        let header = self.header_mut(list);
        let end = header.range().end;
        header.len += slots.len() as u32;
        copy_slots(&mut self.arena[end..], slots);
        Ok(())
    }

    /// Keeps every object that is in use for good.
    pub(super) fn fix(&mut self) {
        while self.headers.pop_if(|last| last.is_free).is_some() {}
        (self.fixed, self.free, self.settled) = (self.headers.len() - 1, NO_HEADER, self.top);
    }

    /// Frees the unmarked objects, closes their gaps, and gives the logical size of those that are left.
    pub(super) fn sweep(&mut self, marks: &[bool]) -> usize {
        let last = marks.iter().rposition(|&marked| marked).unwrap_or(0);
        // Spare headers are kept for reuse, but a heap that was once huge does not stay so.
        self.headers.truncate(last + 1 + LEAST_INTERVAL / HEADER);
        let (mut free, mut survivors, mut settled_room) = (NO_HEADER, 0, 0);
        for (at, (header, &is_marked)) in self.headers.iter_mut().zip(marks).enumerate().rev() {
            if !is_marked {
                (*header, free) = (Header::free(free), at as u32);
                continue;
            }
            // Only a list's elements are counted, so one that was once long must not keep its room.
            if header.room() > 4 * header.len as usize {
                header.size_class = 0;
            }
            survivors += if at > self.fixed { HEADER + header.len as usize * SLOT } else { 0 };
            settled_room += if (header.start as usize) < self.settled { header.room() } else { 0 };
        }
        self.free = free;
        self.compact(last, if settled_room >= self.settled - self.settled / 4 { self.settled } else { 0 });
        survivors
    }

    /// Moves together the slots from `floor` up, which belong to headers up to the `last`.
    fn compact(&mut self, last: usize, floor: usize) {
        self.moving.clear();
        for header in self.headers[..=last].iter_mut().filter(|it| !it.is_free && it.start as usize >= floor) {
            let start = std::mem::replace(&mut header.start, (floor + self.moving.len()) as u32) as usize;
            self.moving.extend_from_slice(&self.arena[start..][..header.room()]);
        }
        self.top = floor + self.moving.len();
        self.settled = self.top;
        self.arena[floor..self.top].copy_from_slice(&self.moving);

        let spare = LEAST_INTERVAL / SLOT;
        self.moving.clear();
        self.moving.shrink_to(spare);
        if self.arena.len() > 4 * (self.top + spare) {
            self.arena.truncate(2 * (self.top + spare));
            self.arena.shrink_to_fit();
        }
    }
}
