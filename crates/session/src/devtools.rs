//! The developer's tools: their keys, the overlay that they draw, the inspector and the asset viewer.

pub(crate) mod inspect;
pub(crate) mod keys;
pub(crate) mod overlay;
mod viewer;

pub use self::inspect::Timings;
pub use self::keys::Tool;
pub use self::viewer::Viewer;
