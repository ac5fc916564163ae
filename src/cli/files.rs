//! How commands read and write files. A file is replaced whole or not at all, and only by one of its own kind.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use runewheel_content::{LARGEST_FILE, read_limited};
use runewheel_game::Save;
use runewheel_session::Recording;
use runewheel_vm::Module;
use tempfile::NamedTempFile;

use super::output::{CliResult, Failure};

/// What the name of a file ends in until it is whole.
const UNFINISHED: &str = ".runewheel-tmp";

pub(super) fn cannot(verb: &str, path: &Path, cause: impl Display) -> Failure {
    Failure::error(format_args!("cannot {verb} `{}`: {cause}", path.display()))
}

pub(super) fn read(path: &Path) -> CliResult<Vec<u8>> {
    read_limited(path, LARGEST_FILE).map_err(|error| cannot("read", path, error))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> CliResult {
    sweep(folder_of(path));
    replace(path, bytes).map_err(|error| cannot("write", path, error))
}

/// Writes a whole file or, on failure, leaves what was there.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::write(path, bytes);
    }
    let replacement = Replacement::open(path)?;
    replacement.file().write_all(bytes).and_then(|()| replacement.commit())
}

/// Changes the text of a file, whose lines `edit` sees as ending in `\n`. The file keeps its encoding and its line ends.
pub(super) fn rewrite(path: &str, edit: &dyn Fn(&str) -> Result<String, String>) -> Result<(), String> {
    let bytes = read_limited(path.as_ref(), LARGEST_FILE).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    let mut sources = runewheel_lang::Sources::default();
    let file = sources.decode(path, &bytes).map_err(|error| format!("cannot read `{path}`: {}", error.message))?;
    let text = edit(sources.text(file))?;
    if text == sources.text(file) {
        return Ok(());
    }
    let (old, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    let text = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
    let text = if encoding_rs::Encoding::for_bom(&bytes).is_some() { format!("\u{feff}{text}") } else { text };
    let bytes = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    };
    replace(path.as_ref(), &bytes).map_err(|error| format!("cannot write `{path}`: {error}"))
}

/// Whether a path is a device or a pipe, such as `/dev/stdout`. Those are written to, and must never be replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Makes a folder, and any that it is in.
pub(super) fn make_folder(path: &Path) -> CliResult {
    fs::create_dir_all(path).map_err(|error| cannot("make the folder", path, error))
}

/// The folder that a file is in.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether two paths lead to one file that exists.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A file that takes the place of another once it is committed. A link stays, and leads to the new one.
pub(super) struct Replacement {
    unfinished: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let (old, mut builder) = (path.metadata().ok(), tempfile::Builder::new());
        if old.as_ref().is_some_and(|it| !it.is_file()) {
            return Err(io::Error::other(if path.is_dir() { "it is a directory" } else { "it is not a file" }));
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let unfinished = builder.prefix(".").suffix(UNFINISHED).make_in(folder_of(&path), |it| File::create_new(it))?;
        // The lock keeps a sweep from taking it for one that was left behind. Not every file system has locks or modes.
        _ = unfinished.as_file().try_lock();
        _ = old.map(|old| unfinished.as_file().set_permissions(old.permissions()));
        Ok(Self { unfinished, path })
    }

    pub(super) fn file(&self) -> &File {
        self.unfinished.as_file()
    }

    pub(super) fn commit(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.unfinished.persist(&self.path)?.unlock().ok();
        // The new name must outlast a power cut too. Windows cannot open a folder, and has no need to.
        _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Deletes the unfinished files that killed runs have left in a folder.
pub(super) fn sweep(folder: &Path) {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.as_os_str().as_encoded_bytes().ends_with(UNFINISHED.as_bytes())) {
        if path.is_file() && File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = fs::remove_file(path);
        }
    }
}

/// Fails now if [`write`] is bound to fail later.
pub(super) fn check_writable(path: &Path) -> CliResult {
    if is_stream(path) {
        Ok(())
    } else {
        Replacement::open(path).map(drop).map_err(|error| cannot("write", path, error))
    }
}

/// The kind of file that an output flag writes.
#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Save,
    Replay,
    Png,
    Wav,
    Bytecode,
    Profile,
}

impl FileKind {
    /// Refuses to let `flag` write over a file that has something else in it.
    pub(super) fn check_replaceable(self, flag: &str, path: &Path) -> CliResult {
        let mut head = Vec::new();
        if path.is_file() {
            File::open(path)
                .and_then(|file| file.take(16).read_to_end(&mut head))
                .map_err(|it| cannot("read", path, it))?;
        }
        let (is_alike, noun) = match self {
            Self::Save => (Save::has_magic(&head), "a save"),
            Self::Replay => (Recording::has_magic(&head), "a replay"),
            Self::Png => (head.starts_with(b"\x89PNG"), "a PNG image"),
            Self::Wav => (head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WAVE"), "a WAV file"),
            Self::Bytecode => (Module::is_bytecode(&head), "bytecode"),
            Self::Profile => (head.starts_with(b"{\"traceEvents\""), "a profile"),
        };
        if is_alike || head.is_empty() {
            return check_writable(path);
        }
        Err(Failure::Usage(format!("`{flag}` would overwrite `{}`, which is not {noun}", path.display())))
    }
}
