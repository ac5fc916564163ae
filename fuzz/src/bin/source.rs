//! Spell source, as a script with a `main` and as one more file of a game.

#![no_main]

use runewheel_fuzz::{FILES, accepted, load, play};
use runewheel_game::Cartridge;
use runewheel_session::{Session, SessionOptions, Start};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let Some(script) = accepted(Cartridge::script("a.spell", source, Some(100_000), None)) else { return };
    let bytecode = script.program.module().to_bytes();
    Cartridge::script("a.spellc", &bytecode, Some(100_000), None).expect("what compiles also verifies");
    _ = Session::new(script, Start::Seed(0), SessionOptions::default(), drop).map(|mut session| session.run_main());

    let mut files = FILES.with(Clone::clone);
    files.insert("scripts/all.spell".into(), source.into());
    accepted(load(&files, &[])).into_iter().for_each(|game| play(game, Start::Seed(0)));
});
