//! Files in a zip. Its directory is checked as a whole first, and a file is only unpacked, in memory, when it is read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Write};
use std::rc::Rc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::{Files, LARGEST_FILE, is_litter, read_all, tops, under};
use crate::Mod;

/// The most bytes in a zip, and in all of its files once they are unpacked.
pub(super) const LARGEST_ZIP: u64 = 256 << 20;
const MOST_ENTRIES: usize = 10_000;

/// A zip archive in memory, as a source of files.
pub struct Zip {
    /// What errors show before a path.
    name: String,
    archive: RefCell<ZipArchive<Cursor<Rc<[u8]>>>>,
    /// The position of each file in the archive, by its path.
    files: BTreeMap<String, usize>,
}

/// An entry's name as a path, unless it could lead outside. Some tools on Windows write `\`.
fn confine(name: &str) -> Option<String> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
    (!is_absolute && !parts.contains(&"..")).then(|| parts.join("/"))
}

/// How many entries a zip's directory really has. `ZipArchive` keeps only one of each name.
fn count_entries(directory: &[u8]) -> usize {
    let is_entry = |rest: &&[u8]| rest.len() >= 46 && rest.starts_with(b"PK\x01\x02");
    let entries = std::iter::successors(Some(directory).filter(is_entry), |entry| {
        // After the fixed part come its name, its extra field and its comment.
        let lengths = entry[28..34].as_chunks().0.iter().map(|&length| usize::from(u16::from_le_bytes(length)));
        entry.get(46 + lengths.sum::<usize>()..).filter(is_entry)
    });
    entries.count()
}

impl Zip {
    /// The mod that is at the top of a zip, or in one folder there.
    pub(super) fn of_mod(name: String, bytes: Vec<u8>) -> io::Result<Self> {
        let Self { name, archive, files } = Self::open(name, bytes)?;
        let roots = files.keys().filter_map(|path| path.strip_suffix(Mod::PATH));
        let root = match Vec::from_iter(roots.filter(|root| root.find('/') == root.len().checked_sub(1)))[..] {
            _ if files.contains_key(Mod::PATH) => "",
            [only] => only,
            [] => return Err(io::Error::other("it has no mod.toml, at its top or in one folder there")),
            _ => return Err(io::Error::other("it holds several mods; zip each by itself")),
        };
        let inside = files.iter().filter_map(|(path, &at)| Some((path.strip_prefix(root)?.into(), at)));
        Ok(Self { name: format!("{name}/{root}"), archive, files: inside.collect() })
    }

    /// Encodes files as a zip, each with its path and whether it is a program. The zip ends in `comment`.
    /// Equal files always give equal bytes.
    pub fn encode<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8], bool)>,
        comment: &str,
    ) -> io::Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes, is_program) in files {
            let mode = if is_program { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::default().system(System::Unix).unix_permissions(mode);
            zip.start_file(path, options.last_modified_time(DateTime::default()))?;
            zip.write_all(bytes)?;
        }
        zip.set_comment(comment)?;
        Ok(zip.finish()?.into_inner())
    }

    /// Opens a zip that errors call `name`.
    pub fn open(name: String, bytes: Vec<u8>) -> io::Result<Self> {
        let damaged = |error| io::Error::other(format!("it is not a zip, or is damaged ({error})"));
        let bytes = Rc::<[u8]>::from(bytes);
        let mut archive = ZipArchive::new(Cursor::new(Rc::clone(&bytes))).map_err(damaged)?;
        match count_entries(bytes.get(archive.central_directory_start() as usize..).unwrap_or_default()) {
            count if count > MOST_ENTRIES => {
                return Err(io::Error::other(format!("it has more entries than the limit of {MOST_ENTRIES}")));
            }
            count if count > archive.len() => return Err(io::Error::other("one of its entries is there twice")),
            _ => {}
        }
        let (mut files, mut size) = (BTreeMap::new(), 0u64);
        for at in 0..archive.len() {
            let entry = archive.by_index_raw(at).map_err(damaged)?;
            // macOS writes UTF-8 without saying so.
            let name = String::from_utf8_lossy(entry.name_raw());
            let refuse = |problem: &str| Err(io::Error::other(format!("its entry `{name}` {problem}")));
            size = size.saturating_add(entry.size());
            match confine(&name) {
                None => return refuse("leads outside the zip"),
                _ if entry.size() > LARGEST_FILE => {
                    return refuse(&format!("is larger than the limit of {} MB", LARGEST_FILE >> 20));
                }
                _ if size > LARGEST_ZIP => {
                    return refuse(&format!("takes its size past the limit of {} MB", LARGEST_ZIP >> 20));
                }
                Some(path) if name.ends_with(['/', '\\']) || path.split('/').any(is_litter) => {}
                Some(_) if entry.is_symlink() => return refuse("is a symbolic link"),
                Some(_) if entry.encrypted() => return refuse("needs a password"),
                Some(_) if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()) => {
                    return refuse("is packed by another method than the usual Deflate");
                }
                Some(path) if files.contains_key(&path) && !path.contains(char::REPLACEMENT_CHARACTER) => {
                    return refuse("is there twice");
                }
                Some(path) => _ = files.insert(path, at),
            }
        }
        Ok(Self { name, archive: archive.into(), files })
    }
}

impl Files for Zip {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut archive = self.archive.borrow_mut();
        let entry = archive.by_index(*self.files.get(path).ok_or(io::ErrorKind::NotFound)?)?;
        let stated = entry.size();
        read_all(entry, stated).map_err(|_| io::Error::other("the zip is damaged"))
    }

    fn top(&self) -> BTreeSet<String> {
        tops(self.files.keys())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(under(folder, self.files.keys()))
    }

    fn show(&self, path: &str) -> String {
        format!("{}{path}", self.name)
    }
}
