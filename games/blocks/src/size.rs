//! The flag `--size`.

use std::fmt;
use std::str::FromStr;

use crate::rules::Size;

/// The most columns or rows that the screen has room for, at two pixels to a block.
const MOST: usize = 100;

/// A board's size as it is typed, as in `10x20`.
#[derive(Default)]
pub(crate) struct SizeFlag(pub(crate) Size);

impl FromStr for SizeFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides: Result<Vec<usize>, _> = text.split(['x', 'X', '×']).map(|side| side.trim().parse()).collect();
        match sides.as_deref() {
            Ok(&[columns @ ..=MOST, rows @ ..=MOST]) => Size::new(columns, rows).map(Self),
            Ok([_, _]) => Err(format!("the largest board is {MOST}x{MOST}")),
            _ => Err(format!("a size is columns and rows, from 4x1 to {MOST}x{MOST}, as in `10x20`")),
        }
    }
}

impl fmt::Display for SizeFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0.columns(), self.0.rows())
    }
}
