//! What a game's maker or its player is told. Each fault is told once, however many ticks and actors it happens in.

use std::rc::{Rc, Weak};

use hashbrown::HashSet;
use runewheel_game::{Cartridge, Explanation, FaultReport, FaultSite, Report};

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
}

/// Puts a game's reports into words for a listener.
pub struct Log {
    listener: Rc<dyn Fn(LogEntry)>,
    /// Whether the game's maker is listening, and is to be told how to mend things.
    gives_advice: bool,
    /// The sites of the faults that have been told.
    told: HashSet<FaultSite>,
    /// The version of the game that the sites in `told` belong to.
    cartridge: Weak<Cartridge>,
    has_faulted: bool,
    /// Whether there has been a fault since the state was begun or loaded, so that a save of it may be a bad one.
    pub(crate) is_suspect: bool,
}

impl Log {
    /// An empty log. Without `gives_advice`, it is worded for players.
    pub fn new(gives_advice: bool, listener: impl Fn(LogEntry) + 'static) -> Self {
        let listener = Rc::new(listener);
        Self {
            listener,
            gives_advice,
            told: HashSet::new(),
            cartridge: Weak::new(),
            has_faulted: false,
            is_suspect: false,
        }
    }

    /// Passes a game's reports on to the listener.
    pub fn add(&mut self, reports: Vec<Report>) {
        for report in reports {
            match report {
                Report::Print(line) => (self.listener)(LogEntry::Print(line)),
                Report::Fault(fault) => self.add_fault(&fault),
                Report::Warning(text) => self.warn(text),
                Report::Loss(loss) => self.warn(self.words(loss)),
            }
        }
    }

    fn add_fault(&mut self, fault: &FaultReport) {
        let is_caught = fault.site.is_caught;
        self.has_faulted |= !is_caught;
        self.is_suspect |= !is_caught && !fault.is_in_draw;
        if self.cartridge.as_ptr() != Rc::as_ptr(&fault.cartridge) {
            self.cartridge = Rc::downgrade(&fault.cartridge);
            self.told.clear();
        }
        if self.told.insert(fault.site.clone()) {
            (self.listener)(if is_caught { LogEntry::Caught(fault.render()) } else { LogEntry::Fault(fault.render()) });
        }
    }

    /// Tells of a failure of the run that is no script's fault.
    pub(crate) fn fail(&mut self, report: String) {
        self.has_faulted = true;
        (self.listener)(LogEntry::Fault(report));
    }

    pub(crate) fn warn(&self, warning: String) {
        (self.listener)(LogEntry::Warning(warning));
    }

    /// A callback that logs a printed line, for a game to call in the middle of a tick.
    pub(crate) fn printer(&self) -> Box<dyn FnMut(String)> {
        let listener = Rc::clone(&self.listener);
        Box::new(move |line| listener(LogEntry::Print(line)))
    }

    /// The wording of an explanation that suits the listener: the game's maker or a player.
    pub fn words(&self, explanation: Explanation) -> String {
        if self.gives_advice { explanation.for_maker } else { explanation.for_players }
    }

    /// Lets each fault be told once more, as when the game has been rewound and goes another way.
    pub(crate) fn forget_faults(&mut self) {
        self.told.clear();
    }

    /// Whether there has been a fault that nothing caught.
    pub fn has_faulted(&self) -> bool {
        self.has_faulted
    }
}
