//! Mods: what they see, what they can change, and what keeps them apart.

use runewheel_draw::{Pixmap, rasterize};
use runewheel_session::{Recording, Session, SessionOptions, Start};

use crate::{Files, Reports, files, with_main};

fn base() -> Files {
    let breeds = "monster = { abstract = true, Health = {} }\ntroll = { parent = 'monster', Health.points.add = 5 }";
    let script = r#"
        var score = 0
        struct Purse { gold: int = 0, gems: int = 0 }
        fn greet() -> string { return "game" }
        component Health { points: int = 10; purse: Purse = Purse {}; plan: (fn() -> string)? }
        component Main {}"#;
    with_main(breeds, script)
}

impl Files {
    /// Adds a mod with an actor that runs `body` at its start.
    fn running(self, name: &str, manifest: &str, items: &str, body: &str) -> Self {
        let script = format!("component Of_{name} {{ on start {{ {body} }} }}\n{items}");
        self.with_mod(name, &format!("start = '{name}'\n{manifest}"), &format!("{name}.Of_{name} = {{}}"), &script)
    }

    /// Asserts that there are this many errors, with all of `parts` among them.
    #[track_caller]
    fn has_errors(&self, count: usize, parts: &[&str]) {
        let errors = self.load().err().expect("it loads");
        let text = errors.to_string();
        let found = errors.diagnostics.len();
        assert!(found == count && parts.iter().all(|part| text.contains(part)), "{count} with {parts:?} in\n{text}");
    }

    fn warnings(&self) -> Vec<String> {
        self.load().unwrap().warning_reports()
    }
}

#[test]
fn mods_load_after_their_dependencies_and_otherwise_as_given() {
    let order = |depends: [&str; 4]| {
        let mods = ["a", "b", "c", "d"].into_iter().zip(depends);
        mods.fold(base(), |game, (name, it)| {
            game.running(name, &format!("depends = [{it}]"), "", &format!("print(\"{name}\")"))
        })
        .prints(1)
    };
    assert_eq!(order(["", "", "", ""]), "a, b, c, d");
    assert_eq!(order(["'d', 'c'", "", "", ""]), "b, c, d, a");
    assert_eq!(order(["'b'", "'c'", "", ""]), "c, b, a, d");
}

#[test]
fn two_mods_may_use_every_name_alike_and_survive_a_save() {
    let items = |name: &str| {
        format!(
            r#"var count = 0
            const NAME = "{name}"
            enum Mood {{ {name} }}
            struct Bag {{ {name}: Mood, fn show() -> string {{ return "{{self}}" }} }}
            event ping
            component Ear_{name} {{ on ping {{ count += 1 }} }}
            fn greet() -> string {{ wait(2); return NAME }}
            test "it works" {{}}"#
        )
    };
    let body = |name: &str| {
        format!(
            r#"actor.add(Ear_{name}); let bag = Bag {{ {name}: Mood.{name} }}; broadcast(ping); score += 1
            let said = greet(); print(said, count, score, bag.show())"#
        )
    };
    let game = ["a", "b"].into_iter().fold(base(), |game, name| game.running(name, "", &items(name), &body(name)));
    let game = game.spied("on start { print(greet()) }");
    assert_eq!(game.prints(3), "game, a 1 2 Bag { a: a }, b 1 2 Bag { b: b }");
    let resumed = game.resume(&game.run(1).saved()).unwrap().ticks(2);
    assert_eq!((resumed.game.hash(), resumed.reports.warnings()), (game.run(3).game.hash(), vec![]));
}

#[test]
fn a_mod_sees_its_dependencies_the_nearest_first_and_no_others() {
    let greeting = |name: &str| format!("fn greet() -> string {{ return \"{name}\" }}\nfn only_{name}() {{}}");
    let game = base().with_mod("a", "", "", &greeting("a")).with_mod("b", "depends = 'a'", "", &greeting("b"));
    let game = game.with_mod("c", "", "", &greeting("c"));
    let sees = |depends: &str, body: &str| game.clone().running("user", &format!("depends = [{depends}]"), "", body);
    assert_eq!(sees("", "print(greet())").prints(1), "game");
    assert_eq!(sees("'b'", "only_a(); print(greet())").prints(1), "b");
    assert_eq!(sees("'b', 'a'", "print(greet())").prints(1), "b");
    assert_eq!(sees("'a', 'c'", "print(greet())").prints(1), "c");
    sees("'a'", "only_c()")
        .has_errors(1, &["user.spell:1:", "the mod `c` has one; add that to `depends`", "in the mod `user`"]);
    game.spied("on start { only_a() }").has_errors(1, &["a game does not see its mods' names"]);
}

#[test]
fn breeds_and_components_are_global() {
    let game =
        base().with_mod("b", "", "imp = { parent = 'monster', Wings.span = 3 }", "component Wings { span: int }");
    let body = r#"print(spawn("imp").get(Wings).unwrap().span, descendants("monster"), descendants("imp"))
        for it in descendants("monster") { print(it.is("troll"), it.is("monster")) }"#;
    assert_eq!(game.clone().running("a", "", "", body).prints(1), r#"3 ["troll", "imp"] [], true true, false true"#);
    let clashing = game.with_mod("c", "", "troll = {}", "component Wings {}\ncomponent Health {}");
    clashing.has_errors(
        3,
        &["`Wings` is declared twice", "`Health` is declared twice", "add `patch = true`", "b.spell:1:11"],
    );
}

#[test]
fn a_mods_component_hides_the_engines_from_that_mod_alone() {
    let game = base().with("breeds/rock.toml", "rock.Sprite.order = 3");
    let game = game.with_mod("a", "", "pixie.Sprite.mood = 4", "component Sprite { mood: int }");
    assert_eq!(
        game.spied(r#"on start { print(spawn("rock").get(Sprite).unwrap().order, spawn("pixie").has(Sprite)) }"#)
            .prints(1),
        "3 false"
    );
}

#[test]
fn a_patch_reaches_children_and_names_its_own_functions() {
    let game = base()
        .spied(r#"on start { let it = spawn("troll").get(Health).unwrap(); print(it.points, it.plan.unwrap()()) }"#);
    let patch = "monster = { patch = true, Health = { points.multiply = 2, plan = 'greet' } }";
    assert_eq!(game.with_mod("a", "", patch, r#"fn greet() -> string { return "a" }"#).prints(1), "25 a");
}

#[test]
fn a_patch_can_change_parents() {
    let breeds =
        "undead = { abstract = true, Health.points = 1 }\ntroll = { patch = true, parent.append = ['undead'] }";
    let game =
        base().with_mod("a", "", breeds, "").spied(r#"on start { print(spawn("troll").get(Health).unwrap().points) }"#);
    assert_eq!(game.prints(1), "6");
    game.edited("append = ['undead']", "remove = ['monstr']")
        .has_errors(1, &["not a parent", "did you mean `monster`"]);
}

#[test]
fn a_patch_that_undoes_another_mods_is_a_warning() {
    let warnings = |first: &str, second: &str| {
        let patch = |entry| format!("[troll]\npatch = true\n{entry}");
        base().with_mod("a", "", &patch(first), "").with_mod("b", "", &patch(second), "").warnings()
    };
    for (first, second, path) in [
        ("Health.points = 1", "Health.points = 2", "Health.points"),
        ("Health.points.add = 1", "Health.points = 2", "Health.points"),
        ("Health.purse.gold = 1", "Health.purse = { gems = 1, gold = 2 }", "Health.purse.gold"),
        ("Health.points = 1", "Health = false", "Health"),
        ("Health = false", "Health = {}", "Health"),
        ("Collider.circle = 1", "Collider.rect = [1, 1]", "Collider.shape"),
        ("group = 'first'", "group = 'second'", "group"),
    ] {
        let said = warnings(first, second);
        let parts = [&*format!("the mods `a` and `b` both set `{path}` of `troll`"), "a.toml:3:", "b.toml:3:"];
        assert!(said.len() == 1 && parts.iter().all(|part| said[0].contains(part)), "{said:?}");
    }
    for (first, second) in
        [("Health.points = 1", "Health.points.add = 2"), ("Health.purse.gold = 1", "Health.purse.gems = 1")]
    {
        assert_eq!(warnings(first, second), [""; 0]);
    }
}

fn dot(red: u8) -> Vec<u8> {
    Pixmap::filled([2, 2], [red, 0, 0, 255]).to_png()
}

#[test]
fn an_image_replaces_one_that_its_mod_sees_and_is_otherwise_the_mods_own() {
    let red_of = |game: &Files, breed: &str| {
        let mut run = game.clone().with("game.toml", format!("size = [1, 1]\nstart = '{breed}'")).start(0);
        let cartridge = run.game.cartridge().clone();
        rasterize(run.game.draw(1.0), cartridge.atlas()).pixels()[0][0]
    };
    let add = |game: Files, (name, red): (&str, u8)| {
        let game = game.with_mod(name, "", &format!("{name}.Sprite.image = 'own.png'"), "");
        game.with(&format!("mods/{name}/sprites/own.png"), dot(red))
    };
    let game = files("", "hero.Sprite.image = 'hero.png'", "").with("sprites/hero.png", dot(1));
    let game = [("a", 2), ("b", 3)].into_iter().fold(game, add).with("mods/a/sprites/hero.png", dot(4));
    assert_eq!((["hero", "a", "b"].map(|breed| red_of(&game, breed)), game.warnings()), ([4, 2, 3], vec![]));

    let both = game.clone().with("mods/b/sprites/hero.png", dot(5));
    assert!(red_of(&both, "hero") == 5 && both.warnings()[0].contains("`a` and `b` both replace `hero.png`"));
    game.clone().with("mods/b/sprites/Hero.png", dot(5)).has_errors(1, &["differs from `hero.png` only in case"]);
    game.clone().with("sprites/Hero.PNG", dot(5)).has_errors(1, &["differs from `sprites/Hero.PNG` only in case"]);
    game.clone().with("mods/b/Sprites/x.png", dot(5)).has_errors(1, &["rename it to `sprites`"]);
    game.edited("'hero.png'", "'Hero.png'").has_errors(1, &["did you mean `hero.png`"]);
    game.edited("'own.png'", "'../../../sprites/hero.png'").has_errors(2, &["there is no image"]);
}

#[test]
fn actions_and_groups_are_added_in_the_mods_namespace() {
    let body = r#"loop { if pressed("dash") or pressed("fire") { print(tick(), group("pets").len(), group("pe" + "ts").len()) }; wait(1) }"#;
    let game = base().running("a", "groups = ['pets']\ninput = { dash = 'X', fire = 'Y' }", "", body);
    let game = game.edited("a.Of_a", "a.group = 'pets'\na.Of_a");
    assert_eq!(game.start(0).input("1 press dash\n2 press fire").ticks(3).printed(), "1 1 1, 2 1 1");

    let game = game.running("b", "input.dash = 'Z'", "", r#"wait_until(pressed("dash")); print("b")"#);
    assert_eq!(game.start(0).input("2 press b::dash").ticks(3).printed(), "b");
    let manifest = game.load().unwrap().manifest.clone();
    assert_eq!(
        Vec::from_iter(manifest.input.iter().map(|(name, keys)| (&**name, keys.len()))),
        [("fire", 2), ("a::dash", 1), ("b::dash", 1)]
    );
    game.edited("groups = ['pets']", "").has_errors(2, &["there is no group `pets`"]);
}

#[test]
fn a_fault_names_its_mod() {
    let game = base().with("scripts/more.spell", "fn half(n: int) -> int { return 1 / n }");
    game.clone().running("a", "", "", "assert(false)").run(1).assert_fault(&["this is in the mod `a`"]);
    game.running("a", "", "", "half(0)").run(1).assert_fault(&["more.spell:1:", "in Of_a of the mod `a` on a"]);
}

#[test]
fn each_mod_has_a_budget_of_its_own() {
    for (limit, deed, share) in [
        ("tick_spawns = 100", r#"for _ in 0..N { spawn("main").destroy() }"#, 30),
        ("tick_fuel = 100000", "var sum = 0; for i in 0..N { sum += i }", 5300),
        ("tick_output = 1000", r#"for _ in 0..N { print("..") }"#, 30),
    ] {
        let spender = |shares: u32| format!("loop {{ {}; wait(1) }}", deed.replace('N', &(shares * share).to_string()));
        let game = base()
            .edited("[input]", &format!("limits.{limit}\n[input]"))
            .spied(&format!("on start {{ {} }}", spender(3)));
        let game = game.running("a", "", "", &spender(3)).running("b", "", "", &spender(2));
        assert_eq!(game.run(3).faults(), [""; 0], "{limit}");
        // Each of the two is cheaper than the game's, and together they are too much.
        let greedy = game.running(
            "c",
            "",
            &format!("component Twin {{ on start {{ {} }} }}", spender(2)),
            &format!("actor.add(Twin); {}", spender(2)),
        );
        greedy.run(3).assert_fault(&["of the mod `c` rests on every actor for 1 s"]);
    }
}

#[test]
fn a_mods_function_burns_the_mods_fuel_and_the_game_can_go_on_without_it() {
    let game = base().edited("[input]", "limits = { fuel = 90000, tick_fuel = 200000 }\n[input]");
    let game = game.with("scripts/cards.spell", "var cards: [fn(int) -> (int, vec2)] = []");
    let game = game.spied("on start { wait(1); for _ in 0..2 { print((0..6).list().map(|_| (try cards[0](3)) != none), cards[1](4)); wait(1) } }");
    let cards = "cards.push(|n| { var sum = 0; for i in 0..COUNT { sum += i }; (sum, vec2(n, n)) })";
    let cheap = game.running("b", "depends = ['a']", "", "let k = 2; cards.push(|n| (n * k, vec2(k, n)))");
    let played = |count: &str| cheap.clone().running("a", "", "", &cards.replace("COUNT", count)).run(4);
    let twice = |calls: &str| vec![format!("{calls} (8, vec2(2.0, 4.0))"); 2].join(", ");
    // Together these calls are far past the fuel of the game's handler, and the last ones past the mod's for a tick.
    assert_eq!(played("9000").printed(), twice("[true, true, true, true, false, false]"));
    assert_eq!(played("999999999").printed(), twice("[false, false, false, false, false, false]"));
}

#[test]
fn no_number_of_endless_components_or_mods_gets_past_the_ceilings() {
    let limits = "limits = { fuel = 100000, tick_fuel = 400000 }\n[input]";
    let game = base().edited("[input]", limits).with("scripts/count.spell", "var laps = 0");
    let game = game.spied("on start { wait(2); print(laps) }");
    let (endless, adds): (String, String) = (0..40)
        .map(|it| {
            (format!("component C{it} {{ on tick {{ loop {{ laps += 1 }} }} }}\n"), format!("actor.add(C{it}); "))
        })
        .unzip();
    let laps = |mods: u32| {
        let game = (0..mods).fold(game.clone(), |game, it| {
            let [endless, adds] = [&endless, &adds].map(|text| text.replace('C', &format!("M{it}_")));
            game.running(&format!("m{it}"), "", &endless, &adds)
        });
        game.run(3).printed().parse::<u32>().expect("the game's own handler goes on")
    };
    // A lap burns 5 fuel or more, and nothing runs past 650,000.
    assert!([1, 12].map(laps).iter().all(|it| (50_000..132_000).contains(it)), "{:?}", [1, 12].map(laps));
}

#[test]
fn so_it_has_for_touching_pairs() {
    let crowd = |breed: &str, count: u32, x: u32| format!(r#"var crowd = [spawn("{breed}", vec2({x}, 0)); {count}]"#);
    let game = files("limits.tick_touches = 100", "rat = { Collider.circle = 1, Feeler = {} }", &crowd("rat", 13, 0))
        .with("scripts/feeler.spell", "component Feeler { on touch {} }");
    let with_bats = |count| {
        game.clone().with_mod("a", "", "bat = { Collider.circle = 1, Feeler = {} }", &crowd("bat", count, 50)).run(2)
    };
    assert_eq!(with_bats(13).faults(), [""; 0]);
    let spread = game.clone().with_mod(
        "a",
        "",
        "bat = { Collider.circle = 1, Feeler = {} }",
        r#"var bats = [spawn("bat", vec2(50 * float(random(1..40)), 0)); 120]"#,
    );
    spread.run(2).assert_fault(&["every `bat`"]);
    with_bats(16).assert_fault(&["every `bat`", "in the mod `a`"]);
}

#[test]
fn saves_and_replays_know_their_mods() {
    let game = base().with_mod("a", "version = '1.2'", "", "").with_mod("b", "", "", "");
    let save = game.run(2).saved();
    let refusal = |game: Files| game.resume(&save).err().unwrap();
    assert!(refusal(base().with_mod("b", "", "", "")).contains("it needs the mod `a` 1.2;"));
    assert!(["it needs the mod `a` 1.2;", "it needs the mod `b`;"].iter().all(|it| refusal(base()).contains(it)));
    let updated = game.edited("1.2", "2").running("c", "", "var added = 7", "").resume(&save).unwrap();
    assert_eq!(updated.reports.warnings(), [r#"the mod `a` was "1.2", and is now "2""#]);

    let replay = game
        .session(Start::Seed(0), SessionOptions { records: true, ..SessionOptions::default() })
        .0
        .recording()
        .unwrap()
        .to_bytes();
    let start = || Start::Replay(Recording::from_bytes(&replay).unwrap());
    let refusal =
        Session::new(base().load().unwrap(), start(), SessionOptions::default(), Reports::default().listener()).err();
    assert!(refusal.unwrap().into_text().contains("it needs the mod `a`"));
    let (_, said) = game.with_mod("c", "", "", "").session(start(), SessionOptions::default());
    assert_eq!(said.warnings(), [r#"this was recorded with the mods ["a", "b"], and is played with ["a", "b", "c"]"#]);
}

#[test]
fn every_error_is_found_in_one_run() {
    let breeds = "
        egg.parent = 'hen'
        hen.parent = 'egg'
        trol.patch = true
        troll.Health = {}
        a = { parent = 'monstr' }
        b.Health.points = 'many'
        c.Health.points.append = [1]
        d.Health.points.multiply = 1e300
        e.Needy = {}
        'f::g' = {}";
    let game = base().with_mod("a", "depends = ['b']\nlimits.fuel = 1", breeds, "component Needy { needs it: Health }");
    let game = game.with_mod("b", "depends = ['a', 'lost']\nverson = '1'", "", "");
    let game =
        game.with("mods/c/mod.toml", "name = 'a'").with("mods/d/mod.toml", "").with("mods/e/mod.toml", "name = ''");
    game.has_errors(
        16,
        &[
            "cycle of parents: egg -> hen -> egg",
            "there is no breed `trol` to patch",
            "the breed `troll` is defined twice",
            "did you mean `monster`",
            "expected an int",
            "int has no operator `append`",
            "the result is too large",
            "`e` lacks Health",
            "a name cannot contain `::`",
            "in a cycle: a -> b -> a",
            "depends on `lost`, which is not there",
            "a mod cannot change the limits",
            "did you mean `version`",
            "two mods named `a`",
            "this mod has no name",
            "this cannot be a mod's name",
        ],
    );
}

#[test]
fn deep_wide_and_heavy_families_load_or_are_refused() {
    let chain = |depth: usize| String::from_iter((1..depth).map(|at| format!("b{at}.parent = 'b{}'\n", at - 1)));
    let rung = |at: usize| {
        format!("l{at}.parent = 'b{0}'\nr{at}.parent = 'b{0}'\nb{at}.parent = ['l{at}', 'r{at}']\n", at - 1)
    };
    let game =
        |breeds: String| files("", &format!("b0.Count.n.add = 1\n{breeds}"), "component Count { n: int; all: [int] }");
    let ladder =
        game((1..=100).map(rung).collect()).spied(r#"on start { print(spawn("b100").get(Count).unwrap().n) }"#);
    assert_eq!(ladder.prints(1), "1");
    let errors = game(chain(10_000)).load().err().unwrap().to_string();
    assert!(errors.contains("more than 500 ancestors") && errors.matches("error:").count() == 1, "{errors}");
    let heirs = String::from_iter((0..200).map(|at| format!("h{at}.parent = 'rich'\n")));
    game(format!("rich.Count.all = [{}]\n{heirs}", "1,".repeat(100_000))).has_errors(1, &["cannot inherit more than"]);
}

#[test]
fn a_patch_that_misses_is_a_warning() {
    let game = base()
        .with("scripts/loot.spell", "component Loot { drops: [string] = [\"rag\"] }")
        .with("breeds/chest.toml", "chest.Loot = {}");
    for (entry, words) in [
        ("Loot.drops.remove = ['rags']", "removes something that `chest` does not have"),
        ("Sprite = false", "`chest` has no Sprite to drop"),
        ("Health.points.multiply = 2", "`chest` has no Health to change"),
    ] {
        let said = game.clone().with_mod("a", "", &format!("[chest]\npatch = true\n{entry}"), "").warnings();
        assert!(said.len() == 1 && said[0].contains(words), "{said:?}");
    }
    let orphaned = "troll = { patch = true, parent.remove = ['monster'] }";
    assert_eq!(game.with_mod("a", "", orphaned, "").with_mod("b", "", orphaned, "").warnings(), [""; 0]);
}

#[test]
fn so_is_a_file_that_is_not_where_it_would_be_read() {
    for (path, words) in [
        ("script/a.spell", "rename it to `scripts`"),
        ("a.toml", "move it into breeds/"),
        ("breeds/a.toml.txt", "ends in `.txt`"),
    ] {
        let said = base().with("mods/a/mod.toml", "name = 'a'").with(&format!("mods/a/{path}"), "").warnings();
        assert!(said.len() == 1 && said[0].contains(words), "{said:?}");
    }
}

#[test]
fn what_a_patch_breaks_in_the_game_names_the_patch() {
    let patched = |entry: &str| base().with_mod("a", "", &format!("[monster]\npatch = true\n{entry}"), "");
    patched("Health.points = 9223372036854775807")
        .has_errors(1, &["all.toml:3", "`monster` is patched by the mod `a` at breeds/a.toml:1:2"]);
    patched("parent = 'troll'").has_errors(1, &["cycle", "this is in the mod `a`"]);
    let game = patched("Health.points = -5")
        .edited("component Health {", "component Health { on tick { points = 1 / points };");
    game.spied(r#"on start { spawn("troll") }"#).run(2).assert_fault(&["the mod `a` has a hand in its breed"]);
}

#[test]
fn names_do_not_leak_between_mods() {
    let body = r#"let name = "swarm"; print(group(name).len())"#;
    let game = ["a", "b"].into_iter().fold(base(), |game, name| game.running(name, "groups = ['swarm']", "", body));
    assert_eq!(game.edited("a.Of_a", "a.group = 'swarm'\na.Of_a").prints(1), "1, 0");
    game.clone().spied(r#"on start { group("a::swarm") }"#).has_errors(1, &["there is no group `a::swarm`"]);
    game.clone().with_mod("c", "", "", "component Purse {}").has_errors(1, &["`Purse` is declared twice"]);
    assert!(
        game.with_mod("c", "", "", "component PI {}").spied("on start { print(int(PI)) }").prints(1).starts_with('3')
    );
}

#[test]
fn a_mod_starts_when_it_joins_a_game_and_can_leave_a_running_one() {
    let plain = base();
    let modded = base().running("a", "", "", "print(tick()); actor.destroy()");
    let mut run = modded.resume(&plain.run(5).saved()).unwrap().ticks(2);
    run.game.reload(modded.load().unwrap()).unwrap();
    run.game.reload(plain.load().unwrap()).unwrap();
    assert_eq!(run.ticks(2).printed(), "6");
}

#[test]
fn defaults_count_towards_what_breeds_may_hold() {
    let script = "struct Page { cells: [int] = [0; 100000] }\ncomponent Book { pages: [Page] }";
    files("", &format!("book.Book.pages = [{}]", "{},".repeat(2000)), script)
        .has_errors(1, &["cannot inherit more than"]);
}

#[test]
fn a_mod_finds_its_own_assets_outside_its_components() {
    let script = r#"var face = [1].map(|it| find_image("wasp_{it}.png"))[0]
        component Shower { on start { print(face != none) } }"#;
    let game =
        crate::with_main("", "component Main {}").with_mod("wasps", "start = ['shower']", "shower.Shower = {}", script);
    assert_eq!(
        game.with("mods/wasps/sprites/wasp_1.png", runewheel_draw::Pixmap::from_ascii("#").to_png()).prints(1),
        "true"
    );
}
