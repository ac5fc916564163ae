//! Shows a frame as pixels, two to a cell: the upper is the ink of a half block, and the lower is its paper.

use std::array::from_fn;

use runewheel_draw::{Atlas, Blend, DrawList, Pixmap, Primitive, rasterize};

use super::colors::{Rgb, over_black};
use super::grid::{Cell, Grid, Symbol};
use super::sketch::Sketch;

/// Draws the frame in at most so many columns and rows, if they hold it at half its size or more.
/// Any smaller, and glyphs are easier to read.
pub(super) fn draw(frame: &DrawList, atlas: &Atlas, [columns, rows]: [u32; 2]) -> Option<Grid> {
    let [width, height] = frame.size();
    let zoom = (columns / width).min(2 * rows / height);
    if zoom > 0 {
        let picture = rasterize(frame, atlas);
        Some(half_blocks([width * zoom, height * zoom], |x, y| over_black(picture.row(y / zoom)[(x / zoom) as usize])))
    } else {
        (width <= 2 * columns && height <= 4 * rows).then(|| halved(frame, atlas))
    }
}

/// The frame at half its size. The font does not survive that unless it was enlarged, so small text becomes characters.
fn halved(frame: &DrawList, atlas: &Atlas) -> Grid {
    let mut backdrop = frame.clone();
    let mut captions = Sketch::new(frame, [2, 4]);
    backdrop.retain(|primitive, style| {
        let is_in_place = style.transform.is_none() && style.clip.is_none();
        match primitive {
            Primitive::Text(string, text) if is_in_place && text.line_height() <= 16.0 => {
                captions.text(string, &text);
                return false;
            }
            // A panel hides or dims the text behind it.
            Primitive::Rect(rect) if is_in_place && style.blend == Blend::Normal => captions.rect(&rect),
            _ => {}
        }
        true
    });

    let picture = rasterize(&backdrop, atlas);
    let mut grid = half_blocks(frame.size().map(|side| side.div_ceil(2)), |x, y| average(&picture, [2 * x, 2 * y]));
    grid.take_letters(&captions.finish());
    grid
}

/// The colour of the two-by-two square at a corner. A root mean square, as light adds, keeps a lone star visible.
fn average(picture: &Pixmap, [left, top]: [u32; 2]) -> Rgb {
    let [last_x, last_y] = picture.size().map(|side| side - 1);
    let pixel = |[x, y]: [u32; 2]| over_black(picture.row((top + y).min(last_y))[(left + x).min(last_x) as usize]);
    let square = [[0, 0], [1, 0], [0, 1], [1, 1]].map(pixel);
    from_fn(|channel| (square.iter().map(|color| f32::from(color[channel]).powi(2)).sum::<f32>() / 4.0).sqrt() as u8)
}

fn half_blocks([width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> Rgb) -> Grid {
    Grid::from_fn([width, height.div_ceil(2)], |[x, row]| {
        let upper = pixel(x, 2 * row);
        let lower = if 2 * row + 1 < height { pixel(x, 2 * row + 1) } else { [0; 3] };
        if upper == lower { Cell::blank(upper) } else { Cell { symbol: Symbol::Mark('▀'), ink: upper, paper: lower } }
    })
}

#[cfg(test)]
mod tests {
    use runewheel_draw::{DrawnImage, Text};

    use super::*;

    const BLACK: [u8; 4] = [0, 0, 0, 255];

    /// The cells that show an image in a terminal of the given size.
    fn cells(art: &str, terminal: [u32; 2]) -> Vec<Cell> {
        let mut atlas = Atlas::new();
        let image = Pixmap::from_ascii(art);
        let mut frame = DrawList::new(image.size(), BLACK);
        frame.sprite(0, DrawnImage::new(atlas.add(&image), image.size().map(|side| side as f32 / 2.0)));
        draw(&frame, &atlas, terminal).unwrap().rows().flatten().copied().collect()
    }

    fn halves(ink: Rgb, paper: Rgb) -> Cell {
        Cell { symbol: Symbol::Mark('▀'), ink, paper }
    }

    #[test]
    fn a_cell_holds_two_pixels() {
        let red = [255, 0, 0];
        let green = [0, 255, 0];
        let blue = [0, 0, 255];
        let expected = [halves(red, blue), Cell::blank(green), halves(red, [0; 3]), Cell::blank([0; 3])];
        assert_eq!(cells("rg\nbg\nr.", [2, 2]), expected);
    }

    #[test]
    fn halving_keeps_a_lone_pixel_visible() {
        assert_eq!(cells("#.\n..\nrr\nrr", [1, 1]), [halves([127; 3], [255, 0, 0])]);
    }

    #[test]
    fn the_picture_is_as_large_as_fits_down_to_half_size() {
        let size_in =
            |terminal| draw(&DrawList::new([320, 240], BLACK), &Atlas::new(), terminal).map(|grid| grid.size());
        assert_eq!(size_in([700, 240]), Some([640, 240]));
        assert_eq!(size_in([320, 120]), Some([320, 120]));
        assert_eq!(size_in([320, 119]), Some([160, 60]));
        assert_eq!(size_in([160, 60]), Some([160, 60]));
        assert_eq!([size_in([159, 60]), size_in([160, 59])], [None, None]);
    }

    #[test]
    fn at_half_size_small_text_is_characters_unless_it_is_covered() {
        let mut frame = DrawList::new([40, 12], BLACK);
        frame.text(0, "abc", Text::new([0.0; 2], [255; 4]));
        frame.rect(0, [4.0, 0.0], [20.0, 12.0], BLACK);
        assert_eq!(draw(&frame, &Atlas::new(), [20, 3]).unwrap().lines(), ["", "ab", ""]);
    }
}
