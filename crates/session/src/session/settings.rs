//! Keeps the settings of this machine and those of its players in the game the same.
//!
//! The machine's reach the game as input, also after a load or a rewind. What a script chooses becomes the machine's.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use runewheel_content::Preferences;
use runewheel_game::Cartridge;
use runewheel_world::{Input, InputEvent, InputState, PlayerId, Presence, Settings};

use super::Session;

/// The settings of the machine that a session runs on.
#[derive(Default)]
pub(crate) struct MachineSettings {
    /// The settings as they are now.
    now: Preferences,
    /// The settings as the file has them, if a person is at the machine. Without one, only a language is ever given.
    stored: Option<Preferences>,
    /// The game's language that players read, if this machine has a wish.
    language: Option<String>,
    /// The other players whom input has given a language of their own.
    given: BTreeSet<PlayerId>,
    /// In a match, what scripts have chosen since that was last taken.
    pub(crate) chosen: Input,
    /// How often the settings have changed.
    pub(crate) edition: u64,
}

impl MachineSettings {
    /// `wishes` are the languages that the machine asks for, from the strongest.
    pub(super) fn new(preferences: Option<Preferences>, wishes: &[String], cartridge: &Cartridge) -> Self {
        let language = cartridge.assets.texts.nearest(wishes).map(String::from);
        Self { now: preferences.clone().unwrap_or_default(), stored: preferences, language, ..Self::default() }
    }

    /// The events that bring a player's input into line with the machine.
    pub(crate) fn news(&self, player: &InputState, cartridge: &Cartridge) -> impl Iterator<Item = InputEvent> + use<> {
        let language = self.language.as_ref().filter(|&it| *it != player.language).cloned();
        let is_stale = self.stored.is_some() && self.now.settings != player.settings && cartridge.reads_settings();
        language
            .map(InputEvent::Language)
            .into_iter()
            .chain(is_stale.then(|| InputEvent::Settings(self.now.settings.clone().into())))
    }
}

impl Session {
    /// The settings of the player at this machine.
    pub fn preferences(&self) -> &Preferences {
        &self.settings.now
    }

    /// Changes the settings from outside the game, as F11 does. They are then stored.
    pub fn change_preferences(&mut self, change: impl FnOnce(&mut Preferences)) {
        let before = self.settings.now.clone();
        change(&mut self.settings.now);
        if self.settings.now != before {
            self.settings.edition += 1;
            self.values_due.get_or_insert(self.cartridge.manifest.tick_rate / 2);
        }
    }

    /// Adds the machine's settings to a tick's input, for each person who has others. Input that gives a language itself
    /// makes that the machine's for this run.
    pub(super) fn tell_settings(&mut self, input: &mut Input) {
        let given =
            input.iter().rev().find_map(|it| if let InputEvent::Language(tag) = it { Some(tag.clone()) } else { None });
        self.settings.language = given.or(self.settings.language.take());
        let others = input.iter().map(InputEvent::split).filter(|it| it.0 != PlayerId::FIRST);
        self.settings.given.extend(others.filter(|it| matches!(it.1, InputEvent::Language(_))).map(|it| it.0));
        let players = &self.game.world().players;
        let joining =
            input.iter().map(InputEvent::split).filter(|it| matches!(it.1, InputEvent::Join(_))).map(|it| it.0);
        let people = players.iter().filter(|(_, it)| it.presence != Presence::Absent && !it.is_bot).map(|it| it.0);
        let news = people
            .chain(joining)
            .flat_map(|id| self.settings.news(&players[id].input, &self.cartridge).map(move |it| (id, it)))
            .filter(|(id, it)| !matches!(it, InputEvent::Language(_)) || !self.settings.given.contains(id))
            .map(|(id, it)| it.of(id));
        input.splice(..0, Vec::from_iter(news));
    }

    /// Takes on what scripts have chosen for the players at this machine.
    pub(super) fn note_settings(
        &mut self,
        mut languages: BTreeMap<PlayerId, String>,
        mut settings: BTreeMap<PlayerId, [Settings; 2]>,
    ) {
        if self.is_in_match() {
            let own = self.own_player();
            languages.retain(|&it, _| Some(it) == own);
            settings.retain(|&it, _| Some(it) == own);
            let settings = settings.values().map(|[_, after]| InputEvent::Settings(after.clone().into()));
            self.settings.chosen.extend(languages.values().cloned().map(InputEvent::Language).chain(settings));
        }
        for tag in languages.into_values() {
            self.settings.language = Some(tag.clone());
            self.change_preferences(|it| it.language = Some(tag));
        }
        // A match may not have heard of this machine's settings yet, so only the changes count.
        for [before, after] in settings.into_values() {
            self.change_preferences(|it| it.settings.merge(&before, &after));
        }
    }

    /// Queues what has changed of the settings to be written.
    pub(super) fn write_settings(&mut self) {
        let MachineSettings { now, stored: Some(stored), .. } = &mut self.settings else { return };
        stored.settings.is_touch = now.settings.is_touch;
        if stored != now {
            let (now, before, cartridge) =
                (now.clone(), std::mem::replace(stored, now.clone()), Rc::clone(&self.cartridge));
            self.storage.edit_settings(Box::new(move |text| now.rewrite(&before, text, &cartridge.manifest)));
        }
    }
}
