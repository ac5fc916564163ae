//! The hooks between a running game and the disk: edits come from it, and the replay and the sound go to it.

use std::time::Instant;

use runewheel_platform::Message;
use runewheel_session::{InteractiveSession, Session};

use super::{ReplayFile, Watch, WavFile};
use crate::app::AppHooks;
use crate::cli::output::CliResult;

pub(super) struct DiskHooks {
    watch: Option<Watch>,
    replay_file: Option<ReplayFile>,
    wav: Option<WavFile>,
    /// Whether the user has been warned that edits are not noticed.
    has_warned: bool,
}

impl DiskHooks {
    pub(super) fn new(watch: Option<Watch>, replay_file: Option<ReplayFile>, wav: Option<WavFile>) -> Self {
        Self { watch, replay_file, wav, has_warned: false }
    }

    pub(super) fn record(&mut self, session: &mut Session) {
        if let Some(replay_file) = &mut self.replay_file {
            replay_file.keep_up(session, Instant::now());
        }
    }

    /// Completes the replay file and the WAV file.
    pub(super) fn finish(&mut self, session: &mut Session) -> [CliResult; 2] {
        let recorded = self.replay_file.take().map_or(Ok(()), |replay_file| replay_file.finish(session));
        [recorded, self.wav.take().map_or(Ok(()), WavFile::finish)]
    }
}

impl AppHooks for DiskHooks {
    fn on_tick(&mut self, session: &Session) {
        if let Some(wav) = &mut self.wav {
            wav.hear(session);
        }
    }

    fn on_frame(&mut self, interactive: &mut InteractiveSession) -> Vec<Message> {
        let mut notices = Vec::new();
        if let Some(cause) = self.watch.as_ref().and_then(Watch::failure).filter(|_| !self.has_warned) {
            notices.push(format!("warning: edits will not show while their files cannot be watched: {cause}"));
            self.has_warned = true;
        }
        if let Some(edited) = self.watch.as_mut().and_then(|watch| watch.poll(Instant::now())) {
            let known = interactive.session.cartridge().warning_reports();
            notices
                .extend(edited.iter().flat_map(|it| it.warning_reports()).filter(|warning| !known.contains(warning)));
            notices.extend(interactive.reload(edited).map(String::from));
        }
        self.record(&mut interactive.session);
        notices.into_iter().map(Message::Notice).collect()
    }
}
