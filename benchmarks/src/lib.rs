//! The Spell side of the benchmark. It uses only the public API, with checked arithmetic and with fuel counted.

use std::time::Duration;

use runewheel::spell::{Host, Program, Script};
use workloads::{ACTORS, MARCH_TICKS, Monsters, Result, SPELL_TICKS, Wizards, source, timed};

/// Runs one workload, and gives its checksum and its time.
pub fn run(name: &str) -> Result<(i64, Duration)> {
    match name {
        "spell" => spell(),
        "march" => march(),
        _ => {
            let program = compile(Host::new(), name)?;
            let main = program.function("main")?;
            let mut script = program.start(())?;
            let (checksum, time) = timed(|| script.call(&main, ()));
            Ok((checksum?, time))
        }
    }
}

fn compile<T>(mut host: Host<T>, name: &str) -> Result<Program<T>> {
    // One call here does the work of thousands of ticks.
    host.limits.fuel = 10_000_000_000;
    host.limits.allocation = 1 << 30;
    Ok(host.compile(name, &source(name, "spell")?)?)
}

fn spell() -> Result<(i64, Duration)> {
    let mut host = Host::new();
    host.native("get_health(w)", "", |it: &Wizards, w: i64| it.health[w as usize])
        .native("get_agility(w)", "", |it: &Wizards, w: i64| it.agility[w as usize])
        .native("get_wisdom(w)", "", |it: &Wizards, w: i64| it.wisdom[w as usize])
        .native("set_health(w, health)", "", |it: &mut Wizards, w: i64, health: i64| it.health[w as usize] = health);
    let program = compile(host, "spell")?;
    let spell = program.function("spell")?;
    let mut script = program.start(Wizards::default())?;
    let (result, time) =
        timed(|| (0..SPELL_TICKS).try_for_each(|_| (0..ACTORS).try_for_each(|w| script.call(&spell, (w,)))));
    result?;
    Ok((script.data().checksum(), time))
}

/// The program of `march`, and a script in which no monster has started.
pub fn monsters() -> Result<(Program<Monsters>, Script<Monsters>)> {
    let mut host = Host::new();
    host.native("add_x(m, step)", "", |it: &mut Monsters, m: i64, step: i64| it.x[m as usize] += step);
    host.native("add_y(m, step)", "", |it: &mut Monsters, m: i64, step: i64| it.y[m as usize] += step);
    let program = compile(host, "march")?;
    let script = program.start(Monsters::default())?;
    Ok((program, script))
}

/// Runs each monster up to its first wait.
pub fn start(program: &Program<Monsters>, script: &mut Script<Monsters>) -> Result<()> {
    let march = program.function::<_, ()>("march")?;
    Ok((0..ACTORS).try_for_each(|m| script.fork(&march, (m,)))?)
}

fn march() -> Result<(i64, Duration)> {
    let (program, mut script) = monsters()?;
    let (result, time) = timed(|| -> Result<()> {
        start(&program, &mut script)?;
        Ok((1..MARCH_TICKS).try_for_each(|_| script.tick())?)
    });
    result?;
    Ok((script.data().checksum(), time))
}
