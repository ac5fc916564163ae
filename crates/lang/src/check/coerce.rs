//! The conversions that happen by themselves: of literals to the type that is wanted, of an int to a float, and of a value
//! to an optional.

use runewheel_vm::{Color, Op, Span, StringId, Type, TypeId};

use super::members::ACTOR;
use super::{Checked, Checker, all};
use crate::tree::{Expr, Node};
use crate::{Diagnostic, Reported, ast};

impl<'a> Checker<'a> {
    /// `none`. With the payload [`TypeId::UNIT`] it has not been told its type yet.
    pub(super) fn none(&mut self, payload: TypeId, span: Span) -> Expr {
        let ty = self.intern(Type::Optional(payload));
        Expr::op(Op::None(ty), [], ty, span)
    }

    fn is_bare_none(&self, ty: TypeId) -> bool {
        *self.kind(ty) == Type::Optional(TypeId::UNIT)
    }

    /// What a hint says of a value that is not an optional itself.
    pub(super) fn plain_hint(&self, hint: Option<TypeId>) -> Option<TypeId> {
        match *self.kind(hint?) {
            Type::Optional(payload) => self.plain_hint(Some(payload)),
            _ => hint,
        }
    }

    pub(super) fn fits(&self, value: &Expr, ty: TypeId) -> bool {
        self.fits_with(value, ty, true)
    }

    /// Whether a value fits with no int converted, other than a literal.
    pub(super) fn fits_as_written(&self, value: &Expr, ty: TypeId) -> bool {
        self.fits_with(value, ty, false)
    }

    fn fits_with(&self, value: &Expr, ty: TypeId, any_int: bool) -> bool {
        let fits = |value, ty| self.fits_with(value, ty, any_int);
        match (&value.node, self.kind(ty)) {
            _ if value.ty == ty || value.diverges => true,
            (Node::Block(_, Some(last)), _) => fits(last, ty),
            (Node::If(branches, Some(last)), _) => fits(last, ty) && branches.iter().all(|it| fits(&it.1, ty)),
            (_, Type::Float) => value.as_float.is_some() || (any_int && value.ty == TypeId::INT),
            (Node::Op(Op::String(_), _), Type::Name(_) | Type::Color) => true,
            (Node::Op(Op::None(_), _), Type::Optional(_)) if self.is_bare_none(value.ty) => true,
            (_, &Type::Optional(payload)) => fits(value, payload),
            (Node::Op(Op::Pack(_), members), Type::Tuple(_) | Type::Range(_)) => {
                let wanted = self.module.types.members(ty).unwrap_or_default();
                std::mem::discriminant(self.kind(value.ty)) == std::mem::discriminant(self.kind(ty))
                    && members.len() == wanted.len()
                    && members.iter().zip(wanted).all(|(member, &ty)| fits(member, ty))
            }
            _ => false,
        }
    }

    fn int_to_float(&mut self, value: Expr) -> Checked {
        if let Some(span) = value.quotient {
            let help = "to keep the fraction, make one side a float, as in `a / 2.0` or `float(a) / b`; to round down, write `float(a / b)`";
            return Err(self.error_with(
                span,
                "this `/` between ints rounds down, and its result then becomes a float",
                help,
            ));
        }
        let span = value.span;
        Ok(match (value.as_float, value.literal()) {
            (_, Some(Op::Int(value))) => Expr::float(value as f64, span),
            (Some(value), _) => Expr::float(value, span),
            _ => self.operator("float", [value], span),
        })
    }

    pub(super) fn coerce(&mut self, value: Expr, ty: TypeId) -> Checked {
        if self.is_unknown(ty) {
            return Err(Reported);
        } else if value.ty == ty {
            return Ok(value);
        } else if !self.fits(&value, ty) {
            return Err(self.mismatch(&value, ty));
        }
        let span = value.span;
        Ok(match (value.node, self.kind(ty).clone()) {
            // The wrapper keeps the type of what diverges, which decides what is left on the stack.
            (node, _) if value.diverges => Expr::new(Node::Block(vec![Expr { node, ..value }], None), ty, span),
            (Node::Block(statements, Some(last)), _) => self.coerce(*last, ty)?.after(statements),
            (Node::If(branches, Some(last)), _) => {
                let branches = all(branches.into_iter().map(|(when, then)| Ok((when, self.coerce(then, ty)?))))?;
                Expr::new(Node::If(branches, Some(Box::new(self.coerce(*last, ty)?))), ty, span)
            }
            (node, Type::Float) => self.int_to_float(Expr { node, ..value })?,
            (Node::Op(Op::String(text), _), Type::Name(kind)) => {
                if self.is_indexing() {
                    self.offer_names(&self.strings[text.index()], Some(ty));
                }
                let full = self.full_name(&kind, text, span)?;
                let named = |this: &Self| crate::Target::Named(kind.clone(), this.strings[full.index()].clone());
                self.index_name(span, |this| Some(crate::Reference { target: named(this), ty: None }));
                Expr::op(Op::Name(ty, full), [], ty, span)
            }
            (Node::Op(Op::String(text), _), Type::Color) => match self.strings[text.index()].parse() {
                Ok(Color(channels)) => Expr::op(Op::Color(u32::from_be_bytes(channels)), [], ty, span),
                Err(usage) => return Err(self.error_with(span, "this is not a color", usage)),
            },
            (Node::Op(Op::None(_), _), Type::Optional(payload)) if self.is_bare_none(value.ty) => {
                self.none(payload, span)
            }
            (node, Type::Optional(payload)) => {
                Expr::op(Op::Pack(ty), [self.coerce(Expr { node, ..value }, payload)?], ty, span)
            }
            (Node::Op(_, members), _) => {
                let members = members.into_iter().zip(self.member_types(ty));
                Expr::op(Op::Pack(ty), all(members.map(|(member, ty)| self.coerce(member, ty)))?, ty, span)
            }
            _ => unreachable!("it was found to fit"),
        })
    }

    /// The breed, the image or the like that a literal stands for where it is written.
    fn full_name(&mut self, kind: &str, text: StringId, span: Span) -> Checked<StringId> {
        let vocabulary = &self.interface.vocabularies[kind];
        let namespace = self.namespace(span);
        let name = &self.strings[text.index()];
        match namespace.find(name, &vocabulary.names) {
            Some(at) => Ok(self.string_id(&vocabulary.names[at])),
            None if vocabulary.open || self.is_indexing() => Ok(text),
            None => Err(self.errors.report(|| Diagnostic::unknown_name(span, kind, name, vocabulary, namespace))),
        }
    }

    fn mismatch(&mut self, value: &Expr, expected: TypeId) -> Reported {
        let value = value.outcome();
        let message = format!("expected {}, found {}", self.describe(expected), self.describe(value.ty));
        self.errors.push(Diagnostic::new(value.span, message).or_help(self.conversion(value.ty, expected)))
    }

    /// The help that says how to convert from one type to another.
    pub(super) fn conversion(&self, found: TypeId, expected: TypeId) -> Option<String> {
        Some(match (self.kind(found), self.kind(expected)) {
            (Type::Optional(TypeId::UNIT), _) => {
                format!("only an optional, such as `{}?`, can be `none`", self.describe(expected))
            }
            (Type::Optional(TypeId::BOOL), Type::Bool) => "it may be `none`: write `== true`, or `?? false`".into(),
            (Type::Optional(_), Type::Bool) => "write `if let value = …`, or compare with `none`".into(),
            (Type::Optional(_), _) => {
                "it may be `none`: take the value out with `if let`, `?? default` or `.unwrap()`".into()
            }
            (Type::Tuple(_), Type::Vec2) => "write `vec2(x, y)`".into(),
            (Type::Tuple(_), Type::Vec3) => "write `vec3(x, y, z)`".into(),
            (Type::Range(_), Type::Int) => "take a part of a list with `.slice(a..b)`".into(),

            (Type::Float, Type::Int) => "convert it with `int(…)`, which drops the fraction".into(),
            (Type::Int | Type::Float, Type::Bool) => "compare it, as in `count != 0`".into(),
            (Type::List(_) | Type::Map(..) | Type::String, Type::Bool) => "ask it `.is_empty()`".into(),
            (Type::Int | Type::Float | Type::Bool, Type::String) => "write \"{value}\" to make it text".into(),
            (Type::String, Type::Int | Type::Float) => {
                "read a number from text with `.to_int()` or `.to_float()`".into()
            }
            (Type::String, Type::Name(kind)) if kind == "Breed" && self.natives.contains_key("find_breed") => {
                "only a literal converts; declare what holds it as `Breed`, or use `find_breed(text)`".into()
            }
            (Type::String, Type::Name(kind)) => format!("only a literal converts; declare what holds it as `{kind}`"),
            (Type::Component(_), &Type::Component(ACTOR)) => "write `.actor` to get a component's actor".into(),
            (Type::Component(_), Type::Component(_)) => {
                format!("look it up with `actor.get({})`", self.describe(expected))
            }
            (Type::Function(..), _) if !matches!(self.kind(expected), Type::Function(..)) => "call it with `()`".into(),
            (_, Type::Function(params, _)) if found == TypeId::UNIT && params.is_empty() => {
                "to run it later, make it a closure: `|| …`".into()
            }
            _ => return None,
        })
    }

    /// Converts `values` to one type: the hinted one if they all fit it, or else one that is among them. Unless the
    /// hint `is_firm`, ints do not become floats for its sake alone.
    pub(super) fn join(
        &mut self,
        values: Vec<Expr>,
        hint: Option<TypeId>,
        is_firm: bool,
    ) -> Checked<(Vec<Expr>, TypeId)> {
        const TRIED: usize = 4;
        let mut found = Vec::new();
        for value in values.iter().filter(|value| !value.diverges) {
            if found.len() < TRIED && !found.contains(&value.ty) {
                found.push(value.ty);
            }
        }
        let mut candidates: Vec<_> = hint.into_iter().chain(found.iter().copied()).collect();
        if found.iter().any(|&ty| self.is_bare_none(ty)) {
            candidates.extend(found.iter().map(|&ty| self.module.types.intern(Type::Optional(ty))));
        }
        let fitting =
            |any_int| candidates.iter().copied().find(|&ty| values.iter().all(|it| self.fits_with(it, ty, any_int)));
        let fitting = fitting(is_firm).or_else(|| fitting(true));
        let ty = fitting.or(candidates.first().copied()).unwrap_or(TypeId::UNIT);
        Ok((values.into_iter().map(|value| self.coerce(value, ty)).collect::<Checked<_>>()?, ty))
    }

    /// Checks the value of a variable that does not state its type.
    pub(super) fn storable(&mut self, expr: &'a ast::Expr) -> Checked {
        if let ast::ExprKind::Name(name) = &expr.kind
            && self.nearby(name).is_none()
            && self.symbol(name).is_none()
            && let Some(native) = self.named_native(name, None)
        {
            return Ok(native);
        }
        let value = self.whole(expr, None)?;
        if self.has_bare_none(value.ty) {
            let help = "state it, as in `var target: Actor? = none`";
            return Err(self.error_with(expr.span, "the type of this `none` is not known", help));
        } else if value.ty == TypeId::UNIT {
            return Err(self.error(expr.span, "this gives nothing to keep"));
        }
        Ok(value)
    }

    pub(super) fn has_bare_none(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Type::Optional(TypeId::UNIT) => true,
            &Type::Optional(inner) | &Type::List(inner) => self.has_bare_none(inner),
            &Type::Map(key, value) => self.has_bare_none(key) || self.has_bare_none(value),
            Type::Tuple(members) => members.iter().any(|&member| self.has_bare_none(member)),
            _ => false,
        }
    }
}
