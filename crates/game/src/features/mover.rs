//! The `Mover` component, which is a character controller.

mod system;

use glam::{DVec2, DVec3};
use runewheel_content::Defaults;
use runewheel_derive::Data;
use runewheel_vm::{Fault, Value};
use runewheel_world::{ActorId, CharacterController, Contact, Perspective, Projection, Region, Row, SolidBox};

use crate::bind::{Actor, Component, Context, Declaration, Registry, View};
use crate::cartridge::Cartridge;
use crate::features::collision::collider_of;
use crate::features::solids::{Hit, Solid, Solids};

/// A character controller, which walks, falls and slides its actor among solids after each tick's updates.
///
/// It counts in tiles and seconds. Its body is the box around its actor's [`Collider`](super::collision::Collider), or
/// else a point.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct Mover {
    /// The walking speed, in tiles per second.
    pub speed: f64,
    /// What each second adds to the mover's speed upwards.
    pub gravity: f64,
    /// How briskly the mover turns to face its way.
    pub turn_speed: f64,
    /// The angle that `direction` is turned by, in degrees clockwise. In an isometric game, breeds start it at -45.
    pub yaw: f64,
    /// The way that the mover wants to walk. More than a length of 1 is no faster.
    pub direction: DVec2,
    /// How the mover moves besides walking. Gravity adds to this, and what it hits takes away.
    pub velocity: DVec3,
    /// How quickly `velocity` dies away along the ground.
    pub drag: f64,
    /// The highest edge that the mover walks up or down.
    pub step_height: f64,
    /// The angle that the mover faces on the ground, in radians.
    pub facing: f64,
    /// Whether the mover stands on something.
    pub is_grounded: bool,
    /// What the mover stands on, if that is a level or an actor.
    pub ground: Option<Actor>,
    /// The summed normals of the walls and the ceiling that stopped the mover in the last tick, or zero if none did.
    pub bump: DVec3,
    /// Whether a solid pressed the mover against another in the last tick, or holds it fast.
    pub is_crushed: bool,
    /// Whether the body is the circle or the capsule that fills its box.
    pub round: bool,
    /// The steepest slope that the mover stands on, in degrees. Without one, that is any ramp, and 65 on other shapes.
    pub max_slope: Option<f64>,
    /// Whether the mover keeps the sideways speed of its ground from leaving that until it lands.
    pub keeps_momentum: bool,
    /// The speed that the mover has kept from its ground, upright and in tiles per second.
    _momentum: DVec2,
}

impl Default for Mover {
    fn default() -> Self {
        Self {
            speed: 8.0,
            gravity: -9.8,
            turn_speed: 8.0,
            yaw: 0.0,
            direction: DVec2::ZERO,
            velocity: DVec3::ZERO,
            drag: 0.0,
            step_height: 0.3,
            facing: 0.0,
            is_grounded: false,
            ground: None,
            bump: DVec3::ZERO,
            is_crushed: false,
            round: false,
            max_slope: None,
            keeps_momentum: false,
            _momentum: DVec2::ZERO,
        }
    }
}

impl Component for Mover {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// Sets the default `yaw`, which in an isometric game turns `direction` so that up on the screen is up.
fn turn_to_the_view(cartridge: &Cartridge, defaults: &mut Defaults) {
    let yaw = cartridge.manifest.projection().yaw().to_degrees();
    defaults.components[cartridge.id::<Mover>().index()][Mover::YAW.index] = Some(Value::Float(yaw));
}

impl Mover {
    /// Applies some seconds of turning, falling and drag, and gives the step for that time, upright and in tiles. All
    /// of it is integrated exactly, so the length of a tick does not matter.
    fn plan(&mut self, projection: Projection, seconds: f64) -> DVec3 {
        let mut wanted = DVec2::from_angle(self.yaw.to_radians()).rotate(self.direction.clamp_length_max(1.0));
        if projection.perspective == Perspective::Side && self.gravity != 0.0 {
            wanted.y = 0.0;
        }
        if wanted != DVec2::ZERO {
            let turn = DVec2::from_angle(self.facing).angle_to(wanted)
                * (1.0 - libm::exp(-self.turn_speed.max(0.0) * seconds));
            self.facing = DVec2::from_angle(self.facing + turn).to_angle();
        }
        let velocity = projection.upright(self.velocity);
        let kept = libm::exp(-self.drag.max(0.0) * seconds);
        let coast = if self.drag > 1e-6 { (1.0 - kept) / self.drag } else { seconds };
        let fall = self.gravity * seconds;
        self.velocity = projection.from_upright((velocity.truncate() * kept).extend(velocity.z + fall));
        projection.upright((wanted * self.speed * seconds).extend(0.0))
            + (velocity.truncate() * coast + self._momentum * seconds).extend((velocity.z + fall / 2.0) * seconds)
    }

    /// Takes from an upright velocity what goes into the things that a move has met. Gives their summed normals too.
    fn stop(
        &self,
        projection: Projection,
        mut velocity: DVec3,
        contacts: [Option<Contact>; 3],
        is_grounded: bool,
    ) -> (DVec3, DVec3) {
        let [x, y, z] = contacts.map(|it| it.map_or(DVec3::ZERO, |it| it.normal));
        let is_flying = projection.perspective == Perspective::Side && self.gravity == 0.0;
        let mut stops = DVec3::Z * f64::from(u8::from(is_grounded));
        for (axis, normal) in [x, y, z].into_iter().enumerate() {
            let is_slanted = normal.abs().max_element() < 1.0 && !(axis == 2 && is_grounded);
            match axis {
                _ if is_slanted && (is_flying || normal.z == 0.0) => velocity -= normal * normal.dot(velocity).min(0.0),
                // A jump goes on along an overhang, and a fall along a steep slope.
                2 => stops.z += if normal.z < -0.7 { -1.0 } else { 0.0 },
                _ => stops[axis] += normal[axis],
            }
        }
        let bump = x + y + if z.z < 0.0 { z } else { DVec3::ZERO };
        (DVec3::select((velocity * stops).cmplt(DVec3::ZERO), DVec3::ZERO, velocity), bump)
    }
}

/// The first solid in a step's way and, if anything is stood on after it, whose that is.
type StepResult = (Option<Contact>, Option<Option<ActorId>>);

impl View<'_> {
    /// The box around an actor's collider, on upright axes. Seen from above, one with no height is a tile tall.
    fn body_of(&self, row: Row, foot: f64) -> Option<Region> {
        let (collider, projection) = (collider_of(&self.cx, row)?, self.projection());
        self.charge_fuel(collider.geometry.work());
        let heights = if collider.heights[0].is_finite() { collider.heights } else { [foot, foot + projection.unit()] };
        let [min, max] = SolidBox::region_of(collider.bounds()?, projection, heights);
        Some(if projection.perspective == Perspective::Side { [min.with_y(-1.0), max.with_y(1.0)] } else { [min, max] })
    }

    /// Runs a character controller for an actor, and gives its final place with the result. The actor itself stays.
    #[track_caller]
    pub(crate) fn walk<T>(
        &self,
        solids: &Solids<'_>,
        row: Row,
        mover: Option<&Mover>,
        go: impl FnOnce(&mut CharacterController<'_>) -> T,
    ) -> Option<(DVec3, T)> {
        let actor = self.world().at(row);
        let projection = self.projection();
        let start = projection.upright(actor.place());
        let is_near = start.abs().cmplt(DVec3::splat(1e9)).all();
        self.or_fault(
            is_near
                .then_some(())
                .ok_or_else(|| Fault::new(format_args!("nothing can be moved from {}", actor.place()))),
        )?;
        let body = self.body_of(row, start.z).unwrap_or([start; 2]);
        let is_small = (body[1] - body[0]).max_element() <= CharacterController::LARGEST_BODY * projection.unit();
        self.require(
            is_small,
            format_args!("a body of over {} tiles cannot be moved", CharacterController::LARGEST_BODY),
        )?;
        let mut controller = CharacterController::new(solids, start, body.map(|corner| corner - start), projection);
        if let Some(mover) = mover {
            controller.step_height =
                if mover.step_height > 0.0 { mover.step_height.min(16.0) * projection.unit() } else { 0.0 };
            controller.steepest =
                mover.max_slope.map(|degrees| libm::tan(degrees.clamp(0.0, 89.0).max(0.0).to_radians()));
            controller.is_flying = mover.gravity == 0.0;
            if mover.round {
                controller.round_off();
            }
        }
        controller.ignored.push(actor.id);
        let result = go(&mut controller);
        self.charge_fuel(100 + controller.work);
        let place = projection.from_upright(controller.place);
        Some((if projection.perspective == Perspective::Side { place.with_z(actor.place().z) } else { place }, result))
    }

    /// Where an actor's step would end, with what it would hit and stand on.
    #[track_caller]
    fn try_step(&self, actor: Actor, step: DVec3) -> Option<(DVec3, StepResult)> {
        self.require(step.is_finite(), format_args!("{step} is no step"))?;
        self.walk(&self.solids(), self.row(actor)?, self.get::<Mover>(actor).as_ref(), |controller| {
            let contacts = if controller.escape() {
                controller.land(0.0);
                controller.travel(self.projection().upright(step))
            } else {
                [None; 3]
            };
            controller.land(0.0);
            let first = contacts
                .into_iter()
                .flatten()
                .filter(|it| it.owner.is_some())
                .min_by(|a, b| a.share.total_cmp(&b.share));
            (first, controller.ground.map(|it| it.owner))
        })
    }

    /// What [`slide`](Context::slide) would give. The actor stays where it is.
    #[track_caller]
    pub fn probe(&self, actor: Actor, step: DVec3) -> Option<Hit> {
        self.try_step(actor, step).and_then(|(place, (contact, _))| Hit::new(place, contact?, self.projection()))
    }
}

impl Context<'_> {
    /// Runs one tick of the mover that the context is for. `own` are the solids that go with it, and `moved_levels` is as
    /// in [`Solids`].
    fn advance(&mut self, own: impl Iterator<Item = ActorId>, moved_levels: &[(Row, DVec3)]) -> Option<()> {
        let (me, projection) = (self.me(), self.projection());
        let row = self.row(me)?;
        let mut mover = self.get::<Mover>(me)?;
        let (rate, is_leaping) = (f64::from(self.tick_rate()), projection.upright(mover.velocity).z > 0.0);
        let way = mover.plan(projection, 1.0 / rate) * projection.unit();
        self.require(
            way.is_finite() && mover.facing.is_finite(),
            "a Mover has a field that is infinite or not a number",
        )?;

        let (world, mut solids) = (self.world(), self.solids());
        let follows = |&(level, _): &(Row, DVec3)| world.with_owners(row).any(|it| it.id == world[level].id);
        (solids.moved_levels, solids.followed) = (moved_levels, moved_levels.iter().copied().find(follows));
        self.charge_fuel(20 * moved_levels.len());
        let is_solid = world.at(row).find(self.cartridge().id::<Solid>()).is_some();
        let walked = self.walk(&solids, row, Some(&mover), |controller| {
            controller.ignored.extend(own.filter(|&id| id != me.0));
            let mut shove = controller.be_shoved(mover.ground.map(|it| it.0), is_solid);
            let is_free = controller.escape();
            shove.is_crushed |= !is_free;
            controller.land(0.0);
            let contacts = if is_free { controller.travel(way) } else { [None; 3] };
            if way.z <= 0.0 {
                controller.land(0.0);
            }
            (shove, contacts, controller.ground)
        });
        drop(solids);
        let (place, (shove, contacts, ground)) = walked?;

        let mut velocity = projection.upright(mover.velocity);
        // Otherwise a platform that sinks would catch it again.
        velocity.z += shove.dropped_with.min(0.0) * rate / projection.unit();
        let carried = shove.carried * rate / projection.unit();
        if is_leaping && shove.dropped_with == 0.0 {
            velocity.z += carried.z;
        }
        let (velocity, bump) = mover.stop(projection, velocity, contacts, ground.is_some());
        let momentum = if carried == DVec3::ZERO { mover._momentum } else { carried.truncate() };
        let is_kept = mover.keeps_momentum && ground.is_none() && momentum.dot(bump.truncate()) >= 0.0;
        mover._momentum = if is_kept { momentum } else { DVec2::ZERO };
        mover.is_crushed = shove.is_crushed;
        mover.velocity = projection.from_upright(velocity);
        mover.bump = projection.from_upright(bump);
        mover.is_grounded = ground.is_some();
        mover.ground = ground.and_then(|it| it.owner).map(Actor);
        self.world_mut().set_place(row, place);
        self.edit(me, |it| *it = mover)
    }

    /// Moves an actor by a step in pixels at once, sliding along solids. Gives the first that was in its way.
    #[track_caller]
    pub fn slide(&mut self, actor: Actor, step: DVec3) -> Option<Hit> {
        let (place, (contact, ground)) = self.try_step(actor, step)?;
        let row = self.row(actor)?;
        self.world_mut().set_place(row, place);
        let projection = self.projection();
        self.edit(actor, |it: &mut Mover| {
            let ground = ground.filter(|_| projection.upright(it.velocity).z <= 0.0);
            (it.is_grounded, it.ground) = (ground.is_some(), ground.flatten().map(Actor))
        });
        Hit::new(place, contact?, self.projection())
    }

    /// Gives an actor's [`Mover`] the speed upwards that takes it so many tiles high, on the ground or not. One that
    /// has no gravity now, as on a ladder, goes by its breed's.
    #[track_caller]
    pub fn jump(&mut self, actor: Actor, height: f64) {
        let projection = self.projection();
        let id = self.cartridge().id::<Mover>();
        let template = self.row(actor).and_then(|row| self.cartridge().templates.readable(self.world()[row].breed, id));
        let usual = template
            .map(|it| Mover::GRAVITY.get(&it.fields))
            .filter(|&it| it != 0.0)
            .unwrap_or(Mover::default().gravity);
        let jump = |it: &mut Mover| {
            let speed = (-2.0 * if it.gravity == 0.0 { usual } else { it.gravity } * height).max(0.0).sqrt();
            it.velocity = projection.from_upright(projection.upright(it.velocity).with_z(speed));
            (it.is_grounded, it.ground) = (false, None);
        };
        let jumped = self.edit(actor, jump);
        self.or_fault(jumped.ok_or_else(|| Fault::new("this actor has no Mover")));
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Mover>();
    registry.system::<system::MoverSystem>();
    registry.default_hooks.push(turn_to_the_view);

    registry.section("Character controller");
    registry.native("actor.jump(height)", "Gives the actor's `Mover` the speed that takes it so many tiles up, on the ground or not.",
        |cx: &mut Context, actor, height| cx.jump(actor, height));
    registry.native("actor.slide(step)", "Moves the actor by some pixels now, sliding along solids. Gives where it ended, and the normal and the owner of the first in its way.",
        |cx: &mut Context, actor, step: DVec2| cx.slide(actor, step.extend(0.0)).map(Hit::flat));
    registry.native("actor.slide(step)", "Moves the actor by a step that has a height, sliding along solids. Gives where it ended, and the normal and the owner of the first in its way.", |cx: &mut Context, actor, step| cx.slide(actor, step).map(Hit::whole));
    registry.native("actor.probe(step)", "What `slide` would give, without moving the actor.",
        |it: &View, actor, step: DVec2| it.probe(actor, step.extend(0.0)).map(Hit::flat));
    registry.native("actor.probe(step)", "What `slide` would give for a step that has a height, without moving the actor.", |it: &View, actor, step| it.probe(actor, step).map(Hit::whole));
}
