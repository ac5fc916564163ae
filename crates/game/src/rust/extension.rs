//! The register of what a program adds, and that register joined to one version of the game's files.

use std::any;
use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_content::{Defaults, SoundCache};
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, Fuel, Heap, Module, Natives, Program, Type, TypeId};
use runewheel_world::{ActionId, BreedId, Row, Shape, World};

use super::builtin::look_up;
use super::component::{declare, within};
use super::native::Invocation;
use super::schema::WriteDefault;
use super::{Body, Collider, Component, Native, Record, Schema, Sink, Source, Sprite};
use crate::Cartridge;
use crate::handlers::{Cx, Handler, Handlers, Moment};
use crate::natives::natives;
use crate::stage::Stage;

/// It is given its actor, its component and the arguments of its event.
type RustHandler = Box<dyn Fn(&mut Cx<'_>, Row, ComponentId, &[u64]) -> Result<(), Fault>>;
/// It is given its component, and an agenda with a position in it.
type TickRun = Box<dyn Fn(&mut Cx<'_>, ComponentId, (usize, usize)) -> usize>;
type Read<T> = fn(&[u64], &mut Source<'_>) -> Result<T, Fault>;

#[derive(PartialEq)]
pub(super) enum Trigger {
    Moment(Moment),
    /// By its position among the extension's events.
    Event(usize),
}

/// A type of component, without its type.
pub(super) struct Registered {
    pub(super) rust: any::TypeId,
    pub(super) name: &'static str,
    /// Those that it reacts to.
    pub(super) actions: Vec<&'static str>,
    pub(super) needs: Vec<&'static str>,
    pub(super) default: WriteDefault,
    pub(super) check: Read<()>,
    pub(super) shape: Option<Read<Box<dyn Shape>>>,
    pub(super) tick_run: Option<TickRun>,
}

/// A flag of a game's own binary. Its value is part of the state.
pub struct Flag {
    /// Without the dashes.
    pub name: String,
    /// What `--help` calls its value. A switch has none.
    pub value_name: Option<String>,
    /// What `--help` says of it.
    pub help: String,
    /// Its value when it is not given.
    pub default: String,
    /// Gives a value as it is kept, or what is wrong with it.
    pub parse: fn(&str) -> Result<String, String>,
}

/// All that a Rust program adds to a game.
pub struct Extension {
    pub(super) schema: Schema,
    /// The engine's come first.
    pub(super) components: Vec<Registered>,
    /// How many those are.
    engines: usize,
    /// Whether it is those that are being registered.
    pub(super) is_engines: bool,
    /// The fields of those of them that the world does not know.
    pub(crate) hosted: Vec<(&'static str, Vec<(&'static str, runewheel_vm::Shape)>)>,
    events: Vec<(any::TypeId, String)>,
    /// It lasts from one load of the game to the next, as this does.
    pub(crate) sounds: SoundCache,
    /// Each with its position among the components.
    pub(super) handlers: Vec<(usize, Trigger, RustHandler)>,
    /// The game's own come first, so that they win over one that a later release adds.
    pub(crate) natives: Natives<Stage>,
    own_natives: usize,
    /// Its flags.
    pub flags: Vec<Flag>,
    /// What tells one build of the game's own program from another, if it has one.
    pub build: Option<u64>,
}

/// How many components the world itself declares.
const BUILT_IN: usize = 3;
/// The fuel with which one loaded component is checked. A save can share its objects so that reading would never end.
const MOST_CHECKING: i64 = 200_000_000;

impl Default for Extension {
    fn default() -> Self {
        let built_in: [_; BUILT_IN] = [
            Registered::of::<Body>("Actor"),
            Registered::of::<Sprite>("Sprite"),
            Registered::of::<Collider>("Collider"),
        ];
        let mut this = Self {
            schema: Schema::default(),
            components: built_in.into(),
            engines: 0,
            is_engines: true,
            hosted: Vec::new(),
            events: Vec::new(),
            sounds: SoundCache::default(),
            handlers: Vec::new(),
            natives: natives(),
            own_natives: 0,
            flags: Vec::new(),
            build: None,
        };
        super::kit::register(&mut this);
        Self { engines: this.components.len(), is_engines: false, ..this }
    }
}

impl Extension {
    /// That of one build of a game's own program.
    pub fn of_program(build: u64) -> Self {
        Self { build: Some(build), ..Self::default() }
    }

    /// Registers a component, unless it is already, and gives its position.
    pub fn component<T: Component>(&mut self) -> usize {
        self.components.iter().position(|known| known.rust == any::TypeId::of::<T>()).unwrap_or_else(|| {
            self.components.push(Registered::of::<T>(T::NAME));
            let index = self.components.len() - 1;
            declare::<T>(self, index);
            index
        })
    }

    /// The same for an event.
    pub fn event<T: Record>(&mut self) -> usize {
        self.events.iter().position(|&(known, _)| known == any::TypeId::of::<T>()).unwrap_or_else(|| {
            let hosted = || runewheel_lang::host_event(&heck::ToSnakeCase::to_snake_case(T::NAME));
            self.events
                .push((any::TypeId::of::<T>(), if self.is_engines { hosted() } else { self.schema.event::<T>() }));
            self.events.len() - 1
        })
    }

    /// Registers a component that gives its actor's collider a shape.
    pub fn shape<T: Component + Shape>(&mut self) {
        let index = self.component::<T>();
        self.components[index].shape =
            Some(|slots, source| Ok(Box::new(T::read_fields(slots, source).map_err(within::<T>)?)));
    }

    /// Adds a native.
    pub fn native<Marker>(&mut self, usage: &str, doc: &str, body: impl Native<Marker>) {
        let (params, result, effect) = body.declare(&mut self.schema);
        self.natives.add_raw(usage, doc, params, result, move |cx, call| body.call(Invocation(cx, call))).with(effect);
        self.natives.move_last_to(self.own_natives);
        self.own_natives += 1;
    }

    /// Its types, as Spell.
    pub(crate) fn source(&self) -> &str {
        &self.schema.source
    }

    /// What is wrong with them that the compiler would not find, or could not explain.
    pub(crate) fn mistakes(&self) -> impl Iterator<Item = Diagnostic> {
        self.schema.mistakes.iter().map(|(message, help)| Diagnostic::new(None, message).help(*help))
    }

    /// Each of the engine's components that needs a sibling, with that.
    pub(crate) fn hosted_needs(&self) -> Vec<(&str, &str)> {
        self.components[..self.engines]
            .iter()
            .flat_map(|it| it.needs.iter().map(|&sibling| (it.name, sibling)))
            .collect()
    }

    /// Whether a component or a struct of this name gets its defaults from Rust.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.components[BUILT_IN..].iter().any(|it| it.name == name)
            || self.schema.defaults.iter().any(|it| it.0 == name)
    }

    /// What is wrong with the values of flags that a save has.
    pub(crate) fn check_flags(&self, values: &BTreeMap<String, String>) -> Result<(), String> {
        self.flags.iter().try_for_each(|flag| {
            let parsed = values.get(&flag.name).map(|value| (flag.parse)(value)).transpose();
            parsed.map(drop).map_err(|cause| format!("its `--{}` is not allowed: {cause}", flag.name))
        })
    }
}

/// An extension, with the ids that its types have in one program.
pub(crate) struct Linked {
    pub(crate) extension: Rc<Extension>,
    components: Vec<ComponentId>,
    events: Vec<TypeId>,
    shapes: Vec<(ComponentId, Read<Box<dyn Shape>>)>,
}

impl Linked {
    /// `module` was compiled with the extension's source. Its handlers are added to the scripts'.
    pub(crate) fn new(extension: &Rc<Extension>, module: &Module, handlers: &mut [Handlers]) -> Self {
        let types = &module.types;
        let missing = "the extension's source declares it";
        let component = |(index, known): (usize, &Registered)| {
            let is_it = |record: &runewheel_vm::Record| {
                record.name == known.name && record.hosted == (index < extension.engines)
            };
            ComponentId::at(types.components.iter().position(is_it).expect(missing))
        };
        let event = |(_, name): &(_, String)| {
            types.iter().find(|(_, ty)| matches!(ty, Type::Event(it, _) if it == name)).expect(missing).0
        };
        let components: Vec<_> = extension.components.iter().enumerate().map(component).collect();
        let events: Vec<_> = extension.events.iter().map(event).collect();
        for (id, (owner, trigger, _)) in (0..).zip(&extension.handlers) {
            let handlers = &mut handlers[components[*owner].index()];
            match *trigger {
                Trigger::Moment(moment) => handlers.moments[moment as usize] = Some(Handler::Rust(id)),
                Trigger::Event(event) => handlers.events.push((events[event], Handler::Rust(id))),
            }
        }
        for (&id, known) in components.iter().zip(&extension.components).take(extension.engines) {
            handlers[id.index()].needs.extend(known.needs.iter().filter_map(|name| types.hosted(name)));
        }
        let shapes = components.iter().zip(&extension.components).filter_map(|(&id, known)| Some((id, known.shape?)));
        Self { extension: Rc::clone(extension), shapes: shapes.collect(), components, events }
    }

    #[inline]
    pub(super) fn component<T: Component>(&self) -> Option<ComponentId> {
        let known = self.extension.components.iter().position(|known| known.rust == any::TypeId::of::<T>());
        known.map(|index| self.components[index])
    }

    pub(super) fn event<T: Record>(&self) -> Option<TypeId> {
        self.extension
            .events
            .iter()
            .position(|&(known, _)| known == any::TypeId::of::<T>())
            .map(|index| self.events[index])
    }

    /// Runs a handler of one of an actor's components.
    #[inline]
    pub(crate) fn run(cx: &mut Cx<'_>, handler: u32, row: Row, part: usize, arguments: &[u64]) -> Result<(), Fault> {
        let extension = Rc::clone(&cx.host.cartridge.rust.extension);
        let component = cx.host.world.at(row).parts()[part].component;
        let (owner, _, handler) = &extension.handlers[handler as usize];
        handler(cx, row, component, arguments)
            .map_err(|it| if *owner < extension.engines { it.without_caller() } else { it })
    }

    /// Runs `tick` of a component for as many seats of an agenda in a row as it can, and gives the position after those.
    #[inline]
    pub(crate) fn tick_run(cx: &mut Cx<'_>, cartridge: &Cartridge, id: ComponentId, from: (usize, usize)) -> usize {
        let Self { extension, components, .. } = &cartridge.rust;
        let known =
            components.iter().position(|&it| it == id).and_then(|at| extension.components[at].tick_run.as_ref());
        known.expect("it has a handler")(cx, id, from)
    }

    #[inline]
    pub(crate) fn has_shape(&self, world: &World, row: Row) -> bool {
        self.shapes.iter().any(|&(id, _)| world.at(row).find(id).is_some())
    }

    /// The shape of an actor's first component that is one.
    #[inline]
    pub(crate) fn shape_of(&self, cx: &Cx<'_>, row: Row) -> Option<Result<Box<dyn Shape>, Fault>> {
        let (read, slots) = self.shapes.iter().find_map(|&(id, read)| Some((read, cx.host.world.fields(row, id)?)))?;
        Some(read(slots, &mut Source::new(cx.program, &cx.machine.memory.heap, Fuel(cx.host.grant().0))))
    }

    fn own(&self) -> impl Iterator<Item = (ComponentId, &Registered)> {
        self.components.iter().copied().zip(&self.extension.components).skip(BUILT_IN)
    }

    /// Whether the program has added a native of this name.
    pub(crate) fn has_native(&self, name: &str) -> bool {
        self.extension.natives.signatures()[..self.extension.own_natives].iter().any(|it| it.name == name)
    }

    pub(crate) fn is_in_rust(&self, component: ComponentId) -> bool {
        self.components[BUILT_IN..].contains(&component)
    }

    /// Gives its components and structs the defaults that they have in Rust, and checks the actions that they name.
    pub(crate) fn set_defaults(
        &self,
        program: &Program,
        heap: &mut Heap,
        defaults: &mut Defaults,
    ) -> Result<(), Fault> {
        let types = program.types();
        let blame = |place, name: &str, fault| Fault::new(format_args!("in the `{place}` of {name}: {fault}"));
        let mut values = |record: &runewheel_vm::Record, write: WriteDefault| {
            let slots = write(&record.fields, &mut Sink { program, heap });
            let slots = slots.map_err(|fault| blame("Default", &record.name, fault))?;
            types
                .fields(record, false)
                .map(|(field, at)| heap.read(program, field.ty, &slots[at]).map(Some))
                .collect::<Result<_, _>>()
        };
        for (id, known) in self.own() {
            for action in &known.actions {
                look_up(program, ActionId::KIND, action).map_err(|fault| blame("declare", known.name, fault))?;
            }
            defaults.components[id.index()] = values(&types.components[id.index()], known.default)?;
        }
        for (record, defaults) in types.structs.iter().zip(&mut defaults.structs) {
            if let Some(&(_, write)) = self.extension.schema.defaults.iter().find(|it| it.0 == record.name) {
                *defaults = values(record, write)?;
            }
        }
        Ok(())
    }

    /// What is wrong with the first of a world's components whose Rust type cannot hold its values, if there is one.
    pub(crate) fn check_world(&self, program: &Program, heap: &Heap, world: &World) -> Result<(), String> {
        for (id, known) in self.own().skip(self.extension.engines - BUILT_IN) {
            for (_, part) in world.parts_of(id) {
                let mut source = Source::new(program, heap, Fuel(MOST_CHECKING));
                (known.check)(world.part_fields(part), &mut source).map_err(|it| it.within(known.name).to_string())?;
            }
        }
        Ok(())
    }

    /// An error for each breed with a value that its Rust type cannot hold.
    pub(crate) fn check_breeds(&self, cartridge: &Cartridge) -> Vec<Diagnostic> {
        let check = |(id, breed): (u32, &runewheel_content::Breed)| {
            cartridge.templates.of(BreedId(id)).filter(|(_, template)| template.unset.is_empty()).find_map(
                |(_, template)| {
                    let (_, known) = self.own().find(|&(id, _)| id == template.component)?;
                    let mut source = Source::new(&cartridge.program, &cartridge.memory.heap, Fuel(i64::MAX));
                    let fault = (known.check)(&template.fields, &mut source).err()?;
                    Some(Diagnostic::new(breed.span, format!("in the {} of `{}`: {fault}", known.name, breed.name)))
                },
            )
        };
        (0..).zip(&cartridge.breeds).filter_map(check).collect()
    }
}
