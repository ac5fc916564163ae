//! Declaring widgets: their options, the widgets that hold others, and those that only show something.

use std::ops::Range;

use glam::DVec2;
use runewheel_draw::Align;
use runewheel_lang::composed;
use runewheel_ui::{Content, Kind, Node, Options, Placement, Response, UiAnchor, UiStyleId};
use runewheel_vm::{Color, Fault};
use runewheel_world::ui::{UiRect, WidgetId};

use crate::bind::{AsName, Context, Image, UiStyle};
use crate::features::players::{Player, pane};
use crate::sim::GameHost;

/// The most widgets of the game or of one mod in a tick, with their parts.
const MOST_WIDGETS: usize = 20_000;
/// The most widgets that can lie one inside another.
const DEEPEST: usize = 64;
/// The most bytes of a widget's text that are shown.
const LONGEST_TEXT: usize = 1 << 16;
/// The most pixels that a list is long.
const LONGEST_LIST: f64 = 1e9;
const FUEL_PER_WIDGET: usize = 400;
/// The share of the screen's shorter side that a finger needs.
const FINGER: f64 = 0.125;

/// How many panels and widgets were open before one was opened.
pub(super) type Depth = [usize; 2];
/// The depth before a list was opened, the rows of it that are to be declared, and their height.
type OpenList = (Depth, Range<usize>, f64);

/// A widget that is about to be declared, from [`Context::ui`]. Its options come first, and its kind last:
/// `if cx.ui().width(80.0).button("Play") { … }`.
///
/// Widgets are declared anew in each tick, inside a [`panel`](Self::panel).
#[must_use = "nothing is shown until the widget is given its kind"]
pub struct Widget<'a, 'b> {
    pub(super) cx: &'a mut Context<'b>,
    pub(super) options: Options,
    pub(super) placement: Placement,
}

impl<'b> Context<'b> {
    /// Starts to declare a widget.
    pub fn ui(&mut self) -> Widget<'_, 'b> {
        Widget {
            cx: self,
            options: Options::default(),
            placement: Placement { takes_keys: true, ..Placement::default() },
        }
    }

    /// Closes all that has been opened since there was some depth.
    pub(super) fn close_widgets(&mut self, depth: Depth) {
        self.view.cx.host.ui.close_to(depth);
    }

    /// Fills the widget that has just been opened, and closes it.
    pub(super) fn fill_widget(&mut self, opened: Option<Depth>, body: impl FnOnce(&mut Self)) {
        if let Some(depth) = opened {
            body(self);
            self.close_widgets(depth);
        }
    }

    /// What players have done to a widget. The last of them is then [`ui_player`](crate::bind::View::ui_player).
    pub(super) fn responses(&mut self, id: WidgetId) -> Vec<Response> {
        self.charge_fuel(self.cx.host.ui.responses.len());
        let ui = &mut self.view.cx.host.ui;
        ui.last_player = ui.responses_to(id).last().map(|it| it.0);
        ui.responses_to(id).map(|(_, it)| it.clone()).collect()
    }

    /// Whether a player wants to go back from a panel that has just been closed.
    pub(super) fn goes_back(&mut self, id: WidgetId) -> bool {
        self.charge_fuel(self.cx.host.ui.responses.len());
        self.cx.host.ui.responses_to(id).next().is_some() && self.responses(id).contains(&Response::Back)
    }

    /// Pays for one more widget, if there may be one.
    #[track_caller]
    fn admit(&mut self, node: &Node) -> Option<()> {
        let host = &mut *self.view.cx.host;
        let account = host.account(host.fiber_owner);
        let count = host.ui.widgets.entry(host.budget_of(account)).or_default();
        *count += 1;
        let (count, frame) = (*count, &host.ui);
        let refusal = match frame.depth() {
            _ if !frame.is_open => "widgets can only be declared by an actor's handlers, in a tick".into(),
            _ if count > MOST_WIDGETS => {
                format!("there cannot be more than {MOST_WIDGETS} widgets; `ui_list` only declares the rows in sight")
            }
            depth if depth.iter().any(|&it| it >= DEEPEST) => {
                format!("no more than {DEEPEST} widgets can lie one inside another")
            }
            _ => {
                let texts = match &node.content {
                    Content::Text(text) => [text, ""],
                    Content::TextField(text, hint) => [text, &**hint],
                    _ => ["", ""],
                };
                let styles = self.cartridge().theme.styles.values();
                let font = styles.filter_map(|it| self.cartridge().atlas().named_font(it.font.as_ref()?, 1)).next();
                let fuel = texts.into_iter().chain([&*node.options.tooltip]).map(|it| 2 * self.text_fuel(it, font));
                return self.affords(FUEL_PER_WIDGET + fuel.sum::<usize>()).then_some(());
            }
        };
        self.or_fault(Err(Fault::new(refusal)))
    }

    /// Adds a widget to the one that is open. Gives its id, and whether it can be worked.
    #[track_caller]
    pub(super) fn add_widget(&mut self, node: Node) -> Option<(WidgetId, bool)> {
        self.admit(&node)?;
        let GameHost { ui, cartridge, .. } = &mut *self.view.cx.host;
        let added = ui.tree_mut().map(|tree| {
            let added = (tree.next_id(node.kind), !tree.is_disabled() && !node.options.is_disabled);
            tree.add(node, cartridge.look());
            added
        });
        self.or_fault(added.ok_or_else(|| Fault::new("a widget has to be inside a `ui_panel`")))
    }

    /// Adds a widget, and opens it for others.
    #[track_caller]
    pub(super) fn open_widget(&mut self, node: Node) -> Option<(Depth, WidgetId, bool)> {
        let depth = self.cx.host.ui.depth();
        let (id, is_enabled) = self.add_widget(node)?;
        self.view.cx.host.ui.tree_mut()?.enter();
        Some((depth, id, is_enabled))
    }

    /// Opens the next row of a list, which has some height.
    pub(super) fn open_list_row(&mut self, height: f64) -> Option<Depth> {
        let mut row = Node::new(Kind::Column, Content::Column);
        row.options.height = Some(height);
        Some(self.open_widget(row)?.0)
    }
}

/// A text as a widget shows it.
pub(super) fn shown(text: &str) -> String {
    composed(&text[..text.floor_char_boundary(LONGEST_TEXT)]).into_owned()
}

/// The options. What is not given comes from the theme, or from what the widget holds.
impl Widget<'_, '_> {
    /// Sets the width, in pixels.
    pub fn width(mut self, pixels: f64) -> Self {
        self.options.width = Some(pixels);
        self
    }

    /// Sets the height, in pixels.
    pub fn height(mut self, pixels: f64) -> Self {
        self.options.height = Some(pixels);
        self
    }

    /// Gives the widget a share of the room that its row or column has to spare.
    pub fn grow(mut self, share: f64) -> Self {
        self.options.grow = share;
        self
    }

    /// Sets the room between the widgets inside, in pixels.
    pub fn gap(mut self, pixels: f64) -> Self {
        self.options.gap = Some(pixels);
        self
    }

    /// Gives the widget a style of the theme's, which comes before that of its kind.
    #[track_caller]
    pub fn style(mut self, style: impl AsName<UiStyle>) -> Self {
        self.options.style = self.cx.id(style);
        self
    }

    pub(super) fn styled(mut self, style: UiStyleId) -> Self {
        self.options.style = Some(style);
        self
    }

    /// Sets the colour of text or of a bar, or an image's tint.
    pub fn color(mut self, color: Color) -> Self {
        self.options.color = Some(color);
        self
    }

    /// Sets where the content lies, if it is narrower than the widget. `Left` is where reading starts.
    pub fn align(mut self, align: Align) -> Self {
        self.options.align = Some(align);
        self
    }

    /// Sets what is shown when a player lingers on the widget.
    pub fn tooltip(mut self, text: &str) -> Self {
        self.options.tooltip = shown(text);
        self
    }

    /// Sets whether the widget and all in it can be worked.
    pub fn enabled(mut self, is_enabled: bool) -> Self {
        self.options.is_disabled = !is_enabled;
        self
    }

    /// Lays a panel against a part of the screen, and then moves it by some pixels.
    pub fn anchor(mut self, anchor: UiAnchor, offset: DVec2) -> Self {
        (self.placement.anchor, self.placement.offset) = (anchor, offset);
        self
    }

    /// Sets whether a panel dims all that is behind it, and keeps that from being worked.
    pub fn modal(mut self, is_modal: bool) -> Self {
        self.placement.is_modal = is_modal;
        self
    }

    /// Sets whether keys and gamepads work a panel, as they do by default. Otherwise they reach the game.
    pub fn focus(mut self, takes_keys: bool) -> Self {
        self.placement.takes_keys = takes_keys;
        self
    }

    /// Makes a panel one player's, who alone sees and works it, in their language and their pane.
    pub fn player(mut self, player: Player) -> Self {
        self.placement.owner = Some(player.0);
        self
    }

    /// Sets whether a panel takes Escape and a gamepad's east button, for going back.
    pub fn back(mut self, has_back: bool) -> Self {
        self.placement.has_back = has_back;
        self
    }
}

/// The widgets that hold others, and those that only show something.
impl<'a, 'b> Widget<'a, 'b> {
    pub(super) fn node(self, kind: impl Into<Option<Kind>>, content: Content) -> (&'a mut Context<'b>, Node) {
        let mut node = Node::new(kind, content);
        node.options = self.options;
        (self.cx, node)
    }

    #[track_caller]
    fn leaf(self, kind: impl Into<Option<Kind>>, content: Content) {
        let (cx, node) = self.node(kind, content);
        cx.add_widget(node);
    }

    #[track_caller]
    pub(super) fn open(self, kind: Kind, content: Content) -> (&'a mut Context<'b>, Option<Depth>) {
        let (cx, node) = self.node(kind, content);
        let opened = cx.open_widget(node).map(|it| it.0);
        (cx, opened)
    }

    #[track_caller]
    fn hold(self, kind: Kind, content: Content, body: impl FnOnce(&mut Context<'b>)) {
        let (cx, opened) = self.open(kind, content);
        cx.fill_widget(opened, body);
    }

    #[track_caller]
    pub(super) fn open_panel(self, name: &str) -> (&'a mut Context<'b>, Option<(Depth, WidgetId)>) {
        let mut placement = self.placement;
        let (cx, root) = self.node(Kind::Panel, Content::Scroll { follows: false, skipped: [0.0; 2] });
        cx.charge_fuel(2 * FUEL_PER_WIDGET + name.len() + 4 * cx.world().ui.panels.len());
        if cx.admit(&root).is_none() {
            return (cx, None);
        }
        // A panel that is declared inside a player's is theirs too.
        placement.owner = placement.owner.or(cx.cx.host.ui.tree().and_then(|it| it.placement.owner));
        let screen =
            placement.owner.map_or(runewheel_draw::Area::new(DVec2::ZERO, cx.screen_size()), |it| pane(cx.cx.host, it));
        let mut users = cx.world().players.people().filter(|&it| placement.owner.is_none_or(|owner| owner == it));
        let is_touched = users.any(|it| Player(it).settings(cx).is_touch);
        drop(users);
        placement.finger = if is_touched { (cx.screen_size().min_element() * FINGER).floor() } else { 0.0 };
        placement.is_right_to_left = cx
            .cartridge()
            .assets
            .texts
            .is_right_to_left(Player(placement.owner.unwrap_or(Player::FIRST.0)).language(cx));
        (placement.screen, placement.margin) =
            (UiRect::new(screen.min, screen.size()), 4.0 * cx.cartridge().theme.unit);
        let GameHost { ui, cartridge, .. } = &mut *cx.view.cx.host;
        let opened = (ui.depth(), ui.open_panel(name, root, placement, cartridge.look()));
        (cx, Some(opened))
    }

    /// Shows a panel, whose widgets `body` declares one under another. Its name tells it from other panels, so that its
    /// focus and scrolling last from tick to tick. Gives whether a player wants to go [`back`](Self::back).
    #[track_caller]
    pub fn panel(self, name: &str, body: impl FnOnce(&mut Context<'b>)) -> bool {
        let (cx, opened) = self.open_panel(name);
        cx.fill_widget(opened.map(|it| it.0), body);
        opened.is_some_and(|(_, id)| cx.goes_back(id))
    }

    /// Shows widgets side by side.
    #[track_caller]
    pub fn row(self, body: impl FnOnce(&mut Context<'b>)) {
        self.hold(Kind::Row, Content::Row, body);
    }

    /// Shows widgets one under another.
    #[track_caller]
    pub fn column(self, body: impl FnOnce(&mut Context<'b>)) {
        self.hold(Kind::Column, Content::Column, body);
    }

    /// Shows widgets in rows of so many cells.
    #[track_caller]
    pub fn grid(self, columns: usize, body: impl FnOnce(&mut Context<'b>)) {
        self.hold(Kind::Grid, Content::Grid(columns.clamp(1, MOST_WIDGETS)), body);
    }

    /// Shows a column that scrolls. One that `follows` stays at its end as it grows, as a log does.
    #[track_caller]
    pub fn scroll(self, follows: bool, body: impl FnOnce(&mut Context<'b>)) {
        self.hold(Kind::Scroll, Content::Scroll { follows, skipped: [0.0; 2] }, body);
    }

    #[track_caller]
    pub(super) fn open_list(
        mut self,
        count: usize,
        row_height: Option<f64>,
        follows: bool,
    ) -> (&'a mut Context<'b>, Option<OpenList>) {
        let GameHost { ui, cartridge, world, .. } = &*self.cx.cx.host;
        let Some(tree) = ui.tree() else { return (self.open(Kind::Scroll, Content::Column).0, None) };
        let [usual, gap] = tree.row_pitch(cartridge.look());
        let height = row_height
            .unwrap_or(usual)
            .max(tree.placement.finger * f64::from(row_height.is_none()))
            .max(1.0)
            .floor()
            .min(LONGEST_LIST);
        let gap = *self.options.gap.insert(self.options.gap.unwrap_or(gap).max(0.0).floor().min(LONGEST_LIST));
        let (pitch, view) = (height + gap, tree.placement.screen.size().y.min(self.options.height.unwrap_or(f64::MAX)));
        let count = count.min((LONGEST_LIST / pitch) as usize);
        let (scroll, end) = (
            world.ui.scrolls.get(&tree.next_id(Some(Kind::Scroll))).copied().unwrap_or_default(),
            count as f64 * pitch - view,
        );
        let offset = if follows && scroll.offset >= scroll.end { end } else { end.min(scroll.offset.into()) };
        // A row beyond each edge is there for the focus to move to.
        let rows = ((offset / pitch - 1.0) as usize).min(count)
            ..(((offset.max(0.0) + view) / pitch + 3.0) as usize).min(count);
        let skipped = [rows.start, count - rows.end].map(|it| it as f64 * pitch);
        let (cx, opened) = self.open(Kind::Scroll, Content::Scroll { follows, skipped });
        cx.view.cx.host.ui.tree_mut().into_iter().for_each(|it| it.skip(Some(Kind::Column), rows.start as u32));
        (cx, opened.map(|depth| (depth, rows, height)))
    }

    /// Shows a scrolling list of `count` rows of one height, which is a button's unless it is given. `row` is only called
    /// for those in sight, with the position of each.
    #[track_caller]
    pub fn list(
        self,
        count: usize,
        row_height: Option<f64>,
        follows: bool,
        mut row: impl FnMut(&mut Context<'b>, usize),
    ) {
        let (cx, Some((depth, rows, height))) = self.open_list(count, row_height, follows) else { return };
        for at in rows {
            let opened = cx.open_list_row(height);
            cx.fill_widget(opened, |cx| row(cx, at));
        }
        cx.close_widgets(depth);
    }

    /// Shows a text, which may be rich. It is wrapped where it has too little room.
    #[track_caller]
    pub fn label(self, text: &str) {
        self.leaf(Kind::Label, Content::Text(shown(text)));
    }

    /// Shows a frame of an image. One that is given a width or a height keeps its proportions.
    #[track_caller]
    pub fn image(self, image: impl AsName<Image>, frame: i64) {
        let assets = &self.cx.cartridge().assets;
        let Some(id) = self.cx.id(image).filter(|it| it.index() < assets.images.items.len()) else { return };
        let Some(picture) = assets.images.items[id.index()].frame(frame) else { return };
        let size = assets.art.atlas.size_of(picture).map(f64::from).into();
        let content = Content::Image(assets.images.names[id.index()].clone(), frame as i32, size);
        self.leaf(None, content);
    }

    /// Shows the screen as it was when a save slot was written.
    pub(super) fn thumbnail(self, slot: &str) {
        self.leaf(None, Content::Thumbnail(slot.into()));
    }

    /// Shows a bar that is filled to a share from 0.0 to 1.0.
    #[track_caller]
    pub fn bar(self, share: f64) {
        self.leaf(Kind::Bar, Content::Bar(crate::features::clamped(share, 0.0, 1.0), false));
    }

    /// Leaves room: as much as its width or height says, or with [`grow`](Self::grow) what there is to spare.
    #[track_caller]
    pub fn space(self) {
        self.leaf(None, Content::Row);
    }
}
