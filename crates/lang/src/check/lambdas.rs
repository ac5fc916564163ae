//! A lambda that is given straight to a list's method. It is no closure: it becomes a loop that runs before the native,
//! which is given the list of results.

use runewheel_vm::{Op, Span, Type, TypeId, TypePattern};

use super::scope::Origin;
use super::{Checked, Checker};
use crate::ast::{self, ExprKind};
use crate::effects::{Call, CallPosition, Callee};
use crate::flow::Action;
use crate::tree::{Expr, Local, Node, Over};

/// The result of a lambda after which this method needs no more results.
pub(super) fn deciding_answer(method: &str) -> Option<bool> {
    match method {
        ".any" | ".find" | ".find_index" => Some(true),
        ".all" => Some(false),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// Adds to `steps` a loop that runs a lambda, or a function, over `list`, until it has given `last_answer`.
    /// Returns the list of its results.
    pub(super) fn lambda(
        &mut self,
        list: &mut Expr,
        lambda: &'a ast::Expr,
        result: &TypePattern,
        last_answer: Option<bool>,
        steps: &mut Vec<Expr>,
    ) -> Checked {
        let Type::List(ty) = *self.kind(list.ty) else { unreachable!("only lists take lambdas") };
        let span = lambda.span;
        let wanted = result.resolve(&mut self.module.types, &[None; 2]);
        let receiver = std::mem::replace(list, Expr::trap(span));
        *list = self.keep(receiver, None, steps);
        let (element, mut value) = match &lambda.kind {
            ExprKind::Lambda(lambda) => self.lambda_body(lambda, list, ty, wanted, span)?,
            _ => self.function_as_lambda(lambda, list, ty, steps)?,
        };
        if let Some(wanted) = wanted {
            value = self.coerce(value, wanted)?;
        }

        let results = self.new_list(value.ty, Expr::int(0, span), span);
        let results = self.keep(results, None, steps);
        let kept = self.hidden(None, list.ty);
        let cursor = self.hidden(None, TypeId::INT);
        let over = Over::List { list: kept, value: list.clone(), cursor, element };
        let body = match last_answer {
            None => Expr::fill(results.clone(), vec![value]),
            Some(last) => {
                let answer = self.hidden(None, TypeId::BOOL);
                let load = self.scope.load(answer, span);
                let goes_on =
                    if last { Expr::condition(Node::Not(Box::new(load.clone())), span) } else { load.clone() };
                let stop = Expr::guard(goes_on, Expr::statement(Node::Break(0), span));
                let steps = vec![Expr::bind(answer, value), Expr::fill(results.clone(), vec![load]), stop];
                Expr::statement(Node::Block(steps, None), span)
            }
        };
        steps.push(Expr::repeat(over, body, span));
        Ok(results)
    }

    /// The local for each element, and the value that comes of it.
    fn lambda_body(
        &mut self,
        ast::Lambda { params, result, body, .. }: &'a ast::Lambda,
        list: &Expr,
        element: TypeId,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked<(Local, Expr)> {
        let [(pattern, stated)] = &params[..] else {
            return Err(self.error_with(
                span,
                "this lambda takes one element",
                "write it like `list.sort_by(|item| item.price)`",
            ));
        };
        if let Some(stated) = stated
            && self.resolve(stated)? != element
        {
            return Err(self.error(stated.span, format!("the list's elements are of type {}", self.describe(element))));
        }
        let stated = result.as_ref().map(|ty| self.resolve(ty)).transpose()?;
        let result = (self.scope.result.take(), std::mem::take(&mut self.scope.infers_result));
        self.forget_constants(true);
        let checked = self.scoped(|this| {
            let (element, bindings) = this.bind_item(pattern, element, Origin::Var)?;
            this.scope.variables[element.0].source = this.source_of(list).part();
            let value = this.outside_loops(|this| match stated {
                Some(ty) => this.expect(body, ty),
                None => this.infer(body, hint),
            })?;
            Ok((element, value.after(bindings)))
        });
        (self.scope.result, self.scope.infers_result) = result;
        checked
    }

    /// The local for each element and the call that is made with it, for a function in `list.map(double)`.
    fn function_as_lambda(
        &mut self,
        function: &'a ast::Expr,
        list: &Expr,
        ty: TypeId,
        steps: &mut Vec<Expr>,
    ) -> Checked<(Local, Expr)> {
        let span = function.span;
        let found = match &function.kind {
            ExprKind::Name(name) if self.nearby(name).is_none() => self.function_taking(name, vec![ty]),
            _ => None,
        };
        let function = found.unwrap_or_else(|| self.infer(function, None))?;
        let result = match self.kind(function.ty) {
            Type::Function(params, result) if *params == [ty] => *result,
            _ => {
                let ty = self.describe(ty);
                let found = self.describe(function.ty);
                let message = format!("expected a lambda or a function that takes {ty}, found {found}");
                return Err(self.error_with(span, message, "write it like `|item| item.price`"));
            }
        };
        let element = self.hidden(None, ty);
        self.scope.variables[element.0].source = self.source_of(list).part();
        let mut operands = vec![self.scope.load(element, span)];
        let (op, callee) = match function.node {
            Node::Op(Op::Function(id), _) => (Op::Call(id), Callee::Function(id)),
            _ => {
                let callee = Callee::Value(function.ty);
                self.scope.uses(Action::Calls(CallPosition::Operand), self.source_of(&function), span);
                operands.push(self.keep(function, None, steps));
                (Op::CallValue, callee)
            }
        };
        if let Callee::Function(id) = callee {
            self.hand_over(id, [(0, &operands[0])], CallPosition::Operand, span);
        }
        self.scope.facts.calls.push(Call { callee, standing: CallPosition::Operand, span });
        self.forget_constants(false);
        Ok((element, Expr::op(op, operands, result, span)))
    }
}
