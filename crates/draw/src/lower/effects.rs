//! Lowers screen effects to passes over all that has been drawn.

use std::array::from_fn;

use glam::DVec2;

use super::Lowering;
use crate::color::CLEAR;
use crate::{Area, Blend, Effect, Material, Shader, Texture};

const BILINEAR: Shader = Shader::Filtered { is_sharp: false, is_soft: false };
/// The widest Gaussian, as its standard deviation in texels, that a [`Shader::Blur`] holds. A wider one is drawn smaller.
const WIDEST_BLUR: f32 = 2.5;
/// How much red, green and blue count towards brightness, by Rec. 709.
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

fn all_of(size: [u32; 2]) -> Area {
    Area::new(DVec2::ZERO, size.map(f64::from).into())
}

impl Lowering<'_> {
    /// Applies an effect to the current target. The result may be on another, which is then the current one.
    pub(super) fn effect(&mut self, effect: Effect) {
        if !self.out.afford_passes(8) {
            return;
        }
        let (screen, grid) = (self.out.current_target(), self.grid);
        let (cells_per_pixel, grain) = (grid.scale.x as f32, f32::from(grid.grain));
        let shader = match effect {
            Effect::Bloom { threshold, strength, radius } => {
                let gain = 1.0 / (1.0 - threshold.max(0.0));
                let rows = from_fn(|row| from_fn(|at| if at == 3 { 1.0 - gain } else { f32::from(at == row) * gain }));
                let bright = self.filtered(screen, Shader::ColorMatrix(rows), grid.cells);
                let glow = self.blurred(bright, radius * cells_per_pixel, strength.min(16.0));
                self.out.begin_pass(screen, None);
                return self.lay_over_screen(glow, Blend::Add);
            }
            Effect::Blur { radius } => {
                let copy = self.filtered(screen, Shader::Nearest, grid.cells);
                let blurred = self.blurred(copy, radius * cells_per_pixel, 1.0);
                self.out.begin_pass(screen, Some(CLEAR));
                return self.lay_over_screen(blurred, Blend::Normal);
            }
            Effect::ColorGrade { brightness, contrast, saturation, tint } => Shader::ColorMatrix(from_fn(|row| {
                let [brightness, contrast, saturation] =
                    [brightness, contrast, saturation].map(|it| it.clamp(0.0, 16.0));
                let gain = brightness * f32::from(tint[row]) / 255.0;
                let saturated = |at: usize| LUMA[at] + (f32::from(at == row) - LUMA[at]) * saturation;
                from_fn(|at| gain * if at == 3 { (1.0 - contrast) / 2.0 } else { saturated(at) * contrast })
            })),
            Effect::Shockwave { center, radius, width, strength, within } => {
                let within = grid.cells_of(within.within(self.list.screen()));
                let within = [within.min, within.max].map(|it| (it.as_vec2() * grain).into());
                let [x, y, radius, width, strength] = [center[0], center[1], radius, width.max(0.01), strength]
                    .map(|it| it.clamp(-1e5, 1e5) * cells_per_pixel * grain);
                Shader::Shockwave { center: [x, y], radius, width, strength, within }
            }
            Effect::Crt { curvature, scanlines, grille } => {
                let [curvature, scanlines, grille] = [curvature, scanlines, grille].map(|it| it.clamp(0.0, 1.0));
                // Smooth art has no rows of its own, so it gets about those of a television.
                let period = if self.is_smooth { (grid.cells[1] as f32 / 270.0).round() } else { grain };
                Shader::Crt { curvature, scanlines, grille, period: period.max(2.0) }
            }
        };
        self.filtered(screen, shader, grid.pixels());
        self.out.release(screen);
    }

    /// Draws a target through a shader onto a new one of some size.
    fn filtered(&mut self, source: u32, shader: Shader, size: [u32; 2]) -> u32 {
        let target = self.out.target(size);
        self.out.begin_pass(target, Some(CLEAR));
        self.stretch(Material::new(Texture::Target(source), shader), source, all_of(size));
        target
    }

    /// A copy of a target at half its size, in its place.
    pub(super) fn halved(&mut self, source: u32) -> u32 {
        let half = self.filtered(source, BILINEAR, self.out.size_of(source).map(|side| side.div_ceil(2)));
        self.out.release(source);
        half
    }

    /// A blurred copy of a target, in its place and perhaps smaller, with its colours multiplied by `gain`.
    fn blurred(&mut self, mut target: u32, radius: f32, gain: f32) -> u32 {
        let mut deviation = (radius / 2.0).max(0.01);
        while deviation > WIDEST_BLUR && self.out.size_of(target) != [1; 2] {
            (target, deviation) = (self.halved(target), deviation / 2.0);
        }
        let bell: [f32; 7] = from_fn(|at| libm::expf(-0.5 * (at as f32 / deviation) * (at as f32 / deviation)));
        let total = 2.0 * bell.iter().sum::<f32>() - bell[0];
        // Each pass has half of the gain, so that neither loses dim colours nor clips bright ones early.
        let weights = bell.map(|it| it / total * gain.sqrt());
        (0..2).fold(target, |source, axis| {
            let target = self.filtered(source, Shader::Blur { axis, weights }, self.out.size_of(source));
            self.out.release(source);
            target
        })
    }

    /// Stretches a target over the current one, a cell at a time, and releases it.
    fn lay_over_screen(&mut self, source: u32, blend: Blend) {
        let material = Material { blend, grain: self.grid.grain, ..Material::new(Texture::Target(source), BILINEAR) };
        self.stretch(material, source, all_of(self.grid.cells));
        self.out.release(source);
    }
}
