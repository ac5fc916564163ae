//! The frame around every stored form: a magic, a format version, the contents in postcard's encoding, and a checksum.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// One kind of file.
pub struct Format {
    /// The file's first bytes. They start with a non-text byte, and end in a line break that a careless copy alters.
    pub magic: &'static [u8; 8],
    /// The version that is written. Every earlier one is read.
    pub version: u32,
    /// What errors call this kind of file.
    pub noun: &'static str,
}

impl Format {
    /// Whether `bytes` are meant as a file of this format. They may still be damaged.
    pub fn has_magic(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.magic[..6])
    }

    /// The version that some bytes claim to be of.
    pub fn claimed_version(&self, bytes: &[u8]) -> Option<u32> {
        bytes.strip_prefix(self.magic)?.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// Whether `bytes` are a whole file of a version that is too new to be read.
    pub fn is_newer(&self, bytes: &[u8]) -> bool {
        let is_whole =
            bytes.split_last_chunk().is_some_and(|(checked, sum)| u64::from_le_bytes(*sum) == xxh3_64(checked));
        is_whole && self.claimed_version(bytes).is_some_and(|version| version > self.version)
    }

    /// The bytes of a file that holds `contents`.
    pub fn encode_file(&self, contents: &impl Serialize) -> Vec<u8> {
        let header = [&self.magic[..], &self.version.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(contents, header).expect("a vector takes any number of bytes");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// The contents of a file of a kind that has only ever had one version, or why there are none.
    pub fn decode_file<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, String> {
        self.decode(self.unwrap_file(bytes)?.1)
    }

    /// A file's version and its encoded contents. Anyone can work out a checksum, so those are still untrusted.
    pub fn unwrap_file<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), String> {
        let Self { magic, version, noun } = *self;
        let damaged = || self.damaged();
        if !self.has_magic(bytes) && !magic.starts_with(bytes) {
            return Err(format!("this is not a Runewheel {noun}"));
        }
        let (checked, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let (found, body) = checked.strip_prefix(magic).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let newer = |found| format!("of format {found}, from a newer Runewheel; this one reads format {version}");
        match (u64::from_le_bytes(*checksum) == xxh3_64(checked), u32::from_le_bytes(*found)) {
            (true, found) if found > version => Err(format!("the {noun} is {}", newer(found))),
            (false, found) if found > version => Err(format!("{}, or else {}", damaged(), newer(found))),
            (false, _) => Err(damaged()),
            (true, 0) => Err(self.invalid("its format is 0")),
            (true, found) => Ok((found, body)),
        }
    }

    /// The value that some bytes encode, with none left over.
    pub fn decode<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T, String> {
        let mut rest = bytes;
        self.decode_first(&mut rest).and_then(|it| if rest.is_empty() { Ok(it) } else { Err(self.undecodable()) })
    }

    /// Decodes the value that `bytes` start with, and advances them past it.
    pub fn decode_first<'a, T: Deserialize<'a>>(&self, bytes: &mut &'a [u8]) -> Result<T, String> {
        let value;
        (value, *bytes) = postcard::take_from_bytes(bytes).map_err(|_| self.undecodable())?;
        Ok(value)
    }

    fn undecodable(&self) -> String {
        self.invalid("it cannot be decoded")
    }

    /// A value in the encoding that all stored forms have.
    pub fn encode(value: &impl Serialize) -> Vec<u8> {
        postcard::to_allocvec(value).expect("a vector takes any number of bytes")
    }

    /// The error for a file that is not as it was written.
    pub fn damaged(&self) -> String {
        format!("the {} is damaged or cut short", self.noun)
    }

    /// The error for contents that no Runewheel would have written.
    pub fn invalid(&self, problem: &str) -> String {
        format!("the {} is invalid: {problem}", self.noun)
    }
}

/// The contents of a file as named parts, which is how a format grows: new state gets a section of its own, and a file
/// that lacks one has that state at its default.
#[derive(Default, Serialize, Deserialize)]
pub struct Sections(BTreeMap<String, serde_bytes::ByteBuf>);

impl Sections {
    /// Adds a section.
    pub fn put(&mut self, name: &str, value: &impl Serialize) {
        self.0.insert(name.into(), Format::encode(value).into());
    }

    /// Adds a section, unless its value is the default.
    pub fn put_unless_default<T: Serialize + Default + PartialEq>(&mut self, name: &str, value: &T) {
        if *value != T::default() {
            self.put(name, value);
        }
    }

    /// Takes out a section, or gives the default if there is none.
    pub fn take<T: DeserializeOwned + Default>(&mut self, format: &Format, name: &str) -> Result<T, String> {
        self.0.remove(name).map_or_else(|| Ok(T::default()), |bytes| format.decode(&bytes))
    }

    /// Refuses a file with a section that has not been taken, since going on without that would lose it.
    pub fn finish(self, format: &Format) -> Result<(), String> {
        let newer = |name| format!("the {} has a section {name:?}, so it is from a newer Runewheel", format.noun);
        self.0.into_keys().next().map_or(Ok(()), |name| Err(newer(name)))
    }
}
