//! What the fuzzers share. Each holds a reader to one rule: it refuses, or it gives something that can be used.

use std::rc::Rc;

use runewheel_content::{Blobs, Contents, Folder, Pack};
use runewheel_game::{Cartridge, Errors, Registry};
use runewheel_session::{Session, SessionOptions, Start};

/// Limits under which no script is slow, so that a run which takes long is the engine's fault.
const LIMITS: &str = "\n[limits]\nfuel = 2000000\ntick_fuel = 4000000\nallocation = 2000000\ntick_allocation = 4000000
memory = 8000000\nactors = 2000\nfibers = 2000\ntick_touches = 20000\ntick_output = 400\n";

/// The files of a game and of its mods, in memory.
pub struct GameFiles {
    pub game: Contents,
    pub mods: Vec<Contents>,
}

impl GameFiles {
    /// Reads all of a pack, unless some of it is damaged.
    pub fn of(pack: &Pack) -> Option<Self> {
        let read = |files: &Blobs| -> Option<Contents> {
            files.iter().map(|(path, blob)| Some((path.clone(), blob.read().ok()?))).collect()
        };
        Some(Self { game: read(&pack.game)?, mods: pack.mods.iter().map(read).collect::<Option<_>>()? })
    }
}

/// A game of this repository, under those limits.
pub fn gather(folder: &str) -> GameFiles {
    let folder = Folder([env!("CARGO_MANIFEST_DIR"), "..", folder].iter().collect());
    let (pack, loaded) = Pack::gather(&folder, folder.mods(&[]), false, |files, mods| {
        Cartridge::load_with_tests(files, mods, &Rc::default())
    });
    loaded.expect("the game loads");
    let mut pack = GameFiles::of(&pack).expect("its files can be read");
    let manifest = pack.game.entry("game.toml".into()).or_default();
    let lines = String::from_utf8_lossy(manifest).replace("limits.tick_output = 400", "") + LIMITS;
    *manifest = lines.into();
    pack
}

/// Loads a game. Its natives and its sounds are kept from one run to the next, which makes those several times as quick.
pub fn load(files: &Contents, mods: &[Contents]) -> Result<Rc<Cartridge>, Errors> {
    let mods: Vec<_> = mods.iter().map(|files| Ok(Box::new(files.clone()) as _)).collect();
    REGISTRY.with(|registry| Cartridge::load_with_tests(files, &mods, registry))
}

thread_local! {
    static REGISTRY: Rc<Registry> = Rc::default();
    /// The files of the game that holds every kind of script's state.
    pub static FILES: Contents = gather("crates/game/tests/stored/1/menagerie/game").game;
    /// The menagerie, and the game that holds the state of the built-in components.
    pub static GAMES: [Rc<Cartridge>; 2] = ["menagerie", "fair"].map(|name| {
        let pack = gather(&format!("crates/game/tests/stored/1/{name}/game"));
        load(&pack.game, &pack.mods).expect("the game loads")
    });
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
    let Ok(mut session) =
        Session::new(game, start, SessionOptions { verifies: !is_replay, ..SessionOptions::default() }, drop)
    else {
        return;
    };
    while session.position() < if is_replay { 100 } else { 4 } && !session.is_over() {
        match session.tick(Vec::new()) {
            Err(_) if is_replay => break,
            played => played.expect("a save misses nothing"),
        }
    }
    session.screenshot(None);
}
