//! A game for macOS: an app bundle. The pack is a resource, since `codesign` refuses data after a program's end.

use std::io;

use icns::{IconFamily, Image, PixelFormat};
use runewheel_content::{Manifest, Pack};
use runewheel_draw::Pixmap;

use super::{CliResult, Engine, PACK_FILE, PackedFile, cannot_pack, file_stem};

const ICON_SIDES: [u32; 4] = [32, 128, 256, 512];

/// The files of the bundle, by their paths from the folder that holds it.
pub(super) fn files(engine: Engine, pack: &Pack, manifest: &Manifest) -> CliResult<Vec<PackedFile>> {
    let name = file_stem(manifest);
    let path = |rest: &str| format!("{name}.app/Contents/{rest}");

    let mut files = vec![
        PackedFile::new(path(&format!("Resources/{PACK_FILE}")), pack.to_bytes().map_err(cannot_pack)?),
        PackedFile::program(path("MacOS/game"), engine.program),
        PackedFile::new(path("Info.plist"), property_list(manifest)),
    ];
    if let Some(icon) = &manifest.icon {
        files.push(PackedFile::new(path("Resources/icon.icns"), icns(icon).map_err(cannot_pack)?));
    }
    Ok(files)
}

fn property_list(manifest: &Manifest) -> String {
    let version = if manifest.version.is_empty() { "0" } else { &manifest.version };
    let texts = [
        ("CFBundleDisplayName", &*manifest.title),
        ("CFBundleExecutable", "game"),
        ("CFBundleIconFile", "icon.icns"),
        ("CFBundleIdentifier", &manifest.app_id()),
        ("CFBundleInfoDictionaryVersion", "6.0"),
        ("CFBundleName", &manifest.title),
        ("CFBundlePackageType", "APPL"),
        ("CFBundleShortVersionString", version),
        ("CFBundleVersion", version),
        ("LSApplicationCategoryType", "public.app-category.games"),
    ];
    let entry = |(key, text): (&str, &str)| {
        // XML has no way to write a control character.
        format!(
            "  <key>{key}</key><string>{}</string>\n",
            html_escape::encode_text(&text.replace(char::is_control, " "))
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n{}  \
         <key>NSHighResolutionCapable</key><true/>\n</dict></plist>\n",
        texts.map(entry).concat()
    )
}

fn icns(icon: &Pixmap) -> io::Result<Vec<u8>> {
    let (mut family, mut bytes) = (IconFamily::new(), Vec::new());
    for side in ICON_SIDES {
        let pixels = icon.fitted(side).pixels().as_flattened().into();
        family.add_icon(&Image::from_data(PixelFormat::RGBA, side, side, pixels)?)?;
    }
    family.write(&mut bytes).map(|()| bytes)
}
