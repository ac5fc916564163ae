//! Interpolation of positions between the last two ticks, and smoothing of a rollback's corrections. Both only affect drawing.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::builtin::{Body, BodySlots};
use crate::{ActorId, Camera, Row, World};

/// The share of a correction that is still to be made after one more tick.
const EASING: f64 = 0.7;
/// The pixels below which what is left of a correction is made at once.
const LEAST_OFFSET: f64 = 0.1;

/// Where every actor and every camera is drawn after some tick.
pub struct Appearance {
    actors: Vec<(ActorId, DVec3)>,
    cameras: Vec<Option<DVec2>>,
}

/// The positions before the last tick. They are no part of the state, and a clone starts without them.
#[derive(Debug, Default)]
pub(crate) struct PreviousPositions {
    /// Each player's own camera.
    cameras: Vec<Option<Camera>>,
    /// How far each actor that has been corrected is still drawn from its place, and each player's own camera.
    offsets: Vec<(ActorId, DVec3)>,
    camera_offsets: Vec<DVec2>,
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
        self.before.cameras.clear();
        self.before.cameras.extend(self.players.iter().map(|(_, it)| it.camera));
        self.before.offsets.retain_mut(|(_, offset)| {
            *offset *= EASING;
            offset.length() > LEAST_OFFSET
        });
        for offset in &mut self.before.camera_offsets {
            *offset = if offset.length() > LEAST_OFFSET { *offset * EASING } else { DVec2::ZERO };
        }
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
            for (camera, (_, now)) in self.before.cameras.iter_mut().zip(self.players.iter()) {
                camera.take_if(|_| now.camera.and_then(|it| it.target).is_some_and(|(target, _)| target == id));
            }
            pending.extend(self.children(id, 0));
            count += 1;
        }
        count
    }

    /// Where everything is drawn after the last tick.
    pub fn appearance(&self) -> Appearance {
        let mut actors = Vec::from_iter(self.rows().map(|row| (self[row].id, self.at(row).place())));
        for &(id, offset) in &self.before.offsets {
            self.row(id).into_iter().for_each(|row| actors[row.index()].1 += offset);
        }
        let offset = |at| self.before.camera_offsets.get(at).copied().unwrap_or_default();
        Appearance {
            actors,
            cameras: self.players.iter().map(|(id, it)| Some(it.camera?.position + offset(id.index()))).collect(),
        }
    }

    /// Draws everything where it was in a mispredicted version of the last tick, and eases it to its place over the next
    /// few. What has moved further than `longest` is there at once.
    pub fn ease_from(&mut self, Appearance { actors, cameras }: Appearance, longest: f64) {
        let is_eased = |length: f64| (LEAST_OFFSET..longest).contains(&length);
        let offsets = actors.into_iter().filter_map(|(id, place)| Some((id, place - self.at(self.row(id)?).place())));
        self.before.offsets = offsets.filter(|(_, it)| is_eased(it.length())).collect();
        let offsets =
            cameras.into_iter().zip(self.players.iter()).map(|(then, (_, now))| Some(then? - now.camera?.position));
        self.before.camera_offsets =
            offsets.map(|it| it.filter(|it| is_eased(it.length())).unwrap_or_default()).collect();
    }

    /// Moves actors and cameras to `share` of their last step, so that `draw` handlers move with the sprites. A step
    /// over `longest` was a teleport. Gives the real cameras, for [`Self::put_places_back`].
    pub fn displace(&mut self, share: f64, longest: f64) -> Vec<Option<Camera>> {
        let between = |from: DVec3, to: DVec3| {
            if from.distance_squared(to) <= longest * longest { from + (to - from) * share } else { to }
        };
        // An offset has shrunk in the last tick, as a position has moved in it.
        let easing = 1.0 / EASING + (1.0 - 1.0 / EASING) * share;
        let PreviousPositions { cameras, places, bodies, camera_offsets, offsets: _ } = &mut self.before;
        let real = Vec::from_iter(self.players.iter().map(|(_, it)| it.camera));
        for (at, state) in self.players.states_mut().iter_mut().enumerate() {
            let Some((now, then)) = state.camera.as_mut().zip(cameras.get(at).copied().flatten()) else { continue };
            now.position = between(then.position.extend(0.0), now.position.extend(0.0)).truncate();
            now.position += camera_offsets.get(at).map_or(DVec2::ZERO, |&offset| offset * easing);
            // The camera turns the short way, and a turn of more than an eighth was a cut.
            let turn = (now.rotation - then.rotation + PI).rem_euclid(TAU) - PI;
            if now.rotation != then.rotation && turn.abs() <= TAU / 8.0 {
                now.rotation -= turn * (1.0 - share);
            }
        }
        bodies.clear();
        bodies.extend(self.bodies.iter().zip(&*places).map(|(&(mut it), &from)| {
            let place = between(from, Body::place_in(&it));
            Body::set_place_in(&mut it, place);
            it
        }));
        bodies.extend_from_slice(&self.bodies[bodies.len()..]);
        for &(id, offset) in &self.before.offsets {
            if let Some(row) = self.row(id) {
                let body = &mut self.before.bodies[row.index()];
                let place = Body::place_in(body) + offset * easing;
                Body::set_place_in(body, place);
            }
        }
        self.swap_bodies();
        real
    }

    /// Restores the real positions after [`Self::displace`].
    pub fn put_places_back(&mut self, cameras: Vec<Option<Camera>>) {
        self.players.states_mut().iter_mut().zip(cameras).for_each(|(state, camera)| state.camera = camera);
        self.swap_bodies();
    }

    fn swap_bodies(&mut self) {
        std::mem::swap(&mut self.before.bodies, &mut self.bodies);
        if !self.index.is_empty() {
            let moved = self.rows().zip(self.bodies.iter().zip(&self.before.bodies)).filter(|(_, (a, b))| a != b);
            moved.for_each(|(row, _)| self.index.note_write(row, crate::builtin::ACTOR));
        }
    }
}
