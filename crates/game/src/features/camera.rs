//! Cameras: each one's position, target, bounds, zoom, rotation and shake. Players share player 1's until they have their own.

use glam::{DVec2, DVec3};
use runewheel_draw::Area;
use runewheel_world::{ActorId, Body, Camera, InputEvent, PlayerId, Shake};

use crate::bind::{Actor, Context, Registry, View};
use crate::features::players::{Player, pane};
use crate::sim::{Cx, GameHost, ShotKind, System};

impl View<'_> {
    /// The point of the world that is at the screen's top left. While drawing it is the viewer's, and otherwise player
    /// 1's, as for all these methods of the camera.
    pub fn camera(&self) -> DVec2 {
        self.implied_player().camera(self)
    }

    /// The camera's zoom: screen pixels per world pixel.
    pub fn zoom(&self) -> f64 {
        self.implied_player().zoom(self)
    }

    /// How far the camera is turned about the screen's middle, in radians clockwise.
    pub fn camera_rotation(&self) -> f64 {
        self.implied_player().camera_rotation(self)
    }

    /// The point of the world's floor that a point of the screen shows.
    pub fn to_world(&self, point: DVec2) -> DVec2 {
        self.implied_player().to_world(self, point)
    }

    /// Where on the screen a point of the world is, with or without a height.
    pub fn to_screen(&self, point: impl Into<Body>) -> DVec2 {
        self.implied_player().to_screen(self, point)
    }

    /// The point that positions on the screen count from. While a pane is drawn, it is that pane's top left.
    pub(crate) fn screen_origin(&self) -> DVec2 {
        let shot = self.cx.host.draw_context.as_ref().map(|it| &it.shot);
        shot.filter(|it| it.kind == ShotKind::Pane).map_or(DVec2::ZERO, |it| it.area.min)
    }
}

impl Context<'_> {
    /// Puts a point of the world at the screen's top left, and stops following. This is player 1's camera, as for all
    /// these methods.
    pub fn set_camera(&mut self, top_left: DVec2) {
        Player::FIRST.set_camera(self, top_left);
    }

    /// Centres an actor on the screen, and keeps it there by going a share of the way at the end of each tick.
    #[track_caller]
    pub fn follow(&mut self, actor: Actor, share: f64) {
        Player::FIRST.follow(self, actor, share);
    }

    /// Keeps the camera's view inside a box, which is given by its top left and its size. `None` frees it.
    pub fn set_camera_bounds(&mut self, bounds: Option<(DVec2, DVec2)>) {
        Player::FIRST.set_camera_bounds(self, bounds);
    }

    /// Enlarges the world about the screen's middle, from 1/16 to 64 times.
    pub fn set_zoom(&mut self, zoom: f64) {
        Player::FIRST.set_zoom(self, zoom);
    }

    /// Turns the camera about the screen's middle, in radians clockwise. The world is seen turned the other way.
    pub fn set_camera_rotation(&mut self, angle: f64) {
        Player::FIRST.set_camera_rotation(self, angle);
    }

    /// Shakes the screen by so many pixels, dying away over some ticks, unless it is shaking harder already.
    pub fn shake(&mut self, strength: f64, ticks: u32) {
        Player::FIRST.shake(self, strength, ticks);
    }
}

/// A point of the screen, turned about the middle of a pane.
fn turned(point: DVec2, pane: Area, angle: f64) -> DVec2 {
    let middle = pane.size() / 2.0;
    if angle == 0.0 { point } else { middle + DVec2::from_angle(angle).rotate(point - middle) }
}

impl Player {
    /// The camera that the player sees through. While their view is drawn, it is the one that it is drawn through.
    fn seen_through(self, view: &View<'_>) -> Camera {
        let drawing = view.cx.host.draw_context.as_ref().filter(|it| it.shot.viewer == self.0);
        drawing.map_or_else(|| view.world().players.camera(self.0), |it| it.camera)
    }

    /// The part of the screen that the player's camera fills.
    fn area(self, view: &View<'_>) -> Area {
        let shot = view.cx.host.draw_context.as_ref().map(|it| &it.shot);
        // A viewport's camera counts from the screen's top left, and turns about the viewport's middle.
        let viewport = shot.filter(|it| it.viewport.is_some() && it.viewer == self.0);
        let pane =
            viewport.map_or_else(|| pane(view.cx.host, self.0), |it| Area::new(DVec2::ZERO, it.area.min + it.area.max));
        Area::new(pane.min - view.screen_origin(), pane.size())
    }

    /// The point of the world that is at the top left of the player's view.
    pub fn camera(self, view: &View<'_>) -> DVec2 {
        self.seen_through(view).position
    }

    /// The zoom of the player's camera: screen pixels per world pixel.
    pub fn zoom(self, view: &View<'_>) -> f64 {
        self.seen_through(view).zoom
    }

    /// How far the player's camera is turned, in radians clockwise.
    pub fn camera_rotation(self, view: &View<'_>) -> f64 {
        self.seen_through(view).rotation
    }

    /// The point of the world's floor that a point of the screen shows to the player.
    pub fn to_world(self, view: &View<'_>, point: DVec2) -> DVec2 {
        let (Camera { position, zoom, rotation, .. }, area) = (self.seen_through(view), self.area(view));
        view.projection().unproject(position + turned(point - area.min, area, rotation) / zoom)
    }

    /// Where on the screen the player sees a point of the world, with or without a height.
    pub fn to_screen(self, view: &View<'_>, point: impl Into<Body>) -> DVec2 {
        let (Camera { position, zoom, rotation, .. }, area, Body { pos, z, .. }) =
            (self.seen_through(view), self.area(view), point.into());
        let within = turned((view.projection().project(pos.extend(z)) - position) * zoom, area, -rotation);
        // Adding zero would change a negative zero.
        if area.min == DVec2::ZERO { within } else { area.min + within }
    }

    fn own_camera<'a>(self, cx: &'a mut Context<'_>) -> &'a mut Camera {
        cx.world_mut().players.camera_mut(self.0)
    }

    /// Puts a point of the world at the top left of the player's view, and stops following.
    pub fn set_camera(self, cx: &mut Context<'_>, top_left: DVec2) {
        let camera = self.own_camera(cx);
        (camera.position, camera.target) = (top_left, None);
    }

    /// Centres an actor in the player's view, and keeps it there by going a share of the way at the end of each tick.
    #[track_caller]
    pub fn follow(self, cx: &mut Context<'_>, actor: Actor, share: f64) {
        let share = if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) };
        self.own_camera(cx).target = cx.row(actor).map(|_| (actor.0, share));
        aim(cx.view.cx.host, self.0, true);
    }

    /// Keeps the player's view inside a box, given by its top left and its size. With `None` it keeps to player 1's bounds.
    pub fn set_camera_bounds(self, cx: &mut Context<'_>, bounds: Option<(DVec2, DVec2)>) {
        self.own_camera(cx).bounds = bounds.map(Into::into);
    }

    /// Enlarges the world about the middle of the player's view, from 1/16 to 64 times.
    pub fn set_zoom(self, cx: &mut Context<'_>, zoom: f64) {
        let (zoom, half) = (Camera::zoom_near(zoom), self.screen_size(cx) / 2.0);
        let camera = self.own_camera(cx);
        (camera.position, camera.zoom) = (camera.position + half / camera.zoom - half / zoom, zoom);
    }

    /// Turns the player's camera about the middle of their view, in radians clockwise.
    pub fn set_camera_rotation(self, cx: &mut Context<'_>, angle: f64) {
        self.own_camera(cx).rotation = if angle.is_finite() { angle + 0.0 } else { 0.0 };
    }

    /// Shakes the player's view by so many pixels, dying away over some ticks, unless it is shaking harder already.
    pub fn shake(self, cx: &mut Context<'_>, strength: f64, ticks: u32) {
        let shake = &mut cx.world_mut().players[self.0].shake;
        if strength >= shake.strength && strength.is_finite() && ticks > 0 {
            *shake = Shake { strength, ticks };
        }
    }
}

/// Moves a player's own camera after its target, or straight to that, and then within its bounds.
fn aim(host: &mut GameHost, player: PlayerId, is_instant: bool) {
    let camera @ Camera { mut position, zoom, target, .. } = host.world.players.camera(player);
    let view = pane(host, player).size() / zoom;
    if let Some((row, ease)) = target.and_then(|(id, ease)| Some((host.world.row(id)?, ease))) {
        let goal = host.cartridge.manifest.projection().project(host.world.at(row).place()) - view / 2.0;
        let ways = [if is_instant { goal } else { position.lerp(goal, ease) }, goal];
        position = ways.into_iter().find(|it| it.is_finite()).unwrap_or(position);
    }
    host.world.players.camera_mut(player).position = camera.within_bounds(position, view);
}

/// The actor that a camera follows, its projected position, and the camera's position.
type Pursuit = (ActorId, DVec2, DVec2);

fn pursuit(GameHost { world, cartridge, .. }: &GameHost, player: PlayerId) -> Option<Pursuit> {
    let Camera { target, position, .. } = world.players[player].camera?;
    let (id, _) = target?;
    Some((id, cartridge.manifest.projection().project(world.at(world.row(id)?).place()), position))
}

/// Moves the cameras once all else has moved, and notes along which axes each has kept pace with its target.
#[derive(Default)]
struct CameraSystem {
    at_start: Vec<Option<Pursuit>>,
}

impl System for CameraSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        self.at_start.clear();
        self.at_start.extend(cx.host.world.players.iter().map(|(id, _)| pursuit(cx.host, id)));
    }

    fn end_tick(&mut self, cx: &mut Cx<'_>) {
        for player in (0..cx.host.world.players.iter().count() as u32).map(PlayerId) {
            if cx.host.world.players[player].camera.is_none() {
                continue;
            }
            aim(cx.host, player, false);
            let at_start = self.at_start.get(player.index()).copied().flatten();
            let ends = at_start.zip(pursuit(cx.host, player)).filter(|(start, end)| start.0 == end.0);
            let keeps_pace = &mut cx.host.world.players[player].camera_keeps_pace;
            *keeps_pace = ends.map_or([false; 2], |(start, end)| {
                std::array::from_fn(|axis| match [end.1 - start.1, end.2 - start.2].map(|step| step[axis]) {
                    [0.0, 0.0] => keeps_pace[axis],
                    [target, camera] => (target - camera).abs() < camera.abs(),
                })
            });
        }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.system::<CameraSystem>();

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

    registry.section("A player's camera");
    registry.native("player.camera()", "The point of the world that is at the top left of the player's view.", |it: &View, player: Player| player.camera(it));
    registry.native("player.set_camera(top_left)", "Puts a point of the world at the top left of the player's view, and stops following.", |cx: &mut Context, player: Player, to| player.set_camera(cx, to));
    registry.native("player.follow(actor)", "Keeps the actor in the middle of the player's view.", |cx: &mut Context, player: Player, actor| player.follow(cx, actor, 1.0));
    registry.native("player.follow(actor, share)", "Keeps the actor in the middle of the player's view, by going this share of the way in each tick.",
        |cx: &mut Context, player: Player, actor, share| player.follow(cx, actor, share));
    registry.native("player.set_camera_bounds(bounds)", "Keeps the player's view inside a box, given as `(top_left, size)`. With `none` it keeps to player 1's bounds.",
        |cx: &mut Context, player: Player, bounds| player.set_camera_bounds(cx, bounds));
    registry.native("player.zoom()", "The zoom of the player's camera.", |it: &View, player: Player| player.zoom(it));
    registry.native("player.set_zoom(zoom)", "Enlarges the world about the middle of the player's view, from 1/16 to 64 times.", |cx: &mut Context, player: Player, zoom| player.set_zoom(cx, zoom));
    registry.native("player.camera_rotation()", "How far the player's camera is turned, in radians clockwise.", |it: &View, player: Player| player.camera_rotation(it));
    registry.native("player.set_camera_rotation(angle)", "Turns the player's camera about the middle of their view.", |cx: &mut Context, player: Player, angle| player.set_camera_rotation(cx, angle));
    registry.native("player.shake(strength, ticks)", "Shakes the player's view by so many pixels, dying away.", |cx: &mut Context, player: Player, strength, ticks| player.shake(cx, strength, ticks));
    registry.native("player.to_world(point)", "The point of the world that a point of the screen shows to the player.", |it: &View, player: Player, at| player.to_world(it, at));
    registry.native("player.to_screen(point)", "Where on the screen the player sees a point of the world.", |it: &View, player: Player, at: DVec2| player.to_screen(it, at));
    registry.native("player.to_screen(place)", "Where on the screen the player sees a point of the world that has a height.", |it: &View, player: Player, at: DVec3| player.to_screen(it, at));
}
