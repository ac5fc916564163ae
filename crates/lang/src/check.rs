//! Resolves names and infers types. An error abandons its statement, and whatever depends on that fails silently.

mod arguments;
mod asserts;
mod assign;
mod branches;
mod calls;
mod chains;
mod closures;
mod coerce;
mod coverage;
mod declare;
mod generics;
mod guesses;
mod indexing;
mod inference;
mod initialisers;
mod lambdas;
mod lints;
mod literals;
mod loops;
mod members;
mod names;
mod natives;
mod operators;
mod passing;
mod patterns;
mod records;
mod renames;
mod scope;
mod snippets;
mod sources;
mod statements;
mod tables;
mod types;
mod units;

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use runewheel_vm::{
    FileId, FunctionId, GlobalId, Import, Interface, Module, Op, PRIVATE, Signature, Span, StringId, Type, TypeId,
};

use self::arguments::{Callable, Parameter};
use self::generics::{Generics, Instance};
use self::guesses::Guesses;
use self::scope::Scope;
pub use self::snippets::Snippet;
use self::statements::Use;
use self::units::Unit;
use crate::ast::{self, ExprKind};
use crate::effects::Facts;
use crate::tree::Expr;
use crate::{Compiled, Diagnostic, Diagnostics, Namespace, Notes, Reported, Sources};

/// The kind of [`Type::Name`](runewheel_vm::Type::Name) that stands for a type with an error in it.
pub const UNKNOWN: &str = "?";

/// The name in the [`Type::Event`](runewheel_vm::Type::Event) of a host's event. No script can declare it.
pub fn host_event(name: &str) -> String {
    format!("#{name}")
}

/// What follows the prelude's names, which keeps them apart from those that shadow them.
const PRELUDE_SUFFIX: &str = "@prelude";

type Checked<T = Expr> = Result<T, Reported>;

/// What a name outside any function stands for.
#[derive(Clone, Copy)]
enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
    Type(TypeId),
    Event(TypeId),
    /// A generic function, by its position among the templates of functions.
    GenericFunction(usize),
    /// A generic struct or enum, or an alias that has yet to be resolved, by its position among the templates of types.
    GenericType(usize),
    Unreadable,
}

/// What a type declares besides fields.
#[derive(Clone, Copy)]
enum Member {
    Method(FunctionId),
    /// A method that is generic, or that a generic type has, by its position among the templates of functions.
    GenericMethod(usize),
    Needs(TypeId),
    /// A variant's tag and payload.
    Variant(u32, TypeId),
}

pub(crate) struct Checker<'a> {
    interface: &'a Interface,
    sources: &'a Sources,
    prelude: FileId,
    /// The types that the host names, whatever scripts have made of those names.
    host_types: HashMap<&'a str, TypeId>,
    errors: &'a mut Diagnostics,
    module: Module,
    strings: IndexSet<String>,
    imports: IndexSet<Import>,
    natives: HashMap<&'a str, Vec<&'a Signature>>,
    /// The symbols by their full names, with the place of each that a script declared.
    symbols: IndexMap<String, (Symbol, Option<Span>)>,
    /// The scripts' components, which every namespace sees unless it has another use for the name.
    components: IndexMap<&'a str, (Symbol, Span)>,
    members: HashMap<TypeId, HashMap<&'a str, Member>>,
    /// For each variant's name, the first enum that has it.
    enums: HashMap<&'a str, TypeId>,
    parameters: HashMap<Callable, Rc<[Parameter<'a>]>>,
    /// Where each private name is declared, and what follows the private names of each file that has any.
    private: HashSet<Span>,
    private_suffixes: HashMap<FileId, String>,
    /// The keys of the maps whose types are written. They are checked again once every type is complete.
    keys: IndexSet<(TypeId, Span)>,
    generics: Generics<'a>,
    /// The instance of a generic declaration that is being checked.
    instance: Option<Rc<Instance<'a>>>,
    /// Each closure's function and its text, by the unit that it is written in and its number there.
    closures: IndexMap<(FunctionId, u32), (FunctionId, &'a str)>,
    guesses: Guesses,
    /// The functions that stand for natives as values, by their names.
    wrappers: HashMap<String, FunctionId>,
    /// The globals that have been named.
    used_globals: HashSet<GlobalId>,
    /// The functions that a table's cells may name.
    named_by_tables: HashSet<FunctionId>,
    lints: Diagnostics,
    notes: Notes,
    /// Each function as the checker keeps it, by [`FunctionId`], as `facts` is too.
    units: Vec<Unit<'a>>,
    facts: Vec<Facts>,
    /// The function that is being checked.
    scope: Scope<'a>,
    /// What takes note of every name, for an editor.
    indexer: Option<std::cell::RefCell<indexing::Indexer>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        scripts: &ast::Scripts,
        prelude: FileId,
        sources: &'a Sources,
        interface: &'a Interface,
        errors: &'a mut Diagnostics,
    ) -> Self {
        Self {
            interface,
            sources,
            prelude,
            host_types: HashMap::new(),
            errors,
            module: Module { files: sources.names().map(Into::into).collect(), ..Module::default() },
            strings: IndexSet::new(),
            imports: IndexSet::new(),
            natives: HashMap::new(),
            symbols: IndexMap::new(),
            components: IndexMap::new(),
            members: HashMap::new(),
            enums: HashMap::new(),
            parameters: HashMap::new(),
            private: scripts.private.iter().map(|name| name.span).collect(),
            private_suffixes: scripts
                .private
                .iter()
                .map(|name| (name.span.file, private_suffix(sources.path(name.span.file))))
                .collect(),
            keys: IndexSet::new(),
            generics: Generics::default(),
            instance: None,
            closures: IndexMap::new(),
            guesses: Guesses::default(),
            wrappers: HashMap::new(),
            used_globals: HashSet::new(),
            named_by_tables: HashSet::new(),
            lints: Diagnostics::default(),
            notes: Notes::default(),
            units: Vec::new(),
            facts: Vec::new(),
            scope: Scope::default(),
            indexer: None,
        }
    }

    /// Checks every declaration and every function's body.
    pub(crate) fn check(&mut self, items: &'a [ast::Item]) {
        self.check_types(items);
        self.check_keys();
        self.note_table_needs();
        self.check_initialisers();
    }

    /// The part of checking that takes one function at a time.
    pub(crate) fn check_types(&mut self, items: &'a [ast::Item]) {
        self.declare(items);
        self.check_units();
    }

    /// The bytecode of the items that have been checked, with all that is known of them.
    pub(crate) fn into_compiled(mut self, items: &'a [ast::Item]) -> Compiled {
        let lints = self.lints();
        self.note_names(items);
        let components = self.components.values().filter_map(|&(symbol, span)| match symbol {
            Symbol::Type(ty) if let Type::Component(id) = *self.kind(ty) => Some((id, span)),
            _ => None,
        });
        let functions = self.symbols.iter().filter_map(|(name, symbol)| match symbol {
            &(Symbol::Function(id), _) => Some((name.clone(), id)),
            _ => None,
        });
        let noted = (0..).map(FunctionId).zip(&self.facts);
        let notes = Notes {
            components: components.collect(),
            functions: functions.collect(),
            bodies: self.bodies(),
            instances: self.instance_units(),
            closures: self.closure_maps(),
            calls: noted.flat_map(|(id, facts)| facts.noted.iter().map(move |call| (id, call.clone()))).collect(),
            ..std::mem::take(&mut self.notes)
        };
        let unreadable = items
            .iter()
            .filter_map(|item| if let ast::Item::Broken(name) = item { Some(name.text.clone()) } else { None });
        let (module, statements) = self.finish();
        Compiled { module, unreadable: unreadable.collect(), notes: Notes { statements, ..notes }, lints }
    }
}

/// What follows the names that are private to a file: for `scripts/ui/menu.spell`, that is `@ui_menu`.
fn private_suffix(file: &str) -> String {
    let path = crate::composed(file.strip_prefix("scripts/").unwrap_or(file).trim_end_matches(".spell"));
    [PRIVATE].into_iter().chain(path.chars().map(|it| if it.is_alphanumeric() { it } else { '_' })).collect()
}

impl<'a> Checker<'a> {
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
        self.generics.work += usize::from(self.instance.is_some());
        let known = hint.filter(|&hint| !self.is_unknown(hint));
        if self.errors.is_cut() || (known != hint && !self.is_indexing() && self.may_need_hint(expr)) {
            return Err(Reported);
        }
        let checked = self.expression(expr, known);
        if self.is_indexing() {
            self.index_expression(expr, known, checked.is_err());
        }
        let checked = checked?;
        if self.is_unknown(checked.ty) { Err(Reported) } else { self.sized(checked.ty, expr.span).map(|_| checked) }
    }

    /// Whether `expr` could be right with a hint and wrong without, as `[]` and a bare variant are.
    fn may_need_hint(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => self.enums.contains_key(&*name.text),
            ExprKind::Call(first, _) | ExprKind::Binary(first, ..) => self.may_need_hint(first),
            ExprKind::Tuple(_) | ExprKind::List(_) | ExprKind::Repeat(..) | ExprKind::Map(_) => true,
            ExprKind::Record(name, _) => matches!(self.symbol(name), Some(Symbol::GenericType(_))),
            ExprKind::Set(_) | ExprKind::Lambda(_) => true,
            ExprKind::Block(_) | ExprKind::Braced(_) | ExprKind::If(..) | ExprKind::Match(..) => true,
            _ => false,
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
            ExprKind::Set(members) => self.set_of(members, hint, span),
            ExprKind::Record(name, fields) => self.record(name, fields, hint, span),
            ExprKind::Negate(operand) => self.negate(operand, span),
            ExprKind::Not(operand) => self.not(operand, span),
            ExprKind::Binary(lhs, operator, rhs) => self.binary(lhs, *operator, rhs, hint, span),
            ExprKind::Member(owner, name) => self.member(owner, name, hint, span),
            ExprKind::Index(owner, index) => self.index(owner, index, span),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            ExprKind::Chain(optional, rest) => self.chain(optional, rest, hint, span),
            ExprKind::Unwrapped => Ok(self.unwrapped(span)),
            ExprKind::Named(name, _) => {
                Err(self.error(name.span, "this takes its arguments by position, without names"))
            }
            ExprKind::ForkBlock(block) => self.fork_block(block, span),
            ExprKind::Fork(call) => self.fork(call, span),
            ExprKind::Try(call) => self.try_call(call, hint, span),
            ExprKind::Lambda(lambda) => self.hinted_closure(lambda, hint, span),
            ExprKind::Is(..) => {
                Err(self.error_with(span, "`let` cannot stand here", "in a condition, join it to the rest with `and`"))
            }
            ExprKind::Block(block) => self.block(block, Use::Value(hint), span),
            ExprKind::Braced(block) => self.braced(block, hint, span),
            ExprKind::If(..) | ExprKind::Match(..) => self.branching(expr, Use::Value(hint)),
            ExprKind::Loop(..) | ExprKind::For(_) => self.any_loop(None, expr),
            ExprKind::Labelled(label, inner) => self.any_loop(Some(&label.text), inner),
            ExprKind::Break(label) => self.leave_loop(true, label.as_ref(), span),
            ExprKind::Continue(label) => self.leave_loop(false, label.as_ref(), span),
            ExprKind::Return(value) => self.leave_function(value.as_deref(), span),
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message))
    }

    fn error_with(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message).help(help))
    }

    fn namespace(&self, span: Span) -> &'a Namespace {
        self.sources.namespace(span.file)
    }

    /// The full name of something that is being declared.
    fn qualified(&self, name: &ast::Name) -> String {
        let suffix = match name.span.file {
            file if self.private.contains(&name.span) => &self.private_suffixes[&file],
            file if file == self.prelude => PRELUDE_SUFFIX,
            _ => "",
        };
        self.namespace(name.span).qualify(&name.text) + suffix
    }

    fn symbol(&self, name: &ast::Name) -> Option<Symbol> {
        self.look_up(name).inspect(|&found| self.index_symbol(name, found, false)).map(|(symbol, _)| symbol)
    }

    /// What a name outside any function stands for, and where that is declared.
    fn look_up(&self, name: &ast::Name) -> Option<(Symbol, Option<Span>)> {
        let (namespace, look_up) = (self.namespace(name.span), |full: &str| self.symbols.get(full).copied());
        let private =
            self.private_suffixes.get(&name.span.file).and_then(|it| look_up(&(namespace.qualify(&name.text) + it)));
        let of_prelude = || look_up(&[&name.text, PRELUDE_SUFFIX].concat());
        if name.span.file == self.prelude {
            return private
                .or_else(of_prelude)
                .or_else(|| self.host_types.get(&*name.text).map(|&ty| (Symbol::Type(ty), None)));
        }
        let found = private.or_else(|| namespace.search(&name.text, look_up));
        let is_engines = names::CONSTANTS.iter().any(|it| it.0 == name.text);
        let found =
            found.or_else(|| self.components.get(&*name.text).filter(|_| !is_engines).map(|it| (it.0, Some(it.1))));
        found.or_else(|| if self.natives.contains_key(&*name.text) { None } else { of_prelude() })
    }

    /// The names outside functions that are seen from a place, and whose meaning passes `test`.
    fn symbol_names(&self, span: Span, test: fn(Symbol) -> bool) -> impl Iterator<Item = &str> {
        let namespace = self.namespace(span);
        let fitting = self.symbols.iter().filter(move |(_, it)| test(it.0));
        let components = self.components.iter().filter(move |(_, it)| test(it.0)).map(|(&name, _)| name);
        let suffix = self.private_suffixes.get(&span.file).map_or("", String::as_str);
        let names = fitting.filter_map(move |(full, _)| {
            namespace.spell(full.strip_suffix(PRELUDE_SUFFIX).or(full.strip_suffix(suffix)).unwrap_or(full))
        });
        names.filter(|name| !name.contains(PRIVATE)).chain(components)
    }

    /// The help for a name that only another mod or another file has.
    fn elsewhere(&self, name: &ast::Name) -> Option<String> {
        let namespace = self.namespace(name.span);
        let is_it = |full: &str| {
            namespace.spell(full).and_then(|it| it.split_once(PRIVATE)).is_some_and(|it| it.0 == name.text)
        };
        let private = self.symbols.iter().find(|(full, _)| is_it(full)).and_then(|(_, (_, span))| *span);
        let private = private
            .filter(|span| span.file != self.prelude)
            .map(|span| format!("the one at {} is private to that file", self.sources.place(span)));
        private.or_else(|| namespace.elsewhere(&name.text, self.symbols.keys()))
    }

    /// Reports an error that takes time to work out, if there is room for it.
    fn report(&mut self, error: impl FnOnce(&Self) -> Diagnostic) -> Reported {
        if self.errors.is_cut() || self.is_indexing() { Reported } else { self.errors.push(error(self)) }
    }

    fn string_id(&mut self, text: &str) -> StringId {
        StringId::at(self.strings.get_index_of(text).unwrap_or_else(|| self.strings.insert_full(text.into()).0))
    }
}

/// Collects results without stopping at the first error, so that each gets its report.
fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
