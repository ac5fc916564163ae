//! Internal to Runewheel: actors, their components and their waiting scripts, as plain data. It runs no scripts.
//!
//! A [`World`] is a few flat arrays, so cloning one is cheap, and the clone goes on exactly as the original would.

#![forbid(unsafe_code)]

mod actor;
pub mod builtin;
mod camera;
mod chance;
mod column;
mod data;
mod digest;
mod effects;
mod grid;
mod input;
mod overlap;
mod owning;
mod record;
mod shape;
mod tasks;
mod touch;
mod world;

pub use actor::{Actor, ActorId, Attachment, BreedId, GroupId, Life, Part, Phase, Row};
pub use camera::Rig;
pub use chance::Chance;
pub use data::{Lasting, PlayerData};
pub use effects::{Burst, Effects, Music, Shake, Spray};
pub use grid::{Grid, Layout};
pub use input::{Action, ActionId, Actions, Input};
pub use record::Counters;
pub use shape::{Bounds, Circle, Polygon, Rectangle, Shape};
pub use tasks::{Cursor, Keeper, Task, Ticket};
pub use touch::{Crowd, Outline};
pub use world::World;
