//! Which actor is in front of which.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use runewheel_world::{Bounds, Projection, Row};

use super::{Sprite, sprite_area};
use crate::features::collision::collider_of;
use crate::sim::Cx;

/// How many of the sprites just behind a sprite are looked at.
const NEIGHBOURS: usize = 32;
/// The most strips of one building, and of all in a frame. Past that, a building is drawn whole.
const MOST_STRIPS: [usize; 2] = [64, 200_000];
/// The most sprites that are compared with buildings in a frame.
const MOST_COMPARISONS: usize = 2_000_000;

/// The sprites of an isometric game, by row, with their depths.
///
/// Against tiles, a sprite goes with a row of cells. That alone could put it behind a neighbour that it is in front of,
/// so it is brought forward as far as it takes. A building spans several rows, so it is cut into upright strips, each of
/// which goes with the cell at its foot.
#[derive(Default)]
pub(crate) struct Depths {
    sprites: Vec<(Row, f64)>,
    buildings: BTreeMap<Row, Vec<Strip>>,
}

/// An upright strip of a building's sprite.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    /// The left and right edges, in the screen's plane. The outermost are infinite.
    pub(crate) edges: [f64; 2],
    pub(crate) depth: f64,
}

/// A sprite while its depth is worked out.
struct Standing {
    row: Row,
    front: DVec3,
    width: f64,
    depth: f64,
}

/// The strips of a building with this footprint, unless it is no larger than a cell.
fn strips(Bounds { min, max }: Bounds, z: f64, projection: Projection) -> Option<Vec<Strip>> {
    // A column is a value of x - y, which is the same all the way up the screen.
    let (unit, [left, corner, right]) = (projection.unit(), [min.x - max.y, max.x - max.y, max.x - min.y]);
    let width = unit * ((right - left) / unit / MOST_STRIPS[0] as f64).ceil();
    let first = (left / width).floor();
    let count = ((right / width).ceil() - first).min(2.0 * MOST_STRIPS[0] as f64) as usize;
    let strip = |at: usize| {
        let [from, to] = [at, at + 1].map(|it| (first + it as f64) * width);
        let nearest = corner.max(from).min(to) - corner;
        let [from, to] = [from, to].map(|it| projection.project(DVec3::X * it).x);
        Strip {
            edges: [if at == 0 { f64::NEG_INFINITY } else { from }, if at + 1 == count { f64::INFINITY } else { to }],
            depth: projection.depth((max - DVec2::new(-nearest, nearest).max(DVec2::ZERO)).extend(z)),
        }
    };
    ((max - min).max_element() > unit && count > 1).then(|| (0..count).map(strip).collect())
}

/// The place that an actor is sorted by, and its width. In an isometric game, that is its collider's nearest corner.
pub(crate) fn front(cx: &Cx<'_>, row: Row) -> (DVec3, f64) {
    let place = cx.host.world.at(row).place();
    let bounds =
        cx.host.cartridge.manifest.projection().is_isometric().then(|| collider_of(cx, row)?.bounds()).flatten();
    bounds.map_or((place, 0.0), |it| (it.max.extend(place.z), (it.max - it.min).element_sum()))
}

impl Depths {
    pub(crate) fn new(cx: &Cx<'_>) -> Self {
        let world = &cx.host.world;
        let projection = cx.host.cartridge.manifest.projection();
        let mut this = Self::default();
        if !projection.is_isometric() {
            return this;
        }
        let (mut all, mut strips_left) = (Vec::new(), MOST_STRIPS[1]);
        for row in world.having(cx.host.cartridge.id::<Sprite>()).into_iter().filter(|&row| world.is_present(row)) {
            let (front, width) = front(cx, row);
            let footprint =
                (width > projection.unit() && strips_left > 0).then(|| collider_of(cx, row)?.bounds()).flatten();
            match footprint.and_then(|it| strips(it, front.z, projection)) {
                Some(strips) => {
                    strips_left = strips_left.saturating_sub(strips.len());
                    this.buildings.insert(row, strips);
                }
                None => all.push(Standing { row, front, width, depth: projection.depth(front) }),
            }
        }
        let nearness = |front: DVec3| front.x + front.y + front.z / 8.0;
        all.sort_unstable_by(|a, b| nearness(a.front).total_cmp(&nearness(b.front)).then(a.row.cmp(&b.row)));

        let mut comparisons = 0;
        for (&row, strips) in &this.buildings {
            let Some((Bounds { min, max }, top)) =
                collider_of(cx, row).and_then(|it| Some((it.bounds()?, it.heights[1])))
            else {
                continue;
            };
            let z = world.at(row).place().z;
            let near = |limit: f64| all.partition_point(|it| nearness(it.front) < limit + z / 8.0);
            let near = near(min.element_sum())..near(max.element_sum() + 3.0 * projection.unit());
            comparisons += near.len();
            for other in all.get_mut(near).filter(|_| comparisons < MOST_COMPARISONS).unwrap_or_default() {
                let place = world.at(other.row).place();
                let is_beyond_a_wall =
                    (place.x >= max.x && other.front.y > min.y) || (place.y >= max.y && other.front.x > min.x);
                let is_on_top = place.z >= top - 0.5 && other.front.truncate().cmpgt(min).all();
                let Some(area) = (is_beyond_a_wall || is_on_top).then(|| sprite_area(cx.host, other.row)).flatten()
                else {
                    continue;
                };
                let [left, right] = [area.min.x, area.max.x].map(|it| it + projection.project(place).x);
                let covered = strips.iter().filter(|strip| strip.edges[0] < right && left < strip.edges[1]);
                other.depth = covered.map(|strip| strip.depth.next_up()).fold(other.depth, f64::max);
            }
        }

        for at in 0..all.len() {
            let Standing { front, width, depth, .. } = all[at];
            let overlaps = |other: &&Standing| {
                let DVec3 { x, y, z } = front - other.front;
                (x - y).abs() < ((width + other.width) / 2.0).max(projection.unit())
                    && (x + y).max(2.0 * z.abs()) < 2.0 * projection.unit()
            };
            let behind = all[at.saturating_sub(NEIGHBOURS)..at].iter().filter(overlaps);
            all[at].depth = behind.map(|it| it.depth.next_up()).fold(depth, f64::max);
        }
        all.sort_unstable_by_key(|it| it.row);
        Self { sprites: all.into_iter().map(|it| (it.row, it.depth)).collect(), ..this }
    }

    pub(crate) fn len(&self) -> usize {
        self.sprites.len() + self.buildings.len()
    }

    /// The depth of any actor. A building's is that of its nearest corner.
    #[inline]
    pub(crate) fn of(&self, cx: &Cx<'_>, row: Row) -> f64 {
        match self.sprites.binary_search_by_key(&row, |it| it.0) {
            Ok(at) => self.sprites[at].1,
            Err(_) => cx.host.cartridge.manifest.projection().depth(front(cx, row).0),
        }
    }

    /// The strips of an actor's sprite, if it is a building.
    pub(crate) fn strips(&self, row: Row) -> &[Strip] {
        self.buildings.get(&row).map_or(&[], Vec::as_slice)
    }
}
