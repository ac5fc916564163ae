//! The board and its settled cells.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cell, Figure, Piece};

/// The columns and rows of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    columns: usize,
    rows: usize,
}

impl Size {
    /// The most columns or rows. A piece's origin counts them in 16 bits.
    pub const MOST: usize = 30_000;
    pub(super) const PREVIEW: Self = Self { columns: 5, rows: 5 };

    /// A size of so many columns and rows. The error says what a size must be.
    pub fn new(columns: usize, rows: usize) -> Result<Self, String> {
        match (columns, rows) {
            (..4, _) | (_, 0) => Err("the smallest board is 4x1".into()),
            (..=Self::MOST, ..=Self::MOST) => Ok(Self { columns, rows }),
            _ => Err("this board is too large".into()),
        }
    }

    /// The board's width, in cells.
    pub fn columns(self) -> usize {
        self.columns
    }

    /// The board's height, in cells.
    pub fn rows(self) -> usize {
        self.rows
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { columns: 10, rows: 20 }
    }
}

/// Cells that are each empty or hold a figure's letter. It displays as its rows from the top, as in `..../.II.`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Board {
    columns: usize,
    /// The cells, row by row from the top.
    cells: Vec<Option<Figure>>,
}

impl Board {
    pub(super) fn new(size: Size) -> Self {
        Self { columns: size.columns, cells: vec![None; size.columns * size.rows] }
    }

    /// The board's size.
    pub fn size(&self) -> Size {
        Size { columns: self.columns, rows: self.cells.len() / self.columns }
    }

    /// The board's rows, from the top.
    pub fn rows(&self) -> impl Iterator<Item = &[Option<Figure>]> {
        self.cells.chunks(self.columns)
    }

    /// The numbers of the rows that have no gap.
    pub fn full_rows(&self) -> Vec<usize> {
        self.rows().enumerate().filter(|(_, row)| !row.contains(&None)).map(|(number, _)| number).collect()
    }

    /// Where a cell is in `cells`, if it is on the board.
    fn index(&self, (x, y): Cell) -> Option<usize> {
        let x = usize::try_from(x).ok()?;
        let y = usize::try_from(y).ok()?;
        (x < self.columns && y < self.size().rows).then(|| y * self.columns + x)
    }

    /// Whether all of a piece is on empty cells or above the board.
    pub(super) fn fits(&self, piece: Piece) -> bool {
        let is_free = |(x, y): Cell| self.index((x, y.max(0))).is_some_and(|at| y < 0 || self.cells[at].is_none());
        piece.cells().into_iter().all(is_free)
    }

    /// Fills the cells of a piece, but for those above the board.
    pub(super) fn settle(&mut self, piece: Piece) {
        for cell in piece.cells() {
            if let Some(at) = self.index(cell) {
                self.cells[at] = Some(piece.figure);
            }
        }
    }

    pub(super) fn with(mut self, piece: Option<Piece>) -> Self {
        if let Some(piece) = piece {
            self.settle(piece);
        }
        self
    }

    /// Takes out the full rows, lets the rows above them down, and tells how many there were.
    pub(super) fn remove_full_rows(&mut self) -> usize {
        let full = self.full_rows();
        for row in &full {
            self.cells.copy_within(..row * self.columns, self.columns);
            self.cells[..self.columns].fill(None);
        }
        full.len()
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |row: &[Option<Figure>]| row.iter().map(|cell| cell.map_or('.', Figure::letter)).collect();
        f.write_str(&self.rows().map(letters).collect::<Vec<String>>().join("/"))
    }
}

impl From<Board> for String {
    fn from(board: Board) -> Self {
        board.to_string()
    }
}

impl TryFrom<String> for Board {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let rows: Vec<Vec<_>> = text.split('/').map(|row| row.chars().map(Figure::from_letter).collect()).collect();
        let size = Size::new(rows[0].len(), rows.len())?;
        let is_even = rows.iter().all(|row| row.len() == size.columns);
        is_even.then(|| Self { columns: size.columns, cells: rows.concat() }).ok_or("its rows differ in length".into())
    }
}
