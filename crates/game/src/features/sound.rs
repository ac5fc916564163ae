//! Sound. It only leaves a game: no script can tell what is heard, or whether anything is.

mod buses;
mod handles;
mod music;
mod soundtrack;

use runewheel_derive::Data;
use runewheel_world::{Audio, Bus, Fader};

pub(crate) use self::handles::MOST_SOUNDS;
pub use self::handles::SoundHandle;
pub(crate) use self::music::MOST_LAYERS;
pub(crate) use self::soundtrack::soundtrack;
use crate::bind::{Actor, Component, Context, Declaration, Registry, Sound};
use crate::features::clamped;
use crate::features::players::Player;
use crate::sim::SoundCue;

/// The most sound cues in one tick. Any more would not be heard.
const MOST_CUES: usize = 64;

/// A sound, and how it is played. A name alone converts to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    sound: Sound,
    volume: f64,
    pitch: f64,
    pan: f64,
    bus: Bus,
    is_looping: bool,
    owner: Option<Actor>,
    audience: Option<Player>,
}

impl Playback {
    /// A sound as it was recorded.
    pub fn new(sound: impl Into<Sound>) -> Self {
        Self {
            sound: sound.into(),
            volume: 1.0,
            pitch: 1.0,
            pan: 0.0,
            bus: Bus::Effects,
            is_looping: false,
            owner: None,
            audience: None,
        }
    }

    /// Multiplies the sound's level, by 0 to 4.
    pub fn volume(self, volume: f64) -> Self {
        Self { volume, ..self }
    }

    /// Multiplies the sound's speed, by 1/16 to 16. 2 is an octave up.
    pub fn pitch(self, pitch: f64) -> Self {
        Self { pitch, ..self }
    }

    /// Pans the sound, from -1, which is left, to 1.
    pub fn pan(self, pan: f64) -> Self {
        Self { pan, ..self }
    }

    /// Puts the sound on a bus.
    pub fn bus(self, bus: Bus) -> Self {
        Self { bus, ..self }
    }

    /// Loops the sound until it is stopped, or its owner goes.
    pub fn looping(self) -> Self {
        Self { is_looping: true, ..self }
    }

    /// Gives the sound to an actor. It is heard from where that is, and ends with it.
    pub fn owner(self, actor: Actor) -> Self {
        Self { owner: Some(actor), ..self }
    }

    /// Plays the sound only where this player is.
    pub fn audience(self, player: Player) -> Self {
        Self { audience: Some(player), ..self }
    }
}

impl<T: Into<Sound>> From<T> for Playback {
    fn from(sound: T) -> Self {
        Self::new(sound)
    }
}

/// Loops a sound from where its actor is, for as long as the actor has it.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct AudioSource {
    /// The sound that loops. Without one, nothing is heard.
    pub sound: Option<Sound>,
    /// Multiplies the sound's level, by 0 to 4.
    pub volume: f64,
    /// Multiplies the sound's speed, by 1/16 to 16.
    pub pitch: f64,
    /// The distance from the screen's middle at which the sound has died away. Without one, it only fades off the screen.
    pub range: Option<f64>,
    /// The bus that the sound goes through.
    pub bus: Bus,
    /// Whether the sound is heard.
    pub playing: bool,
    /// The only player who hears the sound.
    pub audience: Option<Player>,
}

impl Default for AudioSource {
    fn default() -> Self {
        Self { sound: None, volume: 1.0, pitch: 1.0, range: None, bus: Bus::Effects, playing: true, audience: None }
    }
}

impl Component for AudioSource {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// A fade to a volume that is kept in range.
pub(crate) fn loudness(volume: f64, ticks: u32) -> Fader {
    Fader { to: clamped(volume, 0.0, 4.0), ticks }
}

pub(crate) fn pitch_within_range(pitch: f64) -> f64 {
    clamped(pitch, 1.0 / 16.0, 16.0)
}

pub(crate) fn pan_within_range(pan: f64) -> f64 {
    clamped(pan, -1.0, 1.0)
}

impl Context<'_> {
    fn audio(&mut self) -> &mut Audio {
        &mut self.world_mut().cosmetics.audio
    }

    #[track_caller]
    fn cue(&self, Playback { sound, volume, pitch, pan, bus, audience, .. }: Playback) -> Option<SoundCue> {
        let (volume, pitch, pan) = (loudness(volume, 0).to, pitch_within_range(pitch), pan_within_range(pan));
        Some(SoundCue { sound: self.id::<Sound>(sound)?, volume, pitch, pan, bus, audience: audience.map(|it| it.0) })
    }

    /// Plays a sound. Of those that are alike in one tick, and neither loop nor have an owner, only one is played.
    #[track_caller]
    pub fn play_sound(&mut self, playback: impl Into<Playback>) {
        let playback = playback.into();
        if playback.is_looping || playback.owner.is_some() {
            self.start_sound(playback);
            return;
        }
        let Some(cue) = self.cue(playback) else { return };
        let cues = &mut self.output().sounds;
        if cues.len() < MOST_CUES && !cues.contains(&cue) {
            cues.push(cue);
        }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<AudioSource>();

    registry.section("Sound");
    registry.native("play_sound(sound)", "Plays the sound once, as it was recorded.", |cx: &mut Context, sound: Sound| cx.play_sound(sound));
    registry.native("play_sound(sound, volume)", "Plays the sound once, with its level multiplied by 0 to 4.",
        |cx: &mut Context, sound: Sound, volume| cx.play_sound(Playback::new(sound).volume(volume)));
    registry.native("play_sound(sound, volume, pitch)", "Plays the sound once, at a volume and a pitch. A pitch of 2 is an octave up.",
        |cx: &mut Context, sound: Sound, volume, pitch| cx.play_sound(Playback::new(sound).volume(volume).pitch(pitch)));
    registry.native("play_sound(sound, volume, pitch, pan)", "Plays the sound once, at a volume, a pitch and a pan. A pitch of 2 is an octave up. Pan goes from -1, which is left, to 1.",
        |cx: &mut Context, sound: Sound, volume, pitch, pan| cx.play_sound(Playback::new(sound).volume(volume).pitch(pitch).pan(pan)));
    registry.native("player.play_sound(sound)", "Plays the sound once, only where the player is.",
        |cx: &mut Context, player, sound: Sound| cx.play_sound(Playback::new(sound).audience(player)));
    registry.native("player.play_sound(sound, volume, pitch)", "Plays the sound once at a volume and a pitch, only where the player is.",
        |cx: &mut Context, player, sound: Sound, volume, pitch| cx.play_sound(Playback::new(sound).audience(player).volume(volume).pitch(pitch)));
    handles::register(registry);
    music::register(registry);
    buses::register(registry);
}
