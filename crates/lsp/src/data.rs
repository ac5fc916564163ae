//! The names in breeds and manifests. A file is read as a stream of keys and values, so one that is half typed will do.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;
use runewheel_content::{Manifest, Mod, RowVisitor, Rows};
use runewheel_lang::{CURSOR, Completion, Index, Namespace, Reference, Sources, SymbolKind, Target, composed};
use runewheel_vm::{ComponentId, FileId, Interface, Span, Type, TypeId};
use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

use crate::positions::words_in;

pub(crate) const BREED: &str = "Breed";
/// A breed's own keys, each with what it is for.
const BREED_KEYS: [(&str, &str); 5] = [
    ("parent", "The breed or the breeds that this one inherits from."),
    ("abstract", "Whether the breed is only inherited from, and never spawned."),
    ("group", "The group of the breed's actors."),
    ("patch", "Whether this changes a breed that is defined elsewhere."),
    ("was", "The breed's old name, or names, as saves have them."),
];
/// The keys that change an inherited value.
const OPERATORS: [&str; 4] = ["multiply", "add", "remove", "append"];
/// How deep brackets are followed.
const DEEPEST: u32 = 64;

/// Where in a breed a key stands: the breed's full name, and the component and the field if it is those.
pub(crate) type BreedPath = (String, Vec<String>);

#[derive(Default)]
pub(crate) struct DataIndex {
    /// Where each breed and each action is first named as a key.
    pub(crate) declared: BTreeMap<Target, Span>,
    /// The keys that are a breed, one of its components or one of their fields.
    pub(crate) paths: BTreeMap<Span, BreedPath>,
    /// The value of each breed's `was`, or the bracket that opens it.
    pub(crate) former: BTreeMap<String, Span>,
}

/// What a key or a value is expected to be.
#[derive(Clone)]
pub(crate) enum Expected {
    Manifest,
    Actions,
    Breeds,
    Breed(String),
    /// The fields of one of a breed's components.
    Component(String, ComponentId),
    FormerNames(String),
    Value(TypeId),
    /// Names of this kind.
    Names(&'static str),
    Unknown,
}

struct Walker<'a> {
    sources: &'a Sources,
    /// The names of each kind.
    vocabularies: &'a mut BTreeMap<&'static str, IndexSet<String>>,
    index: &'a mut Index,
    data: &'a mut DataIndex,
    namespace: &'a Namespace,
}

/// Adds the names in a project's breeds and manifests to its index, or those of `only` one file.
///
/// `rows` are those of the index's tables, if they have been read.
pub(crate) fn index(
    sources: &Sources,
    interface: &Interface,
    (index, rows): (&mut Index, &[Rows]),
    only: Option<FileId>,
) -> DataIndex {
    let mut data = DataIndex::default();
    let mut vocabularies =
        BTreeMap::from_iter(interface.vocabularies.iter().map(|(&kind, it)| (kind, it.names.clone())));
    for (file, name) in (0..).map(FileId).zip(sources.names()).filter(|it| only.is_none_or(|only| only == it.0)) {
        let top = match Path::new(name) {
            path if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")) => continue,
            path if path.ends_with(Manifest::PATH) || path.ends_with(Mod::PATH) => Expected::Manifest,
            path if path
                .iter()
                .rfind(|it| *it == "breeds" || *it == "sprites" || *it == "data")
                .is_some_and(|it| it == "breeds") =>
            {
                Expected::Breeds
            }
            _ => continue,
        };
        let mut walker = Walker {
            sources,
            vocabularies: &mut vocabularies,
            index,
            data: &mut data,
            namespace: sources.namespace(file),
        };
        // The loader knows no breed of a file that has a syntax error, so a first reading finds those.
        walker.file(file, top.clone());
        if only.is_some() {
            walker.index.completions.clear();
            walker.file(file, top);
        }
    }
    for (table, rows) in index.tables.clone().iter().zip(rows) {
        let row = index.types.find(&Type::Struct(table.row)).map_or(Expected::Unknown, Expected::Value);
        let namespace = sources.namespace(table.span.file);
        rows.visit(&mut Walker { sources, vocabularies: &mut vocabularies, index, data: &mut data, namespace }, &row);
    }
    data
}

impl RowVisitor for Walker<'_> {
    type Expected = Expected;

    fn key(&mut self, outer: &Expected, key: &str, span: Span) -> Expected {
        self.namespace = self.sources.namespace(span.file);
        // A column's heading may be spelt as a spreadsheet has it, with capitals and spaces.
        let places = Some(words_in(self.sources, span, key)).filter(|it| !it.is_empty()).unwrap_or(vec![span]);
        places.into_iter().fold(Expected::Unknown, |_, span| self.key(outer, key, span))
    }

    fn element(&self, outer: &Expected, position: usize) -> Expected {
        self.item(outer, Some(position))
    }

    fn string(&mut self, expected: &Expected, text: &str, span: Span) {
        self.namespace = self.sources.namespace(span.file);
        words_in(self.sources, span, text).into_iter().for_each(|span| self.string(expected, text, span));
    }
}

impl Walker<'_> {
    fn file(&mut self, file: FileId, top: Expected) {
        let (source, mut events) = (Source::new(self.sources.text(file)), Vec::<Event>::new());
        parse_document(
            &source.lex().into_vec(),
            &mut toml_parser::parser::RecursionGuard::new(&mut events, DEEPEST),
            &mut (),
        );
        // What the open table is, and then each open bracket, with the number of items in it if it is a list's.
        let (mut open, mut current) = (vec![(top.clone(), None)], top.clone());
        for event in events {
            let (span, mut text) = (self.sources.span(file, event.span().start()..event.span().end()), String::new());
            match event.kind() {
                EventKind::StdTableOpen | EventKind::ArrayTableOpen => current = top.clone(),
                EventKind::StdTableClose => open = vec![(current.clone(), None)],
                EventKind::ArrayTableClose => open = vec![(self.item(&current, Some(0)), None)],
                EventKind::SimpleKey => {
                    source.get(event).into_iter().for_each(|raw| raw.decode_key(&mut text, &mut ()));
                    current = self.key(&current, &composed(&text), span);
                    continue;
                }
                EventKind::Scalar if event.encoding().is_some() => {
                    source.get(event).into_iter().for_each(|raw| _ = raw.decode_scalar(&mut text, &mut ()));
                    self.string(&current, &composed(&text), span);
                    continue;
                }
                EventKind::ArrayOpen => {
                    self.note_former(&current, span);
                    open.push((current.clone(), Some(0)));
                }
                EventKind::InlineTableOpen => open.push((current.clone(), None)),
                EventKind::ArrayClose | EventKind::InlineTableClose => open.truncate((open.len() - 1).max(1)),
                EventKind::ValueSep => {
                    open.last_mut().and_then(|it| it.1.as_mut()).into_iter().for_each(|count| *count += 1)
                }
                EventKind::Newline => {}
                _ => continue,
            }
            if !matches!(event.kind(), EventKind::StdTableOpen | EventKind::ArrayTableOpen) {
                let (outer, count) = &open[open.len() - 1];
                current = self.item(outer, *count);
            }
        }
    }

    /// What comes next in a table or, with a position, in a list.
    fn item(&self, outer: &Expected, position: Option<usize>) -> Expected {
        let (&Expected::Value(ty), Some(position)) = (outer, position) else { return outer.clone() };
        let types = &self.index.types;
        match types[self.plain(ty)] {
            Type::List(element) | Type::Map(element, TypeId::UNIT) => Expected::Value(element),
            _ => types
                .members(self.plain(ty))
                .and_then(|it| it.get(position))
                .map_or(Expected::Unknown, |&ty| Expected::Value(ty)),
        }
    }

    fn plain(&self, ty: TypeId) -> TypeId {
        if let Type::Optional(payload) = self.index.types[ty] { self.plain(payload) } else { ty }
    }

    /// Notes what a name stands for if it is among `choices` or, if the cursor is in it, offers those.
    fn choose(
        &mut self,
        text: &str,
        span: Span,
        choices: impl Iterator<Item = (String, SymbolKind, Reference)>,
    ) -> Option<Reference> {
        if text.contains(CURSOR) {
            let offers =
                choices.map(|(label, kind, reference)| Completion { label, kind: Some(kind), reference, distance: 0 });
            self.index.completions.extend(offers);
            return None;
        }
        let (_, _, reference) = choices.filter(|it| it.0 == text).last()?;
        self.index.references.insert((span, false), reference.clone());
        Some(reference)
    }

    /// The fields of a struct or a component, or the variants of an enum.
    fn members(&self, ty: TypeId) -> Vec<(String, SymbolKind, Reference)> {
        let (types, owner) = (&self.index.types, self.index.types.name(ty));
        let member = |name: &String, kind, own: Option<TypeId>| {
            let built_in = || {
                Target::BuiltIn(format!(
                    "{owner}.{name}{}",
                    own.map(|it| format!(": {}", types.name(it))).unwrap_or_default()
                ))
            };
            let target = self
                .index
                .members
                .get(&ty)
                .and_then(|it| it.get(name))
                .map_or_else(built_in, |&span| Target::Declared(span));
            (name.clone(), kind, Reference { target, ty: own })
        };
        let record = match types[ty] {
            Type::Struct(id) => &types.structs[id.index()],
            Type::Component(id) => &types.components[id.index()],
            Type::Enum(id) => {
                return types.enums[id.index()]
                    .variants
                    .iter()
                    .map(|it| member(&it.0, SymbolKind::Variant, Some(it.1).filter(|&ty| ty != TypeId::UNIT)))
                    .collect();
            }
            _ => return Vec::new(),
        };
        record.open_fields().map(|(_, field)| member(&field.name, SymbolKind::Field, Some(field.ty))).collect()
    }

    fn key(&mut self, outer: &Expected, key: &str, span: Span) -> Expected {
        match outer {
            Expected::Manifest if key == "start" => Expected::Names(BREED),
            Expected::Manifest if key == "input" => Expected::Actions,
            Expected::Actions | Expected::Breeds => {
                let kind = if let Expected::Breeds = outer { BREED } else { "Action" };
                if let Some(names) = self.vocabularies.get_mut(kind).filter(|it| self.namespace.find(key, it).is_none())
                {
                    names.insert(self.namespace.qualify(key));
                }
                let Some(target @ Target::Named(_, name)) = &self.name(kind, key, span).map(|it| it.target) else {
                    return Expected::Unknown;
                };
                self.data.declared.entry(target.clone()).or_insert(span);
                self.data.paths.extend((kind == BREED).then(|| (span, (name.clone(), Vec::new()))));
                if kind == BREED { Expected::Breed(name.clone()) } else { Expected::Unknown }
            }
            Expected::Names(_) if OPERATORS.contains(&key) => outer.clone(),
            Expected::Breed(breed) => self.key_of_breed(breed, key, span),
            &Expected::Component(ref breed, id) => {
                let path = vec![self.index.types.components[id.index()].name.clone(), key.into()];
                self.data.paths.insert(span, (breed.clone(), path));
                self.index
                    .types
                    .find(&Type::Component(id))
                    .map_or(Expected::Unknown, |ty| self.key_of_value(ty, key, span))
            }
            &Expected::Value(ty) => self.key_of_value(self.plain(ty), key, span),
            _ => Expected::Unknown,
        }
    }

    fn key_of_breed(&mut self, breed: &str, key: &str, span: Span) -> Expected {
        let own = BREED_KEYS.map(|(name, doc)| {
            (
                name.into(),
                SymbolKind::Keyword,
                Reference { target: Target::BuiltIn(format!("{name} // {doc}")), ty: None },
            )
        });
        let wanted = self.index.types.components.iter().skip(1).filter(|it| it.name == key || key.contains(CURSOR));
        let components = Vec::from_iter(wanted.map(|record| {
            let declared = self.index.globals.get(&record.name).filter(|_| !record.hosted);
            let target = declared
                .map_or_else(|| Target::BuiltIn(format!("component {}", record.name)), |&span| Target::Declared(span));
            (record.name.clone(), SymbolKind::Component, Reference { target, ty: None })
        }));
        self.choose(key, span, own.into_iter().chain(components));
        match (key, self.index.types.components.iter().rposition(|it| it.name == key)) {
            ("parent", _) => Expected::Names(BREED),
            ("group", _) => Expected::Names("Group"),
            ("was", _) => Expected::FormerNames(breed.into()),
            (_, Some(id)) => {
                self.data.paths.insert(span, (breed.into(), vec![key.into()]));
                Expected::Component(breed.into(), ComponentId::at(id))
            }
            _ => Expected::Unknown,
        }
    }

    fn key_of_value(&mut self, ty: TypeId, key: &str, span: Span) -> Expected {
        match self.index.types[ty] {
            Type::Map(own, value) if value != TypeId::UNIT => {
                self.string(&Expected::Value(own), key, span);
                Expected::Value(value)
            }
            Type::Struct(_) | Type::Component(_) | Type::Enum(_) => {
                let member = self.choose(key, span, self.members(ty).into_iter()).and_then(|it| it.ty);
                // A variant's only value is written without brackets.
                let only = member
                    .and_then(|it| self.index.types.members(it))
                    .filter(|it| it.len() == 1 && matches!(self.index.types[ty], Type::Enum(_)));
                only.map(|it| it[0]).or(member).map_or(Expected::Unknown, Expected::Value)
            }
            _ => {
                let is_list = matches!(self.index.types[ty], Type::List(_) | Type::Map(..));
                let operator = |name: &&str| {
                    (
                        String::from(*name),
                        SymbolKind::Keyword,
                        Reference { target: Target::BuiltIn(String::new()), ty: None },
                    )
                };
                let known = self.choose(key, span, OPERATORS[if is_list { 2..4 } else { 0..2 }].iter().map(operator));
                known.map_or(Expected::Unknown, |_| Expected::Value(ty))
            }
        }
    }

    fn note_former(&mut self, expected: &Expected, span: Span) {
        if let Expected::FormerNames(breed) = expected {
            self.data.former.entry(breed.clone()).or_insert(span);
        }
    }

    fn string(&mut self, expected: &Expected, text: &str, span: Span) {
        self.note_former(expected, span);
        match *expected {
            Expected::Names(kind) => _ = self.name(kind, text, span),
            Expected::Value(ty) => match self.index.types[self.plain(ty)].clone() {
                Type::Name(kind) => _ = self.name(&kind, text, span),
                Type::Enum(_) => _ = self.choose(text, span, self.members(self.plain(ty)).into_iter()),
                Type::Function(..) => {
                    let is_function = |span: &Span| {
                        self.index.declarations.get(span).is_some_and(|it| it.kind == SymbolKind::Function)
                    };
                    let seen = self
                        .index
                        .globals
                        .iter()
                        .filter(|it| is_function(it.1) && !it.0.contains(runewheel_vm::PRIVATE));
                    let function = |(full, &span): (&String, &Span)| {
                        Some((
                            self.namespace.spell(full)?.into(),
                            SymbolKind::Function,
                            Reference { target: Target::Declared(span), ty: None },
                        ))
                    };
                    let mut functions = Vec::from_iter(seen.filter_map(function));
                    // A mod's files come after the game's, and its names hide those.
                    functions
                        .sort_by_key(|it| if let Target::Declared(span) = it.2.target { Some(span) } else { None });
                    self.choose(text, span, functions.into_iter());
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// Notes the name of a breed, an image or the like.
    fn name(&mut self, kind: &str, text: &str, span: Span) -> Option<Reference> {
        let (names, namespace) = (self.vocabularies.get(kind)?, self.namespace);
        let positions =
            if text.contains(CURSOR) { 0..names.len() } else { namespace.find(text, names).map(|at| at..at + 1)? };
        let named = |full: &String| Reference { target: Target::Named(kind.into(), full.clone()), ty: None };
        let names = positions.map(|at| &names[at]).filter(|it| !it.starts_with('(') && !it.contains(CURSOR));
        let choices = Vec::from_iter(
            names.filter_map(|full| Some((namespace.spell(full)?.into(), SymbolKind::Name, named(full)))),
        );
        self.choose(text, span, choices.into_iter())
    }
}
