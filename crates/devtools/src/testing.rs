//! What the unit tests share: a small game in a session, whose files are in memory.

use std::cell::RefCell;
use std::collections::BTreeMap;

use runewheel_game::Cartridge;
use runewheel_session::{InputFile, InteractiveSession, Session, SessionOptions, Start};

pub(crate) const BREEDS: &str = "# The hero.\n[frog]\nHop = { height = 2.0,  tries = 3 }  # tuned by feel\n\n[fly]\n";
pub(crate) const SCRIPT: &str = "var score = 0 // so far
const PULL = 0.5
const SKIN = rgb(0, 9, 0)
component Hop {
    height: float = 1.0
    tries: int
    on tick { if pressed(\"jump\") { actor.pos.y += height * PULL } }
}
fn fails() -> int { [1][score + 5] }
";

thread_local! {
    static FILES: RefCell<BTreeMap<String, Vec<u8>>> = RefCell::default();
}

/// A session that records and rewinds, of a frog that can jump.
pub(crate) fn pond() -> InteractiveSession {
    let manifest = "start = ['frog']\ninput.jump = 'Space'";
    let files = [("game.toml", manifest), ("breeds/a.toml", BREEDS), ("scripts/a.spell", SCRIPT)];
    FILES.set(files.map(|(path, text)| (path.into(), text.into())).into());
    let options = SessionOptions { records: true, rewinds: true, ..SessionOptions::default() };
    let session =
        Session::new(FILES.with_borrow(|files| Cartridge::load(files)).unwrap(), Start::Seed(0), options, drop);
    InteractiveSession::new(session.unwrap(), InputFile::default(), u64::MAX, true)
}

pub(crate) fn play(interactive: &mut InteractiveSession, updates: usize) {
    (0..updates).for_each(|_| _ = interactive.update());
}

pub(crate) fn file(path: &str) -> String {
    FILES.with_borrow(|files| String::from_utf8(files[path].clone()).unwrap())
}

pub(crate) fn edit_file(path: &str, edit: &dyn Fn(&str) -> Result<String, String>) -> Result<(), String> {
    edit(&file(path)).map(|text| _ = FILES.with_borrow_mut(|files| files.insert(path.into(), text.into())))
}
