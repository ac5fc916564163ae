//! Internal to Runewheel: the places where a game is played, which are a window, a terminal and a browser.
//!
//! This crate owns the clock and the devices, and knows a game only as a [`Playable`]: keys and ticks go in, frames and
//! messages come out. Nothing that happens here can reach the game's state by any other way.

#![cfg_attr(
    not(any(feature = "window", feature = "terminal")),
    expect(dead_code, reason = "it is what those two share")
)]

mod clock;
mod error;
mod gamepads;
mod message;
#[cfg_attr(target_family = "wasm", path = "net/browser.rs")]
pub mod net;
#[cfg_attr(all(feature = "sound", not(target_family = "wasm")), path = "sound/mod.rs")]
#[cfg_attr(all(feature = "sound", target_family = "wasm"), path = "sound/browser.rs")]
#[cfg_attr(not(feature = "sound"), path = "sound/absent.rs")]
mod sound;
#[cfg(feature = "window")]
mod uniforms;
#[cfg_attr(feature = "window", path = "window/mod.rs")]
#[cfg_attr(not(feature = "window"), path = "window/absent.rs")]
mod window;

cfg_select! {
    target_family = "wasm" => {
        #[cfg(not(feature = "window"))]
        compile_error!("a game needs Runewheel's feature `window` to play in a browser");

        pub mod browser;


        pub use window::play_in_page;
    }
    _ => {
        #[cfg(feature = "window")]
        mod gpu;
        mod pace;
        #[cfg_attr(windows, path = "process/windows.rs")]
        #[cfg_attr(not(windows), path = "process/unix.rs")]
        mod process;
        mod site;
        mod signals;
        #[cfg_attr(feature = "terminal", path = "terminal/mod.rs")]
        #[cfg_attr(not(feature = "terminal"), path = "terminal/absent.rs")]
        mod terminal;

        #[cfg(feature = "window")]
        pub use gpu::OffscreenGpu;
        pub use process::{alert, run_main};
        pub use site::{SCRIPTS, page};
        pub use signals::Signals;
        pub use sound::WavWriter;
        pub use terminal::{has_terminal, play_in_terminal};
        pub use window::{has_display, play_in_window};
    }
}

use std::ops::ControlFlow;

use runewheel_content::Key;
use runewheel_draw::{Atlas, DrawList, Overlay, Pixmap, Scaling};
use runewheel_world::InputEvent;
use runewheel_world::ui::UiRect;

pub use error::Error;
pub use gamepads::Gamepads;
pub use message::{Message, printable};
pub use sound::Speaker;

/// A running game, as a window or a terminal sees it.
pub trait Playable {
    /// How to present the game. An edit can change its tick rate while it is played.
    fn settings(&self) -> Settings;

    /// What a desktop knows the game's windows by: Wayland's app id, and X11's class.
    fn app_id(&self) -> String {
        "runewheel".into()
    }

    /// The window's icon, of any size.
    fn icon(&self) -> Option<&Pixmap> {
        None
    }

    /// Tells the game whether touch controls are on the screen.
    fn set_touch_controls(&mut self, _are_shown: bool) {}

    /// Tells the game that the player has made it fill the display, or ended that, by other means than its own.
    fn set_fullscreen(&mut self, _is_fullscreen: bool) {}

    /// Whether the game takes text now. If so, gives the box of its caret on the screen, if one shows.
    fn text_input(&self) -> Option<Option<UiRect>> {
        None
    }

    /// Tells the game the text that an input method is composing, which it only draws.
    fn compose(&mut self, _text: &str) {}

    /// Takes in a device's event. Each key's presses and releases alternate, and both may fall between two ticks. A `Hold`
    /// in between is the keyboard repeating the key.
    fn input(&mut self, event: InputEvent<Key>);

    /// Whether the game is in a match, so that it must go on while nobody looks at it.
    fn is_online(&self) -> bool {
        false
    }

    /// The link by which others join the game's match, for the clipboard.
    fn invitation(&self) -> Option<&str> {
        None
    }

    /// Called when the game goes out of sight. A browser may then end it with no further word.
    fn hide(&mut self) {}

    /// Called when a desktop's window closes. If the player is logging off, the process ends as soon as this returns.
    fn close(&mut self) {}

    /// Runs one tick. After `Break` there are no more.
    fn tick(&mut self) -> ControlFlow<()>;

    /// The sorted draw list, interpolated between the tick before last (`alpha` 0) and the last one (`alpha` 1).
    /// It may be asked for before the first tick.
    fn draw(&mut self, alpha: f32) -> (&DrawList, &Atlas);

    /// Tells the game where the pointer is in its window, in the window's own pixels.
    fn point(&mut self, _pixel: [f64; 2]) {}

    /// What is to be drawn over a window of some pixels, which has `_scale` of them to a point. It is asked before each draw.
    fn overlay(&mut self, _window: [u32; 2], _scale: f32) -> Option<Overlay> {
        None
    }

    /// Tells the game how long its last draw list took to render, without any wait for the display.
    fn rendered(&mut self, _time: std::time::Duration) {}

    /// What the game has had to say since it was last asked.
    fn messages(&mut self) -> Vec<Message>;
}

/// What a back end needs to know before a game starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The window's title.
    pub title: String,
    /// Width and height of the screen, in logical pixels.
    pub size: [u32; 2],
    /// The pixels to a character, where a terminal shows glyphs. Without it they follow the terminal's size.
    pub terminal_cell: Option<[u32; 2]>,
    /// Whether the game uses the mouse's buttons, so that a terminal should give them up.
    pub has_mouse: bool,
    /// Ticks in each second.
    pub tick_rate: u32,
    /// How large a window shows the screen.
    pub scaling: Scaling,
    /// Whether a window fills the display.
    pub is_fullscreen: bool,
}

/// What renders the game in a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Renderer {
    /// The GPU if there is one that works; otherwise the CPU, with a line on standard error to say so.
    #[default]
    Auto,
    /// The GPU, or an error.
    Gpu,
    /// The CPU rasteriser.
    Cpu,
}
