//! The music, the sounds that have handles and the buses, to a save and back.

use runewheel_vm::{Program, Scalar};
use runewheel_world::builtin::SoundId;
use runewheel_world::{ActorId, Audio, Bus, BusSettings, Fader, Music, PlayerId, PlayingSound};

use super::Save;
use crate::features::clamped;
use crate::features::sound::{MOST_LAYERS, MOST_SOUNDS, loudness, pan_within_range, pitch_within_range};
use crate::wire::{SavedAudio, SavedBus, SavedMusic, SavedSound};

/// The music's name and volume, which a save's core has, and all the rest.
pub(super) fn save(audio: &Audio, program: &Program) -> (Option<(String, f64)>, SavedAudio) {
    let Audio { music, music_fade: _, sounds, last_handle, buses } = audio.settled();
    let name = |id: SoundId| program.name(SoundId::KIND, id.to_slot()).to_owned();
    let bus_name = |at: usize| Bus::NAMES[at].to_owned();
    let piece = |Music { sound, intro, volume, layers, loop_points, position, is_paused }| {
        let layers = Vec::into_iter(layers).map(|(id, volume): (_, Fader)| (name(id), volume.to)).collect();
        ((name(sound), volume.to), SavedMusic { intro: intro.map(name), layers, loop_points, position, is_paused })
    };
    let sound = |PlayingSound {
                     handle,
                     sound,
                     owner,
                     volume,
                     pitch,
                     pan,
                     bus,
                     is_looping,
                     position,
                     ticks_left: _,
                     audience: _,
                 }| {
        let (sound, owner, bus) = (name(sound), owner.map(Scalar::to_slot), bus_name(bus as usize));
        SavedSound { handle, sound, owner, volume: volume.to, pitch, pan, bus, is_looping, position }
    };
    let changed = buses.into_iter().enumerate().filter(|(_, it)| *it != BusSettings::default());
    let buses = changed.map(|(at, BusSettings { volume, low_pass, reverb, ducking })| SavedBus {
        name: bus_name(at),
        volume: volume.to,
        low_pass: low_pass.to,
        reverb: reverb.to,
        ducking: (0..Bus::COUNT).map(bus_name).zip(ducking).collect(),
    });
    let (heading, music) = music.map(piece).unzip();
    let sounds = sounds.into_iter().map(sound).collect();
    (heading, SavedAudio { music: music.unwrap_or_default(), sounds, last_handle, buses: buses.collect() })
}

/// The section `audiences`.
pub(super) fn audiences(audio: &Audio) -> std::collections::BTreeMap<u64, u8> {
    audio.settled().sounds.iter().filter_map(|it| Some((it.handle, it.audience?.number() as u8))).collect()
}

/// Finds what a saved name is now. Given an outcome, it is a harm that the name is gone.
pub(super) type Finder<'a> = dyn FnMut(&String, Option<&str>) -> Option<SoundId> + 'a;

pub(super) fn restore(save: &Save, sound: &mut Finder<'_>) -> Audio {
    let SavedAudio { music, sounds, last_handle, buses } = &save.audio;
    let bus = |name: &String| Bus::NAMES.iter().position(|it| it == name);
    let mut audio = Audio { last_handle: *last_handle & (u64::MAX >> 2), ..Audio::default() };
    if let Some((name, volume)) = &save.core.music {
        let SavedMusic { intro, layers, loop_points, position, is_paused } = music;
        let layer =
            |(name, volume): &(String, f64)| Some((sound(name, Some("the music stops"))?, loudness(*volume, 0)));
        let layers = layers.iter().take(MOST_LAYERS).filter_map(layer).collect();
        let intro = intro.as_ref().and_then(|name| sound(name, None));
        audio.music = sound(name, Some("the music stops")).map(|sound| Music {
            sound,
            intro,
            volume: loudness(*volume, 0),
            layers,
            loop_points: loop_points.filter(|(start, end)| start < end),
            position: clamped(*position, 0.0, 1e12),
            is_paused: *is_paused,
        });
    }
    for it in sounds.iter().take(MOST_SOUNDS) {
        let owner = it.owner.map(ActorId::from_slot);
        let found = sound(&it.sound, it.is_looping.then_some("a loop stops"));
        audio.sounds.extend(found.filter(|_| owner.is_none_or(|it| it.is_possible())).map(|sound| PlayingSound {
            handle: it.handle,
            sound,
            owner,
            volume: loudness(it.volume, 0),
            pitch: pitch_within_range(it.pitch),
            pan: pan_within_range(it.pan),
            bus: bus(&it.bus).map(|at| Bus::from_slot(at as u64)).unwrap_or_default(),
            audience: save.audiences.get(&it.handle).and_then(|&it| PlayerId::numbered(it.into(), PlayerId::MOST)),
            is_looping: it.is_looping,
            position: clamped(it.position, 0.0, 1e12),
            ticks_left: None,
        }));
    }
    for (at, saved) in buses.iter().filter_map(|it| Some((bus(&it.name)?, it))) {
        let settings = &mut audio.buses[at];
        settings.volume = loudness(saved.volume, 0);
        settings.low_pass = Fader::at(clamped(saved.low_pass, 20.0, BusSettings::OPEN));
        settings.reverb = Fader::at(clamped(saved.reverb, 0.0, 1.0));
        for (under, volume) in saved.ducking.iter().filter_map(|(name, volume)| Some((bus(name)?, *volume))) {
            settings.ducking[under] = clamped(volume, 0.0, 1.0);
        }
    }
    audio
}
