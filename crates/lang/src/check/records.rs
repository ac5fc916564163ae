//! `Name { field: value }`, which makes a struct or a component's settings, and the values of fields that are left out.

use runewheel_vm::{Field, FunctionId, Op, Span, Type, TypeId};

use super::{Checked, Checker, Symbol, all};
use crate::flow::{Place, Source};
use crate::tree::Expr;
use crate::{Diagnostic, Reported, ast};

impl<'a> Checker<'a> {
    pub(super) fn fields(&self, ty: TypeId) -> &[Field] {
        self.declaration(ty).map_or(&[], |record| &record.fields)
    }

    pub(super) fn record(
        &mut self,
        name: &ast::Name,
        given: &'a [(ast::Name, ast::Expr)],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        if let Some(Symbol::GenericType(template)) = self.type_symbol(name) {
            return self.generic_struct(template, name, given, hint, span);
        }
        let ty = self.named_type(name)?;
        if self.declaration(ty).is_none() {
            return Err(self.error(name.span, format!("`{}` is not a struct or a component", name.text)));
        }
        self.record_of(ty, given, span)
    }

    pub(super) fn record_of(&mut self, ty: TypeId, given: &'a [(ast::Name, ast::Expr)], span: Span) -> Checked {
        let mut seen = Vec::new();
        self.index_fields(ty, given);
        let given = all(given.iter().map(|(field, value)| {
            let at = self.given_field(ty, field, &seen)?;
            seen.push(at);
            Ok((at, self.expect(value, self.fields(ty)[at].ty)?))
        }))?;
        for (at, value) in &given {
            self.note_setting(ty, *at, value);
            if let Source::Function(id) = self.source_of(value) {
                self.scope.facts.stores.push((Place::Field(ty, *at as u32), id));
            }
        }
        let Type::Component(id) = *self.kind(ty) else { return self.new_struct(ty, given, span) };
        let ty = self.intern(Type::Settings(id, given.iter().map(|(at, value)| (*at as u32, value.ty)).collect()));
        Ok(Expr::op(Op::Pack(ty), given.into_iter().map(|(_, value)| value).collect::<Vec<_>>(), ty, span))
    }

    fn given_field(&mut self, ty: TypeId, ast::Name { text, span }: &ast::Name, seen: &[usize]) -> Checked<usize> {
        match self.declaration(ty).and_then(|record| record.position(text)) {
            Some(at) if seen.contains(&at) => Err(self.error(*span, format!("`{text}` is given twice"))),
            Some(at) if self.fields(ty)[at].constant => Err(self.shared_field(text, *span)),
            Some(at) => Ok(at),
            None => Err(self.report(|this| {
                let fields = this.declaration(ty).into_iter().flat_map(|record| record.open_fields());
                Diagnostic::new(*span, format!("{} has no field `{text}`", this.describe(ty)))
                    .suggest_or_list(text, fields.map(|(_, field)| &field.name))
            })),
        }
    }

    pub(super) fn shared_field(&mut self, name: &str, span: Span) -> Reported {
        let message = format!("`{name}` is `const`, so it is shared by the whole breed");
        self.error_with(span, message, "set it in a breed, or remove `const`")
    }

    pub(super) fn new_struct(&mut self, ty: TypeId, given: Vec<(usize, Expr)>, span: Span) -> Checked {
        let (mut steps, mut values) = (Vec::new(), vec![None; self.fields(ty).len()]);
        self.in_order(given, &mut steps).into_iter().for_each(|(at, value)| values[at] = Some(value));
        let mut missing = Vec::new();
        for (at, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_none()) {
            match self.fields(ty)[at] {
                Field { default: Some(default), .. } => *value = Some(self.default_value(default, span)),
                Field { ref name, .. } => missing.push(format!("`{name}`")),
            }
        }
        if !missing.is_empty() {
            let message = format!("this {} lacks {}", self.describe(ty), missing.join(", "));
            return Err(self.error_with(span, message, "give every field that has no default"));
        }
        Ok(Expr::op(Op::Struct(ty), values.into_iter().flatten().collect::<Vec<_>>(), ty, span).after(steps))
    }

    /// The value that the function for a default gives.
    pub(super) fn default_value(&mut self, default: FunctionId, span: Span) -> Expr {
        self.scope.facts.constants.push(default);
        let ty = self.module.functions[default.index()].result;
        Expr::op(self.known_value(default).unwrap_or(Op::Call(default)), [], ty, span)
    }

    /// What a component's field holds when nothing is said, if its type has an obvious value.
    pub(super) fn empty_value(&mut self, ty: TypeId, span: Span) -> Option<Expr> {
        Some(match *self.kind(ty) {
            Type::Int => Expr::int(0, span),
            Type::Float => Expr::float(0.0, span),
            Type::Bool => Expr::op(Op::Bool(false), [], ty, span),
            Type::String => self.string("", span),
            Type::Optional(payload) => self.none(payload, span),
            Type::List(element) => self.new_list(element, Expr::int(0, span), span),
            Type::Map(..) => Expr::op(Op::Map(ty), [], ty, span),
            _ => {
                let members = self.module.types.members(ty)?.to_vec();
                let members: Option<Vec<_>> = members.into_iter().map(|ty| self.empty_value(ty, span)).collect();
                Expr::op(Op::Pack(ty), members?, ty, span)
            }
        })
    }
}
