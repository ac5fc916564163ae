//! Lights, the ambient light, and the shadows of solids.

mod occluders;

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DAffine2, DVec2};
use runewheel_derive::Data;
use runewheel_draw::{Area, Lamp, Lighting, blend};
use runewheel_lang::Diagnostic;
use runewheel_vm::Color;
use runewheel_world::Perspective;

use crate::bind::{Component, Context, Declaration, Image, Registry};
use crate::cartridge::Cartridge;
use crate::sim::{Cx, Shot};

/// The work that may go into finding the solids that cast shadows, for all the views of one frame.
pub(crate) const MOST_SHADOW_WORK: usize = 40_000_000;

/// Lights the world around its actor, where [the ambient light](Context::set_ambient) has darkened it.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct Light {
    /// How far the light reaches, in pixels.
    pub radius: f64,
    /// The light's colour. Its opacity dims it.
    pub color: Color,
    /// The factor on the colour. At 0 the light is off.
    pub intensity: f64,
    /// Whether solid tiles and [`Solid`](super::solids::Solid) actors cast shadows.
    pub shadows: bool,
    /// The share of the radius over which the light fades. At 0 its edge is hard.
    pub softness: f64,
    /// The direction of a cone or an image, in radians. The actor's rotation is added.
    pub angle: f64,
    /// The width of the cone, in radians. A whole turn shines all round.
    pub spread: f64,
    /// An image that gives the light its shape and its colours. Its longer side spans twice the radius.
    pub image: Option<Image>,
    /// The offset from the actor to the light. It is turned with the actor.
    pub offset: DVec2,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            radius: 64.0,
            color: Color::WHITE,
            intensity: 1.0,
            shadows: false,
            softness: 1.0,
            angle: 0.0,
            spread: TAU,
            image: None,
            offset: DVec2::ZERO,
        }
    }
}

impl Component for Light {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

impl Context<'_> {
    /// Sets the light that falls on the world where no [`Light`] shines. It starts white, which darkens nothing.
    pub fn set_ambient(&mut self, Color(color): Color) {
        let [r, g, b, _] = blend([u8::MAX; 4], color);
        self.world_mut().cosmetics.ambient = Some([r, g, b]).filter(|&it| it != [u8::MAX; 3]);
    }
}

/// The lighting of a shot, unless the world is not darkened. `work` is what is left for finding shadows.
pub(crate) fn lighting(cx: &Cx<'_>, shot: &Shot, work: &mut usize) -> Option<Lighting> {
    let (world, cartridge) = (&cx.host.world, &cx.host.cartridge);
    let [r, g, b] = world.cosmetics.ambient?;
    let (projection, id) = (shot.transform.projection, cartridge.id::<Light>());
    let unit_square = Area { min: -DVec2::ONE, max: DVec2::ONE };
    // The actors that hold a lamp with shadows, each with its number, and the ground between those lamps and all that they light.
    let (mut owners, mut shadowed) = (BTreeMap::new(), Vec::new());
    let mut lamps = Vec::new();
    for row in world.having(id).into_iter().filter(|&row| world.is_present(row)) {
        let (actor, slots) = (world.at(row), world.fields(row, id)?);
        let place = actor.place();
        let center = place.truncate() + DVec2::from_angle(actor.rotation()).rotate(Light::OFFSET.get(slots));
        let (radius, angle) = (Light::RADIUS.get(slots), actor.rotation() + Light::ANGLE.get(slots));
        let to_ground = DAffine2::from_scale_angle_translation(DVec2::splat(radius), angle, center);
        let ground_to_screen = shot.style.transform.unwrap_or(DAffine2::IDENTITY) * shot.transform.of_ground(place.z);
        let to_screen = ground_to_screen * to_ground;
        let [intensity, softness, spread] =
            [Light::INTENSITY, Light::SOFTNESS, Light::SPREAD].map(|it| it.get(slots) as f32);
        let is_on = radius > 0.0 && intensity > 0.0 && spread > 0.0 && !softness.is_nan() && to_screen.is_finite();
        if !is_on || unit_square.transformed(to_screen).within(shot.area).is_empty() {
            continue;
        }
        let (has_shadows, mut owner) = (Light::SHADOWS.get(slots), 0);
        if has_shadows {
            let lit = shot.area.transformed(ground_to_screen.inverse()).within(unit_square.transformed(to_ground));
            shadowed.extend([lit.min, lit.max, center]);
            let number = owners.len() as u32 + 1;
            owner = *owners.entry(actor.owner().unwrap_or(actor.id)).or_insert(number);
            owners.entry(actor.id).or_insert(owner);
        }
        lamps.push(Lamp {
            to_screen,
            to_ground: has_shadows.then_some(to_ground),
            // Light passes over steps and ramps that are up to half a tile high.
            height: if projection.perspective == Perspective::Side {
                0.0
            } else {
                (place.z + projection.unit() / 2.0) as f32
            },
            owner,
            color: Light::COLOR.get(slots).0,
            intensity: intensity.min(u8::MAX.into()),
            softness,
            spread,
            image: Light::IMAGE.get(slots).and_then(|it| cartridge.assets.first_frame(it)),
        });
    }
    let ground = Area::around(shadowed).grown(4.0);
    let occluders = if ground.is_empty() { Vec::new() } else { occluders::within(cx, ground, &owners, work) };
    Some(Lighting { ambient: [r, g, b, u8::MAX], area: shot.area, lamps, occluders })
}

/// A warning for a game whose breeds have lights that can never show, as no script darkens the world.
pub(crate) fn unseen_light(cartridge: &Cartridge) -> Option<Diagnostic> {
    let id = cartridge.id::<Light>();
    let breed = cartridge.breeds.iter().find(|breed| breed.components.iter().any(|it| it.id == id))?;
    let can_darken = cartridge.program.module().imports.iter().any(|it| it.name == "set_ambient");
    (!can_darken).then(|| {
        Diagnostic::new(
            breed.span,
            format!("the `Light` of `{}` shows nothing, as the world is never darkened", breed.name),
        )
        .help("call `set_ambient(\"#203040\")` when the game starts")
    })
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Light>();

    registry.section("Light");
    registry.native("set_ambient(color)", "Sets the light that falls on the world where no `Light` shines. It starts white, which darkens nothing.",
        |cx: &mut Context, color| cx.set_ambient(color));
}
