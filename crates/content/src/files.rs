//! Where the files of a game or a mod come from. Paths have `/` between their parts, and never lead outside it.

mod blob;
mod folder;
mod pack;
mod zip;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

pub use self::blob::{Blob, BlobReader};
pub use self::folder::{Folder, read_limited};
pub use self::pack::{Blobs, Pack};
pub use self::zip::Zip;

/// The most bytes in one of a game's files.
pub const LARGEST_FILE: u64 = 64 << 20;

/// All that is read in the folder of a game or a mod.
pub const PARTS: [&str; 13] = [
    "game.toml",
    "mod.toml",
    "theme.toml",
    "breeds",
    "scripts",
    "tests",
    "sprites",
    "sounds",
    "maps",
    "fonts",
    "text",
    "data",
    "mods",
];

/// Files in memory, by their paths.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// A source of files.
pub trait Files {
    /// The contents of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// A file that may be read late, piece by piece or never.
    fn open(&self, path: &str) -> io::Result<Blob> {
        self.read(path).map(Blob::new)
    }

    /// The paths of the files that are directly in a folder.
    fn children(&self, folder: &str) -> Vec<String> {
        let mut paths = self.list(folder.split('/').next().unwrap_or(folder)).unwrap_or_default();
        paths.retain(|path| path.rsplit_once('/').is_some_and(|(above, _)| above == folder));
        paths
    }

    /// The names of the files and folders at the top.
    fn top(&self) -> BTreeSet<String>;

    /// Every file under a top folder, at any depth and in any order. A folder that does not exist has none.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// Notes that a file which has been read is text, and what its decoded text is.
    fn note_text(&self, _path: &str, _text: &str) {}

    /// Whether this is a game or a mod, and not a file that is viewed alone. A package's paths must stay inside it.
    fn is_package(&self) -> bool {
        true
    }

    /// A path as errors show it.
    fn show(&self, path: &str) -> String {
        path.into()
    }
}

/// All of a file, unless it has more bytes than `limit`.
fn read_all(file: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than {} MB", limit >> 20))
}

/// Whether a file or a folder is one that editors and systems leave behind.
fn is_litter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

/// Whether a path has a part whose name says that it is not to be read. Such a file is listed, so that it can be named.
pub(crate) fn is_set_aside(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with(['#', '~']) || (is_litter(name) && name != ".."))
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..2) == Some(":")
}

/// The path from the top of the game that is meant where the file at `holder` has `written` one.
pub(crate) fn beside(holder: &str, written: &str) -> String {
    let written = written.replace('\\', "/");
    let folder = holder.rsplit_once('/').filter(|_| !is_absolute(&written));
    let mut parts = Vec::<&str>::new();
    for part in folder.into_iter().flat_map(|(folder, _)| folder.split('/')).chain(written.split('/')) {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if last != ".." && !last.is_empty() => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn under<'a>(folder: &str, paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let is_under = |path: &&String| path.split_once('/').is_some_and(|(top, _)| top == folder);
    paths.filter(is_under).cloned().collect()
}

fn tops<'a>(paths: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    paths.filter_map(|path| path.split('/').next()).map(String::from).collect()
}

impl Files for Contents {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn top(&self) -> BTreeSet<String> {
        tops(self.keys())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(under(folder, self.keys()))
    }
}

impl Files for Blobs {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.open(path)?.read()
    }

    fn open(&self, path: &str) -> io::Result<Blob> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn top(&self) -> BTreeSet<String> {
        tops(self.keys())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(under(folder, self.keys()))
    }
}
