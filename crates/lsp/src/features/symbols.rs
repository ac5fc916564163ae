//! The declarations of a file and of a project, and the types that are not written.

use runewheel_lang::{Declaration, SymbolKind, Target};
use runewheel_vm::{Span, plain_name};
use serde_json::{Value, json};

use super::{Answer, Question};
use crate::analysis::Analysis;
use crate::data::BREED;
use crate::positions::{file_at, location, range, range_between};

/// The most symbols that a search gives.
const MOST_FOUND: usize = 500;
/// The protocol's kind of symbol that a breed is.
const OBJECT: u8 = 19;

/// The protocol's number for a kind of symbol, unless it is no part of an outline.
fn number(kind: SymbolKind) -> Option<u8> {
    use SymbolKind::*;
    Some(match kind {
        Component => 5,
        Method | Handler => 6,
        Field | Sibling => 8,
        Enum => 10,
        Function | Test | Migration => 12,
        Variable => 13,
        Constant => 14,
        Variant => 22,
        Struct | Alias => 23,
        Event => 24,
        Local | Parameter | Keyword | Name => return None,
    })
}

/// A declaration's name as an outline has it, which is never blank.
fn title(declaration: &Declaration) -> String {
    let is_headed = matches!(declaration.kind, SymbolKind::Test | SymbolKind::Migration);
    if is_headed {
        declaration.head.clone()
    } else {
        format!("{}{}", if declaration.kind == SymbolKind::Handler { "on " } else { "" }, declaration.name)
    }
}

fn breeds(analysis: &Analysis) -> Vec<(Span, &str)> {
    let declared = analysis.data.declared.iter();
    let mut breeds = Vec::from_iter(declared.filter_map(|(target, &span)| match target {
        Target::Named(kind, name) if kind == BREED => Some((span, plain_name(name))),
        _ => None,
    }));
    breeds.sort_unstable();
    breeds
}

pub(super) fn outline(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    let Some(file) = file_at(&analysis.sources, &question.path) else { return Ok(json!([])) };
    let breeds = breeds(&analysis).into_iter().filter(|it| it.0.file == file).map(|(span, name)| {
        json!({ "name": name, "kind": OBJECT, "range": range(&analysis.sources, span), "selectionRange": range(&analysis.sources, span) })
    });
    let whole = Span::start_of(file)..=Span { line: u32::MAX, ..Span::start_of(file) };
    Ok(breeds.chain(children(&analysis, None, whole)).collect())
}

fn children(analysis: &Analysis, owner: Option<Span>, within: std::ops::RangeInclusive<Span>) -> Vec<Value> {
    let own = analysis.index.declarations.range(within).filter(|it| it.1.owner == owner);
    let symbol = |(&span, declaration): (&Span, &Declaration)| {
        let line =
            &analysis.sources.text(span.file)[analysis.sources.bytes(Span { column: 1, len: span.column - 1, ..span })];
        let keywords = line.trim_end_matches(|it: char| it.is_ascii_lowercase() || it == ' ').len();
        let start = Span { column: span.column - line[keywords..].trim_start().len() as u32, ..span };
        Some(json!({
            "name": title(declaration),
            "kind": number(declaration.kind)?,
            "detail": declaration.head,
            "range": range_between(&analysis.sources, start, declaration.end),
            "selectionRange": range(&analysis.sources, span),
            "children": children(analysis, Some(span), span..=declaration.end),
        }))
    };
    own.filter_map(symbol).collect()
}

/// The declarations whose names have the letters of a query in their order.
pub(crate) fn search(analysis: &Analysis, query: &str) -> Vec<Value> {
    let fits = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|it| it == wanted))
    };
    let declarations = analysis.index.declarations.iter().filter_map(|(&span, it)| {
        let owner = it.owner.and_then(|owner| analysis.index.declarations.get(&owner)).map(|owner| &owner.name);
        Some((span, title(it), number(it.kind)?, owner))
    });
    let all = declarations.chain(breeds(analysis).into_iter().map(|(span, name)| (span, name.into(), OBJECT, None)));
    let found = all.filter(|it| fits(&it.1)).filter_map(|(span, name, kind, owner)| {
        Some(json!({ "name": name, "kind": kind, "location": location(&analysis.sources, span)?, "containerName": owner }))
    });
    found.take(MOST_FOUND).collect()
}

pub(super) fn inlay_types(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    let Some(file) = file_at(&analysis.sources, &question.path) else { return Ok(json!([])) };
    let line = |end: &str| question.params["range"][end]["line"].as_u64().map(|it| it.min(1 << 30) as u32 + 1);
    let (first, start) = (line("start").unwrap_or(1), Span::start_of(file));
    let lines = Span { line: first, ..start }..Span { line: line("end").unwrap_or(1 << 30).max(first) + 1, ..start };
    let hints = analysis.index.declarations.range(lines).filter(|it| !it.1.is_typed).filter_map(|(&span, _)| {
        let rest = analysis.sources.text(file)[analysis.sources.bytes(span).end..].trim_start();
        let name = analysis.type_name(analysis.index.references.get(&(span, false))?)?;
        let hint =
            json!({ "position": range(&analysis.sources, span)["end"], "label": format!(": {name}"), "kind": 1 });
        (!rest.starts_with(':') && !rest.starts_with("was ")).then_some(hint)
    });
    Ok(hints.collect())
}
