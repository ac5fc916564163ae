//! A window's keys, by position. Some [`Key`]s stand for two on the keyboard, and are down while either is.

use std::collections::BTreeSet;

use runewheel_content::Key;
use winit::keyboard::KeyCode;

/// The keys that are down.
#[derive(Default)]
pub(super) struct Keys {
    down: Vec<(KeyCode, Key)>,
}

impl Keys {
    /// Notes that a key went down or came up, and returns what to tell the game if that is news.
    pub(super) fn change(&mut self, code: KeyCode, down: bool) -> Option<Key> {
        let key = translate(code)?;
        let was_down = self.is_down(key);
        self.down.retain(|entry| entry.0 != code);
        if down {
            self.down.push((code, key));
        }
        (self.is_down(key) != was_down).then_some(key)
    }

    /// The key at a position, if that is down.
    pub(super) fn held(&self, code: KeyCode) -> Option<Key> {
        self.down.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
    }

    /// Lets go of everything, and returns what was down.
    pub(super) fn release_all(&mut self) -> impl Iterator<Item = Key> {
        self.down.drain(..).map(|entry| entry.1).collect::<BTreeSet<_>>().into_iter()
    }

    fn is_down(&self, key: Key) -> bool {
        self.down.iter().any(|entry| entry.1 == key)
    }
}

#[rustfmt::skip]
fn translate(code: KeyCode) -> Option<Key> {
    use KeyCode::*;
    Some(match code {
        KeyA => Key::A, KeyB => Key::B, KeyC => Key::C, KeyD => Key::D, KeyE => Key::E, KeyF => Key::F, KeyG => Key::G,
        KeyH => Key::H, KeyI => Key::I, KeyJ => Key::J, KeyK => Key::K, KeyL => Key::L, KeyM => Key::M, KeyN => Key::N,
        KeyO => Key::O, KeyP => Key::P, KeyQ => Key::Q, KeyR => Key::R, KeyS => Key::S, KeyT => Key::T, KeyU => Key::U,
        KeyV => Key::V, KeyW => Key::W, KeyX => Key::X, KeyY => Key::Y, KeyZ => Key::Z,

        Digit0 | Numpad0 => Key::Digit0, Digit1 | Numpad1 => Key::Digit1, Digit2 | Numpad2 => Key::Digit2,
        Digit3 | Numpad3 => Key::Digit3, Digit4 | Numpad4 => Key::Digit4, Digit5 | Numpad5 => Key::Digit5,
        Digit6 | Numpad6 => Key::Digit6, Digit7 | Numpad7 => Key::Digit7, Digit8 | Numpad8 => Key::Digit8,
        Digit9 | Numpad9 => Key::Digit9,

        ArrowLeft => Key::Left, ArrowRight => Key::Right, ArrowUp => Key::Up, ArrowDown => Key::Down,
        Space => Key::Space, Enter | NumpadEnter => Key::Enter, Escape => Key::Escape, Tab => Key::Tab,
        Backspace => Key::Backspace, Delete => Key::Delete, Insert => Key::Insert,
        Home => Key::Home, End => Key::End, PageUp => Key::PageUp, PageDown => Key::PageDown,
        ShiftLeft | ShiftRight => Key::Shift, ControlLeft | ControlRight => Key::Ctrl, AltLeft | AltRight => Key::Alt,

        Minus => Key::Minus, Equal => Key::Equal, Comma => Key::Comma, Period => Key::Period, Slash => Key::Slash,
        Backslash => Key::Backslash, Semicolon => Key::Semicolon, Quote => Key::Quote, Backquote => Key::Backquote,
        BracketLeft => Key::LeftBracket, BracketRight => Key::RightBracket,

        F1 => Key::F1, F2 => Key::F2, F3 => Key::F3, F4 => Key::F4, F5 => Key::F5, F6 => Key::F6,
        F7 => Key::F7, F8 => Key::F8, F9 => Key::F9, F10 => Key::F10, F12 => Key::F12,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_are_news() {
        let mut keys = Keys::default();
        let news = [false, true, true, false, false].map(|down| keys.change(KeyCode::KeyW, down));
        assert_eq!(news, [None, Some(Key::W), None, Some(Key::W), None]);
    }

    #[test]
    fn two_shift_keys_are_one() {
        let mut keys = Keys::default();
        assert_eq!(keys.change(KeyCode::ShiftLeft, true), Some(Key::Shift));
        assert_eq!(keys.change(KeyCode::ShiftRight, true), None);
        assert_eq!(keys.change(KeyCode::ShiftLeft, false), None);
        assert_eq!(keys.change(KeyCode::ShiftRight, false), Some(Key::Shift));
    }

    #[test]
    fn releasing_everything_releases_each_key_once() {
        let mut keys = Keys::default();
        for code in [KeyCode::ShiftLeft, KeyCode::Space, KeyCode::ShiftRight] {
            keys.change(code, true);
        }
        assert_eq!(keys.release_all().collect::<Vec<_>>(), [Key::Space, Key::Shift]);
        assert_eq!(keys.change(KeyCode::Space, false), None);
    }
}
