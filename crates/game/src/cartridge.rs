//! Loading: names first, then scripts, which may use those names, then breeds, which fill the scripts' components.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;
use runewheel_content::{Breed, BreedFiles, Defaults, Files, Images, Limits, Manifest, Reader, Schemas};
use runewheel_draw::Atlas;
use runewheel_lang::{Compiled, Diagnostic, Diagnostics, Notes, Outline, Sources};
use runewheel_vm::{
    ComponentId, DEFAULT_OPERANDS, Field, FileId, FunctionId, Interface, Landmarks, Memory, Module, Natives, Program,
    Record, Types, Value, Vocabulary,
};
use runewheel_world::builtin::{self, Collider, ImageId, Sprite};
use runewheel_world::{ActionId, BreedId, GroupId};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::Game;
use crate::handlers::{Handlers, host_events};
use crate::natives::{AlignId, natives};
use crate::stage::Stage;
use crate::templates::Templates;

/// Everything that is wrong with some files. It displays as one report for each, with the line and the likely fix.
pub struct Errors {
    /// By file and place.
    pub diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

impl Errors {
    pub(crate) fn new(errors: Diagnostics, sources: Sources) -> Self {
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
    /// Its settings.
    pub manifest: Manifest,
    /// By [`BreedId`].
    pub breeds: Vec<Breed>,
    /// Its scripts.
    pub program: Program,
    pub(crate) natives: Natives<Stage>,
    pub(crate) sources: Sources,
    pub(crate) images: Images,
    pub(crate) defaults: Defaults,
    pub(crate) start: Vec<BreedId>,
    /// By [`ComponentId`].
    pub(crate) handlers: Vec<Handlers>,
    pub(crate) sprite: ComponentId,
    pub(crate) collider: ComponentId,
    /// What every game starts from: the constants, and all that the templates refer to.
    pub(crate) memory: Memory,
    pub(crate) templates: Templates,

    // The rest is for saves.
    pub(crate) digests: Digests,
    pub(crate) notes: Notes,
    pub(crate) former_breeds: IndexMap<String, BreedId>,
    landmarks: OnceCell<Landmarks>,
    /// By [`FunctionId`].
    outlines: Vec<OnceCell<Outline>>,
}

/// Hashes of a game's files, which tell whether it has been edited. How the files were encoded does not matter.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Digests {
    pub(crate) scripts: u64,
    pub(crate) all: u64,
}

impl Digests {
    fn new(sources: &Sources, scripts: &[FileId], images: &Images) -> Self {
        let mut hasher = Xxh3Default::new();
        let mut add = |parts: &mut dyn Iterator<Item = u64>| {
            parts.for_each(|part| hasher.update(&part.to_le_bytes()));
            hasher.digest()
        };
        let text = |file| xxh3_64(sources.text(file).as_bytes());
        let scripts = add(&mut scripts.iter().copied().map(text));
        add(&mut (0..sources.names().count()).map(FileId::at).map(text));
        add(&mut images.names.iter().map(|name| xxh3_64(name.as_bytes())));
        Self { scripts, all: add(&mut images.digests.iter().copied()) }
    }
}

/// What the engine offers to scripts. Until a game fills them, its vocabularies let any name pass.
fn interface(natives: &Natives<Stage>) -> Interface {
    let open = |source| Vocabulary { open: true, source, ..Vocabulary::default() };
    // Breeds come first, since the owner of a component can stand for a name of the first kind.
    let vocabularies = [
        (BreedId::KIND, open("breeds are defined in the files under breeds/")),
        (GroupId::KIND, open("list it in `groups` in game.toml")),
        (ImageId::KIND, open("images are the PNG files under sprites/")),
        (ActionId::KIND, open("add it under `[input]` in game.toml")),
        (AlignId::KIND, Vocabulary { names: AlignId::NAMES.map(String::from).into(), ..Vocabulary::default() }),
    ];
    let fields = |fields: Vec<builtin::Field>| fields.into_iter().map(|(name, shape, _)| (name, shape)).collect();
    Interface {
        natives: natives.signatures().to_vec(),
        vocabularies: vocabularies.into(),
        components: builtin::components().map(|(name, declared)| (name, fields(declared))).into(),
        events: host_events(),
        ..Interface::default()
    }
}

/// The defaults of every struct and component. `scripted` gives those that a script declares.
fn defaults(types: &Types, mut scripted: impl FnMut(&Field) -> Option<Value>) -> Defaults {
    let hosted = builtin::components();
    let mut of = |record: &Record| match hosted.iter().find(|(name, _)| record.hosted && *name == record.name) {
        Some((_, fields)) => fields.iter().map(|(_, _, default)| Some(default.clone())).collect(),
        None => record.fields.iter().map(&mut scripted).collect(),
    };
    Defaults {
        components: types.components.iter().map(&mut of).collect(),
        structs: types.structs.iter().map(of).collect(),
    }
}

impl Cartridge {
    /// Reads and checks a whole game.
    pub fn load(files: &dyn Files) -> Result<Rc<Self>, Errors> {
        let (mut reader, natives) = (Reader::new(files), natives());
        let (manifest, images, written) =
            (Manifest::read(&mut reader), Images::read(&mut reader), BreedFiles::read(&mut reader));
        let mut interface = interface(&natives);
        // A file that cannot be read might have defined any name, and its one error is enough.
        let mut fill = |kind, names, open| {
            interface.vocabularies.entry(kind).and_modify(|it| (it.names, it.open) = (names, open)).index()
        };
        let stated = manifest.as_ref().and_then(|manifest| manifest.groups.clone());
        let are_groups_unknown = manifest.is_none() || (stated.is_none() && written.is_incomplete);
        fill(BreedId::KIND, written.names(), written.is_incomplete);
        fill(GroupId::KIND, stated.unwrap_or_else(|| written.groups()), are_groups_unknown);
        fill(ImageId::KIND, images.names.clone(), false);
        fill(ActionId::KIND, manifest.iter().flat_map(|it| it.input.keys().cloned()).collect(), manifest.is_none());
        interface.mentioned = written.strings();
        let manifest = manifest.unwrap_or_default();

        let paths = reader.list("scripts", "spell").into_iter().chain(reader.list("tests", "spell"));
        let scripts: Vec<_> = paths.map(|path| reader.text(&path)).collect();
        let readable: Vec<_> = scripts.iter().flatten().copied().collect();
        let Reader { sources, mut errors, .. } = reader;
        let former_breeds = written.former_names(&mut errors);
        let Compiled { module, unreadable, notes } =
            runewheel_lang::compile(&sources, &readable, &interface, &mut errors);
        let is_unreadable = |name: &str| readable.len() < scripts.len() || unreadable.iter().any(|it| it == name);
        let resolve = |module: &Module, defaults: &Defaults, errors: &mut Diagnostics| {
            let schemas = Schemas { module, interface: &interface, defaults, is_unreadable: &is_unreadable };
            let breeds = written.resolve(&schemas, errors);
            (start_breeds(&manifest, &schemas, &breeds, errors), breeds)
        };
        if !errors.is_empty() {
            // The scripts cannot run to give their defaults, but the breeds can still be checked.
            let defaults = defaults(&module.types, |field| field.default.map(|_| Defaults::UNKNOWN));
            resolve(&module, &defaults, &mut errors);
            return Err(Errors::new(errors, sources));
        }

        let digests = Digests::new(&sources, &readable, &images);
        let mut cartridge = Self::link(module, &interface, natives, sources, manifest.clone())?;
        (cartridge.start, cartridge.breeds) = resolve(cartridge.program.module(), &cartridge.defaults, &mut errors);
        if !errors.is_empty() {
            return Err(Errors::new(errors, cartridge.sources));
        }
        Self { images, digests, notes, former_breeds, ..cartridge }.finish()
    }

    /// One file of source or bytecode, as a game that has nothing else. Only `fuel` limits it, if that is given.
    pub fn script(name: &str, bytes: &[u8], fuel: Option<u64>) -> Result<Rc<Self>, Errors> {
        let (natives, mut sources, mut errors) = (natives(), Sources::default(), Diagnostics::default());
        let interface = interface(&natives);
        let module = if Module::is_bytecode(bytes) {
            let module = Module::from_bytes(bytes);
            let module = module.map_err(|it| {
                Errors::one(Diagnostic::new(None, format!("{name}: {}", it.message)), Sources::default())
            })?;
            sources = Sources::named(&module.files);
            module
        } else {
            let file = sources.decode(name, bytes).map_err(|error| errors.push(error));
            runewheel_lang::compile(&sources, &Vec::from_iter(file), &interface, &mut errors).module
        };
        if !errors.is_empty() {
            return Err(Errors::new(errors, sources));
        }
        let limits = Limits { fuel: fuel.unwrap_or(Limits::NONE.fuel), ..Limits::NONE };
        Self::link(module, &interface, natives, sources, Manifest { limits, ..Manifest::default() })?.finish()
    }

    /// A cartridge that has scripts and their defaults, and no breeds or images yet.
    fn link(
        module: Module,
        interface: &Interface,
        natives: Natives<Stage>,
        sources: Sources,
        manifest: Manifest,
    ) -> Result<Self, Errors> {
        let program = match Program::link(module, interface, DEFAULT_OPERANDS) {
            Ok(program) => program,
            Err(refusal) => return Err(Errors::one(refusal, sources)),
        };
        let hosted = |name| program.types().hosted(name).expect("linking declares the engine's components");
        let (sprite, collider, handlers) =
            (hosted(Sprite::NAME), hosted(Collider::NAME), Handlers::of_all(program.module()));
        let bare = Rc::new(Self {
            memory: Memory::new(&program),
            outlines: vec![OnceCell::new(); program.module().functions.len()],
            manifest,
            program,
            natives,
            sources,
            handlers,
            sprite,
            collider,
            breeds: Vec::new(),
            images: Images::default(),
            defaults: Defaults::default(),
            start: Vec::new(),
            templates: Templates::default(),
            digests: Digests::default(),
            notes: Notes::default(),
            former_breeds: IndexMap::new(),
            landmarks: OnceCell::new(),
        });

        let mut scratch = Game::blank(Rc::clone(&bare), 0, Box::new(drop));
        let mut fault = scratch.initialise(bare.constants()).err();
        let defaults = defaults(bare.program.types(), |field| {
            let default = field.default.filter(|_| fault.is_none())?;
            scratch.evaluate(default, field.ty).map_err(|error| fault = Some(error)).ok()
        });
        let memory = scratch.into_memory();
        let cartridge = Rc::into_inner(bare).expect("the only game that shared it is gone");
        match fault {
            None => Ok(Self { defaults, memory, ..cartridge }),
            Some(fault) => {
                Err(Errors::one(Diagnostic::from_fault(&fault, cartridge.program.module()), cartridge.sources))
            }
        }
    }

    /// Makes the templates, and with that all the data that its games share.
    fn finish(mut self) -> Result<Rc<Self>, Errors> {
        let heap = &mut self.memory.heap;
        *heap.allowance() = self.manifest.limits.memory.try_into().unwrap_or(usize::MAX);
        match Templates::new(self.program.types(), &self.defaults, &self.breeds, heap) {
            Ok(templates) => self.templates = templates,
            Err(span) => {
                let error = Diagnostic::new(span, "the breeds hold too much data (limits.memory)");
                return Err(Errors::one(error, self.sources));
            }
        }
        heap.fix();
        Ok(Rc::new(self))
    }

    /// How many of the globals are constants. Those come first.
    pub(crate) fn constants(&self) -> usize {
        self.program.module().globals.iter().take_while(|global| global.constant).count()
    }

    pub(crate) fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| {
            Landmarks::new(&self.program, &self.memory, self.templates.values(self.program.types(), &self.breeds))
        })
    }

    pub(crate) fn outline(&self, function: FunctionId) -> &Outline {
        let outline = || self.notes.outline(&self.sources, function, &self.program.waits(function));
        self.outlines[function.index()].get_or_init(outline)
    }

    /// Whether `other` was read from files that say the same.
    pub fn is_like(&self, other: &Self) -> bool {
        self.digests == other.digests
    }

    /// The pixels that its frames refer to.
    pub fn atlas(&self) -> &Atlas {
        &self.images.atlas
    }
}

fn start_breeds(
    manifest: &Manifest,
    schemas: &Schemas<'_>,
    breeds: &[Breed],
    errors: &mut Diagnostics,
) -> Vec<BreedId> {
    let mut start = Vec::new();
    for (name, span) in &manifest.start {
        match schemas.name(BreedId::KIND, name, *span).map(|id| BreedId(id as u32)) {
            Ok(id) if breeds.get(id.index()).is_some_and(|breed| breed.is_abstract) => {
                errors.push(
                    Diagnostic::new(*span, format!("`{name}` is abstract, so it cannot be spawned"))
                        .help("name one of its children"),
                );
            }
            Ok(id) => start.push(id),
            Err(error) => _ = errors.push(*error),
        }
    }
    start
}
