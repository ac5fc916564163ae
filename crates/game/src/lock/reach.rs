//! What a game's scripts can do in play, as far as their code tells. What only tests do is left out.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use runewheel_vm::{ComponentId, FunctionId, Import, Op, Program, Type, TypeId, Value, inserted};
use runewheel_world::BreedId;

use crate::Cartridge;

pub(super) struct Reach<'a> {
    cartridge: &'a Cartridge,
    /// The functions that can run.
    pub(super) functions: IndexSet<FunctionId>,
    /// The functions that can run without any component.
    pub(super) loose: Vec<FunctionId>,
    /// The natives that `functions` call.
    pub(super) imports: Vec<&'a Import>,
    /// The fields of components that something sets, each by its position.
    pub(super) assigned: BTreeSet<(ComponentId, usize)>,
    /// The breeds, images and the like that can become values, by their type.
    pub(super) names: BTreeMap<String, BTreeSet<String>>,
}

fn ops(program: &Program, function: FunctionId) -> impl Iterator<Item = Op> {
    program.module().functions[function.index()].code.iter().map(|&(op, _)| op)
}

/// Some functions, and all that they can call or fork.
pub(super) fn called_by(program: &Program, roots: impl IntoIterator<Item = FunctionId>) -> IndexSet<FunctionId> {
    let (mut found, mut next) = (IndexSet::from_iter(roots), 0);
    while let Some(&function) = found.get_index(next) {
        for op in ops(program, function) {
            match op {
                Op::Call(callee) | Op::CallWaiting(callee) | Op::Fork(callee) => _ = found.insert(callee),
                Op::CallValue | Op::CallValueWaiting => found.extend(program.function_values().map(|(id, _)| id)),
                _ => {}
            }
        }
        next += 1;
    }
    found
}

/// The functions that some others, or any that those call, can leave waiting in a fork.
pub(super) fn forked_by(program: &Program, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
    let ops = called_by(program, roots).into_iter().flat_map(|function| ops(program, function));
    ops.filter_map(|op| if let Op::Fork(id) = op { Some(id) } else { None })
        .filter(|&id| program.can_wait(id))
        .collect()
}

impl<'a> Reach<'a> {
    pub(super) fn new(cartridge: &'a Cartridge) -> Self {
        let (program, module) = (&cartridge.program, cartridge.program.module());
        let records = module.types.structs.iter().chain(&module.types.components);
        let mut loose = Vec::from_iter(records.flat_map(|record| &record.fields).filter_map(|field| field.default));
        loose.extend(module.globals.iter().map(|global| global.init));
        loose.extend(cartridge.notes.defaults.iter().map(|&(_, function)| function));
        loose.extend(cartridge.notes.migrations.iter().map(|migration| migration.function));
        let handlers = module.behaviours.iter().flat_map(|it| &it.handlers).map(|&(_, handler)| handler);
        let values = program.function_values().map(|(id, _)| id);
        let functions = called_by(program, handlers.chain(values).chain(loose.iter().copied()));
        let mut this = Self { cartridge, functions, loose, imports: vec![], assigned: [].into(), names: [].into() };
        this.read_code();
        this.read_data();
        this
    }

    /// Whether the game has Rust code of its own, which can do anything.
    pub(super) fn has_rust(&self) -> bool {
        self.cartridge.rust.registry.is_rust_game()
    }

    /// Whether a native that has this name is given a component.
    pub(super) fn passes(&self, native: &str, component: ComponentId) -> bool {
        let mut params = self.imports.iter().filter(|it| it.name == native).flat_map(|it| &it.params);
        params.any(|&ty| matches!(self.cartridge.program.types()[ty], Type::Settings(id, _) if id == component))
    }

    pub(super) fn all_names(&self, kind: &str) -> BTreeSet<String> {
        self.cartridge.program.names(kind).into_iter().flatten().cloned().collect()
    }

    fn read_code(&mut self) {
        let (program, module) = (&self.cartridge.program, self.cartridge.program.module());
        let types = &module.types;
        for op in self.functions.iter().flat_map(|&function| ops(program, function)) {
            match op {
                Op::CallNative(import) => self.imports.push(&module.imports[import.index()]),
                Op::Name(ty, name) => {
                    self.names.entry(types.name(ty)).or_default().insert(module.strings[name.index()].clone());
                }
                Op::Pack(ty) if let Type::Settings(id, given) = &types[ty] => {
                    self.assigned.extend(given.iter().map(|&(field, _)| (*id, field as usize)));
                }
                _ => {}
            }
        }
        let writes = program.field_uses().filter(|it| it.is_write && self.functions.contains(&it.function));
        self.assigned.extend(writes.map(|it| (it.component, it.field)));
        // A native that gives a kind of name without taking one may give any.
        // So may those that find other maps in the world of one.
        let taken = |it: &&Import| {
            it.params
                .iter()
                .copied()
                .filter(|_| !["world_maps", "map_neighbors", "map_at"].contains(&&*it.name))
                .collect::<Vec<_>>()
        };
        let given = self.imports.iter().flat_map(|it| &types.reachable([it.result]) - &types.reachable(taken(it)));
        let every = types.iter().map(|(id, _)| id).filter(|_| self.has_rust());
        for ty in IndexSet::<_>::from_iter(given.chain(every)) {
            // No native gives an abstract breed.
            if let Type::Name(kind) = &types[ty]
                && kind != BreedId::KIND
            {
                self.names.insert(kind.clone(), self.all_names(kind));
            }
        }
    }

    fn read_data(&mut self) {
        let Cartridge { program, breeds, assets, defaults, .. } = self.cartridge;
        let records = &program.types().components;
        let spawns = assets.maps.items.iter().flat_map(|map| map.objects()).filter_map(|(_, it)| it.spawn.as_ref());
        for spawn in spawns {
            self.assigned.extend(spawn.links.iter().map(|&(component, field, _)| (component, field)));
            for (component, field, value) in &spawn.fields {
                self.assigned.insert((*component, *field));
                self.add_names(records[component.index()].fields[*field].ty, value);
            }
        }
        for (_, ty, row) in self.cartridge.rows() {
            self.cartridge.memory.heap.read(program, ty, row).iter().for_each(|row| self.add_names(ty, row));
        }
        // A breed's value can only come to be anyone's own by being read.
        let reads = program.field_uses().filter(|it| !it.is_write && self.functions.contains(&it.function));
        let reads: BTreeSet<_> = inserted(reads.map(|it| (it.component, it.field)));
        let inherited = breeds.iter().flat_map(|breed| &breed.components).map(|it| (it.id, &it.fields));
        for (id, values) in inherited.chain((0..).map(ComponentId).zip(&defaults.components)) {
            for (at, value) in values.iter().enumerate().filter(|(at, _)| reads.contains(&(id, *at))) {
                value.iter().for_each(|value| self.add_names(records[id.index()].fields[at].ty, value));
            }
        }
    }

    fn add_names(&mut self, ty: TypeId, value: &Value) {
        let (program, types) = (&self.cartridge.program, self.cartridge.program.types());
        let mut each = |of: &mut dyn Iterator<Item = TypeId>, parts: &[Value]| {
            of.zip(parts).for_each(|(ty, part)| self.add_names(ty, part));
        };
        let members = |ty| types.members(ty).unwrap_or_default().iter().copied();
        match (&types[ty], value) {
            (Type::Name(kind), Value::Handle(slot)) => {
                self.names.entry(kind.clone()).or_default().insert(program.name(kind, *slot).into());
            }
            (&Type::Optional(payload), Value::Optional(Some(value))) => self.add_names(payload, value),
            (&Type::List(element), Value::Parts(parts)) => each(&mut std::iter::repeat(element), parts),
            (Type::Struct(id), Value::Parts(parts)) => {
                each(&mut types.structs[id.index()].fields.iter().map(|it| it.ty), parts)
            }
            (Type::Enum(id), Value::Variant(tag, parts)) => {
                each(&mut members(types.enums[id.index()].variants[*tag as usize].1), parts)
            }
            (&Type::Map(of_key, of_value), Value::Map(entries)) => {
                for (key, value) in entries {
                    self.add_names(of_key, key);
                    self.add_names(of_value, value);
                }
            }
            (_, Value::Parts(parts)) => each(&mut members(ty), parts),
            _ => {}
        }
    }
}
