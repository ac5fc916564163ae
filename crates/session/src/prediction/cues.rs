//! Starts each sound and rumble once, however often its tick is played, and stops a sound that turns out not to have been.

use runewheel_game::{Output, Rumble, SoundCue};

/// The ticks by which a correction may move a cue, for that to be the same one still.
const SHIFT: u64 = 6;
/// The ticks after which a cue that has only now been learnt of is too late to start.
const TOO_LATE: u64 = 60;

#[derive(Clone, Copy)]
enum Cue {
    Sound(SoundCue),
    Rumble(Rumble),
}

impl Cue {
    fn all(position: u64, output: &Output) -> impl Iterator<Item = (u64, Self)> {
        let (sounds, rumbles) = (output.sounds.iter().copied(), output.rumbles.iter().copied());
        sounds.map(Self::Sound).chain(rumbles.map(Self::Rumble)).map(move |it| (position, it))
    }

    /// Whether two cues may be one. A correction may well have changed its volume or its pan.
    fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Sound(a), Self::Sound(b)) => (a.sound, a.audience) == (b.sound, b.audience),
            (Self::Rumble(a), Self::Rumble(b)) => a.player == b.player,
            _ => false,
        }
    }
}

/// The cues of a predicted game, each with the position of its tick.
#[derive(Default)]
pub(crate) struct Cues {
    /// The cues of the ticks that have been confirmed since the last settling, and those of the ticks after them.
    confirmed: Vec<(u64, Cue)>,
    predicted: Vec<(u64, Cue)>,
    /// The cues that have been started, and were not confirmed by the last settling.
    started: Vec<(u64, Cue)>,
    /// What the last settling has found to be started, and to be stopped.
    pub(crate) sounds: Vec<SoundCue>,
    pub(crate) rumbles: Vec<Rumble>,
    pub(crate) stops: Vec<SoundCue>,
}

impl Cues {
    pub(super) fn confirm(&mut self, position: u64, output: &Output) {
        self.predicted.retain(|&(at, _)| at > position);
        self.confirmed.retain(|&(at, _)| at + 2 * TOO_LATE > position);
        self.confirmed.extend(Cue::all(position, output));
    }

    pub(super) fn predict(&mut self, position: u64, output: &Output) {
        self.predicted.extend(Cue::all(position, output));
    }

    pub(super) fn roll_back(&mut self) {
        self.predicted.clear();
    }

    /// Compares the cues that should have been started by the position `shown` with those that have been.
    pub(super) fn settle(&mut self, shown: u64) {
        let mut unmatched = std::mem::replace(&mut self.started, self.predicted.clone());
        (self.sounds, self.rumbles) = Default::default();
        for (at, cue) in self.confirmed.drain(..).chain(self.predicted.iter().copied()) {
            match (unmatched.iter().position(|&(then, it)| then.abs_diff(at) <= SHIFT && it.is_like(cue)), cue) {
                (Some(started), _) => _ = unmatched.remove(started),
                _ if at + TOO_LATE < shown => {}
                (None, Cue::Sound(sound)) => self.sounds.push(sound),
                (None, Cue::Rumble(rumble)) => self.rumbles.push(rumble),
            }
        }
        self.stops = unmatched
            .into_iter()
            .filter_map(|(_, cue)| if let Cue::Sound(it) = cue { Some(it) } else { None })
            .collect();
    }
}
