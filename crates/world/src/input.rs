//! Input: the events that carry it from a device to a tick and into a replay, and the state that scripts read.

use runewheel_vm::StateHasher;

use crate::ui::UiInput;
use crate::{DataChange, LocalTime, PlayerId, Settings};

/// The most bytes of text that one player types in one tick.
pub const LONGEST_TYPED: usize = 4096;
/// The most texts and inputs of the interface that one player gives in one tick.
const MOST_QUEUED: usize = 256;

/// What is kept of a text that a player has given: one line, with nothing in it that could steer a terminal, act as a
/// tag of rich text or reverse the text around it.
pub fn as_typed(text: &str) -> String {
    let steers =
        |it: char| it.is_control() || matches!(u32::from(it), 0x202a..=0x202e | 0x2066..=0x2069 | 0xfdd0..=0xfdef);
    text.replace("\r\n", " ").replace(['\n', '\r', '\t', '\u{2028}', '\u{2029}'], " ").replace(steers, "")
}

crate::name_id! {
    /// An action of the manifest's `[input]`.
    ActionId, "Action"
}

/// Something that reaches a game from outside.
///
/// A window or a terminal reports these events for keys. The key bindings turn keys into actions, and pass the rest on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputEvent<Control = ActionId> {
    /// A control went down.
    Press(Control),
    /// A control came up.
    Release(Control),
    /// A control is down without having been pressed: its key was down already when the state was replaced.
    Hold(Control),
    /// A control has this analogue strength, of at most [`ActionState::FULL`]. A press or a release makes it full.
    Strength(Control, u8),
    /// The mouse has moved to this pixel of the screen, or beyond its edge.
    Mouse([i16; 2]),
    /// The player has typed, pasted or finished composing this text.
    Text(String),
    /// The interface has taken a key, a click or a turn of the wheel.
    Ui(UiInput),
    /// The player reads the language of this tag.
    Language(String),
    /// The player's settings are these.
    Settings(Box<Settings>),
    /// The player's data has changed, or a save or a load has ended.
    Data(Box<DataChange>),
    /// The player's clock tells this time.
    Clock(LocalTime),
    /// The game is an online match from now on, or is none.
    Online(bool),
    /// A person joins the game, with this name.
    Join(String),
    /// The player leaves the game.
    Leave,
    /// An event of another player than player 1, whose are all the rest. [`InputEvent::of`] makes one.
    Of(PlayerId, Box<Self>),
}

/// All the events that reach one tick.
pub type Input = Vec<InputEvent>;

impl<Control> InputEvent<Control> {
    /// A press or a release.
    pub fn button(control: Control, is_down: bool) -> Self {
        if is_down { Self::Press(control) } else { Self::Release(control) }
    }

    /// The event with another control in place of its own. It is dropped if `replace` gives none.
    pub fn map<Other>(self, replace: impl FnOnce(Control) -> Option<Other>) -> Option<InputEvent<Other>> {
        Some(match self {
            Self::Press(control) => InputEvent::Press(replace(control)?),
            Self::Release(control) => InputEvent::Release(replace(control)?),
            Self::Hold(control) => InputEvent::Hold(replace(control)?),
            Self::Strength(control, strength) => InputEvent::Strength(replace(control)?, strength),
            Self::Mouse(at) => InputEvent::Mouse(at),
            Self::Text(text) => InputEvent::Text(text),
            Self::Ui(input) => InputEvent::Ui(input),
            Self::Language(tag) => InputEvent::Language(tag),
            Self::Settings(settings) => InputEvent::Settings(settings),
            Self::Clock(time) => InputEvent::Clock(time),
            Self::Data(change) => InputEvent::Data(change),
            Self::Online(is_online) => InputEvent::Online(is_online),
            Self::Join(name) => InputEvent::Join(name),
            Self::Leave => InputEvent::Leave,
            Self::Of(player, event) => event.map(replace)?.of(player),
        })
    }

    /// The event as a player's. One that is about the whole game stays as it is.
    pub fn of(self, player: PlayerId) -> Self {
        match self {
            Self::Of(_, event) => event.of(player),
            Self::Data(_) | Self::Clock(_) | Self::Online(_) => self,
            _ if player == PlayerId::FIRST => self,
            _ => Self::Of(player, self.into()),
        }
    }

    /// The player whose event this is, and the event without that.
    #[inline]
    pub fn split(&self) -> (PlayerId, &Self) {
        if let Self::Of(player, event) = self { (*player, event) } else { (PlayerId::FIRST, self) }
    }

    /// The change to the player's data that the event carries, if it is of that kind.
    pub fn data(&self) -> Option<&DataChange> {
        if let Self::Data(change) = self { Some(change) } else { None }
    }
}

/// The state of one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActionState {
    /// Whether the action is down.
    pub held: bool,
    /// Whether the action went down since the last tick, even if it is up again.
    pub pressed: bool,
    /// Whether the action came up since the last tick.
    pub released: bool,
    /// The action's analogue strength while it is down.
    pub strength: u8,
}

impl Default for ActionState {
    fn default() -> Self {
        Self { held: false, pressed: false, released: false, strength: Self::FULL }
    }
}

impl ActionState {
    /// The strength of a key, and of a stick that is pushed all the way.
    pub const FULL: u8 = u8::MAX;

    /// The state of an action that either of two players may work.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        let strengths = [self, other].into_iter().filter(|it| it.held || it.pressed).map(|it| it.strength);
        Self {
            held: self.held || other.held,
            pressed: self.pressed || other.pressed,
            released: self.released || other.released,
            strength: strengths.max().unwrap_or(Self::FULL),
        }
    }

    /// The events that bring an action from its default to this state.
    pub fn to_events(self, id: ActionId) -> impl Iterator<Item = InputEvent> {
        let Self { held, pressed, released, strength } = self;
        let events = [
            (released && held).then_some(InputEvent::Release(id)),
            pressed.then_some(InputEvent::Press(id)),
            (released && !held).then_some(InputEvent::Release(id)),
            (held && !pressed).then_some(InputEvent::Hold(id)),
            (strength != Self::FULL).then_some(InputEvent::Strength(id, strength)),
        ];
        events.into_iter().flatten()
    }

    /// The number that the state hash has for the action.
    pub(crate) fn bits(self) -> u64 {
        let Self { held, pressed, released, strength } = self;
        u64::from(held) | u64::from(pressed) << 1 | u64::from(released) << 2 | u64::from(Self::FULL - strength) << 3
    }
}

/// What reaches a game from outside and is no one player's. Only scripts bring it into the rest, so it is not hashed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Environment {
    /// The time on the player's clock, or in a match on the server's.
    pub clock: LocalTime,
    /// Whether the game is an online match.
    pub is_online: bool,
}

impl Environment {
    /// Takes in one event.
    pub fn apply(&mut self, event: &InputEvent) {
        match *event {
            InputEvent::Clock(time) => self.clock = time,
            InputEvent::Online(is_online) => self.is_online = is_online,
            _ => {}
        }
    }

    /// The events that make this state when they are [applied](Self::apply) to the default. A save holds these.
    pub fn to_events(self) -> impl Iterator<Item = InputEvent> {
        let Self { clock, is_online } = self;
        let clock = (clock != LocalTime::default()).then_some(InputEvent::Clock(clock));
        clock.into_iter().chain(is_online.then_some(InputEvent::Online(true)))
    }
}

/// Input whose order within a tick matters.
#[derive(Clone, Debug, PartialEq)]
pub enum Queued {
    /// Text that has been typed.
    Text(String),
    /// Input for the interface.
    Ui(UiInput),
}

/// What scripts can read of one player's input. It does not change during a tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputState {
    /// Each action's state, by [`ActionId`]. Actions past the end are at their default.
    actions: Vec<ActionState>,
    /// Where the mouse is on the screen.
    pub mouse: [i16; 2],
    /// The tick's text and input for the interface, in order. Those of a frozen tick wait for the next that is not.
    pub queue: Vec<Queued>,
    /// The tag of the player's language. It is empty for the game's default one.
    pub language: String,
    /// The player's settings.
    pub settings: Settings,
}

impl InputState {
    /// The state in which nothing is down.
    pub const IDLE: Self = Self {
        actions: Vec::new(),
        mouse: [0; 2],
        queue: Vec::new(),
        language: String::new(),
        settings: Settings::DEFAULT,
    };

    /// Forgets the presses and releases, which only last for a tick.
    pub(crate) fn forget_changes(&mut self) {
        for action in &mut self.actions {
            (action.pressed, action.released) = (false, false);
        }
    }

    /// Takes in a tick's events: holds first, and strengths last.
    pub fn latch<'a>(&mut self, events: impl Iterator<Item = &'a InputEvent> + Clone) {
        let turn_of = |event: &InputEvent| match event {
            InputEvent::Hold(_) => 0,
            InputEvent::Strength(..) => 2,
            _ => 1,
        };
        for turn in 0..3 {
            events.clone().filter(|event| turn_of(event) == turn).for_each(|event| self.apply(event));
        }
    }

    /// Takes in one event.
    pub fn apply(&mut self, event: &InputEvent) {
        match *event {
            InputEvent::Press(id) => {
                *self.action_mut(id) =
                    ActionState { held: true, pressed: true, strength: ActionState::FULL, ..self.action(id) }
            }
            InputEvent::Release(id) => {
                *self.action_mut(id) =
                    ActionState { held: false, released: true, strength: ActionState::FULL, ..self.action(id) }
            }
            InputEvent::Hold(id) => self.action_mut(id).held = true,
            InputEvent::Strength(id, strength) if self.action(id).held => self.action_mut(id).strength = strength,
            InputEvent::Mouse(at) => self.mouse = at,
            InputEvent::Text(_) | InputEvent::Ui(_) if self.queue.len() >= MOST_QUEUED => {}
            InputEvent::Text(ref text) => {
                let (text, room) = (as_typed(text), LONGEST_TYPED.saturating_sub(self.typed().map(str::len).sum()));
                match (&text[..text.floor_char_boundary(room)], self.queue.last_mut()) {
                    (text, Some(Queued::Text(last))) => last.push_str(text),
                    (text, _) => self.queue.push(Queued::Text(text.into())),
                }
            }
            InputEvent::Ui(ref input) => self.queue.push(Queued::Ui(input.clone())),
            InputEvent::Language(ref tag) => self.language.clone_from(tag),
            InputEvent::Settings(ref settings) => self.settings.clone_from(settings),
            _ => {}
        }
    }

    /// The events that make this state when they are [applied](Self::apply) to the default. A save holds these.
    pub fn to_events(&self) -> Input {
        let Self { actions: _, mouse, ref queue, ref language, ref settings } = *self;
        let actions = self.active_actions().flat_map(|(id, state)| state.to_events(id));
        let others = [
            (mouse != [0; 2]).then_some(InputEvent::Mouse(mouse)),
            (!language.is_empty()).then(|| InputEvent::Language(language.clone())),
            (*settings != Settings::DEFAULT).then(|| InputEvent::Settings(settings.clone().into())),
        ];
        let queue = queue.iter().cloned().map(|it| match it {
            Queued::Text(text) => InputEvent::Text(text),
            Queued::Ui(input) => InputEvent::Ui(input),
        });
        actions.chain(others.into_iter().flatten()).chain(queue).collect()
    }

    /// The pieces of text that have been typed for this tick, in order.
    pub fn typed(&self) -> impl Iterator<Item = &str> {
        self.queue.iter().filter_map(|it| if let Queued::Text(text) = it { Some(&**text) } else { None })
    }

    /// The events that let go of all that is down.
    pub fn releases(&self) -> impl Iterator<Item = InputEvent> {
        self.active_actions().filter(|(_, it)| it.held).map(|(id, _)| InputEvent::Release(id))
    }

    /// Hashes all input but the actions, which go by their names. Defaults are left out, so old replays hold.
    pub(crate) fn digest_devices(&self, digest: &mut StateHasher<'_>) {
        // The last three only reach the rest of the state through scripts that read them.
        let Self { actions: _, mouse, queue: _, language: _, settings: _ } = *self;
        if mouse != [0; 2] {
            mouse.into_iter().for_each(|axis| digest.number(axis as u64));
            digest.end(|| "the mouse".into());
        }
    }

    /// The state of an action.
    #[inline]
    pub fn action(&self, id: ActionId) -> ActionState {
        self.actions.get(id.index()).copied().unwrap_or_default()
    }

    /// The state of an action, to be set.
    pub(crate) fn action_mut(&mut self, id: ActionId) -> &mut ActionState {
        self.actions.resize(self.actions.len().max(id.index() + 1), ActionState::default());
        &mut self.actions[id.index()]
    }

    /// The actions that are down or have just come up.
    pub(crate) fn active_actions(&self) -> impl Iterator<Item = (ActionId, ActionState)> {
        (0..).map(ActionId).zip(self.actions.iter().copied()).filter(|(_, action)| *action != ActionState::default())
    }
}
