//! Where a map's solids are: each tile's colliders lie where its picture is drawn, in a layer or as an object.

use std::f64::consts::FRAC_PI_3;

use glam::{DAffine2, DVec2, DVec3, I64Vec2, dvec2};
use runewheel_world::{Bounds, Convex, Extent, HashGrid, Polygon, Projection, SolidBox, outline};

use super::collider::TilePlacement;
use super::{FLIPS, Layer, Map, Object, Tile};

/// The solids of a map's tile objects, for a level at (0, 0).
pub(super) struct ObjectSolids {
    all: Vec<SolidBox>,
    grid: HashGrid,
}

/// The most convex pieces that the tile objects of one map have as solids.
const MOST_PIECES: usize = 1 << 20;

impl Map {
    /// The transform from the map's pixels to the world, for a layer whose (0, 0) is at `origin`.
    fn to_ground(&self, origin: DVec2, projection: Projection) -> DAffine2 {
        let [x, y] = DVec2::AXES.map(|it| projection.unproject(it));
        DAffine2::from_cols(x, y, origin - projection.unproject(self.origin))
    }

    /// The box that a tile's picture covers in its cell, from the cell's top left. It stands on the bottom left.
    fn picture(&self, tile: &Tile, is_transposed: bool) -> (DVec2, DVec2) {
        let cell = self.grid.cell;
        let size = tile.drawn_size(cell);
        let margin = tile.stretch.map_or(DVec2::ZERO, |_| (cell - size) / 2.0);
        let covered = if is_transposed { dvec2(size.y, size.x) } else { size };
        (dvec2(margin.x, cell.y - margin.y - covered.y) + tile.offset * size / tile.size, covered)
    }

    /// How far the solids of any tile can reach out of the box around its cell, in the map's pixels.
    pub fn solid_reach(&self) -> DVec2 {
        *self.solid_reach.get_or_init(|| {
            let tiles = self.tilesets.iter().filter(|(_, it)| it.has_solids).flat_map(|(_, it)| it.tiles.values());
            let areas =
                tiles.flat_map(|tile| tile.colliders.iter().flatten().filter_map(move |it| Some((tile, it.area?))));
            let reaches = areas.flat_map(|(tile, [min, max])| {
                let out = (0.5 - min / tile.size).max(max / tile.size - 0.5).max_element();
                let out = if (out - 0.5) * tile.size.max_element() < 1.0 { out.min(0.5) } else { out };
                [false, true].map(|is_transposed| {
                    let (corner, size) = self.picture(tile, is_transposed);
                    let reach = if self.is_hexagonal() { DVec2::splat(size.length()) } else { size } * out;
                    (corner + (size - self.grid.cell) / 2.0).abs() + reach - self.grid.cell / 2.0
                })
            });
            reaches.fold(DVec2::ZERO, DVec2::max)
        })
    }

    /// Gives the solids of what a cell holds, in a layer whose (0, 0) is at `origin`. A pit is given as a box whose top
    /// is the floor.
    pub fn solids_of_cell(
        &self,
        layer: &Layer,
        (at, cell): (I64Vec2, u32),
        origin: DVec3,
        projection: Projection,
        give: &mut impl FnMut(SolidBox),
    ) {
        let Some(tile) = self.tile(cell) else { return };
        for collider in layer.style.colliders(tile) {
            let [flip_x, flip_y, third, fourth] = FLIPS.map(|bit| cell & bit != 0);
            let (flips, is_transposed) = ([flip_x, flip_y], third && !self.is_hexagonal());
            let (shift, size) =
                collider.area.map_or((DVec2::ZERO, self.grid.cell), |_| self.picture(tile, is_transposed));
            let frame = TilePlacement {
                corner: shift,
                size,
                own_size: tile.size,
                flips,
                is_transposed,
                then: None,
                z: origin.z,
            };
            let to_ground = || self.to_ground(origin.truncate(), projection);
            match self.ground {
                // The mirror image of an isometric tile has its axes exchanged.
                Some(size) if projection.is_isometric() => {
                    let corner = origin.truncate() + at.as_dvec2() * size;
                    let frame = TilePlacement { corner, size, flips: [false; 2], is_transposed: flip_x, ..frame };
                    collider.filling().place(&frame, projection, give)
                }
                Some(size) => {
                    let corner = origin.truncate() + at.as_dvec2() * size + shift;
                    collider.place(&TilePlacement { corner, ..frame }, projection, give)
                }
                None if collider.area.is_none() => {
                    let corners = self.grid.corners(at).into_iter().map(|it| to_ground().transform_point2(it));
                    collider.place_polygon(&Vec::from_iter(corners), origin.z, projection, give)
                }
                None => {
                    let sixths = if self.is_hexagonal() { u8::from(third) + 2 * u8::from(fourth) } else { 0 };
                    let middle = self.grid.corner(at) + shift + size / 2.0;
                    let then = to_ground() * DAffine2::from_angle_translation(f64::from(sixths) * FRAC_PI_3, middle);
                    collider.place(&TilePlacement { corner: -size / 2.0, then: Some(then), ..frame }, projection, give)
                }
            }
        }
    }

    /// Visits the solids of the tile objects that spawn nothing and are within some bounds of a level at (0, 0), in the
    /// order of the objects. Gives the work done.
    pub fn solids_of_objects(&self, bounds: Bounds, projection: Projection, mut visit: impl FnMut(&SolidBox)) -> usize {
        let ObjectSolids { all, grid } = self.object_solids.get_or_init(|| {
            let mut all = Vec::new();
            for (layer, object) in self.objects().filter(|(_, it)| it.spawn.is_none()) {
                let Some((tile, _)) = object.tile.as_ref().filter(|_| all.len() < MOST_PIECES) else { continue };
                let mut frame = object.frame(layer.style.place - self.origin.extend(0.0));
                if projection.is_isometric() {
                    let corner = layer.style.place.truncate() + object.pos - object.footprint;
                    frame = TilePlacement {
                        corner,
                        size: object.footprint,
                        flips: [false; 2],
                        is_transposed: frame.flips[0],
                        then: None,
                        ..frame
                    };
                }
                // A layer's `solid` is only for its cells, but can take solids away here too.
                for collider in tile.colliders.iter().flatten().filter(|_| layer.style.is_solid != Some(false)) {
                    let filling = projection.is_isometric().then(|| collider.filling());
                    filling.as_ref().unwrap_or(collider).place(&frame, projection, &mut |it| all.push(it));
                }
            }
            let mut grid = HashGrid::new(projection.unit());
            (0..).zip(&all).for_each(|(at, it)| grid.set(at, Some(Extent::around(projection.bounds_of(it.region)))));
            ObjectSolids { all, grid }
        });
        let mut found = Vec::new();
        let work = grid.search(bounds, |_, it| it.meets(&bounds), |at| found.push(at as usize));
        found.sort_unstable();
        found.iter().for_each(|&at| visit(&all[at]));
        work + 30 * found.len()
    }
}

impl Object {
    /// Where the object's tile is drawn, in a layer at `origin`.
    fn frame(&self, origin: DVec3) -> TilePlacement {
        let (own_size, offset, cell) =
            self.tile.as_ref().map_or((self.size, DVec2::ZERO, 0), |(it, cell)| (it.size, it.offset, *cell));
        let (anchor, corner) = (origin.truncate() + self.anchor, self.corner + offset * self.size / own_size);
        let then = (self.rotation != 0.0).then(|| DAffine2::from_angle_translation(self.rotation, anchor));
        let corner = if then.is_some() { corner } else { anchor + corner };
        TilePlacement {
            corner,
            size: self.size,
            own_size,
            flips: [0, 1].map(|axis| cell & FLIPS[axis] != 0),
            is_transposed: false,
            then,
            z: origin.z,
        }
    }

    /// The convex hull of the shapes of the object's tile, from the object's middle and before its rotation.
    pub(crate) fn tile_outline(&self) -> Option<Polygon> {
        let corner = -self.size / 2.0;
        let transform = TilePlacement { corner, then: None, ..self.frame(DVec3::ZERO) }.transform();
        let shapes = self.tile.as_ref()?.0.colliders.iter().flatten().filter_map(|it| Some((it, it.area?)));
        let corners = shapes.flat_map(|(it, area)| match &it.pieces[..] {
            [] => outline(&Convex::rectangle(area)),
            pieces => pieces.iter().flat_map(|it| outline(it)).collect(),
        });
        Some(Polygon::around(corners.map(|it| transform.transform_point2(it)))).filter(|it| it.corners().len() > 2)
    }
}
