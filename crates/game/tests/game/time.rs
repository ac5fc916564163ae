//! Freezes, the time scale, the date, and restarting.

use std::cell::Cell;
use std::rc::Rc;

use runewheel_session::{SessionOptions, Start};
use runewheel_world::LocalTime;

use crate::session::replay;
use crate::with_main;

#[test]
fn a_freeze_stops_updates_and_waits() {
    let script = "component Main { on start { wait(3); print(\"woke\", tick()) }
        on tick { print(tick()); if tick() == 2 { freeze(3); freeze(1) } } }
        component Sleeper { on start { wait(4); print(\"slept\", tick()) } }\nvar it = spawn(\"sleeper\")";
    assert_eq!(with_main("sleeper.Sleeper = {}", script).prints(8), "1, 2, 6, woke 7, 7, slept 8, 8");
}

#[test]
fn every_press_in_a_freeze_arrives_after_it_even_through_a_save() {
    let game = with_main("", "component Main { on start { freeze(6) }
        on tick { if pressed(\"fire\") or released(\"fire\") { print(tick(), pressed(\"fire\"), released(\"fire\"), held(\"fire\")) } } }");
    let input = "2 press fire\n3 release fire\n4 press fire\n5 release fire\n8 press fire";
    let expected = "8 true true true, 9 true true true, 10 true false true";
    assert_eq!(game.start(0).input(input).ticks(12).printed(), expected);
    for ticks in 1..8 {
        let saved = game.start(0).input(input).ticks(ticks).saved();
        assert_eq!(game.resume(&saved).unwrap().input(input).ticks(12 - ticks).printed(), expected);
    }
}

#[test]
fn the_time_scale_changes_the_pace_and_not_what_a_tick_does() {
    let game =
        with_main("", "component Main { on start { set_time_scale(0.25); wait(2); print(tick(), time_scale()) } }");
    let run = game.resume(&game.run(1).saved()).unwrap().ticks(2);
    assert_eq!((run.game.pace(), run.printed()), (15, "3 0.25".into()));
    game.edited("0.25", "0").run(1).assert_fault(&["from 1/64 to 16"]);
    game.edited("set_time_scale(0.25)", "freeze(601)").run(1).assert_fault(&["at most 600 ticks"]);
}

#[test]
fn the_date_is_fixed_unless_it_is_given() {
    let game = with_main("", "component Main { on tick { print(date(), time_of_day(), weekday(), unix_time()) } }");
    let run = game.start(0).input("2 date 2028-02-29 18:05").ticks(2);
    assert_eq!(run.printed(), "(1970, 1, 1) (0, 0, 0) 4 0, (2028, 2, 29) (18, 5, 0) 2 1835460300");
    assert!(game.resume(&run.saved()).unwrap().ticks(1).printed().starts_with("(2028, 2, 29)"));
    for wrong in ["2027-02-29", "31-01-30", "01/02/2030", "2030-01-31 24:00", "2030-01-31 1:2:3:4", "4294969326-01-01"]
    {
        assert!(wrong.parse::<LocalTime>().is_err(), "{wrong}");
    }
}

#[test]
fn a_replay_has_the_clock_of_its_recording_and_only_if_the_game_reads_it() {
    let record = |script: &str| {
        let (game, now) = (with_main("", script), Rc::new(Cell::new(86_399)));
        let read = Rc::clone(&now);
        let clock = Some(Box::new(move || LocalTime { time: read.get(), offset: -3600 }) as _);
        let (mut session, said) =
            game.session(Start::Seed(0), SessionOptions { clock, records: true, ..SessionOptions::default() });
        for _ in 0..2 {
            now.set(now.get() + 3600);
            session.tick(Vec::new()).unwrap();
        }
        let (_, replayed) = replay(&game, &session.recording().unwrap().to_bytes(), SessionOptions::default()).unwrap();
        assert_eq!(replayed.printed(), said.printed());
        (said.printed(), session.game.world().environment.clock.time)
    };
    let reads = "var begun = time_of_day()\ncomponent Main { on tick { print(begun.0, date().2) } }";
    assert_eq!(record(reads), ("22 1, 22 2".into(), 93_599));
    assert_eq!(record("component Main {}").1, 0);
}

#[test]
fn a_restart_is_a_new_game_with_the_old_clock() {
    let script = "var score = random(0..1000)\ncomponent Main {
        on start { print(tick(), score, every(Main).len(), paused(\"first\"), time_scale()); score = -1
            spawn(\"other\"); pause(\"first\"); set_time_scale(2); wait(1); restart_game(7) }
        on destroy { print(\"destroyed\") } }";
    let game = with_main("other = {}", script);
    let first = game.start(7).ticks(1).printed();
    let run = game.start(7).ticks(3);
    assert_eq!(run.printed(), format!("{first}, 3{}", &first[1..]));
    assert_eq!(run.game.world().population(), 2);
    assert!(!game.edited("restart_game(7)", "restart_game()").start(7).ticks(3).printed().ends_with(&first[1..]));
    assert_eq!(
        with_main("", "component Main { on start { reseed(7); print(1, random(0..1000)) } }").prints(1),
        first[..first.len() - 12]
    );

    // A restart that faults leaves the game as it was.
    let failing = with_main(
        "",
        "var n = 1 / (1 - tick())\ncomponent Main { on tick { print(n); n += 1; if tick() == 1 { restart_game() } } }",
    )
    .run(2);
    failing.assert_fault(&["zero"]);
    assert_eq!(failing.printed(), "1, 2");
}
