//! A fault ends one call. `try` catches one, `on fault` recovers from one, and a limit means a rest.

use runewheel_game::Cartridge;
use runewheel_session::{LogEntry, Session, SessionOptions, Start};
use runewheel_world::Input;

use crate::with_main;

fn main_with(handlers: &str) -> crate::Files {
    let helpers =
        "fn ratio(n: int) -> int { 6 / n }\nfn slow(n: int) -> int { wait(1); 6 / n }\nfn say(n: int) { print(6 / n) }";
    with_main("", &format!("component Main {{ {handlers} }}\n{helpers}"))
        .edited("[input]", "limits.fuel = 10000\n[input]")
}

#[test]
fn a_handler_runs_again_after_a_fault_which_is_reported_once() {
    let files = main_with("on start { wait(4); print(\"woke\") } on tick { say(tick() % 2) }");
    let run = files.run(5);
    run.assert_fault(&["division by zero", "in tick 2"]);
    assert!(run.printed() == "6, 6, woke, 6" && run.game.has_faulted());
    assert_eq!(files.resume(&files.run(2).saved()).unwrap().ticks(3).printed(), "6, woke, 6");
}

#[test]
fn try_gives_none_or_false_and_fails_no_run() {
    let run = main_with(
        "on start { print(try ratio(0), try ratio(2), try say(0), try say(3)); let late = try slow(0); print(late) }",
    )
    .run(2);
    assert_eq!(
        (run.printed(), run.faults(), run.game.has_faulted()),
        ("2, none 3 false true, none".into(), vec![], false)
    );
    assert!(run.reports.caught().len() == 3 && run.reports.caught().iter().all(|it| it.contains("division by zero")));
}

#[test]
fn a_try_around_a_wait_outlasts_a_save() {
    let files = main_with("on start { for n in [0, 2] { let got = try slow(n); print(got) } }");
    let run = files.resume(&files.run(1).saved()).unwrap().ticks(2);
    assert_eq!((run.printed(), run.faults()), ("none, 3".into(), vec![]));
}

#[test]
fn a_turn_loop_survives_a_mods_card() {
    let files = with_main("main.Main.cards = []", "component Main { cards: [fn()]; on start { loop { for card in cards { let ok = try card(); print(ok) }; wait(1) } } }")
        .with("breeds/all.toml", "main.Main.cards = []")
        .with_mod("m", "", "[main]\npatch = true\nMain.cards = ['slip']", "fn slip() { assert(tick() != 2) }");
    assert_eq!(files.prints(3), "true, false, true");
}

#[test]
fn running_out_of_fuel_or_memory_is_not_caught() {
    for (body, message) in [("loop {}", "out of fuel"), ("let all = [0; 1000000000000]", "out of memory")] {
        let run =
            main_with(&format!("fn greedy() {{ {body} }} on start {{ let ok = try greedy(); print(ok) }}")).run(2);
        run.assert_fault(&[message]);
        assert_eq!(run.printed(), "");
    }
}

#[test]
fn on_fault_follows_only_the_end_of_a_long_running_handler() {
    let handlers = r#"fn turns() { loop { wait(1); say(tick() % 3) } }
        on start { turns() }
        on tick { ratio(0) }
        on fault(message: string) { print("{tick()}: {message}"); turns() }"#;
    assert_eq!(main_with(handlers).run(7).printed(), "3, 4: division by zero, 3, 7: division by zero");
}

#[test]
fn what_passes_a_limit_rests_for_ever_longer_and_that_is_saved() {
    let files = main_with("on tick { print(tick()); loop {} }").edited("[input]", "tick_rate = 10\n[input]");
    let ticks = Vec::from_iter(files.run(80).printed().split(", ").map(|it| it.parse::<u64>().unwrap()));
    assert_eq!(Vec::from_iter(ticks.windows(2).map(|pair| (pair[1] - pair[0]) / 10)), [1, 2, 4]);
    let resumed = files.resume(&files.run(20).saved()).unwrap().ticks(60);
    assert_eq!(
        (resumed.printed(), resumed.game.hash()),
        (format!("{}, {}", ticks[2], ticks[3]), files.run(80).game.hash())
    );
}

#[test]
fn a_quit_is_undone_by_going_back() {
    let files = main_with("on tick { if tick() == 3 { quit() } }");
    let (mut session, _) = files.session(Start::Seed(0), SessionOptions { rewinds: true, ..SessionOptions::default() });
    (0..3).for_each(|_| session.tick(Input::default()).unwrap());
    assert!(session.is_over());
    session.seek(1);
    assert!(!session.is_over());
}

#[test]
fn a_native_that_faults_still_pays_for_its_work() {
    let script = r#"on start { let name = "x".repeat(2000); for turn in 0..100 { try group(name); print(turn) } }"#;
    let run = main_with(script).run(1);
    run.assert_fault(&["out of fuel"]);
    assert_eq!(run.printed(), "0, 1, 2, 3");
}

#[test]
fn a_lone_scripts_faults_come_in_their_turn_among_its_prints() {
    let source = "fn ratio(n: int) -> int { 6 / n }\nfn main() { print(1); try ratio(0); print(2) }";
    let (script, said) =
        (Cartridge::script("a.spell", source.as_bytes(), None, None).unwrap(), crate::Reports::default());
    Session::new(script, Start::Seed(0), SessionOptions::default(), said.listener()).unwrap().run_main().unwrap();
    assert!(matches!(said.0.borrow()[..], [LogEntry::Print(_), LogEntry::Caught(_), LogEntry::Print(_)]));
}
