//! The player's data as one file, to keep where a browser cannot clear it. That is a zip of the game's data folder.

use std::io;

use runewheel_content::{Files, Zip};
use runewheel_game::Save;

use super::kept::{Reason, keep};
use super::names::{VALUES_FILE, backup_of, slot_of};
use super::{Commit, FileStore, values};

/// A zip of all that a store holds, in a folder of this name.
pub fn export_data(store: &dyn FileStore, folder: &str) -> io::Result<Vec<u8>> {
    let read = |name: String| Ok((format!("{folder}/{name}"), store.read(&name)?));
    let files = store.list()?.into_keys().map(read).collect::<io::Result<Vec<_>>>()?;
    if files.is_empty() {
        return Err(io::Error::other("nothing has been saved yet"));
    }
    Zip::encode(files.iter().map(|(path, bytes)| (&**path, &**bytes, false)), "")
}

/// Takes the save slots and the persistent values from a zip of [`export_data`]. It keeps a copy of each file that this
/// replaces, and changes nothing unless all of them are whole.
pub fn import_data(store: &mut dyn FileStore, folder: &str, zip: &[u8]) -> Commit {
    let files = match read(folder, zip) {
        Ok(files) => files,
        Err(error) => return Commit::Failed(error.to_string()),
    };
    let written = store.begin().and_then(|()| files.iter().try_for_each(|(file, bytes)| replace(store, file, bytes)));
    match (written, store.commit()) {
        (Ok(()), outcome) => outcome,
        (Err(error), _) => Commit::Failed(error.to_string()),
    }
}

fn read(folder: &str, zip: &[u8]) -> io::Result<Vec<(String, Vec<u8>)>> {
    let zip = Zip::open(String::new(), zip.into())?;
    let paths = zip.list(folder)?;
    let names = paths.iter().map(|path| &path[folder.len() + 1..]);
    let read_whole = |file: &str, name: &str| {
        let bytes = zip.read(&format!("{folder}/{name}"))?;
        let checked =
            if file == VALUES_FILE { values::decode(&bytes).map(drop) } else { Save::summary_of(&bytes).map(drop) };
        checked.map(|()| (file.into(), bytes)).map_err(io::Error::other)
    };
    let files = names
        .filter(|&file| file == VALUES_FILE || slot_of(file).is_some())
        .map(|file| read_whole(file, file).or_else(|error| read_whole(file, &backup_of(file)).or(Err(error))))
        .collect::<io::Result<Vec<_>>>()?;
    if files.is_empty() { Err(io::Error::other("it holds no saves of this game")) } else { Ok(files) }
}

fn replace(store: &mut dyn FileStore, file: &str, bytes: &[u8]) -> io::Result<()> {
    if let Some(present) = store.read(file).ok().filter(|present| present != bytes) {
        keep(store, file, Reason::Conflict, &present)?;
    }
    store.write(file, bytes).and_then(|()| store.write(&backup_of(file), bytes))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use runewheel_world::{DataKey, PersistentValue};

    use super::*;

    fn with_score(score: i64) -> BTreeMap<String, Vec<u8>> {
        let key = DataKey { owner: String::new(), name: "score".into() };
        let bytes = values::encode(&[(key, PersistentValue::Int(score))].into());
        [(VALUES_FILE.into(), bytes.clone()), (backup_of(VALUES_FILE), bytes)].into()
    }

    #[test]
    fn an_import_keeps_what_it_replaces_and_falls_back_on_a_backup() {
        let (mut theirs, mut ours) = (with_score(1), with_score(2));
        theirs.insert(VALUES_FILE.into(), b"damaged".into());
        assert!(matches!(import_data(&mut ours, "pond", &export_data(&theirs, "pond").unwrap()), Commit::Done));
        let mut expected = with_score(1);
        expected.insert("kept-1-conflict-values.data".into(), with_score(2)[VALUES_FILE].clone());
        assert_eq!(ours, expected);
    }

    #[test]
    fn what_is_not_this_games_whole_data_changes_nothing() {
        let mut damaged = with_score(1);
        damaged.insert("slot-a.save".into(), b"damaged".into());
        for (zip, expected) in [
            (export_data(&with_score(1), "lake").unwrap(), "no saves of this game"),
            (export_data(&damaged, "pond").unwrap(), "not a Runewheel save"),
            (b"a photo".into(), "not a zip"),
        ] {
            let mut ours = with_score(2);
            let Commit::Failed(cause) = import_data(&mut ours, "pond", &zip) else { panic!("{expected}") };
            assert!(cause.contains(expected) && ours == with_score(2), "{cause}");
        }
    }
}
