//! Finds the sprites and rectangles of smooth art that adjoin others. Two soft edges on one line would let the
//! background through, so those get hard edges.

use glam::DVec2;

use crate::draw_list::Entry;
use crate::{Area, Atlas, DrawList, Gradient, Primitive};

/// Edges that are nearer than this, in logical pixels, are on one line.
const TOUCHING: f64 = 1.0 / 256.0;
/// The most boxes that are compared. In a larger crowd, each is taken to adjoin another.
const MOST_BOXES: usize = 20_000;

/// The box that a primitive fills to its edges, if it is of a kind that is laid side by side.
fn box_of(primitive: Primitive<'_>, atlas: &Atlas) -> Option<Area> {
    match primitive {
        Primitive::Rect(rect) | Primitive::Gradient(Gradient { rect, .. }) => Some(rect.area()),
        Primitive::DrawnImage(it) if it.is_seamless && it.rotation == 0.0 && atlas.has_solid_side(it.image) => {
            let size = atlas.region_of(it.image).extent() * DVec2::from(it.scale.map(f64::from)).abs();
            Some(Area::new(DVec2::from(it.center.map(f64::from)) - size / 2.0, size))
        }
        _ => None,
    }
}

/// For each entry, whether it adjoins another.
pub(super) fn adjoining(list: &DrawList, atlas: &Atlas, entries: &[Entry]) -> Vec<bool> {
    let boxes = entries.iter().enumerate().filter_map(|(at, it)| Some((at, box_of(list.primitive(it).0, atlas)?)));
    let boxes = Vec::from_iter(boxes);
    let mut adjoins = vec![false; entries.len()];
    if boxes.len() > MOST_BOXES {
        boxes.into_iter().for_each(|(at, _)| adjoins[at] = true);
        return adjoins;
    }
    for (axis, along) in [(0, 1), (1, 0)] {
        // An edge is its line, its side of the box, its box and its entry.
        let edges = boxes.iter().flat_map(|(at, it)| [(it.min[axis], 0, it, *at), (it.max[axis], 1, it, *at)]);
        let mut edges = Vec::from_iter(edges);
        edges.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for line in edges.chunk_by(|a, b| b.0 - a.0 < TOUCHING) {
            let side = |side| Area::around(line.iter().filter(|it| it.1 == side).flat_map(|it| [it.2.min, it.2.max]));
            let opposite = [side(1), side(0)];
            for &(_, side, area, at) in line {
                adjoins[at] |= area.within(opposite[side]).size()[along] > TOUCHING;
            }
        }
    }
    adjoins
}
