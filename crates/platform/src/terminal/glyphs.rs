//! Shows a frame in a terminal that is too small for its pixels: sprites as their glyphs, and text as real characters.
//!
//! Each cell stands for a whole number of pixels, so things that are evenly spaced on a multiple of it stay so. Lights,
//! masks and screen effects are left out, as glyphs are read best without them.

use std::array::from_fn;
use std::collections::BTreeMap;

use glam::{DAffine2, DVec2};
use runewheel_draw::{
    Area, Atlas, Blend, CanvasGroupId, Circle, DEEPEST_GROUP, DrawList, DrawnImage, FrameBuilder, Gradient, Primitive,
    Processor, Ramp, Rgba, Style, Text, Texture, TileSprite, blend, tint,
};

use super::grid::{self, Grid};
use super::sketch::{CELL_WORK, Sketch, whole};

/// Draws the frame in at most so many columns and rows, with the game's own size of `cell` if that fits.
pub(super) fn draw(frame: &DrawList, atlas: &Atlas, cell: Option<[u32; 2]>, terminal: [u32; 2]) -> Grid {
    let fits = |cell: &[u32; 2]| (0..2).all(|axis| frame.size()[axis].div_ceil(cell[axis]) <= terminal[axis]);
    let sketch = Sketch::new(frame, cell.filter(fits).unwrap_or_else(|| cell_size(frame.size(), terminal)));
    let mut sketcher = Sketcher { sketch, frame, atlas, builder: FrameBuilder::default() };
    sketcher.builder.set_processor(Processor::Glyphs);
    sketcher.group(CanvasGroupId::SCREEN, frame.screen(), 255, 0);
    sketcher.sketch.finish()
}

/// Draws a draw list's primitives on a sketch.
struct Sketcher<'a> {
    sketch: Sketch,
    frame: &'a DrawList,
    atlas: &'a Atlas,
    builder: FrameBuilder,
}

impl Sketcher<'_> {
    /// Draws a group's primitives within a part of the screen, each faded by itself.
    fn group(&mut self, group: CanvasGroupId, bounds: Area, opacity: u8, depth: usize) {
        for (primitive, style) in self.frame.styled(group) {
            let style = Style { clip: Some(style.clip.map_or(bounds, |it| it.within(bounds))), ..*style };
            // Cells cannot be blended, so a glow or a shade is a veil.
            let veil = [255, 255, 255, if style.blend == Blend::Normal { opacity } else { opacity / 3 }];
            let colored = |color: Rgba| {
                let [r, g, b, _] = blend([color[0], color[1], color[2], 255], style.flash);
                tint([r, g, b, color[3]], veil)
            };
            let styled = (primitive, &style);
            match primitive {
                _ if self.sketch.is_spent() && !matches!(primitive, Primitive::Text(..) | Primitive::Group(_)) => {}
                Primitive::DrawnImage(sprite) => {
                    let color = colored(tint(self.atlas.color_of(sprite.image), sprite.tint));
                    self.sprite(&sprite, &style, color, veil);
                }
                Primitive::TileSprite(tile) => self.mosaic(styled, tile_color(&tile, self.atlas), veil),
                Primitive::Patch(_) | Primitive::Triangles(..) => self.mosaic(styled, None, veil),
                Primitive::Circle(Circle { color, .. }) | Primitive::Polygon(.., color) => {
                    self.scanlines(styled, colored(color))
                }
                Primitive::Rect(rect) => self.shade(rect.area(), &style, colored(rect.color)),
                Primitive::Gradient(Gradient { rect, end_color, ramp: Ramp::Linear(_) }) => {
                    self.shade(rect.area(), &style, colored(from_fn(|at| rect.color[at].midpoint(end_color[at]))));
                }
                Primitive::Text(string, text) => {
                    if let Some(pos) = seen_at(text.pos, &style, self.frame) {
                        self.sketch.text(string, &Text { pos, color: colored(text.color), ..text });
                    }
                }
                Primitive::Group(inner) if depth < DEEPEST_GROUP => {
                    let opacity = tint([self.frame[inner].opacity; 4], veil)[3];
                    self.group(inner, style.clip.unwrap_or(bounds), opacity, depth + 1);
                }
                Primitive::Gradient(_) | Primitive::Group(_) | Primitive::Effect(_) => {}
            }
        }
    }

    fn shade(&mut self, area: Area, style: &Style, color: Rgba) {
        let area = style.transform.map_or(area, |it| area.transformed(it));
        let area = style.clip.filter(|&clip| clip != self.frame.screen()).map_or(area, |clip| area.within(clip));
        if !area.is_empty() {
            self.sketch.shade(area.min.into(), area.size().into(), color);
        }
    }

    fn sprite(&mut self, sprite: &DrawnImage, style: &Style, color: Rgba, veil: Rgba) {
        let size = DVec2::from(self.atlas.size_of(sprite.image).map(f64::from))
            * DVec2::from(sprite.scale.map(f64::from)).abs();
        let (cell, cells) = (self.sketch.cell, grid::width(sprite.glyph));
        if cells > 0 {
            let Some([x, y]) = seen_at(sprite.center, style, self.frame).map(|it| it.map(f64::from)) else { return };
            let left = (x / cell[0] - cells as f64 / 2.0 + 0.5).floor();
            self.sketch.grid.write_glyph([left, y / cell[1]].map(whole), sprite.glyph, color);
        } else if size.x <= 4.0 * cell[0] && size.y <= 2.0 * cell[1] {
            self.shade(Area::new(DVec2::from(sprite.center.map(f64::from)) - size / 2.0, size), style, color);
        } else {
            self.mosaic((Primitive::DrawnImage(*sprite), style), None, veil);
        }
    }

    /// Draws a circle, a line or a polygon: as the paper of the cells that it mostly covers, and a dot in the others.
    fn scanlines(&mut self, styled: (Primitive<'_>, &Style), color: Rgba) {
        let [width, height] = self.sketch.cell.map(|side| side as i64);
        let mut covered = BTreeMap::<_, i64>::new();
        let frame = self.builder.build_one(self.frame, self.atlas, styled);
        self.sketch.work += frame.work;
        for run in frame.quads {
            let left = i64::from(run.min[0]);
            let right = i64::from(run.max[0]);
            let row = i64::from(run.min[1]) / height;
            for column in left / width..=(right - 1) / width {
                self.sketch.work += 2 * CELL_WORK;
                *covered.entry([column, row]).or_default() +=
                    right.min((column + 1) * width) - left.max(column * width);
            }
        }
        let most = covered.values().copied().max().unwrap_or(0);
        for (cell, pixels) in covered {
            match cell.map(|at| at..at + 1) {
                area if 2 * pixels >= width * height => self.sketch.grid.wash(area, color),
                area if 4 * pixels >= most && color[3] >= 128 => self.sketch.grid.mark(area, '·', color),
                _ => {}
            }
        }
    }

    /// Draws a tile or a large image by giving each cell the colour of the pixel at its middle or, if that shows, `plain`.
    fn mosaic(&mut self, styled: (Primitive<'_>, &Style), plain: Option<Rgba>, veil: Rgba) {
        let frame = self.builder.build_one(self.frame, self.atlas, styled);
        self.sketch.work += frame.work;
        for batch in frame.batches {
            let Texture::Page(page) = batch.material.texture else { continue };
            for quad in &frame.quads[batch.quads.start as usize..batch.quads.end as usize] {
                let middles = |axis: usize| {
                    let side = self.sketch.cell[axis] as i32;
                    let cell = |edge: i16| (i32::from(edge) + (side - 1) / 2) / side;
                    (cell(quad.min[axis])..cell(quad.max[axis])).map(move |at| (i64::from(at), at * side + side / 2))
                };
                let [columns, rows] = [0, 1].map(middles);
                for ((row, y), (column, x)) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                    self.sketch.work += 2 * CELL_WORK;
                    if let Some([u, v]) = quad.texel_at([x, y]) {
                        let texel = frame.page(page).pixmap().row(v.into())[usize::from(u)];
                        let color = tint(plain.map_or(texel, |[r, g, b, _]| [r, g, b, texel[3]]), quad.tint);
                        self.sketch.grid.wash([column..column + 1, row..row + 1], tint(color, veil));
                    }
                }
            }
        }
    }
}

/// Where a point is on the screen, unless a clip that is smaller than the screen hides it.
fn seen_at(point: [f32; 2], style: &Style, frame: &DrawList) -> Option<[f32; 2]> {
    let point = style.transform.unwrap_or(DAffine2::IDENTITY).transform_point2(point.map(f64::from).into());
    let is_inside = |clip: Area| clip == frame.screen() || (point.cmpge(clip.min) & point.cmple(clip.max)).all();
    style.clip.is_none_or(is_inside).then(|| point.to_array().map(|it| it as f32))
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
        Text { align, ..Text::new(pos, WHITE) }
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
    fn a_text_and_its_shadow_show_once() {
        let grid = sketch(|frame, _| {
            for pos in [[6.0, 4.0], [4.0, 2.0], [24.0, 2.0]] {
                frame.text(0, "ab", text(pos, Align::Left));
            }
        });
        assert_eq!(grid.lines().concat().matches('a').count(), 2);
        assert_eq!(grid.lines().concat().matches('b').count(), 2);
    }

    #[test]
    fn text_that_fits_a_window_is_not_cut_off() {
        let mut frame = DrawList::new([96, 32], WHITE);
        frame.text(0, "SCORE", text([64.0, 0.0], Align::Left));
        frame.text(0, "LEAVING", text([80.0, 16.0], Align::Left));
        assert_eq!(draw(&frame, &Atlas::new(), None, [12, 2]).lines(), ["       SCORE", "          LE"]);
    }

    #[test]
    fn a_clip_cuts_paper_and_hides_text_and_a_glow_is_a_veil() {
        let grid = sketch(|frame, _| {
            let clip = Some(Area::new(DVec2::ZERO, DVec2::new(8.0, 30.0)));
            frame.set_style(Style { clip, blend: Blend::Add, ..Style::default() });
            frame.rect(0, [0.0; 2], [48.0, 10.0], RED);
            frame.text(0, "in", text([0.0, 12.0], Align::Left));
            frame.text(0, "out", text([24.0, 12.0], Align::Left));
        });
        assert_eq!((&*papers(&grid)[0], &*grid.lines().concat()), ("##..........", "in"));
        assert_eq!(grid.rows().next().unwrap()[0].paper, [85, 0, 0]);
    }

    #[test]
    fn a_flood_is_cut_short_and_leaves_the_text() {
        let mut frame = DrawList::new([400, 200], WHITE);
        (0..1000).for_each(|_| frame.rect(0, [0.0; 2], [400.0, 200.0], RED));
        frame.rect(0, [0.0; 2], [400.0, 200.0], WHITE);
        frame.text(1, "HUD", text([0.0; 2], Align::Left));
        let grid = draw(&frame, &Atlas::new(), None, [400, 100]);
        assert_eq!((&*grid.lines().concat(), grid.rows().flatten().last().unwrap().paper), ("HUD", [255, 0, 0]));
    }

    #[test]
    fn extreme_numbers_are_clipped() {
        let grid = sketch(|frame, sprite| {
            for far in [f32::MIN, f32::MAX] {
                frame.sprite(0, DrawnImage { glyph: "M", center: [far; 2], ..sprite });
                frame.sprite(0, DrawnImage { scale: [far; 2], ..sprite });
                frame.rect(0, [far; 2], [1.0, f32::MAX], RED);
                frame.text(0, "a\nb", Text { scale: u32::MAX as f32, ..text([far; 2], Align::Right) });
            }
            frame.rect(0, [-1e30; 2], [f32::MAX; 2], RED);
        });
        assert_eq!(grid, Grid::new([12, 3], [255, 0, 0]));
    }
}
