//! Matches the arguments of a call to its parameters: by position, by name, or else by their defaults.

use std::rc::Rc;

use runewheel_vm::{CompactSort, FunctionId, Span, TypeId};

use super::{Checked, Checker, all};
use crate::ast::{self, BLOCK_ARGUMENT, ExprKind};
use crate::tree::Expr;
use crate::{Diagnostic, Reported};

/// What a script declares with parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callable {
    Function(FunctionId),
    Event(TypeId),
    /// An enum, and the tag of one of its variants.
    Variant(TypeId, u32),
}

#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    /// The name, which is empty for a variant's value that has none.
    pub(super) name: &'a str,
    /// Where the name is declared.
    pub(super) span: Span,
    pub(super) ty: TypeId,
    pub(super) default: Option<FunctionId>,
}

/// Arguments in the order written, each with the position of its parameter.
pub(super) type Given<T> = Vec<(usize, T)>;

/// An argument's name, if it has one, and its value.
pub(super) fn split_name(argument: &ast::Expr) -> (Option<&ast::Name>, &ast::Expr) {
    if let ExprKind::Named(name, value) = &argument.kind { (Some(name), value) } else { (None, argument) }
}

impl<'a> Checker<'a> {
    pub(super) fn parameters_of(&self, callable: Callable) -> Rc<[Parameter<'a>]> {
        self.parameters.get(&callable).cloned().unwrap_or_default()
    }

    /// The position among `names` that an argument or a pattern is for. `seen` has those of the ones before it.
    pub(super) fn position<T>(
        &mut self,
        name: Option<&ast::Name>,
        names: &[&str],
        seen: &Given<T>,
        span: Span,
    ) -> Checked<usize> {
        let Some(ast::Name { text, span }) = name else {
            let is_in_place = seen.iter().enumerate().all(|(at, it)| it.0 == at);
            return if is_in_place {
                Ok(seen.len())
            } else {
                Err(self.error(span, "this follows one with a name, so it needs a name too"))
            };
        };
        match names.iter().position(|it| it == text) {
            Some(at) if seen.iter().any(|it| it.0 == at) => Err(self.error(*span, format!("`{text}` is given twice"))),
            Some(at) => Ok(at),
            None if text == BLOCK_ARGUMENT => {
                let help = "a block after a call is a closure for the last parameter that has no default";
                Err(self.error_with(*span, "this call takes no block", help))
            }
            None => Err(self.errors.push(
                Diagnostic::new(*span, format!("there is no parameter `{text}`"))
                    .suggest_or_list(text, names.iter().filter(|it| !it.is_empty())),
            )),
        }
    }

    /// Matches arguments to parameters, each of which has its name and whether it has a default.
    pub(super) fn arrange(
        &mut self,
        callee: &str,
        params: &[(&str, bool)],
        given: &'a [ast::Expr],
        usage: impl Fn(&Self) -> String,
        span: Span,
    ) -> Checked<Given<&'a ast::Expr>> {
        let (names, mut arranged) = (Vec::from_iter(params.iter().map(|it| it.0)), Vec::new());
        for (name, value) in given.iter().take(params.len()).map(split_name) {
            let is_block = name.is_some_and(|it| it.text == BLOCK_ARGUMENT);
            let at = match params
                .iter()
                .rposition(|it| !it.1)
                .filter(|&at| is_block && arranged.iter().all(|it: &(usize, _)| it.0 != at))
            {
                Some(at) => at,
                None => self.position(name, &names, &arranged, value.span)?,
            };
            arranged.push((at, value));
        }
        if let Some((name @ Some(ast::Name { text, .. }), block)) = given[arranged.len()..].last().map(split_name)
            && text == BLOCK_ARGUMENT
        {
            self.position(name, &names, &arranged, block.span)?;
        }
        let missing = params.iter().enumerate().find(|&(at, param)| !param.1 && arranged.iter().all(|it| it.0 != at));
        let callee = callee.strip_suffix(super::PRELUDE_SUFFIX).unwrap_or(callee);
        let is_by_position = given.iter().all(|it| split_name(it).0.is_none()) && params.iter().all(|it| !it.1);
        match missing {
            None if given.len() <= params.len() => Ok(arranged),
            Some((_, (name, _))) if !is_by_position && !name.is_empty() => Err(self.error_with(
                span,
                format!("this call of `{callee}` lacks `{name}`"),
                format!("it is `{}`", usage(self)),
            )),
            _ => Err(self.wrong_count(&format!("`{callee}`"), params.len(), given.len(), &usage(self), span)),
        }
    }

    pub(super) fn wrong_count(
        &mut self,
        callee: &str,
        expected: usize,
        found: usize,
        usage: &str,
        span: Span,
    ) -> Reported {
        let message =
            format!("{callee} takes {expected} argument{}, not {found}", if expected == 1 { "" } else { "s" });
        self.error_with(span, message, format!("it is `{usage}`"))
    }

    /// `name` with its parameters, as a message shows it.
    pub(super) fn usage(&self, name: &str, callable: Callable) -> String {
        let name = name.strip_suffix(super::PRELUDE_SUFFIX).unwrap_or(name);
        let param = |it: &Parameter<'_>| {
            let label =
                if matches!(callable, Callable::Function(_)) { format!("{}: ", it.name) } else { String::new() };
            label + &self.describe(it.ty) + if it.default.is_some() { " = …" } else { "" }
        };
        match Vec::from_iter(self.parameters_of(callable).iter().map(param)).join(", ") {
            params if params.is_empty() && !matches!(callable, Callable::Function(_)) => name.into(),
            params => format!("{name}({params})"),
        }
    }

    /// Checks the arguments that are given to what a script has declared as `name`.
    pub(super) fn given(
        &mut self,
        name: &str,
        callable: Callable,
        given: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Given<Expr>> {
        let params = self.parameters_of(callable);
        self.index_arguments(given, params.iter().map(|it| (it.name, Some(it.span), Some(it.ty))));
        let names = Vec::from_iter(params.iter().map(|it| (it.name, it.default.is_some())));
        let arranged = self.arrange(name, &names, given, |this| this.usage(name, callable), span)?;
        all(arranged.into_iter().map(|(at, value)| Ok((at, self.expect(value, params[at].ty)?))))
    }

    /// Puts values in the order of their positions. They are still evaluated as written, in `steps` if need be.
    pub(super) fn in_order(&mut self, mut given: Given<Expr>, steps: &mut Vec<Expr>) -> Given<Expr> {
        if !given.is_sorted_by_key(|it| it.0) && !given.iter().all(|it| it.1.is_simple()) {
            given = given.into_iter().map(|(at, value)| (at, self.keep(value, Some("#argument"), steps))).collect();
        }
        given.compact_sort_by_key(|it| it.0);
        given
    }

    /// All the operands of a call: any receiver, and then for each parameter what is given or else its default.
    pub(super) fn operands_of(
        &mut self,
        callable: Callable,
        this: Option<Expr>,
        given: Given<Expr>,
        steps: &mut Vec<Expr>,
        span: Span,
    ) -> Vec<Expr> {
        let given = this.map(|it| (0, it)).into_iter().chain(given.into_iter().map(|(at, value)| (at + 1, value)));
        let mut given = self.in_order(given.collect(), steps).into_iter().peekable();
        let mut operands = Vec::from_iter(given.next_if(|it| it.0 == 0).map(|it| it.1));
        for (param, at) in self.parameters_of(callable).iter().zip(1..) {
            let value = given.next_if(|it| it.0 == at).map(|it| it.1);
            operands.extend(value.or_else(|| param.default.map(|default| self.default_value(default, span))));
        }
        operands
    }
}
