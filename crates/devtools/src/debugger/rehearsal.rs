//! A copy of the game that plays a tick again with probes, and draws it: to list its moments, or to keep the state at one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_game::{FaultSite, Inspection, Observation, Observer, Phase, Report, RunningGame, Snapshot};
use runewheel_lang::{Diagnostic, PRELUDE_NAME, Snippet};
use runewheel_session::Session;
use runewheel_vm::{Effects, Fault, FunctionId, Probe, Probes, Program, Span, StateHasher};

use super::breakpoints::{Breakpoints, Build, snippet_among};
use super::stepping::Event;
use crate::console::first_error;
use crate::variables::{Owner, Place, TypedValue};

const ONLY_LOOKS: &str = "this would change the game, and the debugger only looks";

/// Why a run has stopped.
#[derive(Clone)]
pub(crate) enum Reason {
    /// The run is at the start of the game.
    Entry,
    Pause,
    Step,
    /// The breakpoint of this id was hit. If its condition had a fault, this is the message.
    Breakpoint(u64, Option<String>),
    /// A watched value changes, as this says.
    Data(String),
    Fault {
        error: Diagnostic,
        is_caught: bool,
    },
}

/// All the moments of a tick.
pub(super) struct Trace {
    pub(super) position: u64,
    pub(super) events: Vec<Event>,
    breakpoints: BTreeMap<usize, Reason>,
    /// Each moment just before which a watched value has changed.
    changes: BTreeMap<usize, Reason>,
    pub(super) faults: Vec<(usize, FaultSite, Diagnostic)>,
}

impl Trace {
    /// What stops a run at a moment. One that goes forward stops just after a write, and one that goes back just before it.
    pub(super) fn reason_at(&self, moment: usize, is_backward: bool) -> Option<Reason> {
        let fault = self.faults.iter().find(|it| it.0 == moment);
        let fault = fault.map(|(_, site, error)| Reason::Fault { error: error.clone(), is_caught: site.is_caught });
        fault.or_else(|| {
            self.changes.get(&(moment + usize::from(is_backward))).or(self.breakpoints.get(&moment)).cloned()
        })
    }
}

/// Makes a [`Trace`].
struct Tracer {
    trace: Trace,
    build: Rc<Build>,
    watches: Vec<Watch>,
    /// Each moment of a fault, with the place that it is blamed on.
    faults: Vec<(usize, Option<Span>)>,
}

struct Watch {
    place: Place,
    /// The hash and the text of the value at the last moment, or `None` before the first.
    last: Option<(Option<u64>, String)>,
}

impl Watch {
    /// What has happened to the value since the last moment, if anything.
    fn change(&mut self, game: &Inspection<'_>) -> Option<String> {
        let value = self.place.read(game);
        let hash = value.map(|(ty, slots)| {
            let mut hasher = StateHasher::new(game.program(), game.heap());
            hasher.value(ty, slots);
            hasher.finish()
        });
        if self.last.as_ref().is_some_and(|last| last.0 == hash) {
            return None;
        }
        let text = value.map_or("nothing".into(), |(ty, slots)| game.glimpse(ty, slots));
        let (_, before) = self.last.replace((hash, text.clone()))?;
        Some(format!("{} goes from {before} to {text}", self.place))
    }
}

impl Observer for Tracer {
    fn observe(&mut self, observation: Observation, game: &mut Inspection<'_>) {
        let moment = self.trace.events.len();
        self.trace.events.push(Event::new(observation, game));
        let changes = self.watches.iter_mut().filter_map(|watch| watch.change(game));
        self.trace.changes.extend(changes.map(|text| (moment, Reason::Data(text))));
        match observation {
            Observation::Probe(Probe::Statement) => {
                let breakpoints = self.build.probes.get(&game.address(game.depth() - 1)).into_iter().flatten();
                let mut hits = breakpoints.filter_map(|&(id, condition)| match condition.map(|it| holds(it, game)) {
                    Some(Ok(false)) => None,
                    outcome => Some((moment, Reason::Breakpoint(id, outcome.and_then(Result::err)))),
                });
                self.trace.breakpoints.extend(hits.next());
            }
            Observation::Probe(Probe::Fault) => {
                let spans = || (0..game.depth()).rev().map(|outer| game.call(outer).span);
                let is_own = |span: &Span| game.program().module().files[span.file.index()] != PRELUDE_NAME;
                self.faults.push((moment, spans().find(is_own).or(spans().next())));
            }
            _ => {}
        }
    }
}

/// Whether a breakpoint's condition holds in the innermost call.
fn holds(condition: FunctionId, game: &mut Inspection<'_>) -> Result<bool, String> {
    let arguments = Vec::from_iter(game.call(game.depth() - 1).locals.iter().flat_map(|it| it.2).copied());
    Ok(evaluate(game, condition, &arguments)?[0] != 0)
}

fn evaluate(game: &mut Inspection<'_>, function: FunctionId, arguments: &[u64]) -> Result<Vec<u64>, String> {
    if game.program().module().effects[function.index()].meets(Effects::NOT_READING) {
        return Err(ONLY_LOOKS.into());
    }
    let is_change = |fault: &Fault| fault.message() == Fault::sealed().message();
    game.evaluate(function, arguments)
        .map_err(|fault| if is_change(&fault) { ONLY_LOOKS.into() } else { fault.to_string() })
}

/// One of the calls that were running at a stop.
pub(crate) struct Call {
    pub(crate) function: FunctionId,
    pub(crate) span: Span,
    pub(crate) locals: Vec<(String, TypedValue)>,
}

/// A game in the middle of a tick.
pub(crate) struct Stop {
    pub(crate) reason: Reason,
    pub(crate) game: RunningGame,
    /// The running calls, innermost first.
    pub(crate) calls: Vec<Call>,
    pub(crate) phase: Option<Phase>,
    /// The owner of the outermost running fiber, if that has been waiting.
    pub(crate) resumed: Option<Owner>,
    /// How many lines the tick has printed so far.
    pub(crate) prints: usize,
    pub(super) event: Event,
}

impl Stop {
    /// Evaluates an expression in one of the calls, or in none. The value lies in the game that comes with it.
    pub(crate) fn evaluate(&self, text: &str, call: Option<&Call>) -> Result<(RunningGame, TypedValue), String> {
        let cartridge = self.game.cartridge();
        let snippet = match call {
            Some(call) => snippet_among(text, call.span, call.locals.iter().map(|(name, it)| (&**name, it.ty))),
            None => Snippet { text: text.into(), file: None, locals: Vec::new() },
        };
        let program: Rc<Program> = cartridge.instrument(Probes::None, &[snippet]).map_err(first_error)?;
        let (mut game, function) = (self.game.twin(), cartridge.snippet_function(0));
        let ty = program.module().functions[function.index()].result;
        game.run_on(Some(program));
        let arguments = Vec::from_iter(call.iter().flat_map(|it| &it.locals).flat_map(|it| &it.1.slots).copied());
        let slots = evaluate(&mut game.inspect(), function, &arguments)?;
        Ok((game, TypedValue { ty, slots }))
    }
}

/// Keeps the state at one moment.
#[derive(Default)]
struct StopRecorder {
    /// The moments until the wanted one.
    countdown: Option<usize>,
    /// The present phase, and the one before.
    phases: [Option<Phase>; 2],
    resumed: Option<Owner>,
    taken: Option<(Snapshot, Vec<Call>, Event, usize)>,
}

impl Observer for StopRecorder {
    fn observe(&mut self, observation: Observation, game: &mut Inspection<'_>) {
        let Some(countdown) = self.countdown else { return };
        self.countdown = countdown.checked_sub(1);
        match observation {
            Observation::Phase(phase) => (self.phases, self.resumed) = ([Some(phase), self.phases[0]], None),
            Observation::Probe(Probe::Resume) if game.outer_depth() == 0 => self.resumed = Some(game.owner()),
            Observation::Probe(Probe::Enter) if game.depth() == 1 => self.resumed = None,
            Observation::Probe(_) => {}
        }
        if countdown == 0 {
            let calls = (0..game.depth()).rev().map(|outer| game.call(outer)).map(|call| {
                let locals =
                    call.locals.iter().map(|&(name, ty, slots)| (name.into(), TypedValue { ty, slots: slots.into() }));
                Call { function: call.function, span: call.span, locals: locals.collect() }
            });
            let prints = game.reports().iter().filter(|it| matches!(it, Report::Print(_))).count();
            let prints = if self.phases[0] == Some(Phase::Draw) { usize::MAX } else { prints };
            self.taken = Some((game.snapshot(), calls.collect(), Event::new(observation, game), prints));
        }
    }
}

pub(super) struct Rehearsal {
    pub(super) game: RunningGame,
    /// The position that the game stands at, if that is known.
    position: Option<u64>,
    /// The position of the last stop's tick, and the state before that. Most steps stay within one tick.
    start: Option<(u64, Snapshot)>,
    /// What plays ticks with no breakpoints.
    plain: Breakpoints,
}

impl Rehearsal {
    pub(super) fn new(session: &Session) -> Self {
        Self { game: session.game.twin(), position: None, start: None, plain: Breakpoints::default() }
    }

    /// Notes that the session's past is no longer what it was.
    pub(super) fn forget(&mut self) {
        (self.position, self.start) = (None, None);
    }

    /// Brings the game to where the tick of a position starts.
    fn prepare(&mut self, session: &Session, position: u64) {
        match &self.start {
            Some((own, start)) if *own == position => _ = self.game.restore(start.clone()),
            _ => session.rewind_copy(&mut self.game, self.position, position.saturating_sub(1)),
        }
    }

    /// Plays the tick of a position and draws it, and gives what the game has had to say.
    fn play<T: Observer + 'static>(
        &mut self,
        session: &Session,
        position: u64,
        build: &Build,
        observer: T,
    ) -> (T, Vec<Report>) {
        let observer = Rc::new(RefCell::new(observer));
        self.game.run_on(Some(Rc::clone(&build.program)));
        self.game.set_observer(Some(Rc::clone(&observer) as _));
        let mut reports = session.rehearse(&mut self.game, position).reports;
        if position > 0 {
            reports.extend(self.game.draw(1.0).reports);
        }
        self.game.set_observer(None);
        self.game.run_on(None);
        self.position = (position > 0).then_some(position);
        (Rc::into_inner(observer).expect("the game has let go of it").into_inner(), reports)
    }

    pub(super) fn trace(&mut self, session: &Session, position: u64, breakpoints: &mut Breakpoints) -> Trace {
        self.prepare(session, position);
        let build = breakpoints.build(self.game.cartridge());
        let trace = Trace {
            position,
            events: Vec::new(),
            breakpoints: BTreeMap::new(),
            changes: BTreeMap::new(),
            faults: Vec::new(),
        };
        let watches = breakpoints.on_data.iter().map(|place| Watch { place: place.clone(), last: None }).collect();
        let tracer = Tracer { trace, build: Rc::clone(&build), watches, faults: Vec::new() };
        let (Tracer { mut trace, faults, .. }, reports) = self.play(session, position, &build, tracer);
        for report in reports {
            let Report::Fault(fault) = report else { continue };
            // A fault of Rust's, or of a whole tick, is at no probe.
            let moment = faults.iter().find(|it| it.1 == fault.diagnostic.span).map(|it| it.0);
            let moment = moment.or(trace.events.len().checked_sub(1));
            trace.faults.extend(moment.map(|moment| (moment, fault.site, fault.diagnostic)));
        }
        trace
    }

    pub(super) fn stop_at(
        &mut self,
        session: &Session,
        (position, moment): (u64, usize),
        reason: Reason,
        is_backward: bool,
    ) -> Stop {
        self.prepare(session, position);
        self.start = Some((position, self.game.snapshot()));
        let build = self.plain.build(self.game.cartridge());
        let (recorder, _) =
            self.play(session, position, &build, StopRecorder { countdown: Some(moment), ..StopRecorder::default() });
        let (state, calls, event, prints) =
            recorder.taken.expect("a tick has the same moments each time that it is played");
        let mut game = self.game.twin();
        game.restore(state);
        // A change that is found as a phase begins is the work of the phase before.
        let is_late = matches!((&reason, event.observation), (Reason::Data(_), Observation::Phase(_))) && !is_backward;
        Stop {
            reason,
            game,
            calls,
            phase: recorder.phases[usize::from(is_late)],
            resumed: recorder.resumed,
            prints,
            event,
        }
    }
}
