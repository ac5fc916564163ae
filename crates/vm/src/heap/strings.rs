//! Strings. The text of short ones lies side by side in one buffer, whose gaps each collection closes. A long one has
//! memory of its own, which a copy of the heap shares.

use std::ops::Range;
use std::sync::Arc;

use super::HEADER;
use super::pool::Pool;

/// The most bytes of a string that lies in the buffer.
const LONGEST_SHORT: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Text {
    /// Where a short string is in the buffer.
    range: Range<usize>,
    long: Option<Arc<str>>,
    /// The string's hash as a map's key, or 0 until it has been one.
    pub(super) hash: u64,
}

impl Text {
    #[inline]
    fn new(buffer: &mut String, text: &str) -> Self {
        if text.len() > LONGEST_SHORT {
            return Self { long: Some(text.into()), ..Self::default() };
        }
        buffer.push_str(text);
        Self { range: buffer.len() - text.len()..buffer.len(), ..Self::default() }
    }

    fn long_len(&self) -> usize {
        self.long.as_deref().map_or(0, str::len)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Strings {
    pub(super) pool: Pool<Text>,
    buffer: String,
    /// Where in the buffer the text of the pool's fixed items ends.
    fixed_end: usize,
}

impl Strings {
    pub(super) fn new(literals: &[String]) -> Self {
        let mut buffer = String::new();
        let pool = Pool::new(literals.iter().map(|text| Text::new(&mut buffer, text)));
        Self { pool, fixed_end: buffer.len(), buffer }
    }

    #[inline]
    pub(super) fn get(&self, string: u64) -> &str {
        let Text { range, long, .. } = &self.pool.items[string as usize];
        long.as_deref().unwrap_or_else(|| &self.buffer[range.clone()])
    }

    #[inline]
    pub(super) fn bytes(&self, string: u64) -> &[u8] {
        let Text { range, long, .. } = &self.pool.items[string as usize];
        long.as_deref().map_or_else(|| &self.buffer.as_bytes()[range.clone()], str::as_bytes)
    }

    #[inline]
    pub(super) fn add(&mut self, text: &str) -> u64 {
        self.pool.add(Text::new(&mut self.buffer, text))
    }

    /// Keeps every string that is in use for good.
    pub(super) fn fix(&mut self) {
        self.pool.fix();
        self.fixed_end = self.buffer.len();
    }

    /// The most real bytes that a clone keeps.
    pub(super) fn footprint(&self) -> usize {
        self.pool.items.iter().map(|it| size_of::<Text>() + it.long_len()).sum::<usize>() + self.buffer.len()
    }

    /// Frees the unmarked strings, and gives the logical size of those that are left.
    pub(super) fn sweep(&mut self, marks: &[bool]) -> usize {
        let mut moving = String::new();
        let survivors = self.pool.sweep(marks, |it| {
            let start = self.fixed_end + moving.len();
            moving.push_str(&self.buffer[it.range.clone()]);
            it.range = start..self.fixed_end + moving.len();
            HEADER + it.range.len() + it.long_len()
        });
        self.buffer.truncate(self.fixed_end);
        self.buffer.push_str(&moving);
        self.buffer.shrink_to(4 * (self.buffer.len() + super::LEAST_INTERVAL));
        survivors
    }
}
