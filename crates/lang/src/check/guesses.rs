//! The types of a closure's parameters where nothing states them, as in `let add = |x| x + n`.
//!
//! The function is checked once with them unknown, to see what they and the closure are used with, and then again.

use hashbrown::HashMap;
use runewheel_vm::{FunctionId, Span, Type, TypeId};

use super::Checker;
use crate::ast::{self, ExprKind, PatternKind};

/// A local whose type waits for a guess.
#[derive(Clone, Copy)]
pub(super) enum Unguessed<'a> {
    /// The parameter that is declared here.
    Param(Span),
    Closure(&'a ast::Lambda),
}

#[derive(Default)]
pub(super) struct Guesses {
    /// The type of each parameter, by its unit and its place.
    types: HashMap<(Option<FunctionId>, Span), TypeId>,
    /// The parameters that had no type in this attempt at the unit.
    open: Vec<Span>,
}

impl<'a> Checker<'a> {
    pub(super) fn guess_for(&self, param: &ast::Pattern) -> Option<TypeId> {
        self.guesses.types.get(&(self.scope.unit, param.span)).copied()
    }

    /// Declares the names of a parameter whose type is not known. If it `is_open`, that is for want of a guess.
    pub(super) fn abandon_param(&mut self, param: &'a ast::Pattern, is_open: bool) {
        self.abandon(param);
        self.guesses.open.extend(is_open.then_some(param.span));
        self.await_guess(param, Unguessed::Param(param.span));
    }

    /// Marks the local that a pattern has just been abandoned for.
    pub(super) fn await_guess(&mut self, pattern: &ast::Pattern, unguessed: Unguessed<'a>) {
        if let PatternKind::Name(name) = &pattern.kind
            && let Some(local) = self.scope.find(&name.text)
        {
            self.scope.variables[local.0].unguessed = Some(unguessed);
        }
    }

    fn unguessed(&mut self, name: &ast::Name) -> Option<Unguessed<'a>> {
        let (_, local) = if self.guesses.open.is_empty() { None } else { self.scope.reach(&name.text) }?;
        self.scope.variables[local.0].unguessed
    }

    /// Notes that a name stands where a value of `ty` is wanted.
    pub(super) fn note_wanted(&mut self, name: &ast::Name, ty: TypeId) {
        match (self.unguessed(name), self.plain_hint(Some(ty)).map(|ty| self.kind(ty).clone())) {
            (Some(Unguessed::Param(span)), _) => self.guess(span, ty, false),
            (Some(Unguessed::Closure(lambda)), Some(Type::Function(params, _))) => {
                lambda.params.iter().zip(params).for_each(|((param, _), ty)| self.guess(param.span, ty, true));
            }
            _ => {}
        }
    }

    /// Notes that the left operand of an operator has one of `ty` on its right.
    pub(super) fn note_operand(&mut self, operand: &ast::Expr, ty: TypeId) {
        if let ExprKind::Name(name) = &operand.kind {
            self.note_wanted(name, ty);
        }
    }

    /// Notes the arguments of a call if it is of a closure that waits for guesses, and tells whether it is.
    pub(super) fn note_unguessed_call(&mut self, name: &ast::Name, arguments: &'a [ast::Expr]) -> bool {
        let Some(Unguessed::Closure(lambda)) = self.unguessed(name) else { return false };
        for ((param, _), argument) in lambda.params.iter().zip(arguments) {
            if self.guesses.open.contains(&param.span)
                && let Ok(value) = self.infer(argument, self.guess_for(param))
            {
                self.guess(param.span, value.ty, true);
            }
        }
        true
    }

    /// What the closure `is_given` counts for more than what its body suggests, but an int will serve as a float.
    fn guess(&mut self, param: Span, ty: TypeId, is_given: bool) {
        if self.guesses.open.contains(&param) && !self.is_unknown(ty) && !self.has_bare_none(ty) && ty != TypeId::UNIT {
            let known = self.guesses.types.entry((self.scope.unit, param)).or_insert(ty);
            if (*known, ty) == (TypeId::INT, TypeId::FLOAT)
                || (is_given && (*known, ty) != (TypeId::FLOAT, TypeId::INT))
            {
                *known = ty;
            }
        }
    }

    /// Ends an attempt at a unit, and tells whether there is to be another. If not, what is still unknown is an error.
    pub(super) fn has_new_guesses(&mut self, unit: FunctionId, may_try_again: bool, is_put_aside: bool) -> bool {
        let open = std::mem::take(&mut self.guesses.open);
        let has_new = may_try_again && open.iter().any(|&span| self.guesses.types.contains_key(&(Some(unit), span)));
        for span in open.into_iter().filter(|_| !has_new && !is_put_aside) {
            self.error_with(span, "the type of this parameter is not known", "state it, as in `|count: int| …`");
        }
        has_new
    }
}
