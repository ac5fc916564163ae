//! Taking a game down as a [`Save`]. Each type of the state is taken apart with no `..`, so that none of it is missed.

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_vm::{ComponentId, FunctionId, ImageWriter, Scalar, Slots};
use runewheel_world::builtin::{ACTOR, ImageId, SoundId};
use runewheel_world::{
    ActionId, Attachment, BreedId, Burst, Camera, Effects, GroupId, Header, Keeper, Life, Music, Part, Phase,
    PlayerData, Progress, Rest, Row, Scope, Shake, Spray, Standing,
};

use super::{Save, tiles};
use crate::Game;
use crate::wire::{
    Core, Counters, FirstData, SavedActor, SavedBreed, SavedEvent, SavedInfo, SavedLife, SavedLimits, SavedPart,
    SavedPhase, SavedScope, SavedSpray, SavedTask, Summary,
};

impl Game {
    /// The whole state.
    pub fn save(&self) -> Save {
        let mut save = self.save_without_player();
        save.player = PlayerData::default().changes_to(&self.stage.world.data).into_iter().map(Into::into).collect();
        save
    }

    /// All of the state but its copy of the player's data, for a load that brings its own.
    pub fn save_without_player(&self) -> Save {
        let (cartridge, world) = (&*self.cartridge, &self.stage.world);
        let program = &cartridge.program;
        #[rustfmt::skip]
        let Header {
            tick, chance, input, camera: Camera { position, zoom, target, bounds }, paused_groups, rests, hoarders,
            memory_excess, flags, blanks, levels, forked, free,
            // A fade is only how the music came to be as it is.
            effects: Effects { bursts, shake: Shake { strength, ticks }, music: Music { sound, volume, fade: _ } },
            // It is for `save` to add.
            data: _,
        } = world.header();
        let (levels, given) = self.save_levels(&levels);

        let mut image = ImageWriter::new(program, &self.machine.memory.heap, cartridge.landmarks());
        image.variables(&self.machine.memory);
        let mut breeds = IndexSet::new();
        let actors = world.rows().filter_map(|row| self.save_actor(row, &given, &mut breeds, &mut image)).collect();
        let tasks = self.save_tasks(Keeper::Game, &mut image);
        let (image, functions) = image.finish();

        let name = |kind, slot| program.name(kind, slot).to_owned();
        let breed = |id: u32| SavedBreed {
            name: name(BreedId::KIND, id.into()),
            components: cartridge.templates.of(BreedId(id)).map(|(_, template)| template.component).collect(),
        };
        let outline =
            |id: FunctionId| (program.module().functions[id.index()].name.clone(), cartridge.outline(id).clone());
        let outlines: Vec<_> = functions.into_iter().map(outline).collect();
        let mut actions = IndexSet::new();
        let events = input
            .to_events()
            .into_iter()
            .filter_map(|it| it.map(|id| Some(ActionId(actions.insert_full(id.0).0 as u32))));
        let events = events.map(SavedEvent::from).collect();
        let burst = |Burst { spray, image, group }| {
            let image = image.map(|id: ImageId| name(ImageId::KIND, id.to_slot()));
            (save_spray(spray), image, group.map(|id| name(GroupId::KIND, id.to_slot())))
        };
        let rest = |((component, scope), Rest { until, seconds })| match scope {
            Scope::Everyone => (component, SavedScope::Everyone, until, seconds),
            Scope::Breed(id) => (component, SavedScope::Breed(name(BreedId::KIND, id.to_slot())), until, seconds),
            Scope::Actor(id) => (component, SavedScope::Actor(id.to_slot()), until, seconds),
        };
        let core = Core {
            game: cartridge.manifest.id().into(),
            mods: cartridge.manifest.mods.iter().map(|it| (it.name.clone(), it.version.clone())).collect(),
            digests: cartridge.digests,
            counters: Counters {
                tick,
                chance,
                camera: position.into(),
                forked,
                free: free.into_iter().map(Scalar::to_slot).collect(),
                memory_excess,
                data: FirstData::default(),
                flags,
                zoom,
                target: target.map(|(id, ease)| (id.to_slot(), ease)),
                bounds: bounds.map(|corners| corners.map(Into::into)),
                shake: (strength, ticks),
                pointer: [0; 2],
            },
            actions: Vec::new(),
            paused_groups: paused_groups.iter().map(|id| name(GroupId::KIND, id.to_slot())).collect(),
            banned: Vec::new(),
            breeds: breeds.into_iter().map(breed).collect(),
            actors,
            tasks,
            image,
            blanks: blanks.into_iter().filter(|(name, _)| outlines.iter().any(|it| it.0 == *name)).collect(),
            outlines,
            bursts: bursts.into_iter().map(burst).collect(),
            music: sound.map(|id| (name(SoundId::KIND, id.to_slot()), volume)),
        };
        let info = SavedInfo { version: cartridge.manifest.version.clone(), ..SavedInfo::default() };
        Save {
            core,
            summary: Summary { info, ..Summary::default() },
            player: Vec::new(),
            input: (actions.into_iter().map(|id| name(ActionId::KIND, id.into())).collect(), events),
            authors: cartridge.mods_declarations(),
            limits: SavedLimits { rests: rests.into_iter().map(rest).collect(), hoarders: Vec::from_iter(hoarders) },
            levels,
            tiles: tiles::identify(self),
        }
    }

    /// Whether a field of a component has been set, or something inside it changed, since it was copied from its breed.
    pub(super) fn is_own(&self, part: &Part, ty: runewheel_vm::TypeId, at: std::ops::Range<usize>) -> bool {
        let (world, types) = (&self.stage.world, self.cartridge.program.types());
        world.is_marked(part, at.clone())
            || self.machine.memory.heap.is_touched(types, ty, &world.part_fields(part)[at])
    }

    /// `given` has the fields that maps gave to each actor. `breeds` gains this one's.
    fn save_actor(
        &self,
        row: Row,
        given: &HashMap<Row, Vec<(ComponentId, u32)>>,
        breeds: &mut IndexSet<u32>,
        image: &mut ImageWriter<'_>,
    ) -> Option<SavedActor> {
        let (world, types) = (&self.stage.world, self.cartridge.program.types());
        let Standing { id, breed, life, attachment } = world.standing(row);
        let life = match life {
            Life::Alive => SavedLife::Alive,
            Life::Destroyed => SavedLife::Destroyed,
            Life::Unloaded => SavedLife::Unloaded,
            Life::Released => return None,
        };
        let fields = |component: ComponentId| types.fields(&types.components[component.index()], false);
        let write = |component, slots: &[u64], image: &mut ImageWriter<'_>| {
            let mut saved = Slots::with_capacity(slots.len());
            fields(component).for_each(|(field, at)| image.value(field.ty, &slots[at], &mut saved));
            saved
        };
        let body = write(ACTOR, world.fields(row, ACTOR)?, image);
        let given = given.get(&row).map_or(&[][..], |given| given);
        let parts = world.at(row).parts().iter().enumerate().map(|(position, part)| {
            let Progress { phase, is_added, is_leaving } = part.progress();
            let template = &self.cartridge.templates[part.template];
            let own = (0..).zip(fields(part.component)).filter(|(_, (field, at))| {
                self.is_own(part, field.ty, at.clone())
                    || !template.has_value(types, field)
                    || given.contains(&(part.component, at.start as u32))
            });
            SavedPart {
                component: part.component,
                phase: match phase {
                    Phase::New => SavedPhase::New,
                    Phase::Ready => SavedPhase::Ready,
                    Phase::Running => SavedPhase::Running,
                    Phase::CutShort => SavedPhase::CutShort,
                },
                is_off: false,
                is_added,
                is_leaving,
                own: own.map(|(position, _)| position).collect(),
                fields: write(part.component, world.part_fields(part), image),
                tasks: self.save_tasks(Keeper::Part(row, position), image),
            }
        });
        Some(SavedActor {
            id: id.to_slot(),
            breed: breeds.insert_full(breed.0).0 as u32,
            life,
            attachment: attachment.map(|Attachment { owner, anchor }| (owner.to_slot(), anchor)),
            body,
            parts: parts.collect(),
        })
    }

    fn save_tasks(&self, keeper: Keeper, image: &mut ImageWriter<'_>) -> Vec<SavedTask> {
        let tasks = self.stage.world.tasks(keeper).map(|task| task.state());
        let tasks = tasks.filter(|&(.., fork)| fork == 0 || fork != self.driver);
        tasks.map(|(fiber, due, fork)| SavedTask { due, fork, calls: image.fiber(fiber) }).collect()
    }
}

fn save_spray(spray: Spray) -> SavedSpray {
    let Spray { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order } = spray;
    let [pos, life, speed, area, gravity, size] = [pos, life, speed, area, gravity, size].map(Into::into);
    SavedSpray { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order }
}
