//! Assignments. The value is evaluated first and the target afterwards, so a wait on the right leaves nothing pending.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::scope::Origin;
use super::{Checked, Checker, Symbol};
use crate::Reported;
use crate::ast::{self, ExprKind, Operator};
use crate::effects::Deed;
use crate::tree::{Expr, Node};

impl<'a> Checker<'a> {
    /// The target is checked as if it were read, and then turned round.
    pub(super) fn assign(
        &mut self,
        target: &'a ast::Expr,
        operator: Option<Operator>,
        value: &'a ast::Expr,
    ) -> Checked {
        let (span, deeds) = (target.span.to(value.span), self.scope.facts.deeds.len());
        let place = self.infer(target, None)?;
        self.check_writable(&place, target, span)?;
        // Setting a variable is one deed, not a reading as well.
        let mut noted = self.scope.facts.deeds.split_off(deeds);
        noted.retain(|&(deed, _)| deed != Deed::Reads);
        self.scope.facts.deeds.extend(noted);

        let ty = place.ty;
        let mut value = match operator {
            None => self.whole(value, Some(ty)).and_then(|value| self.coerce(value, ty))?,
            Some(operator) => self.infer(value, Some(self.operand_hint(ty, operator)))?,
        };
        if let Node::Load(local) = place.node {
            self.scope.variables[local.0].is_fresh &= operator.is_some() || self.is_fresh(&value);
        }
        if operator.is_none() && !matches!(place.node, Node::Op(Op::Member(_), _)) {
            return Ok(self.write(place, value, span));
        }
        let (mut steps, mut later) = (Vec::new(), Vec::new());
        let place = self.pin(place, &mut later);
        if !value.is_simple() || !later.iter().all(|step| matches!(&step.node, Node::Bind(_, it) if it.is_simple())) {
            value = self.keep(value, None, &mut steps);
        }
        steps.append(&mut later);
        if let Some(operator) = operator {
            value = self.apply(place.clone(), operator, value, span).and_then(|result| self.coerce(result, ty))?;
        }
        Ok(self.write(place, value, span).after(steps))
    }

    /// Evaluates once, in `steps`, the owners and indices in a place, so that it can be both read and written.
    fn pin(&mut self, place: Expr, steps: &mut Vec<Expr>) -> Expr {
        let Node::Op(op, operands) = place.node else { return place };
        let pin =
            |operand| if let Op::Member(_) = op { self.pin(operand, steps) } else { self.keep(operand, None, steps) };
        Expr { node: Node::Op(op, operands.into_iter().map(pin).collect()), ..place }
    }

    fn write(&mut self, place: Expr, value: Expr, span: Span) -> Expr {
        let store = |op, operands: Vec<Expr>, value| {
            Expr::op(op, [value].into_iter().chain(operands).collect::<Vec<_>>(), TypeId::UNIT, span)
        };
        match place.node {
            Node::Load(local) => Expr::statement(Node::Store(local, Box::new(value)), span),
            Node::Op(Op::LoadGlobal(id), operands) => store(Op::StoreGlobal(id), operands, value),
            Node::Op(Op::GetField(field), operands) => store(Op::SetField(field), operands, value),
            Node::Op(Op::GetIndex, operands) => store(Op::SetIndex, operands, value),
            Node::Op(Op::Member(member), mut operands) => match operands.remove(0) {
                Expr { node: Node::Op(Op::GetField(field), owner), .. } => {
                    store(Op::SetFieldMember(field, member), owner, value)
                }
                whole => {
                    let changed = Expr::op(Op::With(member), [whole.clone(), value], whole.ty, span);
                    self.write(whole, changed, span)
                }
            },
            Node::Op(_, operands) => {
                self.operator("#set", [value].into_iter().chain(operands).collect::<Vec<_>>(), span)
            }
            _ => unreachable!("checked to be writable"),
        }
    }

    /// Checks that `place` can be set, and notes what setting it does.
    fn check_writable(&mut self, place: &Expr, target: &ast::Expr, span: Span) -> Checked<()> {
        let root = root_name(target);
        if let Some(name) = root
            && self.nearby(name).is_none()
            && matches!(self.symbols.get(&*name.text), Some(&(Symbol::Global(id), _)) if self.module.globals[id.index()].constant)
        {
            return Err(self.error_with(name.span, format!("`{}` is a constant", name.text), "declare it with `var`"));
        }
        let name = root.map_or("", |name| &name.text);
        match &place.node {
            Node::Load(local) => return self.check_variable(self.scope.variables[local.0].origin, name, place.span),
            Node::Op(Op::LoadGlobal(_), _) => self.scope.does(Deed::Changes, span),
            Node::Op(Op::Member(_), whole) => return self.check_writable(&whole[0], target, span),
            Node::Op(Op::GetField(at), owner) if let Type::Component(id) = self.kind(owner[0].ty) => {
                let field = self.module.types.components[id.index()].fields[*at as usize].clone();
                if field.constant {
                    return Err(self.shared_field(&field.name, place.span));
                }
                self.scope.does(Deed::Changes, span);
            }
            Node::Op(Op::GetField(_) | Op::GetIndex, operands) => self.scope.mutates(&operands[0], span),
            Node::Op(Op::CallNative(id), operands) if self.imports[id.index()].name == "#get" => {
                self.scope.mutates(&operands[0], span)
            }
            _ => {
                return Err(self.error_with(
                    place.span,
                    "this cannot be set",
                    "only a variable, a field or an element can",
                ));
            }
        }
        Ok(())
    }

    fn check_variable(&mut self, origin: Origin, name: &str, span: Span) -> Result<(), Reported> {
        let copy = format!("change a copy: `var {name} = {name}`");
        let (what, help) = match origin {
            Origin::Var => return Ok(()),
            Origin::Let => ("was bound by `let`", "declare it with `var`".into()),
            Origin::Parameter => ("is a parameter", copy),
            Origin::Loop => ("belongs to its loop", copy),
        };
        Err(self.error_with(span, format!("`{name}` {what}, so it cannot be set"), help))
    }
}

/// The name that a chain of members and indices starts from.
fn root_name(expr: &ast::Expr) -> Option<&ast::Name> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Member(owner, _) | ExprKind::Index(owner, _) => root_name(owner),
        _ => None,
    }
}
