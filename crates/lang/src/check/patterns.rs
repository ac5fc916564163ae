//! Patterns. Each becomes a row of conditions that test a value and bind its parts.

use runewheel_vm::{Op, Span, Type, TypeId};

use super::coverage::{Covers, missing};
use super::operators::is_variant;
use super::scope::Origin;
use super::{Checked, Checker, Symbol, all};
use crate::Reported;
use crate::ast::{self, Pattern, PatternKind};
use crate::tree::{Expr, Local, Node};

/// The state of checking one pattern.
struct Matching {
    tests: Vec<Expr>,
    origin: Origin,
    /// How many variables there were before it.
    start: usize,
    /// Whether it is one of several choices, which cannot bind.
    is_choice: bool,
}

impl<'a> Checker<'a> {
    /// Declares the names of a pattern whose value had an error, so that using them is not another.
    pub(super) fn abandon(&mut self, pattern: &'a Pattern) {
        match &pattern.kind {
            PatternKind::Name(name) => {
                let ty = self.unknown();
                self.declare_local(&name.text, ty, Origin::Var);
            }
            PatternKind::Tuple(parts) | PatternKind::Variant(_, _, parts) => {
                parts.iter().for_each(|part| self.abandon(part))
            }
            _ => {}
        }
    }

    /// `unwraps` says whether a name at the top stands for the value inside an optional.
    fn lay_out(
        &mut self,
        pattern: &'a Pattern,
        value: Expr,
        origin: Origin,
        unwraps: bool,
    ) -> Checked<(Vec<Expr>, Covers)> {
        let mut matching = Matching { tests: Vec::new(), origin, start: self.scope.variables.len(), is_choice: false };
        let covers = self.pattern(pattern, value, unwraps, &mut matching).inspect_err(|_| self.abandon(pattern))?;
        Ok((matching.tests, covers))
    }

    /// The condition of `if let`, `while let` or `let … else`.
    pub(super) fn test_pattern(&mut self, pattern: &'a Pattern, value: Expr, origin: Origin) -> Checked {
        let (ty, span) = (value.ty, value.span);
        let (tests, covers) = self.lay_out(pattern, value, origin, true)?;
        if matches!(covers, Covers::Any) {
            return Err(self.error_with(
                span,
                format!("this always matches: {} is never `none`", self.describe(ty)),
                "use a plain `let`",
            ));
        }
        Ok(Expr::condition(Node::All(tests), span))
    }

    /// The bindings of a pattern that must match every value.
    pub(super) fn destructure(&mut self, pattern: &'a Pattern, value: Expr, origin: Origin) -> Checked<Vec<Expr>> {
        match &pattern.kind {
            PatternKind::Name(name) => {
                let local = self.declare_local(&name.text, value.ty, origin);
                Ok(vec![Expr::statement(Node::Bind(local, Box::new(value)), pattern.span)])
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
            return Ok((self.declare_local(&name.text, ty, origin), Vec::new()));
        }
        let item = self.hidden(Some("#item"), ty);
        Ok((item, self.destructure(pattern, self.scope.load(item, pattern.span), origin)?))
    }

    /// The conditions of a `match`, and its values. The last value, which has no condition, is never reached.
    pub(super) fn arms(
        &mut self,
        value: &'a ast::Expr,
        arms: &'a [ast::Arm],
        steps: &mut Vec<Expr>,
        mut outcome: impl FnMut(&mut Self, &'a ast::Expr) -> Checked,
        span: Span,
    ) -> Checked<(Vec<Expr>, Vec<Expr>)> {
        let value = self.infer(value, None)?;
        let (value, mut rows) = (self.keep(value, Some("#match"), steps), Vec::new());
        let branches = all(arms.iter().map(|arm| {
            self.scoped(|this| {
                let laid_out = this.lay_out(&arm.pattern, value.clone(), Origin::Let, true);
                let guard = arm.guard.as_ref().map(|guard| this.condition(guard)).transpose();
                let (result, (mut tests, covers), guard) = (outcome(this, &arm.value)?, laid_out?, guard?);
                if matches!(rows.last(), Some(Covers::Any)) {
                    let help =
                        "an earlier arm matches everything; a name that is no variant or constant binds the value";
                    return Err(this.error_with(arm.pattern.span, "this arm is never reached", help));
                }
                rows.extend(guard.is_none().then_some(covers));
                tests.extend(guard);
                Ok((Expr::condition(Node::All(tests), arm.pattern.span), result))
            })
        }))?;
        if let Some(example) = missing(&self.module.types, &rows, value.ty) {
            return Err(self.error_with(
                span,
                format!("this `match` has no arm for `{example}`"),
                "add one, or `_ => …` for all the rest",
            ));
        }
        let (conditions, mut values): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
        values.push(Expr::op(Op::Trap, [], TypeId::UNIT, span));
        Ok((conditions, values))
    }

    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        value: Expr,
        unwraps: bool,
        matching: &mut Matching,
    ) -> Checked<Covers> {
        let (ty, span) = (value.ty, pattern.span);
        let binds = matches!(&pattern.kind, PatternKind::Name(name) if !self.is_constant_pattern(name, ty));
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
                matching.tests.push(Expr::condition(Node::Unwrap(local, Box::new(value)), span));
                Ok(Covers::Case(1, vec![Covers::Any]))
            }
            (PatternKind::Name(name), _) if binds => {
                let local = self.bind_name(name, ty, matching)?;
                matching.tests.push(Expr::statement(Node::Bind(local, Box::new(value)), span));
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
                Ok(Covers::Case(0, self.parts(parts, &value, matching)?))
            }
            (PatternKind::Variant(Some(owner), ..), _) if self.named_type(owner)? != ty => {
                Err(self.unfit_pattern(ty, span))
            }
            (PatternKind::Variant(_, name, parts), Type::Enum(_)) => self.variant_pattern(name, parts, value, matching),
            (PatternKind::Variant(_, name, _), _) if let Some(help) = crate::habits::help_for(&name.text) => {
                Err(self.error_with(name.span, format!("Spell has no `{}`", name.text), help))
            }
            _ => Err(self.unfit_pattern(ty, span)),
        }
    }

    fn unfit_pattern(&mut self, ty: TypeId, span: Span) -> Reported {
        self.error(span, format!("this pattern cannot match {}", self.describe(ty)))
    }

    fn is_constant(&self, name: &ast::Name) -> bool {
        matches!(self.symbols.get(&*name.text), Some(&(Symbol::Global(id), _)) if self.module.globals[id.index()].constant)
    }

    /// A name with a capital is a constant or a variant, so that a misspelt one is an error and not a new local.
    fn is_constant_pattern(&self, name: &ast::Name, ty: TypeId) -> bool {
        name.text.starts_with(char::is_uppercase) || self.hinted_enum(Some(ty), &name.text).is_some()
    }

    fn bind_name(&mut self, name: &'a ast::Name, ty: TypeId, matching: &Matching) -> Checked<Local> {
        if matching.is_choice {
            return Err(self.error_with(
                name.span,
                "a pattern with `|` cannot bind a name",
                "write `_`, or give each choice its own arm",
            ));
        } else if self.scope.is_new(&name.text, matching.start) {
            return Err(self.error(name.span, format!("`{}` is bound twice", name.text)));
        }
        Ok(self.declare_local(&name.text, ty, matching.origin))
    }

    fn equals(&mut self, value: Expr, constant: Expr, matching: &mut Matching) -> Checked<Covers> {
        let constant = self.coerce(constant, value.ty)?;
        let (span, truth) =
            (constant.span, if let Some(Op::Bool(truth)) = constant.literal() { Some(truth) } else { None });
        matching.tests.push(self.equal(value, constant, span));
        Ok(truth.map_or(Covers::Some, |truth| Covers::Case(truth.into(), Vec::new())))
    }

    fn either(&mut self, choices: &'a [Pattern], value: Expr, matching: &mut Matching) -> Checked<Covers> {
        let (span, value) = (value.span, self.keep(value, Some("#part"), &mut matching.tests));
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
        let ((tag, payload), span) = (self.expect_variant(value.ty, name)?, name.span);
        let count = self.module.types.members(payload).unwrap_or_default().len();
        // A variant's bare name matches whatever its payload is.
        if !parts.is_empty() && parts.len() != count {
            return Err(self.wrong_count(&name.text, count, parts.len(), None, span));
        }
        let value = self.keep(value, Some("#part"), &mut matching.tests);
        matching.tests.push(is_variant(value.clone(), tag, span));
        let mut covers = self.parts(parts, &Expr::op(Op::Payload(tag), [value], payload, span), matching)?;
        covers.resize_with(count, || Covers::Any);
        Ok(Covers::Case(tag, covers))
    }

    /// Matches the members of `tuple`, which can be evaluated any number of times.
    fn parts(&mut self, parts: &'a [Pattern], tuple: &Expr, matching: &mut Matching) -> Checked<Vec<Covers>> {
        let members = self.module.types.members(tuple.ty).unwrap_or_default().to_vec();
        all((0..).zip(parts).zip(members).map(|((at, part), ty)| match part.kind {
            PatternKind::Any => Ok(Covers::Any),
            _ => self.pattern(part, Expr::op(Op::Member(at), [tuple.clone()], ty, part.span), false, matching),
        }))
    }
}
