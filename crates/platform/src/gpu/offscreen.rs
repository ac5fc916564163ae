//! Reads the GPU's frame back into memory, so that it can be compared with the CPU rasteriser's. Needs no display.

use runewheel_draw::{Atlas, DrawList, FrameBuilder, Output, Pixmap, Processor};
use wgpu::{BufferUsages, TextureUsages};

use super::painter::{buffer, texture};
use super::{Gpu, Painter, failed};
use crate::Error;

/// The window's GPU renderer, without the window.
pub struct OffscreenGpu {
    gpu: Gpu,
    builder: FrameBuilder,
    painter: Painter,
    /// What stands for the window.
    output: wgpu::Texture,
}

impl OffscreenGpu {
    /// Opens a graphics adapter, which may be a software one.
    pub fn new() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = Gpu::open(&instance, None)?;
        let painter = Painter::new(&gpu);
        let mut builder = FrameBuilder::default();
        builder.set_processor(Processor::Gpu);
        Ok(Self { output: output(&gpu, [1, 1]), gpu, builder, painter })
    }

    /// The graphics adapter's name.
    pub fn name(&self) -> String {
        self.gpu.adapter.get_info().name
    }

    /// Hands a draw list over to be drawn, as a window of some size does.
    pub fn submit(&mut self, list: &DrawList, atlas: &Atlas, window: [u32; 2]) {
        if window != [self.output.width(), self.output.height()] {
            self.output = output(&self.gpu, window);
        }
        self.painter.paint(&self.gpu, self.builder.build(list, atlas, Output::Window(window)), &self.output);
    }

    /// Returns once all that was handed over is done.
    pub fn wait(&self) -> Result<(), Error> {
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        self.gpu.check()
    }

    /// What a window of some size would show.
    pub fn render(&mut self, list: &DrawList, atlas: &Atlas, window: [u32; 2]) -> Result<Pixmap, Error> {
        self.submit(list, atlas, window);
        let (Self { gpu, output, .. }, [width, height]) = (&*self, window);
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = buffer(gpu, (stride * height) as usize, BufferUsages::MAP_READ);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(output.as_image_copy(), destination, output.size());
        gpu.queue.submit([encoder.finish()]);

        // If the mapping fails, so does `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        self.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(failed)?;

        let mut picture = Pixmap::filled(window, [0; 4]);
        for (row, padded) in picture.pixels_mut().chunks_mut(width as usize).zip(bytes.chunks(stride as usize)) {
            row.copy_from_slice(&padded.as_chunks().0[..row.len()]);
        }
        Ok(picture)
    }
}

fn output(gpu: &Gpu, size: [u32; 2]) -> wgpu::Texture {
    texture(gpu, size, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
}
