//! The world's share of the state hash, and of the collector's roots.

use runewheel_vm::{ComponentId, Digest, Program, Scalar, Tracer, TypeId};

use crate::builtin::ACTOR;
use crate::input::Action;
use crate::tasks::Queue;
use crate::{ActionId, Actor, BreedId, GroupId, Life, World};

impl World {
    /// Hashes the state by names and in spawn order, so that where anything is stored does not matter.
    ///
    /// `is_default` tells whether a built-in component's field, given by position, has its default. Such a field is
    /// left out, so that adding one to the engine changes no hash.
    pub fn digest(
        &self,
        program: &Program,
        digest: &mut Digest<'_>,
        is_default: impl Fn(ComponentId, usize, &[u64]) -> bool,
    ) {
        [self.tick, self.chance.0, self.tasks.forked].into_iter().for_each(|number| digest.number(number));
        if self.camera != glam::DVec2::ZERO {
            digest.value(TypeId::VEC2, &self.camera.to_array().map(f64::to_bits));
        }
        for (id, action) in (0..).zip(&self.actions.0).filter(|(_, action)| **action != Action::default()) {
            digest.text(program.name(ActionId::KIND, id));
            digest.number(u64::from(action.held) | u64::from(action.pressed) << 1 | u64::from(action.released) << 2);
        }
        (0..)
            .zip(&self.groups)
            .filter(|(_, group)| group.is_paused)
            .for_each(|(id, _)| digest.text(program.name(GroupId::KIND, id)));
        digest.number(self.free.len() as u64);
        for &slot in &self.free {
            digest.number(u64::from(self.slots[slot as usize].generation) << 32 | u64::from(slot));
        }
        self.digest_tasks(self.tasks.game, digest);

        let types = program.types();
        for actor in self.actors.iter().filter(|actor| actor.life != Life::Released) {
            Self::digest_actor(actor, program, digest);
            let parts = actor.parts.iter().map(|part| (part.component, self.part_fields(part), Some(part)));
            for (component, slots, part) in [(ACTOR, &actor.body[..], None)].into_iter().chain(parts) {
                let record = &types.components[component.index()];
                digest.text(&record.name);
                for (position, (field, at)) in types.fields(record, false).enumerate() {
                    if !record.hosted || !is_default(component, position, &slots[at.clone()]) {
                        digest.text(&field.name);
                        digest.value(field.ty, &slots[at]);
                    }
                }
                if let Some(part) = part {
                    digest.number(part.phase as u64 | u64::from(part.is_leaving) << 8);
                    self.digest_tasks(part.tasks, digest);
                }
            }
        }
    }

    fn digest_actor(actor: &Actor, program: &Program, digest: &mut Digest<'_>) {
        digest.number(actor.id.to_slot());
        digest.text(program.name(BreedId::KIND, actor.breed.to_slot()));
        digest.number(actor.life as u64);
        if let Some(attachment) = actor.attachment {
            digest.number(attachment.owner.to_slot());
            digest.value(TypeId::VEC3, &attachment.anchor.to_array().map(f64::to_bits));
        }
    }

    fn digest_tasks(&self, queue: Queue, digest: &mut Digest<'_>) {
        for task in self.tasks.iter(queue) {
            digest.number(task.due);
            digest.number(task.fork);
            digest.fiber(&task.fiber);
        }
    }

    /// Shows the collector every field and every waiting fiber.
    pub fn trace(&self, program: &Program, tracer: &mut Tracer<'_>) {
        let types = program.types();
        let with_references =
            |record| types.fields(record, false).filter(|(field, _)| types.holds_references(field.ty));
        let fields: Vec<Vec<_>> = types.components.iter().map(|record| with_references(record).collect()).collect();
        for part in self.actors.iter().flat_map(|actor| &actor.parts) {
            for (field, at) in &fields[part.component.index()] {
                tracer.value(field.ty, &self.part_fields(part)[at.clone()]);
            }
        }
        self.fibers().for_each(|fiber| tracer.fiber(fiber));
    }
}
