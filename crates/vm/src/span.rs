//! Places in source files.

use crate::FileId;

/// A stretch of one line. It needs no source text to be shown, so a fault in a bytecode file has a place too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Span {
    /// The source file.
    pub file: FileId,
    /// The line, counting from 1.
    pub line: u32,
    /// The column in characters, counting from 1.
    pub column: u32,
    /// The length in characters.
    pub len: u32,
}

impl Span {
    /// The start of `file`.
    pub const fn start_of(file: FileId) -> Self {
        Self { file, line: 1, column: 1, len: 0 }
    }

    /// From the start of this span to the end of `last`, if that is on the same line.
    pub fn to(self, last: Self) -> Self {
        let end = last.column + last.len;
        if last.line == self.line && end > self.column { Self { len: end - self.column, ..self } } else { self }
    }
}
