//! Turns sound cues into kira's voices.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::time::Duration;

use kira::backend::{Backend, Renderer};
use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Easing, Frame, Tween};
use runewheel_content::Sound;

use crate::{Soundtrack, VOICES};

/// The sample rate, in frames per second.
pub(super) const RATE: u32 = 44_100;

/// A back end that only keeps the renderer, for whoever wants the samples.
struct Holder(Option<Renderer>);

impl Backend for Holder {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// Fills a buffer with interleaved samples. The first two channels are left and right.
pub(super) fn render(renderer: &mut Renderer, samples: &mut [f32], channels: u16) {
    renderer.on_start_processing();
    renderer.process(samples, channels);
}

fn decibels(volume: f64) -> Decibels {
    Decibels((20.0 * volume.log10()).max(Decibels::SILENCE.0.into()) as f32)
}

pub(super) struct Mixer {
    manager: AudioManager<Holder>,
    /// The sounds that have been converted for kira, by their digests.
    sounds: HashMap<u64, StaticSoundData>,
    /// The voices that are playing, oldest first.
    voices: VecDeque<StaticSoundHandle>,
    /// The music that is playing, with its digest and its volume.
    music: Option<(StaticSoundHandle, u64, f64)>,
    music_volume: f64,
}

impl Mixer {
    pub(super) fn new(volume: f64, music_volume: f64) -> (Self, Renderer) {
        // Voices that have been stopped take a moment to fade.
        let main_track_builder = MainTrackBuilder::new().volume(decibels(volume)).sound_capacity(8 * VOICES);
        let Ok(mut manager) =
            AudioManager::<Holder>::new(AudioManagerSettings { main_track_builder, ..Default::default() });
        let renderer = manager.backend_mut().0.take().expect("it has been started");
        (Self { manager, sounds: HashMap::new(), voices: VecDeque::new(), music: None, music_volume }, renderer)
    }

    fn data(&mut self, sound: &Sound) -> Option<StaticSoundData> {
        let convert = || {
            let frames = sound.frames.iter().map(|&[left, right]| Frame { left, right }).collect();
            StaticSoundData { sample_rate: sound.rate, frames, settings: Default::default(), slice: None }
        };
        (!sound.frames.is_empty()).then(|| self.sounds.entry(sound.digest).or_insert_with(convert).clone())
    }

    pub(super) fn hear(&mut self, soundtrack: &Soundtrack<'_>) {
        self.voices.retain(|voice| voice.state() != PlaybackState::Stopped);
        for &(sound, [volume, pitch, pan]) in soundtrack.starts.iter().take(VOICES) {
            let data = self.data(sound).map(|it| it.volume(decibels(volume)).playback_rate(pitch).panning(pan as f32));
            self.voices.extend(data.and_then(|data| self.manager.play(data).ok()));
            self.voices.drain(..self.voices.len().saturating_sub(VOICES)).for_each(|mut it| it.stop(Tween::default()));
        }

        // Volumes are tweened in decibels. Without easing, two pieces would both be nearly silent halfway.
        let duration = Duration::from_secs_f64(soundtrack.fade).max(Tween::default().duration);
        let [up, down] =
            [Easing::OutPowi(4), Easing::InPowi(4)].map(|easing| Tween { duration, easing, ..Tween::default() });
        let is_over =
            |(_, digest, _): &mut (_, u64, _)| soundtrack.music.is_none_or(|(sound, _)| sound.digest != *digest);
        if let Some((mut old, ..)) = self.music.take_if(is_over) {
            old.stop(down);
        }
        let Some((sound, volume)) = soundtrack.music.map(|(sound, volume)| (sound, volume * self.music_volume)) else {
            return;
        };
        match &mut self.music {
            Some((_, _, old)) if *old == volume => {}
            Some((music, _, old)) => {
                music.set_volume(decibels(volume), if volume > *old { up } else { down });
                *old = volume;
            }
            None => {
                let fade = (soundtrack.fade > 0.0).then_some(up);
                let data = self.data(sound).map(|it| it.volume(decibels(volume)).loop_region(..).fade_in_tween(fade));
                self.music = data.and_then(|data| Some((self.manager.play(data).ok()?, sound.digest, volume)));
            }
        }
    }
}
