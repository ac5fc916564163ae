//! A frame as renderers execute it: passes of batches of quads, in premultiplied alpha.
//!
//! Every decision has been made by now. A renderer knows nothing of sprites, text, views or effects.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::color::{Rgba, premultiply};
use crate::{Blend, Page};

/// The directions around a lamp for which its shadow map holds a depth.
pub const SHADOW_BINS: usize = 1024;

/// All that has to be drawn to show a draw list in one window. The last pass gives the picture.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The atlas's pages, and then those of derived images.
    pub(crate) pages: [&'a [Page]; 2],
    /// The page of the overlay, which comes last.
    pub(crate) overlay: Option<&'a Page>,
    /// The deferred pages that are loaded, which stand in the place of the atlas's.
    pub(crate) resident: &'a BTreeMap<u32, Page>,
    /// The width and height of each target.
    pub targets: &'a [[u32; 2]],
    /// The passes, in the order in which they are drawn.
    pub passes: &'a [Pass],
    /// The batches of all passes.
    pub batches: &'a [Batch],
    /// The quads of all batches.
    pub quads: &'a [Quad],
    /// A row for each lamp that casts shadows. A texel holds the depth in its direction and in the next, in 16 bits each.
    pub shadow_maps: &'a [[Rgba; SHADOW_BINS]],
    /// The time that the frame takes to make and to draw, in that which the rasteriser takes to blend one plain pixel.
    pub work: i64,
    /// Whether something was left out, because the frame would have taken too long to draw.
    pub is_cut_short: bool,
}

impl<'a> Frame<'a> {
    /// What players and makers are told of a frame that [is cut short](Self::is_cut_short).
    pub const CUT_SHORT: &'static str = "a frame had more to draw than its limit allows, and some was left out";

    /// The pages that [`Texture::Page`] counts.
    pub fn pages(self) -> impl Iterator<Item = &'a Page> {
        (0..)
            .zip(self.pages.into_iter().flatten().chain(self.overlay))
            .map(move |(at, page)| self.resident.get(&at).unwrap_or(page))
    }

    /// One of the [`pages`](Self::pages).
    #[inline]
    pub fn page(&self, page: u32) -> &'a Page {
        let [own, derived] = self.pages;
        let later =
            || derived.get(page as usize - own.len()).or(self.overlay).expect("a batch names one of the frame's pages");
        self.resident.get(&page).or(own.get(page as usize)).unwrap_or_else(later)
    }

    /// The target that holds the picture in the end.
    pub fn output(&self) -> u32 {
        self.passes.last().map_or(0, |pass| pass.target)
    }
}

/// Batches that are drawn onto one target. None of them reads that target.
#[derive(Clone, Debug)]
pub struct Pass {
    /// An index into [`Frame::targets`].
    pub target: u32,
    /// The colour, in straight alpha, that the target is first filled with. Without one, it keeps what it held.
    pub clear: Option<Rgba>,
    /// The first pixel and the end of the box that needs clearing. Nothing outside it is read later.
    pub cleared: [[u32; 2]; 2],
    /// A range of [`Frame::batches`].
    pub batches: Range<usize>,
}

impl Pass {
    /// The colour that the target is first filled with, as a GPU takes it.
    pub fn clear_color(&self) -> Option<[f32; 4]> {
        self.clear.map(|color| premultiply(color).map(|it| f32::from(it) / 255.0))
    }
}

/// Quads that are drawn alike, with one call to a GPU.
#[derive(Clone, Debug)]
pub struct Batch {
    /// How the quads are drawn.
    pub material: Material,
    /// A range of [`Frame::quads`].
    pub quads: Range<u32>,
}

/// A picture that a batch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texture {
    /// A page of images, in straight alpha.
    Page(u32),
    /// What earlier passes have drawn, in premultiplied alpha.
    Target(u32),
}

/// A second picture that a batch reads, and what it does to the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modulation {
    /// The colour stays as it is.
    None,
    /// This target's colour at the same cell multiplies the colour.
    Light(u32),
    /// This target's alpha at the same cell multiplies the colour and its alpha.
    Mask(u32),
    /// This row of the shadow maps hides a part of a [`Shader::Lamp`].
    Shadow(u32),
}

/// How each cell of a batch's quads gets its colour: from the shader, then the tint, the flash and the modulation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// What the shader reads.
    pub texture: Texture,
    /// What gives the colour of a place in a quad's source.
    pub shader: Shader,
    /// A colour that replaces the shader's by its own opacity, in straight alpha.
    pub flash: Rgba,
    /// The lighting, mask or shadow.
    pub modulation: Modulation,
    /// How the colour is combined with the target's. Adding and screening keep the target's alpha. Multiplying raises it by as
    /// much as it darkens, so that a shadow in a group also falls on what the group is laid on.
    pub blend: Blend,
    /// The side of a cell, in the target's pixels. Quads are measured in cells.
    pub grain: u16,
    /// Where the cell (0, 0) starts, in the target's pixels.
    pub shift: [i16; 2],
}

impl Material {
    pub(crate) fn new(texture: Texture, shader: Shader) -> Self {
        let (modulation, blend) = (Modulation::None, Blend::Normal);
        Self { texture, shader, flash: [0; 4], modulation, blend, grain: 1, shift: [0; 2] }
    }

    /// Whether the material only lays whole texels of a page over the target.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(
            self,
            Self {
                texture: Texture::Page(_),
                shader: Shader::Nearest,
                flash: [.., 0],
                modulation: Modulation::None,
                blend: Blend::Normal,
                ..
            }
        )
    }
}

/// A function from a place in a quad's source to a colour. The rasteriser has each in Rust, and GPUs in `quad.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Shader {
    /// The texel at the place, or nothing outside the source.
    Nearest,
    /// A mix of the four nearest texels. If it `is_sharp`, texels are squares that mix only where a cell straddles them.
    /// If it `is_soft`, a cell on the source's edge shows as much as the source covers of it.
    Filtered { is_sharp: bool, is_soft: bool },
    /// A mix of two premultiplied `colors` by the `ramp`. `is_soft` is as for a filtered source.
    Gradient { colors: [Rgba; 2], ramp: Ramp, is_soft: bool },
    /// A light, times its `intensity`. It is the source if that `is_textured`, or else a disc that fades over the last
    /// `1 / hardness` of its radius. It fades in from the cosine `cone[0]` at the rate `cone[1]`.
    Lamp { intensity: f32, hardness: f32, cone: [f32; 2], is_textured: bool },
    /// The sum of the texels along an `axis`, each times the weight for its distance.
    Blur { axis: usize, weights: [f32; 7] },
    /// The nearest texel, with its red, green and blue each replaced by its dot product with a row.
    ColorMatrix([[f32; 4]; 3]),
    /// The source, moved by up to `strength` texels within a ring that is `width` wide. Only the box `within` changes, or is read for that.
    Shockwave { center: [f32; 2], radius: f32, width: f32, strength: f32, within: [[f32; 2]; 2] },
    /// The source on a bulging screen, with a dark line in every `period` rows and a grille of three columns.
    Crt { curvature: f32, scanlines: f32, grille: f32, period: f32 },
}

/// How a gradient goes from its first colour to its second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ramp {
    /// Along a line. The share is a half at the middle, and grows by these amounts over the width and the height.
    Linear([f32; 2]),
    /// From the middle to the ellipse that touches the edges. Nothing is drawn outside that.
    Radial,
    /// Smoothly, from this share of the way to the corners, to the corners.
    Vignette(f32),
}

/// A box of cells, and the rule by which each finds its place in a box of a texture. GPUs take these bytes as they are.
///
/// The cell `x` right of and `y` below `min` has the place `origin + y * step_y + x * step_x`, counted in texels from
/// `corner`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Quad {
    /// The top left cell of the box, which is never empty. It may reach a little past the target.
    pub min: [i16; 2],
    /// One past the bottom right cell.
    pub max: [i16; 2],
    /// The top left texel of the source.
    pub corner: [u16; 2],
    /// The width and height of the source.
    pub size: [u16; 2],
    /// The place of the top left cell.
    pub origin: [f32; 2],
    /// How far the place moves for each cell to the right.
    pub step_x: [f32; 2],
    /// How far the place moves for each cell down.
    pub step_y: [f32; 2],
    /// The colour that multiplies the shader's, in straight alpha.
    pub tint: Rgba,
}

impl Quad {
    /// The place of a cell inside the box.
    #[inline(always)]
    pub(crate) fn place(&self, cell: [i32; 2]) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| (cell[axis] - i32::from(self.min[axis])) as f32);
        [0, 1].map(|axis| self.origin[axis] + y * self.step_y[axis] + x * self.step_x[axis])
    }

    /// The texel of the texture that [`Shader::Nearest`] shows in a cell inside the box, if any.
    #[inline]
    pub fn texel_at(&self, cell: [i32; 2]) -> Option<[u16; 2]> {
        let place = self.place(cell);
        let along = |axis: usize| {
            (place[axis] >= 0.0 && place[axis] < f32::from(self.size[axis]))
                .then(|| self.corner[axis] + place[axis] as u16)
        };
        Some([along(0)?, along(1)?])
    }

    /// Whether rows and columns of cells follow rows and columns of texels.
    #[inline]
    pub(crate) fn is_upright(&self) -> bool {
        self.step_x[1] == 0.0 && self.step_y[0] == 0.0
    }
}
