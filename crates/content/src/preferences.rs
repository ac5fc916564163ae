//! `settings.toml`, which lies beside the saves. A player can write it, and a game's options change it.

use runewheel_world::Settings;
use toml_edit::{Array, DocumentMut, Item, Value};

use crate::manifest::SCALINGS;
use crate::tree::{Data, Entry, Read};
use crate::{Binding, Manifest, Reader};

/// The key of each bus's volume.
const BUS_KEYS: [&str; runewheel_world::Bus::COUNT] = ["music_volume", "effects_volume", "voice_volume"];

/// The settings of the player at one machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Preferences {
    /// The settings that scripts can read and change.
    pub settings: Settings,
    /// The tag of the language that the player has chosen, if any.
    pub language: Option<String>,
    /// The fraction of a stick's or a trigger's travel that does nothing.
    pub dead_zone: f64,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { settings: Settings::default(), language: None, dead_zone: 0.25 }
    }
}

impl Preferences {
    /// The name of the settings file in the player's data folder.
    pub const PATH: &str = "settings.toml";

    /// Reads the settings file. A key with an error keeps its default.
    pub fn read(reader: &mut Reader<'_>, manifest: &Manifest) -> Self {
        let mut this = Self::default();
        for entry in reader.toml(Self::PATH).unwrap_or_default() {
            let read = this.set(&entry, manifest, reader);
            reader.keep(read);
        }
        this
    }

    fn set(&mut self, entry: &Entry, manifest: &Manifest, reader: &mut Reader<'_>) -> Read<()> {
        let share = |data: &Data, most: f64| {
            data.float()
                .ok()
                .filter(|it| (0.0..=most).contains(it))
                .ok_or_else(|| data.mismatch(&format!("a number from 0 to {most}")))
        };
        let (settings, value) = (&mut self.settings, &entry.value);
        match &*entry.key {
            "volume" => settings.volume = Settings::volume_of(share(value, 1.0)?),
            key if let Some(bus) = BUS_KEYS.iter().position(|&it| it == key) => {
                settings.bus_volumes[bus] = Settings::volume_of(share(value, 1.0)?)
            }
            "dead_zone" => self.dead_zone = share(value, 0.9)?,
            "language" => self.language = Some(value.string()?.into()),
            "fullscreen" => settings.is_fullscreen = value.bool()?,
            "scaling" => settings.is_scaling_whole = Some(value.choice("scaling", &SCALINGS)? == 1),
            "input" => {
                for action in value.table()? {
                    let found = manifest.find_action(&action.key).and_then(|at| manifest.input.get_index(at));
                    let found =
                        reader.keep(found.ok_or_else(|| action.unknown("there is no action", manifest.input.keys())));
                    let keys = Vec::from_iter(Binding::read_all(&action.value, reader).iter().map(Binding::to_string));
                    // A misspelt key must not leave an action with none.
                    let is_meant = !keys.is_empty() || action.value.list().is_ok_and(<[_]>::is_empty);
                    settings.bindings.extend(found.filter(|_| is_meant).map(|(name, _)| (name.clone(), keys)));
                }
            }
            _ => {
                let keys = ["volume", "dead_zone", "language", "fullscreen", "scaling", "input"];
                return Err(entry.unknown("settings.toml has no key", [&keys[..], &BUS_KEYS].concat()));
            }
        }
        Ok(())
    }

    /// The keys outside `[input]`, each with its value unless the player has chosen none.
    fn values(&self) -> impl Iterator<Item = (&'static str, Option<Value>)> {
        let Settings { volume, bus_volumes, is_fullscreen, is_scaling_whole, is_touch: _, bindings: _ } = self.settings;
        let volumes = ["volume"].into_iter().chain(BUS_KEYS).zip([volume].into_iter().chain(bus_volumes));
        volumes.map(|(key, it)| (key, Some(Settings::share_of(it).into()))).chain([
            ("language", self.language.as_deref().map(Value::from)),
            ("fullscreen", Some(is_fullscreen.into())),
            ("scaling", is_scaling_whole.map(|it| SCALINGS[usize::from(it)].into())),
        ])
    }

    /// A settings file's text with all that has changed since `before`. The rest, comments included, stays as it is.
    pub fn rewrite(&self, before: &Self, text: &str, manifest: &Manifest) -> Result<String, String> {
        let mut file: DocumentMut = text.parse().map_err(|_| format!("{} is not valid TOML", Self::PATH))?;
        let put = |item: &mut Item, mut value: Value| {
            item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
            *item = value.into();
        };
        let shown = |value: &Option<Value>| value.as_ref().map(Value::to_string);
        for ((key, value), _) in self.values().zip(before.values()).filter(|(new, old)| shown(&new.1) != shown(&old.1))
        {
            value.into_iter().for_each(|value| put(&mut file[key], value));
        }
        let [new, old] = [self, before].map(|it| &it.settings.bindings);
        for action in new.keys().chain(old.keys()).filter(|&it| new.get(it) != old.get(it)) {
            let input = file.entry("input").or_insert_with(toml_edit::table).as_table_like_mut();
            let input = input.ok_or_else(|| format!("`input` in {} is no table", Self::PATH))?;
            // The file may know the action by a name that it used to have.
            let is_its = |key: &&str| {
                manifest.find_action(key).is_some_and(|at| Some(at) == manifest.input.get_index_of(action))
            };
            let key = input.iter().map(|it| it.0).filter(is_its).last().unwrap_or(action).to_owned();
            match new.get(action) {
                Some(keys) => put(input.entry(&key).or_insert(Item::None), Array::from_iter(keys).into()),
                None => _ = input.remove(&key),
            }
        }
        Ok(file.to_string())
    }
}

impl Manifest {
    /// The manifest with a player's keys.
    pub fn rebound(&self, settings: &Settings) -> Self {
        let mut manifest = self.clone();
        for (action, keys) in &settings.bindings {
            let keys = Vec::from_iter(keys.iter().filter_map(|it| it.parse::<Binding>().ok()));
            // The player's choice of a key wins over another player's part of the keyboard.
            let parts = manifest.keyboard_parts.iter_mut().flat_map(|part| part.values_mut());
            parts.for_each(|own| own.retain(|it| keys.iter().all(|chosen| chosen.key != it.key)));
            if let Some(it) = manifest.input.get_mut(action) {
                *it = keys;
            }
        }
        manifest
    }
}
