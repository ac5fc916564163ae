//! What the tests of the `runewheel` command share: the binary, games in temporary folders, and patient waiting.

use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;

pub(crate) const RUNEWHEEL: &str = env!("CARGO_BIN_EXE_runewheel");
pub(crate) const SQUADRON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/games/squadron");

/// The longest wait. Only a failing test waits this long, so it can allow for a very busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A game of 64x48 pixels on blue, whose one actor has a component with this body, which starts on line 2.
pub(crate) fn game(body: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let manifest = r##"
        id = "Tiny"
        title = "Tiny"
        size = [64, 48]
        background = "#0000ff"
        start = ["main"]
        input = { fire = ["Space", "Z"], quit = ["Q"] }
    "##;
    write(&folder, "game.toml", manifest);
    write(&folder, "breeds/main.toml", "[main]\nMain = {}\n");
    write(&folder, "scripts/main.spell", format!("component Main {{\n{body}\n}}\n"));
    folder
}

pub(crate) fn write(folder: &TempDir, path: &str, contents: impl AsRef<[u8]>) {
    let path = folder.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Repeats `attempt` until it succeeds. If it never does, the test fails with its last complaint.
#[track_caller]
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(Instant::now() < deadline, "gave up waiting: {complaint}"),
        }
        thread::sleep(Duration::from_millis(20));
    }
}
