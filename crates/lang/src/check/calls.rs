//! Calls of what scripts declare: functions, methods, events and variants. Also `wait` and `fork`.

use runewheel_vm::{FunctionId, Op, Span, Style, Type, TypeId};

use super::{Checked, Checker, Member, Symbol, all};
use crate::ast::{self, ExprKind};
use crate::effects::{Callee, Deed, Standing, wait_in_expression};
use crate::tree::{Expr, Node, Over};
use crate::{Diagnostic, Reported};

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
                Some(ty) => self.variant(ty, name, arguments, span),
                None => self.infer(owner, None).and_then(|owner| self.call_method(owner, name, arguments, span)),
            },
            _ => self.infer(callee, None).and_then(|function| self.call_value(function, arguments, span)),
        }
    }

    fn is_callable(&self, value: &Expr) -> bool {
        matches!(self.kind(value.ty), Type::Function(..))
    }

    /// A variable that is no function does not hide one, so `let distance = distance(a, b)` can be written twice.
    fn call_name(
        &mut self,
        name: &'a ast::Name,
        arguments: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let (text, nearby) = (&*name.text, self.nearby(name));
        if let Some(function) = nearby.clone().filter(|value| self.is_callable(value)) {
            return self.call_value(function, arguments, span);
        } else if let Some(this) = self.this(name.span)
            && let Some(id) = self.method(this.ty, text)
        {
            return self.call_function(id, Some(this), arguments, span);
        }
        let mut variable = nearby;
        match self.symbols.get(text).copied() {
            Some((Symbol::Unreadable, _)) => return Err(Reported),
            Some((Symbol::Function(id), _)) => return self.call_function(id, None, arguments, span),
            Some((Symbol::Event(ty), _)) => return self.event(ty, name, arguments, span),
            _ if let Some(ty) = self.hinted_enum(hint, text) => return self.variant(ty, name, arguments, span),
            Some((Symbol::Global(id), _)) if variable.is_none() => {
                let deeds = self.scope.facts.deeds.len();
                let global = self.global(id, name.span)?;
                if self.is_callable(&global) {
                    return self.call_value(global, arguments, span);
                }
                self.scope.facts.deeds.truncate(deeds);
                variable = Some(global);
            }
            Some((Symbol::Type(ty), _)) if self.declaration(ty).is_some() => {
                return Err(self.error_with(
                    name.span,
                    format!("`{text}` cannot be called"),
                    format!("write `{text} {{ field: value }}`"),
                ));
            }
            _ => {}
        }
        match (text, self.natives.get(text), variable) {
            ("wait" | "wait_until", ..) => self.wait(name, arguments, span),
            (_, Some(natives), _) => self.native(natives.clone(), None, arguments, name, span),
            (_, _, Some(variable)) => self.call_value(variable, arguments, span),
            _ => Err(self.unknown_name(name, "function")),
        }
    }

    fn method(&self, ty: TypeId, name: &str) -> Option<FunctionId> {
        if let &Member::Method(id) = self.members.get(&ty)?.get(name)? { Some(id) } else { None }
    }

    fn call_method(&mut self, owner: Expr, name: &'a ast::Name, arguments: &'a [ast::Expr], span: Span) -> Checked {
        let ty = owner.ty;
        if let Some(id) = self.method(ty, &name.text) {
            return self.call_function(id, Some(owner), arguments, span);
        }
        let natives = self.methods_of(ty, &name.text, Style::Method);
        let field = self.declaration(ty).and_then(|record| record.fields.iter().find(|field| field.name == name.text));
        if field.is_some_and(|field| matches!(self.kind(field.ty), Type::Function(..))) {
            let function = self.field(owner, &name.text, name.span).map_err(|_| Reported)?;
            self.call_value(function, arguments, span)
        } else if natives.is_empty() {
            Err(self.unknown_member(ty, name, "method"))
        } else {
            self.native(natives, Some(owner), arguments, name, span)
        }
    }

    pub(super) fn wrong_count(
        &mut self,
        name: &str,
        expected: usize,
        found: usize,
        usage: Option<String>,
        span: Span,
    ) -> Reported {
        let message =
            format!("`{name}` takes {expected} argument{}, not {found}", if expected == 1 { "" } else { "s" });
        self.errors.push(Diagnostic::new(span, message).or_help(usage.map(|usage| format!("it is `{usage}`"))))
    }

    /// Checks arguments against the types of their parameters. `names` may be empty.
    fn arguments(
        &mut self,
        callee: &str,
        params: &[TypeId],
        names: &[String],
        given: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Vec<Expr>> {
        if given.len() == params.len() {
            return all(given.iter().zip(params).map(|(argument, &ty)| self.expect(argument, ty)));
        }
        let prefix = |at: usize| names.get(at).map_or(String::new(), |name| format!("{name}: "));
        let listed: Vec<_> = params.iter().enumerate().map(|(at, &ty)| prefix(at) + &self.describe(ty)).collect();
        Err(self.wrong_count(callee, params.len(), given.len(), Some(format!("{callee}({})", listed.join(", "))), span))
    }

    fn note_call(&mut self, callee: Callee, span: Span) {
        self.scope.facts.calls.push((
            callee,
            if self.scope.may_wait { Standing::Alone } else { Standing::Operand },
            span,
        ));
    }

    fn call_function(&mut self, id: FunctionId, this: Option<Expr>, given: &'a [ast::Expr], span: Span) -> Checked {
        let function = &self.module.functions[id.index()];
        let (params, result) = (&function.params[usize::from(this.is_some())..], function.result);
        let types: Vec<_> = params.iter().map(|&(_, ty)| ty).collect();
        // The names are only needed for an error.
        let (name, names) = match given.len() == params.len() {
            true => (String::new(), Vec::new()),
            false => {
                (function.name.clone(), params.iter().map(|(name, _)| self.strings[name.index()].clone()).collect())
            }
        };
        let arguments = self.arguments(&name, &types, &names, given, span)?;
        self.note_call(Callee::Function(id), span);
        Ok(Expr::op(Op::Call(id), this.into_iter().chain(arguments).collect::<Vec<_>>(), result, span))
    }

    fn call_value(&mut self, function: Expr, given: &'a [ast::Expr], span: Span) -> Checked {
        let Type::Function(params, result) = self.kind(function.ty).clone() else {
            if self.is_unknown(function.ty) {
                return Err(Reported);
            }
            return Err(self.error(function.span, format!("{} cannot be called", self.describe(function.ty))));
        };
        // The function is evaluated first, and the instruction wants it last.
        let (mut operands, mut steps) = (self.arguments("fn", &params, &[], given, span)?, Vec::new());
        self.note_call(Callee::Value(function.ty), span);
        let is_late = operands.iter().all(Expr::is_simple) && function.is_simple();
        operands.push(if is_late { function } else { self.keep(function, Some("#function"), &mut steps) });
        Ok(Expr::op(Op::CallValue, operands, result, span).after(steps))
    }

    pub(super) fn event(&mut self, ty: TypeId, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let params = self.module.types.members(ty).unwrap_or_default().to_vec();
        Ok(Expr::op(Op::Pack(ty), self.arguments(&name.text, &params, &[], given, span)?, ty, span))
    }

    /// The tag and the payload of an enum's variant.
    pub(super) fn find_variant(&self, ty: TypeId, name: &str) -> Option<(u32, TypeId)> {
        let Type::Enum(id) = self.kind(ty) else { return None };
        (0..)
            .zip(&self.module.types.enums[id.index()].variants)
            .find(|(_, it)| it.0 == name)
            .map(|(tag, it)| (tag, it.1))
    }

    pub(super) fn expect_variant(&mut self, ty: TypeId, name: &ast::Name) -> Checked<(u32, TypeId)> {
        self.find_variant(ty, &name.text).ok_or_else(|| {
            let owner = self.describe(ty);
            self.errors.report(|| match self.module.types[ty] {
                Type::Enum(id) => Diagnostic::new(name.span, format!("{owner} has no variant `{}`", name.text))
                    .suggest_or_list(&name.text, self.module.types.enums[id.index()].variants.iter().map(|it| &it.0)),
                Type::Component(_) => {
                    Diagnostic::new(name.span, format!("{owner} is a kind of component, not one actor's")).help(
                        format!(
                            "find that with `actor.get({owner})`, or declare `needs {}: {owner}`",
                            owner.to_lowercase()
                        ),
                    )
                }
                _ => Diagnostic::new(name.span, format!("{owner} is not an enum, so it has no `{}`", name.text)),
            })
        })
    }

    pub(super) fn variant(&mut self, ty: TypeId, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let (tag, payload) = self.expect_variant(ty, name)?;
        let params = self.module.types.members(payload).unwrap_or_default().to_vec();
        Ok(Expr::op(Op::Variant(ty, tag), self.arguments(&name.text, &params, &[], given, span)?, ty, span))
    }

    fn wait(&mut self, name: &ast::Name, given: &'a [ast::Expr], span: Span) -> Checked {
        let (param, ty) = if name.text == "wait" { ("ticks", TypeId::INT) } else { ("condition", TypeId::BOOL) };
        let argument = self.arguments(&name.text, &[ty], &[param.into()], given, span)?.remove(0);
        if !self.scope.may_wait {
            return Err(self.errors.push(wait_in_expression(span)));
        }
        self.scope.does(Deed::Waits, span);
        let wait = |ticks| Expr::op(Op::Wait, [ticks], TypeId::UNIT, span);
        if ty == TypeId::INT {
            return Ok(wait(argument));
        }
        let goes_on = Expr::condition(Node::Not(Box::new(argument)), span);
        let guard = Expr::statement(Node::Guard(Box::new(goes_on), Box::new(Expr::statement(Node::Break, span))), span);
        Ok(Expr::statement(
            Node::Loop(Box::new(Over::Ever), Box::new(wait(Expr::int(1, span)).after(vec![guard]))),
            span,
        ))
    }

    pub(super) fn fork(&mut self, call: &'a ast::Expr, span: Span) -> Checked {
        let Node::Op(Op::Call(function), arguments) = self.infer(call, None)?.node else {
            return Err(self.error_with(
                call.span,
                "`fork` takes a call of a script's function",
                "write it like `fork dash(1.0)`",
            ));
        };
        // The call itself was noted last, after those in its arguments.
        self.scope.facts.calls.last_mut().into_iter().for_each(|call| call.1 = Standing::Forked);
        self.scope.does(Deed::Changes, span);
        Ok(Expr::op(Op::Fork(function), arguments, TypeId::FIBER, span))
    }
}
