//! A run's sound as a WAV file, which only takes its name once it is whole.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use runewheel_platform::{Message, WavWriter};
use runewheel_session::Session;

use crate::cli::files::{Replacement, cannot};
use crate::cli::output::CliResult;

pub(super) struct WavFile {
    path: PathBuf,
    file: Replacement,
    wav: io::Result<WavWriter<BufWriter<File>>>,
}

impl WavFile {
    pub(super) fn create(path: &Path) -> CliResult<Self> {
        let created = Replacement::open(path).and_then(|file| {
            let wav = WavWriter::new(BufWriter::new(file.file().try_clone()?))?;
            Ok(Self { path: path.into(), file, wav: Ok(wav) })
        });
        created.map_err(|error| cannot("write", path, error))
    }

    /// Adds the sound of a game's last tick.
    pub(super) fn hear(&mut self, session: &Session) {
        if let Ok(wav) = &mut self.wav
            && let Err(error) = wav.hear(&session.soundtrack())
        {
            self.wav = Err(error);
        }
        for warning in self.wav.iter_mut().flat_map(WavWriter::take_warnings) {
            Message::Notice(format!("warning: {warning}")).write();
        }
    }

    pub(super) fn finish(self) -> CliResult {
        let written = self.wav.and_then(WavWriter::finish).and_then(|()| self.file.commit());
        written.map_err(|error| cannot("write", &self.path, error))
    }
}
