//! Lowers primitives to quads. All placing, rounding and clipping happens here, once, so renderers cannot disagree.
//!
//! Every primitive but a tile sprite has its corner snapped to a whole pixel first. It therefore covers the same
//! pattern of pixels wherever it stands, and moves without shimmering.

use std::array::from_fn;

use crate::atlas::{Atlas, Texels};
use crate::color::Rgba;
use crate::primitive::{DrawnImage, Primitive, Text, TileSprite, Zoom};
use crate::scanline;

/// A bias, in pixels right and down, that settles every tie the same way. Round numbers put positions exactly between
/// two pixels, and pixels exactly between two texels, where the last bit of a float would pick the side.
pub(crate) const LEAN: f64 = 1.0 / 128.0;
/// More than the error, in pixels, of a position on the screen in single precision.
const FLOAT_ERROR: f64 = 1.0 / 2048.0;

/// A box of pixels, and the rule by which each finds its texel.
///
/// The pixel `x` right of and `y` below `min` shows the texel at `origin + y * step_y + x * step_x`, rounded down and
/// counted from the corner of `source`. Where that falls outside `source`, the pixel is left alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// The top left pixel of the box, which is never empty and lies wholly within the frame.
    pub min: [u16; 2],
    /// One past the bottom right pixel.
    pub max: [u16; 2],
    /// The texels to draw from.
    pub source: Texels,
    /// The place in `source` that the top left pixel shows.
    pub origin: [f32; 2],
    /// How far the place in `source` moves for each pixel to the right.
    pub step_x: [f32; 2],
    /// How far the place in `source` moves for each pixel down.
    pub step_y: [f32; 2],
    /// The colour that multiplies every texel.
    pub tint: Rgba,
}

impl Quad {
    /// The texel of the source's page that a pixel inside the box shows, if any.
    #[inline]
    pub fn texel_at(&self, pixel: [u16; 2]) -> Option<[u16; 2]> {
        let x = f32::from(pixel[0] - self.min[0]);
        let y = f32::from(pixel[1] - self.min[1]);
        let along = |axis: usize| {
            let place = self.origin[axis] + y * self.step_y[axis] + x * self.step_x[axis];
            (place >= 0.0 && place < f32::from(self.source.size[axis])).then(|| self.source.corner[axis] + place as u16)
        };
        Some([along(0)?, along(1)?])
    }
}

impl Primitive<'_> {
    /// Hands `emit` the quads of whatever part of this primitive lies within a frame of the given size.
    #[inline(never)]
    pub fn lower(&self, size: [u32; 2], atlas: &Atlas, mut emit: &mut dyn FnMut(Quad)) {
        let frame_size = size.map(f64::from);
        let mut fill =
            |near, far, color| rect_quad(near, far, color, atlas, frame_size).into_iter().for_each(&mut emit);
        let mut run = |row: f64, [left, right]: [f64; 2], color| {
            fill([left - 2.0 * LEAN, row], [right - 2.0 * LEAN, row + 1.0], color)
        };
        match self {
            Self::DrawnImage(sprite) => place_sprite(sprite, atlas).quad(frame_size).into_iter().for_each(emit),
            Self::TileSprite(tile_sprite) => {
                tile_sprite_quad(tile_sprite, atlas, frame_size).into_iter().for_each(emit)
            }
            Self::Rect(rect) => {
                let near = rect.top_left.map(f64::from);
                fill(near, from_fn(|axis| near[axis] + f64::from(rect.size[axis])), rect.color);
            }
            Self::Circle(circle) => scanline::circle(circle, frame_size[1], |row, edges| run(row, edges, circle.color)),
            Self::Polygon(corners, color) => {
                scanline::polygon(corners, frame_size[1], |row, edges| run(row, edges, *color))
            }
            Self::Text(string, text) => {
                place_letters(string, text, atlas).filter_map(|letter| letter.quad(frame_size)).for_each(emit);
            }
        }
    }
}

impl DrawnImage<'_> {
    /// Whether the image is neither scaled nor rotated.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.scale == [1.0; 2] && self.rotation == 0.0
    }

    /// The quad of a plain image. It needs only whole numbers, which give just what a [`Placement`] would.
    #[inline(always)]
    pub(crate) fn plain_quad(&self, frame_size: [u32; 2], atlas: &Atlas) -> Option<Quad> {
        // A corner further left or up than this is off the screen. Adding it lets truncation round down.
        const MARGIN: i32 = 2 * crate::MAX_SIDE as i32;
        let source = atlas.region_of(self.image);
        let along = |axis: usize| {
            let side = i32::from(source.size[axis]);
            let edge = f64::from(self.center[axis]) - f64::from(side) / 2.0 + (0.5 + LEAN);
            let corner = i32::from((edge + f64::from(MARGIN)) as u16) - MARGIN;
            let min = corner.max(0);
            let max = (corner + side).min(frame_size[axis] as i32);
            let place = (min - corner) as f32 + (0.5 + LEAN) as f32;
            let (origin, step) = if self.flip[axis] { (side as f32 - place, -1.0) } else { (place, 1.0) };
            (min < max).then_some((min as u16, max as u16, origin, step))
        };
        let (x, y) = (along(0)?, along(1)?);
        let min = [x.0, y.0];
        let max = [x.1, y.1];
        let origin = [x.2, y.2];
        Some(Quad { min, max, source, origin, step_x: [x.3, 0.0], step_y: [0.0, y.3], tint: self.tint })
    }
}

/// A region of the atlas, placed on the frame. Doubles hold any product of a primitive's floats without overflow.
struct Placement {
    source: Texels,
    /// The top left corner before rotation.
    corner: [f64; 2],
    /// The scale, which is negative along an axis that is mirrored.
    scale: [f64; 2],
    /// The rotation about the centre, in radians.
    rotation: f64,
    tint: Rgba,
}

impl Placement {
    fn quad(&self, frame_size: [f64; 2]) -> Option<Quad> {
        let Self { source, scale, tint, .. } = *self;
        let half_source = source.size.map(|side| f64::from(side) / 2.0);
        let half: [f64; 2] = from_fn(|axis| half_source[axis] * scale[axis].abs());
        // Anything thinner cannot be seen, and its steps could overflow a float.
        if half[0] < LEAN || half[1] < LEAN {
            return None;
        }
        let center: [f64; 2] = from_fn(|axis| self.corner[axis] + half[axis]);

        let (sin, cos) = if self.rotation == 0.0 { (0.0, 1.0) } else { libm::sincos(self.rotation) };
        let reach = [half[0] * cos.abs() + half[1] * sin.abs(), half[0] * sin.abs() + half[1] * cos.abs()];
        let first_pixel_past = |edge: f64| (edge - 0.5 - LEAN).ceil();
        let (min, max) = clip(
            from_fn(|axis| first_pixel_past(center[axis] - reach[axis])),
            from_fn(|axis| first_pixel_past(center[axis] + reach[axis])),
            frame_size,
        )?;

        // From the screen back to the image: undo the rotation, then the scale.
        let step_x = [cos / scale[0], -sin / scale[1]];
        let step_y = [sin / scale[0], cos / scale[1]];
        let [x, y] = from_fn(|axis| f64::from(min[axis]) + 0.5 + LEAN - center[axis]);
        let origin = from_fn(|axis| (half_source[axis] + x * step_x[axis] + y * step_y[axis]) as f32);
        Some(Quad {
            min,
            max,
            source,
            origin,
            step_x: step_x.map(|n| n as f32),
            step_y: step_y.map(|n| n as f32),
            tint,
        })
    }
}

fn place_sprite(sprite: &DrawnImage, atlas: &Atlas) -> Placement {
    let source = atlas.region_of(sprite.image);
    let (mut corner, mut scale) = ([0.0; 2], [0.0; 2]);
    for axis in 0..2 {
        let side = f64::from(source.size[axis]);
        let factor = f64::from(sprite.scale[axis]) * if sprite.flip[axis] { -1.0 } else { 1.0 };
        let length = side * factor.abs();
        let edge = f64::from(sprite.center[axis]) - length / 2.0;
        // A neighbour's corner is snapped to the pixel that ends this span.
        let span = snap(edge + length + FLOAT_ERROR) - snap(edge);
        let falls_short = sprite.is_seamless && sprite.rotation == 0.0 && length <= span - 0.5 + LEAN;
        (corner[axis], scale[axis]) = (snap(edge), if falls_short { (span / side).copysign(factor) } else { factor });
    }
    Placement { source, corner, scale, rotation: sprite.rotation.into(), tint: sprite.tint }
}

fn place_letters(string: &str, text: &Text, atlas: &Atlas) -> impl Iterator<Item = Placement> {
    let [x, y] = text.pos.map(f64::from);
    let scale = f64::from(text.scale);
    string.lines().enumerate().flat_map(move |(row, line)| {
        let left = snap(text.align.left_edge(x, atlas.measure(line, text.font)[0] * scale));
        let top = y + row as f64 * text.line_height();
        atlas.lay_out(line, text.font).filter_map(move |(letter, [start, _])| {
            let (source, [dx, dy]) = atlas.letter(letter, text.font)?;
            let corner = [left + (start.round() + f64::from(dx)) * scale, top + f64::from(dy) * scale].map(snap);
            Some(Placement { source, corner, scale: [scale; 2], rotation: 0.0, tint: text.color })
        })
    })
}

/// The quad of a tile sprite. Unless it is scaled, every number here is a whole count of half [`Zoom::PARTS`] and fits
/// a float, so no renderer rounds any of them.
fn tile_sprite_quad(tile_sprite: &TileSprite, atlas: &Atlas, frame_size: [f64; 2]) -> Option<Quad> {
    let source = atlas.region_of(tile_sprite.image);
    let step = f64::from(tile_sprite.zoom.0);
    let across = |axis: usize| axis ^ usize::from(tile_sprite.is_transposed);
    let scale: [f64; 2] = from_fn(|axis| tile_sprite.scale[across(axis)].into());
    let size: [f64; 2] =
        from_fn(|axis| (f64::from(source.size[across(axis)]) * scale[axis] * Zoom::PARTS).round() / Zoom::PARTS);
    // Half a part more settles a tie to the right and down, as for a sprite.
    let corner = tile_sprite.corner.map(|it| ((it * Zoom::PARTS + 0.5 + LEAN).floor() + 0.5) / Zoom::PARTS);
    let first_pixel_past = |edge: f64| (edge / step - 0.5).ceil();
    let (min, max) =
        clip(corner.map(first_pixel_past), from_fn(|axis| first_pixel_past(corner[axis] + size[axis])), frame_size)?;
    let (mut origin, mut steps) = ([0.0; 2], [[0.0; 2]; 2]);
    for axis in 0..2 {
        let place = (f64::from(min[axis]) + 0.5) * step - corner[axis];
        let (place, step) =
            if tile_sprite.flip[axis] { (size[axis] - place - 0.5 / Zoom::PARTS, -step) } else { (place, step) };
        // A scaled image keeps clear of its edges by more than a float's error.
        let place = if scale[axis] == 1.0 { place } else { place.max(0.0) + 0.25 / Zoom::PARTS };
        (origin[across(axis)], steps[axis][across(axis)]) = ((place / scale[axis]) as f32, (step / scale[axis]) as f32);
    }
    Some(Quad { min, max, source, origin, step_x: steps[0], step_y: steps[1], tint: tile_sprite.tint })
}

/// The quad of a filled rectangle. Both edges are snapped, not the size, so rectangles that share one leave no gap.
fn rect_quad(near: [f64; 2], far: [f64; 2], tint: Rgba, atlas: &Atlas, frame_size: [f64; 2]) -> Option<Quad> {
    let (min, max) = clip(near.map(snap), far.map(snap), frame_size)?;
    let source = atlas.region_of(Atlas::WHITE);
    Some(Quad { min, max, source, origin: [0.5; 2], step_x: [0.0; 2], step_y: [0.0; 2], tint })
}

fn snap(position: f64) -> f64 {
    (position + 0.5 + LEAN).floor()
}

/// The part of a box of whole pixels that lies within the frame, if any does.
fn clip(min: [f64; 2], max: [f64; 2], frame_size: [f64; 2]) -> Option<([u16; 2], [u16; 2])> {
    let inside = |corner: [f64; 2]| from_fn(|axis| corner[axis].clamp(0.0, frame_size[axis]) as u16);
    let (min, max) = (inside(min), inside(max));
    (min[0] < max[0] && min[1] < max[1]).then_some((min, max))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pixmap;

    #[test]
    fn whole_numbers_place_a_plain_sprite_where_floats_do() {
        let mut atlas = Atlas::new();
        let near = (-900..1900).map(|it| it as f32 / 128.0).flat_map(|it| [it.next_down(), it, it.next_up()]);
        let places = Vec::from_iter(near.chain([f32::MIN, -9000.0, -2047.0, 2050.0, 3e9, f32::MAX]));
        for size in [[1, 2], [8, 5], [4096, 1]] {
            let image = atlas.add(&Pixmap::filled(size, [255; 4]));
            for (at, &place) in places.iter().enumerate() {
                for center in [[place, 3.0], [3.3, place]] {
                    let sprite = DrawnImage { flip: [at % 2 == 0, at % 4 < 2], ..DrawnImage::new(image, center) };
                    assert_eq!(
                        sprite.plain_quad([10, 7], &atlas),
                        place_sprite(&sprite, &atlas).quad([10.0, 7.0]),
                        "{sprite:?}"
                    );
                }
            }
        }
    }
}
