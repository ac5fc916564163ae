//! Internal to Runewheel: one running game.
//!
//! A [`Cartridge`] is all that a game's files say, and never changes. A [`Game`] is its state: [`Game::step`] is a pure
//! function of that and one tick's [`Input`], and [`Game::draw`] only looks.

#![forbid(unsafe_code)]

mod budget;
mod cartridge;
mod controls;
mod drive;
mod game;
mod handlers;
mod input_file;
mod natives;
mod picture;
mod reference;
mod stage;
mod templates;
mod tick;

pub use cartridge::{Cartridge, Errors};
pub use controls::Controls;
pub use game::Game;
pub use input_file::InputFile;
pub use reference::reference_page;
pub use runewheel_world::Input;
pub use stage::Report;
