//! What a mouse or a finger does. A widget is pressed when the pointer comes up on it, so that a drag can scroll instead.

use glam::DVec2;
use runewheel_world::ui::{Panel, Press, Role, Target, UiKey, UiRect};

use crate::Response;
use crate::frame::Turn;

// These lengths are in the theme's units.
/// How far a pointer moves before it drags.
const SLOP: f64 = 6.0;
/// How near to a slider's track or a scroll bar a press has to be.
const REACH: f64 = 6.0;
/// How far one notch of the wheel scrolls.
const NOTCH: f64 = 30.0;

fn point(pixel: [i16; 2]) -> DVec2 {
    pixel.map(f64::from).into()
}

impl<'a> Turn<'a> {
    /// The widgets at a point, from the innermost, in the foremost panel that is there.
    fn under(&self, at: DVec2) -> impl Iterator<Item = (&'a Panel, &'a Target)> + use<'a> {
        let is_there = |panel: &&Panel| {
            panel.solid.iter().chain(panel.targets.iter().map(|it| &it.visible)).any(|it| it.contains(at))
        };
        let all = self
            .reach()
            .find(is_there)
            .into_iter()
            .flat_map(|panel| panel.targets.iter().rev().map(move |it| (panel, it)));
        all.filter(move |it| it.1.visible.contains(at))
    }

    /// The widget at a point. One that only has a tooltip gives way to a control around it.
    fn hit(&self, at: DVec2) -> Option<(&'a Panel, &'a Target)> {
        self.under(at)
            .find(|it| !matches!(it.1.role, Role::Inert(_) | Role::Scroll(_)))
            .or_else(|| self.under(at).next())
    }

    pub(crate) fn press(&mut self, pixel: [i16; 2]) {
        let (at, reach) = (point(pixel), REACH * self.unit);
        let hit = self.hit(at);
        self.user.pointer = Some(pixel);
        if self.user.keyboard.is_none() {
            self.user.editing.take_if(|it| Some(*it) != hit.map(|it| it.1.id));
        }
        let Some((panel, target)) = hit else { return self.user.carried = None };
        self.hover_over(Some((panel, target)), true);
        let is_at_side = |area: UiRect| (at.x - area.center().x).abs() > area.size().x / 2.0 - reach;
        self.user.press = Some(match target.role {
            Role::Slider(track) if (at.x - track.center().x).abs() <= track.size().x / 2.0 + reach => {
                Press::Slides(target.id)
            }
            Role::Scroll(_) if is_at_side(target.area) && !self.is_touch => Press::Scrolls(target.id),
            Role::TextField => {
                self.user.editing = self.user.editing.or(Some(target.id));
                self.respond(target.id, Response::Point(at.x));
                Press::On(target.id, pixel)
            }
            _ => Press::On(target.id, pixel),
        });
        self.drag_to(pixel);
    }

    pub(crate) fn release(&mut self, pixel: [i16; 2]) {
        self.drag_to(pixel);
        let (at, hit) = (point(pixel), self.hit(point(pixel)).map(|it| it.1));
        match (self.user.press.take(), hit) {
            (Some(Press::Drags), _) => self.drop_on(hit),
            (Some(Press::On(id, _)), Some(target)) if id == target.id => match target.role {
                Role::Choice(value) => {
                    let is_back = (value.min().x - REACH * self.unit..value.center().x).contains(&at.x);
                    self.respond(id, Response::Step(if is_back { -1 } else { 1 }));
                }
                _ => self.activate(target, UiKey::Accept),
            },
            _ => {}
        }
        self.user.hover.take_if(|_| self.is_touch);
    }

    pub(crate) fn wheel(&mut self, pixel: [i16; 2], is_down: bool) {
        let pixels = NOTCH * self.unit * if is_down { 1.0 } else { -1.0 };
        _ = self.under(point(pixel)).any(|(_, it)| self.scroll_by(it.id, pixels));
    }

    /// Follows the pointer to where it is after the tick's input. A press or a release has told where it was then.
    pub(crate) fn follow_pointer(&mut self, pixel: [i16; 2], has_pressed: bool) {
        let has_moved = self.user.pointer.is_some_and(|it| it != pixel) && !has_pressed;
        if has_moved && self.user.press.is_some() {
            self.drag_to(pixel);
        } else if has_moved && !self.is_touch {
            self.hover_over(self.hit(point(pixel)), self.user.editing.is_none());
        }
        self.user.pointer = Some(pixel);
    }

    fn hover_over(&mut self, hit: Option<(&Panel, &Target)>, takes_focus: bool) {
        self.user.hover = hit.map(|it| it.1.id);
        if let Some((panel, target)) = hit.filter(|(panel, it)| takes_focus && panel.takes_keys && it.is_focusable()) {
            self.focus_on(panel, target);
        }
    }

    /// Moves a pointer that is down.
    fn drag_to(&mut self, pixel: [i16; 2]) {
        let at = point(pixel);
        if let Some(Press::On(id, from)) = self.user.press
            && let Some((_, target)) = self.find(id).filter(|_| at.distance(point(from)) > SLOP * self.unit)
        {
            let list = [Some(id), target.scroll]
                .into_iter()
                .flatten()
                .find_map(|id| Some((id, self.scrolls.get(&id)?.offset)));
            if let Role::Slot { cargo: Some(_), .. } = target.role {
                (self.user.press, self.user.carried) = (Some(Press::Drags), Some(id));
            } else if let Some((list, offset)) = list {
                (self.user.press, self.user.hover) =
                    (Some(Press::Pans(list, i64::from(offset) + i64::from(from[1]))), None);
            }
        }
        match self.user.press {
            Some(Press::Drags) => self.hover_over(self.hit(at), true),
            Some(Press::Pans(id, sum)) => self.scroll_to(id, |_| sum as f64 - at.y),
            Some(Press::Slides(id)) if let Some((_, &Target { role: Role::Slider(track), .. })) = self.find(id) => {
                self.respond(id, Response::Slide(((at.x - track.min().x) / track.size().x.max(1.0)).clamp(0.0, 1.0)));
            }
            Some(Press::Scrolls(id)) if let Some((_, &Target { area, .. })) = self.find(id) => {
                let reach = REACH * self.unit;
                self.scroll_to(id, |end| end * (at.y - area.min().y - reach) / (area.size().y - 2.0 * reach).max(1.0));
            }
            _ => {}
        }
    }

    /// Scrolls a widget to the offset that is worked out from its greatest.
    fn scroll_to(&mut self, id: u64, offset: impl FnOnce(f64) -> f64) {
        self.scrolls.entry(id).and_modify(|it| it.offset = (offset(it.end.into()) as u32).min(it.end));
    }
}
