//! The rules of this crate's layout that the compiler does not hold.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use runewheel_game::Registry;

/// The source of a module and of all that is inside it.
fn source_of(module: &Path) -> String {
    let inner = fs::read_dir(module).into_iter().flatten().map(|entry| entry.unwrap().path());
    let inner = inner
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| source_of(&path.with_extension("")));
    inner.fold(fs::read_to_string(module.with_extension("rs")).unwrap(), |all, more| all + &more)
}

fn module(name: &str) -> String {
    source_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

#[test]
fn the_core_knows_no_feature_and_no_feature_knows_the_whole_game() {
    let layers: [&[&str]; 3] = [&["wire"], &["bind", "cartridge", "sim"], &["features"]];
    for (at, layer) in layers.iter().enumerate() {
        for (name, source) in layer.iter().map(|name| (name, module(name))) {
            let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let is_below = layers[..=at].concat().iter().any(|it| path.starts_with(&format!("{it}::")));
                assert!(is_below, "`{name}` uses `crate::{path}`");
            }
        }
    }
}

#[test]
fn rust_has_a_method_for_every_native() {
    let source = module("features");
    let methods = source.split("pub fn ").skip(1).filter_map(|rest| rest.split(['(', '<']).next());
    let aliases = source.split("alias = \"").skip(1).filter_map(|rest| rest.split('"').next());
    let known = BTreeSet::from_iter(methods.chain(aliases));

    let registry = Registry::default();
    let standard = registry.signatures().iter().position(|native| native.name == "print").unwrap();
    let names = registry.signatures()[standard..]
        .iter()
        .filter(|it| !it.is_internal())
        .map(|native| native.name.trim_start_matches('.'));
    let missing = BTreeSet::from_iter(names.filter(|name| !known.contains(name)));
    // A test in Rust gives input and takes screenshots through its `Run`, and a migration can only be written in Spell.
    let (of_tests, of_migrations) =
        (["assert_screen", "join", "set_date", "type_text", "ui_press"], ["old", "restart", "restart_if_lost"]);
    assert_eq!(missing, of_tests.into_iter().chain(of_migrations).collect());
}
