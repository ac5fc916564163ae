//! What floats over a player's panels: a tooltip, and the cargo that they are carrying.

use std::collections::BTreeMap;

use glam::DVec2;
use runewheel_world::ui::{Paint, Panel, Press, UiRect, UiUser, WidgetId};

use crate::{Content, Kind, Look, Node, Options, Placement, Tree, UiAnchor};

/// The greatest width of a tooltip, in the theme's units.
const WIDEST_TOOLTIP: f64 = 168.0;

/// The tree that has a widget, and the widget's position in that.
pub(crate) fn find(trees: &[Tree], id: WidgetId) -> Option<(&Tree, usize)> {
    trees.iter().find_map(|tree| Some((tree, tree.nodes.iter().position(|it| it.id == id)?)))
}

/// The panel of all that floats over the others for the player who has some number, if anything does.
pub(crate) fn overlay(
    trees: &[Tree],
    (number, user): (u32, &UiUser),
    tooltip_ticks: u32,
    look: Look<'_>,
) -> Option<Panel> {
    let paints = match (user.carried, user.dwell) {
        (Some(slot), _) => cargo(trees, slot, user, look),
        (None, Some((id, ticks))) if ticks >= tooltip_ticks => tooltip(find(trees, id)?, user.hover.is_none(), look),
        _ => None,
    };
    Some(Panel { owner: Some(number), paints: paints?, ..Panel::default() })
}

/// A widget's tooltip, under it if there is room and otherwise over it. One that stays for as long as the focus does lies
/// beside the panel if it can, where it hides no other control.
fn tooltip((tree, at): (&Tree, usize), stays: bool, look: Look<'_>) -> Option<Vec<(Paint, Option<UiRect>)>> {
    let (node, screen, unit) = (&tree.nodes[at], tree.placement.screen, look.theme.unit);
    let text = Some(node.options.tooltip.clone()).filter(|it| !it.is_empty())?;
    let placed = |offset: DVec2, width| {
        let placement = Placement { anchor: UiAnchor::TopLeft, margin: 0.0, offset, is_modal: false, ..tree.placement };
        let root = Node {
            options: Options { width, ..Options::default() },
            ..Node::new(Kind::Tooltip, Content::Text(text.clone()))
        };
        let mut tip = Tree::new(0, root, placement, look);
        tip.lay_out(look, &BTreeMap::new(), &mut BTreeMap::new());
        tip
    };
    let width = Some(placed(DVec2::ZERO, None).nodes[0].size.x.min(WIDEST_TOOLTIP * unit));
    let size = placed(DVec2::ZERO, width).nodes[0].size;
    let under = node.pos + DVec2::new((node.size.x - size.x) / 2.0, node.size.y + 2.0 * unit);
    // A finger hides what is under it.
    let over = under.with_y(node.pos.y - size.y - 2.0 * unit);
    let is_over = under.y + size.y > screen.max().y || (tree.placement.finger > 0.0 && over.y >= screen.min().y);
    let beside = DVec2::new(tree.nodes[0].area().max().x + 2.0 * unit, node.area().center().y - size.y / 2.0);
    let beside = Some(beside).filter(|it| stays && it.x + size.x <= screen.max().x);
    let pos = beside.unwrap_or(if is_over { over } else { under }).min(screen.max() - size).max(screen.min());
    Some(placed(pos - screen.min(), width).paints(look, &BTreeMap::new(), &BTreeMap::new()))
}

/// What is in a slot, at the pointer that drags it or else at the corner of the focus.
fn cargo(trees: &[Tree], slot: WidgetId, user: &UiUser, look: Look<'_>) -> Option<Vec<(Paint, Option<UiRect>)>> {
    let (tree, at) = find(trees, slot)?;
    let from = tree.nodes[at].area().center();
    let to = match (user.press, user.pointer, user.focus().and_then(|it| find(trees, it))) {
        (Some(Press::Drags), Some(pointer), _) => DVec2::from(pointer.map(f64::from)),
        (.., Some((tree, at))) => tree.nodes[at].pos + tree.nodes[at].size * DVec2::new(0.8, 0.0),
        _ => from,
    };
    let mut nodes = tree.nodes[at..tree.nodes[at].end].to_vec();
    for node in &mut nodes {
        (node.pos, node.parent, node.end) =
            ((node.pos + to - from).floor(), node.parent.saturating_sub(at), node.end - at);
    }
    let mut copy = Tree::new(0, Node::new(None, Content::Row), Placement { is_modal: false, ..tree.placement }, look);
    nodes[0] = Node { pos: nodes[0].pos, size: nodes[0].size, end: nodes.len(), ..Node::new(None, Content::Row) };
    copy.nodes = nodes;
    Some(copy.paints(look, &BTreeMap::new(), &BTreeMap::new()))
}
