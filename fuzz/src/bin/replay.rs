//! Replays, behind their checksum. The saves in them have their own fuzzer.

#![no_main]

use runewheel_fuzz::{GAMES, play, resealed};
use runewheel_session::{Recording, Start};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for game in GAMES.with(Clone::clone) {
        let Ok(recording) = Recording::from_bytes(&resealed(file)) else { return };
        play(game, Start::Replay(recording));
    }
});
