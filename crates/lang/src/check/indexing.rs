//! How the checker fills an [`Index`]. While a game is compiled there is none, and each of these returns at once.

use std::cell::RefMut;

use hashbrown::{HashMap, HashSet};
use runewheel_vm::{FunctionId, Signature, Span, Style, Type, TypeId};

use super::arguments::split_name;
use super::calls::WAITS;
use super::members::ACTOR;
use super::names::CONSTANTS;
use super::units::{Code, Progress};
use super::{Checker, Member, Symbol};
use crate::ast::{self, ExprKind, Name};
use crate::index::{CURSOR, Completion, Declaration, Index, Reference, SymbolKind, Target};
use crate::tree::Local;

#[rustfmt::skip]
const KEYWORDS: [&str; 19] = [
    "and", "break", "continue", "else", "false", "for", "fork", "if", "in", "let", "loop", "match", "none", "not", "or", "return",
    "true", "try", "var",
];

/// An index that is being made.
pub(super) struct Indexer {
    index: Index,
    /// The expressions that have been checked in this attempt at a unit.
    visited: HashSet<*const ast::Expr>,
    /// The type that is wanted of each argument, for when its call cannot be checked.
    hints: HashMap<*const ast::Expr, TypeId>,
}

/// A parameter or a field that a value can be given to: its name, where that is declared, and its type.
pub(super) type Slot<'n> = (&'n str, Option<Span>, Option<TypeId>);

impl<'a> Checker<'a> {
    pub(crate) fn make_index(mut self, items: &'a [ast::Item], index: Index, focus: Option<Span>) -> Index {
        self.indexer = Some(Indexer { index, visited: HashSet::new(), hints: HashMap::new() }.into());
        self.declare(items);
        let is_read = |function: &ast::Function| {
            function.body.as_ref().is_some_and(|it| focus.is_none_or(|at| (it.start..=it.end).contains(&at)))
        };
        for unit in
            self.units.iter_mut().filter(|it| matches!(it.code, Code::Function(function, _) if !is_read(function)))
        {
            unit.progress = Progress::Done(Err(crate::Reported));
        }
        self.check_units();
        // A generic declaration is only checked where it is used. With no types, at least its other names are found.
        let (unknown, prelude) = (self.unknown(), self.prelude);
        for (template, item) in
            self.generics.types.clone().into_iter().enumerate().filter(|it| it.1.head().0.span.file != prelude)
        {
            _ = self.type_instance(template, vec![unknown; item.head().1.len()], item.head().0.span);
        }
        let known = HashSet::<Span>::from_iter(self.units.iter().map(|it| it.code.name().1));
        for (template, function) in Vec::from_iter(self.generics.functions.iter().map(|it| it.function).enumerate()) {
            if function.name.span.file != prelude && is_read(function) && !known.contains(&function.name.span) {
                _ = self.function_instance(template, vec![unknown; function.generics.len()], function.name.span);
            }
        }
        self.check_units();
        let mut index = self.indexer.take().expect("it was set above").into_inner().index;
        for (full, &(symbol, span)) in &self.symbols {
            index.globals.extend(span.map(|span| (full.clone(), span)));
            if let (Some(span), Some(ty)) = (span, self.type_of(symbol)) {
                index.references.insert((span, false), Reference { target: Target::Declared(span), ty: Some(ty) });
            }
        }
        index.globals.extend(self.components.iter().map(|(&name, &(_, span))| (name.into(), span)));
        for &span in index.declarations.keys() {
            index.references.entry((span, false)).or_insert(Reference { target: Target::Declared(span), ty: None });
        }
        Index { types: self.module.types, tables: self.notes.tables, ..index }
    }

    fn indexer(&self) -> Option<RefMut<'_, Indexer>> {
        Some(self.indexer.as_ref()?.borrow_mut())
    }

    pub(super) fn is_indexing(&self) -> bool {
        self.indexer.is_some()
    }

    fn type_of(&self, symbol: Symbol) -> Option<TypeId> {
        if let Symbol::Global(id) = symbol { Some(self.module.globals[id.index()].ty) } else { None }
    }

    /// Notes what a name stands for. A later note of the same name wins, as the checker tries the nearest meaning first.
    pub(super) fn index_name(&self, span: Span, reference: impl FnOnce(&Self) -> Option<Reference>) {
        if let Some(reference) = self.indexer.as_ref().and_then(|_| reference(self)) {
            self.indexer()
                .into_iter()
                .for_each(|mut it| _ = it.index.references.insert((span, false), reference.clone()));
        }
    }

    /// Notes what a name means outside any function. Unless that `is_certain`, a meaning that has been noted stays.
    pub(super) fn index_symbol(&self, name: &Name, (symbol, span): (Symbol, Option<Span>), is_certain: bool) {
        if self.indexer().is_some_and(|it| is_certain || !it.index.references.contains_key(&(name.span, false))) {
            self.index_name(name.span, |this| Some(this.symbol_reference(&name.text, symbol, span)));
        }
    }

    fn symbol_reference(&self, name: &str, symbol: Symbol, span: Option<Span>) -> Reference {
        let is_component = matches!(symbol, Symbol::Type(ty) if matches!(self.kind(ty), Type::Component(_)));
        let built_in = || Target::BuiltIn(format!("{} {name}", if is_component { "component" } else { "type" }));
        Reference { target: span.map_or_else(built_in, Target::Declared), ty: self.type_of(symbol) }
    }

    pub(super) fn local_reference(&self, local: Local) -> Reference {
        let variable = &self.scope.variables[local.0];
        let ty = Some(variable.ty).filter(|&ty| !self.is_unknown(ty));
        let this = || Target::BuiltIn(format!("self: {}", self.describe(variable.ty)));
        Reference { target: variable.declared.map_or_else(this, Target::Declared), ty }
    }

    /// Notes the declaration of a local or a parameter.
    pub(super) fn index_local(&self, name: &Name, local: Local) {
        let owner = self.scope.unit.map(|unit: FunctionId| self.units[unit.index()].code.name().1);
        if let Some(mut indexer) = self.indexer() {
            indexer.index.declarations.entry(name.span).or_insert_with(|| Declaration::local(name, owner));
        }
        // A generic function's locals have no one type.
        self.index_name(name.span, |this| {
            let reference = this.local_reference(local);
            Some(Reference { ty: reference.ty.filter(|_| this.instance.is_none()), ..reference })
        });
    }

    /// Notes where a type's members are declared.
    pub(super) fn index_members<'n>(&self, ty: TypeId, names: impl Iterator<Item = &'n Name>) {
        if let Some(mut indexer) = self.indexer() {
            indexer.index.members.entry(ty).or_default().extend(names.map(|it| (it.text.clone(), it.span)));
        }
    }

    /// What the name of one of a type's fields, methods or variants stands for.
    pub(super) fn member_reference(&self, owner: TypeId, name: &str) -> Reference {
        let ty = self.declaration(owner).and_then(|record| Some(record.fields[record.position(name)?].ty));
        let span = self.indexer().and_then(|it| it.index.members.get(&owner)?.get(name).copied());
        let built_in = || match (name, ty) {
            ("actor", None) => "actor: Actor".into(),
            _ => format!(
                "{}.{name}{}",
                self.describe(owner),
                ty.map(|ty| format!(": {}", self.describe(ty))).unwrap_or_default()
            ),
        };
        Reference { target: span.map_or_else(|| Target::BuiltIn(built_in()), Target::Declared), ty }
    }

    pub(super) fn index_member(&self, owner: TypeId, name: &Name) {
        self.index_name(name.span, |this| Some(this.member_reference(owner, &name.text)));
    }

    fn natives_reference(&self, overloads: &[&Signature]) -> Reference {
        let positions = overloads.iter().filter_map(|it| self.interface.natives.element_offset(it));
        Reference { target: Target::Natives(positions.collect()), ty: None }
    }

    /// Notes a call of a native, which has so many receivers before the arguments that are given.
    pub(super) fn index_native(
        &mut self,
        name: &Name,
        overloads: &[&'a Signature],
        receivers: usize,
        given: &[ast::Expr],
    ) {
        if self.is_indexing() {
            self.index_name(name.span, |this| Some(this.natives_reference(overloads)));
            let native =
                overloads.iter().find(|it| it.params.len() >= receivers + given.len()).unwrap_or(&overloads[0]);
            let slot = |(name, pattern): &'a (String, runewheel_vm::TypePattern)| {
                (&**name, None, pattern.resolve(&mut self.module.types, &[None; 2]))
            };
            let slots = Vec::from_iter(native.params.iter().skip(receivers).map(slot));
            self.index_arguments(given, slots.into_iter());
            if let ("find_breed", [ast::Expr { kind: ExprKind::String(text), span }]) = (&*name.text, given)
                && let Some(breeds) = self.interface.vocabularies.get("Breed")
                && let Some(at) = self.namespace(*span).find(text, &breeds.names)
            {
                let target = Target::Named("Breed".into(), breeds.names[at].clone());
                self.index_name(*span, |_| Some(Reference { target, ty: None }));
            }
        }
    }

    pub(super) fn index_arguments<'n>(&self, given: &[ast::Expr], slots: impl Iterator<Item = Slot<'n>> + Clone) {
        for (at, (label, value)) in given.iter().map(split_name).enumerate().filter(|_| self.is_indexing()) {
            let slot = label.map_or_else(|| slots.clone().nth(at), |label| self.index_label(label, slots.clone()));
            self.indexer()
                .into_iter()
                .for_each(|mut it| it.hints.extend(slot.and_then(|it| it.2).map(|ty| (&raw const *value, ty))));
        }
    }

    /// Notes the name before a value, and gives the slot that it names.
    pub(super) fn index_label<'n>(
        &self,
        label: &Name,
        slots: impl Iterator<Item = Slot<'n>> + Clone,
    ) -> Option<Slot<'n>> {
        let reference = |(name, span, ty): Slot<'_>| Reference {
            target: span.map_or_else(|| Target::BuiltIn(name.into()), Target::Declared),
            ty,
        };
        self.offer(label, |_| {
            slots.clone().map(|it| completion(it.0, Some(SymbolKind::Field), reference(it), 0)).collect()
        });
        let (mut indexer, slot) = self.indexer().zip(slots.clone().find(|it| it.0 == label.text))?;
        indexer.index.references.insert((label.span, true), reference(slot));
        Some(slot)
    }

    /// Notes the names of the fields that are given to a struct or a component.
    pub(super) fn index_fields(&self, ty: TypeId, given: &[(Name, ast::Expr)]) {
        let Some((record, spans)) =
            self.declaration(ty).zip(self.indexer().map(|it| it.index.members.get(&ty).cloned()))
        else {
            return;
        };
        let slots =
            Vec::from_iter(record.open_fields().map(|(_, it)| {
                (&*it.name, spans.as_ref().and_then(|spans| spans.get(&it.name).copied()), Some(it.ty))
            }));
        for (label, value) in given {
            let hint = self.index_label(label, slots.iter().copied()).and_then(|it| it.2);
            self.indexer().into_iter().for_each(|mut it| it.hints.extend(hint.map(|ty| (&raw const *value, ty))));
        }
    }

    /// Begins an attempt at a unit.
    pub(super) fn index_unit(&self) {
        self.indexer().into_iter().for_each(|mut it| it.visited.clear());
    }

    /// Notes that an expression has been checked. If that `has_failed`, its parts which it did not come to are checked now.
    pub(super) fn index_expression(&mut self, expr: &'a ast::Expr, hint: Option<TypeId>, has_failed: bool) {
        self.indexer().into_iter().for_each(|mut it| _ = it.visited.insert(expr));
        let parts: Vec<&ast::Expr> = match &expr.kind {
            ExprKind::String(text) => return self.offer_names(text, hint),
            ExprKind::Name(name) => return self.offer(name, |this| this.variants(this.plain_hint(hint))),
            _ if !has_failed => return,
            // Until its `else` is typed, an `if` that is to give a value is refused as a whole.
            ExprKind::If(_, None) => return drop(self.branching(expr, super::statements::Use::Dropped)),
            ExprKind::Call(_, parts) => parts.iter().map(|it| split_name(it).1).collect(),
            ExprKind::Tuple(parts) | ExprKind::List(parts) | ExprKind::Set(parts) => parts.iter().collect(),
            ExprKind::Record(_, fields) => fields.iter().map(|it| &it.1).collect(),
            ExprKind::Interpolated(parts) => parts.iter().map(|it| &it.0).collect(),
            ExprKind::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Binary(_, _, last) | ExprKind::Index(_, last) | ExprKind::Repeat(_, last) => vec![last],
            _ => return,
        };
        for part in parts {
            let key = &raw const *part;
            // A closure's names have been noted already, if its body has been read as part of its call.
            let is_read = |it: &Indexer| {
                it.visited.contains(&key)
                    || matches!(&part.kind, ExprKind::Lambda(lambda) if it.visited.contains(&&raw const lambda.body))
            };
            if let Some(hint) = self.indexer().filter(|it| !is_read(it)).map(|it| it.hints.get(&key).copied()) {
                _ = self.infer(part, hint);
            }
        }
    }

    /// Adds to what may stand at the cursor, if that is in a name.
    pub(super) fn offer(&self, name: &Name, completions: impl FnOnce(&Self) -> Vec<Completion>) {
        if self.is_indexing() && name.text.contains(CURSOR) {
            let completions = completions(self);
            self.indexer().into_iter().for_each(|mut it| it.index.completions.extend_from_slice(&completions));
        }
    }

    /// Offers the breeds, the images or the like, if the cursor is in a string where one of those is wanted.
    pub(super) fn offer_names(&self, text: &str, wanted: Option<TypeId>) {
        let (Some(Type::Name(kind)), Some(unit)) = (self.plain_hint(wanted).map(|it| self.kind(it)), self.scope.unit)
        else {
            return;
        };
        let (namespace, name) = (
            self.namespace(self.units[unit.index()].code.name().1),
            Name { text: text.into(), span: Span::start_of(self.prelude) },
        );
        self.offer(&name, |this| {
            let names = this
                .interface
                .vocabularies
                .get(&**kind)
                .into_iter()
                .flat_map(|it| &it.names)
                .filter(|it| !it.starts_with('('));
            let named = |full: &String| Reference { target: Target::Named(kind.clone(), full.clone()), ty: None };
            names
                .filter_map(|full| Some(completion(namespace.spell(full)?, Some(SymbolKind::Name), named(full), 0)))
                .collect()
        });
    }

    /// The variants of a type, if it is an enum.
    pub(super) fn variants(&self, ty: Option<TypeId>) -> Vec<Completion> {
        let members = ty.into_iter().flat_map(|ty| self.members.get(&ty).into_iter().flatten().map(move |it| (ty, it)));
        let variants = members.filter(|(_, it)| matches!(it.1, Member::Variant(..)));
        variants.map(|(ty, (name, _))| completion(name, None, self.member_reference(ty, name), 0)).collect()
    }

    /// What is declared outside functions and seen from a name's place, and passes a test.
    pub(super) fn symbols_near(&self, near: &Name, test: fn(Symbol) -> bool) -> Vec<Completion> {
        let found = |text: &str| {
            let (symbol, span) = self.look_up(&Name { text: text.into(), span: near.span })?;
            let kind = span.is_none().then_some(SymbolKind::Struct);
            Some(completion(
                text,
                kind,
                self.symbol_reference(text, symbol, span),
                if span.is_some_and(|it| it.file != self.prelude) { 2 } else { 3 },
            ))
        };
        self.symbol_names(near.span, test).filter_map(found).collect()
    }

    /// All that a name can be in the present function.
    pub(super) fn names_near(&self, near: &Name) -> Vec<Completion> {
        let scopes = std::iter::successors(Some(&self.scope), |it| it.outer.as_deref());
        let locals = scopes.flat_map(|scope| {
            scope.own_names().filter(|it| it.0 != "_").map(|(name, local)| {
                let variable = scope.variables[local.0];
                let target = variable.declared.map_or_else(|| Target::BuiltIn(name.into()), Target::Declared);
                completion(
                    name,
                    Some(SymbolKind::Local),
                    Reference { target, ty: Some(variable.ty).filter(|&ty| !self.is_unknown(ty)) },
                    0,
                )
            })
        });
        let built_in = |name: &str, kind, text: String| {
            completion(name, Some(kind), Reference { target: Target::BuiltIn(text), ty: None }, 3)
        };
        let natives =
            self.natives.iter().filter(|(name, it)| name.starts_with(char::is_alphabetic) && !it[0].is_internal());
        let natives = natives.map(|(name, overloads)| {
            completion(name, Some(SymbolKind::Function), self.natives_reference(overloads), 3)
        });
        let waits = WAITS
            .iter()
            .zip(["wait(ticks: int)", "wait_until(condition: bool)"])
            .map(|(name, text)| built_in(name, SymbolKind::Function, text.into()));
        let constants = CONSTANTS
            .iter()
            .map(|(name, value)| built_in(name, SymbolKind::Constant, format!("const {name} = {value}")));
        let keywords = KEYWORDS.iter().chain(&["while"]).map(|it| built_in(it, SymbolKind::Keyword, String::new()));
        let own = self.scope.this.map(|ty| self.declared_members(ty)).unwrap_or_default();
        locals
            .chain(own)
            .chain(self.symbols_near(near, |_| true))
            .chain(waits)
            .chain(natives)
            .chain(constants)
            .chain(keywords)
            .collect()
    }

    fn declared_members(&self, ty: TypeId) -> Vec<Completion> {
        let member = |name: &String| {
            let reference = self.member_reference(ty, name);
            completion(name, matches!(reference.target, Target::BuiltIn(_)).then_some(SymbolKind::Field), reference, 1)
        };
        self.member_names(ty).iter().map(member).collect()
    }

    /// Offers all that can follow a dot after a value of some type, if the cursor is in a name.
    pub(super) fn offer_members(&mut self, ty: TypeId, name: &Name) {
        if !self.is_indexing() || !name.text.contains(CURSOR) {
            return;
        }
        let mut completions = self.declared_members(ty);
        let names = Vec::from_iter(
            self.natives.iter().filter(|it| !it.1[0].is_internal()).filter_map(|it| it.0.strip_prefix('.')),
        );
        for (name, (style, kind)) in names.iter().flat_map(|name| {
            [(Style::Method, SymbolKind::Method), (Style::Property, SymbolKind::Field)].map(|it| (name, it))
        }) {
            let overloads = self.methods_of(ty, name, style);
            let distance = if matches!(self.kind(ty), Type::Component(id) if *id != ACTOR) { 3 } else { 2 };
            completions.extend(
                (!overloads.is_empty())
                    .then(|| completion(name, Some(kind), self.natives_reference(&overloads), distance)),
            );
        }
        self.offer(name, |_| completions);
    }

    /// Notes the event that a handler is for, if that is the host's, or offers all events.
    pub(super) fn index_handler(&self, name: &Name) {
        let reference = |event: &runewheel_vm::HostEvent| {
            let params = Vec::from_iter(event.params.iter().map(|(name, ty)| format!("{name}: {ty}"))).join(", ");
            let params = if params.is_empty() { params } else { format!("({params})") };
            Reference { target: Target::BuiltIn(format!("on {}{params}", event.name)), ty: None }
        };
        self.index_name(name.span, |this| this.interface.events.iter().find(|it| it.name == name.text).map(reference));
        self.offer(name, |this| {
            let hosted =
                this.interface.events.iter().map(|it| completion(it.name, Some(SymbolKind::Event), reference(it), 1));
            hosted.chain(this.symbols_near(name, |it| matches!(it, Symbol::Event(_)))).collect()
        });
    }
}

fn completion(label: &str, kind: Option<SymbolKind>, reference: Reference, distance: u8) -> Completion {
    Completion { label: label.into(), kind, reference, distance }
}
