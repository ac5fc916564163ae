//! `runewheel check`.

use std::path::Path;

use runewheel_lang::{Diagnostic, Sources};
use serde_json::{Value, json};

use super::Parts;
use super::output::{Failure, Outcome, say, say_json};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Print the errors and warnings as JSON, for an editor
    #[arg(long)]
    json: bool,
}

/// `name` is what the user has called the game.
pub(super) fn check(game: Result<Parts, Diagnostic>, name: Option<&Path>, options: &Options) -> Outcome {
    if options.json {
        return match game.map(|game| game.load_quietly()) {
            Ok(Ok(game)) => list(&[], &game.warnings, &game.sources),
            Ok(Err(errors)) => list(&errors.diagnostics, &[], &errors.sources),
            Err(error) => list(&[error], &[], &Sources::default()),
        };
    }
    let game = game?.load()?;
    say(&format!("{}no errors", name.map(|name| format!("{}: ", name.display())).unwrap_or_default()));
    for it in &game.manifest.mods {
        say(format!("  with the mod {} {}", it.name, it.version).trim_end());
    }
    Ok(())
}

fn list(errors: &[Diagnostic], warnings: &[Diagnostic], sources: &Sources) -> Outcome {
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
