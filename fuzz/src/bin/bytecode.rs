//! Bytecode files, behind their checksum.

#![no_main]

use runewheel_fuzz::{accepted, resealed};
use runewheel_game::Cartridge;
use runewheel_session::{Session, SessionOptions, Start};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some(script) = accepted(Cartridge::script("a.spellc", &resealed(file), Some(100_000), None)) else { return };
    script.program.disassemble();
    let Ok(mut session) = Session::new(script, Start::Seed(0), SessionOptions::default(), drop) else { return };
    _ = session.run_main();
    session.game.hash();
});
