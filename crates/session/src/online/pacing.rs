//! Keeps a client just far enough ahead of the server that its input arrives in time for its tick.

use std::collections::VecDeque;
use std::time::Duration;

use runewheel_vm::CompactSort;

/// How many measurements of the round trip are kept.
const SAMPLES: usize = 8;
/// The ticks of round trip for which own input is delayed by one, and by two. Each tick of delay is one less to roll back.
const DELAYS: [u64; 2] = [5, 14];
/// The ticks behind its goal at which the prediction leaps there, and does not catch up by degrees.
const LEAP: u64 = 8;

#[derive(Default)]
pub(super) struct Pacing {
    round_trips: VecDeque<Duration>,
    /// The average of how far the prediction has lately been short of its goal, in ticks.
    drift: f64,
}

impl Pacing {
    pub(super) fn measure(&mut self, round_trip: Duration) {
        self.round_trips.truncate(SAMPLES - 1);
        self.round_trips.push_front(round_trip);
    }

    /// The round trip that three in four packets keep within, so that one hitch changes nothing.
    pub(super) fn round_trip(&self) -> Duration {
        let mut sorted = Vec::from_iter(self.round_trips.iter().copied());
        sorted.compact_sort();
        sorted.get(sorted.len().saturating_sub(1) * 3 / 4).copied().unwrap_or_default()
    }

    fn round_trip_in_ticks(&self, pace: u32) -> u64 {
        (self.round_trip().as_secs_f64() * f64::from(pace)).ceil() as u64
    }

    /// The ticks by which the player's own input is delayed, at so many ticks in a second.
    pub(super) fn input_delay(&self, pace: u32) -> u64 {
        DELAYS.iter().filter(|&&it| self.round_trip_in_ticks(pace) >= it).count() as u64
    }

    /// The position to show after this update, which is usually the one after `shown`. It is at most `most` ticks past the
    /// one that is `confirmed`.
    pub(super) fn next(&mut self, confirmed: u64, shown: u64, (pace, most): (u32, u64)) -> u64 {
        let goal = confirmed + self.round_trip_in_ticks(pace) + 1 - self.input_delay(pace);
        self.drift += (goal as f64 - (shown + 1) as f64 - self.drift) / 10.0;
        let correction = self.drift.trunc().clamp(-1.0, 1.0);
        self.drift = if goal > shown + LEAP { 0.0 } else { self.drift - correction };
        let next = if goal > shown + LEAP { goal } else { shown + (1.0 + correction) as u64 };
        next.clamp(confirmed, confirmed + most)
    }
}
