//! A player's settings as scripts see them. They enter as input, so replays and matches hold.

use std::collections::BTreeMap;

use crate::Bus;

/// What a player has chosen, but for their language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The volume of all sound, in parts of [`FULL_VOLUME`](Self::FULL_VOLUME).
    pub volume: u16,
    /// The volume of each bus, which multiplies `volume`.
    pub bus_volumes: [u16; Bus::COUNT],
    /// Whether the game fills the display.
    pub is_fullscreen: bool,
    /// Whether the screen is only enlarged by whole numbers, if the player has chosen.
    pub is_scaling_whole: Option<bool>,
    /// Whether the player is using a touch screen. It is no choice, and is not stored.
    pub is_touch: bool,
    /// The keys that take the place of the game's, by their action's full name, as `game.toml` spells them.
    pub bindings: BTreeMap<String, Vec<String>>,
}

impl Settings {
    /// The volume that leaves a sound as it is.
    pub const FULL_VOLUME: u16 = 1000;

    /// The settings of a player who has chosen nothing.
    pub const DEFAULT: Self = Self {
        volume: Self::FULL_VOLUME,
        bus_volumes: [Self::FULL_VOLUME; _],
        is_fullscreen: false,
        is_scaling_whole: None,
        is_touch: false,
        bindings: BTreeMap::new(),
    };

    /// The volume that is nearest to a share from 0 to 1.
    pub fn volume_of(share: f64) -> u16 {
        (share.clamp(0.0, 1.0) * f64::from(Self::FULL_VOLUME)).round() as u16
    }

    /// A volume as a share from 0 to 1.
    pub fn share_of(volume: u16) -> f64 {
        f64::from(volume.min(Self::FULL_VOLUME)) / f64::from(Self::FULL_VOLUME)
    }

    /// Takes on what differs between two other settings, and keeps the rest.
    pub fn merge(&mut self, before: &Self, after: &Self) {
        fn follow<T: Copy + PartialEq>(own: &mut T, before: T, after: T) {
            *own = if before == after { *own } else { after };
        }
        let Self { volume, bus_volumes, is_fullscreen, is_scaling_whole, is_touch: _, bindings } = self;
        follow(volume, before.volume, after.volume);
        (0..Bus::COUNT).for_each(|bus| follow(&mut bus_volumes[bus], before.bus_volumes[bus], after.bus_volumes[bus]));
        follow(is_fullscreen, before.is_fullscreen, after.is_fullscreen);
        follow(is_scaling_whole, before.is_scaling_whole, after.is_scaling_whole);
        bindings.retain(|action, _| after.bindings.contains_key(action) || !before.bindings.contains_key(action));
        let changed = after.bindings.iter().filter(|&(action, keys)| before.bindings.get(action) != Some(keys));
        bindings.extend(changed.map(|(action, keys)| (action.clone(), keys.clone())));
    }

    /// What each bus's sound is multiplied by.
    pub fn gains(&self) -> [f64; Bus::COUNT] {
        self.bus_volumes.map(|it| Self::share_of(it) * Self::share_of(self.volume))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::DEFAULT
    }
}
