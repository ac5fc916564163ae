//! The manual says what the product does: its examples run, and its generated page is current.

mod reference;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::{Folder, Manifest};
use runewheel_game::Cartridge;
use runewheel_session::{InputFile, InteractiveSession, LogEntry, Session, SessionOptions, Start};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = [root().to_owned(), root().join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let pages = paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The fenced blocks of a page that start with a file's name in a comment.
fn named_files(page: &str) -> BTreeMap<String, Vec<u8>> {
    let named = blocks(page).filter_map(|(_, text)| {
        let first = text.lines().next()?;
        Some((first.strip_prefix("# ").or(first.strip_prefix("// "))?.to_owned(), text.as_bytes().to_vec()))
    });
    named.collect()
}

fn start(cartridge: Rc<Cartridge>) -> (Session, Rc<RefCell<Vec<LogEntry>>>) {
    let reports = Rc::new(RefCell::new(Vec::new()));
    let heard = Rc::clone(&reports);
    let listener = move |report| heard.borrow_mut().push(report);
    (Session::new(cartridge, Start::Seed(0), SessionOptions::default(), listener).unwrap(), reports)
}

#[test]
fn every_spell_example_compiles_and_prints_what_it_says() {
    let mut count = 0;
    // These two pages are about hosts with other natives, and the tests of embedding run their examples.
    // The tutorial's are parts of one game, and it has a test of its own.
    let is_about_games =
        |path: &Path| !["embedding.md", "bytecode.md", "tutorial.md"].iter().any(|it| path.ends_with(it));
    for (path, page) in pages().into_iter().filter(|(path, _)| is_about_games(path)) {
        for (_, source) in blocks(&page).filter(|(language, _)| *language == "spell") {
            let cartridge =
                Cartridge::script(&path.display().to_string(), source.as_bytes(), Some(100_000_000), None).unwrap();
            let (mut session, reports) = start(Rc::clone(&cartridge));
            if cartridge.program.module().function("main").is_some() {
                session.run_main().unwrap();
            }
            let promised = source.lines().filter_map(|line| line.split_once("// prints: "));
            let promised: Vec<_> = promised.map(|(_, text)| LogEntry::Print(text.into())).collect();
            assert_eq!(*reports.borrow(), promised, "in {}:\n{source}", path.display());
            count += 1;
        }
    }
    assert!(count > 10, "only {count} examples were found");
}

#[test]
fn the_first_game_plays() {
    let page = fs::read_to_string(root().join("docs/games.md")).unwrap();
    let (session, reports) = start(Cartridge::load(&named_files(&page)).unwrap());
    let mut interactive = InteractiveSession::new(session, InputFile::default(), 11, true);
    assert!(interactive.update().is_continue());
    interactive.input(runewheel_world::InputEvent::Press(runewheel_content::Key::D));
    while interactive.update().is_continue() {}

    let shapes: Vec<_> = interactive.session.draw(1.0).0.primitives().collect();
    assert!(matches!(shapes[..], [runewheel_draw::Primitive::Rect(rect)] if rect.top_left == [172.0, 112.0]));
    assert_eq!(*reports.borrow(), []);
}

#[test]
fn the_first_mod_is_explained_as_its_page_shows() {
    let page = fs::read_to_string(root().join("docs/mods.md")).unwrap();
    let squadron = Folder(root().join("games/squadron"));
    let mods = [Ok(Box::new(named_files(&page)) as _)];
    let game = Cartridge::load_with_tests(&squadron, &mods, &Rc::default()).unwrap();
    let explained = game.explainer().provenance(game.breeds.iter().find(|it| it.name == "veteran").unwrap());
    let from_the_file = |line: &str| Vec::from_iter(line.rsplit('/').next().unwrap().split_whitespace()).join(" ");
    let explained: Vec<_> = explained.iter().map(|line| from_the_file(line)).collect();
    let shown = blocks(&page).find(|&(language, _)| language == "text").unwrap().1;
    let shown: Vec<_> = shown.lines().map(from_the_file).collect();
    assert!(explained.windows(shown.len()).any(|lines| lines == shown), "{explained:#?}");
}

#[test]
fn the_generated_files_are_current() {
    let natives = ("docs/natives.md", reference::reference_page());
    for (name, text) in [natives, ("editors/game.schema.json", Manifest::schema())] {
        if std::env::var_os("UPDATE").is_some() {
            fs::write(root().join(name), &text).unwrap();
        }
        assert!(fs::read_to_string(root().join(name)).unwrap() == text, "run `UPDATE=1 cargo test --test manual`");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        for link in prose.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.starts_with("https:") || path.with_file_name("").join(link).exists(),
                "{} links to {link}",
                path.display()
            );
        }
    }
}

#[test]
fn every_native_has_a_case_in_the_benchmark_of_fuel() {
    let page = reference::reference_page();
    let rows = page.lines().take_while(|it| !it.contains("written in Spell")).filter_map(|it| it.strip_prefix("| `"));
    let natives = rows.filter_map(|it| Some(it.split('`').next()?.split(" -> ").next()?.replace("\\|", "|")));
    let cases = fs::read_to_string(root().join("benchmarks/natives/cases.txt")).unwrap();
    let cases = cases.lines().filter_map(|it| Some(it.split_once(" => ")?.0.to_owned()));
    let (natives, cases) = (BTreeSet::from_iter(natives), BTreeSet::from_iter(cases));
    assert!(natives.len() > 400);
    assert_eq!(Vec::from_iter(natives.symmetric_difference(&cases)), [""; 0], "see benchmarks/natives/cases.txt");
}
