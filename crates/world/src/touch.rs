//! Finds overlapping colliders. Pairs come out in spawn order, because replays depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use glam::DVec2;
use runewheel_vm::ComponentId;
use smallvec::SmallVec;

use crate::overlap::each_pair;
use crate::{Bounds, BreedId, Circle, Phase, Rectangle, Row, Shape, World};

/// There were more pairs than allowed, and this breed is the most to blame.
pub struct Crowd(pub BreedId);

/// A collider's shape. The two that most games use are told apart, since their pairs have quick formulas.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each variant is its shape")]
pub enum Outline<'a> {
    Rectangle(Rectangle),
    Circle(Circle),
    Other(&'a dyn Shape),
}

impl Outline<'_> {
    /// The same, whichever it is.
    pub fn shape(&self) -> &dyn Shape {
        match self {
            Self::Rectangle(shape) => shape,
            Self::Circle(shape) => shape,
            Self::Other(shape) => *shape,
        }
    }

    fn bounds(self) -> Bounds {
        let around = |reach: DVec2| Bounds { min: -reach, max: reach };
        match self {
            Self::Rectangle(Rectangle { size }) => around(size / 2.0),
            Self::Circle(Circle { radius }) => around(DVec2::splat(radius)),
            Self::Other(shape) => shape.bounds(),
        }
    }

    /// Whether it overlaps `other`, which is `offset` away and whose box is known to overlap its own.
    fn overlaps(self, other: Self, offset: DVec2) -> bool {
        match (self, other) {
            (Self::Rectangle(_), Self::Rectangle(_)) => true,
            (Self::Circle(a), Self::Circle(b)) => Circle { radius: a.radius + b.radius }.contains(offset),
            (Self::Rectangle(Rectangle { size }), Self::Circle(circle))
            | (Self::Circle(circle), Self::Rectangle(Rectangle { size })) => {
                circle.contains((offset.abs() - size / 2.0).max(DVec2::ZERO))
            }
            _ => self.shape().overlaps(other.shape(), offset) && other.shape().overlaps(self.shape(), -offset),
        }
    }
}

impl World {
    /// Every collider that takes part, with its fields.
    pub fn colliders(&self, collider: ComponentId) -> impl Iterator<Item = (Row, &[u64])> {
        self.rows().filter_map(move |row| {
            let part = &self[row].parts[self[row].find(collider)?];
            let takes_part = self[row].is_alive() && part.phase != Phase::New && !part.is_off && !self.is_paused(row);
            takes_part.then(|| (row, self.part_fields(part)))
        })
    }

    /// Lists each overlapping pair as (older, younger).
    ///
    /// Each of the `accounts` may have `limit` pairs whose boxes overlap. A pair goes to the later of its breeds'.
    pub fn find_touches<'a>(
        &self,
        outlines: impl Iterator<Item = (Row, Outline<'a>)>,
        (accounts, limit): (usize, u64),
        account: impl Fn(BreedId) -> usize,
        pairs: &mut Vec<(Row, Row)>,
    ) -> Result<(), Crowd> {
        let place = |(row, outline): (Row, Outline<'a>)| {
            let (Bounds { min, max }, pos) = (outline.bounds(), self[row].pos());
            let bounds = Bounds { min: pos + min, max: pos + max };
            (bounds.min.is_finite() && bounds.max.is_finite() && min.cmplt(max).all())
                .then_some((bounds, (row, outline)))
        };
        let mut items: Vec<_> = outlines.filter_map(place).collect();
        let (mut rooms, mut crowd) = (SmallVec::<[u64; 8]>::new(), None);
        // Which account runs out first depends on the search's order, so it goes on among those before that one.
        loop {
            pairs.clear();
            rooms.clear();
            rooms.resize(accounts, limit);
            let mut overdrawn = None;
            _ = each_pair(&mut items, &mut |&(a, shape_a), &(b, shape_b)| {
                if shape_a.overlaps(shape_b, self[b].pos() - self[a].pos()) {
                    pairs.push((a.min(b), a.max(b)));
                }
                let payer = account(self[a].breed).max(account(self[b].breed));
                overdrawn = (rooms[payer] == 0).then_some(payer);
                rooms[payer] = rooms[payer].saturating_sub(1);
                if overdrawn.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let Some(overdrawn) = overdrawn else { break };
            let own: Vec<_> = items.extract_if(.., |(_, (row, _))| account(self[*row].breed) == overdrawn).collect();
            items.retain(|(_, (row, _))| account(self[*row].breed) < overdrawn);
            crowd = Some(self.crowd(&own));
        }
        pairs.sort_unstable();
        crowd.map_or(Ok(()), Err)
    }

    /// The pairs that were found before the search gave up depend on its order, and whom to blame must not. So each
    /// breed is judged by how many times over its colliders would fill the box around them all.
    fn crowd(&self, items: &[(Bounds, (Row, Outline<'_>))]) -> Crowd {
        let mut breeds = BTreeMap::new();
        let mut sorted: Vec<_> = items.iter().collect();
        sorted.sort_unstable_by_key(|(_, (row, _))| *row);
        for &(bounds, (row, _)) in sorted {
            let (count, area, all) = breeds.entry(self[row].breed).or_insert((0.0, 0.0, bounds));
            (*count, *area) = (*count + 1.0, *area + (bounds.max - bounds.min).element_product());
            *all = Bounds { min: all.min.min(bounds.min), max: all.max.max(bounds.max) };
        }
        let blame =
            |&(count, area, all): &(f64, f64, Bounds)| count * (area / (all.max - all.min).element_product()).max(1.0);
        Crowd(breeds.iter().max_by(|a, b| blame(a.1).total_cmp(&blame(b.1))).map_or(BreedId(0), |(&breed, _)| breed))
    }
}
