//! Hashes the engine's source, so that `pack` can tell whether an engine file belongs to this build.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3Default;

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

/// Adds a file, or all in a folder. Line endings are left out, since they depend on how the source was checked out.
fn add(hasher: &mut Xxh3Default, path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return children(path)?.iter().try_for_each(|path| add(hasher, path));
    }
    fs::read(path)?.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part));
    Ok(())
}

fn main() -> io::Result<()> {
    // A package from a registry has no `crates`, and its version stands for them.
    let crates = children(Path::new("crates")).unwrap_or_default();
    let folders = crates.iter().flat_map(|it| ["src", "page", "fonts"].map(|folder| it.join(folder)));
    let mut hasher = Xxh3Default::new();
    for folder in folders.chain(["src".into()]).filter(|it| it.is_dir()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        add(&mut hasher, &folder)?;
    }
    println!("cargo::rustc-env=RUNEWHEEL_SOURCE_HASH={:08x}", hasher.digest() as u32);
    Ok(())
}
