//! Sounds, decoded whole when a game loads.

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashMap;
use runewheel_lang::Diagnostic;
use xxhash_rust::xxh3::xxh3_64;

use crate::Reader;

/// The most frames in all sounds together: 25 minutes at 44,100 Hz.
const MOST_FRAMES: usize = 1 << 26;

pub(crate) const ADVICE: &str = "export it from a sound editor as WAV or Ogg Vorbis";
const DAMAGED: &str = "it is damaged, or neither WAV nor Ogg Vorbis";

/// A decoded sound, which is empty without the feature `sound`.
#[derive(Clone, Default)]
pub struct Sound {
    /// The sample rate, in frames per second.
    pub rate: u32,
    /// The samples, left and right, from -1 to 1.
    pub frames: Arc<[[f32; 2]]>,
    /// A hash of the sound's file.
    pub digest: u64,
}

/// The sounds of the last load, by the hashes of their files.
#[derive(Default)]
pub struct SoundCache(RefCell<HashMap<u64, Sound>>);

/// Decodes the sounds of one load, through a [`SoundCache`].
pub struct Decoder<'a> {
    cache: &'a SoundCache,
    earlier: HashMap<u64, Sound>,
    room: usize,
}

impl SoundCache {
    /// Starts a load. The sounds that it does not read again are forgotten.
    pub fn renew(&self) -> Decoder<'_> {
        Decoder { cache: self, earlier: self.0.take(), room: MOST_FRAMES }
    }
}

impl Decoder<'_> {
    /// Reads a WAV or an Ogg file.
    pub fn read(&mut self, reader: &mut Reader<'_>, path: &str) -> Option<Sound> {
        let bytes = reader.bytes(path).ok()?;
        let digest = xxh3_64(&bytes);
        // With overflow checks on, the decoder panics at some damaged files.
        let room = self.room;
        let decoded = || std::panic::catch_unwind(|| decode(bytes, room)).unwrap_or_else(|_| Err(DAMAGED.into()));
        let decoded = || decoded().map(|(rate, frames)| Sound { rate, frames: frames.into(), digest });
        let sound = self.earlier.get(&digest).cloned().map_or_else(decoded, Ok).and_then(|sound| {
            let room = self.room.checked_sub(sound.frames.len());
            self.room = room.unwrap_or(0);
            room.map(|_| sound)
                .ok_or(format!("the sounds of a game and its mods cannot have more than {MOST_FRAMES} frames"))
        });
        let refuse =
            |cause| reader.refuse(path, Diagnostic::new(None, format!("cannot read this sound: {cause}")).help(ADVICE));
        sound.map_err(refuse).inspect(|sound| _ = self.cache.0.borrow_mut().insert(digest, sound.clone())).ok()
    }
}

#[cfg(not(feature = "sound"))]
fn decode(_: Vec<u8>, _: usize) -> Result<(u32, Vec<[f32; 2]>), String> {
    Ok((1, Vec::new()))
}

/// Decodes a sound into its rate and its frames. Stops once there are more frames than `room`.
#[cfg(feature = "sound")]
fn decode(bytes: Vec<u8>, room: usize) -> Result<(u32, Vec<[f32; 2]>), String> {
    use symphonia::core::formats::TrackType;
    use symphonia::core::io::MediaSourceStream;

    let damaged = |_| DAMAGED;
    let stream = MediaSourceStream::new(Box::new(std::io::Cursor::new(bytes)), Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut file = probed.map_err(damaged)?;
    let track = file.default_track(TrackType::Audio).ok_or("it holds no sound")?;
    let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or("it holds no sound")?;
    let rate = parameters.sample_rate.filter(|rate| (1..=768_000).contains(rate)).ok_or("its rate is out of range")?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default()).map_err(damaged)?;
    let id = track.id;
    let mut frames = Vec::new();
    let mut samples = Vec::<f32>::new();
    // A program that writes to a pipe cannot know the length, and states one that no file has.
    let stated = track.num_frames.filter(|&count| count <= 2 * MOST_FRAMES as u64);
    let mut next = || file.next_packet().or_else(|error| if stated.is_none() { Ok(None) } else { Err(error) });
    while let Some(packet) = next().map_err(damaged)?.filter(|_| frames.len() <= room) {
        if packet.track_id == id {
            let block = decoder.decode(&packet).map_err(damaged)?;
            let channels @ 1..=2 = block.num_planes() else { return Err("it has more than two channels".into()) };
            block.copy_to_vec_interleaved(&mut samples);
            let audible = |sample: f32| if sample.is_finite() { sample } else { 0.0 };
            frames.extend(samples.chunks_exact(channels).map(|frame| [frame[0], frame[channels - 1]].map(audible)));
        }
    }
    match frames.len() {
        0 => Err("it holds no sound".into()),
        count if count <= room && stated.is_some_and(|it| it > count as u64 + 4096) => Err(DAMAGED.into()),
        _ => Ok((rate, frames)),
    }
}
