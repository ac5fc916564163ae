//! What maps refer to: tilesets, templates and images. Each is read once, however many maps name it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, dvec2};
use hashbrown::HashMap;
use runewheel_draw::{AtlasId, Rgba};
use runewheel_lang::{Reported, composed};
use runewheel_world::Projection;

use super::document::{Document, Node, Parsed, is_absolute, keep};
use super::{NUMBER, Properties, TileCollider};
use crate::{Art, Reader, aseprite, has_extension};

/// A tile.
pub struct Tile {
    /// The tile's frames, each with the millisecond at which it ends. A tile that is not animated has one.
    pub(super) frames: Vec<(AtlasId, u64)>,
    /// The tile's own size, in pixels.
    pub size: DVec2,
    /// How far the tile is drawn from its place.
    pub offset: DVec2,
    /// The point of the tile that an object's position stands for, as fractions of its size. The map has a default.
    pub(super) alignment: Option<DVec2>,
    /// `Some` if the tile is stretched to a cell's size, with whether it then keeps its proportions.
    pub stretch: Option<bool>,
    /// What Tiled calls the tile's class or its type.
    pub class: String,
    /// The tile's own custom properties.
    pub properties: Properties,
    /// The tile's colliders, if it says whether it has any.
    pub(super) colliders: Option<Vec<TileCollider>>,
}

impl Tile {
    /// The image that the tile shows after some milliseconds.
    #[inline]
    pub fn image(&self, ms: u64) -> AtlasId {
        let ms = ms.saturating_sub(1) % self.frames[self.frames.len() - 1].1.max(1);
        self.frames.iter().find(|&&(_, end)| ms < end).unwrap_or(&self.frames[0]).0
    }
}

#[derive(Default)]
pub(super) struct Tileset {
    pub(super) name: String,
    pub(super) has_solids: bool,
    pub(super) tiles: HashMap<u32, Rc<Tile>>,
    /// The columns of the tileset's sheet, or 0 if each tile has an image of its own.
    pub(super) columns: u32,
    /// The first tile of each class.
    pub(super) classes: HashMap<String, u32>,
    pub(super) largest: DVec2,
    pub(super) offset: DVec2,
}

/// A map's tilesets, each with the number of its first tile, in the order of those numbers.
pub(super) type Tilesets = Vec<(u32, Rc<Tileset>)>;

/// The tile of a cell.
#[inline]
pub(super) fn find(tilesets: &[(u32, Rc<Tileset>)], cell: u32) -> Option<&Rc<Tile>> {
    let (first, tileset) = tilesets.iter().rfind(|(first, _)| *first <= cell & NUMBER)?;
    tileset.tiles.get(&((cell & NUMBER) - first))
}

/// An object that others start from.
pub(super) struct ObjectTemplate {
    pub(super) document: Document,
    pub(super) tilesets: Tilesets,
}

/// What the maps of a game have read so far, by the paths that errors show.
#[derive(Default)]
pub struct Library {
    /// The game's projection.
    pub projection: Projection,
    listings: HashMap<(Option<String>, String), Vec<String>>,
    images: HashMap<(Key, Option<Rgba>), Result<AtlasId, Reported>>,
    tilesets: HashMap<Key, Result<Rc<Tileset>, Reported>>,
    templates: HashMap<Key, Result<Rc<ObjectTemplate>, Reported>>,
    pub(super) cells: usize,
    /// The bytes that layers and objects have copied from groups, templates and tiles.
    pub(super) copied: usize,
}

/// A mod, and a path in it.
type Key = (Option<String>, String);

impl Library {
    /// The file that a node names. Its name must be spelt as it is there, whatever this system would let pass.
    fn locate(&mut self, reader: &mut Reader<'_>, node: Node<'_>, key: &str, noun: &str) -> Result<Key, Reported> {
        let files = reader.package.files;
        let path = node.path(key);
        let written = node.text(key);
        let owner = reader.package.namespace.owner().map(String::from);
        let flaw = |problem: &str| node.flaw(written, format!("the {noun} `{written}` {problem}"));
        let missing = || flaw("is not there").help(format!("it would be `{}`", files.show(&path)));
        let found = if !files.is_confined() {
            files.read(&path).map(|_| path.clone()).map_err(|_| missing())
        } else if is_absolute(&path) || path.starts_with("../") {
            Err(flaw("is outside its game or mod")
                .help("move it inside, such as under maps/, and add it again in Tiled"))
        } else {
            let top = path.split_once('/').map_or("", |(top, _)| top);
            let list =
                || if top.is_empty() { files.top().into_iter().collect() } else { files.list(top).unwrap_or_default() };
            let listed = self.listings.entry((owner.clone(), top.into())).or_insert_with(list);
            let wanted = composed(&path);
            listed.iter().find(|it| composed(it) == wanted).cloned().ok_or_else(|| {
                let alike = listed.iter().find(|it| composed(it).to_lowercase() == wanted.to_lowercase());
                alike.map_or_else(missing, |it| {
                    flaw(&format!("differs from `{it}` only in case")).help("spell them the same")
                })
            })
        };
        keep(reader, found).map(|path| (owner, path))
    }

    pub(super) fn image(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut Art,
    ) -> Result<AtlasId, Reported> {
        let key = self.locate(reader, node, "image", "image")?;
        let clear = node.color("transparentcolor");
        *self.images.entry((key.clone(), clear)).or_insert_with(|| {
            let added = reader.package.files.read(&key.1).map_err(|error| error.to_string()).and_then(|bytes| {
                if has_extension(&key.1, &["ase", "aseprite"]) {
                    return Ok(aseprite::File::parse(&bytes)?.render(None, art)?[0]);
                }
                let mut image = art.decode(&bytes)?;
                if let Some([r, g, b, _]) = clear {
                    image.make_clear([r, g, b]);
                }
                art.add(&image)
            });
            let flaw = |cause| {
                node.flaw(node.text("image"), format!("cannot read the image `{}`: {cause}", node.text("image")))
            };
            keep(reader, added.map_err(|cause| flaw(cause).help("an image is a PNG or an Aseprite file")))
        })
    }

    pub(super) fn template(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut Art,
    ) -> Result<Rc<ObjectTemplate>, Reported> {
        let key = self.locate(reader, node, "template", "template")?;
        if !self.templates.contains_key(&key) {
            let template = Document::read(reader, &key.1).and_then(|document| {
                let tileset = Some(document.root().child("tileset")).filter(|it| !it.json.is_null());
                let tilesets = tileset.map(|it| self.tileset(reader, it, art)).transpose()?.into_iter().collect();
                Ok(Rc::new(ObjectTemplate { document, tilesets }))
            });
            self.templates.insert(key.clone(), template);
        }
        self.templates[&key].clone()
    }

    /// The tileset that a node is or names, with the number of its first tile.
    pub(super) fn tileset(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut Art,
    ) -> Result<(u32, Rc<Tileset>), Reported> {
        let first = keep(reader, node.whole("firstgid", 1))?.min(NUMBER);
        if node.text("source").is_empty() {
            return self.read_tileset(reader, node, art).map(|it| (first, it));
        }
        let key = self.locate(reader, node, "source", "tileset")?;
        if !self.tilesets.contains_key(&key) {
            let tileset = Document::read(reader, &key.1).and_then(|it| self.read_tileset(reader, it.root(), art));
            self.tilesets.insert(key.clone(), tileset);
        }
        self.tilesets[&key].clone().map(|it| (first, it))
    }

    fn read_tileset(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut Art,
    ) -> Result<Rc<Tileset>, Reported> {
        let mut image =
            |node: Node<'_>| (!node.text("image").is_empty()).then(|| self.image(reader, node, art)).transpose();
        let sheet = image(node);
        let own = Vec::from_iter(node.list("tiles").map(image));
        let tileset = assemble(node, sheet?, own.into_iter().collect::<Result<_, _>>()?, art);
        keep(reader, tileset).map(Rc::new)
    }
}

/// Builds a tileset. `own` has the image of each tile that the tileset lists, if the tile has one to itself.
fn assemble(node: Node<'_>, sheet: Option<AtlasId>, own: Vec<Option<AtlasId>>, art: &mut Art) -> Parsed<Tileset> {
    const ALIGNMENTS: [&str; 10] =
        ["unspecified", "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    let (mut images, mut columns) = (BTreeMap::new(), 0);
    if let Some(sheet) = sheet {
        let cell = [node.whole("tilewidth", 1)?, node.whole("tileheight", 1)?];
        let (margin, spacing) = (node.whole("margin", 0)?, node.whole("spacing", 0)?);
        let cut = art.cut(sheet, cell, margin, spacing);
        columns = art.grid(sheet, cell, margin, spacing)[0];
        images.extend((0..).zip(cut.map_err(|cause| node.flaw(node.text("image"), cause))?));
    }
    let mut details = HashMap::new();
    for (tile, image) in node.list("tiles").zip(own) {
        let id = tile.whole("id", 0)?.min(NUMBER);
        details.insert(id, tile);
        let Some(image) = image else { continue };
        let [width, height] = [tile.whole("width", 0)?, tile.whole("height", 0)?];
        let mut part =
            || art.atlas.add_part(image, [tile.whole("x", 0).ok()?, tile.whole("y", 0).ok()?], [width, height]);
        let outside = || tile.flaw(tile.text("image"), format!("the tile {id} reaches outside its image"));
        images.insert(id, if width == 0 { image } else { part().ok_or_else(outside)? });
    }

    let alignment = node
        .choice("objectalignment", &ALIGNMENTS)?
        .checked_sub(1)
        .map(|at| dvec2((at % 3) as f64, (at / 3) as f64) / 2.0);
    let stretch = (node.text("tilerendersize") == "grid").then(|| node.text("fillmode") == "preserve-aspect-fit");
    let mut tileset = Tileset { offset: node.child("tileoffset").pair(["x", "y"], 0.0)?, ..Tileset::default() };
    tileset.name = node.text("name").into();
    tileset.columns = columns;
    for (&id, &image) in &images {
        let detail = details.get(&id);
        let mut frames = Vec::new();
        let mut end = 0;
        for frame in detail.into_iter().flat_map(|it| it.list("animation")) {
            end += u64::from(frame.whole("duration", 0)?);
            frames.extend(images.get(&frame.whole("tileid", 0)?).map(|&image| (image, end)));
        }
        frames.extend(frames.is_empty().then_some((image, 1)));
        let (class, properties) = detail.map(|it| (it.class().to_owned(), it.properties())).unwrap_or_default();
        tileset.classes.entry_ref(&class).and_modify(|first| *first = id.min(*first)).or_insert(id);
        let colliders = detail.map(|&it| TileCollider::read(it)).transpose()?.flatten();
        tileset.has_solids |= colliders.is_some();
        let size = DVec2::from(art.atlas.size_of(image).map(f64::from));
        tileset.largest = tileset.largest.max(size);
        tileset.tiles.insert(
            id,
            Rc::new(Tile { frames, size, offset: tileset.offset, alignment, stretch, class, properties, colliders }),
        );
    }
    Ok(tileset)
}
