//! What becomes of a fault. It ends one call, and is reported. If it passed a limit, its component also rests.

use std::rc::Rc;

use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, Fiber, Host, Outcome, Scalar, Severity, Span};
use runewheel_world::{ComponentStatus, FiberOwner, Row, Scope};

use super::{Cx, FaultReport, FaultSite, GameHost, Handler, Lifecycle, Report};

/// The most bytes of a fault's message that `on fault` is given.
const LONGEST_MESSAGE: usize = 1000;

/// Deals with a fault that has ended a call of a fiber owner's.
#[cold]
pub(crate) fn fail(cx: &mut Cx<'_>, fiber_owner: FiberOwner, fault: &Fault) {
    let mut consequence = String::new();
    if let FiberOwner::Component(row, instance) = fiber_owner {
        let state = cx.host.world.at(row).instances()[instance];
        let start = cx.host.cartridge.handlers[state.component.index()].of(Lifecycle::Start).and_then(Handler::script);
        let is_start = start.is_some() && fault.outermost() == start;
        if is_start {
            cx.host.world.set_status(row, instance, ComponentStatus::CutShort);
        }
        if is_start || fault.outermost().is_some_and(|function| cx.program.can_wait(function)) {
            queue_recovery(cx, row, instance, fault.message());
        }
        if fault.severity() >= Severity::Limit && !state.is_resting {
            let (scope, rate) = (Scope::Actor(cx.host.world[row].id), cx.host.cartridge.manifest.tick_rate);
            consequence = format!(", which rests for {} s", cx.host.world.rest(state.component, scope, rate));
        }
    }
    cx.host.report_fault(fiber_owner, fault, Some(&consequence));
}

/// Sees to it that a component's `on fault` runs in its next update, if it has one.
fn queue_recovery(cx: &mut Cx<'_>, row: Row, instance: usize, message: &str) {
    let GameHost { world, cartridge, limits, .. } = &mut *cx.host;
    let handler =
        cartridge.handlers[world.at(row).instances()[instance].component.index()].of_event(cartridge.fault_event);
    let Some(function) = handler.and_then(Handler::script).filter(|_| (world.waiting() as u64) < limits.fibers) else {
        return;
    };
    // The call that has ended may have used up its allowance.
    let heap = &mut cx.machine.memory.heap;
    let allowance = std::mem::replace(heap.allowance(), usize::MAX);
    let message = heap.new_string(&message[..message.floor_char_boundary(LONGEST_MESSAGE)]);
    *heap.allowance() = allowance;
    if let Ok(message) = message {
        let fiber = Fiber::unstarted(cx.program, function, &[world[row].id.to_slot(), message]);
        let ticket = world.ticket(FiberOwner::Component(row, instance));
        world.redeem(ticket, fiber, Outcome::Waits(1));
    }
}

impl GameHost {
    /// Reports a call's fault. `consequence` follows the name of its component, and is `None` if `try` caught it.
    pub(crate) fn report_fault(&mut self, fiber_owner: FiberOwner, fault: &Fault, consequence: Option<&str>) {
        let words = || fault.caller().map_or_else(|| fault.message().into(), ToString::to_string);
        let words = fault.span().map_or_else(words, |_| String::new());
        let span = Diagnostic::place_of(fault, self.cartridge.program.module());
        let site = FaultSite { is_caught: consequence.is_none(), span, words };
        let in_mod = fault.spans().find(|span| self.is_in_mod(span));
        self.report_once(site, in_mod, |this| {
            let program = &this.cartridge.program;
            let mut error = Diagnostic::from_fault(fault, program.module());
            if let FiberOwner::Component(row, _) = fiber_owner {
                let authors = this.cartridge.authors(this.world[row].breed);
                error
                    .notes
                    .extend(authors.iter().take(10).map(|name| format!("the mod `{name}` has a hand in its breed")));
                let component = this.cartridge.describe(this.account(fiber_owner));
                let (tick, actor) = (this.world.tick(), this.describe(program, this.world[row].id.to_slot()));
                error.notes.push(format!("in tick {tick}, in {component} on {actor}{}", consequence.unwrap_or("")));
            }
            if consequence.is_none() { error.note("`try` caught it") } else { error }
        });
    }

    /// Reports a fault that is no one call's.
    pub(crate) fn report(&mut self, error: Diagnostic) {
        // Its words may say how long a rest is, which grows. A call's own fault at that place is another.
        let words = if error.span.is_some() { "a limit".into() } else { error.message.clone() };
        let in_mod = error.span.filter(|span| self.is_in_mod(span));
        self.report_once(FaultSite { is_caught: false, span: error.span, words }, in_mod, |_| error);
    }

    fn is_in_mod(&self, span: &Span) -> bool {
        self.cartridge.sources.namespace(span.file).owner().is_some()
    }

    fn report_once(&mut self, site: FaultSite, in_mod: Option<Span>, describe: impl FnOnce(&Self) -> Diagnostic) {
        if self.fault_sites.insert(site.clone()) {
            let (diagnostic, cartridge) = (describe(self), Rc::clone(&self.cartridge));
            let report = FaultReport { site, is_in_draw: self.draw_context.is_some(), cartridge, in_mod, diagnostic };
            self.put_out(Report::Fault(report.into()));
        }
    }
}
