//! `settings.toml`, which a player writes beside the saves. It only changes what comes in and goes out, never a game.

use crate::tree::{Data, Entry, Read};
use crate::{Binding, Manifest, Reader};

/// A player's settings.
#[derive(Clone, Debug)]
pub struct Preferences {
    /// Actions by their full names, with the keys that take the place of the game's.
    input: Vec<(String, Vec<Binding>)>,
    /// The volume of all sound, from 0 to 1.
    pub volume: f64,
    /// The volume of the music, which multiplies `volume`.
    pub music_volume: f64,
    /// The volume of sound effects, which multiplies `volume`.
    pub effects_volume: f64,
    /// The volume of speech, which multiplies `volume`.
    pub voice_volume: f64,
    /// The fraction of a stick's or a trigger's travel that does nothing.
    pub dead_zone: f64,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            input: Vec::new(),
            volume: 1.0,
            music_volume: 1.0,
            effects_volume: 1.0,
            voice_volume: 1.0,
            dead_zone: 0.25,
        }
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
        match &*entry.key {
            "volume" => self.volume = share(&entry.value, 1.0)?,
            "music_volume" => self.music_volume = share(&entry.value, 1.0)?,
            "effects_volume" => self.effects_volume = share(&entry.value, 1.0)?,
            "voice_volume" => self.voice_volume = share(&entry.value, 1.0)?,
            "dead_zone" => self.dead_zone = share(&entry.value, 0.9)?,
            "input" => {
                for action in entry.value.table()? {
                    let found = manifest.find_action(&action.key).and_then(|at| manifest.input.get_index(at));
                    let found =
                        reader.keep(found.ok_or_else(|| action.unknown("there is no action", manifest.input.keys())));
                    let keys = Binding::read_all(&action.value, reader);
                    // A misspelt key must not leave an action with none.
                    let is_meant = !keys.is_empty() || action.value.list().is_ok_and(<[_]>::is_empty);
                    self.input.extend(found.filter(|_| is_meant).map(|(name, _)| (name.clone(), keys)));
                }
            }
            _ => {
                let keys = ["volume", "music_volume", "effects_volume", "voice_volume", "dead_zone", "input"];
                return Err(entry.unknown("settings.toml has no key", keys));
            }
        }
        Ok(())
    }

    /// The player's volume for each bus.
    pub fn volumes(&self) -> [f64; runewheel_world::Bus::COUNT] {
        [self.music_volume, self.effects_volume, self.voice_volume].map(|it| it * self.volume)
    }

    /// A game's manifest with the player's keys.
    pub fn rebind(&self, manifest: &Manifest) -> Manifest {
        let mut manifest = manifest.clone();
        for (action, keys) in &self.input {
            if let Some(it) = manifest.input.get_mut(action) {
                it.clone_from(keys);
            }
            // The player's choice of a key wins over another player's part of the keyboard.
            let parts = manifest.keyboard_parts.iter_mut().flat_map(|part| part.values_mut());
            parts.for_each(|own| own.retain(|it| keys.iter().all(|chosen| chosen.key != it.key)));
        }
        manifest
    }
}
