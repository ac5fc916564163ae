//! What the language promises of a whole game: closures through saves and edits, names across files and mods, and lints.

use runewheel_draw::Pixmap;

use crate::lock::refusals;
use crate::{Files, assert_has, with_main};

fn buttons() -> Files {
    let script = "var actions: [fn() -> string] = []
        component Main { label: string = \"slot\"
            fn build(slot: int) {
                let size = slot * 10
                actions.push(|| \"save {label} {slot} of {size}\")
                actions.push(|| \"load {slot}\")
            }
            on start { build(1) }
            on tick { if tick() > 1 { print(actions.map(|it| it()).join(\" / \")) } } }";
    with_main("", script)
}

#[test]
fn a_closure_is_found_after_edits_with_its_captures_by_name() {
    let (game, saved) = (buttons(), buttons().run(1).saved());
    let after = |game: &Files| {
        let run = game.resume(&saved).unwrap().ticks(1);
        assert_eq!((run.reports.warnings(), refusals(&buttons(), game)), (vec![], String::new()));
        run.printed()
    };
    assert_eq!(after(&game), "save slot 1 of 10 / load 1");
    assert_eq!(after(&game.edited("{slot} of {size}", "{size}, {slot}")), "save slot 10, 1 / load 1");
    assert_eq!(after(&game.edited("let size", "actions.push(|| \"quit\")\nlet size")), "save slot 1 of 10 / load 1");
    assert_eq!(
        after(&game.edited("let size", "let room was size").edited("{size}", "{room}!")),
        "save slot 1 of 10! / load 1"
    );

    let mut run = game.run(1);
    run.game.reload(game.edited("load {slot}", "open {slot}").load().unwrap()).unwrap();
    assert_eq!(run.ticks(1).printed(), "save slot 1 of 10 / open 1");
}

/// What the closures that `old` has listed give after an edit, or nothing if the lock refuses that.
fn closures_after(old: &str, new: &str) -> Option<String> {
    let game = |list: &str| {
        let script = format!(
            "struct Button {{ label: string, action: fn() -> string }}\nenum Kind {{ Heal, Hit }}\nvar all: [fn() -> string] = []
            fn add(label: string, action: fn() -> string) {{ all.push(action) }}\nfn gain(n: int) -> string {{ \"gain {{n}}\" }}
            fn pay(n: int) -> string {{ \"pay {{n}}\" }}\nfn build() {{ {list} }}
            component Main {{ on start {{ build() }}\n on tick {{ print(all.map(|it| it()).join(\"/\")) }} }}"
        );
        with_main("", &script)
    };
    let (old, new) = (game(old), game(new));
    refusals(&old, &new).is_empty().then(|| new.resume(&old.run(1).saved()).unwrap().ticks(1).printed())
}

#[test]
fn an_edited_closure_is_never_taken_for_its_neighbour() {
    let forms = [
        r#"add("A", || §); add("B", || ¶)"#,
        r#"all = [Button { action: || §, label: "A" }, Button { action: || ¶, label: "B" }].map(|it| it.action)"#,
        r#"let by_name = {"A": || §, "B": || ¶}; all = by_name.values()"#,
        "all = Kind.variants().map(|it| match it { Heal => || §, Hit => || ¶ })",
    ];
    for form in forms {
        let with = |form: &str, first, second| form.replace('§', first).replace('¶', second);
        let swapped = form.replace("\"A\"", "\0").replace("\"B\"", "\"A\"").replace('\0', "\"B\"");
        let swapped = swapped.replace("Heal =>", "\0").replace("Hit =>", "Heal =>").replace('\0', "Hit =>");
        let old = with(form, "gain(1)", "gain(2)");
        assert_eq!(closures_after(&old, &with(&swapped, "gain(4)", "gain(3)")).unwrap(), "gain 3/gain 4", "{form}");
        assert_eq!(closures_after(&old, &with(form, "gain(2)", "gain(1)")).unwrap(), "gain 2/gain 1", "{form}");
    }
    let after = |old, new| closures_after(old, new).unwrap_or("refused".into());
    assert_eq!(after(r#"add("A", || gain(1))"#, r#"add("New", || gain(1)); add("A", || gain(2))"#), "gain 2");
    assert_eq!(after(r#"add("A", || gain(1))"#, r#"add("Renamed", || gain(1))"#), "gain 1");
    assert_eq!(after(r#"add("A", || gain(1))"#, r#"add("Quit", || gain(0))"#), "refused");
    assert_eq!(after(r#"add("A", || gain(1))"#, r#"more() } fn more() { add("A", || gain(1))"#), "gain 1");
    let plain = "all = [|| gain(1), || pay(2)]";
    assert_eq!(after(plain, "all = [|| pay(3), || gain(4)]"), "gain 4/pay 3");
    assert_eq!(after(plain, r#"all = [|| gain(1), || "new", || pay(2) + "!"]"#), "gain 1/pay 2!");
    assert_eq!(after(plain, r#"all = [|| pay(2), || "new"]"#), "refused");
    assert_eq!(after("all = [|| gain(1), || gain(2)]", "all = [|| gain(2), || gain(3)]"), "gain 2/gain 3");
}

#[test]
fn a_lost_closure_is_named_as_the_cause_and_can_be_replaced() {
    let script = "struct Button { action: fn(int) }\nvar button = make(1)\nfn make(n: int) -> Button { Button { action: |x| print(x + n) } }
        component Main { on tick { button.action(1) } }";
    let game = with_main("", script);
    let (saved, edited) =
        (game.run(1).saved(), game.edited("|x| print(x + n) } }", "show } }\nfn show(x: int) { print(x) }"));
    assert_has(
        &edited.resume(&saved).map_or_else(|it| it, |run| run.reports.warnings().concat()),
        &["`make.closure 1` is gone", "| x | print ( x + n )"],
    );
    let replaced = edited.and_manifest("[gone.functions]\n'make.closure 1' = 'show'");
    assert_eq!(replaced.resume(&saved).unwrap().ticks(1).printed(), "1");
}

#[test]
fn the_lock_refuses_an_update_that_loses_a_closure_or_gives_it_a_capture() {
    assert_has(
        &refusals(&buttons(), &buttons().edited("actions.push(|| \"load {slot}\")", "")),
        &["error: ", "closure"],
    );
    let elsewhere = buttons().edited("actions.push(|| \"load {slot}\")", "let _other = || \"erase {slot}\"");
    assert_has(&refusals(&buttons(), &elsewhere), &["error: ", "closure"]);
    assert_has(&refusals(&buttons(), &buttons().edited("load {slot}", "load {size}")), &["error: ", "size"]);
}

#[test]
fn a_tween_and_a_timer_go_on_in_an_edited_game() {
    let game = with_main(
        "",
        "component Main { fade: float\n on start { after(3, || print(\"rang\", fade)); tween(4, |t| fade = t); print(tick(), fade) } }",
    );
    let run = game.edited("fade = t", "fade = 2 * t").resume(&game.run(2).saved()).unwrap().ticks(3);
    assert_eq!((run.printed(), run.reports.warnings()), ("rang 2.0, 5 2.0".into(), vec![]));
}

#[test]
fn a_call_goes_on_waiting_in_a_function_that_has_become_generic() {
    let game = with_main("", "fn late(x: int) { wait(2); print(x) }\ncomponent Main { on start { fork late(7) } }");
    let generic = game.edited("late(x: int)", "late<T>(x: T)");
    assert_eq!(
        (generic.resume(&game.run(1).saved()).unwrap().ticks(2).printed(), refusals(&game, &generic)),
        ("7".into(), String::new())
    );
}

#[test]
fn drawing_may_change_its_own_values_through_helpers_and_nothing_else() {
    let script = "var log: [string] = []\nfn add(lines: [string], text: string) { lines.push(text) }
        component Main { on draw { let lines: [string] = []; add(lines, \"a\"); draw_text(lines[0], vec2(0, 0)) } }";
    let game = with_main("", script);
    assert_eq!(game.run(1).texts(), "a");
    game.edited("add(lines,", "add(log,").is_refused(&["`on draw`"]);
    // What the checker cannot follow is refused as it runs.
    let hidden =
        "var log = [1]\nvar hooks: [fn()] = [|| log.push(2)]\ncomponent Main { on draw { for it in hooks { it() } } }";
    let mut run = with_main("", hidden).run(1);
    let hash = run.game.hash();
    run.texts();
    assert_eq!((run.faults().len(), run.game.hash()), (1, hash));
}

#[test]
fn a_mods_function_cannot_break_the_games_code() {
    let script = "fn flat(t: float) -> float { t }\nfn curve_of(f: fn(float) -> float) -> float { f(0.5) }
        component Main { on draw { draw_text(\"{curve_of(flat)}\", vec2(0, 0)) } }";
    let modded =
        "fn jitter(x: float) -> float { wait(1); x + random(0.0..1.0) }\nfn roll() { let f = jitter; let _x = f(1.0) }";
    assert_eq!(with_main("", script).with_mod("m", "", "", modded).run(1).texts(), "0.5");
}

#[test]
fn a_private_name_belongs_to_its_file() {
    let file = |name: &str, n| format!("private var count = {n}\nfn {name}() -> int {{ count += 1; count }}");
    let game = with_main("", "component Main { on tick { print(a(), b()) } }")
        .with("scripts/a.spell", file("a", 0))
        .with("scripts/b.spell", file("b", 10));
    assert_eq!(game.resume(&game.run(1).saved()).unwrap().ticks(1).printed(), "2 12");
    game.edited("a(), b()", "count").is_refused(&["there is no name `count`", "is private to that file"]);
}

#[test]
fn unused_and_unreachable_code_is_pointed_out() {
    let script = "const SPARE = 1\nfn lonely() {}\nfn _meant() {}\ncomponent Main { on tick { let idle = 1; return; print(2) } }";
    let game = with_main("", script).load().unwrap();
    let said = Vec::from_iter(game.lints.iter().map(|it| &*it.message));
    assert_eq!(
        said,
        ["`SPARE` is never used", "`lonely` is never used", "`idle` is never used", "this is never reached"]
    );
}

#[test]
fn a_breed_is_found_by_its_name() {
    let script = r#"component Main { on start { print(["main", "nope", "(map)", "wasp"].map(find_breed)) } }"#;
    assert_eq!(with_main("", script).with_mod("m", "", "wasp = {}", "").prints(1), r#"["main", none, none, "wasp"]"#);
}

#[test]
fn a_weighted_pick_follows_the_weights() {
    let script = "component Main { on start { let counts = [0, 0, 0]
        for _ in 0..4000 { counts[[0, 1, 2].pick_weighted(|it| [1, 0, 3][it]).unwrap()] += 1 }
        print(abs(counts[0] - 1000) < 90, counts[1]) } }";
    assert_eq!(with_main("", script).prints(1), "true 0");
}

/// A game of 4 by 2 pixels, with an image of two frames of one pixel: a grey one, and a white one with the tag `wall`.
fn tiled(handlers: &str) -> Files {
    let sheet = Pixmap::from_pixels([2, 1], vec![[99, 99, 99, 255], [255; 4]]);
    crate::pictured([4, 2], "", handlers)
        .with("sprites/tiles.png", sheet.to_png())
        .with("sprites/tiles.toml", "frame_size = [1, 1]\ntags.wall = { frames = [1] }")
}

#[test]
fn a_map_that_is_made_at_run_time_is_drawn_solid_and_saved() {
    let game = tiled(
        "on start { let level = new_map(\"tiles.png\", (3, 2))
            level.set_tile(\"walls\", (2, 0), level.tile_of_class(\"wall\"))
            level.set_tile(\"ground\", (0, 1), 2)
            wait(1)
            print(level.map_cells(), level.tile(\"walls\", (2, 0)), raycast(vec2(0.5, 0.5), vec2(9, 0.5))?.0, raycast(vec2(2.5, 1.5), vec2(-9, 1.5)))
            level.set_tile(\"walls\", (3, 0), 1) }",
    );
    assert_eq!(game.rows(), "..#. #...");
    let run = game.edited("wait(1)", "wait(1) // edited").resume(&game.run(1).saved()).unwrap().ticks(1);
    assert_eq!(run.printed(), "((0, 0), (3, 2)) 2 vec2(2.0, 0.5) none");
    run.assert_fault(&["the cell (3, 0) is outside the map"]);
    assert_eq!(refusals(&game, &game.edited("(3, 2))", "(9, 9))")), "");
    assert_has(&refusals(&game, &game.edited("[1, 1]\ntags.wall = { frames = [1] }", "[2, 1]")), &["`wall` is gone"]);
    game.edited("(3, 2))", "(3, 0))").run(1).assert_fault(&["from 1 to 65536 columns"]);
}

#[test]
fn a_tag_that_no_image_has_is_found_before_it_is_played() {
    let game = tiled(
        "on tick { actor.play(\"wall\"); actor.play(\"wal\"); actor[Animation].tag = \"run\"; actor.add(Animation { tag: \"idle\" }) }",
    );
    let said = Vec::from_iter(game.load().unwrap().unknown_tags().map(|it| it.message));
    assert_eq!(said, ["wal", "run", "idle"].map(|tag| format!("no image has the tag `{tag}`")));
}
