//! A number that glides to each new value, since one that jumps is heard as a click.

/// The shortest glide, in seconds.
pub(super) const SHORTEST: f64 = 0.01;
/// The level that a fade starts from or ends at, in place of none.
const SILENCE: f64 = 0.001;

#[derive(Clone, Copy)]
pub(super) struct Ramp {
    from: f64,
    to: f64,
    now: f64,
    /// How much of the glide is over, from 0 to 1.
    progress: f64,
    seconds: f64,
}

impl Ramp {
    pub(super) fn at(value: f64) -> Self {
        Self { from: value, to: value, now: value, progress: 1.0, seconds: SHORTEST }
    }

    pub(super) fn target(&self) -> f64 {
        self.to
    }

    /// Whether the number is at this value, and stays there.
    pub(super) fn rests_at(&self, value: f64) -> bool {
        self.now == value && self.to == value
    }

    /// Starts to glide to a value, unless it is on its way there.
    pub(super) fn glide(&mut self, to: f64, seconds: f64) {
        if to != self.to {
            *self = Self { from: self.now, to, now: self.now, progress: 0.0, seconds: seconds.max(SHORTEST) };
        }
    }

    /// Lets some seconds pass, and gives the values before and after them.
    ///
    /// A glide goes by ratios, as the ear does. It lingers at its upper end, or two pieces of music would both be nearly
    /// silent halfway through a crossfade.
    pub(super) fn advance(&mut self, seconds: f64) -> [f32; 2] {
        let before = self.now;
        self.progress += seconds / self.seconds;
        self.now = if self.progress < 1.0 {
            let share = if self.to > self.from { 1.0 - (1.0 - self.progress).powi(4) } else { self.progress.powi(4) };
            let [from, to] = [self.from, self.to].map(|it| it.max(SILENCE));
            from * (to / from).powf(share)
        } else {
            self.to
        };
        [before as f32, self.now as f32]
    }
}

/// The numbers that lead evenly from one to another over some frames.
pub(super) fn between([from, to]: [f32; 2], frames: usize) -> impl Iterator<Item = f32> {
    (0..frames).map(move |at| from + (to - from) * at as f32 / frames as f32)
}
