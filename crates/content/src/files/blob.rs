//! A file's bytes, wherever they are, for those that read them late or piece by piece.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{LARGEST_FILE, too_large};

/// The bytes at each end of a file that its sampled hash covers.
const SAMPLE: u64 = 8 << 10;

/// A run of bytes in memory or on the disk. A clone shares them.
#[derive(Clone)]
pub struct Blob {
    store: Store,
    range: Range<u64>,
    /// The hash that all the bytes must have, if one is known.
    checksum: Option<u64>,
}

#[derive(Clone)]
enum Store {
    Memory(Arc<dyn AsRef<[u8]> + Send + Sync>),
    /// A file, with when it was last changed.
    Disk(Arc<Path>, Option<Duration>),
}

impl Blob {
    /// Bytes in memory.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..bytes.as_ref().len() as u64, store: Store::Memory(Arc::new(bytes)), checksum: None }
    }

    /// A file on the disk, of which nothing is read yet.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        match path.metadata()? {
            it if !it.is_file() => Err(io::Error::other("it is not a file")),
            it => Ok(Self {
                store: Store::Disk(path.into(), it.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok())),
                range: 0..it.len(),
                checksum: None,
            }),
        }
    }

    /// The number of bytes.
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The part of a blob that lies in a range of bytes.
    pub fn part(&self, range: Range<u64>) -> Self {
        let [start, end] = [range.start.min(range.end), range.end].map(|it| self.range.start + it.min(self.size()));
        Self { store: self.store.clone(), range: start..end, checksum: None }
    }

    pub(super) fn with_checksum(self, checksum: u64) -> Self {
        Self { checksum: Some(checksum), ..self }
    }

    /// Opens the bytes for reading, after some others that stand in front of them.
    pub(crate) fn reader_after(&self, prefix: Vec<u8>) -> io::Result<BlobReader> {
        let file = if let Store::Disk(path, _) = &self.store { Some(File::open(path)?) } else { None };
        Ok(BlobReader { prefix, blob: self.clone(), file, at: 0 })
    }

    /// Opens the bytes for reading.
    pub fn reader(&self) -> io::Result<BlobReader> {
        self.reader_after(Vec::new())
    }

    /// All the bytes, unless they are more than a game's file may have.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        self.read_limited(LARGEST_FILE)
    }

    /// All the bytes, unless they are more than `limit`.
    pub fn read_limited(&self, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; Some(self.size()).filter(|&it| it <= limit).ok_or_else(|| too_large(limit))? as usize];
        self.reader()?.read_exact(&mut bytes)?;
        let is_whole = self.checksum.is_none_or(|it| it == xxh3_64(&bytes));
        if is_whole { Ok(bytes) } else { Err(io::Error::other("it is damaged")) }
    }

    /// A hash of the size and of the two ends, which takes no longer for a large file than for a small one.
    pub(crate) fn sampled_hash(&self) -> io::Result<u64> {
        let ends = [0..SAMPLE, self.size().saturating_sub(SAMPLE)..self.size()];
        ends.into_iter().try_fold(self.size(), |hash, end| Ok(xxh3_64_with_seed(&self.part(end).read()?, hash)))
    }

    /// A number that tells the bytes from those of other files, and from their own before an edit.
    pub(crate) fn stamp(&self) -> u64 {
        let place = match &self.store {
            Store::Memory(bytes) => format!("{:p}", Arc::as_ptr(bytes)),
            Store::Disk(path, modified) => format!("{path:?}{modified:?}"),
        };
        xxh3_64(format!("{place}{:?}", self.range).as_bytes())
    }

    /// When the bytes were last changed, if they are on the disk.
    pub(crate) fn modified(&self) -> Option<Duration> {
        if let Store::Disk(_, modified) = self.store { modified } else { None }
    }

    /// Whether two blobs can be read, and have the same bytes.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| move || it.read_limited(u64::MAX).ok());
        self.size() == other.size() && own().is_some_and(|own| Some(own) == others())
    }
}

/// Reads a [`Blob`].
pub struct BlobReader {
    prefix: Vec<u8>,
    blob: Blob,
    file: Option<File>,
    at: u64,
}

impl BlobReader {
    pub(crate) fn size(&self) -> u64 {
        self.prefix.len() as u64 + self.blob.size()
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.at.checked_sub(self.prefix.len() as u64) {
            None => (&self.prefix[self.at as usize..]).read(buffer)?,
            Some(at) => {
                let Range { start, end } = self.blob.part(at..u64::MAX).range;
                match (&self.blob.store, &mut self.file) {
                    (Store::Memory(bytes), _) => (&(**bytes).as_ref()[start as usize..end as usize]).read(buffer)?,
                    (_, Some(file)) => {
                        file.seek(SeekFrom::Start(start)).and_then(|_| file.take(end - start).read(buffer))?
                    }
                    _ => 0,
                }
            }
        };
        self.at += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        at.inspect(|&at| self.at = at).ok_or(io::ErrorKind::InvalidInput.into())
    }
}
