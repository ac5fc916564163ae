//! Quick fixes. Whatever an error's help quotes is tried in the error's place, and offered if the game then has one less.

use std::ops::Range;

use runewheel_lang::{Diagnostic, Sources, Target};
use runewheel_vm::Span;
use serde_json::{Value, json};

use super::diagnostics::{self, to_protocol};
use super::{Answer, Question};
use crate::positions::{file_at, offset, range_of_bytes, unquoted, uri_of};

/// The most diagnostics that fixes are tried for at once, since each try loads the game.
const MOST: usize = 3;

/// Some bytes of the file, and what is to stand there.
type Edit = (Range<usize>, String);

pub(super) fn quick_fixes(question: &mut Question<'_>) -> Answer {
    let [start, end] = ["start", "end"].map(|it| offset(&question.text, &question.params["range"][it]));
    let (found, counts) = diagnostics::with(
        &question.project,
        question.documents,
        question.registry,
        |all @ [errors, warnings], sources| {
            let is_here = |span: &Span| {
                Some(span.file) == file_at(sources, &question.path)
                    && sources.bytes(*span).start <= end
                    && start <= sources.bytes(*span).end
            };
            let here = errors.iter().chain(warnings).filter_map(|it| Some((it, it.span.filter(is_here)?))).take(MOST);
            let found = here.map(|(it, span)| {
                (it.clone(), to_protocol(it, !errors.is_empty(), sources), suggestions(it, span, sources))
            });
            (Vec::from_iter(found), all.map(<[_]>::len))
        },
    );
    let mut actions = Vec::new();
    for (diagnostic, shown, mut edits) in found {
        edits.extend(making_variable(question, &diagnostic));
        for (bytes, new) in edits {
            let text = [&question.text[..bytes.start], &new, &question.text[bytes.end..]].concat();
            // Mending one error may bring others to light, though not on its own line.
            let is_better = diagnostics::with(
                &question.project,
                &question.with_text(&text),
                question.registry,
                |all @ [errors, _], _| {
                    let line = |it: &Diagnostic| it.span.map(|span| (span.file, span.line));
                    all.map(<[_]>::len) < counts
                        || (counts[0] > 0 && errors.iter().all(|it| line(it) != line(&diagnostic)))
                },
            );
            let edit = json!({ "changes": { uri_of(&question.path).unwrap_or_default(): [{ "range": range_of_bytes(&question.text, bytes.clone()), "newText": new }] } });
            let title = format!("Change `{}` to `{new}`", &question.text[bytes]);
            actions.extend(is_better.then(|| json!({ "title": title, "kind": "quickfix", "diagnostics": [shown], "isPreferred": true, "edit": edit })));
        }
    }
    Ok(Value::Array(actions))
}

/// What a diagnostic's help may mean to stand in its place.
fn suggestions(diagnostic: &Diagnostic, span: Span, sources: &Sources) -> Vec<Edit> {
    let (help, bytes) = (diagnostic.help.as_deref().unwrap_or_default(), sources.bytes(unquoted(sources, span)));
    let old = &sources.text(span.file)[bytes.clone()];
    let news = match help {
        _ if help.starts_with("choose from") || old.is_empty() => Vec::new(),
        _ if help.ends_with("start its name with `_`") => vec![format!("_{old}")],
        _ if help.ends_with(", in quotes") => vec![format!("\"{old}\"")],
        _ => {
            let quoted = help
                .split('`')
                .skip(1)
                .step_by(2)
                .map(|it| it.strip_prefix("on ").unwrap_or(it))
                .filter(|it| !it.contains('…'));
            // A word such as `not` needs the space that a sign did without.
            let is_glued = |new: &str| {
                new.ends_with(char::is_alphabetic)
                    && sources.text(span.file)[bytes.end..].starts_with(char::is_alphanumeric)
            };
            quoted.map(|it| format!("{it}{}", if is_glued(it) { " " } else { "" })).take(MOST).collect()
        }
    };
    news.into_iter().filter(|new| new != old).map(|new| (bytes.clone(), new)).collect()
}

/// The edit that makes a `let` a `var`, where that is what a diagnostic's help is about.
fn making_variable(question: &mut Question<'_>, diagnostic: &Diagnostic) -> Option<Edit> {
    let span = diagnostic.span.filter(|_| diagnostic.help.as_ref().is_some_and(|it| it.contains("`var")))?;
    let analysis = question.analysis();
    let Target::Declared(local) = analysis.index.at(span).next()?.1.target else { return None };
    let before = question.text.get(..analysis.sources.bytes(local).start).filter(|_| local.file == span.file)?;
    let start = before.trim_end().strip_suffix("let")?.len();
    Some((start..start + 3, "var".into()))
}
