//! A hierarchical hash grid. Each box is filed by its middle, in the level that suits its size.
//!
//! A level has four grids, which are staggered by half a cell, and a box is in one cell of each. So a small search has
//! one cell that holds all it can meet, and that cell has its ids in order.
//!
//! Which cells a search looks into, and how many boxes it finds there, depends only on the boxes, and never on how they
//! came to be where they are. So that work can be charged as fuel.

use std::collections::BTreeSet;

use glam::DVec2;
use hashbrown::HashMap;
use runewheel_vm::inserted;
use smallvec::SmallVec;

use crate::{Bounds, Extent};

/// The largest box of each level, in units. Most actors are in the first few, and the last takes any.
const SIZES: [f64; 12] = [1.0, 2.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0, 16384.0, 65536.0, 262_144.0, 1_048_576.0];
const LEVELS: usize = SIZES.len();
/// How far a box may reach from its middle, as a fraction of its level's largest size, with room for rounding errors.
/// A quarter of a cell is four such margins wide.
const MARGIN: f64 = 0.501;
/// The work of looking into a cell, and of testing a box there.
const CELL_WORK: usize = 8;
const BOX_WORK: usize = 4;
/// The most ids that a cell keeps in an array, where each that comes or goes moves the later ones.
const FEW: usize = 512;

/// The ids of the boxes in a cell, in order.
#[derive(Debug)]
enum Cell {
    Few(SmallVec<[u32; 10]>),
    Many(BTreeSet<u32>),
}

impl Cell {
    fn insert(&mut self, id: u32) {
        match self {
            Self::Few(ids) if ids.len() < FEW => ids.insert(ids.partition_point(|&it| it < id), id),
            Self::Few(ids) => *self = Self::Many(inserted(ids.iter().copied().chain([id]))),
            Self::Many(ids) => _ = ids.insert(id),
        }
    }

    fn remove(&mut self, id: u32) {
        match self {
            Self::Few(ids) => _ = ids.remove(ids.partition_point(|&it| it < id)),
            Self::Many(ids) => _ = ids.remove(&id),
        }
    }

    /// Hands over the ids that pass a test, in order. Gives the work done.
    #[inline(always)]
    fn search(&self, passes: impl Fn(u32) -> bool + Copy, found: &mut impl FnMut(u32)) -> usize {
        match self {
            Self::Few(ids) => {
                for ids in ids.chunks(u64::BITS as usize) {
                    // All are tested first, as a branch on each would be mispredicted.
                    let mut passed = 0_u64;
                    for &id in ids.iter().rev() {
                        passed = 2 * passed + u64::from(passes(id));
                    }
                    while passed != 0 {
                        found(ids[passed.trailing_zeros() as usize]);
                        passed &= passed - 1;
                    }
                }
            }
            Self::Many(_) => return self.scan(&{ passes }, found),
        }
        BOX_WORK * self.len()
    }

    /// Does what [`search`](Self::search) does, with one copy of the code for all tests.
    #[inline(never)]
    fn scan(&self, passes: &dyn Fn(u32) -> bool, found: &mut dyn FnMut(u32)) -> usize {
        let test = |&id: &u32| {
            if passes(id) {
                found(id)
            }
        };
        match self {
            Self::Few(ids) => ids.iter().for_each(test),
            Self::Many(ids) => ids.iter().for_each(test),
        }
        BOX_WORK * self.len()
    }

    #[inline]
    fn len(&self) -> usize {
        match self {
            Self::Few(ids) => ids.len(),
            Self::Many(ids) => ids.len(),
        }
    }
}

/// Searches every cell of a grid, and gives the work done.
fn scan_all(grid: &HashMap<u64, Cell>, passes: &dyn Fn(u32) -> bool, found: &mut dyn FnMut(u32)) -> usize {
    grid.values().map(|cell| CELL_WORK + cell.scan(passes, found)).sum()
}

/// The column and the row of a quarter of a cell. A cell is named after its lower right quarter.
type Quarter = [u32; 2];

/// A cell's key in its grid. One number is hashed sooner than two.
#[inline]
fn key([x, y]: Quarter) -> u64 {
    u64::from(y) << 32 | u64::from(x)
}

/// The boxes of about one size.
#[derive(Debug)]
struct Level {
    /// The cells that are not empty. Bit 0 of a grid's index is that of its cells' columns, and bit 1 that of their rows.
    grids: [HashMap<u64, Cell>; 4],
    /// The size of the largest box.
    largest: f64,
    /// How many quarters go into a pixel.
    density: f64,
}

impl Level {
    fn new(largest: f64) -> Self {
        Self { grids: Default::default(), largest, density: 0.25 / (MARGIN * largest) }
    }

    #[inline]
    fn quarter_at(&self, point: DVec2) -> Quarter {
        const FARTHEST: f64 = (1 << 30) as f64;
        // Adding this rounds a float to a whole number, which its low bits then hold. A cast takes far longer.
        const ROUNDER: f64 = (1_u64 << 52) as f64;
        let place = (point * self.density).max(DVec2::splat(-FARTHEST)).min(DVec2::splat(FARTHEST));
        (place + (FARTHEST + ROUNDER)).to_array().map(|it| it.to_bits() as u32)
    }
}

/// Where a box is filed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    level: u8,
    quarter: Quarter,
}

impl Place {
    /// The level and the cell that have the place, in one of the four grids.
    fn cell(self, grid: usize) -> (usize, u64) {
        let ([x, y], grid) = (self.quarter, grid as u32);
        (self.level.into(), key([x + ((x ^ grid) & 1), y + ((y ^ grid >> 1) & 1)]))
    }
}

/// Boxes with small numbers as ids, to be searched by region.
#[derive(Debug)]
pub struct HashGrid {
    levels: Box<[Level; LEVELS]>,
    /// How many of the levels have ever had a box, or lie under one that has.
    used: usize,
    /// By id.
    extents: Vec<Option<Extent>>,
    count: usize,
    /// How often a box has come, gone or changed its cells, since that was last taken.
    refiled: usize,
}

impl HashGrid {
    /// An empty grid for boxes that are mostly about `unit` across.
    pub fn new(unit: f64) -> Self {
        Self {
            levels: Box::new(SIZES.map(|size| Level::new(unit * size))),
            used: 0,
            extents: Vec::new(),
            count: 0,
            refiled: 0,
        }
    }

    /// How many boxes there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How often a box has come, gone or changed its cells since this was last called.
    #[inline]
    pub(crate) fn take_refiled(&mut self) -> usize {
        std::mem::take(&mut self.refiled)
    }

    /// The box of an id that has one.
    #[inline]
    pub(crate) fn extent(&self, id: u32) -> &Extent {
        self.extents[id as usize].as_ref().expect("the id has a box")
    }

    #[inline(always)]
    fn place_of(&self, extent: &Extent) -> Place {
        let size = 2.0 * extent.reach.max_element();
        let level = (0..LEVELS - 1).find(|&level| size <= self.levels[level].largest).unwrap_or(LEVELS - 1);
        Place { level: level as u8, quarter: self.levels[level].quarter_at(extent.center) }
    }

    /// Moves the box of an id that has one.
    #[inline(always)]
    pub(crate) fn move_to(&mut self, id: u32, center: DVec2) {
        let old = *self.extent(id);
        if old.center != center {
            let place = self.place_of(&old);
            let quarter = self.levels[usize::from(place.level)].quarter_at(center);
            self.extents[id as usize].iter_mut().for_each(|it| it.center = center);
            if quarter != place.quarter {
                self.refile(id, Some(place), Some(Place { quarter, ..place }));
            }
        }
    }

    /// Adds, changes or removes a box.
    pub fn set(&mut self, id: u32, extent: Option<Extent>) {
        self.extents.resize(self.extents.len().max(id as usize + 1), None);
        let old = std::mem::replace(&mut self.extents[id as usize], extent);
        let [old, new] = [old, extent].map(|it| it.map(|it| self.place_of(&it)));
        if old != new {
            self.refile(id, old, new);
        }
    }

    /// Moves an id to the cells of a new place, in each grid where those are not the cells of its old one.
    #[inline(never)]
    fn refile(&mut self, id: u32, old: Option<Place>, new: Option<Place>) {
        self.refiled += 1;
        self.count = self.count + usize::from(new.is_some()) - usize::from(old.is_some());
        for grid in 0..4 {
            let [old, new] = [old, new].map(|place| place.map(|it| it.cell(grid)));
            if old == new {
                continue;
            }
            if let Some((level, key)) = old {
                let cells = &mut self.levels[level].grids[grid];
                let cell = cells.get_mut(&key).expect("a box's cell is there");
                if cell.len() > 1 {
                    cell.remove(id);
                } else {
                    cells.remove(&key);
                    // A search of all cells is charged for those that there are, and takes time for all their room.
                    if cells.capacity() > 8 * cells.len() + 64 {
                        cells.shrink_to(2 * cells.len());
                    }
                }
            }
            if let Some((level, key)) = new {
                self.used = self.used.max(level + 1);
                self.levels[level].grids[grid].entry(key).or_insert(Cell::Few(SmallVec::new())).insert(id);
            }
        }
    }

    /// Tests each box that meets `bounds`, and some that are near, in any order, and hands over those that pass.
    /// Gives the work done.
    #[inline(always)]
    pub fn search(
        &self,
        bounds: Bounds,
        passes: impl Fn(u32, &Extent) -> bool + Copy,
        mut found: impl FnMut(u32),
    ) -> usize {
        let extents = &self.extents[..];
        let passes = move |id: u32| extents[id as usize].as_ref().is_some_and(|it| passes(id, it));
        let mut work = 0;
        for (at, level) in self.levels[..self.used].iter().enumerate().filter(|(_, it)| !it.grids[0].is_empty()) {
            let [left, top] = level.quarter_at(bounds.min - MARGIN * level.largest);
            let [right, bottom] = level.quarter_at(bounds.max + MARGIN * level.largest);
            let grid = &level.grids[(!left & 1 | (!top & 1) << 1) as usize];
            let [columns, rows] =
                [(left, right), (top, bottom)].map(|(first, last)| (last + 2).saturating_sub(first) / 2);
            let cells = u64::from(columns) * u64::from(rows);
            if at == LEVELS - 1 || cells >= grid.len() as u64 {
                work += scan_all(grid, &{ passes }, &mut found);
            } else if cells > 0 {
                work += CELL_WORK * cells as usize;
                for row in 0..rows {
                    for column in 0..columns {
                        if let Some(cell) = grid.get(&key([left + 1 + 2 * column, top + 1 + 2 * row])) {
                            work += cell.search(passes, &mut found);
                        }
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
    use crate::{Form, Rng};

    /// Changes some of `count` boxes at a time, and compares a search with a scan and with one of a new grid.
    fn check(count: usize, rounds: usize, extent: impl Fn(&mut Rng) -> Extent) -> HashGrid {
        let rng = &mut Rng::new(1);
        let (mut grid, mut all) = (HashGrid::new(16.0), vec![None; count]);
        for _ in 0..rounds {
            for _ in 0..count / 12 {
                let id = rng.below(count as u64) as u32;
                all[id as usize] = Some(extent(rng)).filter(|_| rng.below(4) > 0);
                grid.set(id, all[id as usize]);
            }
            let (wanted, mut found, mut fresh) = (extent(rng).bounds(), Vec::new(), HashGrid::new(16.0));
            let work = grid.search(wanted, |_, it| it.meets(&wanted), |id| found.push(id));
            found.sort_unstable();
            let meets = |id: &u32| all[*id as usize].is_some_and(|it| it.meets(&wanted));
            assert_eq!(found, Vec::from_iter((0..count as u32).filter(meets)));
            (0..).zip(&all).for_each(|(id, &it)| fresh.set(id, it));
            assert_eq!((fresh.search(wanted, |_, _| false, |_| {}), fresh.count()), (work, grid.count()));
        }
        grid
    }

    fn random_extent(rng: &mut Rng, far: f64, large: f64) -> Extent {
        let mut point = |most: f64| (dvec2(rng.fraction(), rng.fraction()) * most).round();
        Extent { center: point(far) - far / 2.0, reach: point(large), form: Form::Other }
    }

    #[test]
    fn a_search_finds_what_a_scan_does_for_the_work_that_a_new_grid_would_take() {
        check(600, 300, |rng| {
            let [far, large] =
                [[40.0, 900.0, 900.0, 1e13], [0.0, 8.0, 70.0, 1e9]].map(|it| it[rng.below(31) as usize / 10]);
            random_extent(rng, far, large)
        });
    }

    #[test]
    fn a_cell_with_very_many_boxes_is_searched_like_any_other() {
        let grid = check(3 * FEW, 40, |rng| random_extent(rng, 50.0, 4.0));
        assert!(grid.levels[0].grids.iter().flat_map(|it| it.values()).any(|it| matches!(it, Cell::Many(_))));
    }

    #[test]
    fn a_search_as_small_as_the_boxes_looks_into_one_cell() {
        let (rng, mut grid) = (&mut Rng::new(1), HashGrid::new(16.0));
        (0..500).for_each(|id| grid.set(id, Some(random_extent(rng, 300.0, 8.0))));
        for _ in 0..500 {
            let mut found = Vec::new();
            let work = grid.search(random_extent(rng, 300.0, 8.0).bounds(), |_, _| true, |id| found.push(id));
            assert!(found.is_sorted() && work == CELL_WORK + BOX_WORK * found.len());
        }
    }
}
