//! Internal to Runewheel: one running game.
//!
//! A [`Cartridge`] is all that a game's files say, and never changes. A [`Game`] is its state: [`Game::step`] is a pure
//! function of that and one tick's [`Input`], and [`Game::draw`] only looks. A [`Session`] is a game with its past and
//! the player's data, and a [`Workbench`] puts a keyboard and the tools of time in front of that.

#![forbid(unsafe_code)]

// The derive names the root package, and is used here too.
extern crate self as runewheel;

mod budget;
mod cartridge;
mod colliders;
mod controls;
mod drive;
mod faults;
mod game;
mod handlers;
mod history;
mod input_file;
mod inspect;
mod levels;
mod lock;
mod natives;
mod picture;
mod profile;
mod recording;
mod reference;
pub mod rust;
mod save;
mod scenery;
mod session;
mod stage;
mod templates;
mod tick;
mod update;
mod viewer;
mod workbench;

pub use cartridge::{Cartridge, Errors};
pub use game::{Game, Snapshot};
pub use input_file::InputFile;
pub use lock::Lock;
pub use profile::{Commit, LocalTime, Store, folder_name, restore_kept};
pub use recording::{Recording, ReplayUpdate};
pub use reference::reference_page;
pub use runewheel_world::{Input, Music};
pub use save::Save;
pub use session::{NotStarted, Plan, Session, Start};
pub use stage::{Report, SoundCue};
pub use viewer::Viewer;
pub use workbench::{Timings, Workbench};

/// What the code of `#[derive(Data)]` refers to.
pub mod internal {
    pub use runewheel_vm::{Fault, Shape, TypeId};

    pub use crate::rust::{Data, Member, Record, Schema, Sink, Source, Variant};
}
