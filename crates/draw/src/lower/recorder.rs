//! Collects a frame's passes, batches and quads, and meters the work of drawing them.
//!
//! Work is counted in plain pixels: the time that the rasteriser takes to blend one texel as it lies in its page.

use glam::DVec2;

use super::Processor;
use super::resident::ResidentPages;
use crate::color::Rgba;
use crate::{Area, Atlas, Batch, Frame, Material, Page, Pass, Quad, SHADOW_BINS, Shader, Texels};

/// The work that one frame may take, which is about a second of the rasteriser's.
const MOST_WORK: i64 = 2_500_000_000;
/// The work of a quad, which also keeps a frame's quads within the 256 MiB that any GPU's buffer holds.
const QUAD_WORK: i64 = 500;
const ROW_WORK: i64 = 90;
const BATCH_WORK: i64 = 5_000;
const PASS_WORK: i64 = 200_000;
/// A GPU is allowed so many times the pixels. It may be a software driver, so it is not left unmetered.
const GPU_SPEED: i64 = 4;

#[derive(Default)]
pub(super) struct Recorder {
    pub(super) processor: Processor,
    targets: Vec<[u32; 2]>,
    /// The targets whose pictures are no longer needed.
    released: Vec<u32>,
    passes: Vec<Pass>,
    batches: Vec<Batch>,
    quads: Vec<Quad>,
    pub(super) shadow_maps: Vec<[Rgba; SHADOW_BINS]>,
    work_left: i64,
    /// The work that is kept for what is drawn at higher orders.
    reserve: i64,
    /// The work of a cell in the current material: in a copy, in any other upright quad, and in a rotated one.
    cell_work: [i64; 3],
    is_cut_short: bool,
}

/// The work of a cell, as in [`Recorder::cell_work`].
fn cell_work(material: &Material) -> [i64; 3] {
    let shading = match material.shader {
        Shader::Nearest => [0, 3, 10],
        Shader::Filtered { .. } => [10, 10, 70],
        Shader::ColorMatrix(_) | Shader::Lamp { is_textured: false, .. } => [12; 3],
        Shader::Gradient { .. } => [24; 3],
        Shader::Blur { .. } => [40; 3],
        Shader::Lamp { .. } | Shader::Crt { .. } | Shader::Shockwave { .. } => [110; 3],
    };
    let pixels = i64::from(material.grain).pow(2);
    shading.map(|it| it + if material.is_plain() { pixels } else { 2 + pixels })
}

impl Recorder {
    pub(super) fn clear(&mut self) {
        self.targets.clear();
        self.released.clear();
        self.passes.clear();
        self.batches.clear();
        self.quads.clear();
        self.shadow_maps.clear();
        (self.work_left, self.is_cut_short) = (MOST_WORK, false);
        self.next_share();
    }

    pub(super) fn finish<'a>(
        &'a mut self,
        atlas: &'a Atlas,
        derived: &'a [Page],
        resident: &'a mut ResidentPages,
    ) -> Frame<'a> {
        self.close_batch();
        self.is_cut_short |= resident.provide(atlas, &mut self.batches);
        let Self { targets, passes, batches, quads, shadow_maps, is_cut_short, work_left, .. } = self;
        Frame {
            pages: [atlas.pages(), derived],
            overlay: None,
            resident: &resident.pages,
            targets,
            passes,
            batches,
            quads,
            shadow_maps,
            work: MOST_WORK - *work_left,
            is_cut_short: *is_cut_short,
        }
    }

    /// Begins another draw order. Each may take three quarters of the work that is left, so no crowd crowds out a menu.
    pub(super) fn next_share(&mut self) {
        self.reserve = self.work_left.max(0) / 4;
    }

    /// Whether this draw order has no work left. The frame is then cut short.
    pub(super) fn is_spent(&mut self) -> bool {
        !self.afford(0)
    }

    /// Takes some work, if so much is left.
    #[inline(always)]
    pub(super) fn afford(&mut self, work: i64) -> bool {
        let is_left = self.work_left - work >= self.reserve + QUAD_WORK;
        if is_left {
            self.work_left -= work;
        } else {
            self.is_cut_short = true;
        }
        is_left
    }

    /// Notes that something is left out of the frame.
    pub(super) fn cut_short(&mut self) {
        self.is_cut_short = true;
    }

    pub(super) fn afford_passes(&mut self, count: i64) -> bool {
        self.afford(count * PASS_WORK)
    }

    /// A target of some size, with anything in it.
    pub(super) fn target(&mut self, size: [u32; 2]) -> u32 {
        let free = self.released.iter().position(|&it| self.size_of(it) == size);
        free.map(|at| self.released.swap_remove(at)).unwrap_or_else(|| self.new_target(size))
    }

    /// A target that no other pass of the frame has used.
    pub(super) fn new_target(&mut self, size: [u32; 2]) -> u32 {
        self.work_left -= self.work_of_pixels(4 * i64::from(size[0] * size[1]));
        self.targets.push(size);
        self.targets.len() as u32 - 1
    }

    pub(super) fn release(&mut self, target: u32) {
        self.released.push(target);
    }

    pub(super) fn size_of(&self, target: u32) -> [u32; 2] {
        self.targets[target as usize]
    }

    /// All of a target, as the source of a quad.
    pub(super) fn texels_of(&self, target: u32) -> Texels {
        Texels { page: 0, corner: [0; 2], size: self.size_of(target).map(|it| it as u16) }
    }

    pub(super) fn current_target(&self) -> u32 {
        self.passes.last().map_or(0, |pass| pass.target)
    }

    /// Begins a pass, and gives its index.
    pub(super) fn begin_pass(&mut self, target: u32, clear: Option<Rgba>) -> usize {
        self.close_batch();
        let (cleared, batches) = ([[0; 2], self.size_of(target)], self.batches.len()..self.batches.len());
        self.passes.push(Pass { target, clear, cleared, batches });
        self.passes.len() - 1
    }

    /// The pixels of a pass's target that it and later passes have drawn on.
    pub(super) fn area_drawn(&mut self, first: usize) -> Area {
        self.close_batch();
        let passes = self.passes[first..].iter().filter(|pass| pass.target == self.passes[first].target);
        Area::around(passes.flat_map(|pass| &self.batches[pass.batches.clone()]).flat_map(|batch| {
            let Material { grain, shift, .. } = batch.material;
            let pixel = move |cell: [i16; 2]| {
                DVec2::from(cell.map(f64::from)) * f64::from(grain) + DVec2::from(shift.map(f64::from))
            };
            let quads = &self.quads[batch.quads.start as usize..batch.quads.end as usize];
            quads.iter().flat_map(move |quad| [quad.min, quad.max].map(pixel))
        }))
    }

    /// Notes that only some pixels of a pass's target will be read.
    pub(super) fn clear_only(&mut self, pass: usize, area: Area) {
        let corners = [area.min, area.max].map(|it| it.to_array().map(|it| it as u32));
        self.passes[pass].cleared = if area.is_empty() { [[0; 2]; 2] } else { corners };
    }

    /// Ends the last batch at the last quad. An empty batch is dropped.
    fn close_batch(&mut self) {
        let Some(pass) = self.passes.last_mut().filter(|pass| !pass.batches.is_empty()) else { return };
        let quads = &mut self.batches[pass.batches.end - 1].quads;
        quads.end = self.quads.len() as u32;
        if quads.start == quads.end {
            self.batches.pop();
            pass.batches.end -= 1;
            self.work_left += BATCH_WORK;
        }
    }

    /// Sets the material of the quads that follow.
    #[inline]
    pub(super) fn set_material(&mut self, material: Material) {
        let is_open = self.passes.last().is_some_and(|pass| !pass.batches.is_empty());
        if !is_open || self.batches.last().is_none_or(|batch| batch.material != material) {
            self.close_batch();
            let first = self.quads.len() as u32;
            self.batches.push(Batch { material, quads: first..first });
            self.passes.last_mut().into_iter().for_each(|pass| pass.batches.end += 1);
            self.work_left -= BATCH_WORK;
        }
        self.cell_work = cell_work(&material);
    }

    #[inline(always)]
    fn work_of_pixels(&self, plain_pixels: i64) -> i64 {
        match self.processor {
            Processor::Cpu => plain_pixels,
            Processor::Gpu => plain_pixels / GPU_SPEED,
            Processor::Glyphs => 0,
        }
    }

    #[inline(always)]
    fn work_of(&self, [width, height]: [i64; 2], kind: usize) -> i64 {
        QUAD_WORK + self.work_of_pixels(height * (ROW_WORK + width * self.cell_work[kind]))
    }

    #[inline(always)]
    fn work_of_quad(&self, quad: &Quad) -> i64 {
        let is_copy = quad.step_y[0] == 0.0 && (quad.step_x == [1.0, 0.0] || quad.step_x == [0.0; 2]);
        let kind = usize::from(!is_copy) + usize::from(!quad.is_upright());
        self.work_of([0, 1].map(|axis| i64::from(quad.max[axis] - quad.min[axis])), kind)
    }

    /// The most work of an upright quad of some size, in the current material.
    pub(super) fn work_of_upright(&self, size: [u16; 2], is_copy: bool) -> i64 {
        self.work_of(size.map(i64::from), usize::from(!is_copy))
    }

    /// Adds a quad, if there is work left for it.
    #[inline(always)]
    pub(super) fn push(&mut self, quad: Quad) {
        if self.afford(self.work_of_quad(&quad)) {
            self.quads.push(quad);
        }
    }

    /// Adds as many quads as there is work left for, each of which takes so much.
    #[inline(always)]
    pub(super) fn push_all(&mut self, work: i64, quads: impl Iterator<Item = Quad>) {
        let first = self.quads.len();
        quads.for_each(|quad| self.quads.push(quad));
        let count = (self.quads.len() - first) as i64;
        if !self.afford(count * work) {
            let count = (self.work_left - self.reserve - QUAD_WORK).max(0) / work;
            self.quads.truncate(first + count as usize);
            self.work_left -= count * work;
        }
    }

    /// Adds a quad without which all the work before it would be lost.
    pub(super) fn push_anyway(&mut self, quad: Quad) {
        self.work_left -= self.work_of_quad(&quad);
        self.quads.push(quad);
    }
}
