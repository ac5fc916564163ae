//! The locals of the function that is being checked, and what it has been seen to do.

use hashbrown::HashMap;
use runewheel_vm::{FunctionId, GlobalId, Span, StringId, TypeId};

use super::Checker;
use super::guesses::Unguessed;
use super::sources::Holder;
use crate::effects::{Deed, Facts};
use crate::flow::{Action, Source, Use};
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
    /// The local is a closure's copy of one from around it.
    Captured,
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub(super) name: Option<StringId>,
    pub(super) ty: TypeId,
    pub(super) origin: Origin,
    /// Where the local's values come from.
    pub(super) source: Source,
    /// Where a `let` or a `var` declares the local, for as long as nothing has named it.
    pub(super) unused: Option<Span>,
    pub(super) unguessed: Option<Unguessed<'a>>,
    /// Where the local's name is declared, unless it is not written.
    pub(super) declared: Option<Span>,
}

/// A loop that is open.
pub(super) struct Loop<'a> {
    pub(super) label: Option<&'a str>,
    pub(super) has_break: bool,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) variables: Vec<Variable<'a>>,
    visible: HashMap<&'a str, Local>,
    /// For each name that has been brought into view, what it stood for before.
    shadowed: Vec<(&'a str, Option<Local>)>,
    /// The function, the global or the default that the code is written in.
    pub(super) unit: Option<FunctionId>,
    /// For a closure, the scope around it.
    pub(super) outer: Option<Box<Self>>,
    /// The name of each local that a closure has captured, with its copy and the original.
    pub(super) captures: Vec<(&'a str, Local, Local)>,
    /// The type of `self`.
    pub(super) this: Option<TypeId>,
    /// The type that `return` gives, or `None` where it cannot stand.
    pub(super) result: Option<TypeId>,
    /// Whether the first `return` is to give `result` its type.
    pub(super) infers_result: bool,
    pub(super) loops: Vec<Loop<'a>>,
    /// The value that the innermost `?.` has taken out of its optional.
    pub(super) unwrapped: Option<Local>,
    /// What is sure to hold a constant's value here, with the `depth` at which it was given that.
    pub(super) constants_held: Vec<(Holder, GlobalId, u32)>,
    /// How many blocks are open.
    pub(super) depth: u32,
    pub(super) may_wait: bool,
    /// The global variable whose first value is being checked, if any.
    pub(super) variable: Option<GlobalId>,
    /// The initialisers of the globals that must be checked before this function can be.
    pub(super) needed: Vec<FunctionId>,
    pub(super) facts: Facts,
    /// Changes to what locals refer to. Where those come from is known at the function's end.
    mutations: Vec<(Local, Span)>,
}

impl<'a> Scope<'a> {
    pub(super) fn find(&self, name: &str) -> Option<Local> {
        self.visible.get(name).copied()
    }

    /// The local of this name. A closure captures it, if it is one from around that.
    pub(super) fn reach(&mut self, name: &str) -> Option<(&'a str, Local)> {
        let captured = || self.captures.iter().find(|it| it.0 == name).map(|&(name, local, _)| (name, local));
        if let Some(found) = self.visible.get_key_value(name).map(|(&name, &local)| (name, local)).or_else(captured) {
            return Some(found);
        }
        let outer = self.outer.as_mut()?;
        let (name, original) = outer.reach(name)?;
        outer.variables[original.0].unused = None;
        let variable = outer.variables[original.0];
        let source = Some(variable.source).filter(|it| matches!(it, Source::Function(_))).unwrap_or_default();
        let local = Local(self.variables.len());
        self.variables.push(Variable { origin: Origin::Captured, source, ..variable });
        self.captures.push((name, local, original));
        Some((name, local))
    }

    /// The locals that are in view, without those around a closure.
    pub(super) fn own_names(&self) -> impl Iterator<Item = (&'a str, Local)> {
        self.visible.iter().map(|(&name, &local)| (name, local))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(self), |it| it.outer.as_deref()).flat_map(|it| it.visible.keys().copied())
    }

    /// Whether the function has had a local of this name so far, in view or not.
    pub(super) fn has_had(&self, name: StringId) -> bool {
        self.variables.iter().any(|variable| variable.name == Some(name))
    }

    /// Whether `name` has been declared since there were `count` variables.
    pub(super) fn is_new(&self, name: &str, count: usize) -> bool {
        self.find(name).is_some_and(|local| local.0 >= count)
    }

    pub(super) fn load(&self, local: Local, span: Span) -> Expr {
        Expr::new(Node::Load(local), self.variables[local.0].ty, span)
    }

    pub(super) fn does(&mut self, deed: Deed, span: Span) {
        self.facts.deeds.push((deed, span));
    }

    pub(super) fn uses(&mut self, action: Action, source: Source, span: Span) {
        self.facts.uses.push(Use { action, source, span, inside: None });
    }

    /// Notes a change to the list, the map or the struct in a local.
    pub(super) fn mutates_local(&mut self, local: Local, span: Span) {
        self.mutations.push((local, span));
    }

    pub(super) fn gives(&mut self, source: Source) {
        self.facts.gives = Some(self.facts.gives.map_or(source, |other| other.or(source)));
    }

    pub(super) fn take_facts(&mut self) -> Facts {
        for (local, span) in std::mem::take(&mut self.mutations) {
            self.uses(Action::Mutates, self.variables[local.0].source, span);
        }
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
        self.scope.depth += 1;
        let checked = check(self);
        self.scope.depth -= 1;
        self.scope.constants_held.retain(|&(.., depth)| depth <= self.scope.depth);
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
        self.scope.variables.push(Variable {
            name,
            ty,
            origin: Origin::Let,
            source: Source::Shared,
            unused: None,
            unguessed: None,
            declared: None,
        });
        Local(self.scope.variables.len() - 1)
    }

    pub(super) fn declare_local(&mut self, name: &'a crate::ast::Name, ty: TypeId, origin: Origin) -> Local {
        if name.text == "self" && self.scope.this.is_some() {
            self.error_with(name.span, "`self` is what the method was called on", "choose another name");
        }
        let local = self.declare_unwritten(&name.text, ty, origin);
        self.scope.variables[local.0].declared = Some(name.span);
        self.index_local(name, local);
        local
    }

    /// Declares a local whose name does not stand in the source, as `self` does not.
    pub(super) fn declare_unwritten(&mut self, name: &'a str, ty: TypeId, origin: Origin) -> Local {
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
                let (span, quotient) = (value.span, value.quotient);
                self.scope.variables[local.0].source = self.source_of(&value);
                steps.push(Expr::bind(local, value));
                Expr { quotient, ..self.scope.load(local, span) }
            }
        }
    }
}
