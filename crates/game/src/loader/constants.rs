//! The part of loading that runs scripts: working out constants and defaults.

use std::rc::Rc;

use indexmap::IndexMap;
use runewheel_content::Defaults;
use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, Field, FunctionId, Kind, RecordType, Type, Types, Value};
use runewheel_world::PlayerId;

use crate::{Cartridge, Errors, RunningGame};

/// Gives the rows of the table at a position, unless the game has errors, which have been reported.
pub(super) type ReadTable<'a> = &'a mut dyn FnMut(&Cartridge, usize, &Defaults) -> Option<Value>;

/// The defaults of every struct and component. `scripted` gives those that a script declares.
pub(super) fn defaults(types: &Types, mut scripted: impl FnMut(&RecordType, &Field) -> Option<Value>) -> Defaults {
    // A player who is not given is player 1, as everywhere else.
    let first_player = |field: &Field| {
        matches!(&types[field.ty], Type::Name(kind) if kind == PlayerId::KIND && field.default.is_none())
            .then_some(Value::Handle(0))
    };
    let mut of = |record: &RecordType| {
        record.fields.iter().map(|field| scripted(record, field).or_else(|| first_player(field))).collect()
    };
    Defaults {
        components: types.components.iter().map(&mut of).collect(),
        structs: types.structs.iter().map(of).collect(),
        values: IndexMap::new(),
    }
}

impl Cartridge {
    /// Works out the constants and the defaults.
    pub(super) fn evaluate(self, read_table: ReadTable<'_>) -> Result<Self, Errors> {
        let bare = Rc::new(self);
        let mut scratch = RunningGame::blank(Rc::clone(&bare));
        let evaluated = scratch.fill_constants(read_table).and_then(|()| scratch.defaults(|_| true).map_err(Some));
        let memory = scratch.into_memory();
        let mut this = Rc::into_inner(bare).expect("the only game that shared it is gone");
        let mut defaults = match evaluated {
            Ok(defaults) => defaults,
            Err(fault) => {
                let diagnostics = Vec::from_iter(fault.map(|it| Diagnostic::from_fault(&it, this.program.module())));
                return Err(Errors { diagnostics, sources: this.sources });
            }
        };
        this.rust.registry.default_hooks.iter().for_each(|adjust| adjust(&this, &mut defaults));
        let declared = &mut this.declarations.defaults;
        declared.clone_from(&defaults.values);
        for (record, values) in this.program.types().structs.iter().zip(&defaults.structs) {
            let values = record.fields.iter().zip(values).filter_map(|(field, value)| Some((field, value.clone()?)));
            declared.extend(values.map(|(field, it)| (Kind::Field.inside(&record.name, &field.name), it)));
        }
        Ok(Self { defaults, memory, ..this })
    }
}

impl RunningGame {
    /// Gives each constant its value. There is no fault in the error if a table has been reported instead.
    fn fill_constants(&mut self, read_table: ReadTable<'_>) -> Result<(), Option<Fault>> {
        let cartridge = Rc::clone(&self.cartridge);
        let (program, tables) = (&cartridge.program, &cartridge.notes.tables);
        for (before, global) in program.module().globals.iter().enumerate() {
            let Some(at) = tables.iter().position(|table| table.init == global.init) else { continue };
            self.initialise(before)?;
            let defaults = self.defaults(|function| tables[at].defaults.contains(&function))?;
            let rows = read_table(&cartridge, at, &defaults).ok_or(None)?;
            let (memory, mut slots) = (&mut self.machine.memory, Vec::new());
            *memory.heap.allowance() = cartridge.manifest.limits.memory.try_into().unwrap_or(usize::MAX);
            memory.heap.write(program.types(), global.ty, &rows, &mut slots).map_err(|_| {
                let mut fault = Fault::new("out of memory: this table holds too much (limits.memory)");
                fault.pass_through(global.init, tables[at].span);
                fault
            })?;
            memory.heap.freeze(program.types(), global.ty, &slots);
            memory.push_global(&slots);
        }
        Ok(self.initialise(cartridge.constants())?)
    }

    /// The defaults that Rust declares, and those of scripts whose functions are wanted.
    fn defaults(&mut self, is_wanted: impl Fn(FunctionId) -> bool) -> Result<Defaults, Fault> {
        let (cartridge, mut fault) = (Rc::clone(&self.cartridge), None);
        let program = &cartridge.program;
        let mut evaluate = |function: FunctionId| {
            let ty = program.module().functions[function.index()].result;
            (fault.is_none() && is_wanted(function))
                .then(|| self.evaluate(function, ty).map_err(|it| fault = Some(it)).ok())?
        };
        let mut defaults = defaults(program.types(), |_, field| evaluate(field.default?));
        let values = cartridge.notes.defaults.iter();
        defaults.values = values.filter_map(|(subject, it)| Some((subject.clone(), evaluate(*it)?))).collect();
        fault.map_or(Ok(()), Err)?;
        let heap = &mut self.machine.memory.heap;
        *heap.allowance() = usize::MAX;
        cartridge.rust.set_defaults(program, heap, &mut defaults).map(|()| defaults)
    }
}
