//! Renaming across scripts and breeds. The result is checked before it is offered, and keeps players' saves with `was`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runewheel_content::{Manifest, Mod};
use runewheel_game::Lock;
use runewheel_lang::{Declaration, Sources, SymbolKind, Target, syntax_errors};
use runewheel_vm::{FileId, Span, plain_name};
use serde_json::{Value, json};

use super::{Answer, Question, diagnostics};
use crate::analysis::Analysis;
use crate::data::BREED;
use crate::positions::{file_at, find_word, range, text_of, unquoted, uri_of, words_in};
use crate::project::Documents;

/// Some places, and what is to stand at each. A place may be empty.
type Edits = BTreeMap<Span, String>;

/// What the cursor is on, where that is declared, and its name's place at the cursor.
fn subject(analysis: &Analysis, question: &Question<'_>) -> Result<(Target, Span, Span), String> {
    let (span, reference) = analysis.at(&question.path, question.offset).ok_or("there is no name here")?;
    let kind = analysis.declaration(&reference.target).map(|it| it.kind);
    match (&reference.target, analysis.place_of(&reference.target)) {
        (Target::Named(kind, _), _) if kind != BREED => {
            Err("only what a script declares, or a breed, can be renamed here".into())
        }
        _ if matches!(kind, Some(SymbolKind::Test | SymbolKind::Migration)) => {
            Err("nothing refers to this, so just edit it".into())
        }
        (target, Some(place)) if Path::new(analysis.sources.name(place.file)).is_absolute() => {
            Ok((target.clone(), place, span))
        }
        _ => Err("this is declared by the engine or in Rust, and not in the game's files".into()),
    }
}

pub(super) fn prepare(question: &mut Question<'_>) -> Answer {
    let analysis = question.analysis();
    subject(&analysis, question).map(|(.., span)| range(&analysis.sources, unquoted(&analysis.sources, span)))
}

pub(super) fn rename(question: &mut Question<'_>) -> Answer {
    let (analysis, new) = (question.analysis(), question.params["newName"].as_str().unwrap_or_default());
    let (sources, (target, place, _)) = (&analysis.sources, subject(&analysis, question)?);
    let old = text_of(sources, unquoted(sources, place));
    let is_breed = matches!(target, Target::Named(..));
    if !runewheel_lang::is_name(new) && (!is_breed || new.is_empty() || new.contains(['"', '\'', '\\', '{', '}', '\n']))
    {
        return Err(format!("`{new}` cannot be a name"));
    } else if new == old {
        return Ok(json!({ "changes": {} }));
    }
    let mut edits =
        Edits::from_iter(analysis.uses(&target).map(|(span, is_label)| respelt(&analysis, (span, is_label), new)));
    let mut uses = edits.len();
    let lock = question.project.folder().and_then(|it| std::fs::read_to_string(it.join(Lock::PATH)).ok());
    let lock = lock
        .map(|text| Lock::from_text(&text).map_err(|cause| format!("{} cannot be read: {cause}", Lock::PATH)))
        .transpose()?;
    match (&target, analysis.declaration(&target)) {
        (Target::Named(_, full), _) if lock.as_ref().is_some_and(|it| it.mentions(&[], plain_name(full))) => {
            let (span, text, is_named) = breed_was(&analysis, full, place, [old, new]);
            uses += usize::from(is_named);
            edits.insert(span, text);
        }
        (_, Some(declaration)) => edits.extend(script_was(&analysis, (place, declaration), new, lock.as_ref())),
        _ => {}
    }
    let before = errors(question, question.documents);
    let after = errors(question, &applied(sources, &edits, question.documents));
    let paths = after.iter().filter(|it| !before.contains(it)).flat_map(|it| paths_naming(sources, it, old));
    let paths = Vec::from_iter(paths.filter(|it| !edits.keys().any(|own| (own.file, own.line) == (it.file, it.line))));
    edits.extend(paths.into_iter().map(|it| (it, new.into())));
    let documents = applied(sources, &edits, question.documents);
    let after = errors(question, &documents);
    if after.len() > before.len()
        && let Some(Error { message, place }) = after.iter().find(|it| !before.contains(it))
    {
        let place = place.as_ref().map(|(file, line)| format!(", at {file}:{line}")).unwrap_or_default();
        return Err(format!("that would make an error: {message}{place}"));
    }
    let renamed = question.analyses.get(&question.project, &documents, question.registry);
    let now = renamed.at(sources.name(place.file).as_ref(), shifted(sources, &edits, place));
    if now.map(|(_, reference)| renamed.uses(&reference.target).count()) != Some(uses) {
        return Err(format!("`{new}` already means something else where `{old}` is seen, so one would hide the other"));
    }
    let is_in_data =
        |it: &Declaration| matches!(it.kind, SymbolKind::Component | SymbolKind::Field | SymbolKind::Variant);
    let mut files = unparsed_uses(sources, &edits, old);
    if is_breed || analysis.declaration(&target).is_some_and(is_in_data) {
        files.extend(left_over(question, old));
    }
    question.warning = (!files.is_empty())
        .then(|| format!("`{old}` also stands in {}. Where it means the same, rename it there too.", files.join(", ")));
    workspace_edit(question, sources, edits, old)
}

/// The scripts that still have a name after some edits, and in which a syntax error may have hidden that it is a use.
fn unparsed_uses(sources: &Sources, edits: &Edits, name: &str) -> Vec<String> {
    let is_left = |file| find_word(sources.text(file), name).any(|it| !edits.contains_key(&sources.span(file, it)));
    let scripts = (0..).map(FileId).zip(sources.names()).filter(|it| it.1.ends_with(".spell"));
    scripts
        .filter(|&(file, _)| is_left(file) && !syntax_errors(sources, file).is_empty())
        .map(|it| it.1.into())
        .collect()
}

fn workspace_edit(question: &Question<'_>, sources: &Sources, edits: Edits, old: &str) -> Answer {
    let mut changes = BTreeMap::<_, Vec<Value>>::new();
    for (span, text) in edits {
        let name = sources.name(span.file);
        let is_editable = Path::new(name).is_file() || question.documents.contains_key(Path::new(name));
        let uri = uri_of(name)
            .filter(|_| is_editable)
            .ok_or_else(|| format!("`{old}` is also named in {name}, which cannot be edited"))?;
        changes.entry(uri).or_default().push(json!({ "range": range(sources, span), "newText": text }));
    }
    Ok(json!({ "changes": changes }))
}

/// The edit of one use.
fn respelt(analysis: &Analysis, (span, is_label): (Span, bool), new: &str) -> (Span, String) {
    let (sources, inner) = (&analysis.sources, unquoted(&analysis.sources, span));
    let is_bare_key = inner == span
        && sources.name(span.file).ends_with(".toml")
        && !sources.text(span.file)[..sources.bytes(span).start].ends_with(['"', '\'']);
    let text = match (analysis.index.references.contains_key(&(span, !is_label)), is_label) {
        // In `Point { x }`, the field and its value no longer share a name.
        (true, true) => format!("{new}: {}", text_of(sources, span)),
        (true, false) => format!("{}: {new}", text_of(sources, span)),
        _ if is_bare_key => as_key(new),
        _ => new.into(),
    };
    (inner, text)
}

/// A name as a key of TOML.
fn as_key(name: &str) -> String {
    if name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)) {
        name.into()
    } else {
        format!("\"{name}\"")
    }
}

/// The empty place after a span.
fn after(span: Span) -> Span {
    Span { column: span.column + span.len, len: 0, ..span }
}

/// The edits of a declaration's `was`: it gains the old name if a save may have that, and loses the new one.
fn script_was(
    analysis: &Analysis,
    (place, declaration): (Span, &Declaration),
    new: &str,
    lock: Option<&Lock>,
) -> Edits {
    let (sources, mut edits) = (&analysis.sources, Edits::new());
    let owner = declaration.owner.and_then(|it| analysis.index.declarations.get(&it));
    // A variant's values are listed with its enum.
    let owner = owner.map(|it| {
        it.owner
            .filter(|_| it.kind == SymbolKind::Variant)
            .and_then(|it| analysis.index.declarations.get(&it))
            .unwrap_or(it)
    });
    let owners = Vec::from_iter(owner.iter().flat_map(|it| it.former.iter().map(|it| &*it.0).chain([&*it.name])));
    let has_was = !matches!(declaration.kind, SymbolKind::Alias | SymbolKind::Sibling);
    let is_needed = has_was && lock.is_some_and(|it| it.mentions(&owners, &declaration.name));
    match (declaration.former.iter().position(|it| it.0 == new), is_needed) {
        (Some(at), true) => _ = edits.insert(declaration.former[at].1, declaration.name.clone()),
        (Some(at), false) => {
            // Any name after it takes over its `was` or its comma.
            let span = declaration.former[at].1;
            let before = sources.text(span.file)[..sources.bytes(span).start].trim_end();
            let start = before.strip_suffix("was").or(before.strip_suffix(',')).unwrap_or(before).trim_end().len();
            let bytes = declaration
                .former
                .get(at + 1)
                .map_or(start..sources.bytes(span).end, |next| sources.bytes(span).start..sources.bytes(next.1).start);
            edits.insert(sources.span(span.file, bytes), String::new());
        }
        (None, true) => {
            let end = declaration.last_generic.map_or(sources.bytes(place).end, |it| {
                let start = sources.bytes(it).end;
                start + sources.text(it.file)[start..].find('>').map_or(0, |at| at + 1)
            });
            edits.insert(sources.span(place.file, end..end), format!(" was {}", declaration.name));
        }
        (None, false) => {}
    }
    edits
}

/// The edit that adds a name to a breed's `was`, and whether that names the breed once more.
fn breed_was(analysis: &Analysis, full: &str, place: Span, [old, new]: [&str; 2]) -> (Span, String, bool) {
    let (sources, key) = (&analysis.sources, as_key(new));
    let (text, bytes) = (sources.text(place.file), sources.bytes(place));
    let line = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1)
        ..text[bytes.end..].find('\n').map_or(text.len(), |at| bytes.end + at);
    let at = |offset: usize| sources.span(place.file, offset..offset);
    let rest = text[bytes.end..line.end].trim_start();
    let (span, added) = match analysis.data.former.get(full) {
        Some(&span) if text_of(sources, span) == "[" => (after(span), format!("\"{old}\", ")),
        Some(&span) => (span, format!("[\"{old}\", {}]", text_of(sources, span))),
        None if rest.starts_with(']') => (at(line.end), format!("\nwas = \"{old}\"")),
        None if rest.starts_with('=') && rest.contains('{') => {
            let inside = line.end - rest.len() + rest.find('{').unwrap_or(0) + 1;
            (
                at(inside),
                format!(" was = \"{old}\"{}", if text[inside..].trim_start().starts_with('}') { " " } else { "," }),
            )
        }
        // The breed is first named as the start of a longer key, with dots or in a heading.
        None if text[line.clone()].trim_start().starts_with('[') => {
            return (at(line.start), format!("[{key}]\nwas = \"{old}\"\n\n"), true);
        }
        None => return (at(line.end), format!("\n{key}.was = \"{old}\""), true),
    };
    (span, added, false)
}

/// The open files, and all others that are edited, with the edits made.
fn applied(sources: &Sources, edits: &Edits, documents: &Documents) -> Documents {
    let mut texts = BTreeMap::<PathBuf, String>::new();
    for (&span, new) in edits.iter().rev() {
        texts
            .entry(sources.name(span.file).into())
            .or_insert_with(|| sources.text(span.file).into())
            .replace_range(sources.bytes(span), new);
    }
    documents.clone().into_iter().chain(texts.into_iter().map(|(path, text)| (path, text.into()))).collect()
}

/// Where a place starts in its file once the edits are made.
fn shifted(sources: &Sources, edits: &Edits, place: Span) -> usize {
    let earlier = edits.range(Span::start_of(place.file)..place);
    earlier.fold(sources.bytes(place).start, |at, (&span, new)| at + new.len() - sources.bytes(span).len())
}

/// An error, with its file's name and its line.
#[derive(PartialEq)]
struct Error {
    message: String,
    place: Option<(String, u32)>,
}

fn errors(question: &Question<'_>, documents: &Documents) -> Vec<Error> {
    diagnostics::with(&question.project, documents, question.registry, |[errors, _], sources| {
        let place = |span: Span| (sources.name(span.file).into(), span.line);
        errors.iter().map(|it| Error { message: it.message.clone(), place: it.span.map(place) }).collect()
    })
}

/// Where a name stands on an error's line, if that is one with a path as saves have them: in `restart` or in a manifest.
fn paths_naming(sources: &Sources, error: &Error, name: &str) -> Vec<Span> {
    let line = error.place.as_ref().and_then(|(file, line)| {
        Some(Span { file: file_at(sources, file.as_ref())?, line: *line, column: 1, len: 1 << 20 })
    });
    let has_paths = |&line: &Span| {
        text_of(sources, line).contains("restart(")
            || [Manifest::PATH, Mod::PATH].iter().any(|it| sources.name(line.file).ends_with(it))
    };
    line.filter(has_paths)
        .into_iter()
        .flat_map(|line| words_in(sources, line, name))
        .filter(|&it| text_of(sources, it) == name)
        .collect()
}

/// The files in which a name may go on to stand for the same: maps, which are left to their own editor, and
/// texts whose keys a script may put together from it.
fn left_over(question: &Question<'_>, name: &str) -> Vec<String> {
    let is_in_key = |text: &str| {
        text.lines().filter_map(|it| it.split_once('=')).any(|(key, _)| find_word(key, name).next().is_some())
    };
    question.project.open(question.documents, |files, _| {
        let has_it = |path: &String| {
            let text = String::from_utf8(files.read(path).unwrap_or_default()).unwrap_or_default();
            if path.starts_with("text") { is_in_key(&text) } else { find_word(&text, name).next().is_some() }
        };
        Vec::from_iter(["maps", "text"].into_iter().flat_map(|it| files.list(it).unwrap_or_default()).filter(has_it))
    })
}
