//! The camera: its position, target, bounds, zoom, rotation and shake.

use glam::{DVec2, DVec3};
use runewheel_world::{ActorId, Body, Camera, InputEvent, Shake};

use crate::bind::{Actor, Context, Registry, View};
use crate::sim::{Cx, GameHost, System};

impl View<'_> {
    /// The point of the world that is at the screen's top left.
    pub fn camera(&self) -> DVec2 {
        self.world().camera.position
    }

    /// The camera's zoom: screen pixels per world pixel.
    pub fn zoom(&self) -> f64 {
        self.world().camera.zoom
    }

    /// How far the camera is turned about the screen's middle, in radians clockwise.
    pub fn camera_rotation(&self) -> f64 {
        self.world().camera.rotation
    }

    /// A point of the screen, turned about its middle.
    fn turned(&self, point: DVec2, angle: f64) -> DVec2 {
        let middle = self.screen_size() / 2.0;
        if angle == 0.0 { point } else { middle + DVec2::from_angle(angle).rotate(point - middle) }
    }

    /// The point of the world's floor that a point of the screen shows.
    pub fn to_world(&self, point: DVec2) -> DVec2 {
        self.projection().unproject(self.camera() + self.turned(point, self.camera_rotation()) / self.zoom())
    }

    /// Where on the screen a point of the world is, with or without a height.
    pub fn to_screen(&self, point: impl Into<Body>) -> DVec2 {
        let Body { pos, z, .. } = point.into();
        self.turned((self.projection().project(pos.extend(z)) - self.camera()) * self.zoom(), -self.camera_rotation())
    }
}

impl Context<'_> {
    /// Puts a point of the world at the screen's top left, and stops following.
    pub fn set_camera(&mut self, top_left: DVec2) {
        let world = self.world_mut();
        (world.camera.position, world.camera.target) = (top_left, None);
    }

    /// Centres an actor on the screen, and keeps it there by going a share of the way at the end of each tick.
    #[track_caller]
    pub fn follow(&mut self, actor: Actor, share: f64) {
        let is_there = self.row(actor).is_some();
        let world = self.world_mut();
        world.camera.target = is_there.then_some((actor.0, if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) }));
        aim(self.view.cx.host, true);
    }

    /// Keeps the camera's view inside a box, which is given by its top left and its size. `None` frees it.
    pub fn set_camera_bounds(&mut self, bounds: Option<(DVec2, DVec2)>) {
        self.world_mut().camera.bounds = bounds.map(Into::into);
    }

    /// Enlarges the world about the screen's middle, from 1/16 to 64 times.
    pub fn set_zoom(&mut self, zoom: f64) {
        let zoom = Camera::zoom_near(zoom);
        let half = self.screen_size() / 2.0;
        let middle = self.camera() + half / self.zoom();
        let world = self.world_mut();
        world.camera.position = middle - half / zoom;
        world.camera.zoom = zoom;
    }

    /// Turns the camera about the screen's middle, in radians clockwise. The world is seen turned the other way.
    pub fn set_camera_rotation(&mut self, angle: f64) {
        self.world_mut().camera.rotation = if angle.is_finite() { angle + 0.0 } else { 0.0 };
    }

    /// Shakes the screen by so many pixels, dying away over some ticks, unless it is shaking harder already.
    pub fn shake(&mut self, strength: f64, ticks: u32) {
        let shake = &mut self.world_mut().cosmetics.shake;
        if strength >= shake.strength && strength.is_finite() && ticks > 0 {
            *shake = Shake { strength, ticks };
        }
    }
}

/// Moves the camera after its target, or straight to that, and then within its bounds.
fn aim(GameHost { world, cartridge, .. }: &mut GameHost, is_instant: bool) {
    let Camera { mut position, zoom, target, .. } = world.camera;
    let view = DVec2::from(cartridge.manifest.size.map(f64::from)) / zoom;
    if let Some((row, ease)) = target.and_then(|(id, ease)| Some((world.row(id)?, ease))) {
        let goal = cartridge.manifest.projection().project(world.at(row).place()) - view / 2.0;
        let ways = [if is_instant { goal } else { position.lerp(goal, ease) }, goal];
        position = ways.into_iter().find(|it| it.is_finite()).unwrap_or(position);
    }
    world.camera.position = world.camera.within_bounds(position, view);
}

/// The actor that the camera follows, its projected position, and the camera's position.
fn target_and_camera(GameHost { world, cartridge, .. }: &GameHost) -> Option<(ActorId, DVec2, DVec2)> {
    let (id, _) = world.camera.target?;
    Some((id, cartridge.manifest.projection().project(world.at(world.row(id)?).place()), world.camera.position))
}

/// Moves the camera once all else has moved, and notes along which axes it has kept pace with its target.
#[derive(Default)]
struct Following {
    at_start: Option<(ActorId, DVec2, DVec2)>,
}

impl System for Following {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        self.at_start = target_and_camera(cx.host);
    }

    fn end_tick(&mut self, cx: &mut Cx<'_>) {
        aim(cx.host, false);
        let ends = self.at_start.zip(target_and_camera(cx.host)).filter(|(start, end)| start.0 == end.0);
        let keeps_pace = &mut cx.host.world.cosmetics.camera_keeps_pace;
        *keeps_pace = ends.map_or([false; 2], |(start, end)| {
            std::array::from_fn(|axis| match [end.1 - start.1, end.2 - start.2].map(|step| step[axis]) {
                [0.0, 0.0] => keeps_pace[axis],
                [target, camera] => (target - camera).abs() < camera.abs(),
            })
        });
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.system::<Following>();

    registry.section("The camera");
    registry.native("camera()", "The point of the world that is at the screen's top left.", |it: &View| it.camera());
    registry.native("set_camera(top_left)", "Puts a point of the world at the screen's top left, and stops following.", |cx: &mut Context, to| cx.set_camera(to));
    registry.native("follow(actor)", "Keeps the actor in the screen's middle.", |cx: &mut Context, actor| cx.follow(actor, 1.0));
    registry.native("follow(actor, share)", "Keeps the actor in the screen's middle, by going this share of the way in each tick.",
        |cx: &mut Context, actor, share| cx.follow(actor, share));
    registry.native("set_camera_bounds(bounds)", "Keeps the camera's view inside a box, given as `(top_left, size)`. `none` frees it.",
        |cx: &mut Context, bounds| cx.set_camera_bounds(bounds));
    registry.native("zoom()", "The camera's zoom: screen pixels per world pixel.", |it: &View| it.zoom());
    registry.native("set_zoom(zoom)", "Enlarges the world about the screen's middle, from 1/16 to 64 times.",
        |cx: &mut Context, zoom| cx.set_zoom(zoom));
    registry.native("camera_rotation()", "How far the camera is turned about the screen's middle, in radians clockwise.", |it: &View| it.camera_rotation());
    registry.native("set_camera_rotation(angle)", "Turns the camera about the screen's middle. The world is seen turned the other way.",
        |cx: &mut Context, angle| cx.set_camera_rotation(angle));
    registry.native("shake(strength, ticks)", "Shakes the screen by so many pixels, dying away, within the camera's bounds. `camera()` does not see it.",
        |cx: &mut Context, strength, ticks| cx.shake(strength, ticks));
    registry.native("to_world(point)", "The point of the world that a point of the screen shows.", |it: &View, at| it.to_world(at));
    registry.native("to_screen(point)", "Where on the screen a point of the world is.", |it: &View, at: DVec2| it.to_screen(at));
    registry.native("to_screen(place)", "Where on the screen a point of the world that has a height is.", |it: &View, at: DVec3| it.to_screen(at));
}
