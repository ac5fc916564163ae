//! The widgets that players work. None keeps a value: each is given one, and gives it back as a player has changed it.

use std::ops::RangeInclusive;

use runewheel_draw::{Align, markup};
use runewheel_ui::{Content, Kind, Node, Response, apply_edit};
use runewheel_world::ui::{Role, UiRect, WidgetId};

use super::builder::{Depth, Widget, shown};
use crate::bind::Context;

/// The steps of a slider that is given none.
const SLIDER_STEPS: f64 = 20.0;
/// The least size of a slider's track, in the theme's units.
const TRACK: [f64; 2] = [60.0, 6.0];
/// The most letters that a text field can be given room for.
const MOST_LETTERS: usize = 4096;
/// The most bytes in the kind of a slot's cargo.
const LONGEST_KIND: usize = 256;

/// What has happened to a [slot](Widget::slot) in this tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SlotEvent {
    /// A player has pressed the slot.
    Pressed,
    /// A player has dropped another slot's cargo on it, which is of this kind and has this number.
    Dropped(String, i64),
}

fn text_node(kind: impl Into<Option<Kind>>, text: &str, grow: f64) -> Node {
    let mut node = Node::new(kind, Content::Text(shown(text)));
    node.options.grow = grow;
    node
}

impl Context<'_> {
    /// Adds a control that has no parts, and gives what players have done to it.
    #[track_caller]
    fn add_control(&mut self, mut node: Node, role: Role) -> Vec<Response> {
        node.role = Some(role);
        let id = self.add_widget(node).filter(|it| it.1).map(|it| it.0);
        self.responses(id.unwrap_or_default())
    }

    /// What has happened to the slot that has some id.
    pub(super) fn slot_event(&mut self, id: WidgetId) -> Option<SlotEvent> {
        self.responses(id).into_iter().rev().find_map(|response| match response {
            Response::Activate => Some(SlotEvent::Pressed),
            Response::Drop(kind, index) => Some(SlotEvent::Dropped(kind, index)),
            _ => None,
        })
    }
}

impl<'a, 'b> Widget<'a, 'b> {
    /// Declares a control that is a label and then the part which `part` adds, once that knows what players have done.
    #[track_caller]
    fn labelled(self, (kind, role): (Kind, Role), label: &str, part: impl FnOnce(&mut Context<'b>, Vec<Response>)) {
        let (cx, mut node) = self.node(kind, Content::Row);
        node.role = Some(role);
        let Some((depth, id, is_enabled)) = cx.open_widget(node) else { return };
        if !label.is_empty() {
            cx.add_widget(text_node(None, label, 1.0));
        }
        let responses = cx.responses(if is_enabled { id } else { 0 });
        part(cx, responses);
        cx.close_widgets(depth);
    }

    /// Shows a button, and gives whether a player has pressed it.
    #[track_caller]
    pub fn button(self, text: &str) -> bool {
        let (cx, node) = self.node(Kind::Button, Content::Text(shown(text)));
        cx.add_control(node, Role::Button).contains(&Response::Activate)
    }

    /// Shows a button that holds a row of widgets, and gives whether a player has pressed it.
    pub(super) fn button_around(self, body: impl FnOnce(&mut Context<'b>)) -> bool {
        let (cx, mut node) = self.align(Align::Left).node(Kind::Button, Content::Row);
        node.role = Some(Role::Button);
        let Some((depth, id, is_enabled)) = cx.open_widget(node) else { return false };
        cx.fill_widget(Some(depth), body);
        is_enabled && cx.responses(id).contains(&Response::Activate)
    }

    /// Shows a box that can be ticked, and gives whether it is now.
    #[track_caller]
    pub fn toggle(self, label: &str, mut is_on: bool) -> bool {
        self.labelled((Kind::Toggle, Role::Button), label, |cx, responses| {
            responses.iter().for_each(|it| is_on ^= *it == Response::Activate);
            cx.add_widget(Node::new(None, Content::Check(is_on)));
        });
        is_on
    }

    /// Shows a slider, and gives its value now. A player moves that by `step`, or else by a twentieth of the range.
    #[track_caller]
    pub fn slider(self, label: &str, mut value: f64, range: RangeInclusive<f64>, step: Option<f64>) -> f64 {
        let (start, length) = (*range.start(), range.end() - range.start());
        let steps = step.map_or(SLIDER_STEPS, |it| (length / it).abs());
        self.labelled((Kind::Slider, Role::Slider(UiRect::default())), label, |cx, responses| {
            let share_of = |value: f64| crate::features::clamped((value - start) / length, 0.0, 1.0);
            for response in responses.iter().filter(|_| steps.is_finite() && steps > 0.0 && length.is_finite()) {
                let notch = match *response {
                    Response::Step(by) => (share_of(value) * steps).round() + f64::from(by),
                    Response::Slide(share) => (share * steps).round(),
                    _ => continue,
                };
                // Dividing last gives 0.3, and not 0.30000000000000004.
                value = if notch >= steps { *range.end() } else { start + notch.max(0.0) * length / steps };
            }
            let mut track = Node::new(None, Content::Bar(share_of(value), true));
            let [width, height] = TRACK.map(|it| it * cx.cartridge().theme.unit);
            (track.options.least_width, track.options.height) = (width, Some(height));
            track.options.grow = f64::from(label.is_empty());
            cx.add_widget(track);
        });
        value
    }

    /// Shows one of some options, with arrows to step through them. Gives the position of the one that is chosen now.
    #[track_caller]
    pub fn choice(self, label: &str, options: &[impl AsRef<str>], chosen: usize) -> usize {
        let mut chosen = chosen.min(options.len().saturating_sub(1));
        self.labelled((Kind::Choice, Role::Choice(UiRect::default())), label, |cx, responses| {
            for by in responses.iter().filter_map(|it| if let Response::Step(by) = *it { Some(by) } else { None }) {
                chosen = (chosen as i64 + i64::from(by)).rem_euclid(options.len().max(1) as i64) as usize;
            }
            let (font, scale) = cx.cartridge().look().font_of(Kind::Choice);
            let widest = options.iter().map(|it| cx.measure(it.as_ref(), font).x).fold(0.0, f64::max);
            let mut arrows = Node::new(None, Content::FixedRow);
            (arrows.options.gap, arrows.options.grow) =
                (Some(4.0 * cx.cartridge().theme.unit), f64::from(label.is_empty()));
            let opened = cx.open_widget(arrows).map(|it| it.0);
            cx.fill_widget(opened, |cx| {
                let mut value = text_node(None, options.get(chosen).map_or("", AsRef::as_ref), 1.0);
                (value.options.least_width, value.options.align) = (widest * scale, Some(Align::Center));
                [text_node(None, "◀", 0.0), value, text_node(None, "▶", 0.0)]
                    .into_iter()
                    .for_each(|it| _ = cx.add_widget(it));
            });
        });
        chosen
    }

    /// Shows a row of tabs, and gives the position of the one that is selected now. A gamepad's bumpers step through them.
    #[track_caller]
    pub fn tabs(self, names: &[impl AsRef<str>], selected: usize) -> usize {
        let mut selected = selected.min(names.len().saturating_sub(1));
        let (style, before) = (self.options.style, selected);
        let (cx, opened) = Widget { options: runewheel_ui::Options { style: None, ..self.options }, ..self }
            .open(Kind::Row, Content::Row);
        let mut last_player = None;
        cx.fill_widget(opened, |cx| {
            for (at, name) in names.iter().enumerate() {
                let mut tab = text_node(Kind::Tab, name.as_ref(), 1.0);
                tab.options.style = style;
                if cx.add_control(tab, Role::Tab(at == before)).contains(&Response::Activate) {
                    (selected, last_player) = (at, cx.cx.host.ui.last_player);
                }
            }
        });
        cx.view.cx.host.ui.last_player = last_player;
        selected
    }

    /// Shows a line of at most `max_letters` that a player can edit, or else `hint` while it is empty. Gives whether they
    /// have pressed Enter in it. For a gamepad it opens a keyboard on the screen.
    #[track_caller]
    pub fn text_field(self, text: &mut String, hint: &str, max_letters: usize) -> bool {
        let (cx, mut node) = self.node(Kind::TextField, Content::Row);
        let tree = cx.cx.host.ui.tree().filter(|it| !it.is_disabled() && !node.options.is_disabled);
        let id = tree.map_or(0, |it| it.next_id(Some(Kind::TextField)));
        let edits = Vec::from_iter(cx.cx.host.ui.responses_to(id).map(|(player, it)| (player, it.clone())));
        for (player, response) in edits {
            let Response::Edit(edit) = response else { continue };
            cx.charge_fuel(200 + 32 * text.len());
            let user = cx.world_mut().ui.users.entry(player.number()).or_default();
            let mut caret = user.caret_in(id);
            apply_edit(&edit, text, &mut caret, max_letters.min(MOST_LETTERS));
            // A caret at the end stays there, if a script changes the text.
            user.caret = (caret < text.len()).then_some((id, caret as u32));
        }
        node.content = Content::TextField(
            markup::plain(&text[..text.floor_char_boundary(32 * MOST_LETTERS)]).replace('\n', " "),
            shown(hint),
        );
        cx.add_control(node, Role::TextField).contains(&Response::Activate)
    }

    #[track_caller]
    pub(super) fn open_slot(
        self,
        cargo: Option<(&str, i64)>,
        takes_drops: bool,
        has_action: bool,
    ) -> (&'a mut Context<'b>, Option<(Depth, WidgetId)>) {
        let (cx, mut node) = self.node(Kind::Slot, Content::Row);
        let cargo = cargo.map(|(kind, index)| (kind[..kind.floor_char_boundary(LONGEST_KIND)].to_owned(), index));
        node.role = Some(Role::Slot { cargo, takes_drops, has_action });
        let opened = cx.open_widget(node).map(|(depth, id, is_enabled)| (depth, if is_enabled { id } else { 0 }));
        (cx, opened)
    }

    /// Shows a box around the row of widgets that `body` declares, for dragging and dropping.
    ///
    /// `cargo` is what can be dragged from it, as a kind and a number. Unless the slot `has_action`, pressing it picks that up.
    #[track_caller]
    pub fn slot(
        self,
        cargo: Option<(&str, i64)>,
        takes_drops: bool,
        has_action: bool,
        body: impl FnOnce(&mut Context<'b>),
    ) -> Option<SlotEvent> {
        let (cx, opened) = self.open_slot(cargo, takes_drops, has_action);
        cx.fill_widget(opened.map(|it| it.0), body);
        cx.slot_event(opened?.1)
    }
}
