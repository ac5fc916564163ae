//! Updating a game that has been packed, and the files that no command may destroy.

use std::fs;

use crate::common::{game, write};
use crate::ship::files;
use crate::{run, run_program};

const FIRST: &str = "gold: int; on tick { gold += 1 }";

fn edit(folder: &tempfile::TempDir, body: &str) {
    write(folder, "scripts/main.spell", format!("component Main {{\n{body}\n}}"));
}

#[test]
fn pack_keeps_a_lock_and_refuses_what_would_harm_a_save() {
    let folder = game(FIRST);
    run(&folder, "pack . -o out/draft.bin --draft", 0);
    assert!(!folder.path().join("game.lock").exists());
    assert!(run(&folder, "pack . -o out/game.bin", 0).out.contains("game.lock"));
    run_program(&folder, "out/game.bin", "--headless --ticks 5 --save out/a.save", 0);

    edit(&folder, "coins: int; on tick { coins += 1; print(coins) }");
    let before = files(folder.path());
    for command in ["pack . -o out/game.bin", "check .", "check . --save out/a.save"] {
        run(&folder, command, 1).complained(&["the field `Main.gold` is gone", "main.spell:2:1", "`was gold`"]);
    }
    assert!(run(&folder, "check . --json", 1).out.contains("`was gold`") && files(folder.path()) == before);
    run(&folder, "run . --headless --ticks 1", 0);

    edit(&folder, "coins was gold: int; on tick { coins += 1; print(coins) }");
    run(&folder, "check . --save out/a.save", 0);
    run(&folder, "pack . -o out/game.bin", 0);
    assert_eq!(run_program(&folder, "out/game.bin", "--headless --ticks 1 --load out/a.save", 0).ended_at(6).0, ["6"]);

    write(&folder, "game.lock", "<<<<<<< mine\n");
    run(&folder, "pack . -o out/game.bin", 1).complained(&["game.lock", "line 1", "version control"]);
}

#[test]
fn pack_needs_an_id_and_gives_the_one_that_keeps_saves() {
    let folder = tempfile::TempDir::new().unwrap();
    for (manifest, line) in [("title = 'Moon \"base\"'", "id = 'Moon \"base\"'"), ("", "id = \"pond\"")] {
        write(&folder, "pond/game.toml", manifest);
        run(&folder, "run pond --headless --ticks 1 --save a.save", 0);
        run(&folder, "pack pond -o pond.bin", 1).complained(&[&format!("`{line}`")]);
        write(&folder, "pond/game.toml", format!("{line}\ntitle = 'Another'"));
        run(&folder, "run pond --headless --ticks 1 --load a.save", 0);
    }
}

#[test]
fn a_test_starts_from_a_save_which_is_not_packed() {
    let folder = game(FIRST);
    write(&folder, "tests/a.spell", r#"test "goes on" from "tests/old.save" { assert(every(Main)[0].gold == 5) }"#);
    run(&folder, "check .", 1).complained(&["a.spell:1:", "there is no such file"]);
    run(&folder, "run . --headless --ticks 5 --save tests/old.save", 0);
    run(&folder, "run . --headless --ticks 9 --save tests/old.save", 2).complained(&["which the game loads"]);
    run(&folder, "test .", 0);
    run(&folder, "pack . -o tiny.bin", 0);
    let pack = crate::pack::pack_of(&folder, "tiny.bin");
    assert!(pack.game.keys().all(|name| !name.ends_with(".save") && !name.ends_with(".lock")));
    run_program(&folder, "tiny.bin", "check", 0);

    write(&folder, "scripts/main.spell", "component Main { gold: int }\nvar other = 0");
    run(&folder, "test .", 0);
    write(&folder, "tests/a.spell", r#"test "loses" from "tests/old.save" {}"#);
    edit(&folder, "");
    run(&folder, "test .", 1).complained(&["the field `Main.gold` is gone"]);
}

#[test]
fn no_output_replaces_a_file_of_another_kind_or_one_that_the_game_loads() {
    let folder = game("");
    write(&folder, "one.spell", "fn main() {}");
    write(&folder, "sprites/.keep", "");
    run(&folder, "run . --headless --ticks 1 --save a.save --record a.replay --screenshot sprites/a.png", 0);
    let before = files(folder.path());
    for flags in [
        "--save game.toml",
        "--record a.save",
        "--save a.replay",
        "--audio one.spell",
        "--screenshot a.save",
        "--screenshot sprites/a.png",
    ] {
        run(&folder, &format!("run . --headless --ticks 2 {flags}"), 2).complained(&["would overwrite"]);
    }
    run(&folder, "compile one.spell -o game.toml", 2).complained(&["not bytecode"]);
    run(&folder, "view sprites/a.png --screenshot a.save", 2).complained(&["not a PNG"]);
    let outputs = "--save a.save --record a.replay --screenshot b.png --audio b.wav --data data";
    run(&folder, &format!("run . --terminal {outputs}"), 1);
    // Other systems always have a display.
    #[cfg(target_os = "linux")]
    run(&folder, &format!("run . --window {outputs}"), 1);

    assert!(files(folder.path()) == before);
}

#[test]
fn a_save_that_cannot_be_loaded_whole_is_copied_before_it_is_replaced() {
    let folder = game(FIRST);
    run(&folder, "run . --headless --ticks 5 --save a.save", 0);
    let old = fs::read(folder.path().join("a.save")).unwrap();
    edit(&folder, "");
    run(&folder, "run . --headless --ticks 1 --load a.save --save a.save", 0).complained(&["kept-1-lossy-a.save"]);
    assert!(fs::read(folder.path().join("kept-1-lossy-a.save")).unwrap() == old);
}

#[test]
fn a_player_gets_a_kept_slot_back_and_leftovers_are_cleared() {
    let body = r#"gold: int
        on start { if has_save("a") { load_game("a") } else { gold = 900; save_game("a") } }
        on loaded(slot: string, error: string?) { print(gold, save_date("a").unwrap().len()); save_game("a") }"#;
    let (folder, flags) = (game(body), "run . --headless --ticks 2 --data data");
    run(&folder, flags, 0);
    edit(&folder, &body.replace("gold", "coins"));
    assert_eq!(run(&folder, flags, 0).ended_at(2).0, ["0 16"]);
    edit(&folder, body);
    let [leftover, players_own] = ["data/.a1B2c3.runewheel-tmp", "data/.slot-a.save.backup"];
    [leftover, players_own].iter().for_each(|name| write(&folder, name, "half"));
    assert_eq!(run(&folder, &format!("{flags} --restore a"), 0).ended_at(2).0, ["900 16"]);
    assert_eq!([leftover, players_own].map(|name| folder.path().join(name).exists()), [false, true]);
    run(&folder, &format!("{flags} --restore b"), 1).complained(&["no good copy of it has been kept"]);
}

#[test]
fn a_caught_fault_is_reported_and_fails_no_run() {
    let folder = game("fn slip() { fail(\"oops\") }\non start { let ok = try slip() }");
    run(&folder, "run . --headless --ticks 1", 0).complained(&["warning: oops", "`try` caught it"]);
}

#[test]
fn a_private_name_does_not_depend_on_where_the_game_is() {
    let folder = game("");
    for place in ["plain", "playtests/scripts"] {
        write(&folder, &format!("{place}/game.toml"), "");
        write(&folder, &format!("{place}/scripts/rules.spell"), "private var count = 1");
        write(&folder, &format!("{place}/tests/rules.spell"), "private var count = 2");
        run(&folder, &format!("test {place}"), 0);
    }
    let [here, there] =
        ["plain", "playtests/scripts"].map(|it| run(&folder, &format!("run {it} --headless --ticks 1"), 0).out);
    assert_eq!(here, there);
}
