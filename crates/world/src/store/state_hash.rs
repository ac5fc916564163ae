//! The world's share of the state hash, and of the collector's roots.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use runewheel_vm::arithmetic::canonical_bits;
use runewheel_vm::{CompactSort, ComponentId, Program, Scalar, StateHasher, Tracer, inserted};

use crate::builtin::ACTOR;
use crate::store::tasks::Queue;
use crate::{
    ActionId, ActorState, Attachment, BreedId, Camera, GroupId, InputState, InstanceState, Life, PersistentValue,
    PlayerId, PlayerState, Players, Presence, Rest, Scope, Tempo, World, WorldHeader,
};

/// Adds some names, each with a number, in the order of the names.
fn digest_set<'a>(digest: &mut StateHasher<'_>, what: &str, entries: impl Iterator<Item = (&'a str, u64)>) {
    let mut entries: Vec<_> = entries.collect();
    entries.compact_sort();
    digest.number(entries.len() as u64);
    for (name, number) in entries {
        digest.text(name);
        digest.number(number);
    }
    digest.end(|| what.into());
}

fn digest_actions(program: &Program, digest: &mut StateHasher<'_>, input: &InputState) {
    let actions = input.active_actions().map(|(id, it)| (program.name(ActionId::KIND, id.to_slot()), it.bits()));
    digest_set(digest, "the actions", actions);
}

fn digest_deferred(program: &Program, digest: &mut StateHasher<'_>, deferred: &BTreeMap<ActionId, [u8; 2]>) {
    let counts =
        deferred.iter().map(|(id, &it)| (program.name(ActionId::KIND, id.to_slot()), u16::from_le_bytes(it).into()));
    digest_set(digest, "the presses that a freeze holds back", counts);
}

/// The numbers of a camera's zoom, target and bounds.
fn framing(Camera { zoom, target, bounds, position: _, rotation: _ }: Camera) -> Vec<u64> {
    let target = target.into_iter().flat_map(|(id, ease)| [id.0, canonical_bits(ease)]);
    let bounds = bounds.into_iter().flatten().flat_map(|it| it.to_array().map(canonical_bits));
    [canonical_bits(zoom)].into_iter().chain(target).chain(bounds).collect()
}

/// Adds a player, unless they are as in a game that has only player 1. `usual` is their presence in that.
fn digest_player(program: &Program, digest: &mut StateHasher<'_>, id: PlayerId, state: &PlayerState, usual: Presence) {
    let PlayerState { presence, is_bot, input, next_input, deferred, camera, name: _, shake: _, camera_keeps_pace: _ } =
        state;
    let is_first = id == PlayerId::FIRST;
    if *presence == usual && !is_bot && next_input.is_none() && (is_first || camera.is_none()) {
        return;
    }
    let part =
        |digest: &mut StateHasher<'_>, what: &str| digest.end(|| format!("the {what} of player {}", id.number()));
    [id.0.into(), *presence as u64, (*is_bot).into()].into_iter().for_each(|it| digest.number(it));
    part(digest, "presence");
    for input in [input].into_iter().chain(next_input) {
        input.digest_devices(digest);
        digest_actions(program, digest, input);
    }
    digest_deferred(program, digest, deferred);
    if let Some(camera) = *camera {
        let pose = [camera.position.x, camera.position.y, camera.rotation].map(canonical_bits);
        pose.into_iter().chain(framing(camera)).for_each(|it| digest.number(it));
    }
    part(digest, "camera");
}

impl World {
    /// Hashes the state by names and in spawn order, so that where anything is stored does not matter.
    ///
    /// `defaults` gives the slots of a built-in component's defaults. A field that has its default is left out, so that
    /// adding one to the engine changes no hash.
    pub fn digest<'a>(
        &self,
        program: &'a Program,
        digest: &mut StateHasher<'a>,
        defaults: impl Fn(ComponentId) -> &'a [u64],
    ) {
        self.digest_commons(program, digest);
        let records = &program.types().components;
        let sorted: Vec<_> = records.iter().map(|record| digest.sorted(record)).collect();
        for actor in self.rows().map(|row| self.at(row)).filter(|actor| actor.life != Life::Released) {
            let breed = program.name(BreedId::KIND, actor.breed.to_slot());
            Self::digest_actor(self.actor_state(actor.1), breed, digest);
            let instances = actor
                .instances()
                .iter()
                .map(|instance| (instance.component, self.instance_fields(instance), Some(instance)));
            for (component, slots, instance) in [(ACTOR, &actor.body()[..], None)].into_iter().chain(instances) {
                let record = &records[component.index()];
                digest.text(&record.name);
                for (field, at) in sorted[component.index()].iter() {
                    let value = &slots[at.clone()];
                    if !record.hosted || !digest.is_alike(field.ty, value, &defaults(component)[at.clone()]) {
                        digest.text(&field.name);
                        digest.value(field.ty, value);
                    }
                    digest.end(|| format!("the field `{}.{}` of {breed} {}", record.name, field.name, actor.id));
                }
                if let Some(instance) = instance {
                    let InstanceState { status, is_added, is_leaving } = instance.state();
                    let flags = [status as u8, instance.is_resting.into(), is_added.into(), is_leaving.into()];
                    digest.number(u32::from_le_bytes(flags).into());
                    self.digest_tasks(instance.tasks, digest);
                    digest.end(|| format!("the progress of {} on {breed} {}", record.name, actor.id));
                }
            }
        }
    }

    /// Hashes all that belongs to no actor. State that the first release lacked is left out while at its default.
    fn digest_commons(&self, program: &Program, digest: &mut StateHasher<'_>) {
        #[rustfmt::skip]
        let WorldHeader {
            tick, rng, players, tempo, paused_groups, rests, hoarders, memory_excess, data, flags, ui,
            forked, free, cosmetics: crate::Cosmetics { audio: crate::Audio { last_handle, .. }, .. },
            // No script can read these or the other cosmetics, so they are not hashed.
            placeholder_locals: _, levels: _,
            // This only reaches the rest through scripts that read it.
            environment: _,
        } = self.header();
        let numbers = |digest: &mut StateHasher<'_>, what: &str, numbers: &[u64]| {
            for &number in numbers {
                digest.number(number);
            }
            digest.end(|| what.into());
        };
        // What the first release had of player 1 stands where it did then. The rest of the players come last.
        let (PlayerState { input, deferred, .. }, camera) =
            (&players[PlayerId::FIRST], players.camera(PlayerId::FIRST));
        let Camera { position, rotation, .. } = camera;
        numbers(digest, "the tick", &[tick]);
        numbers(digest, "the random number generator", &[rng]);
        numbers(digest, "the camera", &position.to_array().map(canonical_bits));
        if last_handle != 0 {
            numbers(digest, "the last sound's handle", &[last_handle]);
        }
        if rotation != 0.0 {
            numbers(digest, "the camera's rotation", &[canonical_bits(rotation)]);
        }
        if (Camera { position: DVec2::ZERO, rotation: 0.0, ..camera }) != Camera::default() {
            numbers(digest, "the camera", &framing(camera));
        }
        input.digest_devices(digest);
        if tempo != Tempo::default() || !deferred.is_empty() {
            let Tempo { scale, frozen } = tempo;
            numbers(digest, "the time scale or the freeze", &[scale.to_bits(), frozen.into()]);
            digest_deferred(program, digest, deferred);
        }
        numbers(digest, "the limits", &[memory_excess]);
        numbers(digest, "the numbers of fibers and actors", &[forked, free.len() as u64]);
        numbers(digest, "the ids of actors to come", &free.iter().map(|id| id.0).collect::<Vec<_>>());

        digest_actions(program, digest, input);
        let paused_groups = paused_groups.iter().map(|id| (program.name(GroupId::KIND, id.to_slot()), 0));
        digest_set(digest, "the paused groups", paused_groups);
        let name = |id: &ComponentId| &*program.types().components[id.index()].name;
        digest_set(digest, "the components that hold too much", hoarders.iter().map(|id| (name(id), 0)));
        let rests = rests.iter().map(|((component, scope), &Rest { until, seconds })| match scope {
            Scope::Everyone => (name(component), "", [0, until, seconds.into()]),
            Scope::Breed(id) => {
                (name(component), program.name(BreedId::KIND, id.to_slot()), [0, until, seconds.into()])
            }
            Scope::Actor(id) => (name(component), "", [id.0, until, seconds.into()]),
        });
        for (component, breed, numbers) in inserted::<_, BTreeSet<_>>(rests) {
            [component, breed].into_iter().for_each(|text| digest.text(text));
            numbers.into_iter().for_each(|number| digest.number(number));
            digest.end(|| format!("the rest of {component}"));
        }

        // A save slot's date, version and note are recorded input, which only reaches the state through scripts.
        digest_set(digest, "the save slots", data.slots().keys().map(|key| (&*key.name, key.owner.len() as u64)));
        for (key, value) in data.values() {
            [&key.owner].into_iter().filter(|it| !it.is_empty()).chain([&key.name]).for_each(|it| digest.text(it));
            match *value {
                PersistentValue::Int(int) => [0, int as u64].into_iter().for_each(|it| digest.number(it)),
                PersistentValue::Float(bits) => [1, bits].into_iter().for_each(|it| digest.number(it)),
                PersistentValue::Bool(flag) => digest.number(2 + u64::from(flag)),
                PersistentValue::String(ref text) => digest.text(text),
                PersistentValue::Data(ref bytes) => digest.bytes(bytes),
            }
            digest.end(|| format!("the persistent value `{}`", key.name));
        }
        for (name, value) in &flags {
            for text in [name, value] {
                digest.text(text);
            }
            digest.end(|| format!("the flag `--{name}`"));
        }
        self.digest_tasks(self.tasks.game, digest);
        digest.end(|| "the fibers that no component keeps".into());
        let usual = Players::alone(tick);
        players.iter().for_each(|(id, state)| digest_player(program, digest, id, state, usual[id].presence));
        ui.digest(digest);
    }

    fn digest_actor(
        ActorState { id, breed: _, life, attachment }: ActorState,
        breed: &str,
        digest: &mut StateHasher<'_>,
    ) {
        digest.number(id.to_slot());
        digest.text(breed);
        digest.number(life as u64);
        if let Some(Attachment { owner, anchor }) = attachment {
            digest.number(owner.to_slot());
            for member in anchor {
                digest.number(canonical_bits(member));
            }
        }
        digest.end(|| format!("the life or the owner of {breed} {id}"));
    }

    fn digest_tasks(&self, queue: Queue, digest: &mut StateHasher<'_>) {
        for (fiber, due, fork) in self.tasks.iter(queue).map(crate::Task::state) {
            digest.number(due);
            digest.number(fork);
            digest.fiber(fiber);
        }
    }

    /// Shows the collector every field and every waiting fiber.
    pub fn trace(&self, tracer: &mut Tracer<'_>) {
        for actor in &self.actors {
            for instance in &self.instances[actor.instance_range()] {
                tracer.fields(instance.component, &self.store.slots[instance.at as usize..]);
            }
        }
        self.fibers().for_each(|fiber| tracer.fiber(fiber));
    }
}
