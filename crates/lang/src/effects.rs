//! What each function does, through all of its calls, and whether it may do that where it is called.

use hashbrown::HashMap;
use runewheel_vm::{FunctionId, Module, Span, TypeId};

use crate::{Diagnostic, Diagnostics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    Waits,
    /// Reads a variable or the host.
    Reads,
    /// Changes a list, a map or a struct that it did not make itself.
    Mutates,
    /// Changes a variable or the host.
    Changes,
    Chance,
    Draws,
}

impl Deed {
    const COUNT: usize = 6;

    fn phrase(self) -> &'static str {
        match self {
            Self::Waits => "wait",
            Self::Reads => "depend on the game's state",
            Self::Mutates | Self::Changes => "change the game's state",
            Self::Chance => "use chance",
            Self::Draws => "draw",
        }
    }
}

/// Where a function is called from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Other functions.
    Function,
    /// The host, as a fiber: a test, or a handler that may wait.
    Fiber,
    /// The host, which needs it to end at once.
    Immediate,
    Draw,
    Variable,
    /// A constant's value or a field's default.
    Constant,
}

impl Role {
    fn forbids(self) -> &'static [Deed] {
        match self {
            Self::Function => &[],
            Self::Fiber => &[Deed::Draws],
            Self::Immediate | Self::Variable => &[Deed::Waits, Deed::Draws],
            Self::Draw => &[Deed::Waits, Deed::Changes, Deed::Mutates, Deed::Chance],
            Self::Constant => &[Deed::Waits, Deed::Chance, Deed::Changes, Deed::Reads, Deed::Draws],
        }
    }

    fn help(self, deed: Deed) -> &'static str {
        match (self, deed) {
            (Self::Constant, _) => "use a `var`, or set it in `on start`",
            (Self::Draw, Deed::Mutates) => {
                "do that in `on tick`, or work on a `.copy()` held by a `let` in the same function"
            }
            (Self::Draw, _) => "do that in `on tick`, and keep the outcome in a field",
            (_, Deed::Draws) => "only `on draw` and the functions that it calls can draw",
            (Self::Immediate, _) => "wait in `on start`, or `fork` a function that waits",
            _ => "do that in `on start`",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Function(FunctionId),
    /// Any function of this type that is used as a value.
    Value(TypeId),
}

/// How a call stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// Where a wait could.
    Alone,
    /// Inside an expression.
    Operand,
    Forked,
}

/// What the checker saw in one function.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) deeds: Vec<(Deed, Span)>,
    pub(crate) calls: Vec<(Callee, Standing, Span)>,
    /// The functions that it uses as values, with their types.
    pub(crate) values: Vec<(FunctionId, TypeId)>,
    /// The initialisers of the constants that it uses.
    pub(crate) constants: Vec<FunctionId>,
}

/// Where a function does something, and the call through which it does, if any.
type Witness = (Span, Option<Callee>);

/// What every function does.
pub(crate) struct Effects {
    deeds: HashMap<Callee, [Option<Witness>; Deed::COUNT]>,
}

impl Effects {
    pub(crate) fn infer(facts: &[Facts], module: &Module) -> Self {
        let mut callers = HashMap::<Callee, Vec<(Callee, Standing, Span)>>::new();
        let mut pending = std::collections::VecDeque::new();
        for (id, facts) in facts.iter().enumerate() {
            let this = Callee::Function(FunctionId::at(id));
            pending.extend(facts.deeds.iter().map(|&(deed, span)| (this, deed, (span, None))));
            for &(callee, standing, span) in &facts.calls {
                callers.entry(callee).or_default().push((this, standing, span));
            }
            for &(function, ty) in &facts.values {
                let span = module.functions[function.index()].code[0].1;
                callers.entry(Callee::Function(function)).or_default().push((Callee::Value(ty), Standing::Alone, span));
            }
        }
        let mut deeds = HashMap::<_, [Option<Witness>; Deed::COUNT]>::new();
        while let Some((doer, deed, witness)) = pending.pop_front() {
            let known = &mut deeds.entry(doer).or_default()[deed as usize];
            if known.is_none() {
                *known = Some(witness);
                // A forked function waits by itself, and a wait inside an expression is an error of its own.
                let reached = callers
                    .get(&doer)
                    .into_iter()
                    .flatten()
                    .filter(|it| deed != Deed::Waits || it.1 == Standing::Alone);
                pending.extend(reached.map(|&(caller, _, span)| (caller, deed, (span, Some(doer)))));
            }
        }
        Self { deeds }
    }

    fn witness(&self, doer: Callee, deed: Deed) -> Option<Witness> {
        self.deeds.get(&doer)?[deed as usize]
    }

    pub(crate) fn waits(&self, callee: Callee) -> bool {
        self.witness(callee, Deed::Waits).is_some()
    }

    /// Reports what a function does that its role forbids, and its waiting calls that stand inside expressions.
    pub(crate) fn check(&self, id: FunctionId, role: Role, facts: &Facts, module: &Module, errors: &mut Diagnostics) {
        let name = &module.functions[id.index()].name;
        let subject = match role {
            Role::Constant | Role::Variable => format!("the value of `{}`", name.rsplit(' ').next().unwrap_or(name)),
            _ if name.starts_with("test ") => "a test".into(),
            _ => format!("`{}`", name.rsplit('.').next().unwrap_or(name)),
        };
        let forbidden = |deed: Deed, span| {
            Diagnostic::new(span, format!("{subject} cannot {}", deed.phrase())).help(role.help(deed))
        };
        for &(deed, span) in facts.deeds.iter().filter(|(deed, _)| role.forbids().contains(deed)) {
            errors.report(|| forbidden(deed, span));
        }
        for &(callee, standing, span) in &facts.calls {
            let passes_on = |deed: Deed| {
                self.witness(callee, deed).is_some() && (deed != Deed::Waits || standing != Standing::Forked)
            };
            if let Some(&deed) = role.forbids().iter().find(|&&deed| passes_on(deed)) {
                errors.report(|| self.explain(forbidden(deed, span), callee, deed, module));
            } else if standing == Standing::Operand && self.waits(callee) {
                errors.report(|| self.explain(wait_in_expression(span), callee, Deed::Waits, module));
            }
        }
    }

    /// Notes where `callee` comes to do the deed.
    fn explain(&self, error: Diagnostic, callee: Callee, deed: Deed, module: &Module) -> Diagnostic {
        let chain = std::iter::successors(Some(callee), |&doer| self.witness(doer, deed)?.1);
        let Some((Callee::Function(doer), Some((span, _)))) = chain.last().map(|doer| (doer, self.witness(doer, deed)))
        else {
            return error;
        };
        let (name, file) = (&module.functions[doer.index()].name, &module.files[span.file.index()]);
        let way = if callee == Callee::Function(doer) { "" } else { ", which this call can reach," };
        error.note(format!("`{name}`{way} does {} at {file}:{}:{}", deed.phrase(), span.line, span.column))
    }
}

pub(crate) fn wait_in_expression(span: Span) -> Diagnostic {
    Diagnostic::new(span, "a call that waits cannot stand inside an expression")
        .help("make it a statement of its own, or the whole right side of `let`, `var`, `=` or `return`")
}

/// Every function, each after those that it calls and the initialisers of the constants that it uses.
pub(crate) fn dependencies_first(facts: &[Facts]) -> Vec<FunctionId> {
    let (mut order, mut seen) = (Vec::new(), vec![false; facts.len()]);
    let mut pending: Vec<_> = (0..facts.len()).rev().map(|id| (FunctionId::at(id), false)).collect();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if !std::mem::replace(&mut seen[id.index()], true) {
            let Facts { calls, values, constants, .. } = &facts[id.index()];
            let called =
                calls.iter().filter_map(|call| if let Callee::Function(id) = call.0 { Some(id) } else { None });
            pending.push((id, true));
            pending.extend(
                called.chain(values.iter().map(|it| it.0)).chain(constants.iter().copied()).map(|id| (id, false)),
            );
        }
    }
    order
}
