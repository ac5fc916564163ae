//! Lambdas. One is never a value: it becomes a loop that runs before its native, which is given the list of results.

use runewheel_vm::{Op, Type, TypeId, TypePattern};

use super::scope::Origin;
use super::{Checked, Checker};
use crate::ast::{self, ExprKind};
use crate::effects::{Call, Callee, Standing};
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
            ExprKind::Lambda(pattern, body) => self.lambda_body(pattern, ty, body, wanted)?,
            _ => self.function_as_lambda(lambda, ty, steps)?,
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
                let stop = Expr::guard(goes_on, Expr::statement(Node::Break, span));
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
        pattern: &'a ast::Pattern,
        element: TypeId,
        body: &'a ast::Expr,
        hint: Option<TypeId>,
    ) -> Checked<(Local, Expr)> {
        let result = self.scope.result.take();
        let checked = self.scoped(|this| {
            let (element, bindings) = this.bind_item(pattern, element, Origin::Var)?;
            Ok((element, this.outside_loops(|this| this.infer(body, hint))?.after(bindings)))
        });
        self.scope.result = result;
        checked
    }

    /// The local for each element and the call that is made with it, for a function in `list.map(double)`.
    fn function_as_lambda(
        &mut self,
        function: &'a ast::Expr,
        ty: TypeId,
        steps: &mut Vec<Expr>,
    ) -> Checked<(Local, Expr)> {
        let span = function.span;
        let function = self.infer(function, None)?;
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
        let mut operands = vec![self.scope.load(element, span)];
        let (op, callee) = match function.node {
            Node::Op(Op::Function(id), _) => (Op::Call(id), Callee::Function(id)),
            _ => {
                let callee = Callee::Value(function.ty);
                operands.push(self.keep(function, None, steps));
                (Op::CallValue, callee)
            }
        };
        self.scope.facts.calls.push(Call { callee, standing: Standing::Operand, span });
        Ok((element, Expr::op(op, operands, result, span)))
    }
}
