//! The natives of a game. With the standard library, they are all that a script can reach.

mod actors;
mod chance;
mod components;
mod input;
mod migrations;
mod run;
mod slots;
mod values;

use runewheel_vm::{Call, Fault, Natives, Shape, TypeId};
use runewheel_world::DataKey;

pub(crate) use self::components::give_component;
use crate::budget::GAME;
use crate::handlers::Cx;
use crate::stage::Stage;

const UNIT: Shape = Shape::Basic(TypeId::UNIT);
const VEC2: Shape = Shape::Basic(TypeId::VEC2);
const STRING: Shape = Shape::Basic(TypeId::STRING);

/// The most bytes in a slot's name or a value's key.
const LONGEST_NAME: usize = 64;

pub(crate) fn natives() -> Natives<Stage> {
    let mut natives = Natives::default();
    run::add_to(&mut natives);
    input::add_to(&mut natives);
    actors::add_to(&mut natives);
    components::add_to(&mut natives);
    chance::add_to(&mut natives);
    slots::add_to(&mut natives);
    values::add_to(&mut natives);
    migrations::add_to(&mut natives);
    crate::rust::kit::add_to(&mut natives);
    natives
}

/// The budget of the game or the mod in whose script a call is written. It decides whose slots and values are meant.
fn author(cx: &Cx<'_>, call: Call<'_>) -> usize {
    let cartridge = &cx.host.cartridge;
    cartridge.manifest.position(cartridge.sources.namespace(call.span(cx.program).file))
}

/// A call's first argument, which is a slot's name or a key. One that is too long for either is cut to still too long.
fn name_in(cx: &Cx<'_>, call: Call<'_>) -> String {
    let name = cx.machine.memory.heap.string(cx.slot(call, 0));
    name[..name.ceil_char_boundary(1000)].into()
}

/// Gives a list of strings.
fn give_names(cx: &mut Cx<'_>, call: Call<'_>, names: Vec<String>) -> Result<(), Fault> {
    cx.machine.fuel.burn(16 * names.len())?;
    let heap = &mut cx.machine.memory.heap;
    let strings = names.iter().map(|name| heap.new_string(name)).collect::<Result<Vec<_>, _>>()?;
    let list = heap.new_object(call.import.result, &strings)?;
    cx.give(call, &[list])
}

impl Stage {
    /// The key under which an author writes a slot or a value.
    fn own_key(&self, author: usize, name: &str) -> Result<DataKey, String> {
        match name.len() {
            1..=LONGEST_NAME => Ok(DataKey { owner: self.cartridge.owners.data[author][0].clone(), name: name.into() }),
            len => Err(format!("a slot's name or a key takes 1 to {LONGEST_NAME} bytes, and this has {len}")),
        }
    }

    /// The keys that are an author's to delete.
    fn own_keys(&self, author: usize, name: &str) -> Vec<DataKey> {
        self.cartridge.owners.data[author].iter().map(|it| DataKey { owner: it.clone(), name: name.into() }).collect()
    }

    /// The keys that an author reads, in order: its own, and then the game's.
    pub(crate) fn seen_keys(&self, author: usize, name: &str) -> impl Iterator<Item = DataKey> {
        self.seen_owners(author).map(move |owner| DataKey { owner: owner.clone(), name: name.into() })
    }

    fn seen_owners(&self, author: usize) -> impl Iterator<Item = &String> {
        let owners = &self.cartridge.owners.data;
        owners[author].iter().chain(owners[GAME].iter().filter(move |_| author != GAME))
    }

    /// The names of those of `keys` that an author reads, in sorted order.
    fn seen_names<'a>(&self, author: usize, keys: impl Iterator<Item = &'a DataKey>) -> Vec<String> {
        let seen = keys.filter(|key| self.seen_owners(author).any(|owner| *owner == key.owner));
        std::collections::BTreeSet::from_iter(seen.map(|key| &key.name)).into_iter().cloned().collect()
    }
}
