//! A debugger that runs both ways. It never stops the game in the middle of a tick, nor changes how that runs.
//!
//! A tick is a pure function, so the debugger has a copy of the game play it again with probes. A *moment* is the number of
//! a probe in that run. Stepping is a search through the moments, and a stop is a copy of the state at one.

mod breakpoints;
mod rehearsal;
mod stepping;

use std::collections::BTreeSet;

use runewheel_game::{FaultSite, Observation, Phase};
use runewheel_lang::Diagnostic;
use runewheel_session::Session;
use runewheel_vm::Probe;

pub(crate) use self::breakpoints::{Breakpoint, Breakpoints};
pub(crate) use self::rehearsal::{Call, Reason, Stop};
use self::rehearsal::{Rehearsal, Trace};
pub(crate) use self::stepping::Step;
use self::stepping::Stepper;

/// The ticks that are searched at once on the way back. Each run of them starts from a snapshot.
const BATCH: u64 = 30;

/// What a run is to stop at, besides breakpoints and faults.
enum Goal {
    Nothing,
    Step(Stepper),
    /// The first statement that comes or, failing that, the end of the next tick.
    AtOnce(Reason),
}

/// How far a run has come.
#[derive(PartialEq)]
pub(crate) enum Progress {
    /// There is more to search.
    Busy,
    /// All that has been played is searched.
    NeedsTick,
    Stopped,
}

pub(crate) struct Debugger {
    pub(crate) breakpoints: Breakpoints,
    /// Whether to stop at faults that nothing catches, and at those that `try` does.
    pub(crate) stops_at_faults: [bool; 2],
    /// The positions whose ticks are known to have had a fault.
    pub(crate) faulty: BTreeSet<u64>,
    /// The first position at which each fault has been seen. A fault that repeats only stops a run there.
    first_faults: Vec<(FaultSite, u64)>,
    rehearsal: Rehearsal,
    /// The position whose tick the run is in.
    position: u64,
    /// The moment of that tick that the run is at, unless it is before the first.
    moment: Option<usize>,
    goal: Goal,
    is_backward: bool,
    /// The traces that are next to be searched on the way back, the next last.
    batch: Vec<Trace>,
    /// The count of edits and the end of the history when the run last stopped.
    timeline: (u64, u64),
    pub(crate) stop: Option<Stop>,
}

impl Debugger {
    /// A debugger that is about to run forward from the very start.
    pub(crate) fn new(session: &Session, stops_on_entry: bool) -> Self {
        Self {
            breakpoints: Breakpoints::default(),
            stops_at_faults: [true, false],
            faulty: BTreeSet::new(),
            first_faults: Vec::new(),
            rehearsal: Rehearsal::new(session),
            position: 0,
            moment: None,
            goal: if stops_on_entry { Goal::AtOnce(Reason::Entry) } else { Goal::Nothing },
            is_backward: false,
            batch: Vec::new(),
            timeline: (0, 0),
            stop: None,
        }
    }

    /// The position whose tick the run is in.
    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    /// Whether a step or a pause is under way.
    pub(crate) fn has_goal(&self) -> bool {
        self.stop.is_none() && !matches!(self.goal, Goal::Nothing)
    }

    /// Whether an edit, or play in the game's window, has dropped the tick of the stop. That is then played anew.
    pub(crate) fn has_lost_its_stop(&self, session: &Session) -> bool {
        self.stop.is_some() && self.timeline != (session.edits(), *session.reach().end())
    }

    /// Leaves the stop, to take a step or else to run until something stops that.
    pub(crate) fn resume(&mut self, session: &Session, step: Option<Step>, is_backward: bool) {
        let is_lost = self.has_lost_its_stop(session);
        let Some(stop) = self.stop.take() else { return };
        self.is_backward = is_backward;
        self.goal = step.map_or(Goal::Nothing, |step| Goal::Step(Stepper::new(step, is_backward, stop.event)));
        if is_lost {
            (self.position, self.moment) = (session.position() + 1, None);
            self.goal = if step.is_some() && !is_backward { Goal::AtOnce(Reason::Step) } else { Goal::Nothing };
            self.rehearsal.forget();
        }
    }

    /// Has a run stop as soon as it can.
    pub(crate) fn pause(&mut self) {
        (self.goal, self.is_backward) = (Goal::AtOnce(Reason::Pause), false);
        self.batch.clear();
    }

    /// Stops after all that has been played, because of a failure that no script has had.
    pub(crate) fn stop_at_end(&mut self, session: &mut Session, failure: String) {
        self.position = *session.reach().end();
        if let Some(last) = self.trace(session, self.position).events.len().checked_sub(1) {
            self.stop_at(session, last, Reason::Fault { error: Diagnostic::new(None, failure), is_caught: false });
        }
    }

    /// Searches one more tick.
    pub(crate) fn advance(&mut self, session: &mut Session) -> Progress {
        match self.stop {
            Some(_) => Progress::Stopped,
            None if self.is_backward => self.go_back(session),
            None => self.go_forward(session),
        }
    }

    /// Goes on from where a game stands that has been rewound, or played on, with the keys in its window.
    pub(crate) fn follow(&mut self, session: &Session) {
        if session.position() + 1 < self.position {
            (self.position, self.moment) = (session.position() + 1, None);
            self.first_faults.retain(|it| it.1 < self.position);
            self.rehearsal.forget();
        }
    }

    fn go_forward(&mut self, session: &mut Session) -> Progress {
        if self.position > *session.reach().end() {
            return Progress::NeedsTick;
        }
        if let Some(trace) = self.is_worth_a_search(self.position).then(|| self.trace(session, self.position)) {
            let moments = self.moment.map_or(0, |it| it + 1)..trace.events.len();
            if let Some((moment, reason)) = moments.into_iter().find_map(|it| Some((it, self.reason_at(&trace, it)?))) {
                return self.stop_at(session, moment, reason);
            } else if let Goal::Step(stepper) = &mut self.goal {
                stepper.give_up_on_a_fiber_that_is_gone(&self.rehearsal.game.inspect());
            }
        }
        (self.position, self.moment) = (self.position + 1, None);
        Progress::Busy
    }

    fn go_back(&mut self, session: &mut Session) -> Progress {
        let (start, end) = (*session.reach().start(), self.moment.take());
        // The tick that led to the oldest state is only known if that is the game's beginning.
        let first = start + u64::from(start > 0);
        if end.is_none() && self.position <= first {
            (self.goal, self.is_backward) = (Goal::AtOnce(Reason::Entry), false);
            return Progress::Busy;
        }
        self.position -= u64::from(end.is_none());
        if self.batch.is_empty() {
            let oldest = if end.is_some() {
                self.position
            } else {
                first.max(self.position.saturating_sub(1) / BATCH * BATCH + 1)
            };
            let positions = (oldest.min(self.position)..=self.position).filter(|&it| self.is_worth_a_search(it));
            self.batch = Vec::from_iter(positions).into_iter().map(|it| self.trace(session, it)).collect();
        }
        let Some(trace) = self.batch.pop_if(|it| it.position == self.position) else { return Progress::Busy };
        match (0..end.unwrap_or(trace.events.len())).rev().find_map(|it| Some((it, self.reason_at(&trace, it)?))) {
            Some((moment, reason)) => self.stop_at(session, moment, reason),
            None => Progress::Busy,
        }
    }

    fn is_worth_a_search(&self, position: u64) -> bool {
        !matches!(self.goal, Goal::Nothing) || !self.breakpoints.is_empty() || self.faulty.contains(&position)
    }

    fn trace(&mut self, session: &Session, position: u64) -> Trace {
        let mut trace = self.rehearsal.trace(session, position, &mut self.breakpoints);
        trace.faults.retain(|(_, site, _)| {
            if self.first_faults.iter().all(|it| it.0 != *site) {
                self.first_faults.push((site.clone(), position));
            }
            self.stops_at_faults[usize::from(site.is_caught)] && self.first_faults.contains(&(site.clone(), position))
        });
        trace
    }

    /// Why the run stops at a moment, if it does. It must be asked of each moment in turn.
    fn reason_at(&mut self, trace: &Trace, moment: usize) -> Option<Reason> {
        let event = trace.events[moment];
        let is_fit =
            [Observation::Probe(Probe::Statement), Observation::Phase(Phase::Idle)].contains(&event.observation);
        let goal = match &mut self.goal {
            Goal::Step(stepper) => stepper.ends_at(event).then_some(Reason::Step),
            Goal::AtOnce(reason) if is_fit => return Some(reason.clone()),
            _ => None,
        };
        trace.reason_at(moment, self.is_backward).or(goal)
    }

    fn stop_at(&mut self, session: &mut Session, moment: usize, reason: Reason) -> Progress {
        self.moment = Some(moment);
        self.batch.clear();
        self.stop = Some(self.rehearsal.stop_at(session, (self.position, moment), reason, self.is_backward));
        // The window shows the last whole state before the stop.
        session.seek(self.position.saturating_sub(1));
        self.timeline = (session.edits(), *session.reach().end());
        Progress::Stopped
    }
}
