//! Quick fixes and renaming.

use std::fs;

use runewheel_content::Folder;
use runewheel_game::{Cartridge, Lock};

use crate::{Editor, POND, pond, with_script};

impl Editor {
    fn rename(&mut self, new: &str) -> Result<(), String> {
        let mut params = self.cursor.clone();
        params["newName"] = new.into();
        self.request("textDocument/rename", params).map(|edit| self.apply(&edit))
    }

    /// Renames what the cursor is on, in a file as it is on the disk.
    fn rename_at(&mut self, path: &str, marked: &str, new: &str) -> Result<(), String> {
        self.open(path, &self.read(path).replacen(&marked.replace('$', ""), marked, 1));
        self.rename(new)
    }
}

#[test]
fn a_quick_fix_is_one_that_works() {
    for (before, after) in [
        ("print(twi$se(1))", "print(twice(1))"),
        ("spawn(\"fr$go\")", "spawn(\"frog\")"),
        ("spawn(fr$og)", "spawn(\"frog\")"),
        ("let mood = Ca$lm; print(mood)", "let mood = Mood.Calm; print(mood)"),
        ("print(true &$& false)", "print(true and false)"),
        ("let count = 1; cou$nt += 1", "var count = 1; count += 1"),
        ("let sp$are = 1", "let _spare = 1"),
    ] {
        let mut editor = with_script(&format!("fn main() {{ {before} }}"));
        let actions = editor.ask("codeAction");
        assert_eq!(actions.as_array().unwrap().len(), 1, "{before}: {actions}");
        editor.apply(&actions[0]["edit"]);
        assert_eq!(editor.read("scripts/main.spell"), format!("fn main() {{ {after} }}"));
    }
    assert_eq!(with_script("fn main() { print(1 + \"$a\") }").ask("codeAction"), serde_json::json!([]));
}

#[test]
fn renaming_finds_every_form_of_a_use() {
    let script = "fn first<T>(all: [T]) -> T { print(twice(1)); all[0] }\nfn main() { let x = 1; let y = 2; print(Point { x, y }.x, twice(number: x), [1].map(twice_of)) }\nfn twice_of(it: int) -> int { it }";
    let mut editor = with_script(script);
    editor.rename_at("scripts/main.spell", "}.$x", "across").unwrap();
    editor.rename_at("scripts/main.spell", "let $y", "down").unwrap();
    editor.rename_at("scripts/health.spell", "twice($number", "value").unwrap();
    editor.rename_at("scripts/health.spell", "fn $twice", "doubled").unwrap();
    editor.rename_at("scripts/main.spell", "fn $twice_of", "same").unwrap();
    let renamed = "fn first<T>(all: [T]) -> T { print(doubled(1)); all[0] }\nfn main() { let x = 1; let down = 2; print(Point { across: x, y: down }.across, doubled(value: x), [1].map(same)) }\nfn same(it: int) -> int { it }";
    assert_eq!(editor.read("scripts/main.spell"), renamed);
}

#[test]
fn renaming_crosses_scripts_breeds_and_the_manifest() {
    let mut editor = pond(&[
        ("scripts/main.spell", "fn main() { spawn(\"frog\").send(hurt(1)) }"),
        ("maps/a.tmx", "<object type=\"Frog\"/>"),
    ]);
    editor.rename_at("breeds/all.toml", "$Health.mood", "Vitals").unwrap();
    editor.rename_at("scripts/health.spell", "$Calm,", "고요").unwrap();
    editor.rename_at("scripts/health.spell", "    $points:", "체력").unwrap();
    editor.rename_at("scripts/health.spell", "on $hurt", "harmed").unwrap();
    assert!(editor.warnings.is_empty());
    editor.rename_at("scripts/main.spell", "\"fr$og", "toad").unwrap();
    let breeds = "[beast]\nabstract = true\nVitals = { \"체력\" = 5 }\n\n[toad]\nparent = \"beast\"\nVitals.\"체력\" = { add = 2 }\nVitals.mood = \"고요\"\nSprite.image = \"frog.png\"\n";
    assert_eq!(editor.read("breeds/all.toml"), breeds);
    assert_eq!(editor.read("scripts/main.spell"), "fn main() { spawn(\"toad\").send(harmed(1)) }");
    assert!(editor.read("game.toml").starts_with("start = [\"toad\"]") && editor.warnings[0].contains("maps/a.tmx"));
}

#[test]
fn renaming_reaches_tables_and_the_paths_that_saves_go_by() {
    let script = "struct Wave { foes: [Breed], hit_points: int = 1 }\nconst _WAVES: [Wave] = table(\"waves.csv\")\ncomponent Story { on start { wait(1) } }\nmigration 2 { restart(\"Story.on start\"); print(find_breed(\"frog\")) }";
    let mut editor = pond(&[
        ("game.toml", "version = 2\n[gone.breeds]\nnewt = \"frog\""),
        ("scripts/main.spell", script),
        ("data/waves.csv", "Foes,Hit Points,notes\n\"frog, beast, frog\",5,a frog\n"),
        ("text/en.ftl", "name-frog = Frog"),
        ("mods/more/mod.toml", "name = \"more\""),
        ("mods/more/breeds/a.toml", "[tadpole]\n[beast]\npatch = true\n[egg]\nparent = [\"frog\"]"),
    ]);
    editor.rename_at("breeds/all.toml", "[$frog]", "toad").unwrap();
    editor.rename_at("scripts/main.spell", "$hit_points", "lives").unwrap();
    editor.rename_at("scripts/main.spell", "component $Story", "Tale").unwrap();
    assert_eq!(editor.read("data/waves.csv"), "Foes,lives,notes\n\"toad, beast, toad\",5,a frog\n");
    assert!(editor.read("scripts/main.spell").ends_with("{ restart(\"Tale.on start\"); print(find_breed(\"toad\")) }"));
    assert!(editor.read("game.toml").ends_with("newt = \"toad\"") && editor.warnings[0].contains("text/en.ftl"));
    assert!(editor.rename_at("scripts/main.spell", "$lives", "notes").is_err());
}

#[test]
fn renaming_tells_of_a_use_that_a_syntax_error_hides() {
    let mut editor = with_script("fn main() {\n    let half = (\n    print(deaths)\n}");
    editor.rename_at("scripts/health.spell", "var $deaths", "losses").unwrap();
    assert!(editor.warnings[0].contains("main.spell"));
}

#[test]
fn a_renaming_that_would_break_or_change_the_game_is_refused() {
    let mut editor = with_script("fn main() { let count = 1; print(count + deaths, max(1, 2)) }");
    for (marked, new, why) in [
        ("let $count", "deaths", "already means something"),
        ("let $count", "two words", "cannot be a name"),
        ("let $count", "loop", "cannot be a name"),
        ("+ $deaths", "twice", "that would make an error"),
        ("$max", "most", "declared by the engine"),
    ] {
        let refusal = editor.rename_at("scripts/main.spell", marked, new).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn renaming_adds_was_where_the_lock_needs_it_and_only_there() {
    let script = "struct Bag<T> { items: [T] }\nvar bag = Bag { items: [1] }\ncomponent Hopper {\n    on start { var hops = 0; loop { hops += 1; rest(); actor[Health].mood = Angry(\"frog\") } }\n}\nfn rest() { let brief = 1; print(brief); wait(2) }\n";
    let breeds = POND[1].1.replace("Sprite.image = \"frog.png\"", "Hopper = {}\n[egg.Hopper]");
    let mut editor = pond(&[("scripts/main.spell", script), ("breeds/all.toml", &breeds)]);
    ["sprites", "sounds"].into_iter().for_each(|it| fs::remove_dir_all(editor.folder.join(it)).unwrap());
    let (mut lock, folder) = (Lock::default(), Folder(editor.folder.clone()));
    lock.record(&Cartridge::load(&folder).unwrap());
    fs::write(editor.folder.join(Lock::PATH), lock.to_text()).unwrap();

    for (file, marked, new, result) in [
        ("scripts/health.spell", "component $Health", "Vitals", "component Vitals was Health {"),
        ("scripts/health.spell", "    $points:", "lives", "    lives was points: int"),
        ("scripts/health.spell", "    $lives was", "hearts", "    hearts was points: int"),
        ("scripts/health.spell", "    $hearts was", "points", "    points: int"),
        ("scripts/health.spell", "var $deaths", "losses", "var losses was deaths = 0"),
        ("scripts/health.spell", "$Angry(", "Cross", "Cross was Angry(at"),
        ("scripts/health.spell", "($at:", "with", "(with was at: Breed"),
        ("scripts/health.spell", "fn $twice", "doubled", "fn doubled(number"),
        ("scripts/health.spell", "struct $Point", "Spot", "struct Spot {"),
        ("scripts/main.spell", "struct $Bag", "Sack", "struct Sack<T> was Bag {"),
        ("scripts/main.spell", "{ $items", "things", "{ things was items: [T]"),
        ("scripts/main.spell", "var $hops", "jumps", "var jumps was hops = 0"),
        ("scripts/main.spell", "fn $rest", "pause_a_bit", "fn pause_a_bit was rest()"),
        ("breeds/all.toml", "[$egg.", "spawn", "[spawn]\nwas = \"egg\"\n\n[spawn.Hopper]"),
        ("breeds/all.toml", "[$frog]", "toad", "[toad]\nwas = \"frog\"\nparent"),
        ("breeds/all.toml", "[$toad]", "newt", "[newt]\nwas = \"frog\"\nparent"),
    ] {
        editor.rename_at(file, marked, new).unwrap_or_else(|why| panic!("{marked}: {why}"));
        assert!(editor.read(file).contains(result), "no {result:?} in:\n{}", editor.read(file));
        assert_eq!(lock.check(&Cartridge::load(&folder).unwrap()), [], "{marked}");
    }
}
