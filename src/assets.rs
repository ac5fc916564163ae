//! A game's files, on the disk or in the program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runewheel_content::{Files, Folder, Manifest};

/// The files of a game: `game.toml`, and any breeds, scripts and images. [`embed!`](crate::embed) gives them too.
#[derive(Clone)]
pub struct Assets(Place);

#[derive(Clone)]
enum Place {
    Disk(Folder),
    Memory(Arc<BTreeMap<String, Vec<u8>>>),
}

impl Assets {
    /// A folder that is read when the game starts, and again whenever it is edited.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self(Place::Disk(Folder(path.into())))
    }

    /// Files that are given by their paths and contents.
    ///
    /// ```
    /// let assets = runewheel::Assets::inline([("game.toml", "title = 'Pong'"), ("breeds/ball.toml", "[ball]")]);
    /// ```
    pub fn inline(files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>) -> Self {
        Self(Place::Memory(
            files.into_iter().map(|(path, contents)| (path.into(), contents.into())).collect::<BTreeMap<_, _>>().into(),
        ))
    }

    pub(crate) fn files(&self) -> &dyn Files {
        match &self.0 {
            Place::Disk(folder) => folder,
            Place::Memory(files) => &**files,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn on_disk(&self) -> Option<&Folder> {
        if let Place::Disk(folder) = &self.0 { Some(folder) } else { None }
    }
}

/// What `embed!` stands for. `source` is where the files were, in a debug build.
pub fn embedded(source: Option<&str>, files: &[(&str, &[u8])]) -> Assets {
    let source = source.filter(|source| Path::new(source).join(Manifest::PATH).exists());
    source.map_or_else(|| Assets::inline(files.iter().copied()), Assets::folder)
}
