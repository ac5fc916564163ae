//! All that is known of a project's names: the checker's index of its scripts, and the same for its breeds and manifests.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

use runewheel_content::{Rows, Translations};
use runewheel_game::{Names, Purpose, Registry};
use runewheel_lang::{Declaration, Index, Reference, Sources, SymbolKind, Target};
use runewheel_vm::{FileId, Interface, Span, Type};

use crate::data::{self, DataIndex};
use crate::positions::file_at;
use crate::project::{Documents, Project};

pub(crate) struct Analysis {
    /// A hash of all that the analysis was made from.
    fingerprint: u64,
    pub(crate) sources: Sources,
    pub(crate) interface: Interface,
    pub(crate) index: Index,
    pub(crate) data: DataIndex,
    pub(crate) texts: Translations,
}

/// The last whole analysis of each project.
#[derive(Default)]
pub(crate) struct Analyses(BTreeMap<Project, Rc<Analysis>>);

impl Analyses {
    /// The analysis of a project as it is now. Its files are read each time, so no change on the disk is missed.
    pub(crate) fn get(&mut self, project: &Project, documents: &Documents, registry: &Registry) -> Rc<Analysis> {
        let analysis = project.open(documents, |files, mods| {
            let names = Names::read(files, mods, registry, Purpose::Edit);
            let known = self.0.get(project).filter(|it| it.fingerprint == fingerprint(&names));
            known.cloned().unwrap_or_else(|| Analysis::new(names, None).into())
        });
        self.0.insert(project.clone(), Rc::clone(&analysis));
        analysis
    }
}

fn fingerprint(Names { reader, interface, packages, .. }: &Names<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    reader
        .sources
        .names()
        .enumerate()
        .for_each(|(at, name)| (name, reader.sources.text(FileId::at(at))).hash(&mut hasher));
    interface.vocabularies.values().flat_map(|it| &it.names).for_each(|name| name.hash(&mut hasher));
    for files in packages.iter().map(|it| it.files) {
        files.list("data").into_iter().flatten().for_each(|path| (files.read(&path).ok(), path).hash(&mut hasher));
    }
    hasher.finish()
}

impl Analysis {
    /// An analysis of a project's declarations, and of the one function or file that has an offset of some file in it.
    pub(crate) fn around(project: &Project, documents: &Documents, registry: &Registry, focus: (&Path, usize)) -> Self {
        project.open(documents, |files, mods| Self::new(Names::read(files, mods, registry, Purpose::Edit), Some(focus)))
    }

    fn new(names: Names<'_>, focus: Option<(&Path, usize)>) -> Self {
        let fingerprint = fingerprint(&names);
        let Names { mut reader, interface, scripts, assets, packages, .. } = names;
        let (sources, scripts) = (&mut reader.sources, Vec::from_iter(scripts.into_iter().flatten()));
        let place = |(path, at)| {
            file_at(sources, path).map_or(Span::start_of(FileId(u32::MAX)), |file| sources.span(file, at..at))
        };
        let focus = focus.map(place);
        let mut index = runewheel_lang::index(sources, &scripts, &interface, focus);
        let tables = if focus.is_some() { &[] } else { &index.tables[..] };
        let (rows, sources) =
            (Rows::read_all(&mut reader, &packages, tables, &index.types, &mut Vec::new()), reader.sources);
        let data = data::index(&sources, &interface, (&mut index, &rows), focus.map(|it| it.file));
        Self { fingerprint, sources, interface, index, data, texts: assets.texts }
    }

    /// The name at an offset of a file. Of a field's name that also gives its value, that is the value.
    pub(crate) fn at(&self, path: &Path, offset: usize) -> Option<(Span, &Reference)> {
        self.index.at(self.sources.span(file_at(&self.sources, path)?, offset..offset)).next()
    }

    /// Where something is declared, if that is in a file of the project's.
    pub(crate) fn place_of(&self, target: &Target) -> Option<Span> {
        if let &Target::Declared(span) = target { Some(span) } else { self.data.declared.get(target).copied() }
    }

    pub(crate) fn declaration(&self, target: &Target) -> Option<&Declaration> {
        self.index.declarations.get(&self.place_of(target)?)
    }

    /// Each place that names something, and whether that is as a label.
    pub(crate) fn uses<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = (Span, bool)> + 'a {
        let is_same = move |other: &Target| match (other, target) {
            (Target::Natives(own), Target::Natives(wanted)) => own.iter().any(|it| wanted.contains(it)),
            _ => other == target,
        };
        self.index.references.iter().filter(move |it| is_same(&it.1.target)).map(|it| *it.0)
    }

    /// The type of a variable or a field as it is written, unless that is not known.
    pub(crate) fn type_name(&self, reference: &Reference) -> Option<String> {
        let is_unknown = |&ty: &_| matches!(&self.index.types[ty], Type::Name(kind) if kind == runewheel_lang::UNKNOWN);
        let ty = reference.ty.filter(|&ty| {
            ty != runewheel_vm::TypeId::UNIT && !self.index.types.reachable([ty]).iter().any(is_unknown)
        })?;
        Some(self.index.types.name(ty).replace("@prelude", ""))
    }

    /// The heads of what a name stands for, which are several for an overloaded native, each with its documentation.
    pub(crate) fn describe(&self, reference: &Reference) -> Vec<(String, String)> {
        let span = self.place_of(&reference.target);
        let head = match (&reference.target, self.declaration(&reference.target), self.type_name(reference)) {
            (Target::Natives(overloads), ..) => {
                return overloads
                    .iter()
                    .map(|&at| &self.interface.natives[at])
                    .map(|it| (it.to_string(), it.doc.clone()))
                    .collect();
            }
            (Target::BuiltIn(text), ..) => text.clone(),
            (Target::Named(kind, name), ..) => format!("{kind} {name:?}"),
            (_, Some(Declaration { name, kind: SymbolKind::Local, .. }), ty) => {
                name.clone() + &ty.map(|it| format!(": {it}")).unwrap_or_default()
            }
            (_, Some(Declaration { name, head, is_typed: false, .. }), Some(ty)) => {
                head.replacen(&format!(" {name}"), &format!(" {name}: {ty}"), 1)
            }
            (_, declaration, _) => declaration.map(|it| it.head.clone()).unwrap_or_default(),
        };
        // What stands on the line of its owner's name has no comment of its own above it.
        let is_on_own_line = |span: &Span| {
            self.declaration(&reference.target).and_then(|it| it.owner).is_none_or(|it| it.line != span.line)
        };
        vec![(head, span.filter(is_on_own_line).and_then(|span| self.sources.doc(span)).unwrap_or_default())]
    }
}
