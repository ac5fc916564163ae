//! Reads the GPU's frame back into memory, so that it can be compared with the CPU rasteriser's. Needs no display.

use runewheel_draw::{Atlas, DrawList, Pixmap};

use super::{Gpu, Painter, failed};
use crate::Error;

/// The window's GPU renderer, without the window.
pub struct OffscreenGpu {
    gpu: Gpu,
    painter: Painter,
}

impl OffscreenGpu {
    /// Opens a graphics adapter, which may be a software one.
    pub fn new() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = Gpu::open(&instance, None)?;
        let painter = Painter::new(&gpu);
        Ok(Self { gpu, painter })
    }

    /// The graphics adapter's name.
    pub fn name(&self) -> String {
        self.gpu.adapter.get_info().name
    }

    /// Hands a draw list over to be drawn, as a window does.
    pub fn submit(&mut self, frame: &DrawList, atlas: &Atlas) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.painter.paint(&self.gpu, &mut encoder, frame, atlas);
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Returns once all that was handed over is done.
    pub fn wait(&self) -> Result<(), Error> {
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        self.gpu.check()
    }

    /// Draws a frame at its logical size. As in a window, a translucent background is shown over black.
    pub fn render(&mut self, frame: &DrawList, atlas: &Atlas) -> Result<Pixmap, Error> {
        let Self { gpu, painter } = self;
        let [width, height] = frame.size();
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride * height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let canvas = painter.paint(gpu, &mut encoder, frame, atlas);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(canvas.as_image_copy(), destination, canvas.size());
        gpu.queue.submit([encoder.finish()]);

        // If the mapping fails, so does `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        self.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(failed)?;

        let mut picture = Pixmap::filled(frame.size(), [0; 4]);
        for (row, padded) in picture.pixels_mut().chunks_mut(width as usize).zip(bytes.chunks(stride as usize)) {
            row.copy_from_slice(&padded.as_chunks().0[..row.len()]);
        }
        Ok(picture)
    }
}
