//! The recent past, in bounded memory: a snapshot now and then, and the input of every tick in between.
//!
//! A *position* counts the ticks that have been played. Unlike the game's own tick, it does not jump when a save is loaded.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::rc::Rc;

use runewheel_game::{Cartridge, RunningGame, Snapshot, SoundCue};
use runewheel_world::Input;

/// How far back the history goes.
const SECONDS: u64 = 120;
/// The bytes that snapshots may take. Past that they are kept further apart, which only makes rewinding slower.
const ROOM: usize = 256 << 20;
/// The ticks between two snapshots, while there is room.
const LEAST_INTERVAL: usize = 30;

struct Segment {
    start: u64,
    snapshot: Snapshot,
    /// Whether the segment begins with a load or a reload, so that playing the one before cannot reach it.
    is_jump: bool,
    inputs: Vec<Input>,
}

pub(crate) struct History {
    /// The segments, oldest first. There is always at least one.
    segments: VecDeque<Segment>,
    interval: usize,
    room: usize,
    /// Whether nothing is dropped for its age.
    keeps_all: bool,
}

impl History {
    /// A history that begins at a position of the session.
    pub(crate) fn new(game: &RunningGame, start: u64, keeps_all: bool) -> Self {
        let first = Segment { start, snapshot: game.snapshot(), is_jump: true, inputs: Vec::new() };
        Self { segments: [first].into(), interval: LEAST_INTERVAL, room: ROOM, keeps_all }
    }

    fn last(&mut self) -> &mut Segment {
        self.segments.back_mut().expect("there is always one")
    }

    /// The positions that can be reached.
    pub(crate) fn reach(&self) -> RangeInclusive<u64> {
        let last = &self.segments[self.segments.len() - 1];
        self.segments[0].start..=last.start + last.inputs.len() as u64
    }

    /// Notes a tick that has just been played at the end.
    pub(crate) fn tick(&mut self, input: Input, game: &RunningGame) {
        self.last().inputs.push(input);
        if self.last().inputs.len() >= self.interval {
            self.begin_segment(game, false);
        }
    }

    /// Notes that the state at the end has been replaced.
    pub(crate) fn jump(&mut self, game: &RunningGame) {
        self.begin_segment(game, true);
    }

    fn begin_segment(&mut self, game: &RunningGame, is_jump: bool) {
        let start = *self.reach().end();
        let span = SECONDS * u64::from(game.cartridge().manifest.tick_rate);
        self.segments.pop_back_if(|last| last.inputs.is_empty());
        self.segments.push_back(Segment { start, snapshot: game.snapshot(), is_jump, inputs: Vec::new() });
        while self.segments.get(1).is_some_and(|second| second.start + span <= start && !self.keeps_all) {
            self.segments.pop_front();
        }
        if self.footprint() < self.room / 4 {
            self.interval = LEAST_INTERVAL.max(self.interval / 2);
        }
        while self.footprint() > self.room && self.segments.len() > 2 {
            self.interval = (2 * self.interval).min(span as usize / 2).max(LEAST_INTERVAL);
            self.thin_out();
        }
    }

    fn footprint(&self) -> usize {
        self.segments.iter().map(|segment| segment.snapshot.footprint()).sum()
    }

    /// Drops every other snapshot that playing can make again or, if there is none, the oldest segment.
    fn thin_out(&mut self) {
        let (count, mut has_grown) = (self.segments.len(), false);
        for segment in std::mem::take(&mut self.segments) {
            match self.segments.back_mut().filter(|_| !segment.is_jump && !has_grown) {
                Some(earlier) => {
                    earlier.inputs.extend(segment.inputs);
                    has_grown = true;
                }
                None => {
                    self.segments.push_back(segment);
                    has_grown = false;
                }
            }
        }
        if self.segments.len() == count {
            self.segments.pop_front();
        }
    }

    fn segment(&self, position: u64) -> Option<&Segment> {
        self.segments.get(self.segments.partition_point(|segment| segment.start <= position).checked_sub(1)?)
    }

    /// The input of the tick after a position, and the cartridge that it was played with.
    pub(crate) fn input(&self, position: u64) -> Option<(&Input, &Rc<Cartridge>)> {
        let segment = self.segment(position)?;
        Some((segment.inputs.get((position - segment.start) as usize)?, segment.snapshot.cartridge()))
    }

    /// Brings a game to the position `to`, which must be in reach. It stands at `from`, if that is given. Of all its output on
    /// the way, only the sounds of the last tick are returned.
    pub(crate) fn seek(&self, game: &mut RunningGame, from: Option<u64>, to: u64) -> Vec<SoundCue> {
        let segment = self.segment(to).expect("the position is in reach");
        // A game that has played up to a load is not yet where the load has put it.
        let at = from.filter(|&from| (segment.start + u64::from(segment.is_jump)..=to).contains(&from));
        let at = at.unwrap_or_else(|| {
            game.restore(segment.snapshot.clone());
            segment.start
        });
        let inputs = &segment.inputs[(at - segment.start) as usize..(to - segment.start) as usize];
        inputs.iter().fold(Vec::new(), |_, input| game.step(input).sounds)
    }

    /// Forgets what came after a position that is in reach.
    pub(crate) fn truncate(&mut self, position: u64) {
        while self.segments.pop_back_if(|last| last.start > position).is_some() {}
        let last = self.last();
        last.inputs.truncate((position - last.start) as usize);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_large_state_is_kept_in_its_room_and_still_reaches_back_a_minute() {
        let files = [("game.toml", ""), ("scripts/a.spell", "var big = [0; 10000]")];
        let files: BTreeMap<String, Vec<u8>> = files.map(|(path, text)| (path.into(), text.into())).into();
        let mut game = RunningGame::new(Cartridge::load(&files).unwrap(), 0).unwrap();
        let room = game.snapshot().footprint() * 5;
        let mut history = History { room, ..History::new(&game, 0, false) };
        for position in 1..=30_000u64 {
            game.step(&Input::default());
            history.tick(Input::default(), &game);
            assert!(history.footprint() <= room && *history.reach().start() <= position.saturating_sub(3600));
        }
        assert!(*history.reach().start() > 0);
        history.seek(&mut game, Some(30_000), 26_400);
        assert_eq!(game.tick(), 26_400);
    }
}
