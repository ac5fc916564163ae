//! Files on the disk. Links are followed for as long as they stay inside the folder.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use runewheel_lang::{Diagnostic, composed};
use walkdir::{DirEntry, WalkDir};

use super::zip::LARGEST_ZIP;
use super::{Blob, Files, LARGEST_FILE, Zip, is_litter, is_set_aside, read_all, too_large};
use crate::{Mod, ModFiles};

/// The most files and folders under one of the top folders. Links can make a few look like many.
const MOST_ENTRIES: usize = 200_000;

/// Reads a file from the disk, unless it has more bytes than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit { Err(too_large(limit)) } else { read_all(file, limit) }
}

/// A folder on the disk.
#[derive(Clone)]
pub struct Folder(pub PathBuf);

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What is directly in a folder, in sorted order.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !is_set_aside(&name_of(path)));
    paths.sort_by_cached_key(|path| composed(&name_of(path)).into_owned());
    Ok(paths)
}

impl Folder {
    /// Where a path really leads, unless that is out of the folder.
    fn inside(&self, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        let root = self.0.join(".").canonicalize()?;
        let leaves = || format!("`{}` is a link that leads outside its game or mod", path.display());
        real.starts_with(root).then_some(real).ok_or_else(|| io::Error::other(leaves()))
    }

    /// The mods in the folder's `mods/`, in the order of their names, then the mods at `others`. Each is opened once.
    pub fn mods(&self, others: &[PathBuf]) -> Vec<ModFiles> {
        let folder = self.0.join("mods");
        let mut mods = Vec::new();
        let mut seen = Vec::new();
        let refusal = |path: &Path, cause: io::Error| {
            Diagnostic::new(None, format!("cannot read the mod `{}`: {cause}", path.display()))
                .help("a mod is a folder or a zip that holds mod.toml and no link to anything outside it")
        };
        let mut own = if folder.is_dir() { children(&folder) } else { Ok(Vec::new()) }
            .unwrap_or_else(|error| (mods.push(Err(refusal(&folder, error))), Vec::new()).1);
        // Other archives are kept too, so that they are refused and not passed over.
        let is_archive =
            |extension: &OsStr| ["zip", "7z", "rar", "gz", "tar"].iter().any(|it| extension.eq_ignore_ascii_case(it));
        own.retain(|path| children(path).map_or(path.extension().is_some_and(is_archive), |inside| !inside.is_empty()));
        let own = own.iter().map(|path| (&**path, self.inside(path)));
        // People also point at the manifest itself.
        let others = others.iter().map(|path| path.parent().filter(|_| path.ends_with(Mod::PATH)).unwrap_or(path));
        for (path, real) in own.chain(others.map(|path| (path, Path::new(".").join(path).canonicalize()))) {
            match real {
                Ok(real) if seen.contains(&real) => {}
                Ok(real) => {
                    mods.push(open_mod(path, &real).map_err(|error| refusal(path, error)));
                    seen.push(real);
                }
                Err(error) => mods.push(Err(refusal(path, error))),
            }
        }
        mods
    }
}

fn open_mod(path: &Path, real: &Path) -> io::Result<Box<dyn Files>> {
    if real.is_file() {
        return Ok(Box::new(Zip::of_mod(path.display().to_string(), read_limited(real, LARGEST_ZIP)?)?));
    }
    let folder = Folder(path.into());
    let is_mod = |path: &PathBuf| path.join(Mod::PATH).exists();
    if is_mod(&folder.0) {
        return Ok(Box::new(folder));
    }
    // Unzipping often puts one folder inside another.
    match &Vec::from_iter(children(real)?.into_iter().filter(is_mod))[..] {
        [only] => Folder(real.into()).inside(only).map(|_| Box::new(Folder(path.join(name_of(only)))) as _),
        _ => Err(io::Error::other("it has no mod.toml")),
    }
}

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.inside(&self.0.join(path))? {
            real if real.is_file() => read_limited(&real, LARGEST_FILE),
            _ => Err(io::Error::other("it is not a file")),
        }
    }

    fn open(&self, path: &str) -> io::Result<Blob> {
        Blob::of_file(&self.inside(&self.0.join(path))?)
    }

    fn top(&self) -> BTreeSet<String> {
        children(&self.0.join(".")).unwrap_or_default().iter().map(|path| name_of(path)).collect()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let (root, mut paths) = (self.0.join("."), Vec::new());
        let is_wanted = |path: &Path, depth| match (name_of(path), depth) {
            (_, 0) => true,
            (name, 1) => name == folder,
            (name, _) => !is_litter(&name),
        };
        let is_aside = |path: &Path| path.strip_prefix(&root).is_ok_and(|it| is_set_aside(&it.to_string_lossy()));
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for (count, entry) in walk.filter_entry(|it: &DirEntry| is_wanted(it.path(), it.depth())).enumerate() {
            match entry {
                _ if count > MOST_ENTRIES => return Err(io::Error::other(format!("it has over {MOST_ENTRIES} files"))),
                // An editor's lock is a link that leads nowhere.
                Err(error) if error.path().is_some_and(|path| !is_wanted(path, error.depth()) || is_aside(path)) => {}
                Err(error) => return Err(io::Error::other(error)),
                Ok(entry) if entry.file_type().is_dir() && entry.path_is_symlink() => _ = self.inside(entry.path())?,
                Ok(entry) if entry.file_type().is_file() && entry.depth() > 1 => {
                    let parts = entry.path().strip_prefix(&root).map_err(io::Error::other)?.iter();
                    paths.push(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
                }
                Ok(_) => {}
            }
        }
        Ok(paths)
    }

    fn show(&self, path: &str) -> String {
        // Windows takes `/` too, and the paths inside a game have that.
        self.0.join(path).display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
