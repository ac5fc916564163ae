//! Sound in a browser. A second instance of the engine mixes it on the audio thread, so a slow frame cannot make it
//! crackle. The game's instance sends that one messages, through `page/sound.js` and `page/mixer.js`.

mod mixer;
mod worklet;

use std::collections::HashSet;

use runewheel_content::{Samples, Sound, SoundInfo, Soundtrack};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Error;

#[derive(Serialize, Deserialize)]
enum Message {
    /// Makes the mixer.
    Open,
    /// Announces a sound by its key and its file. Its samples follow, decoded or not.
    Add {
        key: u64,
        file: String,
        info: SoundInfo,
        is_decoded: bool,
    },
    Hear(Box<Soundtrack>),
}

#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    type SoundOutput;
    #[wasm_bindgen(constructor, catch)]
    fn new() -> Result<SoundOutput, js_sys::Error>;
    /// Sends the mixer the samples of the sound that has this key or, with the key 0, a message.
    #[wasm_bindgen(method)]
    fn send(this: &SoundOutput, key: u64, bytes: &[u8]);
    /// Fetches a file beside the page, and sends it as the samples of a sound.
    #[wasm_bindgen(method)]
    fn fetch(this: &SoundOutput, key: u64, path: &str);
    /// Whether the browser lets the page be heard, or is about to.
    #[wasm_bindgen(method, js_name = isAudible)]
    fn is_audible(this: &SoundOutput) -> bool;
    #[wasm_bindgen(method, js_name = takeWarnings)]
    fn take_warnings(this: &SoundOutput) -> Vec<String>;
}

/// The page's sound output.
pub struct Speaker {
    output: SoundOutput,
    /// The keys of the sounds that the mixer has been told of.
    added: HashSet<u64>,
}

impl Speaker {
    /// Opens the sound output. The error says why there is no sound.
    pub fn open() -> (Option<Self>, Option<Error>) {
        match SoundOutput::new().map(|output| Self { output, added: HashSet::new() }) {
            Ok(this) => (Some(this).inspect(|it| it.send(&Message::Open)), None),
            Err(cause) => (None, Some(Error::new("playing without sound", cause.message()))),
        }
    }

    fn send(&self, message: &Message) {
        self.output.send(0, &postcard::to_allocvec(message).unwrap_or_default());
    }

    fn add(&self, Sound { key, file, info, samples, .. }: &Sound) {
        let is_decoded = matches!(samples, Samples::Decoded(_));
        self.send(&Message::Add { key: *key, file: file.to_string(), info: info.clone(), is_decoded });
        match samples {
            Samples::Decoded(frames) => self.output.send(*key, bytemuck::cast_slice(frames)),
            Samples::Encoded(blob) => self.output.send(*key, &blob.read().unwrap_or_default()),
            Samples::Remote(path) => self.output.fetch(*key, path),
            Samples::Absent => {}
        }
    }

    /// Plays a tick's sounds and music.
    pub fn hear(&mut self, mut soundtrack: Soundtrack) {
        // Sounds that were started in silence would all burst out at the first key.
        soundtrack.starts.retain(|_| self.output.is_audible());
        for sound in &soundtrack.sounds {
            if self.added.insert(sound.key) {
                self.add(sound);
            }
        }
        self.send(&Message::Hear(soundtrack.into()));
    }

    /// What has gone wrong with sounds since this was last called.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.output.take_warnings()
    }
}
