//! Expressions that make a string, a tuple, a list, a map or a set.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::statements::Use;
use super::{Checked, Checker, all};
use crate::ast::{self, Format};
use crate::tree::{Expr, Over};

/// The most parts of a string that are joined by one call, so that a long one needs no deep stack.
const PARTS_PER_CALL: usize = 8;

impl<'a> Checker<'a> {
    pub(super) fn string(&mut self, text: &str, span: Span) -> Expr {
        Expr::op(Op::String(self.string_id(text)), [], TypeId::STRING, span)
    }

    pub(super) fn interpolated(&mut self, parts: &'a [(ast::Expr, Option<Format>)], span: Span) -> Checked {
        let parts = all(parts.iter().map(|(part, format)| self.interpolated_part(part, *format)))?;
        Ok(self.text(parts, span))
    }

    /// A value that is to be put into a text.
    pub(super) fn interpolated_part(&mut self, part: &'a ast::Expr, format: Option<Format>) -> Checked {
        let value = self.infer(part, None)?;
        match format {
            _ if value.ty == TypeId::UNIT => Err(self.error(part.span, "expected a value, found nothing")),
            Some(format) => self.formatted(value, format),
            None => Ok(value),
        }
    }

    /// The texts of `parts`, joined.
    pub(super) fn text(&mut self, mut parts: Vec<Expr>, span: Span) -> Expr {
        while parts.len() > PARTS_PER_CALL {
            let mut rest = std::mem::take(&mut parts).into_iter();
            while rest.len() > 0 {
                parts.push(self.operator("#text", Vec::from_iter(rest.by_ref().take(PARTS_PER_CALL)), span));
            }
        }
        self.operator("#text", parts, span)
    }

    fn formatted(&mut self, value: Expr, format: Format) -> Checked {
        let span = format.span;
        let is_number = matches!(value.ty, TypeId::INT | TypeId::FLOAT);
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
        let fill = self.string(&format.fill.to_string(), span);
        let align = format.align.unwrap_or(if is_number { 2 } else { 0 });
        Ok(self.operator("#pad", [text, Expr::int(format.width, span), fill, Expr::int(align, span)], span))
    }

    pub(super) fn tuple(&mut self, members: &'a [ast::Expr], hint: Option<TypeId>, span: Span) -> Checked {
        let hints = self.plain_hint(hint).map(|hint| self.member_types(hint)).unwrap_or_default();
        let members = all(members.iter().enumerate().map(|(at, member)| self.infer(member, hints.get(at).copied())))?;
        let ty = self.intern(Type::Tuple(members.iter().map(|member| member.ty).collect()));
        Ok(Expr::op(Op::Pack(ty), members, ty, span))
    }

    fn element_hint(&self, hint: Option<TypeId>) -> Option<TypeId> {
        if let &Type::List(element) = self.kind(self.plain_hint(hint)?) { Some(element) } else { None }
    }

    /// Checks values that must have one type. Without a hint, the first value's type is the hint for the rest.
    fn alike(
        &mut self,
        values: impl Iterator<Item = &'a ast::Expr>,
        hint: Option<TypeId>,
    ) -> Checked<(Vec<Expr>, TypeId)> {
        let mut first = hint;
        let values = all(values.map(|value| {
            let value = self.infer(value, first);
            first.get_or_insert_with(|| value.as_ref().map_or_else(|_| self.unknown(), |value| value.ty));
            value
        }))?;
        self.join(values, hint, true)
    }

    pub(super) fn new_list(&mut self, element: TypeId, len: Expr, span: Span) -> Expr {
        let ty = self.intern(Type::List(element));
        Expr::op(Op::List(ty), [len], ty, span)
    }

    pub(super) fn list(&mut self, elements: &'a [ast::Expr], hint: Option<TypeId>, span: Span) -> Checked {
        let hint = self.element_hint(hint);
        if elements.is_empty() && hint.is_none() {
            let help = "state it, as in `var names: [string] = []`";
            return Err(self.error_with(span, "the type of this empty list is not known", help));
        }
        let (elements, element) = self.alike(elements.iter(), hint)?;
        Ok(Expr::fill(self.new_list(element, Expr::int(elements.len() as i64, span), span), elements))
    }

    pub(super) fn repeated(
        &mut self,
        element: &'a ast::Expr,
        count: &'a ast::Expr,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let element = self.outside_loops(|this| this.alike([element].into_iter(), this.element_hint(hint)));
        let count = self.expect(count, TypeId::INT)?;
        let (elements, ty) = element?;
        let mut steps = Vec::new();
        let count = self.keep(count, None, &mut steps);
        let list = self.new_list(ty, count.clone(), span);
        let list = self.keep(list, None, &mut steps);
        self.note_parts(&list, &elements);
        let counter = self.hidden(None, TypeId::INT);
        let limit = self.hidden(None, TypeId::INT);
        let over = Over::Range { counter, start: Expr::int(0, span), limit, end: count };
        steps.push(Expr::repeat(over, Expr::fill(list.clone(), elements), span));
        Ok(list.after(steps))
    }

    pub(super) fn map(&mut self, entries: &'a [(ast::Expr, ast::Expr)], hint: Option<TypeId>, span: Span) -> Checked {
        let (key_hint, value_hint) = match self.plain_hint(hint).map(|hint| self.kind(hint)) {
            Some(&Type::Map(key, value)) => (Some(key), Some(value)),
            Some(&Type::Struct(id)) => {
                let name = self.module.types.structs[id.index()].name.clone();
                let help = format!("a struct starts with its name: `{name} {{ field: value }}`");
                return Err(self.error_with(span, format!("expected {name}, found a map"), help));
            }
            _ if entries.is_empty() => {
                let help = "state it, as in `var ages: {string: int} = {}`";
                return Err(self.error_with(span, "the type of this empty map is not known", help));
            }
            _ => (None, None),
        };
        let keys = self.alike(entries.iter().map(|entry| &entry.0), key_hint);
        let (values, value) = self.alike(entries.iter().map(|entry| &entry.1), value_hint)?;
        let (keys, key) = keys?;
        self.new_map((keys, key), (values, value), span)
    }

    /// `{a, b}`
    pub(super) fn set_of(&mut self, members: &'a [ast::Expr], hint: Option<TypeId>, span: Span) -> Checked {
        let members = self.alike(members.iter(), self.member_hint(hint))?;
        self.new_set(members, span)
    }

    /// A block that stands as an operand or, where a set is wanted, `{member}`.
    pub(super) fn braced(&mut self, block: &'a ast::Block, hint: Option<TypeId>, span: Span) -> Checked {
        let (Some(member), [ast::Statement::Expr(only)]) = (self.member_hint(hint), &block.statements[..]) else {
            if matches!(block.statements[..], [ast::Statement::Expr(_)])
                && block.start.line == block.end.line
                && hint.is_none()
            {
                let warning = crate::Diagnostic::new(span, "this is a block, and not a set of one member");
                self.lints.push(warning.help("for a set, state its type, as in `let tags: {string} = {\"fire\"}`"));
            }
            return self.block(block, Use::Value(hint), span);
        };
        match self.infer(only, Some(member))? {
            set if self.member_hint(Some(set.ty)).is_some() => Ok(set),
            only => self.coerce(only, member).and_then(|only| self.new_set((vec![only], member), span)),
        }
    }

    fn member_hint(&self, hint: Option<TypeId>) -> Option<TypeId> {
        if let &Type::Map(member, TypeId::UNIT) = self.kind(self.plain_hint(hint)?) { Some(member) } else { None }
    }

    fn new_set(&mut self, members: (Vec<Expr>, TypeId), span: Span) -> Checked {
        let nothing = vec![Expr::op(Op::Pack(TypeId::UNIT), [], TypeId::UNIT, span); members.0.len()];
        self.new_map(members, (nothing, TypeId::UNIT), span)
    }

    /// Notes what a new list or map, which a temporary holds, is filled with.
    fn note_parts(&mut self, kept: &Expr, parts: &[Expr]) {
        let source = self.made_of(parts);
        kept.local().into_iter().for_each(|local| self.scope.variables[local.0].source = source);
    }

    fn new_map(
        &mut self,
        (keys, key): (Vec<Expr>, TypeId),
        (values, value): (Vec<Expr>, TypeId),
        span: Span,
    ) -> Checked {
        let ty = Type::Map(self.key(key, keys.first().map_or(span, |key| key.span))?, value);
        let (ty, mut steps) = (self.intern(ty), Vec::new());
        self.sized(ty, span)?;
        let map = self.keep(Expr::op(Op::Map(ty), [], ty, span), None, &mut steps);
        self.note_parts(&map, &values);
        for (key, value) in keys.into_iter().zip(values) {
            let (mut first, span) = (Vec::new(), key.span);
            let key = self.keep(key, None, &mut first);
            steps.push(self.operator("#set", [value, map.clone(), key], span).after(first));
        }
        Ok(map.after(steps))
    }
}
