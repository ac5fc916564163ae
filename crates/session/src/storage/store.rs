//! Where the player's data lies: a folder of files that other copies of the game may be using too.

use std::collections::BTreeMap;
use std::io;

use runewheel_world::LocalTime;
use xxhash_rust::xxh3::xxh3_64;

/// How the changes since [`FileStore::begin`] have fared.
pub enum Commit {
    /// The outcome is not known yet.
    Pending,
    /// The changes are stored.
    Done,
    /// No change was made, because another copy of the game had written first. The store now shows what that wrote.
    Outdated,
    /// No change was made, for this cause.
    Failed(String),
}

/// A folder of files that belongs to one game. Their names are safe on any system.
pub trait FileStore {
    /// The name of each file, with a stamp that changes whenever the file is written.
    fn list(&self) -> io::Result<BTreeMap<String, u64>>;

    /// The contents of a file.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Whether it is time to look for what other copies of the game have written. It is asked in every tick.
    fn has_news(&mut self) -> bool {
        false
    }

    /// Begins a transaction. No other copy of the game can write in the middle of it.
    fn begin(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Writes a whole file or, on failure, leaves what was there.
    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Deletes a file, if it is there.
    fn remove(&mut self, name: &str) -> io::Result<()>;

    /// Ends the transaction. The caller repeats this for as long as it gives [`Commit::Pending`].
    fn commit(&mut self) -> Commit {
        Commit::Done
    }

    /// Where a player finds a file.
    fn place_of(&self, name: &str) -> String {
        format!("`{name}`, which is exported with the saves")
    }

    /// The time, for the date of a save.
    fn now(&self) -> LocalTime {
        LocalTime::default()
    }
}

/// A store in memory, whose files last for one run.
impl FileStore for BTreeMap<String, Vec<u8>> {
    fn list(&self) -> io::Result<BTreeMap<String, u64>> {
        // Every stored form ends in its checksum.
        Ok(self.iter().map(|(name, bytes)| (name.clone(), xxh3_64(&bytes[bytes.len().saturating_sub(8)..]))).collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.get(name).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.insert(name.into(), bytes.into());
        Ok(())
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        BTreeMap::remove(self, name);
        Ok(())
    }
}
