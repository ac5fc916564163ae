//! What maps refer to: tilesets, templates and images. Each is read once, however many maps name it.

use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use glam::{DVec2, dvec2};
use hashbrown::HashMap;
use runewheel_draw::{AtlasId, Pixmap, Rgba};
use runewheel_lang::{Reported, composed};
use runewheel_world::Projection;

use super::custom_types::CustomTypes;
use super::document::{Document, Node, Parsed, keep};
use super::{NUMBER, Properties, TileCollider};
use crate::files::{is_absolute, is_set_aside};
use crate::image_file::ImageFile;
use crate::reader::FileKey;
use crate::{AtlasBuilder, Blob, Reader, aseprite};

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
    /// Whether the tile keeps its proportions as an object of another shape.
    pub(super) keeps_aspect: bool,
    /// What Tiled calls the tile's class or its type.
    pub class: String,
    /// The tile's own custom properties.
    pub properties: Properties,
    /// The tile's colliders, if it says whether it has any.
    pub(super) colliders: Option<Vec<TileCollider>>,
}

impl Tile {
    /// A tile that is an image of some size, and nothing more.
    pub(super) fn plain(image: AtlasId, size: DVec2) -> Self {
        let (offset, alignment, stretch, keeps_aspect, class, properties, colliders) = Default::default();
        Self { frames: vec![(image, 1)], size, offset, alignment, stretch, keeps_aspect, class, properties, colliders }
    }

    /// The size at which the tile is drawn in a cell of some size.
    #[inline]
    pub fn drawn_size(&self, cell: DVec2) -> DVec2 {
        match self.stretch {
            None => self.size,
            Some(false) => cell,
            Some(true) => self.size * (cell / self.size).min_element(),
        }
    }

    /// The image that the tile shows after some milliseconds.
    #[inline]
    pub fn image(&self, ms: u64) -> AtlasId {
        let ms = ms.saturating_sub(1) % self.frames[self.frames.len() - 1].1.max(1);
        self.frames.get(self.frames.partition_point(|&(_, end)| end <= ms)).unwrap_or(&self.frames[0]).0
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

impl Tileset {
    pub(super) fn insert(&mut self, id: u32, tile: Tile) {
        self.classes.entry_ref(&tile.class).and_modify(|first| *first = id.min(*first)).or_insert(id);
        self.has_solids |= tile.colliders.is_some();
        self.largest = self.largest.max(tile.size);
        self.tiles.insert(id, tile.into());
    }
}

/// A map's tilesets, each with the number of its first tile, in the order of those numbers.
pub(super) type Tilesets = Vec<(u32, Rc<Tileset>)>;

/// The tile of a cell.
#[inline]
pub(super) fn find(tilesets: &[(u32, Rc<Tileset>)], cell: u32) -> Option<&Rc<Tile>> {
    let (first, tileset) = tilesets[..tilesets.partition_point(|(first, _)| *first <= cell & NUMBER)].last()?;
    tileset.tiles.get(&((cell & NUMBER) - first))
}

/// An object that others start from.
pub(super) struct ObjectTemplate {
    pub(super) document: Document,
    pub(super) tilesets: Tilesets,
}

/// What the maps of a game have read so far, by the paths that errors show.
#[derive(Default)]
pub(super) struct Library {
    /// The game's projection.
    pub(super) projection: Projection,
    listings: HashMap<(Option<String>, String), Vec<String>>,
    images: HashMap<(FileKey, Option<Rgba>), Result<AtlasId, Reported>>,
    tilesets: HashMap<FileKey, Result<Rc<Tileset>, Reported>>,
    templates: HashMap<FileKey, Result<Rc<ObjectTemplate>, Reported>>,
    /// The custom types of the project that the maps being read belong to.
    pub(super) custom_types: Rc<CustomTypes>,
    pub(super) cells: usize,
    /// How many of LDtk's entities have been read.
    pub(super) entities: u32,
    /// The bytes that layers and objects have copied from groups, templates and tiles.
    pub(super) copied: usize,
}

impl Library {
    /// The file that a node names. Its name must be spelt as it is there, whatever this system would let pass.
    pub(super) fn locate(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        key: &str,
        noun: &str,
    ) -> Result<FileKey, Reported> {
        let files = reader.package.files;
        let path = node.path(key);
        let written = node.text(key);
        let owner = reader.package.namespace.owner().map(String::from);
        let flaw = |problem: &str| node.flaw(written, format!("the {noun} `{written}` {problem}"));
        let missing = || flaw("is not there").help(format!("it would be `{}`", files.show(&path)));
        let found = if !files.is_package() {
            files.open(&path).map(|_| path.clone()).map_err(|_| missing())
        } else if is_absolute(&path) || path.starts_with("../") {
            Err(flaw("is outside its game or mod")
                .help("move it inside, such as under maps/, and add it again in the editor"))
        } else if is_set_aside(&path) {
            Err(flaw("is not read, because a name that starts with `.`, `#` or `~` is passed over").help("rename it"))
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
        keep(reader, found).inspect(|path| reader.mark_read(path)).map(|path| (owner, path))
    }

    /// The image that a key names, for tiles to be cut from.
    pub(super) fn image(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        key: &str,
        art: &mut AtlasBuilder,
    ) -> Result<AtlasId, Reported> {
        self.read_image(reader, (node, key), art, false)
    }

    /// The image that a key names, to be drawn whole. A large one may be deferred.
    pub(super) fn backdrop(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        key: &str,
        art: &mut AtlasBuilder,
    ) -> Result<AtlasId, Reported> {
        self.read_image(reader, (node, key), art, true)
    }

    fn read_image(
        &mut self,
        reader: &mut Reader<'_>,
        (node, key): (Node<'_>, &str),
        art: &mut AtlasBuilder,
        may_defer: bool,
    ) -> Result<AtlasId, Reported> {
        let clear = node.color("transparentcolor");
        let mut add = |reader: &mut Reader<'_>, blob: Result<Blob, String>, path: &str| {
            let added = blob.and_then(|blob| {
                if aseprite::is_one(&blob) {
                    return aseprite::File::parse(&blob.read().map_err(|it| it.to_string())?)?.first_frame(art);
                } else if may_defer && clear.is_none() {
                    return art.add_file(ImageFile::open(blob)?, reader.package.files.show(path));
                }
                let mut image = art.decode(&ImageFile::open(blob)?)?;
                clear.into_iter().for_each(|[r, g, b, _]| image.make_clear([r, g, b]));
                art.add(&image)
            });
            let name = Some(node.text(key)).filter(|it| !it.is_empty());
            let subject = name.map_or("the image that is inside this file".into(), |it| format!("the image `{it}`"));
            keep(
                reader,
                added.map_err(|cause| {
                    node.flaw(name.unwrap_or("<image"), format!("cannot read {subject}: {cause}")).into()
                }),
            )
        };
        if let Some(text) = node.get("embedded").as_str() {
            let bytes = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
            return add(reader, bytes.map(Blob::new).map_err(|it| it.to_string()), &node.document.path);
        }
        let file = self.locate(reader, node, key, "image")?;
        *self
            .images
            .entry((file.clone(), clear))
            .or_insert_with(|| add(reader, reader.package.files.open(&file.1).map_err(|it| it.to_string()), &file.1))
    }

    pub(super) fn template(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut AtlasBuilder,
    ) -> Result<Rc<ObjectTemplate>, Reported> {
        let key = self.locate(reader, node, "template", "template")?;
        if !self.templates.contains_key(&key) {
            let template = Document::read(reader, &key.1, &self.custom_types).and_then(|document| {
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
        art: &mut AtlasBuilder,
    ) -> Result<(u32, Rc<Tileset>), Reported> {
        let first = keep(reader, node.whole("firstgid", 1))?.min(NUMBER);
        if node.text("source").is_empty() {
            return self.read_tileset(reader, node, art).map(|it| (first, it));
        }
        if [":/", "qrc:/"].iter().any(|it| node.text("source").starts_with(it)) {
            // The rules of automapping use a few tiles that are built into Tiled, and are not meant to be seen.
            let (mut tileset, image) = (Tileset::default(), art.add(&Pixmap::filled([1, 1], [0; 4])));
            let image = keep(reader, image.map_err(|cause| node.flaw("", cause).into()))?;
            (0..8).for_each(|id| tileset.insert(id, Tile::plain(image, DVec2::ONE)));
            return Ok((first, tileset.into()));
        }
        let key = self.locate(reader, node, "source", "tileset")?;
        if !self.tilesets.contains_key(&key) {
            let tileset = Document::read(reader, &key.1, &self.custom_types)
                .and_then(|it| self.read_tileset(reader, it.root(), art));
            self.tilesets.insert(key.clone(), tileset);
        }
        self.tilesets[&key].clone().map(|it| (first, it))
    }

    fn read_tileset(
        &mut self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        art: &mut AtlasBuilder,
    ) -> Result<Rc<Tileset>, Reported> {
        for slip in node.list("tiles").flat_map(|tile| tile.misspellings(&TileCollider::PROPERTIES)).take(100) {
            reader.warn_once(slip.locate(&reader.sources));
        }
        let mut image = |node: Node<'_>| has_image(node).then(|| self.image(reader, node, "image", art)).transpose();
        let sheet = image(node);
        let own = Vec::from_iter(node.list("tiles").map(image));
        let tileset = assemble(node, sheet?, own.into_iter().collect::<Result<_, _>>()?, art);
        keep(reader, tileset).map(Rc::new)
    }
}

pub(super) fn has_image(node: Node<'_>) -> bool {
    !node.text("image").is_empty() || node.get("embedded").is_string()
}

/// Builds a tileset. `own` has the image of each tile that the tileset lists, if the tile has one to itself.
fn assemble(
    node: Node<'_>,
    sheet: Option<AtlasId>,
    own: Vec<Option<AtlasId>>,
    art: &mut AtlasBuilder,
) -> Parsed<Tileset> {
    const ALIGNMENTS: [&str; 10] =
        ["unspecified", "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    let (mut images, mut columns) = (BTreeMap::new(), 0);
    if let Some(sheet) = sheet {
        let cell = [node.whole("tilewidth", 1)?, node.whole("tileheight", 1)?];
        let (margin, spacing) = (node.whole("margin", 0)?, node.whole("spacing", 0)?);
        let cut = art.cut(sheet, cell, margin, spacing);
        let cut = cut.map_err(|cause| node.flaw(node.text("image"), cause))?;
        // Tiles go by the columns that the image had when Tiled last saw it.
        let real = art.grid(sheet, cell, margin, spacing)[0];
        let by_width = node.whole("imagewidth", 0)?.saturating_add(spacing).saturating_sub(margin)
            / cell[0].saturating_add(spacing);
        columns = [node.whole("columns", 0)?, by_width].into_iter().find(|&it| it > 0).unwrap_or(real).min(1 << 14);
        let kept = (0..).zip(cut).filter(|(at, _)| at % real < columns);
        images.extend(kept.map(|(at, image)| (at / real * columns + at % real, image)));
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
    let keeps_aspect = node.text("fillmode") == "preserve-aspect-fit";
    let stretch = (node.text("tilerendersize") == "grid").then_some(keeps_aspect);
    let mut tileset = Tileset { offset: node.child("tileoffset").pair(["x", "y"], 0.0)?, ..Tileset::default() };
    tileset.name = node.text("name").into();
    tileset.columns = columns;
    for (&id, &image) in &images {
        let detail = details.get(&id);
        let mut frames = Vec::new();
        let mut end = 0u64;
        for frame in detail.into_iter().flat_map(|it| it.list("animation")) {
            // A frame that has no duration holds for ever.
            end = end.saturating_add(Some(frame.whole("duration", 0)?.into()).filter(|&it| it > 0).unwrap_or(u64::MAX));
            frames.extend(images.get(&frame.whole("tileid", 0)?).map(|&image| (image, end)));
        }
        frames.extend(frames.is_empty().then_some((image, 1)));
        let class = detail.map_or("", |it| it.class());
        let properties = detail.map(|it| it.properties(it.defaults(class, &["tile"]))).unwrap_or_default();
        let colliders = detail.map(|&it| TileCollider::read(it, &properties)).transpose()?.flatten();
        let (size, offset) = (DVec2::from(art.atlas.size_of(image).map(f64::from)), tileset.offset);
        let class = class.into();
        tileset
            .insert(id, Tile { frames, size, offset, alignment, stretch, keeps_aspect, class, properties, colliders });
    }
    Ok(tileset)
}
