//! Resolves names and infers types. An error abandons its statement, and whatever depends on that fails silently.

mod assign;
mod calls;
mod coerce;
mod control;
mod coverage;
mod declare;
mod literals;
mod names;
mod natives;
mod operators;
mod patterns;
mod scope;

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_vm::{
    ComponentId, FunctionId, GlobalId, Import, Interface, Module, Op, Signature, Span, StringId, Type, TypeId,
};

use self::scope::Scope;
use crate::ast::{self, ExprKind};
use crate::effects::{Callee, Effects, Facts, Role, dependencies_first};
use crate::generate::{Late, generate};
use crate::tree::{Body, Expr};
use crate::{Compiled, Diagnostic, Diagnostics, Reported, Sources};

/// The kind of [`Type::Name`] that stands for a type with an error in it.
pub const UNKNOWN: &str = "?";

/// The name in the [`Type::Event`] of an event that the host sends. No script can declare it.
pub fn host_event(name: &str) -> String {
    format!("#{name}")
}

type Checked<T = Expr> = Result<T, Reported>;

/// What a name outside any function stands for.
#[derive(Clone, Copy)]
enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
    Type(TypeId),
    Event(TypeId),
    Unreadable,
}

/// What `value.name` can be besides a field.
#[derive(Clone, Copy)]
enum Member {
    Method(FunctionId),
    Needs(TypeId),
}

#[derive(Clone, Copy)]
enum Code<'a> {
    /// A function, and the type of `self` if it is a method or a handler.
    Function(&'a ast::Function, Option<TypeId>),
    /// A global's value, and whether it states its type.
    Global(GlobalId, &'a ast::Expr, bool),
    /// A field's default. Without one, its type's empty value.
    Default(Option<&'a ast::Expr>),
}

enum Progress {
    Waiting,
    Started,
    Done(Checked<Body>),
}

/// One of the module's functions, as the checker keeps it.
struct Unit<'a> {
    code: Code<'a>,
    role: Role,
    span: Span,
    progress: Progress,
}

struct Checker<'a> {
    interface: &'a Interface,
    errors: &'a mut Diagnostics,
    module: Module,
    strings: IndexSet<String>,
    imports: IndexSet<Import>,
    natives: HashMap<&'a str, Vec<&'a Signature>>,
    /// With the place of each that a script declared.
    symbols: HashMap<&'a str, (Symbol, Option<Span>)>,
    members: HashMap<TypeId, HashMap<&'a str, Member>>,
    /// By [`FunctionId`], as is `facts`.
    units: Vec<Unit<'a>>,
    facts: Vec<Facts>,
    /// The function that is being checked.
    scope: Scope<'a>,
    /// How many expressions are open, over all the globals that are being checked for each other's sake.
    depth: u32,
}

pub(crate) fn check(
    items: &[ast::Item],
    sources: &Sources,
    interface: &Interface,
    errors: &mut Diagnostics,
) -> Compiled {
    let mut checker = Checker {
        interface,
        errors,
        module: Module { files: sources.names().map(Into::into).collect(), ..Module::default() },
        strings: IndexSet::new(),
        imports: IndexSet::new(),
        natives: HashMap::new(),
        symbols: HashMap::new(),
        members: HashMap::new(),
        units: Vec::new(),
        facts: Vec::new(),
        scope: Scope::default(),
        depth: 0,
    };
    checker.declare(items);
    for id in 0..checker.units.len() {
        checker.check_unit(FunctionId::at(id));
    }
    let unreadable =
        items.iter().filter_map(|item| if let ast::Item::Broken(name) = item { Some(name.text.clone()) } else { None });
    Compiled { module: checker.finish(), unreadable: unreadable.collect() }
}

impl<'a> Checker<'a> {
    fn check_unit(&mut self, id: FunctionId) {
        let Unit { code, span, progress: progress @ Progress::Waiting, .. } = &mut self.units[id.index()] else {
            return;
        };
        let (code, span) = (*code, *span);
        *progress = Progress::Started;
        let result = self.module.functions[id.index()].result;
        let outer = std::mem::take(&mut self.scope);
        let value = match code {
            Code::Function(function, this) => self.function(id, function, this),
            Code::Global(_, value, true) | Code::Default(Some(value)) => self.expect(value, result),
            Code::Global(global, value, false) => self.storable(value).inspect(|value| {
                self.module.functions[id.index()].result = value.ty;
                self.module.globals[global.index()].ty = value.ty;
            }),
            Code::Default(None) => self.empty_value(result, span).ok_or(Reported),
        };
        let (locals, facts) = std::mem::replace(&mut self.scope, outer).finish();
        self.facts[id.index()] = facts;
        self.units[id.index()].progress = Progress::Done(value.map(|value| Body { locals, value }));
    }

    fn finish(mut self) -> Module {
        let effects = Effects::infer(&self.facts, &self.module);
        for (id, (unit, facts)) in self.units.iter().zip(&self.facts).enumerate() {
            effects.check(FunctionId::at(id), unit.role, facts, &self.module, self.errors);
        }
        if self.errors.is_empty() {
            let globals = self.order_globals();
            let waits = |op, last: Option<TypeId>| match (op, last) {
                (Op::Call(function), _) => effects.waits(Callee::Function(function)),
                (_, ty) => ty.is_some_and(|ty| effects.waits(Callee::Value(ty))),
            };
            for (function, unit) in self.module.functions.iter_mut().zip(&self.units) {
                let Progress::Done(Ok(body)) = &unit.progress else { unreachable!("a failure is always reported") };
                function.code = generate(body, function.params.len(), &Late { waits: &waits, globals: &globals });
            }
        }
        self.module.strings = self.strings.into_iter().collect();
        self.module.imports = self.imports.into_iter().collect();
        self.module
    }

    /// Puts constants first, each after those it needs, and then variables as written. Returns where each has gone.
    fn order_globals(&mut self) -> Vec<GlobalId> {
        let rank: HashMap<_, _> = dependencies_first(&self.facts).into_iter().zip(0..).collect();
        let mut globals: Vec<_> = std::mem::take(&mut self.module.globals).into_iter().enumerate().collect();
        globals.sort_by_key(|(_, global)| if global.constant { rank[&global.init] } else { u32::MAX });
        let mut places = vec![GlobalId(0); globals.len()];
        for (declared, global) in globals {
            places[declared] = GlobalId::at(self.module.globals.len());
            self.module.globals.push(global);
        }
        places
    }

    /// Checks an operand. `hint` is the type that is probably wanted, which literals and variants take if they can.
    fn infer(&mut self, expr: &'a ast::Expr, hint: Option<TypeId>) -> Checked {
        let may_wait = std::mem::replace(&mut self.scope.may_wait, false);
        let checked = self.whole(expr, hint);
        self.scope.may_wait = may_wait;
        checked
    }

    /// Checks an operand that must be of type `ty`.
    fn expect(&mut self, expr: &'a ast::Expr, ty: TypeId) -> Checked {
        let checked = self.infer(expr, Some(ty))?;
        self.coerce(checked, ty)
    }

    /// Checks an expression that is a whole statement or a whole right side, and so may wait if its statement may.
    fn whole(&mut self, expr: &'a ast::Expr, hint: Option<TypeId>) -> Checked {
        self.depth += 1;
        let checked = self.expression(expr, hint.filter(|&hint| !self.is_unknown(hint)));
        self.depth -= 1;
        match checked? {
            checked if self.is_unknown(checked.ty) => Err(Reported),
            checked => self.sized(checked.ty, expr.span).map(|_| checked),
        }
    }

    fn expression(&mut self, expr: &'a ast::Expr, hint: Option<TypeId>) -> Checked {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Int(value) => Ok(Expr { as_float: Some(value as f64), ..Expr::int(value, span) }),
            &ExprKind::Float(value) => Ok(Expr::float(value, span)),
            &ExprKind::Bool(value) => Ok(Expr::op(Op::Bool(value), [], TypeId::BOOL, span)),
            ExprKind::None => Ok(self.none(TypeId::UNIT, span)),
            ExprKind::String(text) => Ok(self.string(text, span)),
            ExprKind::Interpolated(parts) => self.interpolated(parts, span),
            ExprKind::Name(name) => self.name(name, hint),
            ExprKind::Tuple(members) => self.tuple(members, hint, span),
            ExprKind::List(elements) => self.list(elements, hint, span),
            ExprKind::Repeat(element, count) => self.repeated(element, count, hint, span),
            ExprKind::Map(entries) => self.map(entries, hint, span),
            ExprKind::Record(name, fields) => self.record(name, fields, span),
            ExprKind::Negate(operand) => self.negate(operand, span),
            ExprKind::Not(operand) => self.not(operand, span),
            ExprKind::Binary(lhs, operator, rhs) => self.binary(lhs, *operator, rhs, hint, span),
            ExprKind::Member(owner, name) => self.member(owner, name, span),
            ExprKind::Index(owner, index) => self.index(owner, index, span),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            ExprKind::Fork(call) => self.fork(call, span),
            ExprKind::Lambda(..) => Err(self.error_with(
                span,
                "a lambda can only be given to a list's method, such as `sort_by`",
                "declare a function, and use its name as a value",
            )),
            ExprKind::Is(..) => {
                Err(self.error_with(span, "`let` cannot stand here", "in a condition, join it to the rest with `and`"))
            }
            ExprKind::Block(block) => self.block(block, control::Use::Value(hint), span),
            ExprKind::If(..) | ExprKind::Match(..) => self.branching(expr, control::Use::Value(hint)),
            ExprKind::Loop(condition, body) => self.while_loop(condition.as_deref(), body, span),
            ExprKind::For(parts) => self.for_loop(parts, span),
            ExprKind::Break | ExprKind::Continue => self.leave_loop(matches!(expr.kind, ExprKind::Break), span),
            ExprKind::Return(value) => self.leave_function(value.as_deref(), span),
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message))
    }

    fn error_with(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message).help(help))
    }

    fn intern(&mut self, ty: Type) -> TypeId {
        self.module.types.intern(ty)
    }

    fn kind(&self, ty: TypeId) -> &Type {
        &self.module.types[ty]
    }

    fn describe(&self, ty: TypeId) -> String {
        match *self.kind(ty) {
            Type::Optional(TypeId::UNIT) => "none".into(),
            _ if self.module.types.is_oversized(ty) => "a type that is too large".into(),
            _ => self.module.types.name(ty),
        }
    }

    fn unknown(&mut self) -> TypeId {
        self.intern(Type::Name(UNKNOWN.into()))
    }

    fn is_unknown(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Name(kind) if kind == UNKNOWN)
    }

    fn sized(&mut self, ty: TypeId, span: Span) -> Checked<TypeId> {
        if self.module.types.is_oversized(ty) {
            Err(self.error_with(span, "this type is too large", "use a struct"))
        } else {
            Ok(ty)
        }
    }

    fn string_id(&mut self, text: &str) -> StringId {
        StringId::at(self.strings.get_index_of(text).unwrap_or_else(|| self.strings.insert_full(text.into()).0))
    }

    /// The host's first component, which stands for the owner of all the others.
    fn actor(&mut self, of: Expr) -> Expr {
        let (ty, span) = (self.intern(Type::Component(ComponentId(0))), of.span);
        Expr::op(Op::Sibling(ComponentId(0)), [of], ty, span)
    }
}

/// Collects results without stopping at the first error, so that each gets its report.
fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
