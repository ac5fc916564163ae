//! Gives the interface the keys and clicks that it claims, so that they press no action.
//!
//! What it claims is asked of the game when a key goes down. Only the outcome is recorded, so a replay needs no keys.

use std::collections::{BTreeMap, VecDeque};

use runewheel_content::{Key, Manifest};
use runewheel_world::ui::{Claims, Ui, UiInput, UiKey};
use runewheel_world::{Input, InputEvent, LONGEST_TYPED, PlayerId, as_typed};

/// How far a stick is pushed before it moves the focus. One that leans a little to the side then only goes one way.
const STICK_THRESHOLD: u8 = 140;
/// The seconds for which a gamepad's direction is held before it repeats, and those between repeats.
const REPEAT: [f64; 2] = [0.4, 0.08];
/// The most events that one tick is given. The rest wait for the next.
const MOST_IN_A_TICK: usize = 128;
/// The most bytes that are taken of one paste.
const LONGEST_PASTE: usize = 1 << 16;

/// The actions whose keys also work the interface, if a game has them.
const ACTIONS: [(&str, UiKey); 6] = [
    ("up", UiKey::Up),
    ("down", UiKey::Down),
    ("left", UiKey::Left),
    ("right", UiKey::Right),
    ("confirm", UiKey::Accept),
    ("cancel", UiKey::Back),
];

/// What the interface is like for one player now.
#[derive(Clone, Copy)]
pub(crate) struct Interface<'a> {
    pub(crate) ui: &'a Ui,
    pub(crate) player: PlayerId,
    /// The manifest with the player's own keys.
    pub(crate) keys: &'a Manifest,
    /// Whether the keyboard's text is this player's. Any other types on the screen, as with a gamepad.
    pub(crate) has_text: bool,
    /// Whether the game asks for the player's text now. Any other is neither recorded nor sent.
    pub(crate) takes_text: bool,
}

/// What a key that is down is doing.
#[derive(Clone, Copy, Default)]
struct Held {
    /// Whether the key is kept from the game.
    is_taken: bool,
    meaning: Option<UiKey>,
    /// The ticks since the key has given its meaning, unless it is a stick that is not pushed far enough.
    ticks: Option<u32>,
}

/// One player's keys, as far as the interface has them.
#[derive(Default)]
pub(crate) struct InterfaceKeys {
    held: BTreeMap<Key, Held>,
    mouse: Option<[i16; 2]>,
    /// The events that no tick has had yet.
    pending: VecDeque<InputEvent>,
}

/// What a key means while a text field is being edited.
#[rustfmt::skip]
fn when_typing(key: Key) -> Option<UiKey> {
    Some(match key {
        Key::Backspace => UiKey::Backspace, Key::Delete => UiKey::Delete,
        Key::Space | Key::Escape => return None,
        _ => return when_navigating(key),
    })
}

/// What a key means to a panel that has the focus.
#[rustfmt::skip]
fn when_navigating(key: Key) -> Option<UiKey> {
    use Key::*;
    Some(match key {
        Up | PadUp | LeftStickUp => UiKey::Up, Down | PadDown | LeftStickDown => UiKey::Down,
        Left | PadLeft | LeftStickLeft => UiKey::Left, Right | PadRight | LeftStickRight => UiKey::Right,
        Enter => UiKey::Accept, PadSouth => UiKey::PadAccept, Space | PadWest => UiKey::Grab,
        Escape | PadEast => UiKey::Back,
        Tab => UiKey::Next, LeftBumper => UiKey::PreviousTab, RightBumper => UiKey::NextTab,
        PageUp | LeftTrigger => UiKey::PageUp, PageDown | RightTrigger => UiKey::PageDown, Home => UiKey::Home, End => UiKey::End,
        _ => return None,
    })
}

/// What a key means through the game's own actions, such as `W` for `up`.
fn by_action(key: Key, keys: &Manifest) -> Option<UiKey> {
    let is_bound = |action| {
        let bindings = [&keys.input].into_iter().chain(&keys.keyboard_parts).filter_map(|it| it.get(action));
        bindings.flatten().any(|it| it.key == Some(key) && it.modifiers.is_empty())
    };
    let meaning = ACTIONS.iter().find(|it| is_bound(it.0))?.1;
    Some(if meaning == UiKey::Accept && key.is_of_gamepad() { UiKey::PadAccept } else { meaning })
}

fn repeats(meaning: UiKey) -> bool {
    use UiKey::*;
    matches!(meaning, Up | Down | Left | Right | Next | Previous | PageUp | PageDown | Backspace | Delete)
}

impl InterfaceKeys {
    /// Takes in a device's event, and tells whether it is the interface's alone. A `Hold` is a key that repeats.
    pub(crate) fn take(&mut self, event: &InputEvent<Key>, interface: Interface<'_>) -> bool {
        let (key, strength) = match *event {
            InputEvent::Press(key) => (key, u8::MAX),
            InputEvent::Release(key) => (key, 0),
            InputEvent::Strength(key, strength) => (key, strength),
            InputEvent::Hold(key) => {
                let meaning = self.held.get(&key).and_then(|it| it.meaning).filter(|&it| repeats(it));
                self.pending.extend(meaning.map(|it| InputEvent::Ui(UiInput::Key(it))));
                return true;
            }
            InputEvent::Text(ref text) => {
                if interface.takes_text {
                    self.add_text(&as_typed(&text[..text.floor_char_boundary(LONGEST_PASTE)]));
                }
                return true;
            }
            InputEvent::Mouse(at) => {
                self.mouse = Some(at);
                return false;
            }
            _ => return false,
        };
        if strength == 0 {
            let is_taken = self.held.remove(&key).is_some_and(|it| it.is_taken);
            let released = self.mouse.filter(|_| is_taken && key == Key::MouseLeft);
            self.pending.extend(released.map(|at| InputEvent::Ui(UiInput::Release(at))));
            return is_taken;
        }
        let mut held = self.held.get(&key).copied().unwrap_or_else(|| self.claim(key, interface));
        if strength >= STICK_THRESHOLD && held.ticks.is_none() {
            held.ticks = Some(0);
            self.pending.extend(held.meaning.map(|it| InputEvent::Ui(UiInput::Key(it))));
        }
        held.ticks.take_if(|_| strength < STICK_THRESHOLD / 2);
        self.held.insert(key, held);
        held.is_taken
    }

    fn add_text(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(LONGEST_TYPED));
            self.pending.push_back(InputEvent::Text(piece.into()));
            text = rest;
        }
    }

    /// Decides what a key that has just gone down is for.
    fn claim(&mut self, key: Key, Interface { ui, player, keys, has_text, .. }: Interface<'_>) -> Held {
        let Claims { navigation, back, typing, capture } = ui.claims(player);
        let taken = |meaning| Held { is_taken: true, meaning, ticks: None };
        if capture {
            self.pending.push_back(InputEvent::Ui(UiInput::Captured(key.name().into())));
            return taken(None);
        } else if key.is_of_mouse() {
            let Some(at) = self.mouse.filter(|at| ui.covers(player, at.map(f64::from).into())) else {
                return Held::default();
            };
            let wheel = [Key::WheelUp, Key::WheelDown].contains(&key).then_some(UiInput::Wheel(key == Key::WheelDown));
            self.pending.extend(wheel.or((key == Key::MouseLeft).then_some(UiInput::Press(at))).map(InputEvent::Ui));
            return taken(None);
        }
        let is_typed = typing && has_text && key < Key::F1 && key != Key::Escape;
        let meaning =
            match if is_typed { when_typing(key) } else { when_navigating(key).or_else(|| by_action(key, keys)) } {
                Some(UiKey::Next) if self.held.contains_key(&Key::Shift) => Some(UiKey::Previous),
                Some(UiKey::Accept) if typing && !has_text => Some(UiKey::PadAccept),
                meaning => meaning.filter(|&it| if it == UiKey::Back { back } else { navigation || is_typed }),
            };
        // A game may well open and close its menus with these, so it has them too.
        let is_shared = matches!(key, Key::Tab | Key::Home | Key::End | Key::PageUp | Key::PageDown)
            || (Key::LeftBumper..=Key::RightTrigger).contains(&key);
        Held { is_taken: is_typed || (meaning.is_some() && !is_shared), meaning, ticks: None }
    }

    /// Adds the interface's share to the input of the next tick, in a game of so many ticks to the second.
    pub(crate) fn add_tick(&mut self, input: &mut Input, tick_rate: u32, navigates: bool) {
        let [delay, interval] = REPEAT.map(|seconds| (seconds * f64::from(tick_rate)).ceil() as u32);
        // A keyboard repeats by itself.
        for held in self.held.iter_mut().filter(|(key, _)| key.is_of_gamepad()).map(|it| it.1) {
            held.ticks = held.ticks.map(|it| it.saturating_add(1));
            let is_due = navigates && held.ticks.is_some_and(|it| it > delay && (it - delay).is_multiple_of(interval));
            self.pending
                .extend(held.meaning.filter(|&it| is_due && repeats(it)).map(|it| InputEvent::Ui(UiInput::Key(it))));
        }
        let mut room = (LONGEST_TYPED, MOST_IN_A_TICK);
        while let Some(event) = self.pending.pop_front_if(|event| {
            let size = if let InputEvent::Text(text) = event { text.len() } else { 0 };
            room.0.checked_sub(size).zip(room.1.checked_sub(1)).map(|left| room = left).is_some()
        }) {
            input.push(event);
        }
    }
}
