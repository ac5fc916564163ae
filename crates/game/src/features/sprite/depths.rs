//! Which actor is in front of which.

use glam::DVec3;
use runewheel_world::Row;

use super::Sprite;
use crate::features::collision::collider_of;
use crate::sim::Cx;

/// How many of the sprites just behind a sprite are looked at.
const NEIGHBOURS: usize = 32;

/// The sprites of an isometric game, by row, with their depths.
///
/// Against tiles, a sprite goes with a row of cells. That alone could put it behind a neighbour that it is in front of,
/// so it is brought forward as far as it takes.
pub(crate) struct Depths(Vec<(Row, f64)>);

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
        if !projection.is_isometric() {
            return Self(Vec::new());
        }
        let rows = world
            .instances_of(cx.host.cartridge.id::<Sprite>())
            .map(|(row, _)| row)
            .filter(|&row| world.is_present(row));
        let mut all = Vec::from_iter(rows.map(|row| (row, front(cx, row), 0.0)));
        let nearness = |front: DVec3| front.x + front.y + front.z / 8.0;
        all.sort_unstable_by(|a, b| nearness(a.1.0).total_cmp(&nearness(b.1.0)).then(a.0.cmp(&b.0)));
        for at in 0..all.len() {
            let (_, (front, width), _) = all[at];
            let overlaps = |&&(_, (other, breadth), _): &&(Row, (DVec3, f64), f64)| {
                let DVec3 { x, y, z } = front - other;
                (x - y).abs() < ((width + breadth) / 2.0).max(projection.unit())
                    && (x + y).max(2.0 * z.abs()) < 2.0 * projection.unit()
            };
            let behind = all[at.saturating_sub(NEIGHBOURS)..at].iter().filter(overlaps);
            all[at].2 = behind.map(|it| it.2.next_up()).fold(projection.depth(front), f64::max);
        }
        all.sort_unstable_by_key(|it| it.0);
        Self(all.into_iter().map(|(row, _, depth)| (row, depth)).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The depth of any actor.
    #[inline]
    pub(crate) fn of(&self, cx: &Cx<'_>, row: Row) -> f64 {
        match self.0.binary_search_by_key(&row, |it| it.0) {
            Ok(at) => self.0[at].1,
            Err(_) => cx.host.cartridge.manifest.projection().depth(front(cx, row).0),
        }
    }
}
