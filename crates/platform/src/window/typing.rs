//! Text from a desktop's keyboard layout, input method and clipboard.

use runewheel_world::InputEvent;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{Ime, KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState};
use winit::window::Window;

use super::Caret;
use crate::Playable;

/// A window's input method. It is only on while the game takes text, as it would keep letter keys from the game.
#[derive(Default)]
pub(super) struct Typing {
    caret: Option<Caret>,
    /// The text that the input method is composing.
    composing: String,
    clipboard: Option<arboard::Clipboard>,
}

impl Typing {
    /// Switches the input method on, with its candidates beside a caret, or else off.
    pub(super) fn follow(&mut self, window: &Window, caret: Option<Caret>, game: &mut dyn Playable) {
        if caret.is_some() != self.caret.is_some() {
            window.set_ime_allowed(caret.is_some());
            self.compose(String::new(), game);
        }
        if let Some([corner, size]) = caret.filter(|_| caret != self.caret) {
            window.set_ime_cursor_area(PhysicalPosition::<f64>::from(corner), PhysicalSize::<f64>::from(size));
        }
        self.caret = caret;
    }

    fn compose(&mut self, text: String, game: &mut dyn Playable) {
        game.compose(&text);
        self.composing = text;
    }

    fn clipboard(&mut self) -> Option<&mut arboard::Clipboard> {
        self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
        self.clipboard.as_mut()
    }

    /// Takes in any text that a window's event has, before the game hears of the event itself.
    pub(super) fn handle(
        &mut self,
        event: &WindowEvent,
        (window, modifiers): (&Window, ModifiersState),
        game: &mut dyn Playable,
    ) {
        match event {
            WindowEvent::Ime(Ime::Preedit(text, _)) => self.compose(text.clone(), game),
            WindowEvent::Ime(Ime::Commit(text)) => game.input(InputEvent::Text(text.clone())),
            WindowEvent::Ime(Ime::Disabled) => self.compose(String::new(), game),
            // A click may leave the text field, and the last letter would be lost with that.
            WindowEvent::MouseInput { .. } | WindowEvent::Touch(_) if !self.composing.is_empty() => {
                game.input(InputEvent::Text(self.composing.clone()));
                self.follow(window, None, game);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if is_paste(event, modifiers) && self.caret.is_some() =>
            {
                self.clipboard()
                    .and_then(|it| it.get_text().ok())
                    .into_iter()
                    .for_each(|text| game.input(InputEvent::Text(text)));
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if is_shortcut(event, modifiers, ("c", KeyCode::KeyC))
                    && let Some(link) = game.invitation() =>
            {
                _ = self.clipboard().map(|it| it.set_text(link));
            }
            _ => {}
        }
    }
}

/// Whether a letter has been pressed with Ctrl or Cmd. On a layout with no Latin letters, it is the key at the letter's usual place.
fn is_shortcut(event: &KeyEvent, modifiers: ModifiersState, (letter, place): (&str, KeyCode)) -> bool {
    let command = if cfg!(target_os = "macos") { ModifiersState::SUPER } else { ModifiersState::CONTROL };
    let typed = event.logical_key.to_text().filter(|it| it.is_ascii());
    let is_letter = typed.map_or(event.physical_key == place, |it| it.eq_ignore_ascii_case(letter));
    event.state.is_pressed() && modifiers - ModifiersState::SHIFT == command && is_letter
}

fn is_paste(event: &KeyEvent, modifiers: ModifiersState) -> bool {
    is_shortcut(event, modifiers, ("v", KeyCode::KeyV))
        || (event.state.is_pressed() && modifiers == ModifiersState::SHIFT && event.physical_key == KeyCode::Insert)
}
