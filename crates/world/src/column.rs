//! The fields of every component of one type, side by side in one array.

#[derive(Clone, Debug)]
pub(crate) struct Column {
    width: usize,
    slots: Vec<u64>,
    /// Where the unused stretches start.
    free: Vec<u32>,
}

impl Column {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, slots: Vec::new(), free: Vec::new() }
    }

    /// Stores a copy of `fields`, and returns where it starts.
    pub(crate) fn insert(&mut self, fields: &[u64]) -> u32 {
        let at = self.free.pop().unwrap_or_else(|| {
            self.slots.resize(self.slots.len() + self.width, 0);
            (self.slots.len() - self.width) as u32
        });
        self.get_mut(at).copy_from_slice(fields);
        at
    }

    pub(crate) fn remove(&mut self, at: u32) {
        self.free.push(at);
    }

    /// How many slots are in use.
    pub(crate) fn used(&self) -> usize {
        self.slots.len() - self.free.len() * self.width
    }

    #[inline]
    pub(crate) fn get(&self, at: u32) -> &[u64] {
        &self.slots[at as usize..][..self.width]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, at: u32) -> &mut [u64] {
        &mut self.slots[at as usize..][..self.width]
    }
}
