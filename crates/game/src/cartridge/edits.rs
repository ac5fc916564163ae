//! What has changed between the game that made a save and the one that loads it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use runewheel_content::Topic;
use runewheel_lang::{CLOSURE, WaitMap};
use runewheel_vm::{
    Cause, Edits, FunctionId, Kind, Loss, QUALIFIER, Scalar, Subject, Successor, TypeId, Value, plain_name,
};
use runewheel_world::ActorId;

use super::closures::CLOSURES;
use super::declarations::{Fate, split_owner};
use super::{Cartridge, Declarations};
use crate::wire::{Authors, Core};

/// The most steps that are spent on comparing wait maps in one load. Past that, every edited wait is in doubt.
const MOST_COMPARING: usize = 100_000_000;

pub(crate) struct Changes<'a> {
    pub(crate) cartridge: &'a Cartridge,
    declarations: &'a Declarations,
    authors: Option<&'a Authors>,
    /// The saved wait maps, by the names that their functions have now.
    wait_maps: HashMap<String, &'a WaitMap>,
    /// The saved lists of closures, by the saved names of what they are in.
    pub(super) closures: HashMap<&'a str, &'a WaitMap>,
    /// What has become of each of those lists' closures, once that has been worked out.
    pub(super) closure_counterparts: RefCell<HashMap<String, Vec<Option<usize>>>>,
    /// The saved placeholder locals, by the names that they and their functions have now.
    placeholder_locals: IndexSet<(String, String)>,
    compared: Cell<usize>,
    rows: OnceCell<Rows>,
}

/// The rows of a game's tables.
struct Rows {
    names: HashMap<(TypeId, String), String>,
    /// The types whose rows have an `id` or a `name`.
    identified: HashSet<TypeId>,
}

impl<'a> Changes<'a> {
    /// The changes for a saved heap in which nothing waits.
    pub(crate) fn new(cartridge: &'a Cartridge) -> Self {
        let declarations = &cartridge.declarations;
        Self {
            cartridge,
            declarations,
            authors: None,
            wait_maps: [].into(),
            closures: [].into(),
            closure_counterparts: RefCell::default(),
            placeholder_locals: [].into(),
            compared: 0.into(),
            rows: OnceCell::new(),
        }
    }

    /// The changes for a save's heap, given the sections of that save.
    pub(crate) fn of_save(cartridge: &'a Cartridge, core: &'a Core, authors: &'a Authors) -> Self {
        let wait_maps = core.wait_maps.iter().map(|(name, wait_map)| (&**name, wait_map));
        Self { authors: Some(authors), ..Self::new(cartridge) }.with_waits(wait_maps, &core.placeholder_locals)
    }

    /// Adds the wait maps of the functions in which scripts wait, and their placeholder locals.
    pub(crate) fn with_waits(
        mut self,
        wait_maps: impl Iterator<Item = (&'a str, &'a WaitMap)> + Clone,
        placeholder_locals: &BTreeSet<(String, String)>,
    ) -> Self {
        self.closures =
            wait_maps.clone().filter_map(|(name, list)| Some((name.strip_suffix(CLOSURES)?, list))).collect();
        let functions = IndexSet::<_>::from_iter(self.cartridge.program.module().functions.iter().map(|it| &*it.name));
        let now =
            |name: &str| self.find(&Kind::Function.named(name), &|it| functions.contains(it)).ok().map(|it| it.path);
        let wait_maps = wait_maps.filter_map(|(name, wait_map)| Some((now(name)?, wait_map))).collect();
        let placeholder_locals = placeholder_locals.iter().filter_map(|(function, local)| {
            let function = now(function)?;
            let renamed = match self.declarations.fates.get(&Kind::Local.inside(&function, local)) {
                Some(Fate::Renamed(new)) => new.rsplit('.').next().map(|new| (function.clone(), new.into())),
                _ => None,
            };
            Some([(function, local.clone())].into_iter().chain(renamed))
        });
        (self.placeholder_locals, self.wait_maps) = (placeholder_locals.flatten().collect(), wait_maps);
        self
    }

    /// The placeholder locals of unedited functions. In an edited one, each has been made anew or done away with.
    pub(crate) fn unexamined_placeholder_locals(&self) -> impl Iterator<Item = (String, String)> {
        let is_edited = |name: &str, local: &str| {
            self.cartridge.program.module().function(name).is_none_or(|function| self.may_be_blank(function, local))
        };
        self.placeholder_locals.iter().filter(move |(name, local)| !is_edited(name, local)).cloned()
    }

    /// The position that a saved breed, image or the like has now, and whether that is a replacement's.
    pub(crate) fn name(&self, topic: Topic, name: &str) -> Result<(u32, bool), Loss> {
        let kind = topic.kind();
        let names = if let Kind::Name(kind) = &kind { self.cartridge.program.names(kind) } else { None };
        let position = |name: &str| names?.get_index_of(name);
        let found = self.find(&kind.named(name), &|name| position(name).is_some())?;
        Ok((position(&found.path).unwrap_or_default() as u32, found.is_replacement))
    }

    /// Whether a saved path and one that a migration gives are names, past or present, of one thing.
    pub(crate) fn is_same(&self, kind: Kind, saved: &str, written: &str) -> bool {
        let exists = |path: &str| self.cartridge.notes.places.contains_key(&kind.clone().named(path));
        let present = |path: &str| self.find(&kind.clone().named(path), &exists).ok().map(|it| it.path);
        saved == written || present(saved).is_some_and(|path| Some(path) == present(written))
    }

    /// Whether a mod that a save names is the one that has this name now.
    pub(crate) fn is_mod(&self, saved: &str, name: &str) -> bool {
        self.find(&Topic::Mods.kind().named(saved), &|it| it == name).is_ok()
    }

    fn name_of(&self, function: FunctionId) -> &str {
        &self.cartridge.program.module().functions[function.index()].name
    }

    /// A saved wait map and the present one, with the words that renames have changed made alike, if work is left to compare them.
    pub(super) fn comparable<'w>(&self, wait_maps @ [saved, new]: [&'w WaitMap; 2]) -> Option<[Cow<'w, WaitMap>; 2]> {
        if saved == new {
            return Some(wait_maps.map(Cow::Borrowed));
        }
        (self.compared.get() < MOST_COMPARING)
            .then(|| self.compared.update(|sum| sum + saved.cost_of_comparing(new)))?;
        Some(wait_maps.map(|it| Cow::Owned(it.reworded(|word| self.declarations.common_word(word)))))
    }

    /// A path, if it is a mod's, with the name that this mod has now.
    fn with_present_mod(&self, path: &str) -> String {
        let renamed =
            |(owner, rest): (&str, &str)| match self.declarations.fates.get(&Topic::Mods.kind().named(owner))? {
                Fate::Renamed(new) => Some([new, QUALIFIER, rest].concat()),
                _ => None,
            };
        path.split_once(QUALIFIER).and_then(renamed).unwrap_or_else(|| path.into())
    }

    /// The name of a part of a file, such as a level of an LDtk project, if that file has been renamed.
    fn in_renamed_file(&self, Subject { kind, path }: &Subject) -> Option<String> {
        let (file, part) = path.split_once('#')?;
        let Fate::Renamed(new) = self.declarations.fates.get(&kind.clone().named(file))? else { return None };
        Some(format!("{new}#{part}"))
    }

    /// Whether a subject goes with a mod or a component that is declared to be gone.
    fn is_orphan(&self, Subject { kind, path }: &Subject) -> bool {
        let is_gone =
            |subject| matches!(self.declarations.fates.get(&subject), Some(Fate::Dropped | Fate::Replaced(_)));
        let component = match kind {
            Kind::Name(_) | Kind::Variable => None,
            _ => Some(split_owner(path).map_or(&**path, |(owner, _)| owner)),
        };
        let author = self.authors.and_then(|authors| match component {
            _ if *kind == Topic::Breeds.kind() => authors.breeds.get(path),
            component => authors.components.get(component?),
        });
        let author = path.split_once(QUALIFIER).map(|(owner, _)| owner).or(author.map(String::as_str));
        let is_absent = |name: &&str| self.cartridge.manifest.mods.iter().all(|it| it.name != *name);
        author.filter(is_absent).is_some_and(|name| is_gone(Topic::Mods.kind().named(name)))
            || component.is_some_and(|name| name != path && is_gone(Kind::Component.named(name)))
    }
}

impl Edits for Changes<'_> {
    fn find(&self, saved: &Subject, is_there: &dyn Fn(&str) -> bool) -> Result<Successor, Loss> {
        let found = |path: &str, is_replacement| Ok(Successor { path: path.into(), is_replacement });
        let closure = saved.path.rsplit_once(CLOSURE).filter(|_| saved.kind == Kind::Function);
        // Another closure may have taken a saved one's number.
        let exists = &|path: &str| closure.is_none() && is_there(path);
        if let Some(path) = closure.and_then(|(owner, number)| self.present_closure(owner, number, is_there)) {
            return found(&path, false);
        } else if exists(&saved.path) {
            return found(&saved.path, false);
        } else if closure.is_none()
            && let Some(found) = self.find_by_source(saved, exists)
        {
            return found;
        }
        let is_name = matches!(saved.kind, Kind::Name(_));
        let path = self.with_present_mod(&saved.path);
        let member = if is_name { path.clone() } else { self.declarations.with_present_owner(&path) };
        // A replacement's handlers are not those in which scripts waited.
        let is_orphan = self.is_orphan(saved);
        for path in [&saved.path, &path, &member] {
            match self.declarations.fates.get(&saved.kind.clone().named(path)) {
                _ if exists(path) && !(is_orphan && saved.kind == Kind::Function) => return found(path, false),
                Some(Fate::Renamed(new)) if exists(new) => return found(new, false),
                Some(Fate::Replaced(new)) if is_there(new) => return found(new, true),
                Some(Fate::Dropped) => return Err(Loss::Dropped),
                _ => {}
            }
        }
        // What was a mod's own becomes the game's when the game gains one of that name.
        if is_name && exists(plain_name(&path)) {
            found(plain_name(&path), false)
        } else if let Some(instance) = self.only_instance(saved, exists) {
            found(instance, false)
        } else if let Some(path) = self.in_renamed_file(saved).filter(|it| exists(it)) {
            found(&path, false)
        } else if is_orphan {
            Err(Loss::Dropped)
        } else if saved.kind == Topic::Breeds.kind() {
            // A breed is what a player owns or fights, so a save is not made to do without one.
            let text = format!("it needs the breed `{}`, which the game does not have", saved.path);
            Err(Cause { text, refuses: true, ..Cause::gone(saved.clone()) }.into())
        } else {
            Err(Cause::gone(saved.clone()).into())
        }
    }

    fn row(&self, key: &str, ty: TypeId) -> Result<Option<&str>, Loss> {
        let Rows { names, identified } = self.rows.get_or_init(|| Rows {
            names: self.cartridge.row_names(),
            identified: self.cartridge.identified_rows().map(|(ty, _)| ty).collect(),
        });
        let name = |key: &str| names.get(&(ty, key.into())).map(String::as_str);
        match self.find(&Topic::Rows.kind().named(key), &|key| name(key).is_some()) {
            // A row that goes by a line of text loses its key whenever that is corrected.
            Err(Loss::Misfit(_)) if !identified.contains(&ty) => Ok(None),
            found => found.map(|it| name(&it.path)),
        }
    }

    fn has_drops(&self) -> bool {
        self.cartridge.manifest.declarations.iter().any(|it| it.is_gone)
    }

    fn is_owner(&self, owner: u64) -> bool {
        ActorId::from_slot(owner).is_possible()
    }

    fn default(&self, subject: &Subject) -> Option<&Value> {
        self.declarations.defaults.get(subject)
    }

    // A wait map counts its sites from 0, and a program from 1.

    fn counterpart(&self, function: FunctionId, site: u32) -> Option<u32> {
        let [saved, new] =
            self.comparable([*self.wait_maps.get(self.name_of(function))?, self.cartridge.wait_map(function)])?;
        saved.counterpart(site as usize - 1, &new).map(|site| site as u32 + 1)
    }

    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool {
        self.cartridge.wait_map(function).reads_after(site as usize - 1, local)
    }

    fn may_be_blank(&self, function: FunctionId, local: &str) -> bool {
        let name = self.name_of(function);
        self.placeholder_locals.contains(&(name.into(), local.into()))
            && self.wait_maps.get(name).copied() != Some(self.cartridge.wait_map(function))
    }
}
