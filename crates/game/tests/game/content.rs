//! Mistakes in a game's files. Each is reported once, with its place and the likely fix.

use runewheel_session::InputFile;

use crate::{Files, files};

const SCRIPT: &str =
    "component Health { points: int = 1; tags: [string] }\ncomponent Pet { kind: Breed; needs health: Health }";

/// Each error as `line:column message / help`.
fn errors(game: &Files) -> Vec<String> {
    let errors = game.load().err().expect("it has errors").diagnostics.into_iter();
    errors
        .map(|it| {
            format!(
                "{}:{} {} / {}",
                it.span.unwrap().line,
                it.span.unwrap().column,
                it.message,
                it.help.unwrap_or_default()
            )
        })
        .collect()
}

#[test]
fn in_the_manifest() {
    for (manifest, expected) in [
        ("titel = 'x'", "1:1 game.toml has no key `titel` / did you mean `title`?"),
        ("tick_rate = '60'", "1:13 expected an int from 1 to 1000, found a string / leave out the quotes"),
        ("size = [320, 0]", "1:14 expected an int from 1 to 4096, found the int 0 / write an int from 1 to 4096 here"),
        ("edition = 2", "1:11 this Runewheel knows no edition after 1 / the game needs a newer Runewheel"),
        ("background = 'red'", "1:14 this is not a color / a color is written \"#rgb\", \"#rrggbb\" or \"#rrggbbaa\""),
        ("groups = ['a', 'a']", "1:16 the group `a` is listed twice / remove one"),
        ("start = ['trol']", "1:10 there is no breed `trol` / did you mean `troll`?"),
        ("start = ['idea']", "1:10 `idea` is abstract, so it cannot be spawned / name one of its children"),
        ("[input]\nfire = ['space']", "2:9 there is no key `space` / did you mean `Space`?"),
        ("limits.fule = 1", "1:8 there is no limit `fule` / did you mean `fuel`?"),
    ] {
        assert_eq!(errors(&files(manifest, "troll = {}\nidea.abstract = true", "")), [expected]);
    }
}

#[test]
fn in_breeds() {
    for (breeds, expected) in [
        ("a.parent = 'trol'\ntroll = {}", "1:12 there is no breed `trol` / did you mean `troll`?"),
        (
            "a.parent = 'b'\nb.parent = 'a'",
            "2:12 these breeds are in a cycle of parents: a -> b -> a / remove one of the `parent` keys",
        ),
        ("a.parnet = 'b'", "1:3 a breed has no key `parnet` / did you mean `parent`?"),
        ("a.health = {}", "1:3 a breed has no key `health` / did you mean `Health`?"),
        ("a.Helth = {}", "1:3 there is no component `Helth` / did you mean `Health`?"),
        ("a.Health.pionts = 1", "1:10 Health has no field `pionts` / did you mean `points`?"),
        ("a.Health.points = 1.5", "1:19 expected an int, found the float 1.5 / write an int here"),
        ("a.Health.points.append = [1]", "1:17 int has no operator `append` / choose from `multiply`, `add`"),
        ("a.Health.points = { multiply = 1e30 }", "1:19 the result is too large / use a smaller factor"),
        ("a.Sprite.image = 'ship'", "1:18 there is no image `ship` / did you mean `ship.png`?"),
        ("a.group = 'foes'", "1:11 there is no group `foes` / did you mean `foe`?"),
        (
            "a.Collider = { rect = [1, 1], circle = 1 }",
            "1:31 a Collider cannot have both `rect` and `circle` / remove one of them",
        ),
        ("a.Pet.kind = 'a'", "1:1 `a` lacks Health, which its Pet needs / add `Health = {}`"),
        (
            "a = { Pet = {}, Health = {} }",
            "1:1 `a` gives no value for `Pet.kind` / set it here, or give the field a default",
        ),
        ("parent = 'a'", "1:1 `parent` stands outside any breed / start a breed with a line such as `[troll]`"),
    ] {
        let ship = runewheel_draw::Pixmap::from_ascii("#").to_png();
        assert_eq!(errors(&files("groups = ['foe']", breeds, SCRIPT).with("sprites/ship.png", ship)), [expected]);
    }
}

#[test]
fn in_names_that_scripts_use() {
    let script = "fn f() {\nspawn(\"trol\")\nheld(\"fier\")\ngroup(\"x\")\nspawn(\"troll\", vec2(0, 0), Sprite { image: \"a.png\" })\n}";
    let expected = [
        "2:7 there is no breed `trol` / did you mean `troll`?",
        "3:6 there is no action `fier` / did you mean `fire`?",
        "4:7 there is no group `x` / list it in `groups` in game.toml or mod.toml",
        "5:44 there is no image `a.png` / images are the files under sprites/",
    ];
    assert_eq!(errors(&files("input.fire = 'Z'", "troll = {}", script)), expected);
}

#[test]
fn all_files_are_checked_in_one_run() {
    let game = files(
        "sise = 1",
        "a.Health.points = true\nb.parent = 'c'",
        &format!("{SCRIPT}\nfn f() -> int {{ return \"1\" }}"),
    );
    let report =
        game.with("sprites/bad.png", "not a picture").with("breeds/more.toml", "[a]").load().err().unwrap().to_string();
    let places = [
        "game.toml:1:1",
        "sprites/bad.png:1:1",
        "breeds/all.toml:1:19",
        "breeds/all.toml:2:12",
        "breeds/more.toml:1:2",
        "scripts/all.spell:3:24",
    ];
    assert_eq!(report.lines().filter_map(|line| line.trim().strip_prefix("--> ")).collect::<Vec<_>>(), places);
    assert!(report.contains("1 | a.Health.points = true"), "{report}");
}

#[test]
fn a_file_that_cannot_be_read_causes_no_other_errors() {
    let manifest = "start = ['a']\ninput.fire = 'Z'";
    let breeds = "a = { group = 'foe', Main = {} }";
    let script = "component Main { on tick { if held(\"fire\") { spawn(\"a\"); pause(\"foe\") } } }";
    assert!(files(manifest, breeds, script).load().is_ok());
    for game in [
        files("start = [", breeds, script),
        files(manifest, "[a", script),
        files(manifest, breeds, "component Main { n: }"),
    ] {
        assert_eq!(errors(&game).len(), 1, "{:?}", errors(&game));
    }
    let latin1 = files(manifest, breeds, "").with("scripts/all.spell", b"// caf\xe9");
    assert_eq!(errors(&latin1), ["1:7 this file is not UTF-8 text / save it with the encoding UTF-8"]);
}

#[test]
fn a_constant_that_faults_is_found_without_running() {
    assert_eq!(errors(&files("", "", "const FIRST = [1][1]")), ["1:15 index 1 is out of range: the length is 1 / "]);
}

#[test]
fn a_family_that_is_too_deep_is_refused_once() {
    let chain: String = (0..10_000).map(|n| format!("b{}.parent = 'b{n}'\n", n + 1)).collect();
    assert_eq!(
        errors(&files("", &(chain + "b0 = {}"), "")),
        ["501:1 this breed has more than 500 ancestors / flatten its family tree"]
    );
}

#[test]
fn files_as_windows_saves_them_play_the_same() {
    let texts = [
        "start = ['트롤']\n",
        "['트롤']\nMain.name = 'é'\n",
        "component Main {\n\tname: string\n\ton tick { name += \"ß\" }\n}\n",
    ];
    let hash = |encode: &dyn Fn(&str) -> Vec<u8>| {
        let [manifest, breeds, script] = texts.map(encode);
        files("", "", "")
            .with("game.toml", manifest)
            .with("breeds/all.toml", breeds)
            .with("scripts/all.spell", script)
            .run(3)
            .game
            .hash()
    };
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(hash(&|text| windows(text).into()), hash(&|text| text.into()));
    assert_eq!(
        hash(&|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()),
        hash(&|text| text.into())
    );
}

#[test]
fn in_an_input_file() {
    let game = files("input.fire = 'Z'", "", "").load().unwrap();
    let lines = b"# A comment\n\n 3\tpress  fire # another\n0 press fire\n1 pres fire\n1 press fier\n7 press";
    let errors = InputFile::read("keys.txt", lines, &game).err().unwrap().diagnostics;
    let found: Vec<_> =
        errors.iter().map(|it| (it.span.unwrap().line, it.span.unwrap().column, it.help.as_deref().unwrap())).collect();
    let expected = [
        (4, 1, "ticks are whole numbers, and count from 1"),
        (5, 3, "did you mean `press`?"),
        (6, 9, "did you mean `fire`?"),
        (
            7,
            1,
            "a line is `TICK press ACTION`, `TICK release ACTION`, `TICK strength ACTION 0.5`, `TICK mouse X Y`, `TICK type TEXT`, `TICK ui KEY`, `TICK tap X Y`, `TICK touch`, `TICK language TAG`, `TICK date 2030-01-31`, `TICK join` or `TICK leave`, and `player N` may follow its tick",
        ),
    ];
    assert_eq!(found, expected);
}

#[test]
fn what_a_word_processor_puts_into_toml_is_named() {
    files("title\u{a0}= 'Pond'", "", "").is_refused(&["game.toml:1:6", "no-break space"]);
    files("title = “Pond”", "", "").is_refused(&["game.toml:1:9", "straight quotes"]);
}

#[test]
fn each_kind_of_text_has_a_limit_for_all_its_files() {
    for (path, most, refusal) in [
        ("scripts/N.spell", 12, "12 MB of scripts"),
        ("breeds/N.toml", 12, "12 MB of TOML"),
        ("maps/N.json", 32, "32 MB of maps"),
    ] {
        let half = " ".repeat((most << 19) + 1);
        let game = crate::files("", "", "").with(&path.replace('N', "a"), &half).with(&path.replace('N', "b"), &half);
        game.is_refused(&[&path.replace('N', "b"), refusal]);
    }
}

#[test]
fn json_of_countless_small_arrays_is_refused_before_it_fills_the_memory() {
    let json = format!(r#"{{"frames": [{}[]]}}"#, "[1],".repeat(3_000_000));
    for path in ["maps/a.ldtk", "sprites/a.json"] {
        files("", "", "").with(path, &json).is_refused(&[path, "3000000 arrays and objects"]);
    }
}
