//! Internal to Runewheel.

mod key;

pub use key::Key;
