//! Assignments. The value is evaluated first and the target afterwards, so a wait on the right leaves nothing pending.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::scope::Origin;
use super::{Checked, Checker, all};
use crate::ast::{self, ExprKind, Operator};
use crate::effects::Deed;
use crate::tree::{Expr, Node};

impl<'a> Checker<'a> {
    /// Checks an assignment. The target is checked as if it were read, and then turned into a store.
    pub(super) fn assign(
        &mut self,
        target: &'a ast::Expr,
        operator: Option<Operator>,
        value: &'a ast::Expr,
    ) -> Checked {
        let span = target.span.to(value.span);
        if let (ExprKind::Tuple(targets), None) = (&target.kind, operator) {
            return self.assign_each(targets, value, span);
        } else if let ExprKind::Chain(optional, rest) = &target.kind {
            let branch = self.if_there(optional, |this| this.assign(rest, operator, value))?;
            return Ok(Expr::statement(Node::If(vec![branch], None), span));
        }
        let place = self.place(target, span);
        let ty = match &place {
            Ok(place) => place.ty,
            Err(_) => self.unknown(),
        };
        let value = match operator {
            None => self.whole(value, Some(ty)).and_then(|value| self.coerce(value, ty)),
            Some(operator) => self.infer(value, Some(self.operand_hint(ty, operator))),
        };
        self.set(place?, operator, value?, span)
    }

    /// `(a, b) = (b, a)`
    fn assign_each(&mut self, targets: &'a [ast::Expr], value: &'a ast::Expr, span: Span) -> Checked {
        let places = all(targets.iter().map(|target| self.place(target, span)))?;
        let ty = self.intern(Type::Tuple(places.iter().map(|place| place.ty).collect()));
        let mut steps = Vec::new();
        self.sized(ty, span)?;
        let value = self.whole(value, Some(ty)).and_then(|value| self.coerce(value, ty))?;
        let value = self.keep(value, None, &mut steps);
        for (at, place) in (0..).zip(places) {
            let member = Expr::op(Op::Member(at), [value.clone()], place.ty, span);
            steps.push(self.set(place, None, member, span)?);
        }
        Ok(Expr::statement(Node::Block(steps, None), span))
    }

    fn place(&mut self, target: &'a ast::Expr, span: Span) -> Checked {
        if let ExprKind::Name(name) = &target.kind
            && self.nearby(name).is_none()
            && self.symbol(name).is_none()
        {
            let help = format!("declare it with `var {} = …`", name.text);
            let reported = self.report(|this| this.unknown_name(name, "variable").or_help(Some(help)));
            self.abandon_name(name);
            return Err(reported);
        }
        let place = self.infer(target, None)?;
        self.check_writable(&place, target, span).map(|()| place)
    }

    fn set(&mut self, place: Expr, operator: Option<Operator>, mut value: Expr, span: Span) -> Checked {
        if let Some(local) = place.local() {
            let source = if operator.is_some() { self.made_of([&place, &value]) } else { self.source_of(&value) };
            self.scope.variables[local.0].source = self.scope.variables[local.0].source.or(source);
        }
        self.note_store(&place, operator.is_none().then_some(&value));
        if let (Node::Op(Op::GetField(at), owner), None) = (&place.node, operator) {
            self.note_setting(owner[0].ty, *at as usize, &value);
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
            value =
                self.apply(place.clone(), operator, value, span).and_then(|result| self.coerce(result, place.ty))?;
        }
        Ok(self.write(place, value, span).after(steps))
    }

    /// Notes a string literal that a field of the host's is set to, if the host wants to be told of those.
    pub(super) fn note_setting(&mut self, owner: TypeId, at: usize, value: &Expr) {
        if let Some(Op::String(text)) = value.literal()
            && let Some(record) = self.declaration(owner).filter(|it| it.hosted)
            && let native = format!("{}.{}", record.name, record.fields[at].name)
            && self.interface.noted.contains(&&*native)
        {
            let literal = Some(self.strings[text.index()].clone());
            self.scope.facts.noted.push(crate::NotedCall {
                native,
                literal,
                names: Vec::new(),
                ty: value.ty,
                span: value.span,
            });
        }
    }

    /// Evaluates once, in `steps`, the owners and indices in a place, so that it can be both read and written.
    fn pin(&mut self, place: Expr, steps: &mut Vec<Expr>) -> Expr {
        let Node::Op(op, operands) = place.node else { return place };
        let operands = match op {
            Op::Member(_) => operands.into_iter().map(|whole| self.pin(whole, steps)).collect(),
            _ if operands.iter().all(is_free) => operands,
            _ => operands.into_iter().map(|operand| self.keep(operand, None, steps)).collect(),
        };
        Expr { node: Node::Op(op, operands), ..place }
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
            && self.is_constant(name)
        {
            return Err(self.error_with(name.span, format!("`{}` is a constant", name.text), "declare it with `var`"));
        }
        let name = root.map_or("", |name| &name.text);
        match &place.node {
            Node::Load(_) if root.is_none() => {
                let help = "take it out with `if let`, and set the whole optional";
                return Err(self.error_with(place.span, "`?.` gives a copy of this value, so it cannot be set", help));
            }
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
            Node::Op(Op::GetField(_) | Op::GetIndex, operands) => self.mutates(&operands[0], span)?,
            Node::Op(Op::CallNative(id), operands) if self.imports[id.index()].name == "#get" => {
                self.mutates(&operands[0], span)?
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

    fn check_variable(&mut self, origin: Origin, name: &str, span: Span) -> Checked<()> {
        let (what, help) = match origin {
            Origin::Var => return Ok(()),
            Origin::Let => ("was bound by `let` or a pattern", format!("declare it with `var {name} = …`")),
            Origin::Loop => {
                ("belongs to its loop", format!("set the list's element, or a copy: `var {name} = {name}`"))
            }
            Origin::Captured => (
                "is a copy that the closure has captured",
                "keep what must change in a field, a list or a struct".into(),
            ),
            Origin::This => ("is what the method was called on", "set its fields, or return a new value".into()),
        };
        Err(self.error_with(span, format!("`{name}` {what}, so it cannot be set"), help))
    }
}

/// Whether evaluating `expr` twice costs no more than keeping it would.
fn is_free(expr: &Expr) -> bool {
    match &expr.node {
        Node::Op(Op::Sibling(_), owner) => is_free(&owner[0]),
        _ => expr.local().is_some() || expr.literal().is_some(),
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
