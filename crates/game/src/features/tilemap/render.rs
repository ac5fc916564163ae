//! Draws the part of a map that is in view, as Tiled would.

use std::f64::consts::FRAC_PI_3;

use glam::{DVec2, I64Vec2, dvec2};
use runewheel_content::maps::{Cells, Content, FLIPS, Layer, LayerStyle, Map, Object, Piece, Tile};
use runewheel_draw::{Area, Atlas, AtlasId, DrawList, DrawnImage, Primitive, Rgba, Style, TileSprite, tint};
use runewheel_world::Row;
use runewheel_world::builtin::DEFAULT_ORDER;

use super::Tiles;
use crate::features::sprite::Sprite;
use crate::sim::{Cx, DrawContext, Shot, blended, single};

/// The most cells and objects that are looked at for one frame.
pub(crate) const MOST_IN_A_FRAME: usize = 4_000_000;

/// Draws the layers of one map.
pub struct MapRenderer<'a> {
    /// The draw list that the layers are added to.
    pub frame: &'a mut DrawList,
    /// The atlas that has the map's images.
    pub atlas: &'a Atlas,
    /// The map to draw.
    pub map: &'a Map,
    /// The map's first cell, and one past its last.
    pub extent: [I64Vec2; 2],
    /// The shot that shows the map.
    pub shot: Shot,
    /// The time in milliseconds, for animated tiles.
    pub ms: u64,
    /// In a game, gives the pose of an object that spawns an actor, if its tile is to stand for that. Only there do layers have parallax.
    pub poses: Option<&'a Poses<'a>>,
    /// How many more cells and objects may be looked at.
    pub room: &'a mut usize,
}

type Poses<'a> = dyn Fn(&Object) -> Option<Pose> + 'a;

/// How an actor that has no image of its own shows its object's tile.
pub struct Pose {
    /// Where the actor is, in the world's pixels.
    point: DVec2,
    rotation: f64,
    /// The actor's scale, over the one that its object gave it.
    scale: DVec2,
    /// What the actor's `Sprite` says, if it has one: its order, its tint and its flips.
    sprite: Option<(i64, Rgba, [bool; 2])>,
}

/// How one layer is drawn.
#[derive(Clone, Copy)]
struct Brush {
    /// Where the layer's (0, 0) is in the world.
    origin: DVec2,
    order: i64,
    /// The order of what stands up. In an isometric game that is sorted among the sprites.
    upright_order: i64,
    style: LayerStyle,
    tint: Rgba,
}

impl Brush {
    fn faded(mut self, opacity: f64) -> Self {
        self.tint[3] = (f64::from(self.tint[3]) * opacity).round() as u8;
        self
    }
}

impl MapRenderer<'_> {
    /// Draws a layer. `pos` and `order` are the level's. `cells` gives what each cell holds, if the layer is of tiles.
    pub fn layer(&mut self, layer: &Layer, pos: DVec2, order: i64, overhang: DVec2, cells: impl Fn(I64Vec2) -> u32) {
        let style = layer.style;
        let (camera, zoom) = (self.shot.transform.origin, self.shot.transform.zoom.factor());
        let middle = camera + self.shot.area.min.midpoint(self.shot.area.max) / zoom;
        let parallax = if self.poses.is_some() { style.parallax } else { DVec2::ONE };
        let mut origin = pos + style.offset + (1.0 - parallax) * (middle - pos - self.map.parallax_origin);
        let mut shot = Shot { style: blended(self.shot.style, style.blend, style.is_lit), ..self.shot };
        self.frame.set_style(shot.style);
        if parallax != DVec2::ONE && self.frame.is_snapping() {
            // The layer scrolls at its own pace, so it lies its own way between the screen's pixels.
            let corner = (origin - camera) * zoom;
            let rest = corner - (corner + 0.5).floor();
            origin -= rest / zoom;
            shot.style.shift = single(rest + parallax * DVec2::from(shot.style.shift.map(f64::from)));
            self.frame.set_style(shot.style);
        }
        let tint = style.tint.map(|share| (share * 255.0).round() as u8);
        let upright_order =
            style.order.unwrap_or(if self.shot.transform.projection.is_isometric() { DEFAULT_ORDER } else { order });
        let order = if style.place.z > 0.0 { upright_order } else { style.order.unwrap_or(order) };
        let brush = Brush { origin, order, upright_order, style, tint };
        let Area { min, max } = shot.seen();
        let seen = [min, max].map(|it| camera - origin + it / zoom);
        match &layer.content {
            Content::Tiles(file) => self.tiles(brush, [seen[0] - overhang, seen[1] + overhang], file, cells),
            Content::Objects(objects) => objects.iter().try_for_each(|object| self.object(brush, seen, object)),
            &Content::Image(image, repeats) => image.and_then(|image| self.image(brush, seen, image, repeats)),
        };
    }

    /// The depth of something at a point of a layer, whose top is so high above that point.
    fn depth(&self, brush: Brush, point: DVec2, top: f64) -> f64 {
        let (projection, z) = (self.shot.transform.projection, brush.style.place.z);
        projection.depth(projection.unproject(brush.origin + point + dvec2(0.0, z)).extend(z + top))
    }

    /// Counts one more cell or object, unless the frame is full.
    fn take(&mut self) -> Option<()> {
        self.room.checked_sub(1).map(|left| *self.room = left)
    }

    fn tile_sprite(&mut self, brush: Brush, image: AtlasId, (top_left, scale): (DVec2, DVec2), cell: u32) {
        let [x, y, is_transposed, _] = FLIPS.map(|bit| cell & bit != 0);
        let corner = (brush.origin + top_left - self.shot.transform.origin).into();
        let zoom = self.shot.transform.zoom;
        self.frame.push(
            brush.order,
            Primitive::TileSprite(TileSprite {
                image,
                corner,
                scale: single(scale),
                zoom,
                is_transposed,
                flip: [x, y],
                tint: brush.tint,
            }),
        );
    }

    fn tiles(
        &mut self,
        brush: Brush,
        [min, max]: [DVec2; 2],
        file: &Cells,
        cells: impl Fn(I64Vec2) -> u32,
    ) -> Option<()> {
        let map = self.map;
        let [first, last] = if map.is_infinite { [DVec2::MIN, DVec2::MAX] } else { map.grid.bounds(self.extent) };
        let [min, max] = [min.max(first), max.min(last + map.grid.cell)];
        min.cmplt(max).all().then_some(())?;
        map.grid.each_in([min, max], |at| {
            let cell = cells(at);
            let (tile, stack) = (map.tile(cell), file.stack_at(at, cell));
            if stack.map_or(tile.is_none(), <[_]>::is_empty) {
                return self.take();
            }
            // A tile stands on the bottom left of its cell, and is as deep as that cell's middle.
            let (colliders, mut brush) = (tile.map_or(&[][..], |it| brush.style.colliders(it)), brush);
            let top = colliders.iter().filter_map(|it| it.lowest_top()).reduce(f64::max);
            let (stands, top) = (top.is_some(), top.unwrap_or(0.0) * self.shot.transform.projection.unit());
            self.frame.depth = self.depth(brush, map.grid.center(at), top - 0.5);
            brush.order = if stands { brush.upright_order } else { brush.order };
            if let Some(stack) = stack {
                return stack.iter().try_for_each(|piece| self.piece(brush, map.grid.corner(at), piece));
            } else if let Some(tile) = tile {
                let foot = map.grid.corner(at) + dvec2(0.0, map.grid.cell.y);
                let size = tile.drawn_size(map.grid.cell);
                let margin = tile.stretch.map_or(DVec2::ZERO, |_| (map.grid.cell - size) / 2.0);
                self.tile(brush, tile, cell, (foot, dvec2(margin.x, -margin.y - size.y), size, 0.0));
            }
            self.take()
        })
    }

    fn piece(&mut self, brush: Brush, corner: DVec2, piece: &Piece) -> Option<()> {
        let tile = self.map.tile(piece.cell)?;
        self.tile(brush.faded(piece.opacity), tile, piece.cell, (corner, piece.offset, tile.size, 0.0));
        self.take()
    }

    /// Draws a tile, which is placed by a point, its top left from there, its size, and its rotation about that point.
    fn tile(
        &mut self,
        brush: Brush,
        tile: &Tile,
        cell: u32,
        (anchor, corner, size, rotation): (DVec2, DVec2, DVec2, f64),
    ) {
        let image = tile.image(self.ms);
        let corner = corner + tile.offset * size / tile.size;
        let [flip_x, flip_y, third, fourth] = FLIPS.map(|bit| cell & bit != 0);
        let (is_transposed, sixths) =
            if self.map.is_hexagonal() { (false, u8::from(third) + 2 * u8::from(fourth)) } else { (third, 0) };
        // A transposed tile keeps its bottom left.
        let (corner, covered) =
            if is_transposed { (corner + dvec2(0.0, size.y - size.x), dvec2(size.y, size.x)) } else { (corner, size) };
        let scale = size / DVec2::from(self.atlas.size_of(image).map(f64::from));
        if (rotation, sixths) == (0.0, 0) && scale.min_element() > 0.0 {
            return self.tile_sprite(brush, image, (anchor + corner, scale), cell);
        }
        let (turn, flip) = if is_transposed {
            (1.5 * FRAC_PI_3, [flip_y, !flip_x])
        } else {
            (f64::from(sixths) * FRAC_PI_3, [flip_x, flip_y])
        };
        let center = self
            .shot
            .transform
            .place(brush.origin + anchor + DVec2::from_angle(rotation).rotate(corner + covered / 2.0));
        let scale = single(scale * self.shot.transform.zoom.factor());
        let rotation = (rotation + turn) as f32;
        self.frame.sprite(
            brush.order,
            DrawnImage { scale, rotation, flip, tint: brush.tint, ..DrawnImage::new(image, center) },
        );
    }

    fn object(&mut self, mut brush: Brush, [min, max]: [DVec2; 2], object: &Object) -> Option<()> {
        let Some((ref tile, mut cell)) = object.tile else { return self.take() };
        let Object { mut anchor, mut corner, mut size, mut rotation, .. } = *object;
        brush.order = brush.upright_order;
        if let Some(poses) = self.poses.filter(|_| object.spawn.is_some()) {
            let Some(pose) = poses(object) else { return self.take() };
            // The tileset's offset is mirrored with the rest here, and is added again when the tile is drawn.
            let offset = tile.offset * size / tile.size;
            let ends = [corner, corner + size]
                .map(|it| (it + offset - object.middle) * pose.scale - offset * pose.scale.abs());
            (anchor, corner, size, rotation) =
                (pose.point - brush.origin, ends[0].min(ends[1]), size * pose.scale.abs(), pose.rotation);
            let (order, color, flips) =
                pose.sprite.unwrap_or((brush.order, [255; 4], [0, 1].map(|axis| cell & FLIPS[axis] != 0)));
            let flip = |axis: usize| if flips[axis] != (pose.scale[axis] < 0.0) { FLIPS[axis] } else { 0 };
            (brush.order, brush.tint, cell) =
                (order, tint(brush.tint, color), cell & !(FLIPS[0] | FLIPS[1]) | flip(0) | flip(1));
        }
        let reach = (size.abs() * (1.0 + 2.0 * tile.offset.abs() / tile.size) + corner.abs()).element_sum();
        if anchor.cmpgt(min - reach).all() && anchor.cmplt(max + reach).all() {
            self.frame.depth = self.depth(brush, anchor + corner + size * dvec2(0.5, 1.0), 0.0);
            self.tile(brush.faded(object.opacity), tile, cell, (anchor, corner, size, rotation));
        }
        self.take()
    }

    fn image(&mut self, brush: Brush, [min, max]: [DVec2; 2], image: AtlasId, repeats: [bool; 2]) -> Option<()> {
        let size = DVec2::from(self.atlas.size_of(image).map(f64::from));
        let copies = |axis: usize| match repeats[axis] {
            true => (min[axis] / size[axis]).floor() as i32..(max[axis] / size[axis]).ceil() as i32,
            false => 0..1,
        };
        self.frame.depth = f64::MIN;
        copies(1).flat_map(|y| copies(0).map(move |x| dvec2(x.into(), y.into()))).try_for_each(|copy| {
            self.tile_sprite(brush, image, (copy * size, DVec2::ONE), 0);
            self.take()
        })
    }
}

/// Draws an actor's map. `room` is how many more tiles this frame may have.
#[inline(never)]
pub(crate) fn paint(cx: &mut Cx<'_>, row: Row, instance: usize, room: &mut usize) {
    let host = &mut *cx.host;
    let heap = &cx.machine.memory.heap;
    let actor = host.world.at(row);
    let cartridge = &host.cartridge;
    let tiles = Tiles::read(
        host.world.instance_fields(&actor.instances()[instance]),
        &cartridge.assets,
        heap,
        cx.program.types(),
    );
    let (Some(tiles), Some(DrawContext { frame, shot, .. })) = (tiles, &mut host.draw_context) else { return };
    let ms = host.world.tick().saturating_mul(1000) / u64::from(cartridge.manifest.tick_rate);
    if let Some(color) = tiles.map.background {
        frame.set_style(Style { lighting: shot.style.lighting, ..Style::default() });
        frame.rect(i64::MIN, single(shot.area.min), single(shot.area.size()), color);
    }
    let (world, projection) = (&host.world, shot.transform.projection);
    let level = world.levels.get(&world[row].id);
    let pose = |object: &Object| {
        let row =
            world.row(level?.actor((object.id, object.spawn.as_ref()?.twin))?).filter(|&it| world.is_present(it))?;
        let (actor, sprite) = (world.at(row), world.fields(row, cartridge.id::<Sprite>()));
        let look =
            |it| (Sprite::ORDER.get(it), Sprite::TINT.get(it).0, [Sprite::FLIP_X.get(it), Sprite::FLIP_Y.get(it)]);
        sprite.is_none_or(|it| Sprite::IMAGE.get(it).is_none() && Sprite::VISIBLE.get(it)).then(|| Pose {
            point: projection.project(actor.place()),
            rotation: actor.rotation(),
            scale: actor.scale() / object.scale.unwrap_or(DVec2::ONE),
            sprite: sprite.map(look),
        })
    };
    let mut renderer = MapRenderer {
        frame,
        atlas: cartridge.atlas(),
        map: tiles.map,
        extent: tiles.extent,
        shot: *shot,
        ms,
        poses: Some(&pose),
        room,
    };
    for layer in tiles.map.layers.iter().filter(|layer| tiles.is_shown(layer)) {
        renderer.layer(
            layer,
            shot.transform.projection.project(actor.place()) - tiles.map.origin,
            tiles.order,
            tiles.overhang(layer),
            tiles.cells(layer),
        );
    }
}
