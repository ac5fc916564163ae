//! Shows frames through a browser's WebGL2. wgpu could do that, but with its shader compiler it is a third of a download.

use std::num::NonZeroU32;
use std::sync::Arc;

use runewheel_draw::{Atlas, DrawList};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;
use winit::event_loop::OwnedDisplayHandle;
use winit::platform::web::WindowExtWebSys;
use winit::window::Window;

use super::viewport::Viewport;
use crate::quads::Quads;
use crate::{Error, over_black};

// See `page/painter.js`.
#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    type Painter;
    #[wasm_bindgen(constructor, catch)]
    fn new(canvas: Option<HtmlCanvasElement>) -> Result<Painter, js_sys::Error>;
    #[wasm_bindgen(method, js_name = setPage)]
    fn set_page(this: &Painter, page: usize, fingerprint: u64, size: &[u32], pixels: &[u8]);
    #[wasm_bindgen(method)]
    fn begin(this: &Painter, size: &[u32], background: &[u8], instances: &[u8]);
    #[wasm_bindgen(method)]
    fn draw(this: &Painter, page: usize, first: u32, count: usize);
    #[wasm_bindgen(method)]
    fn show(this: &Painter, window: &[u32], corner: &[u32], size: &[u32]);
}

pub(super) struct GpuScreen {
    painter: Painter,
    quads: Quads,
}

impl GpuScreen {
    pub(super) fn open(window: Arc<Window>, _: OwnedDisplayHandle) -> Result<Self, Error> {
        let painter = Painter::new(window.canvas()).map_err(|it| Error::new("cannot use the GPU", it.message()))?;
        Ok(Self { painter, quads: Quads::default() })
    }

    /// Shows a frame in a window of the given size. The painter itself recovers from a lost context.
    pub(super) fn show(&mut self, size: [NonZeroU32; 2], frame: &DrawList, atlas: &Atlas) -> Result<(), Error> {
        for (at, page) in atlas.pages().iter().enumerate() {
            self.painter.set_page(at, page.fingerprint(), &page.pixmap().size(), page.pixmap().pixels().as_flattened());
        }
        self.quads.gather(frame, atlas);
        self.painter.begin(&frame.size(), &over_black(frame.background()), self.quads.bytes());
        self.quads.batches().for_each(|(page, instances)| self.painter.draw(page, instances.start, instances.len()));
        let window = size.map(NonZeroU32::get);
        let viewport = Viewport::fit(frame.size(), window);
        self.painter.show(&window, &viewport.corner, &viewport.size);
        Ok(())
    }
}
