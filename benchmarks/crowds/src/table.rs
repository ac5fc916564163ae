//! The figures beside their goals, in Markdown.

use std::collections::BTreeMap;

use crate::Figure;

pub const HEAD: &str = "| Work | Runewheel | Beside it | Result | Goal |";
pub const COLLISION_HEAD: &str = "| Collision | Runewheel | Beside it | Result | Goal |";
const RULE: &str = "|---|--:|---|--:|---|";

/// Three significant digits.
fn short(number: f64) -> String {
    format!("{number:.*}", (2.0 - number.log10().floor()).clamp(0.0, 6.0) as usize)
}

fn ms(time: f64) -> String {
    format!("{} ms", short(time))
}

fn line(work: &str, ours: String, beside: String, result: String, goal: String, is_met: bool) -> String {
    format!("| {work} | {ours} | {beside} | {result} | {goal}{} |", if is_met { "" } else { ", **missed**" })
}

/// The row of a job that is to be at least `goal` times as fast as a peer.
fn faster((work, ours, peer, theirs, goal): (&str, f64, &str, f64, f64)) -> String {
    let (beside, result) = (format!("{peer}, {}", ms(theirs)), format!("{} times the speed", short(theirs / ours)));
    line(work, ms(ours), beside, result, format!("{goal} or more"), theirs / ours >= goal)
}

/// The row of a job that is to take at most `goal` times as long as another.
fn no_slower((work, ours, peer, theirs, goal): (&str, f64, &str, f64, f64)) -> String {
    let (beside, result) = (format!("{peer}, {}", ms(theirs)), format!("{} times the time", short(ours / theirs)));
    line(work, ms(ours), beside, result, format!("{goal} or less"), ours / theirs <= goal)
}

pub fn of_collision(figures: &BTreeMap<String, Figure>) -> String {
    let time = |name: &str| figures[name].time;
    let parry = |layout| time(&format!("parry-{layout}-refit")).min(time(&format!("parry-{layout}-rebuild")));
    let speeds = [
        (
            "Horde: 5,000 monsters that keep apart by `overlapping`, and 500 shots",
            time("horde"),
            "With a hash in Spell",
            time("horde-hash"),
            1.0,
        ),
        ("Horde, beside LuaJIT", time("horde"), "LuaJIT with a hash", time("luajit-horde"), 1.5),
        ("The broad phase of 20,000 moving colliders, spread out", time("spread"), "parry", parry("spread"), 1.0),
        ("The same in clumps of mixed sizes", time("clumps"), "parry", parry("clumps"), 1.0),
        (
            "A game's whole tick with 20,000 moving colliders, spread out",
            time("spread-tick"),
            "parry's broad phase",
            parry("spread"),
            1.0,
        ),
        ("The same in clumps", time("clumps-tick"), "parry's broad phase", parry("clumps"), 0.8),
    ];
    let times = [
        (
            "`nearest`, `overlapping` and `raycast` by each of 20,000",
            time("queries"),
            "2,000",
            time("queries/10"),
            13.0,
        ),
        ("10,000 movers among 10,000 solid actors", time("movers"), "1,000", time("movers/10"), 13.0),
        ("A whole tick of 20,000 colliders in clumps", time("clumps-tick"), "2,000", time("clumps-tick/10"), 13.0),
        ("5,000 in one heap that only touch shots", time("heap"), "Spread out", time("targets"), 1.5),
    ];
    [&[COLLISION_HEAD.into(), RULE.into()][..], &speeds.map(faster), &times.map(no_slower)].concat().join("\n")
}

pub fn of(figures: &BTreeMap<String, Figure>) -> String {
    let time = |name: &str| figures[name].time;
    let speeds = [
        ("Swarm: 100,000 scripted sprites, the whole frame", time("swarm"), "LÖVE", time("love-swarm"), 3.0),
        ("March: 10,000 scripts that wait", time("march"), "LuaJIT", time("luajit"), 4.0),
        ("March, beside Lua 5.4", time("march"), "Lua 5.4", time("lua"), 4.0),
        ("100,000 scripts in a long `wait`", time("asleep"), "Awake", time("awake"), 20.0),
        ("100,000 Rust components that move", time("drift"), "hecs", time("hecs"), 0.5),
        ("Submitting 100,000 sprites", time("submit"), "macroquad", time("macroquad"), 2.0),
        ("Rasterising 10,000 blended 32x32 sprites", time("blend"), "LÖVE on llvmpipe", time("love-blend"), 10.0),
    ];
    let times = [
        ("Swarm of three breeds, after heavy spawning", time("swarm-mixed"), "Fresh, of one", time("swarm"), 1.5),
        ("March of three breeds, after heavy spawning", time("march-mixed"), "Fresh, of one", time("march"), 1.5),
        ("A frame of a 1,000 by 1,000 tilemap", time("map-1000"), "50 by 50", time("map-50"), 1.2),
    ];
    let mut rows = [&[HEAD.into(), RULE.into()][..], &speeds.map(faster), &times.map(no_slower)].concat();
    let mut row =
        |work: &str, ours, beside, result, goal, is_met| rows.push(line(work, ours, beside, result, goal, is_met));
    for (work, name, goal) in [
        ("200 lights with shadows among 2,000 solid tiles, up to submission", "lights", 2.0),
        ("200 lights with shadows among 2,000 solid tiles, rasterised at 480x270", "lights-cpu", 16.0),
    ] {
        row(work, ms(time(name)), String::new(), String::new(), format!("{goal} ms or less"), time(name) <= goal);
    }

    let Figure { time: spawning, detail: made, .. } = figures["spawns"];
    row(
        "10,000 spawns and releases in each tick",
        ms(spawning),
        String::new(),
        format!("{made} allocations"),
        "None".into(),
        made == 0.0,
    );
    for (work, name) in [
        ("An actor with a sprite, a collider and a waiting script", "guards-trimmed"),
        ("An actor with a sprite, a collider and a waiting script, with the freed memory that glibc keeps", "guards"),
    ] {
        let bytes = (figures[name].memory - figures[&format!("{name}/10")].memory) / 90_000.0;
        row(work, String::new(), String::new(), format!("{bytes:.0} bytes"), "400 or less".into(), bytes <= 400.0);
    }
    for (what, of) in [("time", (|it| it.time) as fn(Figure) -> f64), ("memory", |it| it.memory)] {
        let tenths = figures.iter().filter_map(|(name, &tenth)| Some((name.strip_suffix("/10")?, tenth)));
        let growths = Vec::from_iter(tenths.map(|(name, tenth)| (name, of(figures[name]) / of(tenth))));
        let most = growths.iter().map(|it| it.1).fold(0.0, f64::max);
        let worst = growths.iter().filter(|it| it.1 > 13.0 || it.1 == most);
        let worst = Vec::from_iter(worst.map(|&(name, growth)| format!("`{name}` {}", short(growth)))).join(", ");
        let work = format!("Ten times the actors, at worst ({worst})");
        let result = format!("{} times the {what}", short(most));
        row(&work, String::new(), String::new(), result, "13 or less".into(), most <= 13.0);
    }
    row(
        "Squadron, from start to its first frame",
        ms(time("start")),
        format!("With `--interpret`, {}", ms(time("start --interpret"))),
        format!("{} times the time", short(time("start") / time("start --interpret"))),
        "Under 50 ms".into(),
        time("start") < 50.0,
    );
    rows.join("\n")
}
