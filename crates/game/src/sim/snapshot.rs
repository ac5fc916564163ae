//! A copy of the state that is quick to make, and only means something to the same cartridge.

use std::rc::Rc;

use runewheel_vm::{Machine, Memory};
use runewheel_world::World;

use super::GameHost;
use crate::cartridge::Cartridge;

/// The whole state of a game between two ticks, as it lies in memory.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) cartridge: Rc<Cartridge>,
    pub(crate) memory: Memory,
    pub(crate) world: World,
}

impl Snapshot {
    pub(crate) fn of(machine: &Machine, host: &GameHost) -> Self {
        Self { cartridge: Rc::clone(&host.cartridge), memory: machine.memory.clone(), world: host.world.clone() }
    }

    /// The cartridge that the state belongs to.
    pub fn cartridge(&self) -> &Rc<Cartridge> {
        &self.cartridge
    }

    /// Roughly the bytes that the snapshot takes.
    pub fn footprint(&self) -> usize {
        self.memory.heap.footprint() + self.cartridge.memory.heap.footprint() + self.world.footprint()
    }
}
