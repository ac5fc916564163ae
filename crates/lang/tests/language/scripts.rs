//! Runs the scripts under `scripts/`, each of which has its answers beside it.
//!
//! A line that starts with `// ---` begins a new script. `// prints:` gives a line of output. `// error:`, `// note:`,
//! `// help:` and `// fault:` give a report about the last line of code. Nothing else may be printed or reported.

use std::fmt::Write;
use std::path::Path;

use runewheel_lang::Diagnostic;

use crate::host::Game;

const KINDS: [&str; 5] = ["prints", "error", "note", "help", "fault"];

pub(crate) struct Script {
    file: String,
    /// How many lines of the file come before the script.
    offset: usize,
    pub(crate) source: String,
}

/// The scripts in one folder of `scripts/`.
pub(crate) fn load(folder: &str) -> Vec<Script> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language/scripts").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut scripts = Vec::new();
    for path in paths {
        for (offset, line) in std::fs::read_to_string(&path).unwrap().lines().enumerate() {
            if offset == 0 || line.starts_with("// ---") {
                scripts.push(Script { file: path.display().to_string(), offset, source: String::new() });
            }
            writeln!(scripts.last_mut().unwrap().source, "{line}").unwrap();
        }
    }
    scripts
}

impl Script {
    /// Formats an answer. `line` counts from 1 within the script. Output is compared in order, and so has no line.
    fn answer(&self, line: usize, kind: &str, text: &str) -> String {
        if kind == "prints" { format!("prints: {text}") } else { format!("{} {kind}: {text}", self.offset + line) }
    }

    fn expected(&self) -> Vec<String> {
        let (mut answers, mut code_line) = (Vec::new(), 0);
        for (number, line) in (1..).zip(self.source.lines()) {
            if !line.trim_start().starts_with("//") {
                code_line = number;
            }
            for kind in KINDS {
                if let Some((_, text)) = line.split_once(&format!("// {kind}:")) {
                    answers.push(self.answer(code_line, kind, text.strip_prefix(' ').unwrap_or(text)));
                }
            }
        }
        // A fault comes after all output, wherever its line is.
        answers.sort_by_key(|answer| !answer.starts_with("prints"));
        answers
    }

    fn report(&self, kind: &str, error: &Diagnostic) -> Vec<String> {
        let line = error.span.map_or(0, |span| span.line as usize);
        let notes = error.notes.iter().map(|note| ("note", note));
        let parts = [(kind, &error.message)].into_iter().chain(notes).chain(error.help.iter().map(|it| ("help", it)));
        parts.map(|(kind, text)| self.answer(line, kind, text)).collect()
    }

    fn found(&self, game: &Game) -> Vec<String> {
        let link = |module| game.link(module).map_err(|refusal| vec![refusal.into()]);
        let program = match game.compile(&self.source).and_then(link) {
            Ok(program) => program,
            Err(errors) => return errors.iter().flat_map(|error| self.report("error", error)).collect(),
        };
        let (printed, fault) = game.run_both_ways(&program, 5_000_000);
        let fault = fault.iter().flat_map(|fault| {
            self.report("fault", &Diagnostic::new(Diagnostic::place_of(fault, program.module()), fault.message()))
        });
        printed.iter().map(|line| self.answer(0, "prints", line)).chain(fault).collect()
    }
}

fn check(folder: &str) {
    let (game, mut failures) = (Game::new(), String::new());
    for script in load(folder) {
        let expected = script.expected();
        let found = script.found(&game);
        if expected != found || expected.is_empty() {
            writeln!(failures, "{}:{}", script.file, script.offset + 1).unwrap();
            let same = expected.iter().zip(&found).take_while(|(expected, found)| expected == found).count();
            for answer in &expected[same..] {
                writeln!(failures, "  expected {answer}").unwrap();
            }
            for answer in &found[same..] {
                writeln!(failures, "  found    {answer}").unwrap();
            }
        }
    }
    assert!(failures.is_empty(), "these scripts have other answers, or none:\n{failures}");
}

#[test]
fn the_language_runs() {
    check("runs");
}

#[test]
fn the_library_runs() {
    check("library");
}

#[test]
fn mistakes_are_explained() {
    check("errors");
}
