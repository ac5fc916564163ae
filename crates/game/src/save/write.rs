//! Taking a game down as a [`Save`]. Each type of the state is taken apart with no `..`, so that none of it is missed.

use indexmap::IndexSet;
use runewheel_draw::Blend;
use runewheel_vm::{ComponentId, HeapWriter, Scalar, Slots};
use runewheel_world::builtin::{ACTOR, ImageId};
use runewheel_world::ui::Ui;
use runewheel_world::{
    ActorState, Attachment, BreedId, Burst, BurstParams, ComponentInstance, ComponentStatus, Cosmetics, FiberOwner,
    GroupId, InstanceState, Life, PlayerData, PlayerId, Rest, Row, Scope, Tempo, WorldHeader,
};

use super::objects::GivenFields;
use super::players::{self, SavedPlayers};
use super::{Save, tiles};
use crate::RunningGame;
use crate::wire::{
    Core, FirstData, SavedActor, SavedBreed, SavedBurst, SavedCamera, SavedComponent, SavedHeader, SavedInfo,
    SavedLife, SavedLimits, SavedScope, SavedStatus, SavedTask, SavedTempo, Summary,
};

impl RunningGame {
    /// Saves the whole state.
    pub fn save(&self) -> Save {
        let mut save = self.save_without_player();
        save.player = PlayerData::default().changes_to(&self.host.world.data).into_iter().map(Into::into).collect();
        save
    }

    /// Saves all of the state but its copy of the player's data, for a load that brings its own.
    pub fn save_without_player(&self) -> Save {
        let (cartridge, world) = (&*self.cartridge, &self.host.world);
        let program = &cartridge.program;
        #[rustfmt::skip]
        let WorldHeader {
            tick, rng, players, environment, tempo: tempo @ Tempo { scale, frozen }, paused_groups, rests,
            hoarders, memory_excess, flags, placeholder_locals, levels, forked, free,
            cosmetics: Cosmetics { bursts, ambient, audio }, ui: Ui { panels, users, scrolls },
            // The player's data is for `save` to add.
            data: _,
        } = world.header();
        let (levels, given) = self.save_levels(&levels);

        let mut writer = HeapWriter::new(program, &self.machine.memory.heap, cartridge.constant_index());
        writer.variables(&self.machine.memory);
        let mut breeds = IndexSet::new();
        let actors = world.rows().filter_map(|row| self.save_actor(row, &given, &mut breeds, &mut writer)).collect();
        let tasks = self.save_tasks(FiberOwner::Game, &mut writer);
        let (saved_heap, functions) = writer.finish();

        let name = |kind, slot| program.name(kind, slot).to_owned();
        let breed = |id: u32| SavedBreed {
            name: name(BreedId::KIND, id.into()),
            components: cartridge.templates.of(BreedId(id)).map(|(_, template)| template.component).collect(),
        };
        let wait_maps =
            Vec::from_iter(cartridge.wait_maps_for(&functions).into_iter().map(|(name, it)| (name, it.clone())));
        let SavedPlayers { first, section, input } = players::save(&players, environment, tick, program);
        let SavedCamera { position, zoom, rotation, target, bounds } =
            players::save_camera(players.camera(PlayerId::FIRST));
        let audiences = super::audio::audiences(&audio);
        let blends = (0..).zip(&bursts).filter(|(_, it)| it.blend != Blend::Normal as u8);
        let blends = blends.map(|(at, it)| (at, name(Blend::KIND, it.blend.into()))).collect();
        let burst = |Burst { params, image, group, blend: _ }| {
            let image = image.map(|id: ImageId| name(ImageId::KIND, id.to_slot()));
            (save_burst(params), image, group.map(|id| name(GroupId::KIND, id.to_slot())))
        };
        let rest = |((component, scope), Rest { until, seconds })| match scope {
            Scope::Everyone => (component, SavedScope::Everyone, until, seconds),
            Scope::Breed(id) => (component, SavedScope::Breed(name(BreedId::KIND, id.to_slot())), until, seconds),
            Scope::Actor(id) => (component, SavedScope::Actor(id.to_slot()), until, seconds),
        };
        let (music, audio) = super::audio::save(&audio, program);
        let core = Core {
            game: cartridge.manifest.id().into(),
            mods: cartridge.manifest.mods.iter().map(|it| (it.name.clone(), it.version.clone())).collect(),
            content_hashes: cartridge.content_hashes,
            header: SavedHeader {
                tick,
                rng,
                camera: position,
                forked,
                free: free.into_iter().map(Scalar::to_slot).collect(),
                memory_excess,
                data: FirstData::default(),
                flags,
                zoom,
                target,
                bounds,
                shake: first.shake,
                mouse: [0; 2],
            },
            actions: Vec::new(),
            paused_groups: paused_groups.iter().map(|id| name(GroupId::KIND, id.to_slot())).collect(),
            banned: Vec::new(),
            breeds: breeds.into_iter().map(breed).collect(),
            actors,
            tasks,
            saved_heap,
            placeholder_locals: placeholder_locals
                .into_iter()
                .filter(|(name, _)| wait_maps.iter().any(|it| it.0 == *name))
                .collect(),
            wait_maps,
            bursts: bursts.into_iter().map(burst).collect(),
            music,
        };
        let info = SavedInfo { version: cartridge.manifest.version.clone(), ..SavedInfo::default() };
        Save {
            core,
            summary: Summary { info, ..Summary::default() },
            player: Vec::new(),
            input,
            players: section,
            audiences,
            ui: (panels.to_vec(), users, scrolls),
            authors: cartridge.mods_declarations(),
            limits: SavedLimits { rests: rests.into_iter().map(rest).collect(), hoarders: Vec::from_iter(hoarders) },
            levels,
            tiles: tiles::identify(self),
            camera_keeps_pace: first.camera_keeps_pace,
            camera_rotation: rotation,
            ambient,
            blends,
            audio,
            tempo: (tempo != Tempo::default() || !first.deferred.is_empty()).then_some(SavedTempo {
                scale,
                frozen,
                deferred: first.deferred,
            }),
        }
    }

    /// Whether a field of a component has been set, or something inside it changed, since it was copied from its breed.
    pub(super) fn is_own(
        &self,
        instance: &ComponentInstance,
        ty: runewheel_vm::TypeId,
        at: std::ops::Range<usize>,
    ) -> bool {
        let (world, types) = (&self.host.world, self.cartridge.program.types());
        world.is_marked(instance, at.clone())
            || self.machine.memory.heap.is_touched(types, ty, &world.instance_fields(instance)[at])
    }

    /// Saves an actor. `given` has the fields that maps gave to each actor. `breeds` gains this one's.
    fn save_actor(
        &self,
        row: Row,
        given: &GivenFields,
        breeds: &mut IndexSet<u32>,
        writer: &mut HeapWriter<'_>,
    ) -> Option<SavedActor> {
        let (world, types) = (&self.host.world, self.cartridge.program.types());
        let ActorState { id, breed, life, attachment } = world.actor_state(row);
        let life = match life {
            Life::Alive => SavedLife::Alive,
            Life::Destroyed => SavedLife::Destroyed,
            Life::Unloaded => SavedLife::Unloaded,
            Life::Released => return None,
        };
        let fields = |component: ComponentId| types.fields(&types.components[component.index()], false);
        let write = |component, slots: &[u64], writer: &mut HeapWriter<'_>| {
            let mut saved = Slots::with_capacity(slots.len());
            fields(component).for_each(|(field, at)| writer.value(field.ty, &slots[at], &mut saved));
            saved
        };
        let body = write(ACTOR, world.fields(row, ACTOR)?, writer);
        let given = given.get(&row).map_or(&[][..], |given| given);
        let instances = world.at(row).instances().iter().enumerate().map(|(position, instance)| {
            let InstanceState { status, is_added, is_leaving } = instance.state();
            let template = &self.cartridge.templates[instance.template];
            let own = (0..).zip(fields(instance.component)).filter(|(_, (field, at))| {
                self.is_own(instance, field.ty, at.clone())
                    || !template.has_value(types, field)
                    || given.contains(&(instance.component, at.start as u32))
            });
            SavedComponent {
                component: instance.component,
                status: match status {
                    ComponentStatus::New => SavedStatus::New,
                    ComponentStatus::Ready => SavedStatus::Ready,
                    ComponentStatus::Running => SavedStatus::Running,
                    ComponentStatus::CutShort => SavedStatus::CutShort,
                },
                is_off: false,
                is_added,
                is_leaving,
                own: own.map(|(position, _)| position).collect(),
                fields: write(instance.component, world.instance_fields(instance), writer),
                tasks: self.save_tasks(FiberOwner::Component(row, position), writer),
            }
        });
        Some(SavedActor {
            id: id.to_slot(),
            breed: breeds.insert_full(breed.0).0 as u32,
            life,
            attachment: attachment.map(|Attachment { owner, anchor }| (owner.to_slot(), anchor)),
            body,
            instances: instances.collect(),
        })
    }

    fn save_tasks(&self, fiber_owner: FiberOwner, writer: &mut HeapWriter<'_>) -> Vec<SavedTask> {
        let tasks = self.host.world.tasks(fiber_owner).map(|task| task.state());
        let tasks = tasks.filter(|&(.., fork)| fork == 0 || fork != self.driver);
        tasks.map(|(fiber, due, fork)| SavedTask { due, fork, calls: writer.fiber(fiber) }).collect()
    }
}

fn save_burst(params: BurstParams) -> SavedBurst {
    let BurstParams { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order } =
        params;
    let [pos, life, speed, area, gravity, size] = [pos, life, speed, area, gravity, size].map(Into::into);
    SavedBurst { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order }
}
