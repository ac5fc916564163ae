//! Tiled's maps. Its XML is turned into the form of its JSON, so that one reader knows what the keys mean.

mod cells;
mod collider;
mod document;
mod identity;
mod layers;
mod tilesets;
mod xml;

use std::rc::Rc;

use glam::{DVec2, DVec3, I64Vec2, dvec2};
use runewheel_draw::{AtlasId, Rgba};
use runewheel_vm::{ComponentId, Span, Value};
use runewheel_world::{BreedId, Grid, Layout};
use serde_json::Value as Json;

pub use self::cells::Cells;
pub use self::collider::TileCollider;
pub use self::document::color;
use self::identity::Mark;
pub use self::identity::TileIdentity;
use self::tilesets::Tilesets;
pub use self::tilesets::{Library, Tile};

/// The bits of a cell that turn its tile: mirrored left to right, top to bottom and across the diagonal. On hexagons
/// the third turns it by 60 degrees, and the fourth by 120.
pub const FLIPS: [u32; 4] = [1 << 31, 1 << 30, 1 << 29, 1 << 28];
/// The others, which are the tile's number.
pub const NUMBER: u32 = FLIPS[3] - 1;

/// Custom properties, by name.
pub type Properties = serde_json::Map<String, Json>;

/// A map.
pub struct Map {
    /// Where its cells lie.
    pub grid: Grid,
    /// The pixel of it that is drawn on its level's position.
    pub origin: DVec2,
    /// The size of a cell on the ground, if it has solid tiles in the game's view.
    pub ground: Option<DVec2>,
    /// Its first cell, and one past its last. An infinite map's are those around its tiles.
    pub extent: [I64Vec2; 2],
    /// Whether it can have tiles outside those.
    pub is_infinite: bool,
    /// From the back, with what their groups do to them.
    pub layers: Vec<Layer>,
    /// What is behind them.
    pub background: Option<Rgba>,
    /// Where the view's middle is when every layer is in its own place.
    pub parallax_origin: DVec2,
    /// Its own.
    pub properties: Properties,
    tilesets: Tilesets,
    /// What stands for each tileset in a save.
    marks: Vec<Mark>,
}

/// One of a map's layers.
pub struct Layer {
    /// What scripts know it by: the names of its groups and its own, with `/` between. No other has the same.
    pub path: String,
    /// How far its tiles reach out of their cells' boxes.
    pub overhang: DVec2,
    /// How it is drawn.
    pub style: LayerStyle,
    /// What it holds.
    pub content: Content,
}

/// What a layer shares with the groups around it.
#[derive(Clone, Copy)]
pub struct LayerStyle {
    /// In pixels.
    pub offset: DVec2,
    /// How fast it moves with the camera, where 1 is as the world does.
    pub parallax: DVec2,
    /// Red, green, blue and opacity, from 0 to 1.
    pub tint: [f64; 4],
    /// Whether it is drawn.
    pub is_visible: bool,
    /// Its property `order`.
    pub order: Option<i64>,
    /// Its property `solid`. One that moves against the world never is.
    pub is_solid: Option<bool>,
    /// Where its offset puts it in the world. In an isometric game, that makes it higher.
    pub place: DVec3,
}

impl LayerStyle {
    /// The solid parts that a tile has in it.
    #[inline]
    pub fn colliders<'a>(&self, tile: &'a Tile) -> &'a [TileCollider] {
        match (self.is_solid, &tile.colliders) {
            (Some(false), _) | (None, None) => &[],
            (_, Some(own)) => own,
            (Some(true), None) => &[TileCollider::WHOLE],
        }
    }
}

/// What a layer holds.
pub enum Content {
    /// Tiles.
    Tiles(Cells),
    /// Objects, in the order in which they are drawn.
    Objects(Vec<Object>),
    /// An image, and whether it repeats along each axis.
    Image(Option<AtlasId>, [bool; 2]),
}

/// Something that is placed freely.
pub struct Object {
    /// What other objects refer to it by.
    pub id: u32,
    /// What scripts know it by.
    pub name: String,
    /// Its own, or else its tile's.
    pub class: String,
    /// The point that it is turned about, in its layer's pixels.
    pub anchor: DVec2,
    /// The top left of the box around it before it is turned, from there.
    pub corner: DVec2,
    /// That box's width and height.
    pub size: DVec2,
    /// In radians, clockwise.
    pub rotation: f64,
    /// Where it stands in the world, from its layer's place: its middle or, if it is an isometric tile, its foot.
    pub pos: DVec2,
    /// The size of the box that it covers there.
    pub footprint: DVec2,
    /// Those of a polygon or a line, measured as `pos` is.
    pub points: Vec<DVec2>,
    /// The tile that it shows, with its flips.
    pub tile: Option<(Rc<Tile>, u32)>,
    /// From 0, if it is hidden, to 1.
    pub opacity: f64,
    /// Its own, over its template's and its tile's.
    pub properties: Properties,
    /// Where it is written.
    pub span: Span,
    /// The actor that it stands for, if its class is a breed.
    pub spawn: Option<Spawn>,
}

/// The actor that an object stands for.
pub struct Spawn {
    /// What it is spawned from.
    pub breed: BreedId,
    /// The fields that are set, by their positions.
    pub fields: Vec<(ComponentId, usize, Value)>,
    /// Those that are given the actor of another object, with that one's id.
    pub links: Vec<(ComponentId, usize, u32)>,
}

impl Default for Map {
    fn default() -> Self {
        Self {
            grid: Grid { layout: Layout::Orthogonal([false; 2]), cell: DVec2::ONE },
            origin: DVec2::ZERO,
            ground: None,
            extent: [I64Vec2::ZERO; 2],
            is_infinite: false,
            layers: Vec::new(),
            background: None,
            parallax_origin: DVec2::ZERO,
            properties: Properties::new(),
            tilesets: Vec::new(),
            marks: Vec::new(),
        }
    }
}

impl Map {
    /// The tile that a cell holds.
    #[inline]
    pub fn tile(&self, cell: u32) -> Option<&Rc<Tile>> {
        tilesets::find(&self.tilesets, cell)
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

    /// How far any can.
    pub fn overhang(&self) -> DVec2 {
        self.tilesets.iter().map(|(_, it)| self.reach(it.largest, it.offset, true)).fold(DVec2::ZERO, DVec2::max)
    }

    /// Every object, with its layer.
    pub fn objects(&self) -> impl Iterator<Item = (&Layer, &Object)> {
        self.layers.iter().flat_map(|layer| {
            let objects = if let Content::Objects(objects) = &layer.content { &objects[..] } else { &[] };
            objects.iter().map(move |object| (layer, object))
        })
    }

    /// The top left and the bottom right of the picture that Tiled exports: its cells, with room for the layers' offsets.
    pub fn canvas(&self) -> [DVec2; 2] {
        let [min, max] = self.grid.bounds(self.extent);
        let offsets = self.layers.iter().map(|layer| layer.style.offset);
        let (least, most) = offsets.fold((DVec2::ZERO, DVec2::ZERO), |(least, most), it| (least.min(it), most.max(it)));
        [min.floor() + least.floor(), min.floor() + (max - min).floor().max(dvec2(1.0, 1.0)) + most.ceil()]
    }
}
