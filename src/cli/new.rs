//! `runewheel new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use runewheel_content::{Files, Manifest, Theme};
use toml_writer::ToTomlValue;

use super::files::{cannot, make_folder};
use super::output::{CliResult, Failure, quoted, say};
use crate::Assets;

/// The starter's title, which gives way to the name of the new folder.
const TITLE: &str = "\"Starter\"";

#[derive(clap::Args)]
pub(super) struct Options {
    /// The folder, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Copy one of the whole games that come with Runewheel
    #[arg(long, value_name = "GAME")]
    from: Option<Starter>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// A shooter against a marching formation
    Squadron,
    /// An isometric action game
    Arena,
}

pub(super) fn new(options: &Options, [starter, squadron, arena]: [Assets; 3]) -> CliResult {
    let folder = &options.folder;
    // What is hidden, such as `.git`, does not count.
    let is_shown = |entry: &fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if folder.is_file() || folder.read_dir().into_iter().flatten().flatten().any(|entry| is_shown(&entry)) {
        let folder = folder.display();
        return Err(Failure::error(format_args!(
            "`{folder}` already exists, and is not an empty folder; choose another name"
        )));
    }
    let template = match options.from {
        None => starter,
        Some(Starter::Squadron) => squadron,
        Some(Starter::Arena) => arena,
    };
    make_folder(folder)?;
    for (name, mut bytes) in contents(template.files()).map_err(Failure::error)? {
        if name == Manifest::PATH {
            bytes = manifest(&String::from_utf8_lossy(&bytes), folder).into();
        }
        let path = folder.join(name);
        make_folder(path.parent().unwrap_or(folder))?;
        let written = File::create_new(&path).and_then(|mut file| file.write_all(&bytes));
        written.map_err(|error| cannot("write", &path, error))?;
    }
    let name = quoted(folder);
    say(&format!("Made a game in `{}`. Next:\n  runewheel run {name}\n  runewheel test {name}", folder.display()));
    Ok(())
}

/// A game's manifest, its icon, its theme and all that is in its folders.
fn contents(game: &dyn Files) -> io::Result<Vec<(String, Vec<u8>)>> {
    let folders = game.top().iter().map(|top| game.list(top)).collect::<io::Result<Vec<_>>>()?;
    let names = folders
        .into_iter()
        .flatten()
        .chain(game.top().into_iter().filter(|it| [Manifest::PATH, Theme::PATH, "icon.png"].contains(&&**it)));
    names.map(|name| game.read(&name).map(|bytes| (name, bytes))).collect()
}

/// A template's manifest, for a game of its own.
fn manifest(template: &str, folder: &Path) -> String {
    let title = title(folder);
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase);
    let id = Vec::from_iter(words.chain([format!("{:016x}", runewheel_platform::net::secret() as u64)])).join("-");
    let rest = String::from_iter(template.split_inclusive('\n').filter(|line| !line.starts_with("id = ")));
    let rest = rest.replace(TITLE, &title.to_toml_value());
    format!("id = {}   # what saves know the game by; never change it\n{rest}", id.to_toml_value())
}

/// The title of the game in a folder: `moon-base` gives "Moon base".
fn title(folder: &Path) -> String {
    let real = folder.canonicalize().unwrap_or_default();
    let name = real.file_name().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}
