//! Places pixel art on whole pixels.
//!
//! Every image but a tile has its corner snapped to a whole pixel first. It therefore covers the same pattern of pixels
//! wherever it stands, and moves without shimmering.

use std::array::from_fn;

use glam::DVec2;

use super::{Lowering, Pen};
use crate::color::Rgba;
use crate::draw_list::Entry;
use crate::{Area, Art, Atlas, DrawList, DrawnImage, Material, Quad, Rect, Texels, Texture, TileSprite, Zoom};

/// A bias, in pixels right and down, that settles every tie the same way. Round numbers put positions exactly between
/// two pixels, and pixels exactly between two texels, where the last bit of a float would pick the side.
pub(super) const LEAN: f64 = 1.0 / 128.0;
/// More than the error, in pixels, of a position on the screen in single precision.
pub(super) const FLOAT_ERROR: f64 = 1.0 / 2048.0;

/// The nearest edge between two pixels.
pub(super) fn snap(position: f64) -> f64 {
    (position + 0.5 + LEAN).floor()
}

/// The whole pixels of a rectangle. Both edges are snapped, not the size, so rectangles that share one leave no gap.
pub(super) fn snapped_area(rect: &Rect) -> Area {
    let Area { min, max } = rect.area();
    Area { min: min.map(snap), max: max.map(snap) }
}

/// The part of a box of whole pixels that lies within the bounds, if any does.
fn clip(min: [f64; 2], max: [f64; 2], bounds: Area) -> Option<([i16; 2], [i16; 2])> {
    let inside = |corner: [f64; 2]| DVec2::from(corner).max(bounds.min).min(bounds.max).to_array().map(|it| it as i16);
    let (min, max) = (inside(min), inside(max));
    (min[0] < max[0] && min[1] < max[1]).then_some((min, max))
}

/// The look of sprites that are neither scaled nor rotated. Crowds are made of these, and whole numbers place them.
#[derive(Clone, Copy)]
pub(super) struct PlainLook {
    /// The quad of a whole sprite whose corner is at (0, 0).
    quad: Quad,
    /// What is added to a centre to give the corner, past [`Self::BIAS`], once that is rounded down.
    to_corner: [f64; 2],
    /// The style and the page. Sprites that share both share a batch.
    batch: [u32; 2],
}

impl PlainLook {
    /// The upper half of a double near this one counts in whole numbers, so its bits round down without a cast.
    const BIAS: f64 = 1_572_864.0;

    pub(super) fn of_all(list: &DrawList, atlas: &Atlas) -> Vec<Option<Self>> {
        let plain = list.looks.iter().map(|look| {
            let DrawnImage { image, scale, rotation, tint, flip, palette, outline, .. } = look.primitive;
            let is_plain = scale == [1.0; 2] && rotation == 0.0 && palette.is_none() && outline.is_none();
            (is_plain && list.art == Art::Pixel && list.styles[look.style as usize].transform.is_none())
                .then(|| atlas.region_of(image))
                .filter(|source| !atlas.is_in_pieces(source.page))
                .map(|source| Self::new(source, flip, tint, look.style))
        });
        plain.collect()
    }

    fn new(Texels { page, corner, size }: Texels, flip: [bool; 2], tint: Rgba, style: u32) -> Self {
        let first = (0.5 + LEAN) as f32;
        let origin = from_fn(|axis| if flip[axis] { f32::from(size[axis]) - first } else { first });
        let [x, y] = flip.map(|it| if it { -1.0 } else { 1.0 });
        let max = size.map(|it| it as i16);
        Self {
            quad: Quad { min: [0; 2], max, corner, size, origin, step_x: [x, 0.0], step_y: [0.0, y], tint },
            to_corner: size.map(|side| Self::BIAS - f64::from(side) / 2.0 + (0.5 + LEAN)),
            batch: [style, page],
        }
    }

    /// The quad of a sprite with this look. It is just what a [`Placement`] would give.
    #[inline(always)]
    fn quad(&self, center: [f32; 2], [least, most]: [[i64; 2]; 2]) -> Option<Quad> {
        let mut quad = self.quad;
        let upper = |it: f64| (it.to_bits() >> 32) as i32;
        let corner: [i64; 2] = from_fn(|axis| {
            i64::from(upper(f64::from(center[axis]) + self.to_corner[axis])) - i64::from(upper(Self::BIAS))
        });
        let end: [i64; 2] = from_fn(|axis| corner[axis] + i64::from(quad.size[axis]));
        [quad.min, quad.max] = [corner, end].map(|it| it.map(|it| it as i16));
        for axis in 0..2 {
            if corner[axis] < least[axis] || end[axis] > most[axis] {
                let (min, max) =
                    Some((corner[axis].max(least[axis]), end[axis].min(most[axis]))).filter(|(min, max)| min < max)?;
                (quad.min[axis], quad.max[axis]) = (min as i16, max as i16);
                quad.origin[axis] += (min - corner[axis]) as f32 * [quad.step_x, quad.step_y][axis][axis];
            }
        }
        Some(quad)
    }
}

impl Lowering<'_> {
    /// Draws the plain sprites at the start of some entries, as far as they share a batch and an order, and counts them.
    pub(super) fn plain_sprites(&mut self, entries: &[Entry], pen: &Pen) -> usize {
        let look_of = |entry: &Entry| self.plain_looks.get(entry.at as usize).and_then(Option::as_ref);
        let Some(first) = look_of(&entries[0]) else { return 0 };
        let bounds = [pen.bounds.min, pen.bounds.max].map(|it| it.to_array().map(|it| it as i64));
        self.out.set_material(Material { texture: Texture::Page(first.batch[1]), ..pen.material });
        let mut count = 0;
        while let Some(&Entry { at, order, .. }) = entries.get(count).filter(|it| it.order == entries[0].order) {
            let Some(&look) = look_of(&entries[count]).filter(|it| it.batch == first.batch) else { break };
            let seen = from_fn(|axis| look.quad.size[axis].min(self.grid.cells[axis] as u16));
            let work = self.out.work_of_upright(seen, look.quad.step_x[0] > 0.0);
            let run = entries[count..].iter().take_while(|it| (it.at, it.order) == (at, order)).inspect(|_| count += 1);
            self.out.push_all(work, run.filter_map(|entry| look.quad(entry.center, bounds)));
        }
        count
    }
}

/// A region of the atlas, placed on the frame. Doubles hold any product of a primitive's floats without overflow.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) source: Texels,
    /// The top left corner before rotation.
    pub(super) corner: [f64; 2],
    /// The scale, which is negative along an axis that is mirrored.
    pub(super) scale: [f64; 2],
    /// The rotation about the centre, in radians.
    pub(super) rotation: f64,
    pub(super) tint: Rgba,
}

impl Placement {
    pub(super) fn of_sprite(sprite: &DrawnImage, source: Texels) -> Self {
        let (mut corner, mut scale) = ([0.0; 2], [0.0; 2]);
        for axis in 0..2 {
            let side = f64::from(source.size[axis]);
            let factor = f64::from(sprite.scale[axis]) * if sprite.flip[axis] { -1.0 } else { 1.0 };
            let length = side * factor.abs();
            let edge = f64::from(sprite.center[axis]) - length / 2.0;
            // A neighbour's corner is snapped to the pixel that ends this span.
            let span = snap(edge + length + FLOAT_ERROR) - snap(edge);
            let falls_short = sprite.is_seamless && sprite.rotation == 0.0 && length <= span - 0.5 + LEAN;
            corner[axis] = snap(edge);
            scale[axis] = if falls_short { (span / side).copysign(factor) } else { factor };
        }
        Self { source, corner, scale, rotation: sprite.rotation.into(), tint: sprite.tint }
    }

    /// The placement of a larger image that has the same middle, scale and rotation.
    pub(super) fn around(self, source: Texels, tint: Rgba) -> Self {
        let margin = (source.extent() - self.source.extent()) / 2.0 * DVec2::from(self.scale).abs();
        Self { source, corner: (DVec2::from(self.corner) - margin).into(), tint, ..self }
    }

    pub(super) fn quad(&self, bounds: Area) -> Option<Quad> {
        let Self { source: Texels { corner, size, .. }, scale, tint, .. } = *self;
        let half_source = size.map(|side| f64::from(side) / 2.0);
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
            bounds,
        )?;

        // From the screen back to the image: undo the rotation, then the scale.
        let step_x = [cos / scale[0], -sin / scale[1]];
        let step_y = [sin / scale[0], cos / scale[1]];
        let [x, y] = from_fn(|axis| f64::from(min[axis]) + 0.5 + LEAN - center[axis]);
        let origin = from_fn(|axis| (half_source[axis] + x * step_x[axis] + y * step_y[axis]) as f32);
        let [step_x, step_y] = [step_x, step_y].map(|step| step.map(|it| it as f32));
        Some(Quad { min, max, corner, size, origin, step_x, step_y, tint })
    }
}

/// The quad of a tile. Unless it is scaled, every number here is a whole count of half [`Zoom::PARTS`] and fits a
/// float, so no renderer rounds any of them.
pub(super) fn tile_quad(tile: &TileSprite, source: Texels, bounds: Area) -> Option<Quad> {
    let step = f64::from(tile.zoom.0);
    let across = |axis: usize| axis ^ usize::from(tile.is_transposed);
    let scale: [f64; 2] = from_fn(|axis| tile.scale[across(axis)].into());
    let size: [f64; 2] =
        from_fn(|axis| (f64::from(source.size[across(axis)]) * scale[axis] * Zoom::PARTS).round() / Zoom::PARTS);
    // Half a part more settles a tie to the right and down, as for a sprite.
    let corner = tile.corner.map(|it| ((it * Zoom::PARTS + 0.5 + LEAN).floor() + 0.5) / Zoom::PARTS);
    let first_pixel_past = |edge: f64| (edge / step - 0.5).ceil();
    let (min, max) =
        clip(corner.map(first_pixel_past), from_fn(|axis| first_pixel_past(corner[axis] + size[axis])), bounds)?;
    let (mut origin, mut steps) = ([0.0; 2], [[0.0; 2]; 2]);
    for axis in 0..2 {
        let place = (f64::from(min[axis]) + 0.5) * step - corner[axis];
        let (place, step) =
            if tile.flip[axis] { (size[axis] - place - 0.5 / Zoom::PARTS, -step) } else { (place, step) };
        // A scaled image keeps clear of its edges by more than a float's error.
        let place = if scale[axis] == 1.0 { place } else { place.max(0.0) + 0.25 / Zoom::PARTS };
        (origin[across(axis)], steps[axis][across(axis)]) = ((place / scale[axis]) as f32, (step / scale[axis]) as f32);
    }
    let [step_x, step_y] = steps;
    Some(Quad { min, max, corner: source.corner, size: source.size, origin, step_x, step_y, tint: tile.tint })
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
        let bounds = Area { min: DVec2::new(-2.0, 0.0), max: DVec2::new(10.0, 7.0) };
        for size in [[1, 2], [8, 5], [4096, 1]] {
            let image = atlas.add(&Pixmap::filled(size, [255; 4]));
            let source = atlas.region_of(image);
            for (at, &place) in places.iter().enumerate() {
                for center in [[place, 3.0], [3.3, place]] {
                    let sprite = DrawnImage { flip: [at % 2 == 0, at % 4 < 2], ..DrawnImage::new(image, center) };
                    assert_eq!(
                        PlainLook::new(source, sprite.flip, sprite.tint, 0).quad(center, [[-2, 0], [10, 7]]),
                        Placement::of_sprite(&sprite, source).quad(bounds),
                        "{sprite:?}"
                    );
                }
            }
        }
    }
}
