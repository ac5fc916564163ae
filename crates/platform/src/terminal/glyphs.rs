//! Shows a frame in a terminal that is too small for its pixels: sprites as their glyphs, and text as real characters.
//!
//! Each cell stands for a whole number of pixels, so things that are evenly spaced on a multiple of it stay so.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::ops::Range;

use runewheel_draw::{Atlas, Circle, DrawList, DrawnImage, Primitive, Rect, Rgba, Text, TileSprite, text_width, tint};

use super::grid::{self, Grid};
use crate::over_black;

/// Draws the frame in at most so many columns and rows, with the game's own size of `cell` if that fits.
pub(super) fn draw(frame: &DrawList, atlas: &Atlas, cell: Option<[u32; 2]>, terminal: [u32; 2]) -> Grid {
    let fits = |cell: &[u32; 2]| (0..2).all(|axis| frame.size()[axis].div_ceil(cell[axis]) <= terminal[axis]);
    let mut sketch = Sketch::new(frame, cell.filter(fits).unwrap_or_else(|| cell_size(frame.size(), terminal)));
    for primitive in frame.primitives() {
        match primitive {
            Primitive::DrawnImage(sprite) => sketch.sprite(&sprite, atlas),
            Primitive::TileSprite(tile) => sketch.mosaic(primitive, atlas, tile_color(&tile, atlas)),
            Primitive::Circle(Circle { color, .. }) | Primitive::Polygon(_, color) => {
                sketch.scanlines(primitive, atlas, color)
            }
            Primitive::Rect(rect) => sketch.rect(&rect),
            Primitive::Text(string, text) => sketch.text(string, &text),
        }
    }
    sketch.finish()
}

/// The one colour of a tile, whose texture would only be noise. It is dimmed, so that glyphs stand out. An image that
/// is far larger than a cell has none.
fn tile_color(tile: &TileSprite, atlas: &Atlas) -> Option<Rgba> {
    let longest = atlas.size_of(tile.image).into_iter().max().unwrap_or(0);
    (f64::from(longest) * tile.zoom.factor() <= 64.0).then(|| tint(atlas.color_of(tile.image), [170, 170, 170, 255]))
}

/// The pixels to a cell. A cell is twice as tall as it is wide, and the screen may be stretched by a quarter to gain
/// cells: that is what lets 320 by 240 fill 80 by 24.
fn cell_size(frame: [u32; 2], terminal: [u32; 2]) -> [u32; 2] {
    let [width, height] = from_fn(|axis| frame[axis].div_ceil(terminal[axis]));
    [width.max((height * 2).div_ceil(5)), height.max((width * 8).div_ceil(5))]
}

/// A grid that is drawn on in screen coordinates.
pub(super) struct Sketch {
    grid: Grid,
    frame_size: [u32; 2],
    /// The pixels to a cell.
    cell: [f64; 2],
}

impl Sketch {
    pub(super) fn new(frame: &DrawList, cell: [u32; 2]) -> Self {
        let grid = Grid::new(from_fn(|axis| frame.size()[axis].div_ceil(cell[axis])), over_black(frame.background()));
        Self { grid, frame_size: frame.size(), cell: cell.map(f64::from) }
    }

    pub(super) fn finish(self) -> Grid {
        self.grid
    }

    pub(super) fn rect(&mut self, rect: &Rect) {
        self.shade(rect.top_left.map(f64::from), rect.size.map(f64::from), rect.color);
    }

    pub(super) fn text(&mut self, string: &str, text: &Text) {
        let [x, y] = text.pos.map(f64::from);
        let scale = f64::from(text.scale);
        let line_height = text.line_height();
        // Lines are whole rows apart, and never share one.
        let first_row = ((y + line_height / 2.0 - 0.5) / self.cell[1]).floor();
        let row_step = (line_height / self.cell[1]).round().max(1.0);

        for (number, line) in string.lines().enumerate() {
            let cells = grid::width(line) as f64;
            let mut left = text.align.left_edge(x / self.cell[0], cells).round();

            // Characters can be wider than the font. A line that fits in a window is nudged to fit here too.
            let pixels = f64::from(text_width(line)) * scale;
            if (0.0..=f64::from(self.frame_size[0]) - pixels).contains(&text.align.left_edge(x, pixels)) {
                left = left.min(f64::from(self.grid.size()[0]) - cells).max(0.0);
            }
            self.grid.write([left, first_row + number as f64 * row_step].map(whole), line, text.color);
        }
    }

    fn sprite(&mut self, sprite: &DrawnImage, atlas: &Atlas) {
        let center = sprite.center.map(f64::from);
        let color = tint(atlas.color_of(sprite.image), sprite.tint);
        let size = from_fn(|axis| f64::from(atlas.size_of(sprite.image)[axis]) * f64::from(sprite.scale[axis].abs()));

        let cells = grid::width(sprite.glyph);
        if cells > 0 {
            let left = (center[0] / self.cell[0] - cells as f64 / 2.0 + 0.5).floor();
            self.grid.write_glyph([left, center[1] / self.cell[1]].map(whole), sprite.glyph, color);
        } else if size[0] <= 4.0 * self.cell[0] && size[1] <= 2.0 * self.cell[1] {
            self.shade(from_fn(|axis| center[axis] - size[axis] / 2.0), size, color);
        } else {
            self.mosaic(Primitive::DrawnImage(*sprite), atlas, None);
        }
    }

    /// Draws a box: as the paper of the cells that it mostly covers, or as a line or a dot if it is too thin for that.
    fn shade(&mut self, corner: [f64; 2], size: [f64; 2], color: Rgba) {
        let thin: [bool; 2] = from_fn(|axis| size[axis] <= self.cell[axis] / 2.0);
        let area = from_fn(|axis| covered(corner[axis] / self.cell[axis], size[axis] / self.cell[axis]));
        let [light, heavy] = match thin {
            [false, false] => return self.grid.wash(area, color),
            [false, true] => ['─', '━'],
            [true, false] => ['│', '┃'],
            [true, true] if size[1] >= 2.0 * size[0] => ['╷', '╻'],
            [true, true] => ['·', '▪'],
        };
        self.grid.mark(area, if size[0].min(size[1]) <= 2.0 { light } else { heavy }, color);
    }

    /// Draws a circle, a line or a polygon: as the paper of the cells that it mostly covers, and a dot in the others.
    fn scanlines(&mut self, primitive: Primitive, atlas: &Atlas, color: Rgba) {
        let [width, height] = self.cell.map(|side| side as i64);
        let mut covered = BTreeMap::<_, i64>::new();
        primitive.lower(self.frame_size, atlas, &mut |run| {
            let left = i64::from(run.min[0]);
            let right = i64::from(run.max[0]);
            let row = i64::from(run.min[1]) / height;
            for column in left / width..=(right - 1) / width {
                *covered.entry([column, row]).or_default() +=
                    right.min((column + 1) * width) - left.max(column * width);
            }
        });
        let most = covered.values().copied().max().unwrap_or(0);
        for (cell, pixels) in covered {
            match cell.map(|at| at..at + 1) {
                area if 2 * pixels >= width * height => self.grid.wash(area, color),
                area if 4 * pixels >= most && color[3] >= 128 => self.grid.mark(area, '·', color),
                _ => {}
            }
        }
    }

    /// Draws a tile or a large sprite by giving each cell the colour of the pixel at its middle or, if that shows, `plain`.
    fn mosaic(&mut self, primitive: Primitive, atlas: &Atlas, plain: Option<Rgba>) {
        primitive.lower(self.frame_size, atlas, &mut |quad| {
            let page = atlas.pages()[quad.source.page as usize].pixmap();
            let middles = |axis: usize| {
                let side = self.cell[axis] as usize;
                let inside = quad.min[axis]..quad.max[axis];
                (0..).zip((side as u16 / 2..inside.end).step_by(side)).filter(move |(_, pixel)| inside.contains(pixel))
            };
            for (row, y) in middles(1) {
                for (column, x) in middles(0) {
                    if let Some([u, v]) = quad.texel_at([x, y]) {
                        let texel = page.row(v.into())[usize::from(u)];
                        let color = tint(plain.map_or(texel, |[r, g, b, _]| [r, g, b, texel[3]]), quad.tint);
                        self.grid.wash([column..column + 1, row..row + 1], color);
                    }
                }
            }
        });
    }
}

/// The cells whose middles a span covers. One shorter than a cell gets the cell of its own middle, and never vanishes.
fn covered(start: f64, length: f64) -> Range<i64> {
    let middle = whole(start + length / 2.0);
    if length < 1.0 { middle..middle + 1 } else { whole(start + 0.5)..whole(start + length + 0.5) }
}

/// Rounds down, and stops far enough from the ends of the integers for a width to be added.
fn whole(position: f64) -> i64 {
    i64::from(position.floor() as i32)
}

#[cfg(test)]
mod tests {
    use runewheel_draw::{Align, Pixmap};

    use super::super::grid::{Cell, Symbol};
    use super::*;

    const WHITE: Rgba = [255; 4];
    const RED: Rgba = [255, 0, 0, 255];

    /// Draws on 12 by 3 cells of 4 by 10 pixels. The sprite that `fill` is given is 12 by 10, and yellow.
    fn sketch(fill: impl FnOnce(&mut DrawList, DrawnImage)) -> Grid {
        let mut frame = DrawList::new([48, 30], [0, 0, 0, 255]);
        let mut atlas = Atlas::new();
        let image = atlas.add(&Pixmap::filled([12, 10], [200, 200, 0, 255]));
        fill(&mut frame, DrawnImage::new(image, [22.0, 15.0]));
        draw(&frame, &atlas, None, [12, 3])
    }

    /// Each row, with `#` where the paper is not black.
    fn papers(grid: &Grid) -> Vec<String> {
        grid.rows().map(|row| row.iter().map(|cell| if cell.paper == [0; 3] { '.' } else { '#' }).collect()).collect()
    }

    fn text(pos: [f32; 2], align: Align) -> Text {
        Text { pos, align, scale: 1, color: WHITE, font: None }
    }

    #[test]
    fn a_glyph_stands_out_on_a_picture_of_its_own_colour() {
        let grid = sketch(|frame, sprite| {
            frame.rect(0, [0.0; 2], [48.0, 30.0], [200, 200, 0, 255]);
            frame.sprite(0, DrawnImage { glyph: "@", ..sprite });
        });
        let cell = grid.rows().flatten().find(|it| it.symbol == Symbol::Letter('@')).unwrap();
        assert_eq!((cell.ink, cell.paper), ([255, 255, 64], [43, 43, 0]));
    }

    #[test]
    fn a_games_own_cell_is_used_where_it_fits() {
        let size_in = |terminal| draw(&DrawList::new([400, 240], WHITE), &Atlas::new(), Some([5, 10]), terminal).size();
        assert_eq!([[80, 24], [120, 40], [40, 12]].map(size_in), [[80, 24], [80, 24], [40, 12]]);
    }

    #[test]
    fn the_grid_fills_the_terminal_with_little_stretching() {
        let size_in = |terminal| draw(&DrawList::new([320, 240], WHITE), &Atlas::new(), None, terminal).size();
        assert_eq!(size_in([80, 24]), [80, 24]);
        assert_eq!(size_in([200, 24]), [80, 24]);
        assert_eq!(size_in([80, 60]), [80, 35]);
        assert_eq!(size_in([120, 40]), [107, 40]);
        assert_eq!(size_in([1, 1]), [1, 1]);
    }

    #[test]
    fn a_glyph_is_centred_in_the_colour_of_its_image_and_tint() {
        let grid = sketch(|frame, sprite| {
            frame.sprite(0, DrawnImage { glyph: "M", center: [2.0, 9.0], tint: RED, ..sprite });
            frame.sprite(0, DrawnImage { glyph: "/^\\", ..sprite });
            frame.sprite(0, DrawnImage { glyph: "<o>", center: [47.0, 20.0], ..sprite });
        });
        assert_eq!(grid.lines(), ["M", "    /^\\", "          <o"]);
        assert_eq!(
            grid.rows().next().unwrap()[0],
            Cell { symbol: Symbol::Letter('M'), ink: [200, 0, 0], paper: [0; 3] }
        );
    }

    #[test]
    fn a_sprite_without_a_glyph_is_its_shape_in_colour() {
        assert_eq!(papers(&sketch(|frame, sprite| frame.sprite(0, sprite)))[1], "....###.....");
        assert_eq!(
            sketch(|frame, sprite| frame.sprite(0, DrawnImage { scale: [0.1, 0.8], ..sprite })).lines()[1],
            "     │"
        );

        let slanted =
            sketch(|frame, sprite| frame.sprite(0, DrawnImage { scale: [9.0, 0.8], rotation: 0.6, ..sprite }));
        assert_eq!(papers(&slanted), ["####........", "....###.....", ".......####."]);
    }

    #[test]
    fn rectangles_are_paper_unless_they_are_thin() {
        let grid = sketch(|frame, _| {
            frame.rect(0, [8.0, 0.0], [12.0, 20.0], RED);
            frame.rect(0, [1.0, 3.0], [1.0, 1.0], WHITE);
            frame.rect(0, [40.0, 0.0], [2.0, 20.0], WHITE);
            frame.rect(0, [0.0, 28.0], [48.0, 1.0], WHITE);
        });
        assert_eq!(papers(&grid), ["..###.......", "..###.......", "............"]);
        assert_eq!(grid.lines(), ["·         │", "          │", "────────────"]);
    }

    #[test]
    fn text_keeps_its_alignment_by_the_width_of_its_characters() {
        let grid = sketch(|frame, _| {
            frame.text(0, "ab", text([4.0, 2.0], Align::Left));
            frame.text(0, "99", text([48.0, 2.0], Align::Right));
            frame.text(0, "GO\n한글", text([24.0, 10.0], Align::Center));
        });
        assert_eq!(grid.lines(), [" ab       99", "     GO", "    한글"]);
    }

    #[test]
    fn text_that_fits_a_window_is_not_cut_off() {
        let mut frame = DrawList::new([96, 32], WHITE);
        frame.text(0, "SCORE", text([64.0, 0.0], Align::Left));
        frame.text(0, "LEAVING", text([80.0, 16.0], Align::Left));
        assert_eq!(draw(&frame, &Atlas::new(), None, [12, 2]).lines(), ["       SCORE", "          LE"]);
    }

    #[test]
    fn extreme_numbers_are_clipped() {
        let grid = sketch(|frame, sprite| {
            for far in [f32::MIN, f32::MAX] {
                frame.sprite(0, DrawnImage { glyph: "M", center: [far; 2], ..sprite });
                frame.sprite(0, DrawnImage { scale: [far; 2], ..sprite });
                frame.rect(0, [far; 2], [1.0, f32::MAX], RED);
                frame.text(0, "a\nb", Text { scale: u32::MAX, ..text([far; 2], Align::Right) });
            }
            frame.rect(0, [-1e30; 2], [f32::MAX; 2], RED);
        });
        assert_eq!(grid, Grid::new([12, 3], [255, 0, 0]));
    }
}
