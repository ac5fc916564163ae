//! Where a game's files come from. Paths are relative to the game, with `/` between their parts.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most bytes in one of a game's files.
pub const LARGEST_FILE: u64 = 64 << 20;

/// A source of files.
pub trait Files {
    /// The contents of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Every file under `folder`, at any depth and in any order. A folder that does not exist has none.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// A path as errors show it.
    fn show(&self, path: &str) -> String {
        path.into()
    }
}

/// Reads a file from the disk, unless it has more bytes than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(io::Error::other(format!("it is larger than {} MB", limit >> 20)))
    } else {
        Ok(bytes)
    }
}

/// A folder on the disk.
#[derive(Clone)]
pub struct Folder(pub PathBuf);

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        read_limited(&self.0.join(path), LARGEST_FILE)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let (root, mut paths) = (self.0.join(folder), Vec::new());
        if !root.is_dir() {
            return Ok(paths);
        }
        let is_wanted = |entry: &walkdir::DirEntry| !is_litter(&entry.file_name().to_string_lossy());
        for entry in walkdir::WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_wanted) {
            let entry = entry?;
            if entry.path().is_file() {
                let parts = entry.path().strip_prefix(&self.0).map_err(io::Error::other)?.iter();
                paths.push(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
            }
        }
        Ok(paths)
    }

    fn show(&self, path: &str) -> String {
        self.0.join(path).display().to_string()
    }
}

/// Whether a file or a folder is one that editors and systems leave behind.
fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '#', '~']) || name == "__MACOSX"
}

/// Files in memory, by path.
impl Files for BTreeMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.keys().filter(|path| path.starts_with(&format!("{folder}/"))).cloned().collect())
    }
}
