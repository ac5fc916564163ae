//! The `Mover` component, which is a character controller.

use glam::{DVec2, DVec3};
use runewheel_content::Defaults;
use runewheel_derive::Data;
use runewheel_vm::{Fault, Value};
use runewheel_world::{
    ActorId, CharacterController, ComponentStatus, Contact, FiberOwner, Perspective, Projection, Row, SolidBox,
};

use crate::bind::{Actor, Component, Context, Declaration, Registry, View};
use crate::cartridge::Cartridge;
use crate::features::solids::{Hit, Solid, SolidSet, Solids, region_of};
use crate::sim::{Cx, System, guarded};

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
        }
    }
}

impl Component for Mover {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

#[derive(Default)]
struct MoverSystem;

impl System for MoverSystem {
    fn move_actors(&mut self, cx: &mut Cx<'_>) {
        move_all(cx);
    }
}

/// Moves each mover, in spawn order. Those that are solid or own a solid come first, each after what it stands on.
fn move_all(cx: &mut Cx<'_>) {
    let world = &cx.host.world;
    let mover = cx.host.cartridge.id::<Mover>();
    let solid = cx.host.cartridge.id::<Solid>();
    let mut rows = world.having(mover);
    let solids = world.having(solid);
    if !rows.is_empty() {
        // Each solid, after each actor that moves it.
        let owners = solids.iter().flat_map(|&row| world.with_owners(row).map(move |it| (it.id, world[row].id)));
        let mut moved = Vec::from_iter(owners);
        moved.sort_unstable();
        let own = |id| {
            let first = moved.partition_point(|it| it.0 < id);
            let end = moved.partition_point(|it| it.0 <= id);
            moved[first..end].iter().map(|it| it.1)
        };
        let ground = |&row: &Row| world.row(Mover::GROUND.get(world.fields(row, mover)?)?.0);
        let mut carriers = Vec::from_iter(rows.extract_if(.., |row| own(world[*row].id).len() > 0));
        carriers.sort_by_cached_key(|&row| std::iter::successors(Some(row), ground).take(64).count());
        for rows in [carriers, rows].into_iter().filter(|rows| !rows.is_empty()) {
            cx.host.world.follow();
            let mut solid_set = SolidSet::new(cx).indexed(cx.host.cartridge.manifest.projection());
            for row in rows {
                let id = cx.host.world[row].id;
                move_one(cx, row, &solid_set, own(id));
                if let Some(solid_box) = SolidSet::solid_box(cx, row) {
                    solid_set.boxes.replace(solid_box);
                }
            }
        }
    }
    cx.host.world.follow();
    for row in solids {
        let place = cx.host.world.at(row).place();
        if let Some(mut fields) = cx.host.world.fields_mut(row, solid) {
            fields.set_field(Solid::LAST, Some(place));
        }
    }
}

/// Sets the default `yaw`, which in an isometric game turns `direction` so that up on the screen is up.
fn turn_to_the_view(cartridge: &Cartridge, defaults: &mut Defaults) {
    let yaw = cartridge.manifest.projection().yaw().to_degrees();
    defaults.components[cartridge.id::<Mover>().index()][Mover::YAW.index] = Some(Value::Float(yaw));
}

/// Moves one mover. `own` are the solids that go with it.
fn move_one(cx: &mut Cx<'_>, row: Row, solid_set: &SolidSet, own: impl Iterator<Item = ActorId>) {
    let world = &cx.host.world;
    let actor = cx.host.world.at(row);
    let takes_part = |&at: &usize| {
        actor.instances()[at].status != ComponentStatus::New
            && !actor.instances()[at].is_resting
            && actor.is_alive()
            && !world.is_paused(row)
    };
    let (id, Some(instance)) = (actor.id, actor.find(cx.host.cartridge.id::<Mover>()).filter(takes_part)) else {
        return;
    };
    guarded(cx, FiberOwner::Component(row, instance), |cx| {
        let mut context = Context::new(View::new(cx, id, None));
        context.advance(solid_set, own);
        context.finish(Ok(())).map_err(Fault::without_caller)?;
        context.view.cx.machine.fuel.burn(context.view.fuel_due.get())
    });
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
            + (velocity.truncate() * coast).extend((velocity.z + fall / 2.0) * seconds)
    }
}

/// The first solid in a step's way, and what is stood on after it.
type StepResult = (Option<Contact>, Option<SolidBox>);

impl View<'_> {
    /// Runs a character controller for an actor, and gives its final place with the result. The actor itself stays.
    #[track_caller]
    pub(crate) fn walk<T>(
        &self,
        solid_set: &SolidSet,
        row: Row,
        step_height: f64,
        go: impl FnOnce(&mut CharacterController<'_>) -> T,
    ) -> Option<(DVec3, T)> {
        let actor = self.world().at(row);
        let projection = self.projection();
        let solids = Solids(&self.cx, solid_set);
        let start = projection.upright(actor.place());
        let is_near = start.abs().cmplt(DVec3::splat(1e9)).all();
        self.or_fault(
            is_near
                .then_some(())
                .ok_or_else(|| Fault::new(format_args!("nothing can be moved from {}", actor.place()))),
        )?;
        let body = region_of(&self.cx, row, [start.z, start.z + projection.unit()]).unwrap_or([start; 2]);
        let is_small = (body[1] - body[0]).max_element() <= CharacterController::LARGEST_BODY * projection.unit();
        let too_large =
            || Fault::new(format_args!("a body of over {} tiles cannot be moved", CharacterController::LARGEST_BODY));
        self.or_fault(is_small.then_some(()).ok_or_else(too_large))?;
        let mut controller =
            CharacterController::new(&solids, start, body.map(|corner| corner - start), projection.unit());
        controller.step_height = if step_height > 0.0 { step_height.min(16.0) * projection.unit() } else { 0.0 };
        controller.ignored.push(actor.id);
        let result = go(&mut controller);
        self.charge_fuel(100 + controller.work);
        let place = projection.from_upright(controller.place);
        Some((if projection.perspective == Perspective::Side { place.with_z(actor.place().z) } else { place }, result))
    }

    /// Where an actor's step would end, with what it would hit and stand on.
    #[track_caller]
    fn try_step(&self, actor: Actor, step: DVec3) -> Option<(DVec3, StepResult)> {
        self.or_fault(step.is_finite().then_some(()).ok_or_else(|| Fault::new(format_args!("{step} is no step"))))?;
        let step_height = self.get::<Mover>(actor).map_or(0.0, |it| it.step_height);
        self.walk(&self.solid_set(), self.row(actor)?, step_height, |controller| {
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
            (first, controller.ground)
        })
    }

    /// What [`slide`](Context::slide) would give. The actor stays where it is.
    #[track_caller]
    pub fn probe(&self, actor: Actor, step: DVec3) -> Option<Hit> {
        self.try_step(actor, step).and_then(|(place, (contact, _))| Hit::new(place, contact?, self.projection()))
    }
}

impl Context<'_> {
    /// Runs one tick of the mover that the context is for.
    fn advance(&mut self, solid_set: &SolidSet, own: impl Iterator<Item = ActorId>) -> Option<()> {
        let (me, projection) = (self.me(), self.projection());
        let row = self.row(me)?;
        let mut mover = self.get::<Mover>(me)?;
        let way = mover.plan(projection, 1.0 / f64::from(self.tick_rate())) * projection.unit();
        let problem = || Fault::new("a Mover has a field that is infinite or not a number");
        self.or_fault((way.is_finite() && mover.facing.is_finite()).then_some(()).ok_or_else(problem))?;

        let (place, (shove, contacts, ground)) = self.walk(solid_set, row, mover.step_height, |controller| {
            controller.ignored.extend(own.filter(|&id| id != me.0));
            let mut shove = controller.be_shoved(&solid_set.boxes, mover.ground.map(|it| it.0));
            let is_free = controller.escape();
            shove.is_crushed |= !is_free;
            controller.land(0.0);
            let contacts = if is_free { controller.travel(way) } else { [None; 3] };
            if way.z <= 0.0 {
                controller.land(0.0);
            }
            (shove, contacts, controller.ground)
        })?;

        let bump: DVec3 = contacts.iter().flatten().map(|it| it.normal).filter(|it| it.z <= 0.0).sum();
        let mut velocity = projection.upright(mover.velocity);
        // Otherwise a platform that sinks would catch it again.
        velocity.z += shove.dropped_with.min(0.0) * f64::from(self.tick_rate()) / projection.unit();
        mover.is_crushed = shove.is_crushed;
        velocity = DVec3::select(
            (velocity * bump.with_z(bump.z + f64::from(u8::from(ground.is_some())))).cmplt(DVec3::ZERO),
            DVec3::ZERO,
            velocity,
        );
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
            (it.is_grounded, it.ground) = (ground.is_some(), ground.and_then(|it| it.owner).map(Actor))
        });
        Hit::new(place, contact?, self.projection())
    }

    /// Gives an actor's [`Mover`] the speed upwards that takes it so many tiles high, on the ground or not.
    #[track_caller]
    pub fn jump(&mut self, actor: Actor, height: f64) {
        let projection = self.projection();
        let jump = |it: &mut Mover| {
            let speed = (-2.0 * it.gravity * height).max(0.0).sqrt();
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
    registry.system::<MoverSystem>();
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
