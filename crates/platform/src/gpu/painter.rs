//! Executes a frame through wgpu.

use runewheel_draw::{Blend, Frame, Modulation, Quad, Rgba, SHADOW_BINS, Texture};
use wgpu::{BlendFactor, BufferUsages, TextureFormat, TextureUsages};

use super::Gpu;
use crate::uniforms::{Block, Uniforms};

/// The format of every texture. It is not sRGB, so that bytes are blended as they are, as in the CPU rasteriser.
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

const QUADS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Quad>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Sint16x4, 1 => Uint16x4, 2 => Float32x2, 3 => Float32x4, 4 => Unorm8x4],
};

/// A texture that the shader can read.
struct Picture {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    bindings: wgpu::BindGroup,
}

pub(crate) struct Painter {
    shader: wgpu::ShaderModule,
    /// The layouts of the material's bind group, and of a texture's.
    layouts: [wgpu::BindGroupLayout; 2],
    /// The pipelines that have been needed, by their target's format and their blend.
    pipelines: Vec<((TextureFormat, Blend), wgpu::RenderPipeline)>,
    /// The frame's pages, each with its fingerprint.
    pages: Vec<Option<(u64, Picture)>>,
    targets: Vec<Option<Picture>>,
    shadow_maps: Picture,
    uniforms: Uniforms,
    materials: (wgpu::Buffer, wgpu::BindGroup),
    quads: wgpu::Buffer,
    /// Memory for uploads that is used again, as fresh memory would have to be mapped page by page.
    belt: wgpu::util::StagingBelt,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let layout = |visibility, ty| {
            let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }];
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let material = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(size_of::<Block>() as u64),
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let layouts =
            [layout(wgpu::ShaderStages::VERTEX_FRAGMENT, material), layout(wgpu::ShaderStages::FRAGMENT, texture)];
        Self {
            shader: gpu.device.create_shader_module(wgpu::include_wgsl!("quad.wgsl")),
            pipelines: Vec::new(),
            pages: Vec::new(),
            targets: Vec::new(),
            shadow_maps: Picture::new(gpu, &layouts[1], [SHADOW_BINS as u32, 1], TextureUsages::COPY_DST),
            uniforms: Uniforms::default(),
            materials: material_buffer(gpu, &layouts[0], size_of::<Block>()),
            quads: buffer(gpu, size_of::<Quad>(), BufferUsages::VERTEX),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), 1 << 20),
            layouts,
        }
    }

    /// Draws a frame, with `output` in place of its last target.
    pub(crate) fn paint(&mut self, gpu: &Gpu, frame: Frame<'_>, output: &wgpu::Texture) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.upload_textures(gpu, frame);
        self.upload_buffers(gpu, &mut encoder, frame);
        let output_view = output.create_view(&Default::default());
        for pass in frame.passes {
            let target = self.targets[pass.target as usize].as_ref().filter(|_| pass.target != frame.output());
            let (view, format) = target.map_or((&output_view, output.format()), |it| (&it.view, FORMAT));
            let clear = pass.clear_color().map(|it| it.map(f64::from));
            let load = clear.map_or(wgpu::LoadOp::Load, |[r, g, b, a]| wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let descriptor =
                wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
            let mut commands = encoder.begin_render_pass(&descriptor);
            commands.set_vertex_buffer(0, self.quads.slice(..));
            for at in pass.batches.clone() {
                let batch = &frame.batches[at];
                commands.set_pipeline(self.pipeline(gpu, format, batch.material.blend));
                let second = match batch.material.modulation {
                    Modulation::Light(target) | Modulation::Mask(target) => self.bindings(Texture::Target(target)),
                    Modulation::None | Modulation::Shadow(_) => Some(&self.shadow_maps.bindings),
                };
                commands.set_bind_group(0, &self.materials.1, &[self.uniforms.offsets[at]]);
                commands.set_bind_group(1, self.bindings(batch.material.texture), &[]);
                commands.set_bind_group(2, second, &[]);
                commands.draw(0..4, batch.quads.clone());
            }
        }
        self.belt.finish();
        gpu.queue.submit([encoder.finish()]);
        self.belt.recall();
    }

    fn bindings(&self, texture: Texture) -> Option<&wgpu::BindGroup> {
        match texture {
            Texture::Page(at) => self.pages[at as usize].as_ref().map(|(_, picture)| &picture.bindings),
            Texture::Target(at) => self.targets[at as usize].as_ref().map(|picture| &picture.bindings),
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, format: TextureFormat, blend: Blend) -> &wgpu::RenderPipeline {
        let at = self.pipelines.iter().position(|(key, _)| *key == (format, blend)).unwrap_or_else(|| {
            self.pipelines.push(((format, blend), self.new_pipeline(gpu, format, blend)));
            self.pipelines.len() - 1
        });
        &self.pipelines[at].1
    }

    fn new_pipeline(&self, gpu: &Gpu, format: TextureFormat, blend: Blend) -> wgpu::RenderPipeline {
        let sum = |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, ..Default::default() };
        let keeping_alpha = |color| wgpu::BlendState { color, alpha: sum(BlendFactor::Zero, BlendFactor::One) };
        let blend = match blend {
            Blend::Add => keeping_alpha(sum(BlendFactor::One, BlendFactor::One)),
            Blend::Multiply => {
                wgpu::BlendState { color: sum(BlendFactor::Dst, BlendFactor::Zero), alpha: wgpu::BlendComponent::OVER }
            }
            Blend::Screen => keeping_alpha(sum(BlendFactor::One, BlendFactor::OneMinusSrc)),
            _ => wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        };
        let ([material, texture], module) = (&self.layouts, &self.shader);
        let bind_group_layouts = &[Some(material), Some(texture), Some(texture)];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let (buffers, targets) =
            (&[Some(QUADS)], &[Some(wgpu::ColorTargetState { blend: Some(blend), ..format.into() })]);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Uploads the pages that have changed, which is usually none, and the shadow maps, and makes the targets.
    fn upload_textures(&mut self, gpu: &Gpu, frame: Frame<'_>) {
        let new = |size, usage| Picture::new(gpu, &self.layouts[1], size, usage);
        self.pages.resize_with(frame.pages().count(), || None);
        for (held, page) in self.pages.iter_mut().zip(frame.pages()) {
            if held.as_ref().is_none_or(|(fingerprint, _)| *fingerprint != page.fingerprint()) {
                let picture = new(page.pixmap().size(), TextureUsages::COPY_DST);
                picture.write(gpu, page.pixmap().pixels());
                *held = Some((page.fingerprint(), picture));
            }
        }
        self.targets.resize_with(self.targets.len().max(frame.targets.len()), || None);
        for ((held, &size), at) in self.targets.iter_mut().zip(frame.targets).zip(0..) {
            if at != frame.output() && held.as_ref().is_none_or(|it| [it.texture.width(), it.texture.height()] != size)
            {
                *held = Some(new(size, TextureUsages::RENDER_ATTACHMENT));
            }
        }
        let rows = frame.shadow_maps.len() as u32;
        if rows > self.shadow_maps.texture.height() {
            self.shadow_maps = new([SHADOW_BINS as u32, rows.next_power_of_two()], TextureUsages::COPY_DST);
        }
        if rows > 0 {
            self.shadow_maps.write(gpu, frame.shadow_maps.as_flattened());
        }
    }

    fn upload_buffers(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, frame: Frame<'_>) {
        self.uniforms.gather(frame);
        let (materials, quads): (_, &[u8]) = (&self.uniforms.bytes[..], bytemuck::cast_slice(frame.quads));
        if materials.len() as u64 > self.materials.0.size() {
            self.materials = material_buffer(gpu, &self.layouts[0], materials.len().next_power_of_two());
        }
        if quads.len() as u64 > self.quads.size() {
            self.quads = buffer(gpu, quads.len().next_power_of_two(), BufferUsages::VERTEX);
        }
        for (buffer, bytes) in [(&self.materials.0, materials), (&self.quads, quads)] {
            // Pieces of one size fit the belt's memory in every frame, however the number of quads changes.
            for (piece, offset) in bytes.chunks(1 << 20).zip((0..).step_by(1 << 20)) {
                let size = wgpu::BufferSize::new(piece.len() as u64).expect("no chunk is empty");
                self.belt.write_buffer(encoder, buffer, offset, size).copy_from_slice(piece);
            }
        }
    }
}

impl Picture {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: [u32; 2], usage: TextureUsages) -> Self {
        let texture = texture(gpu, size, usage | TextureUsages::TEXTURE_BINDING);
        let view = texture.create_view(&Default::default());
        Self { bindings: bind(gpu, layout, wgpu::BindingResource::TextureView(&view)), texture, view }
    }

    /// Replaces whole rows from the top.
    fn write(&self, gpu: &Gpu, pixels: &[Rgba]) {
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * self.texture.width()), ..Default::default() };
        let size = wgpu::Extent3d { height: pixels.len() as u32 / self.texture.width(), ..self.texture.size() };
        gpu.queue.write_texture(self.texture.as_image_copy(), pixels.as_flattened(), layout, size);
    }
}

pub(super) fn texture(gpu: &Gpu, [width, height]: [u32; 2], usage: TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// A buffer that can be copied to.
pub(super) fn buffer(gpu: &Gpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn material_buffer(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: usize) -> (wgpu::Buffer, wgpu::BindGroup) {
    let buffer = buffer(gpu, size, BufferUsages::UNIFORM);
    let binding =
        wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<Block>() as u64) };
    let bindings = bind(gpu, layout, wgpu::BindingResource::Buffer(binding));
    (buffer, bindings)
}

fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, resource: wgpu::BindingResource<'_>) -> wgpu::BindGroup {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
