//! Times Spell beside three Luas, and prints tables in Markdown. Name some workloads to run only those.
//!
//! Every run is a process of its own, and the sides take turns, so that a busy machine slows them alike.

mod compiling;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use runewheel_benchmarks::Result;
use workloads::WORKLOADS;

/// Each figure is the best of this many runs.
const RUNS: usize = 9;
/// The name of each Lua, and the feature of `peer` that links it.
const PEERS: [(&str, &str); 3] = [("Lua 5.4", "lua54"), ("Luau", "luau"), ("LuaJIT", "luajit")];
/// The workloads from this one on are averaged.
const FIRST_OF_MEAN: usize = 4;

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

    let peers = PEERS.iter().map(|(_, feature)| build_peer(feature)).collect::<Result<Vec<_>>>()?;
    let [a, b, c] = PEERS.map(|(name, _)| name);
    println!("| Workload | Spell | {a} | {b} | {c} | {a} / Spell | {b} / Spell | {c} / Spell |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut rows = Vec::new();
    for &(name, checksum) in
        WORKLOADS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|it| it == name))
    {
        print_row(name, rows.push_mut(race(name, checksum, &peers)?));
    }
    if chosen.is_empty() {
        let rows = &rows[FIRST_OF_MEAN..];
        let mean = |side: usize| rows.iter().map(|row| row[side]).product::<f64>().powf(1.0 / rows.len() as f64);
        print_row(&format!("geometric mean of the last {}", rows.len()), &std::array::from_fn(mean));
        print_bytes(&peers)?;
        print_compiling()?;
    }
    Ok(())
}

/// Builds a binary of this workspace, and gives its path.
fn build(binary: &str, arguments: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let folder = env::current_exe()?.parent().map(Path::to_owned).ok_or("the binary is in no folder")?;
    cargo.args(["build", "--release", "--quiet", "--bin", binary, "--target-dir"]).arg(folder.join(".."));
    output(cargo.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")))?;
    Ok(folder.join(binary).with_extension(env::consts::EXE_EXTENSION))
}

fn build_peer(feature: &str) -> Result<PathBuf> {
    let built = build("peer", &["--package", "peer", "--features", feature])?;
    let kept = built.with_file_name(format!("peer-{feature}")).with_extension(env::consts::EXE_EXTENSION);
    std::fs::copy(built, &kept)?;
    Ok(kept)
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// The least seconds of Spell and of each peer.
fn race(name: &str, checksum: i64, peers: &[PathBuf]) -> Result<[f64; 4]> {
    let mut sides = vec![Command::new(env::current_exe()?)];
    sides[0].arg("--once");
    sides.extend(peers.iter().map(Command::new));
    sides.iter_mut().for_each(|side| _ = side.arg(name));

    let mut least = [f64::INFINITY; 4];
    for _ in 0..RUNS {
        for (side, least) in sides.iter_mut().zip(&mut least) {
            let output = output(side)?;
            let seconds = output.strip_prefix(&format!("{checksum} "));
            *least = least.min(seconds.ok_or(format!("{side:?} printed `{output}`, not {checksum}"))?.parse()?);
        }
    }
    Ok(least)
}

fn print_row(name: &str, seconds: &[f64; 4]) {
    let times = seconds.iter().map(|seconds| format!("{:.1}", seconds * 1000.0));
    let ratios = seconds[1..].iter().map(|peer| format!("{:.2}", peer / seconds[0]));
    println!("| {name} | {} |", times.chain(ratios).collect::<Vec<_>>().join(" | "));
}

fn print_bytes(peers: &[PathBuf]) -> Result<()> {
    println!("\n| Language | Bytes of a waiting script |\n|---|--:|");
    println!("| Spell | {} |", output(&mut Command::new(build("footprint", &[])?))?);
    for ((name, _), peer) in PEERS.iter().zip(peers) {
        println!("| {name} | {} |", output(Command::new(peer).arg("bytes"))?);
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
