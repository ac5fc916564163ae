//! The sources of a tick's input: the player's keys, and a file.

mod bindings;
mod file;

pub(crate) use self::bindings::Controls;
pub use self::file::InputFile;
