//! The mistakes that no one save shows, since a load would go through without a word. Only all the builds show them.

use std::collections::BTreeSet;

use runewheel_content::version_order;
use runewheel_lang::Diagnostic;
use runewheel_vm::{FileId, Kind, Span, Subject, inserted, plain_name};

use super::build::Build;
use crate::Cartridge;

/// The key of an old name in a build's `renamed`.
pub(super) fn rename_key(old: &Subject) -> String {
    format!("{} {}", old.kind.noun(), old.path)
}

/// An error for each name that a build gave up for another, and that means something new now.
pub(super) fn reused_names(builds: &[Build], cartridge: &Cartridge) -> Vec<Diagnostic> {
    let declared = cartridge.notes.places.iter().map(|(subject, &span)| (subject.clone(), span));
    let listed = cartridge.program.kinds_of_names().flat_map(|kind| {
        let names = cartridge.program.names(kind).into_iter().flatten();
        names.map(move |name| (Kind::Name(kind.into()).named(name), Span::start_of(FileId(0))))
    });
    let check = |(subject, span): (Subject, Span)| {
        let key = rename_key(&subject);
        // A rename that the first build has already is of no build in the lock.
        let (at, [_, build]) = (1..)
            .zip(builds.array_windows())
            .filter(|(_, [before, after])| !before.renamed.contains_key(&key) && after.renamed.contains_key(&key))
            .last()?;
        let new = &build.renamed[&key];
        let mut renames = cartridge.declarations.renames();
        let is_renamed_back = renames.any(|(old, path)| old.path == *new && *path == subject.path);
        let message = format!("{subject} has the name that `{new}` had, so a save would give it what belongs to that");
        let error = Diagnostic::new(span, message).note(format!("such a save can come from build {at} in game.lock"));
        (!is_renamed_back)
            .then(|| error.help(format!("give it another name, and keep the old one as a `was` of `{new}`")))
    };
    declared.chain(listed).filter_map(check).collect()
}

/// An error for each call of `old` with a name that neither the game nor any build has, so that it reads nothing.
pub(super) fn unknown_reads(builds: &[Build], cartridge: &Cartridge) -> Vec<Diagnostic> {
    let fields = builds.iter().flat_map(|it| it.components.values().map(|it| &it.fields).chain(it.structs.values()));
    let stored = builds.iter().flat_map(|it| it.variables.keys().chain(it.components.keys())).chain(fields.flatten());
    let renamed = cartridge.declarations.renames().map(|(old, _)| old);
    let declared = cartridge.notes.places.keys().chain(renamed).filter(|it| it.kind != Kind::Local).map(|it| &it.path);
    let built_in = cartridge
        .program
        .types()
        .components
        .iter()
        .flat_map(|it| it.fields.iter().map(|it| &it.name).chain([&it.name]));
    let paths = stored.chain(declared).chain(built_in).map(|it| it.split(": ").next().unwrap_or(it));
    let known: BTreeSet<_> = inserted(paths.flat_map(|path| plain_name(path).split('.')));

    let due = cartridge.migrations.iter().filter(|migration| {
        let versions = builds
            .iter()
            .filter_map(|it| migration.owner.as_ref().map_or(Some(&it.version), |owner| it.mods.get(owner)));
        versions.into_iter().any(|version| version_order(version) < migration.order)
    });
    let errors = due.flat_map(|migration| &migration.reads).filter_map(|call| {
        let name = plain_name(call.literal.as_ref()?).split('.').find(|name| !known.contains(name))?;
        let message = format!("no build in game.lock saves a `{name}`, so this would always give its second argument");
        Some(Diagnostic::new(call.span, message).suggest(name, &known))
    });
    errors.collect()
}
