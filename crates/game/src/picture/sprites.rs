//! Draws sprites: the frame that faces the right way, at its depth, over its shadow.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use runewheel_content::Assets;
use runewheel_draw::{AtlasId, Circle, Look, Shape};
use runewheel_vm::Scalar;
use runewheel_world::builtin::Sprite;
use runewheel_world::{ActorRef, Part, Perspective, Phase, Row};

use super::depths::front;
use super::{Easel, Lens, single};
use crate::handlers::Cx;
use crate::rust::kit::{Animation, Mover};
use crate::scenery::{Scenery, Solids};
use crate::stage::Stage;

const SHADOW: [u8; 4] = [0, 0, 16, 80];

/// A sprite with all but its place worked out.
#[derive(Clone, Copy)]
pub(crate) struct Costume {
    pub(crate) image: AtlasId,
    look: Look,
    order: i64,
    offset: DVec2,
    on_screen: bool,
}

/// The costumes that this frame's sprites have lately had, by where their fields are and by their poses. A crowd needs only a few.
pub(super) struct Wardrobe([Option<(u32, [u64; 3], Costume)>; 32]);

impl Easel {
    /// The costume of a sprite for an actor's scale and rotation. One that has facings shows its rotation by those.
    #[inline]
    pub(crate) fn costume(
        &mut self,
        assets: &Assets,
        sprite: &Sprite,
        glyph: &str,
        (scale, mut rotation): (DVec2, f64),
    ) -> Option<Costume> {
        let sheet = assets.images.items.get(sprite.image.index())?;
        let lens = self.lens(sprite.on_screen);
        let (mut frame, mut flip) = (sprite.frame, sprite.flip);
        if sprite.facings > 0 {
            let (facing, is_mirrored) =
                face(frame, sprite.facings, std::mem::take(&mut rotation) - lens.space.yaw(), sheet.frames.len());
            (frame, flip[0]) = (facing, flip[0] ^ is_mirrored);
        }
        let image = sheet.frame(frame)?;
        let mut offset = sprite.offset;
        if offset != DVec2::ZERO {
            offset = DVec2::select(flip.into(), -offset, offset) * scale;
            offset = if rotation == 0.0 { offset } else { DVec2::from_angle(rotation).rotate(offset) };
        }
        // A glyph is a few characters, and a script must not make every sprite copy a long string.
        let scale = single(scale * lens.zoom.factor());
        let glyph = &glyph[..glyph.floor_char_boundary(64)];
        let center = [0.0; 2];
        let rotation = rotation as f32;
        let tint = sprite.tint.0;
        let look = self.frame.look(runewheel_draw::Sprite { image, center, scale, rotation, tint, flip, glyph })?;
        Some(Costume { image, look, order: sprite.order, offset, on_screen: sprite.on_screen })
    }

    /// Adds a sprite.
    #[inline(always)]
    pub(crate) fn show(&mut self, costume: &Costume, place: DVec3) {
        let lens = self.lens(costume.on_screen);
        self.frame.place(costume.order, costume.look, lens.place(lens.space.project(place) + costume.offset));
    }

    #[inline(always)]
    fn lens(&self, is_screen: bool) -> &Lens {
        if is_screen { &Lens::SCREEN } else { &self.pen.lens }
    }

    /// A ring on the ground, in the world's pixels.
    pub(crate) fn circle(lens: Lens, center: DVec3, [radius, thickness]: [f64; 2], color: [u8; 4]) -> Shape<'static> {
        let ellipse = lens.space.ellipse();
        let [radius, thickness] = [radius, thickness].map(|it| (it * ellipse.x * lens.zoom.factor()) as f32);
        Shape::Circle(Circle {
            center: lens.show(center),
            radius,
            thickness,
            squash: (ellipse.y / ellipse.x) as f32,
            color,
        })
    }
}

/// The frame of a sprite with facings for an angle in the picture, and whether that is mirrored.
#[inline(never)]
fn face(frame: i64, facings: i64, angle: f64, frames: usize) -> (i64, bool) {
    let turns = angle / TAU;
    let each = (frames as i64 / facings).max(1);
    let facing = ((turns * facings as f64).round() as i64).rem_euclid(facings);
    (frame.rem_euclid(each) + each * facing, facings == 1 && (turns - turns.round()).abs() > 0.251)
}

impl Wardrobe {
    pub(super) fn new() -> Self {
        Self([None; _])
    }

    /// The costume of an actor's sprite, if it is here.
    #[inline(always)]
    pub(super) fn find(&self, actor: ActorRef<'_>, part: &Part) -> Option<&Costume> {
        let (at, pose, costume) = self.0[part.template as usize % self.0.len()].as_ref()?;
        (*at == part.at && part.phase == Phase::Running && pose == actor.pose()).then_some(costume)
    }

    /// Draws any sprite.
    #[inline(never)]
    pub(super) fn paint(&mut self, cx: &mut Cx<'_>, row: Row, part: &Part, depth: f64) -> Option<()> {
        let mut sprite = Sprite::read(cx.host.world.part_fields(part))?;
        if sprite.shadow > 0.0 && !sprite.on_screen {
            paint_shadow(cx, row, sprite.shadow, sprite.order);
        }
        let Stage { world, cartridge, easel, .. } = &mut *cx.host;
        let heap = &cx.machine.memory.heap;
        let (actor, easel) = (world.at(row), easel.as_mut()?);
        // A new actor is drawn before its animation has had a tick.
        if part.phase != Phase::Running
            && let Some(slots) = world.fields(row, cartridge.animation)
            && let Some(Ok(frame)) = Animation::first_frame(slots, sprite.image, &cartridge.assets, heap)
        {
            sprite.frame = frame.into();
        }
        let mover = (sprite.facings > 0).then(|| world.fields(row, cartridge.mover)).flatten();
        let rotation = mover.map_or(actor.rotation(), |slots| f64::from_slot(slots[Mover::FACING]));
        let costume =
            easel.costume(&cartridge.assets, &sprite, heap.string(sprite.glyph), (actor.scale(), rotation))?;
        easel.frame.depth = depth;
        easel.show(&costume, actor.place());
        if part.phase == Phase::Running && sprite.shadow == 0.0 && sprite.facings == 0 {
            self.0[part.template as usize % self.0.len()] = Some((part.at, *actor.pose(), costume));
        }
        Some(())
    }
}

#[inline(never)]
fn paint_shadow(cx: &mut Cx<'_>, row: Row, radius: f64, order: i64) -> Option<()> {
    let place = cx.host.world.at(row).place();
    let easel = cx.host.easel.as_mut()?;
    // It lies somewhere between the actor and the floor.
    let [x, top] = easel.camera.show(place);
    let [_, bottom] = easel.camera.show(place.with_z(0.0));
    let reach = (radius * easel.camera.space.ellipse().max_element() * easel.camera.zoom.factor()) as f32 + 1.0;
    let [width, height] = easel.frame.size().map(|it| it as f32 + reach);
    let is_seen = (-reach..width).contains(&x) && top.min(bottom) < height && top.max(bottom) > -reach;
    (is_seen && easel.shadow_work > 0 && easel.camera.space.perspective != Perspective::Side).then_some(())?;

    let scenery = easel.scenery.take().unwrap_or_else(|| Scenery::new(cx).indexed(cx.host.cartridge.manifest.space()));
    let (height, work) = Solids(cx, &scenery).height_under(place);
    let (front, _) = front(cx, row);
    let Easel { frame, camera, scenery: kept, shadow_work, .. } = cx.host.easel.as_mut()?;
    // It shrinks to half as its actor rises.
    let radius = radius * (1.0 - (place.z - height) / (8.0 * camera.space.unit())).clamp(0.5, 1.0);
    *kept = Some(scenery);
    *shadow_work = shadow_work.saturating_sub(work);
    frame.depth = camera.space.depth(front.with_z(height - 0.25));
    frame.push(order, Easel::circle(*camera, place.with_z(height), [radius; 2], SHADOW));
    Some(())
}
