//! Errors, completion, hover, signatures and navigation.

use serde_json::{Value, json};

use crate::{Editor, POND, pond, with_script};

impl Editor {
    #[track_caller]
    fn offers(mut self, some: &str, but_not: &str) {
        let items = self.ask("completion");
        let labels = Vec::from_iter(items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()));
        let is_right = some.split_whitespace().all(|it| labels.contains(&it))
            && !but_not.split_whitespace().any(|it| labels.contains(&it));
        assert!(is_right, "wanted {some:?} and not {but_not:?}, and got {labels:?}");
    }

    fn hover(&mut self) -> String {
        self.ask("hover")["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .replace("```spell\n", "")
            .replace("\n```", "")
    }

    /// The places in an answer, as `file:line`.
    fn places(&mut self, method: &str) -> Vec<String> {
        let place = |this: &Self, it: &Value| {
            format!("{}:{}", this.name(it["uri"].as_str().unwrap()), it["range"]["start"]["line"])
        };
        self.ask(method).as_array().unwrap().iter().map(|it| place(self, it)).collect()
    }
}

#[test]
fn errors_come_and_go_in_every_file_that_an_edit_touches_and_no_asset_is_decoded() {
    let mut editor = with_script(
        "fn main() { spawn(\"frog\"); play_sound(\"croak.wav\"); draw(\"frog.png#eyes\") }$\nfn draw(image: Image) { print(image) }",
    );
    assert_eq!(editor.diagnostics(), ["scripts/main.spell: none"]);
    editor.open("scripts/health.spell", &POND[2].1.replace("points", "lives"));
    assert_eq!(editor.diagnostics()[0], "breeds/all.toml:2: Health has no field `points`");
    editor.notify("didClose", json!({ "textDocument": { "uri": editor.uri("scripts/health.spell") } }));
    assert_eq!(editor.diagnostics(), ["breeds/all.toml: none", "scripts/health.spell: none"]);
    editor.open("scripts/unsaved.spell", "fn idle() { print(tr(\"greting\")) }");
    assert!(editor.diagnostics()[0].starts_with("scripts/unsaved.spell:0: there is no text `greting`"));
}

#[test]
fn a_change_of_a_range_counts_in_utf_16_whatever_the_line_ends() {
    let mut editor = with_script("$");
    editor.open("scripts/main.spell", "fn main() {\r\n    print(\"😀\", 1)\r\n}");
    let at = |character| json!({ "line": 1, "character": character });
    let change = json!({ "range": { "start": at(16), "end": at(17) }, "text": "nobody" });
    editor.notify(
        "didChange",
        json!({ "textDocument": { "uri": editor.uri("scripts/main.spell") }, "contentChanges": [change] }),
    );
    let [lsp_server::Message::Notification(published)] = &editor.server.publish_diagnostics()[..] else {
        panic!("one file has errors")
    };
    assert_eq!(published.params["diagnostics"][0]["range"], json!({ "start": at(16), "end": at(22) }));
}

#[test]
fn completion_knows_what_stands_before_the_cursor() {
    let body = |text: &str| {
        with_script(&format!(
            "component Eater {{\n    appetite: float\n    on touch(other: Actor) {{\n        let near = 1\n        {text}\n    }}\n}}\n"
        ))
    };
    body("$").offers("near other appetite actor deaths twice spawn wait if Health", "points #get");
    body("other.$").offers("pos destroy get", "near spawn");
    body("other[Health].$").offers("points is_low actor", "pos");
    body("if let health = other.get(Health) and health.is$").offers("is_low", "pos");
    body("print(1, twice([1].map(|it| it + ne$").offers("near it", "");
    body("for one in group(\"x\") { one.$ }").offers("pos", "");
    body("let far = if near > 1 { other.$ }").offers("pos", "");
    body("other.get(Health)?.$").offers("points", "pos");
    body("print(\"at {other.$").offers("pos", "");
    body("let point = Point { x: 1, $ }").offers("y", "pos");
    body("other[Health].mood = $").offers("Calm Angry near", "");
    body("match other[Health].mood { $ }").offers("Calm Angry", "near");
    body("let mood = Mood.$").offers("Calm Angry", "near");
    body("let mood: M$").offers("Mood int vec2", "near twice");
    body("// other.$").offers("", "pos near");
    with_script("component Eater {\n    on $\n}").offers("tick touch hurt", "twice");
    with_script("component Eater {\n    $\n}").offers("on fn needs", "twice");
    with_script("co$").offers("component const", "twice");
    with_script("fn first<T>(all: [T], origin: Point) -> T { origin.$ }").offers("x y", "");
}

#[test]
fn completion_in_a_string_knows_what_kind_of_name_is_wanted() {
    let body = |text: &str| with_script(&format!("fn main() {{\n    {text}\n}}\n"));
    body("spawn(\"$\", vec2(0, 0))").offers("frog beast", "jump (map)");
    body("spawn(\"f$").offers("frog", "jump");
    body("if pressed(\"$").offers("jump", "frog");
    body("draw_sprite(\"$\")").offers("frog.png", "frog");
    body("play_sound(\"$\"").offers("croak.wav", "");
    body("let mood = Mood.Angry(at: \"$\")").offers("frog", "");
    body("print(tr(\"$\"))").offers("greeting", "frog");
    body("print(\"$\")").offers("", "frog main");
    let item = &body("spawn(\"fr$og\")").ask("completion")[0]["textEdit"];
    assert_eq!([&item["range"]["start"]["character"], &item["range"]["end"]["character"]], [11, 15]);
}

#[test]
fn a_function_with_other_errors_is_still_understood() {
    let broken = "fn main() {\n    let point = Point { x: 1, y: 2 }\n    let odd = 1 + * 2\n    nobody(odd,, )\n    if true {\n        CURSOR\n}\n\nfn later() {}\n";
    with_script(&broken.replace("CURSOR", "point.$")).offers("x y", "");
    with_script(&broken.replace("CURSOR", "$")).offers("odd point later", "");
    assert_eq!(with_script(&broken.replace("CURSOR", "unknown(poi$nt)")).hover(), "point: Point");
}

#[test]
fn a_breed_completes_its_keys_components_fields_and_values() {
    let breed = |text: &str| pond(&[("breeds/more.toml", &format!("[toad]\n{text}\n"))]);
    breed("$").offers("parent Health Sprite", "points Actor");
    breed("Health = { po$ }").offers("points mood", "Sprite");
    breed("Health = { points = 1, $").offers("mood", "Sprite");
    breed("Health.points = { $ }").offers("add multiply", "append");
    breed("Health.$").offers("points", "Sprite");
    breed("[toad.Sprite]\nim$").offers("image offset", "points");
    breed("Health.mood = \"$\"").offers("Calm", "frog");
    breed("Health.mood = { Angry = \"$\" }").offers("frog", "Calm");
    breed("Sprite = { image = \"$").offers("frog.png", "frog");
    breed("parent = [\"beast\", \"$\"]").offers("frog", "");
    pond(&[("game.toml", "start = [\"$\"]")]).offers("frog", "");
}

#[test]
fn hover_gives_a_declaration_with_its_comment() {
    let hover = |text: &str| with_script(&format!("fn main() {{ let it = spawn(\"frog\"); {text} }}")).hover();
    assert_eq!(hover("print(twi$ce(1))"), "fn twice(number: int, extra: int = 0) -> int\n\nDoubles a number.");
    assert_eq!(hover("it[Health].poi$nts = 1"), "points: int = 3\n\nWhat is left.");
    assert_eq!(hover("print(it[Hea$lth])"), "component Health\n\nKeeps its actor alive.");
    assert_eq!(hover("print(dea$ths)"), "var deaths: int = 0");
    assert_eq!(hover("it.send(hu$rt(1))"), "event hurt(amount: int)");
    assert_eq!(hover("print(it.po$s)"), "Actor.pos: vec2");
    assert_eq!(hover("print(tr(\"gre$eting\"))"), "```text\nen: Hello");
    assert!(hover("it.des$troy()").starts_with("Actor.destroy()\n\n"));
    assert_eq!(hover("print(1 +$ 2)"), "");
}

#[test]
fn hover_in_a_breed_tells_where_a_value_came_from() {
    let hover =
        pond(&[("breeds/all.toml", &POND[1].1.replace("Health.points", "Health.poi$nts"))]).hover().replace('\\', "/");
    let words = Vec::from_iter(hover.split_whitespace()).join(" ");
    let steps = "Health.points = 7 scripts/health.spell:9 default 3 breeds/all.toml:3 beast 5 breeds/all.toml:7 frog add 2 -> 7";
    assert_eq!(words, format!("points: int = 3 What is left. text {steps}"));
}

#[test]
fn a_signature_follows_the_cursor() {
    let help = |text: &str| {
        let help = with_script(&format!("fn main() {{\n    {text}\n}}")).ask("signatureHelp");
        let signature = &help["signatures"][help["activeSignature"].as_u64()? as usize];
        Some(signature["parameters"][help["activeParameter"].as_u64()? as usize]["label"].as_str()?.to_owned())
    };
    assert_eq!(help("twice($").unwrap(), "number: int");
    assert_eq!(help("twice(max(1, 2), $)").unwrap(), "extra: int = 0");
    assert_eq!(help("twice(extra: $").unwrap(), "extra: int = 0");
    assert_eq!(help("spawn(\"a, b\", [1, 2][$").unwrap(), "pos: vec2");
    assert_eq!(help("twice(1)$"), None);
}

#[test]
fn definitions_and_references_cross_scripts_breeds_and_mods() {
    let files = [
        ("mods/bees/mod.toml", "name = \"bees\""),
        ("mods/bees/breeds/bee.toml", "[bee]\nparent = \"beast\"\nHealth.points = 1"),
        ("mods/bees/scripts/bee.spell", "fn sting() {\n    spawn(\"bee\")[Health].poi$nts = twice(1)\n}"),
    ];
    let mut editor = pond(&files);
    assert_eq!(editor.places("definition"), ["scripts/health.spell:8"]);
    let uses = "breeds/all.toml:2 breeds/all.toml:6 mods/bees/breeds/bee.toml:2 scripts/health.spell:8 scripts/health.spell:11 scripts/health.spell:12 mods/bees/scripts/bee.spell:1";
    assert_eq!(editor.places("references").join(" "), uses);
    editor.open("mods/bees/scripts/bee.spell", "fn sting() { spawn(\"b$ee\") }");
    assert_eq!(editor.places("definition"), ["mods/bees/breeds/bee.toml:0"]);
    for (call, place) in [
        ("play_sound(\"cr$oak.wav\")", "sounds/croak.wav:0"),
        ("pressed(\"j$ump\")", "game.toml:2"),
        ("tr(\"gr$eeting\")", "text/en.ftl:0"),
    ] {
        assert_eq!(with_script(&format!("fn main() {{ {call} }}")).places("definition"), [place]);
    }
}

#[test]
fn a_mod_outside_its_game_and_a_script_outside_any_are_understood() {
    let game = pond(&[]);
    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(elsewhere.path().join("bees/scripts")).unwrap();
    std::fs::write(elsewhere.path().join("bees/mod.toml"), "name = \"bees\"").unwrap();
    let mut editor = Editor::at(elsewhere.path());
    editor.open("bees/scripts/bee.spell", "fn _sting() { print(twi$ce(1)) }");
    assert!(editor.diagnostics()[0].starts_with("bees/mod.toml:0: only the syntax of this mod is checked"));
    editor.request("initialize", json!({ "initializationOptions": { "game": game.folder } })).unwrap();
    assert!(editor.hover().starts_with("fn twice"));

    editor.open("lone.spell", "fn main() { print(\"a\".le$ng()) }");
    assert_eq!(editor.diagnostics(), ["lone.spell:0: string has no method `leng`"]);
    editor.offers("len", "");
}

#[test]
fn a_file_has_an_outline_and_its_locals_have_types() {
    let mut editor = pond(&[(
        "scripts/health.spell",
        &format!("${}fn more() {{ let a = 1.5; let b: int = 2; for (c, _) in [(\"\", a)] {{}} }}", POND[2].1),
    )]);
    let outline = editor.ask("documentSymbol");
    let names = |symbols: &Value| {
        Vec::from_iter(symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap())).join(", ")
    };
    assert_eq!(names(&outline), "Mood, hurt, Point, deaths, Health, twice, more");
    assert_eq!(names(&outline[4]["children"]), "points, mood, on hurt, is_low");
    assert_eq!(names(&editor.request("workspace/symbol", json!({ "query": "Fro" })).unwrap()), "frog");
    editor.cursor["range"]["end"]["line"] = 99.into();
    let hints = editor.ask("inlayHint");
    assert_eq!(
        Vec::from_iter(hints.as_array().unwrap().iter().map(|it| &it["label"])),
        [": int", ": float", ": string"]
    );
}
