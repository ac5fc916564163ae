//! The table of actors. Nothing leaves it, and no row moves, except in [`World::release`].

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::{DVec2, DVec3};
use runewheel_vm::ComponentId;

use crate::builtin::{Body, BodySlots};
use crate::collision::spatial_index::SpatialIndex;
use crate::store::actor::{NO_GROUP, VACANT};
use crate::store::fields::{FieldStore, Focus};
use crate::store::interpolation::PreviousPositions;
use crate::store::release::Spares;
use crate::store::schedule::Schedule;
use crate::store::tasks::{Queue, Tasks};
use crate::{
    ActorEntry, ActorId, ActorRef, BreedId, ComponentInstance, ComponentStatus, Cosmetics, Environment, GroupId,
    InputEvent, Level, Life, PlayerData, Players, Rest, Rng, Row, Scope, Tempo,
};

/// The logical bytes of an actor and of a component, besides their fields.
const ACTOR_SIZE: usize = 64;
const INSTANCE_SIZE: usize = 16;
/// The logical bytes with which a level lists one of its objects.
const OBJECT_SIZE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct IdEntry {
    pub(crate) generation: u32,
    pub(crate) row: Row,
}

/// A type of component.
#[derive(Clone, Debug)]
pub(crate) struct Kind {
    /// The number of slots in the component's own fields.
    pub(crate) width: usize,
    /// The actors that have the component, and some that have been released.
    pub(crate) rows: Vec<Row>,
    /// How many of `rows` are stale. A listing is only charged for the others, so these are kept to under half.
    pub(crate) stale: usize,
}

/// Everything in a running game but its scripts' globals and heap.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) tick: u64,
    /// The random number generator that scripts draw from.
    pub rng: Rng,
    /// The players, with their input and their cameras.
    pub players: Players,
    /// The date, and whether the game is online.
    pub environment: Environment,
    /// How the game's time passes.
    pub tempo: Tempo,
    /// The state that is only seen and heard.
    pub cosmetics: Cosmetics,
    /// The user interface.
    pub ui: crate::ui::Ui,
    /// The components that rest or have lately rested, each on some actors.
    pub(crate) rests: BTreeMap<(ComponentId, Scope), Rest>,
    /// The components that have been blamed for holding too much memory. They can allocate little until it is freed.
    pub hoarders: BTreeSet<ComponentId>,
    /// The bytes that may be reachable beyond the memory limit. This rises a little whenever that stops a component.
    pub memory_excess: u64,
    /// What scripts know of the player's data.
    pub data: PlayerData,
    /// The values of the flags that the game's own binary takes, by name.
    pub flags: BTreeMap<String, String>,
    /// Each function and local that an edit added while calls of the function waited, so that the local may hold a
    /// placeholder in them. This only matters to a later edit, and is not hashed.
    pub placeholder_locals: BTreeSet<(String, String)>,
    /// Each loaded map's level, by the actor that stands for it. This only matters to a later edit, and is not hashed.
    pub levels: BTreeMap<ActorId, Rc<Level>>,

    /// The actors, in spawn order. Released rows stay until there are enough to be worth closing.
    pub(crate) actors: Vec<ActorEntry>,
    pub(crate) bodies: Vec<BodySlots>,
    pub(crate) released: usize,
    pub(crate) slots: Vec<IdEntry>,
    /// The ids to use next, from the end. They decide what later actors are called, so they are state.
    pub(crate) free: Vec<ActorId>,
    /// Each group's schedule, by [`GroupId`], and then the schedule of the actors that have no group.
    pub(crate) schedules: Vec<Schedule>,
    /// How many more actors may be woken along with their owners in this tick. At 0, no schedule entry notes anything.
    pub(crate) wake_budget: usize,
    /// Each type of component, by [`ComponentId`].
    pub(crate) kinds: Vec<Kind>,
    pub(crate) instances: Vec<ComponentInstance>,
    pub(crate) store: FieldStore,
    /// How many components there are, and how many slots they would take if none were shared.
    pub(crate) instance_count: usize,
    pub(crate) slot_count: usize,
    pub(crate) focus: Focus,
    pub(crate) tasks: Tasks,
    /// Each pair of an owner and an attached actor, with where the owner was when that actor last followed it.
    pub(crate) owned: BTreeMap<(ActorId, ActorId), DVec3>,
    /// The actors that are destroyed or unloaded, and not yet released.
    pub(crate) doomed: Vec<ActorId>,
    /// The actors that have gained or are losing a component in this tick.
    pub(crate) changed: Vec<Row>,
    pub(crate) before: PreviousPositions,
    pub(crate) spares: Spares,
    pub(crate) index: SpatialIndex,
}

impl std::ops::Index<Row> for World {
    type Output = ActorEntry;

    #[inline]
    fn index(&self, row: Row) -> &ActorEntry {
        &self.actors[row.0 as usize]
    }
}

impl std::ops::IndexMut<Row> for World {
    #[inline]
    fn index_mut(&mut self, row: Row) -> &mut ActorEntry {
        &mut self.actors[row.0 as usize]
    }
}

impl World {
    /// An empty world before tick 1. `widths` has the number of slots of each component's own fields.
    pub fn new(seed: u64, groups: usize, widths: impl IntoIterator<Item = usize>) -> Self {
        Self {
            tick: 0,
            rng: Rng::new(seed),
            players: Players::alone(0),
            environment: Environment::default(),
            tempo: Tempo::default(),

            cosmetics: Cosmetics::default(),
            ui: Default::default(),
            rests: BTreeMap::new(),
            hoarders: BTreeSet::new(),
            memory_excess: 0,
            data: PlayerData::default(),
            flags: BTreeMap::new(),
            placeholder_locals: BTreeSet::new(),
            levels: BTreeMap::new(),
            actors: Vec::new(),
            bodies: Vec::new(),
            released: 0,
            slots: Vec::new(),
            free: Vec::new(),
            schedules: vec![Schedule::default(); groups + 1],
            wake_budget: 0,
            kinds: widths.into_iter().map(|width| Kind { width, rows: Vec::new(), stale: 0 }).collect(),
            instances: Vec::new(),
            store: FieldStore::default(),
            instance_count: 0,
            slot_count: 0,
            focus: Focus::NONE,
            tasks: Tasks::default(),
            owned: BTreeMap::new(),
            doomed: Vec::new(),
            changed: Vec::new(),
            before: PreviousPositions::default(),
            spares: Spares::default(),
            index: SpatialIndex::default(),
        }
    }

    /// The tick that is running or ran last, or 0 before the first.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Starts the next tick: takes out the players who leave, and lets the components that came in the last one take part.
    ///
    /// Tells whether the tick is frozen, in which case it does not count towards any component's waits.
    pub fn begin_tick(&mut self, input: &[InputEvent]) -> bool {
        self.tick += 1;
        self.wake_budget = self.actors.len() + 1;
        let is_frozen = self.tempo.begin_tick();
        self.players.take_departures(input);
        self.age_cosmetics();
        self.index.age(self.tick);

        self.settle_instances();

        if is_frozen {
            self.wake_all();
            self.tasks.postpone();
        }
        is_frozen
    }

    /// Latches a tick's input, once the game has heard of the players who have left.
    pub fn take_input(&mut self, input: &[InputEvent], is_frozen: bool) {
        self.players.take_input(input, is_frozen);
        input.iter().for_each(|event| self.environment.apply(event));
        input.iter().filter_map(InputEvent::data).for_each(|change| self.data.apply(change));
    }

    /// Whether an actor has had no turn before this tick.
    #[inline]
    pub fn is_newcomer(&self, row: Row) -> bool {
        self[row].born + 1 >= self.tick || !self.has_started(row)
    }

    fn has_started(&self, row: Row) -> bool {
        self.at(row).instances().iter().any(|instance| instance.status.has_started())
    }

    /// How many actors have not been released.
    pub fn population(&self) -> usize {
        self.actors.len() - self.released
    }

    /// The logical bytes of all actors, components and waiting scripts.
    pub fn size(&self) -> usize {
        self.population() * ACTOR_SIZE
            + self.instance_count * INSTANCE_SIZE
            + self.slot_count * size_of::<u64>()
            + self.tasks.size
            + self.levels.values().map(|level| level.objects.len() * OBJECT_SIZE).sum::<usize>()
    }

    /// Roughly the real bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        self.actors.len() * (size_of::<ActorEntry>() + size_of::<BodySlots>() + size_of::<crate::ScheduleEntry>() + 16)
            + size_of_val(&self.instances[..])
            + size_of_val(&self.store.slots[..])
            + size_of_val(&self.tasks.pool[..])
            + self.tasks.size
            + self.ui.footprint()
            + self.cosmetics.bursts.len() * size_of::<crate::Burst>()
    }

    /// Every row as of now, in spawn order. Some may have been released.
    pub fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        (0..self.actors.len() as u32).map(Row)
    }

    /// Where an actor is, until it has been released.
    #[inline]
    pub fn row(&self, id: ActorId) -> Option<Row> {
        if id == self.focus.id {
            return Some(self.focus.row);
        }
        self.slots.get(id.index()).filter(|slot| slot.generation == id.generation()).map(|slot| slot.row)
    }

    /// An actor with its body and its components.
    #[inline]
    pub fn at(&self, row: Row) -> ActorRef<'_> {
        ActorRef(self, row)
    }

    #[inline]
    pub(crate) fn instances_mut(&mut self, row: Row) -> &mut [ComponentInstance] {
        &mut self.instances[self.actors[row.index()].instance_range()]
    }

    /// Adds an actor that has no components yet.
    pub fn spawn(&mut self, breed: BreedId, group: Option<GroupId>, pos: DVec2) -> Row {
        let row = Row(self.actors.len() as u32);
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(IdEntry { generation: VACANT, row });
            ActorId::new(self.slots.len() as u32 - 1, 1)
        });
        self.slots[id.index()] = IdEntry { generation: id.generation(), row };
        let schedule = self.schedule_of(group);
        let instances = self.instances.len() as u32..self.instances.len() as u32;
        let entry = self.schedules[schedule].push(id, row, self.tick + 1);
        let group = group.map_or(NO_GROUP, |it| it.0);
        self.actors.push(ActorEntry {
            id,
            breed,
            group,
            born: self.tick,
            life: Life::Alive,
            instances,
            entry,
            owner: None,
        });
        self.bodies.push(Body::from(pos).to_slots());
        self.index.note_change(row);
        row
    }

    /// Gives an actor a component that it does not have, after the others.
    pub fn add(&mut self, row: Row, component: ComponentId, template: u32, is_added: bool, fields: &[u64]) {
        let shared = self.store.share(template, fields);
        let own = self[row].instance_range();
        let at = shared.unwrap_or_else(|| self.store.push(fields));
        let is_resting = self.is_resting_on(component, row);
        // An actor's components stay side by side.
        if own.end != self.instances.len() {
            self.instances.extend_from_within(own.clone());
        }
        let (status, tasks) = (ComponentStatus::New, Queue::default());
        self.instances.push(ComponentInstance {
            component,
            template,
            status,
            is_resting,
            is_added,
            is_leaving: false,
            at,
            tasks,
        });
        self[row].instances = (self.instances.len() - own.len() - 1) as u32..self.instances.len() as u32;
        self.kinds[component.index()].rows.push(row);
        self.instance_count += 1;
        self.slot_count += fields.len();
        self.note_change(row);
    }

    /// Sets whether a component goes at the next release.
    pub fn set_leaving(&mut self, row: Row, instance: usize, is_leaving: bool) {
        if std::mem::replace(&mut self.instances_mut(row)[instance].is_leaving, is_leaving) != is_leaving {
            self.note_change(row);
        }
    }

    fn note_change(&mut self, row: Row) {
        if self.changed.last() != Some(&row) {
            self.changed.push(row);
        }
        self.wake(row);
    }

    /// Notes that a component is having its first update.
    #[inline]
    pub fn start_instance(&mut self, row: Row, instance: usize) {
        if !self.has_started(row) {
            self[row].born = self.tick - 1;
        }
        self.set_status(row, instance, ComponentStatus::Running);
    }

    /// Sets a component's status, forwards or back.
    #[inline]
    pub fn set_status(&mut self, row: Row, instance: usize, status: ComponentStatus) {
        self.instances_mut(row)[instance].status = status;
        self.wake(row);
    }

    /// Each component of a type, in an order that depends on more than the state. Actors without one cost nothing.
    #[inline]
    pub fn instances_of(&self, component: ComponentId) -> impl Iterator<Item = (Row, &ComponentInstance)> {
        let find =
            move |&row| Some((row, self.at(row).instances().iter().find(|instance| instance.component == component)?));
        self.kinds[component.index()].rows.iter().filter_map(find)
    }

    /// The actors that have a component, in spawn order.
    pub fn having(&self, component: ComponentId) -> Vec<Row> {
        let mut rows: Vec<_> = self.instances_of(component).map(|(row, _)| row).collect();
        rows.sort_unstable();
        rows
    }

    /// The groups that are paused.
    pub fn paused_groups(&self) -> impl Iterator<Item = GroupId> {
        (0..self.schedule_of(None) as u32).map(GroupId).filter(|&group| self.is_group_paused(group))
    }

    /// Whether a group is paused.
    #[inline]
    pub fn is_group_paused(&self, group: GroupId) -> bool {
        self.schedules[group.index()].is_paused
    }
}
