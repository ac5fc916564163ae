//! The canvas of a page. The browser sets the pace, and grants no frames to a hidden page, so the game then stands still.
//! In a match a timer keeps it going.

use runewheel_world::InputEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowAttributes};

use super::{End, EventHandler, GameWindow, Host, cannot_open};
use crate::browser::{self, Controls};
use crate::{Error, Playable, Renderer, Settings};

/// The longest time between two updates of a match.
const TIMER: std::time::Duration = std::time::Duration::from_millis(50);

/// Starts to play, and returns at once. `then` gets the game back when play is over.
pub fn play_in_page<G: Playable + 'static>(
    game: G,
    controls: Controls,
    renderer: Renderer,
    then: fn(&mut G, Result<(), Error>),
) -> Result<(), Error> {
    let app = EventHandler { host: Page { game, controls, then }, renderer, game_window: None };
    EventLoop::new().map(|events| events.spawn_app(app)).map_err(cannot_open)
}

struct Page<G> {
    game: G,
    controls: Controls,
    then: fn(&mut G, Result<(), Error>),
}

impl<G: Playable> Host for Page<G> {
    fn game(&mut self) -> &mut dyn Playable {
        &mut self.game
    }

    fn window(&self, _: &ActiveEventLoop, settings: &Settings) -> WindowAttributes {
        // The page decides when to take the focus, since doing so can scroll the page that it is framed in.
        Window::default_attributes().with_canvas(Some(browser::canvas())).with_title(&settings.title).with_active(false)
    }

    fn keep_time(&mut self, events: &ActiveEventLoop, game_window: &mut GameWindow) -> Result<(), End> {
        for (key, is_down) in self.controls.changes() {
            self.game.input(InputEvent::button(key, is_down));
        }
        self.game.set_touch_controls(self.controls.are_shown());
        browser::set_online(self.game.is_online());
        let is_paused = browser::is_paused();
        if !std::mem::replace(&mut game_window.is_paused, is_paused) && is_paused {
            self.game.hide();
        }
        game_window.window.request_redraw();
        if self.game.is_online() {
            // While frames come, each sets the timer anew before it is due.
            events.set_control_flow(ControlFlow::wait_duration(TIMER));
            return game_window.tick(&mut self.game);
        }
        events.set_control_flow(ControlFlow::Wait);
        Ok(())
    }

    fn end(&mut self, outcome: Result<(), Error>) {
        (self.then)(&mut self.game, outcome);
    }

    fn exit(&mut self) {
        self.game.hide();
    }
}
