//! What a run has to write is not lost when something around it fails.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::common::{game, write};
use crate::{command, run};

const COUNTER: &str = r#"on tick { remember("ticks", tick()); if tick() % 1000 == 1 { print(tick()) } }"#;

/// Starts a run that has no end, and waits until it plays.
fn endless(folder: &TempDir) -> Child {
    let flags = "run . --headless --save a.save --record a.replay --data data";
    let mut child = command(folder, flags).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

/// Requires that the save, the replay and the lasting values are all of one tick.
fn assert_all_is_kept(folder: &TempDir) {
    let saved = run(folder, "run . --headless --load a.save --ticks 0", 0).out;
    assert!(run(folder, "run . --headless --replay a.replay", 0).out.ends_with(&saved));
    write(folder, "scripts/main.spell", r#"component Main { on start { print("tick", recall("ticks", 0), "") } }"#);
    let remembered = run(folder, "run . --headless --data data --ticks 1", 0);
    assert!(saved.starts_with(remembered.ended_at(1).0[0]), "{saved} {remembered:?}");
}

#[test]
fn a_signal_ends_a_headless_run_once_all_is_written() {
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        let folder = game(COUNTER);
        let child = endless(&folder);
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
        assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(number));
        assert_all_is_kept(&folder);
    }
}

#[test]
fn so_does_a_closed_pipe() {
    let folder = game(COUNTER);
    let mut child = endless(&folder);
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    assert_all_is_kept(&folder);
}

#[test]
fn a_kill_while_saves_are_written_leaves_one_that_loads() {
    let folder =
        game(r#"on tick { if tick() == 1 and has_save("a") { load_game("a") } else { save_game("a"); print(1) } }"#);
    for lines in 1..20 {
        let mut child = command(&folder, "run . --headless --data data").stdout(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.as_mut().unwrap()).lines().take(lines).count(), lines);
        child.kill().and_then(|()| child.wait()).unwrap();
        run(&folder, "run . --headless --load data/slot-a.save --ticks 0", 0);
    }
}

#[test]
fn a_pipe_or_a_link_is_written_through_and_not_replaced() {
    let folder = game("");
    write(&folder, "real/a.save", "old");
    symlink("real/a.save", folder.path().join("link")).unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());

    let mut child = command(&folder, "run . --headless --ticks 1 --save link --screenshot pipe")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    assert!(fs::read(&pipe).unwrap().starts_with(b"\x89PNG") && child.wait().unwrap().success());
    assert!(pipe.metadata().unwrap().file_type().is_fifo() && folder.path().join("link").is_symlink());
    run(&folder, "run . --headless --ticks 1 --load real/a.save", 0).ended_at(2);
    run(&folder, "run . --headless --ticks 1 --audio pipe", 1).complained(&["it is not a file"]);
}
