//! The debug keys, and the overlay and the inspector that they show in plain lines.

pub(crate) mod inspect;
pub(crate) mod keys;
pub(crate) mod overlay;

pub use self::inspect::Timings;
pub use self::keys::DebugKey;
