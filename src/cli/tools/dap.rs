//! `runewheel dap`: the debug adapter, on standard input and output. It plays the game as `run` does.

use std::cell::RefCell;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{self, Path};
use std::rc::Rc;
use std::sync::mpsc::channel;
use std::{io, thread};

use runewheel_devtools::{Adapter, Launch, read_message};
use runewheel_platform::{Message, has_display};
use runewheel_session::{InteractiveSession, LogEntry};

use super::clock;
use crate::app::Tool;
use crate::cli::files::{cannot, is_same_file};
use crate::cli::output::{CliResult, Failure};
use crate::cli::source::GameSource;
use crate::cli::{own, run};

/// Serves one debugging session. `own` is the game, if this program is one in Rust.
pub(super) fn dap(own: Option<&GameSource>) -> CliResult {
    let (sender, requests) = channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        let complain = |error| Message::Fault(format!("error: the client's message cannot be read: {error}")).write();
        std::iter::from_fn(|| read_message(&mut input).map_err(complain).ok()?).try_for_each(|it| sender.send(it))
    });
    let mut adapter =
        Adapter::new(requests, Box::new(io::stdout()), clock, |a, b| is_same_file(a.as_ref(), b.as_ref()));
    let Some(prepared) = adapter.await_launch().map(|launch| prepare(launch, own)) else { return Ok(()) };
    let adapter = Rc::new(RefCell::new(adapter));
    let outcome = prepared
        .and_then(|(game, options, flags)| run::run(&game, &options, flags, Some(Box::new(Rc::clone(&adapter)))));
    let (code, error) = outcome.map_or_else(Failure::into_parts, |()| (0, None));
    Rc::into_inner(adapter).expect("the run is over").into_inner().finish(code, error.as_deref());
    Ok(())
}

/// The game that is to be launched, and the flags of `run` that stand for the rest of the request.
fn prepare(launch: &Launch, own: Option<&GameSource>) -> CliResult<(GameSource, run::Options, own::Values)> {
    let mut game = match (own, &launch.game) {
        (Some(own), _) => own.clone(),
        // The paths in a stack trace come from this one.
        (_, Some(folder)) => GameSource {
            tools: super::ALL,
            ..GameSource::find(&path::absolute(folder).map_err(|error| cannot("open", folder, error))?)?
        },
        _ => return Err(Failure::error("`launch` needs `game`, which is the game's folder")),
    };
    if !launch.headless && !has_display() {
        return Err(Failure::error("there is no display; launch with `\"headless\": true`"));
    }
    let flag = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
    let words = ["dap", if launch.headless { "--headless" } else { "--window" }]
        .into_iter()
        .chain(launch.args.iter().map(String::as_str));
    let words = words.map(OsString::from).chain(launch.replay.as_deref().map(|path| flag("--replay=", path)));
    let (options, flags) = own::parse_run(&mut game, words).map_err(|error| Failure::Content(error.to_string()))?;
    Ok((game, options, flags))
}

impl Tool for Rc<RefCell<Adapter>> {
    fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()> {
        self.borrow_mut().update(interactive, flow)
    }

    fn report(&mut self, interactive: &InteractiveSession, entry: LogEntry) -> Option<LogEntry> {
        self.borrow_mut().report(interactive.session.position(), entry);
        None
    }
}
