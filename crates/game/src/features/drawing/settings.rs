//! A `draw` handler's settings: its order, its coordinates, its blend, its clip, and the group that it draws into.

use glam::{DAffine2, DVec2, DVec3};
use runewheel_draw::{Area, Blend, CanvasGroupId, Primitive, Style};
use runewheel_vm::Fault;
use runewheel_world::Projection;

use crate::bind::{Canvas, Registry};
use crate::sim::{DrawContext, DrawState, Pushed, ViewTransform, about};

/// The most pushes and groups that a handler can be inside at once.
const MOST_PUSHED: usize = 256;
/// The most groups that a handler can be inside at once. Views and `CanvasGroup`s have the rest of the draw list's depth.
const MOST_GROUPS: usize = 8;
const FUEL_PER_GROUP: usize = 2_000;

impl Canvas<'_> {
    /// How far this frame is from the tick before last, at 0, to the last, at 1. Actors are drawn so far along their steps.
    pub fn tick_fraction(&mut self) -> f64 {
        self.draw_context().tick_fraction
    }

    /// Sets the draw order of all but sprites from here on. Higher is on top.
    #[doc(alias = "draw_order")]
    pub fn set_order(&mut self, order: i64) {
        self.draw_state().order = order;
    }

    /// Sets whether positions from here on are on the screen, whatever the camera does.
    #[doc(alias = "draw_on_screen")]
    pub fn set_on_screen(&mut self, is_on_screen: bool) {
        self.set_coordinates(is_on_screen, |camera| if is_on_screen { ViewTransform::SCREEN } else { camera });
    }

    /// From here on, positions are in the world, on ground of this height.
    #[doc(alias = "draw_in_world")]
    pub fn set_height(&mut self, z: f64) {
        self.set_coordinates(false, |camera| ViewTransform {
            origin: camera.origin - camera.projection.project(DVec3::Z * z),
            ..camera
        });
    }

    /// From here on, positions are pixels right and down from where a place is seen, as for a bar over a head.
    #[doc(alias = "draw_around")]
    pub fn set_anchor(&mut self, place: DVec3) {
        self.set_coordinates(false, |camera| ViewTransform {
            origin: camera.origin - camera.projection.project(place),
            projection: Projection::FLAT,
            ..camera
        });
    }

    /// Starts afresh with coordinates that are made from the camera's.
    fn set_coordinates(&mut self, is_on_screen: bool, make: impl FnOnce(ViewTransform) -> ViewTransform) {
        let DrawContext { draw_state, shot, .. } = self.draw_context();
        *draw_state = DrawState { transform: make(shot.transform), is_on_screen, local: None, ..*draw_state };
        self.draw_context().set_depth();
    }

    /// Moves the origin of positions from here on.
    #[doc(alias = "draw_translate")]
    pub fn translate(&mut self, offset: DVec2) {
        let transform = &mut self.draw_state().transform;
        transform.origin -= transform.projection.project(offset.extend(0.0));
    }

    /// Turns all that is drawn from here on about the origin, in radians clockwise.
    #[doc(alias = "draw_rotate")]
    pub fn rotate(&mut self, angle: f64) {
        self.transform(DAffine2::from_angle(angle));
    }

    /// Stretches all that is drawn from here on about the origin. A negative factor mirrors it.
    #[doc(alias = "draw_scale")]
    pub fn scale(&mut self, factors: DVec2) {
        self.transform(DAffine2::from_scale(factors));
    }

    fn transform(&mut self, change: DAffine2) {
        let DrawState { transform, local, .. } = self.draw_state();
        if change != DAffine2::IDENTITY {
            *local = Some(local.unwrap_or(DAffine2::IDENTITY) * about(transform.of_ground(0.0).translation, change));
        }
    }

    /// Sets how what is drawn from here on is combined with what lies under it.
    #[doc(alias = "draw_blend")]
    pub fn set_blend(&mut self, blend: Blend) {
        self.draw_state().blend = blend;
    }

    /// Sets whether the ambient light and the lights fall on what is drawn in the world from here on.
    #[doc(alias = "draw_lit")]
    pub fn set_lit(&mut self, is_lit: bool) {
        self.draw_state().is_lit = is_lit;
    }

    /// Keeps what is drawn from here on inside a box, which is given by its top left and its size. `None` frees it. A
    /// clip from before the last [`push`](Self::push) holds in either case.
    #[doc(alias = "draw_clip")]
    pub fn set_clip(&mut self, clip: Option<(DVec2, DVec2)>) {
        let clip = clip.map(|(top_left, size)| Some(self.area(top_left, size)).filter(|it| !it.is_empty()));
        let context = self.draw_context();
        let (transform, outer) =
            (context.style(false).transform, context.pushed.last().and_then(|it| it.draw_state.clip));
        let nothing = Area::new(DVec2::ZERO, DVec2::ZERO);
        let clip = clip.map(|clip| clip.map_or(nothing, |it| it.transformed(transform.unwrap_or(DAffine2::IDENTITY))));
        context.draw_state.clip = clip.into_iter().chain(outer).reduce(Area::within);
    }

    /// Remembers all settings, for [`pop`](Self::pop) to go back to.
    #[track_caller]
    #[doc(alias = "draw_push")]
    pub fn push(&mut self) {
        self.set_aside(None);
    }

    /// Goes back to the settings at the last [`push`](Self::push).
    #[track_caller]
    #[doc(alias = "draw_pop")]
    pub fn pop(&mut self) {
        self.go_back(
            false,
            "`draw_pop` has no `draw_push` to go back to, or a group that began after it has not ended",
        );
    }

    /// Draws what follows off screen, to be laid on as one picture of some opacity, at the current order and blend.
    #[track_caller]
    #[doc(alias = "draw_begin_group")]
    pub fn begin_group(&mut self, opacity: f64) {
        self.charge_fuel(FUEL_PER_GROUP);
        let depth = self.draw_context().pushed.iter().filter(|it| it.begun.is_some()).count();
        let problem = format_args!("no more than {MOST_GROUPS} groups can lie one inside another");
        let Some(()) = self.require(depth < MOST_GROUPS, problem) else { return };
        let DrawContext { frame, draw_state, .. } = self.draw_context();
        let group = frame.new_group((opacity * 255.0).round() as u8);
        frame.set_style(Style { blend: draw_state.blend, ..Style::default() });
        frame.push(draw_state.order, Primitive::Group(group));
        self.set_aside(Some(group));
        self.draw_context().frame.group = group;
        self.draw_state().blend = Blend::Normal;
    }

    /// Draws what follows into the mask of the group that was begun last. The group shows only where its mask does.
    #[track_caller]
    #[doc(alias = "draw_begin_mask")]
    pub fn begin_mask(&mut self) {
        let begun = self.draw_context().pushed.iter().rev().find_map(|it| it.begun);
        let Some(group) = self.or_fault(begun.ok_or_else(|| Fault::new("`draw_begin_mask` is not inside a group")))
        else {
            return;
        };
        let DrawContext { frame, draw_state, .. } = self.draw_context();
        frame.group = frame[group].mask.unwrap_or_else(|| frame.new_group(u8::MAX));
        (frame[group].mask, draw_state.blend) = (Some(frame.group), Blend::Normal);
    }

    /// Ends the group that was begun last, and goes back to the settings from before it.
    #[track_caller]
    #[doc(alias = "draw_end_group")]
    pub fn end_group(&mut self) {
        self.go_back(
            true,
            "`draw_end_group` has no `draw_begin_group` to end, or a `draw_push` since then is not popped",
        );
    }

    #[track_caller]
    fn set_aside(&mut self, begun: Option<CanvasGroupId>) {
        let DrawContext { frame, draw_state, pushed, .. } = self.draw_context();
        if pushed.len() < MOST_PUSHED {
            pushed.push(Pushed { draw_state: *draw_state, group: frame.group, begun });
        } else {
            self.or_fault::<()>(Err(Fault::new(format_args!(
                "no more than {MOST_PUSHED} pushes can wait for their `draw_pop`"
            ))));
        }
    }

    #[track_caller]
    fn go_back(&mut self, is_group: bool, mistake: &str) {
        let last = self.draw_context().pushed.pop_if(|it| it.begun.is_some() == is_group);
        if let Some(Pushed { draw_state, group, .. }) = self.or_fault(last.ok_or_else(|| Fault::new(mistake))) {
            let context = self.draw_context();
            context.draw_state = draw_state;
            context.set_depth();
            context.frame.group = if is_group { group } else { context.frame.group };
        }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Draw settings");
    registry.native("tick_fraction()", "How far this frame is from the tick before last, at 0, to the last, at 1. Actors are drawn so far along their steps.",
        |it: &mut Canvas| it.tick_fraction());
    registry.native("draw_order(order)", "Sets the order of what this handler draws from here on. It starts at 100, and higher is on top.",
        |it: &mut Canvas, order| it.set_order(order));
    registry.native("draw_on_screen()", "From here on, this handler's positions are on the screen, whatever the camera does.",
        |it: &mut Canvas| it.set_on_screen(true));
    registry.native("draw_in_world()", "Goes back to positions in the world, as at the handler's start.",
        |it: &mut Canvas| it.set_on_screen(false));
    registry.native("draw_in_world(z)", "From here on, this handler's positions are in the world, on ground of this height.", |it: &mut Canvas, z| it.set_height(z));
    registry.native("draw_around(place)", "From here on, positions are pixels right and down from where this place is seen.",
        |it: &mut Canvas, place| it.set_anchor(place));
    registry.native("draw_translate(offset)", "Moves the origin of this handler's positions from here on.", |it: &mut Canvas, offset| it.translate(offset));
    registry.native("draw_rotate(angle)", "Turns what this handler draws from here on about the origin.", |it: &mut Canvas, angle| it.rotate(angle));
    registry.native("draw_scale(factor)", "Enlarges what this handler draws from here on about the origin.",
        |it: &mut Canvas, factor| it.scale(DVec2::splat(factor)));
    registry.native("draw_scale(factors)", "Stretches what this handler draws from here on about the origin. A negative factor mirrors it.",
        |it: &mut Canvas, factors| it.scale(factors));
    registry.native("draw_blend(blend)", r#"How what this handler draws from here on is combined with what lies under it: `"normal"`, `"add"`, `"multiply"` or `"screen"`."#,
        |it: &mut Canvas, blend| it.set_blend(blend));
    registry.native("draw_lit(is_lit)", "Whether the ambient light and the lights fall on what this handler draws in the world from here on, as at its start.",
        |it: &mut Canvas, is_lit| it.set_lit(is_lit));
    registry.native("draw_clip(top_left, size)", "Keeps what this handler draws from here on inside a box, and inside any clip from before the last `draw_push`.",
        |it: &mut Canvas, top_left, size| it.set_clip(Some((top_left, size))));
    registry.native("draw_clip()", "Ends the clip, but for one from before the last `draw_push`.", |it: &mut Canvas| it.set_clip(None));
    registry.native("draw_push()", "Remembers all of this handler's draw and text settings.", |it: &mut Canvas| it.push());
    registry.native("draw_pop()", "Goes back to the settings at the last `draw_push`.", |it: &mut Canvas| it.pop());
    registry.native("draw_begin_group(opacity)", "Draws what follows off screen, to be laid on as one picture with an opacity from 0 to 1.",
        |it: &mut Canvas, opacity| it.begin_group(opacity));
    registry.native("draw_begin_mask()", "Draws what follows into the group's mask. The group shows only where its mask does.", |it: &mut Canvas| it.begin_mask());
    registry.native("draw_end_group()", "Ends the group, and goes back to the settings from before it.", |it: &mut Canvas| it.end_group());
}
