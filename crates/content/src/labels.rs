//! What to call an action when telling the player how to work it: its key, its button or its touch control.

use crate::Key::{self, *};
use crate::touch_screen::{caption, touch_keys};
use crate::{Binding, Manifest, TouchLayout};

/// What a player works a game with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum InputDevice {
    /// The keyboard and the mouse.
    #[default]
    Keyboard,
    /// A gamepad.
    Gamepad,
    /// A touch screen with its controls.
    Touch,
}

const ARROWS: [&str; 4] = ["←", "→", "↑", "↓"];

impl InputDevice {
    /// The label of each of a manifest's actions, in order. It is empty for one that this device cannot work.
    pub fn labels(self, manifest: &Manifest) -> Vec<String> {
        let layout = TouchLayout::of(manifest);
        let label = |(action, bindings): (&String, &Vec<Binding>)| {
            let first =
                |is_of_gamepad| bindings.iter().find(|it| it.key.is_some_and(Key::is_of_gamepad) == is_of_gamepad);
            match self {
                Self::Keyboard => first(false).map(Binding::label),
                Self::Gamepad => first(true).or(any(bindings)).map(|it| it.key.map_or("Any button".into(), key_label)),
                Self::Touch => touch_label(&layout, action, bindings),
            }
        };
        manifest.input.iter().map(label).map(Option::unwrap_or_default).collect()
    }
}

fn any(bindings: &[Binding]) -> Option<&Binding> {
    bindings.iter().find(|it| it.key.is_none() && it.modifiers.is_empty())
}

fn touch_label(layout: &TouchLayout, action: &str, bindings: &[Binding]) -> Option<String> {
    let is_bound = |keys: &[Key]| bindings.iter().any(|it| it.key.is_some() && touch_keys(it) == keys);
    let buttons = || layout.large.iter().chain(&layout.small);
    let own = buttons().find(|(text, _)| *text == caption(action));
    let button = own.or_else(|| buttons().find(|(_, keys)| is_bound(keys))).map(|(text, _)| text.clone());
    let way = layout.stick.iter().position(|keys| is_bound(keys)).map(|way| ARROWS[way].into());
    button.or(way).or(is_bound(&[MouseLeft]).then(|| "Tap".into()))
}

impl Binding {
    /// What a player is told the binding is, such as `Ctrl+←`.
    pub fn label(&self) -> String {
        let held = Key::MODIFIERS.into_iter().filter(|it| self.modifiers.contains(it)).map(key_label);
        Vec::from_iter(held.chain([self.key.map_or("Any key".into(), key_label)])).join("+")
    }
}

/// What is printed on a key of a US keyboard, or on a button of an Xbox gamepad.
#[rustfmt::skip]
fn key_label(key: Key) -> String {
    let way = |left: Key| ARROWS[key as usize - left as usize];
    match key {
        Left | Right | Up | Down => way(Left),
        PadLeft | PadRight | PadUp | PadDown => way(PadLeft),
        LeftStickLeft | LeftStickRight | LeftStickUp | LeftStickDown => return format!("LS {}", way(LeftStickLeft)),
        RightStickLeft | RightStickRight | RightStickUp | RightStickDown => return format!("RS {}", way(RightStickLeft)),
        Escape => "Esc", PageUp => "Page Up", PageDown => "Page Down",
        Minus => "-", Equal => "=", Comma => ",", Period => ".", Slash => "/", Backslash => "\\",
        Semicolon => ";", Quote => "'", Backquote => "`", LeftBracket => "[", RightBracket => "]",
        MouseLeft => "Click", MouseRight => "Right click", MouseMiddle => "Middle click",
        WheelUp => "Wheel ↑", WheelDown => "Wheel ↓",
        PadSouth => "A", PadEast => "B", PadWest => "X", PadNorth => "Y", PadStart => "Start", PadSelect => "Back",
        LeftBumper => "LB", RightBumper => "RB", LeftTrigger => "LT", RightTrigger => "RT",
        LeftStickClick => "LS", RightStickClick => "RS",
        _ => key.name(),
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reader;

    #[test]
    fn each_device_names_the_first_control_that_works_an_action() {
        let manifest = "touch_buttons = ['quick_shot']
            [input]
            left = ['Left', 'LeftStickLeft']
            quick_shot = ['PadSouth', 'Shift+Ctrl+7']
            aim = 'MouseLeft'
            quit = 'Escape'
            skip = 'Any'";
        let files = crate::Contents::from([(Manifest::PATH.to_owned(), manifest.into())]);
        let manifest = Manifest::read(&mut Reader::new(&files)).unwrap();
        assert_eq!(InputDevice::Keyboard.labels(&manifest), ["←", "Ctrl+Shift+7", "Click", "Esc", "Any key"]);
        assert_eq!(InputDevice::Gamepad.labels(&manifest), ["LS ←", "A", "", "", "Any button"]);
        assert_eq!(InputDevice::Touch.labels(&manifest), ["←", "quick shot", "Tap", "", ""]);
    }
}
