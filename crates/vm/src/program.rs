//! Linking: a module is verified against a host's interface, and becomes a program that can run.

use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::catch::Catches;
use crate::code::{Instr, Pc};
use crate::fiber::{Local, LocalId, Site};
use crate::file::BYTECODE;
use crate::heap::Pointers;
use crate::{
    ComponentId, Effects, Field, FunctionId, Global, Interface, Memory, Module, Probes, RecordType, Span, TypeId,
    Types, lower, plain_name, validate,
};

/// How many operands a function may have on its stack at once, unless the host says otherwise.
pub const DEFAULT_OPERANDS: usize = 128;

/// Why a module was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The message that says what is wrong.
    pub message: String,
    /// The source of the instruction at fault, if one is.
    pub span: Option<Span>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self { message: message.into(), span: None }
    }
}

/// An instruction that reads or writes a field of a component.
pub struct FieldUse {
    /// The function that the instruction is in.
    pub function: FunctionId,
    /// The component that has the field.
    pub component: ComponentId,
    /// The field's position in the component.
    pub field: usize,
    /// Whether the instruction writes the field.
    pub is_write: bool,
}

/// What calling a function needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryPoint {
    pub(crate) pc: Pc,
    pub(crate) fuel: u32,
    pub(crate) params_width: u16,
    pub(crate) result_width: u16,
    pub(crate) effects: Effects,
    /// Whether the host may want to make the calls of the function as a value.
    pub(crate) is_guest: bool,
}

/// How a function is used as a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunctionValue {
    pub(crate) ty: TypeId,
    /// The tuple of its last parameters, which a closure has captured.
    pub(crate) captures: TypeId,
}

/// A verified module and its register code. It never changes, so any number of machines can share it.
#[derive(Debug)]
pub struct Program {
    module: Module,
    /// The interface's vocabularies, followed by any other names that the module uses.
    names: Vec<(String, Arc<IndexSet<String>>)>,
    /// The position of each import's native among the host's.
    pub(crate) natives: Vec<u32>,
    /// The first slot of each global.
    pub(crate) global_slots: Vec<u32>,
    pub(crate) code: Vec<Instr>,
    /// The source of each instruction.
    spans: Vec<Span>,
    /// The top of the stack at each instruction, which tells its locals.
    pub(crate) layouts: Vec<Option<LocalId>>,
    pub(crate) has_probes: bool,
    /// The most operands that a function may have at once.
    operands: usize,
    /// Each function's entry point, by [`FunctionId`], which is also the order in `code`.
    pub(crate) entries: Vec<EntryPoint>,
    /// Every place where a call can be suspended, in the order of `code`.
    pub(crate) sites: Vec<Site>,
    pub(crate) locals: IndexSet<Local>,
    /// The most registers that any function uses.
    pub(crate) largest_frame: usize,
    pub(crate) catches: Catches,
    /// The functions that are used as values.
    pub(crate) values: BTreeMap<FunctionId, FunctionValue>,
    /// Which slots of each type hold references, by [`TypeId`].
    pub(crate) pointers: Vec<Pointers>,
    /// The references in each component's fields.
    pub(crate) field_pointers: Vec<Pointers>,
}

impl Program {
    /// Verifies `module` and lowers it. No function may have more than `operands` operands at once.
    pub fn link(module: Module, interface: &Interface, operands: usize) -> Result<Self, Refusal> {
        let literals = module.strings.len();
        Self::link_with(module, interface, operands, (Probes::None, literals))
    }

    /// A program that runs on this one's states. Its module starts with all of this one's, and may go on with more.
    pub fn relink(&self, module: Module, interface: &Interface, probes: Probes<'_>) -> Result<Self, Refusal> {
        let mut program = Self::link_with(module, interface, self.operands, (probes, self.module.strings.len()))?;
        program.entries.iter_mut().zip(&self.entries).for_each(|(new, old)| new.is_guest = old.is_guest);
        Ok(program)
    }

    fn link_with(
        mut module: Module,
        interface: &Interface,
        operands: usize,
        (probes, literals): (Probes<'_>, usize),
    ) -> Result<Self, Refusal> {
        validate::tables(&module).map_err(|problem| BYTECODE.invalid(problem))?;
        interface.declare_components(&mut module.types)?;
        validate::declarations(&mut module).map_err(|problem| BYTECODE.invalid(problem))?;
        let natives = find_natives(&mut module, interface)?;
        let vocabularies = interface.vocabularies.iter();
        let mut names = vocabularies.map(|(&kind, vocabulary)| (kind.to_owned(), vocabulary.names.clone())).collect();
        let strides = module.globals.iter().map(|global| module.types.stride(global.ty) as u32);
        let global_slots: Vec<_> = strides.scan(0, |at, stride| Some(std::mem::replace(at, *at + stride))).collect();

        let links = lower::Links {
            natives: &natives,
            global_slots: &global_slots,
            names: &mut names,
            operands,
            probes,
            literals,
        };
        let lower::Lowered { code, spans, layouts, entries, sites, locals, largest_frame, catches, mut values, .. } =
            lower::module(&mut module, links)?;
        for (id, function) in (0..).map(FunctionId).zip(&module.functions) {
            let ty = || crate::Type::Function(function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
            if interface.mentioned.contains(plain_name(&function.name))
                && let Some(ty) = module.types.find(&ty())
            {
                values.insert(id, FunctionValue { ty, captures: TypeId::UNIT });
            }
        }
        let pointers = Pointers::table(&module.types);
        let field_pointers = Pointers::of_components(&module.types, &pointers);
        Ok(Self {
            module,
            natives: natives.iter().map(|&(position, _)| position).collect(),
            names: names.into_iter().map(|(kind, names)| (kind, names.into())).collect(),
            global_slots,
            code,
            spans,
            layouts,
            has_probes: !matches!(probes, Probes::None),
            operands,
            entries,
            sites,
            locals,
            largest_frame,
            catches,
            values,
            pointers,
            field_pointers,
        })
    }

    /// The bytecode, with the host's components in full.
    #[inline]
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module's types.
    #[inline]
    pub fn types(&self) -> &Types {
        &self.module.types
    }

    /// The name that a value of the type [`Name(kind)`](crate::Type::Name) stands for.
    pub fn name(&self, kind: &str, slot: u64) -> &str {
        &self.names(kind).expect("a value is of a kind that the program has")[slot as usize]
    }

    /// The name that the owner of a component stands for. Owners below 2³² are names of the host's first kind.
    pub(crate) fn named_owner(&self, owner: u64) -> Option<&str> {
        self.names.first()?.1.get_index(u32::try_from(owner).ok()? as usize).map(String::as_str)
    }

    /// The host's first kind of name, whose names can stand for the owners of components.
    pub(crate) fn owner_kind(&self) -> &str {
        self.names.first().map_or("", |(kind, _)| kind)
    }

    /// Each kind of name, such as `Breed`.
    pub fn kinds_of_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(kind, _)| kind.as_str())
    }

    /// The names of one kind. A value is a position among them.
    pub fn names(&self, kind: &str) -> Option<&IndexSet<String>> {
        self.shared_names(kind).map(|names| &**names)
    }

    /// The names of one kind, for a value that keeps its text after the program is gone.
    #[inline]
    pub fn shared_names(&self, kind: &str) -> Option<&Arc<IndexSet<String>>> {
        self.names.iter().find(|(known, _)| known == kind).map(|(_, names)| names)
    }

    /// The globals that have been initialised, with their values.
    pub fn globals<'a>(&'a self, memory: &'a Memory) -> impl Iterator<Item = (&'a Global, &'a [u64])> {
        self.module.globals.iter().zip(&self.global_slots).map_while(|(global, &at)| {
            let slots = memory.globals.get(at as usize..).filter(|slots| !slots.is_empty())?;
            Some((global, &slots[..self.types().width(global.ty)]))
        })
    }

    /// Where a function starts in its source.
    pub fn span(&self, function: FunctionId) -> Span {
        self.module.functions[function.index()].code[0].1
    }

    /// Says which functions are [guests](crate::Host::is_guest). One that can wait is never.
    pub fn set_guests(&mut self, is_guest: impl Fn(FunctionId) -> bool) {
        for function in (0..self.entries.len()).map(FunctionId::at) {
            self.entries[function.index()].is_guest = is_guest(function) && !self.can_wait(function);
        }
    }

    /// The positions in `sites` of a function's start and then of its waits.
    pub(crate) fn sites_of(&self, function: FunctionId) -> std::ops::Range<usize> {
        self.sites.partition_point(|site| site.function < function)
            ..self.sites.partition_point(|site| site.function <= function)
    }

    /// Where a function waits, or calls one that does. The first is its wait site 1.
    pub fn waits(&self, function: FunctionId) -> Vec<Span> {
        self.sites[self.sites_of(function)][1..].iter().map(|site| site.span(self)).collect()
    }

    /// The functions that are used as values, in order, each with its type.
    pub fn function_values(&self) -> impl Iterator<Item = (FunctionId, TypeId)> {
        self.values.iter().map(|(&id, value)| (id, value.ty))
    }

    /// The name and the type of each local that a function captures when it is made a value.
    pub fn captures(&self, function: FunctionId) -> impl Iterator<Item = (&str, TypeId)> {
        let count = self.values.get(&function).and_then(|it| self.types().members(it.captures)).map_or(0, <[_]>::len);
        let params = &self.module.functions[function.index()].params;
        params[params.len() - count..].iter().map(|&(name, ty)| (&*self.module.strings[name.index()], ty))
    }

    /// Each instruction that reads or writes a field of a component.
    pub fn field_uses(&self) -> impl Iterator<Item = FieldUse> {
        (0..self.code.len() as Pc).filter_map(|pc| {
            let (component, at, is_constant, is_write) = match self.instruction(pc) {
                Instr::GetField { component, at, .. }
                | Instr::GetFieldPair { component, at, .. }
                | Instr::GetFieldWide { component, at, .. } => (component, at, false, false),
                Instr::GetConstant { component, at, .. } => (component, at, true, false),
                Instr::SetField { component, at, .. }
                | Instr::SetFieldPair { component, at, .. }
                | Instr::SetFieldWide { component, at, .. } => (component, at, false, true),
                _ => return None,
            };
            let record = &self.types().components[component.index()];
            let (field, _) = self.types().fields(record, is_constant).find(|(_, slots)| slots.contains(&at.into()))?;
            let field = record.fields.iter().position(|it| std::ptr::eq(it, field))?;
            Some(FieldUse { function: self.origin(pc).0, component, field, is_write })
        })
    }

    /// The function that an instruction is in, and its source.
    pub(crate) fn origin(&self, pc: Pc) -> (FunctionId, Span) {
        let after = self.entries.partition_point(|entry| entry.pc <= pc);
        (FunctionId::at(after.saturating_sub(1)), self.spans[pc as usize])
    }
}

impl Interface {
    /// Adds the host's components to `types`, or the fields that they have gained since the module was compiled.
    pub fn declare_components(&self, types: &mut Types) -> Result<(), Refusal> {
        for (name, _) in &self.components {
            if types.hosted(name).is_none() {
                types.components.push(RecordType { name: (*name).into(), fields: Vec::new(), hosted: true });
            }
        }
        for at in 0..types.components.len() {
            let RecordType { name, hosted: true, .. } = types.components[at].clone() else { continue };
            let differs = || Refusal::from(format!("this host has no component `{name}` with those fields"));
            let (_, declared) = self.components.iter().find(|(known, _)| *known == name).ok_or_else(differs)?;
            let mut fields = Vec::new();
            for (name, pattern) in declared {
                let ty = pattern.resolve(types, &[None; 2]).ok_or_else(differs)?;
                fields.push(Field { name: (*name).into(), ty, constant: false, default: None });
            }
            let known = std::mem::replace(&mut types.components[at].fields, fields.clone());
            let same = |(old, new): (&Field, &Field)| old.name == new.name && old.ty == new.ty && !old.constant;
            if known.len() > fields.len() || !known.iter().zip(&fields).all(same) {
                return Err(differs());
            }
        }
        Ok(())
    }
}

/// For each import, the position and the signature of its native.
fn find_natives<'a>(
    module: &mut Module,
    interface: &'a Interface,
) -> Result<Vec<(u32, &'a crate::Signature)>, Refusal> {
    let Module { imports, types, .. } = module;
    let mut natives = Vec::new();
    for import in imports {
        let mut named = (0..).zip(&interface.natives).filter(|(_, native)| native.name == import.name);
        let Some(native) = named.find(|(_, native)| native.apply(types, &import.params) == Some(import.result)) else {
            let name = |&ty: &TypeId| types.name(ty);
            let params = import.params.iter().map(name).collect::<Vec<_>>().join(", ");
            let result = name(&import.result);
            return Err(format!("this host has no native `{}({params}) -> {result}`", import.name).into());
        };
        natives.push(native);
    }
    Ok(natives)
}
