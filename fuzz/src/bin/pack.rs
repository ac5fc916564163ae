//! Packed games, behind their checksum, and so the manifests, mods and sheets in them.

#![no_main]

use runewheel_content::{Blob, Pack, TouchLayout};
use runewheel_fuzz::{GameFiles, accepted, load, play, resealed};
use runewheel_session::Start;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    Pack::from_tail(&Blob::new(file.to_vec()));
    // The input is a pack's index, which has all its small files.
    let index = resealed(file);
    let pack = Pack::open(&Blob::new([&index[..], &(index.len() as u64).to_le_bytes()].concat()));
    let Some(pack) = pack.ok().as_ref().and_then(GameFiles::of) else { return };
    let Some(game) = accepted(load(&pack.game, &pack.mods)) else { return };
    TouchLayout::of(&game.manifest);
    // A game may allow itself any time and room.
    if game.manifest.limits.tick_fuel <= 4_000_000 && game.manifest.limits.memory <= 8_000_000 {
        play(game, Start::Seed(0));
    }
});
