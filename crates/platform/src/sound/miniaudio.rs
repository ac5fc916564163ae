//! The sound device on Linux. miniaudio loads PulseAudio, ALSA or JACK at run time, so a game needs none of them to start.

use std::io;

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::RATE;
use super::speaker::Source;

pub(super) struct Device(maudio::device::Device<f32>);

impl Device {
    /// Starts to play on the default device, if there is one.
    pub(super) fn open(source: Source) -> Option<Self> {
        // ALSA writes dozens of lines when it finds no card. The lock holds back the game's own lines in the meantime.
        let _lock = io::stderr().lock();
        let _quiet = gag::Gag::stderr();
        let is_real = |backend: &Backend| !matches!(backend, Backend::Null | Backend::Custom);
        let backends = Backend::all_supported_on_this_platform().filter(is_real);
        let context = ContextBuilder::new().preferred_backends(backends).build().ok()?;
        let mut device = DeviceBuilder::playback()
            .f32()
            .context(&context)
            .playback_channels(2)
            .sample_rate(SampleRate::Sr44100)
            .with_callback(move |_, samples| source.read(samples, 2, RATE))
            .ok()?;
        device.device_start().ok().map(|()| Self(device))
    }

    /// Closes a device that has been lost. That takes a thread, since it never returns if the sound server has gone.
    pub(super) fn close(self) {
        _ = std::thread::Builder::new().spawn(move || drop(self.0));
    }
}
