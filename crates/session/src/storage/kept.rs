//! Copies of files that something was about to replace, and that the player may want back.

use std::io;

use runewheel_vm::CompactSort;
use runewheel_world::DataKey;

use super::names::{VALUES_FILE, backup_of, slot_file};
use super::{Commit, FileStore};

/// The most copies of one file that are kept for one reason, and the most in all.
const MOST_ALIKE: usize = 4;
const MOST: usize = 256;

/// Why a file is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The game would not load the file.
    Refused,
    /// Loading the file lost something.
    Lossy,
    /// The file could not be read.
    Damaged,
    /// Another version of the game saved the file.
    Updated,
    /// The file is the last save from before a fault.
    Fault,
    /// Another copy of the game wrote the file while this one ran, or an import has replaced it.
    Conflict,
    /// A kept copy was put back in the file's place.
    Replaced,
}

impl Reason {
    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A file named `kept-NUMBER-REASON-FILE`.
struct Kept {
    name: String,
    number: u64,
    reason: String,
    file: String,
}

/// The kept copies in a store, oldest first.
fn list(store: &dyn FileStore) -> io::Result<Vec<Kept>> {
    let parse = |name: String| {
        let (number, rest) = name.strip_prefix("kept-")?.split_once('-')?;
        let (reason, file) = rest.split_once('-')?;
        Some(Kept { number: number.parse().ok()?, reason: reason.into(), file: file.into(), name: name.clone() })
    };
    let mut all = Vec::from_iter(store.list()?.into_keys().filter_map(parse));
    all.compact_sort_by_key(|kept| kept.number);
    Ok(all)
}

/// Keeps these contents of a file, unless they are kept already.
pub(super) fn keep(store: &mut dyn FileStore, file: &str, reason: Reason, bytes: &[u8]) -> io::Result<()> {
    let (all, reason) = (list(store)?, reason.word());
    if all.iter().any(|kept| kept.file == file && store.read(&kept.name).is_ok_and(|it| it == bytes)) {
        return Ok(());
    }
    let number = all.last().map_or(1, |last| last.number.saturating_add(1));
    store.write(&format!("kept-{number}-{reason}-{file}"), bytes)?;
    // The first copy is from before the trouble began, and later ones may only be what came of that. So it goes last.
    let later = |kept: &&Kept| {
        all.iter().any(|it| it.number < kept.number && (&it.file, &it.reason) == (&kept.file, &kept.reason))
    };
    let alike = Vec::from_iter(all.iter().filter(|kept| kept.file == file && kept.reason == reason));
    let surplus = match alike.len() >= MOST_ALIKE {
        true => alike.get(1).copied(),
        false => all.iter().find(later).or(all.first()).filter(|_| all.len() >= MOST),
    };
    surplus.map_or(Ok(()), |kept| store.remove(&kept.name))
}

/// Restores the latest kept copy of a game's save slot, or of `values.data`. Call it before a session has the store.
pub fn restore_kept(store: &mut dyn FileStore, slot: &str) -> Commit {
    let file = match slot {
        VALUES_FILE => slot.into(),
        _ => slot_file(&DataKey { owner: String::new(), name: slot.into() }),
    };
    match (store.begin().and_then(|()| restore(store, &file)), store.commit()) {
        (Ok(true), outcome) => outcome,
        (Ok(false), _) => Commit::Failed("no good copy of it has been kept".into()),
        (Err(error), _) => Commit::Failed(error.to_string()),
    }
}

/// Moves the latest kept copy of a file back, and keeps what that replaces. Tells whether there was one.
fn restore(store: &mut dyn FileStore, file: &str) -> io::Result<bool> {
    let is_wanted = |kept: &Kept| ![Reason::Replaced, Reason::Damaged].map(Reason::word).contains(&kept.reason);
    let Some(kept) = list(store)?.into_iter().rfind(|kept| kept.file == file && is_wanted(kept)) else {
        return Ok(false);
    };
    let bytes = store.read(&kept.name)?;
    if let Some(present) = store.read(file).ok().filter(|present| *present != bytes) {
        keep(store, file, Reason::Replaced, &present)?;
    }
    store.write(file, &bytes)?;
    store.write(&backup_of(file), &bytes)?;
    store.remove(&kept.name).map(|()| true)
}
