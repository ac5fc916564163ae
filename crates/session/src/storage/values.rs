//! The file of persistent values, and how two copies of a game share it.

use std::collections::{BTreeMap, BTreeSet};

use runewheel_game::wire::{SavedKey, SavedValue};
use runewheel_vm::{Format, inserted};
use runewheel_world::{DataKey, PersistentValue, PlayerData};

pub(super) const VALUES: Format = Format { magic: b"\x89RWVAL\r\n", version: 2, noun: "file of persistent values" };

pub(super) type Values = BTreeMap<DataKey, PersistentValue>;

pub(super) fn decode(bytes: &[u8]) -> Result<Values, String> {
    let values: Vec<(SavedKey, SavedValue)> = match VALUES.unwrap_file(bytes)? {
        // In format 1 every value is the game's.
        (1, body) => VALUES.decode::<Vec<_>>(body)?.into_iter().map(|(name, it)| ((String::new(), name), it)).collect(),
        (_, body) => VALUES.decode(body)?,
    };
    Ok(inserted(values.into_iter().map(|((owner, name), value)| (DataKey { owner, name }, value.into()))))
}

pub(super) fn encode(values: &Values) -> Vec<u8> {
    VALUES.encode_file(&Vec::from_iter(
        values.iter().map(|(key, value)| ((&key.owner, &key.name), SavedValue::from(value.clone()))),
    ))
}

/// Keeps one run's persistent values in line with the file, key by key.
#[derive(Default)]
pub(super) struct Merger {
    /// What the file held when it was last read or written.
    pub(super) stored: Values,
    /// The keys that this run has set or dropped since the file was last read or written.
    pub(super) changed: BTreeSet<DataKey>,
    /// The keys that another copy of the game has written while this one ran, and that this one has not written since.
    pub(super) foreign: BTreeSet<DataKey>,
}

impl Merger {
    /// Takes what the file holds now into a run's `data`.
    pub(super) fn merge(&mut self, theirs: Values, data: &mut PlayerData) {
        let keys = theirs.keys().chain(self.stored.keys().filter(|&key| !theirs.contains_key(key)));
        for key in keys.filter(|key| theirs.get(key) != self.stored.get(key)) {
            let (base, ours, theirs) = (self.stored.get(key), data.values().get(key), theirs.get(key));
            if !self.changed.contains(key) || goes_further(base, ours, theirs) {
                self.changed.remove(key);
                data.set_value(key.clone(), theirs.cloned());
            }
            self.foreign.insert(key.clone());
        }
        self.stored = theirs;
    }
}

/// Whether two copies have moved a number the same way, and theirs has gone further. That keeps the better of two records.
fn goes_further(
    base: Option<&PersistentValue>,
    ours: Option<&PersistentValue>,
    theirs: Option<&PersistentValue>,
) -> bool {
    let number = |value: Option<&PersistentValue>| match *value? {
        PersistentValue::Int(int) => Some(int as f64),
        PersistentValue::Float(bits) => Some(f64::from_bits(bits)),
        _ => None,
    };
    let (base, Some(ours), Some(theirs)) = (number(base).unwrap_or(0.0), number(ours), number(theirs)) else {
        return false;
    };
    (base <= ours && ours < theirs) || (theirs < ours && ours <= base)
}
