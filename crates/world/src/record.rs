//! Taking a world down for a save, and building one from that. What is read back is untrusted, so it is checked for
//! all that the rest of the crate relies on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::actor::VACANT;
use crate::owning::MAX_OWNERS;
use crate::world::Slot;
use crate::{ActorId, Attachment, Life, PlayerData, Rig, Row, Shake, World};

/// No run counts this far, and what starts below it cannot overflow.
const MOST: u64 = 1 << 62;

/// The part of a world that names nothing of the game's.
#[derive(Serialize, Deserialize)]
pub struct Counters {
    tick: u64,
    chance: u64,
    camera: [f64; 2],
    forked: u64,
    free: Vec<ActorId>,
    memory_excess: u64,
    data: PlayerData,
    flags: BTreeMap<String, String>,
    rig: Rig,
    shake: Shake,
    pointer: [i16; 2],
}

impl World {
    /// Its counters, between two ticks.
    pub fn counters(&self) -> Counters {
        Counters {
            tick: self.tick,
            chance: self.chance.0,
            camera: self.camera.into(),
            forked: self.tasks.forked,
            free: self.free.clone(),
            memory_excess: self.memory_excess,
            data: self.data.clone(),
            flags: self.flags.clone(),
            rig: self.rig,
            shake: self.effects.shake,
            pointer: self.actions.pointer,
        }
    }

    /// Sets the counters of a new world, and sees to it that the next actors to be spawned get these ids.
    pub fn reopen(
        &mut self,
        counters: &Counters,
        ids: impl DoubleEndedIterator<Item = ActorId>,
    ) -> Result<(), &'static str> {
        let Counters { tick, chance, camera, forked, free, memory_excess, data, flags, rig, shake, pointer } = counters;
        self.rig = *rig;
        self.effects.shake = *shake;
        self.actions.pointer = *pointer;
        self.tick = *tick;
        self.chance.0 = *chance;
        self.camera = (*camera).into();
        self.tasks.forked = *forked;
        self.memory_excess = *memory_excess;
        self.data = data.clone();
        self.flags = flags.clone();
        self.free = free.iter().copied().chain(ids.rev()).collect();
        self.slots = vec![Slot { generation: VACANT, row: Row(0) }; self.free.len()];

        let mut is_taken = vec![false; self.free.len()];
        let mut claim = |id: &ActorId| is_taken.get_mut(id.slot()).is_some_and(|it| !std::mem::replace(it, true));
        if !self.free.iter().all(|id| id.is_possible() && claim(id)) {
            return Err("its actors' ids do not add up");
        }
        if !(rig.zoom == Rig::zoom_near(rig.zoom) && rig.target.is_none_or(|(id, _)| id.is_possible())) {
            return Err("its camera does not add up");
        }
        if [tick, forked, memory_excess].iter().any(|&&count| count > MOST) {
            Err("a count is out of range")
        } else {
            Ok(())
        }
    }

    /// Gives an actor that has just been spawned its saved life and owner.
    pub fn reinstate(&mut self, row: Row, life: Life, attachment: Option<Attachment>) -> Result<(), &'static str> {
        match life {
            Life::Alive => {}
            Life::Destroyed | Life::Unloaded => self.doomed.push(self[row].id),
            Life::Released => return Err("it holds an actor that is gone"),
        }
        if let Some(Attachment { owner, anchor }) = attachment {
            if !owner.is_possible() {
                return Err("an actor's owner never was");
            }
            self.owned.insert((owner, self[row].id), anchor.into());
            self[row].owner = std::num::NonZeroU64::new(owner.0);
        }
        self[row].life = life;
        Ok(())
    }

    /// Checks the owners, once every actor is there.
    pub fn check_owners(&self) -> Result<(), &'static str> {
        let is_sound = |row| {
            let has_owner = self[row].owner().is_none_or(|owner| self.row(owner).is_some_and(|it| self[it].is_alive()));
            (has_owner || !self[row].is_alive()) && self.with_owners(row).nth(MAX_OWNERS + 1).is_none()
        };
        if self.rows().all(is_sound) { Ok(()) } else { Err("its actors' owners do not add up") }
    }
}
