//! Internal to Runewheel: all that surrounds a running game.
//!
//! A [`Session`] gives a game its input and acts on its output. It keeps the game's past, for replays and rewinding, and the
//! player's data. An [`InteractiveSession`] puts key bindings and the developer's tools in front of that.
//! A [`Server`] keeps several sessions in step over a network.

#![forbid(unsafe_code)]

mod debug;
mod history;
mod input;
mod interactive;
mod log;
mod online;
mod prediction;
mod recording;
mod session;
mod storage;
mod test_runner;
mod viewer;

pub use debug::{DebugKey, Timings};
pub use input::InputFile;
pub use interactive::InteractiveSession;
pub use log::{Log, LogEntry};
pub use online::{Guest, Link, Listener, NEW_ROOM, Network, OnlinePlay, RoomOptions, Server};
pub use prediction::Rollbacks;
pub use recording::{Recording, ReplayUpdate};
pub use session::{NotStarted, Session, SessionOptions, Start};
pub use storage::{Commit, FileStore, export_data, folder_name, import_data, restore_kept};
pub use test_runner::CompareScreen;
pub use viewer::Viewer;
