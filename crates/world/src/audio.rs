//! What is being heard, as state: the music, the sounds that scripts control, and the buses.
//!
//! Scripts set all of it and can read none, so it is saved and not hashed. Only the count of handles is hashed.

use runewheel_vm::named_enum;
use serde::{Deserialize, Serialize};

use crate::builtin::SoundId;
use crate::{ActorId, PlayerId};

named_enum! {
    /// A group of sounds that share a volume and effects.
    #[derive(Serialize, Deserialize)]
    Bus {
        /// The music.
        Music = "music",
        /// All sounds that are not put on another bus.
        #[default]
        Effects = "effects",
        /// Speech.
        Voice = "voice",
    }
}

impl Bus {
    /// How many buses there are.
    pub const COUNT: usize = Self::NAMES.len();
}

/// A number, and the ticks that the change to it takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fader {
    /// The number that is faded to.
    pub to: f64,
    /// The ticks that the fade takes.
    pub ticks: u32,
}

impl Fader {
    /// A number that is there at once.
    pub const fn at(to: f64) -> Self {
        Self { to, ticks: 0 }
    }
}

/// What a bus does to its sounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BusSettings {
    /// Multiplies the level.
    pub volume: Fader,
    /// The frequency above which sound is damped, in hertz.
    pub low_pass: Fader,
    /// How much reverb is added, from 0 to 1.
    pub reverb: Fader,
    /// For each bus, what multiplies this one's level while a sound plays there.
    pub ducking: [f64; Bus::COUNT],
}

impl BusSettings {
    /// The frequency at which a low-pass filter is off.
    pub const OPEN: f64 = 20_000.0;
}

impl Default for BusSettings {
    fn default() -> Self {
        Self { volume: Fader::at(1.0), low_pass: Fader::at(Self::OPEN), reverb: Fader::at(0.0), ducking: [1.0; _] }
    }
}

/// The piece of music that loops.
#[derive(Clone, Debug, PartialEq)]
pub struct Music {
    /// The sound that loops.
    pub sound: SoundId,
    /// A sound that plays once before it.
    pub intro: Option<SoundId>,
    /// The volume, where 1 is as the sound was recorded.
    pub volume: Fader,
    /// The sounds that play in step with it, each with a volume that multiplies the music's.
    pub layers: Vec<(SoundId, Fader)>,
    /// The first frame of the loop and the frame after its last, if the game gives those in the file's place.
    pub loop_points: Option<(u64, u64)>,
    /// The seconds that have been played, loops and all.
    pub position: f64,
    /// Whether the music stands still.
    pub is_paused: bool,
}

/// A sound that a script has the handle of.
#[derive(Clone, Debug, PartialEq)]
pub struct PlayingSound {
    /// The sound's handle.
    pub handle: u64,
    /// The sound.
    pub sound: SoundId,
    /// The actor that the sound follows, and ends with.
    pub owner: Option<ActorId>,
    /// Multiplies the sound's level.
    pub volume: Fader,
    /// Multiplies the sound's speed.
    pub pitch: f64,
    /// The stereo position, from -1, which is left, to 1.
    pub pan: f64,
    /// The bus that the sound goes through.
    pub bus: Bus,
    /// The only player who hears the sound, if not all do.
    pub audience: Option<PlayerId>,
    /// Whether the sound loops.
    pub is_looping: bool,
    /// The seconds of the sound that have been played, loops and all.
    pub position: f64,
    /// Once the sound has been stopped, the ticks that it still fades for.
    pub ticks_left: Option<u32>,
}

/// All that is being heard, but for the sounds that were only started.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audio {
    /// The music, if any is playing.
    pub music: Option<Music>,
    /// The ticks that the last piece of music takes to fade out.
    pub music_fade: u32,
    /// The sounds that have handles, oldest first.
    pub sounds: Vec<PlayingSound>,
    /// The last handle that was given out.
    pub last_handle: u64,
    /// The settings of each bus.
    pub buses: [BusSettings; Bus::COUNT],
}

impl Audio {
    /// The state once every fade is over, which is all that a save keeps.
    pub fn settled(&self) -> Self {
        let mut this = Self { music_fade: 0, ..self.clone() };
        this.sounds.retain(|it| it.ticks_left.is_none());
        let music =
            this.music.iter_mut().flat_map(|it| it.layers.iter_mut().map(|it| &mut it.1).chain([&mut it.volume]));
        let buses = this.buses.iter_mut().flat_map(|it| [&mut it.volume, &mut it.low_pass, &mut it.reverb]);
        music.chain(buses).chain(this.sounds.iter_mut().map(|it| &mut it.volume)).for_each(|fader| fader.ticks = 0);
        this
    }
}
