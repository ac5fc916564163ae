//! Patterns. Each becomes a row of conditions that test a value and bind its parts.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::arguments::Callable;
use super::coverage::Covers;
use super::operators::is_variant;
use super::scope::Origin;
use super::{Checked, Checker, all};
use crate::Reported;
use crate::ast::{self, Pattern, PatternKind};
use crate::habits::help_for;
use crate::tree::{Expr, Local, Node};

/// The state of checking one pattern.
struct Matching {
    tests: Vec<Expr>,
    origin: Origin,
    /// How many variables there were before the pattern.
    start: usize,
    /// Whether the pattern may fail to match. If not, every name in it is a new local.
    is_test: bool,
    /// Whether the pattern is one of several choices, which cannot bind.
    is_choice: bool,
}

impl<'a> Checker<'a> {
    /// Declares the names of a pattern whose value had an error, so that using them is not another.
    pub(super) fn abandon(&mut self, pattern: &'a Pattern) {
        match &pattern.kind {
            PatternKind::Name(name) if self.enums.contains_key(&*name.text) => {}
            PatternKind::Name(name) => self.abandon_name(name),
            PatternKind::Tuple(parts) | PatternKind::Variant(_, _, parts) | PatternKind::Either(parts) => {
                parts.iter().for_each(|part| self.abandon(part))
            }
            PatternKind::Named(_, part) => self.abandon(part),
            _ => {}
        }
    }

    pub(super) fn abandon_name(&mut self, name: &'a ast::Name) {
        let ty = self.unknown();
        self.declare_local(name, ty, Origin::Var);
    }

    /// The conditions of a pattern. In one that `is_test`, a name at the top stands for the value in an optional.
    pub(super) fn lay_out(
        &mut self,
        pattern: &'a Pattern,
        value: Expr,
        origin: Origin,
        is_test: bool,
    ) -> Checked<(Vec<Expr>, Covers)> {
        let start = self.scope.variables.len();
        let mut matching = Matching { tests: Vec::new(), origin, start, is_test, is_choice: false };
        let covers = self.pattern(pattern, value, is_test, &mut matching).inspect_err(|_| self.abandon(pattern))?;
        Ok((matching.tests, covers))
    }

    /// The condition of `if let`, `while let` or `let … else`.
    pub(super) fn test_pattern(&mut self, pattern: &'a Pattern, value: Expr, origin: Origin) -> Checked {
        let (ty, span) = (value.ty, value.span);
        let (tests, covers) = self.lay_out(pattern, value, origin, true)?;
        if matches!(covers, Covers::Any) {
            let message = match self.kind(ty) {
                Type::Optional(_) => "this always matches".into(),
                _ => format!("this always matches: {} is never `none`", self.describe(ty)),
            };
            return Err(self.error_with(span, message, "use a plain `let`"));
        }
        Ok(Expr::condition(Node::All(tests), span))
    }

    /// The bindings of a pattern that must match every value.
    pub(super) fn destructure(&mut self, pattern: &'a Pattern, value: Expr, origin: Origin) -> Checked<Vec<Expr>> {
        match &pattern.kind {
            PatternKind::Name(name) => {
                let local = self.declare_local(name, value.ty, origin);
                Ok(vec![Expr::bind(local, value)])
            }
            PatternKind::Any | PatternKind::Tuple(_) => {
                let (tests, _) = self.lay_out(pattern, value, origin, false)?;
                if tests.iter().all(|test| matches!(test.node, Node::Bind(..))) {
                    Ok(tests)
                } else {
                    Err(self.refutable(pattern))
                }
            }
            _ => {
                self.abandon(pattern);
                Err(self.refutable(pattern))
            }
        }
    }

    fn refutable(&mut self, pattern: &Pattern) -> Reported {
        self.error_with(pattern.span, "this pattern may not match", "use `if let`, `let … else` or `match`")
    }

    /// The local for each item of a loop, and the bindings of its parts.
    pub(super) fn bind_item(
        &mut self,
        pattern: &'a Pattern,
        ty: TypeId,
        origin: Origin,
    ) -> Checked<(Local, Vec<Expr>)> {
        if let PatternKind::Name(name) = &pattern.kind {
            return Ok((self.declare_local(name, ty, origin), Vec::new()));
        }
        let item = self.hidden(Some("#item"), ty);
        Ok((item, self.destructure(pattern, self.scope.load(item, pattern.span), origin)?))
    }

    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        value: Expr,
        unwraps: bool,
        matching: &mut Matching,
    ) -> Checked<Covers> {
        let (ty, span) = (value.ty, pattern.span);
        let binds = matches!(&pattern.kind, PatternKind::Name(name) if !matching.is_test || !self.is_constant_pattern(name, ty));
        let test = |op, lhs, rhs| Expr::op(op, [lhs, rhs], TypeId::BOOL, span);
        match (&pattern.kind, self.kind(ty).clone()) {
            _ if self.is_unknown(ty) => Err(Reported),
            (PatternKind::Any, _) => {
                self.keep(value, Some("#part"), &mut matching.tests);
                Ok(Covers::Any)
            }
            (PatternKind::Either(choices), _) => self.either(choices, value, matching),
            (PatternKind::None, Type::Optional(payload)) => {
                let none = self.none(payload, span);
                matching.tests.push(self.equal(value, none, span));
                Ok(Covers::Case(0, Vec::new()))
            }
            (PatternKind::Name(name), Type::Optional(payload)) if binds && unwraps => {
                let local = self.bind_name(name, payload, matching)?;
                self.scope.variables[local.0].source = self.source_of(&value).part();
                matching.tests.push(Expr::condition(Node::Unwrap(local, Box::new(value)), span));
                Ok(Covers::Case(1, vec![Covers::Any]))
            }
            (PatternKind::Name(name), _) if binds => {
                let local = self.bind_name(name, ty, matching)?;
                self.scope.variables[local.0].source = self.source_of(&value);
                matching.tests.push(Expr::bind(local, value));
                Ok(Covers::Any)
            }
            (_, Type::Optional(payload)) => {
                let local = self.hidden(Some("#part"), payload);
                matching.tests.push(Expr::condition(Node::Unwrap(local, Box::new(value)), span));
                Ok(Covers::Case(1, vec![self.pattern(pattern, self.scope.load(local, span), false, matching)?]))
            }
            (PatternKind::Name(name), Type::Enum(_)) if !self.is_constant(name) => {
                self.variant_pattern(name, &[], value, matching)
            }
            (PatternKind::Name(name), _) => {
                self.name(name, Some(ty)).and_then(|constant| self.equals(value, constant, matching))
            }
            (PatternKind::Literal(literal), _) => {
                self.infer(literal, Some(ty)).and_then(|it| self.equals(value, it, matching))
            }
            (&PatternKind::Range(first, last), Type::Int) => {
                let value = self.keep(value, Some("#part"), &mut matching.tests);
                matching.tests.extend([
                    test(Op::Ge, value.clone(), Expr::int(first, span)),
                    test(Op::Le, value, Expr::int(last, span)),
                ]);
                Ok(Covers::Some)
            }
            (PatternKind::Tuple(parts), Type::Tuple(members)) if parts.len() == members.len() => {
                let value = self.keep(value, Some("#part"), &mut matching.tests);
                Ok(Covers::Case(0, self.parts(parts.iter().map(Some), &value, matching)?))
            }
            (PatternKind::Variant(Some(owner), ..), _)
                if !self.is_instance_of(owner, ty) && self.named_type(owner)? != ty =>
            {
                Err(self.unfit_pattern(ty, span))
            }
            (PatternKind::Variant(_, name, parts), Type::Enum(_)) => self.variant_pattern(name, parts, value, matching),
            (PatternKind::Variant(_, name, _), _) if let Some(help) = help_for(&name.text) => {
                Err(self.error_with(name.span, format!("Spell has no `{}`", name.text), help))
            }
            _ => Err(self.unfit_pattern(ty, span)),
        }
    }

    fn unfit_pattern(&mut self, ty: TypeId, span: Span) -> Reported {
        self.error(span, format!("this pattern cannot match {}", self.describe(ty)))
    }

    /// Whether a name in a pattern is a constant or a variant. One with a capital always is, so that a misspelt one is
    /// an error and not a new local.
    fn is_constant_pattern(&self, name: &ast::Name, ty: TypeId) -> bool {
        self.offer(name, |this| this.variants(this.plain_hint(Some(ty))));
        name.text.starts_with(char::is_uppercase) || self.hinted_enum(Some(ty), &name.text).is_some()
    }

    fn bind_name(&mut self, name: &'a ast::Name, ty: TypeId, matching: &Matching) -> Checked<Local> {
        if matching.is_choice {
            let help = "write `_`, or give each choice its own arm";
            return Err(self.error_with(name.span, "a pattern with `|` cannot bind a name", help));
        } else if self.scope.is_new(&name.text, matching.start) {
            return Err(self.error(name.span, format!("`{}` is bound twice", name.text)));
        }
        Ok(self.declare_local(name, ty, matching.origin))
    }

    fn equals(&mut self, value: Expr, constant: Expr, matching: &mut Matching) -> Checked<Covers> {
        let constant = self.coerce(constant, value.ty)?;
        let (span, literal) = (constant.span, constant.literal());
        matching.tests.push(self.equal(value, constant, span));
        Ok(if let Some(Op::Bool(truth)) = literal { Covers::Case(truth.into(), Vec::new()) } else { Covers::Some })
    }

    fn either(&mut self, choices: &'a [Pattern], value: Expr, matching: &mut Matching) -> Checked<Covers> {
        let span = value.span;
        let value = self.keep(value, Some("#part"), &mut matching.tests);
        let choices = all(choices.iter().map(|choice| {
            let mut inner = Matching { tests: Vec::new(), is_choice: true, ..*matching };
            let covers = self.pattern(choice, value.clone(), false, &mut inner)?;
            Ok((Expr::condition(Node::All(inner.tests), choice.span), covers))
        }))?;
        let (tests, covers) = choices.into_iter().unzip();
        matching.tests.push(Expr::condition(Node::Any(tests), span));
        Ok(Covers::Either(covers))
    }

    fn variant_pattern(
        &mut self,
        name: &ast::Name,
        parts: &'a [Pattern],
        value: Expr,
        matching: &mut Matching,
    ) -> Checked<Covers> {
        let (tag, payload) = self.expect_variant(value.ty, name)?;
        let span = name.span;
        let params = self.parameters_of(Callable::Variant(value.ty, tag));
        let split = |part: &'a Pattern| {
            if let PatternKind::Named(name, part) = &part.kind { (Some(name), &**part) } else { (None, part) }
        };
        // A variant's bare name matches whatever its values are, and so does a pattern with names for those that it leaves out.
        if parts.len() > params.len()
            || (parts.len() < params.len() && parts.last().is_some_and(|it| split(it).0.is_none()))
        {
            let usage = self.usage(&name.text, Callable::Variant(value.ty, tag));
            return Err(self.wrong_count(&format!("`{}`", name.text), params.len(), parts.len(), &usage, span));
        }
        let (names, mut given) = (Vec::from_iter(params.iter().map(|it| it.name)), Vec::new());
        for (name, part) in parts.iter().map(split) {
            name.and_then(|name| self.index_label(name, params.iter().map(|it| (it.name, Some(it.span), Some(it.ty)))));
            given.push((self.position(name, &names, &given, part.span)?, part));
        }
        let value = self.keep(value, Some("#part"), &mut matching.tests);
        matching.tests.push(is_variant(value.clone(), tag, span));
        let parts = (0..params.len()).map(|at| given.iter().find(|it| it.0 == at).map(|it| it.1));
        Ok(Covers::Case(tag, self.parts(parts, &Expr::op(Op::Payload(tag), [value], payload, span), matching)?))
    }

    /// Matches the members of `tuple`, which can be evaluated any number of times.
    fn parts(
        &mut self,
        parts: impl Iterator<Item = Option<&'a Pattern>>,
        tuple: &Expr,
        matching: &mut Matching,
    ) -> Checked<Vec<Covers>> {
        let members = self.member_types(tuple.ty);
        all((0..).zip(parts).zip(members).map(|((at, part), ty)| match part {
            None | Some(Pattern { kind: PatternKind::Any, .. }) => Ok(Covers::Any),
            Some(part) => self.pattern(part, Expr::op(Op::Member(at), [tuple.clone()], ty, part.span), false, matching),
        }))
    }
}
