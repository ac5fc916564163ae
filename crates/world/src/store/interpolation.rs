//! Interpolation of positions between the last two ticks. It only affects drawing.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::builtin::{Body, BodySlots};
use crate::{Camera, Row, World};

/// The positions before the last tick. They are no part of the state, and a clone starts without them.
#[derive(Debug, Default)]
pub(crate) struct PreviousPositions {
    camera: Option<Camera>,
    /// Each actor's previous position, by row. Actors that have been spawned since are past the end.
    pub(crate) places: Vec<DVec3>,
    /// The real bodies, while interpolated ones stand in for them.
    bodies: Vec<BodySlots>,
}

impl Clone for PreviousPositions {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl World {
    /// Records every position before a tick. An inactive actor's is NaN, so it is not interpolated.
    pub fn remember_places(&mut self) {
        let place = |it: &BodySlots| if Body::ACTIVE.get(it) { Body::place_in(it) } else { DVec3::NAN };
        self.before.camera = Some(self.camera);
        self.before.places.clear();
        self.before.places.extend(self.bodies.iter().map(place));
    }

    /// Keeps this tick's step of an actor from being interpolated, and that of all that moves with it. Gives how many
    /// actors those are.
    pub fn mark_teleport(&mut self, row: Row) -> usize {
        let (mut pending, mut count) = (vec![row], 0);
        while let Some(row) = pending.pop() {
            let id = self[row].id;
            self.before.places.get_mut(row.index()).into_iter().for_each(|place| *place = DVec3::NAN);
            self.before.camera.take_if(|_| self.camera.target.is_some_and(|(target, _)| target == id));
            pending.extend(self.children(id, 0));
            count += 1;
        }
        count
    }

    /// Moves actors and the camera to `share` of their last step, so that `draw` handlers move with the sprites. A step
    /// over `longest` was a teleport. Gives the real camera, for [`Self::put_places_back`].
    pub fn displace(&mut self, share: f64, longest: f64) -> Camera {
        let between = |from: DVec3, to: DVec3| {
            if from.distance_squared(to) <= longest * longest { from + (to - from) * share } else { to }
        };
        let PreviousPositions { camera, places, bodies } = &mut self.before;
        let (now, then) = (self.camera, camera.unwrap_or(self.camera));
        self.camera.position = between(then.position.extend(0.0), now.position.extend(0.0)).truncate();
        // The camera turns the short way, and a turn of more than an eighth was a cut.
        let turn = (now.rotation - then.rotation + PI).rem_euclid(TAU) - PI;
        if now.rotation != then.rotation && turn.abs() <= TAU / 8.0 {
            self.camera.rotation -= turn * (1.0 - share);
        }
        bodies.clear();
        bodies.extend(self.bodies.iter().zip(&*places).map(|(&(mut it), &from)| {
            let place = between(from, Body::place_in(&it));
            Body::set_place_in(&mut it, place);
            it
        }));
        bodies.extend_from_slice(&self.bodies[bodies.len()..]);
        self.swap_bodies();
        now
    }

    /// Restores the real positions after [`Self::displace`].
    pub fn put_places_back(&mut self, camera: Camera) {
        self.camera = camera;
        self.swap_bodies();
    }

    fn swap_bodies(&mut self) {
        std::mem::swap(&mut self.before.bodies, &mut self.bodies);
        if !self.index.is_empty() {
            let moved = self.rows().zip(self.bodies.iter().zip(&self.before.bodies)).filter(|(_, (a, b))| a != b);
            moved.for_each(|(row, _)| self.index.note_write(row));
        }
    }
}
