//! A project's errors and warnings, which are those of loading it.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use runewheel_content::{Manifest, Mod};
use runewheel_game::{Errors, Names, Purpose, Registry};
use runewheel_lang::{Diagnostic, Sources, errors_in, syntax_errors};
use runewheel_vm::FileId;
use serde_json::{Value, json};

use crate::positions::{file_at, range, range_of_bytes, uri_of};
use crate::project::{Documents, Project};

/// The most bytes of script in a project that is loaded whole after each key.
const SMALL: usize = 150_000;
const ORPHAN: &str = "only the syntax of this mod is checked, as its game is not known";

/// Calls `read` with a project's errors, its warnings, and the files that those are in.
pub(super) fn with<T>(
    project: &Project,
    documents: &Documents,
    registry: &Rc<Registry>,
    read: impl FnOnce([&[Diagnostic]; 2], &Sources) -> T,
) -> T {
    match (project.load(documents, registry), project) {
        (Ok(cartridge), _) => read([&[], &[&cartridge.warnings[..], &cartridge.lints].concat()], &cartridge.sources),
        (Err(Errors { sources, .. }), Project::Orphan(_)) => {
            let scripts = (0..).map(FileId).zip(sources.names()).filter(|it| it.1.ends_with(".spell"));
            let errors = Vec::from_iter(scripts.flat_map(|(file, _)| syntax_errors(&sources, file)));
            let warning =
                Diagnostic::new(None, ORPHAN).help("put it in the game's mods/, or give the server the setting `game`");
            read([&errors, &[warning]], &sources)
        }
        (Err(Errors { diagnostics, sources }), _) => read([&diagnostics, &[]], &sources),
    }
}

pub(super) fn to_protocol(diagnostic: &Diagnostic, is_error: bool, sources: &Sources) -> Value {
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.help).map(String::as_str);
    json!({
        "range": diagnostic.span.map_or_else(|| range_of_bytes("", 0..0), |span| range(sources, span)),
        "severity": if is_error { 1 } else { 2 },
        "source": "runewheel",
        "message": Vec::from_iter(lines).join("\n"),
    })
}

/// The errors that one script has by itself, unless the project is small enough to be loaded whole at once.
pub(crate) fn of_script(
    project: &Project,
    documents: &Documents,
    registry: &Registry,
    path: &Path,
) -> Option<Vec<Value>> {
    project.open(documents, |files, mods| {
        let Names { reader, interface, scripts, .. } = Names::read(files, mods, registry, Purpose::Edit);
        let (mut sources, scripts) = (reader.sources, Vec::from_iter(scripts.into_iter().flatten()));
        let is_large = scripts.iter().map(|&it| sources.text(it).len()).sum::<usize>() > SMALL;
        let file = file_at(&sources, path).filter(|it| is_large && scripts.contains(it))?;
        let errors = errors_in(&mut sources, &scripts, &interface, file);
        Some(errors.iter().map(|it| to_protocol(it, true, &sources)).collect())
    })
}

/// The diagnostics of each of a project's files that has any, by its address. One with no place is the manifest's.
pub(crate) fn of(project: &Project, documents: &Documents, registry: &Rc<Registry>) -> BTreeMap<String, Vec<Value>> {
    let home = match project {
        Project::Game(folder, _) => folder.join(Manifest::PATH),
        Project::Orphan(folder) => folder.join(Mod::PATH),
        Project::Script(path) => path.clone(),
    };
    with(project, documents, registry, |[errors, warnings], sources| {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (diagnostic, is_error) in errors.iter().map(|it| (it, true)).chain(warnings.iter().map(|it| (it, false))) {
            let uri = diagnostic.span.and_then(|span| uri_of(sources.name(span.file)));
            let placed = Diagnostic { span: diagnostic.span.filter(|_| uri.is_some()), ..diagnostic.clone() };
            files
                .entry(uri.or(uri_of(&home)).unwrap_or_default())
                .or_default()
                .push(to_protocol(&placed, is_error, sources));
        }
        files
    })
}
