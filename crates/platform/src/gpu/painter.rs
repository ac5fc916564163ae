//! Renders a draw list into a texture of the screen's logical size.

use runewheel_draw::{Atlas, DrawList, Page};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::{Gpu, begin_pass};
use crate::over_black;
use crate::quads::{Instance, Quads};

/// The format of every texture. It is not sRGB, so that bytes are blended as they are, as in the CPU rasteriser.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const INSTANCES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Uint16x4, 1 => Uint16x4, 2 => Float32x2, 3 => Float32x4, 4 => Unorm8x4],
};

/// An atlas page that the GPU holds.
struct Uploaded {
    fingerprint: u64,
    bindings: wgpu::BindGroup,
}

pub(crate) struct Painter {
    pipeline: wgpu::RenderPipeline,
    canvas: wgpu::Texture,
    canvas_size: wgpu::Buffer,
    pages: Vec<Uploaded>,
    quads: Quads,
    instance_buffer: wgpu::Buffer,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FORMAT.into() };
        Self {
            pipeline: gpu.pipeline(wgpu::include_wgsl!("quad.wgsl"), &[Some(INSTANCES)], target),
            canvas: canvas(gpu, [1, 1]),
            canvas_size: buffer(gpu, size_of::<[f32; 4]>(), BufferUsages::UNIFORM),
            pages: Vec::new(),
            quads: Quads::default(),
            instance_buffer: buffer(gpu, size_of::<Instance>(), BufferUsages::VERTEX),
        }
    }

    /// Records the drawing of `frame` over black, and returns the texture that will hold it.
    pub(crate) fn paint(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &DrawList,
        atlas: &Atlas,
    ) -> &wgpu::Texture {
        self.fit_canvas(gpu, frame.size());
        self.upload_pages(gpu, atlas);
        self.quads.gather(frame, atlas);
        self.upload_instances(gpu);

        let [r, g, b] = over_black(frame.background()).map(|byte| f64::from(byte) / 255.0);
        let mut pass = begin_pass(encoder, &self.canvas, wgpu::Color { r, g, b, a: 1.0 });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.instance_buffer.slice(..));
        for (page, instances) in self.quads.batches() {
            pass.set_bind_group(0, &self.pages[page].bindings, &[]);
            pass.draw(0..4, instances);
        }
        &self.canvas
    }

    fn fit_canvas(&mut self, gpu: &Gpu, size: [u32; 2]) {
        if size != [self.canvas.width(), self.canvas.height()] {
            self.canvas = canvas(gpu, size);
        }
        gpu.queue.write_buffer(&self.canvas_size, 0, bytemuck::bytes_of(&size.map(|side| side as f32)));
    }

    /// Uploads the pages from the first that has changed, which is usually none of them.
    fn upload_pages(&mut self, gpu: &Gpu, atlas: &Atlas) {
        let pairs = self.pages.iter().zip(atlas.pages());
        let unchanged = pairs.take_while(|(uploaded, page)| uploaded.fingerprint == page.fingerprint()).count();
        self.pages.truncate(unchanged);
        for page in &atlas.pages()[unchanged..] {
            self.pages.push(self.upload_page(gpu, page));
        }
    }

    fn upload_page(&self, gpu: &Gpu, page: &Page) -> Uploaded {
        let pixmap = page.pixmap();
        let texture = texture(gpu, pixmap.size(), TextureUsages::COPY_DST);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
        gpu.queue.write_texture(texture.as_image_copy(), pixmap.pixels().as_flattened(), layout, texture.size());

        let view = texture.create_view(&Default::default());
        let resources = [self.canvas_size.as_entire_binding(), BindingResource::TextureView(&view)];
        Uploaded { fingerprint: page.fingerprint(), bindings: gpu.bind(&self.pipeline, &resources) }
    }

    fn upload_instances(&mut self, gpu: &Gpu) {
        let bytes = self.quads.bytes();
        if bytes.len() as u64 > self.instance_buffer.size() {
            self.instance_buffer = buffer(gpu, bytes.len().next_power_of_two(), BufferUsages::VERTEX);
        }
        gpu.queue.write_buffer(&self.instance_buffer, 0, bytes);
    }
}

fn canvas(gpu: &Gpu, size: [u32; 2]) -> wgpu::Texture {
    texture(gpu, size, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
}

/// A texture that shaders can read.
fn texture(gpu: &Gpu, [width, height]: [u32; 2], usage: TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// A buffer that the queue can write.
fn buffer(gpu: &Gpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let size = size as u64;
    let usage = usage | BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}
