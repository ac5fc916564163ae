//! Waiting scripts as plain data, and how they are moved off the stack and back.

use smallvec::SmallVec;

use crate::code::Pc;
use crate::frames::CallFrame;
use crate::machine::STACK;
use crate::{Fault, FunctionId, Machine, Program, Span, StringId, TypeId, copy_slots};

/// How many slots a fiber holds without a buffer of its own.
const INLINE: usize = 7;

/// What a call that is suspended at a [`Site`] is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Awaits {
    /// The call has not begun. Only an [unstarted](Fiber::unstarted) call is at such a site.
    Start,
    Ticks,
    Function(FunctionId),
    /// Calling a function value of this type.
    Value(TypeId),
}

/// A place where a call can be suspended: its start, a `wait`, or a call of a function that waits.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) function: FunctionId,
    /// The site's position among its function's sites.
    pub(crate) ordinal: u32,
    pub(crate) awaits: Awaits,
    pub(crate) resume: Pc,
    /// How many slots the locals take.
    pub(crate) height: u32,
    /// The topmost local.
    pub(crate) locals: Option<LocalId>,
    /// The fuel that resuming costs, which is what calling the function does.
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
pub struct Fiber(pub(crate) SmallVec<[u64; INLINE]>);

/// One call of a suspended script.
pub struct WaitingCall<'a> {
    /// The function that was called.
    pub function: FunctionId,
    /// The wait site that the call is at, counting from 1 in its function. At 0 it has yet to start.
    pub site: u32,
    /// Where the wait site is in the source.
    pub span: Span,
    /// The name, type and value of every local in scope, outermost first.
    pub locals: Vec<(&'a str, TypeId, &'a [u64])>,
}

/// One of a function's wait sites, as a save may hold a call at it.
pub struct WaitSite<'a> {
    /// The name and the type of every local in scope, outermost first.
    pub locals: Vec<(&'a str, TypeId)>,
    /// The functions that the site may be calling. A `wait` has none.
    pub callees: Option<Vec<FunctionId>>,
}

impl Program {
    /// Whether a function has a wait site.
    pub fn can_wait(&self, function: FunctionId) -> bool {
        self.sites_of(function).len() > 1
    }

    /// A function's wait sites. The first is its site 1.
    pub fn wait_sites(&self, function: FunctionId) -> impl Iterator<Item = WaitSite<'_>> {
        self.sites[self.sites_of(function)][1..].iter().map(|site| {
            let callees = match site.awaits {
                Awaits::Start | Awaits::Ticks => None,
                Awaits::Function(callee) => Some(vec![callee]),
                Awaits::Value(ty) => Some(self.function_values().filter(|it| it.1 == ty).map(|it| it.0).collect()),
            };
            WaitSite { locals: site.declarations(self), callees }
        })
    }
}

impl Fiber {
    /// A call that begins when it is first resumed. `arguments` must be of the function's types.
    pub fn unstarted(program: &Program, function: FunctionId, arguments: &[u64]) -> Self {
        Self([program.sites_of(function).start as u64].iter().chain(arguments).copied().collect())
    }

    /// The fiber's outermost call as it was before it began, with the parameters as they stand.
    pub fn restarted(&self, program: &Program) -> Option<Self> {
        let (site, slots) = self.sites(program).next()?;
        let arguments = slots.get(..program.entries[site.function.index()].params_width.into())?;
        Some(Self::unstarted(program, site.function, arguments))
    }

    /// The logical bytes that the fiber holds.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.len() * size_of::<u64>()
    }

    /// The function that the fiber was started with, unless the fiber is empty.
    pub fn function(&self, program: &Program) -> Option<FunctionId> {
        self.sites(program).next().map(|(site, _)| site.function)
    }

    /// The fiber's calls, outermost first.
    pub fn calls<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = WaitingCall<'a>> {
        self.sites(program).map(|(site, slots)| {
            let name = |local: Local| Some(&*program.module().strings[local.name?.index()]);
            let named = site.locals(program, slots).filter_map(|(local, value)| Some((name(local)?, local.ty, value)));
            let mut locals: Vec<_> = named.collect();
            locals.reverse();
            WaitingCall { function: site.function, site: site.ordinal, span: site.span(program), locals }
        })
    }

    /// The site and the slots of each call, outermost first.
    #[inline]
    pub(crate) fn sites<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (&'a Site, &'a [u64])> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let site = &program.sites[*rest.split_off_first()? as usize];
            Some((site, rest.split_off(..site.height as usize)?))
        })
    }
}

impl Site {
    pub(crate) fn span(&self, program: &Program) -> Span {
        if self.awaits == Awaits::Start { program.span(self.function) } else { program.origin(self.resume - 1).1 }
    }

    /// The name and the type of each local, outermost first.
    pub(crate) fn declarations<'a>(&self, program: &'a Program) -> Vec<(&'a str, TypeId)> {
        let chain = std::iter::successors(self.locals, |&id| program.locals[id as usize].below);
        let name = |local: Local| local.name.map_or("", |name| &program.module().strings[name.index()]);
        let mut locals: Vec<_> = chain.map(|id| program.locals[id as usize]).map(|it| (name(it), it.ty)).collect();
        locals.reverse();
        locals
    }

    /// Each local with its part of `slots`, innermost first.
    pub(crate) fn locals<'a>(
        &self,
        program: &'a Program,
        mut slots: &'a [u64],
    ) -> impl Iterator<Item = (Local, &'a [u64])> {
        let chain = std::iter::successors(self.locals, |&id| program.locals[id as usize].below);
        chain.map_while(move |id| {
            let local = program.locals[id as usize];
            Some((local, slots.split_off(slots.len() - program.types().width(local.ty)..)?))
        })
    }
}

/// A run that has stopped at a wait.
#[derive(Clone, Copy)]
pub(crate) struct Pause {
    /// The frame that returns to the host. Those above it belong to the run.
    pub(crate) floor: usize,
    /// Where the innermost call's registers start.
    pub(crate) base: u32,
    /// The innermost call's wait site.
    pub(crate) site: u32,
}

impl Machine {
    /// Puts a fiber's calls on the empty stack and charges for them. Gives the place at which to go on.
    #[inline(always)]
    pub(crate) fn wake(&mut self, program: &Program, fiber: &Fiber) -> CallFrame {
        assert!(self.nesting == 0, "a fiber was resumed inside another script");
        let Some(site) = self.wake_one(program, fiber) else { return self.wake_calls(program, fiber) };
        self.frames.push(CallFrame { pc: 0, base: 0 });
        self.fuel.0 -= i64::from(site.fuel);
        CallFrame { pc: site.resume, base: 0 }
    }

    /// Puts a fiber's locals at the bottom of the stack and gives its site, if it is one call deep, as most are.
    #[inline(always)]
    pub(crate) fn wake_one<'a>(&mut self, program: &'a Program, fiber: &Fiber) -> Option<&'a Site> {
        let (&site, slots) = fiber.0.split_first()?;
        let site = Some(&program.sites[site as usize]).filter(|site| site.height as usize == slots.len())?;
        copy_slots(&mut self.stack[..], slots);
        Some(site)
    }

    fn wake_calls(&mut self, program: &Program, fiber: &Fiber) -> CallFrame {
        let (mut next, mut base) = (CallFrame { pc: 0, base: 0 }, 0);
        for (site, slots) in fiber.sites(program) {
            copy_slots(&mut self.stack[base as usize..], slots);
            self.frames.push(next);
            self.fuel.0 -= i64::from(site.fuel);
            next = CallFrame { pc: site.resume, base };
            base += site.height;
        }
        next
    }

    /// Makes `fiber` hold the calls of a run. What it grows by, beyond what is inline, counts as allocated.
    #[inline(always)]
    pub(crate) fn suspend(&mut self, program: &Program, pause: Pause, fiber: &mut Fiber) -> Result<(), Fault> {
        if self.frames.len == pause.floor + 1 && self.suspend_one(program, pause.base, pause.site, fiber) {
            return Ok(());
        }
        self.suspend_calls(program, pause, fiber)
    }

    /// Makes `fiber` hold the one call whose registers start at `base`, if that has as many locals as it had before.
    #[inline(always)]
    pub fn suspend_one(&self, program: &Program, base: u32, site: u32, fiber: &mut Fiber) -> bool {
        let [held_site, slots @ ..] = &mut fiber.0[..] else { return false };
        let fits = program.sites[site as usize].height as usize == slots.len();
        if fits {
            *held_site = site.into();
            copy_slots(slots, &self.stack[base as usize % STACK..][..slots.len()]);
        }
        fits
    }

    fn suspend_calls(&mut self, program: &Program, pause: Pause, fiber: &mut Fiber) -> Result<(), Fault> {
        let mut callers = self.frames.from(pause.floor);
        let start = callers.next().map_or(0, |host| host.base);
        let height = program.sites[pause.site as usize].height;
        // A call's registers start where its caller's locals end, as only locals lie under a wait site.
        let len = callers.len() + 1 + (pause.base + height - start) as usize;
        if len != fiber.0.len() {
            let growth = len.saturating_sub(fiber.0.len().max(INLINE));
            self.memory.heap.meter.spend(growth * size_of::<u64>())?;
            fiber.0.resize(len, 0);
            // Only a fiber's length is counted, so one that was once deep must not keep its capacity.
            if fiber.0.capacity() > 4 * len.max(INLINE) {
                fiber.0.shrink_to_fit();
            }
        }
        let mut rest = &mut fiber.0[..];
        for frame in callers {
            let Ok(site) = program.sites.binary_search_by_key(&frame.pc, |site| site.resume) else {
                fiber.0.clear();
                return Err(Fault::cannot_wait());
            };
            let locals = &self.stack[frame.base as usize..][..program.sites[site].height as usize];
            rest[0] = site as u64;
            copy_slots(&mut rest[1..], locals);
            rest = &mut rest[1 + locals.len()..];
        }
        rest[0] = pause.site.into();
        copy_slots(&mut rest[1..], &self.stack[pause.base as usize..][..height as usize]);
        Ok(())
    }
}
