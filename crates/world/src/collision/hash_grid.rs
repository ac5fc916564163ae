//! A hierarchical hash grid. Each box is in one cell, of the level that suits its size.
//!
//! Which cells a search looks into, and how many boxes it finds there, depends only on the boxes, and never on how they
//! came to be where they are. So that work can be charged as fuel. Only the order of the answers has a history.

use glam::{DVec2, Vec4};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::Bounds;

/// The largest box of each level, in units. Most actors are in the first few, and the last takes any.
const SIZES: [f64; 12] = [1.0, 2.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0, 16384.0, 65536.0, 262_144.0, 1_048_576.0];
const LEVELS: usize = SIZES.len();
/// How many boxes can be tested in the time that it takes to look into a cell.
const CELL_WORK: usize = 6;

/// The ids that a search has found.
struct Found {
    /// The first `len` of these are the last that were found.
    latest: [u32; 64],
    len: usize,
    earlier: Vec<u32>,
}

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The box is the whole shape.
    Rectangle,
    /// The shape is the circle that fills the box.
    Circle,
    /// The shape is somewhere in the box.
    Other,
}

/// The box around something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The middle of the box.
    pub center: DVec2,
    /// Half of the box's size.
    pub reach: DVec2,
    /// What the box stands for.
    pub form: Form,
}

impl Extent {
    /// An extent that is sure to hold some bounds, however it is rounded.
    pub fn around(Bounds { min, max }: Bounds) -> Self {
        let center = min / 2.0 + max / 2.0;
        Self { center, reach: (max - center).max(center - min) + center.abs() * 1e-15, form: Form::Other }
    }

    /// Whether the shapes of two extents share more than an edge, if their forms are enough to tell.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        let is_within = |away: DVec2, radius: f64| away.length_squared() < radius * radius;
        let away = (other.center - self.center).abs();
        if (self.form, other.form) == (Form::Circle, Form::Circle) {
            return Some(is_within(away, self.reach.x + other.reach.x) & (self.reach.x >= 0.0));
        }
        let are_near = self.bounds().overlaps(&other.bounds()) && self.reach.min_element() >= 0.0;
        let overlaps = match (self.form, other.form) {
            (Form::Rectangle, Form::Rectangle) => true,
            (Form::Circle, Form::Rectangle) => {
                self.reach.x == 0.0 || is_within((away - other.reach).max(DVec2::ZERO), self.reach.x)
            }
            (Form::Rectangle, Form::Circle) => is_within((away - self.reach).max(DVec2::ZERO), other.reach.x),
            _ => return (!are_near).then_some(false),
        };
        Some(are_near & overlaps)
    }

    /// The corners of the box.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.center - self.reach, max: self.center + self.reach }
    }
}

/// A box in a cell. It is small, so that many fit the processor's cache.
#[derive(Clone, Copy, Debug)]
struct Item {
    /// The left, the top, and the negated right and bottom. Rounding keeps their order, so no box that meets is missed.
    sides: [f32; 4],
    id: u32,
}

/// The cells of a level that are not empty, by their rows and columns.
type Level = HashMap<u64, SmallVec<[Item; 2]>>;

/// Where an id's box is filed.
#[derive(Clone, Copy, Debug)]
struct Place {
    extent: Extent,
    key: u64,
    level: u32,
    at: u32,
}

/// Boxes with small numbers as ids, to be searched by region.
#[derive(Debug)]
pub struct HashGrid {
    /// The largest box of the first level. A level's cells are twice as large as its boxes.
    unit: f64,
    levels: Vec<Level>,
    places: Vec<Option<Place>>,
    count: usize,
}

/// The column and the row of a point, among cells of which `density` go into a pixel.
#[inline]
fn cell_at(point: DVec2, density: f64) -> [u64; 2] {
    (point * density + f64::from(1 << 30)).to_array().map(|it| (it as u32).into())
}

#[inline]
fn sides(first: DVec2, last: DVec2) -> [f32; 4] {
    [first.x, first.y, -last.x, -last.y].map(|it| it as f32)
}

impl HashGrid {
    /// An empty grid for boxes that are mostly about `unit` across.
    pub fn new(unit: f64) -> Self {
        Self { unit, levels: Vec::new(), places: Vec::new(), count: 0 }
    }

    #[inline]
    fn largest(&self, level: usize) -> f64 {
        self.unit * SIZES[level]
    }

    /// How many boxes there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds, moves or removes a box.
    pub fn set(&mut self, id: u32, extent: Option<Extent>) {
        let Some(extent) = extent else { return self.remove(id) };
        if matches!(self.places.get(id as usize), Some(Some(place)) if place.extent == extent) {
            return;
        }
        let size = 2.0 * extent.reach.max_element();
        let level = (0..LEVELS - 1).find(|&level| size <= self.largest(level)).unwrap_or(LEVELS - 1);
        let [x, y] = cell_at(extent.center, 0.5 / self.largest(level));
        let (key, Bounds { min, max }) = (y << 32 | x, extent.bounds());
        let item = Item { sides: sides(min, max), id };
        if let Some(Some(place)) = self.places.get_mut(id as usize)
            && (place.key, place.level) == (key, level as u32)
            && let Some(items) = self.levels[level].get_mut(&key)
        {
            return (place.extent, items[place.at as usize]) = (extent, item);
        }
        self.remove(id);
        self.levels.resize_with(self.levels.len().max(level + 1), Level::default);
        self.places.resize(self.places.len().max(id as usize + 1), None);
        let items = self.levels[level].entry(key).or_default();
        self.places[id as usize] = Some(Place { extent, key, level: level as u32, at: items.len() as u32 });
        items.push(item);
        self.count += 1;
    }

    fn remove(&mut self, id: u32) {
        let Some(Place { key, level, at, .. }) = self.places.get_mut(id as usize).and_then(Option::take) else {
            return;
        };
        let level = &mut self.levels[level as usize];
        let items = level.get_mut(&key).expect("a box's cell is there");
        items.swap_remove(at as usize);
        self.count -= 1;
        if let Some(other) = items.get(at as usize) {
            self.places[other.id as usize].iter_mut().for_each(|place| place.at = at);
        } else if items.is_empty() {
            level.remove(&key);
            // A search of all cells is charged for those that there are, and takes time for those that there is room for.
            if level.capacity() > 8 * level.len() + 64 {
                level.shrink_to(2 * level.len());
            }
        }
    }

    /// Visits each box that has a point in common with `bounds`, and any that misses by a rounding error, in any order.
    /// Gives the work done.
    #[inline(always)]
    pub fn search(&self, bounds: Bounds, mut visit: impl FnMut(u32, &Extent)) -> usize {
        let mut found = Found { latest: [0; _], len: 0, earlier: Vec::new() };
        let work = self.find(bounds, &mut found);
        for &id in found.latest[..found.len].iter().chain(&found.earlier) {
            self.places[id as usize].iter().for_each(|it| visit(id, &it.extent));
        }
        work + 2 * (found.len + found.earlier.len())
    }

    /// Lists the boxes that meet `bounds` once both are rounded, and gives the work done.
    fn find(&self, bounds: Bounds, found: &mut Found) -> usize {
        let (limits, mut work) = (Vec4::from(sides(bounds.max, bounds.min)), 0);
        let mut look_into = |items: &[Item]| {
            for items in items.chunks(32) {
                if found.len + items.len() > found.latest.len() {
                    found.earlier.extend_from_slice(&found.latest[..std::mem::take(&mut found.len)]);
                }
                // Each is written down, and kept only if it meets, as a branch on each would be mispredicted.
                found.len = items.iter().fold(found.len, |len, item| {
                    found.latest[len % 64] = item.id;
                    len + usize::from(Vec4::from(item.sides).cmple(limits).all())
                });
            }
            items.len()
        };
        for (at, level) in self.levels.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let (margin, density) = (0.501 * self.largest(at), 0.5 / self.largest(at));
            let ([left, top], [right, bottom]) =
                (cell_at(bounds.min - margin, density), cell_at(bounds.max + margin, density));
            let cells = (right + 1).saturating_sub(left).saturating_mul((bottom + 1).saturating_sub(top));
            if at == LEVELS - 1 || cells >= level.len() as u64 {
                work += CELL_WORK * level.len() + level.values().map(|it| look_into(it)).sum::<usize>();
            } else if cells > 0 {
                work += CELL_WORK * cells as usize;
                for y in top..bottom + 1 {
                    for x in left..right + 1 {
                        work += level.get(&(y << 32 | x)).map_or(0, |it| look_into(it));
                    }
                }
            }
        }
        work
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::Rng;

    #[test]
    fn a_search_finds_what_a_scan_does_for_the_work_that_a_new_grid_would_take() {
        let rng = &mut Rng::new(1);
        let extent = |rng: &mut Rng| {
            let [far, large] =
                [[40.0, 900.0, 900.0, 1e13], [0.0, 8.0, 70.0, 1e9]].map(|it| it[rng.below(31) as usize / 10]);
            let mut point = |most: f64| (dvec2(rng.fraction(), rng.fraction()) * most).round();
            Extent { center: point(far) - far / 2.0, reach: point(large), form: Form::Other }
        };
        let (mut grid, mut all) = (HashGrid::new(16.0), [None; 600]);
        for _ in 0..300 {
            for _ in 0..50 {
                let id = rng.below(600) as u32;
                all[id as usize] = Some(extent(rng)).filter(|_| rng.below(4) > 0);
                grid.set(id, all[id as usize]);
            }
            let (wanted, mut found, mut fresh) = (extent(rng).bounds(), Vec::new(), HashGrid::new(16.0));
            let work = grid.search(wanted, |id, it| found.extend(it.bounds().meets(&wanted).then_some(id)));
            found.sort_unstable();
            let meets = |id: &u32| all[*id as usize].is_some_and(|it| it.bounds().meets(&wanted));
            assert_eq!(found, Vec::from_iter((0..600).filter(meets)));
            (0..).zip(all).for_each(|(id, it)| fresh.set(id, it));
            assert_eq!(fresh.search(wanted, |_, _| {}), work);
        }
    }
}
