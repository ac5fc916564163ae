//! What a run has to write is not lost when something around it fails.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::common::{RUNEWHEEL, game, write};
use crate::{command, command_of, run};

const COUNTER: &str = r#"on tick { remember("ticks", tick()); if tick() % 1000 == 1 { print(tick()) } }"#;

const ENDLESS: &str = "run . --headless --save a.save --record a.replay --data data";

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// Starts a run, and waits until it plays.
fn playing(command: &mut Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

/// Requires that the save, the replay and the persistent values are all of one tick.
fn assert_all_is_kept(folder: &TempDir) {
    let saved = run(folder, "run . --headless --load a.save --ticks 0", 0).out;
    assert!(run(folder, "run . --headless --replay a.replay", 0).out.ends_with(&saved));
    write(folder, "scripts/main.spell", r#"component Main { on start { print("tick", recall("ticks", 0), "") } }"#);
    let remembered = run(folder, "run . --headless --data data --ticks 1", 0);
    assert!(saved.starts_with(remembered.ended_at(1).0[0]), "{saved} {remembered:?}");
}

#[test]
fn a_signal_ends_a_headless_run_once_all_is_written() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let folder = game(COUNTER);
        let child = playing(&mut command(&folder, ENDLESS));
        signal(&child, name);
        assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(number));
        assert_all_is_kept(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn so_does_a_hang_up_except_under_nohup() {
    for (disposition, number) in [("--default-signal=HUP", 1), ("--ignore-signal=HUP", 15)] {
        let folder = game(COUNTER);
        let mut child =
            playing(command_of(&folder, "/usr/bin/env", disposition).arg(RUNEWHEEL).args(ENDLESS.split(' ')));
        signal(&child, "HUP");
        if BufReader::new(child.stdout.as_mut().unwrap()).lines().nth(200).is_some() {
            signal(&child, "TERM");
        }
        assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(number));
        assert_all_is_kept(&folder);
    }
}

#[test]
fn so_does_a_closed_pipe() {
    let folder = game(COUNTER);
    let mut child = playing(&mut command(&folder, ENDLESS));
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
    write(&folder, "real/a.save", "");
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

/// The shell's limit on the size of a file makes each write fail partway, as a full disk does.
#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let folder = game(r#"on tick { remember("ticks", tick()); save_game("a") }"#);
    let flags =
        "run . --headless --ticks 5 --save a.save --record a.replay --screenshot a.png --audio a.wav --data data";
    let files = |folder: &TempDir| {
        let entries = [".", "data"].into_iter().flat_map(|it| fs::read_dir(folder.path().join(it)).unwrap());
        BTreeMap::from_iter(entries.map(|it| it.unwrap().path()).map(|path| (path.clone(), fs::read(path).ok())))
    };
    run(&folder, flags, 0);
    let before = files(&folder);

    let mut full = command_of(&folder, "/bin/sh", "-c");
    full.args(["trap '' XFSZ; ulimit -f 0; exec \"$@\" --seed 2", "sh", RUNEWHEEL])
        .args(flags.replace('5', "9").split(' '));
    let output = full.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    for part in ["the slot \"a\"", "the persistent values", "`a.save`", "`a.replay`", "`a.png`", "`a.wav`"] {
        assert!(said.contains(part), "{part} in {said}");
    }
    assert_eq!((output.status.code(), files(&folder)), (Some(1), before));
}

/// Each tick leaves a list and a fiber that once took megabytes.
#[test]
#[cfg(target_os = "linux")]
fn what_has_shrunk_gives_its_memory_back() {
    let folder = game(
        "kept: [[int]]
        fn dive(depth: int) { if depth == 0 { wait(1) } else { let (a, b, c) = (vec3(0, 0, 0), vec3(0, 0, 0), vec3(0, 0, 0)); dive(depth - 1) } }
        fn surface() { dive(15_000); wait(1000) }
        on tick { let list = (0..200_000).list(); list.clear(); kept.push(list); fork surface() }",
    );
    let mut capped = command_of(&folder, "/bin/sh", "-c");
    capped.args(["ulimit -d 200000; exec \"$0\" run . --headless --ticks 300", RUNEWHEEL]);
    assert!(capped.output().unwrap().status.success());
}
