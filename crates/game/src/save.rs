//! Saves: the whole state by names, so that it outlives the scripts, the compiler and the release that made it.
//!
//! The order of the fields here is the file's format, which `docs/formats.md` describes.

mod edits;
mod load;
mod parts;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use runewheel_lang::Outline;
use runewheel_vm::{ComponentId, Format, Image, ImageWriter, Scalar, Slots};
use runewheel_world::builtin::{ACTOR, ImageId, SoundId};
use runewheel_world::{
    Action, ActionId, ActorId, Attachment, BreedId, Counters, GroupId, Keeper, Life, Phase, Row, Spray,
};
use serde::{Deserialize, Serialize};

use crate::Game;
use crate::cartridge::Digests;

pub(crate) const SAVE: Format = Format { magic: b"\x89RWSAV\r\n", version: 1, noun: "save" };

/// A game's state between two ticks.
#[derive(Serialize, Deserialize)]
pub struct Save {
    /// The manifest's `id`.
    game: String,
    /// The name and the version of each mod, as they load.
    pub(crate) mods: Vec<(String, String)>,
    pub(crate) digests: Digests,
    counters: Counters,
    actions: Vec<(String, Action)>,
    paused_groups: Vec<String>,
    /// The components that are off on every actor.
    banned: Vec<String>,
    breeds: Vec<SavedBreed>,
    /// In spawn order.
    actors: Vec<SavedActor>,
    /// Those that no component keeps.
    tasks: Vec<SavedTask>,
    image: Image,
    /// Of each function in which a script waits.
    outlines: Vec<(String, Outline)>,
    blanks: BTreeSet<(String, String)>,
    /// Each with its image and its group.
    bursts: Vec<(Spray, Option<String>, Option<String>)>,
    /// With its volume.
    music: Option<(String, f64)>,
}

/// A breed that has actors.
#[derive(Serialize, Deserialize)]
struct SavedBreed {
    name: String,
    /// Those that it gave them, which tells one that an actor has lost from one that the breed has gained.
    components: Vec<ComponentId>,
}

#[derive(Serialize, Deserialize)]
struct SavedActor {
    id: ActorId,
    /// A position in the save's breeds.
    breed: u32,
    life: Life,
    attachment: Option<Attachment>,
    /// The fields of `Actor`.
    body: Slots,
    parts: Vec<SavedPart>,
}

#[derive(Serialize, Deserialize)]
struct SavedPart {
    /// Among the image's types.
    component: ComponentId,
    phase: Phase,
    is_off: bool,
    is_added: bool,
    is_leaving: bool,
    fields: Slots,
    /// The positions of the fields that do not have the breed's value. The others follow the breed when it is edited.
    changed: Vec<u8>,
    tasks: Vec<SavedTask>,
}

#[derive(Serialize, Deserialize)]
struct SavedTask {
    due: u64,
    fork: u64,
    calls: Slots,
}

impl Save {
    /// The contents of a save file.
    pub fn to_bytes(&self) -> Vec<u8> {
        SAVE.seal(self)
    }

    /// Reads a save file. What it says is only checked when it is loaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if crate::recording::REPLAY.is_meant(bytes) {
            return Err("this is a replay, and not a save".into());
        }
        SAVE.open(bytes)
    }
}

impl Game {
    /// The whole state.
    pub fn save(&self) -> Save {
        let cartridge = &*self.cartridge;
        let program = &self.cartridge.program;
        let world = &self.stage.world;
        let mut image = ImageWriter::new(program, &self.machine.memory.heap, cartridge.landmarks());
        image.variables(&self.machine.memory);
        let mut breeds = IndexSet::new();
        let rows = world.rows().filter(|&row| world[row].life() != Life::Released);
        let actors =
            rows.map(|row| self.save_actor(row, breeds.insert_full(world[row].breed.0).0, &mut image)).collect();
        let tasks = self.save_tasks(Keeper::Game, &mut image);
        let (image, functions) = image.finish();

        let breed = |id: u32| SavedBreed {
            name: cartridge.breeds[id as usize].name.clone(),
            components: cartridge.templates.of(BreedId(id)).map(|(_, template)| template.component).collect(),
        };
        let name = |kind, slot| program.name(kind, slot).to_owned();
        let outline = |id: runewheel_vm::FunctionId| {
            (program.module().functions[id.index()].name.clone(), cartridge.outline(id).clone())
        };
        let outlines: Vec<_> = functions.into_iter().map(outline).collect();
        Save {
            game: cartridge.manifest.id().into(),
            mods: cartridge.manifest.mods.iter().map(|it| (it.name.clone(), it.version.clone())).collect(),
            digests: cartridge.digests,
            counters: world.counters(),
            actions: world.actions.active().map(|(id, action)| (name(ActionId::KIND, id.to_slot()), action)).collect(),
            paused_groups: world.paused_groups().map(|id| name(GroupId::KIND, id.to_slot())).collect(),
            banned: world.banned.iter().map(|id| program.types().components[id.index()].name.clone()).collect(),
            breeds: breeds.into_iter().map(breed).collect(),
            actors,
            tasks,
            image,
            blanks: world.blanks.iter().filter(|(name, _)| outlines.iter().any(|it| it.0 == *name)).cloned().collect(),
            outlines,
            bursts: (world.effects.bursts.iter())
                .map(|it| {
                    (
                        it.spray.clone(),
                        it.image.map(|id| name(ImageId::KIND, id.to_slot())),
                        it.group.map(|id| name(GroupId::KIND, id.to_slot())),
                    )
                })
                .collect(),
            music: world.effects.music.sound.map(|id| (name(SoundId::KIND, id.to_slot()), world.effects.music.volume)),
        }
    }

    fn save_actor(&self, row: Row, breed: usize, image: &mut ImageWriter<'_>) -> SavedActor {
        let types = self.cartridge.program.types();
        let world = &self.stage.world;
        let heap = &self.machine.memory.heap;
        let fields = |component: ComponentId| types.fields(&types.components[component.index()], false);
        let write = |component, image: &mut ImageWriter<'_>| {
            let slots = world.fields(row, component).unwrap_or_default();
            let mut saved = Slots::with_capacity(slots.len());
            fields(component).for_each(|(field, at)| image.value(field.ty, &slots[at], &mut saved));
            saved
        };
        let (actor, body) = (world.at(row), write(ACTOR, image));
        let parts = actor.parts().iter().enumerate().map(|(position, part)| {
            let own = world.part_fields(part);
            let template = &self.cartridge.templates[part.template];
            let changed = (0..).zip(fields(part.component)).filter(|(_, (field, at))| {
                !template.has_value(types, field)
                    || !heap.equal(types, field.ty, &own[at.clone()], &template.fields[at.clone()])
            });
            SavedPart {
                component: part.component,
                phase: part.phase,
                is_off: part.is_off,
                is_added: part.is_added,
                is_leaving: part.is_leaving,
                changed: changed.map(|(position, _)| position).collect(),
                fields: write(part.component, image),
                tasks: self.save_tasks(Keeper::Part(row, position), image),
            }
        });
        let id = actor.id;
        let life = actor.life();
        let attachment = actor.attachment();
        SavedActor { id, breed: breed as u32, life, attachment, body, parts: parts.collect() }
    }

    fn save_tasks(&self, keeper: Keeper, image: &mut ImageWriter<'_>) -> Vec<SavedTask> {
        let tasks = self.stage.world.tasks(keeper).filter(|task| task.fork == 0 || task.fork != self.driver);
        tasks.map(|task| SavedTask { due: task.due, fork: task.fork, calls: image.fiber(&task.fiber) }).collect()
    }
}
