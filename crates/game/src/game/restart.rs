//! Beginning a running game again.

use std::rc::Rc;

use runewheel_vm::Fault;
use runewheel_world::{Life, PlayerId, PlayerState, Presence, WorldHeader};

use super::{RunningGame, Snapshot};
use crate::sim::{GameHost, SaveRequest};

impl RunningGame {
    /// Replaces the state with a new game's, but for what belongs to the run. A fault leaves the state as it was.
    pub(super) fn restart(&mut self, seed: Option<u64>) -> Result<(), Fault> {
        let old = &self.host.world;
        let WorldHeader { tick, rng, mut players, environment, data, flags, forked, mut free, rests, .. } =
            old.header();
        // The new game's actors have not heard of the players, who therefore join it.
        let rejoins = self.cartridge.listens_for_players();
        for state in players.states_mut() {
            let PlayerState { presence, is_bot, name, input, next_input, .. } =
                std::mem::replace(state, PlayerState::ABSENT);
            let presence = if rejoins && presence == Presence::Present { Presence::Joining } else { presence };
            *state = PlayerState { presence, is_bot, name, input, next_input, ..PlayerState::ABSENT };
        }
        players.camera_mut(PlayerId::FIRST);
        // A test outlives the restart, and the actors and fibers that it holds must not turn into new ones.
        free.extend(old.rows().filter(|&row| old[row].life() != Life::Released).map(|row| old[row].id.successor()));
        let mut world = GameHost::empty_world(&self.cartridge.program);
        let header = WorldHeader {
            tick,
            rng: seed.unwrap_or(rng),
            players,
            environment,
            data,
            flags,
            forked,
            free,
            rests,
            ..world.header()
        };
        world.reopen(header, [].into_iter()).map_err(Fault::new)?;

        let mut state =
            Snapshot { cartridge: Rc::clone(&self.cartridge), memory: self.cartridge.memory.clone(), world };
        self.carry_driver(&mut state)
            .map_err(|_| Fault::new("the script that is in charge cannot outlive a restart"))?;
        let before = self.restore(state);
        self.host.ledger.start_tick();
        if let Err(fault) = self.populate() {
            self.restore(before);
            return Err(fault);
        }
        let output = &mut self.host.output;
        output.before_restart =
            output.save_requests.iter().any(|it| matches!(it, SaveRequest::Save(_))).then_some(before);
        Ok(())
    }
}
