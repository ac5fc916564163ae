//! A run's sound as a WAV file, which only takes its name once it is whole.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use runewheel_platform::Tape;
use runewheel_session::Session;

use crate::cli::files::{Replacement, cannot};
use crate::cli::output::Outcome;
use crate::player::soundtrack;

pub(super) struct TapeFile {
    path: PathBuf,
    file: Replacement,
    tape: io::Result<Tape<BufWriter<File>>>,
}

impl TapeFile {
    pub(super) fn create(path: &Path) -> Outcome<Self> {
        let created = Replacement::open(path).and_then(|file| {
            let tape = Tape::new(BufWriter::new(file.file().try_clone()?))?;
            Ok(Self { path: path.into(), file, tape: Ok(tape) })
        });
        created.map_err(|error| cannot("write", path, error))
    }

    /// Adds a game's last tick.
    pub(super) fn hear(&mut self, session: &Session) {
        if let Ok(tape) = &mut self.tape
            && let Err(error) = tape.hear(&soundtrack(session), session.game.cartridge().manifest.tick_rate)
        {
            self.tape = Err(error);
        }
    }

    pub(super) fn finish(self) -> Outcome {
        let written = self.tape.and_then(Tape::finish).and_then(|()| self.file.commit());
        written.map_err(|error| cannot("write", &self.path, error))
    }
}
