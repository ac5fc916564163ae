//! The seven figures, and a figure as it lies somewhere.

use serde::{Deserialize, Serialize};

/// A column and a row, counted from the top left. Rows above the board are negative.
pub type Cell = (i32, i32);

/// A shape of four cells, by the letter that it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the letters say it")]
pub enum Figure {
    O,
    I,
    S,
    Z,
    J,
    L,
    T,
}

impl Figure {
    /// Every figure, in the order in which a deal numbers them.
    pub const ALL: [Self; 7] = [Self::O, Self::I, Self::S, Self::Z, Self::J, Self::L, Self::T];

    /// The figure's letter, its cells in orientation 0, and the row in which it spawns in each of its orientations.
    fn facts(self) -> (char, [Cell; 4], &'static [i16]) {
        match self {
            Self::O => ('O', [(-1, 0), (0, 0), (-1, 1), (0, 1)], &[-1]),
            Self::I => ('I', [(-2, 0), (-1, 0), (0, 0), (1, 0)], &[0, -1]),
            Self::S => ('S', [(0, 0), (1, 0), (-1, 1), (0, 1)], &[-1, 0]),
            Self::Z => ('Z', [(-1, 0), (0, 0), (0, 1), (1, 1)], &[-1, -1]),
            Self::J => ('J', [(-1, 0), (0, 0), (1, 0), (1, 1)], &[-1, -1, 0, 0]),
            Self::L => ('L', [(-1, 0), (0, 0), (1, 0), (-1, 1)], &[-1, -1, 0, -1]),
            Self::T => ('T', [(-1, 0), (0, 0), (1, 0), (0, 1)], &[-1, 0, 0, 0]),
        }
    }

    /// The figure's letter.
    pub fn letter(self) -> char {
        self.facts().0
    }

    /// The figure that has this letter.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|figure| figure.letter() == letter)
    }

    /// How many ways the figure can lie.
    pub fn orientations(self) -> usize {
        self.facts().2.len()
    }
}

/// A figure with an orientation and an origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// The piece's shape.
    pub figure: Figure,
    /// The orientation, in quarter turns clockwise.
    orientation: u8,
    origin: (i16, i16),
}

impl Piece {
    /// A random piece, placed as the preview shows it: in the middle of five cells by five.
    pub(super) fn deal(chance: &mut impl super::Chance) -> Self {
        let figure = Figure::ALL[chance(Figure::ALL.len())];
        Self { figure, orientation: 0, origin: (2, 2) }.facing(chance(figure.orientations()))
    }

    fn orientation(self) -> usize {
        usize::from(self.orientation) % self.figure.orientations()
    }

    /// The cells that the piece covers.
    pub fn cells(self) -> [Cell; 4] {
        self.figure.facts().1.map(|offset| {
            let (dx, dy) = (0..self.orientation()).fold(offset, |(dx, dy), _| (-dy, dx));
            (i32::from(self.origin.0) + dx, i32::from(self.origin.1) + dy)
        })
    }

    /// This piece at the top of a board.
    pub(super) fn spawned(self, columns: usize) -> Self {
        Self { origin: ((columns / 2) as i16, self.figure.facts().2[self.orientation()]), ..self }
    }

    pub(super) fn moved(self, dx: i16, dy: i16) -> Self {
        Self { origin: (self.origin.0.saturating_add(dx), self.origin.1.saturating_add(dy)), ..self }
    }

    pub(super) fn facing(self, orientation: usize) -> Self {
        Self { orientation: (orientation % self.figure.orientations()) as u8, ..self }
    }

    /// This piece after some quarter turns clockwise.
    pub(super) fn turned(self, quarters: usize) -> Self {
        self.facing(self.orientation() + quarters)
    }
}
