//! Packed games, behind their checksum, and so the manifests, mods and sheets in them.

#![no_main]

use std::io::Cursor;

use runewheel_content::{Pack, TouchLayout};
use runewheel_fuzz::{accepted, load, play, resealed};
use runewheel_session::Start;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    Pack::from_tail(Cursor::new(file));
    let Ok(pack) = Pack::from_bytes(&resealed(file)) else { return };
    let Some(game) = accepted(load(&pack.game, &pack.mods)) else { return };
    TouchLayout::of(&game.manifest);
    // A game may allow itself any time and room.
    if game.manifest.limits.tick_fuel <= 4_000_000 && game.manifest.limits.memory <= 8_000_000 {
        play(game, Start::Seed(0));
    }
});
