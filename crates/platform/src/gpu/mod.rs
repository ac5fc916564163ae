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
}

pub(crate) fn no_adapter() -> Error {
    Error::new("cannot use the GPU", "no graphics adapter was found")
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new("the GPU failed", cause)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use wgpu::naga::back::glsl;
    use wgpu::naga::{ShaderStage, front, valid};

    /// A page has no shader compiler, and building one for every game would slow a first build, so its GLSL is kept here.
    #[test]
    fn the_pages_shaders_are_written_from_the_wgsl() {
        let module = front::wgsl::parse_str(include_str!("quad.wgsl")).unwrap();
        let info = valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
        let options =
            glsl::Options { version: glsl::Version::Embedded { version: 300, is_webgl: true }, ..Default::default() };
        let mut script =
            "// Written from `src/gpu/quad.wgsl` by `UPDATE=1 cargo test --workspace`. Do not edit.\n".to_owned();
        for (shader_stage, name) in [(ShaderStage::Vertex, "vertex"), (ShaderStage::Fragment, "fragment")] {
            let (stage, mut source) =
                (glsl::PipelineOptions { shader_stage, entry_point: name.into(), multiview: None }, String::new());
            glsl::Writer::new(&mut source, &module, &info, &options, &stage, Default::default())
                .unwrap()
                .write()
                .unwrap();
            script += &format!("\nexport const {} = `{}`;\n", name.to_uppercase(), source.trim());
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/page/shaders.js");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(path, &script).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == script, "run `UPDATE=1 cargo test --workspace`");
    }
}
