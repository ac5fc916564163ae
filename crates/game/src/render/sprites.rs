//! Draws the sprites of actors: each at its depth, facing its way, over its shadow.

use runewheel_world::{ActorRef, Part, Perspective, Phase, Row};

use crate::features::animation::Animation;
use crate::features::mover::Mover;
use crate::features::solids::{Scenery, Solids};
use crate::features::sprite::{Costume, Sprite, front};
use crate::sim::{Cx, Easel, Stage};

const SHADOW: [u8; 4] = [0, 0, 16, 80];

/// The costumes that this frame's sprites have lately had, by where their fields are and by their poses. A crowd needs only a few.
pub(super) struct Wardrobe {
    recent: [Option<(u32, [u64; 3], Costume)>; 32],
    /// The solids that shadows fall on. They are found for the first shadow.
    scenery: Option<Scenery>,
    /// The work that may still go into finding the ground under shadows.
    shadow_work: usize,
}

impl Wardrobe {
    pub(super) fn new() -> Self {
        Self { recent: [None; _], scenery: None, shadow_work: 10_000_000 }
    }

    /// The costume of an actor's sprite, if it is here.
    #[inline(always)]
    pub(super) fn find(&self, actor: ActorRef<'_>, part: &Part) -> Option<&Costume> {
        let (at, pose, costume) = self.recent[part.template as usize % self.recent.len()].as_ref()?;
        (*at == part.at && part.phase == Phase::Running && *pose == actor.pose()).then_some(costume)
    }

    /// Draws any sprite.
    #[inline(never)]
    pub(super) fn paint(&mut self, cx: &mut Cx<'_>, row: Row, part: &Part, depth: f64) -> Option<()> {
        let slots = cx.host.world.part_fields(part);
        let (image, shadow, facings) =
            (Sprite::shown_image(slots)?, Sprite::SHADOW.get(slots), Sprite::FACINGS.get(slots));
        if shadow > 0.0 && !Sprite::ON_SCREEN.get(slots) {
            self.paint_shadow(cx, row, shadow, Sprite::ORDER.get(slots));
        }
        let Stage { world, cartridge, easel, .. } = &mut *cx.host;
        let heap = &cx.machine.memory.heap;
        let (actor, slots, easel) = (world.at(row), world.part_fields(part), easel.as_mut()?);
        let mut frame = Sprite::FRAME.get(slots);
        // A new actor is drawn before its animation has had a tick.
        if part.phase != Phase::Running
            && let Some(slots) = world.fields(row, cartridge.id::<Animation>())
            && let Some(Ok(first)) = Animation::first_frame(slots, image, &cartridge.assets, heap)
        {
            frame = first.into();
        }
        let mover = (facings > 0).then(|| world.fields(row, cartridge.id::<Mover>())).flatten();
        let rotation = mover.map_or(actor.rotation(), |slots| Mover::FACING.get(slots));
        let costume = easel.costume((&cartridge.assets, heap), (slots, frame), (actor.scale(), rotation))?;
        easel.frame.depth = depth;
        easel.show(&costume, actor.place());
        if part.phase == Phase::Running && shadow == 0.0 && facings == 0 {
            self.recent[part.template as usize % self.recent.len()] = Some((part.at, actor.pose(), costume));
        }
        Some(())
    }

    #[inline(never)]
    fn paint_shadow(&mut self, cx: &mut Cx<'_>, row: Row, radius: f64, order: i64) -> Option<()> {
        let place = cx.host.world.at(row).place();
        let easel = cx.host.easel.as_mut()?;
        // It lies somewhere between the actor and the floor.
        let [x, top] = easel.camera.show(place);
        let [_, bottom] = easel.camera.show(place.with_z(0.0));
        let reach = (radius * easel.camera.space.ellipse().max_element() * easel.camera.zoom.factor()) as f32 + 1.0;
        let [width, height] = easel.frame.size().map(|it| it as f32 + reach);
        let is_seen = (-reach..width).contains(&x) && top.min(bottom) < height && top.max(bottom) > -reach;
        (is_seen && self.shadow_work > 0 && easel.camera.space.perspective != Perspective::Side).then_some(())?;

        let scenery = self.scenery.get_or_insert_with(|| Scenery::new(cx).indexed(cx.host.cartridge.manifest.space()));
        let (height, work) = Solids(cx, scenery).height_under(place);
        let (front, _) = front(cx, row);
        let Easel { frame, camera, .. } = cx.host.easel.as_mut()?;
        // It shrinks to half as its actor rises.
        let radius = radius * (1.0 - (place.z - height) / (8.0 * camera.space.unit())).clamp(0.5, 1.0);
        self.shadow_work = self.shadow_work.saturating_sub(work);
        frame.depth = camera.space.depth(front.with_z(height - 0.25));
        frame.push(order, camera.circle(place.with_z(height), [radius; 2], SHADOW));
        Some(())
    }
}
