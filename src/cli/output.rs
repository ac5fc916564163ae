//! What commands say, and how they fail.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use runewheel_game::Errors;
use runewheel_lang::{Diagnostic, Sources};
use runewheel_platform::{Message, alert, printable};
use runewheel_session::LogEntry;

use crate::app::message;

pub(super) type CliResult<T = ()> = Result<T, Failure>;

pub(super) enum Failure {
    /// Something is wrong with a file or a device. The text is a whole report.
    Content(String),
    /// Something is wrong, and it has been reported already.
    Reported,
    /// The command cannot be meant as it was given.
    Usage(String),
}

impl Failure {
    pub(super) fn error(message: impl Display) -> Self {
        Self::Content(format!("error: {message}"))
    }

    pub(super) fn errors(errors: &[Diagnostic], sources: &Sources) -> Self {
        let count = (errors.len() > 1).then(|| format!("{} errors", errors.len()));
        Self::Content(Vec::from_iter(errors.iter().map(|error| error.render(sources)).chain(count)).join("\n\n"))
    }

    /// Says what went wrong, and gives the code to exit with.
    pub(super) fn report(self) -> ExitCode {
        let (code, report) = self.into_parts();
        if let Some(report) = report {
            alert(&report);
            Message::Fault(report).write();
        }
        ExitCode::from(code)
    }

    /// The code to exit with, and what is still to be said.
    pub(super) fn into_parts(self) -> (u8, Option<String>) {
        match self {
            Self::Content(report) => (1, Some(report)),
            Self::Usage(message) => (2, Some(format!("error: {message}"))),
            Self::Reported => (1, None),
        }
    }
}

impl From<Errors> for Failure {
    fn from(errors: Errors) -> Self {
        Self::errors(&errors.diagnostics, &errors.sources)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Content(error.render(&Sources::default()))
    }
}

impl From<runewheel_platform::Error> for Failure {
    fn from(error: runewheel_platform::Error) -> Self {
        Self::error(error)
    }
}

/// Writes a line to standard output. When nobody reads that any more, as after `| head`, the process ends.
pub(super) fn say(line: &str) {
    if let Err(error) = try_say(line) {
        let is_failure = error.kind() != io::ErrorKind::BrokenPipe;
        if is_failure {
            Message::Fault(format!("error: cannot write to standard output: {error}")).write();
        }
        std::process::exit(is_failure.into());
    }
}

fn try_say(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line))
}

/// Writes JSON to standard output, with JSON escapes for the control characters that it may leave unescaped.
pub(super) fn say_json(json: &str) {
    let escape = |it: char| if it > '~' && it.is_control() { format!("\\u{:04x}", it as u32) } else { it.into() };
    say(&json.chars().map(escape).collect::<String>());
}

/// A path as one word of a command that the user may paste into a shell.
pub(super) fn quoted(path: &Path) -> String {
    let is_like_a_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let path = if is_like_a_flag { &Path::new(".").join(path) } else { path };
    shell_escape::escape(path.to_string_lossy()).into()
}

/// Writes a game's log entry to standard output or standard error.
pub(super) fn report(report: LogEntry) {
    match report {
        LogEntry::Print(line) => say(&line),
        report => message(report).write(),
    }
}

/// Writes a log entry, and returns a failure to print, for a caller that has more to write before the process ends.
pub(super) fn try_report(report: LogEntry) -> io::Result<()> {
    match report {
        LogEntry::Print(line) => return try_say(&line),
        report => message(report).write(),
    }
    Ok(())
}
