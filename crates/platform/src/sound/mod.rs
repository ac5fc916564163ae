//! Where sound goes: to a device as it plays, or tick by tick to a WAV file.

#[cfg_attr(target_os = "linux", path = "miniaudio.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod device;
mod mixer;
mod speaker;

use std::io::{self, Seek, Write};

use hound::{SampleFormat, WavSpec};

use self::mixer::{Mixer, RATE};
pub use self::speaker::Speaker;
use crate::Soundtrack;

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
        mixer::render(&mut self.renderer, &mut samples, 2);
        let mut samples = samples.into_iter().map(|sample| (sample * 32768.0).round() as i16);
        samples.try_for_each(|sample| self.file.write_sample(sample)).map_err(io::Error::other)
    }

    /// Completes the WAV file.
    pub fn finish(self) -> io::Result<()> {
        self.file.finalize().map_err(io::Error::other)
    }
}
