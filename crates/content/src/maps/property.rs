//! Custom properties, as both editors give them to maps, layers, tiles and objects.

use glam::DVec2;
use indexmap::IndexMap;
use runewheel_vm::Color;
use serde_json::{Value as Json, json};

use super::color;
use crate::assets::name_of;

/// Custom properties, by name.
pub type Properties = IndexMap<String, Property>;

/// The value of a custom property.
#[derive(Clone, Debug)]
pub enum Property {
    /// A bool, a number or a text. It is null if it has not been set.
    Plain(Json),
    /// A file, by its path from the top of the game. The path is empty if no file is chosen.
    File(String),
    /// An object, by its id, with the name of its map if the editor says. The id 0 is none.
    Object(u32, Option<String>),
    /// A cell, and its middle in the map.
    Point([i64; 2], DVec2),
    /// An enum that is stored as a number, and the names which that stands for.
    Enum(i64, Vec<String>),
    /// A list.
    List(Vec<Property>),
    /// The members of a class.
    Class(Properties),
}

/// A name without its capitals, spaces and underscores, which editors put in by rules of their own.
pub(crate) fn loose(name: &str) -> String {
    letters(name).collect()
}

/// The characters of a [`loose`] name.
pub(super) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().take(256).filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
}

impl Property {
    /// The property as JSON. A file is its name as an asset.
    pub(crate) fn to_json(&self) -> Json {
        match self {
            Self::Plain(json) => json.clone(),
            Self::File(path) => name_of(path).into(),
            Self::Object(id, _) => json!(id),
            Self::Point(cell, _) => json!(cell),
            Self::Enum(number, _) => json!(number),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Class(members) => members.iter().map(|(name, it)| (name, it.to_json())).collect(),
        }
    }

    /// The property as scripts read it, unless it has not been set. A colour is written as `color` reads it.
    pub fn to_text(&self) -> Option<String> {
        match self.to_json() {
            Json::Null => None,
            Json::String(text) if text.len() == "#aarrggbb".len() => {
                Some(color(&text).map_or(text, |it| Color(it).to_string()))
            }
            Json::String(text) => Some(text),
            other => Some(other.to_string()),
        }
    }

    /// The property's text or, of an enum, its name.
    pub(super) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Plain(json) => json.as_str(),
            Self::Enum(_, names) => names.first().map(String::as_str),
            _ => None,
        }
    }

    /// The property as a bool or a number, whether it is one or is the text of one.
    pub(super) fn parse<T: std::str::FromStr>(&self) -> Option<T> {
        self.to_text()?.parse().ok()
    }

    /// Whether the property is the empty text that an editor has in a field where nothing has been put.
    pub(crate) fn is_blank(&self) -> bool {
        matches!(self, Self::File(path) if path.is_empty()) || self.as_str() == Some("")
    }

    /// About how many bytes the property takes as text.
    pub(super) fn weight(&self) -> usize {
        8 + match self {
            Self::Plain(json) => json.as_str().map_or(0, str::len),
            Self::File(text) | Self::Object(_, Some(text)) => text.len(),
            Self::Enum(_, names) => names.iter().map(|it| 8 + it.len()).sum(),
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Class(members) => weight(members),
            _ => 0,
        }
    }

    /// Whether the property is a point, or holds one.
    pub(crate) fn has_point(&self) -> bool {
        matches!(self, Self::Point(..)) || matches!(self, Self::List(items) if items.iter().any(Self::has_point))
    }
}

/// About how many bytes some properties take as text.
pub(super) fn weight(properties: &Properties) -> usize {
    properties.iter().map(|(name, it)| name.len() + it.weight()).sum()
}

/// Lays properties over others. Where both have a class, it keeps the members that the upper one does not set.
pub(super) fn overlay(under: &mut Properties, over: Properties) {
    for (name, value) in over {
        match (under.get_mut(&name), value) {
            (Some(Property::Class(under)), Property::Class(over)) => overlay(under, over),
            (_, value) => _ = under.insert(name, value),
        }
    }
}
