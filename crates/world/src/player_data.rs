//! What a game knows of the player's data. It is a copy in the state, so that a tick never looks at a disk.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The names of the save slots, and the lasting values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerData {
    /// The slots that hold a save.
    pub slots: BTreeSet<String>,
    /// What scripts have asked to be remembered, by key.
    pub values: BTreeMap<String, Lasting>,
}

/// A value that outlasts a run. Files store a variant by its position, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lasting {
    /// An int.
    Int(i64),
    /// A float's bits.
    Float(u64),
    /// A bool.
    Bool(bool),
    /// A string.
    String(String),
}
