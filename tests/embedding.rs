//! Spell in a Rust program, through the public API alone.

use runewheel::Error;
use runewheel::spell::{Host, Limits, Program, Script};
use runewheel::{Vec2, Vec3};

#[path = "../examples/duel.rs"]
mod duel;

const DUEL: &str = include_str!("../examples/duel.spell");
const BYTECODE_PAGE: &str = include_str!("../docs/bytecode.md");

type Log = Vec<i64>;

fn host() -> Host<Log> {
    let mut host = Host::new();
    host.native("log(number)", "", |log: &mut Log, number: i64| log.push(number));
    host
}

fn start(source: &str) -> (Program<Log>, Script<Log>) {
    let program = host().compile("test.spell", source).unwrap_or_else(|error| panic!("{error}"));
    let script = program.start(Log::new()).unwrap();
    (program, script)
}

/// Calls `main` of a script within changed limits.
fn run(source: &str, limit: impl FnOnce(&mut Limits)) -> Result<i64, Error> {
    let mut host = host();
    limit(&mut host.limits);
    let program = host.compile("test.spell", source)?;
    program.start(Log::new())?.call(&program.function::<(), i64>("main")?, ())
}

#[track_caller]
fn assert_says(error: &Error, parts: &[&str]) {
    let report = error.to_string();
    assert!(parts.iter().all(|part| report.contains(part)), "{parts:?} are not all in:\n{report}");
}

#[test]
fn the_duel_heals_45_to_54() -> Result<(), Error> {
    let spells = duel::host().compile("duel.spell", DUEL)?;
    let mut script = spells.start(duel::Duel::new())?;
    script.call(&spells.function::<(), ()>("heal")?, ())?;
    assert_eq!(script.data().wizards[0].health, 54);
    duel::main()
}

#[test]
fn a_natives_error_faults_the_script_at_the_call() -> Result<(), Error> {
    let spells = duel::host().compile("duel.spell", DUEL)?;
    let error = spells.start(duel::Duel::new())?.fork(&spells.function::<_, ()>("fireball")?, (0, 2)).unwrap_err();
    assert_eq!(error.message(), "there is no wizard 2");
    assert_says(&error, &["get_health(target)", "in fireball at duel.spell:"]);
    Ok(())
}

/// The text of the bytecode page's blocks in this language.
fn blocks(language: &str) -> impl Iterator<Item = &str> {
    BYTECODE_PAGE
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_bytecode_page_lists_what_the_compiler_makes() {
    assert_eq!([blocks("spell").count(), blocks("text").count()], [2, 2]);
    for (source, listing) in blocks("spell").zip(blocks("text")) {
        assert_eq!(duel::host().compile("page.spell", source).unwrap().disassemble(), listing);
    }
}

#[test]
fn the_bytecode_page_walks_through_the_duel_and_counts_its_fuel() -> Result<(), Error> {
    let source = blocks("spell").next().unwrap();
    assert!(DUEL.contains(source));
    let spells = duel::host().compile("page.spell", source)?;
    let listing = spells.disassemble();
    let steps: String = listing.lines().skip(1).map(|line| format!("`{}`", line[4..].trim())).collect();
    let table = BYTECODE_PAGE.lines().skip_while(|line| !line.starts_with("| Step")).skip(2);
    assert_eq!(table.map_while(|row| Some(row.split('|').nth(1)?.trim())).collect::<String>(), steps);

    let mut script = spells.start(duel::Duel::new())?;
    script.call(&spells.function::<(), ()>("heal")?, ())?;
    assert!(BYTECODE_PAGE.contains(&format!("`heal` costs {} fuel", script.fuel_used())), "{}", script.fuel_used());
    Ok(())
}

#[test]
fn values_of_every_type_pass_to_a_script_and_back() {
    type All = ((bool, f64), String, (Vec2, Vec3), Option<i64>, Vec<Vec<String>>, Option<String>);
    let (program, mut script) = start(
        "fn same(a: (bool, float), b: string, c: (vec2, vec3), d: int?, e: [[string]], f: string?) \
         -> ((bool, float), string, (vec2, vec3), int?, [[string]], string?) { return (a, b, c, d, e, f) }",
    );
    let vectors = (Vec2::new(1.0, 2.0), Vec3::new(3.0, 4.0, 5.0));
    let all: All = ((true, 0.5), "트롤".into(), vectors, Some(-3), vec![vec![], vec!["a".into(), String::new()]], None);
    assert_eq!(script.call(&program.function::<All, All>("same").unwrap(), all.clone()).unwrap(), all);
}

#[test]
fn values_of_every_type_pass_to_a_native_and_back() {
    let mut host = Host::<()>::new();
    host.native("shout(text)", "", |text: &str| text.to_uppercase())
        .native("total(numbers)", "", |numbers: Vec<i64>| numbers.iter().sum::<i64>())
        .native("half(number)", "", |number: i64| (number % 2 == 0).then_some(number / 2))
        .native("both(a, b)", "", |a: Vec2, b: Vec2| (a + b, a.dot(b)))
        .native("mix(a, b, c)", "", |a: i64, b: Vec2, c: bool| a as f64 * b.x + if c { b.y } else { 0.0 })
        .native("five(a, b, c, d, e)", "", |a: i64, b: i64, c: i64, d: i64, e: i64| vec![e, d, c, b, a])
        .native("number.doubled()", "", |number: i64| number * 2);
    let source = r#"fn main() -> string {
        let v = vec2(1.0, 2.0)
        let text = shout("hi")
        return "{text} {total([1, 2, 3])} {half(4)} {half(5)} {both(v, v)} {mix(3, v, true)} {five(1, 2, 3, 4, 5)} {(4).doubled()}"
    }"#;
    let program = host.compile("test.spell", source).unwrap_or_else(|error| panic!("{error}"));
    let text = program.start(()).unwrap().call(&program.function::<(), String>("main").unwrap(), ()).unwrap();
    assert_eq!(text, "HI 6 2 none (vec2(2.0, 4.0), 5.0) 5.0 [5, 4, 3, 2, 1] 8");
}

#[test]
fn a_hosts_native_wins_over_a_standard_one_and_a_scripts_function_over_both() {
    let mut host = Host::<()>::new();
    host.native("abs(number)", "", |_: i64| 1).native("abs(number)", "", |_: i64| 2);
    let result = |source| {
        let program = host.load(&host.compile("test.spell", source).unwrap().to_bytes()).unwrap();
        program.start(()).unwrap().call(&program.function::<(), (i64, f64)>("main").unwrap(), ()).unwrap()
    };
    assert_eq!(result("fn main() -> (int, float) { return (abs(-7), abs(-7.0)) }"), (1, 7.0));
    assert_eq!(result("fn abs(n: int) -> int { return 3 }\nfn main() -> (int, float) { return (abs(-7), 0.0) }").0, 3);
}

#[test]
fn scripts_of_one_program_have_globals_of_their_own() {
    let (program, mut first) = start("var count = 10\nfn next() -> int { count += 1; log(count); return count }");
    let next = program.function::<(), i64>("next").unwrap();
    let mut second = program.start(Log::new()).unwrap();
    assert_eq!([first.call(&next, ()).unwrap(), first.call(&next, ()).unwrap()], [11, 12]);
    let elsewhere = std::thread::spawn(move || second.call(&next, ()).map(|_| second.into_data()));
    assert_eq!(elsewhere.join().unwrap().unwrap(), [11]);
}

#[test]
fn a_compile_error_has_its_place_its_line_and_a_fix() {
    let error = host().compile("typo.spell", "fn main() {\n    lgo(1)\n}").unwrap_err();
    assert_says(&error, &["typo.spell:2:5", "    lgo(1)", "did you mean `log`?"]);
    assert!(error.message().contains("lgo") && !error.message().contains('\n'), "{}", error.message());
}

#[test]
fn a_function_is_found_by_name_and_types() {
    let (program, _) = start("fn square(n: int) -> int { return n * n }");
    assert_says(&program.function::<(i64,), i64>("sqaure").unwrap_err(), &["did you mean `square`?"]);
    assert_says(&program.function::<(f64,), i64>("square").unwrap_err(), &["takes (int) and gives int", "(float)"]);
    assert_says(&program.function::<(i64,), ()>("square").unwrap_err(), &["takes (int) and gives int"]);
}

#[test]
#[should_panic(expected = "the function is from another program")]
fn a_function_belongs_to_its_program() {
    let (program, _) = start("fn main() {}");
    let (_, mut other) = start("fn main() {}");
    _ = other.call(&program.function::<(), ()>("main").unwrap(), ());
}

#[test]
fn a_fault_is_located_keeps_earlier_writes_and_leaves_the_script_usable() {
    let (program, mut script) = start(
        "fn share(n: int) -> int {\n    log(n)\n    return 12 / n\n}\nfn main(n: int) -> int { return share(n) }",
    );
    let main = program.function::<(i64,), i64>("main").unwrap();
    let error = script.call(&main, (0,)).unwrap_err();
    assert_eq!(error.message(), "division by zero");
    assert_says(&error, &["test.spell:3:", "return 12 / n", "in share at", "in main at test.spell:5:"]);
    assert_eq!(script.call(&main, (4,)).unwrap(), 3);
    assert_eq!(script.data(), &[0, 4]);
}

#[test]
fn an_initialiser_that_faults_stops_the_start() {
    let program = host().compile("test.spell", "var list = [1]\nvar second = list[1]").unwrap();
    assert_says(&program.start(Log::new()).unwrap_err(), &["index 1 is out of range", "test.spell:2:"]);
}

#[test]
fn fuel_is_limited_for_each_call_to_the_unit() {
    let (program, mut script) = start("fn main() -> int { var sum = 0; for i in 0..100 { sum += i }; return sum }");
    let main = program.function::<(), i64>("main").unwrap();
    script.call(&main, ()).unwrap();
    script.limits.fuel = script.fuel_used();
    assert_eq!([script.call(&main, ()).unwrap(), script.call(&main, ()).unwrap()], [4950, 4950]);
    script.limits.fuel -= 1;
    assert_says(&script.call(&main, ()).unwrap_err(), &["out of fuel", "test.spell:1:"]);
}

#[test]
fn runaway_scripts_end_in_located_faults_under_the_default_limits() {
    for (body, fault) in [
        ("loop {}", "out of fuel"),
        ("return main()", "nested too deeply"),
        ("loop { fork main() }", "nested too deeply"),
        ("return [0; 1000000000000].len()", "out of memory"),
        ("var text = \"x\"; loop { text = text + text }", "out of"),
        ("var list = [0]; loop { list = list + list }", "out of"),
    ] {
        assert_says(&run(&format!("fn main() -> int {{ {body} }}"), |_| {}).unwrap_err(), &[fault, "test.spell:1:"]);
    }
}

#[test]
fn allocation_is_limited_for_each_call() {
    let source = "fn main() -> int { return [0; 1000].len() }";
    assert_eq!(run(source, |limits| limits.allocation = 32 + 8000).unwrap(), 1000);
    assert_says(&run(source, |limits| limits.allocation = 32 + 7999).unwrap_err(), &["out of memory"]);
}

#[test]
fn only_reachable_data_counts_as_memory() {
    let (program, mut script) = start(
        "var kept: [[int]] = []
         fn churn() { let garbage = [0; 1000] }
         fn hoard() { kept.push([0; 1000]) }
         fn forget() { kept.clear() }",
    );
    let [churn, hoard, forget] = ["churn", "hoard", "forget"].map(|name| program.function::<(), ()>(name).unwrap());
    script.limits.memory = 80_000;
    (0..100).for_each(|_| script.call(&churn, ()).unwrap());
    assert_eq!((0..100).take_while(|_| script.call(&hoard, ()).is_ok()).count(), 10);
    assert_says(&script.call(&churn, ()).unwrap_err(), &["out of memory"]);
    script.call(&forget, ()).unwrap();
    script.call(&hoard, ()).unwrap();
}

#[test]
fn a_tick_of_many_fibers_over_the_limit_of_memory_ends() {
    let (program, mut script) =
        start("fn idle() { loop { wait(1) } }\nfn main() { for _ in 0..300_000 { fork idle() } }");
    script.call(&program.function::<(), ()>("main").unwrap(), ()).unwrap();
    script.limits.memory = 0;
    script.tick().unwrap();
    assert!(script.is_waiting());
}

#[test]
fn a_native_may_be_named_as_one_that_loops_use() {
    let mut host = host();
    host.native("id.keys()", "", |id: i64| id + 1);
    let program = host.compile("a.spell", "fn main() { for key in {4: 0} { log(key.keys()) } }").unwrap();
    let mut script = program.start(Log::new()).unwrap();
    script.call(&program.function::<(), ()>("main").unwrap(), ()).unwrap();
    assert_eq!(script.data(), &[5]);
}

/// A script that has `count` operands on its stack at once.
fn nested_sum(count: usize) -> String {
    let tuples: Vec<_> = (0..count).step_by(20).map(|first| vec!["n"; (count - first).min(20)].join(", ")).collect();
    format!(
        "fn main() -> int {{ let n = 1; let deep = ({}{}; return n }}",
        tuples.join(", ("),
        ")".repeat(tuples.len())
    )
}

#[test]
fn the_operand_limit_is_128_unless_the_host_sets_it() {
    assert_eq!(Limits::default().operands, 128);
    assert_eq!(run(&nested_sum(128), |_| {}).unwrap(), 1);
    assert_says(&run(&nested_sum(129), |_| {}).unwrap_err(), &["more than 128 operands", "test.spell:1:"]);
    assert_eq!(run(&nested_sum(129), |limits| limits.operands = 129).unwrap(), 1);
}

#[test]
fn loaded_bytecode_is_held_to_the_loading_hosts_operand_limit() {
    let bytecode = start(&nested_sum(10)).0.to_bytes();
    let mut strict = host();
    strict.limits.operands = 9;
    assert_says(&strict.load(&bytecode).unwrap_err(), &["more than 9 operands"]);
}

#[test]
fn a_long_list_or_map_literal_needs_no_deep_stack() {
    let list: Vec<_> = (0..10_000).map(|n| n.to_string()).collect();
    let source = format!("fn main() -> int {{ return [{}].sum() }}", list.join(", "));
    assert_eq!(run(&source, |limits| limits.operands = 2).unwrap(), 49_995_000);
    let map: Vec<_> = (0..1000).map(|n| format!("{n}: {n}")).collect();
    let source = format!("fn main() -> int {{ let map = {{{}}}; return map.len() }}", map.join(", "));
    assert_eq!(run(&source, |limits| limits.operands = 4).unwrap(), 1000);
}

#[test]
fn bytecode_runs_as_its_source_did_and_still_locates_faults() {
    let (compiled, _) = start("const BASE = [5, 6]\nfn pick(at: int) -> int {\n    log(at)\n    return BASE[at]\n}");
    // The loading host has the native at another position.
    let mut other = Host::new();
    other.native("unused()", "", || 0).native("log(number)", "", |log: &mut Log, number: i64| log.push(-number));
    let loaded = other.load(&compiled.to_bytes()).unwrap();
    assert_eq!((loaded.to_bytes(), loaded.disassemble()), (compiled.to_bytes(), compiled.disassemble()));

    let pick = loaded.function::<(i64,), i64>("pick").unwrap();
    let mut script = loaded.start(Log::new()).unwrap();
    assert_eq!(script.call(&pick, (1,)).unwrap(), 6);
    assert_says(&script.call(&pick, (2,)).unwrap_err(), &["index 2 is out of range", "test.spell:4:"]);
    assert_eq!(script.data(), &[-1, -2]);
}

#[test]
fn bytecode_that_is_damaged_or_needs_other_natives_is_refused() {
    let mut bytecode = start("fn main() { log(1) }").0.to_bytes();
    assert_says(&Host::<()>::new().load(&bytecode).unwrap_err(), &["this host has no native `log(int) -> nothing`"]);
    bytecode[20] ^= 1;
    assert_says(&host().load(&bytecode).unwrap_err(), &["damaged"]);
    assert_says(&host().load(b"fn main() {}").unwrap_err(), &["not Spell bytecode"]);
}

/// What is logged by forking `main`, and then in each tick until no fiber waits.
fn ticks(source: &str) -> Vec<Log> {
    let (program, mut script) = start(source);
    script.fork(&program.function::<(), ()>("main").unwrap(), ()).unwrap();
    let mut ticks = vec![std::mem::take(script.data_mut())];
    while script.is_waiting() {
        assert!(ticks.len() < 100, "a fiber never ends");
        script.tick().unwrap();
        ticks.push(std::mem::take(script.data_mut()));
    }
    ticks
}

#[test]
fn fibers_resume_when_due_oldest_first() {
    let source = "fn beat(id: int, every: int) { for i in 0..2 { wait(every); log(id) } }
                  fn main() { fork beat(1, 2); fork beat(2, 1); log(0); wait(2); log(0) }";
    assert_eq!(ticks(source), [vec![0], vec![2], vec![0, 1, 2], vec![], vec![1]]);
}

#[test]
fn a_fiber_can_be_awaited_and_cancelled() {
    let source = "fn count(last: int) { for i in 1..last + 1 { wait(1); log(i) } }
                  fn main() {
                      let short = fork count(1)
                      let long = fork count(9)
                      wait_until(short.done())
                      long.cancel()
                      log(int(long.done()) * 100)
                  }";
    assert_eq!(ticks(source), [vec![], vec![1, 1], vec![100]]);
}

#[test]
fn a_fiber_that_cancels_itself_runs_to_its_next_wait() {
    let source = "var me: Fiber? = none
                  fn quit() { wait(1); me.unwrap().cancel(); log(1); wait(1); log(2) }
                  fn main() { me = fork quit() }";
    assert_eq!(ticks(source), [vec![], vec![1]]);
}

#[test]
fn a_waiting_fiber_keeps_its_values_through_collections() {
    let source = r#"fn churn() { for i in 0..5 { for j in 0..50000 { let garbage = ["{j}"] }; wait(1) } }
                    fn hold(words: [string]) { wait(6); log(words[0].len()) }
                    fn main() { fork churn(); hold(["{123456789}"]) }"#;
    assert_eq!(ticks(source).concat(), [9]);
}

#[test]
fn a_fault_ends_only_its_own_fiber() {
    let (program, mut script) = start("fn share(n: int) { loop { wait(1); log(6 / n) } }");
    let share = program.function::<(i64,), ()>("share").unwrap();
    for n in [1, 0, 2] {
        script.fork(&share, (n,)).unwrap();
    }
    assert_eq!(script.tick().unwrap_err().message(), "division by zero");
    script.tick().unwrap();
    assert_eq!(script.data(), &[6, 3, 6, 3]);
}

#[test]
fn a_call_cannot_wait() {
    let (program, mut script) = start("fn nap() { wait(1) }");
    assert_says(&script.call(&program.function::<(), ()>("nap").unwrap(), ()).unwrap_err(), &["cannot wait here"]);
    assert!(!script.is_waiting());
}

#[test]
fn only_fibers_that_wait_count_against_their_limit() {
    let (program, mut script) = start("fn nap(ticks: int) { if ticks > 0 { wait(ticks) } }");
    let nap = program.function::<(i64,), ()>("nap").unwrap();
    script.limits.fibers = 2;
    for ticks in [0, 0, 0, 1, 5] {
        script.fork(&nap, (ticks,)).unwrap();
    }
    assert_eq!(script.fork(&nap, (1,)).unwrap_err().message(), "there cannot be more than 2 fibers");
    script.tick().unwrap();
    script.fork(&nap, (1,)).unwrap();
}

#[test]
#[should_panic(expected = "the native `poke(actor)` has the type `Actor`, which only a game can have")]
fn a_native_cannot_take_what_only_a_game_has() {
    host().native("poke(actor)", "", |_: runewheel::Actor| ());
}

#[test]
fn trusted_scripts_give_the_same_results_for_the_same_fuel() -> Result<(), Error> {
    let source =
        "fn main() -> int { var sum = 0\nfor n in 0..3000000 { sum += n % 7\nif n % 1000000 == 0 { log(sum) } }\nsum }";
    let outcome = |host: &Host<Log>| -> Result<_, Error> {
        let program = host.compile("test.spell", source)?;
        let mut script = program.start(Log::new())?;
        Ok((script.call(&program.function::<(), i64>("main")?, ())?, script.fuel_used(), script.into_data()))
    };
    let mut host = host();
    host.limits.fuel = 1 << 30;
    assert_eq!(outcome(&host)?, outcome(host.trust_scripts())?);
    Ok(())
}
