//! What a Rust program adds to a game: components, events, shapes, natives and flags.
//!
//! A Rust type is declared to scripts as the Spell source that it would be, and its values lie in the same slots. So
//! breeds, the checker, saves and the hash treat it as any other, and know nothing of Rust. A handler works on a copy,
//! which is read before it runs and written back after. No other handler runs in between.

mod builtin;
mod canvas;
mod component;
mod context;
mod data;
mod extension;
pub(crate) mod kit;
mod native;
mod player_data;
mod schema;
mod values;
mod view;

pub(crate) use self::builtin::{ALIGNS, AlignId};
pub use self::builtin::{Action, Actor, Body, Breed, Collider, Font, Group, Image, Map, Sound, Sprite};
pub use self::canvas::Canvas;
pub use self::component::{Component, Declaration};
pub use self::context::{Context, Random};
pub use self::data::{Data, Record, Sink, Source};
pub(crate) use self::extension::Linked;
pub use self::extension::{Extension, Flag};
pub use self::kit::{Animation, AnimationEnd, Chosen, Dialogue, Hit, Menu, Mover, Particles, Playback, Solid};
pub use self::native::Native;
pub use self::player_data::{Lasts, Loaded, Saved};
pub use self::schema::{Member, Schema, Variant};
pub use self::values::Serde;
pub use self::view::View;
