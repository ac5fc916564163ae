//! Internal to Runewheel: the debugger, the profiler, the console and the panels of a running game.
//!
//! All of them look at a game from outside, and none touches a clock or the disk. An engine that only plays links none of this.

#![forbid(unsafe_code)]

mod console;
mod dap;
mod debugger;
mod panels;
mod profiler;
#[cfg(test)]
mod testing;
mod tuning;
mod variables;

pub use dap::{Adapter, Launch, read_message};
pub use panels::{Panels, PlainPanels};
pub use profiler::{Clock, Profiler};
pub use tuning::EditFile;
