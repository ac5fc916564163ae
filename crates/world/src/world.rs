//! The table of actors. Nothing leaves it, and no row moves, except in [`World::release`].

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use runewheel_vm::ComponentId;

use crate::actor::VACANT;
use crate::builtin::{ACTOR, body};
use crate::column::Column;
use crate::tasks::{Queue, Tasks};
use crate::{
    Actions, Actor, ActorId, BreedId, Chance, Effects, GroupId, Input, Life, Part, Phase, PlayerData, Rig, Row,
};

/// The logical bytes of an actor and of a component, besides their fields.
const ACTOR_SIZE: usize = 64;
const PART_SIZE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) generation: u32,
    pub(crate) row: Row,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// In spawn order. Some may have been released.
    members: Vec<Row>,
    released: usize,
    pub(crate) is_paused: bool,
}

/// Everything in a running game but its scripts' globals and heap.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) tick: u64,
    /// The generator that scripts draw from.
    pub chance: Chance,
    /// The input of this tick.
    pub actions: Actions,
    /// The point of the world that is at the picture's top left.
    pub camera: DVec2,
    /// How that is moved.
    pub rig: Rig,
    /// What is only seen and heard.
    pub effects: Effects,
    /// The components that are off on every actor, those to come included.
    pub banned: BTreeSet<ComponentId>,
    /// The bytes that may be reachable beyond the limit. It rises a little each time that has stopped a component.
    pub memory_excess: u64,
    /// What scripts know of the player's data.
    pub data: PlayerData,
    /// The values of the flags that the game's own binary takes, by name.
    pub flags: BTreeMap<String, String>,
    /// Functions, each with a local that came while calls of it were waiting, and so may be blank in those. It only
    /// matters to a later edit, and is not hashed.
    pub blanks: BTreeSet<(String, String)>,

    /// In spawn order. Released rows stay until there are enough to be worth closing.
    pub(crate) actors: Vec<Actor>,
    released: usize,
    pub(crate) slots: Vec<Slot>,
    /// The ids to use next, from the end. It decides what later actors are called, so it is state.
    pub(crate) free: Vec<ActorId>,
    /// By [`GroupId`], and then the actors that have no group.
    pub(crate) groups: Vec<Group>,
    /// By [`ComponentId`].
    columns: Vec<Column>,
    parts: usize,
    pub(crate) tasks: Tasks,
    /// Each owner with each actor that is attached to it.
    pub(crate) owned: BTreeSet<(ActorId, ActorId)>,
    /// Those that are destroyed or unloaded, and not yet released.
    pub(crate) doomed: Vec<ActorId>,
    /// Those that have gained or are losing a component in this tick.
    changed: Vec<Row>,
}

impl std::ops::Index<Row> for World {
    type Output = Actor;

    #[inline]
    fn index(&self, row: Row) -> &Actor {
        &self.actors[row.0 as usize]
    }
}

impl std::ops::IndexMut<Row> for World {
    #[inline]
    fn index_mut(&mut self, row: Row) -> &mut Actor {
        &mut self.actors[row.0 as usize]
    }
}

impl World {
    /// An empty world before tick 1. `widths` has the number of slots of each component's own fields.
    pub fn new(seed: u64, groups: usize, widths: impl IntoIterator<Item = usize>) -> Self {
        Self {
            tick: 0,
            chance: Chance::new(seed),
            actions: Actions::default(),
            camera: DVec2::ZERO,
            rig: Rig::default(),
            effects: Effects::default(),
            banned: BTreeSet::new(),
            memory_excess: 0,
            data: PlayerData::default(),
            flags: BTreeMap::new(),
            blanks: BTreeSet::new(),
            actors: Vec::new(),
            released: 0,
            slots: Vec::new(),
            free: Vec::new(),
            groups: vec![Group::default(); groups + 1],
            columns: widths.into_iter().map(Column::new).collect(),
            parts: 0,
            tasks: Tasks::default(),
            owned: BTreeSet::new(),
            doomed: Vec::new(),
            changed: Vec::new(),
        }
    }

    /// The tick that is running or ran last. It is 0 before the first.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Starts the next tick: latches its input, and lets the components that came in the last one take part.
    pub fn begin_tick(&mut self, input: &Input) {
        self.tick += 1;
        self.actions.latch(input);
        self.age_effects();
        if let Some(data) = &input.data {
            self.data.clone_from(data);
        }
        self.settle_parts();
    }

    /// How many actors have not been released.
    pub fn population(&self) -> usize {
        self.actors.len() - self.released
    }

    /// The logical bytes of all actors, components and waiting scripts.
    pub fn size(&self) -> usize {
        let fields: usize = self.columns.iter().map(Column::used).sum();
        self.population() * ACTOR_SIZE + self.parts * PART_SIZE + fields * size_of::<u64>() + self.tasks.size
    }

    /// Roughly the real bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.actors[..])
            + self.tasks.footprint()
            + self.size()
            + self.effects.bursts.len() * size_of::<crate::Burst>()
    }

    /// Every row as of now, in spawn order. Some may have been released.
    pub fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        (0..self.actors.len() as u32).map(Row)
    }

    /// Where an actor is, until it has been released.
    #[inline]
    pub fn row(&self, id: ActorId) -> Option<Row> {
        self.slots.get(id.slot()).filter(|slot| slot.generation == id.generation()).map(|slot| slot.row)
    }

    /// Adds an actor that has no components yet.
    pub fn spawn(&mut self, breed: BreedId, group: Option<GroupId>, pos: DVec2) -> Row {
        let row = Row(self.actors.len() as u32);
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: VACANT, row });
            ActorId::new(self.slots.len() as u32 - 1, 1)
        });
        self.slots[id.slot()] = Slot { generation: id.generation(), row };
        let (born, life) = (self.tick, Life::Alive);
        let actor =
            Actor { id, breed, group, born, life, body: body::DEFAULT, parts: Default::default(), attachment: None };
        self.actors.push_mut(actor).set_pos(pos);
        let group = self.group_index(group);
        self.groups[group].members.push(row);
        row
    }

    /// Gives an actor a component that it does not have, after the others.
    pub fn add(&mut self, row: Row, component: ComponentId, template: u32, is_added: bool, fields: &[u64]) {
        let at = self.columns[component.index()].insert(self.actors[row.0 as usize].id, fields);
        let is_off = self.banned.contains(&component);
        self[row].parts.push(Part {
            component,
            template,
            phase: Phase::New,
            is_off,
            is_added,
            is_leaving: false,
            at,
            tasks: Queue::default(),
        });
        self.parts += 1;
        self.note_change(row);
    }

    /// Sets whether a component goes at the next release.
    pub fn set_leaving(&mut self, row: Row, part: usize, is_leaving: bool) {
        if std::mem::replace(&mut self[row].parts[part].is_leaving, is_leaving) != is_leaving {
            self.note_change(row);
        }
    }

    fn note_change(&mut self, row: Row) {
        if self.changed.last() != Some(&row) {
            self.changed.push(row);
        }
    }

    /// Moves a component on, or back.
    pub fn set_phase(&mut self, row: Row, part: usize, phase: Phase) {
        self[row].parts[part].phase = phase;
    }

    /// Switches a component off, which ends its fibers.
    pub fn switch_off(&mut self, row: Row, part: usize) {
        self[row].parts[part].is_off = true;
        self.tasks.cancel_all(self[row].parts[part].tasks);
    }

    /// The actors whose component of some type passes a test, in spawn order. It costs nothing for those that have none.
    pub fn having(&self, component: ComponentId, test: impl Fn(&[u64]) -> bool) -> Vec<Row> {
        let owners = self.columns[component.index()].iter().filter(|(_, fields)| test(fields));
        let mut rows: Vec<_> = owners.filter_map(|(id, _)| self.row(id)).collect();
        rows.sort_unstable();
        rows
    }

    /// The slots of a component's own fields.
    #[inline]
    pub fn part_fields(&self, part: &Part) -> &[u64] {
        self.columns[part.component.index()].get(part.at)
    }

    /// The slots of the own fields of an actor's component, if it has that.
    #[inline]
    pub fn fields(&self, row: Row, component: ComponentId) -> Option<&[u64]> {
        let actor = &self[row];
        if component == ACTOR {
            Some(&actor.body)
        } else {
            Some(self.part_fields(&actor.parts[actor.find(component)?]))
        }
    }

    /// The same, to be changed.
    #[inline]
    pub fn fields_mut(&mut self, row: Row, component: ComponentId) -> Option<&mut [u64]> {
        let actor = &mut self.actors[row.0 as usize];
        if component == ACTOR {
            return Some(&mut actor.body);
        }
        Some(self.columns[component.index()].get_mut(actor.parts[actor.find(component)?].at))
    }

    #[inline]
    pub(crate) fn group_index(&self, group: Option<GroupId>) -> usize {
        group.map_or(self.groups.len() - 1, GroupId::index)
    }

    /// Every group in the order of updating, and last `None` for the actors without one.
    pub fn groups(&self) -> impl Iterator<Item = Option<GroupId>> + use<> {
        (0..self.groups.len() as u32 - 1).map(|id| Some(GroupId(id))).chain([None])
    }

    /// A group's rows, in spawn order, whatever their state.
    #[inline]
    pub fn members(&self, group: Option<GroupId>) -> &[Row] {
        &self.groups[self.group_index(group)].members
    }

    /// Stops a group, or lets it go on.
    pub fn set_paused(&mut self, group: GroupId, is_paused: bool) {
        self.groups[group.index()].is_paused = is_paused;
    }

    /// The groups that are stopped.
    pub fn paused_groups(&self) -> impl Iterator<Item = GroupId> {
        self.groups().flatten().filter(|&group| self.is_group_paused(group))
    }

    /// Whether a group is stopped.
    pub fn is_group_paused(&self, group: GroupId) -> bool {
        self.groups[group.index()].is_paused
    }

    /// Takes the actors that go in this release, in spawn order. Those that are destroyed after this go in the next.
    pub fn take_doomed(&mut self, rows: &mut Vec<Row>) {
        rows.clear();
        rows.extend(self.doomed.drain(..).map(|id| self.slots[id.slot()].row));
        rows.sort_unstable();
    }

    /// Ends a tick: removes the actors from [`take_doomed`](Self::take_doomed), and the components that are leaving.
    pub fn release(&mut self, doomed: &[Row]) {
        for &row in doomed {
            self.detach(row);
            std::mem::take(&mut self[row].parts).into_iter().for_each(|part| self.drop_part(part));
            self[row].life = Life::Released;
            let (id, group) = (self[row].id, self.group_index(self[row].group));
            self.slots[id.slot()].generation = VACANT;
            self.free.push(id.successor());
            self.groups[group].released += 1;
        }
        self.released += doomed.len();
        for index in 0..self.changed.len() {
            let row = self.changed[index];
            while let Some(leaving) = self[row].parts.iter().position(|part| part.is_leaving) {
                let part = self[row].parts.remove(leaving);
                self.drop_part(part);
            }
        }
        self.settle_parts();
        if self.released * 4 > self.actors.len() {
            self.close_gaps();
        }
        // Listing a group costs fuel by its actors, so the rows that are gone must not outnumber those.
        for group in self.groups.iter_mut().filter(|group| group.released * 2 > group.members.len()) {
            group.members.retain(|row| self.actors[row.0 as usize].life != Life::Released);
            group.released = 0;
        }
    }

    fn settle_parts(&mut self) {
        // Only a change that is made before tick 1 can still be leaving here; it waits for that tick's release.
        self.changed.retain(|row| {
            let parts = &mut self.actors[row.0 as usize].parts;
            parts.iter_mut().filter(|part| part.phase == Phase::New).for_each(|part| part.phase = Phase::Ready);
            parts.iter().any(|part| part.is_leaving)
        });
    }

    fn drop_part(&mut self, part: Part) {
        self.columns[part.component.index()].remove(part.at);
        self.tasks.remove_all(part.tasks);
        self.parts -= 1;
    }

    fn close_gaps(&mut self) {
        self.actors.retain(|actor| actor.life != Life::Released);
        self.released = 0;
        for group in &mut self.groups {
            group.members.clear();
            group.released = 0;
        }
        for row in self.rows() {
            let (slot, group) = (self[row].id.slot(), self.group_index(self[row].group));
            self.slots[slot].row = row;
            self.groups[group].members.push(row);
        }
    }
}
