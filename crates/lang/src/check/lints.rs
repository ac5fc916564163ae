//! Warnings of code that is unused or cannot be reached. A name that starts with `_` is meant to be unused.

use runewheel_vm::{FunctionId, Span};

use super::scope::Variable;
use super::{Checker, Symbol};
use crate::Diagnostic;
use crate::effects::Callee;
use crate::tree::Expr;

impl Checker<'_> {
    fn warn_unused(&mut self, name: &str, span: Span) {
        if !name.starts_with('_') {
            let warning = Diagnostic::new(span, format!("`{name}` is never used"));
            self.lints.push(warning.help("remove it, or start its name with `_`"));
        }
    }

    pub(super) fn note_unused(&mut self, variables: &[Variable<'_>]) {
        for (name, span) in variables.iter().filter_map(|it| it.name.zip(it.unused)) {
            self.warn_unused(&self.strings[name.index()].clone(), span);
        }
    }

    /// Warns of the first of a block's statements that follows one which never ends.
    pub(super) fn note_unreachable(&mut self, statements: &[Expr], last: Option<&Expr>) {
        if let Some(next) = statements.iter().position(|it| it.diverges).and_then(|at| statements.get(at + 1).or(last))
        {
            self.lints.push(
                Diagnostic::new(next.span, "this is never reached")
                    .help("the statement before it leaves, or never ends"),
            );
        }
    }

    /// All the warnings, with those of the functions and the globals that nothing names.
    pub(super) fn lints(&mut self) -> Vec<Diagnostic> {
        let mut used = self.named_by_tables.clone();
        for (caller, facts) in (0..).map(FunctionId).zip(&self.facts) {
            let called =
                facts.calls.iter().filter_map(|it| if let Callee::Function(id) = it.callee { Some(id) } else { None });
            used.extend(called.chain(facts.values.iter().map(|it| it.0)).filter(|&id| id != caller));
        }
        let unused = self.symbols.values().filter_map(|&(symbol, _)| match symbol {
            Symbol::Function(id) if !used.contains(&id) => Some(id),
            Symbol::Global(id) if !self.used_globals.contains(&id) => Some(self.module.globals[id.index()].init),
            _ => None,
        });
        for (name, span) in Vec::from_iter(unused.map(|id| self.units[id.index()].code.name())) {
            if name != "main" && !self.interface.mentioned.contains(name) {
                self.warn_unused(name, span);
            }
        }
        let mut lints = std::mem::take(&mut self.lints).into_sorted();
        lints.retain(|it| it.span.is_some());
        lints
    }
}
