//! The cells that play has changed, after their map or its tilesets have been edited.

use std::cell::OnceCell;

use glam::{DVec2, I64Vec2};
use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_content::Topic;
use runewheel_content::maps::{Map, NUMBER, TileIdentity};
use runewheel_vm::{Cause, Edits, Fault, Harm, Heap, Loss, Scalar, Successor, Value};
use runewheel_world::{Row, World};

use super::Save;
use crate::RunningGame;
use crate::cartridge::{Changes, Fate};
use crate::features::tilemap::{Tilemap, Tiles};
use crate::sim::{Cx, GameHost};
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
        let paths = || self.map.layers.iter().map(|it| &it.path);
        let respelt = || {
            paths()
                .find(|it| self.map.is_named(it, path))
                .map(|it| Successor { path: it.clone(), is_replacement: false })
        };
        let found = self.changes.find(&Topic::Layers.kind().named(path), &|path| paths().any(|it| it == path));
        found.or_else(|loss| respelt().ok_or(loss))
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

/// Moves a level's origin, and leaves all that it owns and its changed cells where they are in the world.
pub(super) fn move_origin(cx: &mut Cx<'_>, level: Row, step: DVec2) -> Result<(), Fault> {
    let (program, heap, GameHost { world, cartridge, .. }) = (cx.program, &mut cx.machine.memory.heap, &mut *cx.host);
    let (types, tilemap, pos) = (program.types(), cartridge.id::<Tilemap>(), world.at(level).pos());
    world.set_pos(level, pos + step);
    // What is attached anew does not follow the step.
    for (child, _) in Vec::from_iter(world.attachments().filter(|&(_, owner)| owner == level)) {
        world.attach(child, level).map_err(Fault::new)?;
    }
    let slots = world.fields(level, tilemap).unwrap_or_default().to_vec();
    let Some(map) = Some(&slots).filter(|it| !it.is_empty()).and_then(|it| Tiles::map_in(it, &cartridge.assets)) else {
        return Ok(());
    };
    let on_screen = cartridge.manifest.projection().project(step.extend(0.0));
    let shift = map.grid.cell_at(map.grid.center(I64Vec2::ZERO) - on_screen).to_array();
    let record = &types.components[tilemap.index()];
    let (ty, at) = (record.fields[Tilemap::CHANGES.index].ty, types.slots(record, Tilemap::CHANGES.index));
    let Value::Map(mut layers) = heap.read(program, ty, &slots[at.clone()])? else { return Ok(()) };
    for (_, cells) in &mut layers {
        let Value::Map(cells) = cells else { continue };
        for (cell, _) in cells {
            if let Value::Parts(parts) = cell
                && let [Value::Int(column), Value::Int(row)] = &mut parts[..]
            {
                (*column, *row) = (column.saturating_add(shift[0]), row.saturating_add(shift[1]));
            }
        }
    }
    let mut changes = Vec::new();
    heap.write(types, ty, &Value::Map(layers), &mut changes)?;
    if let Some(mut fields) = world.fields_mut(level, tilemap) {
        fields.set(at.start, &changes);
        fields.set_field(Tilemap::ORIGIN, Tilemap::ORIGIN.get(&slots) + step);
    }
    Ok(())
}
