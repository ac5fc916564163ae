//! The engine's features. Each module holds all of one: its components, its methods for Rust, the natives that forward
//! to those, and its system.

pub(crate) mod actors;
pub(crate) mod animation;
pub(crate) mod assets;
pub(crate) mod camera;
pub(crate) mod canvas_group;
pub(crate) mod collision;
pub(crate) mod components;
pub(crate) mod drawing;
pub(crate) mod effects;
pub(crate) mod events;
pub(crate) mod groups;
pub(crate) mod input;
pub(crate) mod lights;
pub(crate) mod migrations;
pub(crate) mod mover;
pub(crate) mod online;
pub(crate) mod particles;
pub(crate) mod player_data;
pub(crate) mod players;
pub(crate) mod queries;
pub(crate) mod random;
pub(crate) mod run;
pub(crate) mod settings;
pub(crate) mod solids;
pub(crate) mod sound;
pub(crate) mod sprite;
pub(crate) mod tilemap;
pub(crate) mod time;
pub(crate) mod translation;
pub(crate) mod ui;
pub(crate) mod viewport;

use crate::bind::Registry;

/// What games in Rust are written against. The root package exports it.
pub mod api {
    pub use super::animation::{Animation, AnimationEnd};
    pub use super::canvas_group::CanvasGroup;
    pub use super::collision::{Collider, TouchEnd, TouchStart};
    pub use super::effects::{Bloom, Blur, ColorGrade, Crt, Fade, Shockwave, Vignette};
    pub use super::lights::Light;
    pub use super::mover::Mover;
    pub use super::particles::Particles;
    pub use super::player_data::{Lasts, Loaded, Saved};
    pub use super::players::{Player, PlayerJoined, PlayerLeft};
    pub use super::queries::FlowField;
    pub use super::random::Random;
    pub use super::solids::{Hit, Solid};
    pub use super::sound::{AudioSource, Playback, SoundHandle};
    pub use super::sprite::Sprite;
    pub use super::ui::menu::{Chosen, Dialogue, Menu};
    pub use super::ui::{SlotEvent, Widget};
    pub use super::viewport::Viewport;
    pub use crate::bind::{
        Action, Actor, AsName, Breed, Canvas, Component, Context, Declaration, Font, Group, Image, Map, Native, Serde,
        Sound, UiStyle, View,
    };
    pub use runewheel_content::TextValue;
    pub use runewheel_ui::UiAnchor;
    pub use runewheel_world::ui::UiKey;
}

impl Default for Registry {
    /// All of the engine's features, and nothing of a game's own.
    ///
    /// Their order is that of the natives' page, and that in which systems share a phase of the tick. Bytecode names a
    /// field by its position, so a new field goes at the end of its component.
    fn default() -> Self {
        Self::with_built_in(&[
            run::register,
            time::register,
            players::register,
            input::register,
            online::register,
            actors::register,
            events::register,
            groups::register,
            components::register,
            random::register,
            sprite::register,
            collision::register,
            player_data::register,
            migrations::register,
            drawing::register,
            camera::register,
            animation::register,
            particles::register,
            tilemap::register,
            translation::register,
            ui::register,
            settings::register,
            mover::register,
            solids::register,
            queries::register,
            sound::register,
            lights::register,
            effects::register,
            viewport::register,
            canvas_group::register,
            assets::register,
        ])
    }
}

impl Registry {
    /// The registry of one build of a game's own program, before the program has added anything.
    pub fn of_program(build: u64) -> Self {
        let mut registry = Self::default();
        registry.build = Some(build);
        registry
    }
}

/// A number that is kept between two others. One that is not a number counts as 0.
pub(crate) fn clamped(number: f64, least: f64, most: f64) -> f64 {
    if number.is_nan() { 0.0f64 } else { number }.clamp(least, most)
}
