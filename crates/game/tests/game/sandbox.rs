//! Scripts that never stop or never stop growing, under the default limits. Each ends in one located fault, and a
//! bystander goes on.

use crate::{Run, files};

const BYSTANDER: &str = "component Bystander { on tick { if \"{tick()}\" == \"40\" { print(\"still here\") } } }";

fn survive(manifest: &str, script: &str) -> Run {
    let breeds = "evil.Evil = {}\nbystander.Bystander = {}\nbox.Collider.rect = [4, 4]\nminion.Minion = {}";
    let minion = if script.contains("component Minion") { "" } else { "component Minion {}" };
    let run = files(
        &format!("start = ['evil', 'bystander']\n{manifest}"),
        breeds,
        &format!("{script}\n{BYSTANDER}\n{minion}"),
    )
    .run(40);
    assert!(run.printed().ends_with("still here"), "{:?}", run.faults());
    run
}

#[track_caller]
fn faults(script: &str, message: &str) {
    survive("", script).assert_fault(&[message, "scripts/all.spell:1:"]);
}

#[track_caller]
fn start_faults(body: &str, message: &str) {
    faults(&format!("component Evil {{ on start {{ {body} }} }}"), message);
}

#[test]
fn an_endless_loop() {
    start_faults("loop {}", "out of fuel");
}

#[test]
fn endless_recursion() {
    faults(
        "fn down(n: int) -> int { return down(n + 1) + 1 } component Evil { on tick { down(0) } }",
        "nested too deeply",
    );
}

#[test]
fn endless_recursion_through_send_and_fork() {
    faults(
        "component Evil { on start { actor.send(echo) } on echo { actor.send(echo); actor.send(echo) } }\nevent echo",
        "nested too deeply",
    );
    faults("fn split() { fork split() } component Evil { on start { split() } }", "nested too deeply");
}

#[test]
fn a_list_or_a_string_that_doubles() {
    start_faults("var list = [0]; loop { list = list + list }", "out of memory");
    start_faults("var text = \"x\"; loop { text = text + text; wait(1) }", "out of memory");
}

#[test]
fn text_that_is_built_a_letter_at_a_time_is_honest() {
    let script = r#"component Evil { on start { var text = ""; for _ in 0..100 { for _ in 0..120 { text += "█" }; text += "\n" } } }"#;
    assert_eq!(survive("", script).faults(), [""; 0]);
}

#[test]
fn a_huge_list() {
    start_faults("let list = [0; 1000000000000]", "out of memory");
}

#[test]
fn a_hoard_that_grows_in_each_tick() {
    faults(
        "component Evil { on tick { hoard.push(\"x\".repeat(10000000)) } }\nvar hoard: [string] = []",
        "limits.memory",
    );
}

#[test]
fn fibers_without_end() {
    faults(
        "fn split() { wait(1); fork split(); fork split() } component Evil { on start { split() } }",
        "fibers are waiting",
    );
}

#[test]
fn actors_without_end() {
    start_faults("loop { spawn(\"minion\") }", "limits.tick_spawns");
    start_faults("spawn(\"evil\"); spawn(\"evil\")", "limits.");
}

#[test]
fn sorting_a_huge_list_in_a_loop() {
    start_faults("let list = [random(0..1000000); 100000]; loop { list.shuffle(); list.sort() }", "out of fuel");
}

#[test]
fn endless_printing() {
    start_faults("loop { print(\"spam\") }", "limits.tick_output");
}

#[test]
fn comparing_or_printing_a_value_that_contains_itself() {
    for usage in ["print(it)", "print(it == it)"] {
        let script = format!(
            "component Evil {{ on start {{ let it = Knot {{}}; it.all.push(it); {usage} }} }}\nstruct Knot {{ all: [Knot] = [] }}"
        );
        faults(&script, "contains itself");
    }
}

#[test]
fn ten_thousand_actors_that_each_loop() {
    let run = survive(
        "",
        "component Minion { on tick { loop {} } }\ncomponent Evil { on start { for _ in 0..10000 { spawn(\"minion\") } } }",
    );
    let faults = run.faults();
    assert!(
        faults.len() == 2
            && faults[0].contains("out of fuel")
            && faults[1].contains("Minion rests on every actor for 1 s"),
        "{faults:?}"
    );
}

#[test]
fn a_hundred_thousand_colliders_on_one_spot_do_not_stop_others_from_touching() {
    let script = r#"component Evil {
        on start { for _ in 0..100000 { spawn("box") }; for it in [actor, spawn("minion")] { it.pos.x = 99; it.add(Collider { circle: 1.0 }) } }
        on touch { if tick() == 9 { print("touched") } }
    }"#;
    // Pairs of which neither has a handler count for nothing.
    let run = survive("", script);
    assert_eq!((run.printed(), run.faults()), ("touched, still here".into(), vec![]));
    let run = survive(
        "",
        &(script.replace(r#"spawn("box")"#, r#"spawn("box").add(Feeler)"#) + "\ncomponent Feeler { on touch {} }"),
    );
    run.assert_fault(&["limits.tick_touches", "breeds/all.toml:3:1", "every `box`"]);
    assert_eq!(run.printed(), "touched, still here");
}

#[test]
fn a_fault_keeps_earlier_writes_and_ends_only_that_call() {
    let script = r#"component Minion { n: int; on start { wait(3); print("woke {n}") } on tick { n += 1; if actor.pos.x > 0 { n = n / 0 } } }
    component Evil { on start { let all = [0, 1, 2].map(|x| spawn("minion", vec2(float(x), 0))); wait(9); print(all.map(|it| it.get(Minion).unwrap().n)) } }"#;
    let run = survive("", script);
    run.assert_fault(&[
        "division by zero",
        "in Minion.on tick at scripts/all.spell:1:",
        "in tick 2, in Minion on minion",
    ]);
    assert_eq!(run.printed(), "woke 3, woke 3, woke 3, [8, 8, 8], still here");
}

#[test]
fn whoever_burns_the_shared_fuel_of_a_send_is_the_one_to_stop() {
    let game = |sender: &str, receiver: &str| {
        let evil = format!("component Evil {{ on start {{ let it = spawn(\"minion\"); {sender} }} }}");
        survive("limits.fuel = 100000", &format!("event ping\n{evil}\ncomponent Minion {{ on ping {{ {receiver} }} }}"))
    };
    let run = game("it.send(ping); for _ in 0..9 {}; print(\"sender goes on\")", "loop {}");
    run.assert_fault(&["out of fuel", "in Minion on minion #2.1, which rests for 1 s"]);
    assert_eq!(run.printed(), "sender goes on, still here");
    game("loop { it.send(ping) }", "for _ in 0..1000 {}")
        .assert_fault(&["out of fuel", "in Evil on evil #0.1, which rests for 1 s"]);
}

#[test]
fn garbage_does_not_count_towards_the_memory_limit() {
    let script = "component Evil { on tick { for _ in 0..50 { let junk = [0; 1000] } } }";
    assert_eq!(survive("limits.memory = 20000", script).faults(), [""; 0]);
}

#[test]
fn a_menu_and_a_dialogue_pay_for_their_texts() {
    for component in [r#"Dialogue { text: "a ".repeat(999999) }"#, r#"Menu { items: ["a"; 999999] }"#] {
        let game = crate::with_main("", &format!("component Main {{ on start {{ actor.add({component}) }} }}"));
        game.and_manifest("confirm = 'Enter'").run(2).assert_fault(&["out of fuel"]);
    }
}

#[test]
fn too_much_drawing_is_blamed_on_the_costliest_component() {
    let script = r#"component Main { on start { for _ in 0..4 { spawn("hog") }; spawn("hud") } }
        component Hog { on draw { for _ in 0..2000 {} } }
        component Hud { on draw { for _ in 0..2000 {}; draw_text("hud", vec2(0, 0)) } }"#;
    let game = crate::with_main("hog.Hog = {}\nhud.Hud = {}", script);
    // Among these budgets are those that the hogs fit in, and that the last handler passes.
    let with_budget = |fuel: u64| game.clone().and_manifest(&format!("[limits]\ntick_fuel = {fuel}")).run(1);
    let mut faults = (10..40).map(|step| {
        let mut run = with_budget(step * 1500);
        assert_eq!([run.texts(), run.texts()][1], "hud");
        run.faults()
    });
    assert!(faults.by_ref().take_while(|it| !it.is_empty()).all(|it| it[0].contains("Hog")));
    assert!(faults.next().is_some());
}
