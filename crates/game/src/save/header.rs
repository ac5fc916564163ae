//! The part of a save that belongs to no actor, in the names of the game that loads it.

use glam::DVec2;
use runewheel_content::Topic;
use runewheel_draw::Blend;
use runewheel_vm::{ComponentId, Harm, Loss, Scalar, Types};
use runewheel_world::builtin::{ImageId, SoundId};
use runewheel_world::ui::Ui;
use runewheel_world::{
    ActionId, ActorId, BreedId, Burst, BurstParams, Cosmetics, GroupId, Rest, Scope, Tempo, WorldHeader,
};

use super::Save;
use crate::cartridge::Changes;
use crate::wire::{Core, SavedBurst, SavedHeader, SavedLimits, SavedScope, SavedTempo};

/// The header of a save's world, as yet without placeholder locals and levels. `harms` gains what cannot be kept.
pub(super) fn restore(save: &Save, changes: &Changes<'_>, saved: &Types, harms: &mut Vec<Harm>) -> WorldHeader {
    #[rustfmt::skip]
    let Core {
        header: SavedHeader {
            tick, rng, forked, free, memory_excess, data, flags,
            // These and the actions are read with the players.
            camera: _, zoom: _, target: _, bounds: _, shake: _, mouse: _,
        },
        actions: _, paused_groups, bursts, content_hashes,
        // This is read with the rest of the sound.
        music: _,
        // Nothing is off for good any more.
        banned: _,
        // These are read with the actors.
        game: _, mods: _, breeds: _, actors: _, tasks: _, saved_heap: _, wait_maps: _, placeholder_locals: _,
    } = &save.core;
    let cartridge = changes.cartridge;
    // A spark that is in the air is gone in a moment anyway.
    let find = |topic, name: &String| changes.name(topic, name).ok().map(|(id, _)| id);
    let mut need = |topic, name: &String, outcome: &str| match changes.name(topic, name) {
        Err(Loss::Misfit(cause)) => {
            harms.push(Harm::new(&cause, None, outcome));
            None
        }
        found => found.ok().map(|(id, _)| id),
    };
    let (players, environment) = super::players::restore(save, |name| find(Topic::Actions, name).map(ActionId));
    let tempo = save.tempo.as_ref().map(|&SavedTempo { scale, frozen, deferred: _ }| Tempo { scale, frozen });
    let blend = |at| save.blends.get(&at).and_then(|name| Blend::NAMES.iter().position(|it| it == name));
    let burst = |((params, image, group), at): (&(SavedBurst, Option<String>, Option<String>), u32)| Burst {
        blend: blend(at).unwrap_or_default() as u8,
        params: restore_burst(*params),
        image: image.as_ref().and_then(|name| find(Topic::Images, name)).map(ImageId),
        group: group.as_ref().and_then(|name| find(Topic::Groups, name)).map(GroupId),
    };
    let audio = super::audio::restore(save, &mut |name, outcome| match outcome {
        Some(outcome) => need(Topic::Sounds, name, outcome).map(SoundId),
        None => find(Topic::Sounds, name).map(SoundId),
    });
    let paused_groups = paused_groups.iter().filter_map(|name| need(Topic::Groups, name, "a pause ends"));

    // An edit may have mended what passed a limit, so that starts afresh.
    let (SavedLimits { rests, hoarders }, is_unedited) = (&save.limits, *content_hashes == cartridge.content_hashes);
    let kept = |id: &ComponentId| {
        let saved = saved.components.get(id.index()).filter(|_| is_unedited)?;
        let mut components = cartridge.program.types().components.iter();
        components.position(|it| (&it.name, it.hosted) == (&saved.name, saved.hosted)).map(ComponentId::at)
    };
    let rests = rests.iter().filter_map(|(id, scope, until, seconds)| {
        let scope = match scope {
            SavedScope::Everyone => Scope::Everyone,
            SavedScope::Breed(name) => Scope::Breed(BreedId(find(Topic::Breeds, name)?)),
            SavedScope::Actor(actor) => Scope::Actor(Some(ActorId::from_slot(*actor)).filter(|it| it.is_possible())?),
        };
        Some(((kept(id)?, scope), Rest { until: *until, seconds: *seconds }))
    });

    let mut data = data.to_data();
    save.player.iter().for_each(|change| data.apply(&change.clone().into()));
    WorldHeader {
        tick: *tick,
        rng: *rng,
        players,
        environment,
        tempo: tempo.unwrap_or_default(),
        cosmetics: Cosmetics { bursts: bursts.iter().zip(0..).map(burst).collect(), ambient: save.ambient, audio },
        ui: Ui { panels: save.ui.0.clone().into(), users: save.ui.1.clone(), scrolls: save.ui.2.clone() },
        paused_groups: paused_groups.map(GroupId).collect(),
        rests: rests.collect(),
        hoarders: hoarders.iter().filter_map(kept).collect(),
        memory_excess: (*memory_excess).min(cartridge.manifest.limits.memory),
        data,
        flags: flags.clone(),
        placeholder_locals: [].into(),
        levels: [].into(),
        forked: *forked,
        free: free.iter().copied().map(ActorId::from_slot).collect(),
    }
}

fn restore_burst(params: SavedBurst) -> BurstParams {
    let SavedBurst { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order } =
        params;
    let [pos, life, speed, area, gravity, size] = [pos, life, speed, area, gravity, size].map(DVec2::from);
    BurstParams { seed, age, pos, count, life, speed, angle, spread, area, gravity, drag, size, colors, order }
}
