//! Runewheel is an engine for 2D and isometric games in which the whole running game is a value.
//!
//! A game is a folder of data and scripts, which the `runewheel` command plays. With this crate it can also have
//! [`Component`]s in Rust, and is then a program of its own: see [`Game`]. Either way it plays in a window, a terminal,
//! a browser or headless, and can be saved, replayed and rewound with no code for that.
//!
//! ```no_run
#![doc = include_str!("../examples/walker/main.rs")]
//! ```
//!
//! [`spell`] puts the script language into a Rust program that has no game.

mod app;
mod assets;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod error;
mod game;
mod network;
mod run;
pub mod spell;
#[cfg(target_family = "wasm")]
mod web;

/// A vector of two 64-bit floats: Spell's `vec2`.
pub use glam::DVec2 as Vec2;
/// A vector of three 64-bit floats: Spell's `vec3`.
pub use glam::DVec3 as Vec3;
pub use glam::{dvec2 as vec2, dvec3 as vec3};
/// Lets a struct or an enum be part of a game, under its own name. Its fields must be [`Data`](trait@Data) too.
///
/// A type, a field or a variant that has been renamed can state its old name, so that older saves keep its value. With
/// `#[data(default)]`, a field of a struct that a breed or an older save lacks comes from its `Default`, as a component's does.
///
/// ```
/// #[derive(runewheel::Data, Default)]
/// #[data(default)]
/// struct Purse {
///     #[data(was = "gold")]
///     coins: u32,
/// }
/// ```
pub use runewheel_derive::Data;
/// The [`Assets`] in a folder of the crate, built into the program: `embed!("assets")`.
///
/// A debug build reads the folder instead for as long as that is there, so that edits show while the game is played.
/// `tests/` is left out, and the command `test` reads it from the folder.
pub use runewheel_derive::embed;
pub use runewheel_draw::{Align, Blend};
pub use runewheel_game::api::*;
pub use runewheel_vm::{Color, Data, Record};
pub use runewheel_world::{Body, Bounds, Bus, Circle, Overlap, Polygon, Rectangle, Shape};

pub use self::assets::Assets;
pub use self::error::Error;
pub use self::game::Game;
pub use self::run::Run;

/// What the macros and the `runewheel` command refer to. It is not public API.
#[doc(hidden)]
pub mod internal {
    pub use runewheel_derive::template;
    pub use runewheel_vm::derive_support::*;

    pub use crate::assets::embedded;
    #[cfg(not(target_family = "wasm"))]
    pub use crate::cli::{engine, main};
    #[cfg(target_family = "wasm")]
    pub use crate::web::engine;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
#[doc = include_str!("../docs/ui.md")]
struct Manual;
