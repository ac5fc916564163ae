//! The player's data on the disk.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use runewheel_content::{Folder, Manifest, Preferences, Reader, read_limited};
use runewheel_game::{Store, folder_name};
use runewheel_platform::Message;

use super::LARGEST_STORED;
use crate::cli::output::replace;
use crate::cli::parts::Parts;

/// A game's folder among the user's data. With neither an id nor a title, it goes by the name of its program or folder.
pub(super) fn usual_place(manifest: &Manifest, game: &Parts) -> Option<PathBuf> {
    let name = match (manifest.id(), game.assets.on_disk().filter(|_| game.extension.build.is_none())) {
        (id, _) if id != Manifest::default().id() => id.into(),
        (_, Some(folder)) => folder.0.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned(),
        (_, None) => env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned(),
    };
    Some(dirs::data_dir()?.join("runewheel").join(folder_name(&name)))
}

/// The player's settings in a data folder. A mistake in them is a warning, as it is no reason not to play.
pub(super) fn preferences(folder: Option<&Path>, manifest: &Manifest) -> Preferences {
    let Some(folder) = folder.filter(|it| it.join(Preferences::PATH).exists()).map(|it| Folder(it.into())) else {
        return Preferences::default();
    };
    let mut reader = Reader::new(&folder);
    let preferences = Preferences::read(&mut reader, manifest);
    for it in &reader.errors.into_sorted() {
        Message::Notice(it.render_warning(&reader.sources)).write();
    }
    preferences
}

/// A folder, which is only made once there is something to keep in it.
pub(super) struct DataFolder(pub(super) PathBuf);

/// What is not there is no error.
fn or_nothing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

impl Store for DataFolder {
    fn list(&self) -> io::Result<Vec<String>> {
        let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        or_nothing(fs::read_dir(&self.0).and_then(|entries| entries.map(name).collect()))
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        read_limited(&self.0.join(name), LARGEST_STORED)
    }

    fn write(&mut self, name: &str, bytes: Vec<u8>) -> io::Result<()> {
        fs::create_dir_all(&self.0).and_then(|()| replace(&self.0.join(name), &bytes))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        or_nothing(fs::remove_file(self.0.join(name)))
    }
}
