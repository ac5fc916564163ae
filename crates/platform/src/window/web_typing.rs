//! Text in a browser. A canvas has no input method and raises no keyboard, so `page/typing.js` keeps a hidden field.

use runewheel_world::InputEvent;
use wasm_bindgen::prelude::*;
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;
use winit::window::Window;

use super::Caret;
use crate::Playable;

#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    /// Gives the hidden field the keyboard, at a point of the canvas in the display's pixels, or takes that away.
    #[wasm_bindgen(js_name = setTyping)]
    fn set_typing(is_typing: bool, x: f64, y: f64);
    /// The text that has been committed since this was last asked.
    #[wasm_bindgen(js_name = takeTyped)]
    fn take_typed() -> String;
    /// The text that is being composed.
    fn composing() -> String;
}

/// The page's hidden text field.
#[derive(Default)]
pub(super) struct Typing {
    caret: Option<Caret>,
}

impl Typing {
    /// Gives the field the keyboard while there is a caret, and passes on what it has.
    pub(super) fn follow(&mut self, _: &Window, caret: Option<Caret>, game: &mut dyn Playable) {
        if std::mem::replace(&mut self.caret, caret) != caret {
            let [[x, y], _] = caret.unwrap_or_default();
            set_typing(caret.is_some(), x, y);
        }
        self.pass_on(game);
    }

    /// Passes on the text that came before a window's event.
    pub(super) fn handle(&mut self, _: &WindowEvent, _: (&Window, ModifiersState), game: &mut dyn Playable) {
        self.pass_on(game);
    }

    fn pass_on(&self, game: &mut dyn Playable) {
        Some(take_typed()).into_iter().filter(|it| !it.is_empty()).for_each(|text| game.input(InputEvent::Text(text)));
        game.compose(&composing());
    }
}
