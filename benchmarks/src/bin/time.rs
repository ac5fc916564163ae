//! Times a snapshot, a save and a load beside an interpreted tick of the same game, then a hot reload, and prints tables in Markdown.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::rc::Rc;

use runewheel_content::Folder;
use runewheel_game::{Cartridge, Registry, RunningGame, Save};
use runewheel_vm::compiled::Timing;
use workloads::binaries::FOLDER;
use workloads::{Result, timed};

const RUNS: usize = 15;

/// Each actor has a sprite, and a component with one of these bodies.
const ACTORS: [(&str, &str); 2] = [
    (
        "marching",
        "on start {
            var dir = 1.0
            loop {
                for i in 0..11 { actor.pos.x += dir; wait(1) }
                dir = -dir
                actor.pos.y += 1
            }
        }",
    ),
    (
        "marching, with a list and a string",
        r#"name: string
        route: [vec2]
        fn follow(step: vec2) { for i in 0..11 { actor.pos += step; wait(1) } }
        on start {
            name = "orc {random(0..100000)}"
            route = [vec2(1, 0), vec2(0, 1), vec2(-1, 0), vec2(0, -1)]
            loop { for step in route { follow(step) } }
        }"#,
    ),
];

fn crowd(body: &str, count: usize) -> Result<RunningGame> {
    let script = format!("var crowd = [spawn(\"orc\"); {count}].len()\ncomponent Orc {{\n{body}\n}}");
    let files = [("game.toml", ""), ("breeds/a.toml", "orc = { Orc = {}, Sprite = {} }"), ("scripts/a.spell", &script)];
    let files: BTreeMap<String, Vec<u8>> = files.map(|(path, text)| (path.into(), text.into())).into();
    let mut game = RunningGame::new(Cartridge::load(&files).map_err(|errors| errors.to_string())?, 0)?;
    game.is_interpreted = true;
    (0..30).for_each(|_| _ = game.step(&[]));
    Ok(game)
}

/// The least milliseconds that some work takes, the freeing of its result included.
fn least<T>(mut work: impl FnMut() -> T) -> f64 {
    let times = (0..RUNS).map(|_| timed(|| drop(black_box(work()))).1);
    times.min().unwrap_or_default().as_secs_f64() * 1000.0
}

fn main() -> Result<()> {
    println!("| Actors | Each is | Tick | Snapshot | Snapshot / tick | Save | Load | Save's bytes |");
    println!("|--:|---|--:|--:|--:|--:|--:|--:|");
    for (name, body) in ACTORS {
        for count in [1_000, 10_000, 100_000] {
            let mut game = crowd(body, count)?;
            let mut other = crowd(body, 1)?;
            let tick = least(|| game.step(&[]));
            let snapshot = least(|| game.snapshot());
            let save = least(|| game.save().to_bytes());
            let bytes = game.save().to_bytes();
            let load = least(|| Save::from_bytes(&bytes).and_then(|save| other.load(&save).map_err(|it| it.for_maker)));
            if other.hash() != game.hash() || game.step(&[]).has_fault() {
                return Err("the game had a fault, or did not load as it was saved".into());
            }
            let (ratio, size) = (snapshot / tick, bytes.len());
            println!("| {count} | {name} | {tick:.2} | {snapshot:.2} | {ratio:.1} | {save:.1} | {load:.1} | {size} |");
        }
    }
    print_reload()
}

/// Times loading Squadron anew, taking that into a running game, and the tick after.
fn print_reload() -> Result<()> {
    println!("\n| Squadron | Hot reload |\n|---|--:|");
    let folder = Folder(format!("{FOLDER}/../games/squadron").into());
    let mut best = [f64::MAX; 2];
    for (side, timing) in [Some(Timing::Background), None].into_iter().enumerate().cycle().take(6) {
        let registry = Rc::new(Registry::default());
        registry.set_timing(timing);
        let load = || Cartridge::load_with(&folder, &[], &registry).map_err(|errors| errors.to_string());
        let mut game = RunningGame::new(load()?, 0)?;
        (0..600).for_each(|_| _ = game.step(&[]));
        let mut reload = || game.reload(load()?).map(|()| game.step(&[])).map_err(|it| it.for_maker);
        reload()?;
        best[side] = best[side].min(least(reload));
    }
    println!("| With native code | {:.2} |\n| Without | {:.2} |", best[0], best[1]);
    Ok(())
}
