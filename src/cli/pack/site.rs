//! The folder that `pack --web` writes: the page, the engine and the game.

use std::path::Path;

use runewheel_content::{Manifest, Pack, has_extension};
use runewheel_platform::PAGE;
use xxhash_rust::xxh3::Xxh3Default;

use super::engine::Engine;
use super::megabytes;
use crate::cli::GameSource;
use crate::cli::files::{cannot, make_folder, write};
use crate::cli::output::{CliResult, Failure, quoted, say};

const GAME: &str = "game.pack";

pub(super) fn write_site(game: &GameSource, pack: &Pack, title: &str, folder: &Path) -> CliResult {
    if folder.is_file()
        || folder.join(Manifest::PATH).exists()
        || has_extension(&folder.to_string_lossy(), &["zip", "html"])
    {
        return Err(Failure::Usage(format!("`--web` writes a folder of its own, which `{}` is not", folder.display())));
    }
    let names = [GAME, Engine::SCRIPT, Engine::MODULE].into_iter().chain(PAGE.iter().map(|(name, _)| *name));
    let in_the_way = names.clone().map(|name| folder.join(name)).find(|path| path.exists());
    if let Some(path) = in_the_way.filter(|_| !folder.join(GAME).exists()) {
        return Err(Failure::Usage(format!(
            "this would overwrite `{}`; give `-o` a folder of its own",
            path.display()
        )));
    }
    let engine = if game.registry.build.is_some() { Engine::build_own()? } else { Engine::kept()? };
    let pack = pack.to_bytes().map_err(|error| cannot("write", &folder.join(GAME), error))?;

    // The version is in every address that the page asks for, so that a cache cannot mix two versions.
    let mut version = Xxh3Default::new();
    for bytes in [&pack, &engine.script, &engine.module] {
        version.update(bytes);
    }
    for (_, text) in &PAGE {
        version.update(text.as_bytes());
    }
    let page = PAGE.map(|(_, text)| {
        let text = text.replace("{{version}}", &format!("{:016x}", version.digest()));
        let text = text.replace("{{bytes}}", &(pack.len() + engine.module.len()).to_string());
        text.replace("{{title}}", &html_escape::encode_text(title)).into_bytes()
    });

    make_folder(folder)?;
    let contents: Vec<_> = [pack, engine.script, engine.module].into_iter().chain(page).collect();
    names.zip(&contents).try_for_each(|(name, bytes)| write(&folder.join(name), bytes))?;
    let size = megabytes(contents.iter().map(|bytes| bytes.len() as u64).sum());
    say(&format!(
        "Packed into the folder `{}` ({size}). Upload it, or try it at http://localhost:8000 with",
        folder.display()
    ));
    say(&format!("  python3 -m http.server --bind localhost --directory {}", quoted(folder)));
    Ok(())
}
