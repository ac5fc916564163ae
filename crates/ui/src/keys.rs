//! What keys and gamepads do: they move the focus by where widgets lie, and work the one that has it.

use glam::DVec2;
use runewheel_world::ui::{Panel, Role, Target, UiKey, UiRect};

use crate::frame::Turn;
use crate::{Edit, Response};

/// How far text scrolls for one press, in the theme's units.
const SCROLL_STEP: f64 = 20.0;

/// How costly a step from one box to another is, if that lies in a direction. Straight ahead is best.
fn step_cost(from: UiRect, to: UiRect, direction: DVec2) -> Option<i64> {
    let gaps = (to.min() - from.max()).max(from.min() - to.max());
    let (along, across) = (direction.abs(), direction.perp().abs());
    let apart = to.center() - from.center();
    let is_ahead = apart.dot(direction) > 0.0 && gaps.dot(along) >= -from.size().min(to.size()).dot(along) / 2.0;
    // Left and right only lead to another line if there is nothing more in this one, and to what lies wholly that way.
    let is_in_line = direction.x == 0.0 || gaps.y < 0.0;
    let detour = if is_in_line { 0 } else { i64::MAX / 2 };
    let aside = gaps.dot(across).max(0.0) + if gaps.dot(across) >= 0.0 { 1.0 } else { 0.0 };
    let starts_apart = (to.min() - from.min()).dot(across).abs();
    let cost = (1000.0 * (gaps.dot(along).max(0.0) + aside / 4.0) + starts_apart) as i64;
    (is_ahead && (is_in_line || gaps.x >= 0.0)).then_some(cost.saturating_add(detour))
}

impl<'a> Turn<'a> {
    /// Passes a change to the text field that is being edited, and tells whether there is one.
    pub(crate) fn edit(&mut self, edit: Edit) -> bool {
        self.user.editing.map(|id| self.respond(id, Response::Edit(edit))).is_some()
    }

    pub(crate) fn key(&mut self, key: UiKey) {
        self.user.hover = None;
        let editing = self.user.editing.filter(|_| self.user.keyboard.is_none());
        match (key, editing, self.focused()) {
            (UiKey::Backspace | UiKey::Delete, ..) => _ = self.edit(Edit::Key(key)),
            (UiKey::Left | UiKey::Right | UiKey::Home | UiKey::End, Some(_), _) => _ = self.edit(Edit::Key(key)),
            (UiKey::Accept, Some(field), focused) => {
                self.respond(field, Response::Activate);
                self.user.editing.take_if(|_| self.is_touch || focused.is_none_or(|it| it.id != field));
            }
            (UiKey::Back, ..) => self.go_back(),
            (UiKey::NextTab | UiKey::PreviousTab, ..) => _ = self.switch_tab(key == UiKey::NextTab),
            (.., None) => {}
            (UiKey::Accept | UiKey::PadAccept | UiKey::Grab, _, Some(target)) => self.activate(target, key),
            (UiKey::Left | UiKey::Right, _, Some(target @ Target { role: Role::Slider(_) | Role::Choice(_), .. })) => {
                self.respond(target.id, Response::Step(if key == UiKey::Left { -1 } else { 1 }))
            }
            (UiKey::Left, _, Some(target)) => self.step(target, DVec2::NEG_X),
            (UiKey::Right, _, Some(target)) => self.step(target, DVec2::X),
            (UiKey::Up, _, Some(target)) => self.step(target, DVec2::NEG_Y),
            (UiKey::Down, _, Some(target)) => self.step(target, DVec2::Y),
            (UiKey::Next | UiKey::Previous, _, Some(target)) => self.cycle(target, key == UiKey::Next),
            (_, _, Some(target)) => self.turn_page(target, key),
        }
    }

    /// Works a widget, as a key does or a tap.
    pub(crate) fn activate(&mut self, target: &Target, key: UiKey) {
        match target.role {
            Role::Slot { .. } if self.user.carried.is_some() => self.drop_on(Some(target)),
            _ if self.user.carried.is_some() => self.user.carried = None,
            Role::Slot { cargo: Some(_), has_action, .. } if !has_action || key == UiKey::Grab => {
                self.user.carried = Some(target.id)
            }
            Role::Button | Role::Tab(_) | Role::Slot { .. } => self.respond(target.id, Response::Activate),
            Role::Choice(_) => self.respond(target.id, Response::Step(1)),
            Role::TextField => {
                self.user.editing = Some(target.id);
                self.user.keyboard = (key != UiKey::Accept).then_some(true);
            }
            Role::Inert(_) | Role::Slider(_) | Role::Scroll(_) => {}
        }
    }

    /// Lets go of the cargo, which a slot takes if it takes any and is not where that has come from.
    pub(crate) fn drop_on(&mut self, target: Option<&Target>) {
        let source = self.user.carried.take().and_then(|it| self.find(it));
        if let Some((_, Target { id: from, role: Role::Slot { cargo: Some((kind, index)), .. }, .. })) = source
            && let Some(Target { id, role: Role::Slot { takes_drops: true, .. }, .. }) = target
            && id != from
        {
            self.respond(*id, Response::Drop(kind.clone(), *index));
        }
    }

    fn go_back(&mut self) {
        let is_typing_aside = self.user.editing.is_some() && !self.reach().any(Panel::holds_focus);
        if self.user.carried.take().is_some() || is_typing_aside {
            self.user.editing.take_if(|_| is_typing_aside);
        } else if let Some(panel) = self.reach().find(|it| it.has_back) {
            self.respond(panel.id, Response::Back);
        }
    }

    fn switch_tab(&mut self, is_forward: bool) -> Option<()> {
        let tabs = Vec::from_iter(self.focusable().into_iter().filter(|it| matches!(it.1.role, Role::Tab(_))));
        let selected = tabs.iter().position(|it| it.1.role == Role::Tab(true))?;
        let (panel, tab) = tabs[(selected + if is_forward { 1 } else { tabs.len() - 1 }) % tabs.len()];
        self.respond(tab.id, Response::Activate);
        self.focus_on(panel, tab);
        Some(())
    }

    /// Moves the focus to the next or the previous widget, as they were declared.
    fn cycle(&mut self, from: &Target, is_forward: bool) {
        let all = self.focusable();
        if let Some(at) = all.iter().position(|it| it.1.id == from.id) {
            let (panel, target) = all[(at + if is_forward { 1 } else { all.len() - 1 }) % all.len()];
            self.focus_on(panel, target);
        }
    }

    fn step(&mut self, from: &Target, direction: DVec2) {
        let pixels = direction.y * SCROLL_STEP * self.unit;
        if matches!(from.role, Role::Scroll(_)) && self.scroll_by(from.id, pixels) {
            return;
        }
        let all = self.focusable();
        let best = |from: UiRect, area_of: &dyn Fn(&Target) -> Option<UiRect>| {
            let costs = all.iter().filter_map(|&it| Some((step_cost(from, area_of(it.1)?, direction)?, it)));
            costs.min_by_key(|it| it.0).map(|it| it.1)
        };
        // What is scrolled out of sight can only be reached from within its own list.
        let in_sight = |it: &Target| Some(it.visible).filter(|it| !it.is_empty());
        let hidden = best(from.area, &|it| (it.scroll == from.scroll).then_some(it.area))
            .filter(|it| it.1.visible != it.1.area)
            .filter(|it| {
                direction.x == 0.0 || (it.1.area.center() - from.area.center()).y.abs() < from.area.size().y / 2.0
            });
        let mut next = hidden.or_else(|| best(from.area, &in_sight));
        // Text at the end of a list has to be seen before the focus leaves, and a list that scrolls does not wrap around.
        if next.is_none_or(|it| it.1.scroll != from.scroll) && from.scroll.is_some_and(|it| self.scroll_by(it, pixels))
        {
            return;
        } else if next.is_none() && from.scroll.is_none() && direction.x == 0.0 {
            let far = all.iter().map(|it| (it.1.visible.center() - from.area.center()).length()).fold(0.0, f64::max);
            next = best(UiRect::new(from.area.min() - direction * 2.0 * far, from.area.size()), &in_sight);
        }
        // A row of tabs is entered at the one that is selected.
        if next.is_some_and(|it| matches!(it.1.role, Role::Tab(_))) && direction.x == 0.0 {
            let is_its = |it: &(&Panel, &Target)| {
                it.1.role == Role::Tab(true) && Some(it.1.area.0[1]) == next.map(|it| it.1.area.0[1])
            };
            next = all.iter().copied().find(is_its).or(next);
        }
        next.into_iter().for_each(|(panel, target)| self.focus_on(panel, target));
    }

    /// Scrolls the list that has the focus, or else the first, by a page or to an end. Without a list, the focus goes to an end.
    fn turn_page(&mut self, from: &Target, key: UiKey) {
        let lists = self.reach().flat_map(|it| &it.targets).filter(|it| matches!(it.role, Role::Scroll(_)));
        let own =
            lists.clone().find(|it| it.id == from.id).or_else(|| lists.clone().find(|it| Some(it.id) == from.scroll));
        let Some(list) = own.or_else(|| lists.clone().next()) else {
            let all = self.focusable();
            let end = if key == UiKey::Home { all.first() } else { all.last().filter(|_| key == UiKey::End) };
            return end.into_iter().for_each(|(panel, target)| self.focus_on(panel, target));
        };
        let (page, is_up) = (list.area.size().y * 0.9, matches!(key, UiKey::PageUp | UiKey::Home));
        let is_to_end = matches!(key, UiKey::Home | UiKey::End);
        let has_moved = self
            .scroll_by(list.id, if is_to_end { f64::from(u32::MAX) } else { page } * if is_up { -1.0 } else { 1.0 });
        // The focus is given to no widget, so that the one which comes to lie at its point takes it.
        if let Some(last) = self.user.trail.last_mut().filter(|_| Some(list.id) == from.scroll) {
            last.1 = 0;
            let edge = if is_up { list.area.min().y } else { list.area.max().y };
            self.user.focus_point[1] = if is_to_end || !has_moved { edge as i32 } else { self.user.focus_point[1] };
        }
    }
}
