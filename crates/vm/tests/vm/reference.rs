//! The stack code run as it is written, on tagged values. It is slow and plain, and shares no logic with the machine.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use runewheel_vm::{FunctionId, Label, Module, Op, Type, TypeId, Value};

use crate::harness::{BODIES, BODY, COLLECT, COMPONENTS, OBSERVE, Run};

#[derive(Clone, Debug)]
enum Val {
    Int(i64),
    Float(f64),
    Bool(bool),
    String(String),
    /// A tuple, a vector or a range.
    Members(Vec<Val>),
    Optional(Option<Box<Val>>),
    /// A list or a struct.
    Object(Rc<Object>),
    /// A map, as its keys and values in turn.
    Map(Rc<Object>),
    Variant(u32, Vec<Val>),
    /// A function, with the layout and the members of its captures.
    Function(FunctionId, Option<Rc<(TypeId, Vec<Val>)>>),
    /// A component's id and its owner.
    Component(usize, i64),
}

#[derive(Debug, Default)]
struct Object {
    parts: RefCell<Vec<Val>>,
    frozen: Cell<bool>,
}

/// The result of a step, whose error is the message of a fault.
type Step<T = ()> = Result<T, String>;

const OVERFLOW: &str = "overflow: the result does not fit in an int";
const CANNOT_WAIT: &str = "the script cannot wait here";
const BY_ZERO: &str = "division by zero";

impl Val {
    fn object(parts: Vec<Self>) -> Self {
        Self::Object(Rc::new(Object { parts: parts.into(), frozen: false.into() }))
    }

    fn int(&self) -> i64 {
        if let Self::Int(value) = self { *value } else { panic!("{self:?} is no int") }
    }

    fn members(self) -> Vec<Self> {
        if let Self::Members(members) = self { members } else { panic!("{self:?} has no members") }
    }

    fn freeze(&self) {
        match self {
            Self::Members(parts) | Self::Variant(_, parts) => parts.iter().for_each(Self::freeze),
            Self::Optional(Some(payload)) => payload.freeze(),
            Self::Function(_, Some(captures)) => captures.1.iter().for_each(Self::freeze),
            Self::Object(object) | Self::Map(object) => {
                object.frozen.set(true);
                object.parts.borrow().iter().for_each(Self::freeze);
            }
            _ => {}
        }
    }

    fn tree(&self) -> Value {
        let trees = |parts: &[Self]| parts.iter().map(Self::tree).collect();
        match self {
            Self::Int(value) => Value::Int(*value),
            Self::Float(value) => Value::Float(*value),
            Self::Bool(value) => Value::Bool(*value),
            Self::String(text) => Value::String(text.clone()),
            Self::Members(members) => Value::Parts(trees(members)),
            Self::Optional(payload) => Value::Optional(payload.as_ref().map(|payload| payload.tree().into())),
            Self::Object(object) => Value::Parts(trees(&object.parts.borrow())),
            Self::Map(map) => Value::Map(map.parts.borrow().chunks(2).map(|it| (it[0].tree(), it[1].tree())).collect()),
            Self::Variant(tag, payload) => Value::Variant(*tag, trees(payload)),
            Self::Function(id, None) => Value::Handle(id.to_value()),
            Self::Function(id, Some(captures)) => Value::Closure(*id, captures.0, trees(&captures.1)),
            Self::Component(_, owner) => Value::Handle(*owner as u64),
        }
    }
}

fn arithmetic(op: Op, a: Val, b: Val) -> Step<Val> {
    let each = |pairs: Vec<(Val, Val)>| pairs.into_iter().map(|(a, b)| arithmetic(op, a, b)).collect::<Step<_>>();
    Ok(match (a, b) {
        (_, Val::Int(0) | Val::Float(0.0)) if matches!(op, Op::Div | Op::Rem) => return Err(BY_ZERO.into()),
        (Val::Int(a), Val::Int(b)) => {
            let (a, b) = (i128::from(a), i128::from(b));
            let quotient = || (a * b.signum()).div_euclid(b.abs());
            let exact = match op {
                Op::Add => a + b,
                Op::Sub => a - b,
                Op::Mul => a * b,
                Op::Div => quotient(),
                _ => a - quotient() * b,
            };
            Val::Int(exact.try_into().map_err(|_| OVERFLOW)?)
        }
        (Val::Float(a), Val::Float(b)) => Val::Float(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div => a / b,
            _ if a % b * b.signum() < 0.0 => a % b + b,
            _ => a % b,
        }),
        (Val::Members(a), Val::Members(b)) => Val::Members(each(a.into_iter().zip(b).collect())?),
        (Val::Members(a), b) => Val::Members(each(a.into_iter().map(|a| (a, b.clone())).collect())?),
        (a, b) => Val::Members(each(b.members().into_iter().map(|b| (a.clone(), b)).collect())?),
    })
}

fn negate(value: Val) -> Step<Val> {
    Ok(match value {
        Val::Int(value) => Val::Int(value.checked_neg().ok_or(OVERFLOW)?),
        Val::Float(value) => Val::Float(-value),
        vector => Val::Members(vector.members().into_iter().map(negate).collect::<Step<_>>()?),
    })
}

fn compare(op: Op, a: &Val, b: &Val) -> bool {
    fn holds<T: PartialOrd>(op: Op, a: T, b: T) -> bool {
        match op {
            Op::Eq => a == b,
            Op::Ne => a != b,
            Op::Lt => a < b,
            Op::Le => a <= b,
            Op::Gt => a > b,
            _ => a >= b,
        }
    }
    match (a, b) {
        (Val::Int(a), Val::Int(b)) => holds(op, a, b),
        (Val::Float(a), Val::Float(b)) => holds(op, a, b),
        (Val::Function(_, Some(a)), Val::Function(_, Some(b))) => Rc::ptr_eq(a, b) == (op == Op::Eq),
        _ => (a.tree() == b.tree()) == (op == Op::Eq),
    }
}

struct Frame {
    function: FunctionId,
    /// The position of the next instruction.
    next: usize,
    stack: Vec<Val>,
    /// Each `try` that has been entered: its position, that of its label, and the stack's height.
    guards: Vec<(usize, usize, usize)>,
}

struct Reference<'a> {
    module: &'a Module,
    frames: Vec<Frame>,
    globals: Vec<Val>,
    bodies: Vec<Val>,
    may_wait: bool,
    fuel: i64,
    log: Vec<String>,
}

/// Initialises the globals and runs the last function.
pub(crate) fn run(module: &Module, fuel: i64) -> Run {
    let body = |_| Val::object(vec![Val::Int(0), Val::Members(vec![Val::Float(0.0); 2]), Val::Optional(None)]);
    let bodies = (0..BODIES * COMPONENTS.len()).map(body).collect();
    let mut it = Reference { module, frames: vec![], globals: vec![], bodies, may_wait: false, fuel, log: vec![] };
    let fault = it.main().err().map(|message| {
        let Frame { function, next, .. } = *it.frame();
        (message, module.functions[function.index()].code[next - 1].1.line)
    });
    Run { log: it.log, fault, fuel_left: it.fuel.max(-1) }
}

impl<'a> Reference<'a> {
    fn main(&mut self) -> Step {
        for global in &self.module.globals {
            let value = self.outermost(global.init)?;
            if global.constant {
                value.freeze();
            }
            self.globals.push(value);
        }
        self.may_wait = true;
        self.outermost(FunctionId::at(self.module.functions.len() - 1)).map(drop)
    }

    /// Runs a function for the host. One that the host cannot pay for faults at its first instruction.
    fn outermost(&mut self, function: FunctionId) -> Step<Val> {
        self.frames = vec![Frame { function, next: 1, stack: vec![], guards: vec![] }];
        self.burn(self.code(function))?;
        self.frames.clear();
        self.execute(function, vec![])
    }

    fn code(&self, function: FunctionId) -> &'a [(Op, runewheel_vm::Span)] {
        &self.module.functions[function.index()].code
    }

    fn burn(&mut self, code: &[(Op, runewheel_vm::Span)]) -> Step {
        self.pay(code.iter().map(|(op, _)| i64::from(op.fuel())).sum())
    }

    fn pay(&mut self, fuel: i64) -> Step {
        self.fuel -= fuel;
        if self.fuel < 0 { Err("out of fuel: the script ran too long without waiting".into()) } else { Ok(()) }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a call is running")
    }

    fn pop(&mut self) -> Val {
        self.pop_many(1).remove(0)
    }

    fn pop_many(&mut self, count: usize) -> Vec<Val> {
        let stack = &mut self.frame().stack;
        stack.split_off(stack.len() - count)
    }

    fn push(&mut self, value: Val) {
        self.frame().stack.push(value);
    }

    fn jump(&mut self, label: Label) -> Step {
        let Frame { function, next, .. } = *self.frame();
        let code = self.code(function);
        let target = code.iter().position(|&(op, _)| op == Op::Label(label)).expect("a label");
        if target < next {
            self.burn(&code[target..next])?;
        }
        self.frame().next = target;
        Ok(())
    }

    fn call(&mut self, function: FunctionId, waits: bool) -> Step<Val> {
        self.burn(self.code(function))?;
        let arguments = self.pop_many(self.module.functions[function.index()].params.len());
        let could_wait = self.may_wait;
        self.may_wait &= waits;
        let result = self.execute(function, arguments)?;
        self.may_wait = could_wait;
        Ok(result)
    }

    fn execute(&mut self, function: FunctionId, stack: Vec<Val>) -> Step<Val> {
        self.frames.push(Frame { function, next: 0, stack, guards: vec![] });
        let (depth, may_wait) = (self.frames.len(), self.may_wait);
        loop {
            let (op, _) = self.code(function)[self.frame().next];
            self.frame().next += 1;
            if op == Op::Return {
                let result = self.pop();
                self.frames.pop();
                return Ok(result);
            }
            if let Err(message) = self.step(op) {
                self.catch(message, depth)?;
                self.may_wait = may_wait;
            }
        }
    }

    /// Goes on at the innermost `try` of the call at some depth, if that is in one and the fault can be caught.
    fn catch(&mut self, message: String, depth: usize) -> Step {
        let Frame { next, guards, .. } = &self.frames[depth - 1];
        let guard = guards.iter().rev().find(|&&(start, end, _)| (start..end).contains(&(next - 1)));
        let is_final = message.starts_with("out of") || message == CANNOT_WAIT;
        let Some(&(_, end, height)) = guard.filter(|_| !is_final) else { return Err(message) };
        self.pay((200 + self.frames.len() - 1 + message.len() / 8) as i64)?;
        self.log.push(format!("caught {message}"));
        self.frames.truncate(depth);
        self.frame().stack.truncate(height);
        self.frame().next = end;
        Ok(())
    }

    /// The parts of a list, a struct or a component.
    fn object(&self, owner: Val, to_change: bool) -> Step<Rc<Object>> {
        match owner {
            Val::Object(object) if to_change && object.frozen.get() => {
                Err("this value belongs to a constant or is a map's key, so it cannot change; change a `.copy()` of it"
                    .into())
            }
            Val::Object(object) => Ok(object),
            Val::Component(id, owner) => match usize::try_from(owner) {
                Ok(owner @ ..BODIES) => self.object(self.bodies[id * BODIES + owner].clone(), to_change),
                _ => Err("there are no components outside a game".into()),
            },
            other => panic!("{other:?} is no object"),
        }
    }

    fn pop_object(&mut self, to_change: bool) -> Step<Rc<Object>> {
        let owner = self.pop();
        self.object(owner, to_change)
    }

    fn pop_element(&mut self, to_change: bool) -> Step<(Rc<Object>, usize)> {
        let index = self.pop().int();
        let list = self.pop_object(to_change)?;
        let len = list.parts.borrow().len();
        let at = usize::try_from(index).ok().filter(|&at| at < len);
        Ok((list, at.ok_or(format!("index {index} is out of range: the length is {len}"))?))
    }

    fn global(&mut self, index: usize) -> Step<&mut Val> {
        self.globals.get_mut(index).ok_or("this global is used before it has been initialised".into())
    }

    fn member_count(&self, ty: TypeId) -> usize {
        self.module.types.members(ty).expect("members").len()
    }

    fn step(&mut self, op: Op) -> Step {
        match self.produce(op)? {
            Some(value) => self.push(value),
            None => self.act(op)?,
        }
        Ok(())
    }

    /// Runs an instruction that always pushes one value, or else does nothing.
    fn produce(&mut self, op: Op) -> Step<Option<Val>> {
        let types = &self.module.types;
        Ok(Some(match op {
            Op::Int(value) => Val::Int(value),
            Op::Float(value) => Val::Float(value),
            Op::Bool(value) => Val::Bool(value),
            Op::String(id) => Val::String(self.module.strings[id.index()].clone()),
            Op::Function(id) => Val::Function(id, None),
            Op::Closure(id, ty) => {
                let Type::Function(params, _) = &types[ty] else { panic!("no function") };
                let captured =
                    Vec::from_iter(self.module.functions[id.index()].params[params.len()..].iter().map(|it| it.1));
                let captures = self.pop_many(captured.len());
                Val::Function(id, Some(Rc::new((types.find(&Type::Tuple(captured)).expect("a layout"), captures))))
            }
            Op::Sibling(id) => match self.pop() {
                Val::Component(_, owner) => Val::Component(id.index(), owner),
                other => panic!("{other:?} is no component"),
            },
            Op::Map(_) => Val::Map(Rc::default()),
            Op::None(_) => Val::Optional(None),
            Op::Load(entry) => self.frame().stack[entry as usize].clone(),
            Op::Slide(count) => self.pop_many(count as usize + 1).remove(count as usize),
            Op::LoadGlobal(id) => self.global(id.index())?.clone(),
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem => {
                let (b, a) = (self.pop(), self.pop());
                arithmetic(op, a, b)?
            }
            Op::Neg => negate(self.pop())?,
            Op::Not => Val::Bool(matches!(self.pop(), Val::Bool(false))),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                let (b, a) = (self.pop(), self.pop());
                Val::Bool(compare(op, &a, &b))
            }
            Op::Pack(ty) if matches!(types[ty], Type::Optional(_)) => Val::Optional(Some(self.pop().into())),
            Op::Pack(ty) => Val::Members(self.pop_many(self.member_count(ty))),
            Op::Member(member) => self.pop().members().remove(member as usize),
            Op::With(member) => {
                let value = self.pop();
                let mut members = self.pop().members();
                members[member as usize] = value;
                Val::Members(members)
            }
            Op::Struct(ty) => {
                let Type::Struct(id) = types[ty] else { panic!("no struct") };
                Val::object(self.pop_many(types.structs[id.index()].fields.len()))
            }
            Op::Variant(ty, tag) => {
                let Type::Enum(id) = types[ty] else { panic!("no enum") };
                Val::Variant(tag, self.pop_many(self.member_count(types.enums[id.index()].variants[tag as usize].1)))
            }
            Op::Tag | Op::Payload(_) => match (op, self.pop()) {
                (Op::Tag, Val::Variant(tag, _)) => Val::Int(tag.into()),
                (_, Val::Variant(tag, payload)) if op == Op::Payload(tag) => Val::Members(payload),
                _ => return Err("the enum is another variant".into()),
            },
            Op::GetField(field) => self.pop_object(false)?.parts.borrow()[field as usize].clone(),
            Op::List(_) => match self.pop().int() {
                len @ ..0 => return Err(format!("a list cannot have {len} elements")),
                0..=0x800_0000 => Val::object(vec![]),
                _ => return Err("out of memory: the script allocated too much at once".into()),
            },
            Op::Append => {
                let (element, list) = (self.pop(), self.pop_object(true)?);
                list.parts.borrow_mut().push(element);
                Val::Object(list)
            }
            Op::GetIndex => self.pop_element(false).map(|(list, at)| list.parts.borrow()[at].clone())?,
            Op::Call(function) | Op::CallWaiting(function) => self.call(function, op != Op::Call(function))?,
            Op::CallValue | Op::CallValueWaiting => {
                let Val::Function(function, captures) = self.pop() else { panic!("no function") };
                captures.iter().flat_map(|it| &it.1).for_each(|it| self.push(it.clone()));
                self.call(function, op == Op::CallValueWaiting)?
            }
            Op::CallNative(id) => {
                let import = &self.module.imports[id.index()];
                let arguments = self.pop_many(import.params.len());
                self.native(&import.name, arguments)?
            }
            _ => return Ok(None),
        }))
    }

    /// Runs an instruction that `produce` does not.
    fn act(&mut self, op: Op) -> Step {
        match op {
            Op::Declare(_) | Op::Label(_) => {}
            Op::Store(entry) => self.frame().stack[entry as usize] = self.pop(),
            Op::Pop(count) => _ = self.pop_many(count as usize),
            Op::StoreGlobal(id) => *self.global(id.index())? = self.pop(),
            Op::SetField(field) => {
                let owner = self.pop_object(true)?;
                owner.parts.borrow_mut()[field as usize] = self.pop();
            }
            Op::SetFieldMember(field, member) => {
                let owner = self.pop_object(true)?;
                let Val::Members(members) = &mut owner.parts.borrow_mut()[field as usize] else { panic!("no members") };
                members[member as usize] = self.pop();
            }
            Op::SetIndex => {
                let (list, at) = self.pop_element(true)?;
                list.parts.borrow_mut()[at] = self.pop();
            }
            Op::Jump(label) => self.jump(label)?,
            Op::JumpIf(label) | Op::JumpUnless(label) => {
                if matches!(self.pop(), Val::Bool(true)) == (op == Op::JumpIf(label)) {
                    self.jump(label)?;
                }
            }
            Op::JumpIfNone(label) => match self.pop() {
                Val::Optional(Some(payload)) => self.push(*payload),
                _ => self.jump(label)?,
            },
            Op::Step(label) => {
                let end = self.pop().int();
                let next = self.pop().int().wrapping_add(1);
                self.frame().stack.extend([Val::Int(next), Val::Int(end)]);
                if next < end {
                    self.jump(label)?;
                }
            }
            Op::Each(label) => {
                let index = self.pop().int();
                let list = self.pop_object(false)?;
                let element = usize::try_from(index).ok().and_then(|at| list.parts.borrow().get(at).cloned());
                self.push(Val::Object(list));
                self.push(Val::Int(index + i64::from(element.is_some())));
                match element {
                    Some(element) => self.push(element),
                    None => self.jump(label)?,
                }
            }
            Op::Try(label) => {
                let Frame { function, next, .. } = *self.frame();
                let end = self.code(function).iter().position(|&(op, _)| op == Op::Label(label)).expect("a label");
                let Frame { stack, guards, .. } = self.frame();
                guards.push((next, end, stack.len()));
            }
            Op::Wait => self.wait()?,
            Op::Trap => return Err("reached code that cannot be reached".into()),
            _ => panic!("{op:?} is never generated"),
        }
        Ok(())
    }

    fn wait(&mut self) -> Step {
        match self.pop().int() {
            ticks @ ..0 => return Err(format!("cannot wait for {ticks} ticks: the least is 0")),
            0 => return Ok(()),
            _ if !self.may_wait => return Err(CANNOT_WAIT.into()),
            ticks => {
                let locals: Vec<_> = self.frames.iter().flat_map(|frame| &frame.stack).map(Val::tree).collect();
                self.log.push(format!("wait {ticks} {locals:?}"));
            }
        }
        (0..self.frames.len()).try_for_each(|depth| self.burn(self.code(self.frames[depth].function)))
    }

    /// A native that looks for a key.
    fn entry(&mut self, name: &str, map: &Rc<Object>, key: &Val, new: Option<&Val>) -> Step<Val> {
        let (text, reading) = match key {
            Val::String(text) => (text.clone(), text.len() as i64 / 4),
            Val::Members(pair) => (format!("({}, {})", pair[0].int(), pair[1].int()), 0),
            key => (key.int().to_string(), 0),
        };
        self.pay(8 + reading)?;
        self.object(Val::Object(map.clone()), matches!(name, "#set" | ".remove"))?;
        let mut parts = map.parts.borrow_mut();
        let at = (0..parts.len()).step_by(2).find(|&at| parts[at].tree() == key.tree());
        let found = at.map(|at| parts[at + 1].clone());
        match (name, at, new.cloned()) {
            ("#get", None, _) => {
                self.pay(if let Val::Members(_) = key { 3 * 8 } else { 8 + reading })?;
                return Err(format!("the map has no key `{text}`; `.get(key)` gives `none` for that"));
            }
            (".remove", Some(at), _) => _ = parts.drain(at..at + 2),
            (_, Some(at), Some(new)) => parts[at + 1] = new,
            (_, None, Some(new)) => parts.extend([key.clone(), new]),
            _ => {}
        }
        Ok(match name {
            "#set" => Val::Members(vec![]),
            "#get" => found.expect("checked above"),
            ".contains" => Val::Bool(found.is_some()),
            _ => Val::Optional(found.map(Box::new)),
        })
    }

    fn native(&mut self, name: &str, arguments: Vec<Val>) -> Step<Val> {
        match (name, &arguments[..]) {
            (OBSERVE, [value]) => self.log.push(format!("{:?}", value.tree())),
            (COLLECT, []) => {}
            ("#set", [value, Val::Map(map), key]) => return self.entry(name, map, key, Some(value)),
            (_, [Val::Map(map), key]) => return self.entry(name, map, key, None),
            ("#equal", [Val::String(a), Val::String(b)]) => {
                return self.pay(2 + a.len().min(b.len()) as i64 / 4).map(|()| Val::Bool(a == b));
            }
            (".push", [list, element]) => self.object(list.clone(), true)?.parts.borrow_mut().push(element.clone()),
            (".len", [Val::Object(list)]) => return Ok(Val::Int(list.parts.borrow().len() as i64)),
            (".is_empty", [Val::Object(list)]) => return Ok(Val::Bool(list.parts.borrow().is_empty())),
            (".pop", [list]) => {
                return Ok(Val::Optional(self.object(list.clone(), true)?.parts.borrow_mut().pop().map(Box::new)));
            }
            (".unwrap", [Val::Optional(payload)]) => {
                return payload.as_deref().cloned().ok_or("expected a value, found `none`".into());
            }
            (BODY, [owner]) => return Ok(Val::Component(0, owner.int())),
            ("vec2", _) => return Ok(Val::Members(arguments)),
            ("float", [int]) => return Ok(Val::Float(int.int() as f64)),
            ("floor", [Val::Float(value)]) => return Ok(Val::Float(value.floor())),
            ("floor", [Val::Members(vector)]) => {
                return vector
                    .iter()
                    .map(|it| self.native(name, vec![it.clone()]))
                    .collect::<Step<_>>()
                    .map(Val::Members);
            }
            (".dot", [a, b]) => {
                let products = arithmetic(Op::Mul, a.clone(), b.clone())?.members().into_iter();
                return Ok(products.reduce(|a, b| arithmetic(Op::Add, a, b).expect("floats")).expect("members"));
            }
            (".length", [vector]) => {
                return self.native(".dot", vec![vector.clone(); 2]).and_then(|it| self.native("sqrt", vec![it]));
            }
            (".normalized", [vector]) => {
                let Val::Float(length) = self.native(".length", vec![vector.clone()])? else { unreachable!() };
                let scale = 1.0 / length;
                return match scale.is_finite() && scale > 0.0 {
                    true => vector
                        .clone()
                        .members()
                        .into_iter()
                        .map(|it| arithmetic(Op::Mul, it, Val::Float(scale)))
                        .collect::<Step<_>>()
                        .map(Val::Members),
                    false => Ok(Val::Members(vec![Val::Float(0.0); vector.clone().members().len()])),
                };
            }
            ("clamp", [Val::Float(value), Val::Float(low), Val::Float(high)]) => {
                return Ok(Val::Float(value.clamp(*low, *high)));
            }
            ("clamp", [Val::Members(vector), Val::Members(low), Val::Members(high)]) => {
                let member = |at: usize| self.native(name, [vector, low, high].map(|it| it[at].clone()).into());
                return (0..vector.len()).map(member).collect::<Step<_>>().map(Val::Members);
            }
            ("distance", [a, b]) => return self.native(".length", vec![arithmetic(Op::Sub, a.clone(), b.clone())?]),
            ("bit_and", [a, b]) => return Ok(Val::Int(a.int() & b.int())),
            ("bit_or", [a, b]) => return Ok(Val::Int(a.int() | b.int())),
            ("bit_xor", [a, b]) => return Ok(Val::Int(a.int() ^ b.int())),
            ("shift_left" | "shift_right", [_, Val::Int(bits @ (..0 | 64..))]) => {
                return Err(format!("cannot shift by {bits} bits"));
            }
            ("shift_left", [a, b]) => return Ok(Val::Int(a.int() << b.int())),
            ("shift_right", [a, b]) => return Ok(Val::Int(a.int() >> b.int())),
            ("sqrt", [Val::Float(value)]) => return Ok(Val::Float(value.sqrt())),
            ("abs", [Val::Float(value)]) => return Ok(Val::Float(value.abs())),
            ("abs", [int]) => return int.int().checked_abs().map(Val::Int).ok_or(OVERFLOW.into()),
            ("min", [Val::Float(a), Val::Float(b)]) => return Ok(Val::Float(if b < a { *b } else { *a })),
            ("max", [Val::Float(a), Val::Float(b)]) => return Ok(Val::Float(if b > a { *b } else { *a })),
            ("max", [a, b]) => return Ok(Val::Int(a.int().max(b.int()))),
            ("min", [a, b]) => return Ok(Val::Int(a.int().min(b.int()))),
            ("character", [code]) => return Ok(Val::String(char::from(code.int() as u8).into())),
            ("int", [Val::Bool(value)]) => return Ok(Val::Int((*value).into())),
            ("int", [Val::Float(value)]) => {
                let whole = i64::try_from(*value as i128).ok().filter(|_| !value.is_nan());
                return whole.map(Val::Int).ok_or(format!("{value:?} does not fit in an int"));
            }
            _ => panic!("`{name}` is never called so"),
        }
        Ok(Val::Members(vec![]))
    }
}
