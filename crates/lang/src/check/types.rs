//! Types: reading those that are written, describing them, and holding them to their limits.

use runewheel_vm::{RecordType, Span, Type, TypeId};

use super::{Checked, Checker, Symbol, UNKNOWN, all};
use crate::ast::{self, TypeKind};
use crate::habits::help_for;
use crate::{Diagnostic, Reported};

/// The most slots that the verifier allows fields or arguments to take together, less one for `self`.
const MAX_ROW_WIDTH: usize = 4095;
/// The most types in a module. The verifier allows a few more, which linking may add.
const MAX_TYPES: usize = 16_000;

impl Checker<'_> {
    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        self.module.types.intern(ty)
    }

    pub(super) fn kind(&self, ty: TypeId) -> &Type {
        &self.module.types[ty]
    }

    /// The types of the members of a tuple, a vector, a range or an event.
    pub(super) fn member_types(&self, ty: TypeId) -> Vec<TypeId> {
        self.module.types.members(ty).unwrap_or_default().to_vec()
    }

    /// The declaration of a struct or a component.
    pub(super) fn declaration(&self, ty: TypeId) -> Option<&RecordType> {
        match *self.kind(ty) {
            Type::Struct(id) => Some(&self.module.types.structs[id.index()]),
            Type::Component(id) => Some(&self.module.types.components[id.index()]),
            _ => None,
        }
    }

    pub(super) fn describe(&self, ty: TypeId) -> String {
        match *self.kind(ty) {
            Type::Optional(TypeId::UNIT) => "none".into(),
            _ if self.module.types.is_oversized(ty) => "a type that is too large".into(),
            _ => self.module.types.name(ty),
        }
    }

    pub(super) fn unknown(&mut self) -> TypeId {
        self.intern(Type::Name(UNKNOWN.into()))
    }

    pub(super) fn is_unknown(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Name(kind) if kind == UNKNOWN)
    }

    pub(super) fn sized(&mut self, ty: TypeId, span: Span) -> Checked<TypeId> {
        if self.module.types.is_oversized(ty) {
            return Err(self.error_with(span, "this type is too large", "use a struct"));
        } else if ty.index() >= MAX_TYPES {
            return Err(self.error(span, format!("there cannot be more than {MAX_TYPES} different types")));
        }
        Ok(ty)
    }

    /// Checks that values of these types can lie side by side.
    pub(super) fn check_width(&mut self, row: impl Iterator<Item = TypeId>, what: &str, span: Span) {
        if row.map(|ty| self.module.types.width(ty)).sum::<usize>() > MAX_ROW_WIDTH {
            self.error_with(span, format!("these {what} are too large together"), "put some into a struct");
        }
    }

    /// The type that is written, or the unknown type after an error.
    pub(super) fn ty(&mut self, ty: &ast::Type) -> TypeId {
        self.resolve(ty).unwrap_or_else(|_| self.unknown())
    }

    pub(super) fn resolve(&mut self, ty: &ast::Type) -> Checked<TypeId> {
        let resolved = match &ty.kind {
            TypeKind::Named(name, arguments) => {
                let arguments = all(arguments.iter().map(|it| self.resolve(it)))?;
                return match self.type_symbol(name) {
                    Some(Symbol::GenericType(template)) => self.type_instance(template, arguments, ty.span),
                    Some(Symbol::Type(_)) if !arguments.is_empty() => Err(self.errors.push(
                        Diagnostic::new(ty.span, format!("`{}` takes no type arguments", name.text))
                            .or_help(help_for(&name.text)),
                    )),
                    _ => self.named_type(name),
                };
            }
            TypeKind::Set(member) => {
                let found = self.resolve(member)?;
                Type::Map(self.key(found, member.span)?, TypeId::UNIT)
            }
            TypeKind::Optional(payload) => Type::Optional(self.resolve(payload)?),
            TypeKind::Tuple(members) => Type::Tuple(all(members.iter().map(|it| self.resolve(it)))?),
            TypeKind::Range(start, end) => match (self.resolve(start)?, self.resolve(end)?) {
                (start @ (TypeId::INT | TypeId::FLOAT), end) if start == end => Type::Range(start),
                _ => {
                    return Err(self.error_with(
                        ty.span,
                        "there is no such range",
                        "write `int..int` or `float..float`",
                    ));
                }
            },
            TypeKind::List(element) => Type::List(self.resolve(element)?),
            TypeKind::Map(key, value) => {
                let found = self.resolve(key);
                let value = self.resolve(value);
                Type::Map(self.key(found?, key.span)?, value?)
            }
            TypeKind::Function(params, result) => {
                let params = all(params.iter().map(|it| self.resolve(it)))?;
                Type::Function(params, result.as_ref().map_or(Ok(TypeId::UNIT), |result| self.resolve(result))?)
            }
        };
        let resolved = self.intern(resolved);
        self.sized(resolved, ty.span)
    }

    pub(super) fn key(&mut self, ty: TypeId, span: Span) -> Checked<TypeId> {
        if self.module.types.is_key(ty) {
            self.keys.insert((ty, span));
            return Ok(ty);
        }
        self.keys.retain(|it| it.0 != ty);
        let message = format!("{} cannot be a map's key", self.describe(ty));
        Err(self.error_with(span, message, "a key, or a set's member, cannot hold a list, a map or itself"))
    }

    /// Checks again the keys whose structs and enums may not have been complete.
    pub(super) fn check_keys(&mut self) {
        let mut seen = hashbrown::HashSet::new();
        for (ty, span) in std::mem::take(&mut self.keys).into_iter().filter(|&(ty, _)| seen.insert(ty)) {
            _ = self.key(ty, span);
        }
    }

    /// What a name stands for where a type is wanted. A type parameter hides all else.
    pub(super) fn type_symbol(&self, name: &ast::Name) -> Option<Symbol> {
        let argument = self.instance.iter().flat_map(|it| &it.arguments).find(|it| it.0 == name.text);
        argument.map(|&(_, ty)| Symbol::Type(ty)).or_else(|| self.symbol(name))
    }

    pub(super) fn named_type(&mut self, name: &ast::Name) -> Checked<TypeId> {
        match self.type_symbol(name) {
            Some(Symbol::Type(ty)) => Ok(ty),
            Some(Symbol::GenericType(template)) => self.type_instance(template, Vec::new(), name.span),
            Some(Symbol::Unreadable) => Err(Reported),
            _ if self.is_indexing() => {
                self.offer(name, |this| {
                    this.symbols_near(name, |it| matches!(it, Symbol::Type(_) | Symbol::GenericType(_)))
                });
                Err(Reported)
            }
            _ => Err(self.report(|this| {
                let help = (name.text == "void").then_some("a function that gives nothing has no `->`");
                Diagnostic::new(name.span, format!("there is no type `{}`", name.text))
                    .or_help(this.elsewhere(name))
                    .or_help(help.or(help_for(&name.text)))
                    .suggest(
                        &name.text,
                        this.symbol_names(name.span, |symbol| {
                            matches!(symbol, Symbol::Type(_) | Symbol::GenericType(_))
                        }),
                    )
            })),
        }
    }
}
