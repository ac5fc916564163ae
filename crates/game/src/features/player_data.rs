//! The player's data: save slots and persistent values. Both are worked on in the state's copy, and the tick's output
//! tells whoever runs the game what to write. A mod reads the game's and its own, and writes only its own. Each player has
//! values of their own, and the save slots are player 1's.

mod slots;
mod values;

use runewheel_vm::CompactSort;
use runewheel_world::{DataKey, PlayerId};

use crate::bind::{Registry, View};
use crate::sim::GAME;

pub use self::slots::{Loaded, Saved};
pub use self::values::Lasts;

/// The most bytes in a save slot's name or a persistent value's key.
const LONGEST_NAME: usize = 64;

/// What finding a slot or a value by its name costs, with what is then done to a slot.
const FUEL_PER_KEY: usize = 400;

impl View<'_> {
    /// The key under which the asking author writes a save slot or a persistent value.
    fn own_key(&self, player: PlayerId, name: &str) -> Result<DataKey, String> {
        self.charge_fuel(self.built_in_fuel(FUEL_PER_KEY));
        match name.len() {
            1..=LONGEST_NAME => Ok(DataKey {
                owner: DataKey::owner_for(&self.cartridge().owners.data[self.calling_budget()][0], player),
                name: name.into(),
            }),
            len => Err(format!("a slot's name or a key takes 1 to {LONGEST_NAME} bytes, and this has {len}")),
        }
    }

    /// The keys that are the asking author's to delete.
    fn own_keys(&self, player: PlayerId, name: &str) -> Vec<DataKey> {
        self.cartridge().owners.data[self.calling_budget()]
            .iter()
            .map(|it| DataKey { owner: DataKey::owner_for(it, player), name: name.into() })
            .collect()
    }

    /// The keys that the asking author reads, in order: its own, and then the game's.
    fn seen_keys(&self, player: PlayerId, name: &str) -> impl Iterator<Item = DataKey> {
        self.seen_owners(player).map(move |owner| DataKey { owner, name: name.into() })
    }

    fn seen_owners(&self, player: PlayerId) -> impl Iterator<Item = String> {
        let (owners, author) = (&self.cartridge().owners.data, self.calling_budget());
        owners[author]
            .iter()
            .chain(owners[GAME].iter().filter(move |_| author != GAME))
            .map(move |it| DataKey::owner_for(it, player))
    }

    /// The names of those of `keys` that the asking author reads, in sorted order.
    fn seen_names<'a>(&self, player: PlayerId, keys: impl Iterator<Item = &'a DataKey>) -> Vec<String> {
        let owners = Vec::from_iter(self.seen_owners(player));
        let seen = keys.filter(|key| owners.contains(&key.owner));
        let mut names = Vec::from_iter(seen.map(|key| key.name.clone()));
        names.compact_sort();
        names.dedup();
        self.charge_fuel(self.built_in_fuel(16 * names.len()));
        names
    }
}

pub(super) fn register(registry: &mut Registry) {
    slots::register(registry);
    values::register(registry);
}
