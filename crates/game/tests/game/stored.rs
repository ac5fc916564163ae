//! Files that each format's first release wrote, with the game that they belong to. They must open, whole, for good.
//!
//! `docs/formats.md` says how they were made.

use std::cell::RefCell;
use std::rc::Rc;

use runewheel_draw::Pixmap;
use runewheel_game::{Cartridge, Lock};
use runewheel_session::{Session, SessionOptions, Start};
use runewheel_world::Input;

use crate::session::{Disk, replay};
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

fn last_line(game: &runewheel_game::RunningGame) -> String {
    format!("tick {} state {:016x}", game.tick(), game.hash())
}

const GAMES: [&str; 3] = ["1/calm-menagerie", "1/calm-fair", "2/harbour"];
/// The games that have faults, at which the release of format 1 switched components off for good.
const FAULTY: [&str; 2] = ["1/menagerie", "1/fair"];

fn game(folder: &str) -> Files {
    shipped(&format!("crates/game/tests/stored/{folder}/game"))
}

#[test]
fn a_stored_save_looks_as_it_did() {
    for folder in GAMES.into_iter().chain(FAULTY) {
        let mut run = game(folder).resume(&stored(&format!("{folder}/played.save"))).unwrap();
        let picture = Pixmap::from_png(&stored(&format!("{folder}/played.png"))).unwrap();
        assert!(run.picture().pixels() == picture.pixels(), "{folder}");
        assert_eq!(run.game.world().cosmetics.audio.music.is_some(), folder.ends_with("fair"));
        assert_eq!(run.reports.warnings(), [""; 0]);
    }
}

#[test]
fn what_format_1_had_switched_off_plays_again() {
    let fair = game("1/fair").resume(&stored("1/fair/played.save")).unwrap();
    fair.ticks(1).assert_fault(&["Bore rests on every actor"]);
    // This `Fever` was off, and its `start` waits. So that runs again, up to the fault that had switched it off.
    let den = menagerie().resume(&stored("1/menagerie/data/slot-den.save")).unwrap();
    den.ticks(1).assert_fault(&["this one stays switched off", "in Fever on crow #11.2"]);
}

#[test]
fn a_replay_of_format_1_with_a_fault_says_why_it_diverges() {
    for folder in FAULTY {
        let cause = replay(&game(folder), &stored(&format!("{folder}/played.replay")), SessionOptions::default())
            .err()
            .unwrap();
        assert!(cause.ends_with("it was recorded by an earlier release of Runewheel, 0.1.0"), "{cause}");
    }
}

#[test]
fn a_stored_save_goes_on_as_it_did() {
    for folder in GAMES {
        let run = game(folder).resume(&stored(&format!("{folder}/played.save"))).unwrap().ticks(300);
        assert_eq!((last_line(&run.game), run.printed()), outcome(&format!("{folder}/resumed.txt")));
        assert_eq!(run.reports.warnings(), [""; 0]);
    }
}

#[test]
fn a_stored_replay_plays_as_it_did() {
    for folder in GAMES {
        let (session, said) =
            replay(&game(folder), &stored(&format!("{folder}/played.replay")), SessionOptions::default()).unwrap();
        assert_eq!((last_line(&session.game), said.printed()), outcome(&format!("{folder}/played.txt")));
        assert_eq!(said.warnings(), [""; 0]);
    }
}

#[test]
fn a_stored_replay_of_a_game_with_tests_is_not_taken_for_that_of_an_edited_game() {
    let (session, said) =
        replay(&game("1/arena"), &stored("1/arena/played.replay"), SessionOptions::default()).unwrap();
    assert_eq!((&*last_line(&session.game), said.warnings()), ("tick 15495 state 8b48419b93375ea8", vec![]));
}

#[test]
fn bytecode_of_format_1_finds_its_natives() {
    let (script, said) =
        (Cartridge::script("a.spellc", &stored("1/operators.spellc"), None, None).unwrap(), Reports::default());
    Session::new(script, Start::Seed(0), SessionOptions::default(), said.listener()).unwrap().run_main().unwrap();
    let printed = r#"ff 3.14 **3**, (["axe", "bow", "cap"], true, false), bowh, bowi, (1, "axe", 3), (2, "bow", 255)"#;
    assert_eq!(said.printed(), printed);
    assert!(said.faults()[0].contains("assertion failed: 2 == 3"));
}

#[test]
fn the_players_data_of_format_1_is_read() {
    let files = ["slot-den.save", "values.data"].map(|name| (name.into(), stored(&format!("1/menagerie/data/{name}"))));
    let disk = Disk(Rc::new(RefCell::new(files.into())));
    let look = r#"on start { print((recall("stashes", 0), recall("pace", 0.0), recall("fed", false), recall("name", ""))); load_game("den") }"#;
    let (mut session, said) = menagerie().spied(look).session(Start::Seed(0), disk.options());
    session.tick(Input::default()).unwrap();
    assert_eq!(said.printed(), r#"(6, 1.5, true, "é글")"#);
    assert!(session.game.tick() > 100 && said.warnings().is_empty());
}

#[test]
fn the_players_data_of_format_2_is_read() {
    let folder = format!("{}/tests/stored/2/harbour/data", env!("CARGO_MANIFEST_DIR"));
    let names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let disk = Disk(Rc::new(RefCell::new(
        names.map(|name| (name.clone(), stored(&format!("2/harbour/data/{name}")))).collect(),
    )));
    let look = r#"on start { print(recall("hold", [Cargo.Ballast]), saved_games(), save_note("log"), save_version("log"), save_time("log").unwrap() > 0); load_game("log") }"#;
    let (mut session, said) = game("2/harbour").spied(look).session(Start::Seed(0), disk.options());
    session.tick(Input::default()).unwrap();
    assert_eq!(said.printed(), r#"[Ballast, Fish(100, "cod")] ["log"] day 1 1.2 true, gull 1 ["log", "nest"]"#);
    assert!(session.game.tick() == 100 && said.warnings().is_empty());
}

#[test]
fn a_lock_of_format_1_still_guards_its_game() {
    let (lock, game) = (String::from_utf8(stored("2/harbour/game/game.lock")).unwrap(), game("2/harbour"));
    let errors = |game: Files| Lock::from_text(&lock).unwrap().check(&game.load().unwrap()).len();
    assert_eq!([game.edited("Ballast", "Sand"), game].map(errors), [1, 0]);
}

/// How widgets look and lie is free to change, so this has no picture and no hash.
#[test]
fn an_interface_of_format_2_goes_on_with_its_caret_its_input_and_its_players_settings() {
    let run = game("2/form").resume(&stored("2/form/played.save")).unwrap().ticks(20);
    assert_eq!((run.printed(), run.reports.warnings()), (r#"말: abc ["J"] 0.5"#.into(), vec![]));
    assert!(run.game.world().ui.users[&2].screen.is_some());
    runewheel_session::Recording::from_bytes(&stored("2/form/played.replay")).unwrap();
}
