//! The frame around every stored form: a magic, a format version, the contents in postcard's encoding, and a checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

/// One kind of file.
pub struct Format {
    /// Its first bytes. They start with one that is not text, and end in a line break that a careless copy would alter.
    pub magic: &'static [u8; 8],
    /// The version that is written.
    pub version: u32,
    /// What errors call it.
    pub noun: &'static str,
}

impl Format {
    /// Whether `bytes` are meant as such a file. They may still be damaged.
    pub fn is_meant(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.magic[..6])
    }

    /// The bytes of a file that holds `contents`.
    pub fn seal(&self, contents: &impl Serialize) -> Vec<u8> {
        let header = [&self.magic[..], &self.version.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(contents, header).expect("a vector takes any number of bytes");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// The contents of a file, or why there are none. Anyone can work out a checksum, so they are still untrusted.
    pub fn open<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, String> {
        let Self { magic, version, noun } = *self;
        let damaged = || format!("the {noun} is damaged or cut short");
        if !self.is_meant(bytes) && !magic.starts_with(bytes) {
            return Err(format!("this is not a Runewheel {noun}"));
        }
        let (checked, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let (found, body) = checked.strip_prefix(magic).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let newer = |found| format!("of format {found}, from a newer Runewheel; this one reads format {version}");
        match (u64::from_le_bytes(*checksum) == xxh3_64(checked), u32::from_le_bytes(*found)) {
            (true, found) if found > version => Err(format!("the {noun} is {}", newer(found))),
            (false, found) if found > version => Err(format!("{}, or else {}", damaged(), newer(found))),
            (false, _) => Err(damaged()),
            (true, found) => match postcard::take_from_bytes(body) {
                Ok((contents, [])) if found == version => Ok(contents),
                _ => Err(self.invalid("it cannot be decoded")),
            },
        }
    }

    /// The error for contents that no Runewheel would have written.
    pub fn invalid(&self, problem: &str) -> String {
        format!("the {} is invalid: {problem}", self.noun)
    }
}
