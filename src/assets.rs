//! A game's files, on the disk or in the program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runewheel_content::{Blob, Blobs, Files, Folder, Manifest};

/// The files of a game: `game.toml`, and any breeds, scripts and images. [`embed!`](crate::embed) gives them too.
#[derive(Clone)]
pub struct Assets {
    place: Place,
    /// The folder that the files were embedded from.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "nothing is packed in a browser"))]
    origin: Option<PathBuf>,
}

#[derive(Clone)]
enum Place {
    Disk(Folder),
    Memory(Arc<Blobs>),
}

impl Assets {
    /// A folder that is read when the game starts, and again whenever it is edited.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self { place: Place::Disk(Folder(path.into())), origin: None }
    }

    /// Files that are given by their paths and contents.
    ///
    /// ```
    /// let assets = runewheel::Assets::inline([("game.toml", "title = 'Pong'"), ("breeds/ball.toml", "[ball]")]);
    /// ```
    pub fn inline(files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>) -> Self {
        Self::of_blobs(files.into_iter().map(|(path, contents)| (path.into(), Blob::new(contents.into()))).collect())
    }

    pub(crate) fn of_blobs(files: Blobs) -> Self {
        Self { place: Place::Memory(files.into()), origin: None }
    }

    pub(crate) fn files(&self) -> &dyn Files {
        match &self.place {
            Place::Disk(folder) => folder,
            Place::Memory(files) => &**files,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn on_disk(&self) -> Option<&Folder> {
        if let Place::Disk(folder) = &self.place { Some(folder) } else { None }
    }

    /// The files with `tests/`, which `embed!` leaves in their folder.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn with_tests(&self) -> Self {
        self.origin.as_ref().filter(|it| it.join("tests").is_dir()).map_or_else(|| self.clone(), Self::folder)
    }

    /// The folder in which the game's maker keeps the files, if that is on this machine. Files that are given in code
    /// are kept in their crate, which Cargo tells a program of when it runs it.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn source(&self) -> Option<PathBuf> {
        match (self.on_disk(), &self.origin) {
            (Some(folder), _) => Some(folder.0.clone()),
            (_, Some(origin)) => origin.is_dir().then(|| origin.clone()),
            _ => std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
        }
    }
}

/// What `embed!` expands to. `origin` is where the files were, and a debug build reads them there.
pub fn embedded(origin: &str, is_debug: bool, files: &[(&str, &'static [u8])]) -> Assets {
    if is_debug && Path::new(origin).join(Manifest::PATH).exists() {
        return Assets::folder(origin);
    }
    Assets {
        origin: Some(origin.into()),
        ..Assets::of_blobs(files.iter().map(|&(path, bytes)| (path.into(), Blob::new(bytes))).collect())
    }
}
