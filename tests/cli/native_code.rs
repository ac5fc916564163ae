//! `--interpret`, and that a replay is the same with native code and without.

use std::fmt::Write;
use std::fs;

use runewheel_game::Cartridge;
use runewheel_world::{ActionId, Rng};
use tempfile::TempDir;

use crate::common::{game, write};
use crate::{run, script};

#[test]
fn every_games_replay_matches_with_native_code_on_and_off() {
    let root = env!("CARGO_MANIFEST_DIR");
    let entries = ["games", "examples"].into_iter().flat_map(|it| fs::read_dir(format!("{root}/{it}")).unwrap());
    let folders = entries.map(|entry| entry.unwrap().path());
    let games =
        Vec::from_iter(folders.filter(|it| {
            it.join("game.toml").exists() && !it.join("Cargo.toml").exists() && !it.join("main.rs").exists()
        }));
    assert!(games.len() >= 12, "{games:?}");
    for game in games {
        let cartridge = Cartridge::load(&runewheel_content::Folder(game.clone())).unwrap();
        let actions = cartridge.program.names(ActionId::KIND).unwrap();
        let (mut rng, mut input) = (Rng::new(1), String::new());
        for tick in (1..300).step_by(3) {
            let Some(action) = actions.get_index(rng.below(actions.len().max(1) as u64) as usize) else { break };
            if !["quit", "leave", "host"].contains(&action.as_str()) {
                writeln!(input, "{tick} {} {action}", ["press", "release"][rng.below(2) as usize]).unwrap();
            }
        }
        let folder = TempDir::new().unwrap();
        write(&folder, "keys", input);
        let play = |flags: &str| {
            let mut command = crate::command(&folder, "run");
            let output = command.arg(&game).arg("--headless").args(flags.split(' ')).output().unwrap();
            assert!(output.status.success(), "{game:?} with {flags}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };
        // Saving and loading the swarm in every tick takes long.
        let ticks = if game.ends_with("swarm") { 10 } else { 300 };
        let interpreted = play(&format!("--interpret --ticks {ticks} --input keys --record a.replay"));
        // `--verify` compiles everything before the first tick.
        assert_eq!(play("--verify --replay a.replay"), interpreted, "{game:?}");
        assert_eq!(play("--replay a.replay"), interpreted, "{game:?}");
    }
}

#[test]
fn a_hot_script_has_the_same_fault_trace_and_locals_either_way() {
    let folder = script(
        "fn share(total: int, parts: int) -> int { total / parts }
        fn main() {
            var sum = 0
            for round in 0..500000 { sum += share(round, 499999 - round) }
        }",
    );
    for (flags, fault) in [("", "division by zero"), ("--fuel 3000001", "out of fuel")] {
        let native = run(&folder, &format!("script a.spell {flags}"), 1);
        native.complained(&[fault, "round = "]);
        assert_eq!(native.err, run(&folder, &format!("script a.spell --interpret {flags}"), 1).err);
    }
}

#[test]
fn tests_can_be_interpreted() {
    let folder = game("");
    write(&folder, "tests/a.spell", "test \"adds\" { assert(1 + 1 == 2) }");
    assert!(run(&folder, "test . --interpret", 0).out.contains("1 passed"));
}
