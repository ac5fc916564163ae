//! Which widget has a player's focus, as panels and widgets come and go.

use glam::DVec2;
use runewheel_world::PlayerId;
use runewheel_world::ui::{Panel, Role, Target, WidgetId, within_reach};

use crate::frame::Turn;

/// The most panels whose focus is remembered.
const LONGEST_TRAIL: usize = 32;
/// The room that is kept around a widget which is scrolled into sight, in the theme's units.
const MARGIN: f64 = 8.0;

/// Where a game wants the focus.
#[derive(Clone, Copy, PartialEq)]
pub enum FocusWish {
    /// A widget is the first to have the focus when its panel comes.
    Default(WidgetId),
    /// A widget takes a player's focus now.
    Grab(WidgetId, PlayerId),
}

impl<'a> Turn<'a> {
    /// The widget that has the focus.
    pub(crate) fn focused(&self) -> Option<&'a Target> {
        Some(self.find(self.user.focus()?)?.1)
    }

    /// Every widget that the focus can move to, with its panel, as they were declared.
    pub(crate) fn focusable(&self) -> Vec<(&'a Panel, &'a Target)> {
        let panels = Vec::from_iter(self.reach().filter(|it| it.takes_keys)).into_iter().rev();
        panels
            .flat_map(|panel| panel.targets.iter().filter(|it| it.is_focusable()).map(move |it| (panel, it)))
            .collect()
    }

    /// Moves the focus. Going back to a panel forgets those that were entered from it.
    pub(crate) fn focus_on(&mut self, panel: &Panel, target: &Target) {
        let user = &mut *self.user;
        user.trail.truncate(user.trail.iter().position(|it| it.0 == panel.id).unwrap_or(usize::MAX));
        user.trail.drain(..user.trail.len().saturating_sub(LONGEST_TRAIL));
        user.trail.push((panel.id, target.id));
        user.focus_point = target.area.center().to_array().map(|it| it as i32);
        // A finger only raises its keyboard by a tap.
        user.editing = match user.editing {
            _ if user.keyboard.is_some() => user.editing,
            Some(id) if id == target.id => user.editing,
            _ => (target.role == Role::TextField && !self.is_touch).then_some(target.id),
        };
    }

    /// Scrolls the widget that has the focus into sight.
    pub(crate) fn reveal_focus(&mut self) {
        let Some(target) = self.focused() else { return };
        let (mut ends, mut outer) = ([target.area.min().y, target.area.max().y], target.scroll);
        // A forged save could have scrolling widgets that are in each other.
        for _ in 0..LONGEST_TRAIL {
            let Some((_, view)) = outer.and_then(|it| self.find(it)) else { return };
            let margin = (MARGIN * self.unit).min((view.area.size().y - ends[1] + ends[0]) / 2.0).max(0.0);
            let pixels = (ends[1] + margin - view.area.max().y).max(0.0).min(ends[0] - margin - view.area.min().y);
            self.scroll_by(view.id, pixels);
            (ends, outer) = (ends.map(|it| it - pixels), view.scroll);
        }
    }
}

/// Brings a player up to date with the panels that have just been laid out. `before` are those of the last tick.
pub(crate) fn settle(turn: &mut Turn<'_>, before: &[Panel], wishes: &[FocusWish], tooltip_ticks: u32) {
    let scope = Vec::from_iter(turn.reach().filter(|it| it.holds_focus()));
    let is_new = |panel: &&Panel| !within_reach(before, turn.player).any(|it| it.id == panel.id && it.holds_focus());
    let new = Vec::from_iter(scope.iter().copied().filter(is_new));
    let candidates = if new.is_empty() { &scope } else { &new };
    let remembered = turn
        .user
        .trail
        .iter()
        .rev()
        .find_map(|&(id, widget)| Some((*candidates.iter().find(|it| it.id == id)?, Some(widget))));
    match remembered.or(candidates.last().map(|&it| (it, None))) {
        Some((panel, widget)) => {
            let near = widget.filter(|_| new.is_empty()).map(|_| DVec2::from(turn.user.focus_point.map(f64::from)));
            let is_default = |id| wishes.contains(&FocusWish::Default(id));
            let default = || panel.targets.iter().map(|it| it.id).find(|&it| is_default(it));
            let widget = widget.or_else(default);
            successor(panel, widget, near).into_iter().for_each(|target| turn.focus_on(panel, target));
            turn.user.hover.take_if(|_| !new.is_empty());
            // Otherwise a long text is left at its start, and a log at its end.
            if !new.is_empty() && widget.is_some() {
                turn.reveal_focus();
            }
        }
        // Under a modal panel that has nothing to focus, the trail is kept for when that has gone.
        None if turn.reach().any(|it| it.is_modal) => {}
        None => turn.user.trail.clear(),
    }
    for wish in wishes {
        if let FocusWish::Grab(id, player) = *wish
            && let Some((panel, target)) = turn.find(id).filter(|it| player == turn.player && it.1.is_focusable())
        {
            if panel.takes_keys {
                turn.focus_on(panel, target);
                turn.reveal_focus();
            }
            turn.user.editing = turn
                .user
                .editing
                .filter(|_| turn.user.keyboard.is_some())
                .or((target.role == Role::TextField).then_some(id));
        }
    }

    let is_here = |id: WidgetId| turn.find(id).is_some();
    let has_field =
        |id| turn.panels.iter().flat_map(|it| &it.targets).any(|it| it.id == id && it.role == Role::TextField);
    let editing = turn.user.editing.filter(|&id| has_field(id) && (is_here(id) || turn.user.keyboard.is_some()));
    let held_before = |id| before.iter().flat_map(|it| &it.targets).find(|it| it.id == id).and_then(contents);
    let carried = turn
        .user
        .carried
        .filter(|&id| turn.find(id).and_then(|it| contents(it.1)).is_some_and(|it| Some(it) == held_before(id)));
    let hover = turn.user.hover.filter(|&id| is_here(id));
    let subject = hover.or(turn.user.focus().filter(|&id| is_here(id) && !turn.is_touch));
    let user = &mut *turn.user;
    (user.editing, user.carried, user.hover, user.keyboard) = (editing, carried, hover, editing.and(user.keyboard));
    user.caret.take_if(|it| Some(it.0) != editing);
    let ticks = user.dwell.filter(|it| Some(it.0) == subject).map_or(0, |it| it.1.saturating_add(1).min(tooltip_ticks));
    user.dwell = subject.map(|id| (id, ticks));
}

/// What tells the thing in a slot from another: its cargo, and its name without digits, which may be a count or a timer.
fn contents(slot: &Target) -> Option<(&(String, i64), String)> {
    let Role::Slot { cargo: Some(cargo), .. } = &slot.role else { return None };
    Some((cargo, slot.name.replace(char::is_numeric, "")))
}

/// The widget of a panel that is to have the focus: the one that had it, or else the nearest to a point, or else the first.
fn successor(panel: &Panel, last: Option<WidgetId>, near: Option<DVec2>) -> Option<&Target> {
    let focusable = panel.targets.iter().filter(|it| it.is_focusable());
    let rank = |it: &&Target| match near {
        Some(point) => (it.visible != it.area, it.area.center().distance_squared(point) as u64),
        None => (it.visible.is_empty(), matches!(it.role, Role::Tab(_) | Role::Scroll(_) | Role::Inert(_)).into()),
    };
    focusable.clone().find(|it| Some(it.id) == last).or_else(|| focusable.min_by_key(rank))
}
