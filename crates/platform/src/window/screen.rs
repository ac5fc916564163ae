//! Chooses between the GPU and the CPU, and chooses again when the GPU fails. A game outlives its surface and device.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use runewheel_draw::{Atlas, DrawList, Frame, FrameBuilder, Output, Processor};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::{cpu::CpuScreen, gpu::GpuScreen};
use crate::{Error, Message, Renderer};

/// How many frames in a row a GPU may fail on, though opened afresh for each, before it is given up.
const GPU_ATTEMPTS: u32 = 3;

pub(super) struct Screen {
    /// The back end, which is `None` only while it is replaced: a window takes one surface at a time.
    backend: Option<Backend>,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    renderer: Renderer,
    gpu_failures: u32,
    pub(super) builder: FrameBuilder,
    /// Whether the player has been told that a frame was cut short.
    has_warned: bool,
}

enum Backend {
    Gpu(Box<GpuScreen>),
    Cpu(CpuScreen),
}

impl Screen {
    pub(super) fn open(window: Arc<Window>, display: OwnedDisplayHandle, renderer: Renderer) -> Result<Self, Error> {
        let builder = FrameBuilder::default();
        let mut screen = Self { backend: None, window, display, renderer, gpu_failures: 0, builder, has_warned: false };
        screen.backend = Some(if renderer == Renderer::Cpu { screen.open_cpu()? } else { screen.open_gpu()? });
        Ok(screen)
    }

    /// Shows a frame, unless the window has no area. A frame may be dropped while the GPU recovers.
    ///
    /// Gives the time that the processor has spent on it. What a GPU does, and the wait for the display, do not count.
    pub(super) fn show(&mut self, list: &DrawList, atlas: &Atlas) -> Result<Duration, Error> {
        let (size, start) = (self.window.inner_size(), web_time::Instant::now());
        let (Some(width), Some(height)) = (NonZeroU32::new(size.width), NonZeroU32::new(size.height)) else {
            return Ok(Duration::ZERO);
        };
        let processor = if let Some(Backend::Gpu(_)) = self.backend { Processor::Gpu } else { Processor::Cpu };
        self.builder.set_processor(processor);
        let frame = self.builder.build(list, atlas, Output::Window(size.into()));
        if frame.is_cut_short && !std::mem::replace(&mut self.has_warned, true) {
            Message::Notice(format!("warning: {}", Frame::CUT_SHORT)).write();
        }
        let mut time = start.elapsed();
        match &mut self.backend {
            Some(Backend::Cpu(cpu)) => time = cpu.show([width, height], frame).map(|()| start.elapsed())?,
            Some(Backend::Gpu(gpu)) => match gpu.show([width, height], frame) {
                Ok(()) => self.gpu_failures = 0,
                Err(error) => self.recover(error)?,
            },
            None => {}
        }
        Ok(time)
    }

    fn recover(&mut self, error: Error) -> Result<(), Error> {
        self.backend = None;
        self.gpu_failures += 1;
        self.backend = Some(if self.gpu_failures < GPU_ATTEMPTS { self.open_gpu()? } else { self.fall_back(error)? });
        Ok(())
    }

    fn open_gpu(&self) -> Result<Backend, Error> {
        match GpuScreen::open(Arc::clone(&self.window), self.display.clone()) {
            Ok(gpu) => Ok(Backend::Gpu(Box::new(gpu))),
            Err(error) => self.fall_back(error),
        }
    }

    fn fall_back(&self, error: Error) -> Result<Backend, Error> {
        if self.renderer == Renderer::Gpu {
            return Err(error);
        }
        Message::Notice(format!("note: {error}; drawing with the CPU instead")).write();
        self.open_cpu()
    }

    fn open_cpu(&self) -> Result<Backend, Error> {
        CpuScreen::open(Arc::clone(&self.window)).map(Backend::Cpu)
    }
}
