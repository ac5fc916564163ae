//! Carries out save requests and writes persistent values, between two ticks.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use runewheel_draw::{Pixmap, rasterize};
use runewheel_game::wire::{SavedInfo, Summary};
use runewheel_game::{Arrival, Drawn, Explanation, Save, SaveRequest};
use runewheel_world::{DataChange, DataKey};

use super::Session;
use crate::storage::{QUICK_SAVE, Reason, Storage, slot_file};

/// The most pixels to a side of a thumbnail that is shown.
const LARGEST_THUMBNAIL: u32 = 512;
/// The most pixels along the longer side of a thumbnail that is made.
const THUMBNAIL_SIDE: u32 = 160;
/// The least that the screen is shrunk by for a thumbnail.
const LEAST_SHRINKING: u32 = 4;

/// The bytes of saves after which a tick makes no more of them.
const MOST_WRITTEN: usize = 32 << 20;

impl Session {
    pub(crate) fn apply_save_requests(&mut self, mut requests: Vec<SaveRequest>) {
        // In a match only the host saves, and only the server loads.
        if let Some(role) = &mut self.role {
            role.requests = requests.extract_if(.., |it| !role.is_host || matches!(it, SaveRequest::Load(_))).collect();
        }
        // The values go in one commit with a save, so that a run which is cut off never leaves them older than a save slot.
        let is_saving = requests.iter().any(|request| matches!(request, SaveRequest::Save(_)));
        match &mut self.values_due {
            Some(ticks) if *ticks == 0 || is_saving => self.write_values(),
            Some(ticks) => *ticks -= 1,
            None => {}
        }
        // Every save is of the tick's end, so a save slot is read in its turn and loaded when all else is done.
        let (mut chosen, mut state, mut written) = (None, None, 0);
        let restarted = self.before_restart.take().map(|ended| self.game.restore(ended));
        for request in requests {
            match request {
                SaveRequest::Save(slot) if written > MOST_WRITTEN => self
                    .storage
                    .refuse_save(slot, format!("over {} MiB have been saved in this tick", MOST_WRITTEN >> 20)),
                SaveRequest::Save(slot) => written += self.save_slot(&slot, &mut state),
                SaveRequest::Load(slot) => match self.storage.read(&slot_file(&slot)) {
                    Ok(bytes) => chosen = Some((slot, bytes)),
                    Err(cause) => self.note_loaded(slot, Err(cause.into())),
                },
                SaveRequest::Delete(slot) => self.storage.delete(slot),
            }
        }
        restarted.into_iter().for_each(|it| _ = self.game.restore(it));
        self.pump();
        if let Some((slot, bytes)) = chosen {
            // A `quit()` of the same tick is still meant.
            let quit_at = self.quit_at;
            let loaded = self.load_file(&slot_file(&slot), bytes);
            self.quit_at = quit_at.or(self.quit_at);
            self.note_loaded(slot, loaded);
            self.pump();
        }
    }

    /// Takes in the persistent values that scripts have changed.
    pub(super) fn note_values(&mut self, keys: BTreeSet<DataKey>, has_misread: bool) {
        if has_misread && !std::mem::replace(&mut self.has_kept_values, true) {
            self.storage.keep_values();
        }
        for key in keys {
            let Some(own) = self.own_key(&key) else { continue };
            self.storage.set_value(own, self.game.world().data.values().get(&key).cloned());
            self.values_due.get_or_insert(self.cartridge.manifest.tick_rate / 2);
        }
    }

    pub(super) fn write_values(&mut self) {
        self.values_due = None;
        self.write_settings();
        self.storage.write_values();
    }

    /// Starts to write all that is waiting to be, for a run that may not get another tick.
    pub fn flush(&mut self) {
        if self.values_due.is_some() {
            self.write_values();
        }
        self.pump();
    }

    /// Gives up the store at the end of a run. The closure goes on writing to it, and tells when all is written.
    pub fn release_store(&mut self) -> impl FnMut() -> bool + use<> {
        let mut storage = std::mem::replace(&mut self.storage, Storage::new(Box::new(BTreeMap::new())));
        move || {
            storage.pump();
            storage.is_settled()
        }
    }

    /// Lets the storage work, and passes on what it has for the player.
    pub(super) fn pump(&mut self) {
        self.storage.pump();
        for (slot, summary) in std::mem::take(&mut self.storage.thumbnails) {
            let picture = summary.and_then(|it| decode_thumbnail(&it));
            self.prediction.iter_mut().for_each(|it| it.game.set_thumbnail(slot.clone(), picture.clone()));
            self.game.set_thumbnail(slot, picture);
        }
        std::mem::take(&mut self.storage.warnings).into_iter().for_each(|warning| self.log.warn(warning));
    }

    /// The changes to the player's data that the next tick is to be given.
    pub(super) fn data_news(&mut self) -> Vec<DataChange> {
        let is_stale = std::mem::take(&mut self.storage.has_changed);
        let changes = is_stale.then(|| self.game.world().data.changes_to(&self.storage.data));
        changes.into_iter().flatten().chain(self.storage.receipts.drain(..)).collect()
    }

    /// Saves a slot, and gives its size in bytes. `state` keeps the tick's save for the next slot.
    fn save_slot(&mut self, slot: &DataKey, state: &mut Option<Save>) -> usize {
        let save = state.get_or_insert_with(|| {
            let (now, thumbnail, mut save) = (self.storage.now(), self.thumbnail(), self.game.save_without_player());
            let pixels = thumbnail.pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]);
            save.summary = Summary {
                info: SavedInfo { time: now.time, date: now.to_minute(), ..save.summary.info },
                is_suspect: self.log.faults.borrow().is_suspect,
                thumbnail: (thumbnail.size()[0] as u16, Vec::from_iter(pixels).into()),
            };
            save
        });
        save.summary.info.note = self.game.world().data.slots().get(slot).map(|it| it.note.clone()).unwrap_or_default();
        self.storage.save(slot_file(slot), save)
    }

    /// The screen as it is now, made small. Reports from drawing it are dropped, as the real frames have made them.
    fn thumbnail(&mut self) -> Pixmap {
        self.game.local_mut().is_for_thumbnail = true;
        let Drawn { frame, atlas, .. } = self.game.draw(1.0);
        let ([width, height], picture) = (frame.size(), rasterize(frame, atlas));
        self.game.local_mut().is_for_thumbnail = false;
        picture.shrunk(width.max(height).div_ceil(THUMBNAIL_SIDE).max(LEAST_SHRINKING))
    }

    /// Goes on from the bytes of one of the player's files, which are kept unless all of them could be loaded.
    fn load_file(&mut self, file: &str, bytes: Vec<u8>) -> Result<(), Explanation> {
        let save = Save::from_bytes(&bytes).map_err(Explanation::from);
        let loaded = save.and_then(|save| self.load_noting(&save));
        let trouble = loaded.as_ref().map_or(Some(Reason::Refused), |is_lossy| is_lossy.then_some(Reason::Lossy));
        self.storage.note_load(file, bytes, trouble);
        loaded.map(drop)
    }

    /// Tells scripts and the log how loading a save slot went.
    pub(super) fn note_loaded(&mut self, slot: DataKey, loaded: Result<(), Explanation>) {
        let cause = loaded.as_ref().err().map(|cause| cause.for_players.clone());
        if let Err(cause) = loaded {
            self.log.warn(format!("cannot load the slot {:?}: {}", slot.name, self.log.words(cause)));
        }
        self.storage.receipts.push(DataChange::Loaded(slot, cause));
    }

    /// Goes on from a save, and tells whether that lost anything.
    pub(super) fn load_noting(&mut self, save: &Save) -> Result<bool, Explanation> {
        let before = self.game.world().data.clone();
        let data = Some(&self.storage.data);
        let loaded = self.game.load_into(Rc::clone(&self.cartridge), save, data, Arrival::Stored);
        let is_lossy = self.absorb_load(loaded.is_ok());
        loaded?;
        self.play_on();
        self.note_load(&before);
        Ok(is_lossy)
    }

    pub(crate) fn quick_save(&mut self) -> Result<(), String> {
        self.pump();
        self.storage.save(QUICK_SAVE.into(), &self.game.save_without_player());
        self.storage.pump();
        self.storage.warnings.pop().map_or(Ok(()), Err)
    }

    pub(crate) fn quick_load(&mut self) -> Result<(), String> {
        let loaded = self
            .storage
            .read(QUICK_SAVE)
            .and_then(|bytes| self.load_file(QUICK_SAVE, bytes).map_err(|it| self.log.words(it)));
        self.pump();
        loaded
    }
}

fn decode_thumbnail(Summary { thumbnail: (width, bytes), .. }: &Summary) -> Option<Pixmap> {
    let pixels = bytes.as_chunks::<3>().0;
    let size = [u32::from(*width), pixels.len().checked_div((*width).into())?.try_into().ok()?];
    let mut picture =
        size.iter().all(|side| (1..=LARGEST_THUMBNAIL).contains(side)).then(|| Pixmap::filled(size, [0; 4]))?;
    picture.pixels_mut().iter_mut().zip(pixels).for_each(|(to, &[red, green, blue])| *to = [red, green, blue, 255]);
    Some(picture)
}
