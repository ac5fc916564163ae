//! The side of the engine that runs on a page's audio thread. That has none of the page's bindings, so only numbers cross over.

#![expect(unreachable_pub, reason = "`page/mixer.js` calls these")]

use std::cell::RefCell;
use std::collections::HashSet;

use runewheel_content::{Blob, Samples};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Message;
use super::mixer::Mixer;

#[derive(Default)]
struct Worklet {
    mixer: Option<Mixer>,
    /// The keys of the sounds whose samples come decoded.
    decoded: HashSet<u64>,
    /// The bytes that are coming in or going out.
    buffer: Vec<u8>,
}

thread_local! {
    static WORKLET: RefCell<Worklet> = RefCell::default();
}

/// Gives the buffer a length, and tells where in the engine's memory it is.
#[wasm_bindgen]
pub fn mixer_buffer(length: usize) -> usize {
    WORKLET.with_borrow_mut(|it| (it.buffer.resize(length, 0), it.buffer.as_mut_ptr() as usize).1)
}

/// Takes in the buffer, as the samples of the sound that has this key or, with the key 0, as a message.
#[wasm_bindgen]
pub fn mixer_receive(key: u64, rate: u32) {
    WORKLET.with_borrow_mut(|Worklet { mixer, decoded, buffer }| {
        let bytes = std::mem::take(buffer);
        match ((key == 0).then(|| postcard::from_bytes(&bytes)), mixer) {
            (Some(Ok(Message::Open)), mixer) => *mixer = Some(Mixer::new(rate)),
            (Some(Ok(Message::Hear(soundtrack))), Some(mixer)) => mixer.hear(&soundtrack),
            (Some(Ok(Message::Add { key, file, info, is_decoded })), Some(mixer)) => {
                let sound = mixer.sound(key);
                (sound.info, sound.file, sound.samples) = (info, file.into(), Samples::Remote(String::new()));
                decoded.extend(is_decoded.then_some(key));
            }
            (None, Some(mixer)) if decoded.contains(&key) => {
                mixer.sound(key).samples =
                    Samples::Decoded(bytes.chunks_exact(8).map(bytemuck::pod_read_unaligned).collect());
            }
            (None, Some(mixer)) => mixer.sound(key).samples = Samples::Encoded(Blob::new(bytes)),
            _ => {}
        }
    });
}

/// Mixes some frames into the buffer, as floats for the left and the right in turn. Any warnings follow, as lines of text.
/// Gives the buffer's length.
#[wasm_bindgen]
pub fn mixer_render(frames: usize) -> usize {
    WORKLET.with_borrow_mut(|Worklet { mixer, buffer, .. }| {
        buffer.clear();
        if let Some(mixer) = mixer {
            buffer.extend(mixer.render(frames).iter().flat_map(|it| [it.left, it.right]).flat_map(f32::to_le_bytes));
            buffer.extend(mixer.take_warnings().join("\n").bytes());
        }
        buffer.len().max(8 * frames)
    })
}
