//! Turns a tree that has been laid out into a panel: what can be worked, and what is drawn.

use std::collections::BTreeMap;

use glam::DVec2;
use runewheel_content::{Skin, WidgetState};
use runewheel_draw::{is_right_to_left, markup, tint};
use runewheel_vm::Color;
use runewheel_world::ui::{Paint, Panel, Press, Role, Scroll, Target, UiRect, UiUser, WidgetId};

use crate::layout::share_of;
use crate::{Content, Kind, Look, Node, Tree};

/// The colours that a widget passes on to those in it.
#[derive(Clone, Copy, Default)]
struct Inks {
    text: Color,
    accent: Color,
    track: Color,
}

/// The part of a skin that the strongest of some has.
fn strongest<'a, T>(skins: &[&'a Skin], part: impl Fn(&'a Skin) -> Option<T>) -> Option<T> {
    skins.iter().copied().find_map(part)
}

fn has_box(node: &Node, look: Look<'_>) -> bool {
    let background = node.options.background.or_else(|| look.styles(node).find_map(|it| it.skin.background));
    background.is_some_and(|it| it.0[3] > 0) || look.styles(node).any(|it| it.skin.image.is_some())
}

impl Tree {
    /// For each widget, the box outside which it is not seen, and the nearest scrolling widget that it is in.
    fn clips(&self, scrolls: &BTreeMap<WidgetId, Scroll>) -> Vec<(UiRect, Option<WidgetId>)> {
        let mut clips = vec![(self.placement.screen, None); self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().skip(1) {
            let (outer, (clip, _)) = (&self.nodes[node.parent], clips[node.parent]);
            clips[at] = match outer.content {
                Content::Scroll { .. } if scrolls.contains_key(&outer.id) => {
                    let inset = DVec2::Y * (outer.padding.y / 2.0).floor();
                    (clip.within(UiRect::new(outer.pos + inset, outer.size - 2.0 * inset)), Some(outer.id))
                }
                _ => clips[node.parent],
            };
        }
        clips
    }

    /// The panel with all that can be worked in it, and as yet nothing to draw.
    pub(crate) fn to_panel(&self, look: Look<'_>, scrolls: &BTreeMap<WidgetId, Scroll>) -> Panel {
        let (mut solid, mut targets, mut solid_until) = (Vec::new(), Vec::new(), 0);
        for (at, (node, (clip, scroll))) in self.nodes.iter().zip(self.clips(scrolls)).enumerate() {
            let (area, inside) = (node.area(), &self.nodes[at..node.end]);
            let last = || Self::children(&self.nodes, at).last().map_or(area, |it| self.nodes[it].area());
            let role = match &node.role {
                _ if scrolls.contains_key(&node.id) => Some(Role::Scroll(inside.iter().all(|it| it.role.is_none()))),
                Some(_) if node.options.is_disabled => Some(Role::Inert(scroll.is_some())),
                Some(Role::Slider(_)) => Some(Role::Slider(last())),
                Some(Role::Choice(_)) => Some(Role::Choice(last())),
                None => (!node.options.tooltip.is_empty()).then_some(Role::Inert(false)),
                role => role.clone(),
            };
            if at >= solid_until && (node.role.is_some() || scrolls.contains_key(&node.id) || has_box(node, look)) {
                solid.push(area.within(clip));
                solid_until = node.end;
            }
            targets.extend(role.map(|role| Target {
                id: node.id,
                role,
                area,
                visible: area.within(clip),
                scroll,
                name: name_of(inside),
            }));
        }
        let crate::Placement { owner, is_modal, takes_keys, has_back, .. } = self.placement;
        let owner = owner.map(|it| it.number());
        Panel { id: self.nodes[0].id, owner, is_modal, takes_keys, has_back, solid, targets, paints: Vec::new() }
    }

    /// What is drawn of the panel.
    pub(crate) fn paints(
        &self,
        look: Look<'_>,
        users: &BTreeMap<u32, UiUser>,
        scrolls: &BTreeMap<WidgetId, Scroll>,
    ) -> Vec<(Paint, Option<UiRect>)> {
        let screen = self.placement.screen;
        let mut painter = Painter { paints: Vec::new(), look, tree: self, users, clip: screen };
        if let Some(shade) =
            look.of(Kind::Modal).skin.background.filter(|_| self.placement.is_modal && !self.placement.is_clear)
        {
            painter.fill(screen, shade);
        }
        let base = &look.of(Kind::Text).skin;
        let [text, accent, track] = [base.color, base.accent, base.track].map(Option::unwrap_or_default);
        let (mut inks, clips) = (vec![Inks { text, accent, track }; self.nodes.len()], self.clips(scrolls));
        let nodes = || self.nodes.iter().enumerate();
        for (at, node) in nodes() {
            painter.clip = clips[at].0;
            if node.end > at + 1 || !node.area().within(painter.clip).is_empty() {
                inks[at] = painter.widget(node, inks[node.parent]);
            }
        }
        for (at, node, scroll) in nodes().filter_map(|(at, node)| Some((at, node, *scrolls.get(&node.id)?))) {
            painter.clip = clips[at].0;
            painter.scroll_bar(node, scroll);
        }
        painter.paints
    }

    /// What is drawn of a tree that nobody works.
    pub fn into_paints(mut self, look: Look<'_>) -> Vec<(Paint, Option<UiRect>)> {
        let mut scrolls = BTreeMap::new();
        self.lay_out(look, &BTreeMap::new(), &mut scrolls);
        self.paints(look, &BTreeMap::new(), &scrolls)
    }
}

/// What tests call a widget, given with all that is in it: its first text, or else the first line of its tooltip.
fn name_of(nodes: &[Node]) -> String {
    let text = nodes.iter().find_map(|node| match &node.content {
        Content::Text(text) | Content::TextField(_, text) if !text.is_empty() => Some(&**text),
        _ => None,
    });
    let name = text.or(nodes[0].options.tooltip.lines().next()).unwrap_or_default();
    markup::plain(&name[..name.floor_char_boundary(256)]).replace('\n', " ")
}

/// Where a text field's line starts, so that a caret at some offset is in sight, with that caret's place.
pub(crate) fn field_origin(node: &Node, text: &str, caret: usize, is_mirrored: bool, look: Look<'_>) -> [f64; 2] {
    let (carets, scale) = (look.atlas.carets(text, node.lettering.font), node.lettering.scale);
    let x = carets.iter().rfind(|it| it.0 <= caret).map_or(0.0, |it| it.1 * scale);
    let spare = node.inner().x - scale - carets.iter().map(|it| it.1 * scale).fold(0.0, f64::max);
    let shift = match is_right_to_left(text) || (is_mirrored && text.is_empty()) {
        true => spare.max(-x),
        false => (node.inner().x - scale - x).min(0.0),
    };
    [shift, shift + x].map(|it| node.pos.x + node.padding.x + it)
}

struct Painter<'a> {
    paints: Vec<(Paint, Option<UiRect>)>,
    look: Look<'a>,
    tree: &'a Tree,
    users: &'a BTreeMap<u32, UiUser>,
    clip: UiRect,
}

impl Painter<'_> {
    /// Adds what covers some box. It only gets a clip if it crosses that, as a terminal can do more with what has none.
    fn add(&mut self, area: UiRect, paint: Paint) {
        let seen = area.within(self.clip);
        self.paints.extend((!seen.is_empty()).then_some((paint, (seen != area).then_some(self.clip))));
    }

    fn fill(&mut self, area: UiRect, Color(color): Color) {
        let area = area.within(self.clip);
        self.paints.extend((color[3] > 0 && !area.is_empty()).then_some((Paint::Fill(area, color), None)));
    }

    fn border(&mut self, area: UiRect, color: Color) {
        let (width, size) = (self.look.theme.unit, area.size());
        for far in [0.0, 1.0] {
            let (corner, inset) = (area.min() + (size - width) * far, DVec2::Y * width);
            self.fill(UiRect::new(area.min().with_x(corner.x) + inset, size.with_x(width) - 2.0 * inset), color);
        }
        for far in [0.0, 1.0] {
            self.fill(UiRect::new(area.min() + DVec2::Y * (size.y - width) * far, size.with_y(width)), color);
        }
    }

    /// Draws text of some size, of which a share of the width lies before `pos`.
    fn text(&mut self, node: &Node, text: &str, pos: DVec2, (size, share): (DVec2, f64), Color(color): Color) {
        let (pos, font) = (pos.floor(), self.look.name_of(node.lettering));
        let paint = Paint::Text(pos.to_array().map(|it| it as i32), (2.0 * share) as u8, text.into(), font, color);
        self.add(UiRect::new(pos - DVec2::X * size.x * share, size), paint);
    }

    fn widget(&mut self, node: &Node, outer: Inks) -> Inks {
        let (id, area, options) = (Some(node.id), node.area(), &node.options);
        let mut users =
            self.users.values().filter(|_| node.role.is_some() || matches!(node.content, Content::Scroll { .. }));
        let is_pressed = users.clone().any(|it| matches!(it.press, Some(Press::On(on, _)) if on == node.id));
        let is_selected = node.role == Some(Role::Tab(true)) || users.clone().any(|it| it.carried == id);
        let is_focused = users.any(|it| it.focus() == id || it.hover == id || it.editing == id);
        let states = [
            options.is_disabled.then_some(WidgetState::Disabled),
            (is_pressed && !options.is_disabled).then_some(WidgetState::Pressed),
            (is_focused && !options.is_disabled).then_some(WidgetState::Focused),
            is_selected.then_some(WidgetState::Selected),
        ];
        let skins = self.look.skins(node, &states);
        // A disabled control that has the focus shows that by its box alone.
        let has_focus = node.role.is_some() && self.users.values().any(|it| it.focus() == id);
        let of_focus = (options.is_disabled && has_focus).then(|| self.look.skins(node, &[Some(WidgetState::Focused)]));
        let inks = Inks {
            text: options
                .color
                .filter(|_| !options.is_disabled)
                .or(strongest(&skins, |it| it.color))
                .unwrap_or(outer.text),
            accent: strongest(&skins, |it| it.accent).unwrap_or(outer.accent),
            track: strongest(&skins, |it| it.track).unwrap_or(outer.track),
        };
        let skins = of_focus.unwrap_or(skins);
        if let Some(image) = strongest(&skins, |it| it.image.clone()) {
            let (slice, Color(tint)) =
                (strongest(&skins, |it| it.slice), strongest(&skins, |it| it.tint).unwrap_or_default());
            self.add(area, Paint::NineSlice(area, image, slice.unwrap_or_default(), tint));
        } else {
            options.background.or(strongest(&skins, |it| it.background)).into_iter().for_each(|it| self.fill(area, it));
            strongest(&skins, |it| it.border).into_iter().for_each(|it| self.border(area, it));
        }
        self.content(node, inks);
        self.mark_players(node, inks);
        inks
    }

    fn content(&mut self, node: &Node, inks: Inks) {
        let (area, origin, inner) = (node.area(), node.pos + node.padding, node.inner());
        match &node.content {
            Content::Text(text) if !text.is_empty() => {
                let share = share_of(node.options.align);
                let share = if self.tree.placement.is_right_to_left { 1.0 - share } else { share };
                let pos = origin + DVec2::new(inner.x * share, (inner.y - node.extent.y) / 2.0);
                self.text(node, text, pos, (node.extent, share), inks.text);
            }
            Content::Image(name, frame, _) => {
                let faded = [255, 255, 255, if node.options.is_disabled { 110 } else { 255 }];
                self.add(
                    area,
                    Paint::Image(area, name.clone(), *frame, tint(node.options.color.unwrap_or_default().0, faded)),
                );
            }
            Content::Thumbnail(slot) => {
                self.fill(area, inks.track);
                self.add(area, Paint::Thumbnail(area, slot.clone()));
            }
            &Content::Bar(share, has_knob) => {
                let is_mirrored = self.tree.placement.is_right_to_left && !has_knob;
                let filled = inner.with_x(if share > 0.0 { (inner.x * share).round().max(1.0) } else { 0.0 });
                self.fill(UiRect::new(origin, inner), inks.track);
                self.fill(
                    UiRect::new(origin + (inner - filled) * f64::from(is_mirrored), filled),
                    node.options.color.unwrap_or(inks.accent),
                );
                if has_knob {
                    let reach = 2.0 * self.look.theme.unit;
                    self.fill(
                        UiRect::new(origin + DVec2::X * filled.x - reach, inner.with_x(0.0) + 2.0 * reach),
                        inks.text,
                    );
                }
            }
            &Content::Check(is_on) => {
                let inset = (area.size().y / 4.0).floor();
                self.fill(area, inks.track);
                if is_on {
                    self.fill(UiRect::new(area.min() + inset, area.size() - 2.0 * inset), inks.accent);
                }
            }
            Content::TextField(text, hint) => self.text_field(node, [text, hint], inks),
            _ => {}
        }
    }

    fn text_field(&mut self, node: &Node, [text, hint]: [&str; 2], inks: Inks) {
        let is_mirrored = self.tree.placement.is_right_to_left;
        let editors = self
            .users
            .iter()
            .filter(|it| it.1.editing == Some(node.id))
            .map(|(&number, it)| (number, it.caret_in(node.id)));
        let (top, outer) = (node.pos.y + (node.size.y - node.extent.y) / 2.0, self.clip);
        self.clip = outer.within(UiRect::new(node.pos + node.padding.with_y(0.0), node.size.with_x(node.inner().x)));
        let (shown, color) =
            if text.is_empty() { (hint, inks.text.with_alpha(inks.text.0[3] / 3)) } else { (text, inks.text) };
        let [left, _] = field_origin(
            node,
            shown,
            editors.clone().next().map_or(0, |it| it.1.min(text.len())),
            is_mirrored,
            self.look,
        );
        let size = DVec2::from(self.look.atlas.measure(shown, node.lettering.font)) * node.lettering.scale;
        // A hint leaves room for the caret.
        let indent = f64::from(text.is_empty()) * if is_mirrored { -2.0 } else { 2.0 } * node.lettering.scale;
        self.text(node, shown, DVec2::new(left + indent, top), (size, 0.0), color);
        self.clip = outer;
        for (number, caret) in editors {
            let [_, x] = field_origin(node, text, caret, is_mirrored, self.look);
            let area = UiRect::new(DVec2::new(x, top), node.extent.with_x(node.lettering.scale));
            self.add(area, Paint::Caret(area, number, self.look.name_of(node.lettering), inks.text.0));
        }
    }

    /// Writes the numbers of the players whose focus a widget has, if several share its panel.
    fn mark_players(&mut self, node: &Node, inks: Inks) {
        if self.users.len() > 1 && self.tree.placement.owner.is_none() && node.role.is_some() {
            let numbers = self.users.iter().filter(|it| it.1.focus() == Some(node.id)).map(|it| it.0.to_string());
            let text = Vec::from_iter(numbers).join(" ");
            let size = DVec2::from(self.look.atlas.measure(&text, node.lettering.font)) * node.lettering.scale;
            self.text(node, &text, node.pos + self.look.theme.unit, (size, 0.0), inks.accent);
        }
    }

    fn scroll_bar(&mut self, node: &Node, Scroll { offset, end }: Scroll) {
        let (unit, height, style) = (self.look.theme.unit, node.inner().y, self.look.of(Kind::Scroll));
        let is_focused = self.users.values().any(|it| it.focus() == Some(node.id));
        let focused = self.look.of(Kind::Control).states[WidgetState::Focused as usize].accent.filter(|_| is_focused);
        let length = (height * height / (height + f64::from(end))).max(6.0 * unit).min(height);
        let inset = (node.padding.x / 2.0 - unit).max(0.0);
        let x = if self.tree.placement.is_right_to_left { inset } else { node.size.x - inset - 2.0 * unit };
        let y = node.padding.y + (height - length) * f64::from(offset) / f64::from(end);
        self.fill(
            UiRect::new(node.pos + DVec2::new(x, y), DVec2::new(2.0 * unit, length)),
            focused.or(style.skin.accent).unwrap_or_default(),
        );
    }
}
