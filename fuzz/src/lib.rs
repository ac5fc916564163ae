//! What the fuzzers share. Each holds a reader to one rule: it refuses, or it gives something that can be used.

use std::rc::Rc;

use runewheel_content::{Contents, Folder, Pack};
use runewheel_game::{Cartridge, Errors, Input, Plan, Session, Start};

/// Limits under which no script is slow, so that a run which takes long is the engine's fault.
const LIMITS: &str = "\n[limits]\nfuel = 2000000\ntick_fuel = 4000000\nallocation = 2000000\ntick_allocation = 4000000
memory = 8000000\nactors = 2000\nfibers = 2000\ntick_touches = 20000\n";

/// The files of a game in this repository, under those limits.
pub fn files(folder: &str) -> Contents {
    let folder = Folder([env!("CARGO_MANIFEST_DIR"), "..", folder].iter().collect());
    let (mut pack, loaded) = Pack::gather(&folder, Vec::new(), |files, _| Cartridge::load(files));
    loaded.expect("the game loads");
    pack.game.entry("game.toml".into()).or_default().extend(LIMITS.bytes());
    pack.game
}

thread_local! {
    /// The files of the game that holds every kind of state.
    pub static FILES: Contents = files("crates/game/tests/stored/1/menagerie/game");
    /// That game.
    pub static GAME: Rc<Cartridge> = FILES.with(|files| Cartridge::load(files).expect("the game loads"));
}

/// A stored file with the checksum that its other bytes call for, so that a change gets past that.
pub fn resealed(file: &[u8]) -> Vec<u8> {
    let body = &file[..file.len().saturating_sub(8)];
    [body, &xxhash_rust::xxh3::xxh3_64(body).to_le_bytes()].concat()
}

/// What has been read, if anything has. Errors must be fit to show.
pub fn accepted<T>(read: Result<T, Errors>) -> Option<T> {
    read.inspect_err(|errors| assert!(errors.to_string().starts_with("error"))).ok()
}

/// Plays and draws a few ticks, each of which must survive a save.
pub fn play(game: Rc<Cartridge>, start: Start) {
    let is_replay = matches!(start, Start::Replay(_));
    let Ok(mut session) = Session::new(game, start, Plan { verifies: !is_replay, ..Plan::default() }, drop) else {
        return;
    };
    while session.position() < if is_replay { 100 } else { 4 } && !session.is_over() {
        match session.tick(Input::default()) {
            Err(_) if is_replay => break,
            played => played.expect("a save misses nothing"),
        }
    }
    session.game.screenshot();
}
