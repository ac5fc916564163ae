//! Blocks as it is played: its timer, its keys, its flag and what the engine gives it.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use blocks::Blocks;
use blocks::rules::{self, State};
use runewheel::{Error, Run};

fn start(size: &str) -> Result<Run, Error> {
    let mut run = blocks::game().flag("--size WxH", "", size.to_owned()).start(1)?;
    tap(&mut run, "any").map(|()| run)
}

fn tap(run: &mut Run, action: &str) -> Result<(), Error> {
    run.press(action)?;
    run.release(action)?;
    run.step(1)
}

fn rules(run: &mut Run) -> rules::Game {
    run.look(|view| view.get::<Blocks>(view.every::<Blocks>()[0])).unwrap().unwrap().rules.0
}

/// The leftmost column and the lowest row in which anything is.
fn extent(run: &mut Run) -> (usize, usize) {
    let board = rules(run).board();
    let firsts = board.rows().enumerate().filter_map(|(y, row)| Some((row.iter().position(Option::is_some)?, y)));
    firsts.reduce(|(left, _), (x, y)| (left.min(x), y)).unwrap_or_default()
}

#[test]
fn the_timer_keeps_to_the_delay_without_drift() -> Result<(), Error> {
    let mut run = start("10x100")?;
    run.step(30)?;
    let top = extent(&mut run).1;
    tap(&mut run, "speed_up")?;
    assert_eq!(rules(&mut run).delay(), 392);
    for tick in 2..2000 {
        run.step(1)?;
        assert_eq!(extent(&mut run).1 - top, tick * 1000 / (392 * 60), "{tick} ticks after the spawn");
    }
    Ok(())
}

#[test]
fn a_pause_holds_the_timer_where_it_is() -> Result<(), Error> {
    let mut run = start("10x20")?;
    run.step(49)?;
    let top = extent(&mut run).1;
    tap(&mut run, "pause")?;
    run.step(100)?;
    tap(&mut run, "pause")?;
    run.step(9)?;
    assert_eq!(extent(&mut run).1, top);
    run.step(1).map(|()| assert_eq!(extent(&mut run).1, top + 1))
}

#[test]
fn a_held_key_repeats_and_the_later_of_two_ways_wins() -> Result<(), Error> {
    let mut run = start("40x20")?;
    run.step(150)?;
    let middle = extent(&mut run).0;
    run.press("left")?;
    for (ticks, steps) in [(12, 1), (1, 2), (3, 3), (9, 6)] {
        run.step(ticks)?;
        assert_eq!(extent(&mut run).0, middle - steps);
    }
    run.press("right")?;
    run.step(25)?;
    assert_eq!(extent(&mut run).0, middle);
    run.release("right")?;
    run.step(25).map(|()| assert_eq!(extent(&mut run).0, middle))
}

#[test]
fn the_first_key_only_starts_the_game() -> Result<(), Error> {
    let mut run = blocks::game().start(1)?;
    run.press("any")?;
    run.press("turn")?;
    tap(&mut run, "pause").map(|()| assert_eq!(rules(&mut run).state(), State::Playing))
}

/// The exit code, and all that was written.
fn play(folder: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_blocks"));
    let output = command.current_dir(folder).arg("--headless").args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A folder with a file `keys` of random play.
fn random_play() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut chance = fastrand::Rng::with_seed(1);
    let mut keys = String::new();
    for tick in (1..5000).step_by(5) {
        let action = ["left", "right", "drop", "turn", "pause"][chance.usize(..33) / 8];
        writeln!(keys, "{tick} press {action}\n{} release {action}", tick + chance.usize(..20)).unwrap();
    }
    fs::write(folder.path().join("keys"), keys).unwrap();
    folder
}

#[test]
fn random_play_is_verified_saved_and_replayed_with_its_size() {
    let folder = random_play();
    let play = |arguments| play(folder.path(), arguments);
    let whole = play("--size 6x9 --input keys --ticks 5000 --verify --record game.replay");
    assert!(whole.0 == 0 && whole.1.starts_with("tick 5000 state "), "{whole:?}");
    assert_eq!(play("--replay game.replay"), whole);
    assert_eq!(play("--size 6x9 --input keys --ticks 1234 --save game.save").0, 0);
    assert_eq!(play("--load game.save --input keys --ticks 3766"), whole);
    assert_ne!(play("--input keys --ticks 5000"), whole);
}

#[test]
fn the_high_score_lasts_and_belongs_to_one_size() {
    let folder = random_play();
    let first_picture = |size| {
        assert_eq!(play(folder.path(), &format!("--size {size} --ticks 1 --data data --screenshot new.png")).0, 0);
        fs::read(folder.path().join("new.png")).unwrap()
    };
    let before = ["10x20", "10x21"].map(first_picture);
    assert_eq!(play(folder.path(), "--input keys --ticks 5000 --data data").0, 0);
    assert!(first_picture("10x20") != before[0] && first_picture("10x21") == before[1]);
}

#[test]
fn a_size_out_of_range_is_a_usage_error() {
    for (size, code, words) in [
        ("4x1", 0, "tick 100"),
        ("100X100", 0, "tick 100"),
        ("3x20", 2, "the smallest board is 4x1"),
        ("10x0", 2, "the smallest board is 4x1"),
        ("101x20", 2, "the largest board is 100x100"),
        ("10x99999999999999999999", 2, "from 4x1 to 100x100"),
        ("10", 2, "as in `10x20`"),
    ] {
        let (actual, said) = play(Path::new("."), &format!("--ticks 100 --size {size}"));
        assert!(actual == code && said.contains(words), "{size}: {said}");
    }
}

#[test]
fn a_full_row_flashes_block_by_block_and_that_passes() -> Result<(), Error> {
    // With random pieces, a flat `I` comes sooner or later, and fills a row of this board.
    let mut run = start("4x2")?;
    while rules(&mut run).lines() == 0 {
        assert!(run.look(|view| view.tick())? < 100_000);
        if rules(&mut run).state() == State::Over { tap(&mut run, "pause") } else { run.step(1) }?;
    }
    let flashes = |run: &mut Run| run.look(|view| view.every::<runewheel::Animation>().len());
    assert_eq!(flashes(&mut run)?, 4);
    run.step(20)?;
    flashes(&mut run).map(|left| assert_eq!(left, 0))
}
