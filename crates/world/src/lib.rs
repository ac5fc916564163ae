//! Internal to Runewheel: actors, their components and their waiting scripts, as plain data. It runs no scripts.
//!
//! A [`World`] is a few flat arrays, so cloning one is cheap, and the clone goes on exactly as the original would.

#![forbid(unsafe_code)]

// The derive names the root package, and is used here too.
extern crate self as runewheel;
use runewheel_vm::derive_support as internal;

mod audio;
pub mod builtin;
mod camera;
mod collision;
mod cosmetics;
mod grid;
mod input;
mod level;
mod player_data;
mod players;
mod projection;
mod settings;
mod store;
mod time;
pub mod ui;

pub use audio::{Audio, Bus, BusSettings, Fader, Music, PlayingSound};
pub use builtin::Body;
pub use camera::Camera;
pub use collision::bounds::Bounds;
pub use collision::broad_phase::Filter;
pub use collision::collider::{ColliderShape, PlacedCollider};
pub use collision::contact::Overlap;
pub use collision::controller::{CharacterController, FlowCell};
pub use collision::convex::Convex;
pub use collision::extent::{Extent, Form};
pub use collision::hash_grid::HashGrid;
pub use collision::outlines::points_of;
pub use collision::shape::{Circle, Polygon, Rectangle, Shape, outline};
pub use collision::solid_box::{Contact, Region, SolidBox, Terrain, cast, cast_shape};
pub use collision::spatial_index::{Basis, IndexLayer, Rows, Search};
pub use collision::touches::{Crowd, Touches};
pub use cosmetics::{Burst, BurstParams, Cosmetics, Shake};
pub use grid::{Grid, Layout};
pub use input::{ActionId, ActionState, Environment, Input, InputEvent, InputState, LONGEST_TYPED, Queued, as_typed};
pub use level::{Level, ObjectId};
pub use player_data::{DataChange, DataKey, PersistentValue, PlayerData, SaveInfo};
pub use players::{PlayerId, PlayerState, Players, Presence};
pub use projection::{Perspective, Projection};
pub use runewheel_vm::Rng;
pub use settings::Settings;
pub use store::actor::{
    ActorEntry, ActorId, ActorRef, Attachment, BreedId, ComponentInstance, ComponentStatus, GroupId, Life, Row,
};
pub use store::fields::FieldsMut;
pub use store::interpolation::Appearance;
pub use store::rests::{Rest, Scope};
pub use store::saving::{ActorState, InstanceState, WorldHeader};
pub use store::schedule::{ScheduleEntry, UpdateKind};
pub use store::tasks::{Cursor, FiberOwner, Task, Ticket};
pub use store::world::World;
pub use time::{LocalTime, Tempo};
