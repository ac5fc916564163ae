//! Expressions that make a value: strings, tuples, lists, maps, structs and settings.

use runewheel_vm::{Op, Record, Span, Type, TypeId};

use super::{Checked, Checker, all};
use crate::ast::{self, Format};
use crate::effects::{Callee, Standing};
use crate::tree::{Expr, Node, Over};
use crate::{Diagnostic, Reported};

/// The most parts of a string that are joined by one call, so that a long one needs no deep stack.
const PARTS_PER_CALL: usize = 8;

impl<'a> Checker<'a> {
    pub(super) fn string(&mut self, text: &str, span: Span) -> Expr {
        Expr::op(Op::String(self.string_id(text)), [], TypeId::STRING, span)
    }

    pub(super) fn interpolated(&mut self, parts: &'a [(ast::Expr, Option<Format>)], span: Span) -> Checked {
        let parts = all(parts.iter().map(|(part, format)| {
            let value = self.infer(part, None)?;
            if let Some(format) = format { self.formatted(value, *format) } else { Ok(value) }
        }))?;
        Ok(self.text(parts, span))
    }

    /// The texts of `parts`, joined.
    pub(super) fn text(&mut self, mut parts: Vec<Expr>, span: Span) -> Expr {
        while parts.len() > PARTS_PER_CALL {
            parts = parts.chunks(PARTS_PER_CALL).map(|chunk| self.operator("#text", chunk, span)).collect();
        }
        self.operator("#text", parts, span)
    }

    fn formatted(&mut self, value: Expr, format: Format) -> Checked {
        let (span, is_number) = (format.span, matches!(value.ty, TypeId::INT | TypeId::FLOAT));
        let text = match (format.decimals, format.hex) {
            (Some(count), false) => {
                let value = self.coerce(value, TypeId::FLOAT)?;
                self.operator("#decimals", [value, Expr::int(count, span)], span)
            }
            (None, true) => self.coerce(value, TypeId::INT).map(|value| self.operator("#hex", [value], span))?,
            (None, false) => self.text(vec![value], span),
            (Some(_), true) => return Err(self.error(span, "a number in hexadecimal has no decimals")),
        };
        if format.width == 0 {
            return Ok(text);
        }
        let (fill, align) =
            (self.string(&format.fill.to_string(), span), format.align.unwrap_or(if is_number { 2 } else { 0 }));
        Ok(self.operator("#pad", [text, Expr::int(format.width, span), fill, Expr::int(align, span)], span))
    }

    pub(super) fn tuple(&mut self, members: &'a [ast::Expr], hint: Option<TypeId>, span: Span) -> Checked {
        let hints = self.plain_hint(hint).and_then(|hint| self.module.types.members(hint)).unwrap_or_default().to_vec();
        let members = all(members.iter().enumerate().map(|(at, member)| self.infer(member, hints.get(at).copied())))?;
        let ty = self.intern(Type::Tuple(members.iter().map(|member| member.ty).collect()));
        Ok(Expr::op(Op::Pack(ty), members, ty, span))
    }

    fn element_hint(&self, hint: Option<TypeId>) -> Option<TypeId> {
        if let &Type::List(element) = self.kind(self.plain_hint(hint)?) { Some(element) } else { None }
    }

    /// Checks values that must have one type. Without a hint, the first is one for the rest.
    fn alike(
        &mut self,
        values: impl Iterator<Item = &'a ast::Expr>,
        hint: Option<TypeId>,
    ) -> Checked<(Vec<Expr>, TypeId)> {
        let mut first = hint;
        let values =
            all(values.map(|value| self.infer(value, first).inspect(|value| _ = first.get_or_insert(value.ty))))?;
        self.join(values, hint)
    }

    pub(super) fn new_list(&mut self, element: TypeId, len: Expr, span: Span) -> Expr {
        let ty = self.intern(Type::List(element));
        Expr::op(Op::List(ty), [len], ty, span)
    }

    pub(super) fn list(&mut self, elements: &'a [ast::Expr], hint: Option<TypeId>, span: Span) -> Checked {
        let hint = self.element_hint(hint);
        if elements.is_empty() && hint.is_none() {
            return Err(self.error_with(
                span,
                "the type of this empty list is not known",
                "state it, as in `var names: [string] = []`",
            ));
        }
        let (elements, element) = self.alike(elements.iter(), hint)?;
        let empty = self.new_list(element, Expr::int(elements.len() as i64, span), span);
        Ok(Expr::new(Node::Fill(Box::new(empty.clone()), elements), empty.ty, span))
    }

    pub(super) fn repeated(
        &mut self,
        element: &'a ast::Expr,
        count: &'a ast::Expr,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        // The element is evaluated in a loop of its own, which a `break` in it must not take for its script's.
        let loops = std::mem::take(&mut self.scope.loops);
        let element = self.alike([element].into_iter(), self.element_hint(hint));
        self.scope.loops = loops;
        let (count, (elements, ty), mut steps) = (self.expect(count, TypeId::INT)?, element?, Vec::new());
        if self.is_bare_none(ty) {
            return Err(self.error_with(
                span,
                "the type of this list is not known",
                "state it, as in `let cells: [int?] = [none; 9]`",
            ));
        }
        let count = self.keep(count, None, &mut steps);
        let list = self.new_list(ty, count.clone(), span);
        let list = self.keep(list, None, &mut steps);
        let (counter, limit) = (self.hidden(None, TypeId::INT), self.hidden(None, TypeId::INT));
        let over = Over::Range { counter, start: Expr::int(0, span), limit, end: count };
        let append = Expr::new(Node::Fill(Box::new(list.clone()), elements), list.ty, span);
        steps.push(Expr::statement(Node::Loop(Box::new(over), Box::new(append)), span));
        Ok(list.after(steps))
    }

    pub(super) fn map(&mut self, entries: &'a [(ast::Expr, ast::Expr)], hint: Option<TypeId>, span: Span) -> Checked {
        let (key_hint, value_hint) = match self.plain_hint(hint).map(|hint| self.kind(hint)) {
            Some(&Type::Map(key, value)) => (Some(key), Some(value)),
            _ if entries.is_empty() => {
                let help = "state it, as in `var ages: {string: int} = {}`";
                return Err(self.error_with(span, "the type of this empty map is not known", help));
            }
            _ => (None, None),
        };
        let keys = self.alike(entries.iter().map(|entry| &entry.0), key_hint);
        let ((values, value), (keys, key)) = (self.alike(entries.iter().map(|entry| &entry.1), value_hint)?, keys?);
        let ty = Type::Map(self.key(key, keys.first().map_or(span, |key| key.span))?, value);
        let (ty, mut steps) = (self.intern(ty), Vec::new());
        self.sized(ty, span)?;
        let map = self.keep(Expr::op(Op::Map(ty), [], ty, span), None, &mut steps);
        for (key, value) in keys.into_iter().zip(values) {
            let (mut first, span) = (Vec::new(), key.span);
            let key = self.keep(key, None, &mut first);
            steps.push(self.operator("#set", [value, map.clone(), key], span).after(first));
        }
        Ok(map.after(steps))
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
                let members = self.module.types.members(ty)?.to_vec().into_iter();
                Expr::op(
                    Op::Pack(ty),
                    members.map(|ty| self.empty_value(ty, span)).collect::<Option<Vec<_>>>()?,
                    ty,
                    span,
                )
            }
        })
    }

    /// The declaration of a struct or a component.
    pub(super) fn declaration(&self, ty: TypeId) -> Option<&Record> {
        match *self.kind(ty) {
            Type::Struct(id) => Some(&self.module.types.structs[id.index()]),
            Type::Component(id) => Some(&self.module.types.components[id.index()]),
            _ => None,
        }
    }

    /// `Name { field: value }`: a new struct, or settings for a component.
    pub(super) fn record(&mut self, name: &ast::Name, given: &'a [(ast::Name, ast::Expr)], span: Span) -> Checked {
        let ty = self.named_type(name)?;
        let Some(record) = self.declaration(ty).cloned() else {
            return Err(self.error(name.span, format!("`{}` is not a struct or a component", name.text)));
        };
        let mut seen = Vec::new();
        let given = all(given.iter().map(|(field, value)| {
            let at = self.given_field(&record, field, &seen)?;
            seen.push(at);
            Ok((at, self.expect(value, record.fields[at].ty)?))
        }))?;
        let Type::Component(id) = *self.kind(ty) else { return self.new_struct(ty, &record, given, span) };
        let ty = self.intern(Type::Settings(id, given.iter().map(|(at, value)| (*at as u32, value.ty)).collect()));
        Ok(Expr::op(Op::Pack(ty), given.into_iter().map(|(_, value)| value).collect::<Vec<_>>(), ty, span))
    }

    fn given_field(&mut self, record: &Record, field: &ast::Name, seen: &[usize]) -> Checked<usize> {
        match record.position(&field.text) {
            Some(at) if seen.contains(&at) => Err(self.error(field.span, format!("`{}` is given twice", field.text))),
            Some(at) if record.fields[at].constant => Err(self.shared_field(&field.text, field.span)),
            Some(at) => Ok(at),
            None => Err(self.errors.report(|| {
                Diagnostic::new(field.span, format!("{} has no field `{}`", record.name, field.text))
                    .suggest_or_list(&field.text, record.fields.iter().map(|field| &field.name))
            })),
        }
    }

    pub(super) fn shared_field(&mut self, name: &str, span: Span) -> Reported {
        self.error_with(
            span,
            format!("`{name}` is `const`, so it is shared by the whole breed"),
            "set it in a breed, or remove `const`",
        )
    }

    fn new_struct(&mut self, ty: TypeId, record: &Record, given: Vec<(usize, Expr)>, span: Span) -> Checked {
        // Fields are evaluated in the order written, and then stored in the order declared.
        let is_in_order = given.is_sorted_by_key(|(at, _)| at) || given.iter().all(|(_, value)| value.is_simple());
        let (mut steps, mut fields) = (Vec::new(), vec![None; record.fields.len()]);
        for (at, value) in given {
            fields[at] = Some(if is_in_order { value } else { self.keep(value, None, &mut steps) });
        }
        let mut missing = Vec::new();
        for (value, field) in fields.iter_mut().zip(&record.fields).filter(|(value, _)| value.is_none()) {
            let Some(default) = field.default else {
                missing.push(format!("`{}`", field.name));
                continue;
            };
            self.scope.facts.calls.push((Callee::Function(default), Standing::Forked, span));
            *value = Some(self.known_value(default).map_or_else(
                || Expr::op(Op::Call(default), [], field.ty, span),
                |op| Expr::op(op, [], field.ty, span),
            ));
        }
        if !missing.is_empty() {
            return Err(self.error_with(
                span,
                format!("this {} lacks {}", record.name, missing.join(", ")),
                "give every field that has no default",
            ));
        }
        Ok(Expr::op(Op::Struct(ty), fields.into_iter().flatten().collect::<Vec<_>>(), ty, span).after(steps))
    }
}
