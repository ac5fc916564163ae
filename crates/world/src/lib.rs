//! Internal to Runewheel: actors, their components and their waiting scripts, as plain data. It runs no scripts.
//!
//! A [`World`] is a few flat arrays, so cloning one is cheap, and the clone goes on exactly as the original would.

#![forbid(unsafe_code)]

// The derive names the root package, and is used here too.
extern crate self as runewheel;
use runewheel_vm::derive_support as internal;

mod actor;
mod agenda;
mod between;
mod block;
mod blocks;
mod bounds;
pub mod builtin;
mod camera;
mod chance;
mod digest;
mod effects;
mod fields;
mod figure;
mod grid;
mod input;
mod level;
mod overlap;
mod owning;
mod player_data;
mod record;
mod release;
mod rests;
mod shape;
mod space;
mod tasks;
mod touch;
mod walker;
mod world;

pub use actor::{Actor, ActorId, ActorRef, Attachment, BreedId, GroupId, Life, Part, Phase, Row};
pub use agenda::{Duty, Seat};
pub use block::{Block, Contact, Region, Terrain, cast};
pub use blocks::Blocks;
pub use bounds::Bounds;
pub use builtin::Body;
pub use camera::Camera;
pub use chance::Chance;
pub use effects::{Burst, Effects, Music, Shake, Spray};
pub use fields::FieldsMut;
pub use figure::{Contour, Figure};
pub use grid::{Grid, Layout};
pub use input::{ActionId, ActionState, Input, InputEvent, InputState};
pub use level::{Level, ObjectId};
pub use player_data::{DataChange, DataKey, Lasting, PlayerData, SlotInfo};
pub use record::{Header, Progress, Standing};
pub use rests::{Rest, Scope};
pub use shape::{Circle, Polygon, Rectangle, Shape};
pub use space::{Perspective, Space};
pub use tasks::{Cursor, Keeper, Task, Ticket};
pub use touch::{Crowd, Touches};
pub use walker::Walker;
pub use world::World;
