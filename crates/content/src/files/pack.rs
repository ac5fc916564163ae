//! A game and its mods as one run of bytes. It holds just the files that loading them reads, so nothing else that lies
//! in a game's folder is ever handed to its players.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use runewheel_vm::Format;

use super::{Files, too_large};
use crate::ModFiles;

const FORMAT: Format = Format { magic: b"\x89RWPAK\r\n", version: 2, noun: "packed game" };
const LARGEST_PACK: u64 = 1 << 30;
/// The bytes that follow a pack in a program: its length, and its magic again.
const TRAILER: u64 = 16;

/// Files in memory, by their paths.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// The files of a game and of its mods.
#[derive(Default)]
pub struct Pack {
    /// The game's files.
    pub game: Contents,
    /// Each mod's files, in the order in which the mods were given.
    pub mods: Vec<Contents>,
    /// The licence notices of all that is in a packed program.
    pub notices: String,
}

/// Files that keep a copy of each one that is read.
struct Witness<F> {
    files: F,
    copies: Rc<RefCell<Contents>>,
    transcodes: bool,
}

impl<'a, F: std::ops::Deref<Target = dyn Files + 'a>> Files for Witness<F> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(path).inspect(|bytes| _ = self.copies.borrow_mut().insert(path.into(), bytes.clone()))
    }

    fn top(&self) -> BTreeSet<String> {
        self.files.top()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn note_text(&self, path: &str, text: &str) {
        self.copies.borrow_mut().extend(self.transcodes.then(|| (path.into(), text.into())));
    }

    fn is_confined(&self) -> bool {
        self.files.is_confined()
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
        let game = Witness { files: game, copies: Rc::default(), transcodes };
        let copies = mods.iter().map(|_| Rc::default());
        let copies: Vec<Rc<RefCell<Contents>>> = copies.collect();
        let watch = |(files, copies): (ModFiles, _)| Ok(Box::new(Witness { files: files?, copies, transcodes }) as _);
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
        let bytes = FORMAT.encode_file(&(&self.game, &self.mods, &self.notices));
        if bytes.len() as u64 > LARGEST_PACK { Err(too_large(LARGEST_PACK)) } else { Ok(bytes) }
    }

    /// Decodes a pack from the bytes of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        FORMAT.decode_file(bytes).map(|(game, mods, notices)| Self { game, mods, notices })
    }

    /// Puts the pack at the end of a program. The result is a multiple of 8 bytes long, so signing it adds no padding.
    pub fn append_to(&self, program: &mut Vec<u8>) -> io::Result<()> {
        let bytes = self.to_bytes()?;
        program.resize((program.len() + bytes.len()).next_multiple_of(8) - bytes.len(), 0);
        program.extend(bytes.iter().chain(&(bytes.len() as u64).to_le_bytes()).chain(FORMAT.magic));
        Ok(())
    }

    /// The pack that is at the end of a program, or just before its signature, if one is.
    pub fn from_tail(mut program: impl Read + Seek) -> Option<Result<Self, String>> {
        let end =
            signature_offset(&mut program).or_else(|| program.seek(SeekFrom::End(0)).ok())?.checked_sub(TRAILER)?;
        let mut trailer = [[0; 8]; 2];
        program.seek(SeekFrom::Start(end)).and_then(|_| program.read_exact(trailer.as_flattened_mut())).ok()?;
        let [length, magic] = trailer;
        (magic == *FORMAT.magic).then(|| {
            let length = u64::from_le_bytes(length).min(LARGEST_PACK);
            let mut bytes = Vec::new();
            // A length that leads before the start leaves nothing to read, which is reported as damage.
            if end.checked_sub(length).is_some_and(|start| program.seek(SeekFrom::Start(start)).is_ok()) {
                program.take(length).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            }
            Self::from_bytes(&bytes)
        })
    }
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
            game: [("game.toml".into(), b"title = 'A'".into())].into(),
            mods: vec![[].into()],
            notices: "Free".into(),
        };
        let mut program = b"machine code".to_vec();
        pack.append_to(&mut program).unwrap();
        let start = program.len() - TRAILER as usize - pack.to_bytes().unwrap().len();
        let read = |program: &[u8]| Pack::from_tail(io::Cursor::new(program)).map(|it| it.map(|it| (it.game, it.mods)));
        assert_eq!(read(&program), Some(Ok((pack.game, pack.mods))));
        assert_eq!(read(b"machine code, and nothing after it"), None);
        for at in start..program.len() - 8 {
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
        assert_eq!((end % 8, &*Pack::from_tail(io::Cursor::new(program)).unwrap().unwrap().notices), (0, "Free"));
    }
}
