//! Remembers what the terminal shows, and works out the few bytes that turn it into the next grid.

use std::io;

use crossterm::cursor::MoveTo;
use crossterm::style::{Color, Print, SetBackgroundColor, SetForegroundColor};
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{QueueableCommand, queue};

use super::colors::ColorDepth;
use super::grid::{Cell, Grid};

pub(super) struct Screen {
    shown: Option<Grid>,
    depth: ColorDepth,
}

impl Screen {
    pub(super) fn new(depth: ColorDepth) -> Self {
        Self { shown: None, depth }
    }

    /// Makes the next update write every cell. A terminal that was resized may have done anything with them.
    pub(super) fn forget(&mut self) {
        self.shown = None;
    }

    /// The bytes to send for the terminal to show `grid`. There are none if it already does.
    pub(super) fn update(&mut self, grid: Grid) -> io::Result<Vec<u8>> {
        let shown = self.shown.take().filter(|shown| shown.size() == grid.size());
        let mut writer = CellWriter { depth: self.depth, ..CellWriter::default() };
        if shown.as_ref() != Some(&grid) {
            writer.bytes.queue(BeginSynchronizedUpdate)?;
            let mut old_rows = shown.iter().flat_map(Grid::rows);
            for (y, row) in (0..).zip(grid.rows()) {
                let old_row = old_rows.next();
                for (x, cell) in (0..).zip(row) {
                    if old_row.is_none_or(|old| old[usize::from(x)] != *cell) {
                        writer.draw([x, y], cell)?;
                    }
                }
            }
            writer.bytes.queue(EndSynchronizedUpdate)?;
        }
        self.shown = Some(grid);
        Ok(writer.bytes)
    }
}

/// Writes cells, and tells the terminal a position or a colour only if it does not have it already.
#[derive(Default)]
struct CellWriter {
    bytes: Vec<u8>,
    position: Option<[u16; 2]>,
    depth: ColorDepth,
    ink: Option<Color>,
    paper: Option<Color>,
}

impl CellWriter {
    fn draw(&mut self, [x, y]: [u16; 2], cell: &Cell) -> io::Result<()> {
        let Some(symbol) = cell.symbol.chars().next() else { return Ok(()) };
        let [ink, paper] = [cell.ink, cell.paper].map(|color| self.depth.nearest(color));
        // After a wide letter this expects the tail, which is never drawn. So the cursor is placed afresh, and a
        // terminal that disagrees about the letter's width spoils no other cell.
        if self.position.replace([x + 1, y]) != Some([x, y]) {
            self.bytes.queue(MoveTo(x, y))?;
        }
        if self.paper.replace(paper) != Some(paper) {
            self.bytes.queue(SetBackgroundColor(paper))?;
        }
        if symbol != ' ' && self.ink.replace(ink) != Some(ink) {
            self.bytes.queue(SetForegroundColor(ink))?;
        }
        cell.symbol.chars().try_for_each(|it| queue!(self.bytes, Print(it)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::colors::Rgb;

    fn screen() -> Screen {
        crossterm::style::force_color_output(true);
        Screen::new(ColorDepth::TrueColor)
    }

    #[test]
    fn only_changed_cells_are_written() {
        let mut screen = screen();
        let mut grid = Grid::new([80, 24], [0, 0, 16]);
        let mut update = |grid: &Grid| String::from_utf8(screen.update(grid.clone()).unwrap()).unwrap();
        assert_eq!(update(&grid).matches(' ').count(), 80 * 24);
        assert_eq!(update(&grid), "");

        grid.write([4, 2], "hi", [255, 0, 0, 255]);
        assert_eq!(update(&grid), "\x1b[?2026h\x1b[3;5H\x1b[48;2;0;0;16m\x1b[38;2;255;0;0mhi\x1b[?2026l");
    }

    #[test]
    fn a_terminal_with_a_palette_is_sent_its_entries() {
        let mut screen = Screen { depth: ColorDepth::Indexed, ..screen() };
        let mut grid = Grid::new([1, 1], [0; 3]);
        grid.write([0, 0], "a", [255, 0, 0, 255]);
        assert_eq!(screen.update(grid).unwrap(), b"\x1b[?2026h\x1b[1;1H\x1b[48;5;16m\x1b[38;5;196ma\x1b[?2026l");
    }

    #[test]
    fn a_resize_writes_every_cell_again() {
        let mut screen = screen();
        let blanks = |bytes: io::Result<Vec<u8>>| bytes.unwrap().iter().filter(|&&byte| byte == b' ').count();
        assert_eq!(blanks(screen.update(Grid::new([4, 3], [0; 3]))), 12);
        assert_eq!(blanks(screen.update(Grid::new([3, 4], [0; 3]))), 12);
        screen.forget();
        assert_eq!(blanks(screen.update(Grid::new([3, 4], [0; 3]))), 12);
    }

    #[test]
    fn a_terminal_emulator_ends_up_showing_each_grid() {
        let mut screen = screen();
        let mut terminal = vt100::Parser::new(3, 9, 0);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut grid = Grid::new([9, 3], [0; 3]);
        for _ in 0..2000 {
            let [x, y] = [rng.i64(-2..9), rng.i64(0..3)];
            let color = [rng.u8(..), 0, 0, rng.choice([100, 255]).unwrap()];
            match rng.u8(0..4) {
                0 => grid.wash([x..x + 2, y..y + 2], color),
                1 => grid.mark([x..x + 3, y..y + 1], '─', color),
                _ => grid.write([x, y], rng.choice(["a", "한", "b글c", "字字", "\x1b[2J"]).unwrap(), color),
            }
            terminal.process(&screen.update(grid.clone()).unwrap());

            for (y, x, cell) in
                (0..).zip(grid.rows()).flat_map(|(y, row)| (0..).zip(row).map(move |(x, it)| (y, x, it)))
            {
                let (Some(symbol), Some(shown)) = (cell.symbol.chars().next(), terminal.screen().cell(y, x)) else {
                    continue;
                };
                let color = |[r, g, b]: Rgb| vt100::Color::Rgb(r, g, b);
                assert_eq!((shown.contents(), shown.bgcolor()), (&*symbol.to_string(), color(cell.paper)));
                assert!(symbol == ' ' || shown.fgcolor() == color(cell.ink));
            }
        }
    }
}
