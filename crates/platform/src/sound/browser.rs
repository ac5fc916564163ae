//! Sound in a browser. The browser mixes the voices on a thread of its own, so a slow frame cannot make them crackle.

use std::collections::HashSet;

use runewheel_content::Sound;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{Error, Soundtrack, VOICES};

// See `page/sound.js`.
#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    #[wasm_bindgen(js_name = Mixer)]
    type Mixer;
    #[wasm_bindgen(constructor, catch)]
    fn new(volume: f64, voices: usize) -> Result<Mixer, js_sys::Error>;
    #[wasm_bindgen(method)]
    fn add(this: &Mixer, digest: u64, rate: u32, samples: &[f32]);
    #[wasm_bindgen(method)]
    fn play(this: &Mixer, digest: u64, volume: f64, pitch: f64, pan: f64);
    #[wasm_bindgen(method, js_name = setMusic)]
    fn set_music(this: &Mixer, digest: Option<u64>, volume: f64, fade: f64);
}

/// The page's sound output.
pub struct Speaker {
    mixer: Mixer,
    /// The digests of the sounds that the mixer has.
    added: HashSet<u64>,
    music_volume: f64,
}

impl Speaker {
    /// Opens the sound output. `volume` is of all sound, and `music_volume` of the music on top of that. The error says
    /// why there is no sound.
    pub fn open(volume: f64, music_volume: f64) -> (Option<Self>, Option<Error>) {
        match Mixer::new(volume, VOICES) {
            Ok(mixer) => (Some(Self { mixer, added: HashSet::new(), music_volume }), None),
            Err(cause) => (None, Some(Error::new("playing without sound", cause.message()))),
        }
    }

    fn add(&mut self, sound: &Sound) -> u64 {
        if self.added.insert(sound.digest) {
            self.mixer.add(sound.digest, sound.rate, sound.frames.as_flattened());
        }
        sound.digest
    }

    /// Plays a tick's sounds and music.
    pub fn hear(&mut self, soundtrack: &Soundtrack<'_>) {
        for &(sound, [volume, pitch, pan]) in soundtrack.starts.iter().take(VOICES) {
            let digest = self.add(sound);
            self.mixer.play(digest, volume, pitch, pan);
        }
        let (digest, volume) = soundtrack.music.map(|(sound, volume)| (self.add(sound), volume)).unzip();
        self.mixer.set_music(digest, volume.unwrap_or(0.0) * self.music_volume, soundtrack.fade);
    }
}
