//! `runewheel check`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::read_limited;
use runewheel_game::{Cartridge, Save};
use runewheel_lang::{Diagnostic, Sources};
use serde_json::{Value, json};

use super::GameSource;
use super::lock::LockFile;
use super::output::{CliResult, Failure, say, say_json};
use super::run::LARGEST_STORED;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Print the errors and warnings as JSON, for an editor
    #[arg(long)]
    json: bool,
    /// List what loading this save would lose, in place of what any save from a packed build could
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

/// Runs `runewheel check`. `name` is what the user has called the game.
pub(super) fn check(game: Result<GameSource, Diagnostic>, name: Option<&Path>, options: &Options) -> CliResult {
    if options.json {
        return match game.map(|source| (source.load_quietly(), source)) {
            Ok((Ok(game), source)) => list(&errors_of_saves(&source, &game, options), &game.warnings, &game.sources),
            Ok((Err(errors), _)) => list(&errors.diagnostics, &[], &errors.sources),
            Err(error) => list(&[error], &[], &Sources::default()),
        };
    }
    let source = game?;
    let game = source.load()?;
    let diagnostics = errors_of_saves(&source, &game, options);
    if !diagnostics.is_empty() {
        return Err(Failure::errors(&diagnostics, &game.sources));
    }
    say(&format!("{}no errors", name.map(|name| format!("{}: ", name.display())).unwrap_or_default()));
    for it in &game.manifest.mods {
        say(format!("  with the mod {} {}", it.name, it.version).trim_end());
    }
    Ok(())
}

/// The errors about saves, which do not keep a game from running.
fn errors_of_saves(source: &GameSource, game: &Rc<Cartridge>, options: &Options) -> Vec<Diagnostic> {
    let harms = match &options.save {
        None => LockFile::of(source).map(|lock| lock.harms(game)),
        Some(path) => {
            let save =
                read_limited(path, LARGEST_STORED).map_err(|it| it.to_string()).and_then(|it| Save::from_bytes(&it));
            let unreadable = |cause| Diagnostic::new(None, format!("cannot read `{}`: {cause}", path.display()));
            save.map(|save| game.check_save(&save)).map_err(unreadable)
        }
    };
    // The saves that tests start from are not packed.
    game.unreadable_test_saves()
        .filter(|_| source.packed.is_none())
        .chain(harms.unwrap_or_else(|error| vec![error]))
        .collect()
}

fn list(errors: &[Diagnostic], warnings: &[Diagnostic], sources: &Sources) -> CliResult {
    let describe = |Diagnostic { message, span, help, notes }: &Diagnostic| {
        json!({
            "file": span.map(|it| sources.name(it.file)),
            "line": span.map(|it| it.line),
            "column": span.map(|it| it.column),
            "end_column": span.map(|it| it.column + it.len),
            "message": message,
            "help": help,
            "notes": notes,
        })
    };
    let all = |diagnostics: &[Diagnostic]| Value::from_iter(diagnostics.iter().map(describe));
    say_json(&json!({ "errors": all(errors), "warnings": all(warnings) }).to_string());
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
