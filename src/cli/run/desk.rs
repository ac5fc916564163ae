//! The disk around a game that is being played: edits come from it, and the replay and the sound go to it.

use std::time::Instant;

use runewheel_platform::Message;
use runewheel_session::{Session, Workbench};

use super::{Recorder, TapeFile, Watch};
use crate::cli::output::Outcome;
use crate::player::Chores;

pub(super) struct Desk {
    watch: Option<Watch>,
    recorder: Option<Recorder>,
    tape: Option<TapeFile>,
    /// Whether it has been said that edits are not noticed.
    has_warned: bool,
}

impl Desk {
    pub(super) fn new(watch: Option<Watch>, recorder: Option<Recorder>, tape: Option<TapeFile>) -> Self {
        Self { watch, recorder, tape, has_warned: false }
    }

    pub(super) fn record(&mut self, session: &mut Session) {
        if let Some(recorder) = &mut self.recorder {
            recorder.keep_up(session, Instant::now());
        }
    }

    /// Completes the replay and the sound.
    pub(super) fn finish(&mut self, session: &mut Session) -> [Outcome; 2] {
        let recorded = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(session));
        [recorded, self.tape.take().map_or(Ok(()), TapeFile::finish)]
    }
}

impl Chores for Desk {
    fn hear(&mut self, session: &Session) {
        if let Some(tape) = &mut self.tape {
            tape.hear(session);
        }
    }

    fn see_to(&mut self, bench: &mut Workbench) -> Vec<Message> {
        let mut notices = Vec::new();
        if let Some(cause) = self.watch.as_ref().and_then(Watch::failure).filter(|_| !self.has_warned) {
            notices.push(format!("warning: edits will not show while their files cannot be watched: {cause}"));
            self.has_warned = true;
        }
        if let Some(edited) = self.watch.as_mut().and_then(|watch| watch.poll(Instant::now())) {
            let known = bench.session.cartridge().warning_reports();
            notices
                .extend(edited.iter().flat_map(|it| it.warning_reports()).filter(|warning| !known.contains(warning)));
            notices.extend(bench.reload(edited).map(String::from));
        }
        self.record(&mut bench.session);
        notices.into_iter().map(Message::Notice).collect()
    }
}
