//! Worlds: several maps, each in its place. An LDtk project is one, and so is a `.world` file of Tiled's.

use glam::DVec2;
use runewheel_lang::Reported;
use runewheel_vm::CompactSort;

use super::document::{Document, Node, Parsed, keep};
use super::{Library, Map};
use crate::files::beside;
use crate::{Assets, Reader, has_extension};

/// Where a map lies in its world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// The top left of the map's box.
    pub corner: DVec2,
    /// The size of the map's box.
    pub size: DVec2,
    /// The floor that the map is on, where a world has several.
    pub depth: i64,
    /// Which of its file's worlds the map is in. An LDtk project can have several.
    pub world: usize,
}

impl Site {
    /// Whether two maps touch on one floor, even by a corner, or one lies just over the other.
    pub fn adjoins(&self, other: &Self) -> bool {
        let gap = self.corner.max(other.corner) - (self.corner + self.size).min(other.corner + other.size);
        self.world == other.world
            && match self.depth.abs_diff(other.depth) {
                0 => gap.max_element() <= 0.0,
                1 => gap.max_element() < 0.0,
                _ => false,
            }
    }

    /// The site of one of Tiled's maps, whose origin is at a point of the world.
    pub fn of(map: &Map, origin: DVec2) -> Self {
        let [min, max] = map.grid.bounds(map.extent);
        Self { corner: origin + min, size: max - min, ..Self::default() }
    }
}

impl Library {
    /// Reads a `.world` file. Gives the path of each of its maps, and where the map's origin is.
    pub(super) fn read_world(&mut self, reader: &mut Reader<'_>, path: &str) -> Result<Vec<(String, DVec2)>, Reported> {
        let document = Document::read(reader, path, &self.custom_types)?;
        let mut maps = Vec::new();
        for node in document.root().list("maps") {
            let origin = keep(reader, node.pair(["x", "y"], 0.0));
            maps.extend(self.locate(reader, node, "fileName", "map").ok().map(|(_, path)| path).zip(origin.ok()));
        }
        let mut siblings = reader.package.files.children(&beside(path, "."));
        siblings.retain(|it| has_extension(it, &Assets::MAPS));
        siblings.compact_sort();
        for pattern in document.root().list("patterns").take(100) {
            maps.extend(keep(reader, matching(pattern, &siblings))?);
        }
        Ok(maps)
    }
}

/// The files whose names match a pattern, each placed by the two numbers in its name.
fn matching(pattern: Node<'_>, paths: &[String]) -> Parsed<Vec<(String, DVec2)>> {
    let written = pattern.text("regexp");
    let regex = regex_lite::RegexBuilder::new(written).size_limit(1 << 16).build();
    let regex = regex.map_err(|cause| pattern.flaw("regexp", format!("this pattern cannot be read: {cause}")))?;
    let (step, offset) =
        (pattern.pair(["multiplierX", "multiplierY"], 1.0)?, pattern.pair(["offsetX", "offsetY"], 0.0)?);
    let place = |path: &String| {
        let numbers = regex.captures(path.rsplit('/').next()?)?;
        let number = |at| numbers.get(at)?.as_str().parse::<i32>().ok().map(f64::from);
        Some((path.clone(), DVec2::new(number(1)?, number(2)?) * step + offset))
    };
    Ok(paths.iter().filter_map(place).collect())
}
