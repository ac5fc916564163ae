//! The module's functions: the order in which they are checked, and the way from checked trees to a module.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;
use runewheel_vm::{
    CompactSort, Function, FunctionId, GlobalId, Module, Op, Span, Statements, Type, TypeId, plain_name,
};

use super::generics::Instance;
use super::{Checked, Checker, Symbol};
use crate::ast::{self, ExprKind};
use crate::effects::{Callee, Effects, Facts, Role, dependencies_first};
use crate::flow::{self, Place, Source};
use crate::generate::{Late, generate};
use crate::tree::{Local, TypedBody};
use crate::{Reported, Snippet};

/// How often one value is checked before giving up, so that no source makes that take quadratic time.
const MOST_ATTEMPTS: u32 = 50;

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    /// A function, and the type of `self` if it is a method or a handler.
    Function(&'a ast::Function, Option<TypeId>),
    Global(GlobalId, &'a ast::Global),
    /// A field's default. Without one, its type's empty value.
    Default(&'a ast::Field),
    /// A parameter's default, or the value that a local holds in a call that was waiting before the local was added.
    Local(&'a ast::Name, &'a ast::Expr),
    /// A closure, which is checked where it stands.
    Closure(&'a ast::Lambda, Span),
    /// A function that stands for a native, and where it was first needed.
    Native(Span),
    Snippet(&'a Snippet, &'a ast::Block),
}

impl<'a> Code<'a> {
    /// What messages call the code, and where it is declared.
    pub(super) fn name(self) -> (&'a str, Span) {
        let name = match self {
            Self::Function(function, _) => &function.name,
            Self::Global(_, global) => &global.name,
            Self::Default(field) => &field.name,
            Self::Local(name, _) => name,
            Self::Closure(_, span) | Self::Native(span) => return ("closure", span),
            Self::Snippet(_, body) => return ("this code", body.start),
        };
        (&name.text, name.span)
    }
}

pub(super) enum Progress {
    Waiting,
    /// The unit is being checked, or the values that it needs are. The number counts the attempts.
    Started(u32),
    Done(Checked<TypedBody>),
}

/// One of the module's functions, as the checker keeps it.
pub(super) struct Unit<'a> {
    pub(super) code: Code<'a>,
    role: Role,
    /// The instance of a generic declaration that the code is part of.
    instance: Option<Rc<Instance<'a>>>,
    pub(super) progress: Progress,
}

impl<'a> Checker<'a> {
    pub(super) fn add_unit(
        &mut self,
        name: String,
        params: Vec<(&str, TypeId)>,
        result: TypeId,
        code: Code<'a>,
        role: Role,
    ) -> FunctionId {
        let params = params.into_iter().map(|(name, ty)| (self.string_id(name), ty)).collect();
        self.module.functions.push(Function { name, params, result, code: vec![(Op::Trap, code.name().1)] });
        self.units.push(Unit { code, role, instance: self.instance.clone(), progress: Progress::Waiting });
        self.facts.push(Facts::default());
        FunctionId::at(self.units.len() - 1)
    }

    /// The functions that are part of an instance of generic code.
    pub(super) fn instance_units(&self) -> Vec<FunctionId> {
        (0..).map(FunctionId).zip(&self.units).filter(|(_, unit)| unit.instance.is_some()).map(|(id, _)| id).collect()
    }

    /// Checks globals and defaults first, since functions need their types and values.
    ///
    /// A value that needs others is put aside until those are done. Recursion would overflow on a long chain of them.
    pub(super) fn check_units(&mut self) {
        let mut pending: Vec<_> = (0..self.units.len()).rev().map(FunctionId::at).collect();
        pending.compact_sort_by_key(|id| !matches!(self.units[id.index()].code, Code::Function(..)));
        let mut pending = VecDeque::from(pending);
        while let Some(id) = pending.pop_back() {
            let attempts = match self.units[id.index()].progress {
                Progress::Waiting => 1,
                Progress::Started(attempts) => attempts + 1,
                Progress::Done(_) => continue,
            };
            self.units[id.index()].progress = Progress::Started(attempts);
            let known = self.units.len();
            let (mut body, has_guessed) = self.within(self.units[id.index()].instance.clone(), |this| {
                let body = this.check_unit(id);
                (body, this.has_new_guesses(id, attempts < MOST_ATTEMPTS, !this.scope.needed.is_empty()))
            });
            (known..self.units.len()).for_each(|id| pending.push_front(FunctionId::at(id)));
            let needed = std::mem::take(&mut self.scope).needed;
            if has_guessed || (!needed.is_empty() && attempts < MOST_ATTEMPTS) {
                pending.extend([id].into_iter().chain(needed));
                continue;
            } else if !needed.is_empty() {
                let (name, span) = self.units[id.index()].code.name();
                let message = format!("the value of `{name}` needs too many that are declared after it");
                body = Err(self.error_with(span, message, "move it below them"));
            }
            self.units[id.index()].progress = Progress::Done(body);
        }
    }

    fn check_unit(&mut self, id: FunctionId) -> Checked<TypedBody> {
        let code = self.units[id.index()].code;
        let result = self.module.functions[id.index()].result;
        let (_, span) = code.name();
        self.scope.unit = Some(id);
        self.index_unit();
        let types_before = self.module.types.iter().len();
        let value = match code {
            Code::Function(function, this) => self
                .function(id, function, this)
                .inspect(|_| self.add_local_defaults(id, function, &self.scope.variables.clone())),
            Code::Global(global, declaration) => {
                self.scope.variable = (!declaration.constant).then_some(global);
                match declaration.ty {
                    _ if let Some(arguments) = self.table_arguments(&declaration.value) => {
                        self.table(id, declaration, arguments)
                    }
                    Some(_) => self.expect(&declaration.value, result),
                    None => self.storable(&declaration.value).inspect(|value| {
                        self.module.functions[id.index()].result = value.ty;
                        self.module.globals[global.index()].ty = value.ty;
                    }),
                }
            }
            Code::Default(ast::Field { default: Some(value), .. }) | Code::Local(_, value) => {
                self.expect(value, result)
            }
            Code::Default(_) => self.empty_value(result, span).ok_or(Reported),
            Code::Snippet(snippet, body) => self.snippet(id, snippet, body),
            Code::Closure(..) | Code::Native(_) => unreachable!("they are done when they are added"),
        };
        if let Ok(value) = &value {
            if !value.diverges {
                self.scope.gives(self.source_of(value));
            }
            let variables = self.scope.variables.clone();
            self.note_unused(&variables);
        }
        self.facts[id.index()] = self.scope.take_facts();
        let params = (0..self.module.functions[id.index()].params.len()).map(Local).collect();
        let body = TypedBody { params, value: value?, locals: self.scope.local_names() };
        // The verifier holds every type to the limit, even one that was only made along the way.
        let types_after = self.module.types.iter().len();
        for ty in types_before..types_after {
            self.sized(TypeId::at(ty), span)?;
        }
        Ok(body)
    }

    /// The literal that a constant or a default comes to, if it is known to.
    pub(super) fn known_value(&self, function: FunctionId) -> Option<Op> {
        match &self.units[function.index()].progress {
            Progress::Done(Ok(body)) => body.value.literal(),
            _ => None,
        }
    }

    /// The braces around each function that has a body.
    pub(super) fn bodies(&self) -> Vec<Option<(Span, Span)>> {
        let braces = |unit: &Unit<'_>| match unit.code {
            Code::Function(function, _) => function.body.as_ref().map(|body| (body.start, body.end)),
            Code::Closure(ast::Lambda { body: ast::Expr { kind: ExprKind::Block(body), .. }, .. }, _)
                if body.start != body.end =>
            {
                Some((body.start, body.end))
            }
            _ => None,
        };
        self.units.iter().map(braces).collect()
    }

    /// Counts the functions that the host's data names as used as values, since a field can get one from there.
    fn note_mentions(&mut self) {
        for (id, function) in self.module.functions.iter().enumerate() {
            let ty = || Type::Function(function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
            // A type that no script has is not called.
            if self.interface.mentioned.contains(plain_name(&function.name))
                && let Some(ty) = self.module.types.find(&ty())
            {
                self.facts[id].values.push((FunctionId::at(id), ty));
            }
        }
    }

    /// Notes the functions that globals start with, and that fields get from their defaults and the game's data.
    fn note_first_values(&mut self) {
        let globals = (0..).map(GlobalId).zip(&self.module.globals).map(|(id, it)| (Place::Global(id), it.init));
        let mut firsts = Vec::from_iter(globals);
        let mut given = Vec::new();
        for (ty, record) in self.module.types.iter().filter_map(|(ty, _)| Some((ty, self.declaration(ty)?))) {
            let fields = record.fields.iter().zip((0..).map(|at| Place::Field(ty, at)));
            for (field, place) in fields.filter(|(field, _)| self.is_callable(field.ty)) {
                firsts.extend(field.default.map(|default| (place, default)));
                for (_, name) in self.interface.given.iter().filter(|(key, _)| *key == field.name) {
                    if let Some(&(Symbol::Function(id), _)) = self.symbols.get(name)
                        && self.facts[id.index()].values.contains(&(id, field.ty))
                    {
                        given.push((place, id));
                    }
                }
            }
        }
        given.into_iter().for_each(|(place, id)| self.facts[id.index()].stores.push((place, id)));
        for (place, first) in firsts {
            if let Some(Source::Function(id)) = self.facts[first.index()].gives {
                self.facts[first.index()].stores.push((place, id));
            }
        }
    }

    /// Checks effects and, if all is well, writes the bytecode. It comes with each function's statements, but for the prelude's.
    pub(super) fn finish(mut self) -> (Module, Vec<Statements>) {
        let mut statements = Vec::new();
        let mut owners = indexmap::IndexSet::from([None]);
        for (unit, facts) in self.units.iter().zip(&mut self.facts) {
            facts.owner = owners.insert_full(self.sources.namespace(unit.code.name().1.file).owner()).0;
        }
        self.note_mentions();
        self.note_first_values();
        flow::resolve(&mut self.facts);
        let effects = Effects::infer(&self.facts, &self.module);
        for id in 0..self.units.len() {
            let Unit { code, role, ref instance, .. } = self.units[id];
            self.within(instance.clone(), |this| {
                effects.check(code.name().0, role, &this.facts[id], &this.module, this.errors)
            });
        }
        if self.errors.is_empty() {
            let globals = self.order_globals();
            self.module.effects = (0..self.units.len()).map(|id| effects.of(FunctionId::at(id))).collect();
            for (function, unit) in self.module.functions.iter_mut().zip(self.units) {
                let waits = |op, last: Option<TypeId>| {
                    unit.role.may_wait()
                        && match (op, last) {
                            (Op::CallWaiting(function), _) => effects.may_wait(Callee::Function(function)),
                            (_, ty) => ty.is_some_and(|ty| effects.may_wait(Callee::Value(ty))),
                        }
                };
                let Progress::Done(Ok(body)) = &unit.progress else { unreachable!("a failure is always reported") };
                let (code, mut own) = generate(body, &Late { waits: &waits, globals: &globals });
                own.retain(|(_, span)| span.file != self.prelude);
                function.code = code;
                statements.push(own);
            }
        }
        self.module.strings = self.strings.into_iter().collect();
        self.module.imports = self.imports.into_iter().collect();
        (self.module, statements)
    }

    /// Puts constants first, each after those it needs, and then variables as written. Returns where each has gone.
    fn order_globals(&mut self) -> Vec<GlobalId> {
        let rank: HashMap<_, _> = dependencies_first(&self.facts).into_iter().zip(0..).collect();
        let mut globals: Vec<_> = std::mem::take(&mut self.module.globals).into_iter().enumerate().collect();
        globals.compact_sort_by_key(|(_, global)| if global.constant { rank[&global.init] } else { u32::MAX });
        let mut places = vec![GlobalId(0); globals.len()];
        for (declared, global) in globals {
            places[declared] = GlobalId::at(self.module.globals.len());
            self.module.globals.push(global);
        }
        places
    }
}
