//! What a game knows of the player's data. It is a copy in the state, so that a tick never looks at a disk.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::PlayerId;

/// Names a save slot or a persistent value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DataKey {
    /// The name that stands for the mod that the key belongs to, or `""` for the game.
    pub owner: String,
    /// The name that scripts use for the save slot or the value.
    pub name: String,
}

impl DataKey {
    /// What stands for an owner in the keys of a player's persistent values. For player 1 it is the owner itself.
    pub fn owner_for(owner: &str, player: PlayerId) -> String {
        if player == PlayerId::FIRST { owner.into() } else { format!("{owner}@{}", player.number()) }
    }

    /// The key of this persistent value for the player `to`, if this key is the player `from`'s.
    pub fn moved(&self, from: PlayerId, to: PlayerId) -> Option<Self> {
        let (owner, number) = self.owner.split_once('@').unwrap_or((&self.owner, "1"));
        (number.parse() == Ok(from.number()))
            .then(|| Self { owner: Self::owner_for(owner, to), name: self.name.clone() })
    }
}

/// What can be known of a save without loading it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SaveInfo {
    /// When the save was made, in seconds since 1970 began in UTC.
    pub time: i64,
    /// When the save was made by the player's clock, as `2030-01-31 18:05`.
    pub date: String,
    /// The game's `version`.
    pub version: String,
    /// The game's own description of the save.
    pub note: String,
}

/// A value that outlasts a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PersistentValue {
    /// An int.
    Int(i64),
    /// A float's bits.
    Float(u64),
    /// A bool.
    Bool(bool),
    /// A string.
    String(Rc<str>),
    /// Anything else, encoded with its types.
    Data(Rc<[u8]>),
}

impl PersistentValue {
    /// The bytes that the value counts as.
    pub fn size(&self) -> usize {
        match self {
            Self::Int(_) | Self::Float(_) | Self::Bool(_) => size_of::<u64>(),
            Self::String(text) => text.len(),
            Self::Data(bytes) => bytes.len(),
        }
    }
}

/// A change to the player's data, which reaches a tick as input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataChange {
    /// A save slot holds this save, or none.
    Slot(DataKey, Option<SaveInfo>),
    /// A key has this value, or none.
    Value(DataKey, Option<PersistentValue>),
    /// The game was saved in a save slot, or could not be for this reason.
    Saved(DataKey, Option<String>),
    /// The game was loaded from a save slot, or could not be for this reason.
    Loaded(DataKey, Option<String>),
    /// A player's number is another person's from now on, so the player has no persistent values.
    Vacated(PlayerId),
}

/// The save slots and the persistent values. A clone shares them until either is changed.
#[derive(Clone, Debug, Default)]
pub struct PlayerData {
    slots: Rc<BTreeMap<DataKey, SaveInfo>>,
    values: Rc<BTreeMap<DataKey, PersistentValue>>,
    /// For each owner, how many persistent values it has and their bytes.
    usage: BTreeMap<String, (usize, usize)>,
}

/// The entries in which `new` differs from `old`.
fn differences<'a, T: Clone + PartialEq>(
    old: &'a BTreeMap<DataKey, T>,
    new: &'a BTreeMap<DataKey, T>,
) -> impl Iterator<Item = (DataKey, Option<T>)> {
    let gone = old.keys().filter(|key| !new.contains_key(key)).map(|key| (key.clone(), None));
    let set = new.iter().filter(|&(key, value)| old.get(key) != Some(value));
    gone.chain(set.map(|(key, value)| (key.clone(), Some(value.clone()))))
}

impl PlayerData {
    /// The save slots that hold a save.
    pub fn slots(&self) -> &BTreeMap<DataKey, SaveInfo> {
        &self.slots
    }

    /// The persistent values that scripts have stored.
    pub fn values(&self) -> &BTreeMap<DataKey, PersistentValue> {
        &self.values
    }

    /// How many persistent values an owner has, and their bytes.
    pub fn usage(&self, owner: &str) -> (usize, usize) {
        self.usage.get(owner).copied().unwrap_or_default()
    }

    /// Fills or empties a save slot.
    pub fn set_slot(&mut self, key: DataKey, info: Option<SaveInfo>) {
        match info {
            Some(info) => Rc::make_mut(&mut self.slots).insert(key, info),
            None => Rc::make_mut(&mut self.slots).remove(&key),
        };
    }

    /// Sets or drops a persistent value.
    pub fn set_value(&mut self, key: DataKey, value: Option<PersistentValue>) {
        let (count, bytes) = self.usage.entry(key.owner.clone()).or_default();
        *count += usize::from(value.is_some());
        *bytes += value.as_ref().map_or(0, PersistentValue::size);
        let old = match value {
            Some(value) => Rc::make_mut(&mut self.values).insert(key, value),
            None => Rc::make_mut(&mut self.values).remove(&key),
        };
        *count -= usize::from(old.is_some());
        *bytes -= old.as_ref().map_or(0, PersistentValue::size);
    }

    /// Applies one change.
    pub fn apply(&mut self, change: &DataChange) {
        match change.clone() {
            DataChange::Slot(key, info) => self.set_slot(key, info),
            DataChange::Value(key, value) => self.set_value(key, value),
            DataChange::Vacated(player) => {
                let own = Vec::from_iter(self.values.keys().filter(|key| key.moved(player, player).is_some()).cloned());
                own.into_iter().for_each(|key| self.set_value(key, None));
            }
            DataChange::Saved(..) | DataChange::Loaded(..) => {}
        }
    }

    /// The changes that would turn this data into `other`.
    pub fn changes_to(&self, other: &Self) -> Vec<DataChange> {
        let slots = differences(&self.slots, &other.slots).map(|(key, info)| DataChange::Slot(key, info));
        slots.chain(differences(&self.values, &other.values).map(|(key, it)| DataChange::Value(key, it))).collect()
    }
}
