//! Tilemaps: loading a map as a level, and reading and changing its tiles. Only the changes to its file are state.

pub(crate) mod levels;
mod objects;
mod render;
mod worlds;

pub use self::render::MapRenderer;
pub(crate) use self::render::{MOST_IN_A_FRAME, paint};

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_content::Assets;
use runewheel_content::maps::{self, Content, Layer, NUMBER};
use runewheel_derive::Data;
use runewheel_vm::{Fault, Heap, Type, Types};
use runewheel_world::Row;

use crate::bind::{Actor, AsName, Component, Context, Declaration, Id, Image, Map, Registry, View, unknown};
use crate::sim::Cx;

/// The most columns, and the most rows, of a level that has no file.
const LONGEST_SIDE: i64 = 1 << 16;

/// The furthest cell that counts towards an infinite map's extent.
const FURTHEST_CELL: I64Vec2 = I64Vec2::splat(1 << 30);

/// Draws a map on its actor. This type only declares it: a level may have many changes, so it is worked on by slots.
#[derive(Data, Default)]
#[data(offsets)]
pub(crate) struct Tilemap {
    map: Option<Map>,
    order: i64,
    /// Layers that are shown or hidden otherwise than in the file, by their paths.
    _shown: BTreeMap<String, bool>,
    /// For each layer, the cells that differ from the file's, as [`maps::Map::to_saved`] has them.
    _changes: BTreeMap<String, BTreeMap<(i64, i64), i64>>,
    /// The image whose frames are the tiles of a level that has no file.
    _image: Option<Image>,
    _columns: i64,
    _rows: i64,
    /// Where the level was loaded, if its map gives points to fields.
    _origin: DVec2,
    /// Where the level was when movers last moved, if it has moved since.
    _last: Option<DVec3>,
}

impl Component for Tilemap {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// The slots of a [`Tilemap`] that has a map.
#[derive(Clone, Copy)]
pub(crate) struct Tiles<'a> {
    pub(crate) map: &'a maps::Map,
    /// The level's first cell, and one past its last.
    pub(crate) extent: [I64Vec2; 2],
    pub(crate) order: i64,
    shown: u64,
    changes: u64,
    heap: &'a Heap,
    types: &'a Types,
}

impl<'a> Tiles<'a> {
    pub(crate) fn read(slots: &[u64], assets: &'a Assets, heap: &'a Heap, types: &'a Types) -> Option<Self> {
        let (order, shown, changes) =
            (Tilemap::ORDER.get(slots), Tilemap::SHOWN.get(slots), Tilemap::CHANGES.get(slots));
        let map = Self::map_in(slots, assets)?;
        let size = || {
            I64Vec2::new(Tilemap::COLUMNS.get(slots), Tilemap::ROWS.get(slots))
                .clamp(I64Vec2::ZERO, I64Vec2::splat(LONGEST_SIDE))
        };
        let extent = Tilemap::MAP.get(slots).map_or_else(|| [I64Vec2::ZERO, size()], |_| map.extent);
        Some(Self { map, extent, order, shown, changes, heap, types })
    }

    /// The map that the slots of a [`Tilemap`] name.
    pub(crate) fn map_in(slots: &[u64], assets: &'a Assets) -> Option<&'a maps::Map> {
        match Tilemap::MAP.get(slots) {
            Some(map) => assets.map(map).map(|(_, map)| map),
            None => assets.blank_map(Tilemap::IMAGE.get(slots)?),
        }
    }

    /// The tiles of an actor, if it has a map.
    pub(crate) fn of(cx: &'a Cx<'_>, row: Row) -> Option<Self> {
        let slots = cx.host.world.fields(row, cx.host.cartridge.id::<Tilemap>())?;
        Self::read(slots, &cx.host.cartridge.assets, &cx.machine.memory.heap, cx.program.types())
    }

    fn entry(&self, by_name: u64, layer: &Layer) -> Option<u64> {
        // No map has this many layers, and a script must not make each frame search a long list.
        let mut entries = self.heap.entries(by_name).take(1000);
        entries.find(|(name, _)| self.heap.string(name[0]) == layer.path).map(|(_, value)| value[0])
    }

    /// The work of finding a layer's changes.
    pub(crate) fn search_work(&self) -> usize {
        3 * self.heap.entries(self.changes).take(1000).count()
    }

    pub(crate) fn is_shown(&self, layer: &Layer) -> bool {
        self.entry(self.shown, layer).map_or(layer.style.is_visible, |it| it != 0)
    }

    /// Gives what each cell of a layer holds now.
    pub(crate) fn cells(self, layer: &'a Layer) -> impl Fn(I64Vec2) -> u32 {
        let changes = self.entry(self.changes, layer);
        move |cell| match (
            changes.and_then(|it| self.heap.look_up(self.types, it, &[cell.x as u64, cell.y as u64])),
            &layer.content,
        ) {
            (Some(changed), _) => self.map.saved_cell(changed[0]).unwrap_or(0),
            (None, Content::Tiles(cells)) => cells.get(cell),
            _ => 0,
        }
    }

    /// How far a layer's tiles may reach out of their cells.
    pub(crate) fn overhang(&self, layer: &Layer) -> DVec2 {
        self.entry(self.changes, layer).map_or(layer.overhang, |_| self.map.overhang())
    }

    fn layer(&self, name: &str) -> Result<&'a Layer, Fault> {
        let layers = self.map.layers.iter().filter(|it| matches!(it.content, Content::Tiles(_)));
        let named =
            layers.clone().filter(|it| it.path.rsplit('/').next().is_some_and(|own| self.map.is_named(own, name)));
        match (layers.clone().find(|it| it.path == name), &Vec::from_iter(named)[..]) {
            (Some(layer), _) | (_, &[layer]) => Ok(layer),
            (_, [a, b, ..]) => {
                Err(Fault::new(format_args!("write which `{name}` is meant: `{}` or `{}`", a.path, b.path)))
            }
            _ => Err(unknown("tile layer", name, layers.map(|it| &it.path))),
        }
    }

    /// The tile of each changed cell, as [`maps::Map::to_saved`] has it.
    pub(crate) fn changed_tiles(self) -> impl Iterator<Item = u64> {
        self.heap.entries(self.changes).flat_map(|(_, cells)| self.heap.entries(cells[0])).map(|(_, tile)| tile[0])
    }
}

/// A *level* is an actor that has a map, as [`load_map`](Context::load_map) gives. A cell is a column and a row, and a
/// tile is its number in Tiled, where 0 is none.
impl View<'_> {
    #[track_caller]
    fn tiles(&self, level: Actor) -> Option<Tiles<'_>> {
        let tiles = Tiles::of(&self.cx, self.row(level)?);
        self.or_fault(tiles.ok_or_else(|| Fault::new("this actor has no map; `load_map` gives one that has")))
            .inspect(|tiles| self.charge_fuel(40 + 30 * tiles.map.layers.len()))
    }

    /// A level's first cell, and one past its last. On an infinite map that takes in the tiles that scripts have set.
    pub(crate) fn extent(&self, tiles: &Tiles<'_>) -> [I64Vec2; 2] {
        let layers = tiles.heap.entries(tiles.changes).filter(|_| tiles.map.is_infinite);
        let changes = layers.flat_map(|(_, cells)| tiles.heap.entries(cells[0])).inspect(|_| self.charge_fuel(4));
        let filled = changes.filter(|(_, tile)| tile[0] != 0);
        let cells =
            filled.map(|(cell, _)| I64Vec2::new(cell[0] as i64, cell[1] as i64).clamp(-FURTHEST_CELL, FURTHEST_CELL));
        cells.fold(tiles.extent, |[first, end], cell| [first.min(cell), end.max(cell + 1)])
    }

    /// The tile in a cell of a layer, without its flips.
    #[track_caller]
    pub fn tile(&self, level: Actor, layer: &str, cell: (i64, i64)) -> u32 {
        let Some(tiles) = self.tiles(level) else { return 0 };
        self.or_fault(tiles.layer(layer)).map_or(0, |layer| tiles.cells(layer)(cell.into()) & NUMBER)
    }

    /// The class that a tile has in its tileset, or `""`.
    #[track_caller]
    pub fn tile_class(&self, level: Actor, tile: u32) -> String {
        self.tiles(level).and_then(|it| Some(it.map.tile(tile)?.class.clone())).unwrap_or_default()
    }

    /// The first tile that has a class. Unlike a number, that outlasts edits to the tilesets.
    #[track_caller]
    pub fn tile_of_class(&self, level: Actor, class: &str) -> u32 {
        let tile = self.tiles(level).map(|it| it.map.tile_of_class(class));
        tile.and_then(|it| self.or_fault(it.ok_or_else(|| Fault::new(format_args!("no tile has the class `{class}`")))))
            .unwrap_or(0)
    }

    /// A custom property of a tile, as text.
    #[track_caller]
    pub fn tile_property(&self, level: Actor, tile: u32, name: &str) -> Option<String> {
        let map = self.tiles(level)?.map;
        map.text_of(&map.tile(tile)?.properties, name)
    }

    /// A custom property of a level's map, as text.
    #[track_caller]
    pub fn map_property(&self, level: Actor, name: &str) -> Option<String> {
        let map = self.tiles(level)?.map;
        map.text_of(&map.properties, name)
    }

    /// The cell that a point of the world is in.
    #[track_caller]
    pub fn cell_at(&self, level: Actor, point: DVec2) -> (i64, i64) {
        self.tiles(level).map_or((0, 0), |it| {
            it.map.grid.cell_at(self.projection().project((point - self.pos(level)).extend(0.0)) + it.map.origin).into()
        })
    }

    /// The middle of a cell, in the world.
    #[track_caller]
    pub fn cell_center(&self, level: Actor, cell: (i64, i64)) -> DVec2 {
        self.tiles(level).map_or(DVec2::ZERO, |it| {
            self.projection().unproject(it.map.grid.center(cell.into()) - it.map.origin) + self.pos(level)
        })
    }

    /// A level's first cell, and how many columns and rows it has.
    #[track_caller]
    pub fn map_cells(&self, level: Actor) -> ((i64, i64), (i64, i64)) {
        let [first, end] = self.tiles(level).map(|it| self.extent(&it)).unwrap_or_default();
        (first.into(), (end - first).into())
    }

    /// The top left and the size of the box around a level's cells, as the camera counts.
    #[track_caller]
    pub fn map_bounds(&self, level: Actor) -> (DVec2, DVec2) {
        let [min, max] = self
            .tiles(level)
            .map(|it| it.map.bounds(self.extent(&it)).map(|corner| corner - it.map.origin))
            .unwrap_or_default();
        (min + self.projection().project(self.place(level)), max - min)
    }
}

impl Context<'_> {
    /// Spawns a level with its origin at `pos`. It draws the map, and owns an actor per object whose class is a breed.
    #[track_caller]
    pub fn load_map(&mut self, map: impl AsName<Map>, pos: DVec2) -> Actor {
        let Some(map) = self.id(map) else { return Actor::NOBODY };
        self.attempt(|cx| levels::load(cx, map, pos)).map_or(Actor::NOBODY, |row| self.actor(row))
    }

    /// Spawns an empty level with no file, of so many columns and rows. Its tiles are an image's frames, counted from 1,
    /// and its layers are `ground`, `decor`, `walls`, which is solid, and `above`.
    #[track_caller]
    pub fn new_map(&mut self, image: impl AsName<Image>, size: (i64, i64)) -> Actor {
        let Some(image) = self.id(image) else { return Actor::NOBODY };
        let level = self.attempt(|cx| {
            if [size.0, size.1].iter().any(|side| !(1..=LONGEST_SIDE).contains(side)) {
                return Err(Fault::new(format_args!(
                    "a map has from 1 to {LONGEST_SIDE} columns and rows, not {size:?}"
                )));
            }
            levels::spawn_level(cx, DVec2::ZERO, |fields| {
                fields.set_field(Tilemap::IMAGE, Some(image));
                fields.set_field(Tilemap::COLUMNS, size.0);
                fields.set_field(Tilemap::ROWS, size.1);
            })
        });
        level.map_or(Actor::NOBODY, |row| self.actor(row))
    }

    /// Puts a tile in a cell of a layer. It may have Tiled's bits for flips.
    #[track_caller]
    pub fn set_tile(&mut self, level: Actor, layer: &str, cell: (i64, i64), tile: u32) {
        let (x, y) = cell;
        let Some(tiles) = self.tiles(level) else { return };
        let (Some(layer), [first, end]) = (self.or_fault(tiles.layer(layer)), tiles.extent) else { return };
        let is_inside = tiles.map.is_infinite || ((first.x..end.x).contains(&x) && (first.y..end.y).contains(&y));
        let problem = if tile != 0 && tiles.map.tile(tile).is_none() {
            Some(format!("there is no tile {tile}"))
        } else {
            (!is_inside).then(|| format!("the cell ({x}, {y}) is outside the map"))
        };
        let name = layer.path.clone();
        let all = tiles.changes;
        let own = tiles.entry(tiles.changes, layer);
        let saved = tiles.map.to_saved(tile);
        self.attempt(|cx| {
            problem.map_or(Ok(()), |it| Err(Fault::new(it)))?;
            let types = cx.program.types();
            let heap = &mut cx.machine.memory.heap;
            let Type::Map(_, of_layer) =
                types[types.components[cx.host.cartridge.id::<Tilemap>().index()].fields[Tilemap::CHANGES.index].ty]
            else {
                unreachable!("it was declared as a map")
            };
            let own = own.map_or_else(
                || {
                    let name = heap.new_string(&name)?;
                    let own = heap.map_of(types, of_layer, &[])?;
                    heap.store(types, all, &[name], &[own]).map(|()| own)
                },
                Ok,
            )?;
            heap.store(types, own, &[x as u64, y as u64], &[saved])
        });
    }

    /// Shows or hides the layers that have a name, or are in a group that has it.
    #[track_caller]
    pub fn show_layer(&mut self, level: Actor, layer: &str, is_shown: bool) {
        let Some(tiles) = self.tiles(level) else { return };
        let paths = tiles.map.layers.iter().map(|it| &it.path);
        let shown = tiles.shown;
        let segment = format!("/{layer}/");
        let is_meant = |path: &str| {
            format!("/{path}/").contains(&segment) || path.split('/').any(|own| tiles.map.is_named(own, layer))
        };
        let meant: Vec<_> = paths.clone().filter(|path| is_meant(path)).cloned().collect();
        self.or_fault(meant.first().ok_or_else(|| unknown("layer", layer, paths)));
        self.attempt(|cx| {
            meant.iter().try_for_each(|path| {
                let path = cx.machine.memory.heap.new_string(path)?;
                cx.machine.memory.heap.store(cx.program.types(), shown, &[path], &[is_shown.into()])
            })
        });
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Tilemap>();
    registry.system::<levels::LevelSystem>();

    registry.section("Tilemaps");
    registry.native("load_map(map)", "Spawns a level: an actor that draws the map and owns what its objects spawn.",
        |cx: &mut Context, map: Id<Map>| cx.load_map(map, DVec2::ZERO));
    registry.native("load_map(map, pos)", "Spawns a level that draws the map and owns what its objects spawn, with its origin at `pos`.", |cx: &mut Context, map: Id<Map>, pos| cx.load_map(map, pos));
    registry.native("new_map(image, size)", "Spawns an empty level of `(columns, rows)`, with no file. Its tiles are the image's frames, counted from 1.",
        |cx: &mut Context, image: Id<Image>, size| cx.new_map(image, size));
    registry.native("level.tile(layer, cell)", "The number of the tile in a cell, which is `(column, row)`. 0 is none.",
        |it: &View, level, layer: String, cell| it.tile(level, &layer, cell));
    registry.native("level.set_tile(layer, cell, tile)", "Puts a tile in a cell. Faults outside a map that is not infinite.",
        |cx: &mut Context, level, layer: String, cell, tile| cx.set_tile(level, &layer, cell, tile));
    registry.native("level.show_layer(layer, is_shown)", "Shows or hides a layer, or each of a group's.",
        |cx: &mut Context, level, layer: String, is_shown| cx.show_layer(level, &layer, is_shown));
    registry.native("level.tile_class(tile)", "The class that a tile has in its tileset, or `\"\"`.",
        |it: &View, level, tile| it.tile_class(level, tile));
    registry.native("level.tile_of_class(class)", "The first tile that has this class. Faults if none has.",
        |it: &View, level, class: String| it.tile_of_class(level, &class));
    registry.native("level.tile_property(tile, name)", "A custom property of a tile, as text. A colour is as `color` reads it.",
        |it: &View, level, tile, name: String| it.tile_property(level, tile, &name));
    registry.native("level.map_property(name)", "A custom property of the level's map, as text.", |it: &View, level, name: String| it.map_property(level, &name));
    registry.native("level.cell_at(point)", "The cell that a point of the world is in.", |it: &View, level, at| it.cell_at(level, at));
    registry.native("level.cell_center(cell)", "The middle of a cell, in the world.", |it: &View, level, at| it.cell_center(level, at));
    registry.native("level.map_cells()", "The level's first cell, and how many columns and rows it has.", |it: &View, level| it.map_cells(level));
    registry.native("level.map_bounds()", "The top left and the size of the box around the level's cells, as the camera counts.",
        |it: &View, level| it.map_bounds(level));
    objects::register(registry);
    worlds::register(registry);
}
