//! Plays recorded games against the rules, and compares every step.
//!
//! The traces are the `.trace` files in the folder `BLOCKS_TRACES`, or else in `traces/`. Their lines are:
//!
//! - `size W H`, first.
//! - `ACTION [DRAW] = STATE SCORE LEVEL LINES DELAY EVENTS HASH`: a step and its result. An action is `new`, `tick`, a
//!   public call, or a key such as `LEFT` or `ctrl+shift+UP`. A draw is a random pick: `T2` is a deal, and `r3` the
//!   target of a random turn. The hash is 32-bit FNV-1a of the board's letters and then the preview's.
//! - `dump BOARD PREVIEW MESSAGE`: the last result, spelt out.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{env, fs};

use blocks::rules::{Event, Figure, Game, Key, Size};

const RESULT: [&str; 7] = ["state", "score", "level", "lines", "delay", "events", "hash"];

fn key(name: &str) -> Option<Key> {
    let (ctrl, name) = name.strip_prefix("ctrl+").map_or((false, name), |name| (true, name));
    let (shift, name) = name.strip_prefix("shift+").map_or((false, name), |name| (true, name));
    Some(match name {
        "LEFT" => Key::Left,
        "RIGHT" => Key::Right,
        "DOWN" => Key::Drop,
        "UP" | "SPACE" if ctrl => Key::TurnRandomly,
        "UP" | "SPACE" if shift => Key::TurnClockwise,
        "UP" | "SPACE" => Key::Turn,
        "P" => Key::Pause,
        "S" => Key::SpeedUp,
        "N" => Key::Preview,
        "X" | "ENTER" | "ESCAPE" => Key::Other,
        _ => return None,
    })
}

/// The numbers that the random source must give, in order.
fn picks(draw: &str) -> Option<VecDeque<usize>> {
    let digit = |digit: char| digit.to_digit(10).map(|digit| digit as usize);
    match draw.chars().collect::<Vec<_>>()[..] {
        [] => Some([].into()),
        ['r', target] => Some([digit(target)?].into()),
        [letter, turns] => Some([Figure::ALL.iter().position(|it| it.letter() == letter)?, digit(turns)?].into()),
        _ => None,
    }
}

fn act(game: &mut Game, action: &str, draw: &str) -> Result<Vec<Event>, String> {
    let mut picks = picks(draw).ok_or(format!("`{draw}` is not a draw"))?;
    let mut fits = true;
    let chance = &mut |count| {
        let pick = picks.pop_front().filter(|&pick| pick < count);
        fits &= pick.is_some();
        pick.unwrap_or(0)
    };
    let events = match action {
        "new" => Vec::new(),
        "tick" => game.tick(chance),
        "init" => game.init(),
        "start" => game.start(chance),
        "pause" => game.pause(),
        "resume" => game.resume(),
        "terminate" => game.terminate(),
        name => game.key(key(name).ok_or(format!("`{name}` is not an action"))?, chance),
    };
    if fits && picks.is_empty() { Ok(events) } else { Err(format!("the rules used other chance than `{draw}`")) }
}

fn result(game: &Game, events: &[Event]) -> [String; 7] {
    let name = |event: &Event| format!("{event:?}").to_lowercase().replace('(', ":").replace(')', "");
    let events = if events.is_empty() { "-".into() } else { events.iter().map(name).collect::<Vec<_>>().join(",") };
    let letters = format!("{}{}", game.board(), game.preview()).replace('/', "");
    let hash = letters.bytes().fold(2_166_136_261u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619));
    let [score, level, lines, delay] =
        [game.score(), game.level(), game.lines(), game.delay()].map(|it| it.to_string());
    [format!("{:?}", game.state()).to_lowercase(), score, level, lines, delay, events, format!("{hash:08x}")]
}

fn compare<const N: usize>(names: [&str; N], expected: &[&str], actual: [String; N]) -> Result<(), String> {
    if expected.len() != N {
        return Err(format!("expected {N} fields: {}", names.join(", ")));
    }
    let differing = (0..N).filter(|&at| expected[at] != actual[at]);
    let said = differing.map(|at| format!("{} is {}, and the trace has {}", names[at], actual[at], expected[at]));
    let said: Vec<_> = said.collect();
    if said.is_empty() { Ok(()) } else { Err(said.join("; ")) }
}

fn check_line(game: &mut Option<Game>, line: &str) -> Result<(), String> {
    match (&mut *game, &line.split_whitespace().collect::<Vec<_>>()[..]) {
        (_, []) => Ok(()),
        (None, ["size", columns, rows]) => {
            let side = |side: &str| side.parse().map_err(|_| format!("`{side}` is not a number"));
            Size::new(side(columns)?, side(rows)?).map(|size| *game = Some(Game::new(size)))
        }
        (None, _) => Err("a trace starts with `size W H`".into()),
        (Some(game), ["dump", board, preview, message @ ..]) => {
            let said = game.state().message().unwrap_or("-").into();
            let actual = [game.board().to_string(), game.preview().to_string(), said];
            compare(["the board", "the preview", "the message"], &[board, preview, &message.join(" ")], actual)
        }
        (Some(game), [action, "=", expected @ ..]) => step(game, action, "", expected),
        (Some(game), [action, draw, "=", expected @ ..]) => step(game, action, draw, expected),
        _ => Err("this is neither a step nor a dump".into()),
    }
}

fn step(game: &mut Game, action: &str, draw: &str, expected: &[&str]) -> Result<(), String> {
    let events = act(game, action, draw)?;
    let shown = |difference| format!("after `{action}`, {difference}\n  {} {}", game.board(), game.preview());
    compare(RESULT, expected, result(game, &events)).map_err(shown)
}

/// The number of steps, or the first difference.
fn check_file(path: &Path) -> Result<usize, String> {
    let (name, mut game) = (path.display(), None);
    let text = fs::read_to_string(path).map_err(|error| format!("{name}: {error}"))?;
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        check_line(&mut game, line).map_err(|difference| format!("{name}:{number}: {difference}"))?;
    }
    Some(text.matches('=').count()).filter(|&steps| steps > 0).ok_or(format!("{name}: it has no steps"))
}

fn check_folder(folder: &Path) -> Result<usize, String> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| format!("{}: {error}", folder.display()))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "trace"));
    paths.sort();
    let results: Vec<_> = paths.iter().map(|path| check_file(path)).collect();
    match results.iter().cloned().filter_map(Result::err).collect::<Vec<_>>() {
        _ if paths.is_empty() => Err(format!("{} has no .trace files", folder.display())),
        differences if differences.is_empty() => Ok(results.into_iter().flatten().sum()),
        differences => Err(differences.join("\n")),
    }
}

#[test]
fn every_step_of_every_trace_follows_the_rules() {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("traces");
    let checked = check_folder(&env::var_os("BLOCKS_TRACES").map_or_else(own, PathBuf::from));
    println!("{} steps agree", checked.unwrap_or_else(|differences| panic!("{differences}")));
}

#[test]
fn a_wrong_trace_is_named_with_its_line_and_its_difference() {
    let folder = tempfile::tempdir().unwrap();
    assert!(check_folder(folder.path()).unwrap_err().ends_with("has no .trace files"));
    for (line, complaint) in [
        ("", "wrong.trace: it has no steps"),
        ("new = ready 5 1 0 500 - 0", "wrong.trace:2: after `new`, score is 0, and the trace has 5; hash is "),
        ("start = playing 0 1 0 500 - 0", "wrong.trace:2: the rules used other chance than ``"),
        ("tick T0 = ready 0 1 0 500 - 0", "wrong.trace:2: the rules used other chance than `T0`"),
        ("dump ...I x Get Ready", "wrong.trace:2: the board is ...., and the trace has ...I"),
    ] {
        fs::write(folder.path().join("wrong.trace"), format!("size 4 1\n{line}\n")).unwrap();
        let said = check_folder(folder.path()).unwrap_err();
        assert!(said.contains(complaint), "{said}");
    }
}
