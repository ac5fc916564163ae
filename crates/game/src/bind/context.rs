//! What Rust code can do to a game. It is the only way in.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use runewheel_vm::{Fault, MAX_NESTING, Record, Sink, TypeId};
use runewheel_world::{Row, World};

use super::View;
use super::component::in_record;
use crate::sim::{Arguments, Cx, GameHost, Output, deliver};

/// An event that has been sent and is yet to be delivered.
struct QueuedEvent {
    /// The receivers that were alive when the event was sent.
    rows: Vec<Row>,
    event: TypeId,
    /// Appends the arguments. Each handler gets a copy, as the collector would not know of one kept for the next.
    append: Box<Append>,
}

/// The events that a handler has sent.
pub(super) struct Outbox(Vec<QueuedEvent>);

type Append = dyn Fn(&mut Cx<'_>, &mut Arguments) -> Result<(), Fault>;

/// What a handler acts through. It also has the methods of a [`View`], which says what becomes of a mistake.
pub struct Context<'a> {
    pub(crate) view: View<'a>,
    outbox: Vec<QueuedEvent>,
}

impl<'a> Deref for Context<'a> {
    type Target = View<'a>;

    #[inline]
    fn deref(&self) -> &View<'a> {
        &self.view
    }
}

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(view: View<'a>) -> Self {
        Self { view, outbox: Vec::new() }
    }

    /// Delivers what has been sent, unless there was a fault in the handler or in what came after it.
    #[inline(always)]
    pub(crate) fn finish(&mut self, after: Result<(), Fault>) -> Result<(), Fault> {
        self.view.take_fault().and(after)?;
        Outbox(std::mem::take(&mut self.outbox)).post(&mut self.view.cx)
    }

    /// Runs handlers, and gives what they have sent, unless there was a fault.
    ///
    /// A destructor would be given the context's address, and the compiler could then keep none of the world in registers.
    /// So what the context owns is moved out of it, even after a panic.
    #[inline(always)]
    pub(super) fn run_to_end(self, run: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<Outbox, Fault> {
        let mut context = ManuallyDrop::new(self);
        let ran = catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || run(&mut context),
        ));
        let (mut fault, outbox) = (std::mem::take(&mut context.view.fault), std::mem::take(&mut context.outbox));
        let result = ran.unwrap_or_else(|panic| resume_unwind(panic));
        fault.take().and(result).map(|()| Outbox(outbox))
    }

    /// Whether there is anything for [`finish`](Self::finish) to do.
    #[inline]
    pub(crate) fn has_news(&self) -> bool {
        !self.outbox.is_empty() | self.view.has_fault()
    }

    #[inline]
    pub(crate) fn world_mut(&mut self) -> &mut World {
        &mut self.view.cx.host.world
    }

    pub(crate) fn output(&mut self) -> &mut Output {
        &mut self.view.cx.host.output
    }

    /// Runs something that may fault, and keeps the fault for when the handler has ended.
    #[track_caller]
    pub(crate) fn attempt<T, E: Into<Fault>>(&mut self, deed: impl FnOnce(&mut Cx<'_>) -> Result<T, E>) -> Option<T> {
        let result = deed(&mut self.view.cx).map_err(Into::into);
        self.or_fault(result)
    }

    /// Puts an event in the outbox, for some actors.
    #[track_caller]
    pub(crate) fn address<Event: Record>(&mut self, event: Event, rows: impl Iterator<Item = Row> + 'static) {
        let problem =
            || Fault::new(format_args!("{0} is not registered; add `.event::<{0}>()` to the `Game`", Event::NAME));
        let Some(ty) = self.or_fault(self.cx.host.cartridge.rust.event::<Event>().ok_or_else(problem)) else { return };
        let append = move |cx: &mut Cx<'_>, arguments: &mut Arguments| {
            let members = cx.program.types().members(ty).unwrap_or_default();
            let start = arguments.len();
            let mut sink = Sink { program: cx.program, heap: &mut cx.machine.memory.heap };
            arguments.resize(start + Event::SLOTS, 0);
            event.write_fields(|at| members[at], &mut arguments[start..], &mut sink).map_err(in_record::<Event>)
        };
        let rows = rows.filter(|&row| self.cx.host.world[row].is_alive()).collect();
        self.outbox.push(QueuedEvent { rows, event: ty, append: Box::new(append) });
    }
}

impl Outbox {
    /// Delivers the events.
    #[inline(always)]
    pub(super) fn post(self, cx: &mut Cx<'_>) -> Result<(), Fault> {
        // Only the parts are passed on. A context whose address is never taken can stay in registers.
        if self.0.is_empty() { Ok(()) } else { post(cx.reborrow(), self.0) }
    }
}

#[inline(never)]
fn post(mut cx: Cx<'_>, outbox: Vec<QueuedEvent>) -> Result<(), Fault> {
    if cx.host.nesting >= MAX_NESTING {
        return Err(Fault::too_deep());
    }
    cx.host.nesting += 1;
    // A receiver that the handler has destroyed since sending still gets the event, as it would from a script.
    let receivers = outbox.iter().flat_map(|queued| queued.rows.iter().copied());
    let mut late = Vec::from_iter(receivers.filter(|&row| !cx.host.world[row].is_alive()));
    late.sort_unstable();
    let is_reached = |host: &GameHost, row: Row| host.world[row].is_alive() || late.binary_search(&row).is_ok();
    let delivered =
        outbox.into_iter().try_for_each(|it| deliver(&mut cx, it.rows.into_iter(), is_reached, it.event, it.append));
    cx.host.nesting -= 1;
    delivered
}
