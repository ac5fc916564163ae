//! The last minute of a packed game, for a bug report. Until that is asked for, it costs a snapshot now and then.

use std::collections::VecDeque;

use runewheel_game::{RunningGame, Snapshot};
use runewheel_world::{DataChange, Input};

use super::Recorder;

const SECONDS: u64 = 60;
/// The seconds between two snapshots.
const INTERVAL: u64 = 15;
/// The bytes of snapshots past which only two are kept, a minute apart.
const ROOM: usize = 64 << 20;
/// The most snapshots. Each load takes one, so a game that loads very often reaches back less far.
const MOST_STRETCHES: usize = 12;

/// Some ticks in a row.
struct Stretch {
    start: Snapshot,
    /// If the stretch starts with a load, what that has changed in the game's copy of the player's data.
    load: Option<Vec<DataChange>>,
    inputs: Vec<Input>,
    /// The bytes of the snapshot.
    size: usize,
    /// How long the stretch is to get.
    seconds: u64,
}

impl Stretch {
    fn new(game: &RunningGame, load: Option<Vec<DataChange>>) -> Self {
        let start = game.snapshot();
        let size = start.footprint();
        let seconds = if size > ROOM / (2 + SECONDS / INTERVAL) as usize { SECONDS } else { INTERVAL };
        Self { start, load, inputs: Vec::new(), size, seconds }
    }
}

/// The stretches of the recent past, oldest first.
pub(crate) struct RecentPlay(VecDeque<Stretch>);

impl RecentPlay {
    pub(crate) fn new(game: &RunningGame) -> Self {
        Self([Stretch::new(game, None)].into())
    }

    /// Notes a tick that has just been played.
    pub(crate) fn tick(&mut self, input: &Input, game: &RunningGame) {
        let Stretch { seconds, inputs, .. } = self.0.back_mut().expect("there is always one");
        inputs.push(input.clone());
        if inputs.len() as u64 >= *seconds * u64::from(game.cartridge().manifest.tick_rate) {
            self.begin_stretch(game, None);
        }
    }

    /// Starts a stretch with a game as it is. `load` is as a [`Stretch`] has it.
    pub(crate) fn begin_stretch(&mut self, game: &RunningGame, load: Option<Vec<DataChange>>) {
        self.0.push_back(Stretch::new(game, load));
        let wanted = SECONDS * u64::from(game.cartridge().manifest.tick_rate);
        while self.0.len() > MOST_STRETCHES
            || (self.0.len() > 2 && self.0.iter().map(|it| it.size).sum::<usize>() > ROOM)
            || self.0.iter().skip(1).map(|it| it.inputs.len() as u64).sum::<u64>() >= wanted
        {
            self.0.pop_front();
        }
    }

    /// A replay file that ends with the game as it is.
    pub(crate) fn to_replay(&self, game: &RunningGame) -> Vec<u8> {
        let mut then = game.twin();
        then.restore(self.0[0].start.clone());
        let (mut recorder, mut position) = (Recorder::new(&then), 0);
        for (at, Stretch { start, load, inputs, .. }) in self.0.iter().enumerate() {
            then.restore(start.clone());
            match load {
                _ if at == 0 => {}
                Some(changes) => recorder.load(position, &then, changes.clone()),
                None => recorder.check(position, &then),
            }
            for input in inputs {
                recorder.input(position, input);
                position += 1;
            }
        }
        recorder.update(position, game).to_bytes()
    }
}
