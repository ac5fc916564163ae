//! `loop`, `while` and `for`. Their cursors have names that start with `#`, under which a save keeps them.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::operators::arithmetic;
use super::scope::{Loop, Origin};
use super::statements::Use;
use super::{Checked, Checker, all};
use crate::Reported;
use crate::ast::{self, ExprKind, Operator, PatternKind};
use crate::tree::{Expr, Local, Node, Over};

/// What a `for` runs over, and the bindings that start each round.
type Head = (Over, Vec<Expr>);

impl<'a> Checker<'a> {
    /// Checks a loop's body, and tells whether it has a `break`.
    fn loop_body(&mut self, label: Option<&'a str>, body: &'a ast::Block, span: Span) -> Checked<(Expr, bool)> {
        self.scope.loops.push(Loop { label, has_break: false });
        let body = self.block(body, Use::Dropped, span);
        let breaks = self.scope.loops.pop().is_some_and(|it| it.has_break);
        Ok((body?, breaks))
    }

    pub(super) fn any_loop(&mut self, label: Option<&'a str>, expr: &'a ast::Expr) -> Checked {
        self.forget_constants(true);
        match &expr.kind {
            ExprKind::Loop(condition, body) => self.while_loop(label, condition.as_deref(), body, expr.span),
            ExprKind::For(parts) => self.for_loop(label, parts, expr.span),
            _ => unreachable!("only a loop takes a label"),
        }
    }

    fn while_loop(
        &mut self,
        label: Option<&'a str>,
        condition: Option<&'a ast::Expr>,
        body: &'a ast::Block,
        span: Span,
    ) -> Checked {
        let condition = condition.filter(|it| !matches!(it.kind, ExprKind::Bool(true)));
        self.scoped(|this| {
            let condition = this.outside_loops(|this| condition.map(|it| this.condition(it)).transpose());
            let (body, breaks) = this.loop_body(label, body, span)?;
            let guard = condition?.map(|condition| Expr::guard(condition, Expr::statement(Node::Break(0), span)));
            let diverges = guard.is_none() && !breaks;
            Ok(Expr { diverges, ..Expr::repeat(Over::Ever, body.after(Vec::from_iter(guard)), span) })
        })
    }

    fn for_loop(&mut self, label: Option<&'a str>, parts: &'a ast::For, span: Span) -> Checked {
        self.scoped(|this| {
            let mut steps = Vec::new();
            let head = this.infer(&parts.over, None).and_then(|value| this.loop_head(parts, value, &mut steps));
            if head.is_err() {
                parts.key.iter().chain([&parts.item]).for_each(|pattern| this.abandon(pattern));
            }
            let (body, _) = this.loop_body(label, &parts.body, span)?;
            let (over, bindings) = head?;
            Ok(Expr::repeat(over, body.after(bindings), span).after(steps))
        })
    }

    fn loop_head(&mut self, parts: &'a ast::For, value: Expr, steps: &mut Vec<Expr>) -> Checked<Head> {
        let span = value.span;
        let is_map = matches!(self.kind(value.ty), Type::Map(..));
        let is_pair = matches!(&parts.item.kind, PatternKind::Tuple(parts) if parts.len() == 2);
        let value = match (self.kind(value.ty), &parts.key) {
            (Type::Range(TypeId::INT), None) => return self.range_head(&parts.item, value, steps),
            (Type::List(_), _) => value,
            (Type::String, _) => self.operator(".chars", [value], span),
            (&Type::Map(key, _), None) if is_pair && !matches!(self.kind(key), Type::Tuple(_)) => {
                let help = "write `for key, value in map`, without parentheses";
                return Err(self.error_with(parts.item.span, "one pattern takes only a map's keys", help));
            }
            (Type::Map(..), key) => self.operator(if key.is_some() { ".entries" } else { ".keys" }, [value], span),
            _ => return Err(self.unfit_head(&value)),
        };
        let Type::List(ty) = *self.kind(value.ty) else { unreachable!("it was made a list") };
        let list = self.hidden(Some("#list"), value.ty);
        let cursor = self.hidden(Some("#cursor"), TypeId::INT);
        let (element, bindings) = match &parts.key {
            None => self.bind_item(&parts.item, ty, Origin::Loop)?,
            Some(key) if is_map => self.bind_entry([key, &parts.item], ty, span)?,
            Some(key) => {
                let (element, mut bindings) = self.bind_item(&parts.item, ty, Origin::Loop)?;
                let index =
                    arithmetic(self.scope.load(cursor, span), Operator::Sub, Expr::int(1, span), TypeId::INT, span);
                bindings.extend(self.destructure(key, index, Origin::Loop)?);
                (element, bindings)
            }
        };
        self.scope.variables[element.0].source = self.source_of(&value).part();
        Ok((Over::List { list, value, cursor, element }, bindings))
    }

    fn range_head(&mut self, item: &'a ast::Pattern, range: Expr, steps: &mut Vec<Expr>) -> Checked<Head> {
        let [start, end] = match range.node {
            Node::Op(Op::Pack(_), bounds) => {
                bounds.try_into().unwrap_or_else(|_| unreachable!("a range has two bounds"))
            }
            node => {
                let range = self.keep(Expr { node, ..range }, Some("#range"), steps);
                [0, 1].map(|at| Expr::op(Op::Member(at), [range.clone()], TypeId::INT, range.span))
            }
        };
        let (counter, bindings) = self.bind_item(item, TypeId::INT, Origin::Loop)?;
        Ok((Over::Range { counter, start, limit: self.hidden(Some("#end"), TypeId::INT), end }, bindings))
    }

    fn bind_entry(&mut self, patterns: [&'a ast::Pattern; 2], ty: TypeId, span: Span) -> Checked<(Local, Vec<Expr>)> {
        let entry = self.hidden(Some("#item"), ty);
        let bindings = all((0..).zip(patterns).zip(self.member_types(ty)).map(|((at, pattern), ty)| {
            let member = Expr::op(Op::Member(at), [self.scope.load(entry, span)], ty, span);
            self.destructure(pattern, member, Origin::Loop)
        }))?;
        Ok((entry, bindings.into_iter().flatten().collect()))
    }

    fn unfit_head(&mut self, value: &Expr) -> Reported {
        let help = match *self.kind(value.ty) {
            Type::Range(TypeId::INT) => {
                return self.error_with(value.span, "a range gives one int at a time", "write `for i in 0..count`");
            }
            Type::Range(_) | Type::Int | Type::Float => "count with ints: `for i in 0..count`".into(),
            Type::Optional(payload) if let Some(help) = self.conversion(value.ty, payload) => help,
            _ => "it takes a range, a list, a map, a set or a string".into(),
        };
        self.error_with(value.span, format!("`for` cannot run over {}", self.describe(value.ty)), help)
    }

    pub(super) fn leave_loop(&mut self, is_break: bool, label: Option<&ast::Name>, span: Span) -> Checked {
        let mut loops = self.scope.loops.iter_mut().rev().enumerate();
        let Some((inner, found)) = loops.find(|(_, it)| label.is_none_or(|label| it.label == Some(&label.text))) else {
            let keyword = if is_break { "break" } else { "continue" };
            return Err(match label {
                None => self.error(span, format!("`{keyword}` can only stand in the body of a loop")),
                Some(ast::Name { text, span }) => self.error_with(
                    *span,
                    format!("no loop around this has the label `{text}`"),
                    format!("write `{text}: for …`"),
                ),
            });
        };
        found.has_break |= is_break;
        Ok(Expr::statement(if is_break { Node::Break(inner) } else { Node::Continue(inner) }, span))
    }
}
