//! Takes each tick's sound to a device, to a file or to both.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use runewheel_content::Preferences;
use runewheel_game::Game;
use runewheel_platform::{Message, Soundtrack, Speaker, Tape};

use crate::cli::output::{Outcome, cannot};

/// A file that only takes its name once it is whole.
struct Recording {
    path: PathBuf,
    file: AtomicWriteFile,
    tape: io::Result<Tape<BufWriter<File>>>,
}

pub(super) struct Audio {
    /// Until the device has been tried, which is when the game first has a sound.
    volumes: Option<[f64; 2]>,
    speaker: Option<Speaker>,
    recording: Option<Recording>,
}

impl Audio {
    /// Without `preferences`, no device is used.
    pub(super) fn new(preferences: Option<&Preferences>, path: Option<&Path>) -> Outcome<Self> {
        let record = |path: &Path| {
            let file = AtomicWriteFile::open(path)?;
            let tape = Tape::new(BufWriter::new(file.as_file().try_clone()?))?;
            io::Result::Ok(Recording { path: path.into(), file, tape: Ok(tape) })
        };
        let recording = path.map(|path| record(path).map_err(|error| cannot("write", path, error))).transpose()?;
        Ok(Self { volumes: preferences.map(|it| [it.volume, it.music_volume]), speaker: None, recording })
    }

    /// Opens the device if it is time to. The message says why the game is silent.
    pub(super) fn prepare(&mut self, game: &Game) -> Option<Message> {
        let [volume, music] = self.volumes.take_if(|_| !game.cartridge().assets.sounds.items.is_empty())?;
        Speaker::open(volume, music)
            .map(|it| self.speaker = Some(it))
            .err()
            .map(|error| Message::Notice(error.to_string()))
    }

    /// Called after each beat. `is_new` tells whether that has played a tick.
    pub(super) fn hear(&mut self, game: &Game, is_new: bool) {
        let ((cues, music), cartridge) = (game.soundtrack(), game.cartridge());
        let (sounds, rate) = (&cartridge.assets.sounds.items, cartridge.manifest.tick_rate);
        let starts = cues
            .iter()
            .filter(|_| is_new)
            .filter_map(|it| Some((sounds.get(it.sound.index())?, [it.volume, it.pitch, it.pan])));
        let soundtrack = Soundtrack {
            starts: starts.collect(),
            music: music.sound.and_then(|id| Some((sounds.get(id.index())?, music.volume))),
            fade: f64::from(music.fade) / f64::from(rate),
        };
        self.speaker.iter_mut().for_each(|speaker| speaker.hear(&soundtrack));
        if let Some(Recording { tape, .. }) = self.recording.as_mut().filter(|_| is_new)
            && let Ok(Err(error)) = tape.as_mut().map(|tape| tape.hear(&soundtrack, rate))
        {
            *tape = Err(error);
        }
    }

    pub(super) fn finish(&mut self) -> Outcome {
        let Some(Recording { path, file, tape }) = self.recording.take() else { return Ok(()) };
        tape.and_then(Tape::finish).and_then(|()| file.commit()).map_err(|error| cannot("write", &path, error))
    }
}
