//! Draws the sprites of actors: each at its depth, facing its way, over its shadow.

use runewheel_draw::{Area, Style};
use runewheel_world::{ActorRef, ComponentInstance, ComponentStatus, Perspective, Row};

use crate::features::animation::Animation;
use crate::features::mover::Mover;
use crate::features::players::Player;
use crate::features::solids::Solids;
use crate::features::sprite::{PreparedSprite, Sprite, Strip, front};
use crate::sim::{Cx, DrawContext, GameHost, Shot, ShotKind};

const SHADOW: [u8; 4] = [0, 0, 16, 80];

/// This frame's latest prepared sprites, by where their fields are and by their poses. A crowd needs only a few.
pub(super) struct SpriteCache {
    recent: [Option<(u32, [u64; 3], PreparedSprite)>; 32],
    /// The work that may still go into finding the ground under shadows.
    shadow_work: usize,
    /// Whether sprites are cached. One that is drawn in a style of its own must not be.
    pub(super) is_on: bool,
}

impl SpriteCache {
    pub(super) fn new() -> Self {
        Self { recent: [None; _], shadow_work: 50_000_000, is_on: true }
    }

    /// Forgets the prepared sprites, as another shot needs its own.
    pub(super) fn clear(&mut self) {
        self.recent = [None; _];
    }

    /// An actor's prepared sprite, if it is in the cache.
    #[inline(always)]
    pub(super) fn find(&self, actor: ActorRef<'_>, instance: &ComponentInstance) -> Option<&PreparedSprite> {
        let (at, pose, prepared) = self.recent[instance.template as usize % self.recent.len()].as_ref()?;
        (*at == instance.at && instance.status == ComponentStatus::Running && *pose == actor.pose()).then_some(prepared)
    }

    /// Draws any sprite, unless it is for another player than the shot is.
    #[inline(never)]
    pub(super) fn paint(
        &mut self,
        cx: &mut Cx<'_>,
        row: Row,
        instance: &ComponentInstance,
        depths: (f64, &[Strip]),
    ) -> Option<()> {
        let GameHost { world, local, draw_context, .. } = &mut *cx.host;
        let Some(Player(audience)) = Sprite::AUDIENCE.get(world.instance_fields(instance)) else {
            return self.paint_shown(cx, row, instance, depths);
        };
        let context = draw_context.as_mut()?;
        let is_shown = match context.shot.kind {
            ShotKind::Pane => audience == context.shot.viewer,
            _ => local.is_among(&world.players, Some(audience)),
        };
        context.is_personal = is_shown;
        is_shown.then(|| self.paint_shown(cx, row, instance, depths));
        cx.host.draw_context.as_mut().map(|it| it.is_personal = false)
    }

    /// Draws a sprite, and caches it if it can be reused.
    fn paint_shown(
        &mut self,
        cx: &mut Cx<'_>,
        row: Row,
        instance: &ComponentInstance,
        (depth, strips): (f64, &[Strip]),
    ) -> Option<()> {
        let slots = cx.host.world.instance_fields(instance);
        let (image, shadow, facings) =
            (Sprite::shown_image(slots)?, Sprite::SHADOW.get(slots), Sprite::FACINGS.get(slots));
        if shadow > 0.0 && !Sprite::ON_SCREEN.get(slots) {
            self.paint_shadow(cx, row, shadow, Sprite::ORDER.get(slots));
        }
        let GameHost { world, cartridge, draw_context, .. } = &mut *cx.host;
        let heap = &cx.machine.memory.heap;
        let (actor, slots, draw_context) = (world.at(row), world.instance_fields(instance), draw_context.as_mut()?);
        let mut frame = Sprite::FRAME.get(slots);
        // A new actor is drawn before its animation has had a tick.
        if instance.status != ComponentStatus::Running
            && let Some(slots) = world.fields(row, cartridge.id::<Animation>())
            && let Some(Ok(first)) = Animation::first_frame(slots, image, &cartridge.assets, heap)
        {
            frame = first.into();
        }
        let mover = (facings > 0).then(|| world.fields(row, cartridge.id::<Mover>())).flatten();
        let rotation = mover.map_or(actor.rotation(), |slots| Mover::FACING.get(slots));
        let show = |context: &mut DrawContext, depth| {
            let prepared =
                context.prepare_sprite((&cartridge.assets, heap), (slots, frame), (actor.scale(), rotation))?;
            context.frame.depth = depth;
            context.show(&prepared, actor.place());
            Some(prepared)
        };
        // A clip is upright on the screen, so it cannot cut a strip under a turned camera.
        if !strips.is_empty() && draw_context.shot.style.transform.is_none() && !Sprite::ON_SCREEN.get(slots) {
            let Shot { transform, area, .. } = draw_context.shot;
            let area = area.grown(Style::MARGIN);
            for strip in strips {
                let [left, right] = strip.edges.map(|x| (x - transform.origin.x) * transform.zoom.factor());
                let clip = Area { min: area.min.with_x(left), max: area.max.with_x(right) }.within(area);
                draw_context.draw_state.clip = Some(clip);
                (!clip.is_empty()).then(|| show(draw_context, strip.depth));
            }
            draw_context.draw_state.clip = None;
            return Some(());
        }
        let prepared = show(draw_context, depth)?;
        if self.is_on && instance.status == ComponentStatus::Running && shadow == 0.0 && facings == 0 {
            self.recent[instance.template as usize % self.recent.len()] = Some((instance.at, actor.pose(), prepared));
        }
        Some(())
    }

    #[inline(never)]
    fn paint_shadow(&mut self, cx: &mut Cx<'_>, row: Row, radius: f64, order: i64) -> Option<()> {
        let place = cx.host.world.at(row).place();
        let draw_context = cx.host.draw_context.as_mut()?;
        // The shadow lies somewhere between the actor and the floor.
        let [x, top] = draw_context.shot.transform.show(place);
        let [_, bottom] = draw_context.shot.transform.show(place.with_z(0.0));
        let reach = (radius
            * draw_context.shot.transform.projection.ellipse().max_element()
            * draw_context.shot.transform.zoom.factor()) as f32
            + 1.0;
        let Area { min, max } = draw_context.shot.seen().grown(reach.into());
        let is_seen = (min.x..max.x).contains(&x.into())
            && f64::from(top.min(bottom)) < max.y
            && f64::from(top.max(bottom)) > min.y;
        (is_seen && self.shadow_work > 0 && draw_context.shot.transform.projection.perspective != Perspective::Side)
            .then_some(())?;

        let solids = Solids::new(cx);
        let ((height, work), finding) = (solids.height_under(place), solids.work);
        drop(solids);
        let (front, _) = front(cx, row);
        let DrawContext { frame, shot: Shot { transform: camera, style, .. }, .. } = cx.host.draw_context.as_mut()?;
        // The shadow shrinks to half as its actor rises.
        let radius = radius * (1.0 - (place.z - height) / (8.0 * camera.projection.unit())).clamp(0.5, 1.0);
        self.shadow_work = self.shadow_work.saturating_sub(work + finding);
        frame.depth = camera.projection.depth(front.with_z(height - 0.25));
        frame.set_style(*style);
        frame.push(order, camera.circle(place.with_z(height), [radius; 2], SHADOW));
        Some(())
    }
}
