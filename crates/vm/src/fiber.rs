//! Waiting scripts, as plain data.

use smallvec::SmallVec;

use crate::code::Pc;
use crate::{FunctionId, Program, Span, StringId, TypeId};

/// A place where a call can be suspended: a `wait`, or a call of a function that waits.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) function: FunctionId,
    /// Its position among the function's sites.
    pub(crate) ordinal: u32,
    pub(crate) resume: Pc,
    /// The slots that the locals take.
    pub(crate) height: u32,
    /// The topmost local.
    pub(crate) locals: Option<LocalId>,
    /// Resuming costs what calling the function does.
    pub(crate) fuel: u32,
}

pub(crate) type LocalId = u32;

/// One entry of a stack, and a link to those below. Sites share their common locals this way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    pub(crate) below: Option<LocalId>,
    pub(crate) ty: TypeId,
    pub(crate) name: Option<StringId>,
}

/// A suspended script: for each call, outermost first, its wait site and then its locals. A small one is held inline.
#[derive(Clone, Debug, Default)]
pub struct Fiber(pub(crate) SmallVec<[u64; 7]>);

/// One call of a suspended script.
pub struct WaitingCall<'a> {
    /// The function that was called.
    pub function: FunctionId,
    /// Which of the function's wait sites it is at, counting from 0.
    pub site: u32,
    /// Where that is.
    pub span: Span,
    /// The name, type and value of every local in scope, outermost first.
    pub locals: Vec<(&'a str, TypeId, &'a [u64])>,
}

impl Fiber {
    /// The logical bytes that it holds.
    pub fn size(&self) -> usize {
        self.0.len() * size_of::<u64>()
    }

    /// Its calls, outermost first.
    pub fn calls<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = WaitingCall<'a>> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let site = &program.sites[*rest.split_off_first()? as usize];
            let mut slots = rest.split_off(..site.height as usize)?;
            let chain = std::iter::successors(site.locals, |&id| program.locals[id as usize].below);
            let named = chain.map(|id| program.locals[id as usize]).filter_map(|Local { ty, name, .. }| {
                let value = slots.split_off(slots.len() - program.types().width(ty)..)?;
                Some((&*program.module().strings[name?.index()], ty, value))
            });
            let mut locals: Vec<_> = named.collect();
            locals.reverse();
            let span = program.origin(site.resume - 1).1;
            Some(WaitingCall { function: site.function, site: site.ordinal, span, locals })
        })
    }
}
