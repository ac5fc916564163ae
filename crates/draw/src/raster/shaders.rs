//! Each [`Shader`], a row of cells at a time. `quad.wgsl` has the same functions for GPUs: change them together.
//!
//! The loops over cells have no branch and no cast from a float, so that the compiler turns them into vectors.

use std::array::from_fn;
use std::ops::Range;

use super::lanes::Unfinished;
use super::sampler::{Filter, Sampler, Tap, saturate};
use crate::color::{CLEAR, Rgba, WHITE};
use crate::{Frame, Material, Modulation, Ramp, SHADOW_BINS, Shader};

/// Memory that shading keeps from one quad to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The texel of each column of an upright quad, or one past its source.
    nearest: Vec<u16>,
    /// The texels of each column of an upright quad that is filtered.
    taps: Vec<Tap>,
    texels: Vec<Rgba>,
    numbers: Vec<f32>,
}

/// The shading of some columns of one quad.
pub(super) struct Shading<'a> {
    sampler: Sampler<'a>,
    shader: Shader,
    columns: Range<i32>,
    shadow_map: Option<&'a [Rgba; SHADOW_BINS]>,
    scratch: &'a mut Scratch,
    /// The row of texels of an upright quad that was shaded last, so that the next row of cells may be the same.
    last_row: Option<u16>,
    last_tap: Option<Tap>,
}

/// Rounds a number from 0 to 65,535.
#[inline(always)]
fn whole(number: f32) -> u32 {
    (number + 8_388_608.0).to_bits() & 0xffff
}

#[inline(always)]
fn to_floats(color: Rgba) -> [f32; 4] {
    let word = u32::from_le_bytes(color);
    let channel = |shift: u32| (word >> shift & 0xff) as i32 as f32 * (1.0 / 255.0);
    [channel(0), channel(8), channel(16), channel(24)]
}

#[inline(always)]
fn to_bytes([r, g, b, a]: [f32; 4]) -> Rgba {
    let channel = |number: f32| whole(saturate(number) * 255.0);
    (channel(r) | channel(g) << 8 | channel(b) << 16 | channel(a) << 24).to_le_bytes()
}

#[inline(always)]
fn smoothstep(share: f32) -> f32 {
    let share = saturate(share);
    share * share * (3.0 - 2.0 * share)
}

impl<'a> Shading<'a> {
    #[inline(never)]
    pub(super) fn new(
        sampler: Sampler<'a>,
        material: &Material,
        columns: Range<i32>,
        frame: Frame<'a>,
        scratch: &'a mut Scratch,
    ) -> Self {
        let quad = sampler.quad;
        let places = columns.clone().map(|x| quad.place([x, quad.min[1].into()]));
        match material.shader {
            Shader::Nearest | Shader::ColorMatrix(_) if quad.is_upright() && ![0.0, 1.0].contains(&quad.step_x[0]) => {
                scratch.nearest.clear();
                scratch.nearest.extend(places.map(|place| sampler.nearest(place, 0).unwrap_or(u16::MAX)));
            }
            Shader::Filtered { is_sharp, is_soft } if quad.is_upright() => {
                let [filter, _] = Filter::of(quad, is_sharp, is_soft);
                scratch.taps.clear();
                scratch.taps.extend(places.map(|[x, _]| filter.tap(x)));
            }
            _ => {}
        }
        let shadow_map = match material.modulation {
            Modulation::Shadow(row) => Some(&frame.shadow_maps[row as usize]),
            _ => None,
        };
        Self { sampler, shader: material.shader, columns, shadow_map, scratch, last_row: None, last_tap: None }
    }

    /// What is left to do to the colours. A lamp is tinted before it is rounded, as the errors of many would add up.
    #[inline(always)]
    pub(super) fn rest(&self) -> Unfinished {
        let tint = if matches!(self.shader, Shader::Lamp { .. }) { WHITE } else { self.sampler.quad.tint };
        Unfinished { is_straight: self.sampler.is_straight && self.shader == Shader::Nearest, tint }
    }

    /// Gives the colours of a row. `colors` must be as the last call left it.
    #[inline(always)]
    pub(super) fn shade(&mut self, row: i32, colors: &mut [Rgba]) {
        match self.shader {
            Shader::Nearest => self.nearest(row, colors),
            Shader::Filtered { is_sharp, is_soft } => self.filtered(row, is_sharp, is_soft, colors),
            Shader::Gradient { colors: ends, ramp, is_soft } => self.gradient(row, ends, ramp, is_soft, colors),
            Shader::Lamp { intensity, hardness, cone, is_textured } => {
                self.lamp(row, [intensity, hardness], cone, is_textured, colors);
            }
            Shader::Blur { axis, weights } => self.blur(row, axis, weights, colors),
            Shader::ColorMatrix(rows) => {
                self.last_row = None;
                self.nearest(row, colors);
                for color in colors {
                    let [r, g, b, a] = to_floats(*color);
                    let dot = |row: [f32; 4]| row[0] * r + row[1] * g + row[2] * b + row[3] * a;
                    *color = to_bytes([dot(rows[0]), dot(rows[1]), dot(rows[2]), a]);
                }
            }
            Shader::Shockwave { center, radius, width, strength, within } => {
                self.shockwave(row, center, [radius, width, strength], within, colors);
            }
            Shader::Crt { curvature, scanlines, grille, period } => {
                self.crt(row, [curvature, scanlines, grille, period], colors);
            }
        }
    }

    /// The place of a row's cell, by its position among the columns.
    #[inline(always)]
    fn places(&self, row: i32) -> impl Fn(usize) -> [f32; 2] + use<> {
        let (quad, skipped) = (*self.sampler.quad, self.columns.start - i32::from(self.sampler.quad.min[0]));
        let start = quad.place([quad.min[0].into(), row]);
        move |at| {
            let x = (at as i32 + skipped) as f32;
            [start[0] + x * quad.step_x[0], start[1] + x * quad.step_x[1]]
        }
    }

    #[inline(never)]
    fn nearest(&mut self, row: i32, colors: &mut [Rgba]) {
        let (sampler, quad) = (self.sampler, self.sampler.quad);
        let [first, last] = [self.columns.start, self.columns.end - 1].map(|x| quad.place([x, row]));
        let Some(v) = sampler.nearest(first, 1).filter(|_| quad.is_upright()) else {
            self.last_row = None;
            return sampler.gather_nearest(self.columns.clone(), row, colors);
        };
        if self.last_row.replace(v) == Some(v) {
            return;
        }
        let texels = sampler.row(v);
        match (quad.step_x[0], [first, last].map(|place| sampler.nearest(place, 0).map(usize::from))) {
            (0.0, [Some(u), _]) => colors.fill(texels[u]),
            (1.0, [Some(u), Some(last)]) if last + 1 - u == colors.len() => colors.copy_from_slice(&texels[u..=last]),
            (0.0 | 1.0, _) => sampler.gather_nearest(self.columns.clone(), row, colors),
            _ => {
                for (color, &u) in colors.iter_mut().zip(&self.scratch.nearest) {
                    *color = texels.get(usize::from(u)).copied().unwrap_or(CLEAR);
                }
            }
        }
    }

    #[inline(always)]
    fn filtered(&mut self, row: i32, is_sharp: bool, is_soft: bool, colors: &mut [Rgba]) {
        let (sampler, quad) = (self.sampler, self.sampler.quad);
        let filters = Filter::of(quad, is_sharp, is_soft);
        if !quad.is_upright() || quad.step_x[0].abs() > 4.0 {
            return sampler.gather_filtered(filters, self.columns.clone(), row, colors);
        }
        let tap = filters[1].tap(quad.place([self.columns.start, row])[1]);
        if self.last_tap.replace(tap) != Some(tap) {
            sampler.filter_row(&self.scratch.taps, tap, &mut self.scratch.texels, colors);
        }
    }

    #[inline(always)]
    fn gradient(&self, row: i32, ends: [Rgba; 2], ramp: Ramp, is_soft: bool, colors: &mut [Rgba]) {
        let (quad, places) = (self.sampler.quad, self.places(row));
        let filters = Filter::of(quad, false, is_soft);
        let cells_per_radius =
            0.5 / (quad.step_x[0] * quad.step_x[0] + quad.step_y[0] * quad.step_y[0]).sqrt().max(1e-6);
        // Each ramp has a loop of its own, so that none has a branch.
        match ramp {
            Ramp::Linear(slope) => fill_ramp(
                colors,
                ends,
                places,
                #[inline(always)]
                |place, _| {
                    (
                        saturate((place[0] - 0.5) * slope[0] + (place[1] - 0.5) * slope[1] + 0.5),
                        filters[0].coverage(place[0]) * filters[1].coverage(place[1]),
                    )
                },
            ),
            Ramp::Radial => fill_ramp(
                colors,
                ends,
                places,
                #[inline(always)]
                |_, distance| {
                    let (soft, hard) =
                        (saturate((1.0 - distance) * cells_per_radius + 0.5), if distance <= 1.0 { 1.0 } else { 0.0 });
                    (saturate(distance), if is_soft { soft } else { hard })
                },
            ),
            Ramp::Vignette(start) => fill_ramp(
                colors,
                ends,
                places,
                #[inline(always)]
                |place, distance| {
                    (
                        smoothstep((distance * std::f32::consts::FRAC_1_SQRT_2 - start) / (1.0 - start)),
                        filters[0].coverage(place[0]) * filters[1].coverage(place[1]),
                    )
                },
            ),
        }
    }

    #[inline(always)]
    fn lamp(
        &mut self,
        row: i32,
        [intensity, hardness]: [f32; 2],
        cone: [f32; 2],
        is_textured: bool,
        colors: &mut [Rgba],
    ) {
        let (quad, places) = (self.sampler.quad, self.places(row));
        let size = quad.size.map(f32::from);
        let to_unit = 2.0 / size[0].max(size[1]);
        let point = |at: usize| {
            let place = places(at);
            [(place[0] - size[0] / 2.0) * to_unit, (place[1] - size[1] / 2.0) * to_unit]
        };
        let strengths = &mut self.scratch.numbers;
        strengths.resize(colors.len(), 0.0);
        for (at, strength) in strengths.iter_mut().enumerate() {
            let [x, y] = point(at);
            let distance = (x * x + y * y).sqrt() + 1e-6;
            let falloff = if is_textured { 1.0 } else { smoothstep((1.0 - distance) * hardness) };
            *strength = if cone[0] < -1.0 { falloff } else { falloff * smoothstep((x / distance - cone[0]) * cone[1]) };
        }
        if let Some(map) = self.shadow_map {
            let cells_per_radius = 1.0 / (to_unit * (quad.step_x[0].powi(2) + quad.step_y[0].powi(2)).sqrt().max(1e-9));
            for (at, strengths) in strengths.chunks_mut(SHADOW_LANES).enumerate() {
                let lit = unshadowed(map, |lane| point(at * SHADOW_LANES + lane), cells_per_radius);
                strengths.iter_mut().zip(lit).for_each(|(strength, lit)| *strength *= lit);
            }
        }
        let [r, g, b, a] = to_floats(quad.tint);
        let tint = [r, g, b].map(|it| it * a * intensity);
        if is_textured {
            self.sampler.gather_filtered(Filter::of(quad, false, false), self.columns.clone(), row, colors);
        }
        for (color, &strength) in colors.iter_mut().zip(&*strengths) {
            let [r, g, b, _] = if is_textured { to_floats(*color) } else { [1.0; 4] };
            *color = to_bytes([r * tint[0] * strength, g * tint[1] * strength, b * tint[2] * strength, 0.0]);
        }
    }

    /// Blurs a row of a quad that has a cell for each texel.
    #[inline(always)]
    fn blur(&mut self, row: i32, axis: usize, weights: [f32; 7], colors: &mut [Rgba]) {
        const REACH: i32 = 6;
        let Scratch { texels: padded, numbers: sums, .. } = &mut *self.scratch;
        let last = self.sampler.quad.size.map(|side| i32::from(side) - 1);
        let own = self.sampler.row(row as u16);
        padded.clear();
        padded.extend([own[0]; REACH as usize].iter().chain(own).chain(&[own[last[0] as usize]; REACH as usize]));
        sums.clear();
        sums.resize(4 * colors.len(), 0.0);
        for offset in -REACH..=REACH {
            let texels = match axis {
                0 => &padded[(REACH + offset) as usize..],
                _ => self.sampler.row((row + offset).clamp(0, last[1]) as u16),
            };
            let weight = weights[offset.unsigned_abs() as usize];
            sums.iter_mut().zip(texels.as_flattened()).for_each(|(sum, &byte)| *sum += weight * f32::from(byte));
        }
        let bytes = colors.as_flattened_mut().iter_mut().zip(&*sums);
        bytes.for_each(|(byte, &sum)| *byte = whole(saturate(sum / 255.0) * 255.0) as u8);
    }

    #[inline(never)]
    fn shockwave(
        &self,
        row: i32,
        center: [f32; 2],
        [radius, width, strength]: [f32; 3],
        [min, max]: [[f32; 2]; 2],
        colors: &mut [Rgba],
    ) {
        let (places, filters) = (self.places(row), Filter::of(self.sampler.quad, false, false));
        colors.copy_from_slice(self.sampler.row(row as u16));
        for (at, color) in colors.iter_mut().enumerate() {
            let place = places(at);
            let away = [place[0] - center[0], place[1] - center[1]];
            let distance = (away[0] * away[0] + away[1] * away[1]).sqrt() + 1e-3;
            let across = 2.0 * (distance - radius) / width;
            if across.abs() < 1.0 && (0..2).all(|axis| (min[axis]..max[axis]).contains(&place[axis])) {
                // The factor brings the wave's peak to 1.
                let push = 3.5 * strength * across * (1.0 - across * across) * (1.0 - across * across) / distance;
                let moved = |axis: usize| (place[axis] - away[axis] * push).min(max[axis] - 0.5).max(min[axis] + 0.5);
                *color = self.sampler.filtered([filters[0].tap(moved(0)), filters[1].tap(moved(1))]);
            }
        }
    }

    #[inline(never)]
    fn crt(&self, row: i32, [curvature, scanlines, grille, period]: [f32; 4], colors: &mut [Rgba]) {
        let (places, filters) = (self.places(row), Filter::of(self.sampler.quad, false, true));
        let half = self.sampler.quad.size.map(|side| f32::from(side) / 2.0);
        let phase = (row % period as i32) as f32 / (period - 1.0);
        let line = 1.0 - scanlines * phase * phase;
        for (at, color) in colors.iter_mut().enumerate() {
            let place = places(at);
            let [x, y] = [0, 1].map(|axis| place[axis] / half[axis] - 1.0);
            let bent = [x * (1.0 + 0.25 * curvature * y * y), y * (1.0 + 0.25 * curvature * x * x)];
            let seen =
                to_floats(self.sampler.filtered(from_fn(|axis| filters[axis].tap((bent[axis] + 1.0) * half[axis]))));
            let channel = |channel: usize| seen[channel] * line * if at % 3 == channel { 1.0 } else { 1.0 - grille };
            *color = to_bytes([channel(0), channel(1), channel(2), 1.0]);
        }
    }
}

/// Fills a row with a gradient. Given a place and its distance from the middle, `ramp` gives the share and the coverage.
#[inline(always)]
fn fill_ramp(
    colors: &mut [Rgba],
    ends: [Rgba; 2],
    places: impl Fn(usize) -> [f32; 2],
    ramp: impl Fn([f32; 2], f32) -> (f32, f32),
) {
    let (from, to) = (to_floats(ends[0]), to_floats(ends[1]));
    for (at, color) in colors.iter_mut().enumerate() {
        let place = places(at);
        let (x, y) = (place[0] - 0.5, place[1] - 0.5);
        let (share, coverage) = ramp(place, 2.0 * (x * x + y * y).sqrt());
        let channel = |at: usize| (from[at] + (to[at] - from[at]) * share) * coverage;
        *color = to_bytes([channel(0), channel(1), channel(2), channel(3)]);
    }
}

const SHADOW_LANES: usize = 16;

/// How much light reaches each of some points around a lamp. Only the look-up of the texels is done one at a time.
#[inline(always)]
fn unshadowed(
    map: &[Rgba; SHADOW_BINS],
    point: impl Fn(usize) -> [f32; 2],
    cells_per_radius: f32,
) -> [f32; SHADOW_LANES] {
    const SIDE: f32 = SHADOW_BINS as f32 / 4.0;
    let (mut depths, mut shares, mut texels) = ([0.0; SHADOW_LANES], [0.0; SHADOW_LANES], [0; SHADOW_LANES]);
    for lane in 0..SHADOW_LANES {
        let [x, y] = point(lane);
        let is_wide = x.abs() >= y.abs();
        let (ahead, aside) = if is_wide { (x, y) } else { (y, -x) };
        let side = if is_wide { 0.5 } else { 1.5 } + if ahead > 0.0 { 0.0 } else { 2.0 };
        // A whole turn is added, so that the bin before the first is not negative.
        let bin = (side + 4.0 + 0.5 * aside / (ahead + 1e-20)) * SIDE - 0.5;
        texels[lane] = whole(bin - 0.5);
        (depths[lane], shares[lane]) = (ahead.abs(), bin - texels[lane] as i32 as f32);
    }
    for texel in &mut texels {
        *texel = u32::from_le_bytes(map[*texel as usize % SHADOW_BINS]);
    }
    let mut lit = [0.0; SHADOW_LANES];
    for lane in 0..SHADOW_LANES {
        let passes =
            |depth: u32| saturate((depth as i32 as f32 * (1.0 / 32_767.0) - depths[lane]) * cells_per_radius + 0.5);
        let (this, next) = (passes(texels[lane] & 0xffff), passes(texels[lane] >> 16));
        lit[lane] = this + (next - this) * shares[lane];
    }
    lit
}
