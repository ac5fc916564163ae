//! Keeps a replay file up to date. What is new goes after its end, and only then into the count at its head, so a crash
//! at any moment leaves one that plays.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use runewheel_session::Session;

use crate::cli::files::{cannot, is_stream, replace};
use crate::cli::output::CliResult;

const INTERVAL: Duration = Duration::from_millis(500);

pub(in crate::cli) struct ReplayFile {
    path: PathBuf,
    due: Instant,
    /// The file's head and the length of its body, unless it has to be written whole.
    written: Option<(Vec<u8>, usize)>,
    /// The latest write. It waits for the disk, so it has a thread of its own.
    writing: Option<JoinHandle<io::Result<()>>>,
}

impl ReplayFile {
    pub(in crate::cli) fn new(path: PathBuf) -> Self {
        Self { path, due: Instant::now(), written: None, writing: None }
    }

    /// Writes what is new if it is time to. A failure is left for a later write to mend or to report.
    pub(in crate::cli) fn keep_up(&mut self, session: &mut Session, now: Instant) {
        if now >= self.due && self.writing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.due = now + INTERVAL;
            // What has gone down a pipe cannot be taken back, so one only gets the finished file.
            if !is_stream(&self.path) {
                self.begin_write(session);
            }
        }
    }

    fn begin_write(&mut self, session: &mut Session) {
        _ = self.await_write();
        let (Some(update), path) = (session.recording(), self.path.clone()) else { return };
        // After a rewind, some of what has been written no longer holds.
        let written = self.written.replace((update.head.clone(), update.body.len()));
        self.writing = match written.filter(|&(_, length)| length == update.unchanged && path.is_file()) {
            Some((head, _)) if head == update.head => None,
            Some((_, length)) => {
                let (head, news) = (update.head, update.body[length..].to_vec());
                Some(thread::spawn(move || append(&path, &head, length, &news)))
            }
            None => Some(update.to_bytes()).map(|bytes| thread::spawn(move || replace(&path, &bytes))),
        };
    }

    fn await_write(&mut self) -> io::Result<()> {
        self.writing
            .take()
            .and_then(|writing| writing.join().ok())
            .unwrap_or(Ok(()))
            .inspect_err(|_| self.written = None)
    }

    /// Writes the file for the last time.
    pub(in crate::cli) fn finish(mut self, session: &mut Session) -> CliResult {
        self.begin_write(session);
        self.await_write().map_err(|error| cannot("write", &self.path, error))
    }
}

/// Appends to a replay file whose body has `length` bytes.
fn append(path: &Path, head: &[u8], length: usize, news: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    for (at, bytes) in [(head.len() + length, news), (0, head)] {
        file.seek(SeekFrom::Start(at as u64))?;
        file.write_all(bytes)?;
        file.sync_data()?;
    }
    Ok(())
}
