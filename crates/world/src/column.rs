//! The fields of every component of one type, side by side in one array.

use crate::ActorId;

#[derive(Clone, Debug)]
pub(crate) struct Column {
    width: usize,
    slots: Vec<u64>,
    /// Whose each stretch of those is, unless it is unused.
    owners: Vec<Option<ActorId>>,
    free: Vec<u32>,
}

impl Column {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, slots: Vec::new(), owners: Vec::new(), free: Vec::new() }
    }

    /// Stores a copy of `fields`, and returns its position.
    pub(crate) fn insert(&mut self, owner: ActorId, fields: &[u64]) -> u32 {
        let at = self.free.pop().unwrap_or_else(|| {
            self.slots.resize(self.slots.len() + self.width, 0);
            self.owners.push(None);
            self.owners.len() as u32 - 1
        });
        self.get_mut(at).copy_from_slice(fields);
        self.owners[at as usize] = Some(owner);
        at
    }

    pub(crate) fn remove(&mut self, at: u32) {
        self.owners[at as usize] = None;
        self.free.push(at);
    }

    /// How many slots are in use.
    pub(crate) fn used(&self) -> usize {
        self.slots.len() - self.free.len() * self.width
    }

    /// Each that is in use, with its fields. Their order depends on more than the state.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ActorId, &[u64])> {
        (0..).zip(&self.owners).filter_map(|(at, &owner)| Some((owner?, self.get(at))))
    }

    #[inline]
    pub(crate) fn get(&self, at: u32) -> &[u64] {
        &self.slots[at as usize * self.width..][..self.width]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, at: u32) -> &mut [u64] {
        &mut self.slots[at as usize * self.width..][..self.width]
    }
}
