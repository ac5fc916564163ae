//! Snippets: code that is typed into a debugger or a console, and compiled into a program that is running.

use runewheel_vm::{FileId, FunctionId, Module, TypeId};

use super::scope::Origin;
use super::statements::Use;
use super::units::Code;
use super::{Checked, Checker};
use crate::ast;
use crate::effects::Role;

/// Statements, of which the last may be a value, to be compiled as if they stood at some place in a program.
#[derive(Clone, PartialEq)]
pub struct Snippet {
    /// The source.
    pub text: String,
    /// The file whose names the snippet sees, if not only the game's.
    pub file: Option<FileId>,
    /// The locals that the snippet sees, which are its function's parameters. Any `self` comes first.
    pub locals: Vec<(String, TypeId)>,
}

impl<'a> Checker<'a> {
    /// Adds a function for each snippet to those of a program that has been checked, and linked as `linked`.
    pub(crate) fn add_snippets(mut self, linked: &Module, snippets: &'a [(&Snippet, ast::Block)]) -> Module {
        // Linking has added types, and the running program knows them by their positions.
        self.module.types.clone_from(&linked.types);
        for (snippet, body) in snippets {
            let suffix = snippet.file.and_then(|file| self.private_suffixes.get(&file)).cloned();
            self.private_suffixes.extend(suffix.map(|it| (body.start.file, it)));
            let params = snippet.locals.iter().map(|(name, ty)| (&**name, *ty)).collect();
            self.add_unit("the code".into(), params, TypeId::UNIT, Code::Snippet(snippet, body), Role::Snippet);
        }
        self.check_units();
        let mut module = self.finish().0;
        // A snippet's closures can change which calls are thought to wait, and waiting fibers must still fit.
        module.functions[..linked.functions.len()].clone_from_slice(&linked.functions);
        module
    }

    pub(super) fn snippet(&mut self, id: FunctionId, snippet: &'a Snippet, body: &'a ast::Block) -> Checked {
        for (name, ty) in &snippet.locals {
            self.scope.this = self.scope.this.or((name == "self").then_some(*ty));
            self.declare_unwritten(name, *ty, if name == "self" { Origin::This } else { Origin::Let });
        }
        // A wait stands well here, and is then refused as the wrong thing to do.
        self.scope.may_wait = true;
        let value = self.block(body, Use::Value(None), body.end)?;
        self.module.functions[id.index()].result = value.ty;
        Ok(value)
    }
}
