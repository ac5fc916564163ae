//! Plays a game in a window, which in a browser is a canvas. The two differ in their [`Host`], and in how they reach the GPU.

mod cpu;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod game_window;
#[cfg_attr(target_family = "wasm", path = "webgl.rs")]
mod gpu;
mod keys;
mod screen;
#[cfg_attr(target_family = "wasm", path = "web_typing.rs")]
mod typing;
#[cfg(target_family = "wasm")]
mod web;
#[cfg(windows)]
mod win32;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{WindowAttributes, WindowId};

#[cfg(not(target_family = "wasm"))]
pub use self::desktop::{has_display, play_in_window};
use self::game_window::GameWindow;
#[cfg(target_family = "wasm")]
pub use self::web::play_in_page;
use crate::{Error, Playable, Renderer, Settings};

/// The top left and the size of a caret, in the window's pixels.
type Caret = [[f64; 2]; 2];

/// What holds a game, gives it a window and sets the pace of its frames.
trait Host {
    fn game(&mut self) -> &mut dyn Playable;

    fn window(&self, events: &ActiveEventLoop, settings: &Settings) -> WindowAttributes;

    /// Called whenever there are no more events to handle. The host must see to it that another frame comes.
    fn keep_time(&mut self, events: &ActiveEventLoop, game_window: &mut GameWindow) -> Result<(), End>;

    /// Called when play is over, at most once.
    fn end(&mut self, outcome: Result<(), Error>);

    /// Called last of all, whether or not play was over.
    fn exit(&mut self);
}

/// Receives winit's events. It may open a window only when told to, and can stop only by asking.
struct EventHandler<H> {
    host: H,
    renderer: Renderer,
    game_window: Option<GameWindow>,
}

/// Why play ends.
enum End {
    Quit,
    Failed(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<H: Host> EventHandler<H> {
    /// Runs one step on the game window, and ends play if the step says so. Events go on arriving for a moment after
    /// that, and must not reach the game.
    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut GameWindow, &mut H) -> Result<(), End>) {
        if let Some(game_window) = self.game_window.as_mut().filter(|_| !events.exiting())
            && let Err(end) = step(game_window, &mut self.host)
        {
            self.finish(events, end);
        }
    }

    fn finish(&mut self, events: &ActiveEventLoop, end: End) {
        events.exit();
        self.host.end(match end {
            End::Quit => Ok(()),
            End::Failed(error) => Err(error),
        });
    }
}

impl<H: Host> ApplicationHandler for EventHandler<H> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.game_window.is_none() && !events.exiting() {
            let settings = self.host.game().settings();
            match GameWindow::open(events, self.host.window(events, &settings), &settings, self.renderer) {
                Ok(game_window) => self.game_window = Some(game_window),
                Err(error) => self.finish(events, error.into()),
            }
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.host.game().hide();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(events, |game_window, host| game_window.handle(event, host.game()));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |game_window, host| host.keep_time(events, game_window));
    }

    /// Ends play, as a closing page or a log-out on macOS gives no other event. The GPU's surface must go while the
    /// display is connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.host.exit();
        self.game_window = None;
    }
}

fn cannot_open(cause: impl ToString) -> Error {
    // winit begins with "os error at FILE:LINE: ", a place in its own source.
    let cause = cause.to_string();
    let reason = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*cause, |it| it.1);
    Error::new("cannot open a window", reason)
}
