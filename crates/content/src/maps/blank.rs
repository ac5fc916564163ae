//! The map that a script starts from when it makes a level with no file.

use std::rc::Rc;

use glam::{DVec2, dvec2};
use hashbrown::HashMap;
use runewheel_draw::Atlas;
use runewheel_world::builtin::DEFAULT_ORDER;
use runewheel_world::{Grid, Layout, Projection};

use super::identity::Mark;
use super::tilesets::Tileset;
use super::{Cells, Content, Layer, LayerStyle, Map, Tile};
use crate::Sheet;

/// The layers from the back, each with whether it is solid and any order of its own.
const LAYERS: [(&str, bool, Option<i64>); 4] =
    [("ground", false, None), ("decor", false, None), ("walls", true, None), ("above", false, Some(DEFAULT_ORDER + 1))];

impl Map {
    /// A map with no cells, whose tiles are an image's frames. A tag is the class of its first frame, and animates that.
    pub(crate) fn blank(sheet: &Sheet, atlas: &Atlas, projection: Projection) -> Self {
        let size = DVec2::from(sheet.frame(0).map_or([1; 2], |it| atlas.size_of(it)).map(f64::from));
        let mut tags = HashMap::new();
        let mut tileset = Tileset { largest: size, ..Tileset::default() };
        for (tag, clip) in sheet.clips.iter().filter(|(tag, _)| !tag.is_empty()) {
            tileset.classes.insert(tag.clone(), clip.at(0, true).0);
            tags.entry(clip.at(0, true).0).or_insert((tag, clip));
        }
        for (id, &image) in (0..).zip(&sheet.frames) {
            let (class, frames) = tags.get(&id).map_or((String::new(), vec![(image, 0)]), |&(tag, clip)| {
                (tag.clone(), clip.steps.iter().map(|&(frame, end)| (sheet.frames[frame as usize], end)).collect())
            });
            tileset.tiles.insert(id, Rc::new(Tile { frames, class, ..Tile::plain(image, size) }));
        }
        let grid = match projection.is_isometric() {
            true => Grid { layout: Layout::Isometric(0.0), cell: dvec2(size.x, size.x / 2.0) },
            false => Grid { layout: Layout::Orthogonal([false; 2]), cell: size },
        };
        let layers = LAYERS.map(|(name, is_solid, order)| Layer {
            path: name.into(),
            overhang: DVec2::ZERO,
            style: LayerStyle { order, is_solid: Some(is_solid), ..LayerStyle::default() },
            content: Content::Tiles(Cells::default()),
        });
        Self {
            has_solids: true,
            ground: Some(if projection.is_isometric() { DVec2::splat(grid.cell.y) } else { size }),
            grid,
            layers: layers.into(),
            tilesets: vec![(1, Rc::new(tileset))],
            marks: vec![Mark::new("frames".into())],
            ..Self::default()
        }
    }
}
