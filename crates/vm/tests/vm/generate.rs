//! Random, well-typed bytecode. It does what no compiler would: it loads and stores operands, and changes an entry
//! between any two instructions, because that is where a delayed operand can go stale.

use runewheel_vm::{ComponentId, FunctionId, Global, GlobalId, Interface, Label, Module, Op, StringId, Type, TypeId};

use crate::harness::{self, BODIES, BODY, COLLECT, COMPONENTS, NAME, OBSERVE, Rng};

const INT: TypeId = TypeId::INT;
const FLOAT: TypeId = TypeId::FLOAT;
const BOOL: TypeId = TypeId::BOOL;
const UNIT: TypeId = TypeId::UNIT;

/// How deep expressions and statements nest.
const DEPTH: u32 = 4;

#[derive(Clone, Copy)]
struct Entry {
    ty: TypeId,
    is_local: bool,
}

struct Generator {
    rng: Rng,
    module: Module,
    /// The types in play. There are few, so that entries often have the type that is wanted.
    types: Vec<TypeId>,
    /// Whether each function may wait.
    waits: Vec<bool>,

    code: Vec<Op>,
    stack: Vec<Entry>,
    result: TypeId,
    may_wait: bool,
    labels: u32,
    depth: u32,
}

/// A module whose last function takes nothing.
pub(crate) fn module(seed: u64, interface: &Interface) -> Module {
    let mut generator = Generator {
        rng: Rng(seed),
        module: harness::module(),
        types: vec![INT, INT, FLOAT, BOOL],
        waits: Vec::new(),
        code: Vec::new(),
        stack: Vec::new(),
        result: UNIT,
        may_wait: false,
        labels: 0,
        depth: 0,
    };
    generator.module.strings.extend(["y", "z"].map(String::from));
    interface.declare_components(&mut generator.module.types).expect("the module has no components yet");
    generator.declarations();
    generator.module
}

impl Generator {
    fn declarations(&mut self) {
        for _ in 0..1 + self.rng.below(6) {
            let ty = self.new_type();
            self.types.push(ty);
        }
        for at in 0..self.rng.below(4) {
            let ty = self.any_type();
            let constant = self.rng.one_in(4);
            let init = FunctionId::at(at);
            self.module.globals.push(Global { name: format!("g{at}"), ty, constant, init });
            self.function(&[], ty, false, 0);
        }
        for _ in 0..self.rng.below(4) {
            let params = self.some_types();
            let result = self.any_type();
            let waits = self.rng.one_in(3);
            self.function(&params, result, waits, 3);
            if self.rng.one_in(2) {
                // Its last plain parameters may be captures.
                let captured = params.iter().rev().take_while(|&&ty| ty < UNIT).count();
                let (own, captures) = params.split_at(params.len() - self.rng.below(captured + 1));
                self.module.types.intern(Type::Tuple(captures.to_vec()));
                let ty = self.module.types.intern(Type::Function(own.to_vec(), result));
                self.types.push(ty);
            }
        }
        self.function(&[], UNIT, true, 12);
    }

    fn any_type(&mut self) -> TypeId {
        self.rng.pick(&self.types)
    }

    fn some_types(&mut self) -> Vec<TypeId> {
        (0..self.rng.below(4)).map(|_| self.any_type()).collect()
    }

    fn new_type(&mut self) -> TypeId {
        let one = self.any_type();
        let some = self.some_types();
        let others = self.some_types();
        let ty = match self.rng.below(14) {
            0 | 1 => return self.rng.pick(&[TypeId::VEC2, TypeId::VEC2, TypeId::VEC3]),
            2 => return self.rng.pick(&[UNIT, TypeId::STRING]),
            3 => return harness::structure(&mut self.module, &some),
            4 => return harness::enumeration(&mut self.module, &[&some, &[], &others]),
            5 => {
                // An owner is first had as its first component.
                self.module.types.intern(Type::Component(ComponentId(0)));
                Type::Component(ComponentId::at(self.rng.below(COMPONENTS.len())))
            }
            6 | 7 => Type::List(one),
            8 => Type::Optional(one),
            9 => Type::Tuple(vec![one, one]),
            10 | 11 => {
                let pair = self.module.types.intern(Type::Tuple(vec![INT, INT]));
                Type::Map(self.rng.pick(&[INT, TypeId::STRING, pair]), one)
            }
            _ => Type::Tuple(some),
        };
        let ty = self.module.types.intern(ty);
        if self.module.types.width(ty) > 12 { one } else { ty }
    }

    fn function(&mut self, params: &[TypeId], result: TypeId, may_wait: bool, statements: usize) {
        self.stack = params.iter().map(|&ty| Entry { ty, is_local: true }).collect();
        (self.result, self.may_wait) = (result, may_wait);
        self.depth = if statements == 0 { DEPTH } else { 0 };
        (0..statements).for_each(|_| self.statement());
        (0..self.stack.len()).for_each(|entry| self.observe(entry));
        self.value(result);
        self.code.push(Op::Return);
        harness::function(&mut self.module, params, result, &std::mem::take(&mut self.code));
        self.waits.push(may_wait);
    }

    /// Emits an instruction that pops `count` entries, and pushes one if it has a type.
    fn emit(&mut self, op: Op, count: usize, pushed: impl Into<Option<TypeId>>) {
        self.code.push(op);
        self.stack.truncate(self.stack.len() - count);
        self.stack.extend(pushed.into().map(|ty| Entry { ty, is_local: false }));
    }

    /// Makes values of these types, and gives them to `op`.
    fn apply(&mut self, op: Op, operands: &[TypeId], pushed: impl Into<Option<TypeId>>) {
        for &ty in operands {
            self.value(ty);
        }
        self.emit(op, operands.len(), pushed);
    }

    fn native(&mut self, name: &str, params: &[TypeId], result: TypeId) {
        let op = harness::native(&mut self.module, name, params, result);
        self.apply(op, params, result);
    }

    /// Calls a native on the entry at the top.
    fn convert(&mut self, name: &str, result: TypeId) {
        let op = harness::native(&mut self.module, name, &[self.stack[self.stack.len() - 1].ty], result);
        self.emit(op, 1, result);
    }

    fn observe(&mut self, entry: usize) {
        self.emit(Op::Load(entry as u32), 0, self.stack[entry].ty);
        self.convert(OBSERVE, UNIT);
        self.emit(Op::Pop(1), 1, None);
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    fn pop_to(&mut self, height: usize) {
        let count = self.stack.len() - height;
        if count > 0 {
            self.emit(Op::Pop(count as u32), count, None);
        }
    }

    /// An int that is nearly always in `usual`.
    fn small_int(&mut self, usual: std::ops::Range<usize>) {
        let value = if self.rng.one_in(100) { -1 } else { (usual.start + self.rng.below(usual.len())) as i64 };
        self.emit(Op::Int(value), 0, INT);
        if self.rng.one_in(3) {
            self.apply(Op::Pop(1), &[INT], None);
            self.emit(Op::Int(1), 0, INT);
            self.emit(Op::Mul, 2, INT);
        }
    }

    fn members(&self, ty: TypeId) -> Vec<TypeId> {
        self.module.types.members(ty).unwrap_or_default().to_vec()
    }

    fn fields(&self, ty: TypeId) -> Vec<TypeId> {
        let record = match self.module.types[ty] {
            Type::Struct(id) => &self.module.types.structs[id.index()],
            Type::Component(id) => &self.module.types.components[id.index()],
            _ => return Vec::new(),
        };
        record.fields.iter().map(|field| field.ty).collect()
    }

    fn params(&self, function: usize) -> Vec<TypeId> {
        self.module.functions[function].params.iter().map(|&(_, ty)| ty).collect()
    }

    fn can_wait(&self) -> bool {
        self.may_wait && self.stack.iter().all(|entry| entry.is_local)
    }

    /// Runs `work` one level deeper.
    fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }
}

/// Expressions. Each pushes one entry.
impl Generator {
    fn value(&mut self, ty: TypeId) {
        let choice = self.rng.below(if self.depth >= DEPTH { 5 } else { 16 });
        self.nested(|this| {
            let made = match choice {
                0 => None,
                1..=4 => this.load(ty),
                5 | 6 => this.slide(ty),
                7 => this.choose(ty),
                8..=10 => this.take_apart(ty),
                11 => this.call(ty).or_else(|| this.load_global(ty)),
                _ => this.compute(ty),
            };
            made.unwrap_or_else(|| this.build(ty));
        });
    }

    fn load(&mut self, ty: TypeId) -> Option<()> {
        let entry = self.rng.pick_any((0..self.stack.len()).filter(|&at| self.stack[at].ty == ty))?;
        self.emit(Op::Load(entry as u32), 0, ty);
        Some(())
    }

    /// Loads a global. An initialiser now and then reads one that is not there yet.
    fn load_global(&mut self, ty: TypeId) -> Option<()> {
        let globals = self.module.globals.iter().enumerate().filter(|(_, global)| global.ty == ty);
        let (at, _) = self.rng.pick_any(globals)?;
        self.emit(Op::LoadGlobal(GlobalId::at(at)), 0, ty);
        Some(())
    }

    fn slide(&mut self, ty: TypeId) -> Option<()> {
        let height = self.stack.len();
        (0..1 + self.rng.below(2)).for_each(|_| self.statement());
        self.value(ty);
        self.statements(1);
        let count = self.stack.len() - height;
        self.emit(Op::Slide(count as u32 - 1), count, ty);
        Some(())
    }

    fn choose(&mut self, ty: TypeId) -> Option<()> {
        let height = self.stack.len();
        let other = self.label();
        let end = self.label();
        self.condition(other);
        self.value(ty);
        let count = self.stack.len() - height;
        self.emit(Op::Slide(count as u32 - 1), count, ty);
        self.emit(Op::Jump(end), 1, None);
        self.code.push(Op::Label(other));
        self.value(ty);
        self.code.push(Op::Label(end));
        Some(())
    }

    /// Jumps or goes on, perhaps with one more entry.
    fn condition(&mut self, target: Label) {
        let ty = self.any_type();
        match self.module.types[ty] {
            Type::Optional(payload) => self.apply(Op::JumpIfNone(target), &[ty], payload),
            Type::Map(key, value) if self.rng.one_in(2) => {
                let name = self.rng.pick(&[".get", ".remove"]);
                let optional = Type::Optional(value);
                let optional = self.module.types.intern(optional);
                self.native(name, &[ty, key], optional);
                self.emit(Op::JumpIfNone(target), 1, value);
            }
            Type::List(element) if self.rng.one_in(3) => {
                let optional = self.module.types.intern(Type::Optional(element));
                self.native(".pop", &[ty], optional);
                self.emit(Op::JumpIfNone(target), 1, element);
            }
            _ => {
                let jump = self.rng.pick(&[Op::JumpIf(target), Op::JumpUnless(target)]);
                if self.rng.one_in(3) {
                    self.value(BOOL)
                } else {
                    self.comparison()
                }
                self.emit(jump, 1, None);
            }
        }
    }

    fn comparison(&mut self) {
        let ty = self.any_type();
        if self.module.types.width(ty) == 1 && self.module.types.is_plain(ty) && ty != INT {
            let op = self.rng.pick(&[Op::Eq, Op::Ne]);
            return self.apply(op, &[ty, ty], BOOL);
        }
        match self.module.types[ty] {
            Type::String => return self.native("#equal", &[ty, ty], BOOL),
            Type::Map(key, _) => return self.native(".contains", &[ty, key], BOOL),
            Type::List(_) if self.rng.one_in(2) => return self.native(".is_empty", &[ty], BOOL),
            _ => {}
        }
        let op = self.rng.pick(&[Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge]);
        self.apply(op, &[if ty == FLOAT { FLOAT } else { INT }; 2], BOOL);
    }

    /// Gets a value out of a larger one.
    fn take_apart(&mut self, ty: TypeId) -> Option<()> {
        let whole = self.any_type();
        let parts = self.members(whole);
        let fields = self.fields(whole);
        match self.module.types[whole] {
            Type::List(element) if element == ty => {
                self.value(whole);
                self.small_int(0..2);
                self.emit(Op::GetIndex, 2, ty);
            }
            Type::Map(key, value) if value == ty && self.rng.one_in(3) => self.native("#get", &[whole, key], ty),
            Type::List(_) if ty == INT => self.native(".len", &[whole], INT),
            Type::Optional(payload) if payload == ty && self.rng.one_in(4) => self.native(".unwrap", &[whole], ty),
            Type::Enum(_) if ty == INT && self.rng.one_in(2) => self.apply(Op::Tag, &[whole], INT),
            Type::Enum(id) => {
                let payload = self.module.types.enums[id.index()].variants[0].1;
                let member = self.position(&self.members(payload), ty)?;
                self.apply(Op::Payload(0), &[whole], payload);
                if self.rng.one_in(2) {
                    self.statements(1);
                }
                self.emit(Op::Member(member), 1, ty);
            }
            Type::Struct(_) | Type::Component(_) => {
                let field = self.rng.pick_any(0..fields.len())?;
                let member = self.position(&self.members(fields[field]), ty);
                (member.is_some() || fields[field] == ty).then_some(())?;
                self.apply(Op::GetField(field as u32), &[whole], fields[field]);
                if let Some(member) = member {
                    self.emit(Op::Member(member), 1, ty);
                }
            }
            _ => self.position(&parts, ty).map(|member| self.apply(Op::Member(member), &[whole], ty))?,
        }
        Some(())
    }

    fn position(&mut self, types: &[TypeId], ty: TypeId) -> Option<u32> {
        self.rng.pick_any((0..types.len() as u32).filter(|&at| types[at as usize] == ty))
    }

    fn call(&mut self, ty: TypeId) -> Option<()> {
        let is_wait_site = self.can_wait();
        let may_fault = self.rng.one_in(20);
        let fits =
            |&at: &usize| self.module.functions[at].result == ty && (is_wait_site || may_fault || !self.waits[at]);
        let fitting: Vec<_> = (0..self.waits.len()).filter(fits).collect();
        let at = self.rng.pick_any(fitting)?;
        let id = FunctionId::at(at);
        let mut operands = self.params(at);
        let own = operands.len() - self.rng.below(operands.len() + 1);
        let value =
            self.module.types.find(&Type::Function(operands[..own].to_vec(), ty)).filter(|it| self.types.contains(it));
        operands.truncate(if value.is_some() { own } else { operands.len() });
        operands.extend(value);
        let op = match (value, is_wait_site) {
            (None, false) => Op::Call(id),
            (None, true) => Op::CallWaiting(id),
            (Some(_), false) => Op::CallValue,
            (Some(_), true) => Op::CallValueWaiting,
        };
        self.apply(op, &operands, ty);
        Some(())
    }

    fn compute(&mut self, ty: TypeId) -> Option<()> {
        let members = self.members(ty);
        let vector = self.rng.pick(&[TypeId::VEC2, TypeId::VEC3]);
        match (ty, self.rng.below(14)) {
            (INT, 12) => {
                let name = self.rng.pick(&["bit_and", "bit_or", "bit_xor"]);
                self.native(name, &[INT, INT], INT);
            }
            (INT, 13) => {
                let name = self.rng.pick(&["shift_left", "shift_right"]);
                let shift = harness::native(&mut self.module, name, &[INT, INT], INT);
                self.value(INT);
                self.small_int(0..64);
                self.emit(shift, 2, INT);
            }
            (FLOAT | TypeId::VEC2 | TypeId::VEC3, 12) => self.native("floor", &[ty], ty),
            (TypeId::VEC2, 13) if self.rng.one_in(2) => {
                let clamp = harness::native(&mut self.module, "clamp", &[ty; 3], ty);
                let pack = harness::native(&mut self.module, "vec2", &members, ty);
                self.value(ty);
                for bounds in [[-1.5, -0.0, 0.0], [0.0, 2.5, f64::INFINITY]] {
                    for _ in 0..2 {
                        let bound = self.rng.pick(&bounds);
                        self.emit(Op::Float(bound), 0, FLOAT);
                    }
                    self.emit(pack, 2, ty);
                }
                self.emit(clamp, 3, ty);
            }
            (TypeId::VEC2 | TypeId::VEC3, 13) => self.native(".normalized", &[ty], ty),
            (FLOAT, 13) => match self.rng.pick(&[".length", ".dot", "distance"]) {
                ".length" => self.native(".length", &[vector], FLOAT),
                name => self.native(name, &[vector; 2], FLOAT),
            },
            (BOOL, 0..3) => self.apply(Op::Not, &[BOOL], BOOL),
            (BOOL, _) => self.comparison(),
            (INT, 0) => self.native("int", &[BOOL], INT),
            (INT, 1) => self.native("int", &[FLOAT], INT),
            (INT, 2) | (FLOAT, 11) => match self.rng.pick(&["abs", "min", "max"]) {
                "abs" => self.native("abs", &[ty], ty),
                name => self.native(name, &[ty, ty], ty),
            },
            (FLOAT, 0 | 1) => self.native("float", &[INT], FLOAT),
            (FLOAT, 2) if self.rng.one_in(4) => self.native("sqrt", &[FLOAT], FLOAT),
            (TypeId::VEC2, 0) => self.native("vec2", &members, ty),
            (INT | FLOAT | TypeId::VEC2 | TypeId::VEC3, 3) => self.apply(Op::Neg, &[ty], ty),
            (INT | FLOAT, 4 | 5) => {
                let op = self.rng.pick(&[Op::Div, Op::Rem]);
                self.value(ty);
                if self.rng.one_in(4) {
                    self.value(ty)
                } else {
                    self.build(ty)
                }
                self.emit(op, 2, ty);
            }
            (TypeId::VEC2 | TypeId::VEC3, 4..8) => {
                let op = self.rng.pick(&[Op::Mul, Op::Mul, Op::Div]);
                let operands = self.rng.pick(&[[ty, FLOAT], [FLOAT, ty], [ty, ty]]);
                self.apply(op, &operands, ty);
            }
            (INT | FLOAT, _) | (TypeId::VEC2 | TypeId::VEC3, 8..) => {
                let op = self.rng.pick(&[Op::Add, Op::Sub, Op::Mul]);
                self.apply(op, &[ty, ty], ty);
            }
            _ if let Type::List(element) = self.module.types[ty] => self.apply(Op::Append, &[ty, element], ty),
            _ => {
                let member = self.rng.pick_any(0..members.len())?;
                self.apply(Op::With(member as u32), &[ty, members[member]], ty);
            }
        }
        Some(())
    }

    /// A literal, or a value that is put together from its parts.
    fn build(&mut self, ty: TypeId) {
        let rare = self.rng.one_in(30);
        if rare && self.load_global(ty).is_some() {
            return;
        }
        match self.module.types[ty].clone() {
            Type::Int => {
                let usual = [1, 2, 3, 4, 7, 10, 64, 1000, -1, -5];
                let edges = [0, 1 << 40, 1 << 31, i64::MAX, i64::MIN];
                let value = self.rng.pick(if rare { &edges } else { &usual[..] });
                self.emit(Op::Int(value), 0, ty);
            }
            Type::Float => {
                let usual = [0.5, 1.0, 2.0, 3.25, -1.5, 10.0];
                let edges = [0.0, -0.0, 1e300, f64::NAN];
                let value = self.rng.pick(if rare { &edges } else { &usual[..] });
                self.emit(Op::Float(value), 0, ty);
            }
            Type::Bool => _ = self.rng.pick_any([true, false]).map(|value| self.emit(Op::Bool(value), 0, ty)),
            Type::String => match self.rng.below(8) {
                literal @ 0..3 => self.emit(Op::String(StringId::at(literal)), 0, ty),
                letter => {
                    self.emit(Op::Int(64 + letter as i64), 0, INT);
                    self.convert("character", ty);
                }
            },
            Type::Optional(_) if self.rng.one_in(3) => self.emit(Op::None(ty), 0, ty),
            Type::Optional(payload) => self.apply(Op::Pack(ty), &[payload], ty),
            Type::List(element) => {
                self.small_int(0..4);
                self.emit(Op::List(ty), 1, ty);
                for _ in 0..if rare { 0 } else { 2 } {
                    self.value(element);
                    self.emit(Op::Append, 2, ty);
                }
            }
            Type::Map(key, value) => {
                self.emit(Op::Map(ty), 0, ty);
                let map = self.stack.len() - 1;
                let set = harness::native(&mut self.module, "#set", &[value, ty, key], UNIT);
                for _ in 0..3 {
                    self.value(value);
                    self.emit(Op::Load(map as u32), 0, ty);
                    self.value(key);
                    self.emit(set, 3, UNIT);
                    self.emit(Op::Pop(1), 1, None);
                }
            }
            Type::Struct(_) => self.apply(Op::Struct(ty), &self.fields(ty), ty),
            Type::Enum(id) => {
                let tag = self.rng.pick(&[0, 0, 0, 0, 1, 2]);
                let payload = self.module.types.enums[id.index()].variants[tag].1;
                self.apply(Op::Variant(ty, tag as u32), &self.members(payload), ty);
            }
            Type::Component(id) => {
                self.small_int(0..BODIES);
                let first = self.module.types.intern(Type::Component(ComponentId(0)));
                self.convert(BODY, first);
                self.emit(Op::Sibling(id), 1, ty);
            }
            Type::Function(params, result) => {
                let captures = |at: usize| {
                    self.params(at)
                        .strip_prefix(&params[..])
                        .filter(|rest| rest.iter().all(|&ty| ty < UNIT))
                        .map(<[_]>::to_vec)
                };
                let fitting = (0..self.waits.len()).filter(|&at| self.module.functions[at].result == result);
                let fitting = Vec::from_iter(fitting.filter_map(|at| Some((FunctionId::at(at), captures(at)?))));
                let (function, captures) = &fitting[self.rng.below(fitting.len())];
                self.module.types.intern(Type::Tuple(captures.clone()));
                self.apply(
                    if captures.is_empty() { Op::Function(*function) } else { Op::Closure(*function, ty) },
                    captures,
                    ty,
                );
            }
            _ => self.apply(Op::Pack(ty), &self.members(ty), ty),
        }
    }
}

/// Statements. Each may push entries, and may change those that are there.
impl Generator {
    /// Emits some statements, and leaves the stack as high as it was.
    fn statements(&mut self, most: usize) {
        let height = self.stack.len();
        (0..self.rng.below(most + 1)).for_each(|_| self.statement());
        self.pop_to(height);
    }

    fn statement(&mut self) {
        let ty = self.any_type();
        let choice = self.rng.below(if self.depth >= DEPTH - 1 { 14 } else { 21 });
        self.nested(|this| match choice {
            0..=3 => {
                // An operand that is left lying stops all waits above it.
                let is_local = if this.can_wait() { !this.rng.one_in(5) } else { this.rng.one_in(3) };
                this.value(ty);
                // A trace only shows the innermost local of each name.
                let name = this.rng.pick(&[NAME, StringId(3), StringId(4)]);
                this.code.extend(is_local.then_some(Op::Declare(name)));
                this.stack.last_mut().expect("a value").is_local = is_local;
            }
            4..=7 if let Some(entry) = this.rng.pick_any(0..this.stack.len()) => {
                this.apply(Op::Store(entry as u32), &[this.stack[entry].ty], None);
            }
            8 if let Some(entry) = this.rng.pick_any(0..this.stack.len()) => this.observe(entry),
            9 if this.can_wait() => {
                this.small_int(1..4);
                this.emit(Op::Wait, 1, None);
            }
            9 => {
                this.native(COLLECT, &[], UNIT);
                this.emit(Op::Pop(1), 1, None);
            }
            14..=16 => this.branch(),
            17..=19 => this.repeat(ty),
            20 => {
                let end = this.label();
                this.code.push(Op::Try(end));
                this.statements(5);
                this.code.push(Op::Label(end));
            }
            _ => this.change(ty),
        });
    }

    /// Changes a list, a map, a struct, a component or a global.
    fn change(&mut self, ty: TypeId) {
        let fields = self.fields(ty);
        let globals = self.module.globals.iter().enumerate();
        let global = self.rng.pick_any(globals.filter(|(_, it)| !it.constant).map(|(at, it)| (at, it.ty)));
        if let Type::List(element) = self.module.types[ty] {
            if self.rng.one_in(3) {
                self.native(".push", &[ty, element], UNIT);
                return self.emit(Op::Pop(1), 1, None);
            }
            self.value(element);
            self.value(ty);
            self.small_int(0..2);
            self.emit(Op::SetIndex, 3, None);
        } else if let Type::Map(key, value) = self.module.types[ty] {
            self.native("#set", &[value, ty, key], UNIT);
            self.emit(Op::Pop(1), 1, None);
        } else if let Some(field) = self.rng.pick_any(0..fields.len()) {
            let members = self.members(fields[field]);
            match self.rng.pick_any(0..members.len()).filter(|_| self.rng.one_in(2)) {
                Some(at) => self.apply(Op::SetFieldMember(field as u32, at as u32), &[members[at], ty], None),
                None => self.apply(Op::SetField(field as u32), &[fields[field], ty], None),
            }
        } else if let Some((at, ty)) = global {
            self.apply(Op::StoreGlobal(GlobalId::at(at)), &[ty], None);
        }
    }

    fn branch(&mut self) {
        let (height, end) = (self.stack.len(), self.label());
        self.condition(end);
        self.statements(3);
        match self.rng.below(40) {
            0..3 => self.apply(Op::Return, &[self.result], None),
            3 => self.code.push(Op::Trap),
            4..12 => self.condition_at(height, end),
            _ => {}
        }
        self.pop_to(height);
        self.code.push(Op::Label(end));
    }

    /// Drops entries down to `height`, and perhaps jumps.
    fn condition_at(&mut self, height: usize, target: Label) {
        self.pop_to(height);
        self.condition(target);
        self.statements(1);
    }

    fn repeat(&mut self, ty: TypeId) {
        let height = self.stack.len();
        let top = self.label();
        let done = self.label();
        let keeps_locals = self.can_wait();
        let declare = |this: &mut Self| {
            this.code.extend(keeps_locals.then_some(Op::Declare(NAME)));
            this.stack.last_mut().expect("a value").is_local = keeps_locals;
        };
        let element = if let Type::List(element) = self.module.types[ty] { Some(element) } else { None };
        if element.is_some() {
            self.value(ty)
        } else {
            self.small_int(0..2)
        }
        declare(self);
        self.small_int(if element.is_some() { 0..1 } else { 0..5 });
        declare(self);

        let counter = height as u32;
        let is_while = element.is_none() && self.rng.one_in(2);
        self.code.push(Op::Label(top));
        if is_while {
            let limit = self.rng.pick(&[Op::Load(counter + 1), Op::Int(3)]);
            let (compare, exit) = self.rng.pick(&[(Op::Lt, Op::JumpUnless(done)), (Op::Gt, Op::JumpIf(done))]);
            self.code.extend([Op::Load(counter), limit, compare, exit]);
            self.code.extend([Op::Load(counter), Op::Int(1), Op::Add, Op::Store(counter)]);
        } else if element.is_some() {
            self.emit(Op::Each(done), 0, element);
            declare(self);
        }
        self.statements(3);
        if self.rng.one_in(3) {
            self.condition_at(height + 2, done);
        }
        self.pop_to(height + 2);
        self.code.extend([if is_while || element.is_some() { Op::Jump(top) } else { Op::Step(top) }, Op::Label(done)]);
        if !keeps_locals && self.rng.one_in(2) {
            self.pop_to(height);
        }
    }
}
