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

/// The same, for a caller that has something to write before the process ends.
pub(super) fn try_report(report: Report) -> io::Result<()> {
    match report {
        Report::Print(line) => return try_say(&line),
        report => message(report).write(),
    }
    Ok(())
}

pub(super) fn read(path: &Path) -> Outcome<Vec<u8>> {
    read_limited(path, LARGEST_FILE).map_err(|error| cannot("read", path, error))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Outcome {
    replace(path, bytes).map_err(|error| cannot("write", path, error))
}

/// Writes a whole file or, on failure, leaves what was there.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::write(path, bytes);
    }
    let mut file = open_replacement(path)?;
    file.write_all(bytes).and_then(|()| file.commit())
}

/// Whether it is a device or a pipe, such as `/dev/stdout`. Those are written to, and must never be replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// A file that takes the place of another once it is committed. A link stays, and leads to the new one.
pub(super) fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(io::Error::other(if path.is_dir() { "it is a directory" } else { "it is not a file" }));
    }
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

/// Makes a folder, and any that it is in.
pub(super) fn make_folder(path: &Path) -> Outcome {
    fs::create_dir_all(path).map_err(|error| cannot("make the folder", path, error))
}

/// Fails now if [`write`] is bound to fail later.
pub(super) fn check_writable(path: &Path) -> Outcome {
    let tried = if is_stream(path) { Ok(()) } else { open_replacement(path).and_then(AtomicWriteFile::discard) };
    tried.map_err(|error| cannot("write", path, error))
}

pub(super) fn cannot(verb: &str, path: &Path, cause: impl Display) -> Failure {
    Failure::error(format_args!("cannot {verb} `{}`: {cause}", path.display()))
}
