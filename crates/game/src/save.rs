//! Saves: the whole state by names, so that it outlives the scripts, the compiler and the release that made it.
//!
//! `write` takes a game down in the types of `wire`, and `load` builds one from those. On the way, `declarations` and
//! `edits` tell what each saved name has become, and whatever cannot be kept is a [`Harm`](runewheel_vm::Harm).

mod actors;
mod advice;
mod declarations;
mod edits;
mod header;
mod load;
mod migrations;
mod objects;
mod tiles;
pub(crate) mod wire;
mod write;

use runewheel_vm::{Format, Image, Labels, Sections};

pub(crate) use self::advice::Adviser;
pub(crate) use self::declarations::Declarations;
pub(crate) use self::edits::Changes;
pub(crate) use self::load::audit;
pub(crate) use self::load::{Arrival, Refusal};
pub(crate) use self::migrations::{Migration, OldValues};
pub(crate) use self::tiles::{TileFinder, or_harm};
use self::wire::{Authors, Core, SavedChange, SavedLevel, SavedLimits, SavedTile, Summary};

pub(crate) const SAVE: Format = Format { magic: b"\x89RWSAV\r\n", version: 2, noun: "save" };

/// A game's state between two ticks. Each field is a section of its file.
#[derive(Default)]
pub struct Save {
    pub(crate) core: Core,
    pub(crate) summary: Summary,
    /// The changes that make the player's data from none.
    pub(crate) player: Vec<SavedChange>,
    pub(crate) authors: Authors,
    pub(crate) limits: SavedLimits,
    pub(crate) levels: Vec<SavedLevel>,
    /// For each actor with a map, the tiles that its changed cells hold.
    pub(crate) tiles: Vec<(u64, Vec<SavedTile>)>,
}

impl Save {
    /// The contents of a save file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { core, summary, player, authors, limits, levels, tiles } = self;
        let mut sections = Sections::default();
        sections.put("core", core);
        sections.put_unless_default("labels", &core.image.labels);
        sections.put_unless_default("summary", summary);
        sections.put_unless_default("player", player);
        sections.put_unless_default("authors", authors);
        sections.put_unless_default("limits", limits);
        sections.put_unless_default("levels", levels);
        sections.put_unless_default("tiles", tiles);
        SAVE.seal(&sections)
    }

    /// Reads a save file. What it says is only checked when it is loaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if crate::recording::REPLAY.is_meant(bytes) {
            return Err("this is a replay, and not a save".into());
        }
        let mut sections: Sections = match SAVE.unseal(bytes)? {
            // Format 1 is the core alone.
            (1, core) => return Ok(Self { core: SAVE.decode(core)?, ..Self::default() }),
            (_, sections) => SAVE.decode(sections)?,
        };
        let mut save = Self {
            core: sections.take(&SAVE, "core")?,
            summary: sections.take(&SAVE, "summary")?,
            player: sections.take(&SAVE, "player")?,
            authors: sections.take(&SAVE, "authors")?,
            limits: sections.take(&SAVE, "limits")?,
            levels: sections.take(&SAVE, "levels")?,
            tiles: sections.take(&SAVE, "tiles")?,
        };
        save.core.image.labels = sections.take(&SAVE, "labels")?;
        sections.finish(&SAVE).map(|()| save)
    }

    /// Whether `bytes` start as those of a save file do.
    pub fn is_meant(bytes: &[u8]) -> bool {
        SAVE.is_meant(bytes)
    }

    /// What a save file says of itself, without the game in it.
    pub(crate) fn summary_of(bytes: &[u8]) -> Result<Summary, String> {
        match SAVE.unseal(bytes)? {
            (1, _) => Ok(Summary::default()),
            (_, sections) => SAVE.decode::<Sections>(sections)?.take(&SAVE, "summary"),
        }
    }
}

/// A persistent value that is no number, bool or string, as it is stored.
pub(crate) fn encode_value(image: &Image) -> Vec<u8> {
    Format::encode(&(image, &image.labels))
}

pub(crate) fn decode_value(bytes: &[u8]) -> Option<Image> {
    let (mut image, labels): (Image, Labels) = SAVE.decode(bytes).ok()?;
    image.labels = labels;
    Some(image)
}
