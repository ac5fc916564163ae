//! Loading: names first, then scripts, which may use those names, then breeds, which fill the scripts' components.

mod constants;
mod names;
mod native_code;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use runewheel_content::{
    Assets, Breed, Contents, CopyBudget, Defaults, Files, Limits, Manifest, ModFiles, Package, Reader, Rows, Schemas,
    Theme, Topic, Unread,
};
use runewheel_draw::{Align, Blend};
use runewheel_lang::{Compiled, Diagnostic, Diagnostics, Notes, Sources};
use runewheel_ui::{UiAnchor, UiStyleId};
use runewheel_vm::compiled::Timing;
use runewheel_vm::{ComponentId, DEFAULT_OPERANDS, FunctionId, Interface, Memory, Module, Program, Span, Vocabulary};
use runewheel_world::builtin::{FontId, ImageId, MapId, SoundId};
use runewheel_world::ui::UiKey;
use runewheel_world::{ActionId, BreedId, Bus, GroupId, PlayerId};

use self::constants::defaults;
pub use self::names::{Names, Purpose};
use super::{Cartridge, Errors};
use crate::bind::{Linked, Registry};
use crate::cartridge::{Declarations, Migration, Templates};
use crate::features::{lights, ui};
use crate::sim::{GAME, Handlers, Owners, core_events, event_types};
use crate::wire::{ContentHashes, owner_tag};

/// The natives whose calls tell what migrations read, what saves and the player's data can hold, and
/// which animations are played and texts are shown.
const NOTED: &[&str] = &[
    "old",
    ".old",
    "restart",
    "restart_if_lost",
    "remember",
    "recall",
    ".remember",
    ".recall",
    "pause",
    "play_music",
    "play_music_with_intro",
    "set_music_layer",
    "loop_sound",
    ".loop_sound",
    "new_map",
    ".play",
    "Animation.tag",
    "tr",
    ".tr",
    "rich",
    "parse_rich",
    "draw_text",
];

/// What the engine offers to scripts. Until a game fills them, its vocabularies let any name pass.
fn interface(registry: &Registry) -> Interface {
    let open = |source| Vocabulary { open: true, source, ..Vocabulary::default() };
    let closed =
        |names: &[&str]| Vocabulary { names: names.iter().map(|&it| it.into()).collect(), ..Vocabulary::default() };
    // Breeds come first, since the owner of a component can stand for a name of the first kind.
    let vocabularies = [
        (BreedId::KIND, open("breeds are defined in the files under breeds/")),
        (GroupId::KIND, open("list it in `groups` in game.toml or mod.toml")),
        (ImageId::KIND, open("images are the files under sprites/")),
        (SoundId::KIND, open("sounds are the files under sounds/")),
        (MapId::KIND, open("maps are Tiled's and LDtk's files under maps/")),
        (FontId::KIND, open("fonts are the files under fonts/")),
        (ActionId::KIND, open("add it under `[input]` in game.toml or mod.toml")),
        (Align::KIND, closed(Align::NAMES)),
        (Blend::KIND, closed(Blend::NAMES)),
        (Bus::KIND, closed(Bus::NAMES)),
        (UiStyleId::KIND, open("styles are the tables of theme.toml")),
        (UiAnchor::KIND, closed(UiAnchor::NAMES)),
        (UiKey::KIND, closed(UiKey::NAMES)),
        (
            PlayerId::KIND,
            Vocabulary { names: (1..=PlayerId::MOST).map(|it| it.to_string()).collect(), ..Vocabulary::default() },
        ),
    ];

    Interface {
        natives: registry.natives.signatures().to_vec(),
        vocabularies: vocabularies.into(),
        components: registry.host_components.clone(),
        events: registry.host_events.clone(),
        noted: NOTED,
        prelude: ui::PRELUDE,
        ..Interface::default()
    }
}

/// What data is checked against besides the scripts.
struct Surroundings<'a> {
    interface: &'a Interface,
    hosted_needs: &'a [(&'a str, &'a str)],
    is_unreadable: &'a dyn Fn(&str) -> bool,
    is_rust_game: bool,
}

impl Surroundings<'_> {
    fn schemas<'a>(
        &'a self,
        module: &'a Module,
        notes: &'a Notes,
        sources: &'a Sources,
        defaults: &'a Defaults,
    ) -> Schemas<'a> {
        let Self { interface, hosted_needs, is_unreadable, is_rust_game } = *self;
        Schemas {
            module,
            notes,
            sources,
            interface,
            defaults,
            hosted_needs,
            is_unreadable,
            is_rust_game,
            room: CopyBudget::default(),
        }
    }
}

impl Cartridge {
    /// Reads and checks a game that has no mods and no Rust, as it is played.
    pub fn load(files: &dyn Files) -> Result<Rc<Self>, Errors> {
        Self::load_with(files, &[], &Rc::default())
    }

    /// Reads and checks a game as it is played, with mods and with what a Rust program adds to it. `tests/` is not read.
    pub fn load_with(files: &dyn Files, mods: &[ModFiles], registry: &Rc<Registry>) -> Result<Rc<Self>, Errors> {
        Self::load_for(Purpose::Play, files, mods, registry)
    }

    /// Reads and checks a game as [`load_with`](Self::load_with) does, and the scripts under `tests/` too.
    pub fn load_with_tests(files: &dyn Files, mods: &[ModFiles], registry: &Rc<Registry>) -> Result<Rc<Self>, Errors> {
        Self::load_for(Purpose::Test, files, mods, registry)
    }

    /// Reads and checks a game for some purpose.
    pub fn load_for(
        purpose: Purpose,
        files: &dyn Files,
        mods: &[ModFiles],
        registry: &Rc<Registry>,
    ) -> Result<Rc<Self>, Errors> {
        let mut mistakes = Diagnostics::default();
        mistakes.extend(registry.mistakes());
        if !mistakes.is_empty() {
            return Err(Errors::new(mistakes, Sources::default()));
        }
        let Names { mut reader, manifest, packages, mut assets, theme, breeds: written, mut interface, scripts } =
            Names::read(files, mods, registry, purpose);
        let readable: Vec<_> = scripts.iter().flatten().copied().collect();
        let mut script_errors = Diagnostics::default();
        let Compiled { module, unreadable, notes, mut lints } =
            runewheel_lang::compile(&mut reader.sources, &readable, &interface, &mut script_errors);
        let rows = Rows::read_all(&mut reader, &packages, &notes.tables, &module.types, &mut lints);
        interface.mentioned.extend(rows.iter().flat_map(Rows::strings));
        let Reader { sources, mut errors, mut warnings, .. } = reader;
        let renamed_breeds = written.renames(&mut errors);
        let can_run = script_errors.is_empty();
        errors.extend(script_errors.into_sorted());
        let is_unreadable = &|name: &str| readable.len() < scripts.len() || unreadable.iter().any(|it| it == name);
        let (hosted_needs, is_rust_game) = (&registry.hosted_needs(), registry.is_rust_game());
        let surroundings = Surroundings { interface: &interface, hosted_needs, is_unreadable, is_rust_game };
        let mut resolve = |schemas: Schemas<'_>, errors: &mut _| {
            let breeds = written.resolve(&schemas, errors, &mut warnings);
            for (name, map) in assets.maps.names.iter().zip(&mut assets.maps.items) {
                schemas.populate((name, map), &breeds, errors, &mut warnings);
            }
            (start_breeds(&manifest, &schemas, &breeds, errors), breeds)
        };
        if !can_run {
            // The scripts cannot run to give their defaults, but the breeds can still be checked.
            let defaults = defaults(&module.types, |record, field| {
                (field.default.is_some() || registry.has_defaults(record)).then_some(Defaults::UNKNOWN)
            });
            let schemas = surroundings.schemas(&module, &notes, &sources, &defaults);
            notes.tables.iter().zip(&rows).for_each(|(table, rows)| _ = schemas.table(table, rows, &mut errors));
            resolve(schemas, &mut errors);
            return Err(Errors::new(errors, sources));
        }

        let linked = Self::link(module, notes, &interface, registry, sources, manifest.clone());
        let mut table = |this: &Self, at: usize, defaults: &Defaults| {
            let schemas = surroundings.schemas(this.program.module(), &this.notes, &this.sources, defaults);
            let rows = schemas.table(&this.notes.tables[at], &rows[at], &mut errors);
            errors.is_empty().then_some(rows)
        };
        let mut this = match linked.and_then(|bare| bare.evaluate(&mut table)) {
            Ok(this) => this,
            Err(Errors { diagnostics, sources }) => {
                errors.extend(diagnostics);
                return Err(Errors::new(errors, sources));
            }
        };
        (this.start, this.breeds) = resolve(
            surroundings.schemas(this.program.module(), &this.notes, &this.sources, &this.defaults),
            &mut errors,
        );
        (this.assets, this.theme) = (assets, theme);
        errors.extend(this.misused_texts());
        if errors.is_empty() {
            let mut declarations = std::mem::take(&mut this.declarations);
            declarations.declare(&this, &renamed_breeds, &mut errors);
            (this.declarations, this.migrations) = (declarations, Migration::all(&this, &mut errors));
        }
        if !errors.is_empty() {
            return Err(Errors::new(errors, this.sources));
        }
        if purpose == Purpose::Edit {
            return Ok(Rc::new(Self { warnings, lints, ..this }));
        }
        this.owners.breeds =
            this.breeds.iter().map(|it| manifest.position(this.sources.namespace(it.span.file))).collect();
        // Rust can darken the world without a script.
        warnings.extend(lights::unseen_light(&this).filter(|_| !registry.is_rust_game()));
        let content_hashes = ContentHashes::new(&this.sources, &readable, &this.assets, registry.build);
        let test_saves = test_saves(&this, &packages);
        lints.extend(this.repeated_ids());
        lints.extend(Unread::warnings(&this.assets.unread));
        Self { content_hashes, test_saves, warnings, lints, scripts: readable, interface, ..this }.finish()
    }

    /// Loads one file of source or bytecode, as a game that has nothing else. Only `fuel` limits it, if that is given.
    /// With a `timing` it becomes native code.
    pub fn script(name: &str, bytes: &[u8], fuel: Option<u64>, timing: Option<Timing>) -> Result<Rc<Self>, Errors> {
        let registry = Rc::<Registry>::default();
        registry.set_timing(timing);
        let mut sources = Sources::default();
        let mut errors = Diagnostics::default();
        let interface = interface(&registry);
        let module = if Module::is_bytecode(bytes) {
            let module = Module::from_bytes(bytes);
            let module = module.map_err(|it| {
                Errors::one(Diagnostic::new(None, format!("{name}: {}", it.message)), Sources::default())
            })?;
            sources = Sources::named(&module.files);
            module
        } else {
            let file = sources.decode(name, bytes).map_err(|error| errors.push(error));
            runewheel_lang::compile(&mut sources, &Vec::from_iter(file), &interface, &mut errors).module
        };
        if !errors.is_empty() {
            return Err(Errors::new(errors, sources));
        }
        let limits = Limits { fuel: fuel.unwrap_or(Limits::NONE.fuel), ..Limits::NONE };
        let manifest = Manifest { limits, ..Manifest::default() };
        let linked = Self::link(module, Notes::default(), &interface, &registry, sources, manifest)?;
        let theme = Theme::read(&mut Reader::new(&Contents::new()), &[], &linked.manifest, &linked.assets);
        Self { theme, ..linked.evaluate(&mut |_, _, _| None)? }.finish()
    }

    /// A cartridge that has scripts, of which nothing has run, and no breeds or images yet.
    fn link(
        mut module: Module,
        notes: Notes,
        interface: &Interface,
        registry: &Rc<Registry>,
        sources: Sources,
        manifest: Manifest,
    ) -> Result<Self, Errors> {
        let events = event_types(&registry.host_events, &mut module.types);
        let mut program = match Program::link(module, interface, DEFAULT_OPERANDS) {
            Ok(program) => program,
            Err(refusal) => return Err(Errors::one(refusal, sources)),
        };

        let mut handlers = Handlers::of_all(program.module(), &events);
        let owner = |span: Span| manifest.position(sources.namespace(span.file));
        let components = (0..handlers.len()).map(|id| notes.declaration(ComponentId::at(id)).map_or(GAME, owner));
        let functions =
            Vec::from_iter((0..program.module().functions.len()).map(|id| owner(program.span(FunctionId::at(id)))));
        program.set_guests(|function| functions[function.index()] != GAME);
        let program = Arc::new(program);
        let is_own = |file| manifest.position(sources.namespace(file)) == GAME;
        Ok(Self {
            native_code: native_code::compile(&program, registry.native_code.get(), &notes, is_own),
            owners: Owners {
                functions,
                count: 1 + manifest.mods.len(),
                components: components.collect(),
                breeds: Vec::new(),
                data: data_owners(&manifest),
            },
            fault_event: events[core_events().len() - 1],
            rust: Linked::new(registry, program.module(), &mut handlers),
            memory: Memory::new(&program),
            wait_maps: vec![OnceCell::new(); program.module().functions.len()],
            manifest,
            program,
            natives: registry.natives.clone(),
            sources,
            handlers,

            scripts: Vec::new(),
            interface: Interface::default(),
            breeds: Vec::new(),
            assets: Assets::default(),
            theme: Theme::default(),
            defaults: Defaults::default(),
            start: Vec::new(),
            templates: Templates::default(),
            content_hashes: ContentHashes::default(),
            notes,
            warnings: Vec::new(),
            lints: Vec::new(),
            declarations: Declarations::default(),
            migrations: Vec::new(),
            test_saves: IndexMap::new(),
            constant_index: OnceCell::new(),
        })
    }

    /// Makes the templates, and with that all the data that the cartridge's running games share.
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
        match self.rust.check_breeds(&self) {
            diagnostics if diagnostics.is_empty() => Ok(Rc::new(self)),
            diagnostics => Err(Errors { diagnostics, sources: self.sources }),
        }
    }
}

/// For the game and then each mod, what stands for it in the player's data under its name and its old ones.
fn data_owners(manifest: &Manifest) -> Vec<Vec<String>> {
    let of_mod = |name: &String| {
        let renames = manifest.declarations.iter().filter(|it| it.topic == Topic::Mods);
        let former = renames.filter(|it| it.new.as_ref().is_some_and(|(new, _)| new == name)).map(|it| &it.old.0);
        [name].into_iter().chain(former).map(|name| owner_tag(name)).collect()
    };
    [vec![String::new()]].into_iter().chain(manifest.mods.iter().map(|it| of_mod(&it.name))).collect()
}

/// The bytes of each save that a test starts from. Its path is from the top of the test's own game or mod.
fn test_saves(
    cartridge: &Cartridge,
    packages: &[Package<'_>],
) -> IndexMap<FunctionId, (Span, Result<Vec<u8>, String>)> {
    let read = |(test, path, span): &(FunctionId, String, Span)| {
        let files = packages[cartridge.manifest.position(cartridge.sources.namespace(span.file))].files;
        let is_listed = files.list("tests").is_ok_and(|paths| paths.contains(path)) && path.ends_with(".save");
        let bytes = match is_listed {
            true => files.read(path).map_err(|error| error.to_string()),
            false => Err("there is no such file; it must be under tests/, and its name end in `.save`".into()),
        };
        (*test, (*span, bytes))
    };
    cartridge.notes.test_saves.iter().map(read).collect()
}

fn start_breeds(
    manifest: &Manifest,
    schemas: &Schemas<'_>,
    breeds: &[Breed],
    errors: &mut Diagnostics,
) -> Vec<(BreedId, Span)> {
    let mut start = Vec::new();
    for (name, span) in &manifest.start {
        match schemas.name(BreedId::KIND, name, *span).map(|id| BreedId(id as u32)) {
            Ok(id) if breeds.get(id.index()).is_some_and(|breed| breed.is_abstract) => {
                errors.push(
                    Diagnostic::new(*span, format!("`{name}` is abstract, so it cannot be spawned"))
                        .help("name one of its children"),
                );
            }
            Ok(id) => start.push((id, *span)),
            Err(error) => _ = errors.push(*error),
        }
    }
    start
}
