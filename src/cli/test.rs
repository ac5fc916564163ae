//! `runewheel test`: each test on a fresh game, the screens that they compare, and what a failure leaves for the debugger.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::LARGEST_FILE;
use runewheel_draw::Pixmap;
use runewheel_game::Cartridge;
use runewheel_lang::Diagnostic;
use runewheel_platform::Message;
use runewheel_session::{LogEntry, Rollbacks, Session, SessionOptions, Start, folder_name};
use runewheel_vm::FunctionId;
use runewheel_vm::compiled::Timing;

use super::Lag;
use super::files::{folder_of, make_folder, write};
use super::output::{self, CliResult, Failure, quoted, say};
use super::source::{GameSource, warn};

/// The folder of the stored screens, in the game's.
const SCREENS: &str = "tests/screens";

#[derive(clap::Args)]
pub(super) struct Options {
    /// Only the tests whose titles contain this
    filter: Option<String>,
    /// The random seed that each test's game starts with
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Store the screen of each `assert_screen`, and compare none
    #[arg(long)]
    update: bool,
    /// Where a failing test leaves its replay and its screenshot [default: test-results in the game's folder]
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    #[command(flatten)]
    lag: Lag,
    #[command(flatten)]
    interpret: super::Interpret,
}

struct Runner<'a> {
    cartridge: &'a Rc<Cartridge>,
    options: &'a Options,
    /// The folder that the game's `tests/` is in.
    home: PathBuf,
    results: PathBuf,
    /// The names of the screens that have been found right, or stored, in this run.
    settled: RefCell<BTreeSet<String>>,
}

pub(super) fn test(game: &GameSource, options: &Options) -> CliResult {
    game.registry.set_timing(options.interpret.or(Timing::Background));
    let (cartridge, home) = (&warn(game.load_with_tests()?), game.folder_of_tests());
    let runner = Runner {
        cartridge,
        options,
        settled: RefCell::default(),
        results: options.results.clone().unwrap_or(home.join("test-results")),
        home,
    };
    let (tests, filter) = (&cartridge.program.module().tests, options.filter.as_deref());
    let (mut passed, mut failed, mut rollbacks) = (0, 0, Rollbacks::default());
    for (title, body) in tests.iter().filter(|(title, _)| filter.is_none_or(|filter| title.contains(filter))) {
        let ran = runner.run(*body, false, output::report);
        let has_begun = ran.is_ok();
        let outcome = ran.and_then(|(session, outcome)| {
            rollbacks += session.rollbacks();
            outcome
        });
        let passes = outcome.map_err(Failure::report).is_ok();
        if !passes && has_begun {
            _ = runner.leave_results(title, *body).map_err(Failure::report);
        }
        say(&format!("{} {title}", if passes { "ok    " } else { "FAILED" }));
        *(if passes { &mut passed } else { &mut failed }) += 1;
    }
    if let (Some(filter), 0) = (filter, passed + failed) {
        let error = Diagnostic::new(None, format!("no test has `{filter}` in its title"));
        return Err(error.suggest_or_list(filter, tests.iter().map(|(title, _)| title)).into());
    }
    options.lag.milliseconds.iter().for_each(|_| Message::Notice(rollbacks.to_string()).write());
    say(&format!("{passed} passed, {failed} failed"));
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}

impl Runner<'_> {
    /// Runs a test on a fresh game, which leaves the player's data alone. Gives the session as it ends, and whether it passed.
    fn run(&self, body: FunctionId, records: bool, listener: fn(LogEntry)) -> CliResult<(Session, CliResult)> {
        let options =
            SessionOptions { lag: self.options.lag.milliseconds.unwrap_or(0), records, ..SessionOptions::default() };
        let started = Session::new(Rc::clone(self.cartridge), Start::Seed(self.options.seed), options, listener);
        let mut session = started.map_err(|cause| Failure::Content(cause.into_text()))?;
        let outcome = session.run_test(body, &mut |name, screen| self.compare(name, &screen)).map_err(Failure::error);
        let outcome = outcome.and(if session.log.has_faulted() { Err(Failure::Reported) } else { Ok(()) });
        Ok((session, outcome))
    }

    /// Runs a failed test again, which goes just as before, so that only a failure pays for a recording.
    fn leave_results(&self, title: &str, body: FunctionId) -> CliResult {
        let (mut session, _) = self.run(body, true, drop)?;
        let [replay, screenshot] =
            ["replay", "png"].map(|extension| format!("{}.{extension}", folder_name(title).replace(' ', "-")));
        let replay = self.write_result(&replay, &session.recording().expect("it was asked for").to_bytes())?;
        let screenshot = self.write_result(&screenshot, &session.screenshot(None))?;
        Message::Notice(format!("replay: {}\nscreenshot: {}", quoted(&replay), quoted(&screenshot))).write();
        Ok(())
    }

    fn write_result(&self, name: &str, bytes: &[u8]) -> CliResult<PathBuf> {
        let path = self.results.join(name);
        if !self.results.exists() {
            make_folder(&self.results)?;
            write(&self.results.join(".gitignore"), b"*\n")?;
        }
        make_folder(folder_of(&path))?;
        write(&path, bytes).map(|()| path)
    }

    /// Compares a screen with the stored one of some name or, with `--update`, stores it.
    fn compare(&self, name: &str, screen: &Pixmap) -> Result<(), Diagnostic> {
        let error = |message: String| Diagnostic::new(None, message);
        let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', ':']);
        let Some(stem) = name.strip_suffix(".png").filter(|_| name.split('/').all(is_plain)) else {
            return Err(error(format!("`{name}` is no name for a screen"))
                .help("give a path under tests/screens/, such as \"title.png\""));
        };
        let (path, unwritten) =
            (self.home.join(SCREENS).join(name), |it: Failure| error(it.into_parts().1.unwrap_or_default()));
        let stored = read_png(&path);
        let is_same = stored.as_ref() == Ok(screen);
        let is_first = !(is_same || self.options.update) || self.settled.borrow_mut().insert(name.into());
        if is_same {
            return Ok(());
        } else if !is_first {
            return Err(error(format!("`{name}` is the name of another screen already")).help("give this one its own"));
        } else if self.options.update {
            return make_folder(folder_of(&path)).and_then(|()| write(&path, &screen.to_png())).map_err(unwritten);
        }
        let keep = |suffix: &str, picture: &Pixmap| {
            self.write_result(&format!("screens/{stem}{suffix}"), &picture.to_png()).map_err(unwritten)
        };
        let shown = format!("the screen is in `{}`", keep(".png", screen)?.display());
        let problem = match stored {
            Err(cause) => error(format!("cannot read `{}`: {cause}", path.display())).note(shown),
            Ok(stored) if stored.size() != screen.size() => {
                error(format!("the screen measures {:?}, and `{name}` {:?}", screen.size(), stored.size())).note(shown)
            }
            Ok(stored) => {
                let pairs = || screen.pixels().iter().zip(stored.pixels());
                let marked = pairs().map(|(own, other)| {
                    if own == other { [own[0] / 4, own[1] / 4, own[2] / 4, 255] } else { [255, 0, 255, 255] }
                });
                let difference = keep(".difference.png", &Pixmap::from_pixels(screen.size(), marked.collect()))?;
                let message =
                    format!("the screen differs from `{name}` in {} pixels", pairs().filter(|(a, b)| a != b).count());
                error(message).note(shown).note(format!("those pixels are marked in `{}`", difference.display()))
            }
        };
        Err(problem.help("if the screen is right, store it with `test --update`"))
    }
}

fn read_png(path: &Path) -> Result<Pixmap, String> {
    let bytes = runewheel_content::read_limited(path, LARGEST_FILE).map_err(|error| error.to_string())?;
    Pixmap::from_png(&bytes).map_err(|error| error.to_string())
}
