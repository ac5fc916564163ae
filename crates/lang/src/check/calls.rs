//! Calls of what scripts declare: functions, methods, events and variants. Also `wait`, `fork` and `try`.

use runewheel_vm::{EnumId, FunctionId, Op, Span, Style, Type, TypeId};

use super::arguments::{Callable, Given};
use super::{Checked, Checker, Member, Symbol, all};
use crate::ast::{self, ExprKind};
use crate::effects::{Call, CallPosition, Callee, Deed, wait_in_expression};
use crate::flow::{Action, Source};
use crate::habits::help_for;
use crate::tree::{Expr, Node, Over};
use crate::{Diagnostic, Reference, Reported, Target};

/// The functions that the language itself provides.
pub(super) const WAITS: [&str; 2] = ["wait", "wait_until"];

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        arguments: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        match &callee.kind {
            ExprKind::Name(name) => self.call_name(name, arguments, hint, span),
            ExprKind::Member(owner, name) => match self.type_named_by(owner) {
                Some(ty)
                    if name.text == "variants"
                        && arguments.is_empty()
                        && self.find_variant(ty, &name.text).is_none()
                        && let Type::Enum(id) = *self.kind(ty) =>
                {
                    self.all_variants(ty, id, span)
                }
                Some(ty) => self.variant(ty, name, arguments, span),
                None if let Some((template, owner)) = self.template_named_by(owner) => {
                    self.generic_variant(template, [owner, name], arguments, hint, span)
                }
                None => self.infer(owner, None).and_then(|owner| self.call_method(owner, name, arguments, hint, span)),
            },
            _ => self.infer(callee, None).and_then(|function| self.call_value(function, arguments, span)),
        }
    }

    pub(super) fn is_callable(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Function(..))
    }

    /// Checks a call by name. Only a callable variable hides a function, so `let abs = abs(x)` can be written twice.
    fn call_name(
        &mut self,
        name: &'a ast::Name,
        arguments: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let (text, nearby) = (&*name.text, self.nearby(name));
        let is_variable = nearby.is_some() || matches!(self.symbol(name), Some(Symbol::Global(_)));
        if let Some(function) = nearby.filter(|value| self.is_callable(value.ty)) {
            return self.call_value(function, arguments, span);
        } else if self.note_unguessed_call(name, arguments) {
            return Err(Reported);
        } else if self.scope.this.is_some_and(|ty| self.has_method(ty, text))
            && let Some(this) = self.this(name.span)
        {
            return self.call_method(this, name, arguments, hint, span);
        }
        if self.is_indexing() {
            self.look_up(name).into_iter().for_each(|found| self.index_symbol(name, found, true));
        }
        match self.symbol(name) {
            Some(Symbol::Unreadable) => Err(Reported),
            Some(Symbol::Function(id)) => self.call_function(id, None, arguments, span),
            Some(Symbol::GenericFunction(template)) if self.hinted_enum(hint, text).is_none() => {
                self.call_generic(template, None, arguments, hint, span)
            }
            Some(Symbol::Event(ty)) => self.event(ty, name, arguments, span),
            _ if let Some(ty) = self.hinted_enum(hint, text) => self.variant(ty, name, arguments, span),
            Some(Symbol::Global(id))
                if !self.is_being_defined(id) && self.global_type(id, name.span).map(|ty| self.is_callable(ty))? =>
            {
                self.global(id, name.span).and_then(|function| self.call_value(function, arguments, span))
            }
            _ if WAITS.contains(&text) => self.wait(name, arguments, span),
            _ if self.asserts_comparison(text, arguments) => self.assertion(arguments, span),
            _ if let Some(natives) = self.natives_named(name) => {
                self.native(natives, None, arguments, name, hint, span)
            }
            _ if is_variable => self.name(name, None).and_then(|value| self.call_value(value, arguments, span)),
            Some(Symbol::Type(ty)) if self.declaration(ty).is_some() => {
                let help = format!("write `{text} {{ field: value }}`");
                Err(self.error_with(name.span, format!("`{text}` cannot be called"), help))
            }
            Some(Symbol::GenericType(_)) => Err(self.error_with(
                name.span,
                format!("`{text}` cannot be called"),
                format!("write `{text} {{ field: value }}`"),
            )),
            _ => Err(self.report(|this| this.unknown_name(name, "function"))),
        }
    }

    fn call_method(
        &mut self,
        owner: Expr,
        name: &'a ast::Name,
        arguments: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let ty = owner.ty;
        if self.is_indexing() && (self.has_method(ty, &name.text) || self.has_field(ty, &name.text)) {
            self.index_member(ty, name);
        }
        match self.declared_member(ty, &name.text) {
            Some(Member::Method(id)) => return self.call_function(id, Some(owner), arguments, span),
            Some(Member::GenericMethod(template)) => {
                return self.call_generic(template, Some(owner), arguments, hint, span);
            }
            _ => {}
        }
        let natives = self.methods_of(ty, &name.text, Style::Method);
        let field = self.declaration(ty).and_then(|record| record.fields.iter().find(|field| field.name == name.text));
        if field.is_some_and(|field| self.is_callable(field.ty) || self.is_unknown(field.ty)) {
            let function = self.field(owner, &name.text, name.span).map_err(|_| Reported)?;
            self.call_value(function, arguments, span)
        } else if natives.is_empty() {
            Err(self.unknown_member(ty, name, "method"))
        } else {
            self.native(natives, Some(owner), arguments, name, hint, span)
        }
    }

    /// Notes a call, and tells where it stands.
    fn note_call(&mut self, callee: Callee, span: Span) -> CallPosition {
        let standing = if self.scope.may_wait { CallPosition::Alone } else { CallPosition::Operand };
        self.scope.facts.calls.push(Call { callee, standing, span });
        self.forget_constants(false);
        standing
    }

    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        this: Option<Expr>,
        given: &'a [ast::Expr],
        span: Span,
    ) -> Checked {
        let given = self.given(&self.module.functions[id.index()].name.clone(), Callable::Function(id), given, span)?;
        Ok(self.finish_call(id, this, given, span))
    }

    pub(super) fn finish_call(&mut self, id: FunctionId, this: Option<Expr>, given: Given<Expr>, span: Span) -> Expr {
        let mut steps = Vec::new();
        let operands = self.operands_of(Callable::Function(id), this, given, &mut steps, span);
        let standing = self.note_call(Callee::Function(id), span);
        self.hand_over(id, operands.iter().enumerate(), standing, span);
        let op = if standing == CallPosition::Alone { Op::CallWaiting(id) } else { Op::Call(id) };
        Expr::op(op, operands, self.module.functions[id.index()].result, span).after(steps)
    }

    fn call_value(&mut self, function: Expr, given: &'a [ast::Expr], span: Span) -> Checked {
        let Type::Function(params, result) = self.kind(function.ty).clone() else {
            if self.is_unknown(function.ty) {
                return Err(Reported);
            }
            return Err(self.error(function.span, format!("{} cannot be called", self.describe(function.ty))));
        };
        if given.len() != params.len() {
            return Err(self.wrong_count(
                "this function",
                params.len(),
                given.len(),
                &self.describe(function.ty),
                span,
            ));
        }
        // The function is evaluated first, and the instruction wants it last.
        let mut operands = all(given.iter().zip(params).map(|(argument, ty)| self.expect(argument, ty)))?;
        let mut steps = Vec::new();
        let (standing, source) = (self.note_call(Callee::Value(function.ty), span), self.source_of(&function));
        self.scope.uses(Action::Calls(standing), source, span);
        if let Source::Function(id) = source {
            self.hand_over(id, operands.iter().enumerate(), standing, span);
        }
        let is_late = operands.iter().all(Expr::is_simple) && function.is_simple();
        operands.push(if is_late { function } else { self.keep(function, Some("#function"), &mut steps) });
        let op = if standing == CallPosition::Alone { Op::CallValueWaiting } else { Op::CallValue };
        Ok(Expr::op(op, operands, result, span).after(steps))
    }

    pub(super) fn event(&mut self, ty: TypeId, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let (given, mut steps) = (self.given(&name.text, Callable::Event(ty), given, span)?, Vec::new());
        Ok(Expr::op(Op::Pack(ty), self.operands_of(Callable::Event(ty), None, given, &mut steps, span), ty, span)
            .after(steps))
    }

    /// The tag and the payload of an enum's variant.
    pub(super) fn find_variant(&self, ty: TypeId, name: &str) -> Option<(u32, TypeId)> {
        if let Member::Variant(tag, payload) = self.declared_member(ty, name)? { Some((tag, payload)) } else { None }
    }

    pub(super) fn expect_variant(&mut self, ty: TypeId, name: &ast::Name) -> Checked<(u32, TypeId)> {
        self.offer(name, |this| this.variants(Some(ty)));
        let found = self.find_variant(ty, &name.text).inspect(|_| self.index_member(ty, name));
        found.ok_or_else(|| self.report(|this| this.unknown_variant(ty, name)))
    }

    fn unknown_variant(&self, ty: TypeId, ast::Name { text, span }: &ast::Name) -> Diagnostic {
        let owner = self.describe(ty);
        match *self.kind(ty) {
            Type::Enum(id) => Diagnostic::new(*span, format!("{owner} has no variant `{text}`"))
                .suggest_or_list(text, self.module.types.enums[id.index()].variants.iter().map(|it| &it.0)),
            Type::Component(_) => {
                let field = owner.to_lowercase();
                Diagnostic::new(*span, format!("{owner} is a kind of component, not one actor's"))
                    .help(format!("find that with `actor.get({owner})`, or declare `needs {field}: {owner}`"))
            }
            Type::Struct(_) => Diagnostic::new(*span, format!("{owner} is a type, so it has no `{text}`"))
                .help(format!("make a value with `{owner} {{ … }}`, or with a function outside the struct")),
            _ => Diagnostic::new(*span, format!("{owner} is a type, so it has no `{text}`")).or_help(help_for(text)),
        }
    }

    pub(super) fn variant(&mut self, ty: TypeId, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let (tag, _) = self.expect_variant(ty, name)?;
        let given = self.given(&name.text, Callable::Variant(ty, tag), given, span)?;
        Ok(self.finish_variant(ty, tag, given, span))
    }

    /// `Suit.variants()`: a new list of an enum's variants, as they are declared.
    fn all_variants(&mut self, ty: TypeId, id: EnumId, span: Span) -> Checked {
        let mut variants = Vec::new();
        for (tag, (name, _)) in (0..).zip(self.module.types.enums[id.index()].variants.clone()) {
            if self.parameters_of(Callable::Variant(ty, tag)).iter().any(|it| it.default.is_none()) {
                let message = format!("the variants cannot be listed, because `{name}` needs values");
                return Err(self.error_with(span, message, "give each of its values a default, or write the list out"));
            }
            variants.push(self.finish_variant(ty, tag, Vec::new(), span));
        }
        Ok(Expr::fill(self.new_list(ty, Expr::int(variants.len() as i64, span), span), variants))
    }

    pub(super) fn finish_variant(&mut self, ty: TypeId, tag: u32, given: Given<Expr>, span: Span) -> Expr {
        let mut steps = Vec::new();
        Expr::op(
            Op::Variant(ty, tag),
            self.operands_of(Callable::Variant(ty, tag), None, given, &mut steps, span),
            ty,
            span,
        )
        .after(steps)
    }

    fn wait(&mut self, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let (usage, ty) = match &*name.text {
            "wait" => ("wait(ticks: int)", TypeId::INT),
            _ => ("wait_until(condition: bool)", TypeId::BOOL),
        };
        self.index_name(name.span, |_| Some(Reference { target: Target::BuiltIn(usage.into()), ty: None }));
        let [argument] = given else {
            return Err(self.wrong_count(&format!("`{}`", name.text), 1, given.len(), usage, span));
        };
        if matches!(argument.kind, ExprKind::Lambda(_)) && ty == TypeId::BOOL {
            let help = "give the condition itself, as in `wait_until(lives == 0)`; it is evaluated in each tick";
            return Err(self.error_with(argument.span, "expected bool, found a closure", help));
        }
        let argument = self.outside_loops(|this| this.infer(argument, Some(ty)))?;
        if (ty, argument.ty) == (TypeId::INT, TypeId::FLOAT) {
            let help = "`wait` counts ticks; for seconds, write `wait(int(seconds * tick_rate()))`";
            return Err(self.error_with(argument.span, "expected int, found float", help));
        }
        let argument = self.coerce(argument, ty)?;
        if !self.scope.may_wait {
            return Err(self.errors.push(wait_in_expression(span)));
        }
        self.scope.does(Deed::Waits, span);
        let wait = |ticks| Expr::op(Op::Wait, [ticks], TypeId::UNIT, span);
        if ty == TypeId::INT {
            return Ok(wait(argument));
        }
        let goes_on = Expr::condition(Node::Not(Box::new(argument)), span);
        let round = wait(Expr::int(1, span)).after(vec![Expr::guard(goes_on, Expr::statement(Node::Break(0), span))]);
        Ok(Expr::repeat(Over::Ever, round, span))
    }

    /// `try call()`. A result that is optional already stays as it is.
    pub(super) fn try_call(&mut self, call: &'a ast::Expr, hint: Option<TypeId>, span: Span) -> Checked {
        if !matches!(call.kind, ExprKind::Call(..)) {
            return Err(self.error_with(call.span, "`try` takes a call", "write it like `try play(card)`"));
        }
        let hint = self.plain_hint(hint);
        let value = self.outside_loops(|this| this.whole(call, hint))?;
        let truth = |value| Expr::op(Op::Bool(value), [], TypeId::BOOL, span);
        let (value, fallback) = match *self.kind(value.ty) {
            _ if value.ty == TypeId::UNIT => (truth(true).after(vec![value]), truth(false)),
            Type::Optional(payload) => (value, self.none(payload, span)),
            _ => {
                let none = self.none(value.ty, span);
                (Expr::op(Op::Pack(none.ty), [value], none.ty, span), none)
            }
        };
        let ty = fallback.ty;
        Ok(Expr::new(Node::Try(Box::new(value), Box::new(fallback)), ty, span))
    }

    pub(super) fn fork(&mut self, call: &'a ast::Expr, span: Span) -> Checked {
        let is_wait = |callee: &ast::Expr| matches!(&callee.kind, ExprKind::Name(it) if WAITS.contains(&&*it.text));
        let checked = match &call.kind {
            ExprKind::Call(callee, _) if !is_wait(callee) => Some(self.infer(call, None)?),
            _ => None,
        };
        let (steps, call_node) = match checked.map(|it| it.node) {
            Some(Node::Block(steps, Some(last))) => (steps, Some(last.node)),
            other => (Vec::new(), other),
        };
        let Some(Node::Op(Op::Call(function), arguments)) = call_node else {
            // As a forked call, it would have been free to wait.
            self.scope.facts.calls.pop_if(|it| it.span == call.span);
            self.scope.facts.uses.retain(|it| it.span != call.span);
            let message = "`fork` takes a call of a script's function by its name, or a block";
            return Err(self.error_with(call.span, message, "write it like `fork dash(1.0)` or `fork { … }`"));
        };
        // The call itself was noted last, after those in its arguments.
        let facts = &mut self.scope.facts;
        facts.calls.last_mut().into_iter().for_each(|it| it.standing = CallPosition::Forked);
        facts
            .handovers
            .iter_mut()
            .rev()
            .take_while(|it| it.span == call.span && it.callee == function)
            .for_each(|it| it.standing = CallPosition::Forked);
        self.scope.does(Deed::Changes, span);
        Ok(Expr::op(Op::Fork(function), arguments, TypeId::FIBER, span).after(steps))
    }
}
