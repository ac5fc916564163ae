//! One tick of the interface: the responses to its input, and the panels that are declared in it.

use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_vm::CompactSort;
use runewheel_world::ui::{Panel, Scroll, Target, Ui, UiInput, UiUser, WidgetId, within_reach};
use runewheel_world::{PlayerId, Players, Queued};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::paint::field_origin;
use crate::tree::id_within;
use crate::{Content, Edit, FocusWish, Look, Node, Placement, Tree, focus, overlays};

/// The most events of one player's that a tick takes.
const MOST_EVENTS: usize = 32;

/// What a player has done to a widget.
#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    /// It has been pressed, or its text has been entered.
    Activate,
    /// Its value is to step down by one, or up.
    Step(i8),
    /// Its value is to be at this share of its range.
    Slide(f64),
    /// This cargo has been dropped on it.
    Drop(String, i64),
    /// Its text is to change.
    Edit(Edit),
    /// Its caret is to be as near as it can to this x.
    Point(f64),
    /// It is a panel, and the player wants to go back from it.
    Back,
}

/// The interface while a tick runs. It is empty between ticks, and so no part of the state.
#[derive(Default)]
pub struct UiFrame {
    /// Whether widgets can be declared, which is from the start of a tick to [`finish`](Self::finish).
    pub is_open: bool,
    /// How many widgets the game and each mod have declared.
    pub widgets: BTreeMap<usize, usize>,
    /// The player who has just worked a widget.
    pub last_player: Option<PlayerId>,
    /// The input that each player has left for the next tick.
    pub backlog: Vec<(PlayerId, Vec<Queued>)>,
    /// The players who are waited for to press any key.
    pub capturing: Vec<PlayerId>,
    /// What players have done, in order, each with its widget.
    pub responses: Vec<(WidgetId, PlayerId, Response)>,
    /// Where the game wants the focus.
    pub wishes: Vec<FocusWish>,
    trees: Vec<Tree>,
    /// The trees that are being filled. A panel that is declared inside another is one of its own, and has the
    /// [`last_player`](Self::last_player) from before it.
    open: Vec<(usize, Option<PlayerId>)>,
    /// How many panels of each name have been declared.
    namesakes: BTreeMap<u64, u64>,
}

/// One player's turn at the interface of the last tick.
pub(crate) struct Turn<'a> {
    pub(crate) panels: &'a [Panel],
    pub(crate) scrolls: &'a mut BTreeMap<WidgetId, Scroll>,
    pub(crate) user: &'a mut UiUser,
    pub(crate) player: PlayerId,
    pub(crate) is_touch: bool,
    /// The theme's unit of length.
    pub(crate) unit: f64,
    pub(crate) responses: &'a mut Vec<(WidgetId, PlayerId, Response)>,
}

impl<'a> Turn<'a> {
    /// The panels that the player can work, from the front.
    pub(crate) fn reach(&self) -> impl Iterator<Item = &'a Panel> + Clone + use<'a> {
        within_reach(self.panels, self.player)
    }

    /// A widget that the player can work, with its panel.
    pub(crate) fn find(&self, id: WidgetId) -> Option<(&'a Panel, &'a Target)> {
        self.reach().find_map(|panel| Some((panel, panel.targets.iter().find(|it| it.id == id)?)))
    }

    pub(crate) fn respond(&mut self, id: WidgetId, response: Response) {
        self.responses.push((id, self.player, response));
    }

    /// Scrolls a widget by some pixels, and tells whether it has moved.
    pub(crate) fn scroll_by(&mut self, id: WidgetId, pixels: f64) -> bool {
        self.scrolls.get_mut(&id).is_some_and(|it| {
            let offset = ((f64::from(it.offset) + pixels) as u32).min(it.end);
            std::mem::replace(&mut it.offset, offset) != offset
        })
    }
}

impl UiFrame {
    /// Tries each person's input against the last tick's panels. Text that a field has taken leaves their queue.
    ///
    /// What follows a press waits for the next tick, and so do the other players if the widget is for all. So a closure
    /// runs once for each press, and knows whose that is. Who goes first changes with the `tick`.
    pub fn begin(&mut self, ui: &mut Ui, players: &mut Players, unit: f64, tick: u64) {
        let Ui { panels, users, scrolls } = ui;
        let (mut users, mut is_taken) = (Vec::from_iter(users), false);
        let first = tick.checked_rem(users.len() as u64).unwrap_or(0);
        users.rotate_left(first as usize);
        for (&number, user) in users {
            let Some(player) = PlayerId::numbered(number.into(), PlayerId::MOST) else { continue };
            let input = &mut players[player].input;
            let (is_touch, responses) = (input.settings.is_touch, &mut self.responses);
            let mut turn = Turn { panels, scrolls, user, player, is_touch, unit, responses };
            let (focus, mut has_pressed, mut has_acted) = (turn.user.focus(), false, is_taken);
            let mut queue = std::mem::take(&mut input.queue).into_iter();
            for _ in 0..MOST_EVENTS {
                let Some(event) = (!has_acted).then(|| queue.next()).flatten() else { break };
                let known = turn.responses.len();
                has_pressed |= matches!(event, Queued::Ui(UiInput::Press(_) | UiInput::Release(_)));
                match event {
                    Queued::Text(ref text) if turn.edit(Edit::Insert(text.clone())) => {}
                    Queued::Ui(UiInput::Key(key)) => turn.key(key),
                    Queued::Ui(UiInput::Press(at)) => turn.press(at),
                    Queued::Ui(UiInput::Release(at)) => turn.release(at),
                    Queued::Ui(UiInput::Wheel(is_down)) => turn.wheel(input.mouse, is_down),
                    other => input.queue.push(other),
                }
                if let Some(&(id, _, Response::Activate | Response::Drop(..) | Response::Back)) =
                    turn.responses[known..].last()
                {
                    let has_it = |panel: &&Panel| panel.id == id || panel.targets.iter().any(|it| it.id == id);
                    (has_acted, is_taken) = (true, panels.iter().find(has_it).is_some_and(|it| it.owner.is_none()));
                }
            }
            self.backlog.extend(Some((player, Vec::from_iter(queue))).filter(|it| !it.1.is_empty()));
            if turn.user.focus() != focus && !has_pressed {
                turn.reveal_focus();
            }
            turn.follow_pointer(input.mouse, has_pressed);
        }
    }

    /// Opens a panel, which is known by its name and its owner from tick to tick. Gives its id.
    pub fn open_panel(&mut self, name: &str, root: Node, placement: Placement, look: Look<'_>) -> WidgetId {
        let named = xxh3_64_with_seed(name.as_bytes(), placement.owner.map_or(0, |it| it.number().into()));
        let namesakes = self.namesakes.entry(named).or_default();
        *namesakes += 1;
        let id = id_within(named, [*namesakes, 0]);
        self.open.push((self.trees.len(), self.last_player.take()));
        self.trees.push(Tree::new(id, root, placement, look));
        id
    }

    /// The panel that widgets are being added to, if any is open.
    pub fn tree(&self) -> Option<&Tree> {
        self.trees.get(self.open.last()?.0)
    }

    /// The panel that widgets are being added to, for one more.
    pub fn tree_mut(&mut self) -> Option<&mut Tree> {
        self.trees.get_mut(self.open.last()?.0)
    }

    /// How many panels are open, and how many widgets in the innermost.
    pub fn depth(&self) -> [usize; 2] {
        [self.open.len(), self.tree().map_or(0, Tree::depth)]
    }

    /// Closes all that has been opened since there was some [`depth`](Self::depth).
    pub fn close_to(&mut self, [panels, widgets]: [usize; 2]) {
        self.last_player = self.open.get(panels).map_or(self.last_player, |it| it.1);
        self.open.truncate(panels);
        self.tree_mut().into_iter().for_each(|it| it.close_to(widgets));
    }

    /// Closes what a handler has left open, by a fault or a wait.
    #[inline]
    pub fn end_handler(&mut self) {
        self.open.clear();
        self.last_player = None;
    }

    /// What players have done to a widget, in order.
    pub fn responses_to(&self, id: WidgetId) -> impl Iterator<Item = (PlayerId, &Response)> {
        self.responses.iter().filter(move |it| it.0 == id).map(|it| (it.1, &it.2))
    }

    /// Lays out what has been declared, in place of the last tick's panels. A tooltip shows after `tooltip_ticks`.
    pub fn finish(&mut self, ui: &mut Ui, players: &Players, look: Look<'_>, tooltip_ticks: u32) {
        let Self { mut trees, capturing, responses, wishes, backlog, .. } = std::mem::take(self);
        self.backlog = backlog;
        if trees.is_empty() && capturing.is_empty() && ui.panels.is_empty() && ui.users.is_empty() {
            return;
        }
        trees.compact_sort_by_key(|it| it.placement.layer);
        let mut scrolls = BTreeMap::new();
        trees.iter_mut().for_each(|it| it.lay_out(look, &ui.scrolls, &mut scrolls));
        let mut panels = Vec::from_iter(trees.iter().map(|it| it.to_panel(look, &scrolls)));

        let (mut users, mut next_scrolls) = (BTreeMap::new(), scrolls.clone());
        for player in players.people() {
            let mut user = ui.users.remove(&player.number()).unwrap_or_default();
            user.is_capturing = capturing.contains(&player);
            if user.is_capturing
                || user.screen.is_some()
                || within_reach(&panels, player).any(|it| !it.targets.is_empty() || it.has_back)
            {
                let (is_touch, unit) = (players[player].input.settings.is_touch, look.theme.unit);
                let mut turn = Turn {
                    panels: &panels,
                    scrolls: &mut next_scrolls,
                    user: &mut user,
                    player,
                    is_touch,
                    unit,
                    responses: &mut Vec::new(),
                };
                focus::settle(&mut turn, &ui.panels, &wishes, tooltip_ticks);
                let points = responses.iter().filter(|it| it.1 == player);
                points.for_each(|(id, _, response)| _ = place_caret(&mut user, (*id, response), &trees, look));
                users.insert(player.number(), user);
            }
        }
        panels.iter_mut().zip(&trees).for_each(|(panel, tree)| panel.paints = tree.paints(look, &users, &scrolls));
        panels.extend(
            users.iter().filter_map(|(&number, user)| overlays::overlay(&trees, (number, user), tooltip_ticks, look)),
        );
        *ui = Ui { panels: Rc::new(panels), users, scrolls: next_scrolls };
    }
}

/// Puts a player's caret where they have pointed in a text field.
fn place_caret(user: &mut UiUser, (id, response): (WidgetId, &Response), trees: &[Tree], look: Look<'_>) -> Option<()> {
    let &Response::Point(x) = response else { return None };
    let (tree, at) = overlays::find(trees, id)?;
    let node @ Node { content: Content::TextField(text, _), .. } = &tree.nodes[at] else { return None };
    let [left, _] = field_origin(node, text, user.caret_in(id), tree.placement.is_right_to_left, look);
    let distance = |&(_, edge): &(usize, f64)| (left + edge * node.lettering.scale - x).abs();
    let (caret, _) =
        look.atlas.carets(text, node.lettering.font).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    user.caret = (caret < text.len()).then_some((id, caret as u32));
    Some(())
}
