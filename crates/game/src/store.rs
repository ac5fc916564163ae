//! The player's data as files: the save slots, the quick save and the lasting values.

use std::collections::BTreeMap;
use std::io;

use percent_encoding::percent_decode_str;
use runewheel_vm::Format;
use runewheel_world::{Lasting, PlayerData};
use xxhash_rust::xxh3::xxh3_64;

const VALUES: Format = Format { magic: b"\x89RWVAL\r\n", version: 1, noun: "file of lasting values" };
const VALUES_FILE: &str = "values.data";
pub(crate) const QUICK_SAVE: &str = "quick.save";

/// A folder of files that belongs to one game. Their names are safe on any system.
pub trait Store {
    /// The names of its files.
    fn list(&self) -> io::Result<Vec<String>>;

    /// The contents of a file.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Writes a whole file or, on failure, leaves what was there.
    fn write(&mut self, name: &str, bytes: Vec<u8>) -> io::Result<()>;

    /// Deletes a file, if it is there.
    fn remove(&mut self, name: &str) -> io::Result<()>;
}

/// Files that last for one run.
impl Store for BTreeMap<String, Vec<u8>> {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.keys().cloned().collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.get(name).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write(&mut self, name: &str, bytes: Vec<u8>) -> io::Result<()> {
        self.insert(name.into(), bytes);
        Ok(())
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        BTreeMap::remove(self, name);
        Ok(())
    }
}

/// Any text as a part of a file's name. Only small letters, digits, `-` and `_` stand for themselves, so it cannot leave
/// its folder, and two texts differ even where the system ignores case.
fn file_name(text: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    text.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// The name of a game's folder among the player's data. Any system takes it, and its hash keeps games apart.
pub fn folder_name(id: &str) -> String {
    let words = id.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.map(|word| word.to_ascii_lowercase() + "-").collect();
    format!("{words:.100}{:08x}", xxh3_64(id.as_bytes()) as u32)
}

pub(crate) fn slot_file(slot: &str) -> String {
    format!("slot-{}.save", file_name(slot))
}

/// What a store holds.
pub(crate) fn read_data(store: &dyn Store) -> Result<PlayerData, String> {
    let files = store.list().map_err(|error| error.to_string())?;
    let slot = |file: &String| {
        let slot = percent_decode_str(file.strip_prefix("slot-")?.strip_suffix(".save")?).decode_utf8().ok()?;
        (slot_file(&slot) == *file).then(|| slot.into_owned())
    };
    let mut data = PlayerData { slots: files.iter().filter_map(slot).collect(), values: BTreeMap::new() };
    if files.iter().any(|file| file == VALUES_FILE) {
        let values = store.read(VALUES_FILE).map_err(|error| error.to_string()).and_then(|bytes| VALUES.open(&bytes));
        data.values = values.map_err(|cause| format!("{cause}; to play without them, move `{VALUES_FILE}` away"))?;
    }
    Ok(data)
}

/// Moves lasting values that cannot be read out of the way, for a player who cannot do that. Tells whether it has.
pub fn set_aside_unreadable(store: &mut dyn Store) -> bool {
    let unreadable = store.read(VALUES_FILE).ok().filter(|_| read_data(store).is_err());
    unreadable
        .is_some_and(|bytes| store.write("values.unreadable", bytes).and_then(|()| store.remove(VALUES_FILE)).is_ok())
}

pub(crate) fn write_values(store: &mut dyn Store, values: &BTreeMap<String, Lasting>) -> io::Result<()> {
    store.write(VALUES_FILE, VALUES.seal(values))
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn any_id_gives_a_folder_that_any_system_takes() {
        assert!(folder_name("../Tiny Defence!").starts_with("tiny-defence-") && folder_name("").len() == 8);
        let [a, b] = ["a", "b"].map(|end| folder_name(&("글".repeat(99) + end)));
        assert!(a != b && a.len() < 255);
    }
}
