//! Runs in which one function is in charge and ticks pass while it waits: a script's `main`, and a test.

use runewheel_draw::Pixmap;
use runewheel_game::ScreenCheck;
use runewheel_lang::Diagnostic;
use runewheel_vm::{FileId, FunctionId, Span};
use runewheel_world::Input;

use crate::Session;
use crate::recording::Recorder;
use crate::session::picture;

/// Compares a screen with the stored picture of some name.
pub type CompareScreen<'a> = &'a mut dyn FnMut(&str, Pixmap) -> Result<(), Diagnostic>;

/// The most ticks that a test may wait for.
const LONGEST_TEST: u64 = 200_000;
/// The ticks between two draws in a test, which draws so that a fault in `on draw` fails it.
const DRAW_INTERVAL: u64 = 30;

impl Session {
    /// Runs `fn main()` up to its end, `quit()` or the first fault. An error is as from [`tick`](Self::tick).
    ///
    /// The manifest's `fuel` is then for the whole run, and each tick costs 1.
    pub fn run_main(&mut self) -> Result<(), String> {
        let module = self.game.cartridge().program.module();
        let Some(main) = module.function("main").filter(|main| module.functions[main.index()].params.is_empty()) else {
            let start = (!module.files.is_empty()).then_some(Span::start_of(FileId(0)));
            let error = Diagnostic::new(start, "this script has no `fn main()`");
            self.log.fail(
                error.help("that is what runs, and it takes no arguments").render(&self.game.cartridge().sources),
            );
            return Ok(());
        };
        self.game.launch_main(main, self.log.stream());
        self.act();
        while self.is_driven() && !self.has_quit() {
            if self.game.pay_for_a_tick() {
                self.tick(Input::new())?;
            } else {
                self.give_up("out of fuel: the script waited too long");
            }
        }
        Ok(())
    }

    /// Runs a test's body up to its end or the first fault. It has passed unless the log [has a fault](crate::Log::has_faulted).
    ///
    /// `compare` is given the name and the screen of each `assert_screen`, and says what is wrong with that.
    pub fn run_test(&mut self, body: FunctionId, compare: CompareScreen<'_>) -> Result<(), String> {
        if let Some((path, save)) = self.game.cartridge().test_save(body) {
            let loaded = save.and_then(|save| self.load_whole(&save));
            if let Err(cause) = loaded {
                let error = Diagnostic::new(path, format!("this save cannot be loaded whole: {cause}"));
                self.log.fail(error.render(&self.game.cartridge().sources));
                return Ok(());
            }
        }
        let test = self.game.cartridge().program.module().tests.iter().find(|it| it.1 == body);
        self.recorder = self.recorder.take().and(test).map(|(title, _)| Recorder::of_test(&self.game, title));
        self.game.launch_test(body, Some(self.log.stream()));
        self.act();
        self.check_screens(compare);
        while self.is_driven() {
            if self.has_quit() {
                self.give_up("the game quit while the test was waiting");
            } else if self.position() >= LONGEST_TEST {
                self.give_up(&format!("the test is still waiting after {LONGEST_TEST} ticks"));
            } else {
                let input = std::mem::take(&mut self.test_input);
                self.tick(input)?;
                self.check_screens(compare);
                if self.position().is_multiple_of(DRAW_INTERVAL) || !self.is_driven() {
                    self.draw(1.0);
                }
            }
        }
        Ok(())
    }

    fn check_screens(&mut self, compare: CompareScreen<'_>) {
        for ScreenCheck { name, span, state } in std::mem::take(&mut self.screen_checks) {
            let mut then = self.game.twin();
            then.restore(state);
            if let Err(error) = compare(&name, picture(&mut then, None, &self.log)) {
                self.log.fail(Diagnostic { span: Some(span), ..error }.render(&self.game.cartridge().sources));
            }
        }
    }

    fn is_driven(&self) -> bool {
        self.game.is_driven() && !self.log.has_faulted()
    }

    fn give_up(&mut self, problem: &str) {
        self.game.give_up(problem);
        self.act();
    }

    /// Does all that the game has asked for outside a tick.
    fn act(&mut self) {
        self.invalidate_prediction();
        let output = self.game.take_output();
        let requests = self.absorb(output);
        self.apply_save_requests(requests);
    }
}
