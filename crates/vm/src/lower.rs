//! Verifies bytecode and lowers it to register code, in one pass over each function.
//!
//! The pass runs a function on types in place of values. If that succeeds, then no run of it can underflow or overflow
//! its stack, jump astray, or take a number for a reference.

mod access;
mod flow;
mod natives;
mod numbers;
mod probes;
mod shortcuts;
mod stack;

use std::collections::BTreeMap;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

pub(crate) use self::shortcuts::first_of_shortcut;
pub use self::stack::MAX_FRAME;
use self::stack::{Operand, Source, Stack};
use crate::catch::Catches;
use crate::code::{Instr, Pc};
use crate::fiber::{Awaits, Local, LocalId, Site};
use crate::program::{EntryPoint, FunctionValue};
use crate::{
    Function, FunctionId, Global, Import, Label, Module, Op, Probe, Probes, Refusal, Signature, Span, Type, TypeId,
    Types,
};

/// What lowering needs from the linker.
pub(crate) struct Links<'a> {
    /// For each import, the position and the signature of its native.
    pub(crate) natives: &'a [(u32, &'a Signature)],
    pub(crate) global_slots: &'a [u32],
    pub(crate) names: &'a mut IndexMap<String, IndexSet<String>>,
    /// The most operands that may be on the stack.
    pub(crate) operands: usize,
    pub(crate) probes: Probes<'a>,
    /// How many of the module's strings a heap starts with.
    pub(crate) literals: usize,
}

/// The output of lowering: mostly the fields of [`Program`](crate::Program) with the same names.
#[derive(Default)]
pub(crate) struct Lowered {
    pub(crate) code: Vec<Instr>,
    pub(crate) spans: Vec<Span>,
    pub(crate) layouts: Vec<Option<LocalId>>,
    pub(crate) entries: Vec<EntryPoint>,
    pub(crate) sites: Vec<Site>,
    pub(crate) locals: IndexSet<Local>,
    pub(crate) largest_frame: usize,
    pub(crate) catches: Catches,
    pub(crate) values: BTreeMap<FunctionId, FunctionValue>,
    /// How many more instructions may be emitted, and entries pushed.
    effort: i64,
}

/// The effort allowed per op. One op can move hundreds of slots, and one label restore thousands of entries. Real code
/// averages two or three, so this bound only keeps a small forged file from taking seconds and gigabytes to link.
const EFFORT_PER_OP: i64 = 16;
const SPARE_EFFORT: i64 = 1 << 20;

/// The result of verifying an instruction. An error says what is wrong with it.
type Verified<T = ()> = Result<T, String>;

pub(crate) fn module(module: &mut Module, mut links: Links<'_>) -> Result<Lowered, Refusal> {
    let Module { types, functions, strings, imports, globals, effects, .. } = module;
    let mut out = Lowered::default();
    for (id, function) in functions.iter().enumerate() {
        let width = |ty| types.width(ty) as u16;
        out.entries.push(EntryPoint {
            pc: 0,
            fuel: function.code.iter().fold(0, |sum: u32, (op, _)| sum.saturating_add(op.fuel())),
            params_width: function.params.iter().map(|&(_, ty)| width(ty)).sum(),
            result_width: width(function.result),
            effects: effects.get(id).copied().unwrap_or_default(),
            is_guest: false,
        });
    }
    out.effort = SPARE_EFFORT + EFFORT_PER_OP * functions.iter().map(|it| it.code.len() as i64).sum::<i64>();
    out.code.push(Instr::Exit);
    out.spans.push(Span::start_of(crate::FileId(0)));
    out.layouts.push(None);

    for (id, function) in functions.iter().enumerate() {
        let Some(&(_, span)) = function.code.first() else {
            return Err(format!("the bytecode is invalid: `{}` has no code", function.name).into());
        };
        out.entries[id].pc = out.code.len() as Pc;
        let first_site = out.sites.len();
        let mut lowering = Lowering {
            types,
            functions,
            strings,
            imports,
            globals,
            links: &mut links,
            out: &mut out,
            id: FunctionId::at(id),
            rest: &function.code,
            span,
            stack: Stack::default(),
            labels: HashMap::new(),
            guards: Vec::new(),
            reachable: true,
            fuel: 0,
            first_site,
        };
        if let Err(problem) = lowering.function(function) {
            return Err(Refusal { message: format!("in `{}`: {problem}", function.name), span: Some(lowering.span) });
        }
    }
    // Until now a call has named its function, which may come later.
    for instr in &mut out.code {
        if let Instr::Call { to, .. } = instr {
            *to = out.entries[*to as usize].pc;
        }
    }
    shortcuts::take(&mut out.code, &mut out.spans);
    Ok(out)
}

/// The pass over one function.
struct Lowering<'a, 'b> {
    types: &'a mut Types,
    functions: &'a [Function],
    strings: &'a [String],
    imports: &'a [Import],
    globals: &'a [Global],
    links: &'a mut Links<'b>,
    out: &'a mut Lowered,

    id: FunctionId,
    /// The instructions after the current one.
    rest: &'a [(Op, Span)],
    /// The source of the current instruction.
    span: Span,
    stack: Stack,
    labels: HashMap<Label, flow::Target>,
    /// Each `try` that the current instruction is in, outermost first.
    guards: Vec<flow::Guard>,
    reachable: bool,
    /// The fuel of the instructions so far.
    fuel: u32,
    first_site: usize,
}

/// The entry of `table` that an instruction names.
fn look_up<'a, T>(table: &'a [T], index: impl TryInto<usize>, what: &str) -> Verified<&'a T> {
    index.try_into().ok().and_then(|index| table.get(index)).ok_or_else(|| format!("there is no such {what}"))
}

impl Lowering<'_, '_> {
    fn function(&mut self, function: &Function) -> Verified {
        for &(name, ty) in &function.params {
            self.push_result(ty)?;
            self.declare(name)?;
        }
        self.site(Awaits::Start)?;
        self.probe(Probe::Enter);
        loop {
            self.probe_statement();
            let Some(op) = self.next() else { break };
            if self.reachable || matches!(op, Op::Label(_)) {
                self.instruction(op)?;
            }
            if self.out.effort < 0 {
                return Err("the code moves too many large values; put them in a struct".into());
            }
        }
        if self.reachable {
            return Err("the code runs past its end".into());
        }
        self.check_labels()
    }

    fn next(&mut self) -> Option<Op> {
        let &(op, span) = self.rest.split_off_first()?;
        self.span = span;
        self.fuel = self.fuel.saturating_add(op.fuel());
        Some(op)
    }

    /// Takes the next instruction as well, if `fuse` can do its work together with the current one.
    fn fuse<T>(&mut self, fuse: impl FnOnce(Op) -> Option<T>) -> Option<T> {
        let fused = fuse(self.rest.first()?.0)?;
        let span = self.span;
        self.next();
        self.span = span;
        Some(fused)
    }

    fn instruction(&mut self, op: Op) -> Verified {
        match op {
            Op::Int(value) => self.constant(TypeId::INT, value as u64),
            Op::Float(value) => self.constant(TypeId::FLOAT, value.to_bits()),
            Op::Bool(value) => self.constant(TypeId::BOOL, value.into()),
            Op::Color(value) => self.constant(TypeId::COLOR, value.into()),
            Op::String(id) => {
                look_up(self.strings, id.0, "string")?;
                match id.index() < self.links.literals {
                    true => self.constant(TypeId::STRING, u64::from(id.0) + 1),
                    false => self.compute(TypeId::STRING, |dst| Instr::NewLiteral { dst, literal: id }),
                }
            }
            Op::Name(ty, name) => {
                let name = look_up(self.strings, name.0, "string")?;
                let Type::Name(kind) = self.known(ty)? else { return self.mismatch("a type of names", ty) };
                let names = self.links.names.get_mut(&kind).ok_or_else(|| format!("this host has no type `{kind}`"))?;
                let slot = names.insert_full(name.clone()).0;
                self.constant(ty, slot as u64)
            }
            Op::Function(id) => {
                let function = look_up(self.functions, id.0, "function")?;
                let ty = Type::Function(function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
                let ty = self.types.find(&ty).ok_or("the function's type is not in the table")?;
                self.out.values.insert(id, FunctionValue { ty, captures: TypeId::UNIT });
                self.constant(ty, id.to_value())
            }
            Op::Closure(id, ty) => self.closure(id, ty),
            Op::None(ty) => {
                let Type::Optional(_) = self.known(ty)? else { return self.mismatch("an optional", ty) };
                self.push(Operand { ty, sources: smallvec::smallvec![Source::Const(0); self.types.width(ty)] })
            }

            Op::Declare(name) => {
                look_up(self.strings, name.0, "string")?;
                self.declare(name)
            }
            Op::Load(entry) => self.load(entry),
            Op::Store(entry) => self.store(entry),
            Op::Pop(count) => (0..count).try_for_each(|_| self.pop().map(drop)),
            Op::Slide(count) => self.slide(count),
            Op::LoadGlobal(id) => self.load_global(id),
            Op::StoreGlobal(id) => self.store_global(id),

            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem => self.arithmetic(op),
            Op::Neg => self.negate(),
            Op::Not => self.not(),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => self.compare(op),

            Op::Pack(ty) => self.pack(ty),
            Op::Member(member) => self.member(member),
            Op::With(member) => self.with(member),
            Op::Struct(ty) => self.new_struct(ty),
            Op::Variant(ty, tag) => self.new_variant(ty, tag),
            Op::Tag => self.tag(),
            Op::Payload(tag) => self.payload(tag),
            Op::GetField(field) => self.get_field(field),
            Op::SetField(field) => self.set_field(field, None),
            Op::SetFieldMember(field, member) => self.set_field(field, Some(member)),
            Op::Sibling(component) => self.sibling(component),
            Op::List(ty) => self.new_list(ty),
            Op::Append => self.append(true),
            Op::GetIndex => self.get_index(),
            Op::SetIndex => self.set_index(),
            Op::Map(layout) => {
                let Type::Map(..) = self.known(layout)? else { return self.mismatch("a map", layout) };
                self.compute(layout, |dst| Instr::NewMap { dst, layout })
            }

            Op::Label(label) => self.label(label),
            Op::Jump(label) => self.jump(label),
            Op::JumpIf(label) => self.jump_on_bool(true, label),
            Op::JumpUnless(label) => self.jump_on_bool(false, label),
            Op::JumpIfNone(label) => self.jump_if_none(label),
            Op::Step(label) => self.step(label),
            Op::Each(label) => self.each(label),

            Op::Call(function) => self.call(function, false),
            Op::CallWaiting(function) => self.call(function, true),
            Op::CallValue => self.call_value(false),
            Op::CallValueWaiting => self.call_value(true),
            Op::CallNative(import) => self.call_native(import),
            Op::Fork(function) => self.fork(function),
            Op::Try(label) => self.guard(label),
            Op::Wait => self.wait(),
            Op::Return => self.leave(),
            Op::Trap => {
                self.emit(Instr::Trap);
                self.reachable = false;
                Ok(())
            }
        }
    }

    fn constant(&mut self, ty: TypeId, bits: u64) -> Verified {
        self.push(Operand { ty, sources: smallvec::smallvec![Source::Const(bits)] })
    }

    /// The type that an instruction names.
    fn known(&self, ty: TypeId) -> Verified<Type> {
        if self.types.contains(ty) { Ok(self.types[ty].clone()) } else { Err("there is no such type".into()) }
    }

    fn mismatch<T>(&self, expected: &str, found: TypeId) -> Verified<T> {
        Err(format!("expected {expected}, found {}", self.types.name(found)))
    }

    fn expect(&self, expected: TypeId, found: TypeId) -> Verified {
        if expected == found { Ok(()) } else { self.mismatch(&self.types.name(expected), found) }
    }
}
