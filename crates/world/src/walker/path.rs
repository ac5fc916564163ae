//! Finds a way across a grid with A*. Each step of it is tried by walking it, so it knows all that walking does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{DVec3, I64Vec2 as Cell};

use super::{FURTHEST_ESCAPE, MOST_WORK, Walker};

/// The most cells that one search goes on from.
const MOST_CELLS: usize = 20_000;
const AROUND: [[i64; 2]; 9] = [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A straight step is 10, and a diagonal one 14.
fn length(step: Cell) -> i64 {
    10 * step.abs().max_element() + 4 * step.abs().min_element()
}

impl Walker<'_> {
    /// The cells through whose middles it could go from `start`, where it is, to `goal`. Those are not among them.
    ///
    /// `middle` gives where a place would be in a cell, if that is on the map. One that `falls` drops off edges.
    pub fn path(
        &mut self,
        [start, goal]: [Cell; 2],
        falls: bool,
        middle: impl Fn(Cell, DVec3) -> Option<DVec3>,
    ) -> Option<Vec<Cell>> {
        // Each node has its cell, its place, its cost and the node before it. The first is not in its cell's middle.
        let mut nodes = vec![(start, self.place, 0, 0)];
        let (mut open, mut costs) = (BinaryHeap::from([Reverse((0, 0, 0))]), BTreeMap::new());
        for _ in 0..MOST_CELLS {
            let Reverse((_, _, at)) = open.pop().filter(|_| self.work < MOST_WORK)?;
            let (cell, place, cost, _) = nodes[at];
            if cell == goal {
                let back = std::iter::successors(Some(nodes[at].3), |&it| Some(nodes[it].3)).take_while(|&it| it != 0);
                return Some(Vec::from_iter(back.map(|it| nodes[it].0)).into_iter().rev().collect());
            }
            for next in AROUND.map(|step| cell + Cell::from(step)) {
                let cost = cost + length(next - cell);
                let is_better = costs.get(&next.to_array()).is_none_or(|&known| cost < known);
                if let Some(end) =
                    middle(next, place).filter(|_| is_better).and_then(|to| self.try_walk(place, to, falls))
                {
                    costs.insert(next.to_array(), cost);
                    open.push(Reverse((cost + length(goal - next), length(goal - next), nodes.len())));
                    nodes.push((next, end, cost, at));
                }
            }
        }
        None
    }

    /// Where it comes to rest, unless a wall is in its way.
    fn try_walk(&mut self, from: DVec3, to: DVec3, falls: bool) -> Option<DVec3> {
        let drop = if falls { FURTHEST_ESCAPE * self.unit } else { 0.0 };
        self.place = from;
        self.land(drop);
        let is_clear = self.travel(to - from).iter().all(Option::is_none);
        is_clear.then(|| self.land(drop)).map(|()| self.place)
    }
}
