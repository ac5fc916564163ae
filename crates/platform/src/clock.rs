//! Turns the passing of time into fixed ticks.
//!
//! The clock is told the time, as a span since the game began, and never reads it. Exact sums keep it from drifting.

use std::ops::ControlFlow;
use std::time::Duration;

/// One tick, in the unit of [`Clock::owed`].
const TICK: u128 = Duration::from_secs(1).as_nanos();

/// The most game time that is made up at once. A longer stall is forgotten: the game slows down, and does not leap
/// ahead or fall further behind with every frame.
const CATCH_UP: Duration = Duration::from_millis(100);

pub(crate) struct Clock {
    tick_rate: u128,
    /// When ticks were last counted.
    counted_at: Duration,
    /// Time that has passed and has not been ticked, in nanoseconds times `tick_rate`.
    owed: u128,
}

impl Clock {
    pub(crate) fn new(tick_rate: u32) -> Self {
        Self { tick_rate: tick_rate.into(), counted_at: Duration::ZERO, owed: 0 }
    }

    /// Changes the number of ticks in a second.
    pub(crate) fn set_rate(&mut self, tick_rate: u32) {
        self.tick_rate = tick_rate.into();
    }

    /// Forgets the time that has passed since ticks were last counted.
    #[cfg(feature = "window")]
    pub(crate) fn skip(&mut self, now: Duration) {
        self.counted_at = now;
    }

    /// Calls `tick` once for each tick that has fallen due, or until it breaks.
    pub(crate) fn run_ticks(&mut self, now: Duration, mut tick: impl FnMut() -> ControlFlow<()>) -> ControlFlow<()> {
        self.owed += now.saturating_sub(self.counted_at).min(CATCH_UP).as_nanos() * self.tick_rate;
        self.counted_at = now;
        while self.owed >= TICK {
            self.owed -= TICK;
            tick()?;
        }
        ControlFlow::Continue(())
    }

    /// How much of the next tick has passed, from 0 to 1.
    pub(crate) fn alpha(&self) -> f32 {
        self.owed as f32 / TICK as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(n: u64) -> Duration {
        Duration::from_millis(n)
    }

    fn ticks_at(clock: &mut Clock, now: Duration) -> u32 {
        let mut ticks = 0;
        let _ = clock.run_ticks(now, || {
            ticks += 1;
            ControlFlow::Continue(())
        });
        ticks
    }

    #[test]
    fn the_frame_rate_does_not_change_the_number_of_ticks() {
        for (tick_rate, frame_ms) in [(60, 1), (60, 16), (60, 75), (7, 16), (1, 50), (1000, 30)] {
            let mut clock = Clock::new(tick_rate);
            let ticks: u32 = (0..=600_000).step_by(frame_ms).map(|now| ticks_at(&mut clock, ms(now))).sum();
            assert_eq!(ticks, tick_rate * 600);
        }
    }

    #[test]
    fn alpha_is_the_part_of_a_tick_left_over() {
        let mut clock = Clock::new(50);
        assert_eq!((ticks_at(&mut clock, ms(5)), clock.alpha()), (0, 0.25));
        assert_eq!((ticks_at(&mut clock, ms(50)), clock.alpha()), (2, 0.5));
        assert_eq!((ticks_at(&mut clock, ms(60)), clock.alpha()), (1, 0.0));
    }

    #[test]
    fn a_long_stall_is_forgotten() {
        let mut clock = Clock::new(60);
        assert_eq!(ticks_at(&mut clock, ms(3_600_000)), 6);
        assert_eq!(ticks_at(&mut clock, ms(3_600_017)), 1);
    }

    #[test]
    fn no_tick_follows_a_break() {
        let mut ticks = 0;
        let flow = Clock::new(60).run_ticks(ms(100), || {
            ticks += 1;
            ControlFlow::Break(())
        });
        assert_eq!((flow, ticks), (ControlFlow::Break(()), 1));
    }
}
