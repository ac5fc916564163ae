//! Names, members and elements. A name is a local, else a member of `self`, else a script's, else the host's.

use std::f64::consts::{PI, TAU};

use runewheel_vm::{FunctionId, GlobalId, Op, Span, Style, Type, TypeId};

use super::{Checked, Checker, Code, Member, Progress, Symbol};
use crate::ast::{self, ExprKind};
use crate::effects::Deed;
use crate::habits::help_for;
use crate::parse::MAX_NESTING;
use crate::tree::{Expr, Local};
use crate::{Diagnostic, Reported};

const CONSTANTS: [(&str, f64); 2] = [("PI", PI), ("TAU", TAU)];

impl<'a> Checker<'a> {
    pub(super) fn name(&mut self, name: &ast::Name, hint: Option<TypeId>) -> Checked {
        let (text, span) = (&*name.text, name.span);
        if let Some(value) = self.nearby(name) {
            return Ok(value);
        }
        match self.symbols.get(text).map(|&(symbol, _)| symbol) {
            Some(Symbol::Global(id)) => self.global(id, span),
            Some(Symbol::Unreadable) => Err(Reported),
            _ if let Some(ty) = self.hinted_enum(hint, text) => self.variant(ty, name, &[], span),
            Some(Symbol::Function(id)) => {
                let function = &self.module.functions[id.index()];
                let (params, result): (Vec<_>, _) =
                    (function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
                if params.iter().chain([&result]).any(|&ty| self.is_unknown(ty)) {
                    return Err(Reported);
                }
                let ty = self.intern(Type::Function(params, result));
                self.scope.facts.values.push((id, ty));
                Ok(Expr::op(Op::Function(id), [], ty, span))
            }
            Some(Symbol::Event(ty)) => self.event(ty, name, &[], span),
            Some(Symbol::Type(ty)) if matches!(self.kind(ty), Type::Component(_)) => self.record(name, &[], span),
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
                None => Err(self.unknown_name(name, "name")),
            },
        }
    }

    /// `self`, inside a method or a handler.
    pub(super) fn this(&self, span: Span) -> Option<Expr> {
        self.scope.this.map(|_| self.scope.load(Local(0), span))
    }

    /// A local, or a field of `self`.
    pub(super) fn nearby(&mut self, name: &ast::Name) -> Option<Expr> {
        match self.scope.find(&name.text) {
            Some(local) => Some(self.scope.load(local, name.span)),
            None => self.field(self.this(name.span)?, &name.text, name.span).ok(),
        }
    }

    /// The enum that `hint` asks for, if it has this variant.
    pub(super) fn hinted_enum(&self, hint: Option<TypeId>, variant: &str) -> Option<TypeId> {
        self.plain_hint(hint).filter(|&ty| self.find_variant(ty, variant).is_some())
    }

    pub(super) fn unknown_name(&mut self, name: &ast::Name, what: &str) -> Reported {
        let text = &*name.text;
        let has_method = |ty| self.members.get(&ty).is_some_and(|members| members.contains_key(text));
        let owner = self.module.types.enums.iter().find(|it| it.variants.iter().any(|(variant, _)| variant == text));
        let help = match () {
            () if matches!(text, "actor" | "self") => {
                Some(format!("`{text}` is only known in a component's handlers and methods"))
            }
            () if let Some(owner) = owner => Some(format!("write `{}.{text}`", owner.name)),
            () if self.natives.contains_key(text) || self.scope.this.is_some_and(has_method) => {
                Some(format!("call it: `{text}(…)`"))
            }
            () if self.natives.contains_key(&*format!(".{text}")) => Some(format!("it is a method: `value.{text}(…)`")),
            () => help_for(text).map(Into::into),
        };
        let members = self.scope.this.map(|ty| self.member_names(ty, false)).unwrap_or_default();
        self.errors.report(|| {
            let natives = self.natives.keys().copied().filter(|name| name.starts_with(char::is_alphabetic));
            let fixed = ["wait", "wait_until", "PI", "TAU"].into_iter().chain(members.iter().map(String::as_str));
            let known = self.scope.names().chain(self.symbols.keys().copied()).chain(natives).chain(fixed);
            Diagnostic::new(name.span, format!("there is no {what} `{text}`")).or_help(help).suggest(text, known)
        })
    }

    /// The literal that a constant or a default comes to, if it does.
    pub(super) fn known_value(&mut self, function: FunctionId) -> Option<Op> {
        if self.depth < MAX_NESTING {
            self.check_unit(function);
        }
        match &self.units[function.index()].progress {
            Progress::Done(Ok(body)) => body.value.literal(),
            _ => None,
        }
    }

    pub(super) fn global(&mut self, id: GlobalId, span: Span) -> Checked {
        let known = self.known_value(self.module.globals[id.index()].init);
        let global = &self.module.globals[id.index()];
        let (unit, ty, name) = (&self.units[global.init.index()], global.ty, &global.name);
        match (&unit.progress, unit.code) {
            (Progress::Started, _) => return Err(self.error(span, format!("the value of `{name}` depends on itself"))),
            (Progress::Done(Ok(_)), _) | (_, Code::Global(_, _, true)) => {}
            (Progress::Done(Err(reported)), _) => return Err(*reported),
            (Progress::Waiting, _) => {
                let message = format!("the type of `{name}` depends on too long a chain of others");
                return Err(self.error_with(span, message, "state its type, or declare it earlier"));
            }
        }
        if !global.constant {
            self.scope.does(Deed::Reads, span);
            return Ok(Expr::op(Op::LoadGlobal(id), [], ty, span));
        }
        self.scope.facts.constants.push(global.init);
        Ok(Expr::op(known.unwrap_or(Op::LoadGlobal(id)), [], ty, span))
    }

    /// The type that `expr` names, unless a local or a field hides it.
    pub(super) fn type_named_by(&mut self, expr: &ast::Expr) -> Option<TypeId> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        let Some(&(Symbol::Type(ty), _)) = self.symbols.get(&*name.text) else { return None };
        self.nearby(name).is_none().then_some(ty)
    }

    pub(super) fn member(&mut self, owner: &'a ast::Expr, name: &ast::Name, span: Span) -> Checked {
        if let Some(ty) = self.type_named_by(owner) {
            return self.variant(ty, name, &[], span);
        }
        let owner = self.infer(owner, None)?;
        self.member_of(owner, name, span)
    }

    fn member_of(&mut self, owner: Expr, name: &ast::Name, span: Span) -> Checked {
        let owner = match self.field(owner, &name.text, span) {
            Ok(field) => return Ok(field),
            Err(owner) => owner,
        };
        match self.methods_of(owner.ty, &name.text, Style::Property) {
            properties if properties.is_empty() => Err(self.unknown_member(owner.ty, name, "field")),
            properties => self.native(properties, Some(*owner), &[], name, span),
        }
    }

    /// A field, a needed sibling or a member of a tuple or vector. If there is none, `owner` is given back.
    pub(super) fn field(&mut self, owner: Expr, name: &str, span: Span) -> Result<Expr, Box<Expr>> {
        let record = self.declaration(owner.ty);
        if let Some((at, field)) = record.and_then(|record| record.position(name).map(|at| (at, &record.fields[at]))) {
            return Ok(Expr::op(Op::GetField(at as u32), [owner], field.ty, span));
        }
        let position = match (self.kind(owner.ty), self.members.get(&owner.ty).and_then(|members| members.get(name))) {
            (_, Some(&Member::Needs(ty))) => {
                let op = if let &Type::Component(id) = self.kind(ty) { Op::Sibling(id) } else { Op::Trap };
                return Ok(Expr::op(op, [owner], ty, span));
            }
            (Type::Component(id), _) if name == "actor" && id.0 != 0 => return Ok(Expr { span, ..self.actor(owner) }),
            _ => self.inline_members(owner.ty).position(|member| member == name),
        };
        match position.zip(self.module.types.members(owner.ty)) {
            Some((at, members)) => Ok(Expr::op(Op::Member(at as u32), [owner], members[at], span)),
            None => Err(Box::new(owner)),
        }
    }

    fn inline_members(&self, ty: TypeId) -> impl Iterator<Item = String> {
        let (named, count): (&[&str], _) = match self.kind(ty) {
            Type::Vec2 => (&["x", "y"], 0),
            Type::Vec3 => (&["x", "y", "z"], 0),
            Type::Range(_) => (&["start", "end"], 0),
            Type::Tuple(members) => (&[], members.len()),
            _ => (&[], 0),
        };
        named.iter().map(|&name| name.into()).chain((0..count).map(|at| at.to_string()))
    }

    fn member_names(&mut self, ty: TypeId, with_natives: bool) -> Vec<String> {
        let fields = self.declaration(ty).into_iter().flat_map(|record| &record.fields).map(|field| field.name.clone());
        let mut declared: Vec<_> =
            self.members.get(&ty).into_iter().flatten().map(|(&name, _)| name.to_owned()).collect();
        declared.sort();
        let mut names: Vec<_> = fields.chain(declared).chain(self.inline_members(ty)).collect();
        names.extend(matches!(self.kind(ty), Type::Component(id) if id.0 != 0).then(|| "actor".into()));
        for native in self.interface.natives.iter().filter(|_| with_natives) {
            if let Some(name) = native.name.strip_prefix('.')
                && native.params[0].1.matches(&mut self.module.types, ty, &mut [None; 2])
                && !names.iter().any(|known| known == name)
            {
                names.push(name.into());
            }
        }
        names
    }

    pub(super) fn unknown_member(&mut self, ty: TypeId, name: &ast::Name, what: &str) -> Reported {
        let (text, known) = (&*name.text, self.member_names(ty, true));
        let actor = self.module.types.find(&Type::Component(runewheel_vm::ComponentId(0)));
        let on_actor = matches!(self.kind(ty), Type::Component(_))
            && actor.is_some_and(|it| self.member_names(it, true).contains(&name.text));
        let help = match self.kind(ty) {
            _ if known.contains(&name.text) && what == "field" => Some(format!("it is a method: `.{text}()`")),
            _ if known.contains(&name.text) => Some("it is a field: leave out the parentheses".into()),
            Type::Optional(payload) => help_for(text).map(Into::into).or(self.conversion(ty, *payload)),
            _ if on_actor => Some(format!("that belongs to its actor: `.actor.{text}`")),
            Type::Map(..) if what == "field" => Some(format!("look a key up with `[\"{text}\"]`")),
            _ if self.natives.contains_key(text) && what == "method" => Some(format!("it is a function: `{text}(…)`")),
            _ => help_for(text).map(Into::into),
        };
        let message = format!("{} has no {what} `{text}`", self.describe(ty));
        self.errors.report(|| Diagnostic::new(name.span, message).or_help(help).suggest_or_list(text, &known))
    }

    pub(super) fn index(&mut self, owner: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Checked {
        let owner = self.infer(owner, None)?;
        let help = match *self.kind(owner.ty) {
            Type::List(element) => {
                return Ok(Expr::op(Op::GetIndex, [owner, self.expect(index, TypeId::INT)?], element, span));
            }
            Type::Map(key, _) => return self.expect(index, key).map(|key| self.operator("#get", [owner, key], span)),
            Type::String => Some("take characters with `.slice(i..i + 1)` or `.chars()`".into()),
            Type::Tuple(_) => Some("write `.0`, `.1` and so on".into()),
            Type::Optional(payload) => self.conversion(owner.ty, payload),
            _ => None,
        };
        let error = Diagnostic::new(owner.span, format!("{} cannot be indexed", self.describe(owner.ty)));
        Err(self.errors.push(error.or_help(help)))
    }
}
