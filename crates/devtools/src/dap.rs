//! The debugger as an editor sees it, through the Debug Adapter Protocol.

mod connection;
mod stopped;

use std::collections::VecDeque;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use runewheel_session::{InteractiveSession, LogEntry, Session};
use serde_json::{Value, json};

pub use self::connection::read_message;
use self::connection::{Answer, Connection, Request};
use self::stopped::References;
use crate::Clock;
use crate::debugger::{Breakpoint, Debugger, Progress, Reason, Step};
use crate::variables::Place;

/// The id of the one thread.
const THREAD: u64 = 1;
/// How long the debugger searches before it looks for requests again, and lets the window draw.
const SLICE: Duration = Duration::from_millis(15);
/// How long breakpoints that come before `launch` wait for it, so that they can be checked against the game.
const PATIENCE: Duration = Duration::from_millis(300);
const TEST_FAILED: &str =
    "the test has failed in this tick: a screen differs, or the test was given up while it waited";

/// The arguments of `launch`.
#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Launch {
    /// The game's folder.
    pub game: Option<PathBuf>,
    /// The replay to play.
    pub replay: Option<PathBuf>,
    /// Whether to run flat out with no window.
    pub headless: bool,
    /// More flags of `run`.
    pub args: Vec<String>,
    stop_on_entry: bool,
    no_debug: bool,
}

/// The numbers that the client gives the first line and the first column.
#[derive(Clone, Copy)]
struct Origin {
    line: u32,
    column: u32,
}

/// One conversation with a client.
pub struct Adapter {
    connection: Connection,
    origin: Origin,
    clock: Clock,
    is_same_file: fn(&str, &str) -> bool,
    /// The requests that came before the game was there, each with whether it has been answered.
    early: VecDeque<(Request, bool)>,
    /// The request `launch`, until it is answered.
    launching: Option<Request>,
    launch: Launch,
    debugger: Option<Debugger>,
    is_configured: bool,
    has_hung_up: bool,
    has_disconnected: bool,
    /// Whether the client has been shown the failure that the run has ended with.
    has_stopped_at_end: bool,
    /// Whether the debugger has paused the game.
    is_holding: bool,
    references: References,
    /// The places that the client has been given ids for.
    places: Vec<Place>,
    breakpoint_ids: u64,
    /// What the game has said in ticks that the run has not got through yet, each with its position.
    held_back: VecDeque<(u64, LogEntry)>,
    /// The position of the last tick that has had lines passed on, and how many.
    printed: (u64, usize),
}

impl Adapter {
    /// Starts a conversation. `is_same_file` compares two paths.
    pub fn new(
        requests: Receiver<Value>,
        output: Box<dyn Write>,
        clock: Clock,
        is_same_file: fn(&str, &str) -> bool,
    ) -> Self {
        Self {
            connection: Connection::new(requests, output),
            origin: Origin { line: 1, column: 1 },
            clock,
            is_same_file,
            early: VecDeque::new(),
            launching: None,
            launch: Launch::default(),
            debugger: None,
            is_configured: false,
            has_hung_up: false,
            has_disconnected: false,
            has_stopped_at_end: false,
            is_holding: false,
            references: References::default(),
            places: Vec::new(),
            breakpoint_ids: 0,
            held_back: VecDeque::new(),
            printed: (0, 0),
        }
    }

    /// Answers requests until one launches a game. There is none if the client hangs up first.
    pub fn await_launch(&mut self) -> Option<&Launch> {
        while !self.has_hung_up {
            let Some(request) = self.receive(PATIENCE) else {
                self.answer_early();
                continue;
            };
            match request.command() {
                "initialize" => self.initialize(&request),
                "launch" => match request.arguments() {
                    Ok(launch) => {
                        (self.launch, self.launching) = (launch, Some(request));
                        return Some(&self.launch);
                    }
                    Err(message) => self.connection.respond(&request, Err(message)),
                },
                "disconnect" | "terminate" => {
                    self.has_hung_up = true;
                    self.connection.respond(&request, Ok(json!({})));
                }
                _ => self.early.push_back((request, false)),
            }
        }
        None
    }

    fn receive(&mut self, patience: Duration) -> Option<Request> {
        let received = self.connection.requests.recv_timeout(patience);
        self.has_hung_up |= received == Err(RecvTimeoutError::Disconnected);
        received.ok().map(Request)
    }

    fn initialize(&mut self, request: &Request) {
        let first = |name| request.argument(name).as_bool().unwrap_or(true).into();
        self.origin = Origin { line: first("linesStartAt1"), column: first("columnsStartAt1") };
        let capabilities = json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsDataBreakpoints": true,
            "supportsStepBack": true,
            "supportsEvaluateForHovers": true,
            "supportsExceptionInfoRequest": true,
            "supportsDelayedStackTraceLoading": true,
            "supportsTerminateRequest": true,
            "exceptionBreakpointFilters": [
                { "filter": "uncaught", "label": "Faults", "default": true },
                { "filter": "caught", "label": "Faults that `try` catches", "default": false },
            ],
        });
        self.connection.respond(request, Ok(capabilities));
        self.connection.event("initialized", json!({}));
    }

    /// Answers a client that will not launch until its breakpoints are set. They are checked once the game is there.
    fn answer_early(&mut self) {
        let mut ids = 1..;
        for (request, is_answered) in &mut self.early {
            let count = if request.command() == "setBreakpoints" { request.list("breakpoints").len() } else { 0 };
            let pending = Vec::from_iter(ids.by_ref().take(count).map(|id| json!({ "id": id, "verified": false })));
            if !std::mem::replace(is_answered, true) {
                self.connection.respond(request, Ok(json!({ "breakpoints": pending, "threads": [] })));
            }
        }
    }

    /// Takes in something that the game has said at a position. The client gets it once the run has come that far.
    pub fn report(&mut self, position: u64, entry: LogEntry) {
        self.held_back.push_back((position, entry));
    }

    /// Passes on what was said before a position, and the first few lines that were printed at it.
    fn pass_on(&mut self, position: u64, prints: usize) {
        let is_due = |(at, _): &mut (u64, _), printed: (u64, usize)| {
            *at < position || (*at == position && prints > if printed.0 == *at { printed.1 } else { 0 })
        };
        while let Some((at, entry)) = self.held_back.pop_front_if(|it| is_due(it, self.printed)) {
            let is_print = matches!(entry, LogEntry::Print(_));
            self.printed = (at, usize::from(is_print) + if self.printed.0 == at { self.printed.1 } else { 0 });
            match entry {
                LogEntry::Print(line) => self.output("stdout", &line),
                LogEntry::Fault(text) | LogEntry::Caught(text) => self.output("stderr", &text),
                LogEntry::Warning(text) => self.output("stderr", &format!("warning: {text}")),
                LogEntry::Note(text) => self.output("console", &text),
            }
        }
    }

    /// Shows a line in the client's console.
    pub fn output(&mut self, category: &str, line: &str) {
        self.connection.event("output", json!({ "category": category, "output": format!("{line}\n") }));
    }

    /// Answers requests, and searches what has been played. It is called before the first update and after each, and
    /// `flow` is whether the game would go on by itself.
    pub fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()> {
        let session = &mut interactive.session;
        let mut debugger = self.debugger.take().unwrap_or_else(|| Debugger::new(session, self.launch.stop_on_entry));
        if let Some(request) = self.launching.take() {
            self.connection.respond(&request, Ok(json!({})));
        }
        let faults = self.held_back.iter().filter(|it| matches!(it.1, LogEntry::Fault(_) | LogEntry::Caught(_)));
        // A replay may end at a fault of `on draw`, which nothing else has run.
        debugger.faulty.extend(faults.map(|it| it.0).chain(flow.is_break().then(|| session.position())));
        if !self.is_holding {
            debugger.follow(session);
        }
        let is_idle = self.launch.headless && (debugger.stop.is_some() || !self.is_configured);
        let mut patience = if is_idle { SLICE } else { Duration::ZERO };
        while let Some((request, is_answered)) =
            self.early.pop_front().or_else(|| Some((self.receive(patience)?, false)))
        {
            patience = Duration::ZERO;
            let answer = self.answer(&request, &mut debugger, session);
            match answer {
                Ok(body) if is_answered => self.tell_of_breakpoints(&body),
                answer => self.connection.respond(&request, answer),
            }
        }
        let mut progress = if self.is_configured { self.search(&mut debugger, session) } else { Progress::Stopped };
        if flow.is_break() && progress == Progress::NeedsTick && !self.launch.no_debug && debugger.stops_at_faults[0] {
            let of_test = (session.is_replay_of_test() && !session.log.has_faulted()).then(|| TEST_FAILED.into());
            let failure = interactive.failure.clone().or(of_test);
            if let Some(failure) = failure.filter(|_| !std::mem::replace(&mut self.has_stopped_at_end, true)) {
                debugger.stop_at_end(session, failure);
                progress = self.tell_of_stop(&debugger).unwrap_or(progress);
            }
        }
        // A game that has been paused in its window must still reach the end of a step.
        interactive.is_paused &= !debugger.has_goal();
        self.debugger = Some(debugger);
        let holds = progress != Progress::NeedsTick;
        let is_released = std::mem::replace(&mut self.is_holding, holds) && !holds;
        if is_released {
            session.seek(u64::MAX);
        }
        if holds || is_released {
            interactive.is_paused = holds;
        }
        match flow {
            _ if self.has_hung_up => ControlFlow::Break(()),
            ControlFlow::Break(()) if !holds => flow,
            _ => ControlFlow::Continue(()),
        }
    }

    fn tell_of_breakpoints(&mut self, answer: &Value) {
        for breakpoint in answer["breakpoints"].as_array().into_iter().flatten().filter(|it| it["id"].is_u64()) {
            self.connection.event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }));
        }
    }

    /// Searches for a while, and tells the client of any stop.
    fn search(&mut self, debugger: &mut Debugger, session: &mut Session) -> Progress {
        if debugger.stop.is_some() {
            return Progress::Stopped;
        } else if self.launch.no_debug {
            self.pass_on(u64::MAX, 0);
            return Progress::NeedsTick;
        }
        let (end, mut progress) = ((self.clock)() + SLICE, Progress::Busy);
        while progress == Progress::Busy && (self.clock)() < end {
            progress = debugger.advance(session);
        }
        let prints = debugger
            .stop
            .as_ref()
            .map_or(0, |it| if let Reason::Fault { .. } = it.reason { usize::MAX } else { it.prints });
        self.pass_on(debugger.position(), prints);
        self.tell_of_stop(debugger).unwrap_or(progress)
    }

    fn tell_of_stop(&mut self, debugger: &Debugger) -> Option<Progress> {
        let stop = debugger.stop.as_ref()?;
        if let Reason::Data(change) = &stop.reason {
            self.output("console", &format!("In tick {}, {change}.", stop.game.tick()));
        }
        self.connection.event("stopped", stopped::stopped_event(stop));
        Some(Progress::Stopped)
    }

    fn answer(&mut self, request: &Request, debugger: &mut Debugger, session: &Session) -> Answer {
        match request.command() {
            "configurationDone" => self.is_configured = true,
            "terminate" => self.has_hung_up = true,
            "disconnect" => (self.has_hung_up, self.has_disconnected) = (true, true),
            "threads" => {
                return Ok(json!({ "threads": [{ "id": THREAD, "name": session.cartridge().manifest.title }] }));
            }
            "pause" if debugger.stop.is_none() => debugger.pause(),
            "pause" => {}
            "setBreakpoints" => return Ok(self.set_breakpoints(request, debugger, session)),
            "setExceptionBreakpoints" => {
                debugger.stops_at_faults =
                    ["uncaught", "caught"].map(|name| request.list("filters").iter().any(|it| it == name));
            }
            "setDataBreakpoints" => {
                let place = |it: &Value| self.places.get(it["dataId"].as_str()?.parse::<usize>().ok()?).cloned();
                let places = Vec::from_iter(request.list("breakpoints").iter().map(place));
                debugger.breakpoints.on_data = places.iter().flatten().cloned().collect();
                return Ok(
                    json!({ "breakpoints": Vec::from_iter(places.iter().map(|it| json!({ "verified": it.is_some() }))) }),
                );
            }
            _ => return self.answer_at_stop(request, debugger, session),
        }
        Ok(json!({}))
    }

    fn answer_at_stop(&mut self, request: &Request, debugger: &mut Debugger, session: &Session) -> Answer {
        let stop = debugger.stop.as_mut().ok_or("the game is running; pause it first");
        let (step, is_backward) = match request.command() {
            "stackTrace" => return Ok(stopped::stack_trace(stop?, request, self.origin)),
            "exceptionInfo" => return stopped::exception_info(stop?),
            "scopes" => return Ok(self.references.scopes(stop?, request)),
            "variables" => return self.references.variables(stop?, request),
            "evaluate" => return self.references.evaluate(stop?, request),
            "dataBreakpointInfo" => {
                let Some(place) = self.references.place(stop?, request) else {
                    return Ok(
                        json!({ "dataId": null, "description": "only a field, a global or a part of one can be watched" }),
                    );
                };
                let (id, description) = (self.places.len().to_string(), place.to_string());
                self.places.push(place);
                return Ok(json!({ "dataId": id, "description": description, "accessTypes": ["write"] }));
            }
            "continue" => (None, false),
            "reverseContinue" => (None, true),
            "next" => (Some(Step::Over), false),
            "stepBack" => (Some(Step::Over), true),
            "stepIn" => (Some(Step::In), false),
            "stepOut" => (Some(Step::Out), false),
            other => return Err(format!("this debugger has no request `{other}`")),
        };
        self.references = References::default();
        if debugger.has_lost_its_stop(session) {
            self.output("console", &format!("The game has changed, so it goes on after tick {}.", session.game.tick()));
        }
        debugger.resume(session, step, is_backward);
        Ok(json!({ "allThreadsContinued": true }))
    }

    fn set_breakpoints(&mut self, request: &Request, debugger: &mut Debugger, session: &Session) -> Value {
        let (cartridge, path) = (session.cartridge(), request.argument("source")["path"].as_str().unwrap_or_default());
        let known = cartridge.sources.names().find(|name| (self.is_same_file)(name, path));
        let breakpoints = Vec::from_iter(request.list("breakpoints").iter().map(|it| {
            self.breakpoint_ids += 1;
            let line = it["line"]
                .as_u64()
                .and_then(|it| u32::try_from(it).ok())
                .unwrap_or(0)
                .saturating_add(1 - self.origin.line);
            let condition = it["condition"].as_str().filter(|it| !it.trim().is_empty()).map(String::from);
            Breakpoint { id: self.breakpoint_ids, file: known.unwrap_or(path).into(), line, condition }
        }));
        let lines = debugger.breakpoints.set(cartridge, known.unwrap_or(path), breakpoints.clone());
        let answers = breakpoints.iter().zip(lines).map(|(Breakpoint { id, .. }, line)| match line {
            Ok(line) => json!({ "id": id, "verified": true, "line": line - 1 + self.origin.line }),
            Err(_) if known.is_none() => {
                json!({ "id": id, "verified": false, "message": "this file is no part of the game" })
            }
            Err(message) => json!({ "id": id, "verified": false, "message": message }),
        });
        json!({ "breakpoints": Vec::from_iter(answers) })
    }

    /// Tells the client that the game has ended, or could not start, with any error. Then waits for it to hang up.
    pub fn finish(mut self, exit_code: u8, error: Option<&str>) {
        self.pass_on(u64::MAX, 0);
        error.iter().for_each(|error| self.output("stderr", error));
        if let Some(request) = self.launching.take() {
            self.connection.respond(&request, Err(error.unwrap_or("the game has not started").into()));
        }
        self.connection.event("exited", json!({ "exitCode": exit_code }));
        self.connection.event("terminated", json!({}));
        while !self.has_disconnected {
            let early = self.early.pop_front_if(|it| !it.1).map(|it| it.0);
            let Some(request) = early.or_else(|| self.connection.requests.recv().ok().map(Request)) else { break };
            self.has_disconnected = request.command() == "disconnect";
            let answer = if self.has_disconnected { Ok(json!({})) } else { Err("the game has ended".into()) };
            self.connection.respond(&request, answer);
        }
    }
}
