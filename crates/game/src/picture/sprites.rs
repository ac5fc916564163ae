//! Draws sprites: the frame that faces the right way, at its depth, over its shadow.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use runewheel_content::Assets;
use runewheel_draw::{Circle, Shape};
use runewheel_vm::Scalar;
use runewheel_world::builtin::Sprite;
use runewheel_world::{Perspective, Phase, Row};

use super::depths::front;
use super::{Canvas, Lens, single};
use crate::handlers::Cx;
use crate::rust::kit::{Animation, Mover};
use crate::scenery::{Scenery, Solids};

const SHADOW: [u8; 4] = [0, 0, 16, 80];

impl Canvas {
    /// Adds a sprite for an actor's place, scale and rotation, and gives the size of its image. One that has facings
    /// shows its rotation by those.
    #[inline]
    pub(crate) fn sprite(
        &mut self,
        assets: &Assets,
        sprite: &Sprite,
        glyph: &str,
        (place, scale, mut rotation): (DVec3, DVec2, f64),
    ) -> Option<DVec2> {
        let (sheet, lens) = (
            assets.images.items.get(sprite.image.index())?,
            if sprite.on_screen { Lens::SCREEN } else { self.pen.lens },
        );
        let (mut frame, mut flip) = (sprite.frame, sprite.flip);
        if sprite.facings > 0 {
            let (turns, each) = (
                (std::mem::take(&mut rotation) - lens.space.yaw()) / TAU,
                (sheet.frames.len() as i64 / sprite.facings).max(1),
            );
            flip[0] ^= sprite.facings == 1 && (turns - turns.round()).abs() > 0.251;
            frame = frame.rem_euclid(each)
                + each * ((turns * sprite.facings as f64).round() as i64).rem_euclid(sprite.facings);
        }
        let (image, offset) = (sheet.frame(frame)?, DVec2::select(flip.into(), -sprite.offset, sprite.offset) * scale);
        let offset =
            if rotation == 0.0 || offset == DVec2::ZERO { offset } else { DVec2::from_angle(rotation).rotate(offset) };
        let (center, scale) = (lens.place(lens.space.project(place) + offset), single(scale * lens.zoom.factor()));
        // A glyph is a few characters, and a script must not make every sprite copy a long string.
        let (rotation, tint, glyph) = (rotation as f32, sprite.tint.0, &glyph[..glyph.floor_char_boundary(64)]);
        self.frame.sprite(sprite.order, runewheel_draw::Sprite { image, center, scale, rotation, tint, flip, glyph });
        Some(assets.art.atlas.size_of(image).map(f64::from).into())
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

#[inline]
pub(super) fn paint(cx: &mut Cx<'_>, row: Row, part: usize, depth: f64) {
    let part = cx.host.world.at(row).parts()[part];
    let Some(mut sprite) = Sprite::read(cx.host.world.part_fields(&part)) else { return };
    let space = cx.host.cartridge.manifest.space();
    if sprite.shadow > 0.0 && space.perspective != Perspective::Side && !sprite.on_screen {
        paint_shadow(cx, row, &sprite);
    }
    let (stage, heap) = (&mut *cx.host, &cx.machine.memory.heap);
    let (actor, assets) = (stage.world.at(row), &stage.cartridge.assets);
    // A new actor is drawn before its animation has had a tick.
    if part.phase != Phase::Running
        && let Some(slots) = stage.world.fields(row, stage.cartridge.animation)
        && let Some(Ok(frame)) = Animation::first_frame(slots, sprite.image, assets, heap)
    {
        sprite.frame = frame.into();
    }
    let mover = (sprite.facings > 0).then(|| stage.world.fields(row, stage.cartridge.mover)).flatten();
    let rotation = mover.map_or(actor.rotation(), |slots| f64::from_slot(slots[Mover::FACING]));
    if let Some(canvas) = &mut stage.canvas {
        canvas.frame.depth = depth;
        canvas.sprite(assets, &sprite, heap.string(sprite.glyph), (actor.place(), actor.scale(), rotation));
    }
}

fn paint_shadow(cx: &mut Cx<'_>, row: Row, sprite: &Sprite) -> Option<()> {
    let (place, canvas) = (cx.host.world.at(row).place(), cx.host.canvas.as_mut()?);
    // It lies somewhere between the actor and the floor.
    let ([x, top], [_, bottom]) = (canvas.camera.show(place), canvas.camera.show(place.with_z(0.0)));
    let reach =
        (sprite.shadow * canvas.camera.space.ellipse().max_element() * canvas.camera.zoom.factor()) as f32 + 1.0;
    let [width, height] = canvas.frame.size().map(|it| it as f32 + reach);
    let is_seen = (-reach..width).contains(&x) && top.min(bottom) < height && top.max(bottom) > -reach;
    (is_seen && canvas.shadow_work > 0).then_some(())?;

    let scenery = canvas.scenery.take().unwrap_or_else(|| Scenery::new(cx));
    let ((height, work), (front, _)) = (Solids(cx, &scenery).height_under(place), front(cx, row));
    let Canvas { frame, camera, scenery: kept, shadow_work, .. } = cx.host.canvas.as_mut()?;
    // It shrinks to half as its actor rises.
    let radius = sprite.shadow * (1.0 - (place.z - height) / (8.0 * camera.space.unit())).clamp(0.5, 1.0);
    (*kept, *shadow_work) = (Some(scenery), shadow_work.saturating_sub(work));
    frame.depth = camera.space.depth(front.with_z(height - 0.25));
    frame.push(sprite.order, Canvas::circle(*camera, place.with_z(height), [radius; 2], SHADOW));
    Some(())
}
