//! A frame's materials as `gpu/quad.wgsl` reads them, for wgpu and WebGL2 alike.

use std::collections::HashMap;

use runewheel_draw::{Blend, Frame, Material, Modulation, Ramp, Rgba, Shader, Texture};

/// The bytes from one material to the next. It is the most alignment that a GPU asks for.
const STRIDE: usize = 256;

/// The struct `Material` of the shader.
pub(crate) type Block = [[f32; 4]; 7];

/// The uniform buffer of one frame. Batches whose materials differ only in their textures share a block.
#[derive(Default)]
pub(crate) struct Uniforms {
    pub(crate) bytes: Vec<u8>,
    /// For each batch, where its block starts.
    pub(crate) offsets: Vec<u32>,
    known: HashMap<[u32; size_of::<Block>() / 4], u32>,
}

impl Uniforms {
    /// Replaces the blocks with those of a frame.
    pub(crate) fn gather(&mut self, frame: Frame<'_>) {
        self.bytes.clear();
        self.offsets.clear();
        self.known.clear();
        for pass in frame.passes {
            for batch in &frame.batches[pass.batches.clone()] {
                let block = block(&batch.material, frame.targets[pass.target as usize]);
                self.offsets.push(*self.known.entry(bytemuck::cast(block)).or_insert_with(|| {
                    let offset = self.bytes.len();
                    self.bytes.extend(bytemuck::bytes_of(&block));
                    self.bytes.resize(offset + STRIDE, 0);
                    offset as u32
                }));
            }
        }
    }
}

fn floats(color: Rgba) -> [f32; 4] {
    color.map(|byte| f32::from(byte) / 255.0)
}

fn block(material: &Material, [width, height]: [u32; 2]) -> Block {
    const NONE: [f32; 4] = [0.0; 4];
    let Material { texture, shader, flash, modulation, grain, shift: [x, y], blend } = *material;
    let (modulation, row) = match modulation {
        Modulation::None => (0.0, 0.0),
        Modulation::Light(_) => (1.0, 0.0),
        Modulation::Mask(_) => (2.0, 0.0),
        Modulation::Shadow(row) => (3.0, row as f32),
    };
    let (shader, [a, b, c]) = match shader {
        Shader::Nearest => (0.0, [NONE; 3]),
        Shader::Filtered { is_sharp, is_soft } => (1.0, [[is_sharp.into(), is_soft.into(), 0.0, 0.0], NONE, NONE]),
        Shader::Gradient { colors: [from, to], ramp, is_soft } => {
            let (ramp, [x, y]) = match ramp {
                Ramp::Linear(slope) => (0.0, slope),
                Ramp::Radial => (1.0, [0.0; 2]),
                Ramp::Vignette(start) => (2.0, [start, 0.0]),
            };
            (2.0, [floats(from), floats(to), [x, y, ramp, is_soft.into()]])
        }
        Shader::Lamp { intensity, hardness, cone: [edge, rate], is_textured } => {
            (3.0, [[intensity, hardness, edge, rate], [is_textured.into(), row, 0.0, 0.0], NONE])
        }
        Shader::Blur { axis, weights: [a, b, c, d, e, f, g] } => (4.0, [[a, b, c, d], [e, f, g, axis as f32], NONE]),
        Shader::ColorMatrix(rows) => (5.0, rows),
        Shader::Shockwave { center: [x, y], radius, width, strength, within } => {
            (6.0, [[x, y, radius, width], [strength, 0.0, 0.0, 0.0], bytemuck::cast(within)])
        }
        Shader::Crt { curvature, scanlines, grille, period } => {
            (7.0, [[curvature, scanlines, grille, period], NONE, NONE])
        }
    };
    let is_straight = matches!(texture, Texture::Page(_));
    let place = [width as f32, height as f32, x.into(), y.into()];
    [
        place,
        [grain.into(), shader, is_straight.into(), modulation],
        floats(flash),
        a,
        b,
        c,
        [(blend == Blend::Multiply).into(), 0.0, 0.0, 0.0],
    ]
}
