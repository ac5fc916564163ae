//! A game for browsers: the page, the engine and the game.

use runewheel_content::{Manifest, Pack, Sound};
use runewheel_platform::{SCRIPTS, page};
use serde_json::{Map, json};
use xxhash_rust::xxh3::Xxh3Default;

use super::{CliResult, Engine, PACK_FILE, PackedFile, cannot_pack};

/// The side of the page's icon, which is the size that a phone's home screen asks for.
const ICON_SIDE: u32 = 180;

/// The files of a site. One that `is_of_server` joins the room whose folder it is served in.
pub(super) fn files(
    engine: Engine,
    mut pack: Pack,
    manifest: &Manifest,
    is_of_server: bool,
) -> CliResult<Vec<PackedFile>> {
    let streams = pack.mods.iter_mut().chain([&mut pack.game]).map(Sound::take_streams);
    let streams = streams.collect::<Result<Vec<_>, _>>().map_err(cannot_pack)?;
    let pack = pack.to_bytes().map_err(cannot_pack)?;
    let downloaded = pack.len() + engine.program.len();
    let mut files = vec![
        PackedFile::new(PACK_FILE, pack),
        PackedFile::new("engine.js", engine.bindings),
        PackedFile::new("engine.wasm", engine.program),
    ];
    files.extend(SCRIPTS.map(|(name, text)| PackedFile::new(name, text)));
    files.extend(manifest.icon.iter().map(|icon| PackedFile::new("icon.png", icon.fitted(ICON_SIDE).to_png())));

    // This hash is in every address that the page asks for, so that a cache cannot mix two builds.
    let mut hasher = Xxh3Default::new();
    files.iter().for_each(|file| hasher.update(&file.bytes));
    let build = format!("{:016x}", hasher.digest());
    let imports = Map::from_iter(SCRIPTS.map(|(name, _)| (format!("./{name}"), format!("./{name}?{build}").into())));
    let html = page()
        .replace("{{build}}", &build)
        .replace(" data-server", if is_of_server { " data-server" } else { "" })
        .replace("{{imports}}", &json!({ "imports": imports }).to_string())
        .replace("{{bytes}}", &downloaded.to_string())
        .replace("{{icon}}", &manifest.icon.as_ref().map_or("data:,".into(), |_| format!("icon.png?{build}")))
        .replace("{{version}}", &manifest.version)
        // The title goes in last, since it may look like any placeholder.
        .replace("{{title}}", &html_escape::encode_text(&manifest.title));
    // Long sounds are named by their contents, and fetched when they are first played.
    let streams = std::collections::BTreeMap::from_iter(streams.into_iter().flatten());
    files.extend(streams.into_iter().map(|(name, bytes)| PackedFile::new(name, bytes)));
    files.push(PackedFile::new("index.html", html));
    Ok(files)
}
