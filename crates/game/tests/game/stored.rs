//! Files that each format's first release wrote, with the game that they belong to. They must open, whole, for good.
//!
//! `docs/formats.md` says how they were made.

use std::cell::RefCell;
use std::rc::Rc;

use runewheel_game::{Input, Plan, Recording, Start};

use crate::menagerie;
use crate::session::Disk;

fn stored(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/stored/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The hash and the output that the release itself gave.
fn outcome(path: &str) -> (String, String) {
    let text = String::from_utf8(stored(path)).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    (lines.pop().unwrap().into(), lines.join(", "))
}

fn last_line(game: &runewheel_game::Game) -> String {
    format!("tick {} state {:016x}", game.tick(), game.hash())
}

#[test]
fn a_save_of_format_1_goes_on_as_it_did() {
    let run = menagerie().resume(&stored("1/played.save")).unwrap().ticks(300);
    assert_eq!((last_line(&run.game), run.printed()), outcome("1/resumed.txt"));
    assert_eq!(run.reports.warnings(), [""; 0]);
}

#[test]
fn a_replay_of_format_1_plays_as_it_did() {
    let recording = Recording::from_bytes(&stored("1/played.replay")).unwrap();
    let (mut session, said) = menagerie().session(Start::Replay(recording), Plan::default());
    while !session.is_over() {
        session.tick(Input::default()).unwrap();
    }
    assert_eq!((last_line(&session.game), said.printed()), outcome("1/played.txt"));
    assert_eq!(said.warnings(), [""; 0]);
}

#[test]
fn the_players_data_of_format_1_is_read() {
    let files = ["slot-den.save", "values.data"].map(|name| (name.into(), stored(&format!("1/data/{name}"))));
    let disk = Disk(Rc::new(RefCell::new(files.into())));
    let look = r#"on start { print((recall("stashes", 0), recall("pace", 0.0), recall("fed", false), recall("name", ""))); load_game("den") }"#;
    let (mut session, said) = menagerie().spied(look).session(Start::Seed(0), disk.plan());
    session.tick(Input::default()).unwrap();
    assert_eq!(said.printed(), r#"(6, 1.5, true, "é글")"#);
    assert!(session.game.tick() > 100 && said.warnings().is_empty());
}
