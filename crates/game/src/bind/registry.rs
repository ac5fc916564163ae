//! All that is written in Rust for a game: the engine's features, and what the game's own program adds.

use std::any;
use std::cell::Cell;
use std::collections::BTreeMap;

use runewheel_content::{Defaults, SoundCache};
use runewheel_lang::Diagnostic;
use runewheel_vm::compiled::Timing;
use runewheel_vm::{
    Call, ComponentId, Effect, Fault, HostEvent, Natives, Record, RecordType, Rights, Schema, Signature, Source,
    WriteDefault,
};
use runewheel_world::{Body, Row, Shape};

use super::component::{in_record, register};
use super::native::Invocation;
use super::spell_source::SpellSource;
use super::{Component, Native};
use crate::cartridge::Cartridge;
use crate::sim::{Cx, GameHost, Lifecycle, System, core_events};

/// A handler in Rust. It is given its actor, its component and the arguments of its event.
pub(super) type RustHandler = Box<dyn Fn(&mut Cx<'_>, Row, ComponentId, &[u64]) -> Result<(), Fault>>;
/// Runs `tick` for consecutive schedule entries. It is given its component, a schedule and a position in that.
pub(super) type TickRun = Box<dyn Fn(&mut Cx<'_>, ComponentId, (usize, usize)) -> usize>;
pub(super) type Read<T> = fn(&[u64], &mut Source<'_>) -> Result<T, Fault>;

#[derive(PartialEq)]
pub(super) enum Trigger {
    Lifecycle(Lifecycle),
    /// An event, by its position among the registry's events.
    Event(usize),
}

/// A registered component, with its Rust type erased.
pub(super) struct Registered {
    pub(super) rust: any::TypeId,
    pub(super) name: &'static str,
    /// Whether the component is one of the engine's.
    pub(super) is_built_in: bool,
    /// The actions that the component reacts to.
    pub(super) actions: Vec<&'static str>,
    pub(super) needs: Vec<&'static str>,
    pub(super) default: WriteDefault,
    pub(super) check: Read<()>,
    pub(super) shape: Option<Read<Box<dyn Shape>>>,
    pub(super) tick_run: Option<TickRun>,
    /// Whether the component's `touch` has turned out to be the default one, which need never be called.
    pub(super) has_default_touch: Cell<bool>,
}

/// A flag of a game's own binary. Its value is part of the state.
pub struct Flag {
    /// The flag's name, without the dashes.
    pub name: String,
    /// What `--help` calls the flag's value. A switch has none.
    pub value_name: Option<String>,
    /// What `--help` says of the flag.
    pub help: String,
    /// The flag's value when it is not given.
    pub default: String,
    /// Gives a value as it is kept, or what is wrong with it.
    pub parse: fn(&str) -> Result<String, String>,
}

/// Which scripts become native code, and when.
#[derive(Clone, Copy)]
pub struct NativeCodePolicy {
    /// When they are compiled. With `None` they never are.
    pub timing: Option<Timing>,
    /// Whether mods' scripts are compiled too.
    pub trusts_mods: bool,
}

/// The fields of a built-in component, as the compiler is told them.
type HostFields = Vec<(&'static str, runewheel_vm::TypePattern)>;

/// The components, events, natives, systems and flags that are written in Rust.
pub struct Registry {
    /// Whether the engine's features are still being added, so that whatever is registered is built in.
    pub(super) is_built_in: bool,
    /// The declarations of the game's own types.
    pub(super) source: SpellSource,
    /// Mistakes in the game's own types that the compiler would not find, each with its fix.
    pub(super) mistakes: Vec<(String, &'static str)>,
    /// The registered components. The engine's come first.
    pub(super) components: Vec<Registered>,
    pub(super) events: Vec<(any::TypeId, String)>,
    /// The handlers in Rust, each with the position of its component.
    pub(super) handlers: Vec<(usize, Trigger, RustHandler)>,
    /// All natives. The game's own come first, so that they win over one that a later release adds.
    pub(crate) natives: Natives<GameHost>,
    /// How many natives are the game's own.
    pub(super) own_natives: usize,
    pub(crate) host_components: Vec<(&'static str, HostFields)>,
    pub(crate) host_events: Vec<HostEvent>,
    systems: Vec<fn() -> Box<dyn System>>,
    /// The features' checks, each of which gives errors for the breeds that its feature cannot use.
    pub(crate) breed_checks: Vec<fn(&Cartridge) -> Vec<Diagnostic>>,
    /// Hooks that set the features' defaults which depend on the manifest.
    pub(crate) default_hooks: Vec<fn(&Cartridge, &mut Defaults)>,
    /// The decoded sounds. They last from one load of the game to the next, as the registry does.
    pub(crate) sounds: SoundCache,
    /// The game's own command-line flags.
    pub flags: Vec<Flag>,
    /// What tells one build of the game's own program from another, if it has one.
    pub build: Option<u64>,
    /// The policy for the games that are loaded from here on.
    pub native_code: Cell<NativeCodePolicy>,
}

impl Registry {
    /// A registry of the engine's features, each of which adds itself.
    pub(crate) fn with_built_in(features: &[fn(&mut Self)]) -> Self {
        let mut this = Self {
            is_built_in: true,
            source: SpellSource::default(),
            mistakes: Vec::new(),
            components: Vec::new(),
            events: Vec::new(),
            handlers: Vec::new(),
            natives: Natives::default(),
            own_natives: 0,
            host_components: Vec::new(),
            host_events: core_events().into(),
            systems: Vec::new(),
            breed_checks: Vec::new(),
            default_hooks: Vec::new(),
            sounds: SoundCache::default(),
            flags: Vec::new(),
            build: None,
            native_code: Cell::new(NativeCodePolicy { timing: Some(Timing::Background), trusts_mods: false }),
        };
        // The compiler takes the first component for the one that every actor is.
        register::<Body>(&mut this, "Actor");
        features.iter().for_each(|register| register(&mut this));
        Self { is_built_in: false, ..this }
    }

    /// Says when the scripts of the games that are loaded from here on become native code, if ever.
    pub fn set_timing(&self, timing: Option<Timing>) {
        self.native_code.update(|policy| NativeCodePolicy { timing, ..policy });
    }

    /// Registers a component, unless it is already, and gives its position.
    pub fn component<T: Component>(&mut self) -> usize {
        let known = self.components.iter().position(|known| known.rust == any::TypeId::of::<T>());
        known.unwrap_or_else(|| register::<T>(self, T::NAME))
    }

    /// Registers an event of the game's own, unless it is already, and gives its position.
    pub fn event<T: Record>(&mut self) -> usize {
        self.events.iter().position(|&(known, _)| known == any::TypeId::of::<T>()).unwrap_or_else(|| {
            let name = self.source.event::<T>();
            if self.host_events.iter().any(|event| event.is_reserved && event.name == name) {
                self.mistakes.push((format!("the event {} would hide `on {name}` from scripts", T::NAME), "rename it"));
            }
            self.events.push((any::TypeId::of::<T>(), name));
            self.events.len() - 1
        })
    }

    /// Registers an event that a feature sends. Scripts handle it with `on name`.
    pub(crate) fn built_in_event<T: Record>(&mut self, name: &'static str) {
        self.host_events.push(HostEvent {
            name,
            params: host_fields::<T>(),
            rights: Rights::Waits,
            is_reserved: false,
        });
        self.events.push((any::TypeId::of::<T>(), runewheel_lang::host_event(name)));
    }

    /// Registers a feature's system, which runs in each tick.
    pub(crate) fn system<T: System + Default + 'static>(&mut self) {
        self.systems.push(|| Box::new(T::default()));
    }

    /// A new system of each type, for one game.
    pub(crate) fn new_systems(&self) -> Vec<Box<dyn System>> {
        self.systems.iter().map(|new| new()).collect()
    }

    /// Registers a component that gives its actor's collider a shape.
    pub fn shape<T: Component + Shape>(&mut self) {
        let index = self.component::<T>();
        self.components[index].shape =
            Some(|slots, source| Ok(Box::new(T::read_fields(slots, source).map_err(in_record::<T>)?)));
    }

    /// Starts a heading of the natives' page.
    pub(crate) fn section(&mut self, title: &'static str) {
        self.natives.section(title);
    }

    /// Adds a native, whose types are those of its closure. `usage` names it and its parameters.
    pub fn native<Marker>(&mut self, usage: &str, doc: &str, body: impl Native<Marker>) -> &mut Signature {
        let is_built_in = self.is_built_in;
        let (params, result, effect) = self.source.with_schema(|schema| body.declare(schema));
        let body = move |cx: &mut Cx<'_>, call: Call<'_>| body.call(Invocation { cx, call, is_built_in });
        self.natives.add_raw(usage, doc, params, result, body);
        self.rank_last_native(effect)
    }

    /// Puts a game's own native ahead of the engine's, so that it wins among overloads.
    #[inline(never)]
    fn rank_last_native(&mut self, effect: Effect) -> &mut Signature {
        self.own_natives += usize::from(!self.is_built_in);
        let end = if self.is_built_in { self.natives.signatures().len() } else { self.own_natives };
        self.natives.move_last_to(end - 1).with(effect)
    }

    /// Adds one of the engine's natives whose types have variables, so that its body has to work on slots.
    pub(crate) fn generic<const N: usize>(
        &mut self,
        usage: &str,
        doc: &str,
        (params, result, effect): ([runewheel_vm::TypePattern; N], runewheel_vm::TypePattern, Effect),
        body: impl Fn(&mut Cx<'_>, Call<'_>) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> &mut Signature {
        self.natives.add_raw(usage, doc, params, result, body).with(effect)
    }

    /// Whether the game has Rust of its own, which can do what no script is seen to.
    pub(crate) fn is_rust_game(&self) -> bool {
        self.build.is_some()
    }

    /// Whether the game's own program has a native of this name.
    pub(crate) fn has_own_native(&self, name: &str) -> bool {
        self.signatures()[..self.own_natives].iter().any(|it| it.name == name)
    }

    /// The signature of every native.
    pub fn signatures(&self) -> &[Signature] {
        self.natives.signatures()
    }

    /// The game's own Rust types, declared in Spell.
    pub(crate) fn source(&self) -> &str {
        &self.source.text
    }

    /// The mistakes in the game's own Rust types that the compiler would not find, or could not explain.
    pub(crate) fn mistakes(&self) -> impl Iterator<Item = Diagnostic> {
        let is_value = |known: &&Registered| self.source.schema.types.iter().any(|it| it.id == known.rust);
        let ambiguous = self.components.iter().filter(|known| !known.is_built_in).filter(is_value).map(|known| {
            let message = format!("{} is a component, so it cannot be a field or an argument too", known.name);
            (message, "pass the `Actor` that has it, or a struct of its own")
        });
        ambiguous.chain(self.mistakes.iter().cloned()).map(|(message, help)| Diagnostic::new(None, message).help(help))
    }

    /// Each of the engine's components that needs a sibling, paired with that sibling.
    pub(crate) fn hosted_needs(&self) -> Vec<(&str, &str)> {
        self.components
            .iter()
            .filter(|it| it.is_built_in)
            .flat_map(|it| it.needs.iter().map(|&sibling| (it.name, sibling)))
            .collect()
    }

    /// Whether a component or a struct gets its defaults from Rust.
    pub(crate) fn has_defaults(&self, record: &RecordType) -> bool {
        self.components.iter().any(|it| it.name == record.name && it.is_built_in == record.hosted)
            || self.source.struct_default(&record.name).is_some()
    }

    /// What is wrong with the values of flags that a save has.
    pub(crate) fn check_flags(&self, values: &BTreeMap<String, String>) -> Result<(), String> {
        self.flags.iter().try_for_each(|flag| {
            let parsed = values.get(&flag.name).map(|value| (flag.parse)(value)).transpose();
            parsed.map(drop).map_err(|cause| format!("its `--{}` is not allowed: {cause}", flag.name))
        })
    }
}

pub(super) fn host_fields<T: Record>() -> HostFields {
    T::members(&mut Schema::default()).into_iter().map(|it| (it.name, it.pattern)).collect()
}
