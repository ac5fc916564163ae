//! What a manifest says of the game's past: its `version`, and the tables `[was]` and `[gone]`.

use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{Kind, Span};
use runewheel_world::builtin::{FontId, ImageId, MapId, SoundId};
use runewheel_world::{ActionId, BreedId, GroupId};

use crate::Reader;
use crate::tree::{self, Data, Entry, Read};

/// A table under `[was]` or `[gone]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is what the manual calls it")]
pub enum Topic {
    Breeds,
    Components,
    Variants,
    Fields,
    Variables,
    Functions,
    Groups,
    Actions,
    Images,
    Sounds,
    Maps,
    Fonts,
    Layers,
    Tilesets,
    Tiles,
    Rows,
    Mods,
    Values,
}

impl Topic {
    /// Every topic.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The topic's key in the manifest.
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// The kind of thing that the topic lists.
    pub fn kind(self) -> Kind {
        let name = match self {
            Self::Components => return Kind::Component,
            Self::Variants => return Kind::Variant,
            Self::Fields => return Kind::Field,
            Self::Variables => return Kind::Variable,
            Self::Functions => return Kind::Function,
            Self::Breeds => BreedId::KIND,
            Self::Groups => GroupId::KIND,
            Self::Actions => ActionId::KIND,
            Self::Images => ImageId::KIND,
            Self::Sounds => SoundId::KIND,
            Self::Maps => MapId::KIND,
            Self::Fonts => FontId::KIND,
            Self::Layers => "Layer",
            Self::Tilesets => "Tileset",
            Self::Tiles => "Tile",
            Self::Rows => "Row",
            Self::Mods => "Mod",
            Self::Values => "Persistent value",
        };
        Kind::Name(name.into())
    }

    /// The topic that lists a kind of thing.
    pub fn of(kind: &Kind) -> Option<Self> {
        Self::ALL.iter().copied().find(|topic| topic.kind() == *kind)
    }

    /// Whether the topic's things are renamed under `[was]`. Others say `was` in a declaration, or keep their keys.
    pub fn is_renamed_in_manifest(self) -> bool {
        matches!(self.kind(), Kind::Name(_)) && !matches!(self, Self::Breeds | Self::Values)
    }

    /// Whether another thing can take the place of one that is gone.
    pub fn has_replacements(self) -> bool {
        !matches!(self, Self::Fields | Self::Variables | Self::Mods | Self::Values)
    }
}

/// One entry under `[was]` or `[gone]`.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The table that the entry is in.
    pub topic: Topic,
    /// What a save calls the thing, and where that is written.
    pub old: (String, Span),
    /// The name of what stands for the thing now, if anything does.
    pub new: Option<(String, Span)>,
    /// Whether the entry is under `[gone]`.
    pub is_gone: bool,
}

impl Declaration {
    /// Reads the value of `was` or of `gone`.
    pub(crate) fn read_all(entry: &Entry, reader: &mut Reader<'_>, all: &mut Vec<Self>) -> Read<()> {
        let is_gone = entry.key == "gone";
        let topics = Topic::ALL.iter().copied().filter(|it| is_gone || it.is_renamed_in_manifest());
        for table in entry.value.table()? {
            let topic = topics.clone().find(|it| it.key() == table.key).ok_or_else(|| {
                let error = table.unknown(&format!("`[{}]` has no table", entry.key), topics.clone().map(Topic::key));
                match Topic::ALL.iter().any(|it| it.key() == table.key && *it != Topic::Values) {
                    true => error.help("write `was` where the new name is declared").into(),
                    false => error,
                }
            });
            let read = topic.and_then(|topic| Self::read(topic, is_gone, "", &table.value, all));
            reader.keep(read);
        }
        Ok(())
    }

    /// Reads one topic's table. A key's parts may be quoted together or not, so `Bag.gold` and `door.png` just work.
    fn read(topic: Topic, is_gone: bool, prefix: &str, table: &Data, all: &mut Vec<Self>) -> Read<()> {
        for Entry { key, span, value } in table.table()? {
            let key = (format!("{prefix}{}", composed(key)), *span);
            match &value.kind {
                tree::Kind::Table(_) => Self::read(topic, is_gone, &format!("{}.", key.0), value, all)?,
                _ if !is_gone => {
                    let rename = |old| Self { topic, old, new: Some(key.clone()), is_gone };
                    all.extend(value.names()?.into_iter().map(rename));
                }
                tree::Kind::Bool(false) => all.push(Self { topic, old: key, new: None, is_gone }),
                tree::Kind::String(new) if topic.has_replacements() => {
                    all.push(Self { topic, old: key, new: Some((composed(new).into(), value.span)), is_gone });
                }
                _ if topic.has_replacements() => return Err(value.mismatch("`false`, or what takes its place")),
                _ => return Err(value.mismatch("`false`")),
            }
        }
        Ok(())
    }
}

/// The numbers that a version starts with, less any zeros at their end. Versions are in the order of these.
pub fn version_order(version: &str) -> Vec<u64> {
    let numbers = version.trim_start_matches('v').split(|it: char| it != '.' && !it.is_ascii_digit()).next();
    let mut numbers = Vec::from_iter(numbers.unwrap_or_default().split('.').map_while(|it| it.parse().ok()));
    while numbers.pop_if(|last| *last == 0).is_some() {}
    numbers
}

/// Whether some text is numbers with points between them, and nothing else.
pub fn is_version(text: &str) -> bool {
    text.len() <= 64 && text.split('.').all(|it| it.bytes().all(|it| it.is_ascii_digit()) && it.parse::<u64>().is_ok())
}

/// Reads a game's `version`.
pub(crate) fn read_version(data: &Data) -> Read<String> {
    match &data.kind {
        tree::Kind::Int(number @ 0..) => Ok(number.to_string()),
        tree::Kind::String(text) if is_version(text) => Ok(text.clone()),
        _ => {
            let help = "write a whole number, such as `3`, or numbers with points in quotes, such as `\"1.10.2\"`";
            Err(Diagnostic::new(data.span, "this is not a version").help(help).into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::version_order;

    #[test]
    fn versions_are_ordered_by_their_numbers() {
        assert!(["", "0.9", "1", "1.2", "1.10-beta", "v2"].map(version_order).is_sorted_by(|a, b| a < b));
        assert_eq!(version_order("1.0.0"), version_order("1"));
    }
}
