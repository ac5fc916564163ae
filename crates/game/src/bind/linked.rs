//! A registry joined to one version of the game's files.

use std::any;
use std::rc::Rc;

use runewheel_content::Defaults;
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, Fuel, Heap, Module, Program, Record, Sink, Source, Type, TypeId, WriteDefault};
use runewheel_world::{BreedId, Row, Shape, World};

use super::names::look_up;
use super::registry::{Read, Registered, Trigger};
use super::{Action, Component, Registry};
use crate::cartridge::Cartridge;
use crate::sim::{Cx, Handler, Handlers};

/// The fuel for checking one loaded component. A save can share its objects so that reading would never end.
const MOST_CHECKING: i64 = 200_000_000;

/// A registry, with the ids that its types have in one program.
pub(crate) struct Linked {
    pub(crate) registry: Rc<Registry>,
    /// Each component's Rust type and its id, in the registry's order.
    components: Vec<(any::TypeId, ComponentId)>,
    events: Vec<TypeId>,
    shapes: Vec<(ComponentId, Read<Box<dyn Shape>>)>,
}

impl Linked {
    /// Links a registry to a `module` that was compiled with its source, and adds its handlers to the scripts'.
    pub(crate) fn new(registry: &Rc<Registry>, module: &Module, handlers: &mut [Handlers]) -> Self {
        let types = &module.types;
        let missing = "the registry's source declares it";
        let component = |known: &Registered| {
            let is_it =
                |record: &runewheel_vm::RecordType| record.name == known.name && record.hosted == known.is_built_in;
            ComponentId::at(types.components.iter().position(is_it).expect(missing))
        };
        let event = |(_, name): &(_, String)| {
            types.iter().find(|(_, ty)| matches!(ty, Type::Event(it, _) if it == name)).expect(missing).0
        };
        let components: Vec<_> = registry.components.iter().map(component).collect();
        let events: Vec<_> = registry.events.iter().map(event).collect();
        for (id, (owner, trigger, _)) in (0..).zip(&registry.handlers) {
            let handlers = &mut handlers[components[*owner].index()];
            match *trigger {
                Trigger::Lifecycle(lifecycle) => handlers.lifecycle[lifecycle as usize] = Some(Handler::Rust(id)),
                Trigger::Event(event) => handlers.events.push((events[event], Handler::Rust(id))),
            }
        }
        for (&id, known) in components.iter().zip(&registry.components).filter(|(_, known)| known.is_built_in) {
            handlers[id.index()].needs.extend(known.needs.iter().filter_map(|name| types.hosted(name)));
        }
        let shapes = components.iter().zip(&registry.components).filter_map(|(&id, known)| Some((id, known.shape?)));
        let shapes = shapes.collect();
        let components = registry.components.iter().map(|known| known.rust).zip(components).collect();
        Self { registry: Rc::clone(registry), shapes, components, events }
    }

    #[inline]
    pub(crate) fn component<T: Component>(&self) -> Option<ComponentId> {
        self.components.iter().find(|it| it.0 == any::TypeId::of::<T>()).map(|it| it.1)
    }

    pub(crate) fn event<T: Record>(&self) -> Option<TypeId> {
        self.registry
            .events
            .iter()
            .position(|&(known, _)| known == any::TypeId::of::<T>())
            .map(|index| self.events[index])
    }

    /// Runs a handler of one of an actor's components.
    #[inline]
    pub(crate) fn run(
        cx: &mut Cx<'_>,
        handler: u32,
        row: Row,
        instance: usize,
        arguments: &[u64],
    ) -> Result<(), Fault> {
        let registry = Rc::clone(&cx.host.cartridge.rust.registry);
        let component = cx.host.world.at(row).instances()[instance].component;
        let (owner, _, handler) = &registry.handlers[handler as usize];
        handler(cx, row, component, arguments)
            .map_err(|it| if registry.components[*owner].is_built_in { it.without_caller() } else { it })
    }

    /// Runs a component's `tick` for as many consecutive schedule entries as it can, and gives the position after them.
    #[inline]
    pub(crate) fn tick_run(cx: &mut Cx<'_>, cartridge: &Cartridge, id: ComponentId, from: (usize, usize)) -> usize {
        let Self { registry, components, .. } = &cartridge.rust;
        let known =
            components.iter().position(|it| it.1 == id).and_then(|at| registry.components[at].tick_run.as_ref());
        known.expect("it has a handler")(cx, id, from)
    }

    /// Notes that a Rust type has no `touch` of its own.
    pub(super) fn note_default_touch(&self, rust: any::TypeId) {
        self.registry.components.iter().filter(|it| it.rust == rust).for_each(|it| it.has_default_touch.set(true));
    }

    /// Whether a handler of `touch` is known to be Rust's default one.
    #[inline]
    pub(crate) fn does_nothing(&self, handler: Handler) -> bool {
        let Registry { components, handlers, .. } = &*self.registry;
        matches!(handler, Handler::Rust(at) if components[handlers[at as usize].0].has_default_touch.get())
    }

    pub(super) fn is_shape(&self, component: ComponentId) -> bool {
        self.shapes.iter().any(|&(id, _)| id == component)
    }

    #[inline]
    pub(crate) fn has_shape(&self, world: &World, row: Row) -> bool {
        self.shapes.iter().any(|&(id, _)| world.at(row).find(id).is_some())
    }

    /// The shape of an actor's first component that is a [`Shape`].
    #[inline]
    pub(crate) fn shape_of(&self, cx: &Cx<'_>, row: Row) -> Option<Result<Box<dyn Shape>, Fault>> {
        let (read, slots) = self.shapes.iter().find_map(|&(id, read)| Some((read, cx.host.world.fields(row, id)?)))?;
        Some(read(slots, &mut Source::new(cx.program, &cx.machine.memory.heap, Fuel(cx.host.grant().0))))
    }

    fn all(&self) -> impl Iterator<Item = (ComponentId, &Registered)> {
        self.components.iter().map(|it| it.1).zip(&self.registry.components)
    }

    /// The components that the game's own program has added.
    fn own(&self) -> impl Iterator<Item = (ComponentId, &Registered)> {
        self.all().filter(|(_, known)| !known.is_built_in)
    }

    pub(crate) fn is_in_rust(&self, component: ComponentId) -> bool {
        self.components.iter().any(|it| it.1 == component)
    }

    /// Sets the Rust defaults of the registry's components and structs, and checks the actions that they name.
    pub(crate) fn set_defaults(
        &self,
        program: &Program,
        heap: &mut Heap,
        defaults: &mut Defaults,
    ) -> Result<(), Fault> {
        let types = program.types();
        let blame = |place, name: &str, fault| Fault::new(format_args!("in the `{place}` of {name}: {fault}"));
        let mut values = |record: &runewheel_vm::RecordType, write: WriteDefault| {
            let slots = write(&record.fields, &mut Sink { program, heap });
            let slots = slots.map_err(|fault| blame("Default", &record.name, fault))?;
            types
                .fields(record, false)
                .map(|(field, at)| heap.read(program, field.ty, &slots[at]).map(Some))
                .collect::<Result<_, _>>()
        };
        for (id, known) in self.all() {
            for action in &known.actions {
                look_up::<Action>(program, action).map_err(|fault| blame("declare", known.name, fault))?;
            }
            defaults.components[id.index()] = values(&types.components[id.index()], known.default)?;
        }
        for (record, defaults) in types.structs.iter().zip(&mut defaults.structs) {
            if let Some(write) = self.registry.source.struct_default(&record.name) {
                *defaults = values(record, write)?;
            }
        }
        Ok(())
    }

    /// What is wrong with the first of a world's components whose Rust type cannot hold its values, if there is one.
    pub(crate) fn check_world(&self, program: &Program, heap: &Heap, world: &World) -> Result<(), String> {
        for (id, known) in self.own() {
            for (_, instance) in world.instances_of(id) {
                let mut source = Source::new(program, heap, Fuel(MOST_CHECKING));
                (known.check)(world.instance_fields(instance), &mut source)
                    .map_err(|it| it.within(known.name).to_string())?;
            }
        }
        Ok(())
    }

    /// An error for each breed with a value that its Rust type cannot hold, or that a feature cannot use.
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
        let checks = self.registry.breed_checks.iter().flat_map(|check| check(cartridge));
        (0..).zip(&cartridge.breeds).filter_map(check).chain(checks).collect()
    }
}
