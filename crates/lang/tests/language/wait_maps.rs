//! Wait maps of small functions, and what they make of edits. A wait is marked with a comment, such as `/*A*/`.

use runewheel_lang::{Diagnostics, Notes, Sources, WaitMap, compile};
use runewheel_vm::{Interface, Op};

use crate::host::Game;

const PRELUDE: &str = "var n = 0\nvar c = true\nfn say(text: string) { wait(1) }\nfn ask() -> int { wait(1); 1 }\n\
    fn a() {}\nfn b() {}\nfn d() {}\nfn x() {}\nfn y() {}\n";

/// The wait map of a function with this body, and the mark before each of its sites, which may be empty.
pub(crate) fn marked(body: &str, interface: &Interface) -> (WaitMap, Vec<String>) {
    let mut sources = Sources::default();
    let mut errors = Diagnostics::default();
    let file = sources.add("test.spell", &format!("{PRELUDE}fn main() {{ {body} }}"));
    let compiled = compile(&mut sources, &[file], interface, &mut errors);
    assert!(errors.is_empty(), "{body}\n{errors:?}");
    let main = compiled.module.function("main").unwrap();
    let code = compiled.module.functions[main.index()].code.iter();
    let waits = code.filter(|(op, _)| matches!(op, Op::Wait | Op::CallWaiting(_) | Op::CallValueWaiting));
    let sites = Vec::from_iter(waits.map(|&(_, span)| span));
    let lines = Vec::from_iter(sources.text(file).lines());
    let marks = sites.iter().map(|site| {
        let before = lines[site.line as usize - 1][..site.column as usize - 1].strip_suffix("*/");
        before.and_then(|before| before.rsplit("/*").next()).unwrap_or_default().to_owned()
    });
    (compiled.notes.wait_map(&sources, main, &sites), marks.collect())
}

fn wait_map(body: &str) -> WaitMap {
    marked(body, &Game::new().interface).0
}

/// Each marked wait must be matched with the one that has its mark, or with none if none has.
#[track_caller]
fn check(before: &str, after: &str) {
    let interface = Game::new().interface;
    let (old, old_marks) = marked(before, &interface);
    let (new, new_marks) = marked(after, &interface);
    assert!(old_marks.iter().any(|mark| !mark.is_empty()));
    for (site, mark) in old_marks.iter().enumerate().filter(|(_, mark)| !mark.is_empty()) {
        assert_eq!(old.counterpart(site, &new), new_marks.iter().position(|it| it == mark), "for {mark}");
    }
}

#[test]
fn the_stored_form_never_changes() {
    let body = r#"
        for i in 0..3 { if c { wait(6) } else if n > 1 { a(); b() } else { say("no {n:3} más") } }
        let k = match n { 0 => ask(), _ => { [0; 2].len() } }
    "#;
    let expected = serde_json::json!({
        "lines": [
            [0, "for i in 0 .. 3"], [1, "if c"], [2, "wait ( 6 )"], [1, "} else if n > 1"], [2, "a ( )"], [2, "b ( )"],
            [1, "} else"], [2, "say ( \" 'no ' { n ':3 } ' 'más \" )"],
            [0, "let k = match n"], [1, "0 =>"], [2, "ask ( )"], [1, "_ =>"], [2, "[ 0 2 ] . len ( )"],
        ],
        "sites": [2, 7, 10],
    });
    assert_eq!(serde_json::to_value(wait_map(body)).unwrap(), expected);
    assert_eq!(serde_json::from_value::<WaitMap>(expected).unwrap(), wait_map(body));
}

#[test]
fn layout_and_comments_leave_no_trace() {
    let tight = wait_map("if c{wait(1);a()};match n{0=>wait(2),_=>print([1,2])}");
    let loose =
        "// Why.\nif c {\n wait( 1 ) /* é */\n a()\n}\nmatch n {\n 0 => { wait(2) }\n _ => print([\n1,\n2,\n])\n}\n";
    assert_eq!(tight, wait_map(loose));
    assert_eq!(tight.sites(), 2);
}

#[test]
fn equal_wait_maps_match_every_site() {
    let body = "/*A*/wait(1); /*B*/wait(1); /*C*/wait(1)";
    check(body, body);
    assert_eq!(wait_map(body).counterpart(3, &wait_map(body)), None);
}

#[test]
fn statements_come_go_and_change_around_a_wait() {
    let before = "a(); /*A*/wait(1); b(); /*B*/wait(1); n += 1";
    check(before, "x(); a(); y(); /*A*/wait(1); x(); b(); /*B*/wait(1); y(); n += 1");
    check(before, "/*A*/wait(1); /*B*/wait(1)");
    check(before, "x(); /*A*/wait(1); y(); /*B*/wait(1); n += 2");
}

#[test]
fn statements_are_reordered_around_a_wait() {
    check("a(); /*A*/wait(1); b()", "b(); /*A*/wait(1); a()");
    check("a(); b(); /*A*/wait(1); d(); /*B*/wait(1)", "b(); a(); /*A*/wait(1); d(); /*B*/wait(1)");
    check("a(); b(); /*A*/wait(1); d(); /*B*/wait(1)", "/*A*/wait(1); a(); b(); d(); /*B*/wait(1)");
    check(r#"/*A*/say("one"); /*B*/say("two")"#, r#"/*B*/say("two"); /*A*/say("one")"#);
}

#[test]
fn an_argument_changes() {
    check("/*A*/wait(6)", "/*A*/wait(n * 2 + max(n, 1))");
    check("a(); /*A*/wait(6); b(); /*B*/wait(6)", "a(); /*A*/wait(4); b(); /*B*/wait(6)");
    check("/*A*/wait(6); /*B*/wait(7)", "/*A*/wait(4); /*B*/wait(5)");
    check("a(); /*A*/wait(6); b(); /*B*/wait(4); d()", "a(); /*A*/wait(4); b(); /*B*/wait(2); d()");
    check("/*A*/wait_until(n > 1)", "/*A*/wait_until(c)");
    check("/*A*/ask()", "let answer = /*A*/ask()");
    check(r#"/*A*/say("Who goes there")"#, r#"say("Halt"); /*A*/say("Who goes there now")"#);
    check("for i in 0..9 { n += 1; /*A*/wait(6) }", "for i in 0..5 { n += 2; /*A*/wait(4) }");
}

#[test]
fn another_wait_is_inserted() {
    let before = "a(); /*A*/wait(1); b()";
    check(before, "wait(1); a(); /*A*/wait(1); b()");
    check(before, "x(); wait(1); a(); /*A*/wait(1); b(); wait(1); y()");
    check(before, "a(); wait(2); /*A*/wait(1); wait(3); b()");
    check(before, "a(); if c { wait(1) }; /*A*/wait(1); b()");
    check("loop { a(); /*A*/wait(1) }", "wait(1); loop { a(); /*A*/wait(1) }");
    check("while c { /*A*/wait(1) }", "while c { /*A*/wait(1) }; wait(1)");
    check("while c { /*A*/wait(1) }", "while c { /*A*/wait(1); while c { wait(1) } }");
    check(r#"say("line 1"); /*B*/say("line 2")"#, r#"/*B*/say("line 2"); say("line 3")"#);
}

#[test]
fn a_wait_is_wrapped_and_unwrapped() {
    let before = "a(); /*A*/wait(1); b(); /*B*/wait(1)";
    for after in [
        "a(); if c { /*A*/wait(1) }; b(); /*B*/wait(1)",
        "loop { a(); /*A*/wait(1); b(); /*B*/wait(1) }",
        "a(); for i in 0..2 { /*A*/wait(2) }; b(); match n { 0 => x(), _ => /*B*/wait(1) }",
    ] {
        check(before, after);
        check(after, before);
    }
}

#[test]
fn a_block_moves() {
    let first = "if c { a(); /*A*/wait(1); /*B*/wait(1) }";
    let second = "if c { b(); /*C*/wait(1); /*D*/wait(1) }";
    check(&format!("{first}; {second}"), &format!("{second}; {first}"));
    check(&format!("{first}; x(); y(); {second}"), &format!("x(); y(); while c {{ {second} }}; {first}"));
    let first = "x(); /*A*/wait(1); y()";
    let second = "a(); b(); d(); /*B*/wait(1); n = 1";
    check(&format!("{first}; {second}"), &format!("{second}; {first}"));
}

#[test]
fn a_deleted_wait_has_no_counterpart() {
    let before = "a(); /*A*/wait(1); b(); /*B*/wait(1); d()";
    check(before, "a(); b(); /*B*/wait(1); d()");
    check(before, "a(); b(); /*B*/wait(1); d(); wait(1)");
    check(before, "a(); wait_until(c); b(); /*B*/wait(1); d()");
    check(before, "a(); b(); d()");
    check("/*A*/wait(1); /*B*/wait(2)", "/*B*/wait(2)");
    check("a(); /*A*/wait(1); b()", "a(); b(); wait(2)");
    check("if c { /*A*/wait(1) } else { /*B*/wait(1) }", "if c { a() } else { /*B*/wait(1) }");
}

#[test]
fn doubt_gives_no_counterpart() {
    let before = "a(); /*A*/wait(1); b()";
    check(before, "a(); wait(1); wait(1); b()");
    check(before, "a(); wait(1); x(); wait(1); b()");
    check(before, "a(); wait(2); wait(3); b()");
    check(before, "a(); if c { wait(1) } else { wait(1) }; b()");
    check("a(); /*A*/wait(1); b(); /*B*/wait(1); d()", "a(); wait(1); d()");
    check("a(); /*A*/wait(1); b(); /*B*/wait(1); d()", "b(); wait(1); a(); wait(1); d()");
}

#[test]
fn a_very_long_function_is_matched_near_the_wait() {
    let steps = |range: std::ops::Range<u32>| String::from_iter(range.map(|step| format!("n = {step}; wait(1)\n")));
    let (start, end) = (steps(0..3000), steps(3000..6000));
    check(&format!("{start} a(); /*A*/wait(1); {end}"), &format!("wait(1); {start} a(); /*A*/wait(2); {end} b()"));
}

#[track_caller]
fn reads(body: &str) -> bool {
    let (wait_map, marks) = marked(body, &Game::new().interface);
    wait_map.reads_after(marks.iter().position(|mark| mark == "A").unwrap(), "k")
}

#[test]
fn a_local_matters_if_later_code_names_it() {
    assert!(reads("let k = 1; if c { /*A*/wait(1) }; print(\"{k}\")"));
    assert!(reads("let k = 1; loop { print(k); if c { /*A*/wait(1) } }"));
    assert!(reads("let k = 1; loop { if c { print(k) } else { /*A*/wait(1) } }"));
    assert!(reads("let k = 1; loop { /*A*/wait(k) }"));
    assert!(reads("let k = 1; while n < k { /*A*/wait(1) }"));
    assert!(reads("for k in 0..3 { /*A*/wait(1) }"));
    assert!(reads("let k = 1; /*A*/wait_until(n > k)"));
    assert!(reads("let k = [1]; k[0] = /*A*/ask()"));
    assert!(reads("let k = [1]; k[0] = if c { 1 } else { /*A*/ask() }"));
    assert!(reads("let k = 1; loop { let k = k + 1; /*A*/wait(1) }"));
    assert!(reads("let k = 1; loop { let k = if c { k } else { 0 }; /*A*/wait(1) }"));
    assert!(reads("let k = 1; loop { if c { let k = 2 }; print(k); /*A*/wait(1) }"));
    assert!(["self", "#end"].iter().all(|hidden| wait_map("wait(1)").reads_after(0, hidden)));
}

#[test]
fn a_local_that_is_done_with_does_not_matter() {
    assert!(!reads("let k = 1; print(k); /*A*/wait(k); print(\"a k b\")"));
    assert!(!reads("let k = 1; for i in 0..k { print(k) }; if k > 0 { /*A*/wait(1) }"));
    assert!(!reads("let k = 1; print(k); loop { /*A*/wait(1) }"));
    assert!(!reads("loop { let k = n + 1; print(k); /*A*/wait(k) }"));
}

#[test]
fn a_forged_wait_map_is_harmless() {
    let honest = wait_map("a(); wait(1); if c { wait(2) }");
    let many = |line: fn(u32) -> (u32, &'static str)| Vec::from_iter((0..50_000).map(line));
    let long = "( a ".repeat(20_000);
    for lines in [
        vec![],
        vec![(u32::MAX, ""), (0, "} ) ) ("), (7, "let k"), (7, " = ")],
        vec![(0, &*long); 10],
        many(|_| (0, "wait ( 1 )")),
        many(|at| (at, "loop")),
        many(|at| (u32::MAX - at, "let k = 1")),
    ] {
        let forge = |sites: &[u32]| -> WaitMap {
            serde_json::from_value(serde_json::json!({ "lines": lines, "sites": sites })).unwrap()
        };
        let forged = forge(&[3, 49_999, u32::MAX]);
        let other = forge(&[3, 3]);
        for site in 0..4 {
            forged.reads_after(site, "k");
            for (old, new) in [(&forged, &honest), (&honest, &forged), (&forged, &other)] {
                assert!(old.counterpart(site, new).is_none_or(|found| found < new.sites()));
            }
        }
    }
}

fn notes(source: &str) -> Notes {
    let mut sources = Sources::default();
    let mut errors = Diagnostics::default();
    let file = sources.add("test.spell", source);
    let notes = compile(&mut sources, &[file], &Game::new().interface, &mut errors).notes;
    assert!(errors.is_empty(), "{errors:?}");
    notes
}

#[test]
fn fields_and_globals_state_their_old_names() {
    let notes = notes(
        "var score was points = 0\nvar was was had, held: int = 0\nstruct Item { price was cost: int, was: int }\n\
         component Health { points was hp, life: int = 10; const cry was shout: string; on was lit: bool }",
    );
    let renames = Vec::from_iter(notes.renames.iter().map(|it| format!("{} was {}", it.new, it.old.path)));
    let fields = ["Item.price was Item.cost", "Health.points was Health.hp", "Health.points was Health.life"];
    let others = ["Health.cry was Health.shout", "Health.on was Health.lit"];
    let expected = [&["score was points", "was was had", "was was held"][..], &fields, &others].concat();
    assert!(
        renames.len() == expected.len() && expected.iter().all(|it| renames.contains(&it.to_string())),
        "{renames:?}"
    );
}
