//! Sounds that a script goes on controlling, through a handle. The handle of a sound that has ended does nothing.

use runewheel_vm::{Data, Scalar, TypeId, TypePattern};
use runewheel_world::{Bus, Fader, PlayingSound};

use super::{Playback, loudness, pan_within_range, pitch_within_range};
use crate::bind::{Actor, Context, Registry, Sound};
use crate::features::players::Player;
use crate::sim::{Cx, System};

/// The most sounds that have handles. One more ends the oldest, and one that loops only if all do.
pub(crate) const MOST_SOUNDS: usize = 64;
const FUEL_PER_CALL: usize = 16;

/// Stands for a sound that has been started. In Spell it is an `int`. The default stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SoundHandle(u64);

impl Data for SoundHandle {}

impl Scalar for SoundHandle {
    const PATTERN: TypePattern = TypePattern::Basic(TypeId::INT);

    fn from_slot(slot: u64) -> Self {
        Self(slot)
    }

    fn to_slot(self) -> u64 {
        self.0
    }
}

impl Context<'_> {
    /// Starts a sound that can be changed and stopped. If it has an owner, it is heard from there and ends with it.
    #[track_caller]
    #[doc(alias = "loop_sound")]
    pub fn start_sound(&mut self, playback: impl Into<Playback>) -> SoundHandle {
        let playback = playback.into();
        let Playback { bus, is_looping, owner, .. } = playback;
        let Some(cue) = self.cue(playback).filter(|_| owner.is_none_or(|it| self.row(it).is_some())) else {
            return SoundHandle::default();
        };
        self.charge_fuel(FUEL_PER_CALL);
        let audio = self.audio();
        if audio.sounds.len() == MOST_SOUNDS {
            // One that has been stopped goes first, since a save does not have it.
            let oldest = |test: fn(&PlayingSound) -> bool| audio.sounds.iter().position(test);
            audio.sounds.remove(oldest(|it| it.ticks_left.is_some()).or(oldest(|it| !it.is_looping)).unwrap_or(0));
        }
        audio.last_handle += 1;
        audio.sounds.push(PlayingSound {
            handle: audio.last_handle,
            sound: cue.sound,
            owner: owner.map(|it| it.0),
            volume: Fader::at(cue.volume),
            pitch: cue.pitch,
            pan: cue.pan,
            audience: cue.audience,
            bus,
            is_looping,
            position: 0.0,
            ticks_left: None,
        });
        SoundHandle(audio.last_handle)
    }

    fn change_sound(&mut self, SoundHandle(handle): SoundHandle, change: impl FnOnce(&mut PlayingSound)) {
        self.charge_fuel(FUEL_PER_CALL);
        self.audio().sounds.iter_mut().find(|it| it.handle == handle && it.ticks_left.is_none()).map(change);
    }

    /// Fades a sound out over some ticks, and ends it.
    pub fn stop_sound(&mut self, handle: SoundHandle, fade: u32) {
        self.change_sound(handle, |it| (it.volume, it.ticks_left) = (loudness(0.0, fade), Some(fade)));
    }

    /// Fades a sound to a volume over some ticks.
    pub fn set_sound_volume(&mut self, handle: SoundHandle, volume: f64, fade: u32) {
        self.change_sound(handle, |it| it.volume = loudness(volume, fade));
    }

    /// Changes a sound's speed. 2 is an octave up.
    pub fn set_sound_pitch(&mut self, handle: SoundHandle, pitch: f64) {
        self.change_sound(handle, |it| it.pitch = pitch_within_range(pitch));
    }

    /// Pans a sound, from -1, which is left, to 1.
    pub fn set_sound_pan(&mut self, handle: SoundHandle, pan: f64) {
        self.change_sound(handle, |it| it.pan = pan_within_range(pan));
    }

    /// Moves a sound to a bus.
    pub fn set_sound_bus(&mut self, handle: SoundHandle, bus: Bus) {
        self.change_sound(handle, |it| it.bus = bus);
    }

    /// Lets only one player hear a sound or, with `None`, all.
    pub fn set_sound_audience(&mut self, handle: SoundHandle, audience: Option<Player>) {
        self.change_sound(handle, |it| it.audience = audience.map(|it| it.0));
    }
}

/// Keeps the time of the music and of the sounds that have handles, and drops those that are over.
#[derive(Default)]
pub(super) struct SoundSystem;

impl System for SoundSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[runewheel_world::InputEvent]) {
        let (world, cartridge) = (&mut cx.host.world, &cx.host.cartridge);
        // What starts before the first tick is heard with it.
        let step = if world.tick() > 1 { 1.0 / f64::from(world.tempo.pace(cartridge.manifest.tick_rate)) } else { 0.0 };
        world.cosmetics.audio.music.iter_mut().filter(|it| !it.is_paused).for_each(|it| it.position += step);
        let mut sounds = std::mem::take(&mut world.cosmetics.audio.sounds);
        sounds.retain_mut(|it| {
            let owner = it.owner.map(|it| world.row(it));
            it.position += if owner.flatten().is_some_and(|row| world.is_paused(row)) { 0.0 } else { step * it.pitch };
            let length = cartridge
                .assets
                .sounds
                .items
                .get(it.sound.index())
                .filter(|_| !it.is_looping)
                .and_then(|it| it.seconds());
            // A device may lag behind the game's clock.
            let has_ended = length.is_some_and(|length| it.position > 1.1 * length + it.pitch);
            let has_faded =
                it.ticks_left.as_mut().is_some_and(|left| std::mem::replace(left, left.saturating_sub(1)) == 0);
            owner != Some(None) && !has_ended && !has_faded
        });
        world.cosmetics.audio.sounds = sounds;
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.system::<SoundSystem>();

    registry.native("start_sound(sound)", "Plays the sound once, and gives a handle by which it can be changed or stopped.", |cx: &mut Context, sound: Sound| cx.start_sound(sound));
    registry.native("loop_sound(sound)", "Loops the sound until it is stopped, and gives its handle.", |cx: &mut Context, sound: Sound| cx.start_sound(Playback::new(sound).looping()));
    registry.native("actor.start_sound(sound)", "Plays the sound once from the actor, and gives its handle. It follows the actor, and ends with it.",
        |cx: &mut Context, actor: Actor, sound: Sound| cx.start_sound(Playback::new(sound).owner(actor)));
    registry.native("actor.loop_sound(sound)", "Loops the sound from the actor, and gives its handle. It follows the actor, and ends with it.",
        |cx: &mut Context, actor: Actor, sound: Sound| cx.start_sound(Playback::new(sound).owner(actor).looping()));
    registry.native("stop_sound(handle)", "Ends a sound.", |cx: &mut Context, handle| cx.stop_sound(handle, 0));
    registry.native("stop_sound(handle, fade)", "Fades a sound out over some ticks, and ends it.", |cx: &mut Context, handle, fade| cx.stop_sound(handle, fade));
    registry.native("set_sound_volume(handle, volume)", "Multiplies a sound's recorded level by 0 to 4.", |cx: &mut Context, handle, volume| cx.set_sound_volume(handle, volume, 0));
    registry.native("set_sound_volume(handle, volume, fade)", "Fades a sound to this volume over some ticks.", |cx: &mut Context, handle, volume, fade| cx.set_sound_volume(handle, volume, fade));
    registry.native("set_sound_pitch(handle, pitch)", "Changes a sound's speed. 2 is an octave up.", |cx: &mut Context, handle, pitch| cx.set_sound_pitch(handle, pitch));
    registry.native("set_sound_pan(handle, pan)", "Pans a sound, from -1, which is left, to 1.", |cx: &mut Context, handle, pan| cx.set_sound_pan(handle, pan));
    registry.native("set_sound_bus(handle, bus)", "Moves a sound to the bus `\"music\"`, `\"effects\"` or `\"voice\"`.", |cx: &mut Context, handle, bus| cx.set_sound_bus(handle, bus));
    registry.native("set_sound_audience(handle, audience)", "Lets only one player hear a sound or, with `none`, all.", |cx: &mut Context, handle, audience| cx.set_sound_audience(handle, audience));
}
