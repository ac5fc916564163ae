//! Finds the chunks of a WAV file, whose sizes many programs get a little wrong. The decoder is given a clean header.

use super::stream::DAMAGED;
use crate::Blob;

/// The most chunks that are looked at.
const MOST_CHUNKS: usize = 1000;
/// The least size by which a program that writes to a pipe means that it does not know.
const UNKNOWN_SIZE: u64 = 0x7fff_0000;

/// A WAV file, as a header that the decoder takes and the samples that follow it.
pub(super) struct Wav {
    pub(super) header: Vec<u8>,
    pub(super) data: Blob,
    /// The first loop of the chunk `smpl`: its first frame, and the frame after its last.
    pub(super) loop_points: Option<(u64, Option<u64>)>,
}

fn number(bytes: &[u8], at: usize, length: usize) -> u64 {
    bytes.iter().skip(at).take(length).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn is_id(bytes: &[u8]) -> bool {
    bytes.len() >= 4 && bytes[0].is_ascii_alphabetic() && bytes[..4].iter().all(|it| (b' '..=b'~').contains(it))
}

/// The chunk `fmt ` with no more than its codec needs.
fn clean_format(mut format: Vec<u8>) -> Result<Vec<u8>, String> {
    // An extensible header has its codec further on. The crate takes those of plain samples as they are.
    if let (0xfffe, codec @ (2 | 4..)) = (number(&format, 0, 2), number(&format, 24, 2)) {
        format[..2].copy_from_slice(&(codec as u16).to_le_bytes());
        if matches!(codec, 2 | 0x11) {
            return Err("its codec is ADPCM with an extensible header, which is not read".into());
        }
    }
    let codec = match number(&format, 0, 2) {
        1 | 3 => return format.get(..16).map(Vec::from).ok_or(DAMAGED.into()),
        6 | 7 => {
            format.resize(16, 0);
            return Ok([format, vec![0; 2]].concat());
        }
        2 | 0x11 | 0x50 | 0x55 | 0xfffe => return Ok(format),
        0x31 => "GSM".into(),
        0xff | 0x1610 => "AAC".into(),
        0x160..=0x163 => "WMA".into(),
        0x2000 => "AC-3".into(),
        other => format!("the one with the tag {other:#06x}"),
    };
    Err(format!("its codec is {codec}, which is not read"))
}

impl Wav {
    /// Reads a file's chunks, unless it is no WAV file. The first blocks of its samples can be left off.
    pub(super) fn read(file: &Blob, skipped_blocks: u64) -> Result<Option<Self>, String> {
        let read = |at: u64, length: u64| file.part(at..at + length).read().map_err(|error| error.to_string());
        let start = read(0, 12)?;
        if !matches!(start.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) || start.get(8..) != Some(b"WAVE") {
            return Ok(None);
        }
        let (mut at, mut format, mut data, mut loop_points) = (12, None, None, None);
        for _ in 0..MOST_CHUNKS {
            let heading @ [_, _, _, _, _, _, _, _] = &read(at, 8)?[..] else { break };
            let (mut size, left) = (number(heading, 4, 4), file.size() - at - 8);
            match &heading[..4] {
                b"fmt " if format.is_none() => format = Some(read(at + 8, size.min(1024))?),
                b"data" if data.is_none() => {
                    let is_unknown = size >= UNKNOWN_SIZE || (size == 0 && !is_id(&read(at + 8, 4)?));
                    // A file that lacks more than a little keeps its stated size, so that it reads as cut short.
                    if is_unknown || (size > left && size - left <= size / 10) {
                        size = left;
                    }
                    data = Some((file.part(at + 8..at + 8 + size), size));
                }
                b"smpl"
                    if let chunk = read(at + 8, size.min(60))?
                        && chunk.len() == 60
                        && number(&chunk, 28, 4) > 0 =>
                {
                    loop_points = Some((number(&chunk, 44, 4), Some(number(&chunk, 48, 4) + 1)));
                }
                _ => {}
            }
            at += 8 + size;
            // A chunk of an odd size is followed by a byte of padding, unless its writer forgot that.
            at += u64::from(size % 2 == 1 && !is_id(&read(at, 4)?));
        }
        let (Some(format), Some((data, size))) = (format, data) else { return Err(DAMAGED.into()) };
        let mut format = clean_format(format)?;
        let is_mp3 = matches!(number(&format, 0, 2), 0x50 | 0x55);
        format.resize(format.len().next_multiple_of(2), 0);
        let block = number(&format, 12, 2).max(1);
        let skipped = skipped_blocks.saturating_mul(block);
        let (data, size) = (data.part(skipped..u64::MAX), size.saturating_sub(skipped).min(UNKNOWN_SIZE));
        let size = (size - size % block) as u32;
        let sizes = [size + format.len() as u32 + 20, format.len() as u32, size].map(u32::to_le_bytes);
        let header = [b"RIFF", &sizes[0][..], b"WAVEfmt ", &sizes[1], &format, b"data", &sizes[2]].concat();
        // An MP3 that is wrapped in a WAV file needs no header.
        Ok(Some(Self { header: if is_mp3 { Vec::new() } else { header }, data, loop_points }))
    }
}
