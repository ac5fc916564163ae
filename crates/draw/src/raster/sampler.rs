//! Reads a quad's source: the nearest texel, or a mix of four.

use std::ops::Range;

use crate::Quad;
use crate::color::{CLEAR, Rgba};

/// A whole weight.
const ONE: u32 = 256;
/// How far outside its source, in cells, a hard edge still counts as inside. A float's error is far less.
const HARD_EDGE: f32 = 1.0 / 64.0;

/// The box of a texture that a quad shows.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    /// The texels from the box's corner on.
    texels: &'a [Rgba],
    stride: usize,
    pub(super) is_straight: bool,
    pub(super) quad: &'a Quad,
}

/// How a source is filtered along one of its axes.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    side: f32,
    cells_per_texel: f32,
    sharpness: f32,
    is_soft: bool,
}

/// Two neighbouring texels along an axis, and how much of each is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tap {
    near: u16,
    far: u16,
    /// The share of the far texel, up to [`ONE`].
    weight: u16,
    /// How much of the cell the source covers, up to [`ONE`].
    coverage: u16,
}

impl Filter {
    /// The filters along a source's two axes.
    pub(super) fn of(quad: &Quad, is_sharp: bool, is_soft: bool) -> [Self; 2] {
        [0, 1].map(|axis| {
            let [x, y] = [quad.step_x[axis], quad.step_y[axis]];
            let cells_per_texel = 1.0 / (x * x + y * y).sqrt().max(1e-6);
            let sharpness = if is_sharp { cells_per_texel.max(1.0) } else { 1.0 };
            Self { side: quad.size[axis].into(), cells_per_texel, sharpness, is_soft }
        })
    }

    /// How much of a cell at some place the source covers.
    #[inline(always)]
    pub(super) fn coverage(self, place: f32) -> f32 {
        let (near, far) = (place * self.cells_per_texel, (self.side - place) * self.cells_per_texel);
        let soft = (saturate(near + 0.5) + saturate(far + 0.5) - 1.0).max(0.0);
        if self.is_soft { soft } else { f32::from(near.min(far) >= -HARD_EDGE) }
    }

    #[inline(always)]
    pub(super) fn tap(self, place: f32) -> Tap {
        // One is added so that truncation rounds down.
        let past = place.max(0.0).min(self.side) + 0.5;
        let far = past as u16;
        let share = saturate((past - f32::from(far) - 0.5) * self.sharpness + 0.5);
        let [weight, coverage] = [share, self.coverage(place)].map(|it| (it * ONE as f32 + 0.5) as u16);
        Tap { near: far.saturating_sub(1), far: far.min(self.side as u16 - 1), weight, coverage }
    }
}

/// A number brought between 0 and 1. This form compiles to two instructions, and to those for a whole vector.
#[inline(always)]
pub(super) fn saturate(number: f32) -> f32 {
    let number = if number > 0.0 { number } else { 0.0 };
    if number < 1.0 { number } else { 1.0 }
}

/// So much of the second colour, up to [`ONE`], and the rest of the first. Two channels share each multiplication.
#[inline(always)]
fn mix(a: Rgba, b: Rgba, weight: u16) -> Rgba {
    const EVEN: u32 = 0x00ff_00ff;
    let ([a, b], weight) = ([a, b].map(u32::from_le_bytes), u32::from(weight));
    let pair = |shift: u32| (a >> shift & EVEN) * (ONE - weight) + (b >> shift & EVEN) * weight + 0x0080_0080;
    (pair(0) >> 8 & EVEN | pair(8) & !EVEN).to_le_bytes()
}

impl<'a> Sampler<'a> {
    #[inline(always)]
    pub(super) fn new((texels, stride): (&'a [Rgba], usize), is_straight: bool, quad: &'a Quad) -> Self {
        let texels = &texels[usize::from(quad.corner[1]) * stride + usize::from(quad.corner[0])..];
        Self { texels, stride, is_straight, quad }
    }

    #[inline(always)]
    pub(super) fn row(&self, y: u16) -> &'a [Rgba] {
        &self.texels[usize::from(y) * self.stride..][..self.quad.size[0].into()]
    }

    /// The nearest texel along an axis, unless the place is outside the source.
    #[inline(always)]
    pub(super) fn nearest(&self, place: [f32; 2], axis: usize) -> Option<u16> {
        (place[axis] >= 0.0 && place[axis] < f32::from(self.quad.size[axis])).then_some(place[axis] as u16)
    }

    /// The nearest texel for each of some cells in a row, as it is stored.
    #[inline(never)]
    pub(super) fn gather_nearest(&self, columns: Range<i32>, row: i32, colors: &mut [Rgba]) {
        for (color, x) in colors.iter_mut().zip(columns) {
            let place = self.quad.place([x, row]);
            let texel = self.nearest(place, 0).zip(self.nearest(place, 1));
            *color = texel.map_or(CLEAR, |(u, v)| self.texels[usize::from(v) * self.stride + usize::from(u)]);
        }
    }

    /// The premultiplied mix of four texels.
    #[inline(always)]
    pub(super) fn filtered(&self, [x, y]: [Tap; 2]) -> Rgba {
        let coverage = (u32::from(x.coverage) * u32::from(y.coverage) / ONE) as u16;
        if coverage == 0 {
            return CLEAR;
        }
        let (near, far) = (self.mixed(y.near, x), self.mixed(y.far, x));
        mix(CLEAR, mix(near, far, y.weight), coverage)
    }

    /// The premultiplied mix of two texels of a row.
    #[inline(always)]
    fn mixed(&self, row: u16, Tap { near, far, weight, .. }: Tap) -> Rgba {
        let start = usize::from(row) * self.stride;
        let (near, far) = (self.texels[start + usize::from(near)], self.texels[start + usize::from(far)]);
        if self.is_straight { mix(premultiplied(near), premultiplied(far), weight) } else { mix(near, far, weight) }
    }

    /// The filtered colours of some cells in a row.
    #[inline(never)]
    pub(super) fn gather_filtered(&self, filters: [Filter; 2], columns: Range<i32>, row: i32, colors: &mut [Rgba]) {
        for (color, x) in colors.iter_mut().zip(columns) {
            let place = self.quad.place([x, row]);
            *color = self.filtered([filters[0].tap(place[0]), filters[1].tap(place[1])]);
        }
    }

    /// The filtered colours of a row of an upright quad. It mixes two whole rows of texels first, into `mixed`.
    #[inline(always)]
    pub(super) fn filter_row(&self, columns: &[Tap], y: Tap, mixed: &mut Vec<Rgba>, colors: &mut [Rgba]) {
        let [first, last] = [columns[0], columns[columns.len() - 1]];
        let used = usize::from(first.near.min(last.near))..usize::from(first.far.max(last.far)) + 1;
        mixed.resize(mixed.len().max(used.end), CLEAR);
        let rows = self.row(y.near)[used.clone()].iter().zip(&self.row(y.far)[used.clone()]);
        let is_straight = self.is_straight;
        for (mixed, (&top, &bottom)) in mixed[used].iter_mut().zip(rows) {
            let (top, bottom) = if is_straight { (premultiplied(top), premultiplied(bottom)) } else { (top, bottom) };
            *mixed = mix(CLEAR, mix(top, bottom, y.weight), y.coverage);
        }
        mix_columns(columns, mixed, colors);
    }
}

/// Premultiplies a colour with two channels to a multiplication, in a form that vectorises.
#[inline(always)]
fn premultiplied(color: Rgba) -> Rgba {
    const EVEN: u32 = 0x00ff_00ff;
    let word = u32::from_le_bytes(color);
    let pair = |channels: u32| {
        let product = channels * (word >> 24) + 0x0080_0080;
        (product + (product >> 8 & EVEN)) >> 8 & EVEN
    };
    (pair(word & EVEN) | pair(word >> 8 & 0xff | 0x00ff_0000) << 8).to_le_bytes()
}

#[inline(never)]
fn mix_columns(columns: &[Tap], texels: &[Rgba], colors: &mut [Rgba]) {
    for (color, x) in colors.iter_mut().zip(columns) {
        *color = mix(texels[usize::from(x.near)], texels[usize::from(x.far)], x.weight);
        if u32::from(x.coverage) < ONE {
            *color = mix(CLEAR, *color, x.coverage);
        }
    }
}
