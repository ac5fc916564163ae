//! Rests: a component that passes a limit is suspended for a second, and for twice as long each further time.
//!
//! A component that rests runs no handlers, and its waits stand still.

use runewheel_vm::ComponentId;

use crate::{ActorId, BreedId, Row, World};

/// The longest rest, in seconds.
const LONGEST: u32 = 64;
/// The seconds of good behaviour after which the next rest is a short one again.
const REMEMBERED: u64 = 60;

/// The actors on which a component rests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// All actors, future ones included.
    Everyone,
    /// The actors of one breed.
    Breed(BreedId),
    /// One actor.
    Actor(ActorId),
}

/// A rest that goes on, or has lately ended.
#[derive(Clone, Copy, Debug)]
pub struct Rest {
    /// The first tick after the rest.
    pub until: u64,
    /// The length of the rest, in seconds.
    pub seconds: u32,
}

impl Rest {
    /// The rest that begins in this tick, or `last` if it is still going on.
    pub fn after(last: Option<&Self>, tick: u64, tick_rate: u32) -> Self {
        let seconds = match last {
            Some(last) if last.until > tick => return *last,
            Some(last) => last.seconds.saturating_mul(2).clamp(1, LONGEST),
            None => 1,
        };
        Self { until: tick + u64::from(seconds * tick_rate), seconds }
    }

    /// Whether this rest still makes the next one longer.
    pub fn is_remembered(&self, tick: u64, tick_rate: u32) -> bool {
        tick < self.until.saturating_add(REMEMBERED * u64::from(tick_rate))
    }
}

impl World {
    /// Begins a rest, unless one goes on already, and gives its seconds. A rest of `Actor` stops the game's own fibers.
    #[cold]
    pub fn rest(&mut self, component: ComponentId, scope: Scope, tick_rate: u32) -> u32 {
        let rest = Rest::after(self.rests.get(&(component, scope)), self.tick, tick_rate);
        if self.rests.insert((component, scope), rest).is_none_or(|last| last.until != rest.until) {
            self.refresh_rest(component, scope);
        }
        rest.seconds
    }

    /// Wakes what has rested for long enough, at the start of a tick.
    #[inline]
    pub fn end_rests(&mut self, tick_rate: u32) {
        if !self.rests.is_empty() {
            let now = self.tick;
            let ended = Vec::from_iter(self.rests.iter().filter(|(_, rest)| rest.until == now).map(|(&key, _)| key));
            self.rests.retain(|_, rest| rest.is_remembered(now, tick_rate));
            ended.into_iter().for_each(|(component, scope)| self.refresh_rest(component, scope));
        }
    }

    /// Whether a component has a rest going on for exactly this scope.
    pub fn is_resting(&self, component: ComponentId, scope: Scope) -> bool {
        self.rests.get(&(component, scope)).is_some_and(|rest| rest.until > self.tick)
    }

    /// Whether any rest covers one actor's component.
    #[inline]
    pub(crate) fn is_resting_on(&self, component: ComponentId, row: Row) -> bool {
        let scopes = || [Scope::Everyone, Scope::Breed(self[row].breed), Scope::Actor(self[row].id)];
        !self.rests.is_empty() && scopes().into_iter().any(|scope| self.is_resting(component, scope))
    }

    fn refresh_rest(&mut self, component: ComponentId, scope: Scope) {
        let rows = if let Scope::Actor(id) = scope { Vec::from_iter(self.row(id)) } else { self.having(component) };
        for row in rows {
            if let Some(instance) = self.at(row).find(component) {
                self.instances_mut(row)[instance].is_resting = self.is_resting_on(component, row);
                self.wake(row);
            }
        }
    }
}
