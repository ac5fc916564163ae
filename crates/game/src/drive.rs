//! Runs in which one function is in charge and ticks pass while it waits: a script's `main`, and a test.

use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, FileId, FunctionId, Host, Span};
use runewheel_world::{Input, Keeper};

use crate::Game;
use crate::handlers::{at_wait, guarded};
use crate::stage::Stage;

/// The most ticks that a test may wait for.
const LONGEST_TEST: u64 = 200_000;

impl Game {
    /// Runs `fn main()` up to its end, `quit()` or the first fault.
    ///
    /// The manifest's `fuel` is then for the whole run, and each tick costs 1.
    pub fn run_main(&mut self) {
        let module = self.cartridge().program.module();
        let Some(main) = module.function("main").filter(|main| module.functions[main.index()].params.is_empty()) else {
            let start = (!module.files.is_empty()).then_some(Span::start_of(FileId(0)));
            let error = Diagnostic::new(start, "this script has no `fn main()`");
            return self.stage.report(error.help("that is what runs, and it takes no arguments"), None);
        };
        self.stage.ledger.reserve = self.stage.limits.fuel as i64;
        let fiber = self.launch(main);
        while self.is_running(fiber) && !self.has_quit() {
            self.stage.ledger.reserve -= 1;
            if self.stage.ledger.reserve < 0 {
                return self.give_up(fiber, "out of fuel: the script waited too long");
            }
            self.step(&Input::default());
        }
    }

    /// Runs a test's body up to its end or the first fault. It has passed unless [`has_faulted`](Self::has_faulted).
    pub fn run_test(&mut self, body: FunctionId) {
        self.stage.test_input = Some(Input::default());
        let fiber = self.launch(body);
        while self.is_running(fiber) {
            if self.has_quit() {
                return self.give_up(fiber, "the game quit while the test was waiting");
            } else if self.tick() >= LONGEST_TEST {
                return self.give_up(fiber, &format!("the test is still waiting after {LONGEST_TEST} ticks"));
            }
            let input = self.stage.test_input.replace(Input::default());
            self.step(&input.unwrap_or_default());
        }
    }

    /// Starts a fiber that belongs to no component, and returns its number.
    fn launch(&mut self, function: FunctionId) -> u64 {
        let mut fiber = 0;
        guarded(&mut self.parts().0, Keeper::Game, |cx| Stage::fork(cx, function, &[]).map(|number| fiber = number));
        fiber
    }

    fn is_running(&self, fiber: u64) -> bool {
        !self.stage.is_done(fiber) && !self.has_faulted()
    }

    /// Reports a fault at the place where a fiber waits.
    fn give_up(&mut self, fiber: u64, problem: &str) {
        let mut fault = Fault::new(problem);
        if let Some(fiber) = self.stage.world.forked(fiber) {
            fault = at_wait(&self.cartridge().program, fiber, fault);
        }
        self.stage.fail(Keeper::Game, &fault);
    }
}
