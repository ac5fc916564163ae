//! What the developer's tools do with a session's past: play a tick of it again, change it, and repeat its input.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec3;
use runewheel_game::{Cartridge, Output, RunningGame, Snapshot};
use runewheel_world::{ActionId, ActorId, Input, InputEvent, PlayerData};

use super::Session;
use crate::Log;

/// How a game was brought to where tick 1 can run.
pub(super) struct Beginning {
    pub(super) blank: Snapshot,
    pub(super) seed: u64,
    pub(super) data: PlayerData,
    pub(super) flags: BTreeMap<String, String>,
}

/// The input that came after an edit in the past, before the edit dropped it.
pub(crate) struct Take {
    /// The position of the edit.
    pub(crate) start: u64,
    pub(crate) inputs: Vec<Input>,
    /// The state before the edit. The input's actions are numbered for its cartridge.
    before: Snapshot,
}

impl Take {
    /// The input of the tick after a position, for a game that may have been edited since.
    pub(crate) fn input(&self, position: u64, now: &Cartridge) -> Option<Input> {
        let input = self.inputs.get(position.checked_sub(self.start)? as usize)?;
        Some(renumber(input, self.before.cartridge(), now))
    }
}

/// The players' part of some input, with its actions numbered for another cartridge.
fn renumber(input: &Input, old: &Cartridge, new: &Cartridge) -> Input {
    let find =
        |id: ActionId| Some(ActionId(new.manifest.find_action(old.manifest.input.get_index(id.index())?.0)? as u32));
    let of_players = input.iter().filter(|it| !matches!(it, InputEvent::Data(_) | InputEvent::Clock(_)));
    of_players.filter_map(|event| event.clone().map(find)).collect()
}

impl Session {
    /// Brings another game to the state at a position that is in reach. It stands at `from`, if that is given.
    pub fn rewind_copy(&self, copy: &mut RunningGame, from: Option<u64>, position: u64) {
        self.history.iter().for_each(|history| _ = history.seek(copy, from, position));
    }

    /// Has another game do what led to a position. For a tick, it must stand at the position before. Position 0 is led to
    /// by the globals' first values and the `start` breeds, or by a test up to its first wait.
    pub fn rehearse(&self, copy: &mut RunningGame, position: u64) -> Output {
        match (position.checked_sub(1), &self.beginning, &self.replay) {
            (Some(before), ..) => {
                let input = self.history.as_ref().and_then(|history| history.input(before));
                return copy.step(input.map_or(&[], |(input, _)| input));
            }
            (_, Some(Beginning { blank, seed, data, flags }), _) => {
                copy.restore(blank.clone());
                _ = copy.begin(*seed, data.clone(), flags.clone());
            }
            (.., Some(replay)) => {
                // A load would carry over the fiber of a test that has been launched.
                copy.restore(RunningGame::blank(Rc::clone(copy.cartridge())).snapshot());
                _ = replay.begin(copy, &Log::new(true, drop));
            }
            _ => {}
        }
        copy.take_output()
    }

    /// Whether the session plays the replay that a failed test has left.
    pub fn is_replay_of_test(&self) -> bool {
        self.replay.as_ref().is_some_and(crate::Recording::is_of_test)
    }

    /// Why the game cannot be changed from outside, if it cannot.
    pub fn why_unchangeable(&self) -> Option<&'static str> {
        let replay = self.is_replay().then_some("a replay can be looked at, but not changed");
        replay.or(self.is_in_match().then_some("a match can be looked at, but not changed"))
    }

    /// A game in the present state, which has any edits of the files that were made since.
    pub fn copy_to_change(&mut self) -> RunningGame {
        let mut copy = self.game.twin();
        if !Rc::ptr_eq(copy.cartridge(), &self.cartridge) && copy.reload(Rc::clone(&self.cartridge)).is_err() {
            copy = self.game.twin();
        }
        copy.take_output();
        copy
    }

    /// Goes on from a [copy](Self::copy_to_change) that has been changed. A recording holds that as it does a load.
    pub fn change(&mut self, mut copy: RunningGame) {
        self.keep_take();
        self.play_on();
        let before = self.game.world().data.clone();
        self.game.restore(copy.snapshot());
        self.note_load(&before);
        self.edits += 1;
        let requests = self.absorb(copy.take_output());
        self.apply_save_requests(requests);
    }

    /// Keeps the input that an edit at the present position is about to drop.
    pub(super) fn keep_take(&mut self) {
        let history = self.history.as_ref().filter(|it| self.position < *it.reach().end());
        let (Some(history), now) = (history, self.game.cartridge()) else { return };
        let played = |at| history.input(at).map(|(input, cartridge)| renumber(input, cartridge, now));
        let input = |at| played(at).or_else(|| self.take.as_ref()?.input(at, now));
        let inputs = Vec::from_iter((self.position..).map_while(input));
        self.take = Some(Take { start: self.position, inputs, before: self.game.snapshot() });
    }

    /// The positions between which input was dropped by the last edit in the past, and can be played again.
    pub fn take(&self) -> Option<std::ops::Range<u64>> {
        let take = self.take.as_ref().filter(|it| self.reach().contains(&it.start))?;
        Some(take.start..take.start + take.inputs.len() as u64)
    }

    /// Where an actor goes in each tick of the [take](Self::take), for the first few seconds: as the game was, and as it is.
    pub fn paths_of_take(&self, actor: ActorId) -> Option<[Vec<DVec3>; 2]> {
        const SECONDS: u64 = 5;
        let (positions, take) = self.take().zip(self.take.as_ref())?;
        let (mut before, mut after) = (self.game.twin(), self.game.twin());
        before.restore(take.before.clone());
        self.rewind_copy(&mut after, None, take.start);
        if !Rc::ptr_eq(after.cartridge(), &self.cartridge) {
            after.reload(Rc::clone(&self.cartridge)).ok()?;
        }
        let ticks = (SECONDS * u64::from(self.cartridge.manifest.tick_rate)) as usize;
        Some([before, after].map(|mut game| {
            let step = |position| {
                game.step(&take.input(position, game.cartridge())?);
                game.world().row(actor).map(|row| game.world().at(row).place())
            };
            positions.clone().take(ticks).filter_map(step).collect()
        }))
    }

    /// How often the game has been edited, by its files or by a tool.
    pub fn edits(&self) -> u64 {
        self.edits
    }
}
