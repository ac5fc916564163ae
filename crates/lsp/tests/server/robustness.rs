//! Our games' files, cut at random places and asked everything at random positions.

use std::fs;
use std::path::Path;

use runewheel_content::{Files, Folder};
use runewheel_lsp::Server;
use runewheel_vm::Rng;

use crate::Editor;

const METHODS: [&str; 11] = [
    "completion",
    "signatureHelp",
    "hover",
    "definition",
    "references",
    "documentHighlight",
    "documentSymbol",
    "inlayHint",
    "codeAction",
    "prepareRename",
    "formatting",
];

fn games() -> impl Iterator<Item = (Editor, Vec<String>)> {
    ["games/starter", "games/arena", "games/squadron", "examples/lantern"].into_iter().map(|game| {
        let folder = Folder(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(game));
        let mut files = ["scripts", "breeds"].map(|it| folder.list(it).unwrap()).concat();
        files.sort();
        (Editor::at(&folder.0), files)
    })
}

#[test]
fn nothing_panics_on_a_file_that_is_cut() {
    let rounds = std::env::var("ROUNDS").map_or(25, |it| it.parse().unwrap());
    for (mut editor, files) in games() {
        let (mut rng, mut answers) = (Rng::new(7), 0);
        for _ in 0..rounds {
            let file = &files[rng.index(files.len()).unwrap()];
            let whole = fs::read_to_string(editor.folder.join(file)).unwrap();
            let start = whole.floor_char_boundary(rng.index(whole.len()).unwrap());
            let longest = [3, 40, whole.len()][rng.index(3).unwrap()];
            let mut text =
                [&whole[..start], &whole[whole.ceil_char_boundary(start + rng.index(longest).unwrap())..]].concat();
            text.insert(
                if rng.below(2) == 0 { start } else { text.floor_char_boundary(rng.index(text.len() + 1).unwrap()) },
                '$',
            );
            editor.open(file, &text);
            editor.diagnostics();
            editor.cursor["newName"] = "fresh".into();
            for method in METHODS.iter().chain(&["rename"]) {
                let answer = editor.request(&format!("textDocument/{method}"), editor.cursor.clone());
                answers += usize::from(answer.is_ok_and(|it| it.is_object() || it.get(0).is_some()));
            }
            editor.open(file, &whole);
        }
        assert!(answers > 2 * rounds, "only {answers} questions had answers");
    }
}

#[test]
fn our_games_have_no_diagnostics_and_whatever_they_declare_can_be_renamed() {
    for (mut editor, files) in games() {
        let mut rng = Rng::new(11);
        for file in files.iter().filter(|it| it.ends_with(".spell")) {
            let whole = fs::read_to_string(editor.folder.join(file)).unwrap();
            editor.open(file, &whole);
            assert_eq!(editor.diagnostics().iter().find(|it| !it.ends_with(": none")), None);
            for _ in 0..std::env::var("ROUNDS").map_or(3, |it| it.parse().unwrap()) {
                let at = whole.floor_char_boundary(rng.index(whole.len()).unwrap());
                editor.open(file, &[&whole[..at], "$", &whole[at..]].concat());
                if let Ok(range) = editor.request("textDocument/prepareRename", editor.cursor.clone()) {
                    let is_capital = whole[crate::offset(&whole, &range["start"])..].starts_with(char::is_uppercase);
                    editor.cursor["newName"] = if is_capital { "Fresh" } else { "fresh" }.into();
                    let renamed = editor.request("textDocument/rename", editor.cursor.clone());
                    assert!(renamed.is_ok(), "{file} at {}: {renamed:?}", range["start"]);
                }
            }
        }
    }
}

#[test]
fn the_first_errors_of_a_large_game_are_among_those_of_loading_it() {
    for (mut editor, files) in games() {
        let (mut rng, mut found) = (Rng::new(5), 0);
        editor.open("scripts/padding.spell", &"// This makes the game large.\n".repeat(6000));
        for file in files.iter().filter(|it| it.ends_with(".spell")) {
            let whole = fs::read_to_string(editor.folder.join(file)).unwrap();
            let cuts = [(); 2].map(|()| whole.floor_char_boundary(rng.index(whole.len()).unwrap()));
            let texts = cuts.map(|at| [&whole[..at], &whole[whole.ceil_char_boundary(at + 2)..]].concat());
            for text in texts.iter().chain([&whole]) {
                editor.open(file, text);
                let (first, all) = (editor.published(Server::catch_up), editor.published(Server::catch_up));
                assert!(!all.is_empty(), "the game has been loaded whole at once");
                for error in first.iter().filter(|it| !it.ends_with(": none")) {
                    assert!(all.contains(error), "{error} is not among {all:?}");
                    found += 1;
                }
            }
        }
        assert!(found > 0);
    }
}
