//! The lock file: what it refuses, what it lets pass, and how it is written.

use runewheel_draw::Pixmap;
use runewheel_game::{Lock, Save};

use crate::{Files, menagerie, shipped, with_main};

fn lock_of(builds: &[&Files]) -> Lock {
    let mut lock = Lock::default();
    builds.iter().for_each(|build| _ = lock.record(&build.load().unwrap()));
    Lock::from_text(&lock.to_text()).unwrap()
}

fn report(lock: &Lock, game: &Files) -> String {
    let game = game.load().unwrap();
    Vec::from_iter(lock.check(&game).iter().map(|error| error.render(&game.sources))).join("\n")
}

/// All that `pack` would say against a game, once an earlier one has been packed.
pub(crate) fn refusals(old: &Files, new: &Files) -> String {
    report(&lock_of(&[old]), new)
}

#[track_caller]
fn assert_refused(old: &Files, new: &Files, parts: &[&str]) {
    let said = refusals(old, new);
    assert!(
        said.matches("error: ").count() == 1 && parts.iter().all(|part| said.contains(part)),
        "{parts:?} in\n{said}"
    );
}

#[test]
fn every_game_passes_its_own_lock_and_adds_nothing_to_it() {
    let games = [
        "games/arena",
        "games/squadron",
        "examples/lantern",
        "examples/cliffs",
        "crates/game/tests/stored/1/fair/game",
    ];
    for game in games.map(shipped).into_iter().chain([menagerie()]) {
        let mut lock = lock_of(&[&game]);
        assert!(report(&lock, &game).is_empty() && !lock.record(&game.load().unwrap()));
    }
}

#[test]
fn every_type_can_be_written_and_read() {
    let script = "struct Image { next: Image?, all: {(int, bool): [vec3]} }
        enum Tree { Leaf, Fork(Tree, right: Tree) }
        event hit(n: int)
        component Sprite { n: int }
        fn twice(n: int) -> int { n * 2 }
        var odd = (1..2, 0.5..1.0, color(\"#fff\"), twice, Tree.Leaf)
        var picture: Image? = none
        component Main { on start { let (kit, blow, job) = (Sprite { n: 1 }, hit(1), fork rest()); wait(1); actor.add(kit); actor.send(blow); job.cancel() } }
        fn rest() { wait(1) }";
    let game =
        with_main("", script).with_mod("my (odd) mod?", "", "", "struct Own { n: int }\nvar own: {string: Own?} = {}");
    assert_eq!(refusals(&game, &game), "");
    assert_refused(&game, &game.edited("Own { n: int }", "Own { n: bool }"), &["my (odd) mod?::Own.n"]);
}

const GAME: &str = r#"var floor = 1
fn intro() { let shown = 1; wait(100); print(shown) }
component Main { on start { spawn("rat"); intro(); loop { floor += 1; wait(5) } } }
component Rat { hp: int = 3; speed: float = 1.0; on tick { hp -= 1; actor.pos.x += speed } }"#;

fn game() -> Files {
    with_main("rat = { Rat.speed = 2, Sprite.image = 'a.png' }", GAME)
        .with("sprites/a.png", Pixmap::from_ascii("r").to_png())
}

#[test]
fn an_edit_that_would_harm_a_save_is_refused_with_its_place_and_its_remedy() {
    let old = game();
    let refused = |from, to, parts: &[&str]| assert_refused(&old, &old.edited(from, to), parts);
    refused("floor", "depth", &["the variable `floor` is gone", "all.spell:1:5", "`was floor`", "[gone.variables]"]);
    refused("hp", "life", &["the field `Rat.hp` is gone", "all.spell:4:17", "`was hp`", "actor.old("]);
    refused("Rat", "Vermin", &["actors lose their Rat", "all.spell:4:11", "`was Rat`"]);
    refused("intro", "opening", &["`Main.on start` starts again", "all.spell:2:4", "`was intro`"]);
    refused("shown", "seen", &["needs the new local `seen`", "seen was OLD_NAME"]);
    refused(
        "wait(100); ",
        "wait(1); print(0); wait(2); ",
        &["in doubt", "restart_if_lost(\"Main.on start\")", "version = 1"],
    );
    refused("Rat.speed = 2, ", "", &["the breed `rat` no longer has Rat", "\"rat.Rat\" = false"]);
    assert_refused(&old, &old.edited("rat", "mouse"), &["a save is refused", "was = \"rat\""]);
    let [one, two] = ["id = 'one'\nstart =", "id = 'two'\nstart ="].map(|id| old.edited("start =", id));
    assert_refused(&one, &two, &["it belongs to the game \"one\"", "id = \"one\""]);
}

#[test]
fn rebalancing_and_what_no_save_holds_are_never_refused() {
    let old = game();
    let mut redrawn = old.edited("a.png", "b.png").with("sprites/b.png", Pixmap::from_ascii("g").to_png());
    redrawn.0.remove("sprites/a.png");
    let edits = [
        old.edited("speed = 2", "speed = 5").edited("= 3", "= 30").edited("wait(100)", "wait(50)"),
        old.edited("speed", "pace"),
        old.edited("var floor", "fn unused() { wait(1) }\nvar added = 0\nvar floor")
            .edited("hp: int", "mana: int; hp: int"),
        redrawn,
    ];
    edits.iter().for_each(|new| assert_eq!(refusals(&old, new), ""));
    let tested = old
        .clone()
        .with("tests/a.spell", "fn helper() { wait(1) }\ntest \"a\" { fork helper(); every(Rat)[0].speed = 9 }");
    assert_eq!(refusals(&tested, &old.edited("speed", "pace")), "");
}

#[test]
fn every_build_counts_and_the_file_only_lists_what_changes() {
    let first = game();
    let second = first.edited("floor", "depth").edited("var depth", "var depth was floor");
    let lock = lock_of(&[&first, &first, &second]);
    let text = lock.to_text();
    assert!(
        text.matches("[[build]]").count() == 2
            && text.matches("hp: int").count() == 1
            && text.contains("floor = false"),
        "{text}"
    );
    assert_eq!(report(&lock, &second), "");
    assert!(report(&lock, &second.edited(" was floor", "")).contains("from build 1 in game.lock"));
}

#[test]
fn persistent_values_are_guarded_too() {
    let old = with_main(
        "",
        r#"struct Run { score: int }
        component Main { on start { remember("best", recall("best", 0)); remember("runs", recall("runs", [Run { score: 0 }])) } }"#,
    );
    assert_refused(&old, &old.edited("best", "high"), &["the persistent value `best` is gone", "[gone.values]"]);
    assert_refused(&old, &old.edited("\"best\", 0", "\"best\", \"\""), &["its type was int and is now string"]);
    assert_refused(&old, &old.edited("score", "points"), &["`was score`"]);
    assert_eq!(refusals(&old, &old.edited("score", "points").edited("points: int", "points was score: int")), "");
    assert_eq!(refusals(&old, &old.edited("best", "high").edited("start =", "gone.values.best = false\nstart =")), "");
}

#[test]
fn one_real_save_is_only_judged_by_what_it_holds() {
    let (old, new) = (game(), game().edited("intro", "opening").load().unwrap());
    let [early, late] = [2, 200].map(|ticks| new.check_save(&Save::from_bytes(&old.run(ticks).saved()).unwrap()));
    assert!(early.len() == 1 && early[0].message.contains("the function `intro` is gone") && late.is_empty());
}

#[test]
fn a_damaged_lock_is_an_error_and_never_a_panic() {
    let (game, text) = (menagerie().load().unwrap(), lock_of(&[&menagerie()]).to_text());
    assert!(Lock::from_text(&text.replace("format = 1", "format = 2")).is_err_and(|it| it.contains("later release")));
    assert!(Lock::from_text(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap().check(&game).is_empty());
    let (lines, mut noticed) = (Vec::from_iter(text.lines()), 0);
    for at in 0..lines.len() {
        let (middle, _) = lines[at].char_indices().nth(lines[at].chars().count() / 2).unwrap_or_default();
        for new in [
            String::new(),
            lines[at].replace(|it: char| it.is_ascii_digit(), "9"),
            format!("{}?{}", &lines[at][..middle], &lines[at][middle..]),
        ] {
            let damaged = [&lines[..at], &[&*new], &lines[at + 1..]].concat().join("\n");
            noticed += usize::from(!Lock::from_text(&damaged).is_ok_and(|lock| lock.check(&game).is_empty()));
        }
    }
    assert!(noticed > lines.len() / 2);
}

/// A game of some version, whose `Main` has these fields and prints `shown` in each tick.
fn release(version: u32, items: &str, start: &str, shown: &str) -> Files {
    let script = format!("{items}\ncomponent Main {{\n{start}\non tick {{ print({shown}) }}\n}}");
    with_main("", &script).edited("start = [", &format!("version = {version}\nstart = ["))
}

/// What a game prints after loading a save of another, which must load whole.
#[track_caller]
fn carried_over(old: &Files, new: &Files) -> String {
    let run = new.resume(&old.run(2).saved()).unwrap().ticks(1);
    assert_eq!(run.reports.warnings(), [""; 0]);
    run.printed()
}

#[test]
fn a_migration_reads_a_value_by_any_name_that_it_has_had() {
    let first =
        release(1, "struct P { a: int }\nvar p = P { a: 0 }", "gold: int\non start { gold = 44; p.a = 5 }", "gold");
    let second = release(
        2,
        "struct P { b was a: int }\nvar p = P { b: 0 }",
        "coins was gold: int\non start { coins = 44; p.b = 5 }",
        "coins",
    );
    let items = r#"struct P { c was b was a: int }
        var p = P { c: 0 }
        migration 3 { for it in every(Main) { it.cents = it.actor.old("Main.coins", 0) * 100 + old("p.b", 0) } }"#;
    let third = release(3, items, "cents was coins was gold: int", "cents");
    assert_eq!(report(&lock_of(&[&first, &second]), &third), "");
    assert_eq!([&first, &second].map(|old| carried_over(old, &third)), ["4405"; 2]);
}

#[test]
fn a_value_can_change_its_type_twice() {
    let first = release(1, "var c = 0", "on start { c = 374 }", "c");
    let second = release(2, "var c = (0, 0)", "on start { c = (3, 74) }", "c");
    let earlier = r#"migration 2 { let n = old("c", 0); c = [n / 100, n % 100] }"#;
    let later = r#"migration 3 { let p = old("c", (-1, -1)); if p.0 >= 0 { c = [p.0, p.1] } }"#;
    let third = release(3, &format!("var c = [0]\n{earlier}\n{later}"), "", "c");
    assert_eq!(report(&lock_of(&[&first, &second]), &third), "");
    assert_eq!([&first, &second].map(|old| carried_over(old, &third)), ["[3, 74]"; 2]);
    assert_refused(&first, &third.edited(earlier, ""), &["all.spell:3:", "call it once for each"]);
}

#[test]
fn a_name_that_was_given_up_cannot_mean_something_else() {
    let first = release(1, "", "stamina: int\non start { stamina = 44 }", "stamina");
    let second = release(2, "", "energy was stamina: int\non start { energy = 44 }", "energy");
    let lock = lock_of(&[&first, &second]);
    let said = report(&lock, &release(3, "", "energy: int\nstamina: int", "energy"));
    assert!(said.contains("the field `Main.stamina` has the name that `Main.energy` had"), "{said}");
    assert_eq!(report(&lock, &release(3, "", "stamina was energy: int", "stamina")), "");
}

#[test]
fn a_misspelt_old_name_is_refused() {
    let first = release(1, "var coins = 0", "on start { coins = 374 }", "coins");
    let second = release(2, "var coins = 0\nmigration 2 { coins = old(\"conis\", 0) * 100 }", "", "coins");
    assert_refused(&first, &second, &["no build in game.lock saves a `conis`", "`coins`"]);
}

#[test]
fn a_migration_settles_no_persistent_value() {
    let first = release(1, "", r#"on start { remember("best", 374) }"#, "0");
    let items = r#"migration 2 { remember("best", string(recall("best", 0))) }"#;
    assert_refused(&first, &release(2, items, "", r#"recall("best", "")"#), &["under another key"]);
    assert_eq!(refusals(&first, &release(2, "", "", r#"recall("best 2", string(recall("best", 0)))"#)), "");
}

#[test]
fn a_replacement_does_not_silently_make_two_keys_one() {
    let start = "on start { stock[Poor] = 900; stock[Fine] = 1 }";
    let first = release(1, "enum Q { Poor, Fine }\nvar stock: {Q: int} = {}", start, "stock");
    let second = |migration: &str| {
        let game = release(2, &format!("enum Q {{ Fine }}\nvar stock: {{Q: int}} = {{}}\n{migration}"), "", "stock");
        game.and_manifest("[gone.variants]\n'Q.Poor' = 'Fine'")
    };
    assert_refused(&first, &second(""), &["in `stock` loses an entry", "old(\"stock\""]);
    assert_eq!(second("").resume(&first.run(2).saved()).unwrap().reports.warnings().len(), 1);
    let summed =
        second(r#"migration 2 { let was: {string: int} = {}; stock[Fine] = old("stock", was).values().sum() }"#);
    assert_eq!((refusals(&first, &summed), carried_over(&first, &summed)), ("".into(), "{Fine: 901}".into()));
}

#[test]
fn the_image_of_a_level_without_a_file_cannot_be_renamed_unsaid() {
    let game = |name: &str| {
        let script = format!("var level = new_map(\"{name}\", (9, 9))\ncomponent Main {{}}");
        with_main("", &script).with(&format!("sprites/{name}"), Pixmap::from_ascii("#").to_png())
    };
    assert_refused(&game("cave.png"), &game("cavern.png"), &["cave.png"]);
}
