//! Calls of natives. Arguments are checked from the left, and each narrows the overloads. The first that is left wins.

use hashbrown::HashSet;
use runewheel_vm::{
    Bindings, Bound, CompactSort, Effect, Import, ImportId, Op, Passing, Signature, Span, Style, Type, TypeId,
    TypePattern,
};

use super::arguments::{Given, split_name};
use super::declare::MAX_PARAMS;
use super::lambdas::deciding_answer;
use super::{Checked, Checker, all};
use crate::effects::Deed;
use crate::tree::Expr;
use crate::{Diagnostic, NotedCall, Reported, ast};

/// An overload that fits the arguments so far.
struct Candidate<'a> {
    native: &'a Signature,
    bindings: Bindings,
    /// What each argument is converted to.
    types: Vec<TypeId>,
    /// Whether an int that is no literal is converted for it. Any other overload comes first.
    is_last_resort: bool,
}

impl<'a> Checker<'a> {
    /// The methods or properties of this name that values of `ty` have.
    pub(super) fn methods_of(&mut self, ty: TypeId, name: &str, style: Style) -> Vec<&'a Signature> {
        let named = self.natives.get(&*format!(".{name}")).into_iter().flatten().copied();
        named
            .filter(|it| it.style == style && it.params[0].1.matches(&mut self.module.types, ty, &mut [None; 2]))
            .collect()
    }

    /// A call of one of the natives that stand for operators, with operands that are known to fit.
    pub(super) fn operator(&mut self, name: &str, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
        let operands = operands.into();
        let params: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
        // A host may have given a native of its own the same name, and those come first.
        let native = self.natives[name].iter().rfind(|it| it.apply(&mut self.module.types, &params).is_some());
        self.import(native.copied().expect("the operands were checked"), operands, span)
    }

    fn import(&mut self, native: &Signature, arguments: Vec<Expr>, span: Span) -> Expr {
        let params: Vec<_> = arguments.iter().map(|argument| argument.ty).collect();
        let result = native.apply(&mut self.module.types, &params).expect("the arguments were checked");
        let id = ImportId::at(self.imports.insert_full(Import { name: native.name.clone(), params, result }).0);
        Expr::op(Op::CallNative(id), arguments, result, span)
    }

    /// Puts named arguments in the order of the first overload that has those names, and keeps the overloads that agree.
    /// Each comes with its position as written.
    fn arrange_for_native(
        &mut self,
        candidates: &mut Vec<Candidate<'a>>,
        skipped: usize,
        given: &'a [ast::Expr],
    ) -> Checked<Given<&'a ast::Expr>> {
        let names_of = |it: &Candidate<'a>| Vec::from_iter(it.native.params[skipped..].iter().map(|(name, _)| &**name));
        let named = Vec::from_iter(given.iter().filter_map(|it| split_name(it).0));
        if named.is_empty() {
            return Ok(given.iter().enumerate().collect());
        }
        let has_all = |it: &&Candidate<'a>| named.iter().all(|name| names_of(it).contains(&&*name.text));
        let (names, mut arranged) = (names_of(candidates.iter().find(has_all).unwrap_or(&candidates[0])), Vec::new());
        for (written, (name, value)) in given.iter().map(split_name).enumerate() {
            arranged.push((self.position(name, &names, &arranged, value.span)?, (written, value)));
        }
        candidates.retain(|it| names_of(it) == names);
        arranged.compact_sort_by_key(|it| it.0);
        Ok(arranged.into_iter().map(|it| it.1).collect())
    }

    pub(super) fn native(
        &mut self,
        overloads: Vec<&'a Signature>,
        receiver: Option<Expr>,
        given: &'a [ast::Expr],
        name: &ast::Name,
        result_hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        self.index_native(name, &overloads, receiver.iter().len(), given);
        match overloads[0].passing {
            Passing::Plain => {}
            Passing::Named => return self.native_with_names(overloads[0], receiver, given, span),
            Passing::Template => return self.native_of_template(overloads[0], given, span),
        }
        let skipped = usize::from(receiver.is_some());
        let mut candidates = self.candidates(&overloads, skipped, given.len(), name, span)?;
        let given = self.arrange_for_native(&mut candidates, skipped, given)?;
        let mut arguments = Vec::from_iter(receiver);
        let mut steps = Vec::new();

        for position in 0..skipped + given.len() {
            if let Some(argument) = position.checked_sub(skipped).map(|at| given[at].1) {
                let argument = match (candidates[0].native.param(position), arguments.first_mut()) {
                    (Some((TypePattern::Lambda(result), _)), Some(list)) => {
                        let answer = deciding_answer(&candidates[0].native.name);
                        self.lambda(list, argument, result, answer, &mut steps)?
                    }
                    // In `let bag: [Item] = recall("bag", [])`, only the result tells the type of the argument.
                    (Some((pattern @ &TypePattern::Variable(variable, Bound::Data | Bound::Any), _)), Some(_))
                        if *pattern == candidates[0].native.result
                            && candidates[0].bindings[variable as usize].is_none() =>
                    {
                        let value = self.infer(argument, result_hint)?;
                        match result_hint.filter(|&hint| self.has_bare_none(value.ty) && self.fits(&value, hint)) {
                            Some(hint) => self.coerce(value, hint)?,
                            None => value,
                        }
                    }
                    _ => {
                        let hint = self.hint(&candidates, position);
                        self.infer(argument, hint)?
                    }
                };
                arguments.push(argument);
            }

            candidates = self.narrow(candidates, position, &arguments[position])?;
        }

        let Candidate { native, types, .. } = candidates.swap_remove(0);
        self.check_width(types.iter().copied(), "arguments", span);
        let arguments = all(arguments.into_iter().zip(types).map(|(argument, ty)| self.coerce(argument, ty)))?;
        let written = (0..skipped).chain(given.iter().map(|it| skipped + it.0));
        let mut arguments = Vec::from_iter(written.zip(arguments.into_iter().enumerate()));
        arguments.compact_sort_by_key(|it| it.0);
        let arguments = self.in_order(arguments.into_iter().map(|it| it.1).collect(), &mut steps);
        self.call_native(native, arguments.into_iter().map(|it| it.1).collect(), steps, span)
    }

    /// Calls a native after some `steps`, with arguments that fit it, and notes what it does.
    pub(super) fn call_native(
        &mut self,
        native: &Signature,
        arguments: Vec<Expr>,
        steps: Vec<Expr>,
        span: Span,
    ) -> Checked {
        let skipped = usize::from(native.style != Style::Function);
        if native.effect == Effect::ChangesReceiver {
            self.mutates(&arguments[0], span)?;
        }
        if let Some(last) = arguments.last().filter(|_| self.interface.noted.contains(&&*native.name)) {
            let text_of = |argument: &Expr| match argument.literal() {
                Some(Op::String(text) | Op::Name(_, text)) => Some(self.strings[text.index()].clone()),
                _ => None,
            };
            let named = arguments.iter().skip(skipped + 1).step_by(2).filter(|_| native.passing == Passing::Named);
            let (literal, names) =
                (text_of(&arguments[skipped]), named.filter_map(|it| Some((text_of(it)?, it.span))).collect());
            self.scope.facts.noted.push(NotedCall { native: native.name.clone(), literal, names, ty: last.ty, span });
        }
        let keeps_quotient =
            ["min", "max", "clamp", "abs"].contains(&&*native.name) && native.result == TypePattern::Basic(TypeId::INT);
        let quotient = arguments.iter().find_map(|it| it.quotient).filter(|_| keeps_quotient);
        let call = Expr { quotient, ..self.import(native, arguments, span) }.after(steps);
        match native.effect {
            Effect::Pure | Effect::ChangesReceiver => {}
            Effect::Reads => self.scope.does(Deed::Reads, span),

            Effect::Changes => self.scope.does(Deed::Changes, span),
            Effect::Random => self.scope.does(Deed::Random, span),
            Effect::Draws => self.scope.does(Deed::Draws, span),
            Effect::Fails => return Ok(Expr::op(Op::Trap, [call], TypeId::UNIT, span)),
        }
        Ok(call)
    }

    /// The overloads that take `count` arguments after the `skipped` receiver.
    fn candidates(
        &mut self,
        overloads: &[&'a Signature],
        skipped: usize,
        count: usize,
        name: &ast::Name,
        span: Span,
    ) -> Checked<Vec<Candidate<'a>>> {
        if count > MAX_PARAMS {
            return Err(self.error(span, format!("there cannot be more than {MAX_PARAMS} arguments")));
        }
        let fitting = overloads.iter().filter(|native| native.takes(skipped + count));
        let candidates: Vec<_> = fitting
            .map(|&native| Candidate { native, bindings: [None; 2], types: Vec::new(), is_last_resort: false })
            .collect();
        if !candidates.is_empty() {
            return Ok(candidates);
        }
        let usage = overloads.iter().map(ToString::to_string).collect::<Vec<_>>().join("` or `");
        let nearest = overloads.iter().map(|it| it.params.len() - skipped).min_by_key(|it| it.abs_diff(count));
        Err(self.wrong_count(&format!("`{}`", name.text), nearest.unwrap_or(0), count, &usage, span))
    }

    /// The type that the first candidate wants at `position`.
    fn hint(&mut self, candidates: &[Candidate<'a>], position: usize) -> Option<TypeId> {
        let first = &candidates[0];
        let (pattern, variadic) = candidates[0].native.param(position)?;
        pattern.resolve(&mut self.module.types, &first.bindings).filter(|_| !variadic)
    }

    fn narrow(
        &mut self,
        candidates: Vec<Candidate<'a>>,
        position: usize,
        argument: &Expr,
    ) -> Checked<Vec<Candidate<'a>>> {
        let (mut kept, mut wanted) = (Vec::new(), Vec::new());
        for mut candidate in candidates {
            let Some((pattern, variadic)) = candidate.native.param(position) else { continue };
            let bindings = if variadic { &mut [None; 2] } else { &mut candidate.bindings };
            let known = pattern.resolve(&mut self.module.types, bindings);
            let fits = match known {
                Some(ty) => self.fits(argument, ty),
                None => argument.ty != TypeId::UNIT && pattern.matches(&mut self.module.types, argument.ty, bindings),
            };
            if fits {
                candidate.is_last_resort |= known.is_some_and(|ty| !self.fits_as_written(argument, ty));
                candidate.types.push(known.unwrap_or(argument.ty));
                kept.push(candidate);
            } else {
                wanted.push((candidate.native, pattern, known));
            }
        }
        kept.compact_sort_by_key(|it| it.is_last_resort);
        if kept.is_empty() { Err(self.unfit_argument(&wanted, argument)) } else { Ok(kept) }
    }

    fn unfit_argument(&mut self, wanted: &[(&Signature, &TypePattern, Option<TypeId>)], argument: &Expr) -> Reported {
        let mut expected: Vec<_> = wanted
            .iter()
            .map(|&(_, pattern, known)| known.map_or_else(|| phrase(pattern), |ty| self.describe(ty)))
            .collect();
        let mut seen = HashSet::new();
        expected.retain(|phrase| seen.insert(phrase.clone()));
        let found = match (wanted[0].1, self.kind(argument.ty)) {
            (TypePattern::Lambda(_), &Type::List(result)) => result,
            _ => argument.ty,
        };
        let error = Diagnostic::new(
            argument.span,
            format!("expected {}, found {}", expected.join(" or "), self.describe(found)),
        );
        let help = wanted.iter().find_map(|it| self.conversion(found, it.2?));
        self.errors.push(error.or_help(help).or_help(Some(format!("it is `{}`", wanted[0].0))))
    }
}

/// What a parameter with variables takes, in words.
fn phrase(pattern: &TypePattern) -> String {
    match pattern {
        TypePattern::Variable(_, Bound::Any) => "a value".into(),
        TypePattern::Variable(_, Bound::Ordered) => "a number, a string or a tuple of those".into(),
        TypePattern::Variable(_, Bound::Reference) => "a list, a map or a struct".into(),
        TypePattern::Variable(_, Bound::Key) => "a value with no list or map in it".into(),
        TypePattern::Variable(_, Bound::Component) => "a component".into(),
        TypePattern::Variable(_, Bound::Event) => "an event".into(),
        TypePattern::Variable(_, Bound::Data) => "data, which holds no actor, component, fiber or function".into(),
        TypePattern::Settings(_, false) => "a component's name".into(),
        TypePattern::Settings(_, true) => "a component with its fields, such as `Health { points: 3 }`".into(),
        TypePattern::Lambda(result) => phrase(result),
        TypePattern::List(_) => "a list".into(),
        other => other.to_string(),
    }
}
