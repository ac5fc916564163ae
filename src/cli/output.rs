//! What commands read, write and say, and how they fail.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use atomic_write_file::AtomicWriteFile;
use runewheel_content::{LARGEST_FILE, read_limited};
use runewheel_game::{Errors, Report};
use runewheel_lang::{Diagnostic, Sources};
use runewheel_platform::{Message, printable};

use crate::player::message;

pub(super) type Outcome<T = ()> = Result<T, Failure>;

pub(super) enum Failure {
    /// Something is wrong with a file or a device. The text is a whole report.
    Content(String),
    /// The same, and it has been said already.
    Reported,
    /// The command cannot be meant as it was given.
    Usage(String),
}

impl Failure {
    pub(super) fn error(message: impl Display) -> Self {
        Self::Content(format!("error: {message}"))
    }

    /// Says what went wrong, and gives the code to exit with.
    pub(super) fn report(self) -> ExitCode {
        let code = if let Self::Usage(_) = self { 2 } else { 1 };
        match self {
            Self::Content(report) => Message::Fault(report).write(),
            Self::Usage(message) => Message::Fault(format!("error: {message}")).write(),
            Self::Reported => {}
        }
        ExitCode::from(code)
    }
}

impl From<Errors> for Failure {
    fn from(errors: Errors) -> Self {
        match errors.diagnostics.len() {
            1 => Self::Content(errors.to_string()),
            count => Self::Content(format!("{errors}\n\n{count} errors")),
        }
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
    if let Err(error) = writeln!(io::stdout(), "{}", printable(line)) {
        let is_failure = error.kind() != io::ErrorKind::BrokenPipe;
        if is_failure {
            Message::Fault(format!("error: cannot write to standard output: {error}")).write();
        }
        std::process::exit(is_failure.into());
    }
}

/// The same for JSON, in which the controls that may stand unescaped have to be spelt out in its own way.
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

/// Passes on what a game has to say, as it says it.
pub(super) fn report(report: Report) {
    match report {
        Report::Print(line) => say(&line),
        report => message(report).write(),
    }
}

pub(super) fn read(path: &Path) -> Outcome<Vec<u8>> {
    read_limited(path, LARGEST_FILE).map_err(|error| cannot("read", path, error))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Outcome {
    replace(path, bytes).map_err(|error| cannot("write", path, error))
}

/// Writes a whole file or, on failure, leaves what was there.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes).and_then(|()| file.commit())
}

/// Makes a folder, and any that it is in.
pub(super) fn make_folder(path: &Path) -> Outcome {
    fs::create_dir_all(path).map_err(|error| cannot("make the folder", path, error))
}

/// Fails now if [`write`] is bound to fail later.
pub(super) fn check_writable(path: &Path) -> Outcome {
    let opened = if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { AtomicWriteFile::open(path) };
    opened.and_then(AtomicWriteFile::discard).map_err(|error| cannot("write", path, error))
}

pub(super) fn cannot(verb: &str, path: &Path, cause: impl Display) -> Failure {
    Failure::error(format_args!("cannot {verb} `{}`: {cause}", path.display()))
}
