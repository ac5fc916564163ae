//! The CPU rasteriser. It draws in horizontal bands that share nothing, so each stays in cache and can have a thread.
//!
//! [`Quad::texel_at`] and [`blend`](crate::blend) define every pixel. The paths here only get the same bytes sooner.

mod lanes;

use fearless_simd::{Level, Simd, dispatch};

use self::lanes::{Brush, LANES};
use crate::atlas::Atlas;
use crate::color::{CLEAR, Rgba};
use crate::draw_list::DrawList;
use crate::pixmap::Pixmap;
use crate::quad::Quad;

const BAND_ROWS: usize = 64;

/// Renders a draw list at its logical size, with its primitives in the order that they stand in.
pub fn rasterize(frame: &DrawList, atlas: &Atlas) -> Pixmap {
    rasterize_with(frame, atlas, |bands| bands.into_iter().for_each(Band::draw))
}

/// Renders a draw list as [`rasterize`] does, but `share` must draw each band, which it may do on other threads.
pub fn rasterize_with(frame: &DrawList, atlas: &Atlas, share: impl FnOnce(Vec<Band<'_>>)) -> Pixmap {
    let mut picture = Pixmap::filled(frame.size(), frame.background());
    let width = frame.size()[0] as usize;
    let is_opaque = frame.background()[3] == 255;
    let band = |(at, pixels)| Band { top: at * BAND_ROWS, width, pixels, is_opaque, quads: Vec::new(), atlas };
    let mut bands: Vec<_> = picture.pixels_mut().chunks_mut(BAND_ROWS * width).enumerate().map(band).collect();
    frame.lower(atlas, |quad| {
        let [first, last] = [quad.min[1], quad.max[1] - 1].map(|y| usize::from(y) / BAND_ROWS);
        for band in &mut bands[first..=last] {
            band.quads.push(quad);
        }
    });
    share(bands);
    picture
}

/// Some rows of a frame, and the quads that reach into them.
pub struct Band<'a> {
    top: usize,
    width: usize,
    pixels: &'a mut [Rgba],
    /// Whether the background is opaque, as blending then keeps it.
    is_opaque: bool,
    quads: Vec<Quad>,
    atlas: &'a Atlas,
}

impl Band<'_> {
    /// How many pixels the band's quads cover, with overdraw counted.
    pub fn work(&self) -> usize {
        self.quads.iter().map(|quad| self.rows(quad).len() * usize::from(quad.max[0] - quad.min[0])).sum()
    }

    /// Draws the band, with the widest vectors that this processor has.
    pub fn draw(self) {
        self.draw_at(Level::new());
    }

    fn draw_at(mut self, level: Level) {
        let quads = std::mem::take(&mut self.quads);
        let mut gathered = vec![CLEAR; self.width + LANES];
        dispatch!(level, simd => for quad in &quads { self.draw_quad(simd, quad, &mut gathered) });
    }

    #[inline]
    fn rows(&self, quad: &Quad) -> std::ops::Range<u16> {
        quad.min[1].max(self.top as u16)..quad.max[1].min((self.top + BAND_ROWS) as u16)
    }

    /// Draws the band's part of one quad. `gathered` is scratch space for a row of texels.
    #[inline(always)]
    fn draw_quad<S: Simd>(&mut self, simd: S, quad: &Quad, gathered: &mut [Rgba]) {
        let page = self.atlas.pages()[quad.source.page as usize].pixmap();
        let rows = self.rows(quad);
        let [left, right] = [quad.min[0], quad.max[0]];
        let stride = page.size()[0] as usize;
        let brush = Brush::new(simd, quad.tint, (right - left).into(), self.is_opaque);
        let start = |y: u16| (usize::from(y) - self.top) * self.width + usize::from(left);
        let index = |[u, v]: [u16; 2]| usize::from(v) * stride + usize::from(u);

        // Most quads are a box of their page, as it lies there.
        if (quad.step_x, quad.step_y) == ([1.0, 0.0], [0.0, 1.0])
            && let (Some(first), Some(last)) = (quad.texel_at(quad.min), quad.texel_at(quad.max.map(|it| it - 1)))
            && (0..2).all(|axis| last[axis] - first[axis] == quad.max[axis] - 1 - quad.min[axis])
        {
            for y in rows {
                brush
                    .lay(&mut self.pixels[start(y)..], &page.pixels()[index([first[0], first[1] + y - quad.min[1]])..]);
            }
            return;
        }
        // Unless the quad is rotated, rows that start at the same texel are the same.
        let is_upright = quad.step_x[1] == 0.0 && quad.step_y[0] == 0.0;
        let mut last = None;
        for y in rows {
            let first = quad.texel_at([left, y]);
            if !is_upright || first.is_none() || first != last {
                let texel = |x| quad.texel_at([x, y]).map_or(CLEAR, |at| page.pixels()[index(at)]);
                gathered.iter_mut().zip(left..right).for_each(|(gathered, x)| *gathered = texel(x));
            }
            last = first;
            brush.lay(&mut self.pixels[start(y)..], gathered);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::{WHITE, blend, tint};
    use crate::{DrawnImage, Primitive, TileSprite, Zoom};

    fn plain(frame: &DrawList, atlas: &Atlas) -> Pixmap {
        let mut picture = Pixmap::filled(frame.size(), frame.background());
        frame.lower(atlas, |quad| {
            for (x, y) in (quad.min[1]..quad.max[1]).flat_map(|y| (quad.min[0]..quad.max[0]).map(move |x| (x, y))) {
                let Some([u, v]) = quad.texel_at([x, y]) else { continue };
                let texel = atlas.pages()[quad.source.page as usize].pixmap().row(v.into())[usize::from(u)];
                let pixel = &mut picture.pixels_mut()[usize::from(y) * frame.size()[0] as usize + usize::from(x)];
                *pixel = blend(*pixel, tint(texel, quad.tint));
            }
        });
        picture
    }

    #[test]
    fn bands_and_vectors_give_the_plain_pixels() {
        let mut atlas = Atlas::new();
        let mut wide = Pixmap::filled([1100, 4], CLEAR);
        (0u32..).zip(wide.pixels_mut()).for_each(|(n, pixel)| *pixel = n.wrapping_mul(2_654_435_761).to_le_bytes());
        // It has a page to itself, so its last texels have nothing after them.
        let wide = atlas.add(&wide);
        let part = atlas.add_part(wide, [1081, 0], [19, 4]).unwrap();
        let images = [atlas.add(&Pixmap::from_ascii("#rg.b\nb.#rg\n.gb#r")), part, wide];
        for background in [[10, 20, 30, 255], [10, 20, 30, 40]] {
            let mut frame = DrawList::new([29, 3 * BAND_ROWS as u32 - 5], background);
            for n in 0..800_u16 {
                let center = [f32::from(n % 71) / 2.0 - 3.0, f32::from(n) / 4.0 - 4.0];
                let at = usize::from(n);
                let image = images[at % 13 / 6];
                let tint = [WHITE, [200, 100, 50, 255], [90, 255, 255, 99]][at % 3];
                let scale = [if n % 17 == 0 { 2.5 } else { 1.0 }, [1.0, 2.5, 0.7, 1.0, 1.0][at % 5]];
                let flip = [n % 4 == 0, n % 7 < 2];
                let rotation = if n % 11 == 0 { f32::from(n) } else { 0.0 };
                frame.sprite(0, DrawnImage { scale, tint, flip, rotation, ..DrawnImage::new(image, center) });
                if n % 9 == 0 {
                    let corner = center.map(|it| f64::from(it) * 0.99);
                    let zoom = Zoom::new([1.0, 1.3][at % 2]);
                    frame.push(
                        0,
                        Primitive::TileSprite(TileSprite {
                            is_transposed: n % 5 == 0,
                            ..TileSprite::new(part, corner, zoom)
                        }),
                    );
                    frame.rect(0, [29.0 - center[0], center[1]], [9.3, 2.2], tint);
                }
            }
            for level in [Level::new(), Level::baseline()] {
                let draw = |bands: Vec<Band>| bands.into_iter().rev().for_each(|band| band.draw_at(level));
                assert_eq!(rasterize_with(&frame, &atlas, draw), plain(&frame, &atlas));
            }
        }
    }
}
