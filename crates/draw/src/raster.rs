//! The CPU rasteriser. It draws each pass in horizontal bands that share nothing, so each stays in cache and can have a
//! thread.

mod lanes;
mod sampler;
mod shaders;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use self::lanes::{Brush, LANES};
use self::sampler::Sampler;
use self::shaders::Scratch;
use crate::color::{CLEAR, Rgba, premultiply, unpremultiply};
use crate::{Atlas, DrawList, Frame, FrameBuilder, Material, Modulation, Output, Pass, Pixmap, Quad, Texture};

const BAND_ROWS: usize = 64;

/// Renders a sorted draw list at its logical size.
pub fn rasterize(list: &DrawList, atlas: &Atlas) -> Pixmap {
    let mut builder = FrameBuilder::default();
    let pixels = Rasterizer::default().picture(builder.build(list, atlas, Output::Screen));
    Pixmap::from_pixels(list.size(), pixels)
}

/// Executes frames on the CPU. It keeps its targets from one to the next.
#[derive(Default)]
pub struct Rasterizer {
    targets: Vec<Vec<Rgba>>,
    /// Whether the targets are in straight alpha. Premultiplied bytes lose the colours of what is nearly clear.
    is_straight: bool,
}

impl Rasterizer {
    /// Draws a frame, and gives its picture row by row, in straight alpha.
    pub fn picture(mut self, frame: Frame<'_>) -> Vec<Rgba> {
        let is_plain = frame.batches.iter().all(|batch| batch.material.is_plain());
        let is_opaque = matches!(frame.passes, [Pass { clear: Some([.., 255]), .. }]);
        self.is_straight = is_plain && frame.passes.len() == 1 && !is_opaque;
        self.draw(frame, |bands| bands.into_iter().for_each(Band::draw));
        let mut pixels = self.targets.swap_remove(frame.output() as usize);
        if !self.is_straight && !is_opaque {
            pixels.iter_mut().filter(|pixel| pixel[3] < 255).for_each(|pixel| *pixel = unpremultiply(*pixel));
        }
        pixels
    }

    /// Draws a frame, and gives its premultiplied picture. `share` must draw each band, which it may do on other threads.
    pub fn draw(&mut self, frame: Frame<'_>, share: impl Fn(Vec<Band<'_>>)) -> &[Rgba] {
        self.targets.resize_with(frame.targets.len(), Vec::new);
        for pass in frame.passes {
            let [width, height] = frame.targets[pass.target as usize].map(|side| side as usize);
            let mut pixels = std::mem::take(&mut self.targets[pass.target as usize]);
            if pixels.len() != width * height {
                pixels = vec![CLEAR; width * height];
            }
            let sources = Sources { frame, targets: &self.targets };
            let is_straight = self.is_straight;
            let band = |(at, pixels)| Band {
                top: at * BAND_ROWS,
                width,
                pixels,
                is_straight,
                pass,
                quads: Vec::new(),
                sources,
            };
            let mut bands = Vec::from_iter(pixels.chunks_mut(BAND_ROWS * width).enumerate().map(band));
            for at in pass.batches.clone() {
                let batch = &frame.batches[at];
                for index in batch.quads.clone() {
                    let rows = pixels_of(&frame.quads[index as usize], &batch.material, 1, 0..height);
                    let reached =
                        if rows.is_empty() { 0..0 } else { rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS) };
                    bands[reached].iter_mut().for_each(|band| band.quads.push([at as u32, index]));
                }
            }
            share(bands);
            self.targets[pass.target as usize] = pixels;
        }
        &self.targets[frame.output() as usize]
    }
}

/// The pixels that a quad takes along an axis, within a range.
#[inline(always)]
fn pixels_of(quad: &Quad, material: &Material, axis: usize, within: Range<usize>) -> Range<usize> {
    let pixel = |cell: i16| {
        let pixel = i32::from(cell) * i32::from(material.grain) + i32::from(material.shift[axis]);
        pixel.max(within.start as i32).min(within.end as i32) as usize
    };
    pixel(quad.min[axis])..pixel(quad.max[axis])
}

/// All that a pass can read.
#[derive(Clone, Copy)]
struct Sources<'a> {
    frame: Frame<'a>,
    targets: &'a [Vec<Rgba>],
}

impl<'a> Sources<'a> {
    /// A texture's texels, and how many make a row.
    fn texels(&self, texture: Texture) -> (&'a [Rgba], usize) {
        match texture {
            Texture::Page(page) => {
                let pixmap = self.frame.page(page).pixmap();
                (pixmap.pixels(), pixmap.size()[0] as usize)
            }
            Texture::Target(at) => (&self.targets[at as usize], self.frame.targets[at as usize][0] as usize),
        }
    }

    /// Copies a target's pixels at some cells of a row. Past its edge, the nearest is taken.
    fn copy_row(&self, target: u32, columns: Range<i32>, row: i32, copy: &mut [Rgba]) {
        let (pixels, width) = self.texels(Texture::Target(target));
        let row = &pixels[(row.max(0) as usize).min(pixels.len() / width - 1) * width..][..width];
        match row.get(columns.start as usize..columns.end as usize) {
            Some(part) => copy[..part.len()].copy_from_slice(part),
            None => copy.iter_mut().zip(columns).for_each(|(it, x)| *it = row[(x.max(0) as usize).min(width - 1)]),
        }
    }
}

/// Some rows of a pass's target, and the quads that reach into them.
pub struct Band<'a> {
    top: usize,
    width: usize,
    pixels: &'a mut [Rgba],
    is_straight: bool,
    pass: &'a Pass,
    /// The indices of each quad's batch and of the quad.
    quads: Vec<[u32; 2]>,
    sources: Sources<'a>,
}

/// Room for one row of a quad at each step on its way to the target.
struct Rows {
    shaded: Vec<Rgba>,
    modulation: Vec<Rgba>,
    finished: Vec<Rgba>,
    enlarged: Vec<Rgba>,
    scratch: Scratch,
}

impl Band<'_> {
    /// About how many plain pixels the band's quads are worth, with overdraw counted.
    pub fn work(&self) -> usize {
        let Frame { batches, quads, .. } = self.sources.frame;
        let work = |&[batch, quad]: &[u32; 2]| {
            let material = &batches[batch as usize].material;
            let [columns, rows] = self.area(&quads[quad as usize], material);
            columns.len() * rows.len() * if material.is_plain() { 1 } else { 4 }
        };
        self.quads.iter().map(work).sum()
    }

    /// Draws the band, with the widest vectors that this processor has.
    pub fn draw(self) {
        self.draw_at(Level::new());
    }

    fn draw_at(mut self, level: Level) {
        self.clear();
        let (frame, quads) = (self.sources.frame, std::mem::take(&mut self.quads));
        let row = || vec![CLEAR; if quads.is_empty() { 0 } else { self.width + LANES }];
        let rows = &mut Rows {
            shaded: row(),
            modulation: row(),
            finished: row(),
            enlarged: row(),
            scratch: Scratch::default(),
        };
        for run in quads.chunk_by(|a, b| a[0] == b[0]) {
            let material = &frame.batches[run[0][0] as usize].material;
            let texels = self.sources.texels(material.texture);
            let is_plain = material.is_plain() && material.grain == 1;
            dispatch!(level, simd => for &[_, quad] in run {
                let quad = &frame.quads[quad as usize];
                if !(is_plain && self.copy_quad(simd, quad, material, texels)) {
                    simd.vectorize(#[inline(always)] || self.shade_quad(simd, quad, material, texels, rows));
                }
            });
        }
    }

    fn clear(&mut self) {
        let Pass { clear: Some(color), cleared, .. } = *self.pass else { return };
        let color = if self.is_straight { color } else { premultiply(color) };
        let [[left, top], [right, bottom]] = cleared.map(|corner| corner.map(|it| it as usize));
        let rows = (self.top..).zip(self.pixels.chunks_mut(self.width)).filter(|(y, _)| (top..bottom).contains(y));
        rows.for_each(|(_, row)| row[left..right].fill(color));
    }

    /// The columns and the rows of the band that a quad takes.
    #[inline(always)]
    fn area(&self, quad: &Quad, material: &Material) -> [Range<usize>; 2] {
        let bottom = (self.top + BAND_ROWS).min(self.sources.frame.targets[self.pass.target as usize][1] as usize);
        [pixels_of(quad, material, 0, 0..self.width), pixels_of(quad, material, 1, self.top..bottom)]
    }

    /// Draws a plain quad if it is a box of its page as that lies there, as most are.
    #[inline(always)]
    fn copy_quad<S: Simd>(&mut self, simd: S, quad: &Quad, material: &Material, texels: (&[Rgba], usize)) -> bool {
        let [columns, rows] = self.area(quad, material);
        let corners = [[columns.start, rows.start], [columns.end.wrapping_sub(1), rows.end - 1]];
        let [Some(first), Some(last)] = corners.map(|it| quad.texel_at(it.map(|it| it as i32))) else { return false };
        let spans =
            |axis: usize| usize::from(last[axis].wrapping_sub(first[axis])) + 1 == [&columns, &rows][axis].len();
        if (quad.step_x, quad.step_y) != ([1.0, 0.0], [0.0, 1.0]) || !spans(0) || !spans(1) {
            return false;
        }
        let (brush, (texels, stride)) = (Brush::new(simd, columns.len(), self.is_straight), texels);
        for (y, v) in rows.zip(usize::from(first[1])..) {
            let under = &mut self.pixels[(y - self.top) * self.width + columns.start..];
            brush.lay_straight(under, &texels[v * stride + usize::from(first[0])..], quad.tint);
        }
        true
    }

    /// Draws any quad: each row of cells is shaded, finished, enlarged to pixels and blended.
    #[inline(always)]
    fn shade_quad<S: Simd>(
        &mut self,
        simd: S,
        quad: &Quad,
        material: &Material,
        texels: (&[Rgba], usize),
        Rows { shaded, modulation, finished, enlarged, scratch }: &mut Rows,
    ) {
        let [pixels, rows] = self.area(quad, material);
        if pixels.is_empty() {
            return;
        }
        let grain = usize::from(material.grain);
        let cell = |axis: usize, pixel: usize| {
            let pixel = pixel as i32 - i32::from(material.shift[axis]);
            (pixel.div_euclid(grain as i32), pixel.rem_euclid(grain as i32) as usize)
        };
        let (first, hidden) = cell(0, pixels.start);
        let columns = first..cell(0, pixels.end - 1).0 + 1;
        let sampler = Sampler::new(texels, matches!(material.texture, Texture::Page(_)), quad);
        let mut shading = shaders::Shading::new(sampler, material, columns.clone(), self.sources.frame, scratch);
        let (brush, is_plain) = (Brush::new(simd, pixels.len(), self.is_straight), material.is_plain());

        let mut y = rows.start;
        while y < rows.end {
            let (row, passed) = cell(1, y);
            shading.shade(row, &mut shaded[..columns.len()]);
            if let Modulation::Light(target) | Modulation::Mask(target) = material.modulation {
                self.sources.copy_row(target, columns.clone(), row, modulation);
            }
            let mut colors = &shaded[..];
            if !is_plain {
                let length = columns.len().next_multiple_of(LANES);
                lanes::finish(simd, [shaded, modulation], &mut finished[..length], material, shading.rest());
                colors = finished;
            }
            if grain > 1 {
                enlarge(colors, grain, hidden, &mut enlarged[..pixels.len()]);
                colors = enlarged;
            }
            let end = (y + grain - passed).min(rows.end);
            for y in std::mem::replace(&mut y, end)..end {
                let under = &mut self.pixels[(y - self.top) * self.width + pixels.start..];
                match is_plain {
                    true => brush.lay_straight(under, colors, quad.tint),
                    false => brush.lay(under, colors, material.blend),
                }
            }
        }
    }
}

/// Repeats each cell's colour `grain` times, less the `hidden` pixels of the first.
#[inline(never)]
fn enlarge(cells: &[Rgba], grain: usize, hidden: usize, pixels: &mut [Rgba]) {
    let (first, rest) = pixels.split_at_mut((grain - hidden).min(pixels.len()));
    first.fill(cells[0]);
    rest.chunks_mut(grain).zip(&cells[1..]).for_each(|(pixels, &color)| pixels.fill(color));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::{WHITE, blend, tint};
    use crate::{DrawnImage, Primitive, TileSprite, Zoom};

    fn plain(frame: Frame<'_>, background: Rgba) -> Vec<Rgba> {
        let [width, height] = frame.targets[0].map(|side| side as usize);
        let mut picture = vec![background; width * height];
        for batch in frame.batches {
            let Texture::Page(page) = batch.material.texture else { panic!("{batch:?}") };
            for quad in &frame.quads[batch.quads.start as usize..batch.quads.end as usize] {
                for (x, y) in (quad.min[1]..quad.max[1]).flat_map(|y| (quad.min[0]..quad.max[0]).map(move |x| (x, y))) {
                    let Some([u, v]) = quad.texel_at([x.into(), y.into()]) else { continue };
                    let texel = frame.page(page).pixmap().row(v.into())[usize::from(u)];
                    let pixel = &mut picture[y as usize * width + x as usize];
                    *pixel = blend(*pixel, tint(texel, quad.tint));
                }
            }
        }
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
            let mut builder = FrameBuilder::default();
            let frame = builder.build(&frame, &atlas, Output::Screen);
            for level in [Level::new(), Level::baseline()] {
                let draw = |bands: Vec<Band>| bands.into_iter().rev().for_each(|band| band.draw_at(level));
                let mut rasterizer = Rasterizer { is_straight: background[3] < 255, ..Rasterizer::default() };
                assert!(rasterizer.draw(frame, draw) == plain(frame, background));
            }
        }
    }
}
