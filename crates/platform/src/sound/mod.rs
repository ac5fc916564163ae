//! Where sound goes: to a device as it plays, or tick by tick to a WAV file.

mod mixer;

use std::io::{self, Seek, Write};
use std::mem::ManuallyDrop;

use hound::{SampleFormat, WavSpec};
use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use self::mixer::{Mixer, RATE};
use crate::{Error, Soundtrack};

/// The system's sound device.
pub struct Speaker {
    mixer: Mixer,
    /// The device, which is left for the end of the process to close. Closing it never returns if its server has gone.
    _device: ManuallyDrop<Device<f32>>,
}

impl Speaker {
    /// Opens the sound device. `volume` is of all sound, and `music_volume` of the music on top of that.
    pub fn open(volume: f64, music_volume: f64) -> Result<Self, Error> {
        let (mixer, mut renderer) = Mixer::new(volume, music_volume);
        // ALSA writes dozens of lines when it finds no card.
        let _quiet = gag::Gag::stderr();
        let is_real = |backend: &Backend| !matches!(backend, Backend::Null | Backend::Custom);
        let mut context = maudio::context::ContextBuilder::new();
        let device = context
            .preferred_backends(Backend::all_supported_on_this_platform().filter(is_real))
            .build()
            .and_then(|context| {
                let mut device = DeviceBuilder::playback()
                    .f32()
                    .context(&context)
                    .playback_channels(2)
                    .sample_rate(SampleRate::Sr44100)
                    .with_callback(move |_, samples| mixer::render(&mut renderer, samples))?;
                device.device_start().map(|()| device)
            });
        device
            .map(|device| Self { mixer, _device: ManuallyDrop::new(device) })
            .map_err(|_| Error::new("playing without sound", "there is no sound device"))
    }

    /// Plays a tick's sounds and music.
    pub fn hear(&mut self, soundtrack: &Soundtrack<'_>) {
        self.mixer.hear(soundtrack);
    }
}

/// A WAV file that is being written, in 16-bit stereo at 44,100 Hz.
pub struct WavWriter<W: Write + Seek> {
    mixer: Mixer,
    renderer: kira::backend::Renderer,
    file: hound::WavWriter<W>,
    /// The frames that are still owed, times the tick rate.
    owed: u32,
}

impl<W: Write + Seek> WavWriter<W> {
    /// Starts a WAV file.
    pub fn new(file: W) -> io::Result<Self> {
        let spec = WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let (mixer, renderer) = Mixer::new(1.0, 1.0);
        Ok(Self { mixer, renderer, file: hound::WavWriter::new(file, spec).map_err(io::Error::other)?, owed: 0 })
    }

    /// Writes one tick's length of audio, with that tick's sounds starting at its beginning.
    pub fn hear(&mut self, soundtrack: &Soundtrack<'_>, tick_rate: u32) -> io::Result<()> {
        self.mixer.hear(soundtrack);
        let mut samples = vec![0.0; 2 * ((self.owed + RATE) / tick_rate) as usize];
        self.owed = (self.owed + RATE) % tick_rate;
        if self.file.len() > u32::MAX / 2 - 4 * RATE {
            return Err(io::Error::other("a WAV file cannot be longer than about 6 hours"));
        }
        mixer::render(&mut self.renderer, &mut samples);
        let mut samples = samples.into_iter().map(|sample| (sample * 32768.0).round() as i16);
        samples.try_for_each(|sample| self.file.write_sample(sample)).map_err(io::Error::other)
    }

    /// Completes the WAV file.
    pub fn finish(self) -> io::Result<()> {
        self.file.finalize().map_err(io::Error::other)
    }
}
