//! The widgets of one panel, as they are declared: a tree in one list, in which each is followed by all that is in it.

use glam::DVec2;
use runewheel_draw::Align;
use runewheel_vm::{Color, named_enum};
use runewheel_world::PlayerId;
use runewheel_world::ui::{Role, UiRect, WidgetId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::style::Lettering;
use crate::{Kind, Look, UiStyleId};

/// The greatest length that a widget can be given. More is no mistake, and makes no difference on any screen.
const LONGEST: f64 = 1e9;

named_enum! {
    /// The part of the screen that a panel lies against.
    UiAnchor {
        /// The top left corner.
        TopLeft = "top_left",
        /// The middle of the top edge.
        Top = "top",
        /// The top right corner.
        TopRight = "top_right",
        /// The middle of the left edge.
        Left = "left",
        /// The middle of the screen.
        #[default]
        Center = "center",
        /// The middle of the right edge.
        Right = "right",
        /// The bottom left corner.
        BottomLeft = "bottom_left",
        /// The middle of the bottom edge.
        Bottom = "bottom",
        /// The bottom right corner.
        BottomRight = "bottom_right",
    }
}

impl UiAnchor {
    /// How far across and down the screen the anchor is, from 0 to 1.
    pub(crate) fn shares(self) -> DVec2 {
        DVec2::new(f64::from(self as u8 % 3), f64::from(self as u8 / 3)) / 2.0
    }
}

/// What a widget shows, or how it arranges those in it.
#[derive(Clone)]
pub enum Content {
    /// Widgets side by side, in the direction of reading.
    Row,
    /// Widgets from left to right in any language.
    FixedRow,
    /// Widgets one under another.
    Column,
    /// Widgets in rows of so many cells.
    Grid(usize),
    /// A column that scrolls where it has too little room.
    Scroll {
        /// Whether it stays at its end as it grows, unless it has been scrolled from there.
        follows: bool,
        /// The pixels of the rows before and after those that are declared.
        skipped: [f64; 2],
    },
    /// Text, which is wrapped where it has too little room.
    Text(String),
    /// A frame of the image of this name, which has this size.
    Image(String, i32, DVec2),
    /// The picture of the save slot of this name.
    Thumbnail(String),
    /// A bar that is filled to a share from 0 to 1, and with `true` has a knob.
    Bar(f64, bool),
    /// A box that is ticked or not.
    Check(bool),
    /// A line of text that can be edited, with what is shown while it is empty.
    TextField(String, String),
}

/// What any widget can be given. What is not set comes from the theme or from its content.
#[derive(Clone, Default)]
pub struct Options {
    /// The width, in pixels.
    pub width: Option<f64>,
    /// The height, in pixels.
    pub height: Option<f64>,
    /// The least width, if the theme gives less.
    pub least_width: f64,
    /// The widget's share of the room that its row or column has to spare.
    pub grow: f64,
    /// The room between the widgets inside.
    pub gap: Option<f64>,
    /// The room at the sides, and that above and below.
    pub padding: Option<DVec2>,
    /// A style of the theme's that comes before that of the widget's kind.
    pub style: Option<UiStyleId>,
    /// The colour of text, of a bar or of an image's tint.
    pub color: Option<Color>,
    /// The colour of the widget's box.
    pub background: Option<Color>,
    /// Where the content lies, if it is narrower than the widget.
    pub align: Option<Align>,
    /// What is shown when a player lingers on the widget.
    pub tooltip: String,
    /// Whether the widget and all in it cannot be worked.
    pub is_disabled: bool,
}

/// One widget.
#[derive(Clone)]
pub struct Node {
    /// The widget's kind. A part of another widget has none.
    pub kind: Option<Kind>,
    /// What the widget shows.
    pub content: Content,
    /// What the widget has been given.
    pub options: Options,
    /// How the widget responds to players. A slider's or a choice's box is that of the last widget in it.
    pub role: Option<Role>,
    pub(crate) id: WidgetId,
    pub(crate) parent: usize,
    /// The position after the last widget that is in this one.
    pub(crate) end: usize,
    pub(crate) lettering: Lettering,
    pub(crate) padding: DVec2,
    pub(crate) gap: f64,
    /// The least size, where none is given.
    pub(crate) least: DVec2,
    pub(crate) size: DVec2,
    pub(crate) pos: DVec2,
    /// The size of the content: of the text, or of the widgets inside with their gaps.
    pub(crate) extent: DVec2,
    /// Whether the widget can do with less height than its content has, as it scrolls or holds one that does.
    pub(crate) yields: bool,
}

impl Node {
    /// A widget that has no options and does not respond.
    pub fn new(kind: impl Into<Option<Kind>>, content: Content) -> Self {
        let [padding, least, size, pos, extent] = [DVec2::ZERO; 5];
        let (kind, options, lettering) = (kind.into(), Options::default(), Lettering::default());
        Self {
            kind,
            content,
            options,
            role: None,
            id: 0,
            parent: 0,
            end: 0,
            lettering,
            padding,
            gap: 0.0,
            least,
            size,
            pos,
            extent,
            yields: false,
        }
    }

    pub(crate) fn area(&self) -> UiRect {
        UiRect::new(self.pos, self.size)
    }

    /// The size inside the padding.
    pub(crate) fn inner(&self) -> DVec2 {
        (self.size - 2.0 * self.padding).max(DVec2::ZERO)
    }
}

/// Where a panel lies, and for whom.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The part of the screen that the panel is laid out in.
    pub screen: UiRect,
    /// The room that the panel leaves at the edges of that.
    pub margin: f64,
    /// What the panel lies against.
    pub anchor: UiAnchor,
    /// How far the panel is moved from there.
    pub offset: DVec2,
    /// The only player who sees and works the panel, unless all do.
    pub owner: Option<PlayerId>,
    /// Whether rows and text run from right to left.
    pub is_right_to_left: bool,
    /// The least side of a control, which is more than 0 where a finger has to hit it.
    pub finger: f64,
    /// Whether nothing behind the panel can be worked.
    pub is_modal: bool,
    /// Whether what is behind the panel is left undimmed, even if that is modal.
    pub is_clear: bool,
    /// Whether keys and gamepads move a focus through the panel.
    pub takes_keys: bool,
    /// Whether the panel answers to going back.
    pub has_back: bool,
    /// Panels of a higher layer are in front, and then those that are declared later.
    pub layer: u8,
}

/// One panel's widgets.
pub struct Tree {
    /// Where the panel lies, and for whom.
    pub placement: Placement,
    pub(crate) nodes: Vec<Node>,
    /// The widgets that are being filled, from the root in, each with how many of each kind it holds.
    open: Vec<(usize, [u32; Kind::COUNT + 1])>,
}

/// A length as layout can use it.
fn sane(length: f64) -> f64 {
    if length > 0.0 { length.min(LONGEST).floor() } else { 0.0 }
}

/// The id of a widget in another.
pub(crate) fn id_within(outer: WidgetId, parts: [u64; 2]) -> WidgetId {
    xxh3_64_with_seed(parts.map(u64::to_le_bytes).as_flattened(), outer)
}

impl Tree {
    /// A tree whose root is open.
    pub fn new(id: WidgetId, root: Node, placement: Placement, look: Look<'_>) -> Self {
        let mut this = Self { placement, nodes: Vec::new(), open: Vec::new() };
        this.insert(Node { id, ..root }, look);
        this.enter();
        this
    }

    /// The id of the next widget of a kind. It counts only its like, so a label that comes and goes moves no focus.
    pub fn next_id(&self, kind: Option<Kind>) -> WidgetId {
        let (outer, counts) = &self.open[self.open.len() - 1];
        let kind = kind.map_or(Kind::COUNT, |it| it as usize);
        id_within(self.nodes[*outer].id, [kind as u64, counts[kind].into()])
    }

    /// Counts some widgets of a kind as declared, so that the rows of a list keep their ids as it scrolls.
    pub fn skip(&mut self, kind: Option<Kind>, count: u32) {
        let counted = self.open.last_mut().map(|(_, counts)| &mut counts[kind.map_or(Kind::COUNT, |it| it as usize)]);
        counted.into_iter().for_each(|it| *it = it.wrapping_add(count));
    }

    /// Adds a widget to the innermost that is open.
    pub fn add(&mut self, node: Node, look: Look<'_>) {
        let (id, parent) = (self.next_id(node.kind), self.open[self.open.len() - 1].0);
        self.skip(node.kind, 1);
        self.insert(Node { id, parent, ..node }, look);
    }

    /// Opens the widget that was added last, for others to be added to.
    pub fn enter(&mut self) {
        self.open.push((self.nodes.len() - 1, [0; _]));
    }

    /// How many widgets are open, with the root.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Closes all but the outermost `depth` widgets. The root stays open.
    pub fn close_to(&mut self, depth: usize) {
        self.open.truncate(depth.max(1));
    }

    /// The id of the last widget so far that responds to players.
    pub fn last_control(&self) -> Option<WidgetId> {
        self.nodes.iter().rfind(|it| it.role.is_some()).map(|it| it.id)
    }

    /// Whether the innermost widget that is open cannot be worked.
    pub fn is_disabled(&self) -> bool {
        self.open.last().is_some_and(|it| self.nodes[it.0].options.is_disabled)
    }

    /// The height of a control that has one line of text, and the gap between two in a list.
    pub fn row_pitch(&self, look: Look<'_>) -> [f64; 2] {
        let mut row = Node::new(Kind::Button, Content::Row);
        self.resolve(&mut row, look);
        [row.least.y.max(row.lettering.line_height() + 2.0 * row.padding.y), look.of(Kind::Scroll).gap.unwrap_or(0.0)]
    }

    fn insert(&mut self, mut node: Node, look: Look<'_>) {
        self.resolve(&mut node, look);
        self.nodes.push(Node { end: self.nodes.len() + 1, ..node });
    }

    /// Fills in what a widget takes from the theme and from the widget that it is in.
    fn resolve(&self, node: &mut Node, look: Look<'_>) {
        let (styles, outer) = (look.styles(node), self.open.last().map(|it| &self.nodes[it.0]));
        node.lettering = look.lettering(node, outer.map(|it| it.lettering));
        let Node { options, padding, gap, least, .. } = node;
        options.is_disabled |= outer.is_some_and(|it| it.options.is_disabled);
        (options.width, options.height) = (options.width.map(sane), options.height.map(sane));
        options.grow = if options.grow > 0.0 { options.grow.min(LONGEST) } else { 0.0 };
        options.align = options.align.or_else(|| styles.clone().find_map(|it| it.align));
        *padding = options
            .padding
            .or_else(|| styles.clone().find_map(|it| it.padding.map(DVec2::from)))
            .unwrap_or_default()
            .map(sane);
        *gap = options.gap.or_else(|| styles.clone().find_map(|it| it.gap)).map_or(0.0, sane);
        *least = DVec2::new(
            styles.clone().find_map(|it| it.width).unwrap_or(0.0),
            styles.clone().find_map(|it| it.height).unwrap_or(0.0),
        );
        least.x = least.x.max(sane(options.least_width));
        if node.kind.is_some_and(Kind::is_control) {
            let finger = self.placement.finger;
            *least = least.max(DVec2::splat(finger));
            (options.width, options.height) =
                (options.width.map(|it| it.max(finger)), options.height.map(|it| it.max(finger)));
        }
    }

    pub(crate) fn children(nodes: &[Node], at: usize) -> Children<'_> {
        Children { nodes: &nodes[..nodes[at].end], next: at + 1 }
    }
}

/// The positions of the widgets that are directly in one.
#[derive(Clone)]
pub(crate) struct Children<'a> {
    nodes: &'a [Node],
    next: usize,
}

impl Iterator for Children<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let end = self.nodes.get(self.next)?.end;
        Some(std::mem::replace(&mut self.next, end))
    }
}
