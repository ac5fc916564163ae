//! Internal to Runewheel: one running game.
//!
//! A [`Cartridge`] is all that a game's files say, and never changes. A [`RunningGame`] is its state:
//! [`RunningGame::step`] is a pure function from that and one tick's input to the next state and an [`Output`], and
//! [`RunningGame::draw`] only looks.
//!
//! The core is `cartridge`, `sim` and `bind`. Each module in `features` adds itself, and the core knows none by name.

#![forbid(unsafe_code)]

// The derive names the root package, and is used here too.
extern crate self as runewheel;
use runewheel_vm::derive_support as internal;

mod bind;
mod cartridge;
mod features;
mod game;
mod loader;
mod lock;
mod render;
mod save;
mod sim;
pub mod wire;

pub use bind::{Flag, NativeCodePolicy, Registry};
pub use cartridge::{Cartridge, Errors};
pub use features::api;
pub use features::tilemap::MapRenderer;
pub use features::ui::PRELUDE;
pub use game::{Drawn, RunningGame};
pub use loader::{Names, Purpose};
pub use lock::Lock;
pub use save::{Arrival, Save};
pub use sim::{
    Connection, ConnectionState, Explanation, FaultReport, FaultSite, Inspection, Local, MatchRequest, Observation,
    Observer, Output, Phase, Report, Rumble, SaveRequest, ScreenCheck, SharedObserver, Shot, Snapshot, SoundCue,
    ViewTransform, single,
};
