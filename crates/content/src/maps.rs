//! Maps from Tiled and LDtk. Tiled's XML is turned into the form of its JSON, so that one reader knows what the keys mean.
//!
//! The crate `tiled` reads no JSON, and neither it nor those for LDtk give errors a place or keep to limits.

mod blank;
mod cells;
mod collider;
mod custom_types;
mod document;
mod files;
mod identity;
mod layers;
mod ldtk;
mod old_json;
mod property;
mod solids;
mod tilesets;
mod worlds;
mod xml;

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{DVec2, DVec3, I64Vec2, dvec2};
use runewheel_draw::{AtlasId, Rgba};
use runewheel_vm::{ComponentId, Span, Value, inserted};
use runewheel_world::builtin::MapId;
use runewheel_world::{BreedId, Grid, Layout};

pub use self::cells::{Cells, Piece};
pub use self::collider::TileCollider;
pub use self::document::color;
pub(crate) use self::files::read_all;
pub use self::files::read_alone;
use self::identity::Mark;
pub use self::identity::TileIdentity;
use self::property::letters;
pub(crate) use self::property::loose;
pub use self::property::{Properties, Property};
pub use self::tilesets::Tile;
use self::tilesets::{Library, Tilesets};
pub use self::worlds::Site;

/// The bits of a cell that turn its tile: mirrored left to right, top to bottom and across the diagonal. On hexagons
/// the third turns it by 60 degrees, and the fourth by 120.
pub const FLIPS: [u32; 4] = [1 << 31, 1 << 30, 1 << 29, 1 << 28];
/// The bits of a cell that are not flips, which are the tile's number.
pub const NUMBER: u32 = FLIPS[3] - 1;

/// A map.
pub struct Map {
    /// Where the map's cells lie.
    pub grid: Grid,
    /// The pixel of the map that is drawn at its level's position.
    pub origin: DVec2,
    /// Whether any of the map's tiles can be solid in the game's view.
    pub has_solids: bool,
    /// The size of a cell on the ground, if the map has solids and its cells are rectangles there.
    pub ground: Option<DVec2>,
    /// The map's first cell, and one past its last. An infinite map's extent is the box around its tiles.
    pub extent: [I64Vec2; 2],
    /// Whether the map can have tiles outside its extent.
    pub is_infinite: bool,
    /// The map's layers from the back, with their groups' styles applied.
    pub layers: Vec<Layer>,
    /// The colour behind the layers.
    pub background: Option<Rgba>,
    /// Where the view's middle is when every layer is in its own place.
    pub parallax_origin: DVec2,
    /// The map's own custom properties.
    pub properties: Properties,
    /// If this is a world and no map of its own: its maps, each with where its origin is and with its site.
    pub members: Vec<(MapId, DVec2, Site)>,
    /// The first world that has this map, and the map's position among that world's members.
    pub world: Option<(MapId, usize)>,
    /// If the map is a level of LDtk's, its size in pixels, which need not be a whole number of cells.
    pub ldtk_size: Option<DVec2>,
    tilesets: Tilesets,
    /// What stands for each tileset in a save.
    marks: Vec<Mark>,
    solid_reach: OnceCell<DVec2>,
    object_solids: OnceCell<solids::ObjectSolids>,
}

/// One of a map's layers.
pub struct Layer {
    /// The layer's name for scripts: its groups' names and its own, with `/` between. It is unique in the map.
    pub path: String,
    /// How far the layer's tiles reach out of their cells' boxes.
    pub overhang: DVec2,
    /// How the layer is drawn.
    pub style: LayerStyle,
    /// The layer's tiles, objects or image.
    pub content: Content,
}

/// What a layer shares with the groups around it.
#[derive(Clone, Copy)]
pub struct LayerStyle {
    /// The layer's offset, in pixels.
    pub offset: DVec2,
    /// How fast the layer moves with the camera, where 1 is as the world does.
    pub parallax: DVec2,
    /// The layer's tint: red, green, blue and opacity, from 0 to 1.
    pub tint: [f64; 4],
    /// Whether the layer is drawn.
    pub is_visible: bool,
    /// The layer's property `order`.
    pub order: Option<i64>,
    /// The layer's blend mode, or its property `blend`.
    pub blend: runewheel_draw::Blend,
    /// The layer's property `lit`.
    pub is_lit: bool,
    /// The layer's property `solid`. A layer with parallax is never solid.
    pub is_solid: Option<bool>,
    /// Where the layer's offset puts it in the world. In an isometric game, an upward offset is height.
    pub place: DVec3,
}

impl Default for LayerStyle {
    fn default() -> Self {
        Self {
            offset: DVec2::ZERO,
            parallax: DVec2::ONE,
            tint: [1.0; 4],
            is_visible: true,
            order: None,
            blend: runewheel_draw::Blend::Normal,
            is_lit: true,
            is_solid: None,
            place: DVec3::ZERO,
        }
    }
}

impl LayerStyle {
    /// The colliders that a tile has in a layer of this style.
    #[inline]
    pub fn colliders<'a>(&self, tile: &'a Tile) -> &'a [TileCollider] {
        match (self.is_solid, &tile.colliders) {
            (Some(false), _) | (None, None) => &[],
            (_, Some(own)) => own,
            (Some(true), None) => const { &[TileCollider::WHOLE] },
        }
    }
}

/// What a layer holds.
pub enum Content {
    /// The cells of a tile layer.
    Tiles(Cells),
    /// Objects, in the order in which they are drawn.
    Objects(Vec<Object>),
    /// An image, and whether it repeats along each axis.
    Image(Option<AtlasId>, [bool; 2]),
}

/// What an object has been drawn as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Figure {
    Rectangle,
    Ellipse,
    Capsule,
    Polygon,
    Polyline,
}

impl Figure {
    fn of(object: document::Node<'_>) -> Self {
        let has_points = |key| object.list(key).next().is_some();
        match () {
            _ if has_points("polygon") => Self::Polygon,
            _ if has_points("polyline") => Self::Polyline,
            _ if object.flag("ellipse", false) => Self::Ellipse,
            _ if object.flag("capsule", false) => Self::Capsule,
            _ => Self::Rectangle,
        }
    }
}

/// An object of a map, which is placed freely and not in a cell.
pub struct Object {
    /// The id that other objects refer to this one by.
    pub id: u32,
    /// The object's place in the order of spawning.
    pub sequence: u32,
    /// The name that scripts know the object by.
    pub name: String,
    /// The object's own class, or else its tile's.
    pub class: String,
    /// The point that the object is rotated about, in its layer's pixels.
    pub anchor: DVec2,
    /// The top left of the object's box before rotation, measured from `anchor`.
    pub corner: DVec2,
    /// The width and height of the object's box before rotation.
    pub size: DVec2,
    /// The point of the box that `pos` stands for, before rotation and measured from `anchor`.
    pub middle: DVec2,
    /// The scale that the object gives its actor.
    pub scale: Option<DVec2>,
    /// The object's rotation, in radians, clockwise.
    pub rotation: f64,
    /// The object's position in the world, from its layer's place: its middle or, for an isometric tile, its foot.
    pub pos: DVec2,
    /// The size of the box that the object covers in the world.
    pub footprint: DVec2,
    /// What the object has been drawn as.
    pub(crate) figure: Figure,
    /// The points of a polygon or a line, measured as `pos` is.
    pub points: Vec<DVec2>,
    /// The tile that the object shows, with its flips.
    pub tile: Option<(Rc<Tile>, u32)>,
    /// The object's opacity, from 0, if it is hidden, to 1.
    pub opacity: f64,
    /// The object's own properties, over its template's and its tile's.
    pub properties: Properties,
    /// Where the object is written.
    pub span: Span,
    /// The actor that the object stands for, if its class is a breed.
    pub spawn: Option<Spawn>,
}

impl Object {
    /// An object that is a point and nothing more.
    fn at(anchor: DVec2, span: Span) -> Self {
        let [corner, size, middle, footprint] = [DVec2::ZERO; 4];
        let (name, class, points, properties) = Default::default();
        Self {
            id: 0,
            sequence: 0,
            name,
            class,
            anchor,
            corner,
            size,
            middle,
            scale: None,
            rotation: 0.0,
            pos: anchor,
            footprint,
            figure: Figure::Rectangle,
            points,
            tile: None,
            opacity: 1.0,
            properties,
            span,
            spawn: None,
        }
    }
}

/// The actor that an object stands for.
pub struct Spawn {
    /// The breed that the actor is spawned from.
    pub breed: BreedId,
    /// How many spawning objects before this one have its id. Old maps and careless merges have such twins.
    pub twin: u32,
    /// The fields that are set, by their positions.
    pub fields: Vec<(ComponentId, usize, Value)>,
    /// The fields that are given the actors of other objects, each with those objects' ids.
    pub links: Vec<(ComponentId, usize, Vec<u32>)>,
    /// The fields that hold points of the map, which count from where its level is.
    pub points: Vec<(ComponentId, usize)>,
}

impl Default for Map {
    fn default() -> Self {
        Self {
            grid: Grid { layout: Layout::Orthogonal([false; 2]), cell: DVec2::ONE },
            origin: DVec2::ZERO,
            has_solids: false,
            ground: None,
            extent: [I64Vec2::ZERO; 2],
            is_infinite: false,
            layers: Vec::new(),
            background: None,
            parallax_origin: DVec2::ZERO,
            properties: Properties::new(),
            members: Vec::new(),
            world: None,
            ldtk_size: None,
            tilesets: Vec::new(),
            marks: Vec::new(),
            solid_reach: OnceCell::new(),
            object_solids: OnceCell::new(),
        }
    }
}

impl Map {
    /// The tile that a cell holds.
    #[inline]
    pub fn tile(&self, cell: u32) -> Option<&Rc<Tile>> {
        tilesets::find(&self.tilesets, cell)
    }

    /// Whether the cells are hexagons, on which a tile's last two flips are turns.
    pub fn is_hexagonal(&self) -> bool {
        matches!(self.grid.layout, Layout::Staggered { side: 1.0.., .. })
    }

    /// The number of the first tile that has a class.
    pub fn tile_of_class(&self, class: &str) -> Option<u32> {
        self.tilesets.iter().find_map(|(first, tileset)| Some(first + tileset.classes.get(class)?))
    }

    /// How far a tile of some size and offset reaches out of its cell's box, if it may be turned or if not.
    fn reach(&self, size: DVec2, offset: DVec2, is_turned: bool) -> DVec2 {
        let size = if is_turned { DVec2::splat(size.max_element() * 1.5) } else { size };
        (size - self.grid.cell).max(DVec2::ZERO) + offset.abs()
    }

    /// How far any tile of the map's tilesets can reach out of its cell's box.
    pub fn overhang(&self) -> DVec2 {
        self.tilesets.iter().map(|(_, it)| self.reach(it.largest, it.offset, true)).fold(DVec2::ZERO, DVec2::max)
    }

    pub(crate) fn objects_mut(&mut self) -> impl Iterator<Item = &mut Object> {
        let layers = self.layers.iter_mut();
        layers.filter_map(|it| if let Content::Objects(all) = &mut it.content { Some(all) } else { None }).flatten()
    }

    /// The classes of the tiles that are solid, in order.
    pub fn solid_classes(&self) -> Vec<&str> {
        let tiles = self.tilesets.iter().flat_map(|(_, it)| it.tiles.values());
        let solid = tiles.filter(|it| it.colliders.as_ref().is_some_and(|it| !it.is_empty()) && !it.class.is_empty());
        Vec::from_iter(inserted::<_, std::collections::BTreeSet<_>>(solid.map(|it| &*it.class)))
    }

    /// Every object, with its layer.
    pub fn objects(&self) -> impl Iterator<Item = (&Layer, &Object)> {
        self.layers.iter().flat_map(|layer| {
            let objects = if let Content::Objects(objects) = &layer.content { &objects[..] } else { &[] };
            objects.iter().map(move |object| (layer, object))
        })
    }

    /// Whether a script's name stands for one of the map's. In LDtk's, capitals and underscores do not matter.
    pub fn is_named(&self, own: &str, wanted: &str) -> bool {
        own == wanted || (self.ldtk_size.is_some() && letters(own).eq(letters(wanted)))
    }

    /// One of the map's, a tile's or an object's properties, as text.
    pub fn text_of(&self, properties: &Properties, name: &str) -> Option<String> {
        let alike = || properties.iter().take(200).find(|(own, _)| self.is_named(own, name)).map(|(_, it)| it);
        properties.get(name).or_else(|| self.ldtk_size.and_then(|_| alike()))?.to_text()
    }

    /// The top left and the bottom right of the map, if it has this extent.
    pub fn bounds(&self, extent: [I64Vec2; 2]) -> [DVec2; 2] {
        self.ldtk_size.map_or_else(|| self.grid.bounds(extent), |size| [DVec2::ZERO, size])
    }

    /// The top left and the bottom right of the image that Tiled exports: the cells, with room for layers' offsets.
    pub fn canvas(&self) -> [DVec2; 2] {
        let [min, max] = self.bounds(self.extent);
        let offsets = self.layers.iter().map(|layer| layer.style.offset).filter(|_| self.ldtk_size.is_none());
        let (least, most) = offsets.fold((DVec2::ZERO, DVec2::ZERO), |(least, most), it| (least.min(it), most.max(it)));
        [min.floor() + least.floor(), min.floor() + (max - min).floor().max(dvec2(1.0, 1.0)) + most.ceil()]
    }
}
