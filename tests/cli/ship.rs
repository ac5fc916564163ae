//! From `new` to `pack`, and what editors and shells are given. The tests under `tests/node` take packs to a browser.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{SQUADRON, game, write};
use crate::{run, run_program};

/// Every file under a folder, by its path there.
pub(crate) fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    paths.filter(|path| path.is_file()).map(|path| (name(&path), fs::read(path).unwrap())).collect()
}

#[test]
fn a_new_game_passes_its_tests_and_is_named_after_its_folder() {
    let folder = TempDir::new().unwrap();
    assert!(run(&folder, "new games/bob's_moon-base", 0).out.contains("runewheel run "));
    assert!(run(&folder, "test games/bob's_moon-base", 0).out.ends_with("2 passed, 0 failed\n"));
    let manifest = fs::read_to_string(folder.path().join("games/bob's_moon-base/game.toml")).unwrap();
    assert!(
        manifest.starts_with("id = \"bob-s-moon-base-") && manifest.contains("\ntitle = \"Bob's moon base\""),
        "{manifest}"
    );
}

#[test]
fn the_games_that_come_with_it_are_copied_whole() {
    let folder = TempDir::new().unwrap();
    run(&folder, "new a --from squadron", 0);
    run(&folder, "new other/a --from squadron", 0);
    let copies = [folder.path().join("a"), folder.path().join("other/a"), SQUADRON.into()];
    let [a, other, original] = copies.map(|copy| {
        let mut files = files(&copy);
        let manifest = files.get_mut("game.toml").unwrap();
        let id = Vec::from_iter(manifest.drain(..manifest.iter().position(|&it| it == b'\n').unwrap()));
        files.remove("game.lock").inspect(|_| assert!(copy.ends_with("squadron")));
        (id, files)
    });
    assert!(a.0.starts_with(b"id = ") && a.0 != other.0 && a.0 != original.0 && a.1 == original.1);
    run(&folder, "new b --from arena", 0);
    assert_eq!(run(&folder, "check b", 0).err, "");
    run(&folder, "new c --from blocks", 2).complained(&["squadron, arena"]);
}

#[test]
fn new_never_overwrites() {
    let folder = TempDir::new().unwrap();
    write(&folder, "mine/game.toml", "# mine");
    write(&folder, "cloned/.git/HEAD", "");
    let before = files(folder.path());
    for taken in ["mine", "mine/game.toml", "."] {
        run(&folder, &format!("new {taken}"), 1).complained(&["already exists"]);
    }
    assert!(files(folder.path()) == before);
    run(&folder, "new cloned", 0);
}

#[test]
fn a_packed_game_plays_as_its_folder_did_once_that_is_gone() {
    let folder = TempDir::new().unwrap();
    let elsewhere = TempDir::new().unwrap();
    run(&folder, "new game --from arena", 0);
    write(&folder, "game/notes.txt", "the secret ending");
    write(&folder, "game/sprites/sketch.psd", "the secret ending");
    write(&folder, "keys", "5 press fire");
    let flags = "--headless --seed 3 --ticks 200 --input keys --screenshot last.png";
    let played = run(&folder, &format!("run game {flags}"), 0);
    let picture = fs::read(folder.path().join("last.png"));

    run(&folder, "pack game -o out/arena.bin", 0);
    fs::rename(folder.path().join("game"), elsewhere.path().join("moved")).unwrap();
    assert_eq!(run_program(&folder, "out/arena.bin", flags, 0).out, played.out);
    assert!(fs::read(folder.path().join("last.png")).unwrap() == picture.unwrap());

    run(&elsewhere, "pack moved -o again.bin", 0);
    let program = fs::read(folder.path().join("out/arena.bin")).unwrap();
    assert!(program == fs::read(elsewhere.path().join("again.bin")).unwrap(), "the same input gave other bytes");
    let pack = runewheel_content::Pack::from_tail(std::io::Cursor::new(program)).unwrap().unwrap();
    assert!(pack.game.contains_key("maps/floor.png") && !pack.game.values().any(|it| it == b"the secret ending"));
}

fn write_mod(folder: &TempDir, path: &str, name: &str) {
    write(folder, &format!("{path}/mod.toml"), format!("name = '{name}'\nstart = ['{name}']"));
    write(folder, &format!("{path}/breeds/a.toml"), format!("{name}.Says.word = '{name}'"));
}

#[test]
fn a_packed_game_holds_its_mods_and_takes_more() {
    let folder = game("} component Says { word: string; on start { print(word) }");
    write_mod(&folder, "mods/a", "own");
    write_mod(&folder, "extra", "given");
    run(&folder, "pack . --mod extra -o tiny.bin", 0);
    fs::remove_dir_all(folder.path().join("extra")).unwrap();
    write_mod(&folder, "mods/b", "beside");
    write_mod(&folder, "late", "late");
    let said = run_program(&folder, "tiny.bin", "--headless --ticks 1 --mod late", 0);
    assert_eq!(said.ended_at(1).0, ["own", "given", "beside", "late"]);
    write(&folder, "mods/a/breeds/a.toml", "own.Says.word = 'newer'");
    run_program(&folder, "tiny.bin", "check", 1).complained(&["two mods named `own`"]);
    run(&folder, "pack . -o tiny.bin", 1).complained(&["it needs the mod `given`", "[gone.mods]"]);
    write(&folder, "mods/a/mod.toml", "name = 'own'\ngone.mods.given = false");
    run(&folder, "pack . -o tiny.bin", 0);
}

#[test]
fn what_cannot_be_packed_is_refused_and_nothing_is_written() {
    let folder = game("");
    let before = files(folder.path());
    run(&folder, "pack . -o scripts", 2).complained(&["is a folder"]);
    run(&folder, "pack . -o game.toml", 2).complained(&["game.toml", "being packed"]);
    run(&folder, "pack . -o sprites/site --web", 2).complained(&["sprites", "being packed"]);
    run(&folder, "pack . -o out/", 2).complained(&["is a folder"]);
    for output in [".", "site.zip"] {
        run(&folder, &format!("pack . -o {output} --web"), 2).complained(&["a folder of its own"]);
    }
    assert!(files(folder.path()) == before);
    write(&folder, "notes.txt", "mine");
    run(&folder, "pack . -o notes.txt", 2).complained(&["not a packed game"]);
    write(&folder, "site/index.html", "my home page");
    run(&folder, "pack . -o site --web", 2).complained(&["would overwrite", "index.html"]);
    write(&folder, "scripts/main.spell", "component Main { on tick { spawn(\"nobody\") } }");
    run(&folder, "pack . -o tiny.bin", 1).complained(&["main.spell:1:34"]);
    assert!(!folder.path().join("tiny.bin").exists());
}

#[test]
fn a_damaged_program_says_so() {
    let folder = game("");
    run(&folder, "pack . -o tiny.bin", 0);
    let mut program = fs::read(folder.path().join("tiny.bin")).unwrap();
    *program.iter_mut().nth_back(50).unwrap() ^= 1;
    write(&folder, "tiny.bin", program);
    run_program(&folder, "tiny.bin", "--headless", 1).complained(&["the packed game is damaged", "new copy"]);
}

#[test]
fn check_gives_its_errors_and_warnings_as_json() {
    let folder = game("on tick { if held(\"fier\") {} }");
    let listed = |game: &str, code| {
        let said = run(&folder, &format!("check {game} --json"), code);
        assert_eq!(said.err, "");
        serde_json::from_str::<Value>(&said.out.replace("\\\\", "/")).unwrap()
    };
    let error = json!({
        "file": "./scripts/main.spell", "line": 2, "column": 19, "end_column": 25,
        "message": "there is no action `fier`", "help": "did you mean `fire`?", "notes": [],
    });
    assert_eq!(listed(".", 1), json!({ "errors": [error], "warnings": [] }));
    assert_eq!(listed("no\u{9b}where", 1)["errors"][0]["message"], "`no\u{9b}where` does not exist");

    write(&folder, "scripts/main.spell", "component Main {}");
    write(&folder, "scripts/more.spell.txt", "");
    let warned = listed(".", 0);
    assert_eq!((&warned["errors"], &warned["warnings"][0]["help"]), (&json!([]), &json!("rename it")));
}

#[test]
fn shells_are_told_the_commands_and_their_flags() {
    let folder = TempDir::new().unwrap();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run(&folder, &format!("completions {shell}"), 0).out;
        assert!(script.contains("build-web") && script.contains("headless"), "{shell}");
    }
}
