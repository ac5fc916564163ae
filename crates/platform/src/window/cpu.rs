//! Shows frames without a GPU: rasterised, and copied into a buffer that the display reads.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::thread;

use runewheel_draw::{Band, Frame, Rasterizer};
use softbuffer::SoftBufferError;
use winit::window::Window;

use crate::Error;

pub(super) struct CpuScreen {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    rasterizer: Rasterizer,
}

impl CpuScreen {
    pub(super) fn open(window: Arc<Window>) -> Result<Self, Error> {
        let context = softbuffer::Context::new(Arc::clone(&window)).map_err(cannot_draw)?;
        let surface = softbuffer::Surface::new(&context, window).map_err(cannot_draw)?;
        Ok(Self { surface, rasterizer: Rasterizer::default() })
    }

    /// Shows a frame in a window of the given size.
    pub(super) fn show(&mut self, size: [NonZeroU32; 2], frame: Frame<'_>) -> Result<(), Error> {
        let window = Arc::clone(self.surface.window());
        self.surface.resize(size[0], size[1]).map_err(cannot_draw)?;
        let mut buffer = self.surface.buffer_mut().map_err(cannot_draw)?;
        for (word, &[r, g, b, _]) in buffer.iter_mut().zip(self.rasterizer.draw(frame, draw_on_threads)) {
            *word = u32::from_be_bytes([0, r, g, b]);
        }
        window.pre_present_notify();
        buffer.present().map_err(cannot_draw)
    }
}

/// Draws bands with a thread for each share of the work that is worth one. If one cannot start, the rest do its share.
fn draw_on_threads(bands: Vec<Band<'_>>) {
    const PIXELS_TO_A_THREAD: usize = 1 << 20;
    let shares = (bands.iter().map(Band::work).sum::<usize>() / PIXELS_TO_A_THREAD).min(bands.len());
    let threads = if shares > 1 { thread::available_parallelism().map_or(1, usize::from).min(shares) } else { 1 };
    let bands = Mutex::new(bands);
    let draw = || std::iter::from_fn(|| bands.lock().ok()?.pop()).for_each(Band::draw);
    thread::scope(|scope| {
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, draw));
        draw();
    });
}

fn cannot_draw(cause: SoftBufferError) -> Error {
    Error::new("cannot draw in the window", cause)
}

#[cfg(test)]
mod tests {
    use runewheel_draw::{Atlas, DrawList, FrameBuilder, Output, rasterize};

    use super::*;

    #[test]
    fn threads_give_the_same_pixels() {
        let mut frame = DrawList::new([300, 400], [0, 0, 0, 255]);
        let atlas = Atlas::new();
        (0..100).for_each(|n| frame.rect(0, [n.into(); 2], [200.0, 300.0], [n, 255 - n, 9, 30]));
        let mut builder = FrameBuilder::default();
        let built = builder.build(&frame, &atlas, Output::Screen);
        assert!(Rasterizer::default().draw(built, draw_on_threads) == rasterize(&frame, &atlas).pixels());
    }
}
