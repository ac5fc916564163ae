//! How a script fails.

use std::fmt;
use std::panic::Location;

use crate::{FunctionId, Module, Span};

/// The most calls that a report lists. Endless recursion has thousands.
const SHOWN_CALLS: usize = 12;

/// Why a script was stopped, and where. It is boxed so that a `Result` stays small on the paths that succeed.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    severity: Severity,
    trace: Vec<(FunctionId, Span)>,
    /// The locals of the first calls in the trace, as text.
    locals: Vec<String>,
    /// The place in the host's own code, if that is at fault.
    caller: Option<&'static Location<'static>>,
}

/// How serious a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A mistake, such as a bad index.
    Error,
    /// A limit on depth or on a count was reached. `try` catches it.
    Limit,
    /// Fuel or memory ran out. Nothing catches it, since whatever ran next would have none either.
    Exhausted,
}

impl Fault {
    /// A fault that has no place yet. The interpreter adds the calls that it passes through.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of(Severity::Error, message)
    }

    /// A fault of any severity that has no place yet.
    #[cold]
    pub fn of(severity: Severity, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            severity,
            trace: Vec::new(),
            locals: Vec::new(),
            caller: None,
        }))
    }

    /// How serious the fault is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Changes how serious the fault is.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Starts the fault's message with the context that it happened in.
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("in {context}: {}", self.0.message);
        self
    }

    /// Blames a place in the host's own code.
    pub fn called_at(mut self, caller: &'static Location<'static>) -> Self {
        self.0.caller = Some(caller);
        self
    }

    /// The place in the host's own code that the fault blames, if any.
    pub fn caller(&self) -> Option<&'static Location<'static>> {
        self.0.caller
    }

    /// The message that says what went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the source the fault happened.
    pub fn span(&self) -> Option<Span> {
        self.0.trace.first().map(|&(_, span)| span)
    }

    /// The place in each call that the fault has passed through, innermost first.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.0.trace.iter().map(|&(_, span)| span)
    }

    /// Blames no line of Rust, because the caller is the engine's own.
    pub fn without_caller(mut self) -> Self {
        self.0.caller = None;
        self
    }

    /// The function that the host had called or resumed.
    pub fn outermost(&self) -> Option<FunctionId> {
        self.0.trace.last().map(|&(function, _)| function)
    }

    /// Adds the next call outwards to the fault's trace.
    pub fn pass_through(&mut self, function: FunctionId, span: Span) {
        self.0.trace.push((function, span));
    }

    /// Gives the calls in the trace their locals, from the call at `first` on, for as many as a report lists.
    pub(crate) fn add_locals(&mut self, first: usize, locals: impl Iterator<Item = String>) {
        self.0.locals.resize(first.min(SHOWN_CALLS), String::new());
        self.0.locals.extend(locals.take(SHOWN_CALLS.saturating_sub(first)));
    }

    /// One line for each call, innermost first. Runs of the same call are folded, and show the innermost's locals.
    pub fn trace(&self, module: &Module) -> Vec<String> {
        let runs: Vec<_> = self.0.trace.chunk_by(PartialEq::eq).collect();
        let mut position = 0;
        let describe = |run: &&[(FunctionId, Span)]| {
            let locals = self.0.locals.get(position).filter(|it| !it.is_empty());
            let locals = locals.map(|it| format!(", with {it}")).unwrap_or_default();
            position += run.len();
            let (function, span) = run[0];
            // A tool may have added functions to the program that has run.
            let name = module.functions.get(function.index()).map_or("typed code", |it| &it.name);
            let file = &module.files[span.file.index()];
            let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() };
            format!("in {name} at {file}:{}:{}{times}{locals}", span.line, span.column)
        };
        let caller = self.0.caller.iter().map(|caller| format!("in Rust at {caller}"));
        let mut lines: Vec<_> = caller.chain(runs.iter().take(SHOWN_CALLS).map(describe)).collect();
        if runs.len() > SHOWN_CALLS {
            lines.push(format!("and {} more calls", runs[SHOWN_CALLS..].iter().map(|run| run.len()).sum::<usize>()));
        }
        lines
    }

    #[cold]
    pub(crate) fn out_of_fuel() -> Self {
        Self::of(Severity::Exhausted, "out of fuel: the script ran too long without waiting")
    }

    /// The fault of a script that has used up its memory allowance.
    #[cold]
    pub fn out_of_memory() -> Self {
        Self::of(Severity::Exhausted, "out of memory: the script allocated too much at once")
    }

    #[cold]
    /// The fault of calls that are nested too deeply, as in endless recursion.
    pub fn too_deep() -> Self {
        Self::of(Severity::Limit, "calls are nested too deeply: is this an endless recursion?")
    }

    #[cold]
    pub(crate) fn too_early() -> Self {
        Self::new("this global is used before it has been initialised")
    }

    #[cold]
    pub(crate) fn cannot_wait() -> Self {
        Self::new("the script cannot wait here")
    }

    #[cold]
    pub(crate) fn overflow() -> Self {
        Self::new("overflow: the result does not fit in an int")
    }

    #[cold]
    pub(crate) fn division_by_zero() -> Self {
        Self::new("division by zero")
    }

    #[cold]
    pub(crate) fn bad_index(index: i64, len: usize) -> Self {
        Self::new(format_args!("index {index} is out of range: the length is {len}"))
    }

    #[cold]
    pub(crate) fn none() -> Self {
        Self::new("expected a value, found `none`")
    }

    #[cold]
    pub(crate) fn frozen() -> Self {
        Self::new("this value belongs to a constant or is a map's key, so it cannot change; change a `.copy()` of it")
    }

    /// The fault of changing an object of the game's state where that may only be read.
    #[cold]
    pub fn sealed() -> Self {
        Self::new("`on draw` cannot change a list, a map or a struct of the game's state; change a `.copy()` of it")
    }

    /// The fault of calling a function value that does what is `forbidden`.
    #[cold]
    pub(crate) fn forbidden(function: &str, forbidden: crate::Effects) -> Self {
        let problem = match forbidden {
            crate::Effects::DRAWING => "draws, so only `on draw` can call it",
            crate::Effects::ACTING => "changes the game's state or uses random numbers, so `on draw` cannot call it",
            crate::Effects::NOT_READING => "does more than read the game, so the debugger cannot call it",
            _ => "uses the game or its state, so the value of a constant or a default cannot call it",
        };
        Self::new(format_args!("`{function}` {problem}"))
    }

    #[cold]
    /// The fault of a value that contains itself or is nested too deeply.
    pub fn endless_value() -> Self {
        Self::new("this value contains itself, or is nested too deeply")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Fault {}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}
