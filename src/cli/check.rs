//! `runewheel check`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::read_limited;
use runewheel_game::{Cartridge, Errors, Save};
use runewheel_lang::{Diagnostic, Sources};
use runewheel_platform::Message;
use serde_json::{Value, json};

use super::GameSource;
use super::lock::LockFile;
use super::output::{CliResult, Failure, say, say_json};
use super::run::LARGEST_STORED;
use super::source::{verify, warn};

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
    // Saves are checked against the game as it is played, which lacks what is under `tests/`.
    let load = |source: &GameSource| Ok::<_, Errors>((source.load_with_tests()?, source.load_quietly()?));
    if options.json {
        return match game.map(|source| (load(&source), source)) {
            Ok((Ok((tested, played)), source)) => {
                let (errors, sources) = errors_of_saves(&source, &tested, &played, options);
                let [damaged, doubted] = played.assets.verify();
                let warnings = [&tested.warnings[..], &tested.lints, &tested.text_lints(), &doubted].concat();
                list(&[errors, damaged].concat(), sources, &warnings, &tested.sources)
            }
            Ok((Err(errors), _)) => list(&errors.diagnostics, &errors.sources, &[], &errors.sources),
            Err(error) => list(&[error], &Sources::default(), &[], &Sources::default()),
        };
    }
    let source = game?;
    let (tested, game) = load(&source)?;
    let tested = warn(tested);
    tested
        .lints
        .iter()
        .chain(&tested.text_lints())
        .for_each(|lint| Message::Notice(lint.render_warning(&tested.sources)).write());
    verify(&game)?;
    let (diagnostics, sources) = errors_of_saves(&source, &tested, &game, options);
    if !diagnostics.is_empty() {
        return Err(Failure::errors(&diagnostics, sources));
    }
    say(&format!("{}no errors", name.map(|name| format!("{}: ", name.display())).unwrap_or_default()));
    for it in &game.manifest.mods {
        say(format!("  with the mod {} {}", it.name, it.version).trim_end());
    }
    Ok(())
}

/// The errors about saves, which do not keep a game from running, with the sources that they point into.
fn errors_of_saves<'a>(
    source: &GameSource,
    tested: &'a Cartridge,
    game: &'a Rc<Cartridge>,
    options: &Options,
) -> (Vec<Diagnostic>, &'a Sources) {
    let harms = match &options.save {
        None => LockFile::of(source).map(|lock| lock.harms(game)),
        Some(path) => {
            let save =
                read_limited(path, LARGEST_STORED).map_err(|it| it.to_string()).and_then(|it| Save::from_bytes(&it));
            let unreadable = |cause| Diagnostic::new(None, format!("cannot read `{}`: {cause}", path.display()));
            save.map(|save| game.check_save(&save)).map_err(unreadable)
        }
    };
    match harms.unwrap_or_else(|error| vec![error]) {
        harms if harms.is_empty() => {
            (tested.unreadable_test_saves().chain(tested.unknown_tags()).collect(), &tested.sources)
        }
        harms => (harms, &game.sources),
    }
}

fn list(errors: &[Diagnostic], of_errors: &Sources, warnings: &[Diagnostic], of_warnings: &Sources) -> CliResult {
    let describe = |Diagnostic { message, span, help, notes }: &Diagnostic, sources: &Sources| {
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
    let all =
        |diagnostics: &[Diagnostic], sources| Value::from_iter(diagnostics.iter().map(|it| describe(it, sources)));
    say_json(&json!({ "errors": all(errors, of_errors), "warnings": all(warnings, of_warnings) }).to_string());
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
