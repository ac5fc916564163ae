//! Keeps a replay file up to date. It is replaced whole, so a crash at any moment leaves one that plays.

use std::io;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use runewheel_game::Session;

use crate::cli::output::{Outcome, cannot, replace};

const INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Recorder {
    path: PathBuf,
    due: Instant,
    /// The latest write. It waits for the disk, so it has a thread of its own.
    writing: Option<JoinHandle<io::Result<()>>>,
}

impl Recorder {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, due: Instant::now(), writing: None }
    }

    /// Writes the file if it is time to. A failure is left for the last write to mend or to report.
    pub(super) fn keep_up(&mut self, session: &mut Session, now: Instant) {
        if now >= self.due && self.writing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.due = now + INTERVAL;
            if let Some(bytes) = session.recording() {
                let path = self.path.clone();
                self.writing = Some(thread::spawn(move || replace(&path, &bytes)));
            }
        }
    }

    /// Writes the file for the last time.
    pub(super) fn finish(self, session: &mut Session) -> Outcome {
        let earlier = self.writing.and_then(|writing| writing.join().ok()).unwrap_or(Ok(()));
        let written = session.recording().map_or(earlier, |bytes| replace(&self.path, &bytes));
        written.map_err(|error| cannot("write", &self.path, error))
    }
}
