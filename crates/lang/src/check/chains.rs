//! Reaching through what may be missing: `optional?.member` and `actor[Component]`.

use runewheel_vm::{Op, Span, Style, Type, TypeId};

use super::{Checked, Checker};
use crate::ast;
use crate::tree::{Expr, Node};

impl<'a> Checker<'a> {
    /// Checks what follows a `?.`, and gives it with the condition that the optional has a value.
    pub(super) fn if_there(
        &mut self,
        optional: &'a ast::Expr,
        rest: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked<(Expr, Expr)> {
        let optional = self.infer(optional, None)?;
        let (span, Type::Optional(payload)) = (optional.span, self.kind(optional.ty)) else {
            let message = format!("`?.` takes an optional, and {} is never `none`", self.describe(optional.ty));
            return Err(self.error_with(optional.span, message, "write `.`"));
        };
        let local = self.hidden(Some("#optional"), *payload);
        self.scope.variables[local.0].source = self.source_of(&optional).part();
        let outer = self.scope.unwrapped.replace(local);
        let rest = self.scoped(rest);
        self.scope.unwrapped = outer;
        Ok((Expr::condition(Node::Unwrap(local, Box::new(optional)), span), rest?))
    }

    pub(super) fn unwrapped(&self, span: Span) -> Expr {
        self.scope.load(self.scope.unwrapped.expect("the parser only makes it after `?.`"), span)
    }

    /// `optional?.rest`. A result that is optional already stays as it is.
    pub(super) fn chain(
        &mut self,
        optional: &'a ast::Expr,
        rest: &'a ast::Expr,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let hint = self.plain_hint(hint);
        let (is_there, value) = self.if_there(optional, |this| this.whole(rest, hint))?;
        let none = match *self.kind(value.ty) {
            _ if value.ty == TypeId::UNIT => return Ok(Expr::statement(Node::If(vec![(is_there, value)], None), span)),
            Type::Optional(payload) => self.none(payload, span),
            _ => self.none(value.ty, span),
        };
        let (ty, value) = (none.ty, self.coerce(value, none.ty)?);
        Ok(Expr::new(Node::If(vec![(is_there, value)], Some(Box::new(none))), ty, span))
    }

    /// `owner[Component]`, which is `owner.get(Component)` with a fault in place of `none`.
    pub(super) fn required_component(&mut self, owner: Expr, component: &'a ast::Expr, span: Span) -> Checked {
        let (natives, mut steps) = (self.methods_of(owner.ty, "get", Style::Method), Vec::new());
        let owner = self.keep(owner, None, &mut steps);
        let name = ast::Name { text: "get".into(), span };
        let optional = self.native(natives, Some(owner.clone()), std::slice::from_ref(component), &name, None, span)?;
        let Type::Optional(ty) = *self.kind(optional.ty) else { return Ok(optional.after(steps)) };
        let lack = self.string(&format!(" has no {0}; `.get({0})` gives `none` for that", self.describe(ty)), span);
        let message = self.text(vec![owner, lack], span);
        let fault = Expr::op(Op::Trap, [self.operator("fail", [message], span)], TypeId::UNIT, span);
        let found = self.hidden(None, ty);
        steps.push(Expr::guard(Expr::condition(Node::Unwrap(found, Box::new(optional)), span), fault));
        Ok(self.scope.load(found, span).after(steps))
    }
}
