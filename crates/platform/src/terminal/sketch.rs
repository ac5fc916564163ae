//! Draws boxes and text on a terminal's cells, in the screen's coordinates.

use std::array::from_fn;
use std::ops::Range;

use runewheel_draw::markup::{ICON, RichText};
use runewheel_draw::{DrawList, Rect, Rgba, Text, text_width};

use super::colors::over_black;
use super::grid::{self, Grid};

/// The work of drawing on one cell, counted as a [`Frame`](runewheel_draw::Frame)'s is.
pub(super) const CELL_WORK: i64 = 30;
/// The work after which only text is drawn.
const MOST_WORK: i64 = 1_000_000_000;

/// The farthest that a shadow lies from its text, in pixels of the font.
const SHADOW: f32 = 3.0;

/// A grid that is drawn on in screen coordinates.
pub(super) struct Sketch {
    pub(super) grid: Grid,
    frame_size: [u32; 2],
    /// The pixels to a cell.
    pub(super) cell: [f64; 2],
    /// The work that has gone into it.
    pub(super) work: i64,
    /// The last text, and where it was put.
    last_text: (String, [f32; 2]),
}

impl Sketch {
    pub(super) fn new(frame: &DrawList, cell: [u32; 2]) -> Self {
        let grid = Grid::new(from_fn(|axis| frame.size()[axis].div_ceil(cell[axis])), over_black(frame.background()));
        Self { grid, frame_size: frame.size(), cell: cell.map(f64::from), work: 0, last_text: Default::default() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.work > MOST_WORK
    }

    pub(super) fn finish(self) -> Grid {
        self.grid
    }

    pub(super) fn rect(&mut self, rect: &Rect) {
        self.shade(rect.top_left.map(f64::from), rect.size.map(f64::from), rect.color);
    }

    pub(super) fn text(&mut self, string: &str, text: &Text) {
        // A text that repeats the last one just beside it lies on its own shadow, and takes the same cells.
        let rich = RichText::parse(string);
        let (last, place) = &self.last_text;
        if *last != rich.letters || !(0..2).all(|axis| (place[axis] - text.pos[axis]).abs() <= SHADOW * text.scale) {
            self.last_text = (rich.letters.to_string(), text.pos);
        }
        let [x, y] = self.last_text.1.map(f64::from);
        let scale = f64::from(text.scale);
        let line_height = text.line_height();
        // Lines are whole rows apart, and never share one.
        let first_row = ((y + line_height / 2.0 - 0.5) / self.cell[1]).floor();
        let row_step = (line_height / self.cell[1]).round().max(1.0);

        for (number, range) in rich.lines().enumerate() {
            let line = &rich.letters[range.clone()];
            let cells = grid::width(line) as f64;
            let mut left = text.align.left_edge(x / self.cell[0], cells).round();

            // Characters can be wider than the font. A line that fits in a window is nudged to fit here too.
            let pixels = f64::from(text_width(line)) * scale;
            if (0.0..=f64::from(self.frame_size[0]) - pixels).contains(&text.align.left_edge(x, pixels)) {
                left = left.min(f64::from(self.grid.size()[0]) - cells).max(0.0);
            }
            for (letters, style) in rich.runs(range) {
                if !style.is_hidden {
                    let place = [left, first_row + number as f64 * row_step].map(whole);
                    self.grid.write(place, &letters.replace(ICON, "◆"), style.color_in(text.color));
                }
                left += grid::width(letters) as f64;
            }
        }
    }

    /// Draws a box: as the paper of the cells that it mostly covers, or as a line or a dot if it is too thin for that.
    pub(super) fn shade(&mut self, corner: [f64; 2], size: [f64; 2], color: Rgba) {
        let thin: [bool; 2] = from_fn(|axis| size[axis] <= self.cell[axis] / 2.0);
        let area = from_fn(|axis| covered(corner[axis] / self.cell[axis], size[axis] / self.cell[axis]));
        let [columns, rows] =
            [0, 1].map(|axis| (size[axis] / self.cell[axis]).clamp(1.0, self.grid.size()[axis].into()));
        self.work += (columns * rows) as i64 * CELL_WORK;
        let [light, heavy] = match thin {
            [false, false] => return self.grid.wash(area, color),
            [false, true] => ['─', '━'],
            [true, false] => ['│', '┃'],
            [true, true] if size[1] >= 2.0 * size[0] => ['╷', '╻'],
            [true, true] => ['·', '▪'],
        };
        self.grid.mark(area, if size[0].min(size[1]) <= 2.0 { light } else { heavy }, color);
    }
}

/// The cells whose middles a span covers. One shorter than a cell gets the cell of its own middle, and never vanishes.
fn covered(start: f64, length: f64) -> Range<i64> {
    let middle = whole(start + length / 2.0);
    if length < 1.0 { middle..middle + 1 } else { whole(start + 0.5)..whole(start + length + 0.5) }
}

/// Rounds down, and stops far enough from the ends of the integers for a width to be added.
pub(super) fn whole(position: f64) -> i64 {
    i64::from(position.floor() as i32)
}
