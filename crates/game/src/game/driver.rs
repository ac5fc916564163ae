//! The fiber in charge of a run while ticks pass for it: a script's `main`, or a test. It belongs to no component.

use runewheel_vm::{Fault, FunctionId, Host};
use runewheel_world::FiberOwner;

use super::RunningGame;
use crate::sim::{GameHost, Report, at_wait, guarded};

impl RunningGame {
    /// Starts a script's `main`. The manifest's `fuel` is then for the whole run, and each report goes to `stream` at once.
    pub fn launch_main(&mut self, main: FunctionId, stream: Box<dyn FnMut(Report)>) {
        self.host.ledger.reserve = self.host.limits.fuel;
        self.launch(main, Some(stream));
    }

    /// Starts a test's body, which may give input. Each report then goes to any `stream` at once.
    pub fn launch_test(&mut self, body: FunctionId, stream: Option<Box<dyn FnMut(Report)>>) {
        self.host.is_testing = true;
        self.launch(body, stream);
    }

    fn launch(&mut self, function: FunctionId, stream: Option<Box<dyn FnMut(Report)>>) {
        let mut fiber = 0;
        self.host.stream = stream;
        guarded(&mut self.context(), FiberOwner::Game, |cx| GameHost::fork(cx, function, &[]).map(|it| fiber = it));
        self.driver = fiber;
    }

    /// Whether the fiber that is in charge has yet to end.
    pub fn is_driven(&self) -> bool {
        !self.host.is_done(self.driver)
    }

    /// Takes 1 from the fuel of the whole run for a tick that is to pass, and tells whether there was any left.
    pub fn pay_for_a_tick(&mut self) -> bool {
        self.host.ledger.reserve.checked_sub(1).map(|left| self.host.ledger.reserve = left).is_some()
    }

    /// Reports a fault at the place where the fiber that is in charge waits.
    pub fn give_up(&mut self, problem: &str) {
        let mut fault = Fault::new(problem);
        if let Some(task) = self.host.world.forked(self.driver) {
            fault = at_wait(&self.cartridge.program, &task.fiber, fault);
        }
        self.host.report_fault(FiberOwner::Game, &fault, Some(""));
    }
}
