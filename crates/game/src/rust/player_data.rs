//! Save slots and persistent values, as Rust code has them.

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_vm::Fault;
use runewheel_vm::arithmetic::canonical_bits;
use runewheel_world::{Lasting, SlotInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Canvas, Context, Serde, View};
use crate::budget::GAME;

/// Sent to every actor once the game has been saved in a slot, or could not be.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The slot's name.
    pub slot: String,
    /// Why it could not be, in words for the player.
    pub error: Option<String>,
}

/// Sent to every actor of the game that was loaded from a slot or, if that failed, of the game that goes on.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The slot's name.
    pub slot: String,
    /// Why it failed, in words for the player.
    pub error: Option<String>,
}

impl View<'_> {
    fn slot_info(&self, slot: &str) -> Option<&SlotInfo> {
        Some(self.cx.host.slot(GAME, slot)?.1)
    }

    /// Whether a slot holds a save.
    pub fn has_save(&self, slot: &str) -> bool {
        self.slot_info(slot).is_some()
    }

    /// The slots that hold a save, in sorted order.
    pub fn saved_games(&self) -> Vec<String> {
        self.cx.host.saved_games(GAME)
    }

    /// The note that a slot's save was given. `None` if the slot is empty.
    pub fn save_note(&self, slot: &str) -> Option<&str> {
        Some(&self.slot_info(slot)?.note)
    }

    /// The game's `version` when a slot was saved.
    pub fn save_version(&self, slot: &str) -> Option<&str> {
        Some(&self.slot_info(slot)?.version)
    }

    /// When a slot was saved, on the player's clock: `2030-01-31 18:05`.
    pub fn save_date(&self, slot: &str) -> Option<&str> {
        Some(&self.slot_info(slot)?.date)
    }

    /// When a slot was saved, in seconds since 1970.
    pub fn save_time(&self, slot: &str) -> Option<i64> {
        Some(self.slot_info(slot)?.time)
    }

    /// The value that was [remembered](Context::remember) by this key, if it is of this type.
    pub fn recall<T: Lasts>(&self, key: &str) -> Option<T> {
        let value = T::recall(self.cx.host.recall(GAME, key)?);
        self.cx.host.has_misread.update(|it| it || value.is_none());
        value
    }

    /// The keys that have a remembered value, in sorted order.
    pub fn remembered_keys(&self) -> Vec<String> {
        self.cx.host.remembered_keys(GAME)
    }
}

impl Context<'_> {
    /// Keeps a value from run to run. Loading a save does not change it.
    #[track_caller]
    pub fn remember(&mut self, key: &str, value: impl Lasts) {
        self.attempt(|cx| Ok::<_, Fault>(cx.host.remember(GAME, key, value.remember()?)?));
    }

    /// Drops the value that has this key.
    pub fn forget(&mut self, key: &str) {
        self.view.cx.host.forget(GAME, key);
    }

    /// Saves the whole game in a slot, when this tick is over. [`Saved`] then tells how that went.
    #[track_caller]
    pub fn save_game(&mut self, slot: &str) {
        self.save_game_with_note(slot, "");
    }

    /// Saves the game with a note of up to 4,096 bytes, such as the name of the level.
    #[track_caller]
    pub fn save_game_with_note(&mut self, slot: &str, note: &str) {
        self.attempt(|cx| cx.host.save_game(GAME, slot, note));
    }

    /// Goes on from a slot's save, when this tick is over. [`Loaded`] then tells how that went. An empty slot is a fault.
    #[track_caller]
    pub fn load_game(&mut self, slot: &str) {
        self.attempt(|cx| cx.host.load_game(GAME, slot));
    }

    /// Empties a slot.
    #[track_caller]
    pub fn delete_save(&mut self, slot: &str) {
        self.attempt(|cx| cx.host.delete_save(GAME, slot));
    }
}

impl Canvas<'_> {
    /// The screen as it was when a slot was saved, stretched over a rectangle.
    pub fn thumbnail(&mut self, slot: &str, top_left: DVec2, size: DVec2) {
        self.0.cx.host.draw_thumbnail(GAME, slot, top_left, size);
    }
}

/// What can be kept from run to run: `i64` or a narrower integer, `f64`, `bool`, `String`, or any type in a [`Serde`].
pub trait Lasts: Sized {
    #[doc(hidden)]
    fn remember(self) -> Result<Lasting, Fault>;

    #[doc(hidden)]
    fn recall(value: &Lasting) -> Option<Self>;
}

macro_rules! lasts {
    ($($ty:ty: $variant:ident, $remember:expr, $recall:expr;)*) => {$(
        impl Lasts for $ty {
            fn remember(self) -> Result<Lasting, Fault> {
                Ok(Lasting::$variant($remember(self)))
            }

            fn recall(value: &Lasting) -> Option<Self> {
                if let Lasting::$variant(value) = value.clone() { $recall(value).try_into().ok() } else { None }
            }
        }
    )*};
}

lasts! {
    i64: Int, i64::from, i64::from;
    i32: Int, i64::from, i64::from;
    i16: Int, i64::from, i64::from;
    i8: Int, i64::from, i64::from;
    u32: Int, i64::from, i64::from;
    u16: Int, i64::from, i64::from;
    u8: Int, i64::from, i64::from;
    bool: Bool, bool::from, bool::from;
    String: String, std::rc::Rc::from, |text: std::rc::Rc<str>| text.to_string();
}

impl Lasts for f64 {
    fn remember(self) -> Result<Lasting, Fault> {
        Ok(Lasting::Float(canonical_bits(self)))
    }

    fn recall(value: &Lasting) -> Option<Self> {
        match *value {
            Lasting::Float(bits) => Some(Self::from_bits(bits)),
            Lasting::Int(int) => Some(int as Self),
            _ => None,
        }
    }
}

impl<T: Serialize + DeserializeOwned> Lasts for Serde<T> {
    fn remember(self) -> Result<Lasting, Fault> {
        ron::to_string(&self.0).map_err(Fault::new)?.remember()
    }

    fn recall(value: &Lasting) -> Option<Self> {
        if let Lasting::String(text) = value { ron::from_str(text).ok().map(Self) } else { None }
    }
}
