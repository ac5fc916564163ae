//! Internal to Runewheel: the user interface, in immediate mode.
//!
//! Each tick goes the same way. [`UiFrame::begin`] tries the players' input against what the last tick has laid out,
//! which gives [`Response`]s. Scripts then declare their widgets, each of which takes its response. [`UiFrame::finish`]
//! lays those out into the world's [`Ui`](runewheel_world::ui::Ui), which is all that lasts until the next tick.

#![forbid(unsafe_code)]

mod edit;
mod focus;
mod frame;
mod keys;
mod layout;
mod overlays;
mod paint;
mod pointer;
mod style;
mod tree;

pub use edit::{Edit, apply_edit};
pub use focus::FocusWish;
pub use frame::{Response, UiFrame};
pub use style::{Kind, Look, UiStyleId};
pub use tree::{Content, Node, Options, Placement, Tree, UiAnchor};
