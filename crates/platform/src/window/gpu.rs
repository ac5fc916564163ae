//! Shows frames through the GPU, on the window's surface.

use std::num::NonZeroU32;
use std::sync::Arc;

use runewheel_draw::Frame;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::Error;
use crate::gpu::{Gpu, Painter, failed, no_adapter};

pub(super) struct GpuScreen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface has to be configured before its next use.
    stale: bool,
    gpu: Gpu,
    painter: Painter,

    window: Arc<Window>,
}

impl GpuScreen {
    pub(super) fn open(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self, Error> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)));
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|_| no_adapter())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;

        // The targets already hold sRGB bytes, so the surface must not encode them again.
        let is_plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain);
        let (Some(format), Some(defaults)) = (format, surface.get_default_config(&gpu.adapter, 1, 1)) else {
            return Err(Error::new("cannot use the GPU", "it has no 8-bit colour format for this window"));
        };
        let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..defaults };

        let painter = Painter::new(&gpu);

        gpu.check()?;
        Ok(Self { surface, config, stale: true, gpu, painter, window })
    }

    /// Shows a frame in a window of the given size. After an error, only a new `GpuScreen` can go on.
    pub(super) fn show(&mut self, size: [NonZeroU32; 2], frame: Frame<'_>) -> Result<(), Error> {
        let size = size.map(NonZeroU32::get);
        let Some(target) = self.acquire(size)? else { return Ok(()) };

        self.painter.paint(&self.gpu, frame, &target.texture);
        self.gpu.check()?;
        self.window.pre_present_notify();
        self.gpu.queue.present(target);
        Ok(())
    }

    /// The texture to draw on, or `None` if this frame is to be skipped.
    fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        if self.stale || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        self.gpu.check()?;

        let current = self.surface.get_current_texture();
        self.stale = matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match current {
            CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => Ok(Some(target)),
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                Ok(None)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                self.gpu.check().and(Err(failed("the window's surface was lost")))
            }
        }
    }
}
