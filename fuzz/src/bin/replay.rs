//! Replays, behind their checksum. The saves in them have their own fuzzer.

#![no_main]

use runewheel_fuzz::{GAME, play, resealed};
use runewheel_game::{Recording, Start};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(recording) = Recording::from_bytes(&resealed(file)) {
        play(GAME.with(Clone::clone), Start::Replay(recording));
    }
});
