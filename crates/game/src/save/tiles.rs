//! The cells that play has changed, after their map or its tilesets have been edited.

use std::cell::OnceCell;

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_content::Topic;
use runewheel_content::maps::{Map, NUMBER, TileIdentity};
use runewheel_vm::{Cause, Edits, Harm, Heap, Loss, Scalar, Successor, Value};
use runewheel_world::World;

use super::Save;
use crate::RunningGame;
use crate::cartridge::{Changes, Fate};
use crate::features::tilemap::{Tilemap, Tiles};
use crate::wire::SavedTile;

/// The bits of a saved cell that flip its tile.
const FLIPS: u64 = !NUMBER as u64;

/// For each level that has changed cells, the tiles that those hold.
pub(super) fn identify(game: &RunningGame) -> Vec<(u64, Vec<SavedTile>)> {
    let (cartridge, world) = (&game.cartridge, &game.host.world);
    let of_level = |row| {
        let slots = world.fields(row, cartridge.id::<Tilemap>())?;
        let tiles = Tiles::read(slots, &cartridge.assets, &game.machine.memory.heap, cartridge.program.types())?;
        let changed = IndexSet::<_>::from_iter(tiles.changed_tiles().map(|tile| tile & !FLIPS));
        let identities = changed.into_iter().filter_map(|tile| tiles.map.identity(tile, cartridge.atlas()));
        let save = |TileIdentity { tileset, id, class, cell, pixels }| SavedTile { tileset, id, class, cell, pixels };
        Some((world[row].id.to_slot(), Vec::from_iter(identities.map(save)))).filter(|(_, tiles)| !tiles.is_empty())
    };
    world.having(cartridge.id::<Tilemap>()).into_iter().filter_map(of_level).collect()
}

/// Finds a save's layers and tiles in a map as it is now.
pub(crate) struct TileFinder<'a> {
    changes: &'a Changes<'a>,
    map: &'a Map,
    all: OnceCell<Vec<TileIdentity>>,
}

impl<'a> TileFinder<'a> {
    pub(crate) fn new(changes: &'a Changes<'a>, map: &'a Map) -> Self {
        Self { changes, map, all: OnceCell::new() }
    }

    pub(crate) fn layer(&self, path: &str) -> Result<Successor, Loss> {
        self.changes.find(&Topic::Layers.kind().named(path), &|path| self.map.layers.iter().any(|it| it.path == path))
    }

    fn tileset(&self, name: &str) -> Result<Successor, Loss> {
        self.changes.find(&Topic::Tilesets.kind().named(name), &|name| self.map.tileset_names().any(|it| it == name))
    }

    fn class(&self, class: &str) -> Result<Successor, Loss> {
        self.changes.find(&Topic::Tiles.kind().named(class), &|class| self.map.tile_of_class(class).is_some())
    }

    /// A tile as [`Map::to_saved`] has it now.
    pub(crate) fn tile(&self, saved: &TileIdentity) -> Result<u64, Loss> {
        let atlas = self.changes.cartridge.atlas();
        if self.map.identity(saved.to_saved(), atlas).as_ref() == Some(saved) {
            return Ok(saved.to_saved());
        }
        let (tileset, class) = (self.tileset(&saved.tileset), self.class(&saved.class));
        let renamed = |found: &Result<Successor, _>, name: &String| found.as_ref().map_or(name, |it| &it.path).clone();
        let wanted =
            TileIdentity { tileset: renamed(&tileset, &saved.tileset), class: renamed(&class, &saved.class), ..*saved };
        let likeness = |tile: &&TileIdentity| wanted.likeness(tile);
        let all = self.all.get_or_init(|| self.map.identities(atlas));
        match (all.iter().rev().max_by_key(likeness).filter(|it| likeness(it) > 0), tileset, class) {
            (Some(tile), ..) => Ok(tile.to_saved()),
            (_, Err(Loss::Dropped), _) | (_, _, Err(Loss::Dropped)) => Err(Loss::Dropped),
            (_, Ok(Successor { is_replacement: true, .. }), _) => Err(Loss::Dropped),
            (_, _, Err(loss)) if !saved.class.is_empty() => Err(loss),
            (_, Err(loss), _) => Err(loss),
            _ => {
                let text = format!("the tile {} of the tileset `{}` is gone", saved.id, saved.tileset);
                Err(Cause { text, ..Cause::gone(Topic::Tilesets.kind().named(&saved.tileset)) }.into())
            }
        }
    }

    /// What [`Self::tile`] gives for a tile of format 1, known only by its number and a hash of its tileset's name.
    fn unidentified_tile(&self, saved: u64) -> Result<u64, Loss> {
        let mut declared = self.changes.cartridge.declarations.fates.iter();
        let declared = declared
            .find(|(it, _)| it.kind == Topic::Tilesets.kind() && u64::from(Map::mark_of(&it.path)) == saved >> 32);
        let lost = || Cause::new(None, runewheel_vm::Change::Gone, "a tile or its tileset is gone").into();
        let renamed = match declared.map(|(_, fate)| fate) {
            _ if self.map.saved_cell(saved).is_some() => saved,
            Some(Fate::Renamed(new) | Fate::Replaced(new)) => {
                u64::from(Map::mark_of(new)) << 32 | u64::from(saved as u32)
            }
            Some(Fate::Dropped) => return Err(Loss::Dropped),
            None => saved,
        };
        self.map.saved_cell(renamed).map(|_| renamed).ok_or_else(lost)
    }
}

/// What is found, or else nothing and perhaps a harm.
pub(crate) fn or_harm<T>(found: Result<T, Loss>, harms: &mut Vec<Harm>) -> Option<T> {
    if let Err(Loss::Misfit(cause)) = &found {
        let harm = Harm::new(cause, None, "changed cells of a level are lost");
        harms.extend((!harms.contains(&harm)).then_some(harm));
    }
    found.ok()
}

/// Gives the changed cells of a world that has just been loaded the layers and the tiles that they mean now.
pub(super) fn follow(
    save: &Save,
    changes: &Changes<'_>,
    heap: &mut Heap,
    world: &mut World,
) -> Result<Vec<Harm>, Loss> {
    let (cartridge, mut harms) = (changes.cartridge, Vec::new());
    let (program, types) = (&cartridge.program, cartridge.program.types());
    let record = &types.components[cartridge.id::<Tilemap>().index()];
    let identified = HashMap::<_, _>::from_iter(save.tiles.iter().map(|(actor, tiles)| (*actor, tiles)));
    let mut finders = HashMap::new();
    for row in world.having(cartridge.id::<Tilemap>()) {
        let slots = world.fields(row, cartridge.id::<Tilemap>()).unwrap_or_default().to_vec();
        let Some(map) = Tiles::map_in(&slots, &cartridge.assets) else { continue };
        let finder = &*finders.entry(std::ptr::from_ref(map)).or_insert_with(|| TileFinder::new(changes, map));
        let identities = identified.get(&world[row].id.to_slot()).into_iter().copied().flatten();
        let identities = identities.map(|SavedTile { tileset, id, class, cell, pixels }| TileIdentity {
            tileset: tileset.clone(),
            id: *id,
            class: class.clone(),
            cell: *cell,
            pixels: *pixels,
        });
        let mut tiles =
            HashMap::<_, _>::from_iter(identities.map(|it| (it.to_saved(), or_harm(finder.tile(&it), &mut harms))));
        for field in [Tilemap::SHOWN.index, Tilemap::CHANGES.index] {
            let (ty, at) = (record.fields[field].ty, types.slots(record, field));
            let Ok(Value::Map(before)) = heap.read(program, ty, &slots[at.clone()]) else { continue };
            let mut layers = before.clone();
            layers.retain_mut(|(path, value)| {
                let Value::String(path) = path else { return false };
                let Value::Map(cells) = value else { return finder.layer(path).map(|it| *path = it.path).is_ok() };
                cells.retain_mut(|(_, cell)| {
                    let &mut Value::Int(saved) = cell else { return false };
                    let (tile, flips) = (saved as u64 & !FLIPS, saved as u64 & FLIPS);
                    let now = tiles.entry(tile).or_insert_with(|| or_harm(finder.unidentified_tile(tile), &mut harms));
                    now.map(|tile| *cell = Value::Int((tile | flips) as i64)).is_some()
                });
                or_harm(finder.layer(path), &mut harms).map(|it| *path = it.path).is_some()
            });
            if layers != before {
                let mut value = Vec::new();
                heap.write(types, ty, &Value::Map(layers), &mut value)?;
                world
                    .fields_mut(row, cartridge.id::<Tilemap>())
                    .into_iter()
                    .for_each(|mut it| it.set(at.start, &value));
            }
        }
    }
    Ok(harms)
}
