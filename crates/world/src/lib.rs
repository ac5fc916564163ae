//! Internal to Runewheel: actors, their components and their waiting scripts, as plain data. It runs no scripts.
//!
//! A [`World`] is a few flat arrays, so cloning one is cheap, and the clone goes on exactly as the original would.

#![forbid(unsafe_code)]

mod actor;
pub mod builtin;
mod chance;
mod column;
mod digest;
mod input;
mod overlap;
mod owning;
mod tasks;
mod touch;
mod world;

pub use actor::{Actor, ActorId, BreedId, GroupId, Life, Part, Phase, Row};
pub use chance::Chance;
pub use input::{ActionId, Actions, Input};
pub use tasks::{Cursor, Keeper, Ticket};
pub use touch::Crowd;
pub use world::World;
