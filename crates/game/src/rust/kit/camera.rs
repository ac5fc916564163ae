//! Working the camera.

use glam::{DVec2, DVec3};
use runewheel_vm::Natives;
use runewheel_world::{Rig, Shake};

use super::add;
use crate::rust::{Actor, Body, Context, View};
use crate::stage::Stage;

impl View<'_> {
    /// The point of the world that is at the picture's top left.
    pub fn camera(&self) -> DVec2 {
        self.cx.host.world.camera
    }

    /// The picture's pixels to one of the world's.
    pub fn zoom(&self) -> f64 {
        self.cx.host.world.rig.zoom
    }

    /// The point of the world's floor that a point of the picture shows.
    pub fn to_world(&self, point: DVec2) -> DVec2 {
        self.space().unproject(self.camera() + point / self.zoom())
    }

    /// Where in the picture a point of the world is, with or without a height.
    pub fn to_screen(&self, point: impl Into<Body>) -> DVec2 {
        let Body { pos, z, .. } = point.into();
        (self.space().project(pos.extend(z)) - self.camera()) * self.zoom()
    }
}

impl Context<'_> {
    /// Puts a point of the world at the picture's top left, and stops following.
    pub fn set_camera(&mut self, top_left: DVec2) {
        let world = &mut self.view.cx.host.world;
        (world.camera, world.rig.target) = (top_left, None);
    }

    /// Puts an actor in the picture's middle, and keeps it there by going a share of the way at the end of each tick.
    #[track_caller]
    pub fn follow(&mut self, actor: Actor, share: f64) {
        let space = self.space();
        let screen = self.screen_size();
        let is_there = self.row(actor).is_some();
        let world = &mut self.view.cx.host.world;
        world.rig.target = is_there.then_some((actor.0, if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) }));
        world.aim(space, screen, true);
    }

    /// Keeps the picture inside a box, which is given by its top left and its size. `None` frees it.
    pub fn set_camera_bounds(&mut self, bounds: Option<(DVec2, DVec2)>) {
        self.view.cx.host.world.rig.bounds = bounds.map(Into::into);
    }

    /// Enlarges the world about the picture's middle, from 1/16 to 64 times.
    pub fn set_zoom(&mut self, zoom: f64) {
        let zoom = Rig::zoom_near(zoom);
        let half = self.screen_size() / 2.0;
        let middle = self.camera() + half / self.zoom();
        let world = &mut self.view.cx.host.world;
        world.camera = middle - half / zoom;
        world.rig.zoom = zoom;
    }

    /// Shakes the picture by so many pixels, dying away over some ticks, unless it is shaking harder already.
    pub fn shake(&mut self, strength: f64, ticks: u32) {
        let shake = &mut self.view.cx.host.world.effects.shake;
        if strength >= shake.strength && strength.is_finite() && ticks > 0 {
            *shake = Shake { strength, ticks };
        }
    }
}

#[rustfmt::skip]
pub(super) fn add_to(all: &mut Natives<Stage>) {
    all.section("The camera");
    add(all, "camera()", "The point of the world that is at the picture's top left.", |it: &View| it.camera());
    add(all, "set_camera(top_left)", "Moves the view, and stops following.", |cx: &mut Context, to| cx.set_camera(to));
    add(all, "follow(actor)", "Keeps it in the picture's middle.", |cx: &mut Context, actor| cx.follow(actor, 1.0));
    add(all, "follow(actor, share)", "The same, by going this share of the way in each tick.",
        |cx: &mut Context, actor, share| cx.follow(actor, share));
    add(all, "set_camera_bounds(bounds)", "Keeps the picture inside a box, given as `(top_left, size)`. `none` frees it.",
        |cx: &mut Context, bounds| cx.set_camera_bounds(bounds));
    add(all, "zoom()", "The picture's pixels to one of the world's.", |it: &View| it.zoom());
    add(all, "set_zoom(zoom)", "Enlarges the world about the picture's middle, from 1/16 to 64 times.",
        |cx: &mut Context, zoom| cx.set_zoom(zoom));
    add(all, "shake(strength, ticks)", "Shakes the picture by so many pixels, dying away. `camera()` does not see it.",
        |cx: &mut Context, strength, ticks| cx.shake(strength, ticks));
    add(all, "to_world(point)", "The point of the world that a point of the picture shows.", |it: &View, at| it.to_world(at));
    add(all, "to_screen(point)", "The reverse.", |it: &View, at: DVec2| it.to_screen(at));
    add(all, "to_screen(place)", "The same with height.", |it: &View, at: DVec3| it.to_screen(at));
}
