//! Repeats each native's worst case until its fuel is gone, and lists those that take over five times as long as a plain
//! loop. Words on the command line choose the natives whose names have them.

use std::collections::BTreeMap;
use std::fs;
use std::rc::Rc;

use runewheel_game::{Cartridge, Report, RunningGame};
use workloads::binaries::FOLDER;
use workloads::{Result, timed};

const RUNS: usize = 2;
/// The fuel of a handler in `natives/game.toml`, and the default of `limits.tick_fuel`.
const FUEL: f64 = 10e6;
const TICK_FUEL: f64 = 200e6;

/// A map of 200 empty layers and 5,000 objects.
fn map() -> String {
    let cells = ["0"; 400].join(",");
    let layer = |at| format!("<layer name='l{at}' width='20' height='20'><data encoding='csv'>{cells}</data></layer>");
    let object = |at| format!("<object id='{at}' name='o{at}' x='0' y='0'/>");
    format!(
        "<map orientation='orthogonal' width='20' height='20' tilewidth='16' tileheight='16'>
        <tileset firstgid='1' tilewidth='8' tileheight='8'><image source='../sprites/s.png'/>
        <tile id='0' type='wall'><properties><property name='solid' value='true'/></properties></tile></tileset>
        {}<objectgroup>{}</objectgroup></map>",
        String::from_iter((0..200).map(layer)),
        String::from_iter((2..5002).map(object)),
    )
}

/// The game that repeats some statements in its third tick, or in the frame after that.
fn game(statements: &str, handler: &str) -> Result<BTreeMap<String, Vec<u8>>> {
    let probe = format!(
        "component Probe {{
            cast: (Actor, Actor, Actor, Actor, Actor, Fiber)?
            on start {{ let (a, b, c, d, e) = populate(); cast = (a, b, c, d, e, fork idle()) }}
            on {handler} {{
                let (level, heir, deep, rock, other_rock, fiber) = cast.unwrap()
                if tick() == 3 {{ loop {{ {statements} }} }}
            }}
        }}"
    );
    let mut files = BTreeMap::from([("scripts/probe.spell".into(), probe.into()), ("maps/m.tmx".into(), map().into())]);
    for (path, source) in [
        ("game.toml", "natives/game.toml"),
        ("breeds/all.toml", "natives/breeds/all.toml"),
        ("scripts/fixtures.spell", "natives/scripts/fixtures.spell"),
        ("text/en.ftl", "natives/text/en.ftl"),
        ("sprites/s.png", "crowds/game/sprites/haze.png"),
        ("sounds/a.wav", "../examples/cliffs/sounds/jump.wav"),
        ("fonts/f.ttf", "../crates/game/tests/files/box.ttf"),
    ] {
        files.insert(path.into(), fs::read(format!("{FOLDER}/{source}"))?);
    }
    Ok(files)
}

/// The game for some statements, and whether they draw. The result of the last is kept, if it has one.
fn load(statements: &str) -> Result<(Rc<Cartridge>, bool)> {
    let (first, last) = statements.rsplit_once("; ").unwrap_or(("", statements));
    let (kept, mut errors) = (format!("{first}\nlet _ = {last}"), String::new());
    for (statements, handler) in [(&*kept, "tick"), (statements, "tick"), (statements, "draw"), (&kept, "draw")] {
        match Cartridge::load(&game(statements, handler)?) {
            Ok(cartridge) => return Ok((cartridge, handler == "draw")),
            Err(error) => errors += &error.to_string(),
        }
    }
    Err(errors.into())
}

/// The seconds that a handler takes to pass a limit by repeating some statements, and whether that limit is its fuel.
fn measure(statements: &str) -> Result<(f64, bool)> {
    let (cartridge, is_drawn) = load(statements)?;
    let mut game = RunningGame::new(cartridge, 0)?;
    // The ceilings must hold for mods, which the interpreter runs.
    game.is_interpreted = true;
    (0..2 + usize::from(is_drawn)).for_each(|_| drop(game.step(&[])));
    let (start, mut best) = (game.snapshot(), (f64::MAX, false));
    for _ in 0..RUNS {
        game.restore(start.clone());
        let (reports, time) = timed(|| if is_drawn { game.draw(1.0).reports } else { game.step(&[]).reports });
        let faults =
            reports.iter().filter_map(|it| if let Report::Fault(fault) = it { Some(fault.render()) } else { None });
        let faults = String::from_iter(faults);
        if !["out of fuel", "out of memory", "limits."].iter().any(|it| faults.contains(it)) {
            return Err(format!("it passed no limit: {faults}").into());
        }
        best = (best.0.min(time.as_secs_f64()), faults.contains("out of fuel"));
    }
    Ok(best)
}

fn main() -> Result<()> {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    let cases = fs::read_to_string(format!("{FOLDER}/natives/cases.txt"))?;
    let cases = cases.lines().filter_map(|line| line.split_once(" => "));
    // A migration runs in a load, and in no tick.
    let cases = cases.filter(|it| it.1 != "(only in a migration)");
    let (plain, mut rows, mut failures) = (measure("count += 1")?.0, Vec::new(), 0);
    for (native, statements) in cases.filter(|it| wanted.is_empty() || wanted.iter().any(|word| it.0.contains(word))) {
        match measure(statements) {
            Ok((seconds, is_fuel)) => rows.push((seconds, native, is_fuel)),
            Err(cause) => {
                eprintln!("{native}: {cause}");
                failures += 1;
            }
        }
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!(
        "A plain loop burns a tick's fuel in {:.2} s. {} natives were timed.\n",
        plain * TICK_FUEL / FUEL,
        rows.len()
    );
    println!("| Native | Times a plain loop | Stopped by |\n|---|--:|---|");
    for (seconds, native, is_fuel) in rows.into_iter().filter(|it| it.0 > 5.0 * plain || !wanted.is_empty()) {
        println!("| `{native}` | {:.1} | {} |", seconds / plain, if is_fuel { "Fuel" } else { "Another limit" });
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} cases did not run").into()) }
}
