//! Files that each format's first release wrote, with the game that they belong to. They must open, whole, for good.
//!
//! `docs/formats.md` says how they were made.

use std::cell::RefCell;
use std::rc::Rc;

use runewheel_draw::Pixmap;
use runewheel_game::{Cartridge, Input, Plan, Recording, Session, Start};

use crate::session::Disk;
use crate::{Files, Reports, menagerie, shipped};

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

const GAMES: [&str; 2] = ["1/menagerie", "1/fair"];

fn game(folder: &str) -> Files {
    shipped(&format!("crates/game/tests/stored/{folder}/game"))
}

#[test]
fn a_save_of_format_1_looks_and_goes_on_as_it_did() {
    for folder in GAMES {
        let mut run = game(folder).resume(&stored(&format!("{folder}/played.save"))).unwrap();
        let picture = Pixmap::from_png(&stored(&format!("{folder}/played.png"))).unwrap();
        assert!(run.picture().pixels() == picture.pixels(), "{folder}");
        assert_eq!(run.game.soundtrack().1.sound.is_some(), folder == "1/fair");

        let run = run.ticks(300);
        assert_eq!((last_line(&run.game), run.printed()), outcome(&format!("{folder}/resumed.txt")));
        assert_eq!(run.reports.warnings(), [""; 0]);
    }
}

#[test]
fn a_replay_of_format_1_plays_as_it_did() {
    for folder in GAMES {
        let recording = Recording::from_bytes(&stored(&format!("{folder}/played.replay"))).unwrap();
        let (mut session, said) = game(folder).session(Start::Replay(recording), Plan::default());
        while !session.is_over() {
            session.tick(Input::default()).unwrap();
        }
        assert_eq!((last_line(&session.game), said.printed()), outcome(&format!("{folder}/played.txt")));
        assert_eq!(said.warnings(), [""; 0]);
    }
}

#[test]
fn bytecode_of_format_1_finds_its_natives() {
    let (script, said) =
        (Cartridge::script("a.spellc", &stored("1/operators.spellc"), None).unwrap(), Reports::default());
    Session::new(script, Start::Seed(0), Plan::default(), said.listener()).unwrap().run_main().unwrap();
    let printed = r#"ff 3.14 **3**, (["axe", "bow", "cap"], true, false), bowh, bowi, (1, "axe", 3), (2, "bow", 255)"#;
    assert_eq!(said.printed(), printed);
    assert!(said.faults()[0].contains("assertion failed: 2 == 3"));
}

#[test]
fn the_players_data_of_format_1_is_read() {
    let files = ["slot-den.save", "values.data"].map(|name| (name.into(), stored(&format!("1/menagerie/data/{name}"))));
    let disk = Disk(Rc::new(RefCell::new(files.into())));
    let look = r#"on start { print((recall("stashes", 0), recall("pace", 0.0), recall("fed", false), recall("name", ""))); load_game("den") }"#;
    let (mut session, said) = menagerie().spied(look).session(Start::Seed(0), disk.plan());
    session.tick(Input::default()).unwrap();
    assert_eq!(said.printed(), r#"(6, 1.5, true, "é글")"#);
    assert!(session.game.tick() > 100 && said.warnings().is_empty());
}
