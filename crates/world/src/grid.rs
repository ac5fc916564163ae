//! Where the cells of a tile map lie, in each of Tiled's layouts and exactly as that program has it.

use glam::{DVec2, I64Vec2 as Cell, Vec2Swizzles, dvec2};

/// The distance in pixels from which no cell is drawn, because the cells' coordinates would overflow.
const FURTHEST: f64 = 1e9;

/// How cells are arranged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Rectangles, drawn from the right if the first flag is true and from the bottom if the second is.
    Orthogonal([bool; 2]),
    /// Diamonds. The top corner of cell (0, 0) lies this far right.
    Isometric(f64),
    /// Parallelograms. A point moves right by its y times the first number, and down by its x times the second.
    Oblique(DVec2),
    /// Hexagons or, with no `side`, diamonds, of which every other row or column is shifted.
    Staggered {
        /// The stagger axis: 0 if columns are shifted, and 1 if rows are.
        axis: usize,
        /// Whether the even rows or columns are the shifted ones.
        is_even: bool,
        /// The length of the sides that lie along the stagger axis.
        side: f64,
    },
}

/// A layout with a cell size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// How cells are arranged.
    pub layout: Layout,
    /// The size of the box around one cell, in pixels.
    pub cell: DVec2,
}

/// The point that an oblique layout moves to this one.
fn unsheared(point: DVec2, shear: DVec2) -> DVec2 {
    (point - shear * point.yx()) / (1.0 - shear.element_product())
}

/// The box around the corners of another, once those have been moved.
fn around([min, max]: [DVec2; 2], moved: impl Fn(DVec2) -> DVec2) -> [DVec2; 2] {
    let corners = [min, dvec2(min.x, max.y), dvec2(max.x, min.y), max].map(moved);
    corners.into_iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], it| [min.min(it), max.max(it)])
}

impl Grid {
    /// The step from one staggered cell to the next along each axis, and the offset of the shifted cells.
    fn strides(&self, axis: usize, side: f64) -> (DVec2, DVec2) {
        let (mut stride, mut shift) = (self.cell, DVec2::ZERO);
        stride[axis] = ((self.cell[axis] - side) / 2.0).floor() + side;
        shift[1 - axis] = self.cell[1 - axis] / 2.0;
        (stride.max(DVec2::ONE), shift)
    }

    /// The top left of the box around a cell.
    pub fn corner(&self, cell: Cell) -> DVec2 {
        let at = cell.as_dvec2();
        match self.layout {
            Layout::Orthogonal(_) => at * self.cell,
            // An upright tile stands on the cell's bottom left corner.
            Layout::Oblique(_) => self.project((at + DVec2::Y) * self.cell) - DVec2::Y * self.cell,
            Layout::Isometric(origin) => dvec2(at.x - at.y - 1.0, at.x + at.y) * self.cell / 2.0 + dvec2(origin, 0.0),
            Layout::Staggered { axis, is_even, side } => {
                let (stride, shift) = self.strides(axis, side);
                at * stride + if (cell[axis] & 1 == 0) == is_even { shift } else { DVec2::ZERO }
            }
        }
    }

    /// The middle of a cell.
    pub fn center(&self, cell: Cell) -> DVec2 {
        match self.layout {
            Layout::Oblique(_) => self.project((cell.as_dvec2() + 0.5) * self.cell),
            _ => self.corner(cell) + self.cell / 2.0,
        }
    }

    /// The corners of a cell, in order.
    pub fn corners(&self, cell: Cell) -> Vec<DVec2> {
        let (axis, side) = match self.layout {
            Layout::Staggered { axis, side, .. } => (axis, side),
            Layout::Isometric(_) => (0, 0.0),
            _ => {
                return [Cell::ZERO, Cell::X, Cell::ONE, Cell::Y]
                    .map(|it| self.project((cell + it).as_dvec2() * self.cell))
                    .into();
            }
        };
        let [tip, across] = [axis, 1 - axis].map(|it| DVec2::AXES[it] * self.cell / 2.0);
        let flat = DVec2::AXES[axis] * side / 2.0;
        let mut corners = vec![tip, across + flat, across - flat, -tip, -across - flat, flat - across];
        corners.dedup();
        corners.into_iter().map(|it| it + self.center(cell)).collect()
    }

    /// Turns the position of a Tiled object into pixels. On an isometric map it counts along the diamonds' sides.
    pub fn project(&self, pos: DVec2) -> DVec2 {
        match self.layout {
            Layout::Isometric(origin) => {
                dvec2(pos.x - pos.y, pos.x + pos.y) / self.cell.y * self.cell / 2.0 + dvec2(origin, 0.0)
            }
            Layout::Oblique(shear) => pos + shear * pos.yx(),
            _ => pos,
        }
    }

    /// The cell that a point is in.
    pub fn cell_at(&self, point: DVec2) -> Cell {
        let whole = |at: DVec2| at.floor().as_ivec2().as_i64vec2();
        match self.layout {
            Layout::Orthogonal(_) => whole(point / self.cell),
            Layout::Oblique(shear) => whole(unsheared(point, shear) / self.cell),
            Layout::Isometric(origin) => {
                let at = (point - dvec2(origin, 0.0)) / self.cell;
                whole(dvec2(at.y + at.x, at.y - at.x))
            }
            Layout::Staggered { axis, side, .. } => {
                // How far out a point is, where 1 is on a cell's edge.
                let reach = |cell: Cell| {
                    let away = ((point - self.center(cell)) / self.cell * 2.0).abs();
                    away[1 - axis].max(away[axis] + away[1 - axis] * (1.0 - side / self.cell[axis]))
                };
                let near = whole(point / self.strides(axis, side).0);
                let around = [[0, 0], [-1, 0], [0, -1], [-1, -1]].map(|step| near + Cell::from(step));
                around.into_iter().reduce(|a, b| if reach(b) < reach(a) { b } else { a }).unwrap_or(near)
            }
        }
    }

    /// The top left and the bottom right of the box around the cells from `first` up to, but not including, `end`.
    pub fn bounds(&self, [first, end]: [Cell; 2]) -> [DVec2; 2] {
        let count = (end - first).max(Cell::ONE);
        if let Layout::Staggered { axis, side, .. } = self.layout {
            let (stride, shift) = self.strides(axis, side);
            let min = first.as_dvec2() * stride;
            let mut beyond = if count[axis] > 1 { shift } else { DVec2::ZERO };
            beyond[axis] = stride[axis] - side;
            return [min, min + count.as_dvec2() * stride + beyond];
        }
        if let Layout::Oblique(_) = self.layout {
            return around([first, first + count].map(|it| it.as_dvec2() * self.cell), |it| self.project(it));
        }
        let [min, max] = around([first, first + count - 1].map(|it| it.as_dvec2()), |it| self.corner(it.as_i64vec2()));
        [min, max + self.cell]
    }

    /// Visits each cell whose box meets the given box, and a few more around them, in drawing order. The walk stops
    /// when `visit` gives `None`.
    pub fn each_in(&self, [min, max]: [DVec2; 2], mut visit: impl FnMut(Cell) -> Option<()>) -> Option<()> {
        let range = |from: DVec2, to: DVec2| [from.floor(), to.ceil()].map(|it| it.as_ivec2().as_i64vec2());
        (min.abs().max(max.abs()).max_element() < FURTHEST).then_some(())?;
        match self.layout {
            Layout::Orthogonal(is_reversed) => {
                let [first, end] = range(min / self.cell, max / self.cell);
                let at = |axis: usize, n: i64| if is_reversed[axis] { first[axis] + end[axis] - 1 - n } else { n };
                (first.y..end.y)
                    .try_for_each(|y| (first.x..end.x).try_for_each(|x| visit(Cell::new(at(0, x), at(1, y)))))
            }
            Layout::Oblique(shear) => {
                let [min, max] = around([min - self.cell, max + self.cell], |it| unsheared(it, shear) / self.cell);
                let [first, end] = range(min, max);
                (first.y - 1..end.y).try_for_each(|y| (first.x..end.x).try_for_each(|x| visit(Cell::new(x, y))))
            }
            Layout::Isometric(origin) => {
                // A row on the screen has one x + y, and a column has one x - y.
                let halves = |point: DVec2| (point - dvec2(origin, 0.0)) / self.cell * 2.0;
                let [first, end] = range(halves(min) - dvec2(1.0, 2.0), halves(max) + dvec2(1.0, 0.0));
                (first.y..end.y).try_for_each(|sum| {
                    let mut columns = (first.x + ((first.x ^ sum) & 1)..end.x).step_by(2);
                    columns.try_for_each(|gap| visit(Cell::new((sum + gap) / 2, (sum - gap) / 2)))
                })
            }
            Layout::Staggered { axis, is_even, side } => {
                let (stride, shift) = self.strides(axis, side);
                let [first, end] = range((min - self.cell - shift) / stride, max / stride);
                // Where columns are shifted down, those that are not come first in each row.
                let raised = (first.x ^ i64::from(is_even)) & 1;
                let (starts, step) = if axis == 0 { (&[raised, 1 - raised][..], 2) } else { (&[0][..], 1) };
                (first.y..end.y).try_for_each(|y| {
                    starts
                        .iter()
                        .flat_map(|skip| (first.x + skip..end.x).step_by(step))
                        .try_for_each(|x| visit(Cell::new(x, y)))
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    fn grids() -> impl Iterator<Item = Grid> {
        let staggered =
            (0..8).map(|n| Layout::Staggered { axis: n & 1, is_even: n & 2 == 0, side: (n & 4) as f64 * 2.0 });
        let others = [Layout::Orthogonal([false; 2]), Layout::Orthogonal([true; 2]), Layout::Isometric(48.0)];
        staggered.chain(others).map(|layout| Grid { layout, cell: dvec2(32.0, 20.0) })
    }

    fn cells() -> impl Iterator<Item = Cell> {
        (-15..15).flat_map(|x| (-15..15).map(move |y| Cell::new(x, y)))
    }

    #[test]
    fn points_well_inside_a_cell_lead_back_to_it() {
        for (grid, cell) in grids().flat_map(|grid| cells().map(move |cell| (grid, cell))) {
            for step in [[0.0, 0.0], [15.0, 0.0], [-15.0, 0.0], [0.0, 9.0], [0.0, -9.0], [7.0, 4.0], [-7.0, 4.0]] {
                assert_eq!(grid.cell_at(grid.center(cell) + DVec2::from(step)), cell, "{grid:?} {step:?}");
            }
        }
    }

    #[test]
    fn every_cell_in_view_is_visited_once_and_few_others() {
        let mut rng = Rng::new(1);
        for grid in grids().flat_map(|grid| [grid; 20]) {
            let min = dvec2(rng.between(-60.0..0.0), rng.between(-60.0..0.0));
            let max = min + dvec2(70.0, 50.0);
            let mut visited = Vec::new();
            grid.each_in([min, max], |cell| {
                visited.push(cell);
                Some(())
            });
            let meets =
                |cell: &Cell| grid.corner(*cell).cmplt(max).all() && (grid.corner(*cell) + grid.cell).cmpgt(min).all();
            let seen: Vec<_> = cells().filter(meets).collect();
            assert!(seen.iter().all(|cell| visited.iter().filter(|it| *it == cell).count() == 1), "{grid:?}");
            assert!(visited.len() <= 3 * seen.len(), "{grid:?}");
        }
    }
}
