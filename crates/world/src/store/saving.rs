//! Exporting a world for a save, and restoring one from a save. What is read back is untrusted, so it is checked for
//! all that the rest of the crate relies on.
//!
//! Here and in the hash, each type of the state is destructured with no `..`, so a new field does not compile until it
//! is saved, restored and hashed, or is listed as one that follows from the others.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::DVec2;
use runewheel_vm::{ComponentId, Fiber};

use crate::store::actor::VACANT;
use crate::store::hierarchy::MAX_OWNERS;
use crate::store::tasks::Tasks;
use crate::store::world::IdEntry;
use crate::{
    ActorEntry, ActorId, Attachment, BreedId, Camera, ComponentInstance, ComponentStatus, Cosmetics, Environment,
    GroupId, Level, Life, PlayerData, Players, Rest, Rng, Row, Scope, Task, Tempo, World,
};

/// No run counts this far, and what starts below it cannot overflow.
const MOST: u64 = 1 << 62;

/// All of a world's state that belongs to no actor and no fiber.
#[expect(missing_docs, reason = "each is the field of `World` that has its name")]
pub struct WorldHeader {
    pub tick: u64,
    pub rng: u64,
    pub players: Players,
    pub environment: Environment,
    pub tempo: Tempo,
    pub cosmetics: Cosmetics,
    pub ui: crate::ui::Ui,
    pub paused_groups: Vec<GroupId>,
    pub rests: BTreeMap<(ComponentId, Scope), Rest>,
    pub hoarders: BTreeSet<ComponentId>,
    pub memory_excess: u64,
    pub data: PlayerData,
    pub flags: BTreeMap<String, String>,
    pub placeholder_locals: BTreeSet<(String, String)>,
    pub levels: BTreeMap<ActorId, Rc<Level>>,
    /// How many fibers have been forked.
    pub forked: u64,
    pub free: Vec<ActorId>,
}

/// All of an actor's state but its fields and its components.
#[expect(missing_docs, reason = "each is the field of `ActorEntry` that has its name")]
pub struct ActorState {
    pub id: ActorId,
    pub breed: BreedId,
    pub life: Life,
    /// The actor's tie to its owner.
    pub attachment: Option<Attachment>,
}

/// All of a component's state but its fields and its fibers.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the field of `ComponentInstance` that has its name")]
pub struct InstanceState {
    pub status: ComponentStatus,
    pub is_added: bool,
    pub is_leaving: bool,
}

impl ComponentInstance {
    /// The component's state, but for its fields and its fibers.
    pub fn state(&self) -> InstanceState {
        // The template follows from the breed, and resting from the world's rests.
        let Self { status, is_added, is_leaving, component: _, template: _, is_resting: _, at: _, tasks: _ } = *self;
        InstanceState { status, is_added, is_leaving }
    }
}

impl Task {
    /// The task's state between two ticks: its fiber, the tick when it is due, and its fork number.
    pub fn state(&self) -> (&Fiber, u64, u64) {
        let Self { fiber, due, fork, since: _, next: _ } = self;
        (fiber, *due, *fork)
    }
}

impl World {
    /// The world's header, between two ticks.
    pub fn header(&self) -> WorldHeader {
        #[rustfmt::skip]
        let Self {
            tick, rng: Rng(rng), players, environment, tempo, cosmetics, ui, rests, hoarders,
            memory_excess, data, flags, placeholder_locals, levels, free,
            tasks: Tasks { forked, pool: _, game: _, forks: _, free: _, waiting: _, size: _ },
            // These are saved actor by actor.
            actors: _, bodies: _, instances: _, store: _, owned: _,
            // These follow from the rest, or are empty between ticks. Of the schedules, only the pauses are state.
            released: _, slots: _, schedules: _, wake_budget: _, kinds: _, instance_count: _, slot_count: _, focus: _, doomed: _,
            changed: _, before: _, spares: _, index: _,
        } = self;
        WorldHeader {
            tick: *tick,
            rng: *rng,
            players: players.clone(),
            environment: *environment,
            tempo: *tempo,
            cosmetics: cosmetics.clone(),
            ui: ui.clone(),
            paused_groups: self.paused_groups().collect(),
            rests: rests.clone(),
            hoarders: hoarders.clone(),
            memory_excess: *memory_excess,
            data: data.clone(),
            flags: flags.clone(),
            placeholder_locals: placeholder_locals.clone(),
            levels: levels.clone(),
            forked: *forked,
            free: free.clone(),
        }
    }

    /// An actor's state, but for its fields and its components.
    pub fn actor_state(&self, row: Row) -> ActorState {
        // The group follows from the breed.
        let ActorEntry { id, breed, life, owner: _, group: _, born: _, instances: _, entry: _ } = self[row];
        ActorState { id, breed, life, attachment: self.at(row).attachment() }
    }

    /// Gives a new world its header, and sees to it that the next actors to be restored get these ids.
    pub fn reopen(
        &mut self,
        header: WorldHeader,
        ids: impl DoubleEndedIterator<Item = ActorId>,
    ) -> Result<(), &'static str> {
        #[rustfmt::skip]
        let WorldHeader {
            tick, rng, players, environment, tempo, cosmetics, paused_groups, rests, hoarders, memory_excess, data,
            flags, placeholder_locals, levels, forked, free, ui,
        } = header;
        self.ui = ui;
        (self.tick, self.rng.0, self.tasks.forked, self.memory_excess) = (tick, rng, forked, memory_excess);
        (self.players, self.environment, self.tempo, self.cosmetics) = (players, environment, tempo, cosmetics);
        (self.rests, self.hoarders, self.data, self.flags) = (rests, hoarders, data, flags);
        (self.placeholder_locals, self.levels) = (placeholder_locals, levels);
        paused_groups.into_iter().for_each(|group| self.set_paused(group, true));
        self.free = free.into_iter().chain(ids.rev()).collect();
        self.slots = vec![IdEntry { generation: VACANT, row: Row(0) }; self.free.len()];

        let mut is_taken = vec![false; self.free.len()];
        let mut claim = |id: &ActorId| is_taken.get_mut(id.index()).is_some_and(|it| !std::mem::replace(it, true));
        if !self.free.iter().all(|id| id.is_possible() && claim(id)) {
            return Err("its actors' ids do not add up");
        }
        let is_sound = |Camera { zoom, rotation, target, .. }| {
            zoom == Camera::zoom_near(zoom) && rotation.is_finite() && target.is_none_or(|(id, _)| id.is_possible())
        };
        if !self.players.iter().filter_map(|(_, it)| it.camera).all(is_sound) {
            return Err("its camera does not add up");
        }
        if [tick, forked, memory_excess].iter().any(|&count| count > MOST) || !Tempo::SCALES.contains(&self.tempo.scale)
        {
            Err("a count is out of range")
        } else {
            Ok(())
        }
    }

    /// Adds the next saved actor, with no components yet.
    pub fn restore_actor(&mut self, actor_state: ActorState, group: Option<GroupId>) -> Result<Row, &'static str> {
        // The id is the next that `reopen` was given.
        let ActorState { id: _, breed, life, attachment } = actor_state;
        let row = self.spawn(breed, group, DVec2::ZERO);
        self[row].born = 0;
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
        Ok(row)
    }

    /// Gives an actor a saved component, after the others, and tells its position.
    pub fn restore_instance(
        &mut self,
        row: Row,
        (component, template): (ComponentId, u32),
        InstanceState { status, is_added, is_leaving }: InstanceState,
        fields: &[u64],
    ) -> usize {
        self.add(row, component, template, is_added, fields);
        let position = self.at(row).instances().len() - 1;
        self.set_status(row, position, status);
        self.set_leaving(row, position, is_leaving);
        position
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
