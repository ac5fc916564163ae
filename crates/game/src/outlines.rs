//! The shapes of the world's colliders: from their own fields, or from a sibling that is a shape written in Rust.

use glam::DVec2;
use runewheel_vm::Fault;
use runewheel_world::builtin::Collider;
use runewheel_world::{Circle, Outline, Polygon, Rectangle, Row, Shape};

use crate::handlers::Cx;

/// The most points of a collider's polygon. With the limit on pairs, it bounds the work of a tick.
const MOST_POINTS: usize = 32;

#[derive(Default)]
pub(crate) struct Outlines {
    plain: Vec<(Row, Outline<'static>)>,
    others: Vec<(Row, Box<dyn Shape>)>,
    /// The colliders whose shapes could not be made.
    pub(crate) faults: Vec<(Row, Fault)>,
}

impl Outlines {
    /// Those of the colliders that take part now.
    pub(crate) fn new(cx: &Cx<'_>) -> Self {
        let (mut this, cartridge) = (Self::default(), &cx.host.cartridge);
        for (row, fields) in cx.host.world.colliders(cartridge.collider) {
            let own = cartridge.rust.shape_of(cx, row);
            match own.ok_or_else(|| Collider::read(fields)) {
                Ok(shape) => this.add(row, shape),
                Err(Some(Collider::Polygon(points))) => this.add(row, polygon(cx.machine.memory.heap.slots(points))),
                Err(Some(Collider::Rect(size))) => this.plain.push((row, Outline::Rectangle(Rectangle { size }))),
                Err(Some(Collider::Circle(radius))) => this.plain.push((row, Outline::Circle(Circle { radius }))),
                Err(None) => {}
            }
        }
        this
    }

    fn add(&mut self, row: Row, shape: Result<Box<dyn Shape>, Fault>) {
        match shape {
            Ok(shape) => self.others.push((row, shape)),
            Err(fault) => self.faults.push((row, fault)),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Row, Outline<'_>)> {
        self.plain.iter().copied().chain(self.others.iter().map(|(row, shape)| (*row, Outline::Other(&**shape))))
    }
}

fn polygon(slots: &[u64]) -> Result<Box<dyn Shape>, Fault> {
    match slots.as_chunks().0 {
        points if points.len() > MOST_POINTS => {
            Err(Fault::new(format_args!("a polygon has at most {MOST_POINTS} points")))
        }
        points => Ok(Box::new(Polygon::around(points.iter().map(|point| DVec2::from(point.map(f64::from_bits)))))),
    }
}
