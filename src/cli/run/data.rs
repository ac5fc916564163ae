//! The player's data on the disk.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use runewheel_content::{Folder, Manifest, Preferences, Reader, read_limited};
use runewheel_platform::Message;
use runewheel_session::{Commit, FileStore, folder_name};
use runewheel_world::LocalTime;

use super::LARGEST_STORED;
use crate::cli::files::{replace, sweep};
use crate::cli::source::GameSource;

/// The file that a copy of the game holds a lock on while it writes.
const LOCK: &str = "lock";
/// How long to wait for another copy of the game to finish writing.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often to look for what other copies of the game have written.
const INTERVAL: Duration = Duration::from_millis(250);

/// A game's name in the user's data. With neither an id nor a title, it is the name of its program or folder.
pub(crate) fn data_name(manifest: &Manifest, game: &GameSource) -> Option<String> {
    Some(match (manifest.id(), game.assets.on_disk().filter(|_| game.registry.build.is_none())) {
        (id, _) if id != Manifest::default().id() => id.into(),
        (_, Some(folder)) => folder.0.join(".").canonicalize().ok()?.file_name()?.to_string_lossy().into_owned(),
        (_, None) => env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned(),
    })
}

/// A game's folder among the user's data.
pub(super) fn usual_place(manifest: &Manifest, game: &GameSource) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("runewheel").join(folder_name(&data_name(manifest, game)?)))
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

/// The folder of the player's data, which is only made once there is something to keep in it.
pub(super) struct DataFolder {
    path: PathBuf,
    /// The locked file, while changes are being made.
    lock: Option<File>,
    /// When the folder is next to be checked for what other copies have written.
    due: Instant,
}

impl DataFolder {
    pub(super) fn open(path: PathBuf) -> Self {
        sweep(&path);
        Self { path, lock: None, due: Instant::now() + INTERVAL }
    }
}

/// Turns a "not found" error into the default value.
fn or_nothing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

/// The time on this machine's clock.
pub(in crate::cli) fn now() -> LocalTime {
    // `Local::now` panics if the clock is before 1970.
    let now = chrono::DateTime::<chrono::Local>::from(std::time::SystemTime::now());
    LocalTime { time: now.timestamp(), offset: now.offset().local_minus_utc() }
}

impl FileStore for DataFolder {
    fn place_of(&self, name: &str) -> String {
        format!("`{}`", self.path.join(name).display())
    }

    fn list(&self) -> io::Result<BTreeMap<String, u64>> {
        let mut stamps = BTreeMap::new();
        for entry in or_nothing(fs::read_dir(&self.path).and_then(Iterator::collect::<io::Result<Vec<_>>>))? {
            // Each write makes a new file, which a coarse clock alone would not tell.
            let stamp = entry.path().metadata().ok().map(|it| (it.modified().ok(), it.created().ok(), it.len()));
            #[cfg(unix)]
            let stamp = (stamp, std::os::unix::fs::DirEntryExt::ino(&entry));
            let stamp = BuildHasherDefault::<DefaultHasher>::new().hash_one(stamp);
            stamps.insert(entry.file_name().to_string_lossy().into_owned(), stamp);
        }
        Ok(stamps)
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        read_limited(&self.path.join(name), LARGEST_STORED)
    }

    fn has_news(&mut self) -> bool {
        let now = Instant::now();
        (now >= self.due).then(|| self.due = now + INTERVAL).is_some()
    }

    fn begin(&mut self) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        let (file, began) = (File::options().append(true).create(true).open(self.path.join(LOCK))?, Instant::now());
        // A file system that has no locks must do without.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if began.elapsed() > PATIENCE {
                return Err(io::Error::other("another copy of the game is still writing"));
            }
            thread::sleep(Duration::from_millis(1));
        }
        self.lock = Some(file);
        Ok(())
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        replace(&self.path.join(name), bytes)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        or_nothing(fs::remove_file(self.path.join(name)))
    }

    fn commit(&mut self) -> Commit {
        self.lock = None;
        Commit::Done
    }

    fn now(&self) -> LocalTime {
        now()
    }
}
