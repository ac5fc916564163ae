//! How fast source becomes code that can run: parsing, checking, generating, verifying and lowering.

use runewheel::spell::Host;
use workloads::Result;
use workloads::{FIRST_WITHOUT_HOST, WORKLOADS, source, timed};

/// The words that declare a name at the start of a line.
const DECLARING: [&str; 5] = ["const ", "enum ", "fn ", "struct ", "var "];

/// `source` with `copy` after each name that it declares, so that it can share a file with its other copies.
fn rename(source: &str, copy: usize) -> String {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    let declared = source.lines().filter_map(|line| DECLARING.iter().find_map(|word| line.strip_prefix(word)));
    let names: Vec<_> = declared.filter_map(|rest| rest.split(ends_word).next()).collect();
    let (mut renamed, mut is_member) = (String::new(), false);
    for piece in source.split_inclusive(ends_word) {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
        let suffix = if names.contains(&word) && !is_member { copy.to_string() } else { String::new() };
        renamed.extend([word, &suffix, end]);
        is_member = renamed.ends_with('.') && !renamed.ends_with("..");
    }
    renamed
}

/// At least this many lines of copies of the workloads, without blank lines or comments.
pub fn program(lines: usize) -> Result<String> {
    let (mut program, mut count) = (String::new(), 0);
    for (copy, (name, _)) in WORKLOADS[FIRST_WITHOUT_HOST..].iter().cycle().enumerate() {
        if count >= lines {
            break;
        }
        let renamed = rename(&source(name, "spell")?, copy);
        for line in renamed.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            program.extend([line, "\n"]);
            count += 1;
        }
    }
    Ok(program)
}

pub fn lines_a_second(program: &str) -> Result<f64> {
    let host = Host::<()>::new();
    let (compiled, time) = timed(|| host.compile("large.spell", program));
    compiled?;
    Ok(program.lines().count() as f64 / time.as_secs_f64())
}
