//! What becomes of a fault. It ends one call, and is reported once. If it passed a limit, its component also rests.

use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, Fiber, Host, Outcome, Scalar, Severity};
use runewheel_world::{Keeper, Phase, Row, Scope};

use crate::Report;
use crate::handlers::{Cx, Handler, Moment};
use crate::stage::Stage;

/// The most bytes of a fault's message that `on fault` is given.
const LONGEST_MESSAGE: usize = 1000;

/// Deals with a fault that has ended a call of a keeper's.
#[cold]
pub(crate) fn fail(cx: &mut Cx<'_>, keeper: Keeper, fault: &Fault) {
    let mut consequence = String::new();
    if let Keeper::Part(row, part) = keeper {
        let state = cx.host.world.at(row).parts()[part];
        let start = cx.host.cartridge.handlers[state.component.index()].of(Moment::Start).and_then(Handler::script);
        let is_start = start.is_some() && fault.outermost() == start;
        if is_start {
            cx.host.world.set_phase(row, part, Phase::CutShort);
        }
        if is_start || fault.outermost().is_some_and(|function| cx.program.can_wait(function)) {
            queue_recovery(cx, row, part, fault.message());
        }
        if fault.severity() >= Severity::Limit && !state.is_resting {
            let (scope, rate) = (Scope::Actor(cx.host.world[row].id), cx.host.cartridge.manifest.tick_rate);
            consequence = format!(", which rests for {} s", cx.host.world.rest(state.component, scope, rate));
        }
    }
    cx.host.report_fault(keeper, fault, &consequence);
}

/// Sees to it that a component's `on fault` runs in its next update, if it has one.
fn queue_recovery(cx: &mut Cx<'_>, row: Row, part: usize, message: &str) {
    let Stage { world, cartridge, limits, .. } = &mut *cx.host;
    let handler = cartridge.handlers[world.at(row).parts()[part].component.index()].of_event(cartridge.events.fault);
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
        let ticket = world.ticket(Keeper::Part(row, part));
        world.redeem(ticket, fiber, Outcome::Waits(1));
    }
}

impl Stage {
    /// Reports a fault that nothing has caught. `consequence` follows the name of the component that had it.
    pub(crate) fn report_fault(&mut self, keeper: Keeper, fault: &Fault, consequence: &str) {
        self.note_fault();
        if let Some(error) = self.describe_fault(keeper, fault, consequence, false) {
            self.tell(Report::Fault(error.render(&self.cartridge.sources)));
        }
    }

    pub(crate) fn report_caught(&mut self, fault: &Fault) {
        if let Some(error) = self.describe_fault(self.keeper, fault, "", true) {
            self.tell(Report::Caught(error.note("`try` caught it").render_warning(&self.cartridge.sources)));
        }
    }

    /// The report of a fault, unless one has been made of its place. The same code fails on many actors, tick after tick.
    fn describe_fault(
        &mut self,
        keeper: Keeper,
        fault: &Fault,
        consequence: &str,
        is_caught: bool,
    ) -> Option<Diagnostic> {
        let words = || fault.caller().map_or_else(|| fault.message().into(), ToString::to_string);
        if self.is_muted
            || !self.faults.insert((fault.span(), fault.span().map_or_else(words, |_| String::new()), is_caught))
        {
            return None;
        }
        let program = &self.cartridge.program;
        let mut error = Diagnostic::from_fault(fault, program.module());
        if let Keeper::Part(row, _) = keeper {
            let authors = self.cartridge.authors(self.world[row].breed);
            error.notes.extend(authors.iter().take(10).map(|name| format!("the mod `{name}` has a hand in its breed")));
            let component = self.cartridge.describe(self.account(keeper));
            let actor = self.describe(program, self.world[row].id.to_slot());
            error.notes.push(format!("in tick {}, in {component} on {actor}{consequence}", self.world.tick()));
        }
        Some(error)
    }

    /// Reports a fault that is no one call's, unless one has been reported of its place.
    pub(crate) fn report(&mut self, error: Diagnostic) {
        self.note_fault();
        // Its words may say how long a rest is, which grows. A call's own fault at that place is another.
        let words = if error.span.is_some() { "a limit".into() } else { error.message.clone() };
        if !self.is_muted && self.faults.insert((error.span, words, false)) {
            self.tell(Report::Fault(error.render(&self.cartridge.sources)));
        }
    }

    fn note_fault(&mut self) {
        self.has_faulted |= !self.is_muted;
        // Drawing changes nothing that a save holds.
        self.is_suspect |= self.easel.is_none();
    }
}
