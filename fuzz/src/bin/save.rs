//! Saves, behind their checksum.

#![no_main]

use runewheel_fuzz::{GAMES, play, resealed};
use runewheel_game::Save;
use runewheel_session::Start;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for game in GAMES.with(Clone::clone) {
        let Ok(save) = Save::from_bytes(&resealed(file)) else { return };
        play(game, Start::Save(save.into()));
    }
});
