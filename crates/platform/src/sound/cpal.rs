//! The sound device on systems other than Linux.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::speaker::Source;

pub(super) struct Device(cpal::Stream);

impl Device {
    /// Starts to play on the default device, if there is one, at the sample rate that it already has.
    pub(super) fn open(source: Source) -> Option<Self> {
        let device = cpal::default_host().default_output_device()?;
        let config = device.default_output_config().ok()?.config();
        let (channels, rate) = (config.channels, config.sample_rate);
        let read = move |samples: &mut [f32], _: &_| source.read(samples, channels, rate);
        let stream = device.build_output_stream(config, read, drop, None).ok()?;
        stream.play().ok().map(|()| Self(stream))
    }

    /// Closes a device that has been lost.
    pub(super) fn close(self) {
        drop(self.0);
    }
}
