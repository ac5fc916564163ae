//! The one mixer, which a device, a browser and a WAV file all hear: voices into buses, and those through a limiter.

mod bus;
mod limiter;
mod player;
mod ramp;
mod voice;

use std::collections::{HashMap, VecDeque};

use kira::Frame;
use runewheel_content::{Sound, Soundtrack, VoiceId};
use runewheel_world::Bus;

use self::bus::BusMixer;
use self::limiter::Limiter;
use self::voice::VoiceMixer;

/// The most sounds that play at once and have no handle. One more ends the oldest.
const MOST_STARTED: usize = 32;
/// The most voices that are fading out.
const MOST_ENDING: usize = 128;
/// The most frames that are mixed with one look at the fades.
const BLOCK: usize = 64;

/// The sounds that the mixer has been given, and what has gone wrong with them.
#[derive(Default)]
struct Library {
    sounds: HashMap<u64, Sound>,
    /// The keys of the sounds that have been warned of.
    failed: Vec<u64>,
    warnings: Vec<String>,
}

pub(super) struct Mixer {
    /// The sample rate, in frames per second.
    rate: u32,
    library: Library,
    /// The voices that play to their ends, oldest first.
    started: VecDeque<VoiceMixer>,
    /// The voices that the last soundtrack had.
    held: Vec<(VoiceId, VoiceMixer)>,
    ending: VecDeque<VoiceMixer>,
    buses: [BusMixer; Bus::COUNT],
    limiter: Limiter,
    /// The seconds of a tick, as the last soundtrack had them.
    step: f64,
    output: Vec<Frame>,
}

impl Mixer {
    pub(super) fn new(rate: u32) -> Self {
        let (library, started, held, ending, limiter, step, output) = Default::default();
        Self {
            rate,
            library,
            started,
            held,
            ending,
            buses: std::array::from_fn(|_| BusMixer::new()),
            limiter,
            step,
            output,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn set_rate(&mut self, rate: u32) {
        self.rate = rate;
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn rate(&self) -> u32 {
        self.rate
    }

    /// The sound that has this key, so that its samples can be put in once they have arrived.
    #[cfg(target_family = "wasm")]
    pub(super) fn sound(&mut self, key: u64) -> &mut Sound {
        self.library.sounds.entry(key).or_default()
    }

    /// What has gone wrong since this was last called.
    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.library.warnings)
    }

    /// Takes in a tick's soundtrack.
    pub(super) fn hear(&mut self, soundtrack: &Soundtrack) {
        for sound in &soundtrack.sounds {
            self.library.sounds.entry(sound.key).or_insert_with(|| sound.clone());
        }
        self.started.retain(|voice| !voice.is_over());
        for &key in &soundtrack.stops {
            let latest = self.started.iter().rposition(|voice| voice.plays(key));
            self.ending.extend(latest.and_then(|at| self.started.remove(at)).map(|it| it.ended(0.0)));
        }
        self.started.extend(soundtrack.starts.iter().take(MOST_STARTED).map(VoiceMixer::new));
        let excess = self.started.len().saturating_sub(MOST_STARTED);
        self.ending.extend(self.started.drain(..excess).map(|it| it.ended(0.0)));

        let step = soundtrack.step.max(std::mem::replace(&mut self.step, soundtrack.step));
        let mut earlier = std::mem::take(&mut self.held);
        for (id, voice) in &soundtrack.voices {
            let own = earlier.iter().position(|(it, _)| it == id).map(|at| earlier.swap_remove(at).1);
            let own = match own {
                Some(own) if own.leads_to(voice, step) => own.updated(voice),
                other => {
                    self.ending.extend(other.map(|it| it.ended(0.0)));
                    VoiceMixer::new(voice)
                }
            };
            self.held.push((*id, own));
        }
        let fade = |id| if let VoiceId::Music(_) = id { soundtrack.music_fade } else { 0.0 };
        self.ending.extend(earlier.into_iter().map(|(id, voice)| voice.ended(fade(id))));
        self.ending.retain(|voice| !voice.is_over());
        self.ending.drain(..self.ending.len().saturating_sub(MOST_ENDING));
        self.buses.iter_mut().zip(&soundtrack.buses).for_each(|(bus, settings)| bus.set(settings, soundtrack.step));
    }

    /// Mixes the next frames.
    pub(super) fn render(&mut self, frames: usize) -> &[Frame] {
        let Self { rate, library, started, held, ending, buses, limiter, output, .. } = self;
        output.clear();
        output.resize(frames, Frame::ZERO);
        for block in output.chunks_mut(BLOCK) {
            let (mut inputs, mut is_playing) = ([[Frame::ZERO; BLOCK]; Bus::COUNT], [false; Bus::COUNT]);
            for voice in started.iter_mut().chain(held.iter_mut().map(|(_, it)| it)).chain(&mut *ending) {
                let bus = voice.bus() as usize;
                is_playing[bus] |= voice.add_to(&mut inputs[bus][..block.len()], *rate, library);
            }
            for (bus, input) in buses.iter_mut().zip(&mut inputs) {
                bus.add_to(block, &mut input[..block.len()], is_playing, *rate);
            }
        }
        limiter.limit(output, *rate);
        output
    }
}
