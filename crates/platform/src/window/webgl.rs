//! Shows frames through a browser's WebGL2. wgpu could do that, but with its shader compiler it is a third of a download.

use std::num::NonZeroU32;
use std::sync::Arc;

use runewheel_draw::{Frame, Modulation, Texture};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;
use winit::event_loop::OwnedDisplayHandle;
use winit::platform::web::WindowExtWebSys;
use winit::window::Window;

use crate::Error;
use crate::uniforms::Uniforms;

// See `page/painter.js`.
#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    type Painter;
    #[wasm_bindgen(constructor, catch)]
    fn new(canvas: Option<HtmlCanvasElement>) -> Result<Painter, js_sys::Error>;
    #[wasm_bindgen(method, js_name = setPage)]
    fn set_page(this: &Painter, page: usize, fingerprint: u64, size: &[u32], pixels: &[u8]);
    #[wasm_bindgen(method, js_name = beginFrame)]
    fn begin_frame(this: &Painter, quads: &[u8], materials: &[u8], shadow_maps: &[u8]);
    #[wasm_bindgen(method, js_name = beginPass)]
    fn begin_pass(this: &Painter, target: u32, size: &[u32], clear: &[f32]);
    #[wasm_bindgen(method)]
    fn draw(this: &Painter, textures: &[i32], blend: u32, material: u32, first: u32, count: usize);
    #[wasm_bindgen(method)]
    fn show(this: &Painter, window: &[u32]);
}

pub(super) struct GpuScreen {
    painter: Painter,
    uniforms: Uniforms,
}

impl GpuScreen {
    pub(super) fn open(window: Arc<Window>, _: OwnedDisplayHandle) -> Result<Self, Error> {
        let painter = Painter::new(window.canvas()).map_err(|it| Error::new("cannot use the GPU", it.message()))?;
        Ok(Self { painter, uniforms: Uniforms::default() })
    }

    /// Shows a frame in a window of the given size. The painter itself recovers from a lost context.
    pub(super) fn show(&mut self, size: [NonZeroU32; 2], frame: Frame<'_>) -> Result<(), Error> {
        let Self { painter, uniforms } = self;
        for (at, page) in frame.pages().enumerate() {
            painter.set_page(at, page.fingerprint(), &page.pixmap().size(), page.pixmap().pixels().as_flattened());
        }
        uniforms.gather(frame);
        painter.begin_frame(
            bytemuck::cast_slice(frame.quads),
            &uniforms.bytes,
            frame.shadow_maps.as_flattened().as_flattened(),
        );
        for pass in frame.passes {
            painter.begin_pass(
                pass.target,
                &frame.targets[pass.target as usize],
                pass.clear_color().as_slice().as_flattened(),
            );
            for at in pass.batches.clone() {
                let (material, quads) = (&frame.batches[at].material, &frame.batches[at].quads);
                let first = match material.texture {
                    Texture::Page(page) => !(page as i32),
                    Texture::Target(target) => target as i32,
                };
                let second = match material.modulation {
                    Modulation::Light(target) | Modulation::Mask(target) => target as i32,
                    Modulation::None | Modulation::Shadow(_) => -1,
                };
                painter.draw(&[first, second], material.blend as u32, uniforms.offsets[at], quads.start, quads.len());
            }
        }
        painter.show(&size.map(NonZeroU32::get));
        Ok(())
    }
}
