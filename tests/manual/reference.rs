//! The manual's page of natives, from the table that the checker and the interpreter use.

use runewheel_vm::{Effect, Signature, Style};

const INTRODUCTION: &str = "\
# Natives

Everything that a script can call. `T` and `U` stand for any type. Where a name has several lines, the first that fits
the arguments is taken. `wait`, `wait_until`, `PI` and `TAU` belong to [the language](spell.md).

The last column says what a native does besides giving its result. `on draw` cannot use those that change something or
use random numbers, only `on draw` can use those that draw, and a constant can use neither these nor those that read the game.

This page is generated from the table of natives and the prelude: `UPDATE=1 cargo test --test manual` rewrites it.
";

/// `docs/natives.md`.
pub(crate) fn reference_page() -> String {
    let natives = runewheel_game::Registry::default();
    let listed: Vec<_> =
        natives.signatures().iter().filter(|native| native.style != Style::Operator && !native.is_internal()).collect();
    let sections = listed.chunk_by(|a, b| a.section == b.section).map(|natives| {
        let rows: String = natives.iter().copied().map(row).collect();
        format!("\n## {}\n\n| Native | Meaning | Effect |\n|---|---|---|\n{rows}", natives[0].section)
    });
    [INTRODUCTION.to_owned()].into_iter().chain(sections).chain([prelude()]).collect()
}

/// The sections of the prelude, from its `// #` headings and its doc comments.
fn prelude() -> String {
    let (mut page, mut owner) = (String::new(), "");
    let lines = Vec::from_iter(runewheel_lang::PRELUDE.lines().chain(runewheel_game::PRELUDE.lines()));
    for [line, next] in lines.array_windows() {
        if let Some(title) = line.strip_prefix("// # ") {
            let guide = if title == "Widgets" { "ui.md" } else { "library.md" };
            page += &format!(
                "\n## {title}\n\nThese are [written in Spell]({guide}).\n\n| Declaration | Meaning |\n|---|---|\n"
            );
        } else if let Some(doc) = line.trim().strip_prefix("/// ") {
            // A result's type may have braces too, but no space after them.
            let head = next.trim().split(" { ").next().unwrap().trim_end_matches(" {").trim_start_matches("fn ");
            owner = head.strip_prefix("struct ").unwrap_or(owner);
            let head = if line.starts_with(' ') { format!("{owner}.{head}") } else { head.into() };
            page += &format!("| `{}` | {doc} |\n", head.replace('|', "\\|"));
        }
    }
    page
}

fn row(native: &Signature) -> String {
    let effect = match native.effect {
        Effect::Pure | Effect::Fails => "",
        Effect::Reads => "reads the game",
        Effect::ChangesReceiver => "changes it",
        Effect::Changes => "changes the game",
        Effect::Random => "uses random numbers",
        Effect::Draws => "draws",
    };
    format!("| `{}` | {} | {effect} |\n", native.to_string().replace('|', "\\|"), native.doc.replace('|', "\\|"))
}
