//! Gives each widget its box, in whole pixels. Widths come first, from the inside out and back, and then heights in the
//! same way, since text that is wrapped has more lines.

use std::collections::BTreeMap;

use glam::DVec2;
use runewheel_draw::Align;
use runewheel_world::ui::{Scroll, WidgetId};

use crate::{Content, Kind, Look, Node, Tree};

/// The room beside a scrolling widget's content for its bar, in the theme's units.
const BAR_ROOM: f64 = 4.0;

impl Tree {
    /// Lays the tree out. `before` is how its scrolling widgets stood, and `scrolls` gains how they stand now.
    pub(crate) fn lay_out(
        &mut self,
        look: Look<'_>,
        before: &BTreeMap<WidgetId, Scroll>,
        scrolls: &mut BTreeMap<WidgetId, Scroll>,
    ) {
        let (count, placement) = (self.nodes.len(), self.placement);
        let (screen, mut children) = (placement.screen.size(), Vec::new());
        let room = (screen - 2.0 * placement.margin).max(DVec2::ZERO);
        let root = &self.nodes[0].options;
        let most = DVec2::new(root.width.map_or(room.x, |_| screen.x), root.height.map_or(room.y, |_| screen.y));

        for at in (0..count).rev() {
            let Node { parent, end, .. } = self.nodes[at];
            self.nodes[parent].end = self.nodes[parent].end.max(end);
            self.measure_width(at, look);
        }
        self.nodes[0].size.x = self.nodes[0].size.x.min(most.x);
        (0..count).for_each(|at| self.share_width(at, look, &mut children));
        (0..count).rev().for_each(|at| self.measure_height(at, look));

        let root = &mut self.nodes[0];
        root.size.y = root.size.y.min(most.y);
        let anchored = (placement.margin + (room - root.size) * placement.anchor.shares())
            .min(screen - root.size)
            .max(DVec2::ZERO);
        let offset = if placement.offset.is_finite() { placement.offset } else { DVec2::ZERO };
        root.pos = (placement.screen.min() + anchored + offset).floor();
        for at in 0..count {
            self.share_height(at, &mut children);
            let scroll = self.scroll(at, before);
            scrolls.extend(scroll.filter(|it| it.end > 0).map(|it| (self.nodes[at].id, it)));
            self.place_children(at, scroll.unwrap_or_default().offset.into(), look, &children);
        }
    }

    /// The width that a widget keeps from its content, besides its padding. A panel's bar lies in that padding.
    fn bar_room(&self, at: usize, look: Look<'_>) -> f64 {
        if at > 0 && matches!(self.nodes[at].content, Content::Scroll { .. }) {
            BAR_ROOM * look.theme.unit
        } else {
            0.0
        }
    }

    fn measure_width(&mut self, at: usize, look: Look<'_>) {
        let node = &self.nodes[at];
        let widths = Self::children(&self.nodes, at).map(|it| self.nodes[it].size.x);
        let widest = || widths.clone().fold(0.0, f64::max);
        let line = node.lettering.line_height();
        let extent = match node.content {
            Content::Row | Content::FixedRow => {
                DVec2::X * (widths.clone().map(|it| it + node.gap).sum::<f64>() - node.gap).max(0.0)
            }
            Content::Column | Content::Scroll { .. } => DVec2::X * widest(),
            Content::Grid(columns) => DVec2::X * ((widest() + node.gap) * columns as f64 - node.gap),
            Content::Text(ref text) => {
                (DVec2::from(look.atlas.measure(text, node.lettering.font)) * node.lettering.scale).max(DVec2::Y * line)
            }
            // An image that is given one side keeps its proportions.
            Content::Image(.., size) => match (node.options.width, node.options.height) {
                (Some(width), None) => (size * width / size.x).floor(),
                (None, Some(height)) => (size * height / size.y).floor(),
                _ => size,
            },
            Content::Thumbnail(_) | Content::Bar(..) => DVec2::ZERO,
            Content::Check(_) => DVec2::splat(line + 2.0 * look.theme.unit),
            Content::TextField(..) => DVec2::Y * line,
        };
        let natural = (extent.x + 2.0 * node.padding.x + self.bar_room(at, look)).max(node.least.x);
        let node = &mut self.nodes[at];
        (node.extent, node.size.x) = (extent, node.options.width.unwrap_or(natural));
    }

    fn share_width(&mut self, at: usize, look: Look<'_>, children: &mut Vec<usize>) {
        children.clear();
        children.extend(Self::children(&self.nodes, at));
        let node = &self.nodes[at];
        let (inner, gap, is_aligned) =
            ((node.inner().x - self.bar_room(at, look)).max(0.0), node.gap, node.options.align.is_some());
        let (cell, is_grid) = match node.content {
            Content::Row | Content::FixedRow => {
                let shrinks = |it: &Node| it.options.width.is_none() && !is_rigid(it);
                let length = inner - gap * children.len().saturating_sub(1) as f64;
                return self.distribute(children, (0, length), shrinks, |it| widest_word(it, look));
            }
            Content::Grid(columns) => (((inner + gap) / columns as f64 - gap).floor().max(0.0), true),
            _ => (inner, false),
        };
        for &child in children.iter() {
            let child = &mut self.nodes[child];
            let keeps_shape = matches!(child.content, Content::Image(..) | Content::Thumbnail(_) | Content::Check(_));
            let stretches = !is_aligned && !keeps_shape && (is_grid || !is_rigid(child));
            if child.options.width.is_none() && !keeps_shape {
                child.size.x = if stretches { cell } else { child.size.x.min(cell) };
            }
        }
    }

    /// Fits some widgets to a length along an axis. What is to spare goes by their `grow`, and what lacks is taken from
    /// the longest of those that shrink. Each keeps what its content `needs`, if all can.
    fn distribute(
        &mut self,
        children: &[usize],
        (axis, length): (usize, f64),
        shrinks: impl Fn(&Node) -> bool,
        needs: impl Fn(&Node) -> f64,
    ) {
        let nodes = &mut self.nodes;
        let mut spare = length - children.iter().map(|&it| nodes[it].size[axis]).sum::<f64>();
        if spare >= 0.0 {
            let mut weight: f64 = children.iter().map(|&it| nodes[it].options.grow).sum();
            for &child in children {
                let Node { options, size, .. } = &mut nodes[child];
                if options.grow > 0.0 {
                    let share = (spare * options.grow / weight.max(options.grow)).round();
                    (size[axis], spare, weight) = (size[axis] + share, spare - share, weight - options.grow);
                }
            }
            return;
        }
        let flexible = Vec::from_iter(children.iter().copied().filter(|&it| shrinks(&nodes[it])));
        let room = spare + flexible.iter().map(|&it| nodes[it].size[axis]).sum::<f64>();
        let bounds = |content: &dyn Fn(&Node) -> f64| {
            Vec::from_iter(
                flexible.iter().map(|&it| &nodes[it]).map(|it| [content(it) + 2.0 * it.padding[axis], it.size[axis]]),
            )
        };
        let total = |bounds: &[[f64; 2]], level: f64| bounds.iter().map(|it| level.max(it[0]).min(it[1])).sum::<f64>();
        let bounds = Some(bounds(&needs))
            .filter(|it| total(it, 0.0) <= room)
            .unwrap_or_else(|| bounds(&|it| it.lettering.line_height()));
        // The greatest whole length to which they can be cut, bit by bit.
        let level = (0..32)
            .rev()
            .map(|bit| f64::from(1u32 << bit))
            .fold(0.0, |level, more| if total(&bounds, level + more) <= room { level + more } else { level });
        flexible
            .iter()
            .zip(bounds)
            .for_each(|(&child, [least, most])| nodes[child].size[axis] = level.max(least).min(most));
    }

    fn measure_height(&mut self, at: usize, look: Look<'_>) {
        let node = &mut self.nodes[at];
        let (inner, lettering) = (node.inner().x, node.lettering);
        if let Content::Text(text) = &mut node.content
            && node.extent.x > inner
        {
            *text = look.atlas.wrap(text, (inner / lettering.scale).floor(), lettering.font);
            node.extent = DVec2::from(look.atlas.measure(text, lettering.font)) * lettering.scale;
        }
        let node = &self.nodes[at];
        let mut children = Self::children(&self.nodes, at).map(|it| &self.nodes[it]);
        let stacked =
            |heights: &mut dyn Iterator<Item = f64>| (heights.map(|it| it + node.gap).sum::<f64>() - node.gap).max(0.0);
        let mut heights = children.clone().map(|it| it.size.y);
        let height = match node.content {
            Content::Row | Content::FixedRow => heights.fold(0.0, f64::max),
            Content::Column => stacked(&mut heights),
            Content::Scroll { skipped, .. } => stacked(&mut heights) + skipped[0] + skipped[1],
            Content::Grid(columns) => {
                stacked(&mut std::iter::from_fn(|| heights.by_ref().take(columns).reduce(f64::max)))
            }
            _ => node.extent.y,
        };
        let yields = matches!(node.content, Content::Scroll { .. })
            || (node.options.height.is_none() && children.any(|it| it.yields));
        let node = &mut self.nodes[at];
        node.size.y = node.options.height.unwrap_or((height + 2.0 * node.padding.y).max(node.least.y));
        (node.extent.y, node.yields) = (height, yields);
    }

    fn share_height(&mut self, at: usize, children: &mut Vec<usize>) {
        children.clear();
        children.extend(Self::children(&self.nodes, at));
        let (inner, gaps) = (self.nodes[at].inner().y, self.nodes[at].gap * children.len().saturating_sub(1) as f64);
        match self.nodes[at].content {
            Content::Row | Content::FixedRow => {
                let is_button =
                    |it: &Node| matches!(it.kind, Some(Kind::Button | Kind::Tab)) && it.options.height.is_none();
                let buttons = children.iter().map(|&it| &self.nodes[it]).filter(|it| is_button(it));
                let tallest = buttons.map(|it| it.size.y).fold(0.0, f64::max);
                for &child in children.iter() {
                    let child = &mut self.nodes[child];
                    child.size.y = if is_button(child) { tallest } else { child.size.y };
                    let stretches = child.options.height.is_none()
                        && matches!(child.content, Content::Column | Content::Scroll { .. });
                    child.size.y =
                        if stretches || (child.yields && child.size.y > inner) { inner } else { child.size.y };
                }
            }
            Content::Column | Content::Scroll { skipped: [0.0, 0.0], .. } => {
                self.distribute(children, (1, inner - gaps), |it| it.yields, |it| it.lettering.line_height());
                self.nodes[at].extent.y = gaps + children.iter().map(|&it| self.nodes[it].size.y).sum::<f64>();
            }
            _ => {}
        }
    }

    /// How a widget stands, if it scrolls.
    fn scroll(&self, at: usize, before: &BTreeMap<WidgetId, Scroll>) -> Option<Scroll> {
        let node = &self.nodes[at];
        let Content::Scroll { follows, .. } = node.content else { return None };
        let (end, before) =
            ((node.extent.y - node.inner().y) as u32, before.get(&node.id).copied().unwrap_or_default());
        Some(Scroll { offset: if follows && before.offset >= before.end { end } else { before.offset.min(end) }, end })
    }

    fn place_children(&mut self, at: usize, scrolled: f64, look: Look<'_>, children: &[usize]) {
        let node = &self.nodes[at];
        let (origin, inner, gap) = (node.pos + node.padding, node.inner(), node.gap);
        let is_mirrored = self.placement.is_right_to_left && !matches!(node.content, Content::FixedRow);
        let (width, share) = (inner.x - self.bar_room(at, look), share_of(node.options.align));
        let put = |node: &mut Node, pos: DVec2| {
            node.pos = (origin + pos.with_x(if is_mirrored { inner.x - pos.x - node.size.x } else { pos.x })).floor();
        };
        let (columns, mut y) = match node.content {
            Content::Row | Content::FixedRow => {
                let length = children.iter().map(|&it| self.nodes[it].size.x + gap).sum::<f64>() - gap;
                let mut x = ((width - length) * share).floor().max(0.0);
                for &child in children {
                    let child = &mut self.nodes[child];
                    let is_on_top = matches!(child.content, Content::Grid(_));
                    put(child, DVec2::new(x, if is_on_top { 0.0 } else { (inner.y - child.size.y) / 2.0 }));
                    x += child.size.x + gap;
                }
                return;
            }
            Content::Grid(columns) => (columns, 0.0),
            Content::Scroll { skipped, .. } => (1, skipped[0] - scrolled),
            _ => (1, 0.0),
        };
        let pitch = ((width + gap) / columns as f64).floor();
        for row in children.chunks(columns) {
            let height = row.iter().map(|&it| self.nodes[it].size.y).fold(0.0, f64::max);
            for (column, &child) in row.iter().enumerate() {
                let child = &mut self.nodes[child];
                let spare = DVec2::new(pitch - gap, height) - child.size;
                put(child, DVec2::new(column as f64 * pitch + (spare.x * share).floor().max(0.0), y + spare.y / 2.0));
            }
            y += height + gap;
        }
    }
}

/// The width that a widget's content needs for none of its words to be broken.
fn widest_word(node: &Node, look: Look<'_>) -> f64 {
    let Content::Text(text) = &node.content else { return node.lettering.line_height() };
    let text = runewheel_draw::markup::plain(text);
    text.split_whitespace().map(|it| look.atlas.measure(it, node.lettering.font)[0]).fold(0.0, f64::max)
        * node.lettering.scale
}

/// Whether a widget keeps its own width, whatever room its row or column has.
fn is_rigid(node: &Node) -> bool {
    let is_icon = node.kind == Some(Kind::Slot) && node.options.align == Some(Align::Center);
    is_icon || matches!(node.content, Content::Image(..) | Content::Thumbnail(_) | Content::Check(_) | Content::Grid(_))
}

/// How much of the room to spare lies before content that is aligned in some way. `left` is where reading starts.
pub(crate) fn share_of(align: Option<Align>) -> f64 {
    align.map_or(0.0, |it| f64::from(it as u8) / 2.0)
}
