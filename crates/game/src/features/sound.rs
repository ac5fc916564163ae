//! Sounds are cues, which leave a game at the end of their tick. Nothing comes back.

use runewheel_world::Music;

use crate::bind::{AsName, Context, Id, Registry, Sound};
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
}

impl Playback {
    /// A sound as it was recorded.
    pub fn new(sound: impl Into<Sound>) -> Self {
        Self { sound: sound.into(), volume: 1.0, pitch: 1.0, pan: 0.0 }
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
}

impl<T: Into<Sound>> From<T> for Playback {
    fn from(sound: T) -> Self {
        Self::new(sound)
    }
}

fn within(number: f64, least: f64, most: f64) -> f64 {
    if number.is_nan() { 0.0f64 } else { number }.clamp(least, most)
}

impl Context<'_> {
    /// Plays a sound once. Of those that are alike in one tick, only one is played.
    #[track_caller]
    pub fn play_sound(&mut self, playback: impl Into<Playback>) {
        let Playback { sound, volume, pitch, pan } = playback.into();
        let Some(sound) = self.id::<Sound>(sound) else { return };
        let cue = SoundCue {
            sound,
            volume: within(volume, 0.0, 4.0),
            pitch: within(pitch, 1.0 / 16.0, 16.0),
            pan: within(pan, -1.0, 1.0),
        };
        let cues = &mut self.output().sounds;
        if cues.len() < MOST_CUES && !cues.contains(&cue) {
            cues.push(cue);
        }
    }

    /// Loops a sound as the music, fading to it over some ticks. If it is playing already it goes on, at this volume.
    #[track_caller]
    pub fn play_music(&mut self, sound: impl AsName<Sound>, volume: f64, fade: u32) {
        let sound = self.id(sound);
        self.world_mut().cosmetics.music = Music { sound, volume: within(volume, 0.0, 4.0), fade };
    }

    /// Fades the music out over some ticks.
    pub fn stop_music(&mut self, fade: u32) {
        self.world_mut().cosmetics.music = Music { sound: None, volume: 0.0, fade };
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Sound");
    registry.native("play_sound(sound)", "Plays the sound once, as it was recorded.", |cx: &mut Context, sound: Sound| cx.play_sound(sound));
    registry.native("play_sound(sound, volume)", "Plays the sound once, with its level multiplied by 0 to 4.",
        |cx: &mut Context, sound: Sound, volume| cx.play_sound(Playback::new(sound).volume(volume)));
    registry.native("play_sound(sound, volume, pitch, pan)", "Plays the sound once, at a volume, a pitch and a pan. A pitch of 2 is an octave up. Pan goes from -1, which is left, to 1.",
        |cx: &mut Context, sound, volume, pitch, pan| cx.play_sound(Playback { sound, volume, pitch, pan }));
    registry.native("play_music(sound)", "Loops the sound in place of any other music. If it is playing already, it goes on.",
        |cx: &mut Context, sound: Id<Sound>| cx.play_music(sound, 1.0, 0));
    registry.native("play_music(sound, volume, fade)", "Loops the sound in place of any other music, fading to this volume over some ticks.",
        |cx: &mut Context, sound: Id<Sound>, volume, fade| cx.play_music(sound, volume, fade));
    registry.native("stop_music()", "Stops the music.", |cx: &mut Context| cx.stop_music(0));
    registry.native("stop_music(fade)", "Fades the music out over some ticks.", |cx: &mut Context, fade| cx.stop_music(fade));
}
