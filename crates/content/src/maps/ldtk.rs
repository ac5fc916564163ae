//! LDtk's projects. Each level becomes a map, as if Tiled had made it.
//!
//! A map has one grid and one tile in a cell, and LDtk has neither rule. So a level's grid is the one that all its IntGrid
//! layers fit, a cell holds the value or the top tile, and all that is drawn there is a stack beside that.

mod entities;
mod tilesets;

use std::rc::Rc;

use glam::{DVec2, I64Vec2, dvec2};
use hashbrown::HashMap;
use runewheel_lang::{Reported, composed};
use runewheel_world::builtin::DEFAULT_ORDER;
use runewheel_world::{Grid, Layout};
use serde_json::Value as Json;

use self::entities::Places;
use super::cells::{MOST_CELLS, Piece};
use super::document::{Document, Node, Parsed, keep, whole};
use super::identity::Mark;
use super::layers::unique;
use super::tilesets::Tileset;
use super::{Cells, Content, FLIPS, Layer, LayerStyle, Library, Map, Site, Tile};
use crate::assets::name_of;
use crate::{AtlasBuilder, Reader};

/// Reads the levels of one project.
struct Project<'a, 'b> {
    library: &'a mut Library,
    reader: &'a mut Reader<'b>,
    art: &'a mut AtlasBuilder,
    /// The definitions of layers, entities and tilesets, by their uids.
    definitions: HashMap<u32, Node<'a>>,
    /// The tiles of each tileset or IntGrid layer that has been used, by its uid.
    tilesets: HashMap<u32, Result<Rc<Tileset>, Reported>>,
    /// The tile of each box of a tileset that an entity shows.
    entity_tiles: HashMap<[u32; 5], Option<Rc<Tile>>>,
    /// The name that each level has as a map, by its iid.
    level_names: HashMap<&'a str, String>,
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Reads two numbers that are written as a list.
fn point(node: Node<'_>, key: &str) -> Parsed<DVec2> {
    let number = |at: usize| node.get(key)[at].as_f64().filter(|it| it.abs() <= 1e9);
    let wrong = || node.flaw(key, format!("`{key}` must be two numbers")).help("save the project again from LDtk");
    number(0).zip(number(1)).map(DVec2::from).ok_or_else(wrong)
}

/// The tiles of a layer, in the order in which they are drawn.
fn drawn_tiles(layer: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    layer.list("autoLayerTiles").chain(layer.list("gridTiles"))
}

impl Library {
    /// Reads a project's levels, each with its name and its place.
    pub(super) fn read_project(
        &mut self,
        reader: &mut Reader<'_>,
        document: &Document,
        art: &mut AtlasBuilder,
    ) -> Result<Vec<(String, Map, Site)>, Reported> {
        let root = document.root();
        let definitions = ["layers", "entities", "tilesets"].into_iter().flat_map(|key| root.child("defs").list(key));
        let definitions = definitions.filter_map(|it| Some((whole(it.get("uid"))?, it))).collect();
        let (mut levels, mut seen, mut level_names) = (Vec::new(), HashMap::new(), HashMap::new());
        for (world, node) in [root].into_iter().chain(root.list("worlds")).enumerate() {
            let mut end = DVec2::ZERO;
            for level in node.list("levels") {
                let size = keep(reader, level.pair(["pxWid", "pxHei"], 0.0))?.max(DVec2::ONE);
                // Levels in a row have no places of their own.
                let corner = match node.text("worldLayout") {
                    "LinearHorizontal" => end * DVec2::X,
                    "LinearVertical" => end * DVec2::Y,
                    _ => keep(reader, level.pair(["worldX", "worldY"], 0.0))?,
                };
                end += size;
                let depth = keep(reader, level.number("worldDepth", 0.0))? as i64;
                let name = unique(&mut seen, composed(level.text("identifier")).into());
                level_names.insert(level.text("iid"), format!("{}#{name}", name_of(&document.path)));
                levels.push((name, level, Site { corner, size, depth, world }));
            }
        }
        let (places, (tilesets, entity_tiles)) = (Places::new(reader, document), Default::default());
        let mut project = Project { library: self, reader, art, definitions, tilesets, entity_tiles, level_names };
        let read = |(name, level, site)| (name, project.level(level, site, &places).unwrap_or_default(), site);
        let levels = levels.into_iter().map(read).collect();
        let int_grid = root.child("defs").list("layers").find(|it| it.list("intGridValues").next().is_some());
        let is_undecided = |it: &Result<Rc<Tileset>, _>| it.as_ref().is_ok_and(|it| !it.has_solids);
        let is_undecided = !project.tilesets.is_empty() && project.tilesets.values().all(is_undecided);
        if let Some(layer) = int_grid.filter(|_| is_undecided && project.reader.package.files.is_package()) {
            let warning = layer.flaw(layer.text("identifier"), "nothing in this project is solid");
            let help = "put `solid`, `wall` or `collision` in the name of a value or of its layer, or else `passable`";
            project.reader.warn(warning.help(help).locate(&project.reader.sources));
        }
        Ok(levels)
    }
}

impl<'a> Project<'a, '_> {
    /// The definition that a key of a node has the uid of.
    fn definition(&self, node: Node<'_>, key: &str) -> Option<Node<'a>> {
        self.definitions.get(&whole(node.get(key))?).copied()
    }

    /// Reads a level, from its own file if it has one.
    fn level(&mut self, level: Node<'_>, site: Site, places: &Places) -> Result<Map, Reported> {
        if level.get("layerInstances").is_array() || level.text("externalRelPath").is_empty() {
            return self.inline_level(level, site, places);
        }
        let (_, path) = self.library.locate(self.reader, level, "externalRelPath", "level")?;
        let mut document = Document::read(self.reader, &path, &self.library.custom_types)?;
        // The paths in it start from the project.
        document.path.clone_from(&level.document.path);
        self.inline_level(document.root(), site, &Places::new(self.reader, &document))
    }

    fn inline_level(&mut self, level: Node<'_>, Site { size, .. }: Site, places: &Places) -> Result<Map, Reported> {
        let layers = Vec::from_iter(level.list("layerInstances"));
        let sides = |kinds: &[&str]| {
            let layers = layers.iter().filter(|it| kinds.contains(&it.text("__type")));
            layers.filter_map(|it| whole(it.get("__gridSize"))).filter(|&it| it > 0).reduce(greatest_common_divisor)
        };
        let cell =
            f64::from(sides(&["IntGrid"]).or(sides(&["Tiles", "AutoLayer"])).or(sides(&["Entities"])).unwrap_or(16));
        let mut map = Map {
            grid: Grid { layout: Layout::Orthogonal([false; 2]), cell: DVec2::splat(cell) },
            extent: [I64Vec2::ZERO, (size / cell).ceil().as_i64vec2()],
            background: level.color("__bgColor"),
            parallax_origin: size / 2.0,
            properties: self.fields(level, DVec2::splat(cell), DVec2::ZERO),
            ldtk_size: Some(size),
            ..Map::default()
        };
        let mut firsts = HashMap::new();
        let values = layers.iter().rev().filter(|it| it.text("__type") == "IntGrid").map(|&it| (it, "layerDefUid"));
        for (layer, key) in values.chain(layers.iter().rev().map(|&it| (it, "__tilesetDefUid"))) {
            let Some(definition) = self.definition(layer, key) else { continue };
            let (uid, tileset) = self.tileset(definition)?;
            firsts.entry(uid).or_insert_with(|| {
                let after = |(first, it): &(u32, Rc<Tileset>)| first + it.tiles.keys().max().map_or(1, |last| last + 1);
                let first = map.tilesets.last().map_or(1, after).min(super::NUMBER / 2);
                map.marks.push(Mark::new(tileset.name.clone()));
                map.tilesets.push((first, tileset));
                first
            });
        }
        let has_solids = map.tilesets.iter().any(|(_, it)| it.has_solids);
        map.has_solids = has_solids && !self.library.projection.is_isometric();
        map.ground = map.has_solids.then_some(map.grid.cell);

        map.layers.extend(self.backdrop(level, size)?);
        let has_tiles = layers.iter().any(|&it| drawn_tiles(it).next().is_some());
        let top_entities = layers.iter().position(|it| it.text("__type") == "Entities");
        let mut paths = HashMap::new();
        for (at, &layer) in layers.iter().enumerate().rev() {
            let mut style = keep(self.reader, self.style(layer))?;
            style.order = top_entities.filter(|&top| at < top).map(|_| DEFAULT_ORDER + 1);
            let (content, overhang) = if layer.text("__type") == "Entities" {
                (Content::Objects(self.entities(layer, style.offset, places)?), DVec2::ZERO)
            } else {
                let first = |key| firsts.get(&whole(layer.get(key))?).copied();
                let (values, art) = (first("layerDefUid"), first("__tilesetDefUid"));
                // Values that have no tiles are only a plan for other layers, unless the level has nothing else to show.
                style.is_visible &= art.is_some() || !has_tiles;
                let cells = cells(layer, &map, [values, art], &mut self.library.cells);
                keep(self.reader, cells).map(|(cells, overhang)| (Content::Tiles(cells), overhang))?
            };
            let path = unique(&mut paths, composed(layer.text("__identifier")).into());
            map.layers.push(Layer { path, overhang, style, content });
        }
        Ok(map)
    }

    fn style(&self, layer: Node<'_>) -> Parsed<LayerStyle> {
        let offset = layer.pair(["__pxTotalOffsetX", "__pxTotalOffsetY"], 0.0)?;
        let factors =
            self.definition(layer, "layerDefUid").map(|it| it.pair(["parallaxFactorX", "parallaxFactorY"], 0.0));
        let parallax = 1.0 - factors.transpose()?.unwrap_or_default();
        Ok(LayerStyle {
            offset,
            parallax,
            tint: [1.0, 1.0, 1.0, layer.number("__opacity", 1.0)?.clamp(0.0, 1.0)],
            is_visible: layer.flag("visible", true),
            is_solid: (parallax != DVec2::ONE).then_some(false),
            place: self.library.projection.unproject(offset).extend(0.0),
            ..LayerStyle::default()
        })
    }
}

/// Reads a layer's values and tiles, given the first numbers of their tilesets. Gives how far the tiles overhang too.
fn cells(layer: Node<'_>, map: &Map, [values, art]: [Option<u32>; 2], count: &mut usize) -> Parsed<(Cells, DVec2)> {
    let name = layer.text("__identifier");
    let flaw = |problem: &str| layer.flaw(name, format!("the layer `{name}` {problem}"));
    let too_many = || flaw(&format!("takes the game's maps past {MOST_CELLS} cells")).help("make it smaller");
    let (mut cells, mut overhang) = (Cells::default(), DVec2::ZERO);
    if let Some(first) = values {
        let width = i64::from(layer.whole("__cWid", 1)?);
        let split = i64::from(layer.whole("__gridSize", 1)?) / map.grid.cell.x as i64;
        for (at, value) in (0..).zip(layer.get("intGridCsv").as_array().into_iter().flatten()) {
            let value = whole(value).ok_or_else(|| flaw("is damaged").help("save the project again from LDtk"))?;
            // A value whose definition has been deleted is left in the file, and LDtk shows nothing for it.
            let Some(cell) = value.checked_sub(1).and_then(|it| it.checked_add(first)) else { continue };
            if map.tilesets.iter().any(|(own, it)| *own == first && it.tiles.contains_key(&(value - 1))) {
                let corner = I64Vec2::new(at % width, at / width) * split;
                let mut parts = (0..split).flat_map(|y| (0..split).map(move |x| corner + I64Vec2::new(x, y)));
                parts.try_for_each(|part| cells.set(part, cell, count)).ok_or_else(too_many)?;
            }
        }
    }
    let Some((first, tileset)) = map.tilesets.iter().find(|(first, _)| Some(*first) == art) else {
        return Ok((cells, overhang));
    };
    cells.begin_stacks();
    for tile in drawn_tiles(layer) {
        // A tile that a smaller image no longer has is not drawn in LDtk either.
        let Some(id) = whole(tile.get("t")).filter(|id| tileset.tiles.contains_key(id)) else { continue };
        let (corner, flips) = (point(tile, "px")?, tile.whole("f", 0)?);
        let cell = (first + id) | (FLIPS[0] * (flips & 1)) | (FLIPS[1] * (flips >> 1 & 1));
        let at = (corner / map.grid.cell).floor().as_i64vec2().clamp(I64Vec2::ZERO, map.extent[1] - 1);
        let offset = corner - map.grid.corner(at);
        overhang = overhang.max(-offset).max(offset + tileset.largest - map.grid.cell);
        let opacity = tile.get("a").as_f64().unwrap_or(1.0).clamp(0.0, 1.0);
        cells.stack(at, Piece { cell, offset, opacity });
        if values.is_none() {
            cells.set(at, cell, count).ok_or_else(too_many)?;
        }
    }
    Ok((cells, overhang))
}

/// A box that LDtk writes as `x`, `y`, `w` and `h`, with its tileset's uid first.
fn tile_rect(rect: &Json) -> Option<[u32; 5]> {
    let [uid, x, y, width, height] = ["tilesetUid", "x", "y", "w", "h"].map(|key| whole(&rect[key]));
    Some([uid?, x?, y?, width?, height?])
}

fn size_of(rect: [u32; 5]) -> DVec2 {
    dvec2(rect[3].into(), rect[4].into())
}
