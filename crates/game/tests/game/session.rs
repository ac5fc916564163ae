//! The player's data, replays and rewinding.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use runewheel_game::Save;
use runewheel_session::{FileStore, Recording, Session, SessionOptions, Start};
use runewheel_world::{Input, Rng};

use crate::{Files, Reports, menagerie, random_input, with_main};

/// Files that outlast a session.
#[derive(Clone, Default)]
pub(crate) struct Disk(pub(crate) Rc<RefCell<BTreeMap<String, Vec<u8>>>>);

impl FileStore for Disk {
    fn list(&self) -> io::Result<BTreeMap<String, u64>> {
        self.0.borrow().list()
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0.borrow().read(name)
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        if name.contains("full") {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            self.0.borrow_mut().write(name, bytes)
        }
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        FileStore::remove(&mut *self.0.borrow_mut(), name)
    }
}

impl Disk {
    pub(crate) fn options(&self) -> SessionOptions {
        SessionOptions {
            store: Some(Box::new(self.clone())),
            records: true,
            rewinds: true,
            ..SessionOptions::default()
        }
    }

    /// The names of the files, less their backups.
    pub(crate) fn names(&self) -> Vec<String> {
        self.0.borrow().keys().filter(|name| !name.starts_with("backup-")).cloned().collect()
    }

    /// Plays a game whose one component has this body.
    pub(crate) fn play(&self, body: &str, ticks: u64) -> Reports {
        let files = with_main("", &format!("component Main {{ {body} }}"));
        let (mut session, reports) = files.session(Start::Seed(0), self.options());
        idle(&mut session, ticks);
        session.finish().unwrap();
        reports
    }
}

pub(crate) fn idle(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| session.tick(Input::default()).unwrap());
}

pub(crate) fn replay(files: &Files, bytes: &[u8], options: SessionOptions) -> Result<(Session, Reports), String> {
    let (mut session, reports) = files.session(Start::Replay(Recording::from_bytes(bytes)?), options);
    while !session.is_over() {
        session.tick(Input::default())?;
    }
    Ok((session, reports))
}

#[test]
fn persistent_values_outlast_the_run_and_keep_their_types() {
    let disk = Disk::default();
    let write = r#"on start { remember("n", 3); remember("f", 0.5); remember("b", true); remember("s", "é"); remember("x", 1); forget("x") }"#;
    disk.play(write, 1);
    let read = r#"on start { print((recall("n", 0), recall("f", 0.0), recall("b", false), recall("s", ""), recall("x", 9), recall("n", "no"))) }"#;
    assert_eq!(disk.play(read, 1).printed(), r#"(3, 0.5, true, "é", 9, "no")"#);
}

#[test]
fn a_slot_holds_the_end_of_its_tick_and_loading_keeps_the_persistent_values() {
    let body = r#"n: int
        on tick {
            if recall("loads", 0) == 0 and tick() == 2 { save_game("a") }
            n += 1
            print("{tick()}:{n}:{recall("loads", 0)}")
            if tick() == 4 and recall("loads", 0) == 0 { remember("loads", 1); load_game("a") }
        }"#;
    assert_eq!(Disk::default().play(body, 6).printed(), "1:1:0, 2:2:0, 3:3:0, 4:4:0, 3:3:1, 4:4:1");
}

#[test]
fn a_slot_can_be_loaded_and_deleted_in_one_tick() {
    let body = r#"on tick {
            print(tick(), has_save("a"))
            if tick() == 1 { save_game("a") } else if tick() == 3 and has_save("a") { load_game("a"); delete_save("a") }
        }"#;
    assert_eq!(Disk::default().play(body, 4).printed(), "1 false, 2 true, 3 true, 2 false");
}

#[test]
fn a_new_variable_is_initialised_with_the_values_of_today() {
    let disk = Disk::default();
    let files = with_main("", "component Main {}");
    disk.play(r#"on start { remember("best", 50) }"#, 1);
    let save = Start::Save(Save::from_bytes(&files.run(1).saved()).unwrap().into());
    let edited = files
        .edited("component Main {}", r#"var best = recall("best", 0); component Main { on tick { print(best) } }"#);
    let (mut session, said) = edited.session(save, disk.options());
    idle(&mut session, 1);
    assert_eq!(said.printed(), "50");
}

#[test]
fn any_text_names_a_slot_and_none_leaves_the_folder() {
    let disk = Disk::default();
    disk.play(
        r#"on start { for slot in ["../up", "/etc/x", "C:\\a", "A", "a", "글", "con."] { save_game(slot) } }"#,
        1,
    );
    let names = disk.names();
    assert!(names.len() == 7 && names.iter().all(|name| !name.contains(['/', '\\', ':']) && name.starts_with("slot-")));
    let listed = disk.play(r#"on start { delete_save("a"); print(saved_games()); print(has_save("a")) }"#, 1).printed();
    assert_eq!(listed, r#"["../up", "/etc/x", "A", "C:\\a", "con.", "글"], false"#);
    assert_eq!(disk.names().len(), 6);
}

#[test]
fn misuse_of_the_data_is_a_fault() {
    for (statement, fault) in [
        (r#"load_game("none")"#, "there is no save in the slot"),
        (r#"save_game("")"#, "1 to 64 bytes"),
        (r#"remember("x".repeat(65), 1)"#, "1 to 64 bytes"),
        (r#"for i in 0..17 { remember("{i}", "x".repeat(1000000)); wait(1) }"#, "no more than 16 MB"),
        (r#"for i in 0..20001 { remember("{i}", i) }"#, "no more than 20000"),
        (r#"save_game("a", "x".repeat(4097))"#, "at most 4096 bytes"),
        (r#"for i in 0..9 { save_game("{i}") }"#, "more than 8 slots"),
        (r#"for i in 0..101 { save_game("{i}"); wait(1) }"#, "more than 100 save slots"),
    ] {
        let faults = Disk::default().play(&format!("on start {{ {statement} }}"), 102).faults();
        assert!(faults.len() == 1 && faults[0].contains(fault), "{faults:?}");
    }
}

#[test]
fn a_slot_that_cannot_be_written_or_read_is_a_warning_and_the_game_goes_on() {
    let disk = Disk::default();
    let said = disk.play(r#"on start { save_game("full"); wait(1); print(has_save("full")) }"#, 2);
    assert!(said.printed() == "false" && said.warnings()[0].starts_with(r#"cannot save the slot "full""#));
    disk.0.borrow_mut().insert("slot-torn.save".into(), b"\x89RWSAV".into());
    let said = disk.play(r#"on start { load_game("torn"); wait(1); print(tick()) }"#, 2);
    assert!(said.printed() == "2" && said.warnings()[0].ends_with("damaged or cut short"));
}

/// The menagerie saves, loads and remembers, so this covers what comes from the player's data too.
#[test]
fn a_replay_gives_the_same_run_and_leaves_the_players_data_alone() {
    let disk = Disk::default();
    for seed in 0..8 {
        let mut rng = Rng::new(seed);
        let (mut session, said) = menagerie().session(Start::Seed(seed), disk.options());
        (0..300).for_each(|_| session.tick(random_input(&mut rng, 4)).unwrap());
        session.finish().unwrap();
        let bytes = session.recording().unwrap().to_bytes();
        let empty = Disk::default();
        let (mut replayed, said_again) = replay(&menagerie(), &bytes, empty.options()).unwrap();
        replayed.finish().unwrap();
        assert_eq!((replayed.game.hash(), said_again.printed()), (session.game.hash(), said.printed()));
        assert!(replayed.recording().unwrap().to_bytes() == bytes && empty.list().unwrap().is_empty());
    }
    assert_eq!(
        Vec::from_iter(disk.names().into_iter().filter(|it| !it.starts_with("kept-"))),
        ["slot-den.save", "values.data"]
    );
}

#[test]
fn a_replay_that_diverges_names_the_first_tick_at_which_it_knows() {
    let files = with_main("", "component Main { n: int; on tick { if tick() == 34 { n = 1 } } }");
    let (mut session, _) = files.session(Start::Seed(0), Disk::default().options());
    idle(&mut session, 57);
    let bytes = session.recording().unwrap().to_bytes();
    let outcome =
        |old, new| replay(&files.edited(old, new), &bytes, SessionOptions::default()).map(|(_, said)| said.warnings());
    assert!(outcome("n = 1", "n = 2").unwrap_err().starts_with("the replay diverges at tick 40:"));
    assert!(outcome("== 34", "== 34 or tick() == 55 and random(0..2) < 9").unwrap_err().contains("at tick 57:"));
    assert!(outcome("n = 1", "quit()").unwrap_err().contains("at tick 34: the game quit"));
    assert_eq!(
        outcome("n = 1", "n = 1 /* same */"),
        Ok(vec!["the game has been edited since this was recorded".into()])
    );
}

#[test]
fn a_reload_ends_a_recording_and_a_load_is_embedded() {
    let files = menagerie();
    let edited = menagerie().edited("pace = 0.5", "pace = 2");
    let (mut session, said) = files.session(Start::Seed(1), Disk::default().options());
    idle(&mut session, 25);
    session.load(&Save::from_bytes(&files.start(9).ticks(100).saved()).unwrap()).unwrap();
    idle(&mut session, 8);
    let hash = session.game.hash();
    session.reload(edited.load().unwrap()).unwrap();
    idle(&mut session, 8);
    let (replayed, _) = replay(&files, &session.recording().unwrap().to_bytes(), SessionOptions::default()).unwrap();
    assert_eq!((replayed.position(), replayed.game.tick(), replayed.game.hash()), (33, 108, hash));
    assert_eq!(said.warnings(), ["the recording ends at tick 108, because the game was edited"]);
    assert!(session.recording().is_some_and(|it| it.unchanged == it.body.len()));
}

#[test]
fn rewinding_and_the_same_input_give_the_same_hash() {
    for seed in 0..20 {
        // Neither is given an action that touches the player's data, which rewinding leaves as it is.
        let files = if seed % 4 == 0 { crate::lantern() } else { menagerie() };
        let mut rng = Rng::new(seed);
        let (mut session, _) = files.session(Start::Seed(seed), Disk::default().options());
        let inputs: Vec<_> = (0..300).map(|_| random_input(&mut rng, 3)).collect();
        let mut hashes = vec![session.game.hash()];
        hashes.extend(inputs.iter().map(|input| session.tick(input.clone()).map(|()| session.game.hash()).unwrap()));
        for _ in 0..10 {
            session.seek(rng.below(301));
            assert_eq!(session.game.hash(), hashes[session.position() as usize], "seed {seed}");
        }
        for at in session.position() as usize..300 {
            session.tick(inputs[at].clone()).unwrap();
            assert_eq!(session.game.hash(), hashes[at + 1], "seed {seed}");
        }
    }
}

#[test]
fn any_mix_of_playing_loading_and_rewinding_can_be_gone_over_and_replayed() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let (mut session, _) = menagerie().session(Start::Seed(seed), Disk::default().options());
        let mut hashes = vec![session.game.hash()];
        for _ in 0..15 {
            for _ in 0..rng.below(70) {
                session.tick(random_input(&mut rng, 4)).unwrap();
                hashes.truncate(session.position() as usize);
                hashes.push(session.game.hash());
            }
            session.seek(rng.below(hashes.len() as u64).max(session.position().saturating_sub(50)));
            assert_eq!(session.game.hash(), hashes[session.position() as usize], "seed {seed}");
        }
        let (replayed, _) =
            replay(&menagerie(), &session.recording().unwrap().to_bytes(), SessionOptions::default()).unwrap();
        assert_eq!((replayed.position(), replayed.game.hash()), (session.position(), session.game.hash()));
    }
}

#[test]
fn going_over_the_past_says_and_writes_nothing() {
    let disk = Disk::default();
    let files = with_main("", r#"component Main { on tick { print(tick()); save_game("a") } }"#);
    let (mut session, said) = files.session(Start::Seed(0), disk.options());
    idle(&mut session, 3);
    let written = disk.0.borrow().clone();
    for position in [0, 2, 1] {
        session.seek(position);
    }
    assert!(said.printed() == "1, 2, 3" && *disk.0.borrow() == written);
}

#[test]
fn playing_on_from_before_an_edit_uses_the_edited_game() {
    let files = with_main("", r#"component Main { on tick { print("old {tick()}") } }"#);
    let (mut session, said) =
        files.session(Start::Seed(0), SessionOptions { rewinds: true, ..SessionOptions::default() });
    idle(&mut session, 3);
    session.reload(files.edited("old", "new").load().unwrap()).unwrap();
    idle(&mut session, 1);
    session.seek(1);
    idle(&mut session, 1);
    assert_eq!((said.printed(), session.reach()), ("old 1, old 2, old 3, new 4, new 2".into(), 0..=2));
}

#[test]
fn a_test_can_save_load_and_look_at_the_outcome() {
    let script = r#"var gold = 0
        component Main { on tick { gold += 1 } }
        test "loads" { wait(2); save_game("a"); wait(5); let before = gold; load_game("a"); wait(1); print((before, gold)) }"#;
    let (mut session, said) = with_main("", script).session(Start::Seed(0), SessionOptions::default());
    session.run_test(session.cartridge().program.module().tests[0].1, &mut |_, _| Ok(())).unwrap();
    assert_eq!((said.printed(), said.faults()), ("(7, 3)".into(), vec![]));
}
