//! From a name to its declaration, and to all its uses.

use runewheel_lang::Target;
use runewheel_vm::{FileId, Span, plain_name};
use serde_json::{Value, json};

use super::cursor::text_key_at;
use super::{Answer, Question};
use crate::analysis::Analysis;
use crate::positions::{location, range, range_of_bytes, unquoted, uri_of};

/// The folder of each kind of asset.
const FOLDERS: [(&str, &str); 4] = [("Image", "sprites"), ("Sound", "sounds"), ("Map", "maps"), ("Font", "fonts")];

pub(super) fn definition(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    if let Some(key) = text_key_at(&question.text, question.offset).filter(|_| question.is_of_script()) {
        return Ok(messages(&analysis, &question.text[key]).filter_map(|it| location(&analysis.sources, it)).collect());
    }
    let Some((_, reference)) = analysis.at(&question.path, question.offset) else { return Ok(Value::Null) };
    let declared = analysis.place_of(&reference.target).and_then(|span| location(&analysis.sources, span));
    Ok(declared.or_else(|| asset(question, &reference.target)).into_iter().collect())
}

/// Where each language has the message of some key.
fn messages<'a>(analysis: &'a Analysis, key: &'a str) -> impl Iterator<Item = Span> + 'a {
    let files = (0..).map(FileId).zip(analysis.sources.names()).filter(|it| it.1.ends_with(".ftl"));
    files.filter_map(move |(file, _)| {
        let is_it = |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with('='));
        let line = analysis.sources.text(file).lines().position(is_it)?;
        Some(Span { file, line: line as u32 + 1, column: 1, len: key.chars().count() as u32 })
    })
}

/// The file of an asset.
fn asset(question: &Question<'_>, target: &Target) -> Option<Value> {
    let Target::Named(kind, name) = target else { return None };
    let path = format!("{}/{}", FOLDERS.iter().find(|it| it.0 == kind)?.1, plain_name(name).split('#').next()?);
    let places = question.project.open(question.documents, |files, mods| {
        Vec::from_iter(mods.iter().flatten().map(|it| it.show(&path)).rev().chain([files.show(&path)]))
    });
    let file = places.into_iter().find(|it| std::path::Path::new(it).is_file())?;
    Some(json!({ "uri": uri_of(file)?, "range": range_of_bytes("", 0..0) }))
}

/// Each place that names what the cursor is on.
fn uses(analysis: &Analysis, question: &Question<'_>, with_declaration: bool) -> Vec<Span> {
    let Some((_, reference)) = analysis.at(&question.path, question.offset) else { return Vec::new() };
    let declaration = analysis.place_of(&reference.target).filter(|_| !with_declaration);
    let spans = analysis.uses(&reference.target).map(|it| it.0).filter(|&it| Some(it) != declaration);
    spans.map(|it| unquoted(&analysis.sources, it)).collect()
}

pub(super) fn references(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    let spans = uses(&analysis, question, question.params["context"]["includeDeclaration"] != false);
    Ok(spans.into_iter().filter_map(|it| location(&analysis.sources, it)).collect())
}

pub(super) fn highlights(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    let here = uses(&analysis, question, true)
        .into_iter()
        .filter(|it| question.path == std::path::Path::new(analysis.sources.name(it.file)));
    Ok(here.map(|it| json!({ "range": range(&analysis.sources, it) })).collect())
}
