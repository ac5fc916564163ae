//! `new`, and what editors and shells are given.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{SQUADRON, game, write};
use crate::run;

/// Every file under a folder, by its path there.
pub(crate) fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    paths.filter(|path| path.is_file()).map(|path| (name(&path), fs::read(path).unwrap())).collect()
}

#[test]
fn a_new_game_passes_its_tests_and_is_named_after_its_folder() {
    let folder = TempDir::new().unwrap();
    assert!(run(&folder, "new games/bob's_moon-base", 0).out.contains("runewheel run "));
    assert!(run(&folder, "test games/bob's_moon-base", 0).out.ends_with("4 passed, 0 failed\n"));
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
