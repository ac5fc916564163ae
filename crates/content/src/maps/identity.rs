//! Tiles as the state holds them, and how one is known again after its tileset has been edited.

use runewheel_draw::Atlas;
use runewheel_vm::CompactSort;
use xxhash_rust::xxh3::xxh3_64;

use super::{Map, NUMBER};

/// What stands for one of a map's tilesets in a save.
pub(super) struct Mark {
    /// The tileset's name, made unique in its map.
    name: String,
    number: u32,
}

impl Mark {
    pub(super) fn new(name: String) -> Self {
        Self { number: Map::mark_of(&name), name }
    }
}

/// All that identifies a tile. An edit seldom changes more than a part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TileIdentity {
    /// The name of the tile's tileset.
    pub tileset: String,
    /// The tile's number in its tileset.
    pub id: u32,
    /// The tile's class, or `""`.
    pub class: String,
    /// The tile's column and row, if it is cut from a sheet.
    pub cell: Option<[u32; 2]>,
    /// A hash of the tile's pixels.
    pub pixels: u64,
}

impl TileIdentity {
    /// A score of how likely `other` is to be this tile after an edit. At 0 it is another tile.
    pub fn likeness(&self, other: &Self) -> u32 {
        let is_same_set = self.tileset == other.tileset;
        let has_same_class = self.class == other.class;
        let has_same_pixels = self.pixels == other.pixels;
        let is_in_place = is_same_set && self.cell == other.cell && (self.cell.is_some() || self.id == other.id);
        // A tile that was repainted is still in its place. One that has another class there is another tile.
        let is_named = has_same_class && !self.class.is_empty();
        let is_repainted = is_in_place && (has_same_class || self.class.is_empty());
        let signs = [is_named, has_same_pixels, is_in_place, is_same_set, has_same_class, self.id == other.id];
        match is_named || is_repainted || (has_same_pixels && (has_same_class || is_in_place)) {
            true => signs.into_iter().fold(0, |score, sign| score << 1 | u32::from(sign)),
            false => 0,
        }
    }

    /// The tile as [`Map::to_saved`] has it, with no flips.
    pub fn to_saved(&self) -> u64 {
        u64::from(Map::mark_of(&self.tileset)) << 32 | u64::from(self.id)
    }
}

impl Map {
    /// The number that stands for the tileset of this name. It is never 0.
    pub fn mark_of(tileset: &str) -> u32 {
        xxh3_64(tileset.as_bytes()) as u32 >> 1 | 1
    }

    /// The names of the map's tilesets.
    pub fn tileset_names(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().map(|mark| &*mark.name)
    }

    /// Each class that tiles have, after the name of their tileset, in no particular order.
    pub fn classes(&self) -> impl Iterator<Item = (&str, &str)> {
        let tilesets = self.tileset_names().zip(&self.tilesets);
        let classes =
            tilesets.flat_map(|(name, (_, tileset))| tileset.classes.keys().map(move |class| (name, &**class)));
        classes.filter(|(_, class)| !class.is_empty())
    }

    /// A cell in a form that outlasts edits to other tilesets: its tileset's mark, then its flips and its number there.
    pub fn to_saved(&self, cell: u32) -> u64 {
        let own = self.tilesets.partition_point(|(first, _)| *first <= cell & NUMBER).checked_sub(1);
        own.map_or(0, |at| u64::from(self.marks[at].number) << 32 | u64::from(cell - self.tilesets[at].0))
    }

    /// The cell for which [`to_saved`](Self::to_saved) gave `saved`, unless its tile is gone.
    pub fn saved_cell(&self, saved: u64) -> Option<u32> {
        let own = self.marks.iter().position(|mark| mark.number == (saved >> 32) as u32);
        let cell = own.and_then(|at| self.tilesets[at].0.checked_add(saved as u32));
        if saved == 0 { Some(0) } else { cell.filter(|&it| self.tile(it).is_some() && self.to_saved(it) == saved) }
    }

    /// The identity of the tile that a saved cell holds.
    pub fn identity(&self, saved: u64, atlas: &Atlas) -> Option<TileIdentity> {
        let own = self.marks.iter().position(|mark| mark.number == (saved >> 32) as u32)?;
        let (id, tileset) = (saved as u32 & NUMBER, &self.tilesets[own].1);
        let tile = tileset.tiles.get(&id)?;
        Some(TileIdentity {
            tileset: self.marks[own].name.clone(),
            id,
            class: tile.class.clone(),
            cell: (tileset.columns > 0).then(|| [id % tileset.columns, id / tileset.columns]),
            pixels: xxh3_64(atlas.pixels_of(tile.image(0)).pixels().as_flattened()),
        })
    }

    /// The identity of every tile in the map's tilesets, in order.
    pub fn identities(&self, atlas: &Atlas) -> Vec<TileIdentity> {
        let of = |((_, tileset), mark): (&(_, std::rc::Rc<super::tilesets::Tileset>), &Mark)| {
            let mut ids = Vec::from_iter(tileset.tiles.keys().map(|&id| u64::from(mark.number) << 32 | u64::from(id)));
            ids.compact_sort();
            ids
        };
        self.tilesets.iter().zip(&self.marks).flat_map(of).filter_map(|saved| self.identity(saved, atlas)).collect()
    }
}
