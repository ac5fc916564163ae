//! Times Spell beside three Luas, and prints tables in Markdown. Name some workloads to run only those.
//!
//! Every run is a process of its own, and the sides take turns, so that a busy machine slows them alike.

mod compiling;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use workloads::{FIRST_WITHOUT_HOST, Result, WORKLOADS, binaries, source};

/// Each figure is the best of this many runs.
const RUNS: usize = 9;
/// The name of each Lua, and the feature of `peer` that links it.
const PEERS: [(&str, &str); 3] = [("Lua 5.4", "lua54"), ("Luau", "luau"), ("LuaJIT", "luajit")];
/// The workloads from this one on are averaged.
const FIRST_OF_MEAN: usize = 4;

/// What counts of a run.
#[derive(Clone, Copy)]
enum Timed {
    /// The seconds that it prints after its checksum.
    Work,
    Process,
}

fn main() -> Result<()> {
    let chosen: Vec<_> = env::args().skip(1).collect();
    if let [flag, name] = &chosen[..]
        && flag == "--once"
    {
        let (checksum, time) = runewheel_benchmarks::run(name)?;
        println!("{checksum} {}", time.as_secs_f64());
        return Ok(());
    }
    if let Some(unknown) = chosen.iter().find(|&name| WORKLOADS.iter().all(|(known, _)| known != name)) {
        return Err(format!("there is no workload `{unknown}`").into());
    }
    let chosen_from = |first: usize| -> Vec<_> {
        let is_chosen = |name| chosen.is_empty() || chosen.iter().any(|it| it == name);
        WORKLOADS[first..].iter().copied().filter(|&(name, _)| is_chosen(name)).collect()
    };

    let peer = |feature| binaries::build("peer", feature, &["--package", "peer", "--features", feature]);
    let peers = PEERS.iter().map(|(_, feature)| peer(feature)).collect::<Result<Vec<_>>>()?;
    let engine = binaries::engine()?;
    print_embedded(&chosen_from(0), &peers)?;
    print_command(&chosen_from(FIRST_WITHOUT_HOST), &engine, [&peers[2], &peers[0]])?;
    if chosen.is_empty() {
        print_bytes(&peers)?;
        print_compiling()?;
    }
    Ok(())
}

fn command(program: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

/// The least seconds of each side.
fn race(mut sides: Vec<Command>, checksum: i64, timed: Timed) -> Result<Vec<f64>> {
    let mut least = vec![f64::INFINITY; sides.len()];
    for _ in 0..RUNS {
        for (side, least) in sides.iter_mut().zip(&mut least) {
            let binaries::Ended { printed, processor, .. } = binaries::run(side)?;
            let (found, work) = printed.split_once(' ').unwrap_or((&printed, ""));
            if found != checksum.to_string() {
                return Err(format!("{side:?} printed `{printed}`, not {checksum}").into());
            }
            *least = least.min(match timed {
                Timed::Work => work.parse()?,
                Timed::Process => processor.as_secs_f64(),
            });
        }
    }
    Ok(least)
}

fn print_row(name: &str, seconds: &[f64]) {
    let times = seconds.iter().map(|seconds| format!("{:.1}", seconds * 1000.0));
    let ratios = seconds[1..].iter().map(|peer| format!("{:.2}", peer / seconds[0]));
    println!("| {name} | {} |", times.chain(ratios).collect::<Vec<_>>().join(" | "));
}

fn print_embedded(workloads: &[(&str, i64)], peers: &[PathBuf]) -> Result<()> {
    let [a, b, c] = PEERS.map(|(name, _)| name);
    println!("| Embedded, in the interpreter | Spell | {a} | {b} | {c} | {a} / Spell | {b} / Spell | {c} / Spell |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut rows = Vec::new();
    for &(name, checksum) in workloads {
        let mut sides = vec![command(&env::current_exe()?, &["--once", name])];
        sides.extend(peers.iter().map(|peer| command(peer, &[name])));
        print_row(name, rows.push_mut(race(sides, checksum, Timed::Work)?));
    }
    if workloads == WORKLOADS {
        let rows = &rows[FIRST_OF_MEAN..];
        print_row(&format!("geometric mean of the last {}", rows.len()), &means(rows));
    }
    Ok(())
}

/// The `runewheel` command with native code beside LuaJIT, and without it beside Lua 5.4. Starting and compiling count.
fn print_command(workloads: &[(&str, i64)], engine: &Path, luas: [&Path; 2]) -> Result<()> {
    println!(
        "\n| Whole process | Native code | LuaJIT | LuaJIT / native | Interpreter | Lua 5.4 | Lua 5.4 / interpreter |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let print_row = |name: &str, seconds: &[f64]| {
        let pairs =
            seconds.chunks(2).map(|it| format!("{:.1} | {:.1} | {:.2}", it[0] * 1000.0, it[1] * 1000.0, it[1] / it[0]));
        println!("| {name} | {} |", Vec::from_iter(pairs).join(" | "));
    };
    let (file, mut rows) = (engine.with_extension("spell"), Vec::new());
    for &(name, checksum) in workloads {
        // The command does not show what `main` returns.
        let script = source(name, "spell")?.replace("fn main()", "fn workload()") + "fn main() { print(workload()) }\n";
        fs::write(&file, script)?;
        let arguments = ["script", &file.to_string_lossy(), "--interpret"];
        let [jit, lua] = luas.map(|lua| command(lua, &[name]));
        let sides = vec![command(engine, &arguments[..2]), jit, command(engine, &arguments), lua];
        print_row(name, rows.push_mut(race(sides, checksum, Timed::Process)?));
    }
    if workloads == &WORKLOADS[FIRST_WITHOUT_HOST..] {
        print_row(&format!("geometric mean of all {}", rows.len()), &means(&rows));
        let rows = &rows[FIRST_OF_MEAN - FIRST_WITHOUT_HOST..];
        print_row(&format!("geometric mean of the last {}", rows.len()), &means(rows));
    }
    Ok(())
}

/// The geometric mean of each column.
fn means(rows: &[Vec<f64>]) -> Vec<f64> {
    let mean = |side: usize| rows.iter().map(|row| row[side]).product::<f64>().powf(1.0 / rows.len() as f64);
    (0..rows[0].len()).map(mean).collect()
}

fn print_bytes(peers: &[PathBuf]) -> Result<()> {
    let spell = binaries::run(&mut Command::new(binaries::build("footprint", "counted", &[])?))?.printed;
    println!("\n| Language | Bytes of a waiting script |\n|---|--:|\n| Spell | {spell} |");
    for ((name, _), peer) in PEERS.iter().zip(peers) {
        println!("| {name} | {} |", binaries::run(&mut command(peer, &["bytes"]))?.printed);
    }
    Ok(())
}

fn print_compiling() -> Result<()> {
    println!("\n| Lines | Lines compiled a second |\n|--:|--:|");
    for lines in [10_000, 100_000] {
        let program = compiling::program(lines)?;
        let best = (0..RUNS).try_fold(0.0, |best, _| compiling::lines_a_second(&program).map(|it| it.max(best)))?;
        println!("| {} | {best:.0} |", program.lines().count());
    }
    Ok(())
}
