//! `runewheel pack`. A packed game is an engine that has been built already, with the game's files beside it or after its
//! end, so making one takes no compiler.

mod compile;
mod destination;
mod engine;
mod macos;
mod notices;
mod site;
mod target;
mod windows;

use std::path::PathBuf;

use runewheel_content::{Blob, Manifest, Pack};
use runewheel_platform::net::Site;

pub(super) use self::compile::{BuildOptions, build_engine};
use self::destination::{Destination, PackedFile};
use self::engine::Engine;
pub(super) use self::notices::NOTICES;
pub(super) use self::target::Target;
use super::GameSource;
use super::lock::LockFile;
use super::output::{CliResult, Failure, quoted, say};
use super::source::{verify, warn};

/// The name of a pack that is a file of its own, as in a site or a macOS app.
pub(super) const PACK_FILE: &str = "game.pack";
const NOTICES_FILE: &str = "LICENSES.txt";

#[derive(clap::Args)]
pub(super) struct Options {
    /// The program to write or, with `--web`, the folder. If it ends in `.zip`, a zip that is ready for itch.io
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The system to pack for [default: this one]
    #[arg(long, value_name = "SYSTEM")]
    target: Option<Target>,
    /// Pack the game for browsers
    #[arg(long, conflicts_with = "target")]
    web: bool,
    /// Mark the build as not for players, and record nothing of it in game.lock
    #[arg(long)]
    draft: bool,
}

pub(super) fn pack(game: &GameSource, options: &Options) -> CliResult {
    let target = if options.web { Target::Web } else { options.target.unwrap_or(Target::HOST) };
    let (mut pack, loaded) = game.gather(target == Target::Web);
    let cartridge = warn(loaded.map_err(|errors| game.explain(errors))?);
    verify(&cartridge)?;
    let destination = Destination::choose(&options.output, target, game, &pack)?;
    let lock = LockFile::of(game)?;
    lock.admit(game, &cartridge, options.draft)?;

    let is_in_rust = game.registry.build.is_some();
    let engine = if is_in_rust { Engine::of_own_crate(target)? } else { Engine::find(target, &pack)? };
    if game.assets.on_disk().is_none() && target != Target::Web {
        // The program holds these files already.
        pack.game.clear();
    }
    let notices = notices::of_game(game, target, say)?;
    let (manifest, processor) = (&cartridge.manifest, engine.processor.clone());
    if target != Target::Web {
        pack.notices.clone_from(&notices);
    }
    let mut files = match target {
        Target::Web => site::files(engine, pack, manifest, false)?,
        Target::Macos => macos::files(engine, &pack, manifest)?,
        Target::Linux | Target::Windows => vec![program(engine, &pack, manifest, target)?],
    };
    files.push(PackedFile::new(NOTICES_FILE, notices));

    let size = format!("{:.1} MB", destination.write(&files)? as f64 / 1e6);
    let path = destination.path.display();
    match target {
        Target::Web if destination.is_zip() => {
            say(&format!("Packed into `{path}` ({size}). Upload it to itch.io as HTML"))
        }
        Target::Web => {
            say(&format!(
                "Packed into the folder `{path}` ({size}). Upload it, or try it at http://localhost:8000 with"
            ));
            say(&format!("  python3 -m http.server --bind localhost --directory {}", quoted(&destination.path)));
        }
        _ => say(&format!("Packed into `{path}`, a program for {target} on {processor} ({size})")),
    }
    if options.draft { Ok(()) } else { lock.record(&cartridge) }
}

/// The page that a server hands out for a game, or why it has none.
pub(super) fn server_site(game: &GameSource) -> Result<Site, String> {
    let cause = |failure| match failure {
        Failure::Content(report) | Failure::Usage(report) => {
            Vec::from_iter(report.lines().filter_map(|line| Some(line.split_once(": ")?.1))).join("; ")
        }
        Failure::Reported => String::new(),
    };
    let (pack, cartridge) = game.gather(true);
    let engine = Engine::find(Target::Web, &pack).map_err(cause)?;
    let mut files =
        site::files(engine, pack, &cartridge.map_err(|it| it.to_string())?.manifest, true).map_err(cause)?;
    files.push(PackedFile::new(NOTICES_FILE, notices::of_game(game, Target::Web, |_| {}).map_err(cause)?));
    Ok(files.into_iter().map(|file| (file.path, file.bytes.into())).collect())
}

/// The one file that is a game for Linux or Windows.
fn program(engine: Engine, pack: &Pack, manifest: &Manifest, target: Target) -> CliResult<PackedFile> {
    let (name, mut bytes) = match target {
        Target::Windows => (file_stem(manifest) + ".exe", windows::with_resources(engine.program, manifest)?),
        _ => (file_stem(manifest), engine.program),
    };
    pack.append_to(&mut bytes).map_err(cannot_pack)?;
    if Pack::from_tail(&Blob::new(bytes.clone())).is_none() {
        return Err(cannot_pack("this program is signed; pack with one that is not, and sign the packed game"));
    }
    Ok(PackedFile::program(name, bytes))
}

fn cannot_pack(cause: impl std::fmt::Display) -> Failure {
    Failure::error(format_args!("cannot pack the game: {cause}"))
}

/// A game's title as the name of a file that every system takes.
fn file_stem(manifest: &Manifest) -> String {
    let words = manifest.title.split(|it: char| !it.is_alphanumeric() && !"-'".contains(it));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let name = name[..name.floor_char_boundary(100)].trim_matches([' ', '-']);
    let is_device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .iter()
        .any(|it| name.trim_end_matches(char::is_numeric).eq_ignore_ascii_case(it));
    if name.is_empty() || is_device { format!("{name} Game").trim().into() } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_name_that_is_no_path_flag_or_device() {
        let stem = |title: &str| file_stem(&Manifest { title: title.into(), ..Manifest::default() });
        let stems = ["Bob's 연못: Part 2", "../../etc", "--help", "?!", "COM1"].map(stem);
        assert_eq!(stems, ["Bob's 연못 Part 2", "etc", "help", "Game", "COM1 Game"]);
    }
}
