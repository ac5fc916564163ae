//! The disk around a game that is being played: edits come from it, and the replay and the sound go to it.

use std::time::Instant;

use runewheel_game::{Game, Session, Workbench};
use runewheel_platform::Message;

use super::{Recorder, TapeFile, Watch};
use crate::cli::output::Outcome;
use crate::player::Chores;

pub(super) struct Desk {
    watch: Option<Watch>,
    recorder: Option<Recorder>,
    tape: Option<TapeFile>,
    /// Until it has been said.
    warning: Option<String>,
}

impl Desk {
    pub(super) fn new(watch: Option<Watch>, recorder: Option<Recorder>, tape: Option<TapeFile>) -> Self {
        let failure = watch.as_ref().and_then(Watch::failure);
        let warning = failure.map(|cause| format!("warning: edits will not show while playing: {cause}"));
        Self { watch, recorder, tape, warning }
    }

    pub(super) fn record(&mut self, session: &mut Session) {
        self.recorder.iter_mut().for_each(|recorder| recorder.keep_up(session, Instant::now()));
    }

    /// Completes the replay and the sound.
    pub(super) fn finish(&mut self, session: &mut Session) -> [Outcome; 2] {
        let recorded = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(session));
        [recorded, self.tape.take().map_or(Ok(()), TapeFile::finish)]
    }
}

impl Chores for Desk {
    fn hear(&mut self, game: &Game) {
        self.tape.iter_mut().for_each(|tape| tape.hear(game));
    }

    fn see_to(&mut self, bench: &mut Workbench) -> Vec<Message> {
        let mut notices = Vec::from_iter(self.warning.take());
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
