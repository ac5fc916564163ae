//! `runewheel fmt`: lays out scripts in the one style.

use std::path::{Path, PathBuf};

use runewheel_content::{Files, Folder, Manifest, Mod, has_extension};
use runewheel_lang::{Sources, format, syntax_errors};

use super::files::{cannot, read, rewrite};
use super::output::{CliResult, Failure, say};
use super::source::GameSource;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The folder of a game or of a mod, or one script
    #[arg(required = true, value_name = "GAME")]
    paths: Vec<PathBuf>,
    /// Change nothing, but list the scripts that are not in the style, and fail if there is any
    #[arg(long)]
    check: bool,
}

pub(super) fn fmt(options: &Options) -> CliResult {
    let scripts = options.paths.iter().map(|path| scripts(path)).collect::<CliResult<Vec<_>>>()?;
    let failures = scripts.iter().flatten().filter_map(|path| format_file(path, options.check).err());
    if failures.map(Failure::report).count() == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// The scripts and the tests of a game or of a mod. A game's `mods/` may be other people's, and so is left out.
fn scripts(path: &Path) -> CliResult<Vec<PathBuf>> {
    let folder = match path {
        _ if path.is_file() && !path.ends_with(Manifest::PATH) => return Ok(vec![path.into()]),
        _ if path.join(Mod::PATH).exists() => Folder(path.into()),
        _ => GameSource::find(path)?.home(),
    };
    let list = |part| folder.list(part).map_err(|error| cannot("read", &folder.0.join(part), error));
    let paths = [list("scripts")?, list("tests")?].concat();
    Ok(paths.iter().filter(|it| has_extension(it, &["spell"])).map(|it| folder.show(it).into()).collect())
}

fn format_file(path: &Path, only_checks: bool) -> CliResult {
    let (name, mut sources) = (path.display().to_string(), Sources::default());
    let file = sources.decode(&name, &read(path)?).map_err(|error| Failure::errors(&[error], &sources))?;
    let formatted =
        format(sources.text(file)).ok_or_else(|| Failure::errors(&syntax_errors(&sources, file), &sources))?;
    if formatted == sources.text(file) {
        return Ok(());
    }
    say(&name);
    if only_checks {
        return Err(Failure::Reported);
    }
    let edit = |now: &str| {
        if now == sources.text(file) { Ok(formatted.clone()) } else { Err(format!("`{name}` has just been edited")) }
    };
    rewrite(&name, &edit).map_err(Failure::error)
}
