//! The player's data: the save slots and the persistent values, as one run of a game uses them.
//!
//! Nothing that may be the only record of a player's progress is replaced before a copy of it has been kept. Each file
//! is written twice, so that one can stand in for the other. Changes wait in a queue until the store has confirmed them,
//! and are planned afresh if another copy of the game has written in the meantime.

mod kept;
mod names;
mod store;
mod transfer;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use runewheel_content::Preferences;
use runewheel_game::Save;
use runewheel_game::wire::{SAVE, Summary};
use runewheel_world::{DataChange, DataKey, PersistentValue, PlayerData};

use self::names::{VALUES_FILE, backup_of, slot_of};
use self::values::{Merger, VALUES, Values};

pub(crate) use self::kept::Reason;
pub use self::kept::restore_kept;
pub use self::names::folder_name;
pub(crate) use self::names::{QUICK_SAVE, slot_file};
pub use self::store::{Commit, FileStore};
pub use self::transfer::{export_data, import_data};
use runewheel_world::LocalTime;

/// A change to the store.
enum Job {
    Save(String, Vec<u8>),
    Delete(String),
    /// Writes the kept copy of a file that is waiting in `unkept`.
    Keep(String),
    /// Writes the persistent values as they are by then.
    Values,
    /// Changes the text of the settings file as it is by then.
    Settings(TextEdit),
    /// Writes a file that the game never reads.
    Write(String, Vec<u8>),
}

type TextEdit = Box<dyn Fn(&str) -> Result<String, String>>;

impl Job {
    fn file(&self) -> &str {
        match self {
            Self::Save(file, _) | Self::Delete(file) | Self::Keep(file) | Self::Write(file, _) => file,
            Self::Values => VALUES_FILE,
            Self::Settings(_) => Preferences::PATH,
        }
    }
}

/// Jobs that the store has been given, each with how it has gone so far.
struct Batch {
    jobs: Vec<(Job, Result<(), String>)>,
    /// The stamps of the store's files, as they are once it has confirmed the jobs.
    stamps: BTreeMap<String, u64>,
    /// The persistent values that were written, and the keys of those that had changed.
    values: Option<(Values, BTreeSet<DataKey>)>,
}

pub(crate) struct Storage {
    store: Box<dyn FileStore>,
    /// The player's data that the store holds, or soon will.
    pub(crate) data: PlayerData,
    /// Whether `data` has changed in a way that the running game has not heard of.
    pub(crate) has_changed: bool,
    /// The outcomes of saves and loads, until they are passed on to the game.
    pub(crate) receipts: Vec<DataChange>,
    /// What the player is to be told.
    pub(crate) warnings: Vec<String>,
    /// The save slots that have changed, each with its new thumbnail, until the session takes them.
    pub(crate) thumbnails: Vec<(DataKey, Option<Summary>)>,
    /// The stamps of the store's files, as this run last saw them.
    stamps: BTreeMap<String, u64>,
    /// The save slots' files that another copy of the game has written since this one last loaded or saved them.
    foreign: BTreeSet<String>,
    merger: Merger,
    /// Whether the player has been warned that the file of persistent values is damaged.
    has_told_of_damage: bool,
    /// Why the values could not be written the last time. A game may try twice a second, and the player is warned once.
    values_failure: Option<String>,
    /// The contents that must be kept before a file is replaced, and why, by the file's name.
    unkept: BTreeMap<String, (Reason, Vec<u8>)>,
    queue: Vec<Job>,
    batch: Option<Batch>,
}

fn cause(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound { "nothing has been saved there".into() } else { error.to_string() }
}

impl Storage {
    /// Reads what a store holds. An error says why the store cannot be used, and it is then left as it is.
    pub(crate) fn open(store: Box<dyn FileStore>) -> Result<Self, String> {
        let mut this = Self::new(store);
        this.refresh()?;
        this.foreign.clear();
        this.merger.foreign.clear();
        Ok(this)
    }

    /// The player's data, before it has looked at its store.
    pub(crate) fn new(store: Box<dyn FileStore>) -> Self {
        Self {
            store,
            data: PlayerData::default(),
            has_changed: false,
            receipts: Vec::new(),
            warnings: Vec::new(),
            thumbnails: Vec::new(),
            stamps: BTreeMap::new(),
            foreign: BTreeSet::new(),
            merger: Merger::default(),
            has_told_of_damage: false,
            values_failure: None,
            unkept: BTreeMap::new(),
            queue: Vec::new(),
            batch: None,
        }
    }

    /// Whether the store has confirmed all that it has been given.
    pub(crate) fn is_settled(&self) -> bool {
        self.batch.is_none() && self.queue.is_empty()
    }

    pub(crate) fn place_of(&self, file: &str) -> String {
        self.store.place_of(file)
    }

    /// Writes a file that the game never reads.
    pub(crate) fn write_file(&mut self, file: String, bytes: Vec<u8>) {
        self.queue.push(Job::Write(file, bytes));
        self.pump();
    }

    pub(crate) fn now(&self) -> LocalTime {
        self.store.now()
    }

    /// Takes in what has been written to the store since this run last looked.
    fn refresh(&mut self) -> Result<(), String> {
        let stamps = self.store.list().map_err(|error| error.to_string())?;
        let files = stamps.keys().chain(self.stamps.keys().filter(|&file| !stamps.contains_key(file))).cloned();
        for file in Vec::from_iter(files.filter(|file| stamps.get(file) != self.stamps.get(file))) {
            if file == VALUES_FILE {
                self.read_values()?;
            } else if let Some(slot) = slot_of(&file) {
                self.foreign.insert(file);
                self.read_slot(slot);
            }
        }
        self.stamps = stamps;
        Ok(())
    }

    /// A file as `open` reads it or, if it is damaged, its backup, with the cause of the damage.
    fn read_good<T>(
        &self,
        file: &str,
        open: impl Fn(&[u8]) -> Result<T, String>,
    ) -> io::Result<(Result<T, String>, Option<String>)> {
        let bytes = self.store.read(file)?;
        Ok(match open(&bytes) {
            Err(damage) if !SAVE.is_newer(&bytes) && !VALUES.is_newer(&bytes) => {
                let backup = self.store.read(&backup_of(file)).ok().and_then(|bytes| open(&bytes).ok());
                (backup.ok_or_else(|| damage.clone()), Some(damage))
            }
            opened => (opened, None),
        })
    }

    fn read_slot(&mut self, slot: DataKey) {
        let summary = match self.read_good(&slot_file(&slot), Save::summary_of) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // A save slot that cannot be read is still there, and loading it tells why.
            read => Some(read.ok().and_then(|(summary, _)| summary.ok()).unwrap_or_default()),
        };
        self.show_slot(slot, summary);
    }

    fn show_slot(&mut self, slot: DataKey, summary: Option<Summary>) {
        self.data.set_slot(slot.clone(), summary.as_ref().map(|it| it.info.clone().into()));
        self.thumbnails.push((slot, summary));
        self.has_changed = true;
    }

    fn read_values(&mut self) -> Result<(), String> {
        let values = match self.read_good(VALUES_FILE, values::decode) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Values::new(),
            Err(error) => return Err(error.to_string()),
            Ok((values, None)) => values?,
            Ok((values, Some(damage))) => {
                let outcome =
                    if values.is_ok() { "its last good copy is used" } else { "it is kept, and they start afresh" };
                if !std::mem::replace(&mut self.has_told_of_damage, true) {
                    self.warnings.push(format!("{damage}, so {outcome}"));
                }
                values.unwrap_or_else(|_| self.merger.stored.clone())
            }
        };
        if values != self.merger.stored {
            self.merger.merge(values, &mut self.data);
            self.has_changed = true;
        }
        Ok(())
    }

    /// Notes a persistent value that the game has set or dropped, for the next [`write_values`](Self::write_values).
    pub(crate) fn set_value(&mut self, key: DataKey, value: Option<PersistentValue>) {
        self.merger.changed.insert(key.clone());
        self.data.set_value(key, value);
    }

    pub(crate) fn write_values(&mut self) {
        if !self.merger.changed.is_empty() && !self.queue.iter().any(|job| matches!(job, Job::Values)) {
            self.queue.push(Job::Values);
        }
    }

    /// Queues a change to the settings file.
    pub(crate) fn edit_settings(&mut self, edit: TextEdit) {
        self.queue.push(Job::Settings(edit));
    }

    /// Keeps a copy of the file of persistent values, because the game could not read all of one.
    pub(crate) fn keep_values(&mut self) {
        if let Ok(bytes) = self.store.read(VALUES_FILE) {
            self.unkept.entry(VALUES_FILE.into()).or_insert((Reason::Lossy, bytes));
            self.warnings
                .push("a persistent value could not be read whole, so their file is kept before it changes".into());
        }
    }

    /// Queues a save to be written, and gives its size in bytes.
    pub(crate) fn save(&mut self, file: String, save: &Save) -> usize {
        slot_of(&file).into_iter().for_each(|slot| self.show_slot(slot, Some(save.summary.clone())));
        let bytes = save.to_bytes();
        let size = bytes.len();
        self.queue.push(Job::Save(file, bytes));
        size
    }

    /// Sees to it that each slot is kept before it is first replaced, unless it has been loaded. A match is no run of
    /// this player's alone.
    pub(crate) fn guard_slots(&mut self) {
        self.foreign.extend(self.data.slots().keys().map(slot_file));
    }

    /// Tells scripts that a slot has not been saved, and is as it was.
    pub(crate) fn refuse_save(&mut self, slot: DataKey, cause: String) {
        self.warnings.push(format!("cannot save the slot {:?}: {cause}", slot.name));
        self.read_slot(slot.clone());
        self.receipts.push(DataChange::Saved(slot, Some(cause)));
    }

    pub(crate) fn delete(&mut self, slot: DataKey) {
        self.queue.push(Job::Delete(slot_file(&slot)));
        self.show_slot(slot, None);
    }

    /// The bytes of a save as this run has left it: those that wait to be written, or else the store's good ones.
    pub(crate) fn read(&mut self, file: &str) -> Result<Vec<u8>, String> {
        let jobs = self.batch.iter().flat_map(|batch| batch.jobs.iter().map(|(job, _)| job)).chain(&self.queue);
        let mut pending = jobs.filter_map(|job| match job {
            Job::Save(name, bytes) if name == file => Some(Ok(bytes.clone())),
            Job::Delete(name) if name == file => Some(Err(cause(io::ErrorKind::NotFound.into()))),
            _ => None,
        });
        if let Some(pending) = pending.next_back() {
            return pending;
        }
        let (bytes, damage) =
            self.read_good(file, |bytes| SAVE.unwrap_file(bytes).map(|_| bytes.to_vec())).map_err(cause)?;
        self.warnings.extend(damage.filter(|_| bytes.is_ok()).map(|it| format!("{it}, so its last good copy is used")));
        bytes
    }

    /// Notes how loading a file's bytes went. Unless they were loaded whole, a copy of them is kept.
    pub(crate) fn note_load(&mut self, file: &str, bytes: Vec<u8>, trouble: Option<Reason>) {
        self.foreign.remove(file);
        if let Some(reason) = trouble {
            self.unkept.entry(file.into()).or_insert((reason, bytes));
            self.queue.push(Job::Keep(file.into()));
        }
    }

    /// Does all that can be done without waiting: hears from the store, and gives it the jobs that are queued.
    pub(crate) fn pump(&mut self) {
        loop {
            if self.batch.is_none() && !self.queue.is_empty() {
                self.batch = Some(self.begin());
            }
            match self.batch.take().map(|batch| (batch, self.store.commit())) {
                Some((batch, Commit::Pending)) => break self.batch = Some(batch),
                Some((batch, outcome)) => self.settle(batch, outcome),
                // What cannot be read now may be later, and is not written over until then.
                None if self.store.has_news() => break self.refresh().unwrap_or_default(),
                None => break,
            }
        }
    }

    /// Gives the store the jobs that are queued, planned against what it holds now.
    fn begin(&mut self) -> Batch {
        let begun = self.store.begin().map_err(|error| error.to_string());
        // Two writes in quick succession may leave a file with one stamp.
        let has_values = self.queue.iter().any(|job| matches!(job, Job::Values));
        self.stamps.entry(VALUES_FILE.into()).and_modify(|stamp| *stamp ^= u64::from(has_values));
        let is_fresh = begun.clone().and_then(|()| self.refresh());
        let mut batch = Batch { jobs: Vec::new(), stamps: BTreeMap::new(), values: None };
        for job in std::mem::take(&mut self.queue) {
            let result = if let Job::Values = job { &is_fresh } else { &begun };
            let result = result.clone().and_then(|()| self.run(&job, &mut batch).map_err(|error| error.to_string()));
            batch.jobs.push((job, result));
        }
        // If the store could not be read, it is read again the next time.
        batch.stamps = self.store.list().ok().filter(|_| is_fresh.is_ok()).unwrap_or_else(|| self.stamps.clone());
        batch
    }

    fn run(&mut self, job: &Job, batch: &mut Batch) -> io::Result<()> {
        if let Some((reason, bytes)) = self.unkept.get(job.file()) {
            kept::keep(&mut *self.store, job.file(), *reason, bytes)?;
        }
        match job {
            Job::Save(file, bytes) => self.put_slot(file, Some(bytes)),
            Job::Delete(file) => self.put_slot(file, None),
            Job::Keep(_) => Ok(()),
            Job::Write(file, bytes) => self.store.write(file, bytes),
            Job::Values => self.put_values(batch),
            Job::Settings(edit) => {
                let mut sources = runewheel_lang::Sources::default();
                let file = sources.decode(job.file(), &self.present(job.file())?.unwrap_or_default());
                let text =
                    file.map_err(|it| it.message).and_then(|it| edit(sources.text(it))).map_err(io::Error::other)?;
                self.store.write(job.file(), text.as_bytes())
            }
        }
    }

    /// Writes a file and its backup, or deletes both.
    fn put(&mut self, file: &str, bytes: Option<&[u8]>) -> io::Result<()> {
        let Some(bytes) = bytes else {
            return self.store.remove(file).and_then(|()| self.store.remove(&backup_of(file)));
        };
        self.store.write(file, bytes)?;
        // The file itself is whole. If there is no room for its backup, an earlier one still stands in for it.
        _ = self.store.write(&backup_of(file), bytes);
        Ok(())
    }

    /// The contents of a file, if there is one.
    fn present(&self, file: &str) -> io::Result<Option<Vec<u8>>> {
        self.store
            .read(file)
            .map(Some)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(error) })
    }

    fn put_slot(&mut self, file: &str, bytes: Option<&Vec<u8>>) -> io::Result<()> {
        if let Some(old) = self.present(file)? {
            let new = bytes.and_then(|bytes| Save::summary_of(bytes).ok());
            let reason = match (Save::summary_of(&old), new) {
                (Err(_), _) => Some(if SAVE.is_newer(&old) { Reason::Refused } else { Reason::Damaged }),
                _ if self.foreign.contains(file) => Some(Reason::Conflict),
                (Ok(old), Some(new)) if new.is_suspect && !old.is_suspect => Some(Reason::Fault),
                (Ok(old), Some(new)) if new.info.version != old.info.version => Some(Reason::Updated),
                _ => None,
            };
            reason.map_or(Ok(()), |reason| kept::keep(&mut *self.store, file, reason, &old))?;
            // The backup of a damaged save slot is the only good copy, and the game may never have loaded it.
            if let Some(backup) = self.present(&backup_of(file))?.filter(|_| reason == Some(Reason::Damaged)) {
                kept::keep(&mut *self.store, file, Reason::Refused, &backup)?;
            }
        }
        self.put(file, bytes.map(|bytes| &bytes[..]))
    }

    fn put_values(&mut self, batch: &mut Batch) -> io::Result<()> {
        if let Some(old) = self.present(VALUES_FILE)? {
            let is_conflict = self.merger.changed.iter().any(|key| self.merger.foreign.contains(key));
            let reason = if VALUES.unwrap_file(&old).is_err() {
                Some(Reason::Damaged)
            } else {
                is_conflict.then_some(Reason::Conflict)
            };
            reason.map_or(Ok(()), |reason| kept::keep(&mut *self.store, VALUES_FILE, reason, &old))?;
        }
        self.put(VALUES_FILE, Some(&values::encode(self.data.values())))?;
        batch.values = Some((self.data.values().clone(), std::mem::take(&mut self.merger.changed)));
        Ok(())
    }

    fn settle(&mut self, Batch { jobs, stamps, values }: Batch, outcome: Commit) {
        match (&outcome, values) {
            (Commit::Done, Some((values, keys))) => {
                self.merger.foreign.retain(|key| !keys.contains(key));
                self.merger.stored = values;
            }
            (_, values) => self.merger.changed.extend(values.into_iter().flat_map(|(_, keys)| keys)),
        }
        let failure = match outcome {
            Commit::Failed(cause) => Err(cause),
            Commit::Outdated => return drop(self.queue.splice(..0, jobs.into_iter().map(|(job, _)| job))),
            Commit::Pending | Commit::Done => {
                self.stamps = stamps;
                Ok(())
            }
        };
        for (job, result) in jobs {
            self.report(job, result.and(failure.clone()));
        }
    }

    /// Passes on how a job has gone.
    fn report(&mut self, job: Job, result: Result<(), String>) {
        let (file, slot) = (job.file(), slot_of(job.file()));
        let name = slot.as_ref().map_or_else(|| format!("`{file}`"), |slot| format!("the slot {:?}", slot.name));
        let is_repeated = matches!(job, Job::Values)
            && std::mem::replace(&mut self.values_failure, result.clone().err()) == self.values_failure;
        match (&result, &job) {
            (Ok(()), Job::Keep(_)) => _ = self.unkept.remove(file),
            (Ok(()), _) => _ = (self.unkept.remove(file), self.foreign.remove(file)),
            (Err(cause), Job::Save(..)) => self.warnings.push(format!("cannot save {name}: {cause}")),
            (Err(cause), Job::Write(..)) => self.warnings.push(format!("cannot write {name}: {cause}")),
            (Err(cause), Job::Delete(_)) => self.warnings.push(format!("cannot delete {name}: {cause}")),
            (Err(cause), Job::Keep(_)) => self.warnings.push(format!("cannot keep a copy of {name}: {cause}")),
            (Err(cause), Job::Settings(_)) => self.warnings.push(format!("cannot keep the settings: {cause}")),
            (Err(_), Job::Values) if is_repeated => {}
            (Err(cause), Job::Values) => self.warnings.push(format!("cannot keep the persistent values: {cause}")),
        }
        if let Some(slot) = slot.filter(|_| !matches!(job, Job::Keep(_))) {
            // The save slot is as the store has it, unless a later job is to change it again.
            if self.queue.iter().all(|later| later.file() != file || matches!(later, Job::Keep(_))) {
                self.read_slot(slot.clone());
            }
            self.receipts.extend(matches!(job, Job::Save(..)).then(|| DataChange::Saved(slot, result.err())));
        }
    }
}
