//! Where sound goes: to a device as it plays, or tick by tick to a WAV file.

#[cfg_attr(target_os = "linux", path = "miniaudio.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod device;
mod mixer;
mod speaker;

use std::io::{self, Seek, Write};

use hound::{SampleFormat, WavSpec};
use runewheel_content::Soundtrack;

use self::mixer::Mixer;
pub use self::speaker::Speaker;

/// The sample rate, in frames per second, unless a device has its own.
const RATE: u32 = 44_100;

/// A WAV file that is being written, in 16-bit stereo at 44,100 Hz.
pub struct WavWriter<W: Write + Seek> {
    mixer: Mixer,
    file: hound::WavWriter<W>,
    /// The part of a frame that is still owed.
    owed: f64,
}

impl<W: Write + Seek> WavWriter<W> {
    /// Starts a WAV file.
    pub fn new(file: W) -> io::Result<Self> {
        let spec = WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let mixer = Mixer::new(RATE);
        Ok(Self { mixer, file: hound::WavWriter::new(file, spec).map_err(io::Error::other)?, owed: 1e-6 })
    }

    /// Writes one tick's length of audio, with that tick's sounds starting at its beginning.
    pub fn hear(&mut self, soundtrack: &Soundtrack) -> io::Result<()> {
        self.mixer.hear(soundtrack);
        let frames = self.owed + f64::from(RATE) * soundtrack.step;
        self.owed = frames.fract();
        if self.file.len() > u32::MAX / 2 - 4 * RATE {
            return Err(io::Error::other("a WAV file cannot be longer than about 6 hours"));
        }
        let samples = self.mixer.render(frames as usize).iter().flat_map(|it| [it.left, it.right]);
        let mut samples = samples.map(|sample| (sample * 32768.0).round() as i16);
        samples.try_for_each(|sample| self.file.write_sample(sample)).map_err(io::Error::other)
    }

    /// What has gone wrong with sounds since this was last called.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.mixer.take_warnings()
    }

    /// Completes the WAV file.
    pub fn finish(self) -> io::Result<()> {
        self.file.finalize().map_err(io::Error::other)
    }
}
