//! The `runewheel` command with no display and no terminal: what each command prints, writes and exits with.

#[path = "../common/mod.rs"]
mod common;
mod mods;
mod native_code;
mod online;
mod pack;
mod ship;
mod sound;
#[cfg(unix)]
mod survival;
mod time;
mod tools;
mod updates;
mod view;

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use common::{RUNEWHEEL, SQUADRON, eventually, game, write};
use runewheel_draw::Pixmap;
use serde_json::{Value, json};
use tempfile::TempDir;

#[derive(Debug)]
struct Said {
    out: String,
    err: String,
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    command_of(folder, RUNEWHEEL, arguments)
}

fn command_of(folder: &TempDir, program: &str, arguments: &str) -> Command {
    let app = folder.path().join(format!("{program}.app/Contents/MacOS/game"));
    let mut command = Command::new(if app.exists() { app } else { folder.path().join(program) });
    let arguments = arguments.split_whitespace().map(|word| word.replace("SQUADRON", SQUADRON));
    command.current_dir(folder).args(arguments).stdin(Stdio::null());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// Runs `runewheel ARGUMENTS` in a folder, and requires this exit code.
#[track_caller]
fn run(folder: &TempDir, arguments: &str, code: i32) -> Said {
    run_program(folder, RUNEWHEEL, arguments, code)
}

/// Runs any program in a folder, and requires this exit code.
#[track_caller]
fn run_program(folder: &TempDir, program: &str, arguments: &str, code: i32) -> Said {
    // A program that a test has just written is busy for as long as another test's child is between fork and exec.
    let output = eventually(|| command_of(folder, program, arguments).output().map_err(|error| error.to_string()));
    let said = Said { out: String::from_utf8(output.stdout).unwrap(), err: String::from_utf8(output.stderr).unwrap() };
    assert_eq!(output.status.code(), Some(code), "`runewheel {arguments}` said:\n{}{}", said.out, said.err);
    said
}

impl Said {
    /// What a headless run printed before its last line, and the hash in that line, which must be of this tick.
    #[track_caller]
    fn ended_at(&self, tick: u64) -> (Vec<&str>, &str) {
        let mut lines: Vec<_> = self.out.lines().collect();
        let hash = lines.pop().and_then(|last| last.strip_prefix(&format!("tick {tick} state ")));
        let hash = hash.unwrap_or_else(|| panic!("the run did not end at tick {tick}: {self:?}"));
        assert!(hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()), "{hash}");
        (lines, hash)
    }

    #[track_caller]
    fn complained(&self, phrases: &[&str]) {
        let err = self.err.replace('\\', "/");
        for phrase in phrases {
            assert!(err.contains(phrase), "no {phrase:?} in:\n{err}");
        }
    }
}

/// A folder with one file, `a.spell`.
fn script(source: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(&folder, "a.spell", source);
    folder
}

const FIB: &str = "fn fib(n: int) -> int {
    if n < 2 { return n }
    return fib(n - 1) + fib(n - 2)
}
fn main() { print(fib(20)) }";

#[test]
fn a_headless_run_prints_and_ends_with_its_tick_and_hash() {
    let said = run(&game("on tick { print(tick()) }"), "run . --headless --ticks 3", 0);
    assert_eq!(said.ended_at(3).0, ["1", "2", "3"]);
    assert_eq!(said.err, "");
}

#[test]
fn an_empty_manifest_is_a_game_and_stands_for_its_folder() {
    let folder = TempDir::new().unwrap();
    write(&folder, "game.toml", "");
    run(&folder, "run . --headless --ticks 0", 0).ended_at(0);
    run(&folder, "run game.toml --headless --ticks 5", 0).ended_at(5);
}

#[test]
fn the_seed_decides_the_run_and_is_zero_unless_given() {
    let game = game("on tick { print(random(0..1000000)) }");
    let [none, zero, one, again] = ["", "--seed 0", "--seed 1", "--seed 1"]
        .map(|seed| run(&game, &format!("run . --headless --ticks 2 {seed}"), 0));
    assert_eq!(none.out, zero.out);
    assert_eq!(one.out, again.out);
    assert_ne!(zero.ended_at(2).0, one.ended_at(2).0);
    assert_ne!(zero.ended_at(2).1, one.ended_at(2).1);
}

#[test]
fn an_input_file_acts_at_its_ticks() {
    let game = game(r#"on tick { if held("fire") { print(tick()) } }"#);
    write(&game, "keys", "# one burst\n2 press fire\r\n\n4 release fire\n9 press fire\n");
    assert_eq!(run(&game, "run . --headless --ticks 5 --input keys", 0).ended_at(5).0, ["2", "3"]);
}

#[test]
fn a_bad_input_file_is_refused_before_the_first_tick() {
    let game = game("on tick { print(tick()) }");
    write(&game, "keys", "1 press fire\n2 press fier\n0 press fire\n");
    let said = run(&game, "run . --headless --ticks 5 --input keys", 1);
    said.complained(&["keys:2:9", "2 press fier", "`fire`", "keys:3:1"]);
    assert_eq!(said.out, "");
    run(&game, "run . --headless --ticks 5 --input lost", 1).complained(&["cannot read `lost`"]);
}

#[test]
fn quit_ends_the_run_as_ticks_would() {
    let game = game("on tick { if tick() == 4 { quit() }; print(tick()) }");
    let quit = run(&game, "run . --headless", 0);
    assert_eq!(quit.ended_at(4).0, ["1", "2", "3", "4"]);
    assert_eq!(quit.out, run(&game, "run . --headless --ticks 4", 0).out);
    assert_eq!(quit.out, run(&game, "run . --headless --ticks 100", 0).out);
}

#[test]
fn a_script_that_loops_for_ever_faults_once_and_the_game_goes_on() {
    let said = run(&game("on tick { loop {} }"), "run . --headless --ticks 10", 1);
    said.ended_at(10);
    said.complained(&["main.spell:2:", "on tick { loop {} }", "fuel"]);
    assert_eq!(said.err.matches("loop {}").count(), 1, "{}", said.err);
}

#[test]
fn a_screenshot_is_the_last_picture_at_the_logical_size_and_leaves_the_hash_alone() {
    let game = game(r##"on draw { draw_rect(vec2(float(tick()), 0), vec2(2, 1), "#ff0000") }"##);
    let with = run(&game, "run . --headless --ticks 3 --screenshot a.png", 0);
    let mut expected = Pixmap::filled([64, 48], [0, 0, 255, 255]);
    expected.pixels_mut()[3..5].fill([255, 0, 0, 255]);
    let written = Pixmap::from_png(&fs::read(game.path().join("a.png")).unwrap()).unwrap();
    assert_eq!(written.to_ascii(), expected.to_ascii());
    assert_eq!(with.out, run(&game, "run . --headless --ticks 3", 0).out);
}

#[test]
fn a_screenshot_of_a_given_size_is_what_such_a_window_shows() {
    let game = game("");
    run(&game, "run . --headless --ticks 1 --screenshot a.png --screenshot-size 120x72", 0);
    let written = Pixmap::from_png(&fs::read(game.path().join("a.png")).unwrap()).unwrap();
    let row = [&[[0, 0, 0, 255]; 12][..], &[[0, 0, 255, 255]; 96], &[[0, 0, 0, 255]; 12]].concat();
    assert_eq!(written.pixels(), row.repeat(72));
    for size in ["0x5", "wide", "99999x99999"] {
        run(&game, &format!("run . --headless --ticks 1 --screenshot a.png --screenshot-size {size}"), 2)
            .complained(&["--screenshot-size"]);
    }
}

#[test]
fn a_screenshot_that_cannot_be_written_fails_the_run_before_it_starts() {
    for path in ["nowhere/a.png", "scripts"] {
        let said = run(&game(""), &format!("run . --headless --ticks 1 --screenshot {path}"), 1);
        said.complained(&[&format!("cannot write `{path}`")]);
        assert_eq!(said.out, "");
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let game = game("on tick { print(tick()) }");
    let mut child = command(&game, "run . --headless").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "1");
    let status = eventually(|| child.try_wait().unwrap().ok_or("it runs on with no reader".into()));
    assert_eq!((status.code(), &*io::read_to_string(child.stderr.unwrap()).unwrap()), (Some(0), ""));
}

#[test]
fn what_is_not_a_game_is_explained() {
    let folder = script(FIB);
    for command in ["run --headless", "check", "breeds"] {
        run(&folder, &format!("{command} lost"), 1).complained(&["`lost` does not exist"]);
        run(&folder, &format!("{command} ."), 1).complained(&["has no game.toml"]);
        run(&folder, &format!("{command} a.spell"), 1).complained(&["runewheel script"]);
    }
}

/// Only Linux is tested, as other systems always have a display.
#[cfg(target_os = "linux")]
#[test]
fn with_nowhere_to_play_it_says_what_is_missing() {
    let game = game("");
    run(&game, "run .", 2).complained(&["--headless"]);
    run(&game, "run . --window", 1).complained(&["no display"]);
    run(&game, "run . --terminal", 1).complained(&["must both be a terminal"]);
}

#[test]
fn bad_usage_exits_with_2() {
    let game = game("");
    for arguments in [
        "",
        "fly",
        "run",
        "run . --headless --window",
        "run . --headless --ticks many",
        "run . --headless --ticks=-1",
        "run . --headless --renderer crayon",
        "check . --fast",
        "script a.spell --fuel 18446744073709551615",
        "compile a.spell",
    ] {
        let said = run(&game, arguments, 2);
        assert!(said.out.is_empty() && said.err.contains("--help"), "{arguments}: {said:?}");
    }
}

#[test]
fn help_and_version_go_to_standard_output() {
    let game = game("");
    let help = run(&game, "--help", 0).out;
    for command in ["run", "check", "breeds", "script", "compile", "disasm"] {
        assert!(help.contains(&format!("\n  {command} ")), "{help}");
    }
    assert_eq!(run(&game, "--version", 0).out.trim(), format!("runewheel {}", env!("CARGO_PKG_VERSION")));
}

#[test]
fn check_passes_a_good_game_without_running_it() {
    let game = game(r#"on start { print("ran") }"#);
    assert_eq!(run(&game, "check .", 0).out, ".: no errors\n");
    assert_eq!(run(&game, "check SQUADRON", 0).err, "");
}

#[test]
fn check_lists_every_error_with_its_place_line_and_fix_and_so_does_run() {
    let game = game(r#"on tick { if held("fier") { quit() } }"#);
    write(&game, "breeds/orphan.toml", "[orphan]\nparent = \"mian\"\n");
    write(&game, "breeds/typo.toml", "[typo]\nMian = {}\n");
    let said = run(&game, "check .", 1);
    said.complained(&["main.spell:2:19", r#"held("fier")"#, "`fire`"]);
    said.complained(&["orphan.toml:2:10", r#"parent = "mian""#, "`main`"]);
    said.complained(&["typo.toml:2:1", "Mian = {}", "`Main`", "3 errors"]);
    let ran = run(&game, "run . --headless --ticks 1", 1);
    assert_eq!((ran.out, ran.err), (said.out, said.err));
}

#[test]
fn broken_toml_does_not_hide_the_errors_in_scripts() {
    let game = game("on tick { missing() }");
    write(&game, "breeds/torn.toml", "[torn\n");
    run(&game, "check .", 1).complained(&["torn.toml:1:6", "expected `]`", "main.spell:2:11", "2 errors"]);
}

#[test]
fn what_editors_leave_behind_is_passed_over() {
    let game = game("on start { print(1) }");
    let clean = run(&game, "run . --headless --ticks 2", 0);
    for litter in [
        "scripts/.main.spell.swp",
        "scripts/._main.spell",
        "scripts/#main.spell#",
        "scripts/main.spell~",
        "scripts/.history/main.spell",
        "breeds/main.toml.bak",
        "breeds/__MACOSX/main.toml",
        "sprites/.DS_Store",
        "sprites/Thumbs.db",
    ] {
        write(&game, litter, b"\0\xff not text");
    }
    // Emacs locks a file with a link that leads nowhere.
    #[cfg(unix)]
    std::os::unix::fs::symlink("me@here.1", game.path().join("scripts/.#main.spell")).unwrap();
    let littered = run(&game, "run . --headless --ticks 2", 0);
    assert_eq!((littered.out, littered.err), (clean.out, clean.err));
}

#[test]
fn escape_sequences_stay_text() {
    let printed = run(&game("on start { print(\"\x1b[2J\u{9b}\") }"), "run . --headless --ticks 1", 0);
    assert_eq!(printed.ended_at(1).0, [r"\u{1b}[2J\u{9b}"]);

    for line in ["on tick { missing() } // \x1b]0;title\x07", "on tick { loop {} } // \x1b]0;title\x07"] {
        let quoted = run(&game(line), "run . --headless --ticks 1", 1);
        quoted.complained(&["]0;title"]);
        assert!(!quoted.err.contains(['\x1b', '\x07']), "{quoted:?}");
    }
}

#[test]
fn breeds_are_shown_with_all_that_they_inherit() {
    let game = game("points: int = 10\ncry: string = \"Ouch\"");
    let breeds = "[base]\nabstract = true\nMain.points = 48\n[troll]\nparent = \"base\"\ngroup = \"monster\"";
    write(&game, "game.toml", "groups = [\"monster\"]");
    write(&game, "breeds/main.toml", breeds);

    let components = json!({"Main": {"points": 48, "cry": "Ouch"}});
    let base = json!({"group": null, "components": components});
    let troll = json!({"group": "monster", "components": components});
    let json = |arguments| serde_json::from_str::<Value>(&run(&game, arguments, 0).out).unwrap();
    assert_eq!(json("breeds . --json"), json!({"base": base, "troll": troll}));
    assert_eq!(json("breeds . troll --json"), json!({"troll": troll}));
    assert_eq!(run(&game, "breeds .", 0).out, "base (abstract)\n└─ troll\n");
    run(&game, "breeds . trol", 1).complained(&["no breed `trol`", "`troll`"]);
}

#[test]
fn script_runs_main_within_its_fuel() {
    let folder = script(FIB);
    assert_eq!(run(&folder, "script a.spell", 0).out, "6765\n");
    assert_eq!(run(&folder, "script a.spell --fuel 100000000", 0).out, "6765\n");
    let starved = run(&folder, "script a.spell --fuel 1000", 1);
    starved.complained(&["fuel", "a.spell:"]);
    assert_eq!(starved.out, "");
}

#[test]
fn a_bad_script_exits_with_1() {
    let mistyped = script("fn main() {\n    let lives: int = \"3\"\n}");
    for arguments in ["script a.spell", "disasm a.spell", "compile a.spell -o out"] {
        run(&mistyped, arguments, 1).complained(&["a.spell:2:22", "let lives", "expected int, found string"]);
    }
    assert!(!mistyped.path().join("out").exists());
    run(&mistyped, "script lost.spell", 1).complained(&["cannot read `lost.spell`"]);
    run(&script("fn other() {}"), "script a.spell", 1).complained(&["main"]);
    run(&script("fn main() { main() }"), "script a.spell", 1).complained(&["a.spell:1:13"]);
}

#[test]
fn bytecode_runs_and_lists_without_its_source() {
    let folder = script(FIB);
    let listing = run(&folder, "disasm a.spell", 0).out;
    assert!(listing.contains("fib") && listing.contains("print"), "{listing}");
    run(&folder, "compile a.spell -o a.spellc", 0);
    fs::remove_file(folder.path().join("a.spell")).unwrap();

    assert_eq!(run(&folder, "script a.spellc", 0).out, "6765\n");
    assert_eq!(run(&folder, "disasm a.spellc", 0).out, listing);
    run(&folder, "script a.spellc --fuel 1000", 1).complained(&["fuel", "a.spell:"]);
}

#[test]
fn damaged_bytecode_is_refused() {
    let folder = script(FIB);
    run(&folder, "compile a.spell -o a.spellc", 0);
    let whole = fs::read(folder.path().join("a.spellc")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&flipped, &whole[..whole.len() - 1]] {
        write(&folder, "a.spellc", damaged);
        run(&folder, "script a.spellc", 1).complained(&["damaged"]);
        run(&folder, "disasm a.spellc", 1).complained(&["damaged"]);
    }
}

#[test]
fn compile_never_overwrites_its_source() {
    let folder = script(FIB);
    run(&folder, "compile a.spell -o ./a.spell", 2).complained(&["overwrite"]);
    assert_eq!(fs::read_to_string(folder.path().join("a.spell")).unwrap(), FIB);
}

#[test]
fn the_games_own_tests_pass() {
    for (game, count) in [
        ("", 11),
        ("/../ringout", 4),
        ("/../arena", 24),
        ("/../arena --mod SQUADRON/../../examples/spiders", 26),
        ("/../../examples/cliffs", 4),
        ("/../../examples/horde", 2),
        ("/../../examples/delve", 1),
        ("/../../examples/cellars", 5),
        ("/../../examples/lantern", 11),
        ("/../../examples/orchard", 1),
        ("/../../examples/regatta", 1),
        ("/../../examples/swarm", 1),
    ] {
        let said = run(&TempDir::new().unwrap(), &format!("test SQUADRON{game}"), 0);
        assert!(said.out.ends_with(&format!("\n{count} passed, 0 failed\n")) && said.err.is_empty(), "{said:?}");
    }
}

#[test]
fn a_fault_in_drawing_fails_a_test() {
    let folder = game("on draw { print([1][tick()]) }");
    write(&folder, "tests/a.spell", r#"test "shown" { wait(2) }"#);
    assert!(run(&folder, "test .", 1).err.contains("index 2 is out of range"));
}

#[test]
fn each_test_gets_a_fresh_game_and_runs_before_each_ticks_input() {
    let folder = TempDir::new().unwrap();
    write(&folder, "game.toml", "start = ['gun']\ninput.fire = 'Space'");
    write(&folder, "breeds/all.toml", "gun.Gun = {}\ncheat.Cheat = {}");
    write(
        &folder,
        "scripts/gun.spell",
        "var shots: [int] = []\ncomponent Gun { on tick { if held(\"fire\") { shots.push(tick()) } } }",
    );
    let tests = r#"test "holding" { press("fire"); wait(3); release("fire"); wait(2); assert(shots == [1, 2, 3]) }
        test "fresh" { wait(1); assert(shots.is_empty()) }
        test "wrong" { assert(tick() == 1) }
        test "endless" { wait_until(false) }
        test "quitting" { quit(); wait(2) }
        test "cheating" { spawn("cheat"); wait(2) }
        component Cheat { on tick { press("fire") } }"#;
    write(&folder, "tests/gun.spell", tests);

    let said = run(&folder, "test .", 1);
    let verdicts = "ok     holding\nok     fresh\nFAILED wrong\nFAILED endless\nFAILED quitting\nFAILED cheating\n";
    assert_eq!(said.out, format!("{verdicts}2 passed, 4 failed\n"));
    said.complained(&[
        "tests/gun.spell:3:",
        "still waiting",
        "tests/gun.spell:4:",
        "the game quit",
        "only a test can press",
    ]);
    assert_eq!(run(&folder, "test . fre", 0).out, "ok     fresh\n1 passed, 0 failed\n");
    run(&folder, "test . frehs", 1).complained(&["did you mean `fresh`?"]);
}
