//! Saves, behind their checksum.

#![no_main]

use runewheel_fuzz::{GAME, play, resealed};
use runewheel_game::{Save, Start};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(save) = Save::from_bytes(&resealed(file)) {
        play(GAME.with(Clone::clone), Start::Save(save.into()));
    }
});
