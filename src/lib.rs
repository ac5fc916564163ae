//! Runewheel is an engine for 2D and isometric games in which the whole running game is a value.
//!
//! Games are played with the `runewheel` command. [`spell`] puts its script language into any Rust program.

pub mod spell;

/// A vector of two 64-bit floats: Spell's `vec2`.
pub use glam::DVec2 as Vec2;
/// A vector of three 64-bit floats: Spell's `vec3`.
pub use glam::DVec3 as Vec3;
