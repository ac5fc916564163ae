//! The end of a tick, which is the only time at which anything leaves the world or moves in it.

use crate::store::actor::VACANT;
use crate::store::fields::{FieldStore, Focus};
use crate::{ComponentInstance, ComponentStatus, Life, Row, Task, World};

/// The arrays that were in use before gaps were last closed. They are empty, and kept for their memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spares {
    instances: Vec<ComponentInstance>,
    store: FieldStore,
    tasks: Vec<Task>,
}

impl World {
    /// Takes the actors that go in this release, in spawn order. Any that are destroyed later go in the next.
    pub fn take_doomed(&mut self, rows: &mut Vec<Row>) {
        rows.clear();
        rows.extend(self.doomed.drain(..).map(|id| self.slots[id.index()].row));
        rows.sort_unstable();
    }

    /// Ends a tick: removes the actors from [`take_doomed`](Self::take_doomed), and the components that are leaving.
    pub fn release(&mut self, doomed: &[Row]) {
        self.focus = Focus::NONE;
        for &row in doomed {
            self.detach(row);
            self.wake(row);
            std::mem::take(&mut self[row].instances).for_each(|at| self.drop_instance(self.instances[at as usize]));
            self[row].life = Life::Released;
            let id = self[row].id;
            let schedule = self.schedule_of(self[row].group());
            self.slots[id.index()].generation = VACANT;
            self.free.push(id.successor());
            self.schedules[schedule].released += 1;
        }
        self.released += doomed.len();
        for index in 0..self.changed.len() {
            let row = self.changed[index];
            while let Some(leaving) = self.at(row).instances().iter().position(|instance| instance.is_leaving) {
                let instance = self.at(row).instances()[leaving];
                self.instances_mut(row)[leaving..].rotate_left(1);
                self[row].instances.end -= 1;
                // The actor may get another, and must not be listed twice.
                let kind = &mut self.kinds[instance.component.index()];
                kind.stale = kind.rows.len();
                self.drop_instance(instance);
                self.wake(row);
            }
        }
        self.settle_instances();
        let is_wasteful = |len: usize, used: usize| len > 2 * used + 4096;
        if self.released * 4 > self.actors.len()
            || is_wasteful(self.instances.len(), self.instance_count)
            || is_wasteful(self.store.slots.len(), 2 * self.slot_count + self.instance_count)
            || is_wasteful(self.tasks.pool.len(), self.waiting() + self.actors.len())
        {
            self.close_gaps();
        }
        self.tidy_schedules();
        self.tidy_kinds();
    }

    pub(crate) fn settle_instances(&mut self) {
        // Only a change that is made before tick 1 can still be leaving here; it waits for that tick's release.
        self.changed.retain(|row| {
            let instances = &mut self.instances[self.actors[row.index()].instance_range()];
            instances
                .iter_mut()
                .filter(|instance| instance.status == ComponentStatus::New)
                .for_each(|instance| instance.status = ComponentStatus::Ready);
            instances.iter().any(|instance| instance.is_leaving)
        });
    }

    fn drop_instance(&mut self, instance: ComponentInstance) {
        self.tasks.cancel_all(instance.tasks);
        self.kinds[instance.component.index()].stale += 1;
        self.instance_count -= 1;
        self.slot_count -= self.kinds[instance.component.index()].width;
    }

    fn tidy_kinds(&mut self) {
        for (id, kind) in self.kinds.iter_mut().enumerate().filter(|(_, kind)| 2 * kind.stale > kind.rows.len()) {
            let has_it = |row: &Row| {
                self.instances[self.actors[row.index()].instance_range()].iter().any(|it| it.component.index() == id)
            };
            kind.rows.retain(has_it);
            kind.stale = 0;
        }
    }

    /// Puts every array in spawn order again, with nothing in between.
    fn close_gaps(&mut self) {
        self.index.clear();
        let Spares { mut instances, mut store, tasks } = std::mem::take(&mut self.spares);
        let mut tasks = std::mem::replace(&mut self.tasks.pool, tasks);
        self.tasks.game = self.tasks.adopt(&mut tasks, self.tasks.game);
        for schedule in &mut self.schedules {
            schedule.clear();
        }
        for kind in &mut self.kinds {
            kind.rows.clear();
            kind.stale = 0;
        }
        let (mut kept, mut remembered) = (0, 0);
        for old in 0..self.actors.len() {
            let mut actor = self.actors[old].clone();
            let row = Row(kept as u32);
            if actor.life == Life::Released {
                continue;
            }
            let first = instances.len() as u32;
            for instance in &self.instances[actor.instance_range()] {
                let fields = self.instance_fields(instance);
                let shared = self.store.is_shared(instance).then(|| store.share(instance.template, fields)).flatten();
                let at = shared.unwrap_or_else(|| {
                    store.slots.extend_from_slice(&self.store.slots[FieldStore::extent(instance.at, fields.len())]);
                    (store.slots.len() - fields.len()) as u32
                });
                let tasks = self.tasks.adopt(&mut tasks, instance.tasks);
                instances.push(ComponentInstance { at, tasks, ..*instance });
                self.kinds[instance.component.index()].rows.push(row);
            }
            let schedule = self.schedule_of(actor.group());
            actor.instances = first..instances.len() as u32;
            actor.entry = self.schedules[schedule].push(actor.id, row, 0);
            self.slots[actor.id.index()].row = row;
            self.actors[kept] = actor;
            self.bodies[kept] = self.bodies[old];
            kept += 1;
            if let Some(&place) = self.before.places.get(old) {
                self.before.places[remembered] = place;
                remembered = kept;
            }
        }
        self.actors.truncate(kept);
        self.bodies.truncate(kept);
        self.before.places.truncate(remembered);
        self.tasks.free.clear();
        self.released = 0;

        std::mem::swap(&mut self.instances, &mut instances);
        std::mem::swap(&mut self.store, &mut store);
        instances.clear();
        tasks.clear();
        store.slots.clear();
        store.shared.clear();
        self.spares = Spares { instances, store, tasks };
    }
}
