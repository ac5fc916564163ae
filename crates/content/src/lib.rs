//! Internal to Runewheel: a game's files become its manifest, its mods, its breeds and its images.
//!
//! Every reader reports all the errors that it finds, each with its place, and goes on with what is left.

#![forbid(unsafe_code)]

mod breeds;
mod data;
mod files;
mod images;
mod key;
mod manifest;
mod mods;
mod reader;

pub use breeds::{Breed, BreedFiles, Component, Defaults, Explainer, Room, Schemas};
pub use files::{Files, Folder, LARGEST_FILE, PARTS, Zip, read_limited};
pub use images::Images;
pub use key::{Binding, Key};
pub use manifest::{Limits, Manifest};
pub use mods::{Mod, ModFiles, Package};
pub use reader::Reader;
