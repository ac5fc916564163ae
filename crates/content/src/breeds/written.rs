//! Breeds as they are written, each with the patches that mods make to it.

use indexmap::{IndexMap, IndexSet};
use runewheel_lang::{Diagnostic, Diagnostics, Rename, composed};
use runewheel_vm::Span;
use runewheel_world::BreedId;

use super::Breed;
use super::edit::operators;
use crate::tree::{Data, Entry, Kind, Read, check_name};
use crate::{Package, Reader};

/// The keys that belong to a breed itself.
pub(super) const KEYS: [&str; 5] = ["parent", "abstract", "group", "patch", "was"];

/// A breed as it is written, before it is resolved.
#[derive(Default)]
pub(super) struct Written {
    pub(super) is_abstract: bool,
    pub(super) parents: Vec<(String, Span)>,
    /// The parents that patches have removed. Another patch may remove one of them again.
    removed_parents: Vec<String>,
    former_names: Vec<(String, Span)>,
    /// The breed's own table, and then its patches in the order of their mods.
    pub(super) tables: Vec<Table>,
}

pub(super) struct Table {
    pub(super) span: Span,
    pub(super) group: Option<(String, Span)>,
    /// The breed's own keys, such as `parent`, that this table gives a value outright.
    pub(super) keys: Vec<(String, Span)>,
    pub(super) components: Vec<Entry>,
}

/// The breeds of a game and its mods.
#[derive(Default)]
pub struct BreedFiles {
    pub(super) breeds: IndexMap<String, Written>,
    /// Whether a file could not be read, so that any name might be a breed's.
    pub is_incomplete: bool,
}

impl BreedFiles {
    /// Reads every file under `breeds/`. Breeds' names are global, so patches wait until all names are known.
    pub fn read<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>]) -> Self {
        let mut files = Self::default();
        let mut patches = Vec::new();
        reader.each(packages, &["breeds"], &["toml"], |reader, path| {
            let entries = reader.toml(path);
            files.is_incomplete |= entries.is_err();
            for entry in entries.unwrap_or_default() {
                match reader.keep(is_patch(&entry)) {
                    Some(true) => patches.push(entry),
                    Some(false) => files.define(entry, reader).unwrap_or_else(|error| _ = reader.errors.push(*error)),
                    None => {}
                }
            }
        });
        for entry in patches {
            files.patch(entry, reader);
        }
        files
    }

    fn define(&mut self, entry: Entry, reader: &mut Reader<'_>) -> Read<()> {
        let name = entry.name()?;
        if name == Breed::OF_MAPS {
            return Err(Diagnostic::new(entry.span, format!("`{name}` is the breed of levels"))
                .help("rename this one")
                .into());
        } else if let Some(other) = self.breeds.get(&name).map(Written::span) {
            let [ours, theirs] = [entry.span, other].map(|span| reader.sources.namespace(span.file).owner());
            let help = if ours == theirs { "rename one of them" } else { "to change that one, add `patch = true`" };
            let error = Diagnostic::new(entry.span, format!("the breed `{name}` is defined twice"));
            return Err(error.note(format!("the other is at {}", reader.sources.place(other))).help(help).into());
        }
        self.breeds.entry(name).or_default().add(entry, reader);
        Ok(())
    }

    fn patch(&mut self, entry: Entry, reader: &mut Reader<'_>) {
        match self.breeds.get_mut(&*composed(&entry.key)) {
            Some(breed) => breed.add(entry, reader),
            None if self.is_incomplete => {}
            None => {
                let help = "for a new breed, leave out `patch = true`; for another mod's, add that mod to `depends`";
                let error = Diagnostic::new(entry.span, format!("there is no breed `{}` to patch", entry.key));
                reader.errors.report(|| error.suggest(&entry.key, self.breeds.keys()).or_help(Some(help)));
            }
        }
    }

    /// Adds the breed of the actors that stand for maps. The breed has no components, and is placed at `span`.
    pub fn add_map_breed(&mut self, span: Span) {
        let table = Table { span, group: None, keys: Vec::new(), components: Vec::new() };
        self.breeds.entry(Breed::OF_MAPS.into()).or_default().tables.push(table);
    }

    /// Every breed's name, by [`BreedId`].
    pub fn names(&self) -> IndexSet<String> {
        self.breeds.keys().cloned().collect()
    }

    /// The renames that the breeds' `was` keys declare. A name that is still in use, or that two claim, is an error.
    pub fn renames(&self, errors: &mut Diagnostics) -> Vec<Rename> {
        let (mut renames, mut claimed) = (Vec::new(), IndexSet::new());
        for (new, breed) in &self.breeds {
            for &(ref name, span) in &breed.former_names {
                if self.breeds.contains_key(name) || !claimed.insert(name) {
                    let error = Diagnostic::new(span, format!("`{name}` already stands for a breed"));
                    errors.push(error.help("`was` gives a name that no breed has any more"));
                }
                let old = runewheel_vm::Kind::Name(BreedId::KIND.into()).named(name);
                renames.push(Rename { old, new: new.clone(), span });
            }
        }
        renames
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.breeds.values().flat_map(|breed| &breed.tables)
    }

    /// Every string in the components, any of which may be the name of a function, after its key and before its place.
    pub fn strings(&self) -> Vec<(String, String, Span)> {
        let mut pending: Vec<_> = self.tables().flat_map(|it| &it.components).map(|it| (it, &it.value)).collect();
        let mut strings = Vec::new();
        while let Some((entry, data)) = pending.pop() {
            match &data.kind {
                Kind::String(text) => strings.push((composed(&entry.key).into(), composed(text).into(), data.span)),
                Kind::List(items) => pending.extend(items.iter().map(|item| (entry, item))),
                Kind::Table(entries) => pending.extend(entries.iter().map(|entry| (entry, &entry.value))),
                _ => {}
            }
        }
        strings
    }

    /// Each place where a group is named.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &(String, Span)> {
        self.tables().filter_map(|table| table.group.as_ref())
    }
}

fn is_patch(breed: &Entry) -> Read<bool> {
    let outside = |_| {
        Diagnostic::new(breed.span, format!("`{}` stands outside any breed", breed.key))
            .help("start a breed with a line such as `[troll]`")
    };
    let entries = breed.value.table().map_err(outside)?;
    entries.iter().find(|entry| entry.key == "patch").map_or(Ok(false), |entry| entry.value.bool())
}

impl Written {
    pub(super) fn span(&self) -> Span {
        self.tables[0].span
    }

    fn add(&mut self, breed: Entry, reader: &mut Reader<'_>) {
        let Kind::Table(entries) = breed.value.kind else { return };
        // Whether any other key is a component is known once the scripts have been read.
        let (own, components): (Vec<_>, _) = entries.into_iter().partition(|entry| KEYS.contains(&&*entry.key));
        let mut table = Table { span: breed.span, group: None, keys: Vec::new(), components };
        own.into_iter().for_each(|entry| _ = reader.keep(self.set(entry, &mut table)));
        self.tables.push(table);
    }

    fn set(&mut self, Entry { key, span, value }: Entry, table: &mut Table) -> Read<()> {
        match (&*key, &value.kind) {
            ("abstract", _) => self.is_abstract = value.bool()?,
            ("parent", Kind::Table(entries)) => return self.splice_parents(entries),
            ("parent", _) => self.parents = value.names()?,
            ("was", _) => return value.names().map(|names| self.former_names.extend(names)),
            ("group", _) => {
                check_name(value.string()?, value.span)?;
                table.group = value.names()?.pop();
            }
            _ => return Ok(()),
        }
        table.keys.push((key, span));
        Ok(())
    }

    fn splice_parents(&mut self, entries: &[Entry]) -> Read<()> {
        let names = |data: Option<&Data>| data.map_or(Ok(Vec::new()), Data::names);
        let [remove, append] = operators(entries, ["remove", "append"], "`parent`")?.map(names);
        for (name, span) in remove? {
            self.removed_parents.extend(self.parents.extract_if(.., |(it, _)| *it == name).map(|(it, _)| it));
            if !self.removed_parents.contains(&name) {
                let error = Diagnostic::new(span, format!("`{name}` is not a parent of this breed"));
                return Err(error.suggest_or_list(&name, self.parents.iter().map(|(parent, _)| parent)).into());
            }
        }
        append.map(|append| self.parents.extend(append))
    }
}
