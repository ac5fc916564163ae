//! The user interface as plain data: what the last tick has laid out, and what each player is doing with it.
//!
//! Scripts declare widgets anew in each tick, so this holds none of their values and no closure. Saves hold these types
//! as they are: an enum can gain a variant at its end, and any other change needs a new section.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;
use runewheel_vm::{Format, StateHasher, named_enum};
use serde::{Deserialize, Serialize};

use crate::PlayerId;

named_enum! {
    /// What a key or a gamepad's button means to the interface. Replays store one by its name.
    UiKey {
        /// Moves the focus up.
        #[default]
        Up = "up",
        /// Moves the focus down.
        Down = "down",
        /// Moves the focus left, or changes the value that has it.
        Left = "left",
        /// Moves the focus right, or changes the value that has it.
        Right = "right",
        /// Works the widget that has the focus.
        Accept = "accept",
        /// Accepts from a gamepad, for which a text field opens a keyboard on the screen.
        PadAccept = "pad_accept",
        /// Picks up what can be dragged, and otherwise accepts.
        Grab = "grab",
        /// Goes back.
        Back = "back",
        /// Moves the focus to the next widget, as they are declared.
        Next = "next",
        /// Moves the focus to the previous widget.
        Previous = "previous",
        /// Selects the next tab.
        NextTab = "next_tab",
        /// Selects the previous tab.
        PreviousTab = "previous_tab",
        /// Scrolls up by a page.
        PageUp = "page_up",
        /// Scrolls down by a page.
        PageDown = "page_down",
        /// Goes to the start of a list or a text.
        Home = "home",
        /// Goes to the end of a list or a text.
        End = "end",
        /// Deletes the letter before the caret.
        Backspace = "backspace",
        /// Deletes the letter after the caret.
        Delete = "delete",
    }
}

impl UiKey {
    /// The key that scripts know by a name.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&it| it == name).map(|at| runewheel_vm::Scalar::from_slot(at as u64))
    }
}

/// Input that the interface has taken, so that it presses no action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UiInput {
    /// A key went down, or repeats.
    Key(UiKey),
    /// The mouse's left button or a finger went down at this pixel of the screen.
    Press([i16; 2]),
    /// The button or the finger came up at this pixel.
    Release([i16; 2]),
    /// The wheel turned one notch, down if `true`.
    Wheel(bool),
    /// The key of this name went down, while the game waited for any.
    Captured(String),
}

/// What a widget is known by from tick to tick: a hash of its panel's name and its place in that.
pub type WidgetId = u64;

/// A box in whole pixels of the screen, as its top left and its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UiRect(pub [i32; 4]);

impl UiRect {
    /// The box that is nearest to a top left and a size.
    pub fn new(top_left: DVec2, size: DVec2) -> Self {
        Self([top_left.x, top_left.y, size.x.max(0.0), size.y.max(0.0)].map(|it| it.floor() as i32))
    }

    /// The top left corner.
    pub fn min(self) -> DVec2 {
        DVec2::new(self.0[0].into(), self.0[1].into())
    }

    /// The width and height.
    pub fn size(self) -> DVec2 {
        DVec2::new(self.0[2].into(), self.0[3].into())
    }

    /// The bottom right corner.
    pub fn max(self) -> DVec2 {
        self.min() + self.size()
    }

    /// The middle.
    pub fn center(self) -> DVec2 {
        self.min() + self.size() / 2.0
    }

    /// Whether a pixel is one of the box's.
    pub fn contains(self, point: DVec2) -> bool {
        (point.cmpge(self.min()) & point.cmplt(self.max())).all()
    }

    /// The part of the box that lies in another.
    pub fn within(self, other: Self) -> Self {
        let min = self.min().max(other.min());
        Self::new(min, self.max().min(other.max()) - min)
    }

    /// Whether the box has no pixel.
    pub fn is_empty(self) -> bool {
        self.0[2] <= 0 || self.0[3] <= 0
    }
}

/// The whole interface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ui {
    /// The panels of the last tick, from the back to the front.
    pub panels: Rc<Vec<Panel>>,
    /// What each player who is using the interface is doing, by their number.
    pub users: BTreeMap<u32, UiUser>,
    /// How each scrolling widget of the last tick stands.
    pub scrolls: BTreeMap<WidgetId, Scroll>,
}

/// A tree of widgets that has been laid out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The id of the tree's root.
    pub id: WidgetId,
    /// The number of the only player who sees and works the panel, unless all do.
    pub owner: Option<u32>,
    /// Whether nothing behind the panel can be worked.
    pub is_modal: bool,
    /// Whether keys and gamepads move a focus through the panel.
    pub takes_keys: bool,
    /// Whether the panel answers to [`UiKey::Back`].
    pub has_back: bool,
    /// The boxes in which a click does not reach the game.
    pub solid: Vec<UiRect>,
    /// The widgets that respond to players, as they were declared.
    pub targets: Vec<Target>,
    /// What is drawn, from the back to the front, each with the box that it is clipped to.
    pub paints: Vec<(Paint, Option<UiRect>)>,
}

/// A widget that responds to players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The widget's id.
    pub id: WidgetId,
    /// How the widget responds.
    pub role: Role,
    /// The widget's box.
    pub area: UiRect,
    /// The part of the box that is not scrolled out of sight.
    pub visible: UiRect,
    /// The nearest scrolling widget that this one is in.
    pub scroll: Option<WidgetId>,
    /// The widget's first text or else its tooltip, by which tests find it.
    pub name: String,
}

/// How a widget responds to players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// It only shows its tooltip. `true` if it takes the focus, as a disabled control does in what scrolls, so that the
    /// focus can pass any number of those.
    Inert(bool),
    /// It can be pressed.
    Button,
    /// It can be pressed, and is one of a row of tabs. `true` if it is the selected one.
    Tab(bool),
    /// It steps left and right, and follows a pointer along this track.
    Slider(UiRect),
    /// It steps left and right, by the halves of this box.
    Choice(UiRect),
    /// It takes text.
    TextField,
    /// It holds something that can be dragged, takes what is dropped, or both.
    Slot {
        /// What is dragged from the slot.
        cargo: Option<(String, i64)>,
        /// Whether anything can be dropped on the slot.
        takes_drops: bool,
        /// Whether pressing the slot does something other than pick up its cargo.
        has_action: bool,
    },
    /// It scrolls. `true` if it takes the focus for that, as nothing in it does.
    Scroll(bool),
}

/// A font by its name and size, or the built-in one, with the times that it is enlarged.
pub type UiFont = (Option<(String, u16)>, u16);

/// One thing that is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Paint {
    /// A box of a colour.
    Fill(UiRect, [u8; 4]),
    /// An image by its name and frame, stretched over a box and tinted.
    Image(UiRect, String, i32, [u8; 4]),
    /// An image by its name, whose left, top, right and bottom borders keep their size, over a box and tinted.
    NineSlice(UiRect, String, [u16; 4], [u8; 4]),
    /// The picture of the save slot of this name.
    Thumbnail(UiRect, String),
    /// Text whose top is at a point. That is its left, middle or right as the number is 0, 1 or 2.
    Text([i32; 2], u8, String, UiFont, [u8; 4]),
    /// The caret of the player who has this number. What they are composing is drawn there, in a font and a colour.
    Caret(UiRect, u32, UiFont, [u8; 4]),
}

/// How a scrolling widget stands, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scroll {
    /// How far the content is scrolled up.
    pub offset: u32,
    /// The greatest offset.
    pub end: u32,
}

/// What one player is doing with the interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UiUser {
    /// The panels that the focus has gone through, each with its widget that had it. The last has it now.
    pub trail: Vec<(WidgetId, WidgetId)>,
    /// The middle of the widget that last had the focus. If that goes, the nearest takes over.
    pub focus_point: [i32; 2],
    /// The widget under the pointer.
    pub hover: Option<WidgetId>,
    /// Where the pointer was in the last tick. It only moves the focus by moving.
    pub pointer: Option<[i16; 2]>,
    /// The widget whose tooltip is due, with the ticks for which it has been so.
    pub dwell: Option<(WidgetId, u32)>,
    /// What the pointer is doing while it is down.
    pub press: Option<Press>,
    /// The slot whose cargo the player is carrying.
    pub carried: Option<WidgetId>,
    /// The text field that takes the player's typing.
    pub editing: Option<WidgetId>,
    /// The text field in which the player has last moved the caret, with its offset. In any other it is at the end.
    pub caret: Option<(WidgetId, u32)>,
    /// Whether the game waits for any key of the player's.
    pub is_capturing: bool,
    /// The ready-made screen that is open.
    pub screen: Option<ReadyScreen>,
    /// Whether the keyboard for gamepads is on the screen. `true` if it has capitals.
    pub keyboard: Option<bool>,
}

/// What a pointer is doing while it is down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Press {
    /// It has come down on a widget at a pixel, and has stayed near that.
    On(WidgetId, [i16; 2]),
    /// It moves a slider.
    Slides(WidgetId),
    /// It drags the cargo of a slot.
    Drags,
    /// It drags the content of a scrolling widget, whose offset and the pointer's y add up to this.
    Pans(WidgetId, i64),
    /// It drags the bar of a scrolling widget.
    Scrolls(WidgetId),
}

/// A screen that the engine shows until the player closes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReadyScreen {
    /// The options.
    Options {
        /// The tab that is selected.
        tab: u32,
        /// The action that waits for a key, with the ticks for which it has.
        waiting: Option<(String, u32)>,
    },
    /// The save slots.
    Slots {
        /// How many slots there are.
        count: u32,
        /// Whether choosing a slot saves in it, and does not load it.
        saves: bool,
        /// The number of the slot that the player is asked whether to overwrite.
        asking: Option<u32>,
        /// What the save is noted with.
        note: String,
    },
}

/// Which of a player's keys the interface takes from the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    /// Whether it takes the keys that move the focus and work widgets.
    pub navigation: bool,
    /// Whether it takes the keys that go back.
    pub back: bool,
    /// Whether it takes the keys that type and edit.
    pub typing: bool,
    /// Whether it takes every key.
    pub capture: bool,
}

impl Target {
    /// Whether the widget can have a player's focus.
    pub fn is_focusable(&self) -> bool {
        !matches!(self.role, Role::Inert(false) | Role::Scroll(false))
    }
}

impl Panel {
    /// Whether a player sees and works the panel.
    pub fn is_for(&self, player: PlayerId) -> bool {
        self.owner.is_none_or(|it| it == player.number())
    }

    /// Whether a player's focus can be in the panel.
    pub fn holds_focus(&self) -> bool {
        self.takes_keys && self.targets.iter().any(Target::is_focusable)
    }
}

impl UiUser {
    /// The widget that keys and gamepads work.
    pub fn focus(&self) -> Option<WidgetId> {
        self.trail.last().map(|it| it.1)
    }

    /// The offset of the caret in a text field. It may lie past the end of the text.
    pub fn caret_in(&self, field: WidgetId) -> usize {
        self.caret.filter(|it| it.0 == field).map_or(usize::MAX, |it| it.1 as usize)
    }
}

/// The panels that a player can work, from the front to the foremost modal one.
pub fn within_reach(panels: &[Panel], player: PlayerId) -> impl Iterator<Item = &Panel> + Clone {
    let behind = panels.iter().rposition(|it| it.is_for(player) && it.is_modal).unwrap_or(0);
    panels[behind..].iter().rev().filter(move |it| it.is_for(player))
}

impl Ui {
    /// What a player is doing, if anything.
    pub fn user(&self, player: PlayerId) -> Option<&UiUser> {
        self.users.get(&player.number())
    }

    /// Which of a player's keys the interface takes now.
    pub fn claims(&self, player: PlayerId) -> Claims {
        let (user, mut panels) = (self.user(player), within_reach(&self.panels, player));
        let navigation = panels.clone().any(Panel::holds_focus);
        let typing = user.is_some_and(|it| it.editing.is_some() && it.keyboard.is_none());
        let is_busy = user.is_some_and(|it| it.carried.is_some()) || (typing && !navigation);
        let capture = user.is_some_and(|it| it.is_capturing);
        Claims { navigation, back: is_busy || panels.any(|it| it.has_back), typing, capture }
    }

    /// Whether the interface takes a player's click at a pixel of the screen.
    pub fn covers(&self, player: PlayerId, point: DVec2) -> bool {
        let Claims { typing, navigation, .. } = self.claims(player);
        let is_at = |panel: &Panel| panel.is_modal || panel.solid.iter().any(|it| it.contains(point));
        (typing && !navigation) || within_reach(&self.panels, player).any(is_at)
    }

    /// The box of a player's caret, if they are typing in a text field.
    pub fn caret(&self, player: PlayerId) -> Option<UiRect> {
        self.user(player)?.editing?;
        self.panels.iter().flat_map(|it| &it.paints).find_map(|(paint, _)| match paint {
            Paint::Caret(area, number, ..) if *number == player.number() => Some(*area),
            _ => None,
        })
    }

    /// What the text field shows in which a player is typing. That is drawn just before its caret.
    pub fn edited_text(&self, player: PlayerId) -> Option<&str> {
        self.panels.iter().flat_map(|it| it.paints.array_windows()).find_map(|pair| match pair {
            [(Paint::Text(_, _, text, ..), _), (Paint::Caret(_, number, ..), _)] if *number == player.number() => {
                Some(&**text)
            }
            _ => None,
        })
    }

    /// Roughly the bytes that the panels take.
    pub(crate) fn footprint(&self) -> usize {
        let texts = self
            .panels
            .iter()
            .flat_map(|it| &it.paints)
            .map(|it| if let Paint::Text(_, _, text, ..) = &it.0 { text.len() } else { 0 });
        self.panels.iter().map(|it| size_of_val(&*it.targets) + size_of_val(&*it.paints)).chain(texts).sum()
    }

    /// Hashes what players are doing, what they can work and what they read. No script can tell the rest of how that looks.
    pub(crate) fn digest(&self, digest: &mut StateHasher<'_>) {
        let Self { panels, users, scrolls } = self;
        if !panels.is_empty() || !users.is_empty() {
            for Panel { id, owner, is_modal, takes_keys, has_back, solid, targets, paints } in &**panels {
                let texts = paints
                    .iter()
                    .filter_map(|it| if let Paint::Text(_, _, text, ..) = &it.0 { Some(text) } else { None });
                digest.bytes(&Format::encode(&(
                    id,
                    owner,
                    [is_modal, takes_keys, has_back],
                    solid,
                    targets,
                    Vec::from_iter(texts),
                )));
            }
            digest.bytes(&Format::encode(&(users, scrolls)));
            digest.end(|| "the interface".into());
        }
    }
}
