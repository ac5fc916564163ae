//! Which of a game's scripts become native code, and that nothing shows whether they have.

use std::rc::Rc;
use std::sync::Arc;

use runewheel_game::{Cartridge, NativeCodePolicy, Registry, Report, RunningGame};
use runewheel_vm::FunctionId;
use runewheel_vm::compiled::Timing;
use runewheel_world::Rng;

use crate::{Files, menagerie, random_use, shipped, with_main};

/// The names of the functions that have native code, or of those that have none.
fn functions(cartridge: &Cartridge, are_native: bool) -> Vec<&str> {
    let all = (0..).map(FunctionId).zip(&cartridge.program.module().functions);
    all.filter(|&(id, _)| cartridge.has_native_code(id) == are_native).map(|(_, it)| it.name.as_str()).collect()
}

/// Plays a game in native code and in the interpreter, side by side, and gives how many faults it had.
#[track_caller]
fn plays_alike(files: &Files, actions: u64, ticks: u64) -> usize {
    let mut games = [Some(Timing::Eager), None].map(|timing| RunningGame::new(files.compiled(timing), 3).unwrap());
    let (mut rng, mut faults) = (Rng::new(3), 0);
    for tick in 1..=ticks {
        let input = random_use(&mut rng, actions);
        let [native, interpreted] = games.each_mut().map(|game| {
            let mut reports = game.step(&input).reports;
            let drawn = game.draw(1.0);
            reports.extend(drawn.reports);
            let said = reports.iter().map(|report| match report {
                Report::Fault(fault) => fault.render(),
                Report::Print(line) | Report::Warning(line) => line.clone(),
                Report::Loss(loss) => loss.for_maker.clone(),
            });
            faults += reports.iter().filter(|it| matches!(it, Report::Fault(_))).count();
            (Vec::from_iter(said), drawn.frame.primitives().count(), Vec::from_iter(game.fuel_used()), game.hash())
        });
        assert_eq!(native, interpreted, "at tick {tick}");
    }
    assert!(games[0].save().to_bytes() == games[1].save().to_bytes());
    faults / 2
}

#[test]
fn the_games_play_alike_and_leave_nothing_to_the_interpreter() {
    for (files, actions) in [(shipped("games/squadron"), 3), (shipped("games/arena"), 8), (crate::lantern(), 5)] {
        plays_alike(&files, actions, 600);
        // The prelude's defaults are there even if no call leaves their arguments out.
        let cartridge = files.compiled(Some(Timing::Eager));
        let left = functions(&cartridge, false);
        assert!(left.iter().all(|it| it.starts_with("default ") && it.contains("prelude")), "{left:?}");
    }
    assert!(plays_alike(&menagerie(), 4, 400) > 0);
}

#[test]
fn a_crowd_faults_and_runs_out_of_fuel_alike() {
    let script = r#"
        fn pause(ticks: int) { wait(ticks) }
        component Main { on start { for at in 0..40 { spawn(if at / 5 % 2 == 0 { "ticker" } else { "waiter" }, vec2(at, 0)) } } }
        component Ticker {
            const step: float = 2
            seen: [float]
            on tick {
                actor.pos.y += step
                seen.push(1 / (actor.pos.x - tick()))
                if actor.pos.x == 21 and tick() == 30 { actor.active = false }
                while actor.pos.x == 12 and tick() > 50 { seen.pop() }
            }
        }
        component Waiter {
            on start {
                for round in 0..int(actor.pos.x) {
                    actor.pos.y += 1
                    wait(1)
                    if round % 5 == 4 { let held = [round]; pause(held[round / 14]) }
                }
            }
        }"#;
    let files = with_main("ticker.Ticker = {}\nwaiter.Waiter = {}", script)
        .and_manifest("[limits]\nfuel = 5000\ntick_fuel = 9000");
    assert!(plays_alike(&files, 1, 120) > 20);
}

#[test]
fn a_mods_code_stays_in_the_interpreter_unless_the_game_trusts_it() {
    let script = "
        var hook: fn(int) -> int = |n| n
        fn first<T>(list: [T]) -> T { list[0] }
        component Main { on tick { print(hook(first([tick()]))) } }";
    let modded = r#"
        fn double(n: int) -> int { n * 2 }
        component Patch { on start { let more = first([1.5]); hook = |n| double(n) + int(more) + first([n]) } }"#;
    let files = with_main("", script).with_mod("extra", "start = 'patch'", "patch.Patch = {}", modded);
    plays_alike(&files, 1, 5);
    let interpreted = ["extra::double", "Patch.on start", "first<float>", "Patch.on start.closure 1"];
    assert_eq!(functions(&files.compiled(Some(Timing::Eager)), false), interpreted);

    let registry = Registry::default();
    registry.native_code.set(NativeCodePolicy { timing: Some(Timing::Eager), trusts_mods: true });
    assert_eq!(functions(&files.load_with(registry).unwrap(), false), [""; 0]);
}

#[test]
fn only_what_is_hot_is_compiled_while_the_game_goes_on_and_an_edit_frees_it() {
    let files =
        with_main("", "component Main { sum: int\non start { sum = 1 }\non tick { for n in 0..1000 { sum += n } } }");
    let mut game = RunningGame::new(files.load().unwrap(), 0).unwrap();
    assert_eq!(functions(game.cartridge(), true), [""; 0]);
    let is_compiled =
        |game: &mut RunningGame| !game.step(&[]).has_fault() && !functions(game.cartridge(), true).is_empty();
    assert!((0..5_000_000).any(|_| is_compiled(&mut game)));
    assert_eq!(functions(game.cartridge(), true), ["Main.on tick"]);

    // The code is kept beside a share of the program, and so is gone when that is. The compiler may still be holding both.
    let (cartridge, program) = (Rc::downgrade(game.cartridge()), Arc::downgrade(&game.cartridge().program));
    game.reload(files.edited("1000", "10").load().unwrap()).map_err(|it| it.for_maker).unwrap();
    assert_eq!(cartridge.strong_count(), 0);
    assert!((0..5_000_000).any(|_| !game.step(&[]).has_fault() && program.strong_count() == 0));
}
