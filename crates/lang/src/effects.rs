//! What each function does, through all of its calls, and whether it may do that where it is called.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use runewheel_vm::{Effect, FunctionId, Module, Span, TypeId};

use crate::flow::{Handover, Place, Source, Use};
use crate::{Diagnostic, Diagnostics, NotedCall};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    Waits,
    /// Reads a variable or the host.
    Reads,
    /// Changes a list, a map or a struct that the function did not make itself.
    Mutates,
    /// Changes a variable or the host.
    Changes,
    Random,
    Draws,
}

impl Deed {
    const COUNT: usize = 6;

    fn phrase(self) -> &'static str {
        match self {
            Self::Waits => "wait",
            Self::Reads => "depend on the game's state",
            Self::Mutates | Self::Changes => "change the game's state",
            Self::Random => "use random numbers",
            Self::Draws => "draw",
        }
    }

    fn statement(self) -> &'static str {
        match self {
            Self::Waits => "waits",
            Self::Reads => "depends on it",
            Self::Mutates => "changes a list, a map or a struct that it did not make",
            Self::Changes => "changes it",
            Self::Random => "uses random numbers",
            Self::Draws => "draws",
        }
    }
}

/// Where a function is called from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Other functions call the function.
    Function,
    Test,
    Migration,
    /// The host calls the function, as a handler that may wait.
    Fiber,
    /// The host calls the function, and needs it to end at once.
    Immediate,
    /// Code that is typed into a debugger or a console.
    Snippet,
    Draw,
    Variable,
    /// A constant's value or a field's default.
    Constant,
}

impl Role {
    pub(crate) fn may_wait(self) -> bool {
        !self.forbids().contains(&Deed::Waits)
    }

    fn forbids(self) -> &'static [Deed] {
        match self {
            Self::Function => &[],
            Self::Test | Self::Fiber => &[Deed::Draws],
            Self::Immediate | Self::Snippet | Self::Variable | Self::Migration => &[Deed::Waits, Deed::Draws],
            Self::Draw => &[Deed::Waits, Deed::Changes, Deed::Mutates, Deed::Random],
            Self::Constant => &[Deed::Waits, Deed::Random, Deed::Changes, Deed::Reads, Deed::Draws],
        }
    }

    /// What errors call the function that was declared as `name`.
    fn subject(self, name: &str) -> String {
        match self {
            Self::Function => format!("`{name}`"),
            Self::Test => "a test".into(),
            Self::Snippet => name.into(),
            Self::Migration => "a migration".into(),
            Self::Fiber | Self::Immediate | Self::Draw => format!("`on {name}`"),
            Self::Variable | Self::Constant => format!("the value of `{name}`"),
        }
    }

    fn help(self, deed: Deed) -> &'static str {
        match (self, deed) {
            (Self::Constant, _) => "use a `var`, or set it in `on start`",
            (Self::Draw, Deed::Mutates) => "do that in `on tick`, or work on a `.copy()`",
            (Self::Draw, _) => "do that in `on tick`, and keep the outcome in a field",
            (_, Deed::Draws) => "only `on draw` and the functions that it calls can draw",
            (Self::Immediate, _) => "wait in `on start`, or `fork` a function that waits",
            (Self::Migration | Self::Snippet, _) => "`fork` a function that waits",
            _ => "do that in `on start`",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Function(FunctionId),
    /// Any function of this type that is used as a value. That only decides whether the call is a wait site.
    Value(TypeId),
    /// Any function that the game, or the mod of this number, is seen to put in a place.
    Held(Place, usize),
}

/// Where a call stands in its statement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum CallPosition {
    /// The call stands where a wait could.
    Alone,
    /// The call stands inside an expression.
    Operand,
    Forked,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) callee: Callee,
    pub(crate) standing: CallPosition,
    pub(crate) span: Span,
}

/// What the checker saw in one function.
#[derive(Default)]
pub(crate) struct Facts {
    /// The number of the mod that the function is in, or 0 for the game.
    pub(crate) owner: usize,
    pub(crate) deeds: Vec<(Deed, Span)>,
    pub(crate) uses: Vec<Use>,
    pub(crate) handovers: Vec<Handover>,
    /// Where the function's result comes from.
    pub(crate) gives: Option<Source>,
    /// The functions that the function puts in places.
    pub(crate) stores: Vec<(Place, FunctionId)>,
    pub(crate) calls: Vec<Call>,
    /// The functions that the function uses as values, with their types.
    pub(crate) values: Vec<(FunctionId, TypeId)>,
    /// The functions that compute the constants and the fields' defaults that the function uses.
    pub(crate) constants: Vec<FunctionId>,
    pub(crate) noted: Vec<NotedCall>,
}

/// Where a function does something, and the call through which it does, if any.
type Witness = (Span, Option<Callee>);

/// What every function does.
pub(crate) struct Effects {
    deeds: HashMap<Callee, [Option<Witness>; Deed::COUNT]>,
    /// The functions that would wait if every function value that they call did.
    may_wait: HashSet<Callee>,
}

impl Effects {
    /// Works out the effects of functions whose facts have been [resolved](crate::flow::resolve).
    pub(crate) fn infer(facts: &[Facts], module: &Module) -> Self {
        let mut callers = HashMap::<Callee, Vec<(Callee, Call)>>::new();
        let mut pending = VecDeque::new();
        for (id, facts) in facts.iter().enumerate() {
            let this = Callee::Function(FunctionId::at(id));
            let mutations = facts.uses.iter().map(|it| (Deed::Mutates, it.span));
            pending.extend(facts.deeds.iter().copied().chain(mutations).map(|(deed, span)| (this, deed, (span, None))));
            for &call in &facts.calls {
                callers.entry(call.callee).or_default().push((this, call));
            }
            let values = facts.values.iter().map(|&(function, ty)| (function, Callee::Value(ty)));
            let stored = facts.stores.iter().map(|&(place, function)| (function, Callee::Held(place, facts.owner)));
            for (function, holder) in values.chain(stored) {
                let (callee, span) = (Callee::Function(function), module.functions[function.index()].code[0].1);
                callers.entry(callee).or_default().push((holder, Call { callee, standing: CallPosition::Alone, span }));
            }
        }
        let callers_of = |doer: Callee, deed: Deed| {
            // A forked function waits by itself, and a wait inside an expression is an error of its own.
            callers
                .get(&doer)
                .into_iter()
                .flatten()
                .filter(move |(_, call)| deed != Deed::Waits || call.standing == CallPosition::Alone)
        };
        let mut waiting = Vec::from_iter(pending.iter().filter(|it| it.1 == Deed::Waits).map(|it| it.0));
        let mut may_wait = HashSet::new();
        while let Some(doer) = waiting.pop() {
            if may_wait.insert(doer) {
                waiting.extend(callers_of(doer, Deed::Waits).map(|&(caller, _)| caller));
            }
        }
        let mut deeds = HashMap::<_, [Option<Witness>; Deed::COUNT]>::new();
        while let Some((doer, deed, witness)) = pending.pop_front() {
            let known @ None = &mut deeds.entry(doer).or_default()[deed as usize] else { continue };
            *known = Some(witness);
            let callers = callers_of(doer, deed).filter(|(caller, _)| !matches!(caller, Callee::Value(_)));
            pending.extend(callers.map(|&(caller, call)| (caller, deed, (call.span, Some(doer)))));
        }
        Self { deeds, may_wait }
    }

    /// What the VM checks when a function is called as a value.
    pub(crate) fn of(&self, function: FunctionId) -> runewheel_vm::Effects {
        let all = [
            (Deed::Reads, Effect::Reads),
            (Deed::Changes, Effect::Changes),
            (Deed::Random, Effect::Random),
            (Deed::Draws, Effect::Draws),
        ];
        let own = all.into_iter().filter(|&(deed, _)| self.witness(Callee::Function(function), deed).is_some());
        runewheel_vm::Effects::of(&Vec::from_iter(own.map(|(_, effect)| effect)))
    }

    fn witness(&self, doer: Callee, deed: Deed) -> Option<Witness> {
        self.deeds.get(&doer)?[deed as usize]
    }

    /// Whether a call needs to be a wait site.
    pub(crate) fn may_wait(&self, callee: Callee) -> bool {
        self.may_wait.contains(&callee)
    }

    /// Reports what a function does that its role forbids, and its waiting calls that stand inside expressions.
    pub(crate) fn check(&self, name: &str, role: Role, facts: &Facts, module: &Module, errors: &mut Diagnostics) {
        let forbidden = |deed: Deed, span| {
            Diagnostic::new(span, format!("{} cannot {}", role.subject(name), deed.phrase())).help(role.help(deed))
        };
        for &(deed, span) in facts.deeds.iter().filter(|(deed, _)| role.forbids().contains(deed)) {
            errors.report(|| forbidden(deed, span));
        }
        for &Use { span, inside, .. } in facts.uses.iter().filter(|_| role.forbids().contains(&Deed::Mutates)) {
            let note = inside.map(|(doer, at)| note(doer, "", Deed::Mutates, at, module));
            errors.report(|| Diagnostic { notes: Vec::from_iter(note), ..forbidden(Deed::Mutates, span) });
        }
        for &Call { callee, standing, span } in &facts.calls {
            // Where a fork may stand, it may do all but draw. Elsewhere it is an error by itself.
            let passes_on = |deed| {
                self.witness(callee, deed).is_some() && (standing != CallPosition::Forked || deed == Deed::Draws)
            };
            if let Some(&deed) = role.forbids().iter().find(|&&deed| passes_on(deed)) {
                errors.report(|| self.explain(forbidden(deed, span), callee, deed, module));
            } else if standing == CallPosition::Operand && self.witness(callee, Deed::Waits).is_some() {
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
        let way = if callee == Callee::Function(doer) { "" } else { ", which this call can reach," };
        error.note(note(doer, way, deed, span, module))
    }
}

fn note(doer: FunctionId, way: &str, deed: Deed, span: Span, module: &Module) -> String {
    let (name, file) = (&module.functions[doer.index()].name, &module.files[span.file.index()]);
    format!("`{name}`{way} {} at {file}:{}:{}", deed.statement(), span.line, span.column)
}

pub(crate) fn wait_in_expression(span: Span) -> Diagnostic {
    Diagnostic::new(span, "a call that waits cannot stand inside an expression")
        .help("make it a statement of its own, or the whole right side of `let`, `var`, `=` or `return`")
}

/// Every function, each after those that it calls and the initialisers of the constants that it uses.
pub(crate) fn dependencies_first(facts: &[Facts]) -> Vec<FunctionId> {
    // A function that is only named may never run, so in a cycle it gives way to what is called or read.
    let rough = post_order(facts, (0..facts.len()).map(FunctionId::at).collect(), true);
    post_order(facts, rough, false)
}

/// The functions that some roots lead to, each after those that it leads to.
fn post_order(facts: &[Facts], roots: Vec<FunctionId>, follows_values: bool) -> Vec<FunctionId> {
    let mut order = Vec::new();
    let mut seen = vec![false; facts.len()];
    let mut pending: Vec<_> = roots.into_iter().rev().map(|id| (id, false)).collect();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if !std::mem::replace(&mut seen[id.index()], true) {
            let Facts { calls, values, constants, .. } = &facts[id.index()];
            let called =
                calls.iter().filter_map(|call| if let Callee::Function(id) = call.callee { Some(id) } else { None });
            pending.push((id, true));
            pending.extend(
                called
                    .chain(values.iter().filter(|_| follows_values).map(|it| it.0))
                    .chain(constants.iter().copied())
                    .map(|id| (id, false)),
            );
        }
    }
    order
}
