//! A save outlives edits to its game, and a reload is the same operation.

use runewheel_world::Rng;

use crate::{Files, Run, menagerie, with_main};

/// Plays some ticks, and takes on the edited game both by a save and by a reload, which must agree.
#[track_caller]
pub(crate) fn carried(old: &Files, ticks: u64, new: &Files) -> Run {
    let mut reloaded = old.run(ticks);
    let loaded = new.resume(&reloaded.saved()).unwrap();
    reloaded.game.reload(new.load().unwrap()).unwrap();
    assert_eq!(loaded.game.difference(&reloaded.game), None);
    assert_eq!(loaded.reports.warnings(), reloaded.reports.warnings());
    loaded
}

/// Two ticks are played before the edits, and `ticks` after. Gives what those print, and then the warnings.
#[track_caller]
fn after(breeds: &str, script: &str, edits: &[(&str, &str)], ticks: u64) -> String {
    let old = with_main(breeds, script);
    let new = edits.iter().fold(old.clone(), |files, (from, to)| files.edited(from, to));
    let run = carried(&old, 2, &new).ticks(ticks);
    assert_eq!(run.faults(), [""; 0]);
    [run.printed()].into_iter().chain(harms(&run)).collect::<Vec<_>>().join(" ! ")
}

/// A run's warnings, without their remedies.
fn harms(run: &Run) -> impl Iterator<Item = String> {
    run.reports.warnings().into_iter().map(|warning| warning.split("; ").next().unwrap().into())
}

const DEEP: &str = r#"
fn inner(n: int) -> int { let twice = n * 2; wait(3); print("inner {twice}"); twice }
fn middle(n: int) -> int { let got = inner(n + 1); got + n }
component Main {
    on start {
        print("begun")
        for row in 5..7 { for name in ["a", "b"] {
            let got = middle(row)
            print("{row}{name} {got}")
        } }
    }
}"#;

#[test]
fn a_script_resumes_three_calls_deep_in_the_new_code_with_its_locals() {
    let edits = [
        ("fn inner", "// A comment.\nfn added() { wait(1) }\nfn inner"),
        ("let twice", "let spare = 1; wait(9); let twice"),
        ("inner {twice}", "new {twice} of {n}"),
        ("print(\"begun\")", "added(); print(\"begun\")"),
    ];
    assert_eq!(after("", DEEP, &edits, 2), "new 12 of 6, 5a 17");
    assert_eq!(
        after("", DEEP, &[("wait(3)", "wait(1)")], 5),
        "inner 12, 5a 17, inner 12, 5b 17, inner 14, 6a 20, inner 14, 6b 20"
    );
}

#[test]
fn where_that_cannot_be_done_that_one_handler_starts_again() {
    let script = format!("{DEEP}\ncomponent Other {{ on start {{ wait(1 + 2); print(\"other\") }} }}");
    for (edits, cause) in [
        (&[("wait(3); ", "wait_until(n < 0); ")][..], "`inner` waited is gone"),
        (&[("inner(", "renamed(")], "gone"),
        (
            &[("let twice = n * 2;", "let twice = n * 2; let more = n;"), ("); twice }", "); more }")],
            "the new local `more`",
        ),
        (&[("let twice = n * 2;", "let twice = [n];"), ("); twice }", "); n }")], "its local `twice` cannot be kept"),
    ] {
        let said = after("main.Other = {}", &script, edits, 2);
        assert!(said.starts_with("begun, other ! `Main.on start` starts again") && said.contains(cause), "{said}");
    }
}

#[test]
fn an_event_handler_starts_again_with_its_arguments() {
    let script = r#"event hit(n: int)
        component Main { on start { actor.send(hit(7)) }; on hit(n: int) { print("hit {n}"); wait(50) } }"#;
    assert!(after("", script, &[("; wait(50)", "")], 1).starts_with("hit 7 ! `Main.on hit` starts again"));
}

const STATS: &str = r#"component Main {
    hp: int = 1
    speed: float = 1.0
    bag: [string]
    on start { hp -= 3 }
    on tick { print("{hp} {speed} {bag}") }
}"#;
const STATS_BREED: &str = "main.Main.hp = 10\nmain.Main.speed = 2\nmain.Main.bag = ['axe']";

fn stats(edits: &[(&str, &str)]) -> String {
    let old = with_main("", STATS).with("breeds/all.toml", STATS_BREED);
    let run = carried(&old, 2, &edits.iter().fold(old.clone(), |files, (from, to)| files.edited(from, to))).ticks(1);
    [run.printed()].into_iter().chain(run.faults()).chain(harms(&run)).collect::<Vec<_>>().join(" ! ")
}

#[test]
fn a_changed_breed_value_reaches_only_fields_that_still_had_the_old_one() {
    assert_eq!(stats(&[("hp = 10", "hp = 50"), ("speed = 2", "speed = 4"), ("'axe'", "'bow'")]), r#"7 4.0 ["bow"]"#);
    assert_eq!(stats(&[("main.Main.speed = 2", ""), ("= 1.0", "= 9.0")]), r#"7 9.0 ["axe"]"#);
}

#[test]
fn fields_are_added_reordered_renamed_and_retyped() {
    let added = [("    hp: int", "    mana: int = 5\n    hp: int"), ("{bag}", "{mana}")];
    assert_eq!(stats(&added), "7 2.0 5");
    assert_eq!(stats(&[added[0], added[1], ("main.Main.hp", "main.Main.mana = 8\nmain.Main.hp")]), "7 2.0 8");
    assert_eq!(stats(&[("    hp: int = 1\n", ""), ("    on start", "    hp: int\n    on start")]), r#"7 2.0 ["axe"]"#);
    assert_eq!(stats(&[("hp", "life"), ("life: int", "life was hp: int")]), r#"7 2.0 ["axe"]"#);
    assert_eq!(stats(&[("hp", "life")]), r#"10 2.0 ["axe"] ! a value is lost, because the field `Main.hp` is gone"#);
    assert_eq!(stats(&[("hp: int", "hp: float")]), r#"7.0 2.0 ["axe"]"#);
    assert_eq!(
        stats(&[("hp: int = 1", "hp: string"), ("hp = 10", "hp = 'full'"), ("hp -= 3", "")]),
        r#"full 2.0 ["axe"] ! `Main.hp` starts afresh, because its type was int and is now string"#
    );
}

#[test]
fn only_new_variables_are_initialised() {
    let script = "fn loud(n: int) -> int { print(n); n }\nvar a = loud(1)
        component Main { on tick { a += 1; print(a) } }";
    let edits = [("var a = loud(1)", "var first = loud(20)\nvar a = loud(50)\nvar b = loud(a * 100)")];
    assert_eq!(after("", script, &edits, 1), "20, 300, 4");
    assert_eq!(after("", script, &[("var a =", "var sum was a ="), ("a += 1; print(a)", "print(sum)")], 1), "3");
}

#[test]
fn structs_and_enums_are_found_by_name() {
    let script = r#"struct Item { name: string, kind: Kind }
        enum Kind { DebugKey, Key(int), Junk }
        var bag: [Item] = []
        var kinds: [Kind] = []
        component Main {
            on start { bag = [Item { name: "brass", kind: Key(3) }]; kinds = [Junk, DebugKey] }
            on tick { print("{bag} {kinds}") }
        }"#;
    let edits = [
        ("{ DebugKey, Key(int), Junk }", "{ Junk, Food, Key(int), DebugKey }"),
        ("{ name: string, kind: Kind }", "{ price: int = 2, kind: Kind, name: string }"),
    ];
    assert_eq!(after("", script, &edits, 1), r#"[Item { price: 2, kind: Key(3), name: "brass" }] [Junk, DebugKey]"#);
    let said = after("", script, &[("Junk", "Trash")], 1);
    assert!(
        said.contains("[DebugKey, DebugKey] ! a [Kind] gets a blank element, because the variant `Kind.Junk` is gone"),
        "{said}"
    );
}

#[test]
fn living_actors_gain_and_lose_their_breeds_components() {
    let script = r#"component Main { on start { actor.remove(Lost); actor.add(Given {}) } }
        component Lost { on tick { print("lost") } }
        component Given { on tick { print("given") } }
        component Old { on tick { print("old") } }
        component New { on start { print("new") } }"#;
    let breeds = "main.Lost = {}\nmain.Old = {}";
    assert_eq!(after(breeds, script, &[("main.Old", "main.New")], 1), "new, given");
    assert_eq!(
        after(breeds, script, &[("Given", "Other")], 1),
        "old ! actors lose their Given, because the component `Given` is gone"
    );
}

#[test]
fn a_save_that_needs_a_missing_breed_says_which() {
    let old = with_main("troll = {}\nunused = {}", "component Main { on start { spawn(\"troll\") } }");
    let renamed = old.edited("troll", "ogre");
    let mut run = old.run(2);
    assert!(renamed.resume(&run.saved()).err().unwrap().contains("it needs the breed `troll`"));
    let hash = run.game.hash();
    assert!(run.game.reload(renamed.load().unwrap()).is_err() && run.game.hash() == hash);
    assert_eq!(carried(&old, 2, &old.edited("unused = {}", "")).game.hash(), hash);
    let spied = renamed
        .edited("ogre = {}", "ogre = { was = 'troll', Seen = {} }")
        .with("scripts/seen.spell", "component Seen { on start { print(actor.breed) } }");
    assert_eq!(carried(&old, 2, &spied).ticks(1).printed(), "ogre");
}

#[test]
fn a_start_that_had_a_fault_runs_again_when_the_scripts_are_edited_live() {
    let old = with_main("", "component Main { n: int; on start { print(6 / n) }; on tick { print(\"on\") } }");
    let reloaded = |new: Files| {
        let mut run = old.run(1);
        run.game.reload(new.load().unwrap()).unwrap();
        run.ticks(1).printed()
    };
    assert_eq!(reloaded(old.edited("main.Main = {}", "main.Main = {} # Only a breed.")), "on, on");
    assert_eq!(reloaded(old.edited("6 / n", "6")), "on, 6, on");
}

#[test]
fn held_actions_and_paused_groups_follow_their_names() {
    let old = with_main(
        "",
        r#"component Main { on start { pause("second") }; on tick { print((held("fire"), paused("second"), paused("first"))) } }"#,
    );
    let new = old.edited("['first', 'second']", "['second', 'first']").edited("fire = ", "jump = 'J'\nfire = ");
    let saved = old.start(0).input("1 press fire").ticks(2).saved();
    assert_eq!(new.resume(&saved).unwrap().ticks(1).printed(), "(true, true, false)");
}

#[test]
fn a_local_that_came_unused_is_never_read_as_a_blank() {
    let first = with_main("", "component Main { on start { loop { wait(2); print(0) } } }");
    let second = first.edited("loop", "let speed = 5; loop");
    let run = carried(&first, 2, &second).ticks(2);
    let run = second.resume(&run.saved()).unwrap().ticks(2);
    assert_eq!((run.printed(), run.reports.warnings()), ("0".into(), vec![]));
    let third = second.edited("print(0)", "print(speed)");
    let run = third.resume(&run.saved()).unwrap().ticks(3);
    assert!(run.printed() == "5" && run.reports.warnings()[0].contains("needs the new local `speed`"));
    // It has its real value now, so another edit starts nothing again.
    let run = third.edited("print(speed)", "print(speed + 1)").resume(&run.saved()).unwrap().ticks(2);
    assert_eq!((run.printed(), run.reports.warnings()), ("6".into(), vec![]));
}

#[test]
fn a_wait_that_moves_to_another_loop_does_not_take_its_cursor_along() {
    let script = "component Main { on start {\nfor x in [1, 2, 3] {\nprint(x)\nwait(5) // First.\n}\nfor x in [7, 8] {\nprint(-x) // Second.\n} } }";
    let said = after("", script, &[("wait(5) // First.", ""), ("// Second.", "\nwait(5)")], 1);
    assert!(said.starts_with("1, 2, 3, -7 ! `Main.on start` starts again"), "{said}");
}

#[test]
fn a_wait_that_could_be_taken_for_another_starts_again() {
    for (old, new) in [
        ("p(1); wait(10); p(2); wait(20); p(3)", "p(1); wait(20); p(2); wait(10); p(3)"),
        ("loop { p(1); wait(10); p(2); wait(20) }", "loop { p(1); wait(20); p(2); wait(10) }"),
        ("if tick() < 9 { wait(10); p(1) }", "if tick() > 99 { wait(10); p(2) } else if tick() < 9 { wait(12); p(1) }"),
        (
            "if tick() < 9 { p(1); wait(10); p(2) } else { p(3); p(4) }",
            "if tick() < 9 { p(1); p(2) } else { p(3); wait(10); p(4) }",
        ),
    ] {
        let said =
            after("", &format!("fn p(n: int) {{}}\ncomponent Main {{ on start {{ {old} }} }}"), &[(old, new)], 1);
        assert!(said.contains("`Main.on start` starts again"), "{new}");
    }
}

#[test]
fn a_renamed_parameter_keeps_its_argument() {
    let script = r#"event hit(n: int)
        component Main { on start { actor.send(hit(7)) }; on hit { wait(2) } }"#;
    let said = after("", script, &[("on hit { wait(2) }", "on hit(damage: int) { wait(2); print(damage) }")], 3);
    assert!(said.starts_with("7 ! `Main.on hit` starts again"), "{said}");
}

#[test]
fn a_part_of_a_constant_stays_that_part() {
    let script = "struct Level { waves: [int] }
        const LEVELS = [Level { waves: [1] }, Level { waves: [2] }]
        var level = LEVELS[0]
        component Main { on tick { print(level.waves, LEVELS.map(|it| same(it, level))) } }";
    assert_eq!(after("", script, &[("[2] }]", "[2] }, Level { waves: [3] }]")], 1), "[1] [true, false, false]");
    assert_eq!(after("", script, &[("= [Level", "= [Level { waves: [0] }, Level")], 1), "[1] [false, true, false]");
    assert_eq!(after("", script, &[("[1]", "[5]")], 1), "[1] [false, false]");
}

#[test]
fn a_saved_function_cannot_get_round_the_checker() {
    let script =
        "fn boom() { actor_count += 1 }\nfn calm() {}\nvar actor_count = 0\nvar call = boom\ncomponent Main {}";
    let said = after("", script, &[("= boom", "= calm"), ("Main {}", "Main { on draw { call() } }")], 1);
    assert!(said.contains("`call` starts afresh, because the function `boom`"), "{said}");
}

/// Comments, and statements that do nothing, are put between any lines of the scripts.
#[test]
fn edits_that_mean_nothing_change_nothing() {
    let old = menagerie();
    let script = String::from_utf8(old.0["scripts/all.spell"].clone()).unwrap();
    for seed in 0..25 {
        let mut rng = Rng::new(seed);
        let edit = |line: &str| {
            let is_in_body = line.starts_with("        ") && !line.contains("=>") && line.trim() != "}";
            match rng.below(6) {
                0 => format!("// A remark.\n\n{line}\n"),
                1 if is_in_body => format!("assert({} >= 0)\n{line}\n", rng.below(1000)),
                2 if is_in_body => format!("if false {{ print({}) }}\n{line}\n", rng.below(1000)),
                _ => format!("{line}\n"),
            }
        };
        let new = old.clone().with(
            "scripts/all.spell",
            format!("fn unused() {{ wait(1) }}\n{}", script.lines().map(edit).collect::<String>()),
        );
        let edited = carried(&old, 40 + seed * 7, &new).ticks(150);
        assert_eq!(edited.reports.warnings(), [""; 0], "seed {seed}");
        assert_eq!(edited.game.difference(&old.run(190 + seed * 7).game), None, "seed {seed}");
    }
}
