//! Internal to Runewheel: one running game.
//!
//! A [`Cartridge`] is all that a game's files say, and never changes. A [`RunningGame`] is its state:
//! [`RunningGame::step`] is a pure function from that and one tick's input to the next state and an [`Output`], and
//! [`RunningGame::draw`] only looks.
//!
//! The core is `cartridge`, `sim` and `bind`. Each module in `features` adds itself, and the core knows none by name.

#![forbid(unsafe_code)]

// The derive names the root package, and is used here too.
extern crate self as runewheel;
use runewheel_vm::derive_support as internal;

mod bind;
mod cartridge;
mod features;
mod game;
mod loader;
mod lock;
mod render;
mod save;
mod sim;
pub mod wire;

pub use bind::{Flag, Registry};
pub use cartridge::{Cartridge, Errors};
pub use features::tilemap::MapRenderer;
pub use game::{Drawn, RunningGame, Snapshot};
pub use lock::Lock;
pub use save::{Arrival, Save};
pub use sim::{Explanation, FaultReport, FaultSite, Output, Report, SaveRequest, SoundCue, ViewTransform, single};

/// What games in Rust are written against. The root package exports it.
pub mod api {
    pub use crate::bind::{
        Action, Actor, AsName, Breed, Canvas, Component, Context, Declaration, Font, Group, Image, Map, Native, Serde,
        Sound, View,
    };
    pub use crate::features::animation::{Animation, AnimationEnd};
    pub use crate::features::collision::Collider;
    pub use crate::features::mover::Mover;
    pub use crate::features::particles::Particles;
    pub use crate::features::player_data::{Lasts, Loaded, Saved};
    pub use crate::features::random::Random;
    pub use crate::features::solids::{Hit, Solid};
    pub use crate::features::sound::Playback;
    pub use crate::features::sprite::Sprite;
    pub use crate::features::widgets::{Chosen, Dialogue, Menu};
}
