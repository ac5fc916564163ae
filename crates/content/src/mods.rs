//! Mods: their `mod.toml`, the order in which they load, and what they add to the game's manifest.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use runewheel_lang::{Diagnostic, Namespace, composed};
use runewheel_vm::{FileId, Span};

use crate::tree::{Entry, Kind, Read};
use crate::{Files, Manifest, Reader};

const MOST_MODS: usize = 1000;
/// The longest name of a mod, in bytes.
const LONGEST_NAME: usize = 100;

/// The files of a mod, or why they cannot be had.
pub type ModFiles = Result<Box<dyn Files>, Diagnostic>;

/// The game, or one mod.
#[derive(Clone)]
pub struct Package<'a> {
    /// The package's files.
    pub files: &'a dyn Files,
    /// The namespace that decides what the package's files can name.
    pub namespace: Arc<Namespace>,
}

/// A mod, as a save knows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mod {
    /// The name by which other mods depend on this one.
    pub name: String,
    /// The mod's version, which may be any text.
    pub version: String,
}

/// A `mod.toml`.
struct Written<'a> {
    files: &'a dyn Files,
    /// The place of the mod's name.
    span: Span,
    version: String,
    depends: Vec<(String, Span)>,
    /// The mod's groups, start, input and declarations.
    additions: Manifest,
}

type Mods<'a> = IndexMap<String, Written<'a>>;

impl Mod {
    /// The file that makes a folder or a zip a mod.
    pub const PATH: &'static str = "mod.toml";
}

impl Manifest {
    /// Adds some mods. Gives the package that `reader` is at, which is the game, and then the mods' in load order.
    pub fn add_mods<'a>(&mut self, reader: &mut Reader<'a>, given: &'a [ModFiles]) -> Vec<Package<'a>> {
        let mut packages = vec![reader.package.clone()];
        let mut mods = Mods::new();
        reader.check_layout();
        if given.len() > MOST_MODS {
            reader.errors.push(Diagnostic::new(None, format!("there cannot be more than {MOST_MODS} mods")));
            return packages;
        }
        for files in given {
            match files {
                Ok(files) => read(reader, &**files, &mut mods),
                Err(error) => _ = reader.errors.push(error.clone()),
            }
        }
        let mut namespaces = vec![Arc::<Namespace>::default(); mods.len()];
        for at in order(&mods, reader) {
            let (name, written) = mods.get_index(at).expect("the order is of these");
            let depends = written.depends.iter().rev().filter_map(|(name, _)| mods.get_index_of(name));
            let seen: IndexSet<_> = depends.flat_map(|it| &namespaces[it].mods).collect();
            // Each is searched before those that it depends on, which have shorter lists.
            let reach =
                |name: &&String| mods.get_index_of(*name).map(|it| std::cmp::Reverse(namespaces[it].mods.len()));
            let seen = seen.sorted_by(|a, b| reach(a).cmp(&reach(b)));
            namespaces[at] = Arc::new(Namespace { mods: [name].into_iter().chain(seen).cloned().collect() });
            self.add(&written.additions, &namespaces[at]);
            self.mods.push(Mod { name: name.clone(), version: written.version.clone() });
            reader.sources.assign(written.span.file, &namespaces[at]);
            reader.package = Package { files: written.files, namespace: Arc::clone(&namespaces[at]) };
            reader.check_layout();
            packages.push(reader.package.clone());
        }
        packages
    }

    /// Adds what one mod declares. An action that the mod can see already gains the mod's keys.
    fn add(&mut self, additions: &Self, namespace: &Namespace) {
        self.start.extend(additions.start.iter().cloned());
        self.fallback_fonts.extend(additions.fallback_fonts.iter().cloned());
        self.declarations.extend(additions.declarations.iter().cloned());
        for (action, keys) in &additions.input {
            let seen = namespace.search(action, |full| self.input.contains_key(full).then(|| full.to_owned()));
            self.input.entry(seen.unwrap_or_else(|| namespace.qualify(action))).or_default().extend(keys.clone());
        }
        self.mods_groups.extend(additions.groups.iter().flatten().map(|name| (namespace.clone(), name.clone())));
    }
}

fn read<'a>(reader: &mut Reader<'a>, files: &'a dyn Files, mods: &mut Mods<'a>) {
    reader.package.files = files;
    let Ok(entries) = reader.toml(Mod::PATH) else { return };
    let span = Span::start_of(FileId::at(reader.sources.names().count() - 1));
    let mut written = Written { files, span, version: String::new(), depends: vec![], additions: Manifest::default() };
    for entry in &entries {
        let read = written.set(entry, reader);
        reader.keep(read);
    }
    let unnamed = || Diagnostic::new(span, "this mod has no name").help("add a line such as `name = \"hornets\"`");
    let name = entries.iter().find(|entry| entry.key == "name").ok_or_else(|| unnamed().into()).and_then(|entry| {
        let name = composed(entry.value.string()?);
        written.span = entry.value.span;
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(|it: char| it == ':' || it.is_control()) {
            let help = format!("a name takes 1 to {LONGEST_NAME} bytes, with no `:` or control character");
            return Err(Diagnostic::new(written.span, "this cannot be a mod's name").help(help).into());
        } else if let Some(other) = mods.get(&*name) {
            let error = Diagnostic::new(written.span, format!("there are two mods named `{name}`"));
            let error = error.note(format!("the other is at {}", reader.sources.place(other.span)));
            return Err(error.help("leave one of them out, or rename it").into());
        }
        Ok(name.into_owned())
    });
    mods.extend(reader.keep(name).map(|name| (name, written)));
}

impl Written<'_> {
    fn set(&mut self, entry: &Entry, reader: &mut Reader<'_>) -> Read<()> {
        const KEYS: [&str; 11] = [
            "name",
            "version",
            "depends",
            "description",
            "authors",
            "groups",
            "start",
            "input",
            "fallback_fonts",
            "was",
            "gone",
        ];
        match (&*entry.key, &entry.value.kind) {
            ("name", _) => {}
            ("version", Kind::Int(number)) => self.version = number.to_string(),
            ("version", _) => self.version = entry.value.string()?.into(),
            ("depends", _) => self.depends = entry.value.names()?,
            ("description" | "authors", _) => _ = entry.value.names()?,
            ("groups" | "start" | "input" | "fallback_fonts" | "was" | "gone", _) => {
                self.additions.set(entry, reader)?
            }
            ("limits", _) => {
                let error = Diagnostic::new(entry.span, "a mod cannot change the limits");
                return Err(error.help("remove this; only game.toml sets them").into());
            }
            _ => return Err(entry.unknown("mod.toml has no key", KEYS)),
        }
        Ok(())
    }
}

/// The order in which mods load: each time, the first whose dependencies have all loaded. A mod with an error in its
/// dependencies is loaded anyway, so that its other errors are found.
fn order(mods: &Mods<'_>, reader: &mut Reader<'_>) -> Vec<usize> {
    let mut find = |(name, span): &(String, Span)| {
        let found = mods.get_index_of(name).map(|at| (at, *span));
        found.or_else(|| {
            let error = Diagnostic::new(*span, format!("this mod depends on `{name}`, which is not there"));
            reader
                .errors
                .push(error.suggest(name, mods.keys()).or_help(Some("put it in mods/, or give it with `--mod`")));
            None
        })
    };
    let mut needs: Vec<Vec<_>> = mods.values().map(|it| it.depends.iter().filter_map(&mut find).collect()).collect();
    let mut left: Vec<_> = (0..mods.len()).collect();
    let mut order = Vec::new();
    while let Some(&first) = left.first() {
        if let Some(ready) = left.iter().position(|&at| needs[at].is_empty()) {
            let next = *order.push_mut(left.remove(ready));
            for &at in &left {
                needs[at].retain(|&(needed, _)| needed != next);
            }
            continue;
        }
        // Each waits for another, so following them leads round a cycle. Its last step is reported and cut.
        let mut path = IndexSet::from([first]);
        while path.insert(needs[path[path.len() - 1]][0].0) {}
        let (start, span) = needs[path[path.len() - 1]].remove(0);
        let names = path
            .into_iter()
            .skip_while(|&at| at != start)
            .chain([start])
            .map(|at| mods.get_index(at).map_or("", |(name, _)| name));
        let message = format!("these mods depend on each other in a cycle: {}", Vec::from_iter(names).join(" -> "));
        reader.errors.push(Diagnostic::new(span, message).help("take one of them out of a `depends`"));
    }
    order
}
