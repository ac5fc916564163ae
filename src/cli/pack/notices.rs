//! The licence notices that go with a packed game: the engine's, those of a Rust game's crates, and the game's own.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;
use std::process::Command;

use runewheel_content::{Files, Folder, is_crates_notice, is_games_notice};
use runewheel_lang::Sources;
use runewheel_platform::Message;
use serde_json::Value;

use super::{CliResult, Target, cannot_pack};
use crate::cli::GameSource;

/// The notices of the engine on every system. A test keeps its crates in line with `Cargo.lock`.
pub(crate) const NOTICES: &str = include_str!("../../../NOTICES.txt");
const RULE: &str = "\n----------------------------------------\n\n";

/// The folders of a game that are searched for notices. All text in the first ones is a notice, whatever its name.
const FOLDERS: [&str; 8] = ["licenses", "licences", "Licenses", "LICENSES", "sprites", "sounds", "maps", "fonts"];

/// Each notice that lies at the top of a folder or under one of `folders`, with its path.
fn texts(files: &dyn Files, folders: &[&str], is_notice: fn(&str) -> bool) -> Vec<(String, String)> {
    let inner = folders.iter().flat_map(|folder| files.list(folder).unwrap_or_default());
    let read = |path: String| {
        let (bytes, mut sources) = (files.read(&path).ok()?, Sources::default());
        let text = sources.decode(&path, &bytes).map_or(String::from_utf8_lossy(&bytes), |it| sources.text(it).into());
        Some((path, Vec::from_iter(text.trim_matches(['\r', '\n']).lines().map(str::trim_end)).join("\n")))
    };
    BTreeSet::from_iter(files.top().into_iter().chain(inner).filter(|path| is_notice(path)))
        .into_iter()
        .filter_map(read)
        .collect()
}

/// All the notices of a game, the engine's last. `tell` is told which of the game's own files they hold.
pub(super) fn of_game(game: &GameSource, target: Target, tell: fn(&str)) -> CliResult<String> {
    let mods = game.open_mods();
    let packages = [game.assets.files()].into_iter().chain(mods.iter().flatten().map(|files| &**files));
    let own = packages.flat_map(|files| texts(files, &FOLDERS, is_games_notice));
    // What an earlier `pack` wrote may lie among the game's files: a program, or its notices.
    let is_written = |text: &str| text.contains('\0') || text.contains(&NOTICES[..NOTICES.floor_char_boundary(200)]);
    let mut parts = Vec::new();
    for (path, text) in own.filter(|(_, text)| !is_written(text)) {
        tell(&format!("Adding `{path}` to the licence notices"));
        if text.contains(char::REPLACEMENT_CHARACTER) {
            Message::Notice(format!("warning: `{path}` loses some letters; save it with the encoding UTF-8")).write();
        }
        parts.push(format!("{path}\n\n{text}\n"));
    }
    match env::var_os("CARGO_MANIFEST_DIR").filter(|_| game.registry.build.is_some()) {
        Some(package) => {
            let mut crates = dependencies(package.as_ref(), &[target.triple()]).map_err(cannot_pack)?;
            crates.retain(|it| !NOTICES.contains(&format!("\n* {} (", it.name)));
            parts.extend(sections(&crates));
        }
        None if game.registry.build.is_some() => {
            let text =
                "warning: the licence notices lack this game's own crates; pack with `cargo run --release -- pack`";
            Message::Notice(text.into()).write();
        }
        None => {}
    }
    parts.push(NOTICES.into());
    Ok(parts.join(RULE))
}

struct Crate {
    name: String,
    /// The crate's name, its licence and where its source is, as a line of a list.
    heading: String,
    texts: Vec<String>,
}

/// The crates of others that are linked into the package in a folder, on any of these targets.
fn dependencies(package: &Path, triples: &[String]) -> Result<Vec<Crate>, String> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--format-version", "1", "--manifest-path"]).arg(package.join("Cargo.toml"));
    cargo.args(triples.iter().flat_map(|triple| ["--filter-platform", triple]));
    let said = cargo.output().map_err(|error| format!("cannot run `cargo` to list its crates: {error}"))?;
    let metadata: Value = serde_json::from_slice(&said.stdout)
        .map_err(|_| format!("Cargo cannot list its crates: {}", String::from_utf8_lossy(&said.stderr).trim()))?;
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter();
    let by_id = |list| BTreeMap::from_iter(items(list).map(|it| (it["id"].to_string(), it)));
    let (packages, nodes) = (by_id(&metadata["packages"]), by_id(&metadata["resolve"]["nodes"]));

    let (mut linked, mut pending) = (BTreeSet::new(), vec![metadata["resolve"]["root"].to_string()]);
    while let Some(id) = pending.pop() {
        let Some((package, node)) = packages.get(&id).zip(nodes.get(&id)) else { continue };
        let is_macro = items(&package["targets"]).any(|it| it["kind"][0] == "proc-macro");
        if !is_macro && linked.insert(id) {
            let is_normal = |it: &Value| items(&it["dep_kinds"]).any(|kind| kind["kind"].is_null());
            pending.extend(items(&node["deps"]).filter(is_normal).map(|it| it["pkg"].to_string()));
        }
    }
    let is_others =
        |it: &&Value| !it["source"].is_null() && !it["name"].as_str().is_some_and(|it| it.starts_with("runewheel"));
    Ok(linked.iter().map(|id| &packages[id]).filter(is_others).map(describe).collect())
}

fn describe(package: &Value) -> Crate {
    let field = |key: &str| package[key].as_str().unwrap_or_default();
    let (name, licence) = (field("name"), field("license"));
    let folder = Folder(Path::new(field("manifest_path")).with_file_name(""));
    // A crate of fonts has each one's licence beside it.
    let is_notice = |path: &str| is_crates_notice(path) || (path.starts_with("fonts/") && path.ends_with(".txt"));
    let mut texts = texts(&folder, &["LICENSES", "fonts"], is_notice);
    // Of several licences to choose from, MIT's is the shortest.
    let is_mit = |path: &str| path.to_uppercase().contains("MIT");
    if !licence.contains("AND") && texts.iter().any(|(path, _)| is_mit(path)) {
        texts.retain(|(path, _)| is_mit(path) || path.to_uppercase().contains("NOTICE"));
    }
    let mut heading = format!("* {name} ({licence}) {}", field("repository")).trim_end().to_owned();
    // Where no text names the copyright holders, the manifest does.
    let authors = package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    heading.extend(
        authors.filter(|_| texts.is_empty()).map(|it| format!("\n  By {}", it.split(" <").next().unwrap_or(it))),
    );
    Crate { name: name.into(), heading, texts: texts.into_iter().map(|(_, text)| text).collect() }
}

/// One section for each licence text, under the crates that have it with their own copyright lines.
fn sections(crates: &[Crate]) -> Vec<String> {
    const NO_TEXT: &str = "These crates hold no text of their licences, which are the standard ones of those names.";
    let mut by_words = BTreeMap::<String, (BTreeSet<String>, String)>::new();
    for it in crates {
        for text in it.texts.iter().map(String::as_str).chain(it.texts.is_empty().then_some(NO_TEXT)) {
            let (preamble, terms) = text.split_at(text.find("Permission is hereby granted").unwrap_or(0));
            let holders = preamble.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains("MIT"));
            let entry = Vec::from_iter([&*it.heading].into_iter().chain(holders)).join("\n  ");
            let words = terms.chars().filter(|it| it.is_alphanumeric()).collect();
            by_words.entry(words).or_insert_with(|| (BTreeSet::new(), terms.into())).0.insert(entry);
        }
    }
    by_words
        .into_values()
        .map(|(entries, terms)| format!("{}\n\n{terms}\n", Vec::from_iter(entries).join("\n")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crates_share_one_text_and_keep_their_own_copyright_lines() {
        let mit = |name: &str, text: &str| Crate {
            name: name.into(),
            heading: format!("* {name}"),
            texts: vec![text.into()],
        };
        let crates = [
            mit("a", "MIT License\n\nCopyright A\n\nPermission is hereby granted, freely."),
            mit("b", "Copyright B\nPermission is hereby granted,\nfreely."),
        ];
        assert_eq!(
            sections(&crates),
            ["* a\n  Copyright A\n* b\n  Copyright B\n\nPermission is hereby granted, freely.\n"]
        );
    }

    /// With `UPDATE=1`, this rewrites all of the file after its line about crates. It downloads every system's crates.
    #[test]
    #[cfg(feature = "system-tests")]
    fn the_engines_notices_have_each_of_its_crates() {
        const LINE: &str = "The rest of this file is about Rust crates. The source of each is at its address.\n";
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let triples = [
            "x86_64-unknown-linux-gnu",
            "x86_64-pc-windows-gnu",
            "x86_64-pc-windows-msvc",
            "aarch64-apple-darwin",
            "wasm32-unknown-unknown",
        ];
        let crates = dependencies(root, &triples.map(String::from)).unwrap();
        let (own, _) = NOTICES.split_once(LINE).unwrap();
        let expected = format!("{own}{LINE}{RULE}{}", sections(&crates).join(RULE));
        if env::var_os("UPDATE").is_some() {
            std::fs::write(root.join("NOTICES.txt"), &expected).unwrap();
        } else {
            assert!(NOTICES == expected, "NOTICES.txt is out of date; run this test with UPDATE=1");
        }
        assert!(expected.contains("* symphonia-core (MPL-2.0)") && !expected.contains("* portable-pty "));
    }
}
