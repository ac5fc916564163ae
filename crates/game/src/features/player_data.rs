//! The player's data: save slots and persistent values. Both are worked on in the state's copy, and the tick's output
//! tells whoever runs the game what to write. A mod reads the game's and its own, and writes only its own.

mod slots;
mod values;

use runewheel_world::DataKey;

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
    fn own_key(&self, name: &str) -> Result<DataKey, String> {
        self.charge_fuel(self.built_in_fuel(FUEL_PER_KEY));
        match name.len() {
            1..=LONGEST_NAME => {
                Ok(DataKey { owner: self.cartridge().owners.data[self.author()][0].clone(), name: name.into() })
            }
            len => Err(format!("a slot's name or a key takes 1 to {LONGEST_NAME} bytes, and this has {len}")),
        }
    }

    /// The keys that are the asking author's to delete.
    fn own_keys(&self, name: &str) -> Vec<DataKey> {
        self.cartridge().owners.data[self.author()]
            .iter()
            .map(|it| DataKey { owner: it.clone(), name: name.into() })
            .collect()
    }

    /// The keys that the asking author reads, in order: its own, and then the game's.
    fn seen_keys(&self, name: &str) -> impl Iterator<Item = DataKey> {
        self.seen_owners().map(move |owner| DataKey { owner: owner.clone(), name: name.into() })
    }

    fn seen_owners(&self) -> impl Iterator<Item = &String> {
        let (owners, author) = (&self.cartridge().owners.data, self.author());
        owners[author].iter().chain(owners[GAME].iter().filter(move |_| author != GAME))
    }

    /// The names of those of `keys` that the asking author reads, in sorted order.
    fn seen_names<'a>(&self, keys: impl Iterator<Item = &'a DataKey>) -> Vec<String> {
        let seen = keys.filter(|key| self.seen_owners().any(|owner| *owner == key.owner));
        let mut names = Vec::from_iter(seen.map(|key| key.name.clone()));
        names.sort_unstable();
        names.dedup();
        self.charge_fuel(self.built_in_fuel(16 * names.len()));
        names
    }
}

pub(super) fn register(registry: &mut Registry) {
    slots::register(registry);
    values::register(registry);
}
