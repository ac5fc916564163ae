//! Saves: the whole state by names, so that it outlives the scripts, the compiler and the release that made it.
//!
//! `write` takes a game down in the types of `wire`, and `load` builds one from those. On the way, the cartridge's
//! `Changes` tell what each saved name has become, and whatever cannot be kept is a [`Harm`](runewheel_vm::Harm).

mod actors;
mod advice;
mod audio;
mod header;
mod load;
mod migrations;
mod objects;
mod players;
mod tiles;
mod write;

use std::collections::BTreeMap;

use runewheel_lang::Diagnostic;
use runewheel_vm::{FunctionId, Sections, Span};
use runewheel_world::ui::{Panel, Scroll, UiUser};

use crate::cartridge::Cartridge;
use crate::wire::{
    Authors, Core, REPLAY, SAVE, SavedAudio, SavedChange, SavedEvent, SavedLevel, SavedLimits, SavedPlayer, SavedTempo,
    SavedTile, Summary,
};

pub(crate) use self::advice::Adviser;

pub use self::load::Arrival;
pub(crate) use self::load::{Refusal, audit};
pub(crate) use self::tiles::{TileFinder, or_harm};

/// A game's state between two ticks. Each field is a section of its file.
#[derive(Default)]
pub struct Save {
    pub(crate) core: Core,
    /// What can be known of the save without loading it.
    pub summary: Summary,
    /// The changes that make the player's data from none.
    pub(crate) player: Vec<SavedChange>,
    /// The names of the actions, and the events that make the state of the input from none.
    pub(crate) input: (Vec<String>, Vec<SavedEvent>),
    pub(crate) authors: Authors,
    pub(crate) limits: SavedLimits,
    pub(crate) levels: Vec<SavedLevel>,
    /// For each actor with a map, the tiles that its changed cells hold.
    pub(crate) tiles: Vec<(u64, Vec<SavedTile>)>,
    pub(crate) camera_keeps_pace: [bool; 2],
    pub(crate) camera_rotation: f64,
    pub(crate) ambient: Option<[u8; 3]>,
    /// The name of the blend of each burst that does not have the normal one, by the burst's position.
    pub(crate) blends: BTreeMap<u32, String>,
    pub(crate) tempo: Option<SavedTempo>,
    pub(crate) audio: SavedAudio,
    pub(crate) players: Vec<SavedPlayer>,
    /// The number of the only player who hears each sound that not all do, by the sound's handle.
    pub(crate) audiences: BTreeMap<u64, u8>,
    pub(crate) ui: (Vec<Panel>, BTreeMap<u32, UiUser>, BTreeMap<u64, Scroll>),
}

impl Save {
    /// The contents of a save file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self {
            core,
            summary,
            player,
            input,
            authors,
            limits,
            levels,
            tiles,
            camera_keeps_pace,
            camera_rotation,
            ambient,
            blends,
            tempo,
            audio,
            players,
            audiences,
            ui,
        } = self;
        let mut sections = Sections::default();
        sections.put("core", core);
        sections.put_unless_default("labels", &core.saved_heap.labels);
        sections.put_unless_default("summary", summary);
        sections.put_unless_default("player", player);
        sections.put_unless_default("input", input);
        sections.put_unless_default("authors", authors);
        sections.put_unless_default("limits", limits);
        sections.put_unless_default("levels", levels);
        sections.put_unless_default("tiles", tiles);
        sections.put_unless_default("pace", camera_keeps_pace);
        sections.put_unless_default("rotation", camera_rotation);
        sections.put_unless_default("ambient", ambient);
        sections.put_unless_default("blends", blends);
        sections.put_unless_default("tempo", tempo);
        sections.put_unless_default("audio", audio);
        sections.put_unless_default("players", players);
        sections.put_unless_default("audiences", audiences);
        sections.put_unless_default("ui", ui);
        SAVE.encode_file(&sections)
    }

    /// Reads a save file. What it says is only checked when it is loaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if REPLAY.has_magic(bytes) {
            return Err("this is a replay, and not a save".into());
        }
        let mut sections: Sections = match SAVE.unwrap_file(bytes)? {
            // Format 1 is the core alone.
            (1, core) => return Ok(Self { core: SAVE.decode(core)?, ..Self::default() }),
            (_, sections) => SAVE.decode(sections)?,
        };
        let mut save = Self {
            core: sections.take(&SAVE, "core")?,
            summary: sections.take(&SAVE, "summary")?,
            player: sections.take(&SAVE, "player")?,
            input: sections.take(&SAVE, "input")?,
            authors: sections.take(&SAVE, "authors")?,
            limits: sections.take(&SAVE, "limits")?,
            levels: sections.take(&SAVE, "levels")?,
            tiles: sections.take(&SAVE, "tiles")?,
            camera_keeps_pace: sections.take(&SAVE, "pace")?,
            camera_rotation: sections.take(&SAVE, "rotation")?,
            ambient: sections.take(&SAVE, "ambient")?,
            blends: sections.take(&SAVE, "blends")?,
            tempo: sections.take(&SAVE, "tempo")?,
            audio: sections.take(&SAVE, "audio")?,
            players: sections.take(&SAVE, "players")?,
            audiences: sections.take(&SAVE, "audiences")?,
            ui: sections.take(&SAVE, "ui")?,
        };
        save.core.saved_heap.labels = sections.take(&SAVE, "labels")?;
        sections.finish(&SAVE).map(|()| save)
    }

    /// Whether `bytes` start as those of a save file do.
    pub fn has_magic(bytes: &[u8]) -> bool {
        SAVE.has_magic(bytes)
    }

    /// The name of each mod that the save was made with, in load order.
    pub fn mods(&self) -> Vec<&str> {
        self.core.mods.iter().map(|(name, _)| &**name).collect()
    }

    /// Whether the save was made by a game whose files say the same as a cartridge's.
    pub fn is_of(&self, cartridge: &Cartridge) -> bool {
        self.core.content_hashes.all == cartridge.content_hashes.all
    }

    /// What a save file says of itself, without the game in it.
    pub fn summary_of(bytes: &[u8]) -> Result<Summary, String> {
        match SAVE.unwrap_file(bytes)? {
            (1, _) => Ok(Summary::default()),
            (_, sections) => SAVE.decode::<Sections>(sections)?.take(&SAVE, "summary"),
        }
    }
}

impl Cartridge {
    /// The save that a test starts from, if it names one, with the place where it does.
    pub fn test_save(&self, test: FunctionId) -> Option<(Span, Result<Save, String>)> {
        let (span, bytes) = self.test_saves.get(&test)?;
        Some((*span, bytes.as_ref().map_err(String::clone).and_then(|bytes| Save::from_bytes(bytes))))
    }

    /// An error for each save that a test starts from and that cannot be read. The game can run despite those.
    pub fn unreadable_test_saves(&self) -> impl Iterator<Item = Diagnostic> {
        let saves = self.test_saves.keys().filter_map(|&test| self.test_save(test));
        saves.filter_map(|(span, save)| Some(Diagnostic::new(span, format!("cannot read this save: {}", save.err()?))))
    }
}
