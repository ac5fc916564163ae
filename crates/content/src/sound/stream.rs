//! Decodes a sound a packet at a time, from any frame on. The crate `symphonia` has the codecs.

use std::sync::LazyLock;

use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Probe;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;
use symphonia::default::{codecs, formats};

use super::wav::Wav;
use super::{SoundInfo, vorbis};
use crate::formats::require_all_formats;
use crate::guard::guarded;
use crate::{Blob, BlobReader};

pub(super) const DAMAGED: &str = "it is damaged, or none of WAV, Ogg Vorbis, MP3 and FLAC";
const TOO_MANY_CHANNELS: &str = "it has more than two channels, and must be mixed down to stereo";
const CUT_SHORT: &str = "it is damaged or cut short";
/// The frames that are decoded before the one that is sought. A packet of MP3 can lean on many before it.
const PREROLL: u64 = 16_384;
/// The frames by which a sound may fall short of its stated length.
const SLACK: u64 = 4096;
/// The most packets in a row that give no frames.
const MOST_EMPTY: usize = 256;

/// Codecs and containers that are not read, each by the bytes that its files have at some offset.
const OTHERS: [(usize, &[u8], &str); 13] = [
    (28, b"OpusHead", "its codec is Opus"),
    (28, b"Speex", "its codec is Speex"),
    (4, b"ftyp", "it is MP4, with AAC or the like"),
    (0, b"\xff\xf1", "its codec is AAC"),
    (0, b"\xff\xf9", "its codec is AAC"),
    (0, b"FORM", "it is AIFF"),
    (0, b"RIFX", "it is a big-endian WAV file"),
    (0, b"caff", "it is CAF"),
    (0, b"\x1a\x45\xdf\xa3", "it is WebM or Matroska"),
    (0, b"\x30\x26\xb2\x75", "its codec is WMA"),
    (0, b"MThd", "it is MIDI"),
    (0, b"Extended Module", "it is a tracker's module"),
    (0, b"version https://git-lfs", "it is only Git LFS's pointer to a sound"),
];

impl MediaSource for BlobReader {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size())
    }
}

/// The packets of a file's sound.
struct Packets {
    file: Box<dyn FormatReader>,
    track: u32,
    parameters: AudioCodecParameters,
    info: SoundInfo,
    /// The timestamp of the first frame that is heard.
    origin: i64,
    /// Whether the file ends in the middle of an Ogg page.
    is_torn: bool,
}

/// The readers of the kinds of file that this engine has.
fn readers() -> &'static Probe {
    static COMMON: LazyLock<Probe> = LazyLock::new(|| {
        let mut probe = Probe::default();
        probe.register_format::<formats::WavReader<'_>>();
        probe.register_format::<formats::OggReader<'_>>();
        probe
    });
    if require_all_formats().is_ok() { symphonia::default::get_probe() } else { &COMMON }
}

/// The decoders of the codecs that this engine has.
fn decoders() -> &'static CodecRegistry {
    static COMMON: LazyLock<CodecRegistry> = LazyLock::new(|| {
        let mut registry = CodecRegistry::new();
        registry.register_audio_decoder::<codecs::AdpcmDecoder>();
        registry.register_audio_decoder::<codecs::PcmDecoder>();
        registry.register_audio_decoder::<codecs::VorbisDecoder>();
        registry
    });
    if require_all_formats().is_ok() { symphonia::default::get_codecs() } else { &COMMON }
}

impl Packets {
    /// Opens a file, less some blocks at its start if it is a WAV file.
    fn open(blob: &Blob, skipped_blocks: u64) -> Result<Self, String> {
        let start = blob.part(0..64).read().map_err(|error| error.to_string())?;
        let is_it = |at: usize, magic: &[u8]| start.get(at..).is_some_and(|it| it.starts_with(magic));
        if let Some((.., other)) = OTHERS.iter().find(|(at, magic, _)| is_it(*at, magic)) {
            return Err(format!("{other}, which is not read"));
        }
        // ID3 tags say nothing of use. The first kind states its size in seven bits a byte, and may hold a large picture.
        let front = start.get(6..10).filter(|_| start.starts_with(b"ID3"));
        let front = front.map_or(0, |size| 10 + size.iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f)));
        let back = blob.size().saturating_sub(128);
        let has_back = blob.part(back..back + 3).read().is_ok_and(|it| it == b"TAG");
        let Wav { header, data, mut loop_points } = Wav::read(blob, skipped_blocks)?.unwrap_or_else(|| Wav {
            header: Vec::new(),
            data: blob.part(front..if has_back { back } else { u64::MAX }),
            loop_points: None,
        });
        let probe = |is_seekable: bool| {
            let reader = data.reader_after(header.clone()).map_err(|error| error.to_string())?;
            let source: Box<dyn MediaSource> =
                if is_seekable { Box::new(reader) } else { Box::new(ReadOnlySource::new(reader)) };
            let (hint, source) = (Default::default(), MediaSourceStream::new(source, Default::default()));
            readers().probe(&hint, source, Default::default(), Default::default()).map_err(|_| DAMAGED.to_owned())
        };
        let mut file = probe(true)?;
        // Where an MP3 does not state its length, the crate guesses one from the file's size and cuts the sound off there.
        let is_mp3 =
            |it: &Track| it.codec_params.as_ref().and_then(|it| it.audio()).is_some_and(|it| it.codec == CODEC_ID_MP3);
        if file.tracks().iter().any(|it| is_mp3(it) && it.delay.is_none()) {
            file = probe(false)?;
        }

        let track = file.default_track(TrackType::Audio).ok_or("it holds no sound")?.clone();
        let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or("it holds no sound")?.clone();
        let rate = parameters.sample_rate.filter(|it| (1..=768_000).contains(it)).ok_or("its rate is out of range")?;
        match parameters.codec {
            _ if parameters.channels.as_ref().is_some_and(|it| it.count() > 2) => Err(TOO_MANY_CHANNELS.into()),
            CODEC_ID_VORBIS => vorbis::check(parameters.extra_data.as_deref().unwrap_or_default()),
            CODEC_ID_MP1 | CODEC_ID_MP2 => Err("its codec is MP2, which is not read".into()),
            CODEC_ID_OPUS => Err("its codec is Opus, which is not read".into()),
            _ => Ok(()),
        }?;
        loop_points = loop_points.or_else(|| tagged_loop(&mut *file, rate));
        let frames = track.num_frames.filter(|&it| it > 0 && it < 1 << 40);
        let length = frames.unwrap_or(u64::MAX);
        let loop_points = loop_points.map(|(start, end)| (start, end.filter(|&end| end > start && end < length)));
        let info = SoundInfo { rate, frames, loop_points: loop_points.filter(|&(start, _)| start < length) };
        // The timestamps of an MP3 allow for its delay already.
        let origin = track.start_ts.get().saturating_add(track.delay.unwrap_or(0).into());
        let origin = if parameters.codec == CODEC_ID_MP3 { 0 } else { origin.clamp(-1 << 60, 1 << 60) };
        let is_torn = frames.is_none() && start.starts_with(b"OggS") && ends_inside_page(blob);
        Ok(Self { file, track: track.id, parameters, info, origin, is_torn })
    }

    /// The next packet, unless the sound has ended. `reached` is the number of frames up to here.
    fn next(&mut self, reached: u64) -> Result<Option<Packet>, String> {
        for _ in 0..MOST_EMPTY * 1024 {
            match self.file.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => return Ok(Some(packet)),
                Ok(Some(_)) => {}
                Err(Error::IoError(error)) if error.kind() != std::io::ErrorKind::UnexpectedEof => {
                    return Err(error.to_string());
                }
                Err(Error::DecodeError(_)) => return Err(CUT_SHORT.into()),
                Err(Error::ResetRequired) => return Err("it is several Ogg files that have been joined".into()),
                Ok(None) | Err(_) => break,
            }
        }
        let stated = self.info.frames;
        let slack = |frames: u64| SLACK.min(frames / 10);
        if self.is_torn || stated.is_some_and(|it| reached + slack(it) < it) { Err(CUT_SHORT.into()) } else { Ok(None) }
    }

    /// The number of the first frame that a packet gives.
    fn start_of(&self, packet: &Packet) -> u64 {
        packet.pts.get().saturating_add(packet.trim_start.get() as i64).saturating_sub(self.origin).max(0) as u64
    }
}

/// Whether an Ogg file's last page lacks some of the bytes that its header counts.
fn ends_inside_page(blob: &Blob) -> bool {
    let tail = blob.part(blob.size().saturating_sub(1 << 16)..u64::MAX).read().unwrap_or_default();
    let Some(page) = tail.windows(5).rposition(|it| it == b"OggS\0").map(|at| &tail[at..]) else { return false };
    let segments = page.get(26).and_then(|&count| page.get(27..27 + usize::from(count)));
    segments.is_none_or(|it| page.len() < 27 + it.len() + it.iter().map(|&it| usize::from(it)).sum::<usize>())
}

/// The loop that a file's tags give: `LOOPSTART`, with `LOOPLENGTH` or `LOOPEND`. Each is in frames, or a time with a `:` or a `.`.
fn tagged_loop(file: &mut dyn FormatReader, rate: u32) -> Option<(u64, Option<u64>)> {
    let mut metadata = file.metadata();
    let revision = metadata.skip_to_latest()?;
    let tags = || revision.per_track.iter().map(|it| &it.metadata).chain([&revision.media]).flat_map(|it| &it.tags);
    let find = |name: &str| {
        let text =
            tags().find(|it| it.raw.key.replace(['_', '-', ' '], "").eq_ignore_ascii_case(name))?.raw.value.to_string();
        let seconds = || text.trim().split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?));
        text.trim().parse::<u64>().ok().or_else(|| Some((seconds()? * f64::from(rate)).round() as u64))
    };
    let start = find("loopstart")?;
    Some((start, find("looplength").map(|it| start.saturating_add(it)).or_else(|| find("loopend"))))
}

pub(super) fn read_header(blob: &Blob) -> Result<SoundInfo, String> {
    guarded(|| Packets::open(blob, 0)).map(|it| it.info)
}

/// A sound that is being decoded.
pub struct Stream {
    blob: Blob,
    packets: Packets,
    decoder: Box<dyn AudioDecoder>,
    samples: Vec<f32>,
    frames: Vec<[f32; 2]>,
    /// The number of the next frame to give.
    position: u64,
    /// Whether the packets may start before `position`, as after a seek.
    is_catching_up: bool,
}

impl Stream {
    /// Starts to decode a file from its first frame.
    pub fn open(blob: &Blob) -> Result<Self, String> {
        guarded(|| {
            let packets = Packets::open(blob, 0)?;
            let decoder = decoders().make_audio_decoder(&packets.parameters, &Default::default());
            let (decoder, (samples, frames)) = (decoder.map_err(|_| DAMAGED)?, Default::default());
            Ok(Self { blob: blob.clone(), packets, decoder, samples, frames, position: 0, is_catching_up: false })
        })
    }

    /// Goes on from exactly this frame. Past the end there are none.
    pub fn seek(&mut self, frame: u64) -> Result<(), String> {
        let before = frame.min(self.packets.info.frames.unwrap_or(u64::MAX)).saturating_sub(PREROLL);
        let ts = Timestamp::new(self.packets.origin.saturating_add_unsigned(before));
        let to = SeekTo::Timestamp { ts, track_id: self.packets.track };
        // A reader that has met the end of its file does not always find its way back.
        // The crate seeks to the wrong byte in ADPCM, whose blocks have many frames, so those are left off instead.
        let block = self.packets.parameters.frames_per_block.filter(|&it| it > 1);
        let (blocks, info) = (block.map_or(0, |it| before / it), self.packets.info.clone());
        self.packets = Packets { info, ..guarded(|| Packets::open(&self.blob, blocks))? };
        self.packets.origin -= (blocks * block.unwrap_or(0)) as i64;
        self.decoder.reset();
        (self.position, self.is_catching_up) = (frame, true);
        match (before, block) {
            (0, _) | (_, Some(_)) => Ok(()),
            _ => guarded(|| match self.packets.file.seek(SeekMode::Accurate, to) {
                Ok(_) | Err(Error::SeekError(_)) => Ok(()),
                Err(Error::IoError(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => Ok(()),
                Err(_) => Err(CUT_SHORT.into()),
            }),
        }
    }

    /// Decodes the next few frames: left and right, from -1 to 1. At the end there are none.
    pub fn next_frames(&mut self) -> Result<&[[f32; 2]], String> {
        guarded(|| self.decode_next())?;
        Ok(&self.frames)
    }

    fn decode_next(&mut self) -> Result<(), String> {
        self.frames.clear();
        for _ in 0..MOST_EMPTY + 2 * PREROLL as usize * usize::from(self.is_catching_up) {
            let Some(packet) = self.packets.next(self.position)? else { return Ok(()) };
            let start = self.packets.start_of(&packet);
            if self.packets.parameters.codec == CODEC_ID_MP3 && self.packets.info.frames.is_some_and(|it| start >= it) {
                return Ok(());
            }
            let block = match self.decoder.decode(&packet) {
                // The first packets after a seek lack those that they lean on.
                Err(_) if self.is_catching_up && start < self.position => continue,
                block => block.map_err(|_| CUT_SHORT)?,
            };
            if start > self.position + SLACK {
                return Err(CUT_SHORT.into());
            }
            let channels @ 1..=2 = block.num_planes() else { return Err(TOO_MANY_CHANNELS.into()) };
            block.copy_to_vec_interleaved(&mut self.samples);
            let skipped = if self.is_catching_up { self.position.saturating_sub(start) as usize } else { 0 };
            let audible = |sample: f32| if sample.is_finite() { sample.clamp(-1e10, 1e10) } else { 0.0 };
            let frames = self.samples.chunks_exact(channels).skip(skipped);
            self.frames.extend(frames.map(|frame| [frame[0], frame[channels - 1]].map(audible)));
            if !self.frames.is_empty() {
                (self.position, self.is_catching_up) = (self.position + self.frames.len() as u64, false);
                return Ok(());
            }
        }
        Err(CUT_SHORT.into())
    }

    /// Counts the frames by reading every packet and decoding none. That finds a file that is cut short, and damage where it has checksums.
    pub(super) fn measure(mut self) -> Result<u64, String> {
        guarded(|| {
            while let Some(packet) = self.packets.next(self.position)? {
                let start = Some(self.packets.start_of(&packet)).filter(|&it| it <= self.position + SLACK);
                self.position = start.ok_or(CUT_SHORT)? + packet.dur.get();
                if self.packets.info.frames.is_some_and(|it| self.position >= it)
                    && self.packets.parameters.codec == CODEC_ID_MP3
                {
                    break;
                }
            }
            Ok(self.position)
        })
    }
}
