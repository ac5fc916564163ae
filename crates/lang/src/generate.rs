//! The checked tree to bytecode. It keeps count of the stack's entries, which gives each local its position.

use runewheel_vm::{GlobalId, Label, Op, Span, Statements, StringId, TypeId};

use crate::tree::{Expr, Local, Node, Over, TypedBody};

/// What is only known once every function has been checked.
pub(crate) struct Late<'a> {
    /// Whether a call with this instruction, and with this as its last operand's type, may wait. The checker writes
    /// each call that stands where a wait can as one that does.
    pub(crate) waits: &'a dyn Fn(Op, Option<TypeId>) -> bool,
    /// Each global's place in the order of initialisation.
    pub(crate) globals: &'a [GlobalId],
}

/// A label, and how many entries the stack has there.
#[derive(Clone, Copy)]
struct Target {
    label: Label,
    depth: u32,
}

/// Where `continue` and `break` go in a loop.
#[derive(Clone, Copy)]
struct Exits {
    again: Target,
    done: Target,
}

struct Generator<'a> {
    late: &'a Late<'a>,
    names: &'a [Option<StringId>],
    positions: Vec<u32>,
    code: Vec<(Op, Span)>,
    statements: Statements,
    depth: u32,
    labels: u32,
    loops: Vec<Exits>,
}

pub(crate) fn generate(body: &TypedBody, late: &Late<'_>) -> (Vec<(Op, Span)>, Statements) {
    let names = &body.locals[..];
    let mut positions = vec![0; body.locals.len()];
    (0..).zip(&body.params).for_each(|(position, local)| positions[local.0] = position);
    let mut generator = Generator {
        late,
        names,
        positions,
        code: vec![],
        statements: vec![],
        depth: body.params.len() as u32,
        labels: 0,
        loops: vec![],
    };
    if body.value.diverges {
        generator.effect(&body.value);
        generator.emit(Op::Trap, body.value.span);
    } else {
        generator.value(&body.value);
        generator.emit(Op::Return, body.value.span);
    }
    (generator.code, generator.statements)
}

fn ends_flow(op: Op) -> bool {
    matches!(op, Op::Return | Op::Trap | Op::Jump(_))
}

impl Generator<'_> {
    fn emit(&mut self, op: Op, span: Span) {
        // What follows a jump or a return, up to the next label, could never run.
        if matches!(op, Op::Label(_)) || !self.code.last().is_some_and(|&(last, _)| ends_flow(last)) {
            self.code.push((op, span));
        }
    }

    /// Notes that `expr` starts with the next instruction, if it is a statement. Of several there, the outermost counts.
    fn note_statement(&mut self, expr: &Expr) {
        let next = self.code.len() as u32;
        let is_reached = !self.code.last().is_some_and(|&(last, _)| ends_flow(last));
        let is_noted = self.statements.last().is_some_and(|it| it.0 == next);
        self.statements.extend(expr.statement.filter(|_| is_reached && !is_noted).map(|span| (next, span)));
    }

    fn push(&mut self, op: Op, span: Span) {
        self.emit(op, span);
        self.depth += 1;
    }

    fn target(&mut self) -> Target {
        self.labels += 1;
        Target { label: Label(self.labels - 1), depth: self.depth }
    }

    fn land(&mut self, target: Target, span: Span) {
        self.emit(Op::Label(target.label), span);
        self.depth = target.depth;
    }

    fn pop_to(&mut self, depth: u32, span: Span) {
        if self.depth > depth {
            self.emit(Op::Pop(self.depth - depth), span);
        }
        self.depth = depth;
    }

    fn jump(&mut self, target: Target, span: Span) {
        let depth = self.depth;
        self.pop_to(target.depth, span);
        self.emit(Op::Jump(target.label), span);
        self.depth = depth;
    }

    /// Makes the top entry the local.
    fn declare(&mut self, local: Local, span: Span) {
        self.positions[local.0] = self.depth - 1;
        if let Some(name) = self.names[local.0] {
            self.emit(Op::Declare(name), span);
        }
    }

    fn bind(&mut self, local: Local, value: &Expr) {
        self.value(value);
        self.declare(local, value.span);
    }

    /// Emits `expr`, and leaves its value on the stack.
    fn value(&mut self, expr: &Expr) {
        let depth = self.depth;
        self.expression(expr, true);
        if self.depth == depth {
            self.push(Op::Pack(TypeId::UNIT), expr.span);
        }
    }

    /// Emits `expr`, and leaves the stack as it was.
    fn effect(&mut self, expr: &Expr) {
        let depth = self.depth;
        self.expression(expr, false);
        self.pop_to(depth, expr.span);
    }

    /// Emits `expr`, whose bindings and scratch entries go down to `depth`. If `wanted`, only its value stays above.
    fn finish(&mut self, expr: &Expr, wanted: bool, depth: u32) {
        if !wanted {
            self.expression(expr, false);
            return self.pop_to(depth, expr.span);
        }
        self.value(expr);
        if self.depth > depth + 1 {
            self.emit(Op::Slide(self.depth - depth - 1), expr.span);
        }
        self.depth = depth + 1;
    }

    /// Pushes at most one entry: the value, unless it is nothing or is not `wanted`.
    fn expression(&mut self, expr: &Expr, wanted: bool) {
        let span = expr.span;
        let depth = self.depth;
        let wanted = wanted && expr.ty != TypeId::UNIT;
        self.note_statement(expr);
        match &expr.node {
            Node::Op(op, operands) => self.operation(*op, operands, span),
            Node::Fill(list, elements) => {
                self.value(list);
                for element in elements {
                    self.value(element);
                    self.emit(Op::Append, element.span);
                    self.depth -= 1;
                }
            }
            Node::Load(local) => self.push(Op::Load(self.positions[local.0]), span),
            Node::Store(local, value) => {
                self.value(value);
                self.emit(Op::Store(self.positions[local.0]), span);
                self.depth = depth;
            }
            Node::Not(inner) => self.operation(Op::Not, std::slice::from_ref(inner), span),
            Node::All(_) | Node::Any(_) | Node::Unwrap(..) => {
                let truth = |value| Expr::op(Op::Bool(value), [], TypeId::BOOL, span);
                self.choose([(expr, &truth(true))].into_iter(), Some(&truth(false)), true, span);
            }
            Node::Bind(..) | Node::Guard(..) => {
                self.statement(expr);
                self.pop_to(depth, span);
            }
            Node::Block(statements, value) => {
                for statement in statements {
                    self.statement(statement);
                }
                match value {
                    Some(value) => self.finish(value, wanted, depth),
                    None => self.pop_to(depth, span),
                }
            }
            Node::If(branches, last) => {
                self.choose(branches.iter().map(|(a, b)| (a, b)), last.as_deref(), wanted, span)
            }
            Node::Try(value, fallback) => {
                let failed = self.target();
                let end = Target { depth: depth + 1, ..self.target() };
                self.emit(Op::Try(failed.label), span);
                self.value(value);
                self.jump(end, span);
                self.land(failed, span);
                self.value(fallback);
                self.land(end, span);
            }
            Node::Loop(over, body) => self.repeat(over, body, span),
            Node::Break(inner) => self.jump(self.exits(*inner).done, span),
            Node::Continue(inner) => self.jump(self.exits(*inner).again, span),
        }
    }

    fn operation(&mut self, op: Op, operands: &[Expr], span: Span) {
        let depth = self.depth;
        for operand in operands {
            self.value(operand);
        }
        let waits = || (self.late.waits)(op, operands.last().map(|it| it.ty));
        self.emit(
            match op {
                Op::CallWaiting(function) if !waits() => Op::Call(function),
                Op::CallValueWaiting if !waits() => Op::CallValue,
                Op::LoadGlobal(global) => Op::LoadGlobal(self.late.globals[global.index()]),
                Op::StoreGlobal(global) => Op::StoreGlobal(self.late.globals[global.index()]),
                _ => op,
            },
            span,
        );
        let is_store = matches!(op, Op::StoreGlobal(_) | Op::SetField(_) | Op::SetFieldMember(..) | Op::SetIndex);
        self.depth = depth + u32::from(!is_store && !matches!(op, Op::Wait | Op::Return | Op::Trap));
    }

    /// Emits a statement of a block. What it binds stays on the stack.
    fn statement(&mut self, statement: &Expr) {
        self.note_statement(statement);
        match &statement.node {
            Node::Bind(local, value) => self.bind(*local, value),
            Node::Guard(condition, otherwise) => {
                if let Some(exit) = self.break_target(otherwise) {
                    return self.require(condition, exit);
                }
                let failed = self.target();
                self.require(condition, failed);
                self.aside(failed, statement.span, |this| this.effect(otherwise));
            }
            _ => self.effect(statement),
        }
    }

    /// Emits code at `start` that the current path skips, and that does not come back.
    fn aside(&mut self, start: Target, span: Span, code: impl FnOnce(&mut Self)) {
        let past = self.target();
        self.jump(past, span);
        self.land(start, span);
        code(self);
        self.land(past, span);
    }

    /// The exits of the open loop that has so many others inside it.
    fn exits(&self, inner: usize) -> Exits {
        self.loops[self.loops.len() - 1 - inner]
    }

    /// Where `expr` goes, if it is just a `break`. A `continue` may go backwards, which a condition's jump cannot.
    fn break_target(&self, expr: &Expr) -> Option<Target> {
        match &expr.node {
            Node::Break(inner) => Some(self.exits(*inner).done),
            Node::Block(statements, None) if statements.len() == 1 => self.break_target(&statements[0]),
            _ => None,
        }
    }

    fn choose<'e>(
        &mut self,
        branches: impl ExactSizeIterator<Item = (&'e Expr, &'e Expr)>,
        last: Option<&Expr>,
        wanted: bool,
        span: Span,
    ) {
        let (depth, mut left) = (self.depth, branches.len());
        let end = Target { depth: depth + u32::from(wanted), ..self.target() };
        for (condition, then) in branches {
            left -= 1;
            let next = if left == 0 && last.is_none() { end } else { self.target() };
            self.require(condition, next);
            self.finish(then, wanted, depth);
            if next.label != end.label {
                self.jump(end, span);
                self.land(next, span);
            }
        }
        if let Some(last) = last {
            self.finish(last, wanted, depth);
        }
        self.land(end, span);
    }

    /// Goes on, with what the condition binds, if it holds. Otherwise goes to `failed`.
    fn require(&mut self, condition: &Expr, failed: Target) {
        let span = condition.span;
        match &condition.node {
            Node::All(conditions) => conditions.iter().for_each(|condition| self.require(condition, failed)),
            Node::Bind(local, value) => self.bind(*local, value),
            Node::Unwrap(local, value) => {
                let none = if self.depth == failed.depth { failed } else { self.target() };
                self.value(value);
                self.emit(Op::JumpIfNone(none.label), span);
                self.declare(*local, span);
                if none.label != failed.label {
                    self.aside(none, span, |this| this.jump(failed, span));
                }
            }
            _ => self.jump_when(false, condition, failed),
        }
    }

    /// Goes to `target` if the condition is `when`. It binds nothing that lasts.
    fn jump_when(&mut self, when: bool, condition: &Expr, target: Target) {
        let (span, depth) = (condition.span, self.depth);
        match (&condition.node, when) {
            (Node::Not(inner), _) => self.jump_when(!when, inner, target),
            (Node::Op(Op::Bool(value), _), _) if *value != when => {}
            (Node::Any(choices), true) => choices.iter().for_each(|choice| self.jump_when(true, choice, target)),
            (Node::Any(choices), false) if let Some((last, others)) = choices.split_last() => {
                let held = self.target();
                for choice in others {
                    self.jump_when(true, choice, held);
                }
                self.jump_when(false, last, target);
                self.land(held, span);
            }
            (Node::All(_) | Node::Unwrap(..) | Node::Bind(..), false) => {
                self.require(condition, target);
                self.pop_to(depth, span);
            }
            (Node::All(_) | Node::Unwrap(..) | Node::Bind(..), true) => {
                let failed = self.target();
                self.require(condition, failed);
                self.jump(target, span);
                self.land(failed, span);
            }
            _ if depth > target.depth => {
                // Entries have to be dropped on the way.
                let stay = self.target();
                self.jump_when(!when, condition, stay);
                self.jump(target, span);
                self.land(stay, span);
            }
            _ => {
                self.value(condition);
                self.emit(if when { Op::JumpIf(target.label) } else { Op::JumpUnless(target.label) }, span);
                self.depth = depth;
            }
        }
    }

    fn repeat(&mut self, over: &Over, body: &Expr, span: Span) {
        let depth = self.depth;
        match over {
            Over::Ever => {}
            Over::Range { counter, start, limit, end } => {
                self.bind(*counter, start);
                self.bind(*limit, end);
            }
            Over::List { list, value, cursor, .. } => {
                self.bind(*list, value);
                self.bind(*cursor, &Expr::int(0, span));
            }
        }
        let (top, done) = (self.target(), self.target());
        let again = if let Over::Range { .. } = over { self.target() } else { top };
        if let Over::Range { .. } = over {
            for op in [Op::Load(depth), Op::Load(depth + 1), Op::Lt, Op::JumpUnless(done.label)] {
                self.emit(op, span);
            }
        }
        self.land(top, span);
        if let Over::List { element, .. } = over {
            self.push(Op::Each(done.label), span);
            self.declare(*element, span);
        }
        self.loops.push(Exits { again, done });
        self.finish(body, false, top.depth);
        self.loops.pop();
        if let Over::Range { .. } = over {
            self.land(again, span);
            self.emit(Op::Step(top.label), span);
        } else {
            self.jump(top, span);
        }
        self.land(done, span);
        self.pop_to(depth, span);
    }
}
