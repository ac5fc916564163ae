//! What a game can say of its past: `was`, `[gone]` and `migration`. Each update is also put to the lock.

use runewheel_draw::Pixmap;

use crate::edits::carried;
use crate::lock::refusals;
use crate::{Files, with_main};

/// What an updated game prints in two ticks after loading a save of two. Neither the load nor the lock may object.
#[track_caller]
fn updated(old: &Files, new: &Files) -> String {
    assert_eq!(refusals(old, new), "");
    let run = carried(old, 2, new).ticks(2);
    assert_eq!((run.reports.warnings(), run.faults()), (vec![], vec![]));
    run.printed()
}

/// Runs [`updated`] on an edit that the lock refuses until the manifest has gained some lines.
#[track_caller]
fn declared(old: &Files, new: &Files, lines: &str) -> String {
    assert_ne!(refusals(old, new), "");
    updated(old, &new.edited("start = ", &format!("{lines}\nstart = ")))
}

fn showing(declarations: &str, start: &str, shown: &str) -> Files {
    with_main(
        "",
        &format!(
            "{declarations}\ncomponent Main {{ on start {{ {start} }} on tick {{ if tick() == 3 {{ print({shown}) }} }} }}"
        ),
    )
}

#[test]
fn a_component_and_its_waiting_handler_follow_was() {
    let old = with_main(
        "main.Bag = {}",
        "component Main {}\ncomponent Bag { gold: int; on start { gold = 7; wait(2); print(gold) } }",
    );
    assert_eq!(updated(&old, &old.edited("Bag", "Sack").edited("component Sack", "component Sack was Bag")), "7");
}

#[test]
fn a_variant_and_its_values_go_by_name() {
    let old = showing(
        "enum Soil { Rock, Mos(depth: int, wet: int) }\nvar grid = [Soil.Rock]",
        "grid = [Mos(1, 2), Rock]",
        "grid",
    );
    let new = old
        .edited("Mos(depth: int, wet: int)", "Moss was Mos(damp was wet: int, age: int = 9, depth: int)")
        .edited("Mos(1, 2)", "Rock");
    assert_eq!(updated(&old, &new), "[Moss(2, 9, 1), Rock]");
}

#[test]
fn a_function_a_waiting_call_and_a_local_follow_was() {
    let old = showing(
        "fn grow(by: int) { let n = by * 2; wait(3); print(n, by) }\nvar job: (fn(int))? = none",
        "job = grow; grow(4)",
        "job",
    );
    let new = old
        .edited("grow", "tend")
        .edited("fn tend(by: int) { let n", "fn tend was grow(step was by: int) { let total was n")
        .edited("by * 2", "step * 2");
    let new =
        new.edited("print(n, by)", "print(total, step, began)").edited("wait(3)", "let began was 0 = tick(); wait(3)");
    assert_eq!(updated(&old, &new), "tend, 8 4 0");
}

#[test]
fn a_field_moves_to_another_component() {
    let old = with_main(
        "main.Purse = {}",
        "component Main { gold: int; on start { gold = 7 } }\ncomponent Purse { on tick {} }",
    );
    let new = with_main(
        "main.Purse = {}",
        "component Main {}\ncomponent Purse { coins was Main.gold: int; on tick { print(coins) } }",
    );
    assert_eq!(updated(&old, &new), "7, 7");
    assert!(
        refusals(&old, &new.edited("main.Purse", "other.Purse"))
            .contains("an actor has no Purse.coins for it to move to")
    );
}

#[test]
fn groups_actions_and_assets_follow_the_manifest() {
    let picture = Pixmap::from_ascii("r").to_png();
    let old = showing(
        "var look: Image? = none\nvar key: Action? = none",
        r#"look = "a.png"; key = "fire"; pause("first")"#,
        r#"look, key, paused("first")"#,
    );
    let new =
        old.edited("a.png", "b.png").edited("fire", "shoot").edited("first", "heroes").with("sprites/b.png", &picture);
    let lines = "was = { images.'b.png' = 'a.png', actions.shoot = 'fire', groups.heroes = 'first' }";
    assert_eq!(declared(&old.with("sprites/a.png", &picture), &new, lines), "b.png shoot true");
}

#[test]
fn a_field_that_was_set_is_the_actors_own_even_at_its_default() {
    let script = r#"component Main { on start { spawn("rich", vec2(0, 0), Purse { gold: 100 }); spawn("rich").get(Purse).unwrap().gold = 100; spawn("rich") } }
        component Purse { gold: int; on tick { if tick() == 3 { print(gold) } } }"#;
    let old = with_main("rich.Purse.gold = 100", script);
    assert_eq!(updated(&old, &old.edited("Purse.gold = 100", "Purse.gold = 20")), "100, 100, 20");
}

#[test]
fn what_is_gone_is_dropped_or_replaced() {
    let script = r#"enum Loot { Coin, Gem, Junk }
        var bag: [Loot] = []
        var unused = 0
        component Main { on start { bag = [Junk, Gem, Coin]; spawn("rat"); spawn("puff") } on tick { if tick() == 3 { print(bag, every(Hp).map(|it| (it.actor.breed, it.left))) } } }
        component Hp { left: int; on start { left = 4 } }"#;
    let old = with_main("rat.Hp = {}\npuff.Hp = {}", script);
    let new = old.edited(", Gem, Junk }", " }").edited("[Junk, Gem, Coin]", "[]").edited("var unused = 0", "");
    let new = new.edited(r#"; spawn("rat"); spawn("puff")"#, "").edited("rat.Hp = {}\npuff.Hp", "mouse.Hp");
    let lines = "gone = { variants = { Loot.Gem = 'Coin', Loot.Junk = false }, breeds = { rat = 'mouse', puff = false }, variables.unused = false }";
    assert_eq!(declared(&old, &new, lines), r#"[Coin, Coin] [("mouse", 4)]"#);
}

#[test]
fn a_mod_that_is_gone_takes_its_content_along() {
    let base = showing("", "", "every(Actor).len()");
    let script = "var worn = 0\ncomponent Hat { on start { loop { worn += 1; wait(1) } } }";
    let old = base.clone().with_mod("hats", "start = ['hat']", "hat.Hat = {}\n[main]\npatch = true\nHat = {}", script);
    assert_eq!(declared(&old, &base, "gone.mods.hats = false"), "1");
}

#[test]
fn a_migration_runs_once_reads_old_values_and_restarts_what_it_chooses() {
    let old =
        with_main("", "var coins = 0\ncomponent Main { hp: int; on start { coins = 250; hp = 3; loop { wait(9) } } }");
    let script = r#"struct Purse { gold: int = 0, silver: int = 0 }
        var purse = Purse {}
        component Main { hp: string; on start { print("again"); wait_until(false) } on tick { print(purse, hp) } }
        migration 2 {
            let coins = old("coins", 0)
            purse = Purse { gold: purse.gold + coins / 100, silver: coins % 100 }
            for it in every(Main) { it.hp = "♥".repeat(it.actor.old("Main.hp", 0)) }
            restart("Main.on start")
        }"#;
    let new = with_main("", script).edited("start = ", "version = 2\nstart = ");
    let line = "Purse { gold: 2, silver: 50 } ♥♥♥";
    assert_eq!(updated(&old, &new), format!("again, {line}, {line}"));
    let migrated = new.resume(&old.run(2).saved()).unwrap().ticks(1);
    assert_eq!(new.resume(&migrated.saved()).unwrap().ticks(1).printed(), line);
    let faulty = new.edited("coins / 100", "1 / (coins - 250)").resume(&old.run(2).saved());
    assert!(faulty.err().unwrap().contains("it cannot be brought up to this version"));
}

#[test]
fn a_mistake_in_a_declaration_is_an_error() {
    let game = with_main("", "component Main {}\nenum Soil { Moss }");
    let with = |line: &str| game.edited("start = ", &format!("{line}\nstart = "));
    with("gone.breeds.main = false").is_refused(&["there is still a breed `main`"]);
    with("gone.variants.'Soil.Mos' = 'Moos'").is_refused(&["there is no variant `Soil.Moos`", "Soil.Moss"]);
    with("was.breeds.main = 'old'").is_refused(&["write `was` where the new name is declared"]);
    with("version = 1.5").is_refused(&["this is not a version"]);
    game.edited("enum", "migration 2 {}\nenum").is_refused(&["for a later version", "version = \"2\""]);
    game.edited("Main {}", "Main { on tick { old(\"a\", 0) } }").is_refused(&["can only stand in a migration"]);
}

/// A level of one cell with some objects. Its tileset has that many columns of blank tiles, and a door second in row 2.
fn level(columns: usize, objects: &[(u32, u32, u32)]) -> Files {
    let object = |(id, x, hp): &(u32, u32, u32)| {
        format!(
            "<object id='{id}' type='rat' x='{x}' y='0'><point/><properties><property name='Rat.hp' type='int' value='{hp}'/></properties></object>"
        )
    };
    let map = format!(
        "<map orientation='orthogonal' width='1' height='1' tilewidth='1' tileheight='1'>
        <tileset firstgid='1' name='t' tilewidth='1' tileheight='1' columns='{columns}'><image source='t.png'/>
        <tile id='{columns}' type='lava'/><tile id='{}' type='door'/></tileset>
        <layer name='ground' width='1' height='1'><data encoding='csv'>1</data></layer><objectgroup name='o'>{}</objectgroup></map>",
        columns + 1,
        String::from_iter(objects.iter().map(object))
    );
    let script = r#"var level = load_map("a.tmx")
        component Rat { hp: int; on start { if hp == 2 { actor.pos.x += 1; hp = 2 } else if hp == 3 { actor.destroy() } } }
        component Main {
            on start { level.set_tile("ground", (0, 0), level.tile_of_class("door")) }
            on tick { if tick() == 4 { print(level.tile_class(level.tile("ground", (0, 0))), every(Rat).map(|it| (it.actor.pos.x, it.hp))) } }
        }"#;
    let sheet = Pixmap::filled([columns as u32, 2], [0; 4]).to_png();
    with_main("rat.Rat = {}", script).with("maps/a.tmx", map).with("maps/t.png", sheet)
}

#[test]
fn a_changed_tile_survives_a_wider_tileset_and_untouched_objects_follow_the_map() {
    let old = level(2, &[(1, 10, 1), (2, 20, 2), (3, 30, 3), (4, 40, 4)]);
    let new = level(3, &[(1, 15, 5), (2, 25, 6), (3, 35, 7), (5, 50, 8)]);
    let run = new.resume(&old.run(2).saved()).unwrap().ticks(2);
    assert_eq!((refusals(&old, &new), run.reports.warnings(), run.faults()), (String::new(), vec![], vec![]));
    assert_eq!(run.printed(), "door [(15.0, 5), (21.0, 2), (50.0, 8)]");
    let repainted =
        new.edited("type='door'", "type='gate'").with("maps/t.png", Pixmap::filled([3, 2], [9; 4]).to_png());
    assert!(refusals(&old, &repainted).contains("the tile `door` is gone"));
    assert!(refusals(&old, &new.edited("name='ground'", "name='soil'")).contains("the layer `ground` is gone"));
}

#[test]
fn only_the_calls_whose_wait_is_lost_start_again() {
    let game = crate::with_main(
        "",
        r#"component Main { on start { print("setup"); wait(5); print("won"); wait(9); print("end") } }"#,
    );
    let edited = game
        .edited(
            r#"print("won"); wait(9); print("end") } }"#,
            r#"party() } }
            fn party() { print("won"); wait(9); print("end") }
            migration 1 { restart_if_lost("Main.on start") }"#,
        )
        .edited("start = ", "version = 1\nstart = ");
    assert_eq!(crate::lock::refusals(&game, &edited), "");
    for (ticks, expected) in [(2, "won, end"), (8, "setup, won, end")] {
        let run = edited.resume(&game.run(ticks).saved()).unwrap().ticks(30);
        assert_eq!((run.printed(), run.reports.warnings()), (expected.into(), vec![]));
    }
}

#[test]
fn a_save_from_a_later_version_is_refused_unless_it_loads_whole() {
    let old = crate::with_main("", "var gold = 1\ncomponent Main {}");
    let later = old.edited("start = ", "version = 2\nstart = ");
    assert!(old.resume(&later.run(1).saved()).is_ok());
    let refusal = old.resume(&later.edited("gold", "coins").run(1).saved()).err().unwrap();
    crate::assert_has(&refusal, &["a later version of the game"]);
}
