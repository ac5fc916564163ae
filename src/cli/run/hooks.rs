//! The hooks between a running game and the disk: edits come from it, and the replay, the sound and the last state go to it.

use std::path::{Path, PathBuf};
use std::time::Instant;

use runewheel_platform::Message;
use runewheel_session::{InteractiveSession, Session};

use super::{ReplayFile, Watch, WavFile};
use crate::app::AppHooks;
use crate::cli::files::{cannot, write};
use crate::cli::output::{CliResult, Failure};

/// The files that are written when a run ends.
pub(super) struct LastFiles {
    pub(super) save: Option<PathBuf>,
    /// Whether to keep a copy of the save that is replaced.
    pub(super) keeps_save: bool,
    pub(super) screenshot: Option<PathBuf>,
    pub(super) screenshot_size: Option<[u32; 2]>,
}

pub(super) struct DiskHooks {
    watch: Option<Watch>,
    replay_file: Option<ReplayFile>,
    wav: Option<WavFile>,
    last_files: LastFiles,
    /// What could not be written when the run ended.
    pub(super) failures: Vec<Failure>,
    /// Whether the user has been warned that edits are not noticed.
    has_warned: bool,
}

impl DiskHooks {
    pub(super) fn new(
        watch: Option<Watch>,
        replay_file: Option<ReplayFile>,
        wav: Option<WavFile>,
        last_files: LastFiles,
    ) -> Self {
        Self { watch, replay_file, wav, last_files, failures: Vec::new(), has_warned: false }
    }

    pub(super) fn record(&mut self, session: &mut Session) {
        if let Some(replay_file) = &mut self.replay_file {
            replay_file.keep_up(session, Instant::now());
        }
    }
}

impl AppHooks for DiskHooks {
    fn on_tick(&mut self, session: &Session) {
        if let Some(wav) = &mut self.wav {
            wav.hear(session);
        }
    }

    /// Writes all that can still be written, whatever has failed.
    fn on_end(&mut self, session: &mut Session) {
        let LastFiles { save, keeps_save, screenshot, screenshot_size } = &self.last_files;
        let recorded = self.replay_file.take().map_or(Ok(()), |replay_file| replay_file.finish(session));
        let heard = self.wav.take().map_or(Ok(()), WavFile::finish);
        let saved = save.iter().try_for_each(|path| {
            keeps_save.then(|| keep_copy(path)).transpose()?;
            write(path, &session.game.save().to_bytes())
        });
        let pictured = screenshot.iter().try_for_each(|path| write(path, &session.screenshot(*screenshot_size)));
        self.failures.extend([recorded, heard, saved, pictured].into_iter().filter_map(Result::err));
    }

    fn on_frame(&mut self, interactive: &mut InteractiveSession) -> Vec<Message> {
        let mut notices = Vec::new();
        if let Some(cause) = self.watch.as_ref().and_then(Watch::failure).filter(|_| !self.has_warned) {
            notices.push(format!("warning: edits will not show while their files cannot be watched: {cause}"));
            self.has_warned = true;
        }
        // An edit waits until a match is over.
        if let Some(edited) =
            self.watch.as_mut().filter(|_| !interactive.is_online()).and_then(|watch| watch.poll(Instant::now()))
        {
            let known = interactive.session.cartridge().warning_reports();
            notices
                .extend(edited.iter().flat_map(|it| it.warning_reports()).filter(|warning| !known.contains(warning)));
            notices.extend(interactive.reload(edited).map(String::from));
        }
        self.record(&mut interactive.session);
        notices.into_iter().map(Message::Notice).collect()
    }
}

/// Copies a save to a name beside it that is free.
fn keep_copy(path: &Path) -> CliResult {
    let name = path.file_name().unwrap_or_default().display();
    let copy = (1..).map(|number| path.with_file_name(format!("kept-{number}-lossy-{name}"))).find(|it| !it.exists());
    let copy = copy.unwrap_or_default();
    std::fs::copy(path, &copy).map_err(|error| cannot("write", &copy, error))?;
    Message::Notice(format!("warning: not all of the save could be loaded, so it is kept as `{}`", copy.display()))
        .write();
    Ok(())
}
