//! How Rust code joins a game: components, events, natives and flags. The engine's features and a game's own program
//! both add theirs to a [`Registry`], and act through a [`View`], a [`Context`] or a [`Canvas`].
//!
//! A Rust type is declared to scripts as the Spell type that it would be, and its values lie in the same slots. So
//! breeds, the checker, saves and the hash treat it as any other, and know nothing of Rust. A handler works on a copy,
//! which is read before it runs and written back after. No other handler runs in between.

mod canvas;
mod component;
mod context;
mod linked;
mod names;
mod native;
mod registry;
mod serde;
mod spell_source;
mod view;

pub use self::canvas::Canvas;
pub use self::component::{Component, Declaration};
pub(crate) use self::component::{in_record, write};
pub use self::context::Context;
pub(crate) use self::linked::Linked;
pub use self::names::{Action, Actor, AsName, Breed, Font, Group, Image, Map, Sound, UiStyle};
pub(crate) use self::names::{Id, unknown};
pub use self::native::Native;
pub(crate) use self::native::{with_context, with_view};
pub use self::registry::{Flag, NativeCodePolicy, Registry};
pub use self::serde::Serde;
pub use self::view::View;
