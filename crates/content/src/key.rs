//! The keys that a manifest can bind. A variant's name is its spelling in `game.toml`.

use runewheel_lang::Diagnostic;
use runewheel_vm::{CompactSort, Span};
use strum::VariantNames;

use crate::Reader;
use crate::tree::{Data, Read};

/// A key, a button or one direction of a stick. A key is named by what it shows on a US keyboard. A window reports keys
/// by position, so WASD is a cluster on any layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::VariantNames)]
#[expect(missing_docs, reason = "each variant is the name of its key")]
#[rustfmt::skip]
pub enum Key {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    #[strum(serialize = "0")] Digit0,
    #[strum(serialize = "1")] Digit1,
    #[strum(serialize = "2")] Digit2,
    #[strum(serialize = "3")] Digit3,
    #[strum(serialize = "4")] Digit4,
    #[strum(serialize = "5")] Digit5,
    #[strum(serialize = "6")] Digit6,
    #[strum(serialize = "7")] Digit7,
    #[strum(serialize = "8")] Digit8,
    #[strum(serialize = "9")] Digit9,
    Left, Right, Up, Down,
    Space, Enter, Escape, Tab, Backspace, Delete, Insert, Home, End, PageUp, PageDown,
    Shift, Ctrl, Alt,
    Minus, Equal, Comma, Period, Slash, Backslash, Semicolon, Quote, Backquote, LeftBracket, RightBracket,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    MouseLeft, MouseRight, MouseMiddle, WheelUp, WheelDown,
    PadSouth, PadEast, PadWest, PadNorth, PadLeft, PadRight, PadUp, PadDown, PadStart, PadSelect,
    LeftBumper, RightBumper, LeftTrigger, RightTrigger, LeftStickClick, RightStickClick,
    LeftStickLeft, LeftStickRight, LeftStickUp, LeftStickDown,
    RightStickLeft, RightStickRight, RightStickUp, RightStickDown,
}

impl Key {
    /// The keys that can stand before a `+`.
    pub const MODIFIERS: [Self; 3] = [Self::Ctrl, Self::Shift, Self::Alt];

    /// The key's spelling in `game.toml`.
    pub fn name(self) -> &'static str {
        Self::VARIANTS[self as usize]
    }

    /// Whether the key is a button, a trigger or a direction of a gamepad.
    pub fn is_of_gamepad(self) -> bool {
        self >= Self::PadSouth
    }

    /// Whether the key is a button of the mouse, or its wheel.
    pub fn is_of_mouse(self) -> bool {
        (Self::MouseLeft..=Self::WheelDown).contains(&self)
    }
}

/// One way to work an action: `Up`, `Ctrl+Shift+Up` or `Any`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The modifier keys that must be down already.
    pub modifiers: Vec<Key>,
    /// The key to press, or `None` for any that is not a modifier.
    pub key: Option<Key>,
}

impl Binding {
    /// Reads one binding or a list of them, leaving out any that have errors.
    pub(crate) fn read_all(data: &Data, reader: &mut Reader<'_>) -> Vec<Self> {
        let names = reader.keep(data.names()).unwrap_or_default();
        names.iter().filter_map(|(name, span)| reader.keep(Self::read(name, Some(*span)))).collect()
    }

    fn read(text: &str, span: Option<Span>) -> Read<Self> {
        let mut names = text.split('+').map(str::trim);
        let last = names.next_back().unwrap_or_default();
        let mut modifiers = Vec::new();
        for name in names {
            match key(name, span)? {
                modifier if Key::MODIFIERS.contains(&modifier) => modifiers.push(modifier),
                _ => {
                    let error = Diagnostic::new(span, format!("`{name}` cannot stand before a `+`"));
                    return Err(error
                        .help("only `Ctrl`, `Shift` and `Alt` can; for either of two keys, write a list")
                        .into());
                }
            }
        }
        modifiers.compact_sort();
        modifiers.dedup();
        Ok(Self { modifiers, key: if last == ANY { None } else { Some(key(last, span)?) } })
    }
}

impl std::str::FromStr for Binding {
    type Err = Box<Diagnostic>;

    fn from_str(text: &str) -> Read<Self> {
        Self::read(text, None)
    }
}

/// Spells a binding as `game.toml` does.
impl std::fmt::Display for Binding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.modifiers.iter().try_for_each(|it| write!(f, "{}+", it.name()))?;
        f.write_str(self.key.map_or(ANY, Key::name))
    }
}

const ANY: &str = "Any";

fn key(name: &str, span: Option<Span>) -> Read<Key> {
    name.parse().map_err(|_| {
        let error = Diagnostic::new(span, format!("there is no key `{name}`"));
        let known = Key::VARIANTS.iter().chain([&ANY]);
        let same = known.clone().find(|key| key.eq_ignore_ascii_case(name)).map(|key| format!("did you mean `{key}`?"));
        let usage =
            "keys look like `A`, `7`, `Left`, `Space`, `Comma`, `F1`, `Ctrl+S`, `MouseLeft`, `PadSouth` and `Any`";
        Box::new(error.or_help(same).suggest(name, known).or_help(Some(usage)))
    })
}
