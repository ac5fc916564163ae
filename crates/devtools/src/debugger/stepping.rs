//! Where a step ends. It stays with one fiber, across its waits, for as long as that lives.

use std::hash::{DefaultHasher, Hash, Hasher};

use runewheel_game::{Inspection, Observation};
use runewheel_vm::{ComponentId, Probe, Scalar, Span};
use runewheel_world::ActorId;

use crate::variables::waiting;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    /// To the next statement, in any call.
    In,
    /// To the next statement of this call or of one around it.
    Over,
    /// To the next statement of a call around this one.
    Out,
}

/// What happens at a moment.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub(super) observation: Observation,
    /// How many calls are running.
    depth: u16,
    /// At either end of a wait, how many of the running calls are other fibers'.
    outer: u16,
    fiber: FiberKey,
}

/// What tells one waiting fiber from another. Fibers have no ids, but nothing of one changes while it waits.
#[derive(Clone, Copy, Default, PartialEq)]
struct FiberKey {
    /// A hash of its owner and of the place of each call.
    place: u32,
    /// A hash of those of its locals that refer to nothing.
    locals: u32,
}

fn place_hash(owner: Option<(ActorId, ComponentId)>, spans: impl Iterator<Item = Span>) -> u32 {
    let mut hasher = DefaultHasher::new();
    owner.map(|(actor, component)| (actor.to_slot(), component)).hash(&mut hasher);
    spans.for_each(|span| span.hash(&mut hasher));
    hasher.finish() as u32
}

impl Event {
    pub(super) fn new(observation: Observation, game: &Inspection<'_>) -> Self {
        let mut event = Self { observation, depth: game.depth() as u16, outer: 0, fiber: FiberKey::default() };
        if let Observation::Probe(Probe::Wait | Probe::Resume) = observation {
            let calls = Vec::from_iter((game.outer_depth()..game.depth()).map(|outer| game.call(outer)));
            let locals = calls.iter().flat_map(|call| &call.locals);
            let mut hasher = DefaultHasher::new();
            locals.filter(|it| !game.program().types().holds_references(it.1)).for_each(|it| it.2.hash(&mut hasher));
            let place = place_hash(game.owner(), calls.iter().map(|call| call.span));
            (event.outer, event.fiber) =
                (game.outer_depth() as u16, FiberKey { place, locals: hasher.finish() as u32 });
        }
        event
    }
}

/// A step that is under way.
pub(super) struct Stepper {
    is_backward: bool,
    /// The depth of the call that is being stepped through. At 0 its fiber has ended, and any statement will do.
    depth: u16,
    /// The greatest depth at which the step may end, if there is one.
    deepest: Option<u16>,
    /// The fiber, while it waits. The depths then count only its own calls.
    waiting: Option<FiberKey>,
}

impl Stepper {
    pub(super) fn new(step: Step, is_backward: bool, from: Event) -> Self {
        let deepest = (step != Step::In).then(|| from.depth.saturating_sub((step == Step::Out).into()));
        let mut this = Self { is_backward, depth: from.depth, deepest, waiting: None };
        // At the far end of a call or of a wait, the step starts by leaving that.
        if from.observation != Observation::Probe(if is_backward { Probe::Leave } else { Probe::Enter }) {
            this.ends_at(from);
        }
        this
    }

    /// Whether the step ends at the next event in its direction.
    pub(super) fn ends_at(&mut self, Event { observation, depth, outer, fiber }: Event) -> bool {
        let (suspends, resumes) =
            if self.is_backward { (Probe::Resume, Probe::Wait) } else { (Probe::Wait, Probe::Resume) };
        match (observation, self.waiting) {
            (Observation::Probe(probe), Some(awaited)) if probe == resumes && fiber == awaited => {
                (self.depth, self.deepest, self.waiting) =
                    (self.depth + outer, self.deepest.map(|it| it + outer), None);
            }
            (_, Some(_)) => {}
            (Observation::Probe(Probe::Statement), _) => {
                return self.depth == 0 || self.deepest.is_none_or(|it| depth <= it);
            }
            (Observation::Probe(probe), _) if probe == suspends && outer < self.depth => {
                self.deepest = self.deepest.map(|it| it.saturating_sub(outer));
                (self.depth, self.waiting) = (self.depth - outer, Some(fiber));
            }
            // A call that a fault has ended has no probe for that, so the start of the next tells of it.
            (Observation::Probe(Probe::Enter | Probe::Leave), _) if depth <= self.depth => self.leave_to(depth - 1),
            (Observation::Probe(probe), _) if probe == resumes && outer == 0 => self.leave_to(0),
            (Observation::Phase(_), _) => self.leave_to(0),
            _ => {}
        }
        false
    }

    fn leave_to(&mut self, depth: u16) {
        (self.depth, self.deepest) = (depth, self.deepest.map(|it| it.min(depth)));
    }

    /// Lets the step end at any statement, if the fiber that it waits for will never resume in this game.
    pub(super) fn give_up_on_a_fiber_that_is_gone(&mut self, game: &Inspection<'_>) {
        let mut places = waiting(game, None).map(|(owner, _, calls)| place_hash(owner, calls.iter().map(|it| it.span)));
        if self.waiting.take_if(|awaited| !places.any(|place| place == awaited.place)).is_some() {
            self.leave_to(0);
        }
    }
}
