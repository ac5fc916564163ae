//! A menu and a dialogue box. Each hangs on the screen from its actor's position, whatever the camera does.
//!
//! They are drawn as widgets, in the theme's style `menu`. Unlike widgets, they keep their values and are worked by actions.

use std::rc::Rc;

use glam::{DVec2, dvec2};
use runewheel_derive::Data;
use runewheel_draw::{Align, Font, LINE_HEIGHT, markup};
use runewheel_ui::{Content, Kind, Look, Node, Options, Placement, Tree};
use runewheel_vm::{Color, Fault};
use runewheel_world::ActionId;
use runewheel_world::ui::{Paint, UiRect};

use super::builder::shown;
use super::render::{ORDER, add_paints};
use crate::bind::{Action, Canvas, Component, Context, Registry, View};

const LINE: f64 = LINE_HEIGHT as f64;
/// The padding around the text. It is a whole line, so that a terminal shows it too.
const PADDING: DVec2 = dvec2(8.0, LINE);
/// The room for a menu's mark.
const INDENT: f64 = 12.0;
const BACKGROUND: Color = Color::hex(0x14182b);

/// Whether an action has been pressed: the one that is given, or else the game's of the usual name, if it has one.
fn is_pressed(view: &View<'_>, action: &Option<Action>, usual: &str) -> Option<bool> {
    let id = view.cartridge().manifest.input.get_index_of(action.as_deref().unwrap_or(usual))?;
    Some(view.world().players.action(ActionId(id as u32)).pressed)
}

/// Whether `confirm` and `click` have been pressed. Having neither action is a fault: the game could never go on.
fn answers(view: &View<'_>, confirm: &Option<Action>, click: &Option<Action>) -> [bool; 2] {
    let answers = [is_pressed(view, confirm, "confirm"), is_pressed(view, click, "click")];
    let problem = || Fault::new("nothing can answer this; add the action `confirm` or `click` under `[input]`");
    view.or_fault(answers.iter().flatten().next().ok_or_else(problem));
    answers.map(|it| it == Some(true))
}

/// The font of menus and dialogue, the times that it is enlarged, and the height of its lines.
fn lettering(view: &View<'_>) -> (Option<Font>, f64, f64) {
    let (font, scale) = view.cartridge().look().font_of(Kind::Menu);
    (font, scale, Font::line_height(font) * scale)
}

/// Pays for laying out some texts, or faults if the fuel does not reach.
fn pay_for<'a>(view: &mut View<'_>, texts: impl IntoIterator<Item = &'a String>) -> Option<()> {
    let font = lettering(view).0;
    let fuel =
        texts.into_iter().fold(0, |sum: usize, it| sum.saturating_add(view.text_fuel(it, font)).saturating_add(400));
    view.burn_fuel(fuel)
}

/// Draws a box of some size under the actor's position, with the widgets that `fill` adds one under another. Unless the
/// theme gives it an edge, it has a rule at its top and its bottom.
fn panel(
    canvas: &mut Canvas<'_>,
    size: DVec2,
    ([background, ink], order): ([Color; 2], i64),
    fill: impl FnOnce(&mut Tree, Look<'_>),
) {
    let (cartridge, fraction) = (Rc::clone(&canvas.cx.host.cartridge), canvas.tick_fraction());
    let screen = UiRect::new(canvas.pos(canvas.me()) - dvec2(size.x / 2.0, 0.0) + 0.5, size);
    let is_right_to_left = cartridge.assets.texts.is_right_to_left(canvas.language());
    let mut root = Node::new(Kind::Menu, Content::Column);
    root.options = Options {
        width: Some(size.x),
        height: Some(size.y),
        padding: Some(PADDING),
        background: Some(background),
        ..Options::default()
    };
    let mut tree = Tree::new(0, root, Placement { screen, is_right_to_left, ..Placement::default() }, cartridge.look());
    fill(&mut tree, cartridge.look());
    canvas.set_on_screen(true);
    let (host, mut paints) = (&mut *canvas.0.cx.host, tree.into_paints(cartridge.look()));
    let skin = &cartridge.theme.styles[Kind::Menu.style().index()].skin;
    if skin.border.is_none() && skin.image.is_none() {
        let rule = |y| UiRect::new(screen.min() + dvec2(0.0, y), size.with_y(1.0));
        paints.extend([0.0, size.y - 1.0].map(|y| (Paint::Fill(rule(y), ink.with_alpha(background.0[3] / 2).0), None)));
    }
    let Some(mut context) = host.draw_context.take() else { return };
    let style = context.style(true);
    add_paints(&mut context.frame, host, &paints, (order, style), fraction);
    host.draw_context = Some(context);
}

fn text(text: &str, color: Color, options: Options) -> Node {
    let mut node = Node::new(None, Content::Text(shown(text)));
    node.options = Options { color: Some(color), ..options };
    node
}

/// A list to choose from, by keys, gamepad or mouse. Its actor is sent [`Chosen`].
#[derive(Clone, Debug, Data, PartialEq)]
pub struct Menu {
    /// The items, from the top.
    pub items: Vec<String>,
    /// The position of the item that is marked.
    pub selected: i64,
    /// The menu's least width, in pixels. It grows to fit the items.
    pub width: f64,
    /// The colour of the text.
    pub color: Color,
    /// The colour of the item that is marked.
    pub highlight: Color,
    /// The colour of the box.
    pub background: Color,
    /// The draw order, as for a sprite. It is 1000 by default.
    pub order: i64,
    /// The action that moves the mark up. Without one, `up` does.
    pub up: Option<Action>,
    /// The action that moves the mark down. Without one, `down` does.
    pub down: Option<Action>,
    /// The action that chooses the marked item. Without one, `confirm` does.
    pub confirm: Option<Action>,
    /// The action that chooses what the mouse is over. Without one, `click` does.
    pub click: Option<Action>,
    /// Where the mouse was in the last tick. It only marks an item by moving.
    _mouse: Option<DVec2>,
    /// The height of each item's row, in pixels. It is 10 by default, and a finger needs about 30.
    pub row_height: f64,
}

/// Sent to the actor of a [`Menu`] when an item has been chosen.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Chosen {
    /// The item's position.
    pub index: i64,
}

impl Default for Menu {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            selected: 0,
            width: 120.0,
            color: Color::WHITE,
            highlight: Color::hex(0xffd23f),
            background: BACKGROUND,
            order: ORDER,
            up: None,
            down: None,
            confirm: None,
            click: None,
            _mouse: None,
            row_height: LINE,
        }
    }
}

impl Menu {
    /// The height of a row, which is never less than that of its text.
    fn row(&self, view: &View<'_>) -> f64 {
        self.row_height.max(lettering(view).2)
    }

    /// Each item as it is shown: "New game" is the text `menu-new-game`, if the game has one.
    fn labels(&self, view: &View<'_>) -> impl Iterator<Item = String> {
        self.items.iter().map(|item| {
            let key = format!("menu-{}", item.to_lowercase().replace(' ', "-"));
            if !view.languages().is_empty() && view.has_text(&key) { view.tr(&key, &[]) } else { item.clone() }
        })
    }

    fn size(&self, view: &View<'_>) -> DVec2 {
        let (font, scale, _) = lettering(view);
        let widths = self.labels(view).map(|item| (view.measure(&item, font).x + INDENT) * scale + 2.0 * PADDING.x);
        dvec2(widths.fold(self.width, f64::max), self.row(view) * self.items.len() as f64 + 2.0 * PADDING.y)
    }
}

impl Component for Menu {
    fn tick(&mut self, cx: &mut Context<'_>) {
        let count @ 1.. = self.items.len() as i64 else { return };
        let Some(()) = pay_for(&mut cx.view, &self.items) else { return };
        let within = cx.mouse() - cx.pos(cx.me()) - dvec2(0.0, PADDING.y);
        let over = Some((within.y / self.row(cx)).floor() as i64)
            .filter(|it| (0..count).contains(it) && within.x.abs() <= self.size(cx).x / 2.0);
        let has_moved = self._mouse.replace(cx.mouse()).is_some_and(|last| last != cx.mouse());
        let [is_confirmed, is_clicked] = answers(cx, &self.confirm, &self.click);
        let [down, up] =
            [(&self.down, "down"), (&self.up, "up")].map(|(it, usual)| is_pressed(cx, it, usual) == Some(true));
        let is_clicked = is_clicked && over.is_some();
        let step = i64::from(down) - i64::from(up);
        self.selected = over
            .filter(|_| has_moved || is_clicked)
            .unwrap_or((self.selected.clamp(0, count - 1) + step).rem_euclid(count));
        if is_clicked || is_confirmed {
            cx.send(cx.me(), Chosen { index: self.selected });
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        if self.items.is_empty() || pay_for(&mut canvas.0, &self.items).is_none() {
            return;
        }
        let (size, height, indent) = (self.size(canvas), Some(self.row(canvas)), INDENT * lettering(canvas).1);
        let labels = Vec::from_iter(self.labels(canvas));
        panel(canvas, size, ([self.background, self.color], self.order), |tree, look| {
            let mark = if tree.placement.is_right_to_left { "◀" } else { "▶" };
            for (index, item) in (0..).zip(&labels) {
                let (mark, color) = if index == self.selected { (mark, self.highlight) } else { ("", self.color) };
                let mut row = Node::new(None, Content::Row);
                row.options.height = height;
                tree.add(row, look);
                tree.enter();
                tree.add(text(mark, color, Options { width: Some(indent), ..Options::default() }), look);
                tree.add(text(item, color, Options::default()), look);
                tree.close_to(1);
            }
        });
    }
}

/// A box that types out a text, page by page. It shows while it has a text, and empties that when it has been read.
#[derive(Clone, Debug, Data, PartialEq)]
pub struct Dialogue {
    /// What is being said.
    pub text: String,
    /// The box's width, in pixels.
    pub width: f64,
    /// The number of lines on each page.
    pub lines: i64,
    /// The letters that are typed in each tick.
    pub speed: f64,
    /// The colour of the text.
    pub color: Color,
    /// The colour of the box.
    pub background: Color,
    /// The draw order, as for a sprite. It is 1000 by default.
    pub order: i64,
    /// The action that shows the rest of the page, and then turns it. Without one, `confirm` does.
    pub confirm: Option<Action>,
    /// A second action that shows the rest of the page, and then turns it. Without one, `click` does.
    pub click: Option<Action>,
    /// The page that shows, from 0.
    _page: i64,
    /// How many of the page's letters show.
    _typed: f64,
    /// The text that `_page` and `_typed` are about.
    _showing: String,
}

impl Default for Dialogue {
    fn default() -> Self {
        Self {
            text: String::new(),
            width: 288.0,
            lines: 3,
            speed: 1.0,
            color: Color::WHITE,
            background: BACKGROUND,
            order: ORDER,
            confirm: None,
            click: None,
            _page: 0,
            _typed: 0.0,
            _showing: String::new(),
        }
    }
}

impl Dialogue {
    /// The page that shows, unless the text has ended.
    fn page(&self, view: &View<'_>) -> Option<String> {
        let (font, scale, _) = lettering(view);
        let wrapped = view.break_lines(&self._showing, (self.width - 2.0 * PADDING.x) / scale, font);
        let [length, page] = [self.lines.max(1), self._page].map(|it| usize::try_from(it).unwrap_or(usize::MAX));
        markup::pages(&wrapped, length).into_iter().nth(page)
    }
}

impl Component for Dialogue {
    fn tick(&mut self, cx: &mut Context<'_>) {
        // The page is laid out before the player's answer and after it.
        let Some(()) = pay_for(&mut cx.view, [&self.text; 2]) else { return };
        // The press that led to a text must not skip it as well.
        let is_new = self.text != self._showing;
        if is_new {
            self._showing = self.text.clone();
            self._page = 0;
            self._typed = 0.0;
        }
        let letters = self.page(cx).map_or(0, |page| markup::letter_count(&page)) as f64;
        (self._page, self._typed) = match !is_new && answers(cx, &self.confirm, &self.click).contains(&true) {
            true if self._typed >= letters => (self._page.saturating_add(1), 0.0),
            true => (self._page, letters),
            false => (self._page, (self._typed + self.speed).min(letters)),
        };
        if self.page(cx).is_none() {
            (self.text, self._showing, self._page, self._typed) = Default::default();
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let Some(page) = pay_for(&mut canvas.0, [&self._showing]).and_then(|()| self.page(canvas)) else { return };
        let lines = lettering(canvas).2 * self.lines.max(1) as f64;
        panel(
            canvas,
            dvec2(self.width, lines + 2.0 * PADDING.y),
            ([self.background, self.color], self.order),
            |tree, look| {
                let mut column = Node::new(None, Content::Column);
                column.options.height = Some(lines);
                tree.add(column, look);
                tree.enter();
                tree.add(text(&markup::typewriter(&page, self._typed as usize), self.color, Options::default()), look);
                tree.close_to(1);
                if self._typed >= markup::letter_count(&page) as f64 {
                    tree.add(text("▼", self.color, Options { align: Some(Align::Right), ..Options::default() }), look);
                }
            },
        );
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Menu>();
    registry.built_in_event::<Chosen>("chosen");
    registry.component::<Dialogue>();
}
