//! What a debugger, a profiler and a console need of a game.

use std::rc::Rc;

use runewheel_lang::{Diagnostic, Snippet, compile_snippets};
use runewheel_vm::{FunctionId, Probes, Program, StateHasher, Statements, TypeId};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{FiberOwner, Life};

use super::RunningGame;
use crate::Cartridge;
use crate::sim::{Inspection, SharedObserver, metered};

impl Cartridge {
    /// The statements of each function.
    pub fn statements(&self) -> &[Statements] {
        &self.notes.statements
    }

    /// Whether a script declares a component, and not the engine or a program in Rust.
    pub fn is_scripted(&self, component: runewheel_vm::ComponentId) -> bool {
        self.notes.declaration(component).is_some_and(|span| self.sources.name(span.file).ends_with(".spell"))
    }

    /// A program that runs this cartridge's games as its own does. It has probes, and a function for each snippet.
    pub fn instrument(&self, probes: Probes<'_>, snippets: &[Snippet]) -> Result<Rc<Program>, Vec<Diagnostic>> {
        let linked = self.program.module();
        let module = match snippets {
            [] => linked.clone(),
            _ => compile_snippets((&self.sources, &self.scripts, &self.interface), linked, snippets)?,
        };
        self.program.relink(module, &self.interface, probes).map(Rc::new).map_err(|it| vec![it.into()])
    }

    /// The function that the snippet at some position is, in a program that is [made with it](Self::instrument).
    pub fn snippet_function(&self, position: usize) -> FunctionId {
        FunctionId::at(self.program.module().functions.len() + position)
    }
}

impl RunningGame {
    /// Runs scripts on an [instrumented](Cartridge::instrument) program, for as long as the game keeps its cartridge.
    pub fn run_on(&mut self, program: Option<Rc<Program>>) {
        // What snippets have made and dropped may be of types that only their own program has.
        if self.context().program.module().functions.len() > self.cartridge.program.module().functions.len() {
            self.context().collect();
        }
        self.instrumented = program;
    }

    /// Whether scripts run on another program than the cartridge's own.
    pub fn is_instrumented(&self) -> bool {
        self.instrumented.is_some()
    }

    /// Gives the game an observer, or none.
    pub fn set_observer(&mut self, observer: Option<SharedObserver>) {
        self.host.observer = observer;
    }

    /// Looks at the game between two ticks.
    pub fn inspect(&mut self) -> Inspection<'_> {
        Inspection(self.context())
    }

    /// Calls a snippet's function between two ticks, and gives the text of any result. It may change anything.
    pub fn run_snippet(&mut self, function: FunctionId, arguments: &[u64]) -> Result<Option<String>, String> {
        let cx = &mut self.context();
        let ty = cx.program.module().functions[function.index()].result;
        let result = metered(cx, FiberOwner::Game, |cx| cx.call(function, arguments).map(<[_]>::to_vec));
        let text = result.map(|slots| (ty != TypeId::UNIT).then(|| cx.glimpse(ty, &slots)));

        // Widgets that are declared outside a tick belong to none.
        cx.host.ui = Default::default();
        text.map_err(|fault| fault.to_string())
    }

    /// A hash of each of some parts of the state, with its name. Where two states' hashes differ, these tell where.
    pub fn summary(&self) -> Vec<(String, u64)> {
        let (program, memory, world) = (&self.cartridge.program, &self.machine.memory, &self.host.world);
        let (types, new) = (program.types(), || StateHasher::new(program, &memory.heap));
        let mut parts = vec![("the random numbers".to_owned(), world.rng.0)];
        for (global, slots) in program.globals(memory).filter(|(global, _)| !global.constant) {
            let mut hasher = new();
            hasher.value(global.ty, slots);
            parts.push((format!("the variable `{}`", global.name), hasher.finish()));
        }
        // For each component, a hasher for each of its fields and one more for its waiting scripts.
        let (mut actors, mut hashers) = (new(), Vec::from_iter(types.components.iter().map(|_| Vec::new())));
        for row in world.rows().filter(|&row| world[row].life() != Life::Released) {
            actors.text(&self.cartridge.breeds[world[row].breed.index()].name);
            let instances = world.at(row).instances().iter().enumerate().map(|(at, it)| (Some(at), it.component));
            for (instance, component) in [(None, ACTOR)].into_iter().chain(instances) {
                let (fields, hashers) =
                    (types.fields(&types.components[component.index()], false), &mut hashers[component.index()]);
                let slots = world.fields(row, component).unwrap_or_default();
                hashers.resize_with(1 + types.components[component.index()].open_fields().count(), new);
                fields.zip(&mut hashers[1..]).for_each(|((field, at), hasher)| hasher.value(field.ty, &slots[at]));
                for task in instance.into_iter().flat_map(|at| world.tasks(FiberOwner::Component(row, at))) {
                    hashers[0].number(task.due);
                    hashers[0].fiber(&task.fiber);
                }
            }
        }
        parts.push(("which actors there are".into(), actors.finish()));
        for (record, hashers) in types.components.iter().zip(&mut hashers) {
            let fields = record.open_fields().map(|(_, it)| format!("the field `{}.{}`", record.name, it.name));
            let names = [format!("the waiting scripts of {}", record.name)].into_iter().chain(fields);
            parts.extend(hashers.iter_mut().zip(names).map(|(hasher, name)| (name, hasher.finish())));
        }
        parts
    }
}
