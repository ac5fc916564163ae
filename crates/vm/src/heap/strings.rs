//! Strings. Their text lies side by side in one buffer, whose gaps each collection closes.

use std::ops::Range;

use super::HEADER;
use super::pool::Pool;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Text {
    start: usize,
    end: usize,
    /// The string's hash as a map's key, or 0 until it has been one.
    pub(super) hash: u64,
}

impl Text {
    #[inline]
    fn append(buffer: &mut String, text: &str) -> Self {
        buffer.push_str(text);
        Self { start: buffer.len() - text.len(), end: buffer.len(), hash: 0 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start..self.end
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
        let pool = Pool::new(literals.iter().map(|text| Text::append(&mut buffer, text)));
        Self { pool, fixed_end: buffer.len(), buffer }
    }

    #[inline]
    pub(super) fn get(&self, string: u64) -> &str {
        &self.buffer[self.pool.items[string as usize].range()]
    }

    #[inline]
    pub(super) fn bytes(&self, string: u64) -> &[u8] {
        &self.buffer.as_bytes()[self.pool.items[string as usize].range()]
    }

    #[inline]
    pub(super) fn add(&mut self, text: &str) -> u64 {
        self.pool.add(Text::append(&mut self.buffer, text))
    }

    /// Keeps every string that is in use for good.
    pub(super) fn fix(&mut self) {
        self.pool.fix();
        self.fixed_end = self.buffer.len();
    }

    /// The real bytes that a clone takes.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.pool.items[..]) + self.buffer.len()
    }

    /// Frees the unmarked strings, and gives the logical size of those that are left.
    pub(super) fn sweep(&mut self, marks: &[bool]) -> usize {
        let mut moving = String::new();
        let survivors = self.pool.sweep(marks, |it| {
            let Text { start, end, .. } = Text::append(&mut moving, &self.buffer[it.range()]);
            (it.start, it.end) = (self.fixed_end + start, self.fixed_end + end);
            HEADER + end - start
        });
        self.buffer.truncate(self.fixed_end);
        self.buffer.push_str(&moving);
        self.buffer.shrink_to(4 * (self.buffer.len() + super::LEAST_INTERVAL));
        survivors
    }
}
