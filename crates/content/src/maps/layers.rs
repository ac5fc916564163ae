//! Reads a map's own file: its grid, its layers and its objects.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{DVec2, I64Vec2, dvec2};
use hashbrown::HashMap;
use runewheel_lang::{Reported, composed};
use runewheel_world::{Grid, Layout, Projection};

use super::collider::flag;
use super::document::{Document, Node, Parsed, keep};
use super::identity::Mark;
use super::property::{overlay, weight};
use super::tilesets::{ObjectTemplate, Tileset, find, has_image};
use runewheel_draw::Blend;
use runewheel_vm::{CompactSort, Scalar};

use super::{Cells, Content, FLIPS, Figure, Layer, LayerStyle, Library, Map, NUMBER, Object, Tile};
use crate::{AtlasBuilder, LARGEST_FILE, Reader};

/// The most objects in a map.
pub(super) const MOST_OBJECTS: usize = 200_000;

struct Builder<'a, 'b> {
    library: &'a mut Library,
    reader: &'a mut Reader<'b>,
    art: &'a mut AtlasBuilder,
    map: Map,
    objects: usize,
    /// The features that are not drawn and have been warned of.
    warned: BTreeSet<String>,
    paths: HashMap<String, usize>,
}

impl Library {
    pub(super) fn read_map(
        &mut self,
        reader: &mut Reader<'_>,
        document: &Document,
        art: &mut AtlasBuilder,
    ) -> Result<Map, Reported> {
        let root = document.root();
        let mut map = keep(reader, heading(root))?;
        let tilesets: Vec<_> = root.list("tilesets").map(|node| self.tileset(reader, node, art)).collect();
        map.tilesets = tilesets.into_iter().collect::<Result<_, _>>()?;
        map.tilesets.compact_sort_by_key(|&(first, _)| first);
        let mut names = HashMap::new();
        let mark = |(_, it): &(_, Rc<Tileset>)| Mark::new(unique(&mut names, it.name.clone()));
        map.marks = map.tilesets.iter().map(mark).collect();
        if let (true, Layout::Isometric(origin)) = (self.projection.is_isometric(), map.grid.layout) {
            map.origin.x = origin;
        }

        let mut builder =
            Builder { library: self, reader, art, map, objects: 0, warned: BTreeSet::new(), paths: HashMap::new() };
        builder.layers(root, LayerStyle::default(), "");
        builder.find_ground(root);
        let mut map = builder.map;
        if map.is_infinite {
            let cells = map
                .layers
                .iter()
                .filter_map(|it| if let Content::Tiles(cells) = &it.content { Some(cells) } else { None });
            let extent = cells.flat_map(Cells::extents).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            map.extent = extent.unwrap_or([I64Vec2::ZERO, I64Vec2::ONE]);
        }
        Ok(map)
    }
}

/// A name as it is or, once it has been `seen`, with `#2` and so on.
pub(super) fn unique(seen: &mut HashMap<String, usize>, name: String) -> String {
    let mut unique = name.clone();
    while seen.contains_key(&unique) {
        let count = seen.entry_ref(&name).or_default();
        *count += 1;
        unique = format!("{name}#{count}");
    }
    seen.insert(unique.clone(), 1);
    unique
}

fn heading(root: Node<'_>) -> Parsed<Map> {
    if root.get("orientation").is_null() {
        return Err(root.flaw("", "this is not a map").help("a tileset's file ends in .tsx or .tsj"));
    }
    let mut cell = dvec2(root.whole("tilewidth", 1)?.into(), root.whole("tileheight", 1)?.into());
    let size = root.pair(["width", "height"], 0.0)?.max(DVec2::ZERO);
    let layout = match root.choice("orientation", &["orthogonal", "isometric", "staggered", "hexagonal", "oblique"])? {
        0 => {
            let order = root.choice("renderorder", &["right-down", "left-down", "right-up", "left-up"])?;
            Layout::Orthogonal([order % 2 == 1, order >= 2])
        }
        1 => Layout::Isometric((size.y * cell.x / 2.0).floor()),
        4 => {
            let shear = root.pair(["skewx", "skewy"], 0.0)? / dvec2(cell.y, cell.x);
            let flat = || root.flaw("skewx", "this skew leaves the cells no area").into();
            Some(Layout::Oblique(shear)).filter(|_| shear.element_product() != 1.0).ok_or_else::<Box<_>, _>(flat)?
        }
        kind => {
            let axis = 1 - root.choice("staggeraxis", &["y", "x"])?;
            let mut sides = DVec2::ZERO;
            sides[axis] = if kind == 3 { root.whole("hexsidelength", 0)?.into() } else { 0.0 };
            // The slanted parts of a cell are a whole number of pixels each.
            cell = (((cell - sides) / 2.0).trunc() * 2.0 + sides).max(DVec2::ONE);
            let is_even = root.choice("staggerindex", &["odd", "even"])? == 1;
            Layout::Staggered { axis, is_even, side: sides[axis] }
        }
    };
    Ok(Map {
        grid: Grid { layout, cell },
        extent: [I64Vec2::ZERO, size.as_i64vec2()],
        is_infinite: root.flag("infinite", false),
        background: root.color("backgroundcolor"),
        parallax_origin: root.pair(["parallaxoriginx", "parallaxoriginy"], 0.0)?,
        properties: root.properties(root.defaults(root.text("class"), &["map"])),
        ..Map::default()
    })
}

fn blend_named(name: &str) -> Option<Blend> {
    Blend::NAMES.iter().position(|&it| it == name).map(|at| Blend::from_slot(at as u64))
}

fn style(node: Node<'_>, outer: LayerStyle, projection: Projection) -> Parsed<LayerStyle> {
    let properties = node.properties(node.defaults(node.text("class"), &["layer"]));
    let mut tint = node.color("tintcolor").unwrap_or([255; 4]).map(|channel| f64::from(channel) / 255.0);
    tint[3] *= node.number("opacity", 1.0)?.clamp(0.0, 1.0);
    let not_whole =
        || node.flaw("\"order\"", "a layer's `order` is a whole number").help("give the property the type int");
    let order = properties.get("order").map(|it| it.parse().ok_or_else(not_whole));
    let not_a_blend = || {
        let names = Blend::NAMES.join("`, `");
        node.flaw("\"blend\"", "this layer's `blend` is not a blend mode").help(format!("write one of `{names}`"))
    };
    let blend = properties
        .get("blend")
        .filter(|it| !it.is_blank())
        .map(|it| it.as_str().and_then(blend_named).ok_or_else(not_a_blend))
        .transpose()?;
    // Old versions placed an image layer with `x` and `y`, which only count where it has no offset.
    let is_old = node.text("type") == "imagelayer" && node.get("offsetx").is_null() && node.get("offsety").is_null();
    let offset = outer.offset + node.pair(if is_old { ["x", "y"] } else { ["offsetx", "offsety"] }, 0.0)?;
    let parallax = outer.parallax * node.pair(["parallaxx", "parallaxy"], 1.0)?;
    let z = if projection.is_isometric() { -offset.y.min(0.0) } else { 0.0 };
    Ok(LayerStyle {
        offset,
        parallax,
        is_solid: if parallax == DVec2::ONE { flag(properties.get("solid")).or(outer.is_solid) } else { Some(false) },
        place: projection.unproject(offset + dvec2(0.0, z)).extend(z + 0.0),
        tint: std::array::from_fn(|at| outer.tint[at] * tint[at]),
        is_visible: outer.is_visible && node.flag("visible", true),
        order: order.transpose()?.or(outer.order),
        blend: blend.or(blend_named(node.text("mode"))).unwrap_or(outer.blend),
        is_lit: flag(properties.get("lit")).unwrap_or(outer.is_lit),
    })
}

impl Builder<'_, '_> {
    fn leave_out(&mut self, node: Node<'_>, needle: &str, feature: String) {
        if self.warned.insert(feature.clone()) {
            let warning =
                node.flaw(needle, format!("this map is drawn without {feature}")).locate(&self.reader.sources);
            self.reader.warn(warning);
        }
    }

    /// Sets the map's `has_solids` and `ground`, or warns that its tiles stop nothing in the game's view.
    fn find_ground(&mut self, root: Node<'_>) {
        let (map, projection) = (&mut self.map, self.library.projection);
        map.has_solids = map.tilesets.iter().any(|(_, it)| it.has_solids)
            || map.layers.iter().any(|it| it.style.is_solid == Some(true));
        let cell = map.grid.cell;
        let is_proportioned = map.grid.cell.perp_dot(projection.tile) == 0.0;
        let misfit = match (map.grid.layout, projection.is_isometric()) {
            _ if !map.has_solids => return,
            (Layout::Orthogonal(_), false) => return map.ground = Some(cell),
            (Layout::Isometric(_), true) if is_proportioned => return map.ground = Some(DVec2::splat(cell.y)),
            (Layout::Staggered { .. } | Layout::Oblique(_), _) => return,
            (Layout::Isometric(_), _) => {
                format!("put `view = \"isometric\"` and `tile_size = {:?}` in game.toml", cell.as_i64vec2().to_array())
            }
            (Layout::Orthogonal(_), true) => {
                "in an isometric game, solid tiles need an isometric or a staggered map".into()
            }
        };
        map.has_solids = false;
        if self.reader.package.files.is_package() {
            let warning = root.flaw("orientation", "the tiles of this map stop nothing").help(misfit);
            self.reader.warn(warning.locate(&self.reader.sources));
        }
    }

    /// Reads a group's layers. An error costs one layer or one object, so that errors in the others are found too.
    fn layers(&mut self, group: Node<'_>, outer: LayerStyle, path: &str) {
        for node in group.list("layers") {
            _ = self.layer(node, outer, path);
        }
    }

    fn layer(&mut self, node: Node<'_>, outer: LayerStyle, group: &str) -> Result<(), Reported> {
        self.copy(node, group.len())?;
        let path = format!("{group}{}", composed(node.text("name")));
        let mut overhang = DVec2::ZERO;
        for slip in node.misspellings(&["solid", "order", "blend", "lit"]).take(100) {
            self.reader.warn_once(slip.locate(&self.reader.sources));
        }
        let style = keep(self.reader, style(node, outer, self.library.projection))?;
        if !node.text("mode").is_empty() && blend_named(node.text("mode")).is_none() {
            self.leave_out(node, node.text("mode"), format!("the blend mode `{}`", node.text("mode")));
        }
        let content =
            match keep(self.reader, node.choice("type", &["tilelayer", "objectgroup", "imagelayer", "group"]))? {
                0 => {
                    let is_known = |cell| {
                        let reach =
                            |it: &Rc<Tile>| self.map.reach(it.size, it.offset, cell & (FLIPS[2] | FLIPS[3]) != 0);
                        self.map.tile(cell).map(|tile| overhang = overhang.max(reach(tile))).is_some()
                            || cell & NUMBER == 0
                    };
                    Content::Tiles(keep(self.reader, Cells::read(node, &mut self.library.cells, is_known))?)
                }
                1 => {
                    let mut objects: Vec<_> = node.list("objects").filter_map(|it| self.object(it).ok()).collect();
                    if node.text("draworder") != "index" {
                        objects.compact_sort_by(|(a, _), (b, _)| a.total_cmp(b));
                    }
                    Content::Objects(objects.into_iter().map(|(_, object)| object).collect())
                }
                2 => {
                    let image = has_image(node).then(|| self.library.backdrop(self.reader, node, "image", self.art));
                    Content::Image(image.transpose()?, ["repeatx", "repeaty"].map(|key| node.flag(key, false)))
                }
                _ => {
                    self.layers(node, style, &format!("{path}/"));
                    return Ok(());
                }
            };
        self.map.layers.push(Layer { path: unique(&mut self.paths, path), overhang, style, content });
        Ok(())
    }

    /// Reads an object, with the y by which it is sorted.
    fn object(&mut self, node: Node<'_>) -> Result<(f64, Object), Reported> {
        self.objects += 1;
        if self.objects > MOST_OBJECTS {
            let flaw = node.flaw("", format!("a map cannot have more than {MOST_OBJECTS} objects"));
            return if self.objects == MOST_OBJECTS + 1 { keep(self.reader, Err(flaw.into())) } else { Err(Reported) };
        }
        let template = (!node.text("template").is_empty())
            .then(|| self.library.template(self.reader, node, self.art))
            .transpose()?;
        let node = Node { template: template.as_ref().map(|it| &it.document), ..node };
        if !node.get("text").is_null() {
            self.leave_out(node, "text", "its text objects".into());
        }
        self.copy(node, 0)?;
        let object = self.shape(node, template.as_deref());
        let (y, object) = keep(self.reader, object)?;
        self.copy(
            node,
            weight(&object.properties) + object.name.len() + object.class.len() + 16 * object.points.len(),
        )?;
        Ok((y, object))
    }

    /// Counts what a node has copied from its groups, its template or its tile. Only the first excess is reported.
    fn copy(&mut self, node: Node<'_>, bytes: usize) -> Result<(), Reported> {
        let most = LARGEST_FILE as usize;
        if self.library.copied > most {
            return Err(Reported);
        }
        self.library.copied += bytes;
        if self.library.copied <= most {
            return Ok(());
        }
        let message = format!("a game's maps cannot have more than {} MB of names and properties", most >> 20);
        keep(self.reader, Err(node.flaw("", message).into()))
    }

    fn shape(&self, node: Node<'_>, template: Option<&ObjectTemplate>) -> Parsed<(f64, Object)> {
        let grid = self.map.grid;
        let pos = node.pair(["x", "y"], 0.0)?;
        let mut size = node.pair(["width", "height"], 0.0)?;
        let tilesets = template.filter(|_| node.json["gid"].is_null()).map_or(&self.map.tilesets, |it| &it.tilesets);
        let cell = node.whole("gid", 0)?;
        let anchor = grid.project(pos);
        let unknown = || {
            node.flaw(&cell.to_string(), format!("this object has the tile {}, which no tileset has", cell & NUMBER))
        };
        let tile = (cell != 0).then(|| find(tilesets, cell).ok_or_else(unknown)).transpose()?;
        let projection = self.library.projection;
        let rotation = node.number("rotation", 0.0)?.to_radians();
        let ground = |from_anchor| {
            projection.unproject(anchor + DVec2::from_angle(rotation).rotate(from_anchor) - self.map.origin)
        };
        let points = node.list("polygon").chain(node.list("polyline")).map(|it| it.pair(["x", "y"], 0.0));
        let points = points.collect::<Parsed<Vec<_>>>()?;
        let (mut corner, footprint);
        if let Some(tile) = tile {
            size = DVec2::select(size.cmpeq(DVec2::ZERO), tile.size, size);
            corner = -size
                * tile.alignment.unwrap_or(dvec2(if let Layout::Isometric(_) = grid.layout { 0.5 } else { 0.0 }, 1.0));
            if tile.keeps_aspect {
                let fitted = tile.size * (size / tile.size).min_element();
                (corner, size) = (corner + (size - fitted) / 2.0, fitted);
            }
            footprint = if projection.is_isometric() { DVec2::splat(grid.cell.y) } else { size };
        } else {
            let corners = [DVec2::ZERO, size, size * DVec2::X, size * DVec2::Y];
            let outline = if points.is_empty() { &corners[..] } else { &points };
            let around = |measure: &dyn Fn(DVec2) -> DVec2| {
                let all = outline.iter().map(|&it| measure(grid.project(pos + it) - anchor));
                let (min, max) = all.fold((DVec2::MAX, DVec2::MIN), |(min, max), it| (min.min(it), max.max(it)));
                (min, max - min)
            };
            (corner, size) = around(&|it| it);
            footprint = around(&|it| projection.unproject(it)).1;
        }
        let stands_on = dvec2(0.5, if tile.is_some() && projection.is_isometric() { 1.0 } else { 0.5 });
        let middle = corner + size * stands_on + tile.map_or(DVec2::ZERO, |it| it.offset * size / it.size);
        let class = Some(node.class()).filter(|it| !it.is_empty()).or(tile.map(|it| &*it.class)).unwrap_or_default();
        let mut inherited = node.defaults(class, &["object", "tile"]);
        overlay(&mut inherited, tile.map(|it| it.properties.clone()).unwrap_or_default());
        let (id, properties) = (node.whole("id", 0)?, node.properties(inherited));
        // In JSON it takes a search to find an object, which is only worth it for one that may have an error.
        let needle = if node.json["@"].is_null() && !node.class().is_empty() && self.objects < 1000 {
            format!("\"{class}\"")
        } else {
            String::new()
        };
        let object = Object {
            id,
            sequence: id,
            name: node.text("name").into(),
            class: class.into(),
            anchor,
            corner,
            size,
            rotation,
            middle,
            scale: tile.map(|it| size / it.size),
            pos: ground(middle),
            footprint,
            figure: Figure::of(node),
            points: points.iter().map(|&it| ground(grid.project(pos + it) - anchor)).collect(),
            tile: tile.map(|tile| (tile.clone(), cell)),
            opacity: if node.flag("visible", true) { node.number("opacity", 1.0)?.clamp(0.0, 1.0) } else { 0.0 },
            properties,
            span: node.flaw(&needle, "").span(&self.reader.sources),
            spawn: None,
        };
        Ok((pos.y, object))
    }
}
