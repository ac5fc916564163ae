//! Breeds. Their files are read first, for the names that scripts may use. Once the scripts have declared the
//! components, each breed is resolved into the values that its actors start with.

mod edit;
mod json;
mod lineage;
mod resolve;
mod values;

use indexmap::{IndexMap, IndexSet};
use runewheel_lang::{Diagnostic, Diagnostics};
use runewheel_vm::{ComponentId, Interface, Module, Span, Value};
use runewheel_world::{BreedId, GroupId};

use crate::Reader;
use crate::data::{Entry, Kind, Read};

/// A breed as it is written.
struct Written {
    span: Span,
    is_abstract: bool,
    parents: Vec<(String, Span)>,
    group: Option<(String, Span)>,
    former_names: Vec<(String, Span)>,
    components: Vec<Entry>,
}

/// The breeds of a game, as they are written.
#[derive(Default)]
pub struct BreedFiles {
    breeds: IndexMap<String, Written>,
    /// Whether a file could not be read, so that any name might be a breed's.
    pub is_incomplete: bool,
}

/// The default of each field, if it has one.
#[derive(Default)]
pub struct Defaults {
    /// By [`ComponentId`].
    pub components: Vec<Vec<Option<Value>>>,
    /// By [`StructId`](runewheel_vm::StructId).
    pub structs: Vec<Vec<Option<Value>>>,
}

impl Defaults {
    /// Stands for a value that an error has kept from being known. Whatever is done to it succeeds.
    pub const UNKNOWN: Value = Value::Handle(u64::MAX);
}

/// What breeds are checked against.
pub struct Schemas<'a> {
    /// The scripts' declarations.
    pub module: &'a Module,
    /// The names of breeds, groups, images and actions.
    pub interface: &'a Interface,
    /// Where fields start from.
    pub defaults: &'a Defaults,
    /// Tells whether a name may be that of a component whose declaration has an error.
    pub is_unreadable: &'a dyn Fn(&str) -> bool,
    /// Whether a component that is not known may be one in Rust that has not been registered.
    pub is_rust_game: bool,
}

/// A breed with all that it inherits.
#[derive(Clone, Debug)]
pub struct Breed {
    /// As written.
    pub name: String,
    /// Where it is written.
    pub span: Span,
    /// Whether it cannot be spawned.
    pub is_abstract: bool,
    /// The group of its actors.
    pub group: Option<GroupId>,
    /// Its ancestors in the order in which they apply, and last itself.
    pub lineage: Vec<BreedId>,
    /// In the order in which they are updated.
    pub components: Vec<Component>,
}

/// One component of a [`Breed`].
#[derive(Clone, Debug)]
pub struct Component {
    /// Its type.
    pub id: ComponentId,
    /// Every field's value. Only an abstract breed may lack one.
    pub fields: Vec<Option<Value>>,
}

impl BreedFiles {
    /// Reads every file under `breeds/`.
    pub fn read(reader: &mut Reader<'_>) -> Self {
        let mut files = Self::default();
        for path in reader.list("breeds", "toml") {
            let entries = reader.toml(&path);
            files.is_incomplete |= entries.is_err();
            for entry in entries.unwrap_or_default() {
                let added = files.add(&entry, reader);
                reader.keep(added);
            }
        }
        files
    }

    fn add(&mut self, breed: &Entry, reader: &mut Reader<'_>) -> Read<()> {
        let outside = |_| {
            Diagnostic::new(breed.span, format!("`{}` stands outside any breed", breed.key))
                .help("start a breed with a line such as `[troll]`")
        };
        let entries = breed.value.table().map_err(outside)?;
        if let Some(Written { span, .. }) = self.breeds.get(&breed.key) {
            let error = Diagnostic::new(breed.span, format!("the breed `{}` is defined twice", breed.key));
            let note = format!("the other is at {}:{}:{}", reader.sources.name(span.file), span.line, span.column);
            return Err(error.note(note).help("rename one of them").into());
        }
        let mut written = Written {
            span: breed.span,
            is_abstract: false,
            parents: vec![],
            group: None,
            former_names: vec![],
            components: vec![],
        };
        entries.iter().for_each(|entry| _ = reader.keep(written.set(entry)));
        self.breeds.insert(breed.key.clone(), written);
        Ok(())
    }

    /// Every breed's name, by [`BreedId`].
    pub fn names(&self) -> IndexSet<String> {
        self.breeds.keys().cloned().collect()
    }

    /// The names that breeds used to have. A name that is still in use, or that two claim, is an error.
    pub fn former_names(&self, errors: &mut Diagnostics) -> IndexMap<String, BreedId> {
        let mut former = IndexMap::new();
        for (id, breed) in (0..).map(BreedId).zip(self.breeds.values()) {
            for (name, span) in &breed.former_names {
                if self.breeds.contains_key(name) || former.insert(name.clone(), id).is_some() {
                    let error = Diagnostic::new(*span, format!("`{name}` already stands for a breed"));
                    errors.push(error.help("`was` gives a name that no breed has any more"));
                }
            }
        }
        former
    }

    /// Every string in the components, any of which may be the name of a function.
    pub fn strings(&self) -> IndexSet<String> {
        let mut pending: Vec<_> = self.breeds.values().flat_map(|it| &it.components).map(|it| &it.value).collect();
        let mut strings = IndexSet::new();
        while let Some(data) = pending.pop() {
            match &data.kind {
                Kind::String(text) => _ = strings.insert(text.clone()),
                Kind::List(items) => pending.extend(items),
                Kind::Table(entries) => pending.extend(entries.iter().map(|entry| &entry.value)),
                _ => {}
            }
        }
        strings
    }

    /// The groups that breeds name, in the order in which they first do.
    pub fn groups(&self) -> IndexSet<String> {
        self.breeds.values().filter_map(|breed| Some(breed.group.as_ref()?.0.clone())).collect()
    }
}

impl Written {
    fn set(&mut self, entry: &Entry) -> Read<()> {
        match &*entry.key {
            "abstract" => self.is_abstract = entry.value.bool()?,
            "parent" => self.parents = entry.value.names()?,
            "was" => self.former_names = entry.value.names()?,
            "group" => self.group = Some((entry.value.string()?.into(), entry.value.span)),
            // Whether any other key is a component is known once the scripts have been read.
            _ => self.components.push(entry.clone()),
        }
        Ok(())
    }
}
