//! The CPU rasteriser. It draws in horizontal bands that share nothing, so each stays in cache and could have a thread.
//!
//! [`Quad::texel_at`] defines every pixel. The other paths here are only quicker ways to the same bytes.

use crate::atlas::Atlas;
use crate::color::{Rgba, WHITE, blend, tint};
use crate::frame::Frame;
use crate::pixmap::Pixmap;
use crate::quad::Quad;

const BAND_ROWS: usize = 64;

/// Draws a frame at its logical size, with its shapes in the order that they stand in.
pub fn rasterize(frame: &Frame, atlas: &Atlas) -> Pixmap {
    let mut quads = Vec::with_capacity(frame.shapes().len());
    for shape in frame.shapes() {
        shape.lower(frame.size(), atlas, |quad| quads.push(quad));
    }

    let mut picture = Pixmap::filled(frame.size(), frame.background());
    let width = frame.size()[0] as usize;
    for (index, pixels) in picture.pixels_mut().chunks_mut(BAND_ROWS * width).enumerate() {
        let top = index * BAND_ROWS;
        let mut band = Band { top: top as u16, bottom: (top + pixels.len() / width) as u16, width, pixels };
        for quad in &quads {
            band.draw(quad, atlas);
        }
    }
    picture
}

/// The rows of a picture from `top` up to, but not including, `bottom`.
struct Band<'a> {
    top: u16,
    bottom: u16,
    width: usize,
    pixels: &'a mut [Rgba],
}

impl Band<'_> {
    fn draw(&mut self, quad: &Quad, atlas: &Atlas) {
        let [left, right] = [quad.min[0], quad.max[0]];
        for y in quad.min[1].max(self.top)..quad.max[1].min(self.bottom) {
            let row = &mut self.pixels[usize::from(y - self.top) * self.width..];
            draw_row(&mut row[left.into()..right.into()], y, quad, atlas.pages()[quad.source.page as usize].pixmap());
        }
    }
}

/// Draws row `y` of a quad onto `row`, which is exactly as wide.
fn draw_row(row: &mut [Rgba], y: u16, quad: &Quad, page: &Pixmap) {
    let ends = || (quad.texel_at([quad.min[0], y]), quad.texel_at([quad.max[0] - 1, y]));
    match quad.step_x {
        [0.0, 0.0] if let (Some([u, v]), _) = ends() => fill(row, tint(page.row(v.into())[usize::from(u)], quad.tint)),
        [1.0 | -1.0, 0.0] if let (Some([first, v]), Some([last, _])) = ends() => {
            let texels = page.row(v.into())[first.min(last).into()..=first.max(last).into()].iter();
            if first <= last { copy(row, texels, quad.tint) } else { copy(row, texels.rev(), quad.tint) }
        }
        _ => sample(row, y, quad, page),
    }
}

/// One colour all along: a rectangle.
fn fill(row: &mut [Rgba], color: Rgba) {
    if color[3] == 255 {
        row.fill(color);
    } else {
        row.iter_mut().for_each(|pixel| *pixel = blend(*pixel, color));
    }
}

/// One texel to each pixel: a sprite that is neither widened nor rotated.
fn copy<'a>(row: &mut [Rgba], texels: impl Iterator<Item = &'a Rgba>, color: Rgba) {
    let pairs = row.iter_mut().zip(texels);
    if color == WHITE {
        pairs.for_each(|(pixel, &texel)| *pixel = blend(*pixel, texel));
    } else {
        pairs.for_each(|(pixel, &texel)| *pixel = blend(*pixel, tint(texel, color)));
    }
}

/// Anything at all, a pixel at a time.
fn sample(row: &mut [Rgba], y: u16, quad: &Quad, page: &Pixmap) {
    for (pixel, x) in row.iter_mut().zip(quad.min[0]..) {
        if let Some([u, v]) = quad.texel_at([x, y]) {
            *pixel = blend(*pixel, tint(page.row(v.into())[usize::from(u)], quad.tint));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sprite;

    #[test]
    fn bands_and_quick_paths_give_the_plain_pixels() {
        let mut atlas = Atlas::new();
        let image = atlas.add(&Pixmap::from_ascii("#rg.b\nb.#rg\n.gb#r"));
        let mut frame = Frame::new([20, 3 * BAND_ROWS as u32 - 5], [10, 20, 30, 255]);
        for n in 0..400_u16 {
            let center = [f32::from(n % 53) / 2.0 - 3.0, f32::from(n) / 2.0 - 4.0];
            let tint = [WHITE, [200, 100, 50, 255], [90, 255, 255, 99]][usize::from(n % 3)];
            let scale = [1.0, [1.0, 2.5, 0.7, 9.0, 1.0][usize::from(n % 5)]];
            frame.sprite(0, Sprite { scale, tint, flip: [n % 2 == 0, n % 7 < 3], ..Sprite::new(image, center) });
            frame.rect(0, [20.0 - center[0], center[1]], [3.3, 2.2], tint);
        }

        let mut plain = Pixmap::filled(frame.size(), frame.background());
        for shape in frame.shapes() {
            shape.lower(frame.size(), &atlas, |quad| {
                for y in quad.min[1]..quad.max[1] {
                    let row = &mut plain.pixels_mut()[usize::from(y) * 20..][quad.min[0].into()..quad.max[0].into()];
                    sample(row, y, &quad, atlas.pages()[0].pixmap());
                }
            });
        }
        assert_eq!(rasterize(&frame, &atlas), plain);
    }
}
