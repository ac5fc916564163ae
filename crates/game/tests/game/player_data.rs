//! Nothing that may be the only record of a player's progress is written over.

use runewheel_session::{Commit, Session, SessionOptions, Start, restore_kept};

use crate::session::{Disk, idle};
use crate::{Files, Reports, with_main};

/// A game that loads its save slot if it can, and then saves in it.
fn autosaver(breeds: &str, start: &str) -> Files {
    let script = r#"var gold = 0
        component Main {
            on start { if has_save("auto") { load_game("auto") } else { gold = 900; START } }
            on loaded(slot: string, error: string?) { print(gold, error) }
            on tick { if tick() % 3 == 0 { save_game("auto") } }
        }"#;
    with_main(breeds, &script.replace("START", start))
}

fn play(disk: &Disk, files: &Files, ticks: u64) -> Reports {
    let (mut session, said) = files.session(Start::Seed(0), SessionOptions { is_packed: true, ..disk.options() });
    idle(&mut session, ticks);
    session.finish().unwrap();
    said
}

fn damage(disk: &Disk, file: &str) {
    disk.0.borrow_mut().get_mut(file).unwrap()[20] ^= 1;
}

#[test]
fn a_refused_slot_is_kept_the_script_is_told_and_the_player_gets_it_back() {
    let (mut disk, old) = (Disk::default(), autosaver("bat = {}", "spawn(\"bat\")"));
    play(&disk, &old, 3);
    for _ in 0..9 {
        play(&disk, &autosaver("", ""), 7);
    }
    assert_eq!(disk.names(), ["kept-1-refused-slot-auto.save", "slot-auto.save"]);
    assert!(matches!(restore_kept(&mut disk, "auto"), Commit::Done));
    let said = play(&disk, &autosaver("", ""), 2);
    assert_eq!(said.printed(), "0 it needs the breed `bat`, which the game does not have");
    assert!(said.warnings().len() == 1 && !said.warnings()[0].contains("game.toml"), "{:?}", said.warnings());
    assert_eq!(play(&disk, &old, 2).printed(), "900 none");
    assert!(matches!(restore_kept(&mut disk, "other"), Commit::Failed(_)));
}

#[test]
fn a_slot_that_lost_something_and_the_last_from_before_a_fault_are_kept() {
    for (new, reason) in [(("gold", "coins"), "lossy"), (("if tick()", "assert(tick() != 4); if tick()"), "fault")] {
        let (disk, old) = (Disk::default(), autosaver("", ""));
        play(&disk, &old, 3);
        let before = disk.0.borrow()["slot-auto.save"].clone();
        play(&disk, &old.edited(new.0, new.1), 12);
        assert_eq!(disk.names().len(), 2 + usize::from(reason == "fault"), "a fault also leaves its replay");
        assert!(disk.0.borrow()[&format!("kept-1-{reason}-slot-auto.save")] == before);
    }
}

#[test]
fn what_is_kept_is_bounded_and_the_first_copy_stays() {
    let disk = Disk::default();
    for version in 0..20 {
        play(&disk, &autosaver("", "").edited("start = ", &format!("version = {version}\nstart = ")), 4);
    }
    let kept = [1, 17, 18, 19].map(|number| format!("kept-{number}-updated-slot-auto.save"));
    assert_eq!(disk.names()[..disk.names().len() - 1], kept);
}

#[test]
fn a_damaged_file_falls_back_to_the_last_good_one() {
    let (disk, game) = (Disk::default(), autosaver("", r#"remember("best", 280)"#));
    play(&disk, &game, 3);
    _ = ["slot-auto.save", "values.data"].map(|file| damage(&disk, file));
    let said = play(&disk, &game.edited("gold, error", r#"gold, recall("best", 0)"#), 2);
    assert!(said.printed() == "900 280" && said.warnings().len() == 2, "{:?}", said.warnings());

    damage(&disk, "backup-values.data");
    let damaged = disk.0.borrow()["values.data"].clone();
    assert_eq!(disk.play(r#"on start { print(recall("best", 0)); remember("best", 1) }"#, 1).printed(), "0");
    assert!(disk.0.borrow()["kept-1-damaged-values.data"] == damaged);
}

#[test]
fn values_are_written_with_a_save_even_if_the_run_is_cut_off() {
    let (disk, game) = (Disk::default(), autosaver("", r#"remember("best", 280)"#));
    let (mut session, _) = game.session(Start::Seed(0), disk.options());
    idle(&mut session, 4);
    drop(session);
    assert_eq!(disk.play(r#"on start { print(has_save("auto"), recall("best", 0)) }"#, 1).printed(), "true 280");
}

#[test]
fn values_from_a_later_release_are_left_alone() {
    let disk = Disk::default();
    disk.play(r#"on start { remember("best", 1) }"#, 1);
    let newer = crate::forged::forge(&disk.0.borrow()["values.data"], |bytes| bytes[8] = 3);
    disk.0.borrow_mut().insert("values.data".into(), newer);
    let refusal = Session::new(autosaver("", "").load().unwrap(), Start::Seed(0), disk.options(), drop).err();
    assert!(refusal.unwrap().into_text().contains("newer Runewheel"));
}

#[test]
fn two_copies_lose_nothing_of_each_others() {
    let disk = Disk::default();
    let script = r#"component Main { on start { wait(2)
        if 10 > recall("best", 0) { remember("best", 10) }
        remember("volume", 7); save_game("a"); wait(2); print(saved_games()) } }"#;
    let (mut first, said) = with_main("", script).session(Start::Seed(0), disk.options());
    idle(&mut first, 1);
    disk.play(
        r#"on start { remember("best", 280); remember("boss", true); save_game("a", "theirs"); save_game("b") }"#,
        1,
    );
    let theirs = disk.0.borrow()["slot-a.save"].clone();
    idle(&mut first, 4);
    first.finish().unwrap();
    assert!(said.printed() == r#"["a", "b"]"# && disk.0.borrow()["kept-1-conflict-slot-a.save"] == theirs);
    assert_eq!(
        disk.play(r#"on start { print(recall("best", 0), recall("boss", false), recall("volume", 0)) }"#, 1).printed(),
        "280 true 7"
    );
}

#[test]
fn a_script_hears_how_a_save_went() {
    let body = r#"on start { save_game("full"); save_game("fine") } on saved(slot: string, error: string?) { print(slot, error, has_save(slot)) }"#;
    assert_eq!(Disk::default().play(body, 2).printed(), "full no storage space false, fine none true");
}

#[test]
fn a_tick_makes_only_one_save_of_a_huge_game() {
    let body = r#"text: string
        on start { text = "x".repeat(34_000_000); save_game("a"); save_game("b") }
        on saved(slot: string, error: string?) { print(slot, error, has_save(slot)) }"#;
    assert_eq!(
        Disk::default().play(body, 2).printed(),
        "b over 32 MiB have been saved in this tick false, a none true"
    );
}

#[test]
fn a_mod_reads_the_games_data_and_writes_only_its_own() {
    let disk = Disk::default();
    disk.play(r#"on start { remember("best", 900); remember("name", "Ada"); save_game("1", "the game's") }"#, 1);
    let script = r#"component Thief { on start {
        print(recall("name", ""), save_note("1"))
        remember("best", 1); forget("name"); delete_save("1"); save_game("1", "the mod's"); wait(1)
        print(recall("best", 0), save_note("1")) } }"#;
    let game = with_main(
        "",
        r#"component Main { on start { wait(2); print(recall("best", 0), recall("name", ""), save_note("1")) } }"#,
    );
    let said = play(&disk, &game.with_mod("m", "start = ['thief']", "thief.Thief = {}", script), 3);
    assert_eq!(said.printed(), "Ada the game's, 1 the mod's, 900 Ada the game's");
}

#[test]
fn any_data_can_be_remembered_and_follows_the_games_edits() {
    let (disk, types) =
        (Disk::default(), "enum Rank { Low, High(by: int) }\nstruct Run { name: string, rank: Rank }\n");
    let store = r#"let runs = [Run { name: "Ada", rank: High(2) }]
        remember("runs", runs); runs.clear(); remember("seen", {(1, 2): [0.5; 200000]})
        for i in 0..5000 { remember("key {i}", i) }"#;
    play(&disk, &with_main("", &format!("{types}component Main {{ on start {{ {store} }} }}")), 1);
    let read = r#"let none_yet: [Run] = []
        print(recall("runs", none_yet), recall("seen", {(0, 0): [0.0]})[(1, 2)].len(), remembered_keys().len(), remembered_keys()[0])"#;
    let game = with_main("", &format!("{types}component Main {{ on start {{ {read} }} }}"));
    let said = play(&disk, &game.edited("name: string", "age: int = 3, who was name: string"), 1);
    assert_eq!(said.printed(), r#"[Run { age: 3, who: "Ada", rank: High(2) }] 200000 5002 key 0"#);
    with_main("", r#"component Main { on start { remember("me", actor) } }"#).is_refused(&["remember"]);
}

#[test]
fn a_slot_tells_of_itself_without_being_loaded() {
    let (disk, size) = (Disk::default(), "size = [8, 4]\nversion = '1.2'\nstart = ");
    let saver = r##"component Main { on start { save_game("a", "Cellar 2") } on draw { draw_rect(vec2(0, 0), vec2(4, 4), color("#f00")) } }"##;
    play(&disk, &with_main("", saver).edited("start = ", size), 1);
    let menu = r#"component Main { on start { print(save_note("a"), save_version("a"), save_date("a"), save_note("b")) }
        on draw { draw_thumbnail("a", vec2(4, 0), vec2(4, 2)); draw_thumbnail("b", vec2(0, 0), vec2(4, 2)) } }"#;
    let (mut session, said) = with_main("", menu).edited("start = ", size).session(Start::Seed(0), disk.options());
    idle(&mut session, 1);
    assert_eq!(said.printed(), "Cellar 2 1.2 1970-01-01 00:00 none");
    let picture = runewheel_draw::Pixmap::from_png(&session.screenshot(None)).unwrap();
    let reds = picture.pixels().iter().enumerate().filter(|(_, pixel)| **pixel == [255, 0, 0, 255]);
    assert_eq!(Vec::from_iter(reds.map(|(at, _)| at)), [4, 5, 12, 13]);
}

#[test]
fn a_checkpoint_is_recorded_once_however_often_it_is_loaded() {
    let script = r#"var big = (0..5000).list()
        component Main { on start { save_game("c") } on tick { if tick() == 3 { load_game("c") } } }"#;
    let (files, mut sizes) = (with_main("", script), Vec::new());
    let (mut session, _) = files.session(Start::Seed(0), Disk::default().options());
    for _ in 0..2 {
        idle(&mut session, 100);
        sizes.push(session.recording().map(|it| (it.unchanged, it.body.len())).unwrap());
    }
    assert!(sizes[1].0 == sizes[0].1 && sizes[1].1 - sizes[0].1 < 2000, "{sizes:?}");
    crate::session::replay(&files, &session.recording().unwrap().to_bytes(), SessionOptions::default()).unwrap();
}

#[test]
fn a_save_in_the_tick_of_a_restart_is_of_the_game_that_ends() {
    let body = r#"gold: int
        on tick {
            if tick() == 1 { gold = 900; save_game("a"); restart_game() }
            if tick() == 3 { print(gold); load_game("a") }
        }
        on loaded { print(gold) }"#;
    assert_eq!(Disk::default().play(body, 4).printed(), "0, 900");
}
