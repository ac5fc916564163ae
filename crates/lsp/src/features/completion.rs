//! What may be written at the cursor. The checker says so when it comes to the cursor's mark.

use std::collections::BTreeMap;

use runewheel_lang::{CURSOR, SymbolKind};
use serde_json::{Value, json};

use super::cursor::{first_argument_at, string_at, text_key_at, word_at};
use super::{Answer, Question};
use crate::positions::range_of_bytes;

const DECLARATIONS: [&str; 10] =
    ["component", "const", "enum", "event", "fn", "migration", "private", "struct", "test", "var"];
const MEMBERS: [&str; 4] = ["const", "fn", "needs", "on"];

/// The protocol's number for a kind of completion.
fn number(kind: SymbolKind) -> u8 {
    use SymbolKind::*;
    match kind {
        Method | Handler => 2,
        Function | Test | Migration => 3,
        Field | Sibling => 5,
        Variable | Local | Parameter => 6,
        Component => 7,
        Name => 12,
        Enum => 13,
        Keyword => 14,
        Variant => 20,
        Constant => 21,
        Struct | Alias => 22,
        Event => 23,
    }
}

pub(super) fn complete(question: &mut Question<'_>) -> Answer {
    let (text, offset) = (&*question.text, question.offset);
    let Some(open) = question.open() else { return Ok(json!([])) };
    let (string, word) = (string_at(text, offset, &open), word_at(text, offset));
    let range = range_of_bytes(text, string.clone().unwrap_or(word.clone()));
    let item = |label: &str, kind, distance: u8, (detail, doc): (String, String)| {
        // A key with letters other than A to Z goes in quotes.
        let new = if question.is_of_script() || string.is_some() || label.is_ascii() {
            label.into()
        } else {
            format!("\"{label}\"")
        };
        let mut item = json!({ "label": label, "kind": number(kind), "sortText": format!("{distance}{label}"), "textEdit": { "range": range, "newText": new } });
        for (key, value) in [("detail", detail), ("documentation", doc)].into_iter().filter(|it| !it.1.is_empty()) {
            item[key] = value.into();
        }
        item
    };
    let keywords =
        |words: &[&str]| words.iter().map(|it| item(it, SymbolKind::Keyword, 0, Default::default())).collect();
    let starts_line = text[..word.start].rsplit('\n').next().is_some_and(|it| it.trim().is_empty());
    if question.is_of_script() && open.is_empty() && starts_line {
        return Ok(keywords(&DECLARATIONS));
    }
    if first_argument_at(text, offset, "table").is_some() {
        let files = question.project.open(question.documents, |files, _| files.list("data").unwrap_or_default());
        return Ok(files
            .iter()
            .map(|it| item(&it["data/".len()..], SymbolKind::Name, 0, Default::default()))
            .collect());
    }
    let analysis = question.analysis_at_cursor(&open);
    if question.is_of_script() && text_key_at(text, offset).is_some() {
        let said = |key| analysis.texts.text(analysis.texts.tag_or_default(""), key, &[]).unwrap_or_default();
        return Ok(analysis
            .texts
            .keys()
            .map(|key| item(key, SymbolKind::Name, 0, (said(key), String::new())))
            .collect());
    }
    let mut items = BTreeMap::<&str, Value>::new();
    for offer in analysis.index.completions.iter().filter(|it| !it.label.contains(CURSOR)) {
        let kind =
            offer.kind.or(analysis.declaration(&offer.reference.target).map(|it| it.kind)).unwrap_or(SymbolKind::Name);
        let described = || analysis.describe(&offer.reference).into_iter().next().unwrap_or_default();
        items.entry(&offer.label).or_insert_with(|| item(&offer.label, kind, offer.distance, described()));
    }
    if items.is_empty() && question.is_of_script() && open.len() == 1 && starts_line {
        return Ok(keywords(&MEMBERS));
    }
    Ok(items.into_values().collect())
}
