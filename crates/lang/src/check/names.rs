//! Names. One stands for a local, else a member of `self`, else what a script declares, else what the host does.

use std::f64::consts::{PI, TAU};

use runewheel_vm::{FunctionId, GlobalId, Op, Span, StringId, Type, TypeId};

use super::calls::WAITS;
use super::units::{Code, Progress};
use super::{Checked, Checker, Symbol};
use crate::ast::{self, ExprKind};
use crate::effects::Deed;
use crate::habits::help_for;
use crate::tree::{Expr, Local};
use crate::{Diagnostic, Reported};

pub(super) const CONSTANTS: [(&str, f64); 2] = [("PI", PI), ("TAU", TAU)];

impl Checker<'_> {
    pub(super) fn name(&mut self, name: &ast::Name, hint: Option<TypeId>) -> Checked {
        let (text, span) = (&*name.text, name.span);
        if let Some(value) = self.nearby(name) {
            hint.into_iter().for_each(|ty| self.note_wanted(name, ty));
            return Ok(value);
        }
        match self.symbol(name) {
            Some(Symbol::Global(id)) => self.global(id, span),
            Some(Symbol::Unreadable) => Err(Reported),
            _ if let Some(ty) = self.hinted_enum(hint, text) => self.variant(ty, name, &[], span),
            Some(Symbol::Function(id)) => self.function_value(id, span),
            Some(Symbol::GenericFunction(template)) => match self.plain_hint(hint).map(|ty| self.kind(ty).clone()) {
                Some(Type::Function(params, result)) => self.generic_value(template, &params, Some(result), span),
                _ => self.generic_value(template, &[], None, span),
            },
            Some(Symbol::GenericType(_)) => Err(self.error(span, format!("`{text}` is a type, not a value"))),
            Some(Symbol::Event(ty)) => self.event(ty, name, &[], span),
            Some(Symbol::Type(ty)) if matches!(self.kind(ty), Type::Component(_)) => self.record_of(ty, &[], span),
            Some(Symbol::Type(ty)) => {
                let help = match self.kind(ty) {
                    Type::Struct(_) => {
                        format!("make one with `{text} {{ … }}`; in a condition, put that in parentheses")
                    }
                    Type::Enum(_) => format!("name a variant: `{text}.…`"),
                    _ => "declare a variable with `var name = value`".into(),
                };
                Err(self.error_with(span, format!("`{text}` is a type, not a value"), help))
            }
            None => match CONSTANTS.iter().find(|(name, _)| *name == text) {
                Some(&(_, value)) => Ok(Expr::float(value, span)),
                None if self.plain_hint(hint).is_some_and(|ty| self.is_callable(ty))
                    && let Some(value) = self.named_native(name, hint) =>
                {
                    Ok(value)
                }
                None if self.is_in_vocabulary(hint, name) => Err(self.error_with(
                    span,
                    format!("there is no name `{text}`"),
                    format!("write \"{text}\", in quotes"),
                )),
                None => Err(self.report(|this| this.unknown_name(name, "name"))),
            },
        }
    }

    /// Whether a breed, an action or the like is wanted, and there is one of this name.
    fn is_in_vocabulary(&self, hint: Option<TypeId>, name: &ast::Name) -> bool {
        let Some(Type::Name(kind)) = self.plain_hint(hint).map(|hint| self.kind(hint)) else { return false };
        let vocabulary = self.interface.vocabularies.get(&**kind);
        vocabulary.and_then(|vocabulary| self.namespace(name.span).find(&name.text, &vocabulary.names)).is_some()
    }

    /// The native of this name as a value, if it can be one.
    pub(super) fn named_native(&mut self, name: &ast::Name, hint: Option<TypeId>) -> Option<Expr> {
        let overloads = self.natives_named(name)?;
        self.index_native(name, &overloads, 0, &[]);
        self.native_value(&overloads, hint, name.span)
    }

    pub(super) fn function_value(&mut self, id: FunctionId, span: Span) -> Checked {
        let function = &self.module.functions[id.index()];
        let (params, result): (Vec<_>, _) = (function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
        if params.iter().chain([&result]).any(|&ty| self.is_unknown(ty)) {
            return Err(Reported);
        }
        let ty = self.intern(Type::Function(params, result));
        self.scope.facts.values.push((id, ty));
        Ok(Expr::op(Op::Function(id), [], ty, span))
    }

    /// `self`, inside a method or a handler.
    pub(super) fn this(&mut self, span: Span) -> Option<Expr> {
        self.scope.this?;
        let local = if self.scope.outer.is_none() { Local(0) } else { self.scope.reach("self")?.1 };
        Some(self.scope.load(local, span))
    }

    /// A local, or a field of `self`.
    pub(super) fn nearby(&mut self, name: &ast::Name) -> Option<Expr> {
        if let Some((_, local)) = self.scope.reach(&name.text) {
            self.scope.variables[local.0].unused = None;
            self.index_name(name.span, |this| Some(this.local_reference(local)));
            return Some(self.scope.load(local, name.span));
        }
        self.offer(name, |this| this.names_near(name));
        // A closure only captures `self` if it needs that.
        self.index_member(self.scope.this.filter(|&ty| self.has_field(ty, &name.text))?, name);
        let this = self.this(name.span)?;
        self.field(this, &name.text, name.span).ok()
    }

    /// The enum that `hint` asks for, if it has this variant.
    pub(super) fn hinted_enum(&self, hint: Option<TypeId>, variant: &str) -> Option<TypeId> {
        self.plain_hint(hint).filter(|&ty| self.find_variant(ty, variant).is_some())
    }

    pub(super) fn unknown_name(&self, name: &ast::Name, what: &str) -> Diagnostic {
        let text = &*name.text;
        let is_method = self.scope.this.is_some_and(|ty| self.has_method(ty, text));
        let has_actor = self.scope.this.is_some_and(|ty| matches!(self.kind(ty), Type::Component(_)));
        let help = match text {
            "self" => Some("`self` is only known in handlers and methods".into()),
            "actor" => Some("`actor` is only known in a component's handlers and methods".into()),
            "table" if what == "function" && self.interface.has_tables => Some(super::tables::USAGE.into()),
            "_" => Some("`_` stands only in patterns".into()),
            _ if self.strings.get_index_of(text).is_some_and(|id| self.scope.has_had(StringId::at(id))) => {
                Some(format!("the `{text}` above ended with its block; declare it before that with `var`"))
            }
            _ if let Some(&owner) = self.enums.get(text) => Some(format!("write `{}.{text}`", self.describe(owner))),
            _ if is_method && what == "name" => {
                Some(format!("call it: `{text}(…)`. A method is no value, but a closure that calls it is"))
            }
            _ if is_method || self.natives.contains_key(text) || WAITS.contains(&text) => {
                Some(format!("call it: `{text}(…)`"))
            }
            _ if has_actor && self.is_actors(text) => Some(format!("that belongs to the actor: `actor.{text}`")),
            _ if what == "function" && self.natives.contains_key(&*format!(".{text}")) => {
                Some(format!("it is a method: `value.{text}(…)`"))
            }
            _ => None,
        };
        let members = self.scope.this.map(|ty| self.member_names(ty)).unwrap_or_default();
        let natives = self.natives.keys().copied().filter(|name| name.starts_with(char::is_alphabetic));
        let built_in = WAITS.into_iter().chain(CONSTANTS.map(|(name, _)| name)).chain(natives);
        let near = members.iter().map(String::as_str).chain(self.scope.names());
        Diagnostic::new(name.span, format!("there is no {what} `{text}`"))
            .or_help(help)
            .or_help(self.elsewhere(name))
            .or_help(help_for(text))
            .suggest(text, built_in.chain(near).chain(self.symbol_names(name.span, |_| true)))
    }

    pub(super) fn is_constant(&self, name: &ast::Name) -> bool {
        matches!(self.symbol(name), Some(Symbol::Global(id)) if self.module.globals[id.index()].constant)
    }

    /// Whether the global's own value is what is being checked, or is waiting for that.
    pub(super) fn is_being_defined(&self, id: GlobalId) -> bool {
        matches!(self.units[self.module.globals[id.index()].init.index()].progress, Progress::Started(_))
    }

    /// A global's type. If the global has not been checked yet, this fails, and the current value is retried later.
    pub(super) fn global_type(&mut self, id: GlobalId, span: Span) -> Checked<TypeId> {
        let global = &self.module.globals[id.index()];
        let unit = &self.units[global.init.index()];
        let is_stated = matches!(unit.code, Code::Global(_, it) if it.ty.is_some());
        match unit.progress {
            Progress::Done(Ok(_)) => Ok(global.ty),
            Progress::Done(Err(_)) if is_stated => Ok(global.ty),
            // A closure runs later, so it needs only the type.
            _ if is_stated && self.scope.outer.is_some() => Ok(global.ty),
            Progress::Done(Err(reported)) => Err(reported),
            Progress::Started(_) => Err(self.error(span, format!("the value of `{}` depends on itself", global.name))),
            Progress::Waiting => {
                self.scope.needed.push(global.init);
                Err(Reported)
            }
        }
    }

    pub(super) fn global(&mut self, id: GlobalId, span: Span) -> Checked {
        let global = &self.module.globals[id.index()];
        let (init, constant) = (global.init, global.constant);
        self.used_globals.insert(id);
        if !constant && self.scope.variable.is_some_and(|variable| variable < id) {
            let message = format!("`{}` has no value yet", global.name);
            return Err(self.error_with(span, message, "variables get their values in the order written; move it up"));
        }
        let ty = self.global_type(id, span)?;
        if !constant {
            self.scope.does(Deed::Reads, span);
            return Ok(Expr::op(Op::LoadGlobal(id), [], ty, span));
        }
        self.scope.facts.constants.push(init);
        Ok(Expr::op(self.known_value(init).unwrap_or(Op::LoadGlobal(id)), [], ty, span))
    }

    /// The type that `expr` names, unless a local or a field hides it.
    pub(super) fn type_named_by(&mut self, expr: &ast::Expr) -> Option<TypeId> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        let Some(Symbol::Type(ty)) = self.type_symbol(name) else { return None };
        self.nearby(name).is_none().then_some(ty)
    }

    /// The generic struct or enum that `expr` names, unless a local or a field hides it.
    pub(super) fn template_named_by<'e>(&mut self, expr: &'e ast::Expr) -> Option<(usize, &'e ast::Name)> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        let Some(Symbol::GenericType(template)) = self.type_symbol(name) else { return None };
        self.nearby(name).is_none().then_some((template, name))
    }
}

impl<'a> Checker<'a> {
    /// The overloads of the native that has a name. Only the prelude can name the internal ones.
    pub(super) fn natives_named(&self, name: &ast::Name) -> Option<Vec<&'a runewheel_vm::Signature>> {
        self.natives.get(&*name.text).filter(|it| !it[0].is_internal() || name.span.file == self.prelude).cloned()
    }
}
