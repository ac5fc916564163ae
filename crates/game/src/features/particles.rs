//! Particle emitters. An emitter is a component, so breeds describe them, with inheritance and patches.

mod render;

pub(crate) use self::render::paint;

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use runewheel_derive::Data;
use runewheel_draw::Blend;
use runewheel_vm::{Color, Fault};
use runewheel_world::{Body, Burst, BurstParams, GroupId};

use crate::bind::{AsName, Breed, Component, Context, Id, Image, Registry};

const MOST_IN_A_BURST: i64 = 10_000;
/// The longest life of a particle, in ticks.
const LONGEST_LIFE: f64 = 36_000.0;

/// What [`spawn_particles`](Context::spawn_particles) makes of a breed. On an actor it also streams, at its `rate`.
///
/// Particles are only seen. They touch nothing, and use none of the game's random numbers.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    /// How many particles there are in a burst, unless the call says.
    pub count: i64,
    /// How many particles an actor gives off in each tick. It may be a fraction.
    pub rate: f64,
    /// The least and the most ticks that a particle lasts.
    pub life: DVec2,
    /// The least and the most starting speed of a particle, in pixels per tick.
    pub speed: DVec2,
    /// The direction of the particles, in radians. An actor's rotation is added.
    pub angle: f64,
    /// The width of the fan around `angle`, in radians.
    pub spread: f64,
    /// The size of the box in which particles start.
    pub area: DVec2,
    /// What each tick adds to a particle's velocity.
    pub gravity: DVec2,
    /// Roughly the share of its first speed that a particle loses in each tick.
    pub drag: f64,
    /// A particle's size at the start and at the end: the side of a square, or the scale of an image.
    pub size: DVec2,
    /// A particle's colour at the start.
    pub color: Color,
    /// A particle's colour at the end. Without one, particles fade out.
    pub end_color: Option<Color>,
    /// The particles' image, whose frames are spread over each one's life. Without one they are squares.
    pub image: Option<Image>,
    /// The draw order, as for a sprite.
    pub order: i64,
    /// How the particles are combined with what lies under them.
    pub blend: Blend,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            count: 10,
            rate: 0.0,
            life: DVec2::new(20.0, 40.0),
            speed: DVec2::new(0.3, 1.2),
            angle: 0.0,
            spread: TAU,
            area: DVec2::ZERO,
            gravity: DVec2::ZERO,
            drag: 0.0,
            size: DVec2::ONE,
            color: Color::WHITE,
            end_color: None,
            image: None,
            order: 110,
            blend: Blend::Normal,
        }
    }
}

impl Component for Particles {
    fn tick(&mut self, cx: &mut Context<'_>) {
        let (so_far, Some(row)) = (|tick: u64| (self.rate * tick as f64).floor(), cx.row(cx.me())) else { return };
        let actor = cx.world().at(row);
        let count = so_far(cx.tick()) - so_far(cx.tick().saturating_sub(1));
        let pos = actor.place();
        let turn = actor.rotation();
        let group = actor.group();
        self.burst(cx, pos, count as i64, turn, group);
    }
}

impl Particles {
    fn burst(&self, cx: &mut Context<'_>, place: DVec3, count: i64, turn: f64, group: Option<GroupId>) {
        let pos = cx.projection().project(place);
        let &Self { speed, spread, area, gravity, drag, size, order, .. } = self;
        let (count @ 1.., angle) = (count.clamp(0, MOST_IN_A_BURST) as u32, self.angle + turn) else { return };
        let colors = [self.color, self.end_color.unwrap_or(self.color.with_alpha(0))].map(|it| it.0);
        let life = self.life.min(DVec2::splat(LONGEST_LIFE));
        let params = BurstParams {
            seed: 0,
            age: 0,
            pos,
            count,
            life,
            speed,
            angle,
            spread,
            area,
            gravity,
            drag,
            size,
            colors,
            order,
        };
        let image = self.image.as_ref().and_then(|name| cx.id::<Image>(name));
        cx.world_mut().add_burst(Burst { params, image, group, blend: self.blend as u8 });
    }
}

impl Context<'_> {
    /// Makes a burst of a breed's [`Particles`], `count` of them if given. It pauses while the breed's group does.
    #[track_caller]
    pub fn spawn_particles(&mut self, breed: impl AsName<Breed>, place: impl Into<Body>, count: Option<i64>) {
        let Body { pos, z, rotation, .. } = place.into();
        let Some(id) = self.id(breed) else { return };
        let lacking = || Fault::new(format_args!("`{}` has no Particles", &*Breed::of(self.cx.program, id)));
        if let Some(particles) = self.or_fault(self.get_of_breed::<Particles>(Id(id)).ok_or_else(lacking)) {
            let group = self.cartridge().breeds[id.index()].group;
            particles.burst(self, pos.extend(z), count.unwrap_or(particles.count), rotation, group);
            self.charge_fuel(200);
        }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Particles>();

    registry.section("Particles");
    registry.native("spawn_particles(breed, pos)", "Makes a burst of the breed's `Particles`. The breed may be abstract.",
        |cx: &mut Context, breed: Id<Breed>, pos: DVec2| cx.spawn_particles(breed, pos, None));
    registry.native("spawn_particles(breed, pos, count)", "Makes a burst of `count` of the breed's `Particles`, up to 10,000.",
        |cx: &mut Context, breed: Id<Breed>, pos: DVec2, count| cx.spawn_particles(breed, pos, Some(count)));
    registry.native("spawn_particles(breed, place)", "Makes a burst of the breed's `Particles` at some height.",
        |cx: &mut Context, breed: Id<Breed>, place: DVec3| cx.spawn_particles(breed, place, None));
    registry.native("spawn_particles(breed, place, count)", "Makes a burst of `count` of the breed's `Particles`, up to 10,000, at some height.",
        |cx: &mut Context, breed: Id<Breed>, place: DVec3, count| cx.spawn_particles(breed, place, Some(count)));
}
