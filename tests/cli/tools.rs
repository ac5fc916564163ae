//! `fmt`, what `test` leaves and compares, profiles, and the reports of faults. The tests under `tests/node` drive `lsp` and `dap`.

use std::fs;

use runewheel_draw::Pixmap;
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{game, write};
use crate::{run, run_program};

fn read(folder: &TempDir, path: &str) -> Vec<u8> {
    fs::read(folder.path().join(path)).unwrap()
}

#[test]
fn fmt_lays_out_scripts_and_tests_as_they_were_encoded() {
    let (untidy, tidy) =
        ("// é\nfn f( a:int )->int{\na+1 // one more\n}", "// é\nfn f(a: int) -> int {\n    a + 1 // one more\n}\n");
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (encode, path) in encodings.into_iter().zip(["scripts/a.spell", "tests/a.spell"].into_iter().cycle()) {
        let game = game("    on tick {}");
        write(&game, path, encode(untidy));
        assert!(run(&game, "fmt . --check", 1).out.replace('\\', "/").ends_with(&format!("{path}\n")));
        assert_eq!(read(&game, path), encode(untidy));
        run(&game, "fmt .", 0);
        assert_eq!(read(&game, path), encode(tidy));
        assert_eq!(run(&game, "fmt . --check", 0).out, "");
    }
}

#[test]
fn fmt_leaves_a_file_with_an_error_alone_and_does_the_others() {
    let game = game("on tick {}");
    write(&game, "scripts/bad.spell", "fn  f( {");
    run(&game, "fmt .", 1).complained(&["bad.spell:1:"]);
    assert_eq!(read(&game, "scripts/bad.spell"), b"fn  f( {");
    assert_eq!(read(&game, "scripts/main.spell"), b"component Main {\n    on tick {}\n}\n");
}

#[test]
fn a_failing_test_leaves_a_screenshot_and_a_replay_that_fails_alike() {
    let game = game(r#"on tick { if pressed("fire") { save_game("a") } }"#);
    let body = r#"press("fire"); wait(3); load_game("a"); wait(2); let roll = random(0..1000000); assert(roll < 0)"#;
    write(&game, "tests/a.spell", format!("test \"../a roll\" {{ {body} }}\ntest \"passes\" {{ wait(1) }}"));
    let roll = |said: &crate::Said| said.err.split_once(", with roll = ").unwrap().1.lines().next().unwrap().to_owned();
    let [none, zero, seven] = ["", "--seed 0", "--seed 7"].map(|seed| roll(&run(&game, &format!("test . {seed}"), 1)));
    assert!(none == zero && zero != seven);

    let left = fs::read_dir(game.path().join("test-results"))
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut left = Vec::from_iter(left.filter(|it| it != ".gitignore"));
    left.sort();
    let [screenshot, replay] = &left[..] else { panic!("{left:?}") };
    assert_eq!(Pixmap::from_png(&read(&game, &format!("test-results/{screenshot}"))).unwrap().size(), [64, 48]);
    assert_eq!(roll(&run(&game, &format!("run . --headless --replay test-results/{replay}"), 1)), seven);
}

#[test]
fn a_test_compares_the_screen_with_a_stored_one() {
    let scene = |x| format!("component Main {{ on draw {{ draw_rect(vec2({x}, tick()), vec2(2, 2), \"#ff0000\") }} }}");
    let game = game("");
    write(&game, "scripts/main.spell", scene(4));
    write(&game, "tests/a.spell", "test \"looks\" {\nwait(5)\nassert_screen(\"five.png\")\nwait(5)\n}");
    run(&game, "test .", 1).complained(&["a.spell:3:", "five.png", "--update"]);
    run(&game, "test . --update", 0);
    run(&game, "run . --headless --ticks 5 --screenshot five.png", 0);
    assert_eq!(read(&game, "tests/screens/five.png"), read(&game, "five.png"));
    run(&game, "test .", 0);

    write(&game, "scripts/main.spell", scene(5));
    run(&game, "test .", 1).complained(&["differs from `five.png` in 4 pixels", "five.difference.png"]);
    write(&game, "tests/a.spell", "test \"twice\" { assert_screen(\"a.png\"); wait(1); assert_screen(\"a.png\") }");
    run(&game, "test . --update", 1).complained(&["another screen already"]);
    write(&game, "tests/a.spell", "test \"strays\" { assert_screen(\"../../five.png\") }");
    run(&game, "test . --update", 1).complained(&["is no name for a screen"]);
}

#[test]
fn a_trace_shows_the_locals_of_each_call() {
    let game = game(
        "fn pick(names: [string], at: int) -> string { names[at] }\non start { let count = 2; pick([\"a\"], count) }",
    );
    run(&game, "run . --headless --ticks 1", 1).complained(&[", with names = [\"a\"], at = 2", ", with count = 2"]);
}

#[test]
fn a_replay_that_diverges_says_what_differs() {
    let script =
        |step| format!("var calm = 0\ncomponent Main {{ steps: int; on tick {{ calm += 1; steps += {step} }} }}");
    let game = game("");
    write(&game, "scripts/main.spell", script(1));
    run(&game, "run . --headless --ticks 100 --record a.replay", 0);
    write(&game, "scripts/main.spell", script(2));
    let said = run(&game, "run . --headless --replay a.replay", 1);
    said.complained(&["the field `Main.steps`"]);
    assert!(!said.err.contains("calm"), "{said:?}");
}

#[test]
fn a_profile_has_each_phase_and_function_and_changes_no_hash() {
    let game =
        game("fn inner() { random(0..9) }\non tick { inner(); inner() }\non start { loop { wait(2) } }\non draw {}");
    let plain = run(&game, "run . --headless --ticks 6", 0);
    assert_eq!(run(&game, "run . --headless --ticks 6 --profile p.json", 0).out, plain.out);
    let profile: Value = serde_json::from_slice(&read(&game, "p.json")).unwrap();
    let named =
        |name: &str| Vec::from_iter(profile["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == name));
    let calls = |name| named(name).iter().map(|it| it["args"]["calls"].as_u64().unwrap()).sum::<u64>();
    assert_eq!(["update", "Main.on tick", "Main.inner", "Main.on start"].map(calls), [6, 6, 12, 3]);
    assert!(["collision", "draw list", "Main.on draw", "rendering"].into_iter().all(|name| calls(name) >= 5));
    let span = |name| [named(name)[0]["ts"].as_f64().unwrap(), named(name)[0]["dur"].as_f64().unwrap()];
    let ([outer, long], [inner, short]) = (span("Main.on tick"), span("Main.inner"));
    assert!(outer <= inner && short < long);
}

#[test]
fn a_packed_game_keeps_the_last_minute_of_a_fault_and_shows_no_source() {
    let game = game("secret: [int]\non tick { secret.push(random(0..9)); if tick() == 9000 { print(secret[9000]) } }");
    run(&game, "pack . -o out/tiny.bin", 0);
    let said = run_program(&game, "out/tiny.bin", "--headless --ticks 9100 --data mine", 1);
    said.complained(&["error: the game had a fault", "for a bug report"]);
    assert!(said.err.lines().count() == 2 && !said.err.contains("secret") && !said.err.contains(".spell"), "{said:?}");

    let said = run(&game, "run . --headless --replay mine/fault-1.replay", 1);
    said.complained(&["main.spell:3:", "in tick 9000"]);
    let shortly = run(&game, "run . --headless --replay mine/fault-1.replay --ticks 0", 0).out;
    let first: u64 = shortly.split(' ').nth(1).unwrap().parse().unwrap();
    assert!((60 * 60..90 * 60).contains(&(9000 - first)), "{first}");
    for tool in ["lsp", "dap", "--headless --ticks 1 --profile p.json"] {
        run_program(&game, "out/tiny.bin", tool, 2);
    }
}

#[test]
fn a_packed_game_tells_enough_of_a_fault_in_drawing_in_a_mod_and_at_the_start() {
    let game =
        game("on draw { secret(tick() - 1) } }\nfn secret(hidden: int) -> int { [1, 2][hidden] }\ncomponent Other {");
    run(&game, "pack . -o out/tiny.bin", 0);
    run_program(&game, "out/tiny.bin", "--headless --ticks 3 --data mine --screenshot a.png", 1);
    run(&game, "run . --headless --replay mine/fault-1.replay --screenshot a.png", 1).complained(&["hidden = 2"]);

    write(&game, "extra/mod.toml", "name = 'extra'\nstart = ['caller']");
    write(&game, "extra/breeds/a.toml", "caller.Caller = {}");
    write(&game, "extra/scripts/a.spell", "component Caller { on start { secret(5) } }");
    let said = run_program(&game, "out/tiny.bin", "--headless --ticks 1 --mod extra", 1);
    said.complained(&["extra/scripts/a.spell:1:", "out of range"]);
    assert!(!said.err.contains("hidden"), "{said:?}");

    write(&game, "scripts/more.spell", "var first = secret(random(3..5))");
    run(&game, "pack . -o out/tiny.bin", 0);
    let said = run_program(&game, "out/tiny.bin", "--headless --ticks 1", 1);
    said.complained(&["the game had a fault", "main.spell:3:"]);
    assert_eq!(said.err.lines().count(), 1);
}
