//! One build as the lock file has it. The names of these fields are the format, which `docs/formats.md` describes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

type ByName<T> = BTreeMap<String, T>;
type Names = BTreeSet<String>;

/// All that the saves and the persistent values of one build can hold. Types are in the lock's notation.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Build {
    pub(super) id: String,
    pub(super) version: String,
    /// The version of each mod.
    pub(super) mods: ByName<String>,
    /// The mod that declares a breed.
    pub(super) breed_mods: ByName<String>,
    /// The components of each breed that can have actors.
    pub(super) breeds: ByName<Vec<String>>,
    pub(super) components: ByName<Component>,
    /// The type of each variable.
    pub(super) variables: ByName<String>,
    /// The fields of each struct, as in `price: int`.
    pub(super) structs: ByName<Vec<String>>,
    /// The keys of the rows of tables, by their struct.
    pub(super) rows: ByName<Names>,
    /// The variants of each enum, as in `Healing(amount: int)`.
    pub(super) enums: ByName<Vec<String>>,
    /// The breeds, images and the like that a value can be, by their type.
    pub(super) names: ByName<Names>,
    /// The type of each function that a value can be.
    pub(super) functions: ByName<String>,
    /// What each closure among those has captured, as in `self: Menu, slot: int`.
    pub(super) captures: ByName<String>,
    /// The text of each closure in a function, a global or a default, by its number. An empty one is a lambda of a list's method.
    pub(super) closures: ByName<Vec<String>>,
    /// The functions in which a script can be waiting.
    pub(super) waits: ByName<Waits>,
    pub(super) game: Unowned,
    /// The maps whose cells scripts can change.
    pub(super) maps: ByName<Map>,
    pub(super) tilesets: ByName<Tileset>,
    /// The types that are remembered, by key. [`ANY_KEY`] stands for the keys that scripts work out.
    pub(super) values: ByName<Names>,
    /// The new path of each name that the build declares to be old, as in `"field Hero.stamina" = "Hero.energy"`.
    pub(super) renamed: ByName<String>,
}

pub(super) const ANY_KEY: &str = "*";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Component {
    /// Whether the component is the engine's.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) engine: bool,
    /// The mod that declares the component.
    #[serde(rename = "mod", skip_serializing_if = "is_default")]
    pub(super) author: Option<String>,
    /// The fields that can be an actor's own. The others always follow its breed.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) fields: Vec<String>,
    /// The handlers and the forked functions that can be waiting in the component.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) runs: Names,
    /// The siblings that the component needs, if it can be added to an actor.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) added_beside: Option<Names>,
    /// Whether the component can be removed from an actor.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) removed: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Waits {
    /// How many of the locals at each site are parameters.
    pub(super) parameters: u32,
    /// The statements of the function's wait map.
    pub(super) statements: Vec<String>,
    pub(super) sites: Vec<Site>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Site {
    /// The site's position among the statements.
    pub(super) statement: u32,
    /// The site's locals, as in `self: Story, count: int`.
    pub(super) locals: String,
    /// The functions that the site can be calling, unless it is a `wait`.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) calls: Option<Names>,
}

/// What belongs to no actor.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Unowned {
    /// The forked functions that can be waiting in no component.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) runs: Names,
    /// The sounds that can be playing as music.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) music: Names,
    /// The groups that can be paused.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) paused: Names,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Map {
    pub(super) layers: Names,
    /// Keys of the build's `tilesets`.
    pub(super) tilesets: Names,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tileset {
    pub(super) name: String,
    /// A line per tile: its number, its column and row in the sheet or else `-`, a hash of its pixels, and any class.
    pub(super) tiles: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
