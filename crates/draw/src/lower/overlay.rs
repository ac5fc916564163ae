//! The developer's panels, which are drawn beside the screen at the window's own resolution.

use crate::frame::{Material, Quad, Shader, Texture};
use crate::{Letterbox, Page, Scaling};

use super::recorder::Recorder;

/// Boxes of one image that are drawn over a window, and the part of the window that they leave to the screen.
#[derive(Clone)]
pub struct Overlay {
    /// The top left pixel and the size of the part that is left. No side may be zero.
    pub view: [[u32; 2]; 2],
    /// The image that the quads read.
    pub page: Page,
    /// The quads, in the window's pixels.
    pub quads: Vec<Quad>,
}

impl Overlay {
    /// Places a screen in the part that is left.
    pub fn letterbox(&self, screen: [u32; 2], scaling: Scaling) -> Letterbox {
        let Letterbox { corner, size } = Letterbox::new(screen, self.view[1], scaling);
        Letterbox { corner: [0, 1].map(|axis| self.view[0][axis] + corner[axis]), size }
    }

    /// Adds the quads to the open pass. `page` is the number that the frame gives the image.
    pub(super) fn record(&self, page: usize, recorder: &mut Recorder) {
        recorder.set_material(Material::new(Texture::Page(page as u32), Shader::Nearest));
        self.quads.iter().for_each(|&quad| recorder.push_anyway(quad));
    }
}
