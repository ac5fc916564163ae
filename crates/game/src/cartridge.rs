//! A game as its files describe it. It never changes, and all the states that run it share it.

mod closures;
mod declarations;
mod edits;
mod instances;
mod migrations;
mod tables;
mod templates;

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use runewheel_content::{Assets, Breed, Defaults, Explainer, Manifest, Theme};
use runewheel_draw::Atlas;
use runewheel_jit::Jit;
use runewheel_lang::{CLOSURE, Diagnostic, Diagnostics, Notes, PRELUDE_NAME, Sources, WaitMap};
use runewheel_vm::{
    ComponentId, ConstantIndex, FileId, FunctionId, Interface, Memory, NativeCode, Natives, Program, Span, TypeId,
    UsedFunctions,
};
use runewheel_world::BreedId;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::bind::{Component, Linked};
use crate::sim::{GameHost, Handlers, Owners};
use crate::wire::{Authors, ContentHashes};

pub(crate) use self::closures::closures_key;
pub(crate) use self::declarations::{Declarations, Fate};
pub(crate) use self::edits::Changes;
pub(crate) use self::migrations::Migration;
pub(crate) use self::templates::{Template, Templates};

/// Everything that is wrong with some files. It displays as one report for each, with the line and the likely fix.
pub struct Errors {
    /// The errors, sorted by file and place.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that the errors are in.
    pub sources: Sources,
}

impl Errors {
    /// The errors that have been found in these files.
    pub fn new(errors: Diagnostics, sources: Sources) -> Self {
        Self { diagnostics: errors.into_sorted(), sources }
    }

    pub(crate) fn one(error: impl Into<Diagnostic>, sources: Sources) -> Self {
        Self { diagnostics: vec![error.into()], sources }
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<_> = self.diagnostics.iter().map(|error| error.render(&self.sources)).collect();
        f.write_str(&reports.join("\n\n"))
    }
}

impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A game as its files describe it, checked and compiled.
pub struct Cartridge {
    /// The game's settings.
    pub manifest: Manifest,
    /// The breeds, by [`BreedId`].
    pub breeds: Vec<Breed>,
    /// The game's images, sounds, maps and fonts.
    pub assets: Assets,
    pub(crate) theme: Theme,
    /// The game's compiled scripts.
    pub program: Arc<Program>,
    /// The native code of the scripts that are hot. It is freed with the cartridge.
    pub(crate) native_code: Option<Jit<GameHost>>,
    pub(crate) natives: Natives<GameHost>,
    pub(crate) rust: Linked,
    /// The text of the game's files.
    pub sources: Sources,
    pub(crate) defaults: Defaults,
    /// The `start` breeds, each with where it is listed.
    pub(crate) start: Vec<(BreedId, Span)>,
    /// Each component's handlers, by [`ComponentId`].
    pub(crate) handlers: Vec<Handlers>,
    /// The type of the event `fault`.
    pub(crate) fault_event: TypeId,
    pub(crate) owners: Owners,
    /// What in the game's files may not be meant, such as two mods that set one field.
    pub warnings: Vec<Diagnostic>,
    /// Warnings of code and files that are unused, which only `check` gives.
    pub lints: Vec<Diagnostic>,

    /// What every game starts from: the constants, and all that the templates refer to.
    pub(crate) memory: Memory,
    pub(crate) templates: Templates,

    /// The scripts and what they were compiled against, with which a tool compiles more.
    pub(crate) scripts: Vec<FileId>,
    pub(crate) interface: Interface,

    // The rest is for saves.
    pub(crate) content_hashes: ContentHashes,
    pub(crate) notes: Notes,
    pub(crate) declarations: Declarations,
    /// The migrations, in the order in which they run.
    pub(crate) migrations: Vec<Migration>,
    /// For each test that starts from a save: where that is named, and its bytes or why they cannot be read.
    pub(crate) test_saves: IndexMap<FunctionId, (Span, Result<Vec<u8>, String>)>,
    pub(crate) constant_index: OnceCell<ConstantIndex>,
    /// Each function's wait map, by [`FunctionId`].
    pub(crate) wait_maps: Vec<OnceCell<WaitMap>>,
}

impl ContentHashes {
    pub(crate) fn new(sources: &Sources, scripts: &[FileId], assets: &Assets, build: Option<u64>) -> Self {
        let mut hasher = Xxh3Default::new();
        let mut add = |hashes: &mut dyn Iterator<Item = u64>| {
            hashes.for_each(|hash| hasher.update(&hash.to_le_bytes()));
            hasher.digest()
        };
        let text = |file| xxh3_64(sources.text(file).as_bytes());
        let scripts = add(&mut scripts.iter().copied().map(text));
        add(&mut (0..sources.names().count()).map(FileId::at).filter(|&it| sources.name(it) != PRELUDE_NAME).map(text));
        Self { scripts, all: add(&mut [assets.digest()].into_iter()), build }
    }
}

impl Cartridge {
    /// Whether a function has become native code by now.
    pub fn has_native_code(&self, function: FunctionId) -> bool {
        self.native_code.as_ref().is_some_and(|it| it.has(function))
    }

    /// The hash of the game's scripts, and that of all of its files. How the files were encoded does not matter.
    pub fn hashes(&self) -> [u64; 2] {
        [self.content_hashes.scripts, self.content_hashes.all]
    }

    /// The id of a component that is written in Rust and known to be registered, as the engine's own are.
    #[inline]
    pub(crate) fn id<T: Component>(&self) -> ComponentId {
        self.rust.component::<T>().expect("the component is registered")
    }

    /// How many of the globals are constants. Those come first.
    pub(crate) fn constants(&self) -> usize {
        self.program.module().globals.iter().take_while(|global| global.constant).count()
    }

    /// The breeds and the components that the game's mods declare.
    pub(crate) fn mods_declarations(&self) -> Authors {
        let by_mod =
            |name: &String, span: Span| Some((name.clone(), self.sources.namespace(span.file).owner()?.into()));
        let components = (0..).map(ComponentId).zip(&self.program.types().components);
        Authors {
            breeds: self.breeds.iter().filter_map(|it| by_mod(&it.name, it.span)).collect(),
            components: components.filter_map(|(id, it)| by_mod(&it.name, self.notes.declaration(id)?)).collect(),
        }
    }

    pub(crate) fn constant_index(&self) -> &ConstantIndex {
        self.constant_index.get_or_init(|| {
            ConstantIndex::new(
                &self.program,
                &self.memory,
                self.named_rows(),
                self.templates.values(self.program.types(), &self.breeds),
            )
        })
    }

    pub(crate) fn wait_map(&self, function: FunctionId) -> &WaitMap {
        let wait_map = || self.notes.wait_map(&self.sources, function, &self.program.waits(function));
        self.wait_maps[function.index()].get_or_init(wait_map)
    }

    /// A component's name, with its mod's.
    pub(crate) fn describe(&self, component: ComponentId) -> String {
        let name = &self.program.types().components[component.index()].name;
        let owner = self.notes.declaration(component).and_then(|span| self.sources.namespace(span.file).owner());
        owner.map_or_else(|| name.clone(), |owner| format!("{name} of the mod `{owner}`"))
    }

    /// The mods that have a hand in a breed.
    pub(crate) fn authors(&self, breed: BreedId) -> IndexSet<&str> {
        let lineage = self.breeds[breed.index()].lineage.iter().flat_map(|it| self.breeds[it.index()].places());
        lineage.filter_map(|span| self.sources.namespace(span.file).owner()).collect()
    }

    /// The wait maps that a saved heap which names these functions needs, by the names that a save gives them.
    pub(crate) fn wait_maps_for(&self, UsedFunctions { waiting, values }: &UsedFunctions) -> Vec<(String, &WaitMap)> {
        let name = |id: &FunctionId| &*self.program.module().functions[id.index()].name;
        let owners = waiting.iter().chain(values).filter_map(|id| Some(name(id).rsplit_once(CLOSURE)?.0));
        let closures = IndexSet::<_>::from_iter(owners)
            .into_iter()
            .filter_map(|it| Some((closures_key(it), self.notes.closures.get(it)?)));
        waiting.iter().map(|id| (name(id).into(), self.wait_map(*id))).chain(closures).collect()
    }

    /// A report of each of the game's warnings.
    pub fn warning_reports(&self) -> Vec<String> {
        self.warnings.iter().map(|warning| warning.render_warning(&self.sources)).collect()
    }

    /// The explainer that describes the game's breeds to people.
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer {
            breeds: &self.breeds,
            program: &self.program,
            defaults: &self.defaults,
            notes: &self.notes,
            sources: &self.sources,
        }
    }

    /// Whether `other` was read from files that say the same.
    pub fn is_like(&self, other: &Self) -> bool {
        self.content_hashes == other.content_hashes && self.assets.edition() == other.assets.edition()
    }

    /// The atlas of the game's images and fonts.
    pub fn atlas(&self) -> &Atlas {
        &self.assets.art.atlas
    }
}
