//! A rectangle of character cells.
//!
//! Text enters only through [`Grid::write`], which keeps two promises: no cell holds a control character, and no wide
//! character is ever cut in half. Positions may lie anywhere, and what falls outside the grid is dropped.

use std::ops::Range;

use runewheel_draw::{Rgba, blend};
use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

use super::colors::Rgb;

/// What a cell shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    Blank,
    /// A graphical character, such as a line or a half block.
    Mark(char),
    /// A character of a text or a glyph.
    Letter(char),
    /// A letter with the combining marks that go over and under it.
    Marked(char, [Option<char>; 3]),
    /// The right half of the wide letter in the cell before.
    Tail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub(super) symbol: Symbol,
    pub(super) ink: Rgb,
    pub(super) paper: Rgb,
}

impl Cell {
    pub(super) fn blank(paper: Rgb) -> Self {
        Self { symbol: Symbol::Blank, ink: paper, paper }
    }
}

/// A rectangle of cells, as a range of columns and a range of rows.
type Area = [Range<i64>; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Grid {
    size: [u32; 2],
    cells: Vec<Cell>,
}

impl Grid {
    /// A blank grid of so many columns and rows, neither of them zero.
    pub(super) fn new(size: [u32; 2], paper: Rgb) -> Self {
        Self::from_fn(size, |_| Cell::blank(paper))
    }

    /// A grid of blanks and marks, each given by its column and row.
    pub(super) fn from_fn(size: [u32; 2], cell: impl Fn([u32; 2]) -> Cell) -> Self {
        Self { size, cells: (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y])).map(cell).collect() }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.size[0] as usize)
    }

    /// This grid in the middle of a black one, which must be at least as large.
    pub(super) fn centered_in(&self, size: [u32; 2]) -> Self {
        let [left, top] = [0, 1].map(|axis| (size[axis] - self.size[axis]) as usize / 2);
        let mut outer = Self::new(size, [0; 3]);
        for (to, from) in outer.cells.chunks_mut(size[0] as usize).skip(top).zip(self.rows()) {
            to[left..][..from.len()].copy_from_slice(from);
        }
        outer
    }

    /// Writes one line of text over whatever is there.
    pub(super) fn write(&mut self, [mut x, y]: [i64; 2], text: &str, color: Rgba) {
        for (symbol, width) in letters(text) {
            if let (Some(first), Some(last)) = (self.index([x, y]), self.index([x + width - 1, y])) {
                self.erase(first);
                self.erase(last);
                let paper = self.cells[first].paper;
                let ink = mix(paper, color);
                self.cells[last] = Cell { symbol: Symbol::Tail, ink, paper };
                self.cells[first] = Cell { symbol, ink, paper };
            }
            x += width;
        }
    }

    /// Writes a glyph, which must be seen at a glance. Over a light background, it is made lighter and its paper dark.
    pub(super) fn write_glyph(&mut self, [x, y]: [i64; 2], text: &str, mut color: Rgba) {
        let area = [x..x + width(text), y..y + 1];
        if self.indices(area.clone()).any(|index| self.cells[index].paper.iter().any(|&level| level > 40)) {
            let brightest = u32::from(color[0].max(color[1]).max(color[2])).max(1);
            for level in &mut color[..3] {
                *level = (64 + 191 * u32::from(*level) / brightest) as u8;
            }
            self.wash(area, [0, 0, 0, 200]);
        }
        self.write([x, y], text, color);
    }

    /// Puts a mark in each cell that has no letter: a line under a score is nearer to it than a cell is tall.
    pub(super) fn mark(&mut self, area: Area, mark: char, color: Rgba) {
        for index in self.indices(area) {
            let cell = &mut self.cells[index];
            if matches!(cell.symbol, Symbol::Blank | Symbol::Mark(_)) {
                cell.symbol = Symbol::Mark(mark);
                cell.ink = mix(cell.paper, color);
            }
        }
    }

    /// Lays a colour over cells. An opaque one hides their symbols, and a translucent one dims them.
    pub(super) fn wash(&mut self, area: Area, color: Rgba) {
        for index in self.indices(area) {
            if color[3] == 255 {
                self.erase(index);
            }
            let cell = &mut self.cells[index];
            cell.ink = mix(cell.ink, color);
            cell.paper = mix(cell.paper, color);
        }
    }

    /// Copies the letters of a grid of the same size, keeping this one's paper.
    pub(super) fn take_letters(&mut self, from: &Self) {
        for (cell, letter) in self.cells.iter_mut().zip(&from.cells) {
            if matches!(letter.symbol, Symbol::Letter(_) | Symbol::Marked(..) | Symbol::Tail) {
                *cell = Cell { paper: cell.paper, ..*letter };
            }
        }
    }

    /// Blanks a cell, and the other half of its letter if that is wide.
    fn erase(&mut self, index: usize) {
        let is_tail = |index: usize| self.cells.get(index).is_some_and(|cell| cell.symbol == Symbol::Tail);
        let first = index - usize::from(is_tail(index));
        let last = index + usize::from(is_tail(index + 1));
        for cell in &mut self.cells[first..=last] {
            *cell = Cell::blank(cell.paper);
        }
    }

    fn index(&self, [x, y]: [i64; 2]) -> Option<usize> {
        let [columns, rows] = self.size.map(i64::from);
        ((0..columns).contains(&x) && (0..rows).contains(&y)).then(|| (y * columns + x) as usize)
    }

    fn indices(&self, [xs, ys]: Area) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = self.size.map(i64::from);
        let xs = xs.start.max(0)..xs.end.min(columns);
        (ys.start.max(0)..ys.end.min(rows)).flat_map(move |y| xs.clone().map(move |x| (y * columns + x) as usize))
    }

    /// The symbols of each row, without the blanks at its end.
    #[cfg(test)]
    pub(super) fn lines(&self) -> Vec<String> {
        let line = |row: &[Cell]| row.iter().flat_map(|cell| cell.symbol.chars()).collect::<String>();
        self.rows().map(|row| line(row).trim_end().to_owned()).collect()
    }
}

impl Symbol {
    /// What to send to a terminal. A tail is drawn by its letter.
    pub(super) fn chars(self) -> impl Iterator<Item = char> {
        let (first, marks) = match self {
            Self::Blank => (Some(' '), [None; 3]),
            Self::Mark(c) | Self::Letter(c) => (Some(c), [None; 3]),
            Self::Marked(c, marks) => (Some(c), marks),
            Self::Tail => (None, [None; 3]),
        };
        first.into_iter().chain(marks.into_iter().flatten())
    }
}

/// The number of cells that [`Grid::write`] gives to a text.
pub(super) fn width(text: &str) -> i64 {
    letters(text).map(|(_, width)| width).sum()
}

/// Each letter that is safe to show, with its marks and its width of one or two cells. Anything else that has no width
/// is left out, since it would change the cells around it, and so are the marks that make an emoji wide.
fn letters(text: &str) -> impl Iterator<Item = (Symbol, i64)> {
    let mut rest = text.chars().skip_while(|c| c.width() == Some(0)).peekable();
    std::iter::from_fn(move || {
        let (letter, width) = match rest.next()? {
            c if c.width() == Some(2) => (c, 2),
            c if c.is_whitespace() => (' ', 1),
            c => (if c.width() == Some(1) { c } else { '?' }, 1),
        };
        let is_safe =
            |&c: &char| is_combining_mark(c) && !matches!(c, '\u{20e3}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..);
        let marks = Vec::from_iter(std::iter::from_fn(|| rest.next_if(|c| c.width() == Some(0))).filter(is_safe));
        let marked = Symbol::Marked(letter, std::array::from_fn(|at| marks.get(at).copied()));
        Some((if marks.is_empty() { Symbol::Letter(letter) } else { marked }, width))
    })
}

fn mix([r, g, b]: Rgb, over: Rgba) -> Rgb {
    let [r, g, b, _] = blend([r, g, b, 255], over);
    [r, g, b]
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHITE: Rgba = [255; 4];

    /// A row of six cells after some writes, each at its column.
    fn row(writes: &[(i64, &str)]) -> Grid {
        let mut grid = Grid::new([6, 1], [0; 3]);
        for &(x, text) in writes {
            grid.write([x, 0], text, WHITE);
        }
        grid
    }

    #[test]
    fn text_is_clipped_at_both_ends() {
        assert_eq!(row(&[(-2, "0123456789")]).lines(), ["234567"]);
        assert_eq!(row(&[(-1, "한글한글")]).lines(), [" 글한"]);
    }

    #[test]
    fn overwriting_half_a_wide_letter_removes_all_of_it() {
        assert_eq!(row(&[(0, "한글한"), (1, "a"), (4, "b")]).lines(), [" a글b"]);
        assert_eq!(row(&[(0, "한글한"), (1, "字")]).lines(), [" 字 한"]);
    }

    #[test]
    fn no_control_character_gets_into_a_cell() {
        assert_eq!(row(&[(0, "\x1b[m\u{202e}\u{9b}\nx")]).lines(), ["?[m? x"]);
        assert!(
            ('\0'..=char::MAX)
                .all(|c| letters(c.encode_utf8(&mut [0; 4])).flat_map(|it| it.0.chars()).all(|it| !it.is_control()))
        );
    }

    #[test]
    fn combining_marks_share_their_letters_cell() {
        assert_eq!(row(&[(0, "\u{301}น้ำแข็ง♥\u{fe0f}x")]).lines(), ["น้ำแข็ง♥"]);
    }

    #[test]
    fn marks_go_round_letters() {
        let mut grid = row(&[(1, "a b")]);
        grid.mark([-9..9, 0..1], '-', WHITE);
        assert_eq!(grid.lines(), ["-a b--"]);
    }

    #[test]
    fn an_opaque_wash_hides_and_a_translucent_one_dims() {
        let mut grid = row(&[(0, "abc")]);
        grid.wash([0..1, 0..1], [0, 0, 200, 255]);
        grid.wash([1..2, 0..1], [0, 0, 200, 128]);
        assert_eq!(grid.cells[0], Cell::blank([0, 0, 200]));
        assert_eq!(grid.cells[1], Cell { symbol: Symbol::Letter('b'), ink: [127, 127, 227], paper: [0, 0, 100] });
    }
}
