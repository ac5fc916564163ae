//! What a game's maker or its player is told. Each fault is told once, however many ticks and actors it happens in.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use hashbrown::HashSet;
use runewheel_game::{Cartridge, Explanation, FaultReport, FaultSite, Report};
use runewheel_lang::Diagnostic;

/// One entry of a [`Log`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogEntry {
    /// A line from `print`.
    Print(String),
    /// A script's fault, with its place and its trace.
    Fault(String),
    /// The report of a fault that `try` has caught. It fails no run.
    Caught(String),
    /// Something that could not be done as asked, although the game goes on.
    Warning(String),
    /// News that is no trouble, such as of a player who has joined a match.
    Note(String),
}

impl LogEntry {
    /// The entry's words.
    pub fn into_text(self) -> String {
        let (Self::Print(text) | Self::Fault(text) | Self::Caught(text) | Self::Warning(text) | Self::Note(text)) =
            self;
        text
    }

    /// The entry with other words.
    pub(crate) fn map(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Print(text) | Self::Fault(text) | Self::Caught(text) | Self::Warning(text) | Self::Note(text)) =
            &mut self;
        *text = reword(text);
        self
    }
}

/// Puts a game's reports into words for a listener. A clone adds to the same log.
#[derive(Clone)]
pub struct Log {
    listener: Rc<dyn Fn(LogEntry)>,
    /// Whether the game's maker is listening, and is to be told how to mend things.
    gives_advice: bool,
    pub(crate) faults: Rc<RefCell<Faults>>,
}

/// What a player is told of a fault's report: one line, and no source.
fn plain_line(report: &str) -> String {
    format!("error: the game had a fault: {}", report.lines().next().unwrap_or_default().trim_start_matches("error: "))
}

/// What a log remembers of the faults so far.
#[derive(Default)]
pub(crate) struct Faults {
    /// The sites of the faults that have been told. One that is taken out is told once more.
    pub(crate) told: HashSet<FaultSite>,
    /// The version of the game that the sites are in.
    cartridge: Weak<Cartridge>,
    has_any: bool,
    /// Whether a fault that nothing caught has been told since this was last cleared.
    pub(crate) has_new: bool,
    /// Whether there has been a fault since the state was begun or loaded, so that a save of it may be a bad one.
    pub(crate) is_suspect: bool,
}

impl Log {
    /// An empty log. Without `gives_advice`, it is worded for players.
    pub fn new(gives_advice: bool, listener: impl Fn(LogEntry) + 'static) -> Self {
        Self { listener: Rc::new(listener), gives_advice, faults: Rc::default() }
    }

    /// Passes a game's reports on to the listener.
    pub fn add(&self, reports: impl IntoIterator<Item = Report>) {
        for report in reports {
            match report {
                Report::Print(line) => (self.listener)(LogEntry::Print(line)),
                Report::Fault(fault) => self.add_fault(&fault),
                Report::Warning(text) => self.warn(text),
                Report::Loss(loss) => self.warn(self.words(loss)),
            }
        }
    }

    fn add_fault(&self, fault: &FaultReport) {
        let (mut faults, is_caught) = (self.faults.borrow_mut(), fault.site.is_caught);
        faults.has_any |= !is_caught;
        faults.is_suspect |= !is_caught && !fault.is_in_draw;
        if faults.cartridge.as_ptr() != Rc::as_ptr(&fault.cartridge) {
            faults.cartridge = Rc::downgrade(&fault.cartridge);
            faults.told.clear();
        }
        if !faults.told.insert(fault.site.clone()) {
            return;
        }
        faults.has_new |= !is_caught;
        // A player may be writing a mod, whose source is their own. They are shown no other.
        let Diagnostic { span, message, .. } = &fault.diagnostic;
        let report = match fault.in_mod {
            in_mod if self.gives_advice || in_mod.is_some_and(|it| Some(it) == *span) => fault.render(),
            Some(call) => {
                let render = if is_caught { Diagnostic::render_warning } else { Diagnostic::render };
                render(&Diagnostic::new(call, message), &fault.cartridge.sources)
            }
            None if is_caught => return,
            None => plain_line(&fault.render()),
        };
        (self.listener)(if is_caught { LogEntry::Caught(report) } else { LogEntry::Fault(report) });
    }

    /// As much of the report of a fault before tick 1 as suits the listener. That leaves no replay, so a player gets its place.
    pub(crate) fn fault_at_start(&self, report: String) -> String {
        let place = report.lines().find_map(|line| line.trim().strip_prefix("--> ")).map(|it| format!(", at {it}"));
        if self.gives_advice { report } else { plain_line(&report) + &place.unwrap_or_default() }
    }

    /// Tells of a failure of the run that is no script's fault.
    pub(crate) fn fail(&self, report: String) {
        self.faults.borrow_mut().has_any = true;
        (self.listener)(LogEntry::Fault(report));
    }

    pub(crate) fn warn(&self, warning: String) {
        (self.listener)(LogEntry::Warning(warning));
    }

    pub(crate) fn note(&self, news: String) {
        (self.listener)(LogEntry::Note(news));
    }

    /// A way for a game to add to the log in the middle of a tick.
    pub(crate) fn stream(&self) -> Box<dyn FnMut(Report)> {
        let log = self.clone();
        Box::new(move |report| log.add([report]))
    }

    /// The wording of an explanation that suits the listener: the game's maker or a player.
    pub fn words(&self, explanation: Explanation) -> String {
        if self.gives_advice { explanation.for_maker } else { explanation.for_players }
    }

    /// Whether there has been a fault that nothing caught.
    pub fn has_faulted(&self) -> bool {
        self.faults.borrow().has_any
    }
}
