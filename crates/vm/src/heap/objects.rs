//! Lists, structs, payloads and captures. A reference is the position of a header, which says where in one arena the
//! slots are. So the slots can move while references stay, and a copy of all objects is a copy of two arrays.
//!
//! Invariant, which native code relies on: every header's [room](Header::room) lies below the arena's top, and the arena
//! goes on for at least [`SLACK`] slots above that.

use super::watch::Flag;
use super::{Access, HEADER, LARGEST, LEAST_INTERVAL, SLOT};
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
    /// A list can grow to this one of the [`ROOMS`] without moving.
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
        (self.len as usize).max(ROOMS[usize::from(self.size_class)] as usize)
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The slots that each size class has room for. There are four to a doubling, from none to the most that a list can have.
pub static ROOMS: [u32; 256] = {
    let (mut rooms, mut class) = ([(LARGEST / SLOT) as u32; 256], 0);
    while class < 4 * (LARGEST / SLOT * 2).ilog2() as usize {
        rooms[class] = ((4 + class as u64 % 4) << (class / 4) >> 3) as u32;
        class += 1;
    }
    rooms
};

/// The least size class that has room for `slots`, or else the largest.
#[inline]
fn size_class(slots: usize) -> u8 {
    let most_below = (slots.clamp(4, LARGEST / SLOT) << 3) - 1;
    let doublings = most_below.ilog2() - 2;
    (4 * doublings as usize + (most_below >> doublings) - 3) as u8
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
    /// Where the slots of those headers end.
    fixed_top: usize,
    /// The slots below this have been compacted. They stay where they are until many of them are garbage.
    settled: usize,
    /// How many slots lists have grown out of since the arena was last compacted.
    outgrown: usize,
}

impl Default for Objects {
    /// Only the empty object 0, which a variant without a payload refers to.
    fn default() -> Self {
        let headers = vec![Header::new(0, 0, TypeId::UNIT, Access::Open)];
        Self {
            headers,
            arena: vec![0; SLACK],
            top: 0,
            free: NO_HEADER,
            fixed: 0,
            fixed_top: 0,
            settled: 0,
            outgrown: 0,
        }
    }
}

impl Clone for Objects {
    fn clone(&self) -> Self {
        Self { headers: self.headers.clone(), arena: self.arena[..self.top + SLACK].to_vec(), ..*self }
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
        let (object, room) = self.add_blank(layout, access, slots.len(), size_class)?;
        copy_slots(room, slots);
        Ok(object)
    }

    /// A new object, and its `len` slots, all of which the caller must set.
    #[inline(always)]
    pub(super) fn add_blank(
        &mut self,
        layout: TypeId,
        access: Access,
        len: usize,
        size_class: u8,
    ) -> Result<(u64, &mut [u64]), Fault> {
        let header = Header { size_class, ..Header::new(self.top, len, layout, access) };
        if self.free == NO_HEADER {
            self.add_headers();
        }
        let start = self.claim(header.room())?;
        let object = self.free.into();
        self.free = std::mem::replace(self.header_mut(object), header).layout.0;
        Ok((object, &mut self.arena[start..][..len]))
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
        if len > header.room() { self.make_room(list, len) } else { Ok(()) }
    }

    /// Gives a list room for `len` slots and some more: where it is if it is the last, and else at the top.
    #[inline(never)]
    fn make_room(&mut self, list: u64, len: usize) -> Result<(), Fault> {
        if list as u32 as usize <= self.fixed {
            return Err(Fault::frozen());
        } else if self.outgrown > (self.top + self.headers.len() - self.fixed_top) / 4 + LEAST_INTERVAL / SLOT {
            // What lists leave behind is not counted as allocated, so no collection may come to clear it up.
            self.compact(self.headers.len(), self.fixed_top);
        }
        let old = self.header(list).clone();
        let mut start = old.start as usize;
        let is_last = start >= self.settled && start + old.room() == self.top;
        // A long list has less to spare, as all of its room takes memory.
        let size_class =
            size_class(if len <= MORE_SLOTS { 2 * len - 1 } else { len + len / if is_last { 8 } else { 3 } });
        let room = ROOMS[usize::from(size_class)] as usize;
        if is_last {
            self.claim(room - old.room())?;
        } else {
            start = self.claim(room)?;
            self.arena.copy_within(old.range(), start);
            self.outgrown += old.room();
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
        (self.fixed, self.free) = (self.headers.len() - 1, NO_HEADER);
        (self.fixed_top, self.settled) = (self.top, self.top);
    }

    /// Frees the unmarked objects, closes their gaps, and gives the logical size of those that are left.
    pub(super) fn sweep(&mut self, marks: &[bool]) -> usize {
        let end = marks.iter().rposition(|&marked| marked).map_or(1, |last| last + 1);
        // Spare headers and slots are kept for reuse, but a heap that was once huge does not stay so.
        self.headers.truncate(end + LEAST_INTERVAL / HEADER);
        self.headers.shrink_to(4 * self.headers.len());
        let (mut free, mut survivors, mut settled_room) = (NO_HEADER, 0, 0);
        for (at, (header, &is_marked)) in self.headers.iter_mut().zip(marks).enumerate().skip(self.fixed + 1).rev() {
            if !is_marked {
                (*header, free) = (Header::free(free), at as u32);
                continue;
            }
            // Only a list's elements are counted, so one that was once long must not keep its room.
            if header.room() > 4 * header.len as usize {
                header.size_class = 0;
            }
            survivors += HEADER + header.len as usize * SLOT;
            settled_room += if (header.start as usize) < self.settled { header.room() } else { 0 };
        }
        self.free = free;
        let is_dense = settled_room >= (self.settled - self.fixed_top) / 4 * 3;
        self.compact(end, if is_dense { self.settled } else { self.fixed_top });
        let wanted = self.top + LEAST_INTERVAL / SLOT;
        if self.arena.len() > 4 * wanted {
            self.arena.truncate(2 * wanted);
            self.arena.shrink_to_fit();
        }
        survivors
    }

    /// Slides together the slots from `floor` up, which belong to the headers before `end`.
    fn compact(&mut self, end: usize, floor: usize) {
        let headers = self.headers[..end].iter().enumerate().skip(self.fixed + 1);
        let moving = headers.filter(|(_, it)| !it.is_free && it.start as usize >= floor);
        let mut moving = Vec::from_iter(moving.map(|(at, it)| u64::from(it.start) << 32 | at as u64));
        moving.sort_unstable();
        self.top = floor;
        for object in moving {
            let header = &mut self.headers[object as u32 as usize];
            if header.start as usize != self.top {
                self.arena.copy_within(header.range(), self.top);
                header.start = self.top as u32;
            }
            self.top += header.room();
        }
        (self.settled, self.outgrown) = (self.top, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_class_is_the_least_with_room() {
        for slots in (4..5000).chain([1_000_000, LARGEST / SLOT - 1, LARGEST / SLOT]) {
            let class = usize::from(size_class(slots));
            assert!(ROOMS[class - 1] < slots as u32 && slots as u32 <= ROOMS[class], "{slots}");
        }
        assert_eq!([0, 255].map(|class| ROOMS[class]), [0, (LARGEST / SLOT) as u32]);
    }

    #[test]
    fn lists_that_grow_in_turn_keep_their_slots_and_waste_little() {
        for count in [1, 2, 7, 3000] {
            let mut objects = Objects::default();
            let lists = Vec::from_iter((0..count).map(|_| objects.add(TypeId::UNIT, Access::Open, &[], 0).unwrap()));
            let len = 3_000_000 / count;
            (0..len).for_each(|at| lists.iter().for_each(|&list| objects.extend(list, &[at + list]).unwrap()));
            assert!(lists.iter().all(|&list| objects.slots(list).iter().copied().eq(list..len + list)));
            assert!(objects.arena.len() < 8_000_000, "{count} lists take {}", objects.arena.len());
        }
    }

    #[test]
    fn random_changes_and_sweeps_keep_every_object_whole_and_inside_the_arena() {
        let (mut rng, mut objects, mut live) = (crate::Rng::new(1), Objects::default(), Vec::<(u64, Vec<u64>)>::new());
        for step in 0..20_000 {
            let slots = vec![step; (rng.below(300) >> rng.below(10)) as usize];
            let (choice, at) = (rng.below(100), rng.below(live.len() as u64 + 1) as usize);
            match live.get_mut(at).filter(|it| it.0 as usize > objects.fixed) {
                Some((list, expected)) if choice < 50 => {
                    objects.extend(*list, &slots).unwrap();
                    expected.extend(slots);
                }
                Some((list, expected)) if choice < 55 => {
                    expected.truncate(slots.len());
                    objects.header_mut(*list).len = expected.len() as u32;
                }
                Some(_) if choice < 78 => _ = live.swap_remove(at),
                _ => live.push((objects.add(TypeId::UNIT, Access::Open, &slots, 0).unwrap(), slots)),
            }
            if step == 300 {
                objects.fix();
            } else if choice == 99 {
                let mut marks = Vec::from_iter((0..objects.headers.len()).map(|at| at <= objects.fixed));
                live.iter().for_each(|it| marks[it.0 as usize] = true);
                objects.sweep(&marks);
                assert!(live.iter().all(|(object, expected)| objects.slots(*object) == expected), "at {step}");
                assert!(objects.headers.iter().all(|it| it.start as usize + it.room() <= objects.top));
                objects = objects.clone();
            }
            assert!(objects.top + SLACK <= objects.arena.len());
        }
    }
}
