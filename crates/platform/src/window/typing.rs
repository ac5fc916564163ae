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
                self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
                self.clipboard
                    .iter_mut()
                    .flat_map(|it| it.get_text())
                    .for_each(|text| game.input(InputEvent::Text(text)));
            }
            _ => {}
        }
    }
}

fn is_paste(event: &KeyEvent, modifiers: ModifiersState) -> bool {
    let command = if cfg!(target_os = "macos") { ModifiersState::SUPER } else { ModifiersState::CONTROL };
    // A layout that has no Latin letters pastes with the key where V usually is.
    let letter = event.logical_key.to_text().filter(|it| it.is_ascii());
    let is_v = letter.map_or(event.physical_key == KeyCode::KeyV, |it| it.eq_ignore_ascii_case("v"));
    event.state.is_pressed()
        && ((modifiers - ModifiersState::SHIFT == command && is_v)
            || (modifiers == ModifiersState::SHIFT && event.physical_key == KeyCode::Insert))
}
