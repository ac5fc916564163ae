//! Shows frames without a GPU: rasterised at their logical size, then enlarged into a buffer that the display reads.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::thread;

use runewheel_draw::{Atlas, Band, DrawList, Pixmap, rasterize_with};
use softbuffer::SoftBufferError;
use winit::window::Window;

use super::viewport::Viewport;
use crate::{Error, over_black};

pub(super) struct CpuScreen {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
}

impl CpuScreen {
    pub(super) fn open(window: Arc<Window>) -> Result<Self, Error> {
        let context = softbuffer::Context::new(Arc::clone(&window)).map_err(cannot_draw)?;
        Ok(Self { surface: softbuffer::Surface::new(&context, window).map_err(cannot_draw)? })
    }

    /// Shows a frame in a window of the given size.
    pub(super) fn show(&mut self, size: [NonZeroU32; 2], frame: &DrawList, atlas: &Atlas) -> Result<(), Error> {
        let window = Arc::clone(self.surface.window());
        self.surface.resize(size[0], size[1]).map_err(cannot_draw)?;
        let mut buffer = self.surface.buffer_mut().map_err(cannot_draw)?;
        enlarge(&rasterize_with(frame, atlas, draw_on_threads), &mut buffer, size.map(NonZeroU32::get));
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

/// Fills a buffer of `0x00RRGGBB` pixels with the frame and its letterbox. Each takes the frame's nearest pixel.
fn enlarge(picture: &Pixmap, buffer: &mut [u32], size: [u32; 2]) {
    let viewport = Viewport::fit(picture.size(), size);
    let nearest = |axis: usize, n: u32| (2 * n + 1) * picture.size()[axis] / (2 * viewport.size[axis]);
    let columns: Vec<usize> = (0..viewport.size[0]).map(|x| nearest(0, x) as usize).collect();

    buffer.fill(0);
    let stride = size[0] as usize;
    for y in 0..viewport.size[1] {
        let start = (viewport.corner[1] + y) as usize * stride + viewport.corner[0] as usize;
        if y > 0 && nearest(1, y) == nearest(1, y - 1) {
            buffer.copy_within(start - stride..start - stride + columns.len(), start);
            continue;
        }
        let row = picture.row(nearest(1, y));
        for (pixel, &column) in buffer[start..].iter_mut().zip(&columns) {
            let [r, g, b] = over_black(row[column]);
            *pixel = u32::from_be_bytes([0, r, g, b]);
        }
    }
}

fn cannot_draw(cause: SoftBufferError) -> Error {
    Error::new("cannot draw in the window", cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enlarged(art: &str, size: [u32; 2]) -> String {
        let mut buffer = vec![0x123456; (size[0] * size[1]) as usize];
        enlarge(&Pixmap::from_ascii(art), &mut buffer, size);

        let mut shown = Pixmap::filled(size, [0; 4]);
        for (pixel, word) in shown.pixels_mut().iter_mut().zip(buffer) {
            *pixel = (word << 8 | 255).to_be_bytes();
        }
        shown.to_ascii()
    }

    #[test]
    fn threads_give_the_same_pixels() {
        let mut frame = DrawList::new([300, 400], [0, 0, 0, 255]);
        let atlas = Atlas::new();
        (0..100).for_each(|n| frame.rect(0, [n.into(); 2], [200.0, 300.0], [n, 255 - n, 9, 30]));
        assert!(rasterize_with(&frame, &atlas, draw_on_threads) == runewheel_draw::rasterize(&frame, &atlas));
    }

    #[test]
    fn a_picture_is_enlarged_and_letterboxed() {
        assert_eq!(enlarged("rg\nb#", [8, 5]), "..rrgg..\n..rrgg..\n..bb##..\n..bb##..\n........\n");
    }

    #[test]
    fn a_picture_is_reduced_to_fit_a_small_window() {
        assert_eq!(enlarged("rrgg\nrrgg", [2, 3]), "..\nrg\n..\n");
    }
}
