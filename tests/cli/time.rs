//! The flags of `run` that save, load, record, replay and verify.

use std::fs;

use tempfile::TempDir;

use crate::common::{game, write};
use crate::{command, run};

const WANDERER: &str = r#"on start { loop { actor.pos.x = random(0.0..60.0); print(tick()); wait(7) } }
    on tick { if held("fire") { actor.pos.y += 0.5 } }
    on draw { draw_rect(actor.pos, vec2(4, 4), rgb(255, 255, 255)) }"#;

fn bytes(folder: &TempDir, path: &str) -> Vec<u8> {
    fs::read(folder.path().join(path)).unwrap()
}

#[test]
fn ticks_save_load_and_more_ticks_are_one_run() {
    let game = game(WANDERER);
    write(&game, "keys", "5 press fire\n45 release fire");
    let whole = run(&game, "run . --headless --seed 3 --ticks 50 --input keys --screenshot whole.png --verify", 0);
    let first = run(&game, "run . --headless --seed 3 --ticks 20 --input keys --save a", 0);
    let second = run(&game, "run . --headless --ticks 10 --load a --save a", 0);
    let third = run(&game, "run . --headless --ticks 20 --input keys --load a --screenshot parts.png", 0);
    let printed = [first.ended_at(20).0, second.ended_at(30).0, third.ended_at(50).0].concat();
    assert_eq!((printed, third.ended_at(50).1), whole.ended_at(50));
    assert!(bytes(&game, "whole.png") == bytes(&game, "parts.png"));
}

#[test]
fn a_replay_runs_to_its_end_or_to_where_it_diverges() {
    let game = game(WANDERER);
    write(&game, "keys", "25 press fire");
    let recorded = run(&game, "run . --headless --seed 3 --ticks 55 --input keys --record a", 0);
    assert_eq!(run(&game, "run . --headless --replay a", 0).out, recorded.out);
    run(&game, "run . --headless --replay a --ticks 12", 0).ended_at(12);
    write(&game, "scripts/main.spell", format!("component Main {{ {} }}", WANDERER.replace("0.5", "1")));
    run(&game, "run . --headless --replay a", 1)
        .complained(&["has been edited", "error: the replay diverges at tick 30"]);
}

#[test]
fn a_file_that_is_not_what_it_should_be_is_refused_with_its_cause() {
    let game = game(WANDERER);
    run(&game, "run . --headless --ticks 5 --save save --record replay", 0);
    run(&game, "run SQUADRON --headless --ticks 5 --save other-save --record other-replay", 0);
    write(&game, "short", &bytes(&game, "replay")[..40]);
    for (flags, cause) in [
        ("--load replay", "cannot load `replay`: this is a replay, and not a save"),
        ("--replay save", "cannot replay `save`: this is a save, and not a replay"),
        ("--replay short", "damaged or cut short"),
        ("--load game.toml", "this is not a Runewheel save"),
        ("--load missing", "cannot read `missing`"),
        ("--load other-save", "it belongs to the game \"Squadron\""),
        ("--replay other-replay", "it belongs to the game \"Squadron\""),
    ] {
        let said = run(&game, &format!("run . --headless --ticks 1 {flags}"), 1);
        said.complained(&[cause]);
        assert_eq!(said.out, "");
    }
}

#[test]
fn an_output_that_would_fail_or_destroy_a_file_is_refused_before_play() {
    let game = game(WANDERER);
    run(&game, "run . --headless --ticks 5 --save a", 0);
    let before = bytes(&game, "a");
    run(&game, "run . --headless --load a --record ./a", 2)
        .complained(&["`--record` would overwrite the file of `--load`"]);
    run(&game, "run . --headless --save b --record b", 2).complained(&["would overwrite"]);
    run(&game, "run . --headless --save nowhere/a", 1).complained(&["cannot write `nowhere/a`"]);
    run(&game, "run . --headless --record scripts", 1).complained(&["cannot write `scripts`"]);
    assert!(bytes(&game, "a") == before);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_save_whole() {
    let game = game("big: [int]\non tick { big = [tick(); 100000] }");
    run(&game, "run . --headless --ticks 0 --save a", 0);
    let before = bytes(&game, "a");
    let mut shell = std::process::Command::new("sh");
    let limited = ["-c", r#"ulimit -f 8; exec "$0" run . --headless --ticks 1 --save a"#, crate::common::RUNEWHEEL];
    assert!(!shell.args(limited).current_dir(&game).output().unwrap().status.success());
    assert!(bytes(&game, "a") == before);
}

#[test]
fn only_a_run_that_is_given_a_folder_keeps_data_when_headless() {
    let game =
        game(r#"on start { print(recall("runs", 0)); remember("runs", recall("runs", 0) + 1); save_game("../x") }"#);
    write(&game, "tests/a.spell", r#"test "starts" { wait(40) }"#);
    let home = TempDir::new().unwrap();
    for arguments in ["run . --headless --ticks 40", "test ."] {
        let output = command(&game, arguments).env("HOME", home.path()).env_remove("XDG_DATA_HOME").output().unwrap();
        assert!(output.status.success() && output.stdout.starts_with(b"0\n"));
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);

    for runs in ["0", "1"] {
        assert_eq!(run(&game, "run . --headless --ticks 1 --data kept/here", 0).ended_at(1).0, [runs]);
    }
    assert_eq!(fs::read_dir(game.path().join("kept")).unwrap().count(), 1);
    assert!(game.path().join("kept/here/slot-%2E%2E%2Fx.save").is_file());
}
