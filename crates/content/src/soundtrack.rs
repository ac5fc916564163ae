//! All that is to be heard after one tick. A game describes it anew each time, and a mixer works out what has changed.

use runewheel_world::{Bus, BusSettings};
use serde::{Deserialize, Serialize};

use crate::Sound;

/// What is to be heard from one tick on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Soundtrack {
    /// The sounds that start and play to their ends, whatever later ticks say.
    pub starts: Vec<Voice>,
    /// The keys of sounds that were started by a misprediction. The latest start of each ends.
    pub stops: Vec<u64>,
    /// The sounds that go on. One that was in the last soundtrack and is not in this one ends.
    pub voices: Vec<(VoiceId, Voice)>,
    /// The seconds that music which has ended takes to fade out.
    pub music_fade: f64,
    /// The settings of each bus, with their fades in ticks.
    pub buses: [BusSettings; Bus::COUNT],
    /// The seconds that a tick takes.
    pub step: f64,
    /// Each sound that a [`Track`] has the key of.
    #[serde(skip)]
    pub sounds: Vec<Sound>,
}

/// What tells a voice from the others, from tick to tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VoiceId {
    /// The music, by the key of its sound.
    Music(u64),
    /// A sound that a script has the handle of.
    Handle(u64),
    /// The sound of an actor's `AudioSource`.
    Source(u64),
}

/// One sound, or several that play in step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Voice {
    /// The sounds.
    pub tracks: Vec<Track>,
    /// The seconds that have been played by the game's clock, loops and all. A mixer follows it only where it jumps.
    pub position: f64,
    /// Multiplies the speed.
    pub pitch: f64,
    /// The stereo position, from -1, which is left, to 1.
    pub pan: f64,
    /// Multiplies the level of every track, by how near the voice's actor is.
    pub nearness: f64,
    /// The bus that the voice goes through.
    pub bus: Bus,
}

/// One of a voice's sounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    /// The sound's key.
    pub sound: u64,
    /// Multiplies the sound's level.
    pub volume: f64,
    /// The seconds that a change to this volume takes.
    pub fade: f64,
    /// The voice's position at which the sound starts.
    pub delay: f64,
    /// If the sound loops: the first frame of its loop, and the frame after the last unless that is its end.
    pub loop_points: Option<(u64, Option<u64>)>,
}

impl Soundtrack {
    /// A track that plays a sound once from its voice's start.
    pub fn track(&mut self, sound: &Sound, volume: f64) -> Track {
        if self.sounds.iter().all(|it| it.key != sound.key) {
            self.sounds.push(sound.clone());
        }
        Track { sound: sound.key, volume, fade: 0.0, delay: 0.0, loop_points: None }
    }

    /// Starts a sound as it was recorded.
    pub fn of(sound: &Sound) -> Self {
        let mut this = Self::default();
        let tracks = vec![this.track(sound, 1.0)];
        this.starts.push(Voice { tracks, position: 0.0, pitch: 1.0, pan: 0.0, nearness: 1.0, bus: Bus::Effects });
        this
    }
}
