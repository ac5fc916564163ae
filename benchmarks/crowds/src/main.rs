//! Runs every side of the benchmark of crowds, checks that each did the work, and writes a table in `docs/speed.md`.
//! With the argument `collision` it runs the jobs of that table, and otherwise the others.
//!
//! Every run is a process of its own, and the sides take turns, so that a busy machine slows them alike.

mod table;

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use workloads::Result;
use workloads::binaries::{self, FOLDER};
use workloads::crowd::{Job, Mote, answered, chased, fold, marched, overlapping, paced, struck, swarmed};

/// Each figure is the best of this many runs.
const RUNS: usize = 7;

/// The jobs of the table of collision and queries.
const COLLISION: [&str; 9] =
    ["spread-tick", "clumps-tick", "spread", "clumps", "horde", "queries", "movers", "targets", "heap"];

/// One program at one job.
struct Side {
    name: String,
    command: Command,
    frames: usize,
    checksum: i64,
}

/// A rival's name, its command, and its name for the work.
type Peer<'a> = (&'a str, &'a [&'a str], &'a str);

/// A name, Runewheel's program, the work, the counts of actors, warm frames and timed frames, and the rivals.
type Contest<'a> = (&'a str, &'a str, &'a str, [usize; 3], &'a [Peer<'a>]);

/// What a side has measured.
#[derive(Clone, Copy)]
struct Figure {
    /// Milliseconds of a frame.
    time: f64,
    /// As in [`Job::answer`].
    detail: f64,
    /// The most bytes that its process had resident.
    memory: f64,
}

/// The checksum of one of Runewheel's jobs, from the work done plainly.
fn expected(job: &Job) -> i64 {
    let ticks = job.warm + job.frames;
    match job.work.trim_end_matches("-mixed") {
        "march" => marched(job.count, ticks),
        "asleep" | "guards" => marched(job.count, 1),
        work @ ("spread" | "clumps") => overlapping(&Mote::colliders(job.count, work == "clumps"), ticks + 2),
        "horde" => chased(job.count, ticks),
        "queries" => answered(&Mote::colliders(job.count, false), ticks),
        "movers" => paced(job.count, ticks),
        "targets" => struck(job.count, 1.0, ticks + 1),
        "heap" => struck(job.count, 64.0, ticks + 1),
        // Each lives for four ticks.
        "spawns" => 4 * job.count as i64,
        "map" => fold([]),
        // Every light has a shadow map.
        "lights" | "lights-cpu" => job.count as i64,
        _ => swarmed(job.count, ticks),
    }
}

fn sides(is_collision: bool) -> Result<Vec<Side>> {
    let build = |package, binary| {
        let path = binaries::build(binary, "timed", &["--package", package])?;
        Result::Ok(path.to_string_lossy().into_owned())
    };
    let ticks = &*build("crowds", "ticks")?;
    let drawing = |binary| if is_collision { Ok(String::new()) } else { build("crowds", binary) };
    let frames = &*drawing("frames")?;
    let lights = &*drawing("lights")?;
    let pairs = &*build("crowds", "pairs")?;
    let rivals = &*build("rivals", "rivals")?;
    let has_display = !cfg!(target_os = "linux") || env::var_os("DISPLAY").is_some();
    let display = if has_display { &[][..] } else { &["xvfb-run", "-a", "-s", "-screen 0 1280x720x24"] };
    let love = [display, &["love", "rivals/love"]].concat();
    let windowed = [display, &[rivals]].concat();

    let mut sides = Vec::new();
    let mut side = |name: String, program: &[&str], job: &Job, checksum| {
        let mut command = Command::new(program[0]);
        command.args(&program[1..]).args(job.arguments()).current_dir(FOLDER);
        command.envs((job.work == "blend").then_some(("LIBGL_ALWAYS_SOFTWARE", "1")));
        // glibc then gives back the memory of an array that has outgrown it.
        command.envs(name.contains("trimmed").then_some(("MALLOC_MMAP_THRESHOLD_", "65536")));
        sides.push(Side { name, command, frames: job.frames, checksum });
    };
    let luas: &[Peer] =
        &[("luajit", &["luajit", "rivals/march.lua"], "march"), ("lua", &["lua5.4", "rivals/march.lua"], "march")];
    let parry = |works: [&'static str; 2]| works.map(|work| (work, std::slice::from_ref(&rivals), work));
    let jobs: [Contest; _] = [
        ("swarm", frames, "swarm", [100_000, 5, 20], &[("love-swarm", &love, "swarm")]),
        ("swarm-mixed", frames, "swarm-mixed", [100_000, 5, 20], &[]),
        ("submit", frames, "submit", [100_000, 5, 20], &[("macroquad", &windowed, "macroquad")]),
        ("blend", frames, "blend", [10_000, 2, 10], &[("love-blend", &love, "blend")]),
        ("march", ticks, "march", [10_000, 0, 200], luas),
        ("march-mixed", ticks, "march-mixed", [10_000, 0, 200], &[]),
        ("awake", ticks, "march", [100_000, 5, 100], &[]),
        ("asleep", ticks, "asleep", [100_000, 5, 2000], &[]),
        ("drift", ticks, "drift", [100_000, 5, 200], &[("hecs", &[rivals], "hecs")]),
        ("spread-tick", ticks, "spread", [20_000, 5, 64], &[]),
        ("clumps-tick", ticks, "clumps", [20_000, 5, 64], &[]),
        ("spread", pairs, "spread", [20_000, 5, 64], &parry(["parry-spread-refit", "parry-spread-rebuild"])),
        ("clumps", pairs, "clumps", [20_000, 5, 64], &parry(["parry-clumps-refit", "parry-clumps-rebuild"])),
        (
            "horde",
            ticks,
            "horde",
            [5000, 200, 100],
            &[("horde-hash", &[ticks], "horde-hash"), ("luajit-horde", &["luajit", "rivals/horde.lua"], "horde")],
        ),
        ("queries", ticks, "queries", [20_000, 5, 20], &[]),
        ("movers", ticks, "movers", [10_000, 5, 40], &[]),
        ("targets", ticks, "targets", [5000, 5, 200], &[]),
        ("heap", ticks, "heap", [5000, 5, 200], &[]),
        ("spawns", ticks, "spawns", [10_000, 40, 60], &[]),
        ("guards", ticks, "guards", [100_000, 5, 20], &[]),
        ("guards-trimmed", ticks, "guards", [100_000, 5, 20], &[]),
    ];
    for (name, program, work, [count, warm, frames], peers) in
        jobs.into_iter().filter(|it| COLLISION.contains(&it.0) == is_collision)
    {
        let job = Job { work: work.into(), count, warm, frames };
        let checksum = expected(&job);
        let tenth = Job { count: count / 10, ..job.clone() };
        side(name.into(), &[program], &job, checksum);
        for &(name, program, work) in peers {
            side(name.into(), program, &Job { work: work.into(), ..job.clone() }, checksum);
        }
        side(format!("{name}/10"), &[program], &tenth, expected(&tenth));
    }
    for count in [50, 1000].into_iter().filter(|_| !is_collision) {
        let job = Job { work: "map".into(), count, warm: 5, frames: 50 };
        side(format!("map-{count}"), &[frames], &job, expected(&job));
    }
    for work in ["lights", "lights-cpu"].into_iter().filter(|_| !is_collision) {
        let job = Job { work: work.into(), count: 200, warm: 5, frames: 50 };
        side(work.into(), &[lights], &job, expected(&job));
    }
    Ok(sides)
}

fn measure(side: &mut Side) -> Result<Figure> {
    let ended = binaries::run(&mut side.command)?;
    match Vec::from_iter(ended.printed.split(' '))[..] {
        [checksum, seconds, detail] if checksum == side.checksum.to_string() => Ok(Figure {
            time: seconds.parse::<f64>()? * 1000.0 / side.frames as f64,
            detail: detail.parse()?,
            memory: ended.memory as f64,
        }),
        _ => Err(format!("{} printed `{}`, and its checksum is {}", side.name, ended.printed, side.checksum).into()),
    }
}

/// The whole process, by the clock on the wall, with the frame written as a PNG. The figure's name ends with any flags.
fn start(engine: &std::path::Path, name: &str) -> Result<Figure> {
    let mut command = Command::new(engine);
    command.args(["run", "../games/squadron"]).args(name.split(' ').skip(1)).args([
        "--headless",
        "--ticks",
        "1",
        "--screenshot",
    ]);
    let ended = binaries::run(command.arg(engine.with_extension("png")).current_dir(FOLDER))?;
    Ok(Figure { time: ended.elapsed.as_secs_f64() * 1000.0, detail: 0.0, memory: ended.memory as f64 })
}

fn main() -> Result<()> {
    let is_collision = env::args().nth(1).is_some_and(|it| it == "collision");
    let mut sides = sides(is_collision)?;
    let engine = (!is_collision).then(binaries::engine).transpose()?;
    let mut best = BTreeMap::new();
    for run in 1..=RUNS {
        eprintln!("run {run} of {RUNS}");
        let starts = engine.iter().flat_map(|engine| ["start", "start --interpret"].map(|name| (engine, name)));
        let started = starts.map(|(engine, name)| start(engine, name).map(|figure| (name.into(), figure)));
        for measured in sides.iter_mut().map(|side| Ok((side.name.clone(), measure(side)?))).chain(started) {
            let (name, figure): (String, Figure) = measured?;
            let least: &mut Figure = best.entry(name).or_insert(figure);
            least.time = least.time.min(figure.time);
        }
    }
    for (ours, theirs) in
        [("swarm", "love-swarm"), ("submit", "macroquad"), ("blend", "love-blend"), ("map-1000", "map-50")]
            .into_iter()
            .filter(|_| !is_collision)
    {
        let [a, b] = [ours, theirs].map(|name| best[name].detail);
        if !(0.99..1.01).contains(&(a / b)) {
            return Err(format!("the pictures of {ours} and {theirs} differ: their brightness is {a} and {b}").into());
        }
    }

    let (head, table) = if is_collision {
        (table::COLLISION_HEAD, table::of_collision(&best))
    } else {
        (table::HEAD, table::of(&best))
    };
    let path = format!("{FOLDER}/../docs/speed.md");
    println!("{table}");
    let page = fs::read_to_string(&path)?;
    let (before, rest) = page.split_once(head).ok_or("docs/speed.md lacks the table")?;
    Ok(fs::write(&path, format!("{before}{table}{}", &rest[rest.find("\n\n").unwrap_or(rest.len())..]))?)
}
