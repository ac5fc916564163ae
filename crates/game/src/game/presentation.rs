//! How one machine shows a game that several may run. None of it is state.

use std::rc::Rc;

use runewheel_content::Soundtrack;
use runewheel_world::Appearance;

use super::RunningGame;
use crate::sim::{Local, SoundCue};

impl RunningGame {
    /// What only this machine knows. Drawing and sound follow it.
    pub fn local(&self) -> &Local {
        &self.host.local
    }

    /// What only this machine knows, to be brought up to date.
    pub fn local_mut(&mut self) -> &mut Local {
        &mut self.host.local
    }

    /// What is to be heard at this machine now, after a tick that has started these sounds.
    pub fn soundtrack(&self, cues: &[SoundCue]) -> Soundtrack {
        crate::features::sound::soundtrack(&self.host, cues)
    }

    /// Takes on a copy of another game's state, and goes on exactly as that would.
    pub fn copy_from(&mut self, other: &Self) {
        // A rollback keeps the rests of `draw` handlers, or a runaway one would run again after each.
        let mut rests = std::mem::take(&mut self.renderer.rests);
        let is_same_game = Rc::ptr_eq(self.restore(other.snapshot()).cartridge(), other.cartridge());
        let rate = u64::from(self.cartridge.manifest.tick_rate);
        rests.retain(|_, it| is_same_game && it.until <= other.tick() + (u64::from(it.seconds) + 1) * rate);
        self.renderer.rests = rests;
        (self.driver, self.host.is_testing) = (other.driver, other.host.is_testing);
        self.host.ledger.reserve = other.host.ledger.reserve;
    }

    /// A second game in the same state.
    pub fn twin(&self) -> Self {
        let mut twin = Self::blank(Rc::clone(&self.cartridge));
        twin.copy_from(self);
        twin.host.thumbnails = self.host.thumbnails.duplicate();
        twin
    }

    /// Draws everything as it was in a mispredicted version of the last tick, and eases it to its place over the next few.
    pub fn ease_from(&mut self, mispredicted: Appearance) {
        self.host.world.ease_from(mispredicted, self.renderer.longest_step());
    }
}
