//! Turns the whole mix down while it would clip. It looks ahead only within a buffer, so it delays nothing.

use kira::Frame;

/// The highest level that leaves the mixer.
const CEILING: f32 = 0.99;
/// The seconds over which the gain comes down before a peak, stays down after it, and goes back up.
const ATTACK: f32 = 0.002;
const HOLD: f32 = 0.05;
const RELEASE: f32 = 0.2;

#[derive(Default)]
pub(super) struct Limiter {
    /// How far the gain is below 1.
    reduction: f32,
    /// The seconds for which the gain stays down.
    held: f32,
    /// The reduction that each frame of a buffer needs, for its own sake or for a peak ahead of it.
    needs: Vec<f32>,
}

impl Limiter {
    pub(super) fn limit(&mut self, frames: &mut [Frame], rate: u32) {
        let step = 1.0 / rate as f32;
        let needs = frames.iter().rev().scan(0.0, |need: &mut f32, it| {
            *need = (*need - step / ATTACK).max(1.0 - CEILING / it.left.abs().max(it.right.abs()).max(CEILING));
            Some(*need)
        });
        self.needs.clear();
        self.needs.extend(needs);
        for (frame, &need) in frames.iter_mut().zip(self.needs.iter().rev()) {
            self.held = if need > 0.0 && need > self.reduction - 0.01 { HOLD } else { self.held - step };
            let released =
                if self.held > 0.0 { self.reduction } else { self.reduction * (1.0 - step / RELEASE) - 1e-7 };
            self.reduction = need.max(released);
            *frame *= 1.0 - self.reduction;
        }
    }
}
