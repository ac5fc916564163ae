//! A session that is one copy of a match. Its ticks are the server's, and the player's data stays this machine's.
//!
//! The match has each player's persistent values under their number, and this machine has its own player's under player
//! 1's keys. Only the host's machine saves and loads.

use std::collections::BTreeSet;
use std::rc::Rc;

use runewheel_game::wire::{SavedInfo, SavedKey, SavedValue};
use runewheel_game::{Arrival, Save, SaveRequest};
use runewheel_vm::Format;
use runewheel_world::{DataChange, DataKey, PlayerId};

use super::Session;
use crate::history::History;
use crate::prediction::Prediction;
use crate::storage::{Reason, slot_file};

/// A machine's part in a match.
#[derive(Default)]
pub(super) struct Role {
    /// The player who is at this machine.
    pub(super) player: Option<PlayerId>,
    pub(super) is_host: bool,
    /// Whether the state is known not to be the server's, so that nothing of it is to be stored.
    is_desynced: bool,
    /// The persistent values that this machine has and the match was not given. The match cannot read them, so
    /// what it would put in their place might lose a record.
    withheld: BTreeSet<DataKey>,
    /// Whether the player has been told of a value that was not kept for that reason.
    has_warned: bool,
    /// Whether the session kept its past before the match.
    rewinds: bool,
    /// The last tick's requests that this machine has not carried out.
    pub(super) requests: Vec<SaveRequest>,
}

impl Session {
    /// Whether the session is a copy of a match.
    pub fn is_in_match(&self) -> bool {
        self.role.is_some()
    }

    /// The player who is at this machine, in a match.
    pub fn own_player(&self) -> Option<PlayerId> {
        self.role.as_ref()?.player
    }

    /// The persistent values that the game declares for matches, as far as they fit in `most` bytes.
    pub(crate) fn declared_values(&self, most: usize) -> Vec<(String, SavedValue)> {
        let mut values = Vec::new();
        for name in &self.cartridge.manifest.online.values {
            let Some(value) = self.storage.data.values().get(&DataKey { owner: String::new(), name: name.clone() })
            else {
                continue;
            };
            values.push((name.clone(), value.clone().into()));
            if Format::encode(&values).len() > most {
                values.pop();
                self.log.warn(format!(
                    "the value {name:?} stays out of the match, which takes only {} kB of a player's",
                    most >> 10
                ));
            }
        }
        values
    }

    /// This machine's save slots, for a match whose host it is.
    pub(crate) fn slots(&self) -> Vec<(SavedKey, SavedInfo)> {
        let slots = self.storage.data.slots().iter();
        slots.map(|(DataKey { owner, name }, info)| ((owner.clone(), name.clone()), info.clone().into())).collect()
    }

    /// Goes on from a match's state.
    pub(crate) fn enter_match(&mut self, state: &Save) -> Result<(), String> {
        let before = self.game.world().data.clone();
        let loaded = self.game.load_into(Rc::clone(&self.cartridge), state, None, Arrival::Live);
        if self.role.is_none() {
            self.storage.guard_slots();
            // These tell of what the game before the match has saved and loaded.
            self.storage.receipts.clear();
        }
        let withheld = self.storage.data.values().keys().cloned().collect();
        let rewinds = self.history.take().is_some();
        let role = self.role.get_or_insert_with(|| Role { withheld, rewinds, ..Role::default() });
        (role.player, role.is_desynced) = (None, false);
        self.absorb_load(loaded.is_ok());
        loaded.map_err(|cause| self.log.words(cause))?;
        self.note_load(&before);
        self.prediction.get_or_insert_with(|| Prediction::new(&self.game, self.position, false));
        self.game.local_mut().viewer.get_or_insert(PlayerId::FIRST);
        Ok(())
    }

    /// Notes whether this machine keeps the match's saves.
    pub(crate) fn set_host(&mut self, is_host: bool) {
        self.role.iter_mut().for_each(|role| role.is_host = is_host);
    }

    /// Stores nothing more until the match's state has been entered again.
    pub(crate) fn distrust(&mut self) {
        self.role.iter_mut().for_each(|role| (role.is_desynced, role.is_host) = (true, false));
    }

    fn play_as(&mut self, player: Option<PlayerId>) {
        self.role.iter_mut().for_each(|role| role.player = player);
        self.game.local_mut().viewer = player.or(self.game.local().viewer);
        self.jumps += 1;
    }

    /// Makes a player the one at this machine from the next tick on, in which they are `given` some persistent values.
    pub(crate) fn join_as(&mut self, player: Option<PlayerId>, given: &[(String, SavedValue)]) {
        let is_given = |key: &&DataKey| key.owner.is_empty() && given.iter().any(|(name, _)| *name == key.name);
        let withheld = self.storage.data.values().keys().filter(|key| !is_given(key));
        self.role.iter_mut().for_each(|role| role.withheld = withheld.clone().cloned().collect());
        self.play_as(player);
    }

    /// Goes on as a player of the state that has just been entered. Ticks may have been missed, so the player's values
    /// that this machine keeps from the match are stored as they are there.
    pub(crate) fn resume_as(&mut self, player: Option<PlayerId>) {
        self.play_as(player);
        let (Some(player), Some(role)) = (player, &mut self.role) else { return };
        let (stored, declared) = (self.storage.data.values(), &self.cartridge.manifest.online.values);
        let mut changed = BTreeSet::new();
        for (key, value) in self.game.world().data.values() {
            let Some(own) = key.moved(player, PlayerId::FIRST) else { continue };
            // A match that has the very value which is stored knows it, as it does for a page that has been reloaded.
            if stored.get(&own) == Some(value) {
                role.withheld.remove(&own);
            } else if stored.contains_key(&own) || (own.owner.is_empty() && declared.contains(&own.name)) {
                changed.extend((!role.withheld.contains(&own)).then(|| key.clone()));
            }
        }
        self.note_values(changed, false);
    }

    /// Goes back to the game from before a match.
    pub(crate) fn leave_match(&mut self, before: &Save) -> Result<(), String> {
        let rewinds = self.role.take().is_some_and(|it| it.rewinds);
        self.game.local_mut().viewer = None;
        self.prediction.take_if(|_| self.lag == 0);
        self.load(before)?;
        self.history = rewinds.then(|| History::new(&self.game, self.position, false));
        Ok(())
    }

    /// Goes on from the host's save on the server. The players' data stays as it is.
    pub(crate) fn load_into_match(&mut self, save: &Save) -> Result<(), String> {
        let data = self.game.world().data.clone();
        let loaded = self.game.load_into(Rc::clone(&self.cartridge), save, Some(&data), Arrival::Stored);
        self.absorb_load(loaded.is_ok());
        loaded.map(|()| self.note_load(&data)).map_err(|cause| cause.for_players)
    }

    /// The key under which this machine keeps a persistent value of the game's, if it does.
    pub(super) fn own_key(&mut self, key: &DataKey) -> Option<DataKey> {
        let Some(role) = &mut self.role else { return Some(key.clone()) };
        let own = key.moved(role.player.filter(|_| !role.is_desynced)?, PlayerId::FIRST)?;
        if role.withheld.contains(&own) && !std::mem::replace(&mut role.has_warned, true) {
            let advice =
                "list it in `values` under `[online]` in game.toml, so that it follows the player into a match";
            let for_players =
                format!("the value {:?} is not kept from this match, which did not know its earlier one", own.name);
            self.log.warn(
                self.log
                    .words(runewheel_game::Explanation { for_maker: format!("{for_players}; {advice}"), for_players }),
            );
        }
        Some(own).filter(|own| !role.withheld.contains(own))
    }

    /// What the game has asked of the save slots in the last tick, and this machine has not done.
    pub(crate) fn take_save_requests(&mut self) -> Vec<SaveRequest> {
        self.role.as_mut().map(|role| std::mem::take(&mut role.requests)).unwrap_or_default()
    }

    /// The save that the game has asked to load in the last tick, if this is the host and has one of at most `most` bytes.
    pub(crate) fn take_load(&mut self, most: usize) -> Option<(DataKey, Vec<u8>)> {
        let request = self.take_save_requests().pop().filter(|_| self.role.as_ref().is_some_and(|it| it.is_host));
        let Some(SaveRequest::Load(slot)) = request else { return None };
        let (file, too_large) = (slot_file(&slot), || format!("a match cannot load a save of over {} MB", most >> 20));
        match self.storage.read(&file).and_then(|bytes| Some(bytes).filter(|it| it.len() <= most).ok_or_else(too_large))
        {
            Ok(bytes) => {
                let is_whole = Save::from_bytes(&bytes).is_ok_and(|save| self.cartridge.check_save(&save).is_empty());
                self.storage.note_load(&file, bytes.clone(), (!is_whole).then_some(Reason::Lossy));
                Some((slot, bytes))
            }
            Err(cause) => {
                self.note_loaded(slot, Err(cause.into()));
                None
            }
        }
    }

    /// What the host has to tell the match of its save slots.
    pub(crate) fn take_slot_news(&mut self) -> Vec<DataChange> {
        let is_host = self.role.as_ref().is_some_and(|it| it.is_host);
        let news = if is_host { self.data_news() } else { Vec::new() };
        news.into_iter().filter(|change| !matches!(change, DataChange::Value(..))).collect()
    }
}
