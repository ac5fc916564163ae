//! Finds a path across a grid with A*. Each step is tested by walking it, so paths obey every rule that walking does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{DVec3, I64Vec2 as Cell};

use super::{CharacterController, FURTHEST_ESCAPE, MOST_WORK, SKIN};

pub(super) const AROUND: [[i64; 2]; 9] = [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// The cost of a step between cells: 10 for each straight one, and 14 for each diagonal one.
pub(super) fn length(step: Cell) -> i64 {
    10 * step.abs().max_element() + 4 * step.abs().min_element()
}

impl CharacterController<'_> {
    /// The waypoints by which the body could go from `start`, the cell where it is, to `to`, which is in `goal`.
    ///
    /// `middle` gives where a place would be in a cell, if that is on the map, and `to` where it would be at the end.
    /// With `falls`, the body drops off edges.
    pub fn path(
        &mut self,
        [start, goal]: [Cell; 2],
        falls: bool,
        middle: impl Fn(Cell, DVec3) -> Option<DVec3>,
        to: impl Fn(DVec3) -> DVec3,
    ) -> Option<Vec<DVec3>> {
        // A bridge and the ground under it are apart.
        let unit = self.unit;
        let drop = if falls { FURTHEST_ESCAPE * self.unit } else { 0.0 };
        let key = |cell: Cell, place: DVec3| [cell.x, cell.y, if falls { (place.z / unit).floor() as i64 } else { 0 }];
        // Each node has its cell, its place, its cost and the node before it. The first is not in its cell's middle.
        let mut nodes = vec![(start, self.place, 0, 0)];
        let mut open = BinaryHeap::from([Reverse((0, 0, 0))]);
        let mut costs = BTreeMap::new();
        while let Some(Reverse((_, _, at))) = open.pop().filter(|_| self.work < MOST_WORK) {
            let (cell, place, cost, _) = nodes[at];
            if at > 0 && costs[&key(cell, place)] < cost {
                continue;
            } else if length(goal - cell) < 20 && self.reaches(place, to(place), drop) {
                let back = std::iter::successors(Some(at), |&it| Some(nodes[it].3)).take_while(|&it| it != 0);
                return Some(Vec::from_iter(back.map(|it| nodes[it].1)).into_iter().rev().collect());
            }
            self.work += 100;
            for next in AROUND.map(|step| cell + Cell::from(step)) {
                let cost = cost + length(next - cell);
                let is_better = |place: &DVec3| costs.get(&key(next, *place)).is_none_or(|&known| cost < known);
                let end = middle(next, place).filter(is_better).and_then(|middle| self.enter(place, middle, drop));
                if let Some(end) = end.filter(is_better) {
                    costs.insert(key(next, end), cost);
                    open.push(Reverse((cost + length(goal - next), length(goal - next), nodes.len())));
                    nodes.push((next, end, cost, at));
                }
            }
        }
        None
    }

    /// Tries a straight walk, and gives the sum of the normals of its contacts, if it has any.
    fn try_walk(&mut self, from: DVec3, to: DVec3, drop: f64) -> Option<DVec3> {
        self.place = from;
        self.land(drop);
        self.travel(to - from).iter().flatten().map(|it| it.normal).reduce(|a, b| a + b)
    }

    /// Where the body ends up in a cell: at the middle or, if it is too large for that, as near as it can.
    pub(super) fn enter(&mut self, from: DVec3, middle: DVec3, drop: f64) -> Option<DVec3> {
        if let Some(away) = self.try_walk(from, middle, drop).filter(|_| !self.steers_to(middle, drop)) {
            let short = if drop > 0.0 { (self.place - middle).with_z(0.0) } else { self.place - middle };
            if short.abs().max_element() >= self.unit / 2.0
                || self.try_walk(from, middle + short + away * 4.0 * SKIN, drop).is_some()
            {
                return None;
            }
        }
        self.land(drop);
        Some(self.place)
    }

    /// Whether a body that a slanted side has turned off its way gets to a place by heading for it again. If not, it stays.
    fn steers_to(&mut self, to: DVec3, drop: f64) -> bool {
        let (start, ground) = (self.place, self.ground);
        let tries = if self.boxes().any(|it| it.section.is_some()) { 4 } else { 0 };
        let has_arrived = (0..tries)
            .any(|_| self.try_walk(self.place, if drop > 0.0 { to.with_z(self.place.z) } else { to }, drop).is_none());
        if !has_arrived {
            (self.place, self.ground) = (start, ground);
        }
        has_arrived
    }

    /// Whether the body can walk at a point until it covers that point. It may be too large to be centred there.
    fn reaches(&mut self, from: DVec3, to: DVec3, drop: f64) -> bool {
        self.try_walk(from, to, drop).is_none() || {
            let (short, [min, max]) = (to - self.place, self.body);
            let short = if drop > 0.0 { short.with_z(min.z) } else { short };
            short.cmpge(min.min(DVec3::ZERO)).all() && short.cmple(max.max(DVec3::ZERO)).all()
        }
    }
}
