//! What a name is: its declaration and its documentation or, in a breed, each step that has made its value.

use serde_json::{Value, json};

use super::cursor::text_key_at;
use super::{Answer, Question};
use crate::data::BreedPath;
use crate::positions::{range, range_of_bytes};

/// Some text in a block of code, whose fence is longer than any run of backticks in it.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(3.max(1 + text.split(|it| it != '`').map(str::len).max().unwrap_or(0)));
    format!("{fence}{language}\n{text}\n{fence}")
}

pub(super) fn hover(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    let (parts, range) = if let Some(key) =
        text_key_at(&question.text, question.offset).filter(|_| question.is_of_script())
    {
        let said =
            |tag: &String| Some(format!("{tag}: {}", analysis.texts.text(tag, &question.text[key.clone()], &[])?));
        let lines = Vec::from_iter(analysis.texts.tags().iter().filter_map(said));
        (
            Vec::from_iter((!lines.is_empty()).then(|| fenced("text", &lines.join("\n")))),
            range_of_bytes(&question.text, key),
        )
    } else if let Some((span, reference)) = analysis.at(&question.path, question.offset) {
        let described = analysis.describe(reference).into_iter().filter(|it| !it.0.is_empty());
        let origin = analysis.data.paths.get(&span).and_then(|path| provenance(question, path));
        let parts =
            described.flat_map(|(head, doc)| [fenced("spell", &head), doc]).chain(origin.map(|it| fenced("text", &it)));
        (parts.filter(|it| !it.is_empty()).collect(), range(&analysis.sources, span))
    } else {
        return Ok(Value::Null);
    };
    Ok(if parts.is_empty() {
        Value::Null
    } else {
        json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") }, "range": range })
    })
}

/// What `runewheel breeds` says of a breed, of one of its components or of one field. That needs a game with no error.
fn provenance(question: &Question<'_>, (breed, path): &BreedPath) -> Option<String> {
    let mut cartridge = question.project.load(question.documents, question.registry).ok()?;
    let folder = question.project.folder()?;
    std::rc::Rc::get_mut(&mut cartridge)?.sources.shorten_names(&folder.join("").display().to_string());
    let lines = cartridge.explainer().provenance(cartridge.breeds.iter().find(|it| it.name == *breed)?);
    let subject = path.join(".");
    let sections = lines.chunk_by(|_, next| next.starts_with(' ')).enumerate().filter_map(|(at, section)| {
        let name = section[0].split([' ', ':']).next().unwrap_or_default();
        match path.len() {
            0 if at == 0 || !name.contains('.') => Some(&section[..1]),
            1 if name.strip_prefix(&subject).is_some_and(|it| it.starts_with('.')) => Some(&section[..1]),
            1 | 2 if name == subject => Some(section),
            _ => None,
        }
    });
    let without_doc = |line: &String| line.split("  ///").next().unwrap_or_default().to_owned();
    Some(Vec::from_iter(sections.flatten().map(without_doc)).join("\n")).filter(|it| !it.is_empty())
}
