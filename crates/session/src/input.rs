//! The sources of a tick's input: the player's keys, and a file.

mod bindings;
mod file;
mod interface;
mod players;

use self::bindings::Controls;
pub use self::file::InputFile;
pub(crate) use self::players::LocalPlayers;
