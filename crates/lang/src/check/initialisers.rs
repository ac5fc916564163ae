//! Finds a variable's first value that is sure to use a later variable, through the functions that it calls.

use runewheel_vm::{GlobalId, Op, Span};

use super::Checker;
use super::units::Progress;
use crate::Diagnostic;
use crate::effects::dependencies_first;
use crate::tree::{Expr, Node};

/// A variable, the place where it is used, and the call that leads there.
type Use = (GlobalId, Span, Span);

fn may_leave(expr: &Expr) -> bool {
    matches!(expr.node, Node::Op(Op::Return | Op::Trap, _)) || expr.parts().into_iter().any(may_leave)
}

impl Checker<'_> {
    pub(super) fn check_initialisers(&mut self) {
        let variables = Vec::from_iter(
            (0..).map(GlobalId).zip(&self.module.globals).filter(|it| !it.1.constant).map(|(id, it)| (id, it.init)),
        );
        if variables.iter().all(|&(_, init)| self.facts[init.index()].calls.is_empty()) {
            return;
        }
        let mut latest = vec![None; self.units.len()];
        for id in dependencies_first(&self.facts) {
            if let Progress::Done(Ok(body)) = &self.units[id.index()].progress {
                let mut found = None;
                self.find_latest(&body.value, &latest, &mut found);
                latest[id.index()] = found;
            }
        }
        for (id, init) in variables {
            if let Some((used, place, call)) = latest[init.index()].filter(|it| it.0 >= id) {
                let name = self.units[self.module.globals[used.index()].init.index()].code.name().0;
                let error = Diagnostic::new(call, format!("this call uses `{name}`, which has no value yet"));
                let help = "variables get their values in the order written, and files go by their names; move it up";
                self.errors.push(error.note(format!("that is at {}", self.sources.place(place))).help(help));
            }
        }
    }

    /// Notes the latest variable that an expression is sure to use, and tells whether what follows it is sure to run.
    fn find_latest(&self, expr: &Expr, latest: &[Option<Use>], found: &mut Option<Use>) -> bool {
        let parts = expr.parts();
        let sure = match expr.node {
            Node::Try(..) => 0,
            Node::If(..) | Node::Guard(..) | Node::All(_) | Node::Any(_) => parts.len().min(1),
            Node::Loop(..) => parts.len() - 1,
            _ => parts.len(),
        };
        if !parts[..sure].iter().all(|part| self.find_latest(part, latest, found)) {
            return false;
        }
        let used = match expr.node {
            Node::Op(Op::LoadGlobal(id) | Op::StoreGlobal(id), _) if !self.module.globals[id.index()].constant => {
                Some((id, expr.span, expr.span))
            }
            Node::Op(Op::Call(id) | Op::CallWaiting(id), _) => {
                latest[id.index()].map(|(id, place, _)| (id, place, expr.span))
            }
            _ => None,
        };
        *found = found.iter().copied().chain(used).max_by_key(|it| it.0);
        !matches!(expr.node, Node::Op(Op::Return | Op::Trap, _)) && !parts[sure..].iter().any(|part| may_leave(part))
    }
}
