//! Runs in which one function is in charge and ticks pass while it waits: a script's `main`, and a test.

use runewheel_lang::Diagnostic;
use runewheel_vm::{Fault, FileId, FunctionId, Host, Span};
use runewheel_world::{Input, Keeper};

use crate::handlers::{at_wait, guarded};
use crate::stage::Stage;
use crate::{Game, Session};

/// The most ticks that a test may wait for.
const LONGEST_TEST: u64 = 200_000;
/// A test draws now and then, so that a fault in `on draw` fails it.
const TICKS_TO_A_PICTURE: u64 = 30;

impl Session {
    /// Runs `fn main()` up to its end, `quit()` or the first fault. An error is as from [`tick`](Self::tick).
    ///
    /// The manifest's `fuel` is then for the whole run, and each tick costs 1.
    pub fn run_main(&mut self) -> Result<(), String> {
        let module = self.game.cartridge.program.module();
        let Some(main) = module.function("main").filter(|main| module.functions[main.index()].params.is_empty()) else {
            let start = (!module.files.is_empty()).then_some(Span::start_of(FileId(0)));
            let error = Diagnostic::new(start, "this script has no `fn main()`");
            self.game.stage.report(error.help("that is what runs, and it takes no arguments"));
            return Ok(());
        };
        self.game.stage.ledger.reserve = self.game.stage.limits.fuel;
        self.launch(main);
        while self.game.is_driven() && !self.game.has_quit() {
            if self.game.stage.ledger.reserve == 0 {
                self.game.give_up("out of fuel: the script waited too long");
            } else {
                self.game.stage.ledger.reserve -= 1;
                self.tick(Input::default())?;
            }
        }
        Ok(())
    }

    /// Runs a test's body up to its end or the first fault. It has passed unless the game [has faulted](Game::has_faulted).
    pub fn run_test(&mut self, body: FunctionId) -> Result<(), String> {
        if let Some((path, save)) = self.game.cartridge.test_save(body) {
            let loaded = save.and_then(|save| self.load_whole(&save));
            if let Err(cause) = loaded {
                self.game.stage.report(Diagnostic::new(path, format!("this save cannot be loaded whole: {cause}")));
                return Ok(());
            }
        }
        self.game.stage.test_input = Some(Input::default());
        self.launch(body);
        while self.game.is_driven() {
            if self.game.has_quit() {
                self.game.give_up("the game quit while the test was waiting");
            } else if self.position() >= LONGEST_TEST {
                self.game.give_up(&format!("the test is still waiting after {LONGEST_TEST} ticks"));
            } else {
                let input = self.game.stage.test_input.replace(Input::default());
                self.tick(input.unwrap_or_default())?;
                if self.position().is_multiple_of(TICKS_TO_A_PICTURE) || !self.game.is_driven() {
                    self.game.draw(1.0);
                }
            }
        }
        Ok(())
    }

    /// Starts the fiber that is in charge. It belongs to no component.
    fn launch(&mut self, function: FunctionId) {
        let mut fiber = 0;
        guarded(&mut self.game.parts().0, Keeper::Game, |cx| Stage::fork(cx, function, &[]).map(|it| fiber = it));
        self.game.driver = fiber;
        self.obey();
    }
}

impl Game {
    fn is_driven(&self) -> bool {
        !self.stage.is_done(self.driver) && !self.has_faulted()
    }

    /// Reports a fault at the place where the fiber that is in charge waits.
    fn give_up(&mut self, problem: &str) {
        let mut fault = Fault::new(problem);
        if let Some(task) = self.stage.world.forked(self.driver) {
            fault = at_wait(&self.cartridge.program, &task.fiber, fault);
        }
        self.stage.report_fault(Keeper::Game, &fault, "");
    }
}
