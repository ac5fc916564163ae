//! A draw list as a GPU takes it: one instance for each quad, and one draw call for each run of quads that share an
//! atlas page. The order of the quads is never changed.

use std::ops::Range;

use runewheel_draw::{Atlas, DrawList, Quad, Rgba};

/// A [`Quad`] as `gpu/quad.wgsl` and `page/painter.js` read it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Instance {
    bounds: [[u16; 2]; 2],
    source: [[u16; 2]; 2],
    origin: [f32; 2],
    steps: [[f32; 2]; 2],
    tint: Rgba,
}

impl Instance {
    fn new(Quad { min, max, source, origin, step_x, step_y, tint }: Quad) -> Self {
        Self { bounds: [min, max], source: [source.corner, source.size], origin, steps: [step_x, step_y], tint }
    }
}

#[derive(Default)]
pub(crate) struct Quads {
    instances: Vec<Instance>,
    /// The page and the first instance of each draw call.
    batches: Vec<(u32, u32)>,
}

impl Quads {
    /// Replaces the quads with those of a draw list.
    pub(crate) fn gather(&mut self, frame: &DrawList, atlas: &Atlas) {
        self.instances.clear();
        self.batches.clear();
        frame.lower(
            atlas,
            #[inline(always)]
            |quad| {
                if self.batches.last().is_none_or(|&(page, _)| page != quad.source.page) {
                    self.batches.push((quad.source.page, self.instances.len() as u32));
                }
                self.instances.push(Instance::new(quad));
            },
        );
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.instances)
    }

    /// The page and the instances of each draw call.
    pub(crate) fn batches(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let ends = self.batches.iter().skip(1).map(|&(_, start)| start).chain([self.instances.len() as u32]);
        self.batches.iter().zip(ends).map(|(&(page, start), end)| (page as usize, start..end))
    }
}
