//! The locals of the function that is being checked, and what it has been seen to do.

use hashbrown::HashMap;
use runewheel_vm::{FunctionId, GlobalId, Span, StringId, TypeId};

use super::Checker;
use crate::effects::{Deed, Facts};
use crate::tree::{Expr, Local, Node};

/// How a local came to be, which decides whether it can be set.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The local was declared by `var`, or as a parameter.
    Var,
    Let,
    Loop,
    /// The local is `self`.
    This,
}

pub(super) struct Variable {
    pub(super) name: Option<StringId>,
    pub(super) ty: TypeId,
    pub(super) origin: Origin,
    /// Whether the local only ever holds what its function has just made, so that changing that changes no state.
    pub(super) is_fresh: bool,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) variables: Vec<Variable>,
    visible: HashMap<&'a str, Local>,
    /// For each name that has been brought into view, what it stood for before.
    shadowed: Vec<(&'a str, Option<Local>)>,
    /// The type of `self`, which is the first local.
    pub(super) this: Option<TypeId>,
    /// The type that `return` gives, or `None` where it cannot stand.
    pub(super) result: Option<TypeId>,
    /// For each open loop, whether it has a `break`.
    pub(super) loops: Vec<bool>,
    pub(super) may_wait: bool,
    /// The global variable whose first value is being checked, if any.
    pub(super) variable: Option<GlobalId>,
    /// The initialisers of the globals that must be checked before this function can be.
    pub(super) needed: Vec<FunctionId>,
    pub(super) facts: Facts,
    /// Changes to what locals refer to. Whether those are fresh is known at the function's end.
    mutations: Vec<(Local, Span)>,
}

impl<'a> Scope<'a> {
    pub(super) fn find(&self, name: &str) -> Option<Local> {
        self.visible.get(name).copied()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible.keys().copied()
    }

    /// Whether the function has had a local of this name so far, in view or not.
    pub(super) fn has_had(&self, name: StringId) -> bool {
        self.variables.iter().any(|variable| variable.name == Some(name))
    }

    /// Whether `name` has been declared since there were `count` variables.
    pub(super) fn is_new(&self, name: &str, count: usize) -> bool {
        self.find(name).is_some_and(|local| local.0 >= count)
    }

    pub(super) fn is_hidden(&self, local: Local) -> bool {
        self.variables[local.0].name.is_none()
    }

    pub(super) fn load(&self, local: Local, span: Span) -> Expr {
        Expr::new(Node::Load(local), self.variables[local.0].ty, span)
    }

    pub(super) fn does(&mut self, deed: Deed, span: Span) {
        self.facts.deeds.push((deed, span));
    }

    /// Notes a change to a list, a map or a struct, with the local that holds it, if one does.
    pub(super) fn mutates(&mut self, holder: Option<Local>, span: Span) {
        match holder {
            Some(local) => self.mutations.push((local, span)),
            None => self.does(Deed::Mutates, span),
        }
    }

    pub(super) fn take_facts(&mut self) -> Facts {
        let shared = self.mutations.iter().filter(|(local, _)| !self.variables[local.0].is_fresh);
        self.facts.deeds.extend(shared.map(|&(_, span)| (Deed::Mutates, span)));
        std::mem::take(&mut self.facts)
    }

    pub(super) fn local_names(&self) -> Vec<Option<StringId>> {
        self.variables.iter().map(|variable| variable.name).collect()
    }
}

impl<'a> Checker<'a> {
    /// Runs `check`, and then forgets the names that it declared.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.scope.shadowed.len();
        let checked = check(self);
        for (name, before) in self.scope.shadowed.drain(count..).rev() {
            match before {
                Some(local) => self.scope.visible.insert(name, local),
                None => self.scope.visible.remove(name),
            };
        }
        checked
    }

    /// Runs `check` on code that no `break` or `continue` may leave, as it runs in a loop that the compiler made.
    pub(super) fn outside_loops<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let loops = std::mem::take(&mut self.scope.loops);
        let checked = check(self);
        self.scope.loops = loops;
        checked
    }

    /// A local that scripts cannot name. With a `name` for saves to use, it can live across a wait.
    pub(super) fn hidden(&mut self, name: Option<&str>, ty: TypeId) -> Local {
        let name = name.map(|name| self.string_id(name));
        self.scope.variables.push(Variable { name, ty, origin: Origin::Let, is_fresh: false });
        Local(self.scope.variables.len() - 1)
    }

    pub(super) fn declare_local(&mut self, name: &'a str, ty: TypeId, origin: Origin) -> Local {
        let local = self.hidden(Some(name), ty);
        self.scope.variables[local.0].origin = origin;
        self.scope.shadowed.push((name, self.scope.visible.insert(name, local)));
        local
    }

    /// Adds to `steps` the evaluation of `value`, and returns an expression that can be used any number of times.
    pub(super) fn keep(&mut self, value: Expr, name: Option<&str>, steps: &mut Vec<Expr>) -> Expr {
        match value.node {
            Node::Load(local) if self.scope.variables[local.0].origin != Origin::Var => value,
            _ if value.literal().is_some() => value,
            _ => {
                let local = self.hidden(name, value.ty);
                let span = value.span;
                steps.push(Expr::bind(local, value));
                self.scope.load(local, span)
            }
        }
    }
}
