//! Sounds. A short one is decoded when the game loads. Of a long one only the header is read, and it streams as it plays.

#[cfg_attr(not(feature = "sound"), path = "sound/absent.rs")]
mod stream;
#[cfg(feature = "sound")]
mod vorbis;
#[cfg(feature = "sound")]
mod wav;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use runewheel_lang::Diagnostic;
use runewheel_vm::Format;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use self::stream::Stream;
use crate::{Assets, Blob, Blobs, Reader, has_extension};

/// The longest sound that is decoded whole, in seconds.
const LONGEST_DECODED: u64 = 10;
/// The most frames in all the sounds that are decoded whole. Any further sound streams, however short it is.
const MOST_DECODED: usize = 1 << 23;
/// The most bytes in a file that is hashed whole, or that a site keeps in its pack.
const SMALL_FILE: u64 = 32 << 10;
/// The most bytes in a file that may be short although it does not state its length.
const LARGEST_UNSTATED: u64 = 400 << 10;
/// What stands in a site's pack for a sound that is fetched when it is played.
const STUB: Format = Format { magic: b"\x89RWSND\r\n", version: 1, noun: "sound" };

const ADVICE: &str = "export it from a sound editor as WAV, Ogg Vorbis, MP3 or FLAC";

/// What a sound's header says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SoundInfo {
    /// The sample rate, in frames per second.
    pub rate: u32,
    /// The length in frames, unless the file does not say.
    pub frames: Option<u64>,
    /// The first frame of the loop, and the frame after its last unless that is the sound's end.
    pub loop_points: Option<(u64, Option<u64>)>,
}

impl SoundInfo {
    fn is_short(&self) -> bool {
        self.frames.is_none_or(|frames| frames <= LONGEST_DECODED * u64::from(self.rate))
    }
}

/// Where a sound's samples are.
#[derive(Clone, Default)]
pub enum Samples {
    /// In memory: left and right, from -1 to 1.
    Decoded(Arc<[[f32; 2]]>),
    /// In a file, for a [`Stream`] to decode.
    Encoded(Blob),
    /// In the file of this name beside a game's page.
    Remote(String),
    /// Nowhere, as without the feature `sound`.
    #[default]
    Absent,
}

/// A sound.
#[derive(Clone, Default)]
pub struct Sound {
    /// What the file's header says.
    pub info: SoundInfo,
    /// Where the samples are.
    pub samples: Samples,
    /// The sound's file, as messages show it.
    pub file: Arc<str>,
    /// A number that no other sound has, nor this one before an edit.
    pub key: u64,
    /// A hash of the sound's file or, if that is large, of a sample of it.
    pub(crate) digest: u64,
    /// The length in frames, once a file that does not state it has been read through.
    measured: Arc<OnceLock<Option<u64>>>,
}

impl Sound {
    /// The length in frames, unless it cannot be found. A file that does not state it is read through, once.
    pub fn frames(&self) -> Option<u64> {
        let Samples::Encoded(blob) = &self.samples else { return self.info.frames };
        self.info.frames.or_else(|| *self.measured.get_or_init(|| Stream::open(blob).and_then(Stream::measure).ok()))
    }

    /// The length in seconds, unless it cannot be found.
    pub fn seconds(&self) -> Option<f64> {
        self.frames().map(|frames| frames as f64 / f64::from(self.info.rate))
    }

    /// The warning that the sound cannot be played on, for some cause.
    pub fn failure(&self, cause: &str) -> String {
        format!("the sound `{}` ends early: {cause}", self.file)
    }

    /// Reads through a sound that streams, without decoding it, and warns of any damage.
    pub(crate) fn verify(&self) -> Result<(), String> {
        let Samples::Encoded(blob) = &self.samples else { return Ok(()) };
        Stream::open(blob).and_then(Stream::measure).map(drop).map_err(|cause| self.failure(&cause))
    }

    /// Gives the sound's frames to `visit`, a part at a time.
    pub fn read_through(&self, mut visit: impl FnMut(&[[f32; 2]])) -> Result<(), String> {
        match &self.samples {
            Samples::Decoded(frames) => visit(frames),
            Samples::Encoded(blob) => {
                let mut stream = Stream::open(blob)?;
                while let frames @ [_, ..] = stream.next_frames()? {
                    visit(frames);
                }
            }
            Samples::Remote(_) | Samples::Absent => {}
        }
        Ok(())
    }

    /// Whether a file's name is one that [`take_streams`](Self::take_streams) gives.
    pub fn is_remote_name(name: &str) -> bool {
        let hash = name.strip_prefix("sound-").and_then(|it| Some(it.split_once('.')?.0)).unwrap_or_default();
        hash.len() == 16 && hash.chars().all(|it| it.is_ascii_hexdigit()) && has_extension(name, &Assets::SOUNDS)
    }

    /// Takes the long sounds out of some files, and leaves a stub for each. Gives each with the name that it is fetched by.
    pub fn take_streams(files: &mut Blobs) -> std::io::Result<Vec<(String, Vec<u8>)>> {
        let mut streams = Vec::new();
        let is_sound = |path: &str| path.starts_with("sounds/") && has_extension(path, &Assets::SOUNDS);
        for (path, blob) in files.iter_mut().filter(|(path, blob)| is_sound(path) && blob.size() > SMALL_FILE) {
            let measured = |info: SoundInfo| SoundInfo {
                frames: info.frames.or_else(|| Stream::open(blob).and_then(Stream::measure).ok()),
                ..info
            };
            let Some(info) = stream::read_header(blob).ok().map(measured).filter(|info| !info.is_short()) else {
                continue;
            };
            let bytes = blob.read_limited(u64::MAX)?;
            let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
            let name = format!("sound-{:016x}.{extension}", xxh3_64(&bytes));
            *blob = Blob::new(STUB.encode_file(&(info, blob.sampled_hash()?, &name)));
            streams.push((name, bytes));
        }
        Ok(streams)
    }
}

/// The sounds that the last load decoded, by the hashes of their files.
#[derive(Default)]
pub struct SoundCache(RefCell<HashMap<u64, Arc<[[f32; 2]]>>>);

/// Reads the sounds of one load, through a [`SoundCache`].
pub struct SoundLoader<'a> {
    cache: &'a SoundCache,
    earlier: HashMap<u64, Arc<[[f32; 2]]>>,
    /// The frames that may still be decoded.
    room: usize,
}

impl SoundCache {
    /// Starts a load. The sounds that it does not read again are forgotten.
    pub fn renew(&self) -> SoundLoader<'_> {
        SoundLoader { cache: self, earlier: self.0.take(), room: MOST_DECODED }
    }
}

impl SoundLoader<'_> {
    /// Reads a sound's file.
    pub fn read(&mut self, reader: &mut Reader<'_>, path: &str) -> Option<Sound> {
        let (blob, file) = (reader.open(path).ok()?, reader.package.files.show(path));
        let refusal = |cause| Diagnostic::new(None, format!("cannot read this sound: {cause}")).help(ADVICE);
        let (info, samples, digest) = self.load(&blob).map_err(|cause| reader.refuse(path, refusal(cause))).ok()?;
        // A sample of a file's bytes may not tell it from its neighbour, or from itself before an edit.
        let edition = blob.modified().filter(|_| matches!(samples, Samples::Encoded(_)));
        let key = xxh3_64_with_seed(format!("{:?}{edition:?}", reader.key(path)).as_bytes(), digest);
        Some(Sound { info, samples, file: file.into(), key, digest, measured: Arc::default() })
    }

    fn load(&mut self, blob: &Blob) -> Result<(SoundInfo, Samples, u64), String> {
        let whole = || blob.read().map_err(|error| error.to_string());
        let sampled = || blob.sampled_hash().map_err(|error| error.to_string());
        if blob.size() <= SMALL_FILE && STUB.has_magic(&whole()?) {
            let (info, digest, name): (SoundInfo, _, String) = STUB.decode_file(&whole()?)?;
            if !Sound::is_remote_name(&name) {
                return Err("it is damaged".into());
            }
            return Ok((SoundInfo { rate: info.rate.max(1), ..info }, Samples::Remote(name), digest));
        } else if cfg!(not(feature = "sound")) {
            return Ok((SoundInfo { rate: 1, ..SoundInfo::default() }, Samples::Absent, sampled()?));
        }
        let mut info = stream::read_header(blob)?;
        let most = self.room.min((LONGEST_DECODED * u64::from(info.rate)) as usize);
        if !info.is_short()
            || info.frames.is_some_and(|it| it > most as u64)
            || blob.size() > info.frames.map_or(LARGEST_UNSTATED, |_| 32 * most as u64 + SMALL_FILE)
        {
            return Ok((info, Samples::Encoded(blob.clone()), sampled()?));
        }
        let digest = xxh3_64(&whole()?);
        let frames = self.earlier.get(&digest).cloned().map_or_else(|| decode(blob, &info, most), |it| Ok(Some(it)))?;
        self.room = self.room.saturating_sub(frames.as_ref().map_or(most, |it| it.len()));
        let Some(frames) = frames else { return Ok((info, Samples::Encoded(blob.clone()), digest)) };
        info.frames = Some(frames.len() as u64);
        self.cache.0.borrow_mut().insert(digest, frames.clone());
        Ok((info, Samples::Decoded(frames), digest))
    }
}

/// Decodes a whole sound, unless it turns out to have more frames than `most`, or to be what is left of a longer one.
fn decode(blob: &Blob, info: &SoundInfo, most: usize) -> Result<Option<Arc<[[f32; 2]]>>, String> {
    let (mut stream, mut all) = (Stream::open(blob)?, Vec::new());
    loop {
        match stream.next_frames() {
            _ if all.len() > most => return Ok(None),
            Ok([]) => break,
            Ok(frames) => all.extend(frames),
            Err(_) if info.frames.is_none() && !all.is_empty() => return Ok(None),
            Err(cause) => return Err(cause),
        }
    }
    if all.is_empty() { Err("it holds no sound".into()) } else { Ok(Some(all.into())) }
}
