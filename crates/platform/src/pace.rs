//! Spaces frames out, where no browser does that. Like the clock, it is told the time.

use std::time::Duration;

#[derive(Default)]
pub(crate) struct FrameLimiter {
    next_frame: Duration,
}

impl FrameLimiter {
    /// Whether it is time for a frame. If so, the next is set for `interval` later; missed frames are dropped.
    pub(crate) fn start_frame(&mut self, now: Duration, interval: Duration) -> bool {
        let due = now >= self.next_frame;
        if due {
            let on_the_beat = self.next_frame + interval;
            self.next_frame = if on_the_beat > now { on_the_beat } else { now + interval };
        }
        due
    }

    /// The time until which there is nothing to do but sleep.
    pub(crate) fn next_frame(&self) -> Duration {
        self.next_frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_their_beat_and_are_never_made_up() {
        let mut pace = FrameLimiter::default();
        let ms = Duration::from_millis;
        let mut frame_at = |now| (pace.start_frame(ms(now), ms(10)), pace.next_frame());
        assert_eq!(frame_at(0), (true, ms(10)));
        assert_eq!(frame_at(9), (false, ms(10)));
        assert_eq!(frame_at(12), (true, ms(20)));
        assert_eq!(frame_at(95), (true, ms(105)));
    }
}
