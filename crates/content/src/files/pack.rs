//! A game and its mods as one run of bytes. It holds just the files that loading them reads, so nothing else that lies
//! in a game's folder is ever handed to its players.
//!
//! The large files come first, and stay where they are until they are needed. An index and its length follow them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use runewheel_vm::{Format, inserted};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Blob, Files, too_large};
use crate::ModFiles;

const FORMAT: Format = Format { magic: b"\x89RWPAK\r\n", version: 3, noun: "packed game" };
const LARGEST_PACK: u64 = 1 << 30;
/// The most bytes in a file that lies inside a pack's index.
const LARGEST_INSIDE: u64 = 32 << 10;

/// Files by their paths, wherever their bytes are.
pub type Blobs = BTreeMap<String, Blob>;

/// A file as a pack's index has it.
#[derive(Serialize, Deserialize)]
enum Entry {
    Inside(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Where the bytes are in the pack, and their hash.
    Outside(Range<u64>, u64),
}

type Index = BTreeMap<String, Entry>;

/// The files of a game and of its mods.
#[derive(Default)]
pub struct Pack {
    /// The game's files.
    pub game: Blobs,
    /// Each mod's files, in the order in which the mods were given.
    pub mods: Vec<Blobs>,
    /// The licence notices of all that is in a packed program.
    pub notices: String,
}

/// Files that keep a copy of each one that is read.
struct RecordingFiles<F> {
    files: F,
    copies: Rc<RefCell<Blobs>>,
    transcodes: bool,
}

impl<'a, F: std::ops::Deref<Target = dyn Files + 'a>> Files for RecordingFiles<F> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files
            .read(path)
            .inspect(|bytes| _ = self.copies.borrow_mut().insert(path.into(), Blob::new(bytes.clone())))
    }

    fn open(&self, path: &str) -> io::Result<Blob> {
        self.files.open(path).inspect(|blob| _ = self.copies.borrow_mut().insert(path.into(), blob.clone()))
    }

    fn children(&self, folder: &str) -> Vec<String> {
        self.files.children(folder)
    }

    fn top(&self) -> BTreeSet<String> {
        self.files.top()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn note_text(&self, path: &str, text: &str) {
        self.copies.borrow_mut().extend(self.transcodes.then(|| (path.into(), Blob::new(text.to_owned()))));
    }

    fn is_package(&self) -> bool {
        self.files.is_package()
    }

    fn show(&self, path: &str) -> String {
        self.files.show(path)
    }
}

impl Pack {
    /// Packs all that `load` reads of a game and its mods, and gives its result. With `transcodes`, text becomes UTF-8.
    pub fn gather<T>(
        game: &dyn Files,
        mods: Vec<ModFiles>,
        transcodes: bool,
        load: impl FnOnce(&dyn Files, &[ModFiles]) -> T,
    ) -> (Self, T) {
        let game = RecordingFiles { files: game, copies: Rc::default(), transcodes };
        let copies = mods.iter().map(|_| Rc::default());
        let copies: Vec<Rc<RefCell<Blobs>>> = copies.collect();
        let watch =
            |(files, copies): (ModFiles, _)| Ok(Box::new(RecordingFiles { files: files?, copies, transcodes }) as _);
        let loaded = load(&game, &Vec::from_iter(mods.into_iter().zip(copies.clone()).map(watch)));
        (
            Self {
                game: game.copies.take(),
                mods: copies.iter().map(|it| it.take()).collect(),
                notices: String::new(),
            },
            loaded,
        )
    }

    /// Encodes the pack. Equal files always give equal bytes.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut entry = |(path, blob): (&String, &Blob)| {
            let (own, start) = (blob.read_limited(LARGEST_PACK)?, bytes.len() as u64);
            if blob.size() <= LARGEST_INSIDE {
                return Ok((path.clone(), Entry::Inside(own)));
            } else if start + blob.size() > LARGEST_PACK {
                return Err(too_large(LARGEST_PACK));
            }
            bytes.extend(&own);
            Ok((path.clone(), Entry::Outside(start..start + blob.size(), xxh3_64(&own))))
        };
        let indexes = [&self.game].into_iter().chain(&self.mods).map(|files| files.iter().map(&mut entry).collect());
        let indexes = indexes.collect::<io::Result<Vec<Index>>>()?;
        let index = FORMAT.encode_file(&(indexes, &self.notices));
        bytes.extend(index.iter().chain(&(index.len() as u64).to_le_bytes()));
        if bytes.len() as u64 > LARGEST_PACK { Err(too_large(LARGEST_PACK)) } else { Ok(bytes) }
    }

    /// Opens a pack in the bytes of [`to_bytes`](Self::to_bytes). Only its index is read.
    pub fn open(pack: &Blob) -> Result<Self, String> {
        let index = before_length(pack).read_limited(LARGEST_PACK).map_err(|error| error.to_string())?;
        let (indexes, notices): (Vec<Index>, _) = FORMAT.decode_file(&index)?;
        let file = |(path, entry)| match entry {
            Entry::Inside(bytes) => (path, Blob::new(bytes)),
            Entry::Outside(range, hash) => (path, pack.part(range).with_checksum(hash)),
        };
        let mut packages = indexes.into_iter().map(|index| inserted(index.into_iter().map(file)));
        Ok(Self { game: packages.next().unwrap_or_default(), mods: packages.collect(), notices })
    }

    /// Puts the pack at the end of a program. The result is a multiple of 8 bytes long, so signing it adds no padding.
    pub fn append_to(&self, program: &mut Vec<u8>) -> io::Result<()> {
        let bytes = self.to_bytes()?;
        program.resize((program.len() + bytes.len()).next_multiple_of(8) - bytes.len(), 0);
        program.extend(bytes.iter().chain(&(bytes.len() as u64).to_le_bytes()).chain(FORMAT.magic));
        Ok(())
    }

    /// The pack that is at the end of a program, or just before its signature, if one is.
    pub fn from_tail(program: &Blob) -> Option<Result<Self, String>> {
        let end = signature_offset(&mut program.reader().ok()?).unwrap_or(program.size()).checked_sub(8)?;
        let is_packed = program.part(end..end + 8).read().ok()? == FORMAT.magic;
        is_packed.then(|| Self::open(&before_length(&program.part(0..end))))
    }
}

/// The bytes that the length at a blob's end counts. One that leads before the start gives none, which reads as damage.
fn before_length(blob: &Blob) -> Blob {
    let end = blob.size().saturating_sub(8);
    let length = blob.part(end..end + 8).read().ok().and_then(|it| it.try_into().ok()).map(u64::from_le_bytes);
    blob.part(length.and_then(|it| end.checked_sub(it)).unwrap_or(end)..end)
}

/// Where the Authenticode signature of a 64-bit Windows program starts, if it has one.
fn signature_offset(program: &mut (impl Read + Seek)) -> Option<u64> {
    /// The offsets of the PE header's position in the file, and of the certificate table's position in that header.
    const FIELDS: [u64; 2] = [0x3c, 168];
    let mut word = |at| {
        let mut bytes = [0; 4];
        program.seek(SeekFrom::Start(at)).and_then(|_| program.read_exact(&mut bytes)).ok()?;
        Some(u64::from(u32::from_le_bytes(bytes)))
    };
    let header = word(FIELDS[0])?;
    let is_for_windows =
        word(0)?.to_le_bytes().starts_with(b"MZ") && word(header)?.to_le_bytes().starts_with(b"PE\0\0");
    word(header + FIELDS[1]).filter(|&offset| is_for_windows && offset != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pack_is_found_at_the_end_of_a_program_unless_a_byte_of_it_has_changed() {
        let pack = Pack {
            game: [("game.toml".into(), Blob::new(b"title = 'A'"))].into(),
            mods: vec![[].into()],
            notices: "Free".into(),
        };
        let mut program = b"machine code".to_vec();
        pack.append_to(&mut program).unwrap();
        let start = program.len() - 16 - pack.to_bytes().unwrap().len();
        let read = |program: &[u8]| {
            Pack::from_tail(&Blob::new(program.to_vec())).map(|it| it.map(|it| it.to_bytes().unwrap()))
        };
        assert_eq!(read(&program), Some(Ok(pack.to_bytes().unwrap())));
        assert_eq!(read(b"machine code, and nothing after it"), None);
        // The pack's own length, which comes next, may grow without harm.
        for at in start..program.len() - 16 {
            let mut damaged = program.clone();
            damaged[at] ^= 0x40;
            assert!(matches!(read(&damaged), Some(Err(_))), "byte {at}");
        }
    }

    #[test]
    fn a_pack_is_found_before_the_signature_of_a_windows_program() {
        let mut program = vec![0; 301];
        program[..2].copy_from_slice(b"MZ");
        program[0x3c] = 64;
        program[64..66].copy_from_slice(b"PE");
        Pack { notices: "Free".into(), ..Pack::default() }.append_to(&mut program).unwrap();
        let end = program.len() as u32;
        program[64 + 168..][..4].copy_from_slice(&end.to_le_bytes());
        program.extend(b"a signature");
        assert_eq!((end % 8, &*Pack::from_tail(&Blob::new(program)).unwrap().unwrap().notices), (0, "Free"));
    }
}
