//! Follows lists, maps, structs and function values into the functions that change or call them.
//!
//! A function that changes or calls its parameter does nothing by that itself: each caller does, by what it gives. What
//! cannot be followed is left to the VM, which refuses it when it runs.

use hashbrown::{HashMap, HashSet};
use runewheel_vm::{FunctionId, GlobalId, Span, TypeId};

use crate::effects::{Call, CallPosition, Callee, Facts};

/// A global or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Global(GlobalId),
    Field(TypeId, u32),
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Source {
    #[default]
    Unknown,
    /// The function has just made the value and, if it `is_deep`, all that the value holds.
    Own {
        is_deep: bool,
    },
    /// The value is a parameter or, if it `is_part`, lies inside one.
    Param {
        at: usize,
        is_part: bool,
    },
    /// The value is what this function gives.
    Result(FunctionId),
    Function(FunctionId),
    Place(Place),
    /// The value is, or lies inside, this constant.
    Constant(GlobalId),
    /// The value may be part of the game's state.
    Shared,
}

impl Source {
    /// The source of an element or a field of the value.
    pub(crate) fn part(self) -> Self {
        match self {
            Self::Own { is_deep: false } => Self::Shared,
            Self::Param { at, .. } => Self::Param { at, is_part: true },
            Self::Result(_) | Self::Function(_) => Self::Unknown,
            other => other,
        }
    }

    /// The source of a value that has either of two.
    pub(crate) fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Own { .. }, Self::Own { .. }) => Self::Own { is_deep: false },
            _ if self.is_shared() || other.is_shared() => Self::Shared,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Self::Place(_) | Self::Constant(_) | Self::Shared)
    }
}

/// What is done with a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Mutates,
    Calls(CallPosition),
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) action: Action,
    pub(crate) source: Source,
    pub(crate) span: Span,
    /// The function that the value has been handed to, and where that uses it.
    pub(crate) inside: Option<(FunctionId, Span)>,
}

/// An argument that a function could change or call.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub(crate) callee: FunctionId,
    pub(crate) at: usize,
    pub(crate) source: Source,
    pub(crate) standing: CallPosition,
    pub(crate) span: Span,
}

/// Turns each function's `uses` into the calls that it is known to make, and leaves those that change shared values.
pub(crate) fn resolve(facts: &mut [Facts]) {
    let (mut pending, mut given) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (id, facts) in (0..).map(FunctionId).zip(&mut *facts) {
        pending.extend(facts.uses.drain(..).rev().map(|it| (id, it)));
        facts.handovers.drain(..).for_each(|it| given.entry((it.callee, it.at)).or_default().push((id, it)));
    }
    let mut followed = HashSet::new();
    while let Some((id, found @ Use { action, source, span, inside })) = pending.pop() {
        let source = match source {
            Source::Result(callee) => {
                facts[callee.index()].gives.filter(|it| !matches!(it, Source::Param { .. })).unwrap_or_default()
            }
            other => other,
        };
        let (owner, facts) = (facts[id.index()].owner, &mut facts[id.index()]);
        let mut call = |callee, standing| facts.calls.push(Call { callee, standing, span });
        match (action, source) {
            (_, Source::Param { at, is_part }) if followed.insert((id, at, is_part, action)) => {
                for &(caller, handover) in given.get(&(id, at)).into_iter().flatten() {
                    let action = match (action, handover.standing) {
                        (Action::Calls(CallPosition::Alone), standing) => Action::Calls(standing),
                        (Action::Mutates, CallPosition::Forked) => continue,
                        _ => action,
                    };
                    let source = if is_part { handover.source.part() } else { handover.source };
                    pending.push((
                        caller,
                        Use { action, source, span: handover.span, inside: inside.or(Some((id, span))) },
                    ));
                }
            }
            (Action::Calls(standing), Source::Function(callee)) => call(Callee::Function(callee), standing),
            (Action::Calls(standing), Source::Place(place)) => {
                // What a mod puts in a place counts only against that mod.
                [0].into_iter()
                    .chain((owner != 0).then_some(owner))
                    .for_each(|it| call(Callee::Held(place, it), standing));
            }
            (Action::Mutates, source) if source.is_shared() => facts.uses.push(found),
            _ => {}
        }
    }
}
