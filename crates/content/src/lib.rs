//! Internal to Runewheel: a game's files become its manifest, its mods, its breeds and its assets.
//!
//! Every reader reports all the errors that it finds, each with its place, and goes on with what is left.

#![forbid(unsafe_code)]

mod art;
mod aseprite;
mod assets;
mod breeds;
mod clip;
mod files;
mod fonts;
mod formats;
mod guard;
mod image_file;
mod key;
mod labels;
mod manifest;
pub mod maps;
mod mods;
mod notices;
mod preferences;
mod reader;
mod sheet;
mod sound;
mod soundtrack;
mod tables;
mod theme;
mod touch_screen;
mod translations;
mod tree;
mod unread;
mod updates;

pub use art::AtlasBuilder;
pub use assets::{Assets, Catalogue};
pub use breeds::{Breed, BreedFiles, Component, CopyBudget, Defaults, Explainer, Schemas};
pub use clip::{Clip, Slice};
pub use files::{Blob, BlobReader, Blobs, Contents, Files, Folder, LARGEST_FILE, PARTS, Pack, Zip, read_limited};
pub use fonts::read_font;
pub use key::{Binding, Key};
pub use labels::InputDevice;
pub use manifest::{Bindings, Limits, Manifest, OnlineSettings};
pub use mods::{Mod, ModFiles, Package};
pub use notices::{is_crates_notice, is_games_notice};
pub use preferences::Preferences;
pub use reader::{Reader, has_extension};
pub use sheet::Sheet;
pub use sound::{Samples, Sound, SoundCache, SoundInfo, Stream};
pub use soundtrack::{Soundtrack, Track, Voice, VoiceId};
pub use tables::{RowVisitor, Rows};
pub use theme::{Skin, Theme, WidgetState, WidgetStyle};
pub use touch_screen::TouchLayout;
pub use translations::{TextValue, Translations, lint_letters, lint_markup};
pub use unread::Unread;
pub use updates::{Declaration, Topic, is_version, version_order};
