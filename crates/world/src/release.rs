//! The end of a tick, which is the only time at which anything leaves the world or moves in it.

use crate::actor::VACANT;
use crate::fields::{Focus, Store};
use crate::{Life, Part, Phase, Row, Task, World};

/// The arrays that were in use before gaps were last closed. They are empty, and kept for their memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spares {
    parts: Vec<Part>,
    store: Store,
    tasks: Vec<Task>,
}

impl World {
    /// Takes the actors that go in this release, in spawn order. Those that are destroyed after this go in the next.
    pub fn take_doomed(&mut self, rows: &mut Vec<Row>) {
        rows.clear();
        rows.extend(self.doomed.drain(..).map(|id| self.slots[id.slot()].row));
        rows.sort_unstable();
    }

    /// Ends a tick: removes the actors from [`take_doomed`](Self::take_doomed), and the components that are leaving.
    pub fn release(&mut self, doomed: &[Row]) {
        self.focus = Focus::NONE;
        for &row in doomed {
            self.detach(row);
            self.rouse(row);
            std::mem::take(&mut self[row].parts).for_each(|at| self.drop_part(self.parts[at as usize]));
            self[row].life = Life::Released;
            let id = self[row].id;
            let agenda = self.agenda_of(self[row].group());
            self.slots[id.slot()].generation = VACANT;
            self.free.push(id.successor());
            self.agendas[agenda].released += 1;
        }
        self.released += doomed.len();
        for index in 0..self.changed.len() {
            let row = self.changed[index];
            while let Some(leaving) = self.at(row).parts().iter().position(|part| part.is_leaving) {
                let part = self.at(row).parts()[leaving];
                self.parts_mut(row)[leaving..].rotate_left(1);
                self[row].parts.end -= 1;
                // The actor may get another, and must not be listed twice.
                let kind = &mut self.kinds[part.component.index()];
                kind.stale = kind.rows.len();
                self.drop_part(part);
                self.rouse(row);
            }
        }
        self.settle_parts();
        let is_wasteful = |len: usize, used: usize| len > 2 * used + 4096;
        if self.released * 4 > self.actors.len()
            || is_wasteful(self.parts.len(), self.part_count)
            || is_wasteful(self.store.slots.len(), 2 * self.slot_count + self.part_count)
            || is_wasteful(self.tasks.pool.len(), self.waiting() + self.actors.len())
        {
            self.close_gaps();
        }
        self.tidy_agendas();
        self.tidy_kinds();
    }

    pub(crate) fn settle_parts(&mut self) {
        // Only a change that is made before tick 1 can still be leaving here; it waits for that tick's release.
        self.changed.retain(|row| {
            let parts = &mut self.parts[self.actors[row.index()].part_range()];
            parts.iter_mut().filter(|part| part.phase == Phase::New).for_each(|part| part.phase = Phase::Ready);
            parts.iter().any(|part| part.is_leaving)
        });
    }

    fn drop_part(&mut self, part: Part) {
        self.tasks.cancel_all(part.tasks);
        self.kinds[part.component.index()].stale += 1;
        self.part_count -= 1;
        self.slot_count -= self.kinds[part.component.index()].width;
    }

    fn tidy_kinds(&mut self) {
        for (id, kind) in self.kinds.iter_mut().enumerate().filter(|(_, kind)| 2 * kind.stale > kind.rows.len()) {
            let has_it = |row: &Row| {
                self.parts[self.actors[row.index()].part_range()].iter().any(|it| it.component.index() == id)
            };
            kind.rows.retain(has_it);
            kind.stale = 0;
        }
    }

    /// Puts every array in spawn order again, with nothing in between.
    fn close_gaps(&mut self) {
        let Spares { mut parts, mut store, tasks } = std::mem::take(&mut self.spares);
        let mut tasks = std::mem::replace(&mut self.tasks.pool, tasks);
        self.tasks.game = self.tasks.adopt(&mut tasks, self.tasks.game);
        for agenda in &mut self.agendas {
            agenda.clear();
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
            let first = parts.len() as u32;
            for part in &self.parts[actor.part_range()] {
                let fields = self.part_fields(part);
                let shared = self.store.is_shared(part).then(|| store.share(part.template, fields)).flatten();
                let at = shared.unwrap_or_else(|| {
                    store.slots.extend_from_slice(&self.store.slots[Store::extent(part.at, fields.len())]);
                    (store.slots.len() - fields.len()) as u32
                });
                let tasks = self.tasks.adopt(&mut tasks, part.tasks);
                parts.push(Part { at, tasks, ..*part });
                self.kinds[part.component.index()].rows.push(row);
            }
            let agenda = self.agenda_of(actor.group());
            actor.parts = first..parts.len() as u32;
            actor.seat = self.agendas[agenda].push(actor.id, row, 0);
            self.slots[actor.id.slot()].row = row;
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

        std::mem::swap(&mut self.parts, &mut parts);
        std::mem::swap(&mut self.store, &mut store);
        parts.clear();
        tasks.clear();
        store.slots.clear();
        store.shared.clear();
        self.spares = Spares { parts, store, tasks };
    }
}
