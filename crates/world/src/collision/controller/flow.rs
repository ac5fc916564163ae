//! Spreads a flow field from one cell with Dijkstra's algorithm. As in a path, each step is tested by walking it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, I64Vec2 as Cell};

use super::path::{AROUND, length};
use super::{CharacterController, MOST_WORK, SKIN};

/// What a flow field says of a cell, as a character: the step to the next cell, or that there is no way from it.
#[derive(Clone, Copy, PartialEq)]
pub struct FlowCell(pub u8);

impl FlowCell {
    const NO_WAY: Self = Self(b'.');

    /// The way of a cell from which a straight line leads to the goal.
    const STRAIGHT: Self = Self(b'0');

    /// The step to the next cell on the way to the field's goal, or zero if nothing is in between.
    pub fn step(self) -> Option<Cell> {
        AROUND.get(usize::from(self.0.checked_sub(b'0')?)).map(|&it| -Cell::from(it))
    }
}

impl CharacterController<'_> {
    /// The flow towards where the body is, for the cells up to `range` from its own, row by row. `middle` gives where the
    /// body would stand in a cell, counted from its own.
    pub fn flow(&mut self, range: i64, drop: f64, mut middle: impl FnMut(Cell) -> DVec3) -> Vec<FlowCell> {
        let side = 2 * range + 1;
        let index = |cell: Cell| {
            (cell.abs().max_element() <= range).then(|| ((cell.y + range) * side + cell.x + range) as usize)
        };
        let count = (side * side) as usize;
        let (mut ways, mut costs, mut places) =
            (vec![FlowCell::NO_WAY; count], vec![i64::MAX; count], vec![None; count]);
        (ways[count / 2], costs[count / 2], places[count / 2]) = (FlowCell::STRAIGHT, 0, Some(Some(self.place)));
        let mut open = BinaryHeap::from([Reverse((0, [0, 0]))]);
        while let Some(Reverse((cost, cell))) = open.pop().filter(|_| self.work < MOST_WORK) {
            let Some(Some(Some(to))) = index(cell.into()).filter(|&at| costs[at] == cost).map(|at| places[at]) else {
                continue;
            };
            self.work += 100;
            // Otherwise a crowd would close in along the eight ways of the grid. A line from here to the goal keeps
            // between the diagonal and the longer axis, and the cells there are nearer, so they are done.
            let diagonal = -Cell::from(cell).signum();
            let straight = diagonal
                * if cell[0].abs() > cell[1].abs() {
                    Cell::X
                } else if cell[0].abs() < cell[1].abs() {
                    Cell::Y
                } else {
                    Cell::ONE
                };
            let is_open = [diagonal, straight].into_iter().all(|step| {
                let next = index(Cell::from(cell) + step).filter(|&at| ways[at] == FlowCell::STRAIGHT);
                next.and_then(|at| places[at].flatten()).is_some_and(|next| self.is_clear(to, next))
            });
            index(cell.into()).filter(|_| is_open).into_iter().for_each(|at| ways[at] = FlowCell::STRAIGHT);
            for (digit, step) in (b'0'..).zip(AROUND.map(Cell::from)) {
                let (next, cost) = (Cell::from(cell) + step, cost + length(step));
                let Some(at) = index(next).filter(|&at| cost < costs[at]) else { continue };
                let from = *places[at].get_or_insert_with(|| self.room_at(middle(next)));
                if from.is_some_and(|from| self.is_clear(from, to) || self.enter(from, to, drop).is_some()) {
                    (ways[at], costs[at]) = (FlowCell(digit), cost);
                    open.push(Reverse((cost, next.to_array())));
                }
            }
        }
        ways
    }

    /// Where the body fits in a cell: at its middle or, if it is too large for that, beside that.
    fn room_at(&mut self, middle: DVec3) -> Option<DVec3> {
        let (across, half) = (if self.is_side() { DVec3::Z } else { DVec3::Y }, self.unit / 2.0 - 4.0 * SKIN);
        let size = self.body[1] - self.body[0];
        let spare = ((size - self.unit) / 2.0).clamp(DVec3::ZERO, DVec3::splat(half));
        let steps = AROUND.map(|[x, y]| (DVec3::X * x as f64 + across * y as f64) * spare);
        let count = if steps[5] == DVec3::ZERO { 1 } else { steps.len() };
        steps
            .into_iter()
            .take(count)
            .map(|step| middle + step)
            .find(|&place| self.is_clear(place, place) || self.holder().is_none())
    }

    /// Whether a level walk is sure to meet nothing, as no solid reaches into the box around it. The body is left at `from`.
    fn is_clear(&mut self, from: DVec3, to: DVec3) -> bool {
        self.place = from;
        self.cover((to - from).abs());
        let swept = [self.body[0] + from.min(to), self.body[1] + from.max(to)];
        (self.is_side() || from.z == to.z) && !self.boxes().any(|it| (0..3).all(|axis| it.spans(swept, axis)))
    }
}
