//! Drawing on a GPU, through wgpu. It asks for no more than WebGL2 offers, so that old cards can follow.
//!
//! wgpu's answer to an error is to panic. Here errors are collected, and come out of [`Gpu::check`] as values.

mod offscreen;
mod painter;

use std::sync::{Arc, OnceLock};

pub use offscreen::OffscreenGpu;
pub(crate) use painter::Painter;

use crate::Error;

/// An open graphics device.
pub(crate) struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// The first thing that went wrong. After it, the device is only good for dropping.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens a device, which can show its frames on `surface` if there is one.
    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or_default(),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| no_adapter())?;

        let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::new("cannot use the GPU", cause))?;

        let failure = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&failure);
        let on_loss = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, reason| _ = on_loss.set(reason));
        Ok(Self { adapter, device, queue, failure })
    }

    /// Whether everything asked of the device so far has worked.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }

    /// A pipeline that draws triangle strips with a shader's one vertex and one fragment function.
    pub(crate) fn pipeline(
        &self,
        shader: wgpu::ShaderModuleDescriptor,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let label = shader.label;
        let module = &self.device.create_shader_module(shader);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Binds resources, numbered from 0, to the one group of a pipeline's shader.
    pub(crate) fn bind(&self, pipeline: &wgpu::RenderPipeline, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.clone() }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// Begins a pass that first fills `target` with one colour.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    color: wgpu::Color,
) -> wgpu::RenderPass<'a> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store },
    };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

pub(crate) fn no_adapter() -> Error {
    Error::new("cannot use the GPU", "no graphics adapter was found")
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new("the GPU failed", cause)
}
