//! Source that is very deep is refused, and source that is very long is compiled, on a thread with a small stack.
//!
//! Nothing here is timed. At these sizes, quadratic work would not end within anyone's patience.

use runewheel_lang::Diagnostic;

use crate::host::Game;

const HUGE: usize = 100_000;
const TOO_DEEP: &str = "this is nested too deeply, or is too long a chain";

/// What a script prints, or its errors, each of which has a place.
#[expect(clippy::disallowed_types, reason = "only a new thread can be given a small stack")]
fn outcome(source: String) -> Result<Vec<String>, Vec<String>> {
    let run = move || {
        let game = Game::new();
        let link = |module| game.link(module).map_err(|refusal| vec![Diagnostic::from(refusal)]);
        let program = game.compile(&source).and_then(link).map_err(|errors| {
            assert!(errors[0].span.is_some(), "{errors:?} has no place");
            Vec::from_iter(errors.into_iter().map(|error| error.message))
        })?;
        let (printed, fault) = game.run_both_ways(&program, i64::MAX);
        assert!(fault.is_none(), "{fault:?}");
        Ok(printed)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

#[track_caller]
fn assert_prints(source: String, line: impl ToString) {
    assert_eq!(outcome(source), Ok(vec![line.to_string()]));
}

#[track_caller]
fn assert_refused(source: String, message: &str) {
    assert_eq!(outcome(source), Err(vec![message.into()]));
}

/// `pattern` that many times, with each `#` replaced by the count so far, and each `@` by one more.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count).map(|n| pattern.replace('#', &n.to_string()).replace('@', &(n + 1).to_string())).collect()
}

/// Each way to nest: what comes first, what opens a level, the core, what closes a level, and what comes last.
const NESTINGS: &[[&str; 5]] = &[
    ["print(", "(", "1", ")", ")"],
    ["print(", "[", "1", "]", ")"],
    ["print(", "[", "1", "; 1]", ")"],
    ["print(", "{1: ", "1", "}", ")"],
    ["print(", "id(", "1", ")", ")"],
    ["print(", "abs(", "1", ")", ")"],
    ["print(", "\"{", "1", "}\"", ")"],
    ["print(", "not ", "true", "", ")"],
    ["print(", "- ", "1", "", ")"],
    ["let n = 0; print(", "n + ", "1", "", ")"],
    ["print(", "true and ", "true", "", ")"],
    ["print(", "false or ", "true", "", ")"],
    ["let n: int? = 0; print(", "n ?? ", "1", "", ")"],
    ["print(", "Link { next: ", "none", " }", ".next == none)"],
    ["print(", "[1].map(|n| ", "1", ")[0]", ")"],
    ["print(", "if true { ", "1", " } else { 0 }", ")"],
    ["print(", "match 1 { _ => ", "1", " }", ")"],
    ["print(", "{ let n = ", "1", "; n }", ")"],
    ["print(Link {}", "", "", ".me()", ".next)"],
    ["print([1]", "", "", ".filter(|n| true)", ")"],
    ["let list = [0]; ", "list[", "0", "]", " += 0; print(list)"],
    ["", "{ ", "print(1)", " }", ""],
    ["", "if true { ", "print(1)", " }", ""],
    ["", "if let n = [1].first() { ", "print(1)", " }", ""],
    ["", "for i in 0..1 { ", "print(1)", " }", ""],
    ["", "while true { ", "print(1)", "; break }", ""],
    ["", "match 1 { _ => ", "print(1)", " }", ""],
    ["let none_yet: int? = none; ", "let n = none_yet else { ", "print(1)", "; return }", ""],
    ["", "return ", "print(1)", "", ""],
    ["let ", "(", "n", ")", " = 1; print(n)"],
    ["match Chain.End { ", "More(", "_", ")", " => {}, _ => print(1) }"],
    ["match 1 { ", "0 | (", "1", ")", " => print(1), _ => {} }"],
    ["let n: ", "[", "int", "]", " = []; print(n)"],
    ["let n: int", "", "", "?", " = 1; print(n)"],
    ["let n: (", "fn() -> ", "int", "", ")? = none; print(n)"],
];

fn nested([first, open, core, close, last]: [&str; 5], depth: usize) -> String {
    format!(
        "fn id(n: int) -> int {{ n }}\nenum Chain {{ End, More(Chain) }}\n\
         struct Link {{ next: Link? = none, fn me() -> Link {{ self }} }}\n\
         fn main() {{\n{first}{}{core}{}{last}\n}}",
        open.repeat(depth),
        close.repeat(depth)
    )
}

#[test]
fn very_deep_source_is_refused_once() {
    for &nesting in NESTINGS {
        assert_eq!(outcome(nested(nesting, HUGE)), Err(vec![TOO_DEEP.into()]), "{nesting:?}");
    }
}

#[test]
fn the_deepest_source_that_parses_fits_the_stack() {
    for &nesting in NESTINGS {
        let is_parsed = |depth: &usize| outcome(nested(nesting, *depth)) != Err(vec![TOO_DEEP.into()]);
        let deepest = Vec::from_iter(1..300).partition_point(is_parsed);
        assert!(deepest >= 30, "{nesting:?} stops at {deepest}");
        assert_eq!(outcome(nested(nesting, 20)).map(|printed| printed.len()), Ok(1), "{nesting:?}");
        if let Err(errors) = outcome(nested(nesting, deepest)) {
            assert!(errors[0].contains("more than 128 operands"), "{nesting:?}: {errors:?}");
        }
    }
}

#[test]
fn chains_inside_chains_add_up() {
    let link = format!("{})", " + n".repeat(50));
    assert_refused(format!("fn main() {{ let n = 1; print({}n{}) }}", "(".repeat(50), link.repeat(50)), TOO_DEEP);
}

#[test]
fn brackets_that_never_close_are_refused() {
    for open in [
        "(",
        "[",
        "{",
        "{\n",
        "\"{",
        "if true {\n",
        "fn f() {\n",
        "match 1 {",
        "|n| ",
        "|(",
        "fork f(",
        "if ",
        "match 1 { -",
    ] {
        assert!(outcome(format!("fn main() {{\n{}", open.repeat(HUGE / 5))).is_err(), "{open}");
    }
}

#[test]
fn long_functions_compile() {
    assert_prints(format!("fn main() {{ var n = 0\n{}print(n) }}", "n += 1\n".repeat(HUGE)), HUGE);
    assert_prints(
        format!("fn main() {{ let n = 99999\n{}{{}} }}", numbered("if n == # { print(#) } else\n", HUGE)),
        99_999,
    );
    assert_prints(format!("fn main() {{ print(match 99999 {{\n{}_ => 0 }}) }}", numbered("# => @\n", HUGE)), HUGE);
    assert_prints(format!("fn main() {{ print(match 7 {{ {}-1 => 1, _ => 0 }}) }}", numbered("# | ", HUGE)), 1);
}

#[test]
fn long_literals_need_no_deep_stack() {
    assert_prints(format!("fn main() {{ print([{}].len()) }}", numbered("#,\n", HUGE)), HUGE);
    assert_prints(format!("fn main() {{ print({{{}}}.len()) }}", numbered("\"#\": #.5,\n", HUGE)), HUGE);
    assert_prints(format!("fn main() {{ print(\"{}\".len()) }}", "{1}-".repeat(HUGE / 2)), HUGE);
}

#[test]
fn many_declarations_compile() {
    let last = |source: String| format!("{source}\nfn main() {{ print(x0) }}");
    assert_prints(last(numbered("fn f#() { f@() }\n", HUGE) + "fn f100000() { wait(1) }\nconst x0 = 1"), 1);
    assert_prints(last(numbered("var x# = #\n", HUGE)), 0);
    assert_prints(last(numbered("struct S# { next: S@? }\n", 7000) + "struct S7000 {}\nconst x0 = 1"), 1);
}

#[test]
fn constants_may_form_a_chain_of_any_length() {
    assert_prints(numbered("const x# = x@ + 1\n", HUGE) + "const x100000 = 0\nfn main() { print(x0) }", HUGE);
    assert_refused(numbered("const x# = [x@]\n", 1000) + "const x1000 = 0", "this type is too large");
    assert_refused(numbered("const x# = x@\n", 1000) + "const x1000 = x0", "the value of `x0` depends on itself");
    assert_refused(
        format!("const x = \"\"{}\n{}", numbered(".replace(y#, y#)", 60), numbered("const y# = \"a\"\n", 60)),
        "the value of `x` needs too many that are declared after it",
    );
}

#[test]
fn a_hopeless_file_is_cut_short() {
    let errors = outcome(numbered("fn f#() { g#() }\n", HUGE / 5)).unwrap_err();
    assert_eq!((errors.len(), &*errors[200]), (201, "stopped after 200 errors"));
}

#[test]
fn a_match_with_very_many_cases_asks_for_a_last_arm() {
    // Each arm names two columns, sixty apart, so the search doubles sixty times.
    let row = |at| format!("({}true, {}true, {}) => {{}}\n", "_, ".repeat(at), "_, ".repeat(59), "_, ".repeat(59 - at));
    let rows: String = (0..60).map(row).collect();
    let errors = outcome(format!("fn f(t: ({})) {{ match t {{\n{rows}}} }}", "bool, ".repeat(120))).unwrap_err();
    assert!(errors.len() == 1 && errors[0].starts_with("this `match` has no arm for"), "{errors:?}");
}

#[test]
fn what_the_verifier_would_refuse_has_a_place() {
    let wide = format!("({})", "vec3, ".repeat(80));
    assert_refused(format!("struct S {{ {} }}", numbered("f#: int, ", 251)), "there cannot be more than 250 fields");
    assert_refused(format!("enum E {{ {} }}", numbered("V#, ", 4001)), "there cannot be more than 4000 variants");
    assert_refused(format!("fn f({}) {{}}", numbered("p#: int, ", 101)), "there cannot be more than 100 parameters");
    assert_refused(format!("fn f() {{ print({}) }}", "1, ".repeat(101)), "there cannot be more than 100 arguments");
    let errors = outcome(numbered("struct S# {}\n", 16_000)).unwrap_err();
    assert_eq!(errors[0], "there cannot be more than 16000 different types");
    let row = numbered(&format!("p#: {wide}, "), 18);
    assert_refused(format!("struct S {{ {row} }}"), "these fields are too large together");
    assert_refused(format!("fn f({row}) {{}}"), "these parameters are too large together");
    assert_refused(
        format!("component C {{ f: {wide}\non start {{ spawn(\"troll\", actor.pos, {}) }} }}", "C { f }, ".repeat(18)),
        "these arguments are too large together",
    );
    assert_refused(format!("fn f(t: ({wide}, {wide})) {{}}"), "this type is too large");
    assert_refused(format!("fn f(map: {{{wide}: {wide}}}) {{ for key, value in map {{}} }}"), "this type is too large");
    assert_refused(
        format!("fn f() {{ let t0 = 1\n{} }}", numbered("let t@ = (t#, t#)\n", 99)),
        "this type is too large",
    );
    assert_refused(
        format!("fn f() {{ {} }}", numbered("let n# = #\n", 5000)),
        "in `f`: there are too many locals in scope; split the function",
    );
    assert_refused(
        format!("fn f() {{ print(({})) }}", "1, ".repeat(200)),
        "in `f`: this needs more than 128 operands at once; split it with `let`",
    );
}
